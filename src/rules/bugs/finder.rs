//! Goes through one function, and finds the bugs in its statements and conditions.

use rustc_hash::FxHashSet;

use super::relevance::{
    Hazards, Relevance, chain_is_incidental, is_incidental, is_incidental_function, is_upkeep,
    meaning,
};
use crate::base::ids::BugKind;
use crate::base::naming;
use crate::base::source::Span;
use crate::eval::Reader;
use crate::lang::ir::{Bind, BindMode, Branch, Expr, Kind, Module, Operator, results};
use crate::lang::switch::{Edit, Form};
use crate::lang::vocabulary::terms::Term;
use crate::lang::vocabulary::{CheckRole, ClassRole, Position};
use crate::model::functions::{Callee, Flow, nudged};
use crate::rules::cases::guards::binds;
use crate::rules::cases::model::quote;
use crate::rules::functions::Watched;

/// How likely a bug is to survive, and to matter if it does. The best comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Likelihood {
    /// No test meets its case, or observes the part that it spoils.
    Foreseen,
    Likely,
    Possible,
    Unlikely,
}

pub struct Candidate {
    pub kind: BugKind,
    pub likelihood: Likelihood,
    /// It stands in a branch, which fewer tests take.
    pub is_conditional: bool,
    pub edit: Edit,
    pub description: String,
}

/// What stands around an expression.
#[derive(Clone, Copy, Default)]
pub struct Context {
    /// The nearest statement, if it declares nothing.
    pub statement: Option<Span>,
    /// Its value is put to use, whatever the summary has followed.
    pub matters: bool,
    /// It is, or is a field of, what the function gives.
    pub is_answer: bool,
    pub is_condition: bool,
}

pub struct Finder<'f, 'a> {
    pub flow: Flow<'f, 'a>,
    pub module: &'a Module,
    pub relevance: Relevance,
    /// Those of the tests that call the function.
    pub words: &'f FxHashSet<&'f str>,
    pub found: Vec<Candidate>,
    hazards: &'f Hazards,
    own_hazards: Hazards,
    /// It deletes or kills, so any of its conditions and calls may be a guard of that.
    destroys: bool,
    answers: Vec<Span>,
}

impl Candidate {
    pub fn new(kind: BugKind, likelihood: Likelihood, edit: Edit, description: String) -> Self {
        Candidate {
            kind,
            likelihood,
            is_conditional: false,
            edit,
            description,
        }
    }

    /// Whether the edit of a case plants the same bug. That of a boundary is only its operator.
    pub fn is_implied_by(&self, other: &Edit) -> bool {
        let offset = other.span.start.saturating_sub(self.edit.span.start) as usize;
        let rest = self
            .edit
            .after
            .get(offset..)
            .and_then(|it| it.strip_prefix(&other.after));
        self.edit.span.contains(other.span) && rest.is_some_and(|it| !it.starts_with('='))
    }
}

impl<'f, 'a> Finder<'f, 'a> {
    pub fn new(
        reader: &'f mut Reader<'a>,
        callee: Callee<'a>,
        hazards: &'f Hazards,
        words: &'f FxHashSet<&'f str>,
    ) -> Self {
        let (mut flow, mut own_hazards) = (Flow::new(reader, callee), Hazards::default());
        Finder {
            destroys: own_hazards.add(&mut flow),
            module: callee.frame.module,
            relevance: Relevance::of(&mut flow),
            answers: results(callee.function).iter().map(|it| it.span).collect(),
            flow,
            words,
            found: Vec::new(),
            hazards,
            own_hazards,
        }
    }

    pub fn candidates(mut self, watched: &Watched) -> Vec<Candidate> {
        let (function, unobserved) = (self.flow.callee().function, &watched.unobserved);
        let answers = !results(function).into_iter().all(is_empty);
        if !is_incidental_function(&function.name, answers) {
            self.visit(&function.body, Context::default());
            self.emptied();
            self.wrong_answer(watched);
        }
        let is_unobserved = |name: &str| unobserved.iter().any(|it| it == name);
        let parts = if unobserved.is_empty() {
            Vec::new()
        } else {
            self.flow.parts()
        };
        for part in parts.iter().filter(|it| {
            it.name.is_some_and(is_unobserved) && std::ptr::eq(it.site.module, self.module)
        }) {
            let spoils = |it: &&mut Candidate| match it.kind {
                BugKind::WrongPart => part.site.span.contains(it.edit.span),
                kind => kind == BugKind::LostEffect && it.edit.span.contains(part.site.span),
            };
            self.found
                .iter_mut()
                .filter(spoils)
                .for_each(|it| it.likelihood = Likelihood::Foreseen);
        }
        self.found
    }

