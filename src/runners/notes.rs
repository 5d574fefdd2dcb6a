//! What a framework remembers while a test runs. It is kept in the store, so the next test starts afresh.

use crate::eval::Evaluator;
use crate::eval::store::Key;
use crate::eval::value::{Argument, Form, Site, V};
use crate::lang::vocabulary::Role;

/// No list or chain of notes is followed further.
const MOST: usize = 256;

/// The key of a note about the whole test. No source can spell a name in angle brackets.
pub(super) const fn about_test(name: &'static str) -> Key<'static> {
    Key::Attribute(0, name)
}

pub(super) fn noted<'a>(ev: &Evaluator<'a>, key: Key<'a>) -> &'a [V<'a>] {
    match ev.store.get(key).map(|it| it.form) {
        Some(Form::List(notes)) => notes,
        _ => &[],
    }
}

pub(super) fn note<'a>(ev: &mut Evaluator<'a>, key: Key<'a>, note: V<'a>) {
    let earlier = noted(ev, key);
    let notes = [&earlier[..earlier.len().min(MOST)], &[note]].concat();
    ev.store.set(key, ev.list(&notes, note.site));
}

/// A value, the one in its attribute `link`, and so on.
pub(super) fn chain<'a>(
    ev: &Evaluator<'a>,
    first: Option<V<'a>>,
    link: &'a str,
) -> impl Iterator<Item = V<'a>> {
    std::iter::successors(first, move |it| ev.store.get(it.attribute(link))).take(MOST)
}

/// What `verify(double)` gives in `verify(double).save()`: a call that holds what the next one needs.
pub(super) fn step<'a>(
    ev: &Evaluator<'a>,
    role: Role,
    callee: V<'a>,
    held: &[V<'a>],
    site: Site<'a>,
) -> V<'a> {
    let arguments: Vec<_> = held.iter().copied().map(Argument::positional).collect();
    ev.own(ev.word_call(role, callee, &arguments), site)
}

/// The role, the callee and the arguments of a step, or of any other call of a word.
pub(super) fn held_by<'a>(step: V<'a>) -> Option<(Role, V<'a>, &'a [Argument<'a>])> {
    match step.peeled().form {
        Form::Call {
            role,
            callee,
            arguments,
            ..
        } => Some((role?, callee, arguments)),
        _ => None,
    }
}
