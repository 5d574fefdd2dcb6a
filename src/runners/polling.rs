//! Assertions that ask again until they hold.

use super::assertions::assert;
use super::notes::{held_by, step};
use super::words::WordCall;
use crate::eval::Evaluator;
use crate::eval::value::{Form, Site, V};
use crate::lang::vocabulary::{CheckRole, LibraryRole, Relation, Role, Word};

pub(super) fn poll<'a>(ev: &mut Evaluator<'a>, callee: V<'a>, call: WordCall<'_, 'a>) -> V<'a> {
    let (word, site, other) = (call.word, call.site, Word::check(Relation::Other));
    let call = match (word.relation, &call.operands[..]) {
        // `expect.poll(total).toBe(43)`
        (None, [function, ..]) => {
            let polled = ev.call(function, &[], site);
            return ev.expectation(polled, site);
        }
        // `Eventually(function)` never calls it unless a matcher follows.
        (Some(Relation::Matches), operands) => {
            let is_polled = |function: V| operands.iter().any(|it| std::ptr::eq(*it, function));
            ev.leftovers.uncalled.retain(|it| !is_polled(it));
            return ev.expectation(step(ev, word.role, callee, operands, site), site);
        }
        // `until(() -> total() == 43)` is as strong as its condition, but `!lines.isEmpty()` of the
        // test's own list says that a callback has to run.
        (_, [function]) if function.is_closure() => {
            let condition = ev.call(function, &[], site);
            let mut is_filled = |it: V| matches!(it.form, Form::Changed(inner) if inner.is_own());
            let word = if condition.any(&mut is_filled) {
                &other
            } else {
                word
            };
            WordCall::new(word, [condition], &[], site)
        }
        // Nothing can change the flag in `untilTrue(new AtomicBoolean(condition))`.
        (_, [flag])
            if let Some((Role::Library(LibraryRole::Object), _, condition @ [_])) =
                held_by(flag)
                && site.contains(flag.site) =>
        {
            WordCall::new(word, None, condition, site)
        }
        _ => WordCall::new(&other, call.operands, &[], site),
    };
    assert(ev, call, false)
}

/// The subject for a matcher. Waiting fails if the state never comes, whichever matcher that is.
pub(super) fn start<'a>(ev: &mut Evaluator<'a>, subject: V<'a>, site: Site<'a>) -> V<'a> {
    let Some((Role::Check(CheckRole::Poll), _, polled)) = held_by(subject) else {
        return subject;
    };
    let other = Word::check(Relation::Other);
    assert(ev, WordCall::new(&other, None, polled, site), false)
}