    pub fn text(&self, span: Span) -> &'a str {
        self.module.source.slice(span)
    }

    pub fn add(
        &mut self,
        kind: BugKind,
        likelihood: Likelihood,
        (span, after): (Span, String),
        form: Form,
        description: String,
    ) {
        let function = self.flow.callee().function;
        let may_guard = self.destroys && matches!(form, Form::Condition | Form::Statement);
        let form = if self.module.is_constant_function(function) {
            Form::Fixed
        } else {
            form
        };
        if !may_guard && !self.is_hazardous(span) && after != self.text(span) {
            let edit = Edit {
                span,
                after,
                form,
                body: function.body.span,
            };
            self.found
                .push(Candidate::new(kind, likelihood, edit, description));
        }
    }

    pub fn is_hazardous(&self, span: Span) -> bool {
        self.hazards.touch(self.module, span) || self.own_hazards.touch(self.module, span)
    }

    fn is_constructor(&self) -> bool {
        let Callee {
            function, class, ..
        } = self.flow.callee();
        let role = self
            .flow
            .reader
            .vocabulary
            .role(Position::Definition, &function.name);
        // Java's has a name that no source can spell.
        function.name == "<init>"
            || class.is_some()
                && role == ClassRole::Constructor
                && !self.module.language.semantics().builds_by_functions
    }

    fn emptied(&mut self) {
        let function = self.flow.callee().function;
        let Some(answer) = self
            .module
            .empty_answer(function)
            .filter(|_| !self.is_constructor())
        else {
            return;
        };
        let is_empty = |code: &Expr| is_empty(code) || self.text(code.span) == answer;
        let answers = !answer.is_empty() && !results(function).into_iter().all(is_empty);
        let acts = function.body.any(|part| match &part.kind {
            // A `close` that closes nothing is a leak.
            Kind::Discard(inner) => {
                self.is_effect(inner) || is_upkeep(&function.name) && !chain_is_incidental(inner)
            }
            Kind::Bind(bind) => self.is_write(bind, part.span),
            kind => matches!(kind, Kind::Raise(_) | Kind::Assert(_)),
        });
        // A function that deletes does no harm by doing nothing, but one that it asks may.
        let mut destroys = false;
        function.body.walk(&mut |part| {
            destroys |= matches!(&part.kind, Kind::Call(call) if matches!(meaning(self.module, call), Some(Term::Destroy | Term::Spawn)));
            true
        });
        let is_safe = destroys || !self.hazards.touch(self.module, function.body.span);
        let Some(mut edit) = self
            .module
            .emptied(function, &answer)
            .filter(|_| is_safe && (answers || acts))
        else {
            return;
        };
        if self.module.is_constant_function(function) {
            edit.form = Form::Fixed;
        }
        let description = match answers {
            true => format!("it does nothing and gives {}", quote(&answer)),
            false => "it does nothing".to_owned(),
        };
        self.found.push(Candidate::new(
            BugKind::Emptied,
            Likelihood::Likely,
            edit,
            description,
        ));
    }

    pub fn visit(&mut self, code: &'a Expr, outer: Context) {
        let mut context = Context {
            is_answer: outer.is_answer || self.answers.contains(&code.span),
            ..outer
        };
        let whole = Some(code.span).filter(|&it| self.module.stands_apart(it));
        match &code.kind {
            Kind::Class(_) | Kind::Matches(_) | Kind::Raise(_) | Kind::Assert(_) => return,
            Kind::Call(call)
                if self.is_aside(code) || meaning(self.module, call) == Some(Term::Message) =>
            {
                return;
            }
            Kind::Function(function) if is_incidental(&function.name) => return,
            Kind::Function(function) => {
                return self.visit(
                    &function.body,
                    Context {
                        statement: outer.statement,
                        ..Context::default()
                    },
                );
            }
            Kind::Block(block) => {
                for statement in &block.statements {
                    self.lost_effect(statement);
                    self.visit(statement, Context::default());
                }
                return;
            }
            Kind::Branch(branch) => return self.branch(branch, code.span, context),
            Kind::Loop(repeat) if repeat.item.is_none() => {
                return self.visit(&repeat.body, Context::default());
            }
            Kind::Bind(bind) => {
                return self.bind(
                    bind,
                    code,
                    Context {
                        statement: whole.filter(|_| bind.mode == BindMode::Assign),
                        ..context
                    },
                );
            }
            Kind::Discard(inner) => {
                let parts = Context {
                    statement: whole,
                    matters: self.is_effect(inner),
                    ..Context::default()
                };
                // A switch at the start of a statement could join it to the line above.
                return match (unwrapped(inner), &inner.kind) {
                    (
                        call @ Expr {
                            kind: Kind::Call(_),
                            ..
                        },
                        _,
                    ) => self.visit_arguments(call, parts),
                    (_, Kind::Branch(_) | Kind::Block(_) | Kind::Loop(_) | Kind::Bind(_))
                        if self.module.language.semantics().is_statically_typed =>
                    {
                        self.visit(inner, parts)
                    }
                    _ => {}
                };
            }
            Kind::Return(_) => context.statement = whole,
            Kind::Op(operator, sides) if nudged(*operator).is_some() => {
                self.boundary(code, *operator, sides, context)
            }
            _ => {}
        }
        if context.matters || self.relevance.touches(code.span) {
            self.wrong_parts(code, context);
        }
        code.for_each_part(&mut |part| self.visit(part, context));
    }

    fn visit_arguments(&mut self, code: &'a Expr, context: Context) {
        let Kind::Call(call) = &code.kind else { return };
        if !self.is_aside(code) && !matches!(meaning(self.module, call), Some(Term::Message)) {
            self.wrong_arguments(call, context);
            call.arguments
                .iter()
                .for_each(|it| self.visit(&it.value, context));
        }
    }

    /// A call that logs, sleeps or makes an error, whose arguments are only wording.
    fn is_aside(&self, call: &Expr) -> bool {
        chain_is_incidental(call)
            || call
                .as_decorator()
                .0
                .last_name()
                .is_some_and(naming::is_error)
    }

    fn bind(&mut self, bind: &'a Bind, code: &'a Expr, context: Context) {
        let Some(value) = bind
            .value
            .as_ref()
            .filter(|_| !bind.is_constant && !chain_is_incidental(&bind.target))
        else {
            return;
        };
        let context = Context {
            matters: self.is_write(bind, code.span),
            ..context
        };
        match update(bind) {
            Some(amount) => self.visit(amount, context),
            None => self.visit(value, context),
        }
    }

    fn is_effect(&self, code: &Expr) -> bool {
        let call = unwrapped(code);
        let Kind::Call(inner) = &call.kind else {
            return false;
        };
        let name = inner.callee.last_name().unwrap_or_default();
        let word = inner.macro_input.and_then(|_| {
            self.flow
                .reader
                .vocabulary
                .role(Position::Macro, name.trim_end_matches('!'))
        });
        let is_wording = matches!(meaning(self.module, inner), Some(Term::Message));
        !(chain_is_incidental(call)
            || is_upkeep(name)
            || is_wording
            || word == CheckRole::Check
            || inner.callee.is_parent())
    }

    fn is_write(&self, bind: &Bind, code: Span) -> bool {
        let mut writes = self.flow.summary().writes.iter();
        !chain_is_incidental(&bind.target)
            && bind.function().is_none()
            && writes.any(|it| it.code.span.start == code.start)
    }

    fn lost_effect(&mut self, statement: &'a Expr) {
        let span = statement.span;
        let (name, what) = match &statement.kind {
            Kind::Discard(inner) if self.is_effect(inner) => {
                (unwrapped(inner).as_decorator().0, "call")
            }
            // A final field has to be set.
            Kind::Bind(_) if self.is_constructor() => return,
            Kind::Bind(bind) if self.is_write(bind, span) => (&bind.target, "write"),
            Kind::Bind(bind)
                if let Some(amount) = update(bind)
                && self.relevance.touches(span)
                && !chain_is_incidental(&bind.target)
                // Without `at += 1` a loop would only hang.
                && !matches!(amount.kind, Kind::Number(1.0)) =>
            {
                (&bind.target, "write")
            }
            _ => return,
        };
        let is_named = self
            .module
            .words(name.span)
            .filter(|it| !matches!(*it, "self" | "this"))
            .any(|it| self.words.contains(it));
        let likelihood = if is_named {
            Likelihood::Possible
        } else {
            Likelihood::Likely
        };
        if self.module.stands_apart(span) {
            let description = format!("the {what} {} is gone", quote(self.text(span)));
            self.add(
                BugKind::LostEffect,
                likelihood,
                (span, self.module.without(span)),
                Form::Statement,
                description,
            );
        }
    }

    fn branch(&mut self, branch: &'a Branch, span: Span, context: Context) {
        let bodies = || branch.arms.iter().map(|it| &it.1).chain(&branch.otherwise);
        let matters = context.matters
            || context.is_answer
            || bodies().any(|it| {
                leaves(it)
                    || it.any(
                        |part| matches!(&part.kind, Kind::Discard(call) if self.is_effect(call)),
                    )
            })
            || self.relevance.touches(span)
                && bodies().any(|it| {
                    self.relevance.touches(it.span) || !matches!(it.kind, Kind::Block(_))
                });
        for (condition, body) in &branch.arms {
            if condition.any(chain_is_incidental) {
                continue;
            }
            if matters
                && !binds(condition)
                && !matches!(
                    condition.kind,
                    Kind::Bool(_) | Kind::Nothing | Kind::Unknown(_)
                )
            {
                self.condition(condition, body, branch);
            }
            self.arm(body, context);
        }
        branch.otherwise.iter().for_each(|it| self.arm(it, context));
    }

    fn arm(&mut self, body: &'a Expr, context: Context) {
        let known = self.found.len();
        self.visit(
            body,
            Context {
                is_condition: false,
                ..context
            },
        );
        self.found[known..]
            .iter_mut()
            .for_each(|it| it.is_conditional = true);
    }

    fn condition(&mut self, condition: &'a Expr, body: &'a Expr, branch: &'a Branch) {
        let (module, span) = (self.module, condition.span);
        let quoted = quote(module.bare_condition(span));
        if passes_an_error_on(condition) {
            return;
        }
        let refuses = self
            .flow
            .summary()
            .exits
            .iter()
            .any(|it| it.condition.is_some_and(|it| it.span == span) && !it.is_handled);
        if leaves(body)
            && (refuses || branch.otherwise.is_none())
            && !is_shortcut(module, condition, body)
        {
            // A test that names a word of the refusal may well expect it.
            let mut words = module
                .words(body.span)
                .filter(|it| it.len() > 6 && !naming::is_error(it));
            let likelihood = if refuses && !words.any(|it| self.words.contains(it)) {
                Likelihood::Likely
            } else {
                Likelihood::Possible
            };
            let description = format!("the guard {quoted} never holds");
            self.add(
                BugKind::LostGuard,
                likelihood,
                (span, module.overridden(span, false)),
                Form::Condition,
                description,
            );
        }
        // One of several conditions is the one that a test most easily leaves out.
        if let Kind::Op(joint @ (Operator::And | Operator::Or), parts) = &condition.kind
            && let Some(last) = parts.last().filter(|it| it.span != span)
            && (*joint == Operator::And || leaves(body))
            && !is_shortcut(module, last, body)
        {
            let head = self.text(Span {
                end: last.span.start,
                ..span
            });
            let (part, tail) = (
                module.overridden(last.span, *joint == Operator::And),
                self.text(Span {
                    start: last.span.end,
                    ..span
                }),
            );
            let description = format!("{} is left out of {quoted}", quote(self.text(last.span)));
            self.add(
                BugKind::LostGuard,
                Likelihood::Possible,
                (span, format!("{head}({part}){tail}")),
                Form::Condition,
                description,
            );
        }
        let likelihood = if leaves(body) {
            Likelihood::Unlikely
        } else {
            Likelihood::Possible
        };
        self.add(
            BugKind::Swapped,
            likelihood,
            (span, module.negated(condition)),
            Form::Condition,
            format!("{quoted} is turned round"),
        );
        let known = self.found.len();
        self.visit(
            condition,
            Context {
                matters: true,
                is_condition: true,
                ..Context::default()
            },
        );
        if is_clamp(module, condition, body, branch) {
            self.found.truncate(known);
        }
    }

    fn boundary(&mut self, code: &Expr, operator: Operator, sides: &[Expr], context: Context) {
        let (Some(other), [left, right], true) = (
            nudged(operator),
            sides,
            context.matters || self.relevance.touches(code.span),
        ) else {
            return;
        };
        let is_limit = |side: &&Expr| {
            matches!(side.kind, Kind::Number(_))
                || side.last_name().is_some_and(naming::is_constant)
        };
        let limit = sides.iter().find(is_limit);
        // No test can stand on the very instant.
        let is_time = |word: compact_str::CompactString| {
            [
                "now",
                "time",
                "timestamp",
                "deadline",
                "expires",
                "expiry",
                "age",
                "seconds",
                "duration",
                "random",
            ]
            .contains(&word.as_str())
        };
        let quoted = quote(self.text(Span {
            start: left.span.start,
            end: right.span.end,
        }));
        let (span, after, likelihood, description) = match limit.map(|it| (it.span, &it.kind)) {
            Some((span, &Kind::Number(limit)))
                if limit >= 1000.0
                    && limit % 1000.0 == 0.0
                    && limit < 1e9
                    && !self.text(span).contains('.') =>
            {
                let lower = (limit / 3.0 * 2.0).floor().to_string();
                (
                    span,
                    lower.clone(),
                    Likelihood::Likely,
                    format!("the limit in {quoted} becomes {lower}"),
                )
            }
            _ if self
                .module
                .words(code.span)
                .flat_map(naming::words)
                .any(is_time) =>
            {
                return;
            }
            // No test can stand on `1e-9`.
            Some((_, &Kind::Number(limit))) if limit != 0.0 && limit.abs() < 0.01 => return,
            // `len(items) > 0` asks only whether there are any, and `a < b` mostly sorts or walks.
            Some((_, Kind::Number(0.0)))
                if self
                    .module
                    .words(code.span)
                    .any(|it| ["len", "length", "size", "count"].contains(&it)) =>
            {
                return;
            }
            None if !self
                .module
                .words(code.span)
                .flat_map(naming::words)
                .any(|it| {
                    ["max", "min", "limit", "threshold", "budget"].contains(&it.as_str())
                }) =>
            {
                return;
            }
            _ => {
                let gap = Span {
                    start: left.span.end,
                    end: right.span.start,
                };
                let Some(sign) = self.module.replaceable(code.span, gap, [operator, other]) else {
                    return;
                };
                let is_zero = matches!(
                    limit,
                    Some(Expr {
                        kind: Kind::Number(0.0),
                        ..
                    })
                );
                let description = format!(
                    "`{}` becomes `{}` in {quoted}",
                    operator.sign(),
                    other.sign()
                );
                (
                    sign,
                    other.sign().to_owned(),
                    if is_zero {
                        Likelihood::Possible
                    } else {
                        Likelihood::Likely
                    },
                    description,
                )
            }
        };
        let after = self.replaced(code.span, span, &after);
        self.add(
            BugKind::Boundary,
            likelihood,
            (code.span, after),
            Form::Condition,
            description,
        );
    }

    /// Some code, with other text in the place of one part.
    pub fn replaced(&self, whole: Span, part: Span, text: &str) -> String {
        let (head, tail) = (
            Span {
                end: part.start,
                ..whole
            },
            Span {
                start: part.end,
                ..whole
            },
        );
        [self.text(head), text, self.text(tail)].concat()
    }
}

