//! Checks that do not fail where they stand: grouped, soft, announced or counted.

use super::assertions::{record_failure, try_out};
use super::notes::{about_test, note, noted};
use super::words::WordCall;
use crate::eval::store::Key;
use crate::eval::value::{Argument, Form, Site, V};
use crate::eval::{Check, Evaluator, Fate, Phase};
use crate::lang::vocabulary::{CheckRole, Position, Relation, Word};

/// The starts of the soft checks that nothing has reported yet.
const UNREPORTED: Key = about_test("<unreported>");
/// The checks that expect the test to end in a failure, as `thrown.expect(Error.class)` does.
const ANNOUNCED: Key = about_test("<announced>");

/// `new SoftAssertions()` gathers failures, `softly.fail()` adds one, and `softly.assertAll()` reports them.
pub(super) fn notice<'a>(ev: &mut Evaluator<'a>, word: &Word, site: Site<'a>) {
    if word.gathers && ev.phase == Phase::Body && !ev.store.has(UNREPORTED) {
        ev.store.set(UNREPORTED, ev.list(&[], site));
    }
    if word.soft && ev.store.has(UNREPORTED) {
        note(ev, UNREPORTED, ev.null(site));
    }
    if word.reports {
        ev.store.remove(UNREPORTED);
    }
}

/// None for a word of another kind.
pub(super) fn apply<'a>(
    ev: &mut Evaluator<'a>,
    role: CheckRole,
    callee: V<'a>,
    call: WordCall<'_, 'a>,
) -> Option<V<'a>> {
    let (site, operands) = (call.site, &call.operands[..]);
    let functions = operands.iter().filter(|it| it.is_closure());
    match role {
        CheckRole::Group if functions.clone().next().is_none() => ev.check_unfollowed(site),
        // `assertSoftly(softly -> ..)` reports its own failures, and no others.
        CheckRole::Group => {
            let handle = call.word.alias.as_deref();
            let handle = handle.map(|it| Argument::positional(ev.external(it, site)));
            let outer = ev.store.get(UNREPORTED);
            ev.store.remove(UNREPORTED);
            functions.for_each(|function| _ = ev.call(function, handle.as_slice(), site));
            outer.inspect(|notes| ev.store.set(UNREPORTED, notes));
        }
        CheckRole::Attempt => {
            let subject = try_out(ev, operands.first()?, &[], site);
            return Some(ev.failure_of(subject, site));
        }
        CheckRole::Announces => {
            let operands = [&[ev.unknown(site)], operands].concat();
            let announced = record_failure(ev, &operands, false, site);
            note(ev, ANNOUNCED, announced);
        }
        CheckRole::Plan => {
            let operands = [callee, call.first(ev), ev.unknown(site)];
            ev.check(ev.claim(Relation::Other, &operands, false, site), site);
        }
        _ => return None,
    }
    Some(ev.unknown(site))
}

/// An announced failure is that of the last call, and a soft check that is never reported is inert.
pub(super) fn finish(ev: &mut Evaluator) {
    let last = ev.trace.calls.iter().rfind(|it| !it.in_setup).copied();
    for announced in noted(ev, ANNOUNCED) {
        if let (Form::ExpectedFailure(check), Some(last)) = (announced.form, last) {
            ev.name_subject(check, last.call);
        }
    }
    let unreported = noted(ev, UNREPORTED);
    for Check { site, fate, .. } in &mut ev.trace.checks {
        let starts_it = |it: &V| site.contains(it.site) && it.site.span.start == site.span.start;
        if unreported.iter().any(starts_it) {
            *fate = Fate::Inert;
        }
    }
}

/// `expect.assertions(2)` adds nothing where two checks are in sight and always run.
pub(super) fn drop_kept_plans(ev: &mut Evaluator) {
    let vocabulary = ev.vocabulary;
    let planned = |check: &Check| {
        let Form::Claim(Relation::Other, [callee, count, _]) = check.claim.form else {
            return None;
        };
        let role = vocabulary.role(Position::Function, callee.external_name()?);
        (role == CheckRole::Plan).then(|| match count.form {
            Form::Null => 1.0,
            _ => count.number().unwrap_or(f64::INFINITY),
        })
    };
    let checks = &mut ev.trace.checks;
    let others = || checks.iter().filter(|check| planned(check).is_none());
    let always_runs = |it: &Check| it.guards.is_empty() && !it.deferred && it.fate == Fate::Live;
    let is_kept = |count| count > 0.0 && others().count() as f64 >= count;
    if checks.iter().find_map(planned).is_some_and(is_kept) && others().all(always_runs) {
        checks.retain(|check| planned(check).is_none());
    }
}
