//! Routes what the evaluator hands over to the part of a framework that it concerns.

use std::cell::RefCell;

use super::register::Registry;
use super::{assertions, doubles, expectations, interactions, register, undoing, words};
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
        doubles::make_double(ev, role, arguments, frame, site)
    }

    fn member(&self, ev: &mut Evaluator<'a>, owner: V<'a>, name: &'a str, site: Site<'a>) -> V<'a> {
        match owner.form {
            Form::Declarer(declarer) => register::modifier(ev, declarer, name, site),
            Form::Mock(_) => doubles::double_member(ev, owner, name, site),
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
            Form::Mock(mock) => doubles::call_double(ev, callee, mock, arguments, site),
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
            _ => interactions::proceed(ev, receiver, name, arguments, site),
        }
    }

    fn leave(&self, ev: &mut Evaluator<'a>, context: V<'a>) {
        undoing::restore(ev, context);
        interactions::leave(ev, context);
    }

    fn discard(&self, ev: &mut Evaluator<'a>, expr: &'a Expr, value: V<'a>, site: Site<'a>) {
        assertions::notice_inert(ev, expr, value, site);
    }
}