/// What `total += amount` adds.
fn update(bind: &Bind) -> Option<&Expr> {
    match &bind.value.as_ref()?.kind {
        Kind::Op(_, sides)
            if let [target, amount] = &sides[..]
                && target.span == bind.target.span =>
        {
            Some(amount)
        }
        _ => None,
    }
}

/// The call in `await call()`, `call()?` or `_ = call()`.
fn unwrapped(code: &Expr) -> &Expr {
    match &code.kind {
        Kind::Await(inner) => unwrapped(inner),
        Kind::Op(Operator::Unwrap | Operator::Cast, operands) if let [inner] = &operands[..] => {
            unwrapped(inner)
        }
        _ => code,
    }
}

/// The last thing that a body does.
fn ending(body: &Expr) -> &Expr {
    match &body.kind {
        Kind::Block(block) => block.statements.last().map_or(body, ending),
        Kind::Discard(inner) => ending(inner),
        _ => body,
    }
}

/// Whether a body ends by leaving its function or its round of a loop.
fn leaves(body: &Expr) -> bool {
    match &ending(body).kind {
        Kind::Call(call) => call
            .callee
            .last_name()
            .is_some_and(|it| matches!(it.trim_end_matches('!'), "bail" | "panic")),
        kind => matches!(kind, Kind::Return(_) | Kind::Raise(_) | Kind::Jump),
    }
}

