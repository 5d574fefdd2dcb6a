//! `weak-check`: every independent check is one that most wrong answers pass.

use std::path::Path;

use rustc_hash::FxHashSet;

use super::tolerance::tolerance;
use super::{Advice, Row, affirmed, function_of, role};
use crate::base::naming;
use crate::eval::value::{Form, Frame, V, address};
use crate::eval::{Check, Reader, Trace, fold};
use crate::lang;
use crate::lang::ir::{Expr, Function, Kind, Operator};
use crate::lang::vocabulary::{Position, Relation, Role};
use crate::runners::Test;

/// Words for what is never negative.
const MEASURES: [&str; 14] = [
    "count", "total", "size", "num", "length", "len", "duration", "elapsed", "latency", "uptime",
    "ms", "millis", "seconds", "secs",
];
/// Where a test reaches more functions than this, any literal may be in one.
const MOST_FUNCTIONS: usize = 32;

pub(super) fn advise<'a>(
    reader: &mut Reader<'a>,
    test: &Test<'a>,
    rows: &[Row<'_, 'a>],
) -> Option<Advice<'a>> {
    let mut first = None;
    for row in rows {
        for check in row.independent() {
            let message = weakness(reader, test, row.trace, check)?;
            first.get_or_insert((check, message));
        }
    }
    first.map(|(check, message)| Advice::on(check, message))
}

fn weakness<'a>(
    reader: &mut Reader<'a>,
    test: &Test<'a>,
    trace: &Trace<'a>,
    check: &Check<'a>,
) -> Option<&'static str> {
    let (claim, holds) = affirmed(check.claim);
    if searches_source(reader, claim) {
        return Some("this searches the project's source text, and runs none of it");
    }
    let Form::Claim(relation, operands) = claim.form else {
        return None;
    };
    match (relation, operands, holds) {
        (Relation::Equal | Relation::Identical | Relation::Contains, &[left, right], false) => {
            let mut sides = [(left, right), (right, left)]
                .into_iter()
                .take(if relation == Relation::Contains { 1 } else { 2 });
            (sides.any(|(actual, literal)| is_arbitrary(reader, trace, actual, literal)))
                .then_some("this rules out one value that neither the inputs nor the code hold")
        }
        (Relation::GreaterEqual, &[measure, zero], true)
        | (Relation::LessEqual, &[zero, measure], true) => (zero.number() == Some(0.0)
            && is_unclamped_measure(reader, trace, measure))
        .then_some("any count or duration is at least zero"),
        (Relation::Equal, &[left, right, ..], true) => {
            let value = fold::number(right).or(fold::number(left))?.abs();
            let written = operands.get(2).and_then(|it| it.number());
            let tolerance = tolerance(reader, test, check, value)
                .or(written.filter(|_| is_difference(claim, check)))?;
            (value > 0.0 && tolerance > value)
                .then_some("the tolerance is larger than the expected value, so even zero passes")
        }
        (Relation::Fails, [_, expected @ ..], true) => {
            let is_any = |class: &V| {
                let name = class.external_name().unwrap_or_default();
                reader.vocabulary.role(Position::Change, name) == Some(Role::AnyFailure)
            };
            (expected.iter().all(is_any) && !check.fails_if_reached && !is_in_try(test, check))
                .then_some("any failure passes this, even a crash on a misspelt name")
        }
        _ => None,
    }
}

/// There the handlers say which failure is expected, and the claim does not.
fn is_in_try(test: &Test, check: &Check) -> bool {
    let holds_it =
        |part: &Expr| matches!(part.kind, Kind::Try(_)) && part.span.contains(check.site.span);
    function_of(test).is_some_and(|function| function.body.any(holds_it))
}

/// `abs(a - b) < tolerance`, whose third operand is no message or count of digits.
fn is_difference(claim: V, check: &Check) -> bool {
    claim.site.span != check.site.span
}

/// Whether a claim is about the text of a source file that the test did not write.
fn searches_source<'a>(reader: &Reader<'a>, claim: V<'a>) -> bool {
    let has = |test: &dyn Fn(V<'a>) -> bool| claim.any(&mut |part| test(part));
    let library = |part: V| {
        reader
            .vocabulary
            .role(Position::Library, part.external_name()?)
    };
    let reads = |part: V<'a>| {
        let is_call = matches!(part.form, Form::Call { .. });
        part.name()
            .filter(|_| is_call)
            .and_then(|name| role(reader, name))
    };
    let names_source = |part: V| {
        part.text()
            .is_some_and(|it| lang::of_path(Path::new(it)).is_some())
    };
    let runs_project = |part: V| match part.form {
        Form::Call { callee, .. } => {
            matches!(callee.form, Form::Closure { .. } | Form::Class { .. })
        }
        _ => matches!(part.form, Form::Unknown | Form::Mock(_) | Form::Changed(_)),
    };
    (has(&|part| reads(part) == Some(Role::Recording))
        || has(&|part| reads(part) == Some(Role::File) && part.any(&mut { names_source })))
        && !has(&|part| library(part) == Some(Role::Scratch) || runs_project(part))
}

