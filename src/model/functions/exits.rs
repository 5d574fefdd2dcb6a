//! The ways in which a function fails, and the boundaries that it draws.

use super::builder::Builder;
use super::summary::{Boundary, Code, Comparison, Exit, Id, Term};
use crate::base::source::Span;
use crate::lang::ir::{Call, Expr, Function, Kind, Operator};
use crate::lang::vocabulary::terms::{self, term};
use crate::lang::vocabulary::{CheckRole, LibraryRole, Position, Relation, Role};

/// What stands around an expression.
#[derive(Clone, Copy, Default)]
pub(super) struct Context<'f> {
    pub condition: Option<&'f Expr>,
    /// The last statement of the arm that `condition` leads to.
    pub ending: Option<&'f Expr>,
    pub is_handled: bool,
    pub is_in_loop: bool,
    pub is_in_lambda: bool,
}

impl<'f> Builder<'f> {
    pub fn results_with_error(&self, function: &Function) -> Option<usize> {
        self.language.semantics().errors_are_results.then_some(())?;
        let results = function.return_type()?.results();
        let last = (self.vocabulary).word(Position::Definition, results.last()?.head())?;
        (last.relation == Some(Relation::Err)).then_some(results.len())
    }

    /// A `return`, whose last result may be an error.
    pub fn give(&mut self, results: &'f Expr, code: &'f Expr) {
        let value = self.value(results);
        let gives_error = self.summary.results_with_error.is_some() && !self.context.is_in_lambda;
        let (last, values) = match &results.kind {
            Kind::List(all) if let Some(last) = all.last() => {
                (last, self.summary[value].operands.to_vec())
            }
            _ => (results, vec![value]),
        };
        let (true, [answers @ .., error]) = (gives_error, &values[..]) else {
            return self.answer(value);
        };
        // `if err != nil { return wrap(err) }` passes a failure on, and is no exit.
        let is_passed_on = self.context.condition.is_some_and(|condition| {
            matches!(&condition.kind, Kind::Op(Operator::NotEqual, sides)
                if matches!(&sides[..], [held, none] if matches!(none.kind, Kind::Null)
                    && last.any(|part| part.last_name().is_some() && part.last_name() == held.last_name())))
        });
        let answer = match answers {
            _ if is_passed_on => return self.fail(),
            _ if self.is_new_error(last) => return self.exit(code, &[last], true),
            [] => *error,
            [only] => *only,
            several => self.add(Term::List, several, results),
        };
        self.answer(answer);
    }

    fn is_new_error(&self, error: &Expr) -> bool {
        match &error.kind {
            Kind::Call(call) => {
                let path = call.callee.root_name().zip(call.callee.last_name());
                path.and_then(|(package, name)| {
                    term(
                        self.language,
                        Position::Function,
                        &format!("{package}.{name}"),
                    )
                }) == Some(terms::Term::Failure)
            }
            Kind::Name(_) | Kind::Member(_) => error
                .root_name()
                .is_some_and(|it| self.variable(it).is_none()),
            _ => error.any(|it| matches!(it.kind, Kind::Record(_))),
        }
    }

    pub fn exit_by_call(&mut self, call: &'f Call, arguments: &[Id], code: &'f Expr) {
        let name = call.callee.last_name().unwrap_or_default();

        let given: Vec<_> = call.arguments.iter().map(|it| &it.value).collect();
        let position = match call.macro_input {
            Some(_) => Position::Macro,
            None if matches!(call.callee.kind, Kind::Member(_)) => return,
            None => Position::Function,
        };
        let word = self.vocabulary.word(position, name);
        let is_returned = || self.returned.iter().any(|it| std::ptr::eq(*it, code));
        match (term(self.language, position, name), word) {
            (Some(terms::Term::Bail), _) => self.exit(code, &given, true),
            (Some(terms::Term::Panic), _) => self.exit(code, &given, false),
            (Some(terms::Term::Ensure), _) if let [condition, error @ ..] = &given[..] => {
                self.summary.refusals.push(arguments[0]);
                self.note_exit(Exit {
                    code: code.into(),
                    error: error.iter().map(|&it| it.into()).collect(),
                    is_returned: true,
                    condition: Some((*condition).into()),
                    taken_when: Some(false),
                    is_handled: false,
                });
            }
            (_, Some(word)) if word.role == CheckRole::Check && position == Position::Macro => {
                self.summary.refusals.extend(arguments)
            }
            (_, Some(word))
                if (word.role, word.relation)
                    == (Role::Library(LibraryRole::Variant), Some(Relation::Err))
                    && is_returned() =>
            {
                self.exit(code, &given, true)
            }
            _ => {}
        }
    }

