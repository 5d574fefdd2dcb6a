//! Functions that a promise, a timer or a thread runs for the test.

use crate::eval::Evaluator;
use crate::eval::store::Key;
use crate::eval::value::{Argument, Form, Site, V, address};
use crate::eval::{Guard, GuardKind};
use crate::lang::vocabulary::{Relation, Word};

impl<'a> Evaluator<'a> {
    /// Runs `action` in its place, and any other function among the operands as a callback.
    pub(in crate::eval) fn invoke(
        &mut self,
        word: &Word,
        action: V<'a>,
        receiver: Option<V<'a>>,
        operands: &[V<'a>],
        site: Site<'a>,
    ) -> V<'a> {
        let anything = Argument {
            name: None,
            value: receiver.unwrap_or(self.opaque(site)),
            spread: receiver.is_none(),
        };
        let checks = self.trace.checks.len();
        let awaits_project = receiver.is_some_and(|promise| !promise.is_own());
        let outer = std::mem::replace(&mut self.control.awaits_project, awaits_project);
        let result = self.call(action, &[anything], site);
        self.control.awaits_project = outer;
        // Waiting for a condition fails when it never comes.
        if let Some(relation) = word.relation
            && self.trace.checks.len() == checks
        {
            self.check_other(relation, site);
        }
        operands
            .iter()
            .filter(|other| other.is_closure() && !std::ptr::eq(**other, action))
            .for_each(|other| self.escape(other));
        // In `load().then(() => 1, () => 2)`, the project chooses the result.
        match receiver.filter(|_| awaits_project && result.is_scalar()) {
            Some(promise) => self.either(&[result], &[promise], site),
            None => result,
        }
    }

    pub(in crate::eval) fn catch(
        &mut self,
        promise: V<'a>,
        handler: V<'a>,
        site: Site<'a>,
    ) -> V<'a> {
        // After `.then(...)` the value is the callback's, but the failure may be the project's.
        let failing = match self.trace.calls.last() {
            Some(last) if promise.is_own() && !last.in_setup => last.call,
            _ => promise,
        };
        let condition = self.claim(Relation::Fails, &[failing], false, site);
        let error = Argument::positional(self.failure_of(failing, site));
        let handled = self.guarded(Guard::new(GuardKind::Handler, condition, site), |ev| {
            ev.call(handler, &[error], site)
        });
        self.either(&[promise, handled], &[condition], site)
    }

    /// `new Promise(done => cart.on("paid", done))` waits for ever unless `done` is called: a
    /// check.
    pub(in crate::eval) fn promise(&mut self, executor: V<'a>, site: Site<'a>) -> V<'a> {
        let settle = Argument::positional(self.external("t", site));
        self.store.set(Key::Escaped(address(executor)), executor);
        self.call(executor, &[settle, settle], site);
        self.opaque(site)
    }

    /// `Promise.withResolvers()`, which hands out the same two functions.
    pub(in crate::eval) fn promise_with_resolvers(&mut self, site: Site<'a>) -> V<'a> {
        let settle = self.external("t", site);
        let parts = [
            ("resolve", settle),
            ("reject", settle),
            ("promise", self.opaque(site)),
        ];
        let entries = parts.map(|(name, it)| (Some(self.own(Form::Text(name), site)), it));
        self.record(None, &entries, site)
    }
}