/// Whether nothing that the test gives or runs has a reason to produce this literal.
fn is_arbitrary<'a>(
    reader: &mut Reader<'a>,
    trace: &Trace<'a>,
    actual: V<'a>,
    literal: V<'a>,
) -> bool {
    let text = literal.text().map(str::to_lowercase);
    // The empty text, 0 and -1 stand for "none" or "failed".
    let number = literal.number().filter(|it| *it > 0.0);
    if actual.is_own() || text.as_ref().is_none_or(String::is_empty) && number.is_none() {
        return false;
    }
    let holds = |own: &str| {
        let own = own.to_lowercase();
        (text.as_ref())
            .is_some_and(|text| own.contains(text) || own.len() > 2 && text.contains(&own))
            || number.is_some_and(|number| own.contains(&number.to_string()))
    };
    let is_literal = |part: &Expr| match &part.kind {
        _ if part.span == literal.site.span => false,
        Kind::Text(own) => holds(own),
        Kind::Number(own) => Some(*own) == number || holds(&own.to_string()),
        _ => false,
    };
    let is_given =
        |part: V| part.text().is_some_and(holds) || number.is_some() && part.number() == number;
    let mut inputs = trace.calls.iter();
    !inputs.any(|it| it.call.any(&mut { is_given }))
        && !trace
            .entered
            .iter()
            .any(|it| anywhere(&it.body, is_literal))
        && called_code(reader, trace).is_some_and(|code| {
            let mut seen = FxHashSet::default();
            let modules = code
                .iter()
                .map(|it| it.1.module)
                .filter(|it| seen.insert(address(*it)));
            !modules
                .flat_map(|it| &it.root.statements)
                .any(|it| anywhere(it, is_literal))
        })
}

/// Whether a value is a count or duration that no code keeps from being negative on purpose.
fn is_unclamped_measure<'a>(reader: &mut Reader<'a>, trace: &Trace<'a>, value: V<'a>) -> bool {
    let mut words = naming::words(value.name().unwrap_or_default());
    let vocabulary = reader.vocabulary;
    let clamps = |part: &Expr| match &part.kind {
        Kind::Call(call) => (call.callee.last_name())
            .is_some_and(|name| vocabulary.word(Position::Clamp, name).is_some()),
        Kind::Op(Operator::Less | Operator::LessEqual, sides) => {
            sides.iter().any(|it| matches!(it.kind, Kind::Number(0.0)))
        }
        _ => false,
    };
    words.any(|word| MEASURES.contains(&word.as_str()))
        && called_code(reader, trace)
            .is_some_and(|code| !code.iter().any(|it| anywhere(&it.0.body, clamps)))
}

/// The project functions that the body calls, and those that they name. None if one is not known.
fn called_code<'a>(
    reader: &mut Reader<'a>,
    trace: &Trace<'a>,
) -> Option<Vec<(&'a Function, &'a Frame<'a>)>> {
    let mut code: Vec<(&Function, &Frame)> = Vec::new();
    for each in trace.calls.iter().filter(|it| !it.in_setup) {
        match each.call.form {
            Form::Call { callee, .. } if matches!(callee.form, Form::Class { .. }) => {
                let constructor = reader.constructor_of(callee);
                code.extend(constructor.and_then(|it| reader.code_of(it)));
            }
            Form::Call { callee, .. } => code.push(reader.code_of(callee)?),
            _ => return None,
        }
    }
    let mut next = 0;
    while let Some(&(function, frame)) = code.get(next) {
        next += 1;
        let mut callees = Vec::new();
        function.body.walk(&mut |part| {
            if let Kind::Call(call) = &part.kind
                && matches!(call.callee.kind, Kind::Name(_) | Kind::Path(_))
            {
                callees.push(&call.callee);
            }
            true
        });
        for callee in callees {
            let callee = reader.meaning(callee, frame);
            let found = reader.code_of(callee);
            code.extend(found.filter(|new| !code.iter().any(|it| std::ptr::eq(it.0, new.0))));
        }
        (code.len() <= MOST_FUNCTIONS).then_some(())?;
    }
    (!code.is_empty()).then_some(code)
}

/// Like `Expr::any`, and inside functions and classes too.
fn anywhere(code: &Expr, test: impl Fn(&Expr) -> bool) -> bool {
    let mut found = false;
    code.walk(&mut |part| {
        found = found || test(part);
        !found
    });
    found
}
