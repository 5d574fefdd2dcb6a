//! `weak-check`: every independent check is one that most wrong answers pass.

use rustc_hash::FxHashSet;

use super::{Advice, Row};
use crate::base::naming;
use crate::eval::value::{Form, V, address};
use crate::eval::{Reader, Trace, fold};
use crate::lang::ir::{Expr, Kind, Operator};
use crate::lang::vocabulary::{ChangeRole, Position, Relation};
use crate::model::checks::{Assertion, Checks};
use crate::model::functions::{Callee, Flow};

/// Words for what is never negative.
const MEASURES: [&str; 14] = [
    "count", "total", "size", "num", "length", "len", "duration", "elapsed", "latency", "uptime",
    "ms", "millis", "seconds", "secs",
];

pub(super) fn advise<'a>(
    reader: &mut Reader<'a>,
    checks: &Checks<'a>,
    rows: &[Row<'_, 'a>],
) -> Option<Advice<'a>> {
    let mut first = None;
    for row in rows {
        for assertion in row.independent() {
            let message = weakness(reader, checks, row.run.trace, assertion)?;
            first.get_or_insert((assertion.check, message));
        }
    }
    first.map(|(check, message)| Advice::on(check, message))
}

fn weakness<'a>(
    reader: &mut Reader<'a>,
    checks: &Checks<'a>,
    trace: &Trace<'a>,
    assertion: &Assertion<'a>,
) -> Option<&'static str> {
    let subject = assertion.subject;
    match (assertion.relation, assertion.negated) {
        (Relation::Equal | Relation::Identical | Relation::Contains, true) => {
            is_arbitrary(reader, trace, subject, assertion.value()?)
                .then_some("this rules out one value that neither the inputs nor the code hold")
        }
        (Relation::GreaterEqual, _) => (assertion.value()?.number() == Some(0.0)
            && is_unclamped_measure(reader, trace, subject))
        .then_some("any count or duration is at least zero"),
        (Relation::Equal, false) if !assertion.tolerance.is_exact() => {
            let value = fold::number(assertion.value()?)?.abs();
            (value > 0.0 && assertion.tolerance.width(value).0 > value)
                .then_some("the tolerance is larger than the expected value, so even zero passes")
        }
        (Relation::Fails, false) => {
            let is_any = |class: &V| {
                let name = class.external_name().unwrap_or_default();
                reader.vocabulary.role(Position::Change, name) == ChangeRole::AnyFailure
            };
            // In a `try` the handlers say which failure is expected, and the claim does not.
            let site = assertion.check.site.span;
            let is_try = |it: &Expr| matches!(it.kind, Kind::Try(_)) && it.span.contains(site);
            (assertion.expected.iter().all(is_any)
                && !assertion.check.fails_if_reached
                && !checks.function.is_some_and(|it| it.body.any(is_try)))
            .then_some("any failure passes this, even a crash on a misspelt name")
        }
        _ => None,
    }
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
                .map(|it| it.frame.module)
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
            .is_some_and(|code| !code.iter().any(|it| anywhere(&it.function.body, clamps)))
}

/// The project functions that the body calls, and those that they name. None if one is not known.
fn called_code<'a>(reader: &mut Reader<'a>, trace: &Trace<'a>) -> Option<Vec<Callee<'a>>> {
    let mut code = Vec::new();
    for each in trace.calls.iter().filter(|it| !it.in_setup) {
        let is_class = matches!(each.call.form, Form::Call { callee, .. } if matches!(callee.form, Form::Class { .. }));
        match Flow::of_call(reader, each.call) {
            Some(mut flow) => code.extend(flow.reached()?),
            None => is_class.then_some(())?,
        }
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
