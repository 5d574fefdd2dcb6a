//! Finds the value that a test itself supplied, as an argument or as a stub's answer.

use crate::eval::Reader;
use crate::eval::fold;
use crate::eval::value::{Argument, Form, V};
use crate::model::checks::Run;
use crate::model::functions::{Flow, Options, Part};

/// What the test gave for a parameter, or what lies along some fields of that.
pub(super) fn given<'a>(
    flow: &mut Flow<'_, 'a>,
    arguments: &[Argument<'a>],
    parameter: usize,
    path: &[&'a str],
) -> Option<V<'a>> {
    let place = flow
        .places(arguments)
        .iter()
        .position(|it| *it == Some(parameter))?;
    Some(along(flow.reader, arguments[place].value.peeled(), path))
}

fn along<'a>(reader: &mut Reader<'a>, owner: V<'a>, path: &[&'a str]) -> V<'a> {
    let part = path.iter().fold(owner, |owner, name| {
        match (name.parse::<usize>(), owner.peeled().form) {
            (Ok(place), Form::List(items)) if let Some(item) = items.get(place) => item,
            _ => reader.member_of(owner.peeled(), name),
        }
    });
    reader.held(part)
}

pub(super) fn count<'a>(reader: &mut Reader<'a>, list: V<'a>) -> Option<usize> {
    match list.peeled().form {
        Form::List(items) => Some(items.len()),
        _ => reader.datum(list).length(reader.file.language),
    }
}

/// If a part is a stub's answer, the arguments that are computed for that stub, and what lies
/// along `rest` from that answer.
pub(super) fn stub_answer<'a>(
    flow: &mut Flow<'_, 'a>,
    run: &Run<'a>,
    part: &Options,
    rest: &[&'a str],
    expected: Option<V<'a>>,
) -> Option<(Vec<Part<'a>>, V<'a>)> {
    let (asked, mut path) = flow.collaborator_behind(part)?;
    path.extend(rest);
    let (name, is_on_an_input) = (flow.called(asked), flow.is_on_an_input(asked));
    // `{ get: vi.fn() }` has no name, and is known by the object that it gives.
    let is_asked = |&&(double, answer): &&(V<'a>, V<'a>)| match double.name() {
        Some("") => {
            is_on_an_input
                && !answer.is_scalar()
                && match expected.filter(|_| path.is_empty()) {
                    Some(expected) => std::ptr::eq(expected.peeled(), answer.peeled()),
                    None => run.trace.stubs.len() == 1,
                }
        }
        own => own == name,
    };
    let answer = run.trace.stubs.iter().rfind(is_asked)?.1;
    let answer = if path.is_empty() {
        answer
    } else {
        along(flow.reader, answer, &path)
    };
    Some((flow.computed_arguments(asked), answer))
}

/// The computed arguments of the stub whose answer `expected` is.
pub(super) fn stubbed_request<'a>(
    flow: &mut Flow<'_, 'a>,
    run: &Run<'a>,
    part: &Options,
    rest: &[&'a str],
    expected: V<'a>,
) -> Option<Vec<Part<'a>>> {
    let (request, answer) = stub_answer(flow, run, part, rest, Some(expected))?;
    is_same(answer, expected).then_some(request)
}

/// One object, or two that are written out alike.
pub(super) fn is_same<'a>(one: V<'a>, other: V<'a>) -> bool {
    let (one, other) = (one.peeled(), other.peeled());
    match (one.form, other.form) {
        _ if std::ptr::eq(one, other) => true,
        (Form::List(own), Form::List(items)) => {
            own.len() == items.len() && own.iter().zip(items).all(|(a, b)| is_same(a, b))
        }
        (
            Form::Record {
                class: None,
                entries: own,
            },
            Form::Record {
                class: None,
                entries,
            },
        ) => {
            let is_there = |&(key, value): &(Option<V<'a>>, V<'a>)| {
                (key.and_then(|it| other.entry(it.text()?))).is_some_and(|it| is_same(value, it))
            };
            own.len() == entries.len() && own.iter().all(is_there)
        }
        _ => fold::equal(one, other) == Some(true),
    }
}
