//! Finds the code that an id of the call graph stands for.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use crate::base::ids::LanguageId;
use crate::base::source::{Source, Span};
use crate::eval::value::{Form, Frame, V};
use crate::eval::{Arenas, Reader};
use crate::lang::ir::{ClassKind, Expr, Function, Kind, Module};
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

impl<'a> Located<'a> {
    pub fn function(&self) -> Option<&'a Function> {
        match &self.code.kind {
            Kind::Function(function) => Some(function),
            // A Go method is an extension of its type, with the same span.
            Kind::Class(class) => class.body.binds().next()?.function(),
            _ => None,
        }
    }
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
    locate_each(reader, file, BTreeSet::from([span])).remove(&span)
}

/// The same for any number of spans, in one walk of the file.
pub fn locate_each<'a>(
    reader: &mut Reader<'a>,
    file: &Path,
    wanted: BTreeSet<Span>,
) -> BTreeMap<Span, Located<'a>> {
    let mut search = Search {
        reader,
        wanted,
        found: BTreeMap::new(),
    };
    if let Some(module) = search.reader.project.module(file) {
        let frame = search.reader.scope_of(module);
        (module.root.statements.iter()).for_each(|it| search.visit(it, frame, None));
    }
    search.found
}

struct Search<'r, 'a> {
    reader: &'r mut Reader<'a>,
    wanted: BTreeSet<Span>,
    found: BTreeMap<Span, Located<'a>>,
}

impl<'a> Search<'_, 'a> {
    fn is_wanted_in(&self, code: Span) -> bool {
        let (start, end) = (code.start, 0);
        let later = self.wanted.range(Span { start, end }..);
        (later.take_while(|it| it.start <= code.end)).any(|it| it.end <= code.end)
    }

    fn visit(&mut self, code: &'a Expr, mut frame: &'a Frame<'a>, mut class: Option<V<'a>>) {
        if !self.is_wanted_in(code.span) {
            return;
        }
        let own = match &code.kind {
            Kind::Function(function) => Some(function.span),
            Kind::Call(_) => Some(code.span),
            Kind::Namespace(inner) => {
                frame = self.reader.inner_scope(inner, frame);
                None
            }
            Kind::Class(block) => {
                let form = Form::Class {
                    class: block,
                    frame,
                };
                let value = match block.kind {
                    ClassKind::Extension => self.reader.lookup(&block.name, frame),
                    _ => self.reader.value(form, frame.site(block.span)),
                };
                class = Some(value).filter(|it| it.is_class());
                Some(block.span)
            }
            _ => None,
        };
        if let Some(span) = own.filter(|it| code.span.contains(*it) && self.wanted.remove(it)) {
            self.found.insert(span, Located { code, frame, class });
        }
        // Visiting the parts of a function would parse its body.
        if self.is_wanted_in(code.span) {
            code.for_each_part(&mut |part| self.visit(part, frame, class));
        }
    }
}

/// The function that has this span, unless some of it does not parse.
pub fn callee<'a>(reader: &mut Reader<'a>, file: &Path, span: Span) -> Option<Callee<'a>> {
    let found = locate(reader, file, span)?;
    let function = found.function()?;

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
