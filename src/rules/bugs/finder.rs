//! Goes through one function, and hands each statement, condition and value to the file that knows its bugs.

use rustc_hash::FxHashSet;

use super::effects::{unwrapped, update};
use super::hazards::Hazards;
use super::idle::is_prefilter;
use super::relevance::{Relevance, chain_is_incidental, is_aside, is_incidental, meaning};
use crate::base::ids::BugKind;
use crate::base::source::Span;
use crate::eval::Reader;
use crate::lang::ir::{Bind, BindMode, Expr, Kind, Module, Operator, results};
use crate::lang::switch::{Edit, Form};
use crate::lang::vocabulary::terms::Term;
use crate::lang::wrong::Shape;
use crate::model::functions::{Callee, Flow};
use crate::rules::functions::Watched;

/// How likely a bug is to survive, and to matter if it does. The best comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Likelihood {
    /// No test meets its case, or observes the part that it spoils.
    Foreseen,
    Likely,
    /// Only an unusual input shows it, which may never come.
    Corner,
    Possible,
    Unlikely,
    /// Any test that looks at the answer notices.
    Remote,
    /// It is not worth a run, and serves only to show that no test takes its branch.
    Reserve,
}

pub struct Candidate {
    pub kind: BugKind,
    pub likelihood: Likelihood,
    /// The innermost branch, handler or callback that holds it, which fewer tests run.
    pub arm: Option<Span>,
    /// How many of those there are.
    pub depth: usize,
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
    /// Comparisons whose exact limit decides nothing.
    pub idle: Vec<Span>,
    /// Operands that count only as true or false. Any other `a > b` may be an array, in Python.
    pub truths: Vec<Span>,
    /// Around the code that is being visited.
    pub is_in_while: bool,
    hazards: &'f Hazards,
    own_hazards: Hazards,
    /// It deletes or kills, so any of its conditions and calls may be a guard of that.
    destroys: bool,
    pub answers: Vec<Span>,
}

impl Candidate {
    pub fn new(kind: BugKind, likelihood: Likelihood, edit: Edit, description: String) -> Self {
        Candidate {
            kind,
            likelihood,
            arm: None,
            depth: 0,
            edit,
            description,
        }
    }

