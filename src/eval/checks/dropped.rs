//! Checks whose failure never reaches the runner: code that is not run, as in `items.map(check)` with
//! a lazy `map`, or whose outcome is lost, as in `thread::spawn(check);` with no `join().unwrap()`.

use std::ops::Range;

use crate::eval::names::is_item_or_alias;
use crate::eval::value::{Form, Frame, V};
use crate::eval::{Evaluator, Fate};
use crate::lang::ir::{Call, Expr, Function, Kind, Nuance, Operator};
use crate::lang::vocabulary::{LibraryRole, Position, Relation, Role, TimingRole};

/// Checks that fail into a value, such as the handle of a thread.
pub struct Task<'a> {
    outcome: V<'a>,
    checks: Range<usize>,
    /// How many calls had been made when it was started.
    calls: usize,
    is_dropped: bool,
}

/// How far a trace had come before some expression.
#[derive(Clone, Copy)]
pub(in crate::eval) struct Progress {
    checks: usize,
    entered: usize,
    calls: usize,
    tick: u32,
}

impl<'a> Evaluator<'a> {
    pub(in crate::eval) fn progress(&self) -> Progress {
        Progress {
            checks: self.trace.checks.len(),
            entered: self.trace.entered.len(),
            calls: self.trace.calls.len(),
            tick: self.tick,
        }
    }

