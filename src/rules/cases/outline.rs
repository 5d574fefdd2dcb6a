//! Finds the error exits and the boundaries in the body of a function.

use crate::base::ids::LanguageId;
use crate::base::source::Span;
use crate::eval::follow;
use crate::lang;
use crate::lang::ir::{Call, Expr, Function, Kind, Module, Operator, Receiver, THIS, results};
use crate::lang::vocabulary::terms::{Term, term};
use crate::lang::vocabulary::{LibraryRole, Position, Relation, Role};

pub struct Exit<'a> {
    pub expr: &'a Expr,
    /// What makes the error.
    pub error: Vec<&'a Expr>,
    /// The failure is the function's value, as an `Err` is.
    pub is_returned: bool,
    /// The nearest condition around it.
    pub condition: Option<&'a Expr>,
    /// That condition alone leads to it by holding or, for `ensure!`, by not holding.
    pub taken_when: Option<bool>,
    /// A handler in the same function may catch it.
    pub is_handled: bool,
}

/// An ordering comparison of a parameter with something that may be a constant.
pub struct Comparison<'a> {
    pub expr: &'a Expr,
    pub operator: Operator,
    /// From the start of the left operand to the end of the right one.
    pub span: Span,
    /// Between the operands.
    pub gap: Span,
    pub parameter: &'a str,
    /// The parameter or its length.
    pub measured: &'a Expr,
    pub limit: &'a Expr,
    pub is_reassigned: bool,
}

pub struct Outline<'a> {
    pub exits: Vec<Exit<'a>>,
    pub comparisons: Vec<Comparison<'a>>,
    pub parameters: Vec<&'a str>,
    /// Each name that the body assigns or changes, with the place from which that may show.
    pub assigned: Vec<(&'a str, u32)>,
    /// The name of the object on which it is called.
    pub receiver: Option<&'a str>,
    /// The statements that give a variable a number.
    numbers: Vec<(&'a str, &'a Expr)>,
    language: LanguageId,
    returned: Vec<&'a Expr>,
    /// Its last result is its error, or null.
    gives_error: bool,
    /// The middle operand of the last chained comparison.
    middle: Option<&'a Expr>,
}

#[derive(Clone, Copy, Default)]
struct Context<'a> {
    condition: Option<&'a Expr>,
    /// The last statement of the arm that `condition` leads to.
    ending: Option<&'a Expr>,
    is_handled: bool,
    /// The start of the outermost loop.
    repeats_from: Option<u32>,
}

impl<'a> Outline<'a> {
    pub fn of(function: &'a Function, module: &Module) -> Self {
        let language = module.language;
        let declared = function.return_type().map(|it| it.results());
        let last = declared.and_then(|results| {
            lang::of(language)
                .vocabulary()
                .word(Position::Definition, results.last()?.head())
        });
        let gives_error = language.semantics().errors_are_results
            && last.is_some_and(|it| it.relation == Some(Relation::Err));
        let mut outline = Outline {
            exits: Vec::new(),
            comparisons: Vec::new(),
            parameters: Vec::new(),
            assigned: Vec::new(),
            receiver: match function.receiver {
                Receiver::FirstParameter => function.parameters.first().and_then(|it| it.name()),
                _ => Some(THIS),
            },
            numbers: Vec::new(),
            language,
            returned: results(function),
            gives_error,
            middle: None,
        };
        for parameter in &function.parameters {
            parameter
                .pattern
                .for_each_variable(&mut |name| outline.parameters.push(name));
        }
        outline.visit(&function.body, Context::default());
        for comparison in &mut outline.comparisons {
            let is_earlier = |&(name, from): &(&str, u32)| {
                name == comparison.parameter && from <= comparison.span.start
            };
            comparison.is_reassigned = outline.assigned.iter().any(is_earlier);
        }
        outline
    }

    pub fn is_local(&self, name: &str) -> bool {
        self.receiver == Some(name)
            || self.parameters.contains(&name)
            || self.assigned.iter().any(|it| it.0 == name)
    }

