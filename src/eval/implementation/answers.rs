//! What kind of answer a function gives, going by its signature and its results.

use crate::eval::Reader;
use crate::eval::names::is_item_or_alias;
use crate::eval::value::{Form, Frame, V};
use crate::lang::ir::{Answer, Expr, Function, Kind, Operator, results};
use crate::lang::vocabulary::{CheckRole, LibraryRole, Position, Role};

impl<'a> Reader<'a> {
    pub fn answer_of(&mut self, callee: V<'a>) -> Answer {
        if matches!(callee.form, Form::Class { .. }) {
            return match self.ev.method_with_role(callee, CheckRole::Predicate) {
                Some(_) => Answer::Unknown,
                None => Answer::Object,
            };
        }
        let Some((function, _)) = self.code_of(callee) else {
            return Answer::Unknown;
        };
        let Some(declared) = function.return_type() else {
            return self.answer_of_body(function);
        };
        self.ev
            .first_result(declared)
            .answer(|name| self.ev.is_wrapper(name))
    }

    /// Whether every result of a function is an object that it builds on the spot.
    pub fn always_makes_something(&mut self, callee: V<'a>) -> bool {
        self.makes_all(callee, |_| true)
    }

    /// The same of every result but null.
    pub fn builds_its_answer(&mut self, callee: V<'a>) -> bool {
        self.makes_all(callee, |result| {
            !matches!(result.kind, Kind::Null | Kind::Nothing)
        })
    }

    fn makes_all(&mut self, callee: V<'a>, counts: impl Fn(&&Expr) -> bool) -> bool {
        let Some((function, frame)) = self.code_of(callee) else {
            return false;
        };
        let mut results = results(function);
        results.retain(counts);
        !results.is_empty() && results.iter().all(|result| self.is_made(result, frame))
    }

    fn is_made(&mut self, expr: &'a Expr, frame: &'a Frame<'a>) -> bool {
        match &expr.kind {
            Kind::List(results)
                if self.semantics.errors_are_results
                    && let [first, _] = &results[..] =>
            {
                matches!(first.kind, Kind::Null) || self.is_made(first, frame)
            }
            Kind::Record(_) | Kind::List(_) => true,
            Kind::Call(call) if is_item_or_alias(&call.callee) => {
                let callee = self.meaning(&call.callee, frame);
                match (self.external_role(callee), &call.arguments[..]) {
                    (Some(Role::Library(LibraryRole::Variant)), [only]) => {
                        self.is_made(&only.value, frame)
                    }
                    _ => matches!(callee.form, Form::Class { .. }),
                }
            }
            _ => false,
        }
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
                    if call.is_construction && call.callee.last_name() != Some("Boolean") =>
                {
                    Answer::Object
                }
                Kind::Call(call)
                    if let Kind::Member(method) = &call.callee.kind
                        && matches!(
                            self.vocabulary.role(Position::Method, &method.1),
                            Some(Role::Library(LibraryRole::Each | LibraryRole::Object))
                        ) =>
                {
                    Answer::Object
                }
                _ => Answer::Unknown,
            })
            .filter(|answer| *answer != Answer::Nothing)
            .collect();
        match answers[..] {
            _ if self.semantics.is_statically_typed => Answer::Nothing,
            [] => Answer::Nothing,
            _ if answers.contains(&Answer::Unknown) => Answer::Unknown,
            _ if answers.contains(&Answer::Object) => Answer::Object,
            _ => Answer::Plain,
        }
    }
}
