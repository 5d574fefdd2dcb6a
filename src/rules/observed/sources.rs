//! A check that searches the project's source code for a piece of that code.

use std::path::Path;

use crate::eval::value::{Form, Origin, V};
use crate::eval::{Reader, Trace};
use crate::lang;
use crate::lang::vocabulary::terms::{Term, term};
use crate::lang::vocabulary::{CheckRole, LibraryRole, Position, Relation, Role};
use crate::model::checks::Assertion;

pub(super) fn searches_source<'a>(
    reader: &Reader<'a>,
    trace: &Trace<'a>,
    assertion: &Assertion<'a>,
) -> bool {
    let role = |position, name: Option<&str>| reader.vocabulary.role(position, name?);
    let reads = |part: V<'a>| {
        role(
            Position::Advisory,
            part.name()
                .filter(|_| matches!(part.form, Form::Call { .. })),
        )
    };
    let has = |value: V<'a>, test: &dyn Fn(V<'a>) -> bool| value.any(&mut |part| test(part));
    let names_source = |part: V| {
        part.text()
            .is_some_and(|it| lang::of_path(Path::new(it)).is_some())
    };
    let is_source = |part: V<'a>| match reads(part) {
        Some(Role::Check(CheckRole::Recording)) => true,
        Some(Role::Library(LibraryRole::File)) => {
            has(part, &names_source) && part.is_shipped_file() || is_embedded(part, &names_source)
        }
        _ => false,
    };
    // The project may have written the file, as a generator of code does.
    let runs_project = |call: V<'a>| match call.form {
        Form::Call { callee, .. } if matches!(callee.form, Form::Class { .. }) => false,
        Form::Call { callee, role, .. } => {
            matches!(
                role,
                Some(Role::Library(LibraryRole::Program | LibraryRole::Write))
            ) || has(callee, &|it| {
                matches!(it.form, Form::Unknown) || it.origin == Origin::Named
            })
        }
        _ => true,
    };
    // `new RegExp(source).test("a-b")` runs the source, and does not search it.
    let made_by = assertion.subject.name();
    let action = made_by.and_then(|it| term(reader.file.language, Position::Function, it));
    assertion.demands(Relation::Contains)
        && action != Some(Term::Regex)
        && assertion.value().is_some_and(|it| it.is_own())
        && has(assertion.subject, &is_source)
        && !has(assertion.subject, &|it| {
            role(Position::Library, it.external_name()) == LibraryRole::Scratch
        })
        && !trace
            .calls
            .iter()
            .any(|it| runs_project(it.call) && !has(it.call, &is_source))
}

/// `include_str!("lib.rs")`, which names no library of files.
fn is_embedded<'a>(read: V<'a>, names_source: &dyn Fn(V<'a>) -> bool) -> bool {
    matches!(read.form, Form::Call { arguments: [only], .. } if names_source(only.value))
}
