//! Whether finding anything at all is the answer of a call, going by what its code does.

use super::Classifier;
use crate::base::ids::Ground;
use crate::eval::value::{Form, Frame, V};
use crate::lang::ir::{Call, Expr, Function, Kind, Operator, THIS, own_field, results};
use crate::lang::vocabulary::{Position, Role};

/// Variables and forwarding functions that are followed back to a search.
const STEPS: usize = 5;

impl<'a> Classifier<'_, 'a> {
    /// What a library's search gives when it finds nothing.
    pub(super) fn absence(&mut self, value: V<'a>) -> Option<Role> {
        let Form::Call {
            callee, arguments, ..
        } = value.peeled().form
        else {
            return None;
        };
        let role = |name| self.reader.vocabulary.role(Position::Absence, name);
        // Some libraries wrap whatever a selector finds, or does not.
        let is_wrapper = value.is_search()
            && arguments.iter().all(|each| each.value.text().is_some())
            && callee.any(&mut |part| {
                part.external_name().is_some_and(|name| {
                    Some(name) != part.name() && role(name) == Some(Role::Object)
                })
            });
        let role = if is_wrapper {
            Role::Object
        } else {
            role(callee.name()?)?
        };
        self.reader.function_of(callee).is_none().then_some(role)
    }

    /// Why a call may be a lookup that could have come back empty-handed.
    pub(super) fn may_find_nothing(&mut self, subject: V<'a>) -> Option<Ground> {
        let Form::Call {
            callee,
            arguments,
            role,
            ..
        } = subject.peeled().form
        else {
            return None;
        };
        if role == Some(Role::Pure) {
            return self.may_find_nothing(callee.receiver()?);
        }
        let has_content = !arguments.is_empty();
        match self.reader.code_of(callee) {
            Some((function, frame)) => {
                (has_content && self.searches(function, frame, STEPS)).then_some(Ground::Presence)
            }
            None => (role.is_none()
                && callee.receiver().is_some()
                && arguments
                    .iter()
                    .any(|each| each.value.is_scalar() || self.reader.semantics.has_class_scope))
            .then_some(Ground::UnknownFunction),
        }
    }

    fn searches(&mut self, function: &'a Function, frame: &'a Frame<'a>, steps: usize) -> bool {
        let gives_from_loop = function.body.any(|part| {
            matches!(&part.kind, Kind::Loop(repeat) if repeat.body.any(|it| matches!(it.kind, Kind::Return(_) | Kind::Yield(_))))
        });
        gives_from_loop
            || (results(function).into_iter())
                .any(|result| self.is_found(result, function, frame, steps))
    }

    /// Whether an expression is something picked out of a larger whole, and not made on the spot.
    fn is_found(
        &mut self,
        expr: &'a Expr,
        function: &'a Function,
        frame: &'a Frame<'a>,
        steps: usize,
    ) -> bool {
        let Some(steps) = steps.checked_sub(1) else {
            return false;
        };
        let any = |this: &mut Self, parts: &mut dyn Iterator<Item = &'a Expr>| {
            for part in parts {
                if this.is_found(part, function, frame, steps + 1) {
                    return true;
                }
            }
            false
        };
        match &expr.kind {
            Kind::Name(name) => {
                is_filled_on_condition(name, function)
                    || (sources_of(name, function).into_iter())
                        .any(|it| self.is_found(it, function, frame, steps))
            }
            Kind::Index(parts) => !matches!(
                parts[1].kind,
                Kind::Number(_) | Kind::Op(Operator::Range, _)
            ),
            Kind::Member(member) => any(self, &mut [&member.0].into_iter()),
            Kind::Await(inner) => any(self, &mut [&**inner].into_iter()),
            Kind::Op(
                Operator::Coalesce
                | Operator::Or
                | Operator::And
                | Operator::Unwrap
                | Operator::Cast,
                parts,
            ) => any(self, &mut parts.iter()),
            Kind::Branch(branch) => any(
                self,
                &mut branch
                    .arms
                    .iter()
                    .map(|arm| &arm.1)
                    .chain(&branch.otherwise),
            ),
            Kind::Loop(repeat) => matches!(repeat.body.kind, Kind::Branch(_)),
            Kind::Call(call) => {
                let name = call.callee.last_name().unwrap_or_default();
                let vocabulary = self.reader.vocabulary;
                let role = vocabulary
                    .role(Position::Method, name)
                    .or(vocabulary.role(Position::Function, name));
                let mut arguments = call.arguments.iter().map(|each| &each.value);
                match (&call.callee.kind, role) {
                    (_, Some(Role::Search)) => true,
                    (Kind::Member(member), Some(_)) => any(self, &mut [&member.0].into_iter()),
                    (_, Some(Role::Variant | Role::Collection | Role::Transparent)) => {
                        any(self, &mut arguments)
                    }
                    (_, Some(_)) => false,
                    // What another object answers is not known.
                    (Kind::Member(member), None)
                        if self.reader.semantics.has_class_scope
                            && own_field(&member.0) != Some(THIS) =>
                    {
                        asks_a_collaborator(call, &member.0, function)
                            || any(
                                self,
                                &mut [&member.0]
                                    .into_iter()
                                    .filter(|it| matches!(it.kind, Kind::Call(_))),
                            )
                    }
                    (Kind::Member(_), None) => true,
                    _ => {
                        let callee = self.reader.meaning(&call.callee, frame);
                        match self.reader.code_of(callee) {
                            Some((inner, home)) => self.searches(inner, home, steps),
                            None => false,
                        }
                    }
                }
            }
            _ => false,
        }
    }
}

/// Where nearly every call has a receiver: whether a field is asked about one of the function's inputs.
fn asks_a_collaborator(call: &Call, receiver: &Expr, function: &Function) -> bool {
    let is_input = |name: &str| function.parameters.iter().any(|it| it.name() == Some(name));
    let is_field =
        |name: &str| name.starts_with(char::is_lowercase) && sources_of(name, function).is_empty();
    own_field(receiver).is_some_and(is_field)
        && (call.arguments.iter()).any(|it| {
            it.value.root_name().is_some_and(is_input) || matches!(it.value.kind, Kind::Text(_))
        })
}

/// What a function assigns to one of its variables.
fn sources_of<'e>(name: &str, function: &'e Function) -> Vec<&'e Expr> {
    let mut found = Vec::new();
    function.body.any(|part| {
        match &part.kind {
            Kind::Bind(bind) if is_named(&bind.target, name) => found.extend(&bind.value),
            Kind::Matches(parts) if parts[1].named(name).is_some() => found.push(&parts[0]),
            _ => {}
        }
        false
    });
    found
}

/// Whether a variable takes in something only where a condition holds, as a list of faults does.
fn is_filled_on_condition(name: &str, function: &Function) -> bool {
    let (mut always, mut sometimes) = (false, false);
    let fills = |part: &Expr| {
        matches!(&part.kind, Kind::Discard(inner) if matches!(&inner.kind, Kind::Call(call)
            if matches!(&call.callee.kind, Kind::Member(member) if is_named(&member.0, name))))
    };
    function.body.walk(&mut |part| {
        let is_branch = matches!(part.kind, Kind::Branch(_) | Kind::Try(_));
        sometimes |= is_branch && part.any(fills);
        always |= fills(part)
            && part.any(|it| matches!(&it.kind, Kind::Call(call) if !call.arguments.is_empty()));
        !is_branch
    });
    sometimes && !always
}

fn is_named(expr: &Expr, name: &str) -> bool {
    matches!(&expr.kind, Kind::Name(own) if own == name)
}
