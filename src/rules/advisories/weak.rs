//! `weak-check`: every independent check is one that most wrong answers pass.

use rustc_hash::FxHashSet;

use super::{Advice, MOST_ASSERTIONS, Row, outputs};
use crate::base::ids::Reason;
use crate::base::naming;
use crate::eval::value::{Form, V, address};
use crate::eval::{Check, Invocation, Reader, Trace, fold};
use crate::lang::ir::{Expr, Kind, Operator};
use crate::lang::vocabulary::{ChangeRole, Position, Relation};
use crate::model::checks::{Assertion, Checks, Run};
use crate::model::functions::{Callee, Flow, Origin, Term};

use crate::rules::kinds::Intent;

const CRASH_PASSES: &str = "a program that crashes or prints nothing passes this";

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
    let (mut first, mut exit) = (None, None);
    for row in rows {
        (row.run.assertions.len() <= MOST_ASSERTIONS).then_some(())?;
        for assertion in row
            .independent()
            .filter(|it| !row.sets_scene(checks.test.site, it))
        {
            if outputs::is_clean_exit(assertion) {
                exit = Some(assertion.check);
            } else {
                let message = weakness(reader, checks, row.run, assertion)?;
                first.get_or_insert((assertion.check, message));
            }
        }
    }
    let only_ends_well = || {
        // With no `success()` after it, `assert()` is a mock's or a file's.
        let check = exit.filter(|it: &&Check| it.spelling.name != "assert")?;
        let intent = Intent::of(checks);
        let says_more =
            !intent.is_modest() && !intent.is_degenerate() && !intent.is_about_status_or_range();
        let has_others = rows.iter().flat_map(|it| it.checks()).any(|it| {
            checks.test.site.contains(it.0[0].check.site)
                && matches!(
                    it.1.reason(),
                    Some(Reason::ExistenceOnly | Reason::Snapshot)
                )
        });
        (says_more && !has_others && checks.test.site.contains(check.site)).then_some((
            check,
            "only the exit status is checked, so a program that does nothing passes",
        ))
    };
    let is_crash_ruled_out = |it: &(_, &str)| it.1 == CRASH_PASSES && exit.is_some();
    let (check, message) = first
        .or_else(only_ends_well)
        .filter(|it| !is_crash_ruled_out(it))?;
    Some(Advice::on(check, message))
}

fn weakness<'a>(
    reader: &mut Reader<'a>,
    checks: &Checks<'a>,
    run: &Run<'a>,
    assertion: &Assertion<'a>,
) -> Option<&'static str> {
    let (subject, trace) = (assertion.subject, run.trace);
    match (assertion.relation, assertion.negated) {
        (Relation::Either | Relation::Within, _)
            if outputs::takes_success_and_failure(assertion) =>
        {
            Some("both a success and a failure pass this")
        }
        (Relation::Either, _) if outputs::has_loose_alternative(assertion) => {
            Some("the loosest of these alternatives is enough to pass")
        }
        (Relation::Either | Relation::Contains, _)
            if outputs::is_met_by_a_crash(reader, trace, assertion) =>
        {
            Some(CRASH_PASSES)
        }
        (Relation::Contains, false) => {
            outputs::is_met_by_input(reader, assertion, &Intent::of(checks)).then_some(
                "the input already holds this, so a function that changes nothing passes",
            )
        }
        (Relation::Equal | Relation::Identical | Relation::Contains, true) => {
            // A value with a name, or from a table, was chosen for a reason.
            let literal = assertion
                .value()
                .filter(|it| assertion.check.site.contains(it.site))?;
            let is_alone = run
                .assertions
                .iter()
                .all(|it| it.negated && it.emptiness().is_none());
            (is_alone && is_arbitrary(reader, trace, subject, literal))
                .then_some("this rules out one value that neither the inputs nor the code hold")
        }
        (Relation::GreaterEqual | Relation::LessEqual, _)
            if outputs::is_unit_range(run, assertion) =>
        {
            (!Intent::of(checks).is_about_status_or_range())
                .then_some("any score from 0 to 1 passes this")
        }
        (Relation::GreaterEqual, _) => (assertion.value()?.number() == Some(0.0)
            && is_unclamped_measure(reader, trace, subject))
        .then_some("any count or duration is at least zero"),
        (Relation::Equal, false) if !assertion.tolerance.is_exact() => {
            let value = fold::number(assertion.value()?)?.abs();
            (value > 0.0 && assertion.tolerance.width(value).0 > value)
                .then_some("the tolerance is larger than the expected value, so even zero passes")
        }
        (Relation::Fails, false) => takes_any_failure(reader, run, assertion)
            .then_some("any failure passes this, even one with quite another cause"),
        (Relation::Called | Relation::CallCount, false) => {
            // Beside `not.toThrow()`, it only shows that the failing path was taken.
            let survives = run.assertions.iter().any(|it| it.denies(Relation::Fails));
            (!survives && misses_arguments(reader, trace, assertion))
                .then_some("any arguments pass this, though the code works them out")
        }
        _ => None,
    }
}

fn takes_any_failure(reader: &Reader, run: &Run, assertion: &Assertion) -> bool {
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
    // Beside calls of the same function that must succeed, a general failure is seen.
    let is_accepted = |it: &Invocation| {
        !it.in_setup && !it.attempted && it.call.name() == assertion.subject.name()
    };
    assertion.expected.iter().all(is_any)
        && !run.trace.calls.iter().any(is_accepted)
        && !any_failure(check.spelling.name).is_some_and(|it| it.negated)
        && !check.fails_if_reached
        && !run.assertions.iter().any(says_more)
        && !run.trace.entered.iter().any(|it| it.body.any(is_try))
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
    let is_object = reader.class_of(actual).is_some();
    // A field or method of the input may come out under its own name.
    let file = reader.file;
    let mut names = file
        .root
        .statements
        .iter()
        .flat_map(|it| file.identifiers(it.span));
    let is_name = literal
        .text()
        .is_some_and(|text| names.any(|it| it == text));
    if is_name || actual.is_own() || is_object || !text.iter().any(is_words) && number.is_none() {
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
                        // A table in another file, or an outside package, may hold anything.
            let reads_more = |it: &Callee<'a>| {
                let mut names = it.frame.module.identifiers(it.function.body.span);
                names.any(|name| {
                    let value = reader.lookup(name, it.frame);
                    matches!(value.form, Form::Namespace(_))
                        || matches!(value.form, Form::Constant { frame, .. } if !std::ptr::eq(frame.module, it.frame.module))
                        || value.is_foreign() && value.external_name().is_some_and(|it| it != name)
                })
            };
            if code.iter().any(reads_more) {
                return false;
            }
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
