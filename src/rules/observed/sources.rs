//! A check that searches the project's source code for a piece of that code.

use std::path::Path;

use crate::eval::value::{Form, Origin, V};
use crate::eval::{Reader, Trace};
use crate::lang;
use crate::lang::ir::Operator;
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
            has(part, &names_source) && part.is_shipped_file()
                || is_embedded(part, &names_source)
                || is_module_file(part)
        }
        // `import source from "./cart.ts?raw"`, or `total.toString()`
        _ => {
            part.external_name()
                .and_then(|it| lang::of_path(Path::new(it.strip_suffix("?raw")?)))
                .is_some()
                || part
                    .converted()
                    .is_some_and(|it| it.is_closure() && it.origin == Origin::Named)
        }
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
    let is_search = |it: V<'a>| match it.form {
        Form::Claim(Relation::Contains, [_, sought]) => sought.is_own(),
        Form::Call {
            arguments: [sought],
            ..
        } => sought.value.is_own() && role(Position::Change, it.name()) == LibraryRole::Search,
        _ => false,
    };
    // `lines.some(line => line.includes("total"))`
    let searches_lines = || {
        assertion.truth() == Some(true)
            && has(assertion.subject, &is_search)
            && !has(assertion.subject, &|it| {
                matches!(it.form, Form::Op(Operator::Not, _))
            })
    };
    (assertion.demands(Relation::Contains) && assertion.value().is_some_and(|it| it.is_own())
        || searches_lines())
        && action != Some(Term::Regex)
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
    matches!(read.form, Form::Call { arguments: [only], .. } if only.value.any(&mut |it| names_source(it)))
}

/// `Path(cart.__file__).read_text()`, and not a file beside it.
fn is_module_file(read: V) -> bool {
    let Form::Call { callee, .. } = read.form else {
        return false;
    };
    matches!(callee.receiver().map(|it| it.peeled().form), Some(Form::Call { arguments: [path, ..], .. })
        if matches!(path.value.form, Form::Member { owner, name: "__file__" } if !owner.is_own()))
}
