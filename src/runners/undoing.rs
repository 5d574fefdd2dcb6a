//! Stubs that are not in force: undone, used up, or not yet started.

use super::doubles::{clear_stubs, mock, stub};
use crate::eval::Evaluator;
use crate::eval::store::Key;
use crate::eval::value::{Form, Mock, V, address};
use crate::lang::vocabulary::Role;

/// Attributes of a double that no source can spell.
const EARLIER: &str = "<earlier>";
const INSTALLED_AS: &str = "<installed as>";
const NEXT_ONCE: &str = "<next once>";
/// Calls reach the original, whatever is stubbed.
const BYPASSED: &str = "<bypassed>";

/// No walk over a chain of doubles goes further.
const LONGEST_CHAIN: usize = 256;

fn latest<'a>(ev: &Evaluator<'a>) -> Key<'a> {
    Key::Attribute(address(ev.file), "<installed>")
}

/// `standing` is what takes the original's place, which may be another double.
pub(super) fn note_installed<'a>(ev: &mut Evaluator<'a>, double: V<'a>, standing: V<'a>) {
    if let Some(earlier) = ev.store.get(latest(ev)) {
        ev.store.set(double.attribute(EARLIER), earlier);
    }
    ev.store.set(latest(ev), double);
    ev.store.set(standing.attribute(INSTALLED_AS), double);
}

pub(super) fn restore<'a>(ev: &mut Evaluator<'a>, standing: V<'a>) {
    let double = ev.store.get(standing.attribute(INSTALLED_AS));
    let Form::Mock(&Mock {
        installed_on: Some(owner),
        original,
        name,
        ..
    }) = double.unwrap_or(standing).form
    else {
        return;
    };
    ev.tick += 1;
    reset(ev, standing);
    match (ev.current(owner), original) {
        (record, Some(original)) if matches!(record.peeled().form, Form::Record { .. }) => {
            ev.set_member(record, name, original, standing.site)
        }
        _ => ev.store.remove(owner.attribute(name)),
    }
}

/// A spy without stubs runs the original again. Some libraries leave it giving nothing instead,
/// and doubt never accuses.
pub(super) fn reset<'a>(ev: &mut Evaluator<'a>, double: V<'a>) {
    ev.store.remove(double.attribute(NEXT_ONCE));
    if matches!(double.form, Form::Mock(Mock { spies: true, .. })) {
        clear_stubs(ev, double);
    }
}

/// Restores or resets every double that is installed, the latest first.
pub(super) fn undo_all<'a>(ev: &mut Evaluator<'a>, role: Role) {
    let earlier = |double: &V<'a>| ev.store.get(double.attribute(EARLIER));
    let installed = std::iter::successors(ev.store.get(latest(ev)), earlier);
    for double in installed.take(LONGEST_CHAIN).collect::<Vec<_>>() {
        match role {
            Role::Restore => restore(ev, double),
            _ => reset(ev, double),
        }
    }
}

pub(super) fn bypass<'a>(ev: &mut Evaluator<'a>, double: V<'a>, is_bypassed: bool) {
    match is_bypassed {
        true => ev.store.set(double.attribute(BYPASSED), double),
        false => ev.store.remove(double.attribute(BYPASSED)),
    }
}

pub(super) fn is_bypassed<'a>(ev: &Evaluator<'a>, double: V<'a>) -> bool {
    ev.store.has(double.attribute(BYPASSED))
}

/// Adds a stub that answers one call, after those that are waiting.
pub(super) fn stub_once<'a>(ev: &mut Evaluator<'a>, double: V<'a>, role: Role, value: V<'a>) {
    let once = Mock {
        parent: Some(double),
        name: NEXT_ONCE,
        installed_on: None,
        original: None,
        spies: false,
    };
    let once = mock(ev, once, value.site);
    stub(ev, once, role, value);
    let next = |earlier: &V<'a>| ev.store.get(earlier.attribute(NEXT_ONCE));
    let last = std::iter::successors(Some(double), next)
        .take(LONGEST_CHAIN)
        .last();
    ev.store
        .set(last.unwrap_or(double).attribute(NEXT_ONCE), once);
}

/// The double whose stubs answer this call. Project code may have used up what a spy had waiting.
pub(super) fn answering<'a>(ev: &mut Evaluator<'a>, double: V<'a>, spies: bool) -> V<'a> {
    let key = double.attribute(NEXT_ONCE);
    let is_waiting = |once: &V| !spies || once.calls_before as usize >= ev.trace.calls.len();
    let Some(once) = ev.store.get(key).filter(is_waiting) else {
        return double;
    };
    match ev.store.get(once.attribute(NEXT_ONCE)) {
        Some(next) => ev.store.set(key, next),
        None => ev.store.remove(key),
    }
    once
}
