//! Records checks: assertions, matchers, and failures that stand under a condition.

use super::machine::{Flow, Machine, Phase};
use super::value::{Argument, Form, Site, V, named, positional};
use super::{Check, Fate, GuardKind, fold};
use crate::lang::ir::{Expr, Kind, Operator};
use crate::lang::layout::Side;
use crate::lang::vocabulary::{Position, Relation, Role, Word};

impl<'a> Machine<'a> {
    pub(super) fn check(&mut self, claim: V<'a>, site: Site<'a>) {
        if claim.is_own() && fold::truth(claim) == Some(false) {
            self.fail(site);
        } else {
            self.record_check(claim, self.fate, site);
        }
    }

    pub(super) fn record_check(&mut self, claim: V<'a>, fate: Fate, site: Site<'a>) {
        if self.phase == Phase::Reading {
            return;
        }
        let mut outwards = [site]
            .into_iter()
            .chain(self.stack.iter().rev().map(|activation| activation.site));
        let anchor = outwards
            .find(|each| self.test.contains(*each))
            .unwrap_or(self.test);
        let (guards, deferred, calls_before) = (
            self.guards.clone(),
            self.is_deferred(),
            self.trace.calls.len(),
        );
        self.trace.checks.push(Check {
            claim,
            site,
            anchor,
            fate,
            guards,
            unfollowed: false,
            deferred,
            calls_before,
            is_tripwire: false,
        });
    }

    /// A check that is independent whatever it is about.
    pub(super) fn check_other(&mut self, relation: Relation, site: Site<'a>) {
        self.record_check(self.claim(relation, &[], false, site), self.fate, site);
    }

    /// Doubt never accuses: what cannot be followed counts as an independent check.
    pub(super) fn check_unfollowed(&mut self, site: Site<'a>) {
        self.check_other(Relation::Other, site);
        if let Some(check) = self.trace.checks.last_mut() {
            check.unfollowed = true;
        }
    }

    /// Reaching this point fails the test, so whatever leads here must not happen.
    pub(super) fn fail(&mut self, site: Site<'a>) {
        let attempted = self
            .attempts
            .last()
            .and_then(|&calls| self.last_call_since(calls));
        let Some(guard) = self.guards.pop() else {
            let claim = attempted.map(|call| self.claim(Relation::Fails, &[call], false, site));
            return self.record_check(
                claim.unwrap_or(self.claim(Relation::Other, &[], false, site)),
                self.fate,
                site,
            );
        };
        let outer_is_own = self.guards.iter().all(|outer| outer.condition.is_own());
        let claim = match guard.kind {
            GuardKind::Callback => self.claim(Relation::Refusal, &[], false, site),
            GuardKind::Arm { .. } | GuardKind::Handler
                if outer_is_own || !guard.condition.is_own() =>
            {
                self.not(guard.condition)
            }
            _ => self.claim(Relation::Other, &[], false, site),
        };
        self.record_check(claim, self.fate, site);
        if let Some(check) = self.trace.checks.last_mut() {
            check.is_tripwire = true;
        }
        self.guards.push(guard);
    }

    pub(super) fn raise(&mut self, error: V<'a>, side: Side, site: Site<'a>) {
        let is_passed_on = matches!(error.peeled().form, Form::Null | Form::Failure(_));
        let in_handler = self
            .guards
            .last()
            .is_some_and(|guard| guard.kind == GuardKind::Handler);
        let is_assertion = error
            .name()
            .is_some_and(|name| name.starts_with("Assertion"));
        let is_around_test = self.phase != Phase::Body;
        let gives_up_retrying =
            || is_around_test && error.any(&mut |part| matches!(part.form, Form::Failure(_)));
        if self.in_callback() && !is_assertion {
            self.trace.arranged_failure |= side == Side::Test && self.is_failure_chosen(site);
        } else if self
            .attempts
            .last()
            .is_some_and(|&calls| self.last_call_since(calls).is_none())
            && !is_assertion
        {
            self.failed_itself = true;
        } else if error
            .name()
            .is_some_and(|name| self.vocabulary.role(Position::Decorator, name) == Some(Role::Skip))
        {
            self.skip();
        } else if !(is_passed_on && in_handler || gives_up_retrying()) {
            self.fail(site);
        }
        self.flow = Flow::Return;
    }

    /// A shared fake can fail in many ways, of which a test arranges only those that it switches on.
    fn is_failure_chosen(&self, site: Site<'a>) -> bool {
        let mut conditions = self
            .guards
            .iter()
            .rev()
            .take_while(|guard| guard.kind != GuardKind::Callback)
            .peekable();
        let is_chosen =
            |part: V<'a>| self.test.contains(part.site) || matches!(part.form, Form::Bool(true));
        self.phase == Phase::Body
            || self.test.contains(site)
            || conditions.peek().is_none()
            || conditions.any(|guard| guard.condition.any(&mut { is_chosen }))
    }

    pub(super) fn skip(&mut self) {
        self.trace.skipped |=
            self.guards.is_empty() && self.trace.checks.is_empty() && !self.has_returned_early();
    }

    fn has_returned_early(&self) -> bool {
        self.stack
            .iter()
            .any(|activation| !activation.results.is_empty())
    }

