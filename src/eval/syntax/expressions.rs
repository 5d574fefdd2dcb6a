//! Evaluates expressions symbolically.

use crate::base::limits::{self, Limit};
use crate::eval::fold;
use crate::eval::store::Key;
use crate::eval::value::{Argument, Entry, Form, Frame, Origin, Site, V, address};
use crate::eval::{Evaluator, Flow, Guard, GuardKind, Phase};
use crate::lang::ir::{self, Class, ClassKind, Expr, Function, Kind, Nuance, Operator};
use crate::lang::layout::Side;
use crate::lang::vocabulary::{ClassRole, DoubleRole, Relation, Role, RunnerRole};

impl<'a> Evaluator<'a> {
    /// Runs one level deeper, unless the test's budget is spent.
    pub(in crate::eval) fn within_depth<R>(
        &mut self,
        run: impl FnOnce(&mut Self) -> R,
    ) -> Option<R> {
        if self.budget.depth >= limits::EVALUATION_DEPTH {
            self.budget.steps = limits::STEPS_PER_TEST;
        }
        if self.budget.is_exhausted() {
            self.exceed(match self.is_out_of_memory() {
                true => Limit::TraceMemory,
                false => Limit::Steps,
            });
            return None;
        }
        self.budget.steps += 1;
        self.budget.depth += 1;
        let result = run(self);
        self.budget.depth -= 1;
        Some(result)
    }

    pub fn eval(&mut self, expr: &'a Expr, frame: &'a Frame<'a>) -> V<'a> {
        let site = frame.site(expr.span);
        let value = self
            .within_depth(|ev| match ev.path {
                Some(_) => ev.eval_on_path(expr, frame, site),
                None => ev.eval_kind(expr, frame, site),
            })
            .unwrap_or_else(|| self.unknown(site));
        self.notice_mention(value);
        if expr.nuance != Nuance::None {
            give_nuance(value, expr.nuance, site);
        }
        value
    }

    pub(in crate::eval) fn eval_kind(
        &mut self,
        expr: &'a Expr,
        frame: &'a Frame<'a>,
        site: Site<'a>,
    ) -> V<'a> {
        match &expr.kind {
            Kind::Nothing | Kind::Null => self.own(Form::Null, site),
            Kind::Bool(truth) => self.own(Form::Bool(*truth), site),
            Kind::Number(number) => self.own(Form::Number(*number), site),
            Kind::Text(text) => self.own(Form::Text(text), site),
            Kind::Name(name) => self.lookup(name, frame, site),
            Kind::Path(names) => self.path(names, frame, site),
            Kind::Import(specifier) => {
                let module = self.import(specifier, frame, site);
                // `import shop` in the body of a test may be the very thing under test.
                if self.names.in_progress.is_empty() && module.is_foreign() {
                    self.reach_project();
                }
                module
            }
            Kind::Member(member) => {
                let owner = self.eval(&member.0, frame);
                self.spelt(expr, site, |ev| ev.member(owner, &member.1, site))
            }
            Kind::Index(parts) => {
                let (owner, key) = (self.eval(&parts[0], frame), self.eval(&parts[1], frame));
                self.index(owner, key, site)
            }
            Kind::Call(call) => {
                let before = self.progress();
                let calls = self.trace.calls.len();
                let result = self.spelt(expr, site, |ev| ev.eval_call(call, frame, site));
                let result = self.apply_type_arguments(call, calls, result, frame, site);
                let result = self.notice_task(call, before, result, frame);
                self.with_declared_error(result)
            }
            Kind::Op(operator, operands) => self.eval_op(*operator, operands, frame, site),
            Kind::List(items) => self.eval_list(items, frame, site),
            Kind::Record(record) => self.eval_record(record, frame, site),
            Kind::Spread(inner) | Kind::Await(inner) => {
                if self.control.statement == expr.span {
                    self.control.statement = inner.span;
                }
                self.eval(inner, frame)
            }
            Kind::Function(function) => self.eval_function(function, frame, site),
            Kind::Class(class) => self.eval_class(class, frame, site),
            Kind::Namespace(namespace) => {
                let inner = self.inner_frame(namespace, frame);
                self.namespace(inner, site)
            }
            Kind::Macro(rules) => self.own(
                Form::Macro {
                    rules: *rules,
                    frame,
                },
                site,
            ),
            Kind::Matches(parts) => {
                let subject = self.eval(&parts[0], frame);
                self.fit(&parts[1], subject, frame)
                    .unwrap_or_else(|| self.own(Form::Bool(true), site))
            }
            Kind::Bind(bind) => self.eval_bind(bind, frame, site),
            Kind::Block(block) => self.eval_block(block, frame, site),
            Kind::Branch(branch) => self.eval_branch(branch, frame, site),
            Kind::Loop(repeat) => self.eval_loop(repeat, frame, site),
            Kind::Try(attempt) => self.eval_try(attempt, frame, site),
            Kind::With(with) => self.eval_with(with, frame, site),
            Kind::Unknown(parts) if parts.is_empty() => {
                self.mixed_by_project(&[self.unknown(site)], site)
            }
            Kind::Unknown(parts) => {
                let parts = self.eval_all(parts, frame);
                parts.iter().for_each(|part| self.escape(part));
                self.mixed_by_project(&parts, site)
            }
            // In `rows = yield db.fetch()`, whatever drives the generator sends the answer back.
            Kind::Yield(_) => {
                self.eval_statement(expr, frame, site);
                self.unknown(site)
            }
            Kind::Glob(_)
            | Kind::Discard(_)
            | Kind::Assert(_)
            | Kind::Return(_)
            | Kind::Raise(_)
            | Kind::Jump => {
                self.eval_statement(expr, frame, site);
                self.own(Form::Null, site)
            }
        }
    }

