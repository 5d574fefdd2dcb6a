//! "It is accepted" is a real answer from a function that can only accept or reject.

use rustc_hash::FxHashSet;

use crate::base::naming;
use crate::eval::value::{Form, Origin, V};
use crate::eval::{Reader, Trace};
use crate::lang::ir::{Answer, Expr, Function, Kind, Operator, has_effects, results};
use crate::lang::layout::Side;
use crate::lang::vocabulary::{Relation, Role};

/// The functions that some test in the file expects to reject something.
#[derive(Default)]
pub struct Validators<'a> {
    rejecting: FxHashSet<&'a str>,
    /// Those that some test expects to give nothing.
    declining: FxHashSet<&'a str>,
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
    pub fn accepts(
        &self,
        reader: &mut Reader<'a>,
        call: V<'a>,
        is_last_call: bool,
        titles: &[String],
    ) -> bool {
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
        if role == Some(Role::Program) || decodes_a_result {
            return is_last_call;
        }
        if let Form::Class { .. } = callee.form {
            // Each test may declare a class of its own to carry the rule under test.
            let is_own_class = reader.side_of(callee) == Side::Test && !self.rejecting.is_empty();
            return is_last_call && (is_own_class || self.rejecting.contains(name));
        }
        // A schema's `parse` gives back what it was given.
        let is_schema = matches!(callee.form, Form::Member { .. })
            && name.starts_with("parse")
            && !reader.semantics.declares_results;
        self.rejecting.contains(name)
            && (naming::is_validator(name)
                || is_last_call
                    && (is_schema
                        || titles
                            .last()
                            .is_some_and(|title| naming::is_about_acceptance(title)))
                || match reader.function_of(callee).map(|function| function.form) {
                    Some(Form::Closure { function, .. }) => {
                        reader.answer_of(callee) == Answer::Nothing
                            && (is_last_call || !has_effects(function))
                            || is_last_call && only_wraps_its_input(function)
                    }
                    _ => is_last_call,
                })
    }

    pub fn rejects(&self, callee: V<'a>) -> bool {
        callee
            .name()
            .is_some_and(|name| self.rejecting.contains(name))
    }

    /// Whether giving something at all is this call's decision: the file also expects nothing from it.
    pub fn decides_presence(&self, call: V<'a>) -> bool {
        matches!(call.form, Form::Call { .. })
            && call
                .name()
                .is_some_and(|name| self.declining.contains(name) && !naming::makes_a_value(name))
    }
}

/// Whether a function's success adds nothing to what it was given, as in `Ok(Self(value))`.
fn only_wraps_its_input(function: &Function) -> bool {
    fn is_wrapped(expr: &Expr, function: &Function) -> bool {
        match &expr.kind {
            Kind::Name(name) => function
                .parameters
                .iter()
                .any(|each| each.name() == Some(name)),
            Kind::Record(record) => {
                matches!(&record.entries[..], [(_, only)] if is_wrapped(only, function))
            }
            Kind::Call(call) => match (&call.callee.kind, &call.arguments[..]) {
                (Kind::Member(member), []) => {
                    member.1.contains("to") && is_wrapped(&member.0, function)
                }
                (Kind::Name(maker), [only]) => {
                    maker.starts_with(char::is_uppercase) && is_wrapped(&only.value, function)
                }
                _ => false,
            },
            _ => false,
        }
    }
    let is_refusal = |result: &&Expr| {
        result
            .as_decorator()
            .0
            .last_name()
            .is_some_and(naming::is_error)
    };
    let mut successes = results(function);
    successes.retain(|result| !is_refusal(result));
    !successes.is_empty() && successes.iter().all(|result| is_wrapped(result, function))
}