    /// The only statement that gives a local variable a value, if that is a number.
    pub fn local_constant(&self, name: &str) -> Option<&'a Expr> {
        let is_once = self.assigned.iter().filter(|it| it.0 == name).count() == 1
            && !self.parameters.contains(&name);
        Some(self.numbers.iter().find(|it| is_once && it.0 == name)?.1)
    }

    pub fn watched(&self) -> Vec<follow::Exit<'a>> {
        let watched = |exit: &Exit<'a>| follow::Exit {
            expr: exit.expr,
            guard: exit.condition,
            is_spared_by_guard: exit.taken_when == Some(false),
        };
        self.exits.iter().map(watched).collect()
    }

    fn visit(&mut self, expr: &'a Expr, mut context: Context<'a>) {
        match &expr.kind {
            Kind::Function(_) | Kind::Class(_) => return,
            Kind::Branch(branch) => {
                for (condition, body) in &branch.arms {
                    self.visit(condition, context);
                    let (condition, ending) = (Some(condition), Some(ending(body)));
                    self.visit(
                        body,
                        Context {
                            condition,
                            ending,
                            ..context
                        },
                    );
                }
                context.condition = branch.arms.last().map(|arm| &arm.0).or(context.condition);
                context.ending = None;
                return branch
                    .otherwise
                    .iter()
                    .for_each(|body| self.visit(body, context));
            }
            Kind::Try(attempt) => {
                let is_handled = context.is_handled || !attempt.handlers.is_empty();
                return expr.for_each_part(&mut |part| match std::ptr::eq(part, &attempt.body) {
                    true => self.visit(
                        part,
                        Context {
                            is_handled,
                            ..context
                        },
                    ),
                    false => self.visit(part, context),
                });
            }
            Kind::Loop(repeat) => {
                context.repeats_from.get_or_insert(expr.span.start);
                repeat
                    .item
                    .iter()
                    .for_each(|item| self.assign(item, item.span.end, context));
            }
            Kind::Bind(bind) => {
                if let (Kind::Name(name), Some(Kind::Number(_))) =
                    (&bind.target.kind, bind.value.as_ref().map(|it| &it.kind))
                {
                    self.numbers.push((name, expr));
                }
                self.assign(&bind.target, expr.span.end, context)
            }
            Kind::Matches(parts) => self.assign(&parts[1], expr.span.end, context),
            Kind::Raise(error) => self.add_exit(expr, vec![error], false, context),
            Kind::Return(results) if let Some(error) = self.error_among(results, context) => {
                self.add_exit(expr, vec![error], true, context)
            }
            Kind::Op(Operator::Unwrap, operands) => self.returned.extend(operands),
            Kind::Op(operator, operands) => self.compare(expr, *operator, operands),
            Kind::Call(call) => self.visit_call(expr, call, context),
            _ => {}
        }
        expr.for_each_part(&mut |part| self.visit(part, context));
    }

    /// The error that a `return` makes or names. One that it only passes on is no exit.
    fn error_among(&self, results: &'a Expr, context: Context) -> Option<&'a Expr> {
        let last = match &results.kind {
            _ if !self.gives_error => return None,
            Kind::List(results) => results.last()?,
            _ => results,
        };
        let is_made = match &last.kind {
            Kind::Call(call) => call
                .callee
                .root_name()
                .zip(call.callee.last_name())
                .is_some_and(|(package, name)| {
                    term(
                        self.language,
                        Position::Function,
                        &format!("{package}.{name}"),
                    ) == Some(Term::Failure)
                }),
            Kind::Name(_) | Kind::Member(_) => {
                last.root_name().is_some_and(|it| !self.is_local(it))
            }
            _ => last.any(|it| matches!(it.kind, Kind::Record(_))),
        };
        // `if err != nil { return wrap(err) }` passes it on too.
        let is_wrapped = context.condition.is_some_and(|condition| {
            matches!(&condition.kind, Kind::Op(Operator::NotEqual, sides)
                if matches!(&sides[..], [held, none] if matches!(none.kind, Kind::Null)
                    && last.any(|part| part.last_name().is_some() && part.last_name() == held.last_name())))
        });
        (is_made && !is_wrapped).then_some(last)
    }

    fn visit_call(&mut self, expr: &'a Expr, call: &'a Call, context: Context<'a>) {
        let name = call.callee.last_name().unwrap_or_default();
        let arguments = || call.arguments.iter().map(|it| &it.value);
        let vocabulary = lang::of(self.language).vocabulary();
        if call.macro_input.is_some() {
            match term(self.language, Position::Macro, name) {
                Some(Term::Bail) => self.add_exit(expr, arguments().collect(), true, context),
                Some(Term::Panic) => self.add_exit(expr, arguments().collect(), false, context),
                Some(Term::Ensure) => self.exits.push(Exit {
                    expr,
                    error: arguments().skip(1).collect(),
                    is_returned: true,
                    condition: arguments().next(),
                    taken_when: Some(false),
                    is_handled: false,
                }),
                _ => {}
            }
        } else if let Kind::Member(member) = &call.callee.kind {
            if vocabulary.role(Position::Method, name) == LibraryRole::Mutator {
                self.assign(&member.0, expr.span.end, context);
            }
        } else if term(self.language, Position::Function, name) == Some(Term::Panic) {
            self.add_exit(expr, arguments().collect(), false, context);
        } else if self.returned.iter().any(|it| std::ptr::eq(*it, expr))
            && let Some(word) = vocabulary.word(Position::Function, name)
            && (word.role, word.relation)
                == (Role::Library(LibraryRole::Variant), Some(Relation::Err))
        {
            self.add_exit(expr, arguments().collect(), true, context);
        }
    }

    fn add_exit(
        &mut self,
        expr: &'a Expr,
        error: Vec<&'a Expr>,
        is_returned: bool,
        context: Context<'a>,
    ) {
        let is_direct = context
            .ending
            .is_some_and(|last| std::ptr::eq(last, ending(expr)));
        self.exits.push(Exit {
            expr,
            error,
            is_returned,
            condition: context.condition,
            taken_when: is_direct.then_some(true),
            is_handled: context.is_handled,
        });
    }

    fn assign(&mut self, target: &'a Expr, from: u32, context: Context) {
        let from = context.repeats_from.unwrap_or(from);
        target.for_each_variable(&mut |name| self.assigned.push((name, from)));
    }

    fn compare(&mut self, expr: &'a Expr, operator: Operator, operands: &'a [Expr]) {
        let (Some(_), [left, right]) = (nudged(operator), operands) else {
            return;
        };
        let span = |start, end| Span { start, end };
        let (whole, gap) = (
            span(left.span.start, right.span.end),
            span(left.span.end, right.span.start),
        );
        // Python's `a < b < c` holds `b` under a name that no source can spell.
        let left = match &left.kind {
            Kind::Name(name) if name.starts_with('<') => self.middle.unwrap_or(left),
            _ => left,
        };
        let right = match &right.kind {
            Kind::Bind(bind)
                if bind
                    .target
                    .last_name()
                    .is_some_and(|it| it.starts_with('<')) =>
            {
                self.middle = bind.value.as_ref();
                self.middle.unwrap_or(right)
            }
            _ => right,
        };
        for (measured, limit) in [(left, right), (right, left)] {
            if let Some(parameter) = self.parameter_in(measured) {
                self.comparisons.push(Comparison {
                    expr,
                    operator,
                    span: whole,
                    gap,
                    parameter,
                    measured,
                    limit,
                    is_reassigned: false,
                });
            }
        }
    }

    /// The parameter that an expression is, or is the length of.
    fn parameter_in(&self, expr: &'a Expr) -> Option<&'a str> {
        let is = |position, name, wanted| term(self.language, position, name) == Some(wanted);
        let inner = match &expr.kind {
            Kind::Name(name) => return self.parameters.iter().copied().find(|it| it == name),
            Kind::Op(Operator::Cast, operands) => operands.first()?,
            Kind::Member(member) if is(Position::Property, &member.1, Term::Length) => &member.0,
            Kind::Call(call) => match (&call.callee.kind, &call.arguments[..]) {
                (Kind::Name(name), [only]) if is(Position::Function, name, Term::Length) => {
                    &only.value
                }
                (Kind::Member(member), [])
                    if is(Position::Method, &member.1, Term::Length)
                        || is(Position::Method, &member.1, Term::Characters) =>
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
fn ending(body: &Expr) -> &Expr {
    match &body.kind {
        Kind::Block(block) => block.statements.last().map_or(body, ending),
        Kind::Discard(inner) | Kind::Return(inner) => ending(inner),
        Kind::Op(Operator::Unwrap, operands) => operands.first().map_or(body, ending),
        _ => body,
    }
}
