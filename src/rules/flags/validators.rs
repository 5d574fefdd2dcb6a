//! "It is accepted" is a real answer from a function that can only accept or reject.

use rustc_hash::FxHashSet;

use crate::base::naming;
use crate::eval::value::{Form, Origin, V};
use crate::eval::{Reader, Trace};
use crate::lang::ir::{Answer, Operator, has_effects};
use crate::lang::layout::Side;
use crate::lang::vocabulary::{LibraryRole, Relation};
use crate::model::functions::{Callee, Flow, FlowMemo};

/// The functions that some test in the file expects to reject something.
#[derive(Default)]
pub struct Validators<'a> {
    rejecting: FxHashSet<&'a str>,
    /// Those that some test expects to give nothing.
    declining: FxHashSet<&'a str>,
    judges: FlowMemo<bool>,
}

impl<'a> Validators<'a> {
    pub fn learn(&mut self, trace: &Trace<'a>) {
        for check in &trace.checks {
            self.learn_claim(check.claim, true);
        }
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
            Form::Claim(Relation::Exists, [subject])
                if !holds && matches!(subject.form, Form::Call { .. }) =>
            {
                self.declining.extend(subject.name())
            }
            Form::Claim(Relation::Ok, [subject]) if !holds => self.rejecting.extend(subject.name()),
            Form::Claim(Relation::Equal, [left, right]) if holds => {
                for (actual, expected) in [(left, right), (right, left)] {
                    if let Form::Failure(call) = actual.form {
                        self.rejecting.extend(call.name());
                    } else if matches!(expected.form, Form::Variant(Relation::Err, _)) {
                        self.rejecting.extend(actual.name());
                    }
                }
            }
            _ => {}
        }
    }

    /// Whether this is a call of a validator. A call that also changes something counts only
    /// when it `is_last_call`: earlier in a test, it merely sets the scene.
    pub fn accepts(&self, reader: &mut Reader<'a>, call: V<'a>, is_last_call: bool) -> bool {
        let (
            Form::Call {
                callee,
                arguments,
                role,
                ..
            },
            Some(name),
        ) = (call.peeled().form, call.name())
        else {
            return false;
        };
        let decodes_a_result = callee.external_name().is_some()
            && naming::is_decoder(name)
            && arguments
                .iter()
                .any(|each| each.value.origin == Origin::Project);
        if role == LibraryRole::Program || decodes_a_result {
            return is_last_call;
        }
        // What a kit checks has been traced.
        if callee.is_closure() && reader.side_of(callee) == Side::Kit {
            return false;
        }
        let is_rejected = self.rejecting.contains(name);
        if let Form::Class { .. } = callee.form {
            // Each test may declare a class of its own to carry the rule under test.
            let is_own_class = reader.side_of(callee) == Side::Test && !self.rejecting.is_empty();
            return is_last_call
                && (is_own_class || is_rejected)
                && reader.constructors_may_validate();
        }
        let Some(found) = Callee::of(reader, callee) else {
            return is_rejected && is_last_call && role != LibraryRole::Write;
        };
        let answer = reader.answer_of(callee);
        let mut flow = Flow::new(reader, found);
        match answer {
            Answer::Nothing => {
                is_rejected && (is_last_call || !has_effects(found.function))
                    || self.judges.get(&mut flow, Flow::only_judges)
            }
            _ => is_rejected && is_last_call && flow.only_wraps_its_input(),
        }
    }

    pub fn rejects(&self, callee: V<'a>) -> bool {
        callee
            .name()
            .is_some_and(|name| self.rejecting.contains(name))
    }

    pub fn declines(&self, callee: V<'a>) -> bool {
        (callee.name()).is_some_and(|name| self.declining.contains(name))
    }
}