fn is_empty(code: &Expr) -> bool {
    match &code.kind {
        Kind::Nothing | Kind::Null | Kind::Bool(false) | Kind::Number(0.0) => true,
        Kind::Text(text) => text.is_empty(),
        Kind::List(items) => items.iter().all(is_empty),
        Kind::Record(record) => record.entries.is_empty(),
        // `Ok(())` or `Vec::new()`
        Kind::Call(call) => {
            matches!(call.callee.last_name(), Some("Ok" | "new"))
                && call.arguments.iter().all(|it| is_empty(&it.value))
        }
        _ => false,
    }
}

/// Go's `if err != nil`, which follows every call.
fn passes_an_error_on(condition: &Expr) -> bool {
    matches!(&condition.kind, Kind::Op(Operator::NotEqual, sides)
        if matches!(&sides[..], [held, none] if held.last_name() == Some("err") && matches!(none.kind, Kind::Null)))
}

/// `if not items: return []` only spares work that would come to the same.
fn is_shortcut(module: &Module, condition: &Expr, body: &Expr) -> bool {
    let is_falsy = matches!(&condition.kind, Kind::Op(Operator::Not, parts) if matches!(parts[..], [Expr { kind: Kind::Name(_) | Kind::Member(_), .. }]));
    let asks_for_size = module
        .words(condition.span)
        .any(|it| ["len", "length", "size", "is_empty", "isEmpty"].contains(&it));
    let asks_for_none =
        asks_for_size && !condition.any(|it| matches!(it.kind, Kind::Number(size) if size != 0.0));
    // `if "%" not in text: return text` and `if start == end: return ""` are fast paths too.
    let is_asked_about =
        |answer: &Expr| matches!(&answer.kind, Kind::Name(name) if condition.named(name).is_some());
    let compares_two = matches!(&condition.kind, Kind::Op(Operator::Equal, sides) if sides.iter().all(|it| matches!(it.kind, Kind::Name(_))));
    match &ending(body).kind {
        Kind::Return(answer)
            if is_asked_about(answer) && !condition.any(|it| matches!(it.kind, Kind::Null)) =>
        {
            true
        }
        Kind::Return(answer) if compares_two => {
            is_empty(answer) || matches!(answer.kind, Kind::Bool(true))
        }
        Kind::Return(answer) if asks_for_none => {
            is_empty(answer) || matches!(answer.kind, Kind::Name(_))
        }
        Kind::Return(answer) => {
            is_falsy && is_empty(answer) && !matches!(answer.kind, Kind::Null | Kind::Bool(_))
        }
        kind => asks_for_none && matches!(kind, Kind::Jump),
    }
}

/// In `if n > peak: peak = n`, or `if used > made: return 0`, both ways agree where the sides are equal.
fn is_clamp(module: &Module, condition: &Expr, body: &Expr, branch: &Branch) -> bool {
    let Kind::Op(operator, sides) = &condition.kind else {
        return false;
    };
    let is_side = |code: &Expr| {
        sides
            .iter()
            .any(|it| module.source.slice(it.span) == module.source.slice(code.span))
    };
    let gives_a_side = |body: &Expr| {
        body.any(|part| matches!(&part.kind, Kind::Bind(bind) if is_side(&bind.target) && bind.value.as_ref().is_some_and(|it| it.any(is_side))))
            || match &ending(body).kind {
                Kind::Return(answer) => is_side(answer),
                _ => is_side(ending(body)),
            }
    };
    nudged(*operator).is_some()
        && (gives_a_side(body) || branch.otherwise.as_ref().is_some_and(gives_a_side))
}
