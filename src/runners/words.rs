//! What the words of a test framework do when they are called.
//!
//! ```text
//! assertEquals(43, total(2, 3))
//! ```
//!
//! The evaluator resolves the name to `jupiter.assertEquals`. `queries/java/checks.scm` makes that a
//! check of the relation `equal`, with `expected-first`. `in_usual_order` puts the subject first, and
//! `apply` goes by the role, here to `assertions::assert`, which records `total(2, 3) == 43`.

use std::borrow::Cow;

use super::{assertions, doubles, expectations, gathered, opt_outs, subtests};
use crate::base::naming;
use crate::eval::value::{Argument, Form, Origin, Site, V, positional};
use crate::eval::{Evaluator, Flow, GuardKind, Phase};
use crate::lang::ir::{Expr, Module};
use crate::lang::layout::Side;
use crate::lang::vocabulary::{ChangeRole, CheckRole, Relation, Role, RunnerRole, Word};

pub(super) struct WordCall<'s, 'a> {
    pub word: &'s Word,
    /// The receiver, where the word is about it, and then the positional arguments.
    pub operands: Vec<V<'a>>,
    pub arguments: &'s [Argument<'a>],
    pub site: Site<'a>,
}

impl<'s, 'a> WordCall<'s, 'a> {
    pub fn new(
        word: &'s Word,
        leading: impl IntoIterator<Item = V<'a>>,
        arguments: &'s [Argument<'a>],
        site: Site<'a>,
    ) -> Self {
        WordCall {
            word,
            operands: leading.into_iter().chain(positional(arguments)).collect(),
            arguments,
            site,
        }
    }

    pub fn first(&self, ev: &Evaluator<'a>) -> V<'a> {
        (self.operands.first().copied()).unwrap_or_else(|| ev.null(self.site))
    }
}

/// The subject first, and no handle, offset or message before it.
pub(super) fn in_usual_order<'s, 'a>(
    ev: &Evaluator<'a>,
    word: &Word,
    arguments: &'s [Argument<'a>],
) -> Cow<'s, [Argument<'a>]> {
    let skip =
        |given: &'s [Argument<'a>], is_extra| given.get(usize::from(is_extra)..).unwrap_or(given);
    // `assert.Equal(t, 43, total)` and `ExpectWithOffset(1, total)`
    let has_handle = arguments.first().is_some_and(|it| ev.is_handle(it.value));
    let has_offset = word.subject_second && word.relation != Some(Relation::Fails);
    let arguments = skip(arguments, word.role == CheckRole::Check && has_handle);
    let arguments = skip(arguments, has_offset);
    let has_message = match (word.relation, arguments) {
        (Some(Relation::Truthy | Relation::Exists), [_, _]) | (_, [_, _, _, _]) => true,
        // The third number of `assertEquals(1.5, total, 0.01)` is a tolerance.
        (Some(Relation::Equal), [first, _, last]) => {
            first.value.is_title() || first.value.number().or(last.value.number()).is_none()
        }
        (_, given) => given.len() == 3,
    };
    match skip(arguments, word.message_first && has_message) {
        [expected, subject, rest @ ..] if word.expected_first => {
            [&[*subject, *expected], rest].concat().into()
        }
        arguments => arguments.into(),
    }
}

/// None for a word that the evaluator itself applies.
pub(super) fn apply<'a>(
    ev: &mut Evaluator<'a>,
    callee: V<'a>,
    call: WordCall<'_, 'a>,
) -> Option<V<'a>> {
    let (word, site, first) = (call.word, call.site, call.first(ev));
    gathered::notice(ev, word, site);
    match word.role {
        Role::Runner(role) => of_runner(ev, role, callee, call),
        Role::Check(role) => of_check(ev, role, callee, call),
        Role::Double(role) => doubles::apply(ev, role, callee, call),
        Role::Change(ChangeRole::Partial) => {
            Some(ev.worded(expectations::part(ev, first), call.arguments, site))
        }
        Role::Change(ChangeRole::SkipIf) => {
            let condition = call.operands.into_iter().find(|it| !it.is_title());
            opt_outs::skip_if(ev, condition.or(Some(first)), !word.negated);
            Some(ev.null(site))
        }
        _ => None,
    }
}

