//! What the words of a test framework do when they are called.
//!
//! ```text
//! assertEquals(43, total(2, 3))
//! ```
//!
//! The evaluator resolves the name to `jupiter.assertEquals`. `queries/java/checks.scm` makes that a
//! check of the relation `equal`, with `expected-first`. `apply_word` puts the subject first and
//! goes by the word's role, here to `assert_word`, which records `total(2, 3) == 43` in the trace.

use super::assertions::assert_word;
use super::doubles::new_mock;
use std::borrow::Cow;

use super::{demands, expectations, gathered, interactions, patches, polling, subtests};
use crate::base::naming;
use crate::eval::value::{Argument, Declarer, Form, Frame, Origin, Site, V, positional};
use crate::eval::{Check, Evaluator, Fate, Flow, GuardKind, Phase};
use crate::lang::ir::{Call, Expr, Module};
use crate::lang::layout::Side;

use crate::lang::vocabulary::{Position, Relation, Role, Word};

/// None for a word that belongs to no framework.
pub(super) fn apply_word<'a>(
    ev: &mut Evaluator<'a>,
    word: &Word,
    callee: V<'a>,
    receiver: Option<V<'a>>,
    arguments: &[Argument<'a>],
    site: Site<'a>,
) -> Option<V<'a>> {
    // `assert.Equal(t, 43, total)`
    let arguments = match arguments {
        [first, rest @ ..] if word.role == Role::Check && ev.is_handle(first.value) => rest,
        _ => arguments,
    };
    // `ExpectWithOffset(1, total)`
    let arguments = match word.subject_second && word.relation != Some(Relation::Fails) {
        true => arguments.get(1..).unwrap_or_default(),
        false => arguments,
    };
    let arguments = &*in_usual_order(word, arguments);
    gathered::notice(ev, word, site);
    let operands: Vec<_> = receiver.into_iter().chain(positional(arguments)).collect();
    let first = operands.first().copied().unwrap_or_else(|| ev.null(site));
    let relation = word.relation.unwrap_or(Relation::Other);
    Some(match word.role {
        Role::Check => assert_word(
            ev,
            word,
            false,
            positional(arguments).collect(),
            arguments,
            site,
        ),
        Role::ReceiverCheck => assert_word(ev, word, false, operands, arguments, site),
        Role::Subject if word.relation.is_some() || word.negated => {
            expectations::of_code(ev, word, first, site)
        }
        // `assertThatIOException()` takes its subject from the matcher.
        Role::Subject if operands.is_empty() && ev.semantics.has_class_scope => {
            ev.expectation(ev.opaque(site), site)
        }
        // `should()` gives an object whose members check their arguments.
        Role::Subject if operands.is_empty() => callee,
        Role::Poll => polling::poll(ev, word, callee, &operands, site),
        // `Expect(parse(text))` is about the result, and not the error beside it.
        Role::Subject => match first.form {
            Form::List([result, .., error]) if matches!(error.form, Form::Failure(_)) => {
                ev.expectation(result, site)
            }
            _ => ev.expectation(first, site),
        },
        Role::Handle => callee,
        Role::Partial => ev.worded(expectations::part(ev, first), arguments, site),
        Role::Plan => {
            let operands = [callee, first, ev.unknown(site)];
            ev.check(ev.claim(Relation::Other, &operands, false, site), site);
            ev.unknown(site)
        }
        Role::Restore | Role::Reset if receiver.is_none() => {
            patches::undo(ev, word.role, &operands);
            ev.unknown(site)
        }
        Role::Teardown => {
            clean_up(ev, arguments, site);
            ev.unknown(site)
        }
        Role::Matcher | Role::Negation => {
            ev.holding(ev.word_call(word.role, callee, arguments), site)
        }
        Role::Subtest if word.soft => subtests::enter_block(ev, callee, site),
        Role::Subtest => subtests::subtest(ev, &operands, site),
        Role::Launch => {
            ev.trace.launches = true;
            ev.check_other(Relation::Other, site);
            ev.unknown(site)
        }
        Role::Demand => demands::demand(ev, word, &operands, site),
        Role::Pattern => ev.own(Form::Pattern(relation, word.negated), site),
        Role::Report if word.guarded => {
            let is_success = matches!(operands[..], [status] if status.number() == Some(0.0));
            let guard = ev.control.guards.last().map(|it| it.kind);
            if matches!(guard, Some(GuardKind::Arm { .. } | GuardKind::Handler)) && !is_success {
                ev.fail(site);
            }
            return None;
        }
        Role::Fail | Role::Report | Role::Skip | Role::Done | Role::Provide => {
            control(ev, word.role, arguments, site);
            ev.null(site)
        }
        Role::SkipIf => {
            let condition = operands.iter().copied().find(|it| !it.is_title());
            super::opt_outs::skip_if(ev, condition.or(Some(first)), !word.negated);
            ev.own(Form::Null, site)
        }
        Role::Unfollowed => {
            ev.check_unfollowed(site);
            ev.run_project_code(callee, arguments, None, site)
        }
        Role::Raises => {
            ev.trace.arranged_failure = true;
            ev.control.failed_itself = true;
            ev.combined(&operands, site)
        }
        Role::Recording => ev.make(
            Form::Pattern(Relation::Snapshot, false),
            Origin::Project,
            site,
        ),
        Role::Escalates => {
            escalate(ev, word, first, site);
            ev.unknown(site)
        }
        // The entry of `DescribeTable("total", function, Entry("two", 2, 43))`.
        Role::Row if word.subject_second => ev.own(
            Form::Variant(Relation::Other, ev.list(&operands, site)),
            site,
        ),
        Role::Chain => expectations::spelt_chain(ev, &operands, site),
        Role::Row => ev.list(&operands, site),
        Role::Generated => run_property(ev, &operands, site),
        Role::Mock | Role::Patch | Role::Patcher | Role::Spy => new_mock(ev, arguments, site),
        _ => {
            return interactions::start(ev, word, callee, &operands, site)
                .or_else(|| gathered::apply(ev, word, &operands, site));
        }
    })
}

