//! `try` and `with`: code that may fail, and what becomes of its failure.

use crate::base::naming;
use crate::eval::value::{Argument, Form, Frame, Origin, Site, V};
use crate::eval::{Evaluator, Flow};
use crate::eval::{Fate, Guard, GuardKind};
use crate::lang::ir::{self, BindMode, Expr, Handler, Kind, Operator, Try, With};
use crate::lang::vocabulary::{Position, Relation, RunnerRole, TimingRole};

impl<'a> Evaluator<'a> {
    pub(in crate::eval) fn eval_try(
        &mut self,
        attempt: &'a Try,
        frame: &'a Frame<'a>,
        site: Site<'a>,
    ) -> V<'a> {
        let first_check = self.trace.checks.len();
        let subject = match attempt.handlers.is_empty() {
            true => self.eval(&attempt.body, frame),
            false => self.attempt(site, |ev| ev.eval(&attempt.body, frame)),
        };
        let only_imports = || {
            attempt
                .body
                .any(|part| matches!(part.kind, Kind::Import(_)))
                && !attempt.body.any(|part| matches!(part.kind, Kind::Call(_)))
        };
        let subject = match subject.form {
            Form::Unknown if only_imports() => self.external("import", site),
            _ => subject,
        };
        let body_checks = first_check..self.trace.checks.len();
        let body_flow = std::mem::replace(&mut self.control.flow, Flow::Next);
        let mut flows = Vec::new();
        for handler in &attempt.handlers {
            let before = self.progress();
            let raises = self.eval_handler(handler, subject, frame, site);
            flows.push(std::mem::replace(&mut self.control.flow, Flow::Next));
            if !raises
                && !self.hands_failure_on(before)
                && !notes_success(&attempt.body)
                && handler
                    .catches
                    .as_ref()
                    .is_none_or(|it| self.catches_assertions(it))
            {
                self.lose_checks(body_checks.clone(), Fate::Swallowed);
            }
        }
        if let Some(otherwise) = &attempt.otherwise {
            let condition = self.claim(Relation::Fails, &[subject], true, site);
            let guard = Guard::new(GuardKind::Arm { index: 0, count: 2 }, condition, site);
            self.guarded(guard, |ev| ev.eval(otherwise, frame));
            self.control.flow = Flow::Next;
        }
        if let Some(finally) = &attempt.finally {
            self.eval(finally, frame);
            // `defer func() { err = recover() }()` makes the panic a result.
            if self.semantics.errors_are_results && !attempt.handlers.is_empty() {
                self.control.give(self.failure_of(subject, site));
            }
        }
        if flows.iter().all(|flow| *flow == body_flow) {
            self.control.flow = body_flow;
        }
        self.own(Form::Null, site)
    }

    /// Says whether the handler may fail in turn.
    fn eval_handler(
        &mut self,
        handler: &'a Handler,
        subject: V<'a>,
        frame: &'a Frame<'a>,
        site: Site<'a>,
    ) -> bool {
        let expected = handler
            .catches
            .as_ref()
            .map(|class| self.eval(class, frame));
        let operands: Vec<_> = [subject].into_iter().chain(expected).collect();
        let condition = self.claim(Relation::Fails, &operands, false, site);
        let skipped = self.trace.skipped;
        self.guarded(Guard::new(GuardKind::Handler, condition, site), |ev| {
            if let Some(error) = &handler.error {
                ev.bind_fresh(error, ev.failure_of(subject, site), frame);
            }
            ev.eval(&handler.body, frame);
        });
        self.trace.skipped = skipped;
        // Keeping the error for later, or leaving a retry loop, is no swallowing either.
        handler.body.any(|part| {
            matches!(
                part.kind,
                Kind::Raise(_) | Kind::Bind(_) | Kind::Return(_) | Kind::Jump
            )
        })
    }

    fn bind_fresh(&mut self, target: &'a Expr, value: V<'a>, frame: &'a Frame<'a>) {
        let guards = std::mem::take(&mut self.control.guards);
        self.assign(target, value, BindMode::Declare, frame);
        self.control.guards = guards;
    }

    /// Runs code that is allowed to fail, and gives what would have failed: its last call.
    pub fn attempt(&mut self, site: Site<'a>, run: impl FnOnce(&mut Self) -> V<'a>) -> V<'a> {
        let (calls, failed_itself) = (
            self.trace.calls.len(),
            std::mem::take(&mut self.control.failed_itself),
        );
        self.control.attempts.push(calls);
        run(self);
        self.control.attempts.pop();
        let is_own = std::mem::replace(&mut self.control.failed_itself, failed_itself);
        match self.last_call_since(calls) {
            Some(call) => call,
            None if is_own => self.own(Form::Op(Operator::Combine, &[]), site),
            None => self.opaque(site),
        }
    }

    pub(in crate::eval) fn last_call_since(&self, calls: usize) -> Option<V<'a>> {
        Some(self.trace.calls.get(calls..)?.last()?.call)
    }

    pub(in crate::eval) fn eval_with(
        &mut self,
        with: &'a With,
        frame: &'a Frame<'a>,
        site: Site<'a>,
    ) -> V<'a> {
        let context = self.eval_unused(&with.context, frame);
        let entered = match context.form {
            Form::ExpectedFailure(_) => self.failure_of(self.opaque(site), site),
            Form::Instance(_) => self
                .run_method(context, RunnerRole::Setup, site)
                .unwrap_or(context),
            // `with session as entered` names whatever the object's own code gives.
            _ if with.target.is_some()
                && !matches!(with.context.kind, Kind::Call(_))
                && matches!(context.peeled().form, Form::Call { callee, .. } if callee.is_class()) =>
            {
                let given = [Argument::positional(context)];
                self.run_project_code(self.unknown(site), &given, None, site)
            }
            // Entering and leaving run the object's own code.
            Form::Call { role: None, .. } if !matches!(with.context.kind, Kind::Call(_)) => {
                self.escape(context);
                context
            }
            _ => context,
        };
        if let Some(target) = &with.target {
            self.bind_fresh(target, entered, frame);
        }
        if let Form::ExpectedFailure(index) = context.form {
            let subject = self.attempt(site, |ev| ev.eval(&with.body, frame));
            self.name_subject(index, subject);
            self.control.flow = Flow::Next;
        } else {
            let (callee, classes) = with.context.as_decorator();
            // `with rejects(ValueError):`, of the project, may be a check.
            let is_error =
                |it: &ir::Argument| it.value.last_name().is_some_and(naming::is_error_type);
            if matches!(context.form, Form::Call { callee, .. } if callee.origin == Origin::Named)
                && classes.iter().any(is_error)
            {
                self.check_unfollowed(site);
                self.trace.arranged_failure = true;
            }
            let first_check = self.trace.checks.len();
            self.eval(&with.body, frame);

            if classes
                .iter()
                .any(|class| self.catches_assertions(&class.value))
                && self.timing(callee) == TimingRole::Swallows
            {
                self.lose_checks(first_check..self.trace.checks.len(), Fate::Swallowed);
            }
            // The test goes on after `with suppress(Error): raise Error`.
            if self.timing(callee) == TimingRole::Swallows
                && with.body.any(|it| matches!(it.kind, Kind::Raise(_)))
            {
                self.control.flow = Flow::Next;
            }
        }
        if matches!(context.form, Form::Call { callee, .. } if callee.is_class()) {
            self.escape(context);
        }
        if !self.control.is_deferred() {
            self.framework().leave(self, context);
        }
        self.own(Form::Null, site)
    }

    fn catches_assertions(&self, classes: &Expr) -> bool {
        let role = |class: &Expr| {
            self.vocabulary
                .role(Position::Definition, class.last_name()?)
        };
        classes.any(|class| role(class) == TimingRole::Swallows)
    }
}

/// `try { check(); passed = true; } catch ...` leaves the outcome for later code to ask.
fn notes_success(body: &Expr) -> bool {
    let Kind::Block(block) = &body.kind else {
        return false;
    };
    let sets_a_flag = |it: &Expr| matches!(&it.kind, Kind::Bind(bind) if bind.value.as_ref().is_some_and(|it| matches!(it.kind, Kind::Bool(_))));
    block
        .statements
        .last()
        .is_some_and(|it| it.any(sets_a_flag))
}
