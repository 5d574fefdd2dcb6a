//! Routes what the evaluator hands over to the part of a framework that it concerns.

use std::cell::RefCell;

use super::register::Registry;
use super::{
    assertions, doubles, expectations, interactions, patches, register, stubs, subtests, words,
};
use crate::eval::value::{Argument, Form, Frame, Site, V};
use crate::eval::{Evaluator, Framework};
use crate::lang::ir::{Call, Expr};
use crate::lang::vocabulary::{Role, Word};

/// The frameworks of one file, with the tests that have been declared to them.
#[derive(Default)]
pub struct Frameworks<'a> {
    pub registry: RefCell<Registry<'a>>,
}

impl<'a> Framework<'a> for Frameworks<'a> {
    fn configured_call(
        &self,
        ev: &mut Evaluator<'a>,
        call: &'a Call,
        frame: &'a Frame<'a>,
        site: Site<'a>,
    ) -> Option<V<'a>> {
        words::configured_call(ev, call, frame, site)
    }

    fn apply(
        &self,
        ev: &mut Evaluator<'a>,
        word: &Word,
        callee: V<'a>,
        receiver: Option<V<'a>>,
        arguments: &[Argument<'a>],
        site: Site<'a>,
    ) -> Option<V<'a>> {
        words::apply_word(ev, word, callee, receiver, arguments, site)
    }

    fn replace(
        &self,
        ev: &mut Evaluator<'a>,
        role: Role,
        arguments: &[Argument<'a>],
        frame: &'a Frame<'a>,
        site: Site<'a>,
    ) -> Option<V<'a>> {
        patches::replace(ev, role, arguments, frame, site)
    }

    fn member(&self, ev: &mut Evaluator<'a>, owner: V<'a>, name: &'a str, site: Site<'a>) -> V<'a> {
        match owner.form {
            Form::Declarer(declarer) => register::modifier(ev, declarer, name, site),
            Form::Mock(_) => doubles::member(ev, owner, name, site),
            _ => expectations::matcher_property(ev, owner, name, site),
        }
    }

    fn call(
        &self,
        ev: &mut Evaluator<'a>,
        callee: V<'a>,
        arguments: &[Argument<'a>],
        site: Site<'a>,
    ) -> V<'a> {
        match callee.form {
            Form::Mock(mock) => stubs::call(ev, callee, mock, arguments, site),
            Form::Declarer(declarer) => {
                register::declare(ev, &self.registry, declarer, arguments, site)
            }
            Form::Expectation { matched: false, .. } => {
                expectations::call_matcher(ev, callee, "", arguments, site)
            }
            _ => callee,
        }
    }

    fn call_method(
        &self,
        ev: &mut Evaluator<'a>,
        receiver: V<'a>,
        name: &'a str,
        arguments: &[Argument<'a>],
        site: Site<'a>,
    ) -> Option<V<'a>> {
        match receiver.form {
            Form::Expectation { .. } => Some(expectations::call_matcher(
                ev, receiver, name, arguments, site,
            )),
            Form::Mock(_) => doubles::configure(ev, receiver, name, arguments, site),
            _ if let Some(stub) = patches::patched_method(ev, receiver, name) => {
                Some(ev.call(stub, arguments, site))
            }
            _ => interactions::proceed(ev, receiver, name, arguments, site),
        }
    }

    fn leave(&self, ev: &mut Evaluator<'a>, context: V<'a>) {
        match context.peeled().form {
            Form::Call {
                role: Some(Role::Subtest),
                arguments: [was_skipped],
                ..
            } => subtests::leave(ev, was_skipped.value),
            // `try (var statics = mockStatic(Bank.class))`
            Form::Call {
                role: Some(Role::Stand),
                arguments: [statics],
                ..
            } => patches::restore(ev, statics.value),
            _ => patches::restore(ev, context),
        }
    }

    fn discard(&self, ev: &mut Evaluator<'a>, expr: &'a Expr, value: V<'a>, site: Site<'a>) {
        assertions::notice_inert(ev, expr, value, site);
    }
}