    pub fn exit(&mut self, code: &'f Expr, error: &[&'f Expr], is_returned: bool) {
        let is_direct = (self.context.ending).is_some_and(|it| std::ptr::eq(it, ending(code)));
        self.note_exit(Exit {
            code: code.into(),
            error: error.iter().map(|&it| it.into()).collect(),
            is_returned,
            condition: self.context.condition.map(Code::from),
            taken_when: is_direct.then_some(true),
            is_handled: self.context.is_handled,
        });
        self.fail();
    }

    fn note_exit(&mut self, exit: Exit) {
        self.summary.may_raise |= !exit.is_returned;
        if !self.context.is_in_lambda {
            self.summary.exits.push(exit);
        }
    }

    fn fail(&mut self) {
        self.summary.refusals.extend(self.guard);
        self.is_live = false;
    }

    pub fn compare(&mut self, code: &Expr, operator: Operator, sides: &'f [Expr], values: &[Id]) {
        let (Some(_), [left, right]) = (nudged(operator), sides) else {
            return;
        };
        let span = |start, end| Span { start, end };
        let mut comparison = Comparison {
            code: code.into(),
            operator,
            span: span(left.span.start, right.span.end),
            gap: span(left.span.end, right.span.start),
            boundaries: Vec::new(),
        };
        // Python's `a < b < c` holds `b` under a name that no source can spell.
        let is_hidden = |name: &Expr| name.last_name().is_some_and(|it| it.starts_with('<'));
        let left = self.middle.filter(|_| is_hidden(left)).unwrap_or(left);
        let right = match &right.kind {
            Kind::Bind(bind) if is_hidden(&bind.target) => {
                self.middle = bind.value.as_ref();
                self.middle.unwrap_or(right)
            }
            _ => right,
        };
        for (measured, limit, limit_node) in [(left, right, values[1]), (right, left, values[0])] {
            let parameter = self.parameter_in(measured);
            let parameter = parameter.filter(|_| !self.context.is_in_lambda);
            (comparison.boundaries).extend(parameter.and_then(|name| {
                Some(Boundary {
                    parameter: name.into(),
                    measured: measured.into(),
                    limit: limit.into(),
                    limit_node,
                    current: self.variable(name)?,
                })
            }));
        }
        self.summary.comparisons.push(comparison);
    }

    /// The parameter that an expression is, or is the length of.
    fn parameter_in(&self, expr: &'f Expr) -> Option<&'f str> {
        use terms::Term::{Characters, Length};
        let meaning = |position, name| term(self.language, position, name);
        let inner = match &expr.kind {
            Kind::Name(name) => {
                let parameters = self.variables.iter().take(self.locals);
                return parameters.map(|it| it.0).find(|it| it == name);
            }
            Kind::Op(Operator::Cast, operands) => operands.first()?,
            Kind::Member(member) if meaning(Position::Property, &member.1) == Some(Length) => {
                &member.0
            }
            Kind::Call(call) => match (&call.callee.kind, &call.arguments[..]) {
                (Kind::Name(name), [only]) if meaning(Position::Function, name) == Some(Length) => {
                    &only.value
                }
                (Kind::Member(member), [])
                    if let Some(Length | Characters) = meaning(Position::Method, &member.1) =>
                {
                    &member.0
                }
                _ => return None,
            },
            _ => return None,
        };
        self.parameter_in(inner)
    }
}

/// The ordering that differs from this one only where both sides are equal.
pub fn nudged(operator: Operator) -> Option<Operator> {
    match operator {
        Operator::Less => Some(Operator::LessEqual),
        Operator::LessEqual => Some(Operator::Less),
        Operator::Greater => Some(Operator::GreaterEqual),
        Operator::GreaterEqual => Some(Operator::Greater),
        _ => None,
    }
}

/// The last thing that a body does.
pub(super) fn ending(body: &Expr) -> &Expr {
    match &body.kind {
        Kind::Block(block) => block.statements.last().map_or(body, ending),
        Kind::Discard(inner) | Kind::Return(inner) => ending(inner),
        Kind::Op(Operator::Unwrap, operands) => operands.first().map_or(body, ending),
        _ => body,
    }
}
