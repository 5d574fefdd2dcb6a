//! Reads the implementation: which function a call names, and what it gives. Only a function's
//! own body is read, never those that it calls.

use super::machine::{Machine, Phase};
use super::value::{Form, Frame, V};
use crate::lang::ir::{Expr, Function, Kind, OWN_CLASS, Operator};
use crate::lang::layout::Side;
use crate::lang::vocabulary::{Position, Role};

/// The kind of answer that a function gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answer {
    /// Nothing, or only success or failure.
    Nothing,
    Boolean,
    /// Text or a number.
    Plain,
    /// Anything else that is known to be no boolean.
    Object,
    Unknown,
}

impl<'a> Machine<'a> {
    /// The closure that a callee stands for, bound to its receiver.
    pub fn function_of(&mut self, callee: V<'a>) -> Option<V<'a>> {
        let callee = callee.peeled();
        match callee.form {
            Form::Closure { .. } => Some(callee),
            Form::Member { owner, name, .. } => {
                if let Some(class) = self.class_of(owner) {
                    let method = self
                        .class_member(class, name, 0)
                        .filter(|method| method.is_closure())?;
                    return Some(self.bound_to(method, owner));
                }
                let record = matches!(owner.peeled().form, Form::Constant { .. })
                    .then(|| self.settle(owner.peeled()))?;
                record
                    .entry(name)
                    .filter(|method| method.is_closure())
                    .map(|method| self.bound_to(method, owner))
            }
            _ => None,
        }
    }

    /// The function that a callee stands for, and where it is defined.
    pub fn code_of(&mut self, callee: V<'a>) -> Option<(&'a Function, &'a Frame<'a>)> {
        match self.function_of(callee)?.form {
            Form::Closure {
                function, frame, ..
            } => Some((function, frame)),
            _ => None,
        }
    }

    /// What the vocabulary says of a function from outside the project.
    pub fn outside_role(&self, value: V<'a>) -> Option<Role> {
        self.vocabulary
            .role(Position::Function, value.outside_name()?)
    }

    /// The class of an object, where its constructor or a declared return type tells.
    pub fn class_of(&mut self, object: V<'a>) -> Option<V<'a>> {
        let class = self.within_depth(|machine| match object.peeled().form {
            Form::Instance(class)
            | Form::Record {
                class: Some(class), ..
            }
            | Form::Constant {
                class: Some(class), ..
            } => Some(class),
            Form::Constant { bind, frame, .. } => match &bind.value.as_ref()?.kind {
                Kind::Call(call) if super::names::is_item_or_alias(&call.callee) => {
                    Some(machine.eval(&call.callee, frame))
                }
                _ => None,
            },
            Form::Call { callee, .. } if matches!(callee.form, Form::Class { .. }) => Some(callee),
            Form::Call { callee, .. } => {
                let Form::Closure {
                    function,
                    frame,
                    class,
                    ..
                } = machine.function_of(callee)?.form
                else {
                    return None;
                };
                machine.declared_class(frame.site(function.annotation?).text(), frame, class)
            }
            _ => None,
        });
        match class??.form {
            Form::Class { .. } => class?,
            Form::Constant { class, .. } => class,
            _ => None,
        }
    }

    /// The class that a type names, looking through the wrappers that a test unwraps.
    pub fn declared_class(
        &mut self,
        annotation: &'a str,
        frame: &'a Frame<'a>,
        own: Option<V<'a>>,
    ) -> Option<V<'a>> {
        let is_wrapper = |name: &&str| {
            self.vocabulary.role(Position::Definition, name) == Some(Role::Transparent)
        };
        match type_names(annotation).find(|name| !is_wrapper(name))? {
            OWN_CLASS | "this" => own,
            name => Some(self.lookup(name, frame, frame.site(Default::default())))
                .filter(|class| matches!(class.form, Form::Class { .. })),
        }
    }

    pub(super) fn is_project_type(&mut self, annotation: &'a str, frame: &'a Frame<'a>) -> bool {
        self.declared_class(annotation, frame, None)
            .is_some_and(|class| self.side_of(class) == Side::Implementation)
    }

    pub fn answer_of(&mut self, callee: V<'a>) -> Answer {
        if matches!(callee.form, Form::Class { .. }) {
            return match self.method_with_role(callee, Role::Predicate) {
                Some(_) => Answer::Unknown,
                None => Answer::Object,
            };
        }
        let Some((function, frame)) = self.code_of(callee) else {
            return Answer::Unknown;
        };
        let Some(annotation) = function.annotation else {
            return self.answer_of_body(function);
        };
        let text = frame.site(annotation).text();
        let is_wrapper = |name: &&str| {
            self.vocabulary.role(Position::Definition, name) == Some(Role::Transparent)
        };
        let names: Vec<_> = type_names(text).filter(|name| !is_wrapper(name)).collect();
        match names[..] {
            _ if text.contains("<()") || text == "()" => Answer::Nothing,
            ["bool" | "boolean", ..] | [_, "is", ..] => Answer::Boolean,
            [] | ["None" | "void" | "asserts", ..] => Answer::Nothing,
            ["Any" | "any" | "unknown" | "object", ..] => Answer::Unknown,
            ["str" | "string" | "int" | "float" | "number"] => Answer::Plain,
            [name] if name.len() == 1 => Answer::Unknown,
            _ => Answer::Object,
        }
    }

    /// Whether a method only gives one field of a fresh object, and so changes nothing.
    pub(super) fn is_field_getter(&mut self, method: V<'a>) -> bool {
        let Form::Member { owner, .. } = method.form else {
            return false;
        };
        let is_fresh = self.language.is_statically_typed()
            && matches!(owner.peeled().form, Form::Call { arguments: [], .. });
        let Some((function, frame)) = is_fresh.then(|| self.code_of(method)).flatten() else {
            return false;
        };
        let Kind::Block(block) = &function.body.kind else {
            return false;
        };
        matches!(&block.statements[..], [only] if matches!(only.kind, Kind::Member(_)))
            && !frame.site(function.span).text().contains("mut")
    }

    /// Whether every result of a function is an object that it builds on the spot.
    pub fn always_makes_something(&mut self, callee: V<'a>) -> bool {
        let Some((function, _)) = self.code_of(callee) else {
            return false;
        };
        let is_made = |result: &&Expr| match &result.kind {
            Kind::Record(_) => true,
            Kind::Call(call) => call.callee.last_name().is_some_and(|name| {
                name.starts_with("create")
                    || name.starts_with(char::is_uppercase) && !self.language.is_statically_typed()
            }),
            _ => false,
        };
        let results = results(function);
        !results.is_empty() && results.iter().all(is_made)
    }

    fn answer_of_body(&self, function: &'a Function) -> Answer {
        let answers: Vec<_> = results(function)
            .into_iter()
            .map(|result| match &result.kind {
                Kind::Nothing | Kind::Null => Answer::Nothing,
                Kind::Text(_)
                | Kind::Number(_)
                | Kind::Op(
                    Operator::Format
                    | Operator::Add
                    | Operator::Subtract
                    | Operator::Multiply
                    | Operator::Divide,
                    _,
                ) => Answer::Plain,
                Kind::List(_) | Kind::Record(_) | Kind::Function(_) | Kind::Loop(_) => {
                    Answer::Object
                }
                Kind::Call(call)
                    if call.callee.last_name().is_some_and(|name| {
                        name.starts_with(char::is_uppercase) && name != "Boolean"
                    }) =>
                {
                    Answer::Object
                }
                _ => Answer::Unknown,
            })
            .filter(|answer| *answer != Answer::Nothing)
            .collect();
        match answers[..] {
            _ if self.language.is_statically_typed() => Answer::Nothing,
            [] => Answer::Nothing,
            _ if answers.contains(&Answer::Unknown) => Answer::Unknown,
            _ if answers.contains(&Answer::Object) => Answer::Object,
            _ => Answer::Plain,
        }
    }

    /// Runs something with nothing recorded and nothing escaping.
    pub(super) fn reading<R>(&mut self, read: impl FnOnce(&mut Self) -> R) -> Option<R> {
        let outer = (self.phase, self.tick, std::mem::take(&mut self.guards));
        self.phase = Phase::Reading;
        let result = self.within_depth(read);
        (self.phase, self.tick, self.guards) = outer;
        result
    }

    /// What a call of the implementation gives, in terms of its arguments.
    pub fn unfold(&mut self, call: V<'a>) -> Option<(V<'a>, &'a Function)> {
        let Form::Call {
            callee, arguments, ..
        } = call.peeled().form
        else {
            return None;
        };
        let closure = self
            .function_of(callee)
            .filter(|closure| self.side_of(closure) != Side::Test)?;
        let Form::Closure { function, .. } = closure.form else {
            return None;
        };
        Some((
            self.reading(|machine| machine.enter(closure, arguments, call.site))?,
            function,
        ))
    }

    /// Starts a fresh budget for reading on behalf of one test.
    pub fn begin_reading(&mut self) {
        self.start(Phase::Reading);
    }
}

fn type_names(annotation: &str) -> impl Iterator<Item = &str> {
    annotation
        .split(|character: char| !character.is_alphanumeric() && character != '_')
        .filter(|name| !name.is_empty())
}

/// The expressions that a function gives back.
pub fn results(function: &Function) -> Vec<&Expr> {
    fn tails<'e>(expr: &'e Expr, found: &mut Vec<&'e Expr>) {
        match &expr.kind {
            Kind::Block(block) => block
                .statements
                .last()
                .filter(|_| block.has_value)
                .into_iter()
                .for_each(|last| tails(last, found)),
            Kind::Branch(branch) => branch
                .arms
                .iter()
                .map(|(_, body)| body)
                .chain(&branch.otherwise)
                .for_each(|body| tails(body, found)),
            Kind::Await(inner) => tails(inner, found),
            Kind::Return(_) => {}
            _ => found.push(expr),
        }
    }
    let mut found = Vec::new();
    tails(&function.body, &mut found);
    function.body.any(|part| {
        if let Kind::Return(result) | Kind::Yield(result) = &part.kind {
            tails(result, &mut found);
        }
        false
    });
    found
}

/// Whether there is only one path through it.
pub fn is_straight(body: &Expr) -> bool {
    !body.any(|part| {
        matches!(
            part.kind,
            Kind::Branch(_) | Kind::Loop(_) | Kind::Try(_) | Kind::With(_)
        )
    })
}

/// Whether it does anything besides working out its answer.
pub fn has_effects(function: &Function) -> bool {
    function.body.any(|part| match &part.kind {
        Kind::Discard(_) => true,
        Kind::Bind(bind) => {
            bind.mode == crate::lang::ir::BindMode::Assign
                || !matches!(
                    bind.target.kind,
                    Kind::Name(_) | Kind::List(_) | Kind::Record(_)
                )
        }
        _ => false,
    })
}