fn of_runner<'a>(
    ev: &mut Evaluator<'a>,
    role: RunnerRole,
    callee: V<'a>,
    call: WordCall<'_, 'a>,
) -> Option<V<'a>> {
    let (word, site, operands) = (call.word, call.site, &call.operands);
    let given = positional(call.arguments).next();
    let is_test_code = |it: &V<'a>| it.is_closure() && ev.side_of(it) == Side::Test;
    match role {
        RunnerRole::Handle => return Some(callee),
        // The entry of `DescribeTable("total", function, Entry("two", 2, 43))`.
        RunnerRole::Row if word.subject_second => {
            return Some(ev.own(
                Form::Variant(Relation::Other, ev.list(operands, site)),
                site,
            ));
        }
        RunnerRole::Row => return Some(ev.list(operands, site)),
        RunnerRole::Subtest if word.soft => return Some(subtests::enter_block(ev, callee, site)),
        RunnerRole::Subtest => subtests::subtest(ev, operands, site),
        RunnerRole::Launch => launch(ev, site),
        RunnerRole::Teardown if given.as_ref().is_some_and(is_test_code) => {
            ev.leftovers.finalisers.extend(given)
        }
        // `addCleanup(mailer.assert_called)`
        RunnerRole::Teardown
            if given
                .and_then(|it| it.name())
                .is_some_and(naming::is_assertion) =>
        {
            ev.check_other(Relation::Other, site)
        }
        RunnerRole::Teardown => {}
        // A property's function runs on any input, and fails when it answers false.
        RunnerRole::Generated => {
            let property = operands.iter().copied().rfind(is_test_code);
            ev.trace.generated = true;
            if let Some(property) = property {
                let answer = ev.enter(property, &[ev.any_arguments(site)], site);
                check_answer(ev, answer, site);
            }
        }
        RunnerRole::Skip => {
            if given.is_none_or(|it| it.is_title() || matches!(it.form, Form::Bool(true))) {
                ev.skip();
            }
            return Some(ev.null(site));
        }
        // Playwright's `await use(page)` is the `yield` of a fixture.
        RunnerRole::Provide => {
            given.into_iter().for_each(|value| ev.control.give(value));
            if let Some(fixture) = ev.control.stack.last_mut() {
                fixture.yielded = true;
            }
            return Some(ev.null(site));
        }
        _ => return None,
    }
    Some(ev.unknown(site))
}

fn of_check<'a>(
    ev: &mut Evaluator<'a>,
    role: CheckRole,
    callee: V<'a>,
    call: WordCall<'_, 'a>,
) -> Option<V<'a>> {
    let (word, site, first) = (call.word, call.site, call.first(ev));
    Some(match role {
        CheckRole::Check | CheckRole::ReceiverCheck => assertions::assert(ev, call, false),
        CheckRole::Subject => expectations::start(ev, callee, call),
        CheckRole::Poll => super::polling::poll(ev, callee, call),
        CheckRole::Chain => expectations::spelt_chain(ev, call),
        CheckRole::Matcher | CheckRole::Negation => {
            ev.holding(ev.word_call(word.role, callee, call.arguments), site)
        }
        CheckRole::Pattern => ev.own(Form::Pattern(word.relation(), word.negated), site),
        CheckRole::Recording => {
            let recording = Form::Pattern(Relation::Snapshot, false);
            ev.make(recording, Origin::Project, site)
        }
        CheckRole::Unfollowed => {
            ev.check_unfollowed(site);
            ev.run_project_code(callee, call.arguments, None, site)
        }
        CheckRole::Escalates => {
            escalate(ev, word, first, site);
            ev.unknown(site)
        }
        // `if total != 43 { os.Exit(1) }`
        CheckRole::Report if word.guarded => {
            let is_success = call.operands.len() == 1 && first.number() == Some(0.0);
            let guard = ev.control.guards.last().map(|it| it.kind);
            if matches!(guard, Some(GuardKind::Arm { .. } | GuardKind::Handler)) && !is_success {
                ev.fail(site);
            }
            return None;
        }
        CheckRole::Report | CheckRole::Fail => {
            ev.fail(site);
            if role == CheckRole::Fail {
                // In `catch_unwind(|| fake.get())` it may be the fake that panics.
                (ev.control.failed_itself, ev.control.flow) = (true, Flow::Return);
            }
            ev.null(site)
        }
        // `done()` in a callback is a spy that must be called; `done(error)` is a failure.
        CheckRole::Done => {
            match positional(call.arguments).next() {
                _ if ev.phase != Phase::Body => {}
                _ if ev.control.in_callback() => ev.check_other(Relation::Other, site),
                Some(error) if !error.is_scalar() && !ev.control.guards.is_empty() => ev.fail(site),
                Some(error) if !error.is_own() => ev.check_other(Relation::Other, site),
                _ => {}
            }
            ev.null(site)
        }
        _ => return gathered::apply(ev, role, callee, call),
    })
}

/// The caller of `suite.Run` is no test, unless it checks something itself.
pub(super) fn launch<'a>(ev: &mut Evaluator<'a>, site: Site<'a>) {
    ev.trace.launches = true;
    ev.check_other(Relation::Other, site);
}

/// `filterwarnings("error")` makes a failure of each warning.
pub(super) fn escalate<'a>(ev: &mut Evaluator<'a>, word: &Word, action: V<'a>, site: Site<'a>) {
    if (action.text().zip(word.alias.as_deref())).is_some_and(|(it, alias)| it.starts_with(alias)) {
        ev.check_other(Relation::Other, site);
    }
}

pub(super) fn check_answer<'a>(ev: &mut Evaluator<'a>, answer: V<'a>, site: Site<'a>) {
    match answer.form {
        Form::Null | Form::Expectation { .. } | Form::Variant(..) | Form::List([]) => {}
        _ => ev.check(answer, site),
    }
}

/// Whether the configuration names a function.
pub(super) fn is_listed(names: &[String], callee: &Expr, module: &Module) -> bool {
    let mut names = names.iter().map(|name| name.trim_end_matches('!'));
    names.any(|name| Some(name) == callee.last_name() || name == module.source.slice(callee.span))
}
