//! Whether finding anything at all is the answer of a call, going by what its code does.

use super::Classifier;
use crate::base::ids::Ground;
use crate::eval::Reader;
use crate::eval::value::{Form, Frame, V};
use crate::lang::ir::{
    Answer, Call, Expr, Function, Kind, Operator, Parameter, Receiver, THIS, results,
};
use crate::lang::vocabulary::{LibraryRole, Position, Role};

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
                    Some(name) != part.name() && role(name) == LibraryRole::Object
                })
            });
        let role = if is_wrapper {
            Role::Library(LibraryRole::Object)
        } else {
            role(callee.name()?)?
        };
        self.reader.function_of(callee).is_none().then_some(role)
    }

    /// Why a call may be a lookup that could have come back empty-handed.
    pub(super) fn may_find_nothing(&mut self, subject: V<'a>, sought: Sought) -> Option<Ground> {
        let Form::Call {
            callee,
            arguments,
            role,
            ..
        } = subject.peeled().form
        else {
            return None;
        };
        if role == LibraryRole::Pure {
            return self.may_find_nothing(callee.receiver()?, sought);
        }
        let Some((function, frame)) = self.reader.code_of(callee) else {
            let names_its_target = arguments
                .iter()
                .any(|each| each.value.is_scalar() || self.reader.semantics.has_class_scope);
            let may_look_up = role.is_none() && callee.receiver().is_some() && names_its_target;
            return may_look_up.then_some(Ground::UnknownFunction);
        };
        let can_miss = match (sought, function.return_type()) {
            (Sought::One | Sought::Anything, Some(declared)) => {
                self.reader.semantics.references_may_be_null || declared.may_be_null()
            }
            (Sought::One | Sought::Anything, None) => true,
            (Sought::Many, _) => self.reader.answer_of(callee) != Answer::Plain,
        };
        let is_method =
            callee.receiver().is_some() && function.receiver == Receiver::FirstParameter;
        let search = Search {
            function,
            frame,
            is_method,
            sought,
            steps: STEPS,
        };
        (can_miss && !arguments.is_empty() && search.gives_a_find(self.reader))
            .then_some(Ground::Presence)
    }
}

/// Whether a check asks that there is a value, or that a collection is not empty.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Sought {
    One,
    Many,
    /// Either, as a check of truth asks.
    Anything,
}

/// A function that is read for whether it picks its answer out of a larger whole.
#[derive(Clone, Copy)]
struct Search<'a> {
    function: &'a Function,
    frame: &'a Frame<'a>,
    is_method: bool,
    sought: Sought,
    steps: usize,
}

impl<'a> Search<'a> {
    fn gives_a_find(self, reader: &mut Reader<'a>) -> bool {
        let gives = |part: &Expr| matches!(part.kind, Kind::Return(_));
        let gives_from_loop =
            |part: &Expr| matches!(&part.kind, Kind::Loop(repeat) if repeat.body.any(gives));
        self.sought != Sought::Many && self.function.body.any(gives_from_loop)
            || self.any_found(reader, results(self.function))
    }

    fn any_found(self, reader: &mut Reader<'a>, parts: impl IntoIterator<Item = &'a Expr>) -> bool {
        parts.into_iter().any(|part| self.is_found(reader, part))
    }

    fn further(self) -> Option<Self> {
        let steps = self.steps.checked_sub(1)?;
        Some(Search { steps, ..self })
    }

