//! Where errors are results, failing on one is what a language with exceptions does unasked.

use super::{Classifier, Judgement};
use crate::base::ids::{Ground, Reason};
use crate::eval::value::{Form, Origin, V};
use crate::lang::ir::Operator;
use crate::lang::vocabulary::{LibraryRole, Position, Relation};

/// What a claim says does not fail.
fn subject(claim: V, holds: bool) -> Option<V> {
    match claim.form {
        Form::Op(Operator::Not, &[inner]) => subject(inner, !holds),
        Form::Claim(Relation::Err, &[subject]) if !holds => Some(subject),
        _ => None,
    }
}

impl<'a> Classifier<'_, 'a> {
    /// No check, unless not failing is an answer.
    pub(super) fn error_guard(&mut self, source: V<'a>) -> Judgement<'a> {
        let is_answer = match source.peeled().form {
            Form::Null | Form::Variant(..) => false,
            Form::Failure(call) => return self.error_guard(call),
            Form::Either { .. } if source.is_own() => {
                return Judgement::vacuous(Reason::NoImplementation);
            }
            // Test-side code that compares and makes an error of its own.
            Form::Either {
                options,
                conditions,
            } => {
                let compares = |condition: &V| {
                    subject(condition, true)
                        .or(subject(condition, false))
                        .is_none()
                };
                let is_made = |option: &V| !matches!(option.form, Form::Null | Form::Failure(_));
                options.iter().any(is_made) && conditions.iter().any(compares)
                    || options
                        .iter()
                        .any(|it| self.error_guard(it).weakness.is_none())
            }
            _ if self.reader.may_check_outside(source) => {
                return Judgement::spared(Ground::OutsideCall);
            }
            _ if self.is_exit_status(source) => true,
            // Only the code under test can have put that file there.
            _ if source.name().is_some_and(|it| {
                self.reader.vocabulary.role(Position::Advisory, it) == LibraryRole::File
            }) && source.any(&mut |it| {
                it.external_name()
                    .and_then(|it| self.reader.vocabulary.role(Position::Library, it))
                    == LibraryRole::Scratch
            }) =>
            {
                true
            }
            _ => self.acceptance(source).weakness.is_none(),
        };
        match is_answer {
            true => Judgement::spared(Ground::Acceptance),
            false => Judgement::vacuous(Reason::NoCheck),
        }
    }

    /// Whether a call runs a program. One that the project's functions follow only sets the scene.
    fn is_exit_status(&self, call: V<'a>) -> bool {
        let Form::Call { callee, tick, .. } = call.form else {
            return false;
        };
        let follows = |other: V| {
            matches!(other.form, Form::Call { callee, tick: later, .. }
                if later > tick && callee.is_closure() && callee.origin == Origin::Named)
        };
        callee.any(&mut |part| self.reader.external_role(part) == LibraryRole::Program)
            && !self.trace.calls.iter().any(|each| follows(each.call))
    }
}
