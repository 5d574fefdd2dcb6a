//! Finds the code that an id of the call graph stands for.

use std::path::Path;

use crate::base::ids::LanguageId;
use crate::base::source::{Source, Span};
use crate::eval::value::{Form, Frame, V};
use crate::eval::{Arenas, Reader};
use crate::lang::ir::{ClassKind, Expr, Kind, Module};
use crate::model::functions::Callee;
use crate::project::Project;
use crate::runners;

/// Some code, with the scope of the module around it and the class of which it is a part.
#[derive(Clone, Copy)]
pub struct Located<'a> {
    pub code: &'a Expr,
    pub frame: &'a Frame<'a>,
    pub class: Option<V<'a>>,
}

/// Reads the implementation near a file on behalf of no test.
pub fn with_reader<R>(
    project: &Project,
    near: &Path,
    language: LanguageId,
    read: impl for<'a> FnOnce(&mut Reader<'a>) -> R,
) -> R {
    let nowhere = Source::new(near.with_file_name("-"), String::new(), String::new());
    let (no_tests, arenas) = (Module::empty(nowhere, language), Arenas::default());
    let (_, mut reader) = runners::trace(project, &no_tests, &arenas);
    read(&mut reader)
}

/// The function, class or call that has this span.
pub fn locate<'a>(reader: &mut Reader<'a>, file: &Path, span: Span) -> Option<Located<'a>> {
    let module = reader.project.module(file)?;
    let (mut frame, mut class, mut code) = (reader.scope_of(module), None, None);
    let mut visit = |part: &'a Expr| {
        let is_it = match &part.kind {
            _ if code.is_some() || !part.span.contains(span) => return false,
            Kind::Function(function) => function.span == span,
            Kind::Call(_) => part.span == span,
            Kind::Namespace(inner) => {
                frame = reader.inner_scope(inner, frame);
                false
            }
            Kind::Class(block) => {
                class = match block.kind {
                    ClassKind::Extension => Some(reader.lookup(&block.name, frame)),
                    _ => Some(reader.value(
                        Form::Class {
                            class: block,
                            frame,
                        },
                        frame.site(block.span),
                    )),
                };
                block.span == span
            }
            _ => false,
        };
        code = is_it.then_some(part);
        !is_it
    };
    module
        .root
        .statements
        .iter()
        .for_each(|it| it.walk(&mut visit));
    let class = class.filter(|it| matches!(it.form, Form::Class { .. }));
    Some(Located {
        code: code?,
        frame,
        class,
    })
}

/// The function that has this span, unless some of it does not parse.
pub fn callee<'a>(reader: &mut Reader<'a>, file: &Path, span: Span) -> Option<Callee<'a>> {
    let found = locate(reader, file, span)?;
    let function = match &found.code.kind {
        Kind::Function(function) => function,
        // A Go method is an extension of its type, with the same span.
        Kind::Class(class) => class.body.binds().next()?.function()?,
        _ => return None,
    };
    let is_whole = !found
        .frame
        .module
        .errors
        .iter()
        .any(|it| span.contains(*it));
    is_whole.then_some(Callee {
        function,
        frame: found.frame,
        class: found.class,
    })
}