    fn is_found(self, reader: &mut Reader<'a>, expr: &'a Expr) -> bool {
        use Operator::{And, Cast, Coalesce, Or, Range, Unwrap};
        match &expr.kind {
            Kind::Name(name) => {
                let sources = sources_of(name, self.function).into_iter().take(STEPS);
                self.sought != Sought::One && is_filled_on_condition(name, self.function)
                    || self
                        .further()
                        .is_some_and(|search| search.any_found(reader, sources))
            }
            Kind::Index(parts) => !matches!(parts[1].kind, Kind::Number(_) | Kind::Op(Range, _)),
            Kind::Member(member) => self.is_found(reader, &member.0),
            Kind::Await(inner) => self.is_found(reader, inner),
            Kind::Op(Coalesce | Or | And | Unwrap | Cast, parts) => self.any_found(reader, parts),
            Kind::Branch(branch) => self.any_found(
                reader,
                branch
                    .arms
                    .iter()
                    .map(|arm| &arm.1)
                    .chain(&branch.otherwise),
            ),
            // A comprehension that keeps some items as they are.
            Kind::Loop(repeat) if self.sought != Sought::One => {
                matches!(&repeat.body.kind, Kind::Branch(branch)
                if branch.arms.iter().all(|(_, kept)| matches!(kept.kind, Kind::Name(_))))
            }
            Kind::Call(call) => self.is_found_by(reader, call),
            _ => false,
        }
    }

    fn is_found_by(self, reader: &mut Reader<'a>, call: &'a Call) -> bool {
        let name = call.callee.last_name().unwrap_or_default();
        let role = |position| reader.vocabulary.role(position, name);
        let mut arguments = call.arguments.iter().map(|each| &each.value);
        match (
            &call.callee.kind,
            role(Position::Method),
            role(Position::Function),
        ) {
            (Kind::Member(_), Some(Role::Library(LibraryRole::Search)), _)
            | (_, _, Some(Role::Library(LibraryRole::Search))) => true,
            (Kind::Member(member), Some(_), _) => {
                let remakes_items = self.sought == Sought::Many
                    && arguments.any(|it| matches!(it.kind, Kind::Function(_)));
                !remakes_items && self.is_found(reader, &member.0)
            }
            // What a store or service that it holds answers is not known.
            (Kind::Member(member), None, _) if self.is_field(reader, &member.0) => {
                let is_input = |name| {
                    self.function
                        .parameters
                        .iter()
                        .any(|it| it.name() == Some(name))
                };
                matches!(member.0.kind, Kind::Call(_))
                    || arguments.any(|it| {
                        it.root_name().is_some_and(is_input) || matches!(it.kind, Kind::Text(_))
                    })
            }
            (Kind::Member(member), None, _)
                if matches!(member.0.kind, Kind::Call(_) | Kind::Index(_)) =>
            {
                self.is_found(reader, &member.0)
            }
            (Kind::Member(member), None, _)
                if member.0.root_name().is_some_and(|it| self.is_receiver(it)) =>
            {
                self.sought != Sought::Many
            }
            (
                _,
                _,
                Some(Role::Library(
                    LibraryRole::Variant | LibraryRole::Collection | LibraryRole::Transparent,
                )),
            ) => self.any_found(reader, arguments),
            (Kind::Name(_) | Kind::Path(_) | Kind::Member(_), _, None) => {
                let callee = reader.meaning(&call.callee, self.frame);
                (self.further().zip(reader.code_of(callee))).is_some_and(
                    |(search, (function, frame))| {
                        Search {
                            function,
                            frame,
                            is_method: false,
                            ..search
                        }
                        .gives_a_find(reader)
                    },
                )
            }
            _ => false,
        }
    }

    /// Whether an expression starts at a field of the function's own object.
    fn is_field(self, reader: &Reader<'a>, expr: &Expr) -> bool {
        expr.root_name()
            .is_some_and(|root| match self.is_receiver(root) {
                true => !matches!(expr.kind, Kind::Name(_)),
                false => {
                    reader.semantics.has_class_scope
                        && root.starts_with(char::is_lowercase)
                        && sources_of(root, self.function).is_empty()
                        && self
                            .function
                            .parameters
                            .iter()
                            .all(|it| it.name() != Some(root))
                }
            })
    }

    fn is_receiver(self, name: &str) -> bool {
        let first = self.function.parameters.first().and_then(Parameter::name);
        name == THIS || self.is_method && first == Some(name)
    }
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