    /// Applies a word that asserts. The first operand is the subject.
    pub(super) fn assert_word(
        &mut self,
        word: &Word,
        negated: bool,
        mut operands: Vec<V<'a>>,
        arguments: &[Argument<'a>],
        site: Site<'a>,
    ) -> V<'a> {
        let mut relation = word.relation.unwrap_or(Relation::Other);
        let is_matcher = operands.len() > positional(arguments).count();
        let negated = negated != word.negated;
        match relation {
            Relation::Fails => {
                return self.expect_failure(word, negated, operands, arguments, site);
            }
            Relation::Snapshot if named(arguments, "inline").is_some() => {
                relation = Relation::Other
            }
            Relation::Equal
                if operands.len() == 1
                    && !arguments.iter().any(|argument| argument.name.is_some()) =>
            {
                relation = Relation::Truthy
            }
            _ => {}
        }
        let is_binary = !matches!(
            relation,
            Relation::Truthy
                | Relation::Exists
                | Relation::True
                | Relation::False
                | Relation::Empty
        );
        if operands.len() < 1 + usize::from(is_binary) || relation == Relation::Called {
            operands.extend(
                arguments
                    .iter()
                    .filter(|argument| argument.name.is_some())
                    .map(|argument| argument.value),
            );
        }
        if matches!(
            relation,
            Relation::Other | Relation::Refusal | Relation::Status
        ) {
            operands
                .iter()
                .filter(|operand| operand.is_closure())
                .for_each(|operand| self.escape(operand));
            // Only a matcher is known to be about its operands and nothing else.
            if !is_matcher || self.trace.has_body_call() {
                operands.push(self.unknown(site));
            }
        }
        self.check(self.claim(relation, &operands, negated, site), site);
        match (relation, operands.first()) {
            (Relation::Err, Some(subject)) => self.failure_of(subject, site),
            (Relation::Ok | Relation::Exists, Some(subject)) => self.inside(subject, site),
            _ => self.unknown(site),
        }
    }

    fn expect_failure(
        &mut self,
        word: &Word,
        negated: bool,
        mut operands: Vec<V<'a>>,
        arguments: &[Argument<'a>],
        site: Site<'a>,
    ) -> V<'a> {
        let place = match word.subject_second {
            true => operands
                .iter()
                .skip(1)
                .position(|operand| !operand.is_scalar())
                .map(|place| place + 1),
            false => (!operands.is_empty()).then_some(0),
        };
        let subject = place.map(|place| {
            let passed = if word.subject_second {
                operands.split_off(place + 1)
            } else {
                Vec::new()
            };
            let passed: Vec<_> = passed.into_iter().map(Argument::positional).collect();
            self.try_out(operands.remove(place), &passed, site)
        });
        operands.extend(
            arguments
                .iter()
                .filter(|argument| argument.name.is_some())
                .map(|argument| argument.value),
        );
        operands
            .iter()
            .filter(|operand| operand.is_closure())
            .for_each(|operand| self.escape(operand));
        operands.insert(0, subject.unwrap_or(self.unknown(site)));
        self.record_check(
            self.claim(Relation::Fails, &operands, negated, site),
            self.fate,
            site,
        );
        match subject {
            Some(subject) => self.failure_of(subject, site),
            None => self.own(
                Form::ExpectedFailure(self.trace.checks.len().saturating_sub(1)),
                site,
            ),
        }
    }

    /// What fails when a function is called or a promise is awaited.
    pub(super) fn try_out(
        &mut self,
        code: V<'a>,
        passed: &[Argument<'a>],
        site: Site<'a>,
    ) -> V<'a> {
        match code.form {
            Form::Call { .. } | Form::Stubbed { .. } | Form::Unknown if passed.is_empty() => code,
            Form::Closure { .. }
            | Form::Class { .. }
            | Form::Member { .. }
            | Form::Mock(_)
            | Form::Outside(_)
            | Form::Call { .. } => self.attempt(site, |machine| machine.call(code, passed, site)),
            _ => self.unknown(site),
        }
    }

    /// Fills in what a `with raises(...)` block turned out to run.
    pub(super) fn name_subject(&mut self, index: usize, subject: V<'a>) {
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

    pub(super) fn failure_of(&self, subject: V<'a>, site: Site<'a>) -> V<'a> {
        match subject.form {
            Form::Variant(Relation::Err, error) => error,
            _ => self.computed(Form::Failure(subject), site),
        }
    }

    /// Notes a statement that reads like a check and asserts nothing.
    pub(super) fn notice_inert(&mut self, expr: &'a Expr, value: V<'a>, site: Site<'a>) {
        let is_inert = match (&expr.kind, value.form) {
            (_, Form::Expectation { matched, .. }) => !matched,
            (Kind::Member(_), Form::Member { owner, .. }) => {
                matches!(owner.form, Form::Expectation { .. })
            }
            (Kind::Member(member), Form::Mock(_)) => {
                self.vocabulary.role(Position::Double, &member.1) == Some(Role::ReceiverCheck)
            }
            (Kind::Op(operator, _), _) => {
                is_comparison(*operator) && self.attempts.is_empty() && !self.in_callback()
            }
            (Kind::Call(call), _) if call.macro_input.is_some() => {
                self.vocabulary
                    .role(Position::Macro, call.callee.last_name().unwrap_or_default())
                    == Some(Role::Predicate)
            }
            _ => false,
        };
        if is_inert {
            self.check_inert(site);
        }
    }

    pub(super) fn check_inert(&mut self, site: Site<'a>) {
        self.record_check(
            self.claim(Relation::Pass, &[], false, site),
            Fate::Inert,
            site,
        );
    }
}

fn is_comparison(operator: Operator) -> bool {
    use Operator::*;
    matches!(
        operator,
        Equal
            | NotEqual
            | Identical
            | NotIdentical
            | Less
            | LessEqual
            | Greater
            | GreaterEqual
            | In
            | NotIn
    )
}