/// The subject first, and no message before it.
fn in_usual_order<'s, 'a>(
    word: &Word,
    mut arguments: &'s [Argument<'a>],
) -> Cow<'s, [Argument<'a>]> {
    let has_message = match (word.relation, arguments) {
        (Some(Relation::Truthy | Relation::Exists), [_, _]) | (_, [_, _, _, _]) => true,
        // A third number may be a tolerance.
        (Some(Relation::Equal), [first, _, last]) => {
            first.value.is_title() || first.value.number().or(last.value.number()).is_none()
        }
        (_, given) => given.len() == 3,
    };
    if word.message_first && has_message {
        arguments = &arguments[1..];
    }
    match arguments {
        [expected, subject, rest @ ..] if word.expected_first => {
            [&[*subject, *expected], rest].concat().into()
        }
        _ => arguments.into(),
    }
}

/// A function that runs after the test, and may be a check.
fn clean_up<'a>(ev: &mut Evaluator<'a>, arguments: &[Argument<'a>], site: Site<'a>) {
    let Some(function) = positional(arguments).next() else {
        return;
    };
    if function.is_closure() && ev.side_of(function) == Side::Test {
        ev.leftovers.finalisers.push(function);
    } else if function.name().is_some_and(naming::is_assertion) {
        ev.check_other(Relation::Other, site);
    }
}

/// `expect.assertions(2)` adds nothing where two checks are in sight and always run.
pub(super) fn drop_kept_plans(ev: &mut Evaluator) {
    let vocabulary = ev.vocabulary;
    let planned = |check: &Check| match check.claim.form {
        Form::Claim(Relation::Other, [callee, count, _]) => {
            let role = vocabulary.role(Position::Function, callee.external_name()?);
            (role == Some(Role::Plan)).then(|| match count.form {
                Form::Null => 1.0,
                _ => count.number().unwrap_or(f64::INFINITY),
            })
        }
        _ => None,
    };
    let checks = &mut ev.trace.checks;
    let Some(count) = checks.iter().find_map(planned) else {
        return;
    };
    let others = || checks.iter().filter(|check| planned(check).is_none());
    let always_runs = |it: &Check| it.guards.is_empty() && !it.deferred && it.fate == Fate::Live;
    if count > 0.0 && others().count() as f64 >= count && others().all(always_runs) {
        checks.retain(|check| planned(check).is_none());
    }
}