    fn eval_statement(&mut self, expr: &'a Expr, frame: &'a Frame<'a>, site: Site<'a>) {
        match &expr.kind {
            Kind::Discard(inner) => {
                let before = self.progress();
                let value = self.eval_unused(inner, frame);
                self.notice_dropped(inner, before, value);
                self.framework().discard(self, inner, value, site);
                // A module that is imported for its effects.
                match (value.form, self.phase) {
                    (Form::Namespace(_), Phase::Body) => {
                        self.run_project_code(value, &[], None, site);
                    }
                    (Form::Namespace(_), Phase::Collecting) => self.names.loads_for_effect = true,
                    _ => {}
                }
            }
            Kind::Assert(condition) => {
                let condition = self.eval(condition, frame);
                self.check(condition, site);
            }
            Kind::Return(result) | Kind::Yield(result) => {
                let result = self.eval_unused(result, frame);
                if self.control.flow == Flow::Next {
                    self.control.give(result);
                }
                match (&expr.kind, self.control.stack.last_mut()) {
                    (Kind::Yield(_), Some(activation)) => activation.yielded = true,
                    _ => self.control.flow = Flow::Return,
                }
            }
            Kind::Raise(error) => {
                let mut error = self.eval(error, frame);
                // `raise TimedOut` runs its constructor.
                if error.is_class()
                    && !error.is_own()
                    && (self.method_with_role(error, ClassRole::Constructor)).is_some()
                {
                    error = self.call(error, &[], site);
                }
                self.raise(error, frame.side, site);
            }
            Kind::Jump => self.control.flow = Flow::Jump,
            _ => {}
        }
    }

    /// Evaluates an expression whose value nobody may look at.
    pub(in crate::eval) fn eval_unused(&mut self, expr: &'a Expr, frame: &'a Frame<'a>) -> V<'a> {
        let outer = std::mem::replace(&mut self.control.statement, expr.span);
        let value = self.eval(expr, frame);
        self.control.statement = outer;
        value
    }

    pub(in crate::eval) fn eval_all(
        &mut self,
        exprs: &'a [Expr],
        frame: &'a Frame<'a>,
    ) -> Vec<V<'a>> {
        exprs.iter().map(|expr| self.eval(expr, frame)).collect()
    }

