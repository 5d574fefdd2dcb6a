//! `weak-check`: every independent check is one that most wrong answers pass.

use rustc_hash::FxHashSet;

use super::{Advice, Row};
use crate::base::naming;
use crate::eval::value::{Form, V, address};
use crate::eval::{Invocation, Reader, Trace, fold};
use crate::lang::ir::{Expr, Kind, Operator};
use crate::lang::vocabulary::{ChangeRole, Position, Relation};
use crate::model::checks::{Assertion, Checks, Run};
use crate::model::functions::{Callee, Flow, Origin, Term};

/// Each is held against the others and against the code. With more, nothing is said.
const MOST_ASSERTIONS: usize = 64;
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
        (row.run.assertions.len() <= MOST_ASSERTIONS).then_some(())?;
        for assertion in row.independent() {
            let message = weakness(reader, checks, row.run, assertion)?;
            first.get_or_insert((assertion.check, message));
        }
    }
    first.map(|(check, message)| Advice::on(check, message))
}

fn weakness<'a>(
    reader: &mut Reader<'a>,
    checks: &Checks<'a>,
    run: &Run<'a>,
    assertion: &Assertion<'a>,
) -> Option<&'static str> {
    let (subject, trace) = (assertion.subject, run.trace);
    match (assertion.relation, assertion.negated) {
        (Relation::Equal | Relation::Identical | Relation::Contains, true) => {
            // A value with a name, or from a table, was chosen for a reason.
            let literal = assertion
                .value()
                .filter(|it| assertion.check.site.contains(it.site))?;
            is_arbitrary(reader, trace, subject, literal)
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
        (Relation::Fails, false) => takes_any_failure(reader, checks, run, assertion)
            .then_some("any failure passes this, even one with quite another cause"),
        (Relation::Called | Relation::CallCount, false) => {
            misses_arguments(reader, trace, assertion)
                .then_some("any arguments pass this, though the code works them out")
        }
        _ => None,
    }
}

fn takes_any_failure(reader: &Reader, checks: &Checks, run: &Run, assertion: &Assertion) -> bool {
    let (check, site) = (assertion.check, assertion.check.site.span);
    let word = |name: &str| reader.vocabulary.word(Position::Change, name);
    let any_failure = |name: &str| word(name).filter(|it| it.role == ChangeRole::AnyFailure);
    let is_any = |class: &V| class.external_name().and_then(any_failure).is_some();
    // In a `try` the handlers say which failure is expected, and the claim does not.
    let is_try = |it: &Expr| matches!(it.kind, Kind::Try(_)) && it.span.contains(site);
    // A snapshot of the error, or `.to.throw().to.include(..)`.
    let says_more = |it: &Assertion| match it.relation {
        Relation::Snapshot => it
            .subject
            .any(&mut |it| matches!(it.form, Form::Failure(_))),
        relation => relation != Relation::Fails && it.check.site.span.start == site.start,
    };
    assertion.expected.iter().all(is_any)
        && !any_failure(check.spelling.name).is_some_and(|it| it.negated)
        && !check.fails_if_reached
        && !run.assertions.iter().any(says_more)
        && !checks.function.is_some_and(|it| it.body.any(is_try))
}

/// Whether a spy is only said to be called, by the one call of the test, with what that computes.
fn misses_arguments<'a>(
    reader: &mut Reader<'a>,
    trace: &Trace<'a>,
    assertion: &Assertion<'a>,
) -> bool {
    // Any other count is what the test is about.
    let takes_any = match assertion.value() {
        Some(count) => assertion.relation == Relation::CallCount && count.number() == Some(1.0),
        None => true,
    };
    let is_function = |it: &&Invocation| {
        !it.in_setup
            && !matches!(it.call.form, Form::Call { callee, .. } if matches!(callee.form, Form::Class { .. }))
    };
    let mut calls = trace.calls.iter().filter(is_function);
    let (true, Some(only), None) = (takes_any, calls.next(), calls.next()) else {
        return false;
    };
    let (Some(name), Some(mut flow)) = (assertion.subject.name(), Flow::of_call(reader, only.call))
    else {
        return false;
    };
    let mut calls: Vec<_> = flow.effects().iter().map(|it| it.value).collect();
    calls.retain(|it| flow.called(*it) == Some(name) && matches!(flow.term(*it), Term::Call(_)));
    // Of several calls, the test may take one that computes nothing.
    !calls.is_empty()
        && calls.into_iter().all(|call| {
            flow.operands(call).into_iter().skip(1).any(|argument| {
                let options = flow.options(argument);
                matches!(flow.origin(&options), Origin::Computed)
                    && !flow.inputs(&options).parameters.is_empty()
            })
        })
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
    // Escapes and layout are put together where no literal shows them.
    let is_words = |it: &String| {
        it.contains(char::is_alphanumeric) && !it.contains(|it: char| it.is_control() || it == '\\')
    };
    // `assertNotEquals("text", new Order())` is a test of `equals`.
    let is_object = matches!(actual.peeled().form, Form::Call { callee, .. } if matches!(callee.form, Form::Class { .. }));
    if actual.is_own() || is_object || !text.iter().any(is_words) && number.is_none() {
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
    let names_file = |text: &str| !text.contains(' ') && text.contains('/') && text.contains('.');
    let is_given = |part: V| {
        part.text().is_some_and(|it| holds(it) || names_file(it))
            || number.is_some() && part.number() == number
    };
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
