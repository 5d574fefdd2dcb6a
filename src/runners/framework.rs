//! Routes what the evaluator hands over to the part of a framework that it concerns.

use std::cell::RefCell;

use super::register::{self, Registry};
use super::words::{self, WordCall, is_listed};
use super::{assertions, doubles, expectations, interactions, patches, stubs, subtests};
use crate::eval::value::{Argument, Declarer, Form, Frame, Site, V};
use crate::eval::{Evaluator, Framework};
use crate::lang::ir::{Call, Expr};
use crate::lang::vocabulary::{CheckRole, DoubleRole, Position, Relation, Role, RunnerRole, Word};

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
        let options = ev.project.layout.options;
        let is_among = |names| is_listed(names, &call.callee, frame.module);
        let is_test = ev.semantics.tests.registers() && is_among(&options.test_functions);
        (is_test || is_among(&options.assertion_functions)).then_some(())?;
        let arguments = ev.eval_arguments(&call.arguments, frame);
        if is_test {
            let declarer = ev.keep(Declarer::new(Role::Runner(RunnerRole::Test)));
            return Some(ev.call(ev.own(Form::Declarer(declarer), site), &arguments, site));
        }
        ev.check_other(Relation::Other, site);
        Some(ev.run_project_code(ev.unknown(site), &arguments, None, site))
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
        let arguments = &words::in_usual_order(ev, word, arguments);
        let receiver = receiver.filter(|_| word.role != CheckRole::Check);
        words::apply(ev, callee, WordCall::new(word, receiver, arguments, site))
    }

    fn replace(
        &self,
        ev: &mut Evaluator<'a>,
        role: Role,
        arguments: &[Argument<'a>],
        frame: &'a Frame<'a>,
        site: Site<'a>,
    ) -> Option<V<'a>> {
        let Role::Double(role) = role else {
            return None;
        };
        patches::replace(ev, role, arguments, frame, site)
    }

    fn member(&self, ev: &mut Evaluator<'a>, owner: V<'a>, name: &'a str, site: Site<'a>) -> V<'a> {
        match owner.form {
            Form::Declarer(declarer) => register::modifier(ev, declarer, name, site),
            Form::Mock(_) if ev.vocabulary.role(Position::Property, name) == CheckRole::Subject => {
                ev.expectation(owner, site)
            }
            Form::Mock(_) => doubles::member(ev, owner, name, site),
            _ => expectations::link(ev, owner, name, None, site),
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
            Form::Declarer(it) => register::declare(ev, &self.registry, it, arguments, site),
            Form::Expectation { matched: false, .. } => {
                expectations::link(ev, callee, "", Some(arguments), site)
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
            Form::Expectation { .. } => Some(expectations::link(
                ev,
                receiver,
                name,
                Some(arguments),
                site,
            )),
            Form::Mock(_) => doubles::configure(ev, receiver, name, arguments, site),
            _ => (patches::patched_method(ev, receiver, name)
                .map(|it| ev.call(it, arguments, site)))
            .or_else(|| interactions::proceed(ev, receiver, name, arguments, site)),
        }
    }

    fn leave(&self, ev: &mut Evaluator<'a>, context: V<'a>) {
        match super::notes::held_by(context) {
            Some((Role::Runner(RunnerRole::Subtest), _, [was_skipped])) => {
                subtests::leave(ev, was_skipped.value)
            }
            // `try (var statics = mockStatic(Bank.class))`
            Some((Role::Double(DoubleRole::Stand), _, [statics])) => {
                patches::restore(ev, statics.value)
            }
            _ => patches::restore(ev, context),
        }
    }

    fn discard(&self, ev: &mut Evaluator<'a>, expr: &'a Expr, value: V<'a>, site: Site<'a>) {
        assertions::notice_statement(ev, expr, value, site);
    }
}
