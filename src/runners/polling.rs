//! Assertions that ask again until they hold.

use super::assertions::assert_word;
use super::notes::step;
use crate::eval::Evaluator;
use crate::eval::value::{Form, Site, V, positional};
use crate::lang::vocabulary::{Relation, Role, Word};

pub(super) fn poll<'a>(
    ev: &mut Evaluator<'a>,
    word: &Word,
    callee: V<'a>,
    operands: &[V<'a>],
    site: Site<'a>,
) -> V<'a> {
    match (word.relation, operands) {
        // `expect.poll(total).toBe(43)`
        (None, [function, ..]) => {
            let polled = ev.call(function, &[], site);
            ev.expectation(polled, site)
        }
        // `Eventually(function)` never calls it unless a matcher follows.
        (Some(Relation::Matches), _) => {
            let is_polled = |function: &V| operands.iter().any(|it| std::ptr::eq(*it, *function));
            ev.leftovers.uncalled.retain(|it| !is_polled(it));
            ev.expectation(step(ev, Role::Poll, callee, operands, site), site)
        }
        // `until(() -> total() == 43)` is as strong as its condition.
        (_, &[function]) if function.is_closure() => {
            assert_word(ev, word, false, vec![function], &[], site)
        }
        // Nothing can change the flag in `untilTrue(new AtomicBoolean(condition))`.
        (_, [flag])
            if let Form::Call {
                role: Some(Role::Object),
                arguments: [condition],
                ..
            } = flag.form
                && site.contains(flag.site) =>
        {
            assert_word(ev, word, false, vec![condition.value], &[], site)
        }
        _ => assert_word(
            ev,
            &Word::check(Relation::Other),
            false,
            operands.to_vec(),
            &[],
            site,
        ),
    }
}

/// The subject for a matcher. Waiting fails if the state never comes, whichever matcher that is.
pub(super) fn start<'a>(ev: &mut Evaluator<'a>, subject: V<'a>, site: Site<'a>) -> V<'a> {
    match subject.form {
        Form::Call {
            role: Some(Role::Poll),
            arguments,
            ..
        } => assert_word(
            ev,
            &Word::check(Relation::Other),
            false,
            positional(arguments).collect(),
            arguments,
            site,
        ),
        _ => subject,
    }
}
