//! Gives each check one of three answers, with its cause: weak, independent or unknown.

mod catch_all;
mod error_guard;
mod golden;
mod lookups;
mod mirrored;
mod negative;
mod presence;
pub mod raise;
mod repeated;
mod sameness;
mod types;
mod vacuous;
mod validators;

pub use validators::Validators;

use crate::base::ids::{Ground, Reason};
use crate::base::naming;
use crate::eval::value::{Form, Site, V};
use crate::eval::{Check, Fate, Guard, GuardKind, Reader, Trace, fold};
use crate::lang::ir::Operator;
use crate::lang::vocabulary::Relation;

/// What one check is worth.
#[derive(Clone, Copy)]
pub struct Judgement<'a> {
    /// Only a check that is shown to be weak has one, and only that accuses.
    pub weakness: Option<Weakness<'a>>,
    /// Every other check has one.
    pub ground: Option<Ground>,
    /// It is a negative case.
    pub negative: bool,
}

#[derive(Clone, Copy)]
pub struct Weakness<'a> {
    pub reason: Reason,
    /// The function or constant that the check is about.
    pub subject: Option<&'a str>,
    /// The line of the implementation that it repeats.
    pub implementation: Option<Site<'a>>,
}

/// Judges the checks of one run of one test.
pub struct Classifier<'c, 'a> {
    pub reader: &'c mut Reader<'a>,
    pub trace: &'c Trace<'a>,
    pub validators: &'c Validators<'a>,
    /// The test has an independent check that always runs, so no formula can change its verdict.
    pub is_cleared: bool,
}

impl<'a> Judgement<'a> {
    pub const fn spared(ground: Ground) -> Self {
        Judgement {
            weakness: None,
            ground: Some(ground),
            negative: false,
        }
    }

    fn negative_if(self, negative: bool) -> Self {
        Judgement { negative, ..self }
    }

    fn weak(reason: Reason, subject: Option<&'a str>, implementation: Option<Site<'a>>) -> Self {
        Judgement {
            weakness: Some(Weakness {
                reason,
                subject,
                implementation,
            }),
            ground: None,
            negative: false,
        }
    }

    fn vacuous(reason: Reason) -> Self {
        Judgement::weak(reason, None, None)
    }

    pub fn reason(&self) -> Option<Reason> {
        self.weakness.map(|weakness| weakness.reason)
    }

    pub fn is_vacuous(&self) -> bool {
        matches!(
            self.reason(),
            Some(
                Reason::NoCheck
                    | Reason::ExistenceOnly
                    | Reason::CannotFail
                    | Reason::NoImplementation
            )
        )
    }

    /// How much it tells, to compare the parts of one check.
    fn strength(&self) -> u8 {
        match self.reason() {
            Some(Reason::NoCheck | Reason::CannotFail) => 0,
            Some(Reason::NoImplementation) => 1,
            Some(Reason::ExistenceOnly) => 2,
            Some(_) => 3,
            None => 4 + u8::from(self.negative),
        }
    }
}