    pub(in crate::eval) fn eval_op(
        &mut self,
        operator: Operator,
        operands: &'a [Expr],
        frame: &'a Frame<'a>,
        site: Site<'a>,
    ) -> V<'a> {
        if matches!(operator, Operator::And | Operator::Or | Operator::Coalesce) {
            return self.short_circuit(operator, operands, frame, site);
        }
        if let (Operator::Unwrap | Operator::Cast, [inner], true) =
            (operator, operands, self.control.statement == site.span)
        {
            self.control.statement = inner.span;
        }
        let values = self.eval_all(operands, frame);
        let (relation, negated) = match (operator, &values[..]) {
            (Operator::Unwrap, [inner]) => return self.unwrap(inner, site),
            (Operator::Cast, [inner]) => {
                return self.holding(Form::Op(operator, self.slice(&[inner])), site);
            }
            (Operator::Lend, [value]) => return self.lend(&operands[0], value, frame),
            (Operator::Not, [inner]) => return self.not(inner),
            (Operator::Zero, [class, made @ ..]) => {
                return self.zero_of(class, made.first().copied(), site);
            }
            (Operator::Entries, [collection]) => return self.entries_of(collection, site),
            (Operator::Equal | Operator::NotEqual, _) => {
                (Relation::Equal, operator == Operator::NotEqual)
            }
            (Operator::Identical | Operator::NotIdentical, _) => {
                (Relation::Identical, operator == Operator::NotIdentical)
            }
            (Operator::In | Operator::NotIn, _) => (Relation::Within, operator == Operator::NotIn),
            (Operator::Less, _) => (Relation::Less, false),
            (Operator::LessEqual, _) => (Relation::LessEqual, false),
            (Operator::Greater, _) => (Relation::Greater, false),
            (Operator::GreaterEqual, _) => (Relation::GreaterEqual, false),
            (Operator::InstanceOf, _) => (Relation::Type, false),
            (Operator::Combine | Operator::Lazy, _) => {
                return self.holding(Form::Op(operator, self.slice(&values)), site);
            }
            _ => return self.op(operator, &values, site),
        };
        self.claim(relation, &values, negated, site)
    }

    /// A later operand runs only if the earlier ones leave the result open.
    fn short_circuit(
        &mut self,
        operator: Operator,
        operands: &'a [Expr],
        frame: &'a Frame<'a>,
        site: Site<'a>,
    ) -> V<'a> {
        let depth = self.control.guards.len();
        let mut values = Vec::new();
        for (place, operand) in operands.iter().enumerate() {
            let value = self.eval(operand, frame);
            if !values.is_empty() {
                self.control.flow = Flow::Next;
            }
            let condition = match operator {
                Operator::And => value,
                Operator::Or => self.not(value),
                _ => self.claim(Relation::Exists, &[value], true, site),
            };
            let is_last = place + 1 == operands.len();
            let is_default = operator == Operator::Coalesce
                && self.phase == Phase::Reading
                && self.path.is_none();
            match if is_default {
                fold::truth(condition)
            } else {
                self.certain(condition)
            } {
                Some(true) if !is_last => continue,
                Some(false) if values.is_empty() => {
                    values.push(value);
                    break;
                }
                _ => values.push(value),
            }
            self.control.guards.push(Guard::new(
                GuardKind::Arm { index: 0, count: 2 },
                condition,
                site,
            ));
        }
        self.control.guards.truncate(depth);
        match values[..] {
            [only] => only,
            _ => self.op(operator, &values, site),
        }
    }

    /// Whether a condition surely holds. In a loop or callback none does: `i == 0` is true only at
    /// first.
    pub(in crate::eval) fn certain(&mut self, condition: V<'a>) -> Option<bool> {
        if self.path.is_some() {
            return self.off_path(|ev| fold::ConstantFolder::new(Some(ev)).truth(condition));
        }
        let repeats = |guard: &Guard| matches!(guard.kind, GuardKind::Loop | GuardKind::Callback);
        fold::truth(condition).filter(|_| {
            self.budget.constant_depth == 0
                && !self.control.is_deferred()
                && !self.control.guards.iter().any(repeats)
        })
    }

    fn eval_list(&mut self, items: &'a [Expr], frame: &'a Frame<'a>, site: Site<'a>) -> V<'a> {
        let (mut values, mut is_exact) = (Vec::with_capacity(items.len()), true);
        for item in items {
            let value = self.eval(item, frame);
            match (&item.kind, value.form) {
                (Kind::Spread(_), Form::List(inner)) => values.extend(inner),
                (Kind::Spread(_), Form::Null) => {}
                (kind, _) => {
                    is_exact &= !matches!(kind, Kind::Spread(_));
                    values.push(value);
                }
            }
        }
        if is_exact {
            self.list(&values, site)
        } else {
            self.combined(&values, site)
        }
    }

    fn eval_record(
        &mut self,
        record: &'a ir::Record,
        frame: &'a Frame<'a>,
        site: Site<'a>,
    ) -> V<'a> {
        let class = record.class.as_ref().map(|class| self.eval(class, frame));
        let mut entries: Vec<Entry> = Vec::with_capacity(record.entries.len());
        let mut base = Vec::new();
        for (key, value) in &record.entries {
            let key = key.as_ref().map(|key| self.eval(key, frame));
            let key = key.map(|key| self.field_key(class, key));
            let value = self.eval(value, frame);
            // Rust's `Cart { a, ..base }` keeps `a`, whereas JavaScript's `{ a, ...base }`
            // overrides it.
            let target = if key.is_none() && class.is_some() {
                &mut base
            } else {
                &mut entries
            };
            match (key, value.form) {
                (None, Form::Record { entries: inner, .. }) => target.extend(inner),
                (None, Form::Null) => {}
                _ => target.push((key, value)),
            }
        }
        base.append(&mut entries);
        self.record(class, &base, site)
    }

    pub fn record(&mut self, class: Option<V<'a>>, entries: &[Entry<'a>], site: Site<'a>) -> V<'a> {
        let form = Form::Record {
            class,
            entries: self.slice(entries),
        };
        let mut origin = class.map_or(Origin::Own, |class| class.origin.min(Origin::Named));
        form.for_each_part(|part| origin = origin.max(part.origin));
        let record = self.make(form, origin, site);
        if class.is_some_and(|class| self.side_of(class) == Side::Test) {
            self.leftovers.finalisers.push(record);
        } else if class.is_some() {
            // `Pool { socket: FakeSocket }` may call the fake when it is dropped.
            let is_fake = |value: V<'a>| match value.form {
                Form::Record { class, .. } => {
                    class.is_some_and(|class| self.side_of(class) == Side::Test)
                }
                _ => false,
            };
            let fakes: Vec<_> = entries
                .iter()
                .map(|entry| entry.1)
                .filter(|value| is_fake(value))
                .collect();
            fakes.into_iter().for_each(|fake| self.escape(fake));
        }
        record
    }

    pub fn closure(&self, function: &'a Function, frame: &'a Frame<'a>) -> V<'a> {
        let origin = self.origin_of(if function.test_only {
            Side::Test
        } else {
            frame.side
        });
        self.make(
            Form::Closure {
                function,
                frame,
                receiver: None,
                class: None,
            },
            origin,
            frame.site(function.span),
        )
    }

    fn eval_function(
        &mut self,
        function: &'a Function,
        frame: &'a Frame<'a>,
        site: Site<'a>,
    ) -> V<'a> {
        let closure = self.closure(function, frame);
        if self.phase == Phase::Body && self.test.contains(site) {
            self.leftovers.uncalled.push(closure);
        }
        if frame.side != Side::Test || !self.semantics.definitions_run {
            return closure;
        }
        self.decorate(closure, &function.decorators, frame, site)
    }

    /// A decorator that the project defines is code under test, whatever it is called.
    fn external_decorator_role(
        &mut self,
        decorator: &'a Expr,
        frame: &'a Frame<'a>,
    ) -> Option<Role> {
        let role = self.decorator_role(decorator)?;
        let root = self.lookup(decorator.root_name()?, frame, frame.site(decorator.span));
        (matches!(root.form, Form::External(_)) || self.side_of(root) != Side::Implementation)
            .then_some(role)
    }

    /// Whether code that is not known has had a hand in making a class.
    pub(in crate::eval) fn is_decorated(&mut self, class: V<'a>) -> bool {
        let Form::Class { class, frame } = class.form else {
            return false;
        };
        class
            .decorators
            .iter()
            .any(|each| self.external_decorator_role(each, frame).is_none())
    }

    fn decorate(
        &mut self,
        mut value: V<'a>,
        decorators: &'a [Expr],
        frame: &'a Frame<'a>,
        site: Site<'a>,
    ) -> V<'a> {
        for decorator in decorators.iter().rev() {
            match self.external_decorator_role(decorator, frame) {
                Some(Role::Runner(RunnerRole::Generated)) => {
                    self.trace.generated |= frame.namespace.is_none()
                }
                Some(_) => {}
                None => {
                    let decorator = self.eval(decorator, frame);
                    let decorated = self.call(decorator, &[Argument::positional(value)], site);
                    // Whatever a decorator does to a class, its methods are still there.
                    if value.is_closure() {
                        value = decorated;
                    }
                }
            }
        }
        value
    }

    fn eval_class(&mut self, class: &'a Class, frame: &'a Frame<'a>, site: Site<'a>) -> V<'a> {
        let side = if class.body.test_only {
            Side::Test
        } else {
            frame.side
        };
        let form = Form::Class { class, frame };
        let value = self.make(form, self.origin_of(side), site);
        self.trace.declares_types |= self.semantics.checks_declarations
            && frame.namespace.is_none()
            && !(class.decorators.is_empty() && class.bases.is_empty());
        if class.kind == ClassKind::Extension {
            let key = Key::Attribute(address(frame), class.name.as_str());
            let earlier = match self.store.get(key).map(|blocks| blocks.form) {
                Some(Form::List(blocks)) => blocks,
                _ => &[],
            };
            self.store
                .set(key, self.list(&[earlier, &[value]].concat(), site));
            return value;
        }
        let is_plain = |base: &Expr| self.decorator_role(base) == DoubleRole::Mock;
        if side != Side::Test || class.bases.iter().all(is_plain) && !self.is_decorated(value) {
            return value;
        }
        // A base or decorator from elsewhere may give the class any behaviour.
        let value = self.make(form, Origin::Project, site);
        if frame.namespace.is_none()
            && self.phase != Phase::Reading
            && self.semantics.definitions_run
        {
            self.escape(value);
            self.run_project_code(value, &[], None, site);
            return self.decorate(value, &class.decorators, frame, site);
        }
        value
    }
}

/// Marks what the expression at `site` has made. `a !== b` makes a negation and the claim in it.
fn give_nuance(value: V, nuance: Nuance, site: Site) {
    if site.contains(value.site) && value.nuance() == Nuance::None {
        value.nuance.set(nuance);
    }
    if let Form::Op(Operator::Not, [claim]) = value.form {
        give_nuance(claim, nuance, site);
    }
}
