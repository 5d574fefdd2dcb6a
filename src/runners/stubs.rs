//! What a double answers when the test itself calls it.
//!
//! ```text
//! till = spy(new Till());
//! doReturn(9).when(till).points(1);
//! till.points(1)   // `Form::Stubbed`: 9, and no project code ran
//! till.points(2)   // a call of the real method
//! ```
//!
//! A stub is an attribute of its double. One that holds only for some arguments, or for one call,
//! is an attribute of a child of that double.

use super::doubles;
use super::notes::{chain, note, noted};
use super::{interactions, patches};
use crate::eval::value::{Argument, Form, Mock, Origin, Site, V, positional};
use crate::eval::{Evaluator, Phase, fold};
use crate::lang::vocabulary::{ChangeRole, CheckRole, DoubleRole, Position, Relation};

/// Attributes of a double that no source can spell.
const RETURNS: &str = "<returns>";
const RUNS: &str = "<runs>";
const RAISES: &str = "<raises>";
const NEXT_ONCE: &str = "<next once>";
/// The children that answer for some arguments and, on each of them, those arguments.
const CASES: &str = "<cases>";
const ARGUMENTS: &str = "<arguments>";

pub(super) fn stub<'a>(ev: &mut Evaluator<'a>, double: V<'a>, role: DoubleRole, value: V<'a>) {
    ev.tick += 1;
    // `side_effect = [1, TimeoutError]`
    let may_be_error = |part: V<'a>| {
        use Form::*;
        matches!(
            part.form,
            Variant(Relation::Err, _) | Call { .. } | Class { .. } | External(_) | Instance(_)
        )
    };
    let fails = role == DoubleRole::Raises
        || role == DoubleRole::Runs && !value.is_closure() && value.any(&mut { may_be_error })
        || matches!(value.form, Form::Variant(Relation::Err, _));
    ev.trace.arranged_failure |= fails;
    if value.is_closure() {
        let was_arranged = ev.trace.arranged_failure;
        ev.escape(value);
        let role_of = |name| ev.vocabulary.role(Position::Double, name);
        // A stub of `process.exit` throws because the original never returns.
        if double.name().and_then(role_of) == CheckRole::Fail {
            ev.trace.arranged_failure = was_arranged;
        }
    } else if ev.is_exposed(double) {
        ev.leftovers.answers.push(value);
    }
    clear(ev, double);
    let (name, value) = match role {
        DoubleRole::Runs if value.is_closure() => (RUNS, value),
        _ if fails => (RAISES, value),
        DoubleRole::Runs => (RETURNS, ev.item_of(value, value.site)),
        _ => (RETURNS, value),
    };
    let asked = noted(ev, double.attribute(ARGUMENTS));
    if role == DoubleRole::Returns && name == RETURNS && asked.iter().all(|it| is_wildcard(ev, it))
    {
        let is_once = double.name() == Some(NEXT_ONCE);
        let double = double.with_parents().nth(is_once.into()).unwrap_or(double);
        ev.trace.stubs.push((double, value));
    }
    ev.store.set(double.attribute(name), value);
}

/// In `thenCallRealMethod().thenReturn(9)` any call may be the one that runs project code.
pub(super) fn stub_next<'a>(ev: &mut Evaluator<'a>, double: V<'a>, role: DoubleRole, value: V<'a>) {
    let earlier = ev.store.get(double.attribute(RETURNS));
    stub(ev, double, role, value);
    if let Some(real) = earlier.filter(|it| it.origin == Origin::Project) {
        clear(ev, double);
        ev.store.set(double.attribute(RETURNS), real);
    }
}

/// Adds a stub that answers one call, after those that are waiting.
pub(super) fn stub_once<'a>(ev: &mut Evaluator<'a>, double: V<'a>, role: DoubleRole, value: V<'a>) {
    let once = child_of(ev, double, NEXT_ONCE, value.site);
    stub(ev, once, role, value);
    let last = chain(ev, Some(double), NEXT_ONCE).last().unwrap_or(double);
    ev.store.set(last.attribute(NEXT_ONCE), once);
}

/// A child of a double, whose stubs answer the calls with these arguments.
pub(super) fn case<'a>(
    ev: &mut Evaluator<'a>,
    double: V<'a>,
    arguments: &[V<'a>],
    site: Site<'a>,
) -> V<'a> {
    let case = child_of(ev, double, double.name().unwrap_or_default(), site);
    ev.store
        .set(case.attribute(ARGUMENTS), ev.list(arguments, site));
    note(ev, double.attribute(CASES), case);
    case
}

fn child_of<'a>(ev: &Evaluator<'a>, parent: V<'a>, name: &'a str, site: Site<'a>) -> V<'a> {
    let child = Mock {
        parent: Some(parent),
        name,
        ..Mock::default()
    };
    doubles::mock(ev, child, site)
}

fn clear<'a>(ev: &mut Evaluator<'a>, double: V<'a>) {
    for name in [RETURNS, RUNS, RAISES] {
        ev.store.remove(double.attribute(name));
    }
}

pub(super) fn is_stubbed<'a>(ev: &Evaluator<'a>, double: V<'a>) -> bool {
    [RETURNS, RUNS, RAISES]
        .iter()
        .any(|name| ev.store.has(double.attribute(name)))
}