pub(super) fn escalate<'a>(ev: &mut Evaluator<'a>, word: &Word, action: V<'a>, site: Site<'a>) {
    if let (Some(action), Some(alias)) = (action.text(), &word.alias)
        && action.starts_with(&**alias)
    {
        ev.check_other(Relation::Other, site);
    }
}

fn control<'a>(ev: &mut Evaluator<'a>, role: Role, arguments: &[Argument<'a>], site: Site<'a>) {
    let first = positional(arguments).next();
    match role {
        Role::Skip
            if first.is_none_or(|it| it.is_title() || matches!(it.form, Form::Bool(true))) =>
        {
            ev.skip()
        }
        Role::Fail => {
            // In `assert_panics(|| fake.get())` it may be the fake that panics.
            ev.control.failed_itself = true;
            ev.fail(site);
            ev.control.flow = Flow::Return;
        }
        Role::Report => ev.fail(site),
        // `done()` in a callback is a spy that must be called; `done(error)` is a failure.
        Role::Done if ev.phase != Phase::Body => {}
        Role::Done if ev.control.in_callback() => ev.check_other(Relation::Other, site),
        Role::Done
            if first.is_some_and(|error| !error.is_scalar()) && !ev.control.guards.is_empty() =>
        {
            ev.fail(site)
        }
        Role::Done if first.is_some_and(|error| !error.is_own()) => {
            ev.check_other(Relation::Other, site)
        }
        Role::Provide => {
            first.into_iter().for_each(|value| ev.control.give(value));
            ev.control
                .stack
                .last_mut()
                .into_iter()
                .for_each(|fixture| fixture.yielded = true);
        }
        _ => {}
    }
}

/// A property's function runs on any input, and fails when it answers false.
fn run_property<'a>(ev: &mut Evaluator<'a>, operands: &[V<'a>], site: Site<'a>) -> V<'a> {
    ev.trace.generated = true;
    if let Some(property) = operands
        .iter()
        .rfind(|operand| operand.is_closure() && ev.side_of(operand) == Side::Test)
    {
        let anything = ev.any_arguments(site);
        let answer = ev.enter(property, &[anything], site);
        check_answer(ev, answer, site);
    }
    ev.unknown(site)
}

pub(super) fn check_answer<'a>(ev: &mut Evaluator<'a>, answer: V<'a>, site: Site<'a>) {
    if !matches!(
        answer.form,
        Form::Null | Form::Expectation { .. } | Form::Variant(..) | Form::List([])
    ) {
        ev.check(answer, site);
    }
}

/// A function that the configuration names as an assertion or as declaring a test.
pub(super) fn configured_call<'a>(
    ev: &mut Evaluator<'a>,
    call: &'a Call,
    frame: &'a Frame<'a>,
    site: Site<'a>,
) -> Option<V<'a>> {
    let options = ev.project.layout.options;
    let is_test = ev.semantics.tests.registers()
        && is_listed(&options.test_functions, &call.callee, frame.module);
    if !is_test && !is_listed(&options.assertion_functions, &call.callee, frame.module) {
        return None;
    }
    let arguments = ev.eval_arguments(&call.arguments, frame);
    if is_test {
        let declarer = ev.own(Form::Declarer(ev.keep(Declarer::new(Role::Test))), site);
        return Some(ev.call(declarer, &arguments, site));
    }
    ev.check_other(Relation::Other, site);
    Some(ev.run_project_code(ev.unknown(site), &arguments, None, site))
}

pub(super) fn is_listed(names: &[String], callee: &Expr, module: &Module) -> bool {
    let mut names = names.iter().map(|name| name.trim_end_matches('!'));
    names.any(|name| Some(name) == callee.last_name() || name == module.source.slice(callee.span))
}
