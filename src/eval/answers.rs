//! What kind of answer a function gives, going by its signature and its results.

use super::Reader;
use super::value::{Form, V};
use crate::lang::ir::{Answer, Expr, Function, Kind, Operator, results};
use crate::lang::vocabulary::Role;

impl<'a> Reader<'a> {
    pub fn answer_of(&mut self, callee: V<'a>) -> Answer {
        if matches!(callee.form, Form::Class { .. }) {
            return match self.ev.method_with_role(callee, Role::Predicate) {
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
        let mut declared = frame.module.declared_type(annotation);
        if self.semantics.errors_are_results {
            declared = declared.results().first().copied().unwrap_or(declared);
        }
        declared.answer(|name| self.ev.is_wrapper(name))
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
                    || name.starts_with(char::is_uppercase) && !self.semantics.builds_by_functions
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
            _ if self.semantics.declares_results => Answer::Nothing,
            [] => Answer::Nothing,
            _ if answers.contains(&Answer::Unknown) => Answer::Unknown,
            _ if answers.contains(&Answer::Object) => Answer::Object,
            _ => Answer::Plain,
        }
    }
}
