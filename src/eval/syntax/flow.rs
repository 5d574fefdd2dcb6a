//! Blocks, branches, loops and handlers. Where the path is not certain, every path is traced.

use crate::base::naming;
use crate::eval::names::is_hoisted;
use crate::eval::store::Key;
use crate::eval::value::{Argument, Form, Frame, Origin, Site, V, address};
use crate::eval::{Evaluator, Flow, Phase};

use crate::eval::{Fate, Guard, GuardKind};
use crate::lang::ir::{
    self, BindMode, Block, Branch, Expr, Handler, Kind, Loop, Namespace, Operator, Space, Try,
    TypeKind, With,
};
use crate::lang::vocabulary::{LibraryRole, Position, Relation, Role, RunnerRole, TimingRole};

impl<'a> Evaluator<'a> {
    pub(in crate::eval) fn eval_block(
        &mut self,
        block: &'a Block,
        outer: &'a Frame<'a>,
        site: Site<'a>,
    ) -> V<'a> {
        let frame = if block.scoped {
            self.frame(outer)
        } else {
            outer
        };
        let is_early = |statement: &Expr| {
            block.scoped && (is_hoisted(statement) || matches!(statement.kind, Kind::Class(_)))
        };
        for statement in block
            .statements
            .iter()
            .filter(|statement| is_early(statement))
        {
            self.eval(statement, frame);
        }
        let mut last = None;
        for (place, statement) in block
            .statements
            .iter()
            .enumerate()
            .filter(|(_, statement)| !is_early(statement))
        {
            self.bring_in_functions(statement, frame);
            last = Some(self.eval_unused(statement, frame));
            if self.control.flow != Flow::Next {
                if matches!(statement.kind, Kind::Return(_)) {
                    self.unreachable(&block.statements[place + 1..], frame);
                }
                last = None;
                break;
            }
        }
        last.filter(|_| block.has_value)
            .unwrap_or_else(|| self.own(Form::Null, site))
    }

    /// A glob inside a function makes a variable of each function that it brings in.
    fn bring_in_functions(&mut self, statement: &'a Expr, frame: &'a Frame<'a>) {
        if let Kind::Glob(source) = &statement.kind
            && let Form::Namespace(inner) = self.eval(source, frame).form
        {
            for bind in inner.namespace.into_iter().flat_map(Namespace::binds) {
                if let (Kind::Name(name), true) = (&bind.target.kind, bind.function().is_some()) {
                    let value = self.lookup(name, inner, frame.site(statement.span));
                    self.set_variable(frame, name, value);
                }
            }
        }
    }

    fn unreachable(&mut self, statements: &'a [Expr], frame: &'a Frame<'a>) {
        let (flow, fate, calls) = (self.control.flow, self.control.fate, self.trace.calls.len());
        let results = self
            .control
            .stack
            .last()
            .map_or(0, |activation| activation.results.len());
        self.control.fate = Fate::Unreachable;
        for statement in statements {
            self.control.flow = Flow::Next;
            self.eval_unused(statement, frame);
        }
        self.trace.calls.truncate(calls);
        if let Some(activation) = self.control.stack.last_mut() {
            activation.results.truncate(results);
        }
        (self.control.flow, self.control.fate) = (flow, fate);
    }

    pub(in crate::eval) fn eval_branch(
        &mut self,
        branch: &'a Branch,
        frame: &'a Frame<'a>,
        site: Site<'a>,
    ) -> V<'a> {
        let count = branch.arms.len() + 1;
        let (mut open, mut options, mut flows) = (Vec::new(), Vec::new(), Vec::new());
        let mut last = branch.otherwise.as_ref();
        for (written, body) in &branch.arms {
            let condition = self.eval(written, frame);
            match self.certain(condition) {
                Some(false) => {
                    self.notice_untaken_report(written, condition, body, frame);
                    continue;
                }
                Some(true) => {
                    last = Some(body);
                    break;
                }
                None => {}
            }
            let guard = Guard::new(
                GuardKind::Arm {
                    index: open.len(),
                    count,
                },
                condition,
                site,
            );
            let value = self.guarded(guard, |ev| ev.eval_unused(body, frame));
            options.extend((self.control.flow == Flow::Next).then_some(value));
            flows.push(std::mem::replace(&mut self.control.flow, Flow::Next));
            open.push(condition);
        }
        let Some(last) = last else {
            return self.either(&options, &open, site);
        };
        if open.is_empty() {
            return self.eval_unused(last, frame);
        }
        let condition = self.not(if let [only] = open[..] {
            only
        } else {
            self.op(Operator::Or, &open, site)
        });
        let guard = Guard::new(
            GuardKind::Arm {
                index: count - 1,
                count,
            },
            condition,
            site,
        );
        let value = self.guarded(guard, |ev| ev.eval_unused(last, frame));
        options.extend((self.control.flow == Flow::Next).then_some(value));
        if flows.iter().any(|flow| *flow != self.control.flow) {
            self.control.flow = Flow::Next;
        }
        // `match open() { Ok(it) => it, Err(_) => panic!() }` is `it`, whose methods can still be
        // followed.
        match options[..] {
            [only]
                if !only.is_scalar()
                    && (!only.is_own()
                        || matches!(only.form, Form::Instance(_) | Form::Closure { .. })) =>
            {
                only
            }
            _ => self.either(&options, &open, site),
        }
    }

    pub(in crate::eval) fn eval_loop(
        &mut self,
        repeat: &'a Loop,
        frame: &'a Frame<'a>,
        site: Site<'a>,
    ) -> V<'a> {
        let over = self.eval(&repeat.over, frame);
        // Nothing can have filled `const BANNED: &[&str] = &[]`.
        if matches!(over.peeled().form, Form::List([]))
            && let Kind::Name(name) = &repeat.over.kind
            && let Some(found) = frame
                .chain()
                .find_map(|it| self.definition(it, name, Space::Values))
            && found.bind.is_constant
            && found
                .bind
                .declared_type()
                .is_some_and(|it| matches!(it.kind(), TypeKind::Pointer(_)))
        {
            return over;
        }
        // Only the variable of a Python `for` statement outlives its loop.
        let is_scoped =
            repeat.collects || matches!(&repeat.body.kind, Kind::Block(block) if block.scoped);
        let round = |ev: &mut Self, item: V<'a>| {
            let scope = if is_scoped { ev.frame(frame) } else { frame };
            let stands_for_all =
                |it: &Guard| it.kind == GuardKind::Loop && it.site.span == site.span;
            if ev.control.guards.last().is_some_and(stands_for_all) {
                ev.forget_carried(&repeat.body, frame, site);
            }

            if let Some(pattern) = &repeat.item {
                ev.assign(pattern, item, BindMode::Declare, scope);
            }
            ev.eval_unused(&repeat.body, scope)
        };
        let values = self.for_each_item(over, repeat.item.is_some(), site, round);
        // In `while delay < 8 { delay = next(delay); .. }` the project decides on later rounds.
        if repeat.item.is_none()
            && over.is_own()
            && !repeat
                .over
                .any(|it| matches!(it.kind, Kind::Call(_) | Kind::Bind(_)))
            && let later = self.eval(&repeat.over, frame)
            && !later.is_own()
        {
            _ = self.for_each_item(later, false, site, round);
        }
        let is_flat = !matches!(repeat.body.kind, Kind::Branch(_) | Kind::Loop(_));
        match (repeat.collects, values) {
            (false, _) => self.own(Form::Null, site),
            (true, Ok(values)) if is_flat => self.list(&values, site),
            (true, Ok(values) | Err(values)) => {
                let made = self.combined(&[&[over], &values[..]].concat(), site);
                if is_flat {
                    made
                } else {
                    self.library_call(made, &[], Role::Library(LibraryRole::Search), site)
                }
            }
        }
    }

    /// After `last = 0`, a round that reads `last` and then sets it may see an earlier round's value.
    fn forget_carried(&mut self, body: &'a Expr, frame: &'a Frame<'a>, site: Site<'a>) {
        let Kind::Block(block) = &body.kind else {
            return;
        };
        for (place, statement) in block.statements.iter().enumerate() {
            let statement = match &statement.kind {
                Kind::Discard(inner) => inner,
                _ => statement,
            };
            if self.phase != Phase::Reading
                && let Kind::Bind(bind) = &statement.kind
                && (bind.mode == BindMode::Assign || !block.scoped)
                && let (Kind::Name(name), Some(value)) = (&bind.target.kind, &bind.value)
                && let holder = self.holder(name, frame)
                && let Some(first) = self.store.get(Key::Variable(address(holder), name))
                && first.is_scalar()
                && let is_it = (|it: &Expr| matches!(&it.kind, Kind::Name(read) if read == name))
                && value.any(|it| matches!(it.kind, Kind::Name(_)))
                && !value.any(is_it)
                && block.statements[..place].iter().any(|it| it.any(is_it))
            {
                self.set_variable(holder, name, self.opaque(site));
            }
        }
    }

    /// Runs `round` for each item of a collection that is written out, and gives `Ok`; for any
    /// other collection, or a condition, it runs once under a guard and gives `Err`.
    pub(in crate::eval) fn for_each_item(
        &mut self,
        over: V<'a>,
        is_collection: bool,
        site: Site<'a>,
        mut round: impl FnMut(&mut Self, V<'a>) -> V<'a>,
    ) -> Result<Vec<V<'a>>, Vec<V<'a>>> {
        // A loop over `[]` is traced all the same: something that was not seen may have filled it.
        if let Some(rows) = self
            .rows_of(over)
            .filter(|rows| is_collection && !rows.is_empty())
        {
            let mut values = Vec::new();
            for row in rows {
                values.push(round(self, row));
                if self.control.flow == Flow::Return {
                    break;
                }
                self.control.flow = Flow::Next;
            }
            return Ok(values);
        }
        let is_empty = matches!(over.form, Form::List([]));
        let condition = if is_empty { self.changed(over) } else { over };
        let item = self.item_of(condition, site);
        let value = self.guarded(Guard::new(GuardKind::Loop, condition, site), |ev| {
            round(ev, item)
        });
        self.control.flow = Flow::Next;
        Err(vec![value])
    }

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