    /// Whether it takes a particular input to show it, which a helper's callers may never give.
    pub fn is_subtle(&self) -> bool {
        matches!(self.kind, BugKind::Boundary | BugKind::LostGuard)
            || self.likelihood == Likelihood::Corner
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
            idle: Vec::new(),
            truths: Vec::new(),
            is_in_while: false,
            hazards,
            own_hazards,
        }
    }

    pub fn candidates(mut self, watched: &Watched) -> Vec<Candidate> {
        let (function, unobserved) = (self.flow.callee().function, &watched.unobserved);
        self.visit(&function.body, Context::default());
        self.emptied();
        self.wrong_answer(watched);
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

    pub fn between(&self, start: u32, end: u32) -> &'a str {
        self.text(Span { start, end })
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
        let may_guard = self.destroys && matches!(form, Form::Condition(_) | Form::Statement);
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

    /// Changes the function as a whole. One that deletes does no harm by doing nothing, but one that it asks may.
    pub fn add_opening(&mut self, mut edit: Edit, description: String) {
        let function = self.flow.callee().function;
        let mut destroys = false;
        function.body.walk(&mut |part| {
            destroys |= matches!(&part.kind, Kind::Call(call) if matches!(meaning(self.module, &call.callee), Some(Term::Destroy | Term::Spawn)));
            true
        });
        if self.module.is_constant_function(function) {
            edit.form = Form::Fixed;
        }
        if destroys || !self.hazards.touch(self.module, function.body.span) {
            let found = Candidate::new(BugKind::Emptied, Likelihood::Likely, edit, description);
            self.found.push(found);
        }
    }

    pub fn is_hazardous(&self, span: Span) -> bool {
        self.hazards.touch(self.module, span) || self.own_hazards.touch(self.module, span)
    }

    pub fn visit(&mut self, code: &'a Expr, outer: Context) {
        let mut context = Context {
            is_answer: outer.is_answer || self.answers.contains(&code.span),
            ..outer
        };
        let whole = Some(code.span).filter(|&it| self.module.stands_apart(it));
        match &code.kind {
            Kind::Class(_) | Kind::Matches(_) | Kind::Raise(_) | Kind::Assert(_) => return,
            Kind::Call(_) if is_aside(self.module, code) => return,
            Kind::Function(function) if is_incidental(&function.name) => return,
            Kind::Function(function) => {
                let (known, statement) = (self.found.len(), outer.statement);
                self.idle_callback(function);
                self.visit(
                    &function.body,
                    Context {
                        statement,
                        ..Context::default()
                    },
                );
                return self.close_arm(known, function.body.span);
            }
            Kind::Try(attempt) => {
                let own = [&attempt.body]
                    .into_iter()
                    .chain(&attempt.otherwise)
                    .chain(&attempt.finally);
                own.for_each(|it| self.visit(it, context));
                for handler in &attempt.handlers {
                    self.arm(&handler.body, context, !self.is_typed());
                }
                return;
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
                let outer = std::mem::replace(&mut self.is_in_while, true);
                self.visit(&repeat.body, Context::default());
                self.is_in_while = outer;
                return;
            }
            Kind::Bind(bind) => {
                context.statement = whole.filter(|_| bind.mode == BindMode::Assign);
                return self.bind(bind, code, context);
            }
            Kind::Discard(inner) => {
                let parts = Context {
                    statement: whole,
                    matters: self.is_effect(inner),
                    ..Context::default()
                };
                // A switch at the start of a statement could join it to the line above.
                return match &inner.kind {
                    _ if matches!(unwrapped(inner).kind, Kind::Call(_)) => {
                        self.visit_arguments(unwrapped(inner), parts)
                    }
                    Kind::Branch(_) | Kind::Block(_) | Kind::Loop(_) | Kind::Bind(_)
                        if self.is_typed() =>
                    {
                        self.visit(inner, parts)
                    }
                    _ => {}
                };
            }
            Kind::Return(_) => context.statement = whole,
            Kind::Op(Operator::And | Operator::Or, parts) => {
                // `return given or usual` is no condition.
                let is_test =
                    |it: &'a Expr| self.is_typed() || self.shape(it, 0) == Some(Shape::Truth);
                if self.answers.contains(&code.span) && parts.last().is_some_and(is_test) {
                    self.lost_operands(code, code, Likelihood::Possible);
                }
                let each = parts
                    .iter()
                    .filter(|it| is_prefilter(self.module, it, code));
                self.idle.extend(each.map(|it| it.span));
            }
            _ => {}
        }
        self.lost_answer(code, context);
        if context.matters || context.is_answer || self.relevance.touches(code.span) {
            self.boundary(code);
            self.wrong_parts(code, context);
        }
        code.for_each_part(&mut |part| self.visit(part, context));
    }

    /// `may_go_on` says that the code still builds if this arm does not leave.
    pub fn arm(&mut self, body: &'a Expr, mut context: Context, may_go_on: bool) {
        let known = self.found.len();
        context.is_condition = false;
        self.visit(body, context);
        if may_go_on {
            self.lost_exit(body);
        }
        self.close_arm(known, body.span);
    }

    pub fn close_arm(&mut self, known: usize, arm: Span) {
        for found in &mut self.found[known..] {
            found.arm.get_or_insert(arm);
            found.depth += 1;
        }
    }

    pub fn is_typed(&self) -> bool {
        self.module.language.semantics().is_statically_typed
    }

    fn visit_arguments(&mut self, code: &'a Expr, context: Context) {
        let Kind::Call(call) = &code.kind else { return };
        if !is_aside(self.module, code) {
            self.wrong_arguments(call, context);
            call.arguments
                .iter()
                .for_each(|it| self.visit(&it.value, context));
        }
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
        if context.matters && self.is_constructor() {
            self.lost_value(bind.target.last_name(), value, None, context);
        }
        self.visit(update(bind).unwrap_or(value), context);
    }

    /// Some code, with other text in the place of one part.
    pub fn replaced(&self, whole: Span, part: Span, text: &str) -> String {
        [
            self.between(whole.start, part.start),
            text,
            self.between(part.end, whole.end),
        ]
        .concat()
    }
}