    /// Whether a handler that began at `before` has checked something, or told anything but a log of
    /// the failure: `done(error)`, `failures.add(error)`.
    pub(in crate::eval) fn hands_failure_on(&self, before: Progress) -> bool {
        let keeps_quiet = |call: V<'a>| match call.form {
            Form::Call {
                callee,
                arguments,
                role,
                ..
            } => {
                let timing = call
                    .outside_root()
                    .and_then(|it| self.vocabulary.role(Position::Timing, it));
                // `connection.close()` and `error.getMessage()` tell nothing.
                timing == LibraryRole::Inert
                    || role.is_some()
                    || arguments.is_empty() && callee.receiver().is_some()
            }
            _ => false,
        };
        let calls = self.trace.calls.iter().skip(before.calls);
        let quiet = calls.filter(|it| keeps_quiet(it.call)).count();
        self.trace.checks.len() != before.checks
            || self.trace.entered.len() != before.entered
            || (self.tick - before.tick) as usize > quiet
    }

    pub(in crate::eval) fn lose_checks(&mut self, checks: Range<usize>, fate: Fate) {
        let lost = self.trace.checks.get_mut(checks).unwrap_or_default();
        lost.iter_mut().for_each(|check| check.fate = fate);
    }

    pub(in crate::eval) fn timing(&self, callee: &Expr) -> Option<Role> {
        self.vocabulary.role(Position::Timing, callee.last_name()?)
    }

    /// Gives the value of a call, marked as the outcome of a task if the call started one.
    pub(in crate::eval) fn notice_task(
        &mut self,
        call: &'a Call,
        before: Progress,
        value: V<'a>,
        frame: &'a Frame<'a>,
    ) -> V<'a> {
        use TimingRole::*;
        let checks = before.checks..self.trace.checks.len();
        if checks.is_empty() {
            return value;
        }
        let mut role = self.timing(&call.callee);
        // Only its full name tells `tokio::spawn` from a `spawn` of the project.
        if matches!(role, Some(Role::Timing(Detaches | Swallows))) {
            let callee = is_item_or_alias(&call.callee).then(|| self.eval(&call.callee, frame));
            let name = callee.and_then(|callee| callee.external_name());
            role = name.and_then(|name| self.vocabulary.role(Position::Timing, name));
        }
        match role {
            Some(Role::Timing(Detaches)) => {
                let outcome =
                    self.holding(Form::Op(Operator::Cast, self.slice(&[value])), value.site);
                self.leftovers.tasks.push(Task {
                    outcome,
                    checks,
                    calls: self.trace.calls.len(),
                    is_dropped: false,
                });
                return outcome;
            }
            Some(Role::Timing(Swallows))
                if !call.arguments.iter().any(|it| has_handler(&it.value)) =>
            {
                self.lose_checks(checks, Fate::Swallowed)
            }
            Some(Role::Library(LibraryRole::Catch))
                if call.arguments.iter().all(|it| does_nothing(&it.value)) =>
            {
                self.lose_checks(checks, Fate::Swallowed)
            }
            _ => {}
        }
        value
    }

    /// Nothing will look at the value of this expression.
    pub(in crate::eval) fn notice_dropped(
        &mut self,
        expr: &'a Expr,
        before: Progress,
        value: V<'a>,
    ) {
        let mut outcome = value;
        while !self.leftovers.tasks.is_empty() {
            let mut tasks = self.leftovers.tasks.iter_mut().rev().take(64);
            if let Some(task) = tasks.find(|task| std::ptr::eq(task.outcome, outcome)) {
                task.is_dropped = true;
                break;
            }
            outcome = match outcome.form {
                Form::Op(Operator::Cast, &[inner]) | Form::Changed(inner) => inner,
                Form::Call { callee, .. }
                    if self.only_waits(outcome)
                        && let Some(owner) = callee.receiver() =>
                {
                    owner
                }
                _ => break,
            };
        }
        let checks = before.checks..self.trace.checks.len();
        if !checks.is_empty() && self.is_lazy(expr, before) {
            self.lose_checks(checks, Fate::Unreachable);
        } else if !checks.is_empty() && self.finds_only_a_promise(expr, before) {
            self.lose_checks(checks, Fate::Inert);
        }
    }

    /// `expect(screen.findByText("Saved")).toBeTruthy()`, with no `await`.
    fn finds_only_a_promise(&self, statement: &Expr, before: Progress) -> bool {
        let (mut link, mut relation) = (statement.as_decorator().0, None);
        while let Kind::Member(member) = &link.kind
            && let Some(word) = self.vocabulary.word(Position::Matcher, &member.1)
            && word.role != LibraryRole::Transparent
        {
            (link, relation) = (&member.0, relation.or(word.relation));
        }
        let is_pending = |it: &Expr| matches!(&it.kind, Kind::Call(call) if self.timing(&call.callee) == TimingRole::Pending);
        matches!(relation, Some(Relation::Truthy | Relation::Exists))
            && matches!(link.as_decorator().1, [subject] if is_pending(&subject.value))
            && (self.trace.calls.iter().skip(before.calls))
                .all(|it| it.call.outside_root().is_some())
    }

    fn only_waits(&self, call: V<'a>) -> bool {
        (call.name())
            .is_some_and(|name| self.vocabulary.role(Position::Timing, name) == TimingRole::Joins)
    }

    /// Whether an expression does nothing until its value is awaited or iterated.
    fn is_lazy(&self, expr: &'a Expr, before: Progress) -> bool {
        match &expr.kind {
            Kind::Op(Operator::Cast, inner) => inner.iter().all(|it| self.is_lazy(it, before)),
            Kind::Op(Operator::Lazy, _) => true,
            Kind::Block(_) => expr.nuance == Nuance::Async,
            Kind::Call(call) => {
                // In `asyncio.run(run())`, it is the inner call that enters the helper.
                let name = call.callee.last_name();
                let is_namesake = |it: &Expr| matches!(&it.kind, Kind::Call(inner) if inner.callee.last_name() == name);
                let is_inner = call.arguments.iter().any(|it| it.value.any(is_namesake));
                let is_called = |function: &&&Function| name == Some(&function.name) && !is_inner;
                let mut entered = self.trace.entered.iter().skip(before.entered);
                match entered.find(is_called) {
                    Some(helper) => {
                        helper.decorators.is_empty() && self.waits_to_start(helper, before)
                    }
                    None => self.is_iterator(expr),
                }
            }
            _ => false,
        }
    }

    fn waits_to_start(&self, helper: &Function, before: Progress) -> bool {
        let has_checks = (self.trace.checks.iter().skip(before.checks))
            .any(|it| helper.span.contains(it.site.span));
        has_checks && helper.is_async && !self.semantics.async_starts_at_once
            || helper.body.any(|part| matches!(part.kind, Kind::Yield(_)))
    }

    fn is_iterator(&self, expr: &Expr) -> bool {
        use TimingRole::*;
        let Kind::Call(call) = &expr.kind else {
            return matches!(expr.kind, Kind::Op(Operator::Range, _));
        };
        match (self.timing(&call.callee), &call.callee.kind) {
            (Some(Role::Timing(Iterates)), Kind::Member(_)) => call.arguments.is_empty(),
            (Some(Role::Timing(Iterates)), Kind::Name(_)) => true,
            (Some(Role::Timing(Adapts)), Kind::Member(member)) => self.is_iterator(&member.0),
            _ => false,
        }
    }

    /// A task that fails may still break the code that talks to it, so only one after which the
    /// test calls nothing is known to fail in silence.
    pub fn lose_dropped_tasks(&mut self) {
        for task in std::mem::take(&mut self.leftovers.tasks) {
            let mut later = self.trace.calls.iter().skip(task.calls);
            if task.is_dropped && later.all(|each| each.in_setup || self.only_waits(each.call)) {
                self.lose_checks(task.checks, Fate::Swallowed);
            }
        }
    }
}

/// A `catch` in the function of `new Thread(..)` may keep the failure for the test.
fn has_handler(task: &Expr) -> bool {
    let catches = |part: &Expr| matches!(&part.kind, Kind::Try(it) if !it.handlers.is_empty());
    matches!(&task.kind, Kind::Function(function) if function.body.any(catches))
}

fn does_nothing(handler: &Expr) -> bool {
    let acts = |part: &Expr| {
        matches!(
            part.kind,
            Kind::Call(_) | Kind::Raise(_) | Kind::Bind(_) | Kind::Name(_)
        )
    };
    matches!(&handler.kind, Kind::Function(function) if !function.body.any(acts))
}
