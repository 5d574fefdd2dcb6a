//! Checks that do not fail where they stand: grouped, soft or announced.

use super::assertions::try_out;
use super::notes::{about_test, note, noted};
use crate::eval::store::Key;
use crate::eval::value::{Argument, Form, Site, V};
use crate::eval::{Evaluator, Fate, Phase};
use crate::lang::vocabulary::{Relation, Role, Word};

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
    word: &Word,
    operands: &[V<'a>],
    site: Site<'a>,
) -> Option<V<'a>> {
    let mut functions = operands
        .iter()
        .copied()
        .filter(|it| it.is_closure())
        .peekable();
    match word.role {
        Role::Group if functions.peek().is_none() => ev.check_unfollowed(site),
        Role::Group => {
            let handle = word
                .alias
                .as_deref()
                .map(|it| Argument::positional(ev.external(it, site)));
            let outer = ev.store.get(UNREPORTED);
            ev.store.remove(UNREPORTED);
            functions.for_each(|function| _ = ev.call(function, handle.as_slice(), site));
            outer
                .into_iter()
                .for_each(|notes| ev.store.set(UNREPORTED, notes));
        }
        Role::Attempt => {
            let subject = try_out(ev, operands.first()?, &[], site);
            return Some(ev.failure_of(subject, site));
        }
        Role::Announces => {
            note(
                ev,
                ANNOUNCED,
                ev.own(Form::ExpectedFailure(ev.trace.checks.len()), site),
            );
            let operands = [&[ev.unknown(site)], operands].concat();
            ev.record_check(
                ev.claim(Relation::Fails, &operands, false, site),
                ev.control.fate,
                site,
            );
        }
        _ => return None,
    }
    Some(ev.unknown(site))
}

/// An announced failure is that of the last call, and a soft check that is never reported is inert.
pub(super) fn finish(ev: &mut Evaluator) {
    let last = ev
        .trace
        .calls
        .iter()
        .rfind(|it| !it.in_setup)
        .map(|it| it.call);
    for announced in noted(ev, ANNOUNCED) {
        if let (Form::ExpectedFailure(check), Some(call)) = (announced.form, last) {
            ev.name_subject(check, call);
        }
    }
    let unreported = noted(ev, UNREPORTED);
    for check in &mut ev.trace.checks {
        let starts_it =
            |it: &V| check.site.contains(it.site) && it.site.span.start == check.site.span.start;
        if unreported.iter().any(starts_it) {
            check.fate = Fate::Inert;
        }
    }
}