impl<'a> Classifier<'_, 'a> {
    pub fn judge(&mut self, check: &Check<'a>) -> Judgement<'a> {
        if check.fate != Fate::Live {
            return Judgement::vacuous(Reason::CannotFail);
        }
        let is_sealed = !self.trace.may_reach_project(check);
        let mut judgement = match check.claim.form {
            _ if !is_sealed && self.trace.is_against_recording(check) => {
                Judgement::weak(Reason::Snapshot, None, None)
            }
            Form::Claim(_, []) if check.unfollowed => Judgement::spared(Ground::Unfollowed),
            _ if check.unfollowed => Judgement::spared(Ground::OutsideCall),
            _ if is_sealed => self.own_data(check.claim),
            _ => self.claim(check.claim, true),
        };
        let is_all_written_here = || !check.claim.any(&mut |part| !check.site.contains(part.site));
        if judgement.reason() == Some(Reason::NoImplementation)
            && self.trace.accessors.is_empty()
            && is_all_written_here()
            && fold::truth(check.claim).is_some()
        {
            judgement = Judgement::vacuous(Reason::CannotFail);
        }
        let ignored = &self.reader.project.layout.options.ignored_reasons;
        self.is_cleared |= judgement.weakness.is_none() && check.guards.is_empty();
        let ground = match judgement.reason() {
            Some(reason) if ignored.contains(&reason) => Ground::IgnoredReason,
            Some(reason) if !is_sealed && self.may_see_more(check, reason) => Ground::Untraced,
            _ => return judgement,
        };
        Judgement::spared(ground).negative_if(judgement.negative)
    }

    /// What a callback, teardown or later round sees depends on when the project runs it.
    fn may_see_more(&self, check: &Check<'a>, reason: Reason) -> bool {
        let is_late = check.deferred || check.is_in_callback();
        let repeats = |guard: &Guard| guard.kind == GuardKind::Loop && !guard.condition.is_own();
        match reason {
            Reason::ExistenceOnly | Reason::NoCheck | Reason::Snapshot => false,
            Reason::NoImplementation => {
                is_late
                    || check.guards.iter().any(repeats)
                    || self.may_have_changed(check)
                    || self.trace.runs_shared_logic && self.is_written_in_test(check)
            }
            Reason::SelfComparison => is_late || self.shows_no_change(check),
            _ => is_late,
        }
    }

    fn is_written_in_test(&self, check: &Check<'a>) -> bool {
        std::ptr::eq(check.site.module, self.reader.file)
    }

    /// Whether project code ran between the making of the test's own data and its check. Data can
    /// be shared in more ways than are traced.
    fn may_have_changed(&self, check: &Check<'a>) -> bool {
        check.claim.is_own() && self.is_exposed(check.claim.calls_before as usize, check)
    }

    /// Whether a result is compared with itself after a call that could have replaced or changed it.
    fn shows_no_change(&self, check: &Check<'a>) -> bool {
        let mut earlier = self.trace.calls.iter().take(check.calls_before);
        earlier
            .rposition(|each| check.claim.any(&mut |part| std::ptr::eq(part, each.call)))
            .is_some_and(|last| self.is_exposed(last + 1, check))
    }

    /// Whether one of the calls from the `first` up to the check may have touched shared data.
    fn is_exposed(&self, first: usize, check: &Check<'a>) -> bool {
        let since = self
            .trace
            .calls
            .get(first..check.calls_before)
            .unwrap_or_default();
        let could_reach_it = |call: V| match call.form {
            Form::Call {
                callee, arguments, ..
            } => {
                matches!(callee.form, Form::Member { .. } | Form::Unknown)
                    || arguments.iter().any(|each| !each.value.is_scalar())
            }
            _ => true,
        };
        since
            .iter()
            .any(|each| !each.in_setup && !each.only_stores && could_reach_it(each.call))
    }

    /// Judges the claim that a condition holds or, if not `holds`, that it does not.
    fn claim(&mut self, claim: V<'a>, holds: bool) -> Judgement<'a> {
        if let Some(subject) =
            error_guard::subject(claim, holds).filter(|_| self.reader.semantics.errors_are_results)
        {
            return self.error_guard(subject);
        }
        if let Some(judgement) = self.without_implementation(claim, holds) {
            return judgement;
        }
        match claim.form {
            _ if holds && self.is_met_by_all(claim) => Judgement::vacuous(Reason::CannotFail),
            Form::Op(Operator::Not, [inner]) => self.claim(inner, !holds),
            Form::Op(operator @ (Operator::And | Operator::Or), parts)
                if (operator == Operator::And) == holds =>
            {
                let judged: Vec<_> = parts.iter().map(|part| self.claim(part, holds)).collect();
                judged
                    .into_iter()
                    .max_by_key(Judgement::strength)
                    .unwrap_or(Judgement::spared(Ground::Untraced))
            }
            Form::Op(Operator::And | Operator::Or, parts) => self.alternatives(parts, holds),
            Form::Claim(relation, operands) => self.relation(relation, operands, holds, claim.site),
            _ => self.truthiness(claim, holds),
        }
    }

    fn relation(
        &mut self,
        relation: Relation,
        operands: &'a [V<'a>],
        holds: bool,
        site: Site<'a>,
    ) -> Judgement<'a> {
        match (relation, operands) {
            (Relation::Equal | Relation::Identical, &[left, right, ..]) => {
                self.equality(relation, left, right, holds)
            }
            (
                Relation::Less | Relation::LessEqual | Relation::Greater | Relation::GreaterEqual,
                &[left, right],
            ) => self.bound(relation, left, right, holds),
            (Relation::Exists, &[subject]) if holds => self.definedness(subject, site),
            (Relation::Exists, &[subject]) if self.gives_nothing(subject) => {
                Judgement::vacuous(Reason::CannotFail)
            }
            (Relation::Exists, &[subject]) => self.declared_absence(subject).unwrap_or(
                Judgement::spared(Ground::ExpectedValue).negative_if(!negative::is_error(subject)),
            ),
            (Relation::Ok, &[subject]) if holds => self.acceptance(subject),
            (Relation::Other, _) if self.loads_an_input(operands) => {
                Judgement::vacuous(Reason::NoCheck)
            }
            (Relation::Fails, &[_, refusal, ..])
                if !holds && refusal.name().is_some_and(naming::is_rejection) =>
            {
                Judgement::spared(Ground::Acceptance)
            }
            (Relation::Err | Relation::Fails, &[subject, ..]) if !holds => self.acceptance(subject),
            (Relation::Type, &[subject, ref types @ ..]) if holds => {
                self.type_check(subject, types)
            }
            (Relation::HasMember, &[_, name, ..])
                if holds && self.is_set_by_callback(name.text()) =>
            {
                Judgement::spared(Ground::Presence)
            }
            (Relation::HasMember, &[subject, ..]) if holds => self.membership(subject),
            (Relation::Snapshot, &[subject, ..]) => Judgement {
                negative: negative::is_error(subject),
                ..Judgement::weak(Reason::Snapshot, subject.name(), None)
            },
            (Relation::Variant, &[subject, variant])
                if holds && let Some(golden) = self.declared(subject, variant) =>
            {
                golden
            }
            (Relation::Contains, &[answers, subject])
                if holds && self.lists_every_answer(answers, subject) =>
            {
                Judgement::weak(Reason::ExistenceOnly, subject.name(), None)
            }
            _ => Judgement::spared(ground_of(relation))
                .negative_if(negative::of_relation(relation, operands, holds)),
        }
    }

    fn equality(
        &mut self,
        relation: Relation,
        left: V<'a>,
        right: V<'a>,
        holds: bool,
    ) -> Judgement<'a> {
        if holds && self.gives_nothing(left) && self.gives_nothing(right) {
            return Judgement::vacuous(Reason::CannotFail);
        }
        for (actual, expected) in [(left, right), (right, left)] {
            let weak = match holds {
                true => (self.read_back(actual, expected))
                    .or_else(|| self.mirrored(relation, actual, expected))
                    .or_else(|| self.golden(actual, expected)),
                false => self.non_emptiness(actual, expected),
            };
            if let Some(judgement) = weak {
                return judgement;
            }
        }
        Judgement::spared(Ground::ExpectedValue).negative_if(negative::of_relation(
            Relation::Equal,
            &[left, right],
            holds,
        ))
    }
}

fn ground_of(relation: Relation) -> Ground {
    match relation {
        Relation::Fails | Relation::Err | Relation::Refusal => Ground::ExpectedFailure,
        Relation::Called | Relation::CallCount => Ground::Spy,
        Relation::Other => Ground::OtherAssertion,
        _ => Ground::ExpectedValue,
    }
}
