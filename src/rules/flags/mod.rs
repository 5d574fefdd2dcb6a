//! Gives each check one of three answers, with its cause: weak, independent or unknown.

mod catch_all;
mod decision;
mod error_guard;
mod formulas;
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

pub use decision::Decision;
pub use negative::field_name;
pub use validators::Validators;

use crate::base::ids::{Flag, Ground, Reason};
use crate::base::naming;
use crate::eval::value::{Form, Site, V};
use crate::eval::{Fate, Reader, Trace, fold};
use crate::model::checks::{Assertion, Checks, Dead};
use crate::model::functions::FlowMemo;
use crate::model::path::Path;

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
    pub test: &'c Checks<'a>,
    pub trace: &'c Trace<'a>,
    pub validators: &'c Validators<'a>,
    pub fields_set: &'c FlowMemo<&'a [&'a str]>,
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

    pub fn weak(
        reason: Reason,
        subject: Option<&'a str>,
        implementation: Option<Site<'a>>,
    ) -> Self {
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
        self.reason().map(Reason::flag) == Some(Flag::NoRealAssert)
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
    /// The assertions are those of one check.
    pub fn judge(&mut self, assertions: &[Assertion<'a>]) -> Decision<'a> {
        let (check, judgement) = (assertions[0].check, self.apply_rules(assertions));
        self.is_cleared |= judgement.weakness.is_none() && check.guards.is_empty();
        let (test, trace) = (self.test, self.trace);
        Decision::new(
            judgement,
            assertions,
            Path { test, trace, check },
            self.reader,
        )
    }

    fn apply_rules(&mut self, assertions: &[Assertion<'a>]) -> Judgement<'a> {
        let check = assertions[0].check;
        let loops_over_nothing =
            assertions[0].dead == Some(Dead::NoRows) && !check.guards.is_empty();
        if check.fate != Fate::Live || loops_over_nothing {
            return Judgement::vacuous(Reason::CannotFail);
        }
        let is_sealed = !self.trace.may_reach_project(check);
        let mut judgement = match check.claim.form {
            _ if !is_sealed && self.trace.is_against_recording(check) => {
                Judgement::weak(Reason::Snapshot, None, None)
            }
            Form::Claim(_, []) if check.unfollowed => Judgement::spared(Ground::Unfollowed),
            _ if check.unfollowed => Judgement::spared(Ground::OutsideCall),
            _ if is_sealed && assertions[0].is_error_guard(self.reader) => {
                Judgement::vacuous(Reason::NoCheck)
            }
            _ if is_sealed => self.own_data(check.claim),
            _ => self.all_of(assertions),
        };
        let is_all_written_here = || !check.claim.any(&mut |part| !check.site.contains(part.site));
        if judgement.reason() == Some(Reason::NoImplementation)
            && self.trace.accessors.is_empty()
            && is_all_written_here()
            && fold::truth(check.claim).is_some()
        {
            judgement = Judgement::vacuous(Reason::CannotFail);
        }
        judgement
    }

    /// All must hold, so they are worth as much as the best.
    fn all_of(&mut self, assertions: &[Assertion<'a>]) -> Judgement<'a> {
        let judged = assertions.iter().map(|it| self.assertion(it));
        (judged.max_by_key(Judgement::strength)).unwrap_or(Judgement::spared(Ground::Untraced))
    }

    fn assertion(&mut self, assertion: &Assertion<'a>) -> Judgement<'a> {
        use Relation::*;
        let &Assertion {
            subject,
            relation,
            expected,
            ..
        } = assertion;
        let holds = !assertion.negated;
        if assertion.is_error_guard(self.reader) {
            return self.error_guard(subject);
        }
        if let Some(judgement) = self.without_implementation(assertion) {
            return judgement;
        }
        let usual =
            || Judgement::spared(ground_of(relation)).negative_if(negative::is_negative(assertion));
        match (relation, expected) {
            _ if assertion.holds && self.is_met_by_all(assertion.claim) => {
                Judgement::vacuous(Reason::CannotFail)
            }
            (Either, _) => self.alternatives(&assertion.options),
            (Truthy, _) => self.truthiness(assertion),
            (Equal | Identical, &[other]) => self
                .equality(relation, subject, other, holds)
                .unwrap_or_else(usual),
            (Less | LessEqual | Greater | GreaterEqual, &[limit]) => {
                self.bound(relation, subject, limit)
            }
            (Exists, _) if holds => self.definedness(assertion),
            (Exists, _) if self.gives_nothing(subject) => Judgement::vacuous(Reason::CannotFail),
            (Exists, _) => self.declared_absence(subject).unwrap_or_else(usual),
            (Other, []) if self.loads_an_input(subject) => Judgement::vacuous(Reason::NoCheck),
            (Fails, [refusal, ..])
                if !holds && refusal.name().is_some_and(naming::is_rejection) =>
            {
                Judgement::spared(Ground::Acceptance)
            }
            (Err | Fails, _) if !holds => self.acceptance(subject),
            (Type, types) if holds => self.type_check(subject, types),
            (HasMember, [name, ..])
                if holds
                    && (self.is_set_by_callback(name.text())
                        || self.decides_key(subject, name.text())) =>
            {
                Judgement::spared(Ground::Presence)
            }
            (HasMember, _) if holds => self.membership(subject),
            (Snapshot, _) => Judgement::weak(Reason::Snapshot, subject.name(), None)
                .negative_if(negative::is_error(subject)),
            (Variant, &[variant]) if holds => self.declared(subject, variant).unwrap_or_else(usual),
            (Within, &[answers]) if holds && self.lists_every_answer(answers, subject) => {
                Judgement::weak(Reason::ExistenceOnly, subject.name(), None)
            }
            _ => usual(),
        }
    }

    fn equality(
        &mut self,
        relation: Relation,
        left: V<'a>,
        right: V<'a>,
        holds: bool,
    ) -> Option<Judgement<'a>> {
        if holds && self.gives_nothing(left) && self.gives_nothing(right) {
            return Some(Judgement::vacuous(Reason::CannotFail));
        }
        let mut sides = [(left, right), (right, left)].into_iter();
        sides.find_map(|(actual, expected)| match holds {
            true => (self.read_back(actual, expected))
                .or_else(|| self.mirrored(relation, actual, expected))
                .or_else(|| self.golden(actual, expected)),
            false => self.non_emptiness(actual, expected),
        })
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
