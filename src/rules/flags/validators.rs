//! "It is accepted" is a real answer from a function that can only accept or reject.

use rustc_hash::FxHashSet;

use crate::base::naming;
use crate::eval::value::{Form, Frame, Origin, V};
use crate::eval::{Reader, Trace};
use crate::lang::ir::{Answer, BindMode, Expr, Function, Kind, Operator, has_effects, results};
use crate::lang::layout::Side;
use crate::lang::vocabulary::{CheckRole, LibraryRole, Position, Relation, Role};

/// Functions that are followed from a validator to the ones that it asks in turn.
const FORWARDS: usize = 2;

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
                && !reader.semantics.has_class_scope;
        }
        let Some((function, frame)) = reader.code_of(callee) else {
            return is_rejected && is_last_call && role != LibraryRole::Write;
        };
        match reader.answer_of(callee) {
            Answer::Nothing => {
                is_rejected && (is_last_call || !has_effects(function))
                    || only_judges(reader, function, frame, FORWARDS)
            }
            _ => is_rejected && is_last_call && only_wraps_its_input(function),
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

/// Whether a function can reject on some condition, and does nothing else.
fn only_judges<'a>(
    reader: &mut Reader<'a>,
    function: &'a Function,
    frame: &'a Frame<'a>,
    depth: usize,
) -> bool {
    let is_local = |expr: &Expr| {
        expr.root_name().is_some_and(|name| {
            function.body.any(|part| matches!(&part.kind, Kind::Bind(bind) if bind.mode == BindMode::Declare && bind.target.named(name).is_some() && bind.value.as_ref().is_some_and(|it| !it.any(|it| matches!(it.kind, Kind::Name(_) | Kind::Member(_))))))
        })
    };
    let mut calls = results(function);
    let (mut rejects, mut acts) = (false, false);
    function.body.any(|part| {
        match &part.kind {
            Kind::Assert(_) => rejects = true,
            Kind::Branch(_) => rejects |= part.any(|it| matches!(it.kind, Kind::Raise(_))),
            Kind::Discard(inner) => calls.push(inner),
            Kind::Bind(bind) => {
                acts |= matches!(bind.target.kind, Kind::Member(_) | Kind::Index(_))
                    && !is_local(&bind.target)
            }
            Kind::Await(_) | Kind::With(_) | Kind::Yield(_) => acts = true,
            _ => {}
        }
        acts
    });
    for mut expr in calls {
        while let Kind::Op(Operator::Unwrap | Operator::Cast, inner) = &expr.kind
            && let [inner] = &inner[..]
        {
            expr = inner;
        }
        let Kind::Call(call) = &expr.kind else {
            continue;
        };
        let name = call.callee.last_name().unwrap_or_default();
        let word = match call.macro_input {
            Some(_) => reader.vocabulary.word(Position::Macro, name),
            None => reader.vocabulary.word(Position::Function, name),
        };
        match word.map(|word| (word.role, word.relation)) {
            Some(
                (Role::Check(CheckRole::Check | CheckRole::Fail), _)
                | (Role::Library(LibraryRole::Variant), Some(Relation::Err)),
            ) => rejects = true,
            Some((Role::Library(LibraryRole::Variant | LibraryRole::Inert), _)) => {}
            _ if is_local(&call.callee) => {}
            _ if acts || depth == 0 || call.callee.any(|it| matches!(it.kind, Kind::Call(_))) => {
                return false;
            }
            _ => {
                let callee = reader.meaning(&call.callee, frame);
                rejects = true;
                acts = !match reader.code_of(callee) {
                    Some((inner, home)) => only_judges(reader, inner, home, depth - 1),
                    None => naming::is_assertion(name),
                };
            }
        }
    }
    rejects && !acts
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
