//! "It is accepted" is a real answer from a function that can only accept or reject.

use rustc_hash::FxHashSet;

use crate::ir::Operator;
use crate::naming;
use crate::trace::value::{Form, V};
use crate::trace::{Answer, Machine, Trace, has_effects};
use crate::vocabulary::Relation;

/// The functions that some test in the file expects to reject something.
#[derive(Default)]
pub struct Validators<'a> {
    rejecting: FxHashSet<&'a str>,
}

impl<'a> Validators<'a> {
    pub fn learn(&mut self, trace: &Trace<'a>) {
        for check in &trace.checks {
            self.learn_claim(check.claim, true);
        }
        trace
            .subtests
            .iter()
            .for_each(|subtest| self.learn(&subtest.trace));
    }

    fn learn_claim(&mut self, claim: V<'a>, holds: bool) {
        match claim.form {
            Form::Op(Operator::Not, [inner]) => self.learn_claim(inner, !holds),
            Form::Op(Operator::And, parts) => {
                parts.iter().for_each(|part| self.learn_claim(part, holds))
            }
            Form::Claim(Relation::Fails | Relation::Err, [subject, ..]) if holds => {
                self.rejecting.extend(subject.name())
            }
            Form::Claim(Relation::Ok, [subject]) if !holds => self.rejecting.extend(subject.name()),
            Form::Claim(Relation::Equal, [left, right]) if holds => {
                for (actual, expected) in [(left, right), (right, left)] {
                    if matches!(expected.form, Form::Variant(Relation::Err, _)) {
                        self.rejecting.extend(actual.name());
                    }
                }
            }
            _ => {}
        }
    }

    /// Whether this is a call of a validator.
    pub fn accepts(&self, machine: &mut Machine<'a>, call: V<'a>) -> bool {
        let (Form::Call { callee, .. }, Some(name)) = (call.peeled().form, call.name()) else {
            return false;
        };
        if !self.rejecting.contains(name) {
            return false;
        }
        naming::is_validator(name)
            || match machine.function_of(callee).map(|function| function.form) {
                Some(Form::Closure { function, .. }) => {
                    machine.answer_of(callee) == Answer::Nothing && !has_effects(function)
                }
                _ => !matches!(callee.form, Form::Class { .. }),
            }
    }
}
