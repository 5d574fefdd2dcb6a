//! Records checks: assertions, matchers, and failures that stand under a condition.

mod claim;
pub mod dropped;
pub mod trace;

use crate::eval::names::is_item_or_alias;
use crate::eval::value::{Argument, Form, Frame, Site, V};
use crate::eval::{Check, Fate, Guard, GuardKind, fold};
use crate::eval::{Evaluator, Flow, Phase, Reader, Skip, Spelling, Wording};
use crate::lang::ir::{Expr, Kind, Operator};
use crate::lang::layout::Side;
use crate::lang::vocabulary::{CheckRole, Position, Relation, RunnerRole};

impl<'a> Evaluator<'a> {
    pub fn check(&mut self, claim: V<'a>, site: Site<'a>) {
        if claim.is_own() && fold::truth(claim) == Some(false) {
            self.fail(site);
        } else {
            self.record_check(claim, self.control.fate, site);
        }
    }

    pub fn record_check(&mut self, claim: V<'a>, fate: Fate, site: Site<'a>) {
        if self.phase == Phase::Reading {
            return;
        }
        let mut outwards = [site].into_iter().chain(
            self.control
                .stack
                .iter()
                .rev()
                .map(|activation| activation.site),
        );
        let anchor = outwards
            .find(|each| self.test.contains(*each))
            .unwrap_or(self.test);
        let (guards, deferred, calls_before) = (
            self.control.guards.clone(),
            self.control.is_deferred(),
            self.trace.calls.len(),
        );
        self.trace.checks.push(Check {
            claim,
            site,
            anchor,
            spelling: self.spelling(site),
            anchor_spelling: self.spelling(anchor),
            fate,
            guards,
            unless: self.early_returns(),
            unfollowed: false,
            deferred,
            calls_before,
            fails_if_reached: false,
            is_in_passing: false,
            reach: self.trace.reach,
        });
    }