/// Takes the stubs off a double and its members. A spy then runs the original again. Some libraries
/// leave it giving nothing instead, and doubt never accuses.
pub(super) fn reset<'a>(ev: &mut Evaluator<'a>, double: V<'a>) {
    let members = ev.store.attributes_of(double.identity());
    for each in members.into_iter().chain([double]) {
        ev.store.remove(each.attribute(NEXT_ONCE));
        ev.store.remove(each.attribute(CASES));
        if matches!(each.form, Form::Mock(Mock { spies: true, .. })) {
            clear(ev, each);
        }
    }
}

/// What `double.return_value` reads.
pub(super) fn result<'a>(ev: &mut Evaluator<'a>, double: V<'a>, site: Site<'a>) -> V<'a> {
    match ev.store.get(double.attribute(RETURNS)) {
        Some(value) => ev.current(value),
        None => doubles::member(ev, double, RETURNS, site),
    }
}

pub(super) fn call<'a>(
    ev: &mut Evaluator<'a>,
    double: V<'a>,
    mock: &'a Mock<'a>,
    arguments: &[Argument<'a>],
    site: Site<'a>,
) -> V<'a> {
    ev.tick += 1;
    // `check = double.assert_called_once`, and later `check()`.
    if let Some(parent) = mock.parent
        && ev.vocabulary.role(Position::Double, mock.name) == CheckRole::ReceiverCheck
        && let Some(result) = doubles::configure(ev, parent, mock.name, arguments, site)
    {
        return result;
    }
    let given: Vec<_> = positional(arguments).collect();
    let is_real = mock.spies || patches::is_bypassed(ev, double);
    let case = matching_case(ev, double, &given, is_real).unwrap_or(double);
    if let Some(original) = mock.original.filter(|_| patches::is_bypassed(ev, case)) {
        return ev.call(original, arguments, site);
    }
    if ev.phase == Phase::Body && !ev.control.in_callback() {
        ev.trace.called_doubles.push(double);
    }
    let call = ev.list(&[&[double], &given[..]].concat(), site);
    ev.store.set(interactions::LAST_CALL, call);
    let answering = take_once(ev, case, mock.spies).unwrap_or(case);
    let stubbed = |name| ev.store.get(answering.attribute(name));
    let [runs, raises, returns] = [RUNS, RAISES, RETURNS].map(stubbed);
    let value = match (runs, raises, returns, mock.original) {
        (Some(function), ..) => ev.call(function, arguments, site),
        (_, Some(error), ..) => {
            ev.control.failed_itself = true;
            if error.is_own() { error } else { ev.null(site) }
        }
        (_, _, None, Some(original)) if mock.spies => return ev.call(original, arguments, site),
        _ => result(ev, answering, site),
    };
    let mock = double;
    match value.form {
        Form::Mock(_) => value,
        _ if ev.is_own_now(value) => ev.own(Form::Stubbed { value, mock }, site),
        _ => ev.make(Form::Stubbed { value, mock }, Origin::Project, site),
    }
}

/// The latest case that holds for these arguments. One that only may hold never hides real code.
fn matching_case<'a>(
    ev: &Evaluator<'a>,
    double: V<'a>,
    given: &[V<'a>],
    is_real: bool,
) -> Option<V<'a>> {
    let fits = |case: V<'a>| {
        let wanted = noted(ev, case.attribute(ARGUMENTS));
        let mut fit = (wanted.len() == given.len()).then_some(true);
        for (wanted, given) in wanted.iter().zip(given) {
            if wanted.identity() != given.identity() && !is_wildcard(ev, wanted) {
                match fold::equal(wanted, given) {
                    Some(false) => return Some(false),
                    equal => fit = fit.and(equal),
                }
            }
        }
        fit
    };
    let latest = |fit| {
        let mut cases = noted(ev, double.attribute(CASES)).iter().copied();
        cases.rfind(|case| {
            (is_stubbed(ev, case) || patches::is_bypassed(ev, case)) && fits(case) == fit
        })
    };
    latest(Some(true)).or_else(|| latest(None).filter(|_| !is_real))
}

/// `anyInt()`, `gomock.Any()` or `sinon.match.any`.
pub(super) fn is_wildcard<'a>(ev: &Evaluator<'a>, matcher: V<'a>) -> bool {
    let name = matcher.name().filter(|_| matcher.outside_root().is_some());
    name.is_some_and(|it| ev.vocabulary.role(Position::Change, it) == ChangeRole::Partial)
}

/// The next stub that answers one call. Project code may have used up what a spy had waiting.
fn take_once<'a>(ev: &mut Evaluator<'a>, double: V<'a>, spies: bool) -> Option<V<'a>> {
    let key = double.attribute(NEXT_ONCE);
    let is_waiting = |once: &V| !spies || once.calls_before as usize >= ev.trace.calls.len();
    let once = ev.store.get(key).filter(is_waiting)?;
    match ev.store.get(once.attribute(NEXT_ONCE)) {
        Some(next) => ev.store.set(key, next),
        None => ev.store.remove(key),
    }
    Some(once)
}