    /// Evaluates a call or member, so that a check which it makes knows how it is written.
    pub(in crate::eval) fn spelt(
        &mut self,
        expr: &'a Expr,
        site: Site<'a>,
        run: impl FnOnce(&mut Self) -> V<'a>,
    ) -> V<'a> {
        (self.control.open).push((expr, site, self.control.statement == site.span));
        let value = run(self);
        self.control.open.pop();
        value
    }

    fn spelling(&self, site: Site<'a>) -> Spelling<'a> {
        let Some(&(expr, _, is_statement)) = self.control.open.iter().rfind(|it| it.1.is(site))
        else {
            return Spelling::default();
        };
        let (callee, wording) = (expr.as_decorator().0, self.trace.wordings.last());
        let is_call = |it: &Expr| matches!(it.kind, Kind::Call(_) | Kind::Await(_));
        Spelling {
            name: callee.last_name().unwrap_or_default(),
            arguments: wording
                .filter(|it| it.site.is(site))
                .map_or(&[], |it| it.arguments),
            is_statement,
            is_chained: matches!(&callee.kind, Kind::Member(member) if is_call(&member.0)),
        }
    }

    fn early_returns(&self) -> Vec<V<'a>> {
        let running = self.control.stack.iter();
        running.flat_map(|it| &it.conditions).copied().collect()
    }

    /// Notes the arguments with which a word gave `result`, and gives that.
    pub fn worded(&mut self, result: V<'a>, arguments: &[Argument<'a>], site: Site<'a>) -> V<'a> {
        if self.phase != Phase::Reading {
            let arguments = self.slice(arguments);
            self.trace.wordings.push(Wording {
                site,
                name: self.spelling(site).name,
                arguments,
                checks_before: self.trace.checks.len(),
                result,
            });
        }
        result
    }

    /// A check that is independent whatever it is about.
    pub fn check_other(&mut self, relation: Relation, site: Site<'a>) {
        self.record_check(
            self.claim(relation, &[], false, site),
            self.control.fate,
            site,
        );
    }

    pub fn check_in_passing(&mut self, relation: Relation, operands: &[V<'a>], site: Site<'a>) {
        let before = self.trace.checks.len();
        self.record_check(
            self.claim(relation, operands, false, site),
            self.control.fate,
            site,
        );
        if let Some(check) = self.trace.checks.get_mut(before) {
            check.is_in_passing = true;
        }
    }

    /// Doubt never accuses: what cannot be followed counts as an independent check.
    pub fn check_unfollowed(&mut self, site: Site<'a>) {
        self.reach_project();
        self.check_in_doubt(&[], site);
    }

    /// A call that may be a check of these operands.
    pub(in crate::eval) fn check_in_doubt(&mut self, operands: &[V<'a>], site: Site<'a>) {
        let before = self.trace.checks.len();
        let claim = self.claim(Relation::Other, operands, false, site);
        self.record_check(claim, self.control.fate, site);
        if let Some(check) = self.trace.checks.get_mut(before) {
            check.unfollowed = true;
        }
    }

    /// Reaching this point fails the test, so whatever leads here must not happen.
    pub fn fail(&mut self, site: Site<'a>) {
        let attempted = self
            .control
            .attempts
            .last()
            .and_then(|&calls| self.last_call_since(calls));
        let Some(guard) = self.control.guards.pop() else {
            let claim = attempted.map(|call| self.claim(Relation::Fails, &[call], false, site));
            return self.record_check(
                claim.unwrap_or(self.claim(Relation::Other, &[], false, site)),
                self.control.fate,
                site,
            );
        };
        let outer_is_own = self
            .control
            .guards
            .iter()
            .all(|outer| outer.condition.is_own());
        let claim = match guard.kind {
            GuardKind::Callback => self.claim(Relation::Refusal, &[], false, site),
            GuardKind::Arm { .. } | GuardKind::Handler
                if outer_is_own || !guard.condition.is_own() =>
            {
                self.not(guard.condition)
            }
            _ => self.claim(Relation::Other, &[], false, site),
        };
        self.record_check(claim, self.control.fate, site);
        if let Some(check) = self.trace.checks.last_mut() {
            check.fails_if_reached = true;
        }
        self.control.guards.push(guard);
    }

    /// `if got != want { report }` is a check even where the test's own data settles it. A flag
    /// that only says what a row expects of the project is none.
    pub(in crate::eval) fn notice_untaken_report(
        &mut self,
        written: &'a Expr,
        condition: V<'a>,
        body: &'a Expr,
        frame: &'a Frame<'a>,
    ) {
        let is_flag = matches!(written.kind, Kind::Op(Operator::And, _))
            || matches!(condition.form, Form::Bool(_))
            || matches!(condition.form, Form::Op(Operator::Not, [inner]) if inner.is_scalar());
        let Kind::Block(block) = &body.kind else {
            return;
        };
        if self.semantics.has_accessors || is_flag && self.trace.has_body_call() {
            return;
        }
        for statement in &block.statements {
            if let Kind::Discard(call) = &statement.kind
                && let Kind::Call(call) = &call.kind
                && is_item_or_alias(&call.callee)
                && let callee = self.eval(&call.callee, frame)
                && self.external_role(callee) == CheckRole::Report
            {
                let site = frame.site(statement.span);
                let guard = Guard::new(GuardKind::Arm { index: 0, count: 2 }, condition, site);
                let outer = std::mem::replace(&mut self.control.guards, vec![guard]);
                self.fail(site);
                self.control.guards = outer;
                return;
            }
        }
    }

    pub(in crate::eval) fn raise(&mut self, error: V<'a>, side: Side, site: Site<'a>) {
        let is_passed_on = matches!(error.peeled().form, Form::Null | Form::Failure(_));
        let in_handler = self
            .control
            .guards
            .last()
            .is_some_and(|guard| guard.kind == GuardKind::Handler);
        let is_assertion = error
            .name()
            .is_some_and(|name| name.starts_with("Assertion"));
        let is_around_test = self.phase != Phase::Body;
        let gives_up_retrying =
            || is_around_test && error.any(&mut |part| matches!(part.form, Form::Failure(_)));
        if self.control.in_callback() && !is_assertion {
            self.trace.arranged_failure |= side == Side::Test && self.is_failure_chosen(site);
        } else if self
            .control
            .attempts
            .last()
            .is_some_and(|&calls| self.last_call_since(calls).is_none())
            && !is_assertion
        {
            self.control.failed_itself = true;
        } else if error
            .name()
            .is_some_and(|name| self.vocabulary.role(Position::Decorator, name) == RunnerRole::Skip)
        {
            self.skip();
        } else if !(is_passed_on && in_handler || gives_up_retrying()) {
            self.fail(site);
        }
        self.control.flow = Flow::Return;
    }

    /// A shared fake can fail in many ways, of which a test arranges only those that it switches on.
    fn is_failure_chosen(&self, site: Site<'a>) -> bool {
        let guards = self
            .control
            .guards
            .iter()
            .rev()
            .take_while(|guard| guard.kind != GuardKind::Callback);
        let passed = self
            .control
            .stack
            .last()
            .into_iter()
            .flat_map(|it| &it.conditions)
            .copied();
        let mut conditions = guards.map(|guard| guard.condition).chain(passed).peekable();
        let is_chosen =
            |part: V<'a>| self.test.contains(part.site) || matches!(part.form, Form::Bool(true));
        self.phase == Phase::Body && std::ptr::eq(site.module, self.file)
            || self.test.contains(site)
            || conditions.peek().is_none()
            || conditions.any(|it| it.any(&mut { is_chosen }))
    }

    pub fn skip(&mut self) {
        self.trace.skips.push(Skip {
            checks_before: self.trace.checks.len(),
            conditions: [self.control.conditions_since(0), self.early_returns()].concat(),
            guards: self.control.guards.clone(),
        });
        self.trace.skipped |= self.control.guards.is_empty()
            && self.trace.checks.is_empty()
            && !self.control.has_returned_early();
    }

    /// Fills in what a `with raises(...)` block turned out to run.
    pub fn name_subject(&mut self, index: usize, subject: V<'a>) {
        if let Some(check) = self.trace.checks.get(index)
            && let Form::Claim(Relation::Fails, [_, expected @ ..]) = check.claim.form
        {
            let claim = self.claim(
                Relation::Fails,
                &[&[subject], expected].concat(),
                false,
                check.site,
            );
            self.trace.checks[index].claim = claim;
            self.trace.checks[index].calls_before = self.trace.calls.len();
        }
    }

    pub fn failure_of(&self, subject: V<'a>, site: Site<'a>) -> V<'a> {
        match subject.form {
            Form::Variant(Relation::Err, error) => error,
            _ => self.computed(Form::Failure(subject), site),
        }
    }

    pub fn expectation(&self, subject: V<'a>, site: Site<'a>) -> V<'a> {
        self.own(
            Form::Expectation {
                subject,
                negated: false,
                rejects: false,
                matched: false,
            },
            site,
        )
    }
}

impl<'a> Reader<'a> {
    /// A list or record that is made up, to hold values of a trace.
    pub fn holding(&self, form: Form<'a>, site: Site<'a>) -> V<'a> {
        self.ev.holding(form, site)
    }
}
