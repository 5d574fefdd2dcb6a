//! Gives each mirror its kind, and a hollow one its witness. In doubt a mirror is not hollow.

mod answers;
mod copies;
mod intent;
mod misses;
mod originals;
mod repair;
mod unchecked;
mod witness;

pub use intent::Intent;
pub use originals::find_originals;

use witness::Gap;

use crate::base::ids::{MirrorKind, Reason};
use crate::base::naming;
use crate::eval::value::{Form, V};
use crate::eval::{Check, Fate, Invocation, Reader, Trace, fold};

use crate::lang::ir::{Function, Kind, Operator};
use crate::lang::layout::Side;
use crate::lang::vocabulary::{ClassRole, LibraryRole, Position, Relation, Role};
use crate::model::checks::{Assertion, Checks};
use crate::rules::flags::Weakness;
use crate::rules::flags::raise::Judged;
use crate::rules::observed::titles::Title;
use crate::rules::review::Review;
use crate::rules::verdict::{Copied, Verdict};

/// Names of one scope among which the function that a title means is sought.
const MOST_NAMES: usize = 300;

/// One mirror, with all that bears on its kind.
struct Mirror<'m, 'a> {
    reader: &'m mut Reader<'a>,
    review: &'m Review<'a>,
    test: &'m Checks<'a>,
    judged: &'m Judged<'m, 'a>,
    intent: Intent,
}

/// Fills in what a verdict says of a mirror.
pub fn assign<'a>(
    reader: &mut Reader<'a>,
    review: &Review<'a>,
    judged: &Judged<'_, 'a>,
    verdict: &mut Verdict,
) {
    let test = judged.model;
    let intent = Intent::of(test);
    let mut mirror = Mirror {
        reader,
        review,
        test,
        judged,
        intent,
    };
    let gap = mirror.gap();
    verdict.kind = Some(match gap {
        Some(_) => MirrorKind::Hollow,
        None if mirror.is_vacuous() => MirrorKind::Smoke,
        None => MirrorKind::Pin,
    });
    if let Some(Gap::Copy(name, function)) = gap {
        verdict.copy = Some(Box::new(Copied {
            name: name.to_owned(),
            place: test.test.site.module.source.place(function),
            original: None,
        }));
    }
    if let Some(Gap::Part(part)) = &gap {
        verdict.unobserved = Some(part.clone());
    }
    if let Some(gap) = gap {
        verdict.witness = Some(gap.witness());
        verdict.repair = Some(gap.repair(|| mirror.function_in_title()));
        verdict.fault = gap.fault();
    }
}

impl<'m, 'a> Mirror<'m, 'a> {
    fn is_vacuous(&self) -> bool {
        self.judged.silent_check.is_none() && self.judged.checks.iter().all(|it| it.1.is_vacuous())
    }

    fn checks(
        &self,
        reason: Reason,
    ) -> impl Iterator<Item = (&'m Check<'a>, Weakness<'a>)> + use<'m, 'a> {
        let weak =
            (self.judged.checks.iter()).filter_map(|(check, it)| Some((*check, it.weakness?)));
        weak.filter(move |(_, weakness)| weakness.reason == reason)
    }

    /// The assertions of the checks that are weak for this reason.
    fn assertions(&self, reason: Reason) -> impl Iterator<Item = &'m Assertion<'a>> + use<'m, 'a> {
        let checks = self.test.runs.iter().flat_map(|run| run.checks());
        let weak = checks
            .zip(&self.judged.checks)
            .filter(move |it| it.1.1.reason() == Some(reason));
        weak.flat_map(|it| it.0)
    }

    /// The calls of the test's body that may run project code.
    fn calls(&self) -> impl DoubleEndedIterator<Item = V<'a>> + use<'m, 'a> {
        let calls = self.test.runs.iter().flat_map(|run| &run.trace.calls);
        let is_setter = |it: &Invocation| {
            it.only_stores
                && matches!(it.call.form, Form::Call { callee, .. } if callee.receiver().is_some())
        };
        calls
            .filter(move |it| !it.in_setup && !is_setter(it))
            .map(|it| it.call)
    }

    /// Whether the body runs or mentions anything of the project, or that is not known.
    fn meets_project(&self) -> bool {
        self.test.traces().any(|trace| trace.reach.in_body)
    }

    /// The name of each project function that the body calls, and whether it does more than build.
    fn callees(&self) -> impl DoubleEndedIterator<Item = (bool, &'a str)> {
        self.calls().filter_map(|call| match call.form {
            Form::Call {
                callee, role: None, ..
            } if callee.external_name().is_none()
                && !is_set_up_outside(callee)
                && !callee.is_shipped_file() =>
            {
                let is_library = |name: &&str| {
                    !callee.is_closure()
                        && self.reader.vocabulary.role(Position::Method, name)
                            == LibraryRole::Mutator
                };
                let name = callee.name().filter(|name| !is_library(name))?;
                let role = self.reader.vocabulary.role(Position::Definition, name);
                let builds = matches!(
                    role,
                    Some(Role::Class(ClassRole::Constructor | ClassRole::Initialiser))
                );
                Some((!builds && !makes_an_object(callee), name))
            }
            _ => None,
        })
    }

    fn acts(&self) -> bool {
        self.callees().any(|(acts, _)| acts)
    }

    /// The project function that the test is about: the one that its title names, or else the last.
    fn subject(&self) -> Option<&'a str> {
        let best = (self.callees()).max_by_key(|&(acts, name)| (acts, self.intent.mentions(name)));
        best.map(|(_, name)| name)
    }

    /// The project's function that the file imports or defines, the title names, and the test does not call.
    fn function_in_title(&mut self) -> Option<&'a str> {
        let (_, frame) = self.test.runner?;
        let scopes = frame.chain().filter_map(|it| it.namespace);
        // A file may hold thousands of tests, whose names are no candidates.
        let names = scopes.flat_map(|it| it.names().take(MOST_NAMES));
        let mut names: Vec<_> = names.map(|it| it.1).collect();
        names.retain(|name| self.intent.names(name) && self.callees().all(|it| it.1 != *name));
        names.sort_by_key(|name| (std::cmp::Reverse(self.intent.mentions(name)), *name));
        names.into_iter().find(|name| {
            let value = self.reader.lookup(name, frame);
            value.is_closure() && self.reader.side_of(value) == Side::Implementation
        })
    }

    /// Whether the body calls something that is named as an assertion, and no check came of it.
    fn may_assert_unseen(&self) -> bool {
        let checks = || self.judged.checks.iter().map(|it| it.0);
        let is_silent = |helper: &&Function| {
            naming::is_assertion(&helper.name)
                && helper.body.any(|it| matches!(it.kind, Kind::Branch(_)))
                && !checks().any(|it| helper.span.contains(it.site.span))
        };
        let is_assertion =
            |name: &str| name.to_lowercase().starts_with("assert") && naming::is_assertion(name);
        self.callees().any(|it| is_assertion(it.1))
            || (self.test.traces()).any(|it| it.entered.iter().any(is_silent))
    }

    fn gap(&mut self) -> Option<Gap<'a>> {
        // A golden check beside a weaker one does hold a value still, so the test is a pin.
        let holds_a_value = |it| self.checks(it).next().is_some();
        if self.judged.has_independent_check()
            || holds_a_value(Reason::CopiedLiteral)
            || holds_a_value(Reason::Snapshot)
        {
            return None;
        }
        if self.may_assert_unseen() {
            return None;
        }
        if !self.judged.misses.is_empty() {
            return self.missed();
        }
        if !self.is_vacuous() {
            return self.mirrored();
        }
        let asked = self.asked();
        let looks_at_project = self.checks(Reason::ExistenceOnly).next().is_some()
            && (self.acts() || self.intent.is_modest() || self.asks_for_a_member());
        if let Some(gap) = self.dead_check() {
            Some(gap)
        } else if !looks_at_project && self.checks(Reason::NoImplementation).next().is_some() {
            self.own_data()
        } else if asked.is_empty() {
            self.unchecked().filter(|_| !self.asks_for_a_member())
        } else {
            self.any_answer(&asked)
        }
    }

    fn asks_for_a_member(&self) -> bool {
        (self.assertions(Reason::ExistenceOnly)).any(|it| it.relation == Relation::HasMember)
    }

    fn mirrored(&self) -> Option<Gap<'a>> {
        let first = |reason| self.checks(reason).next();
        if let Some((_, echo)) = first(Reason::StubEcho) {
            return Some(Gap::StubEcho(echo.subject));
        }
        let mut formulas = self.checks(Reason::RetypedFormula);
        if let Some((_, formula)) = formulas.find(|(check, _)| has_arithmetic(check.claim)) {
            return Some(Gap::Formula(formula.subject));
        }
        let is_agreed = |name: Option<&str>| {
            name.is_some_and(|it| Intent::new(it, [].into_iter()).is_about_agreement())
        };
        let repeated = first(Reason::SelfComparison).filter(|it| !is_agreed(it.1.subject));
        // Comparing an alias with what it stands for does show that it is one.
        // A library that both sides call is an oracle, and its faults are not the project's.
        let recomputed = first(Reason::Recomputed).filter(|(check, _)| {
            !asks_a_library(check.claim)
                && self.intent.promises_an_outcome()
                && self.callees().any(|it| !self.intent.names(it.1))
        });
        (repeated.map(|it| Gap::SelfComparison(it.1.subject)))
            .or(recomputed.map(|it| Gap::Recomputed(it.1.subject)))
            .filter(|_| !self.intent.is_about_agreement())
    }

    /// A check of the project that was meant to fail and cannot. `assert True` was never meant to.
    fn dead_check(&self) -> Option<Gap<'a>> {
        let was_meant = |check: &Check| match check.fate {
            // Only doubt made a check of it.
            _ if check.unfollowed => false,
            Fate::Live => !check.claim.is_own(),
            Fate::Unreachable => !check.fails_if_reached && !is_marker(check.claim),
            // `await spinner.waitFor().catch(..)` only waits.
            // And a helper that catches a failure may hand it on in a way that was not traced.
            Fate::Swallowed => {
                !matches!(check.claim.form, Form::Claim(Relation::Other, _))
                    && self.judged.site.contains(check.site)
            }
            Fate::Inert => true,
        };
        let (check, _) = self.checks(Reason::CannotFail).find(|it| was_meant(it.0))?;
        let line = check.anchor.place()?.line;
        // `a < b` alone does show that the two can be compared.
        let is_excused = check.fate == Fate::Inert
            && self.intent.only_runs()
            && !self.intent.states_an_outcome();
        (!self.intent.title_only_runs() && !is_excused).then(|| Gap::Dead(self.subject(), line))
    }

    /// Every check is about what the test made itself.
    fn own_data(&mut self) -> Option<Gap<'a>> {
        let claims: Vec<_> = self
            .checks(Reason::NoImplementation)
            .map(|it| it.0.claim)
            .collect();
        // `assertDoesNotThrow(super::test)`
        if (self.assertions(Reason::NoImplementation)).all(|it| it.denies(Relation::Fails))
            && self.meets_project()
        {
            return self.unchecked();
        }
        // An accessor that someone wrote is code, however plain, and could take the wrong field.
        let mut accessors = self
            .test
            .runs
            .iter()
            .map(|it| it.trace)
            .flat_map(|trace| &trace.accessors);
        if let Some(first) = accessors.clone().next() {
            let is_derived =
                |it: &V| matches!(it.form, Form::Closure { function, .. } if function.is_derived());
            let Form::Closure { class, .. } = first.form else {
                return None;
            };
            // `testGetName` claims no more than that the getter gives what was set.
            if accessors
                .clone()
                .filter_map(|it| it.name())
                .any(|it| self.intent.is_about_accessor(it))
            {
                return None;
            }
            return class?
                .name()
                .filter(|_| accessors.all(is_derived))
                .map(Gap::ReadBack);
        }
        let mut class = None;
        let mut find_class = |part: V<'a>| {
            class = match part.form {
                Form::Record { class, .. } => class,
                Form::Call { callee, .. } => Some(callee),
                _ => None,
            }
            .filter(|it| matches!(it.form, Form::Class { .. }) && !it.is_own());
            class.is_some()
        };
        claims.iter().any(|claim| claim.any(&mut find_class));
        if self.meets_project() && self.intent.is_about_a_declaration() {
            return None;
        }
        // A schema may refuse, so making one shows that it accepts these values.
        let title = Title::new(self.test.test.names.last()?, "");
        // To dump or print it is to test the library.
        let converts = |it: V| matches!(it.form, Form::Call { callee, .. } if !callee.is_class());
        let says_more = self.intent.states_an_outcome()
            || title.may_claim()
            || claims.iter().any(|it| it.any(&mut { converts }));
        let is_schema =
            |it| (self.reader.ancestors(it).iter()).any(|it| it.external_name().is_some());
        if class.is_some_and(is_schema) && (self.intent.is_about_acceptance() || !says_more) {
            return None;
        }
        if let Some(class) = class.and_then(|class| class.name()) {
            let helper = self.copy().filter(|it| self.intent.names(it.0));
            let is_support = helper.is_some_and(|it| self.checks_test_support(Some(it.1)));
            return (!is_support).then_some(Gap::ReadBack(class));
        }
        let is_open = |trace: &Trace<'a>| trace.checks.iter().any(|it| trace.may_reach_project(it));
        if self.test.traces().any(is_open) && self.acts() {
            // After real calls, such a check may be a helper's own, or mark that the end was reached.
            let mut checks = self.checks(Reason::NoImplementation);
            return match checks.any(|it| self.judged.site.contains(it.0.site)) {
                true => {
                    let is_flag = (self.assertions(Reason::NoImplementation))
                        .all(|it| it.relation == Relation::Truthy && it.subject.is_scalar());
                    (!self.intent.is_modest() && !is_flag).then(|| Gap::OwnData(self.subject()))
                }
                false => self.unchecked(),
            };
        }
        let line = self
            .checks(Reason::NoImplementation)
            .next()?
            .0
            .anchor
            .place()?
            .line;
        let copy = self.copy();
        if self.checks_test_support(copy.map(|it| it.1)) {
            return None;
        }
        Some(match copy {
            Some((name, function)) => Gap::Copy(name, function.span),
            None if (self.test.traces()).any(|it| !it.called_doubles.is_empty()) => Gap::Double,
            None => Gap::NoCode(line),
        })
    }
}

fn asks_a_library(claim: V) -> bool {
    claim.any(&mut |part| {
        matches!(part.form, Form::Call { callee, role: None, .. } if !callee.is_foreign() || is_set_up_outside(callee))
    })
}

/// `fmt().with_test_writer`: a method of a library's object that was given nothing of the project.
fn is_set_up_outside(callee: V) -> bool {
    callee.outside_root().is_some()
        && !callee.any(&mut |it| {
            matches!(
                it.form,
                Form::Call {
                    arguments: [_, ..],
                    ..
                }
            )
        })
}

/// A constructor, or a function of a class that stands for one.
fn makes_an_object(callee: V) -> bool {
    matches!(
        callee.form,
        Form::Class { .. }
            | Form::Closure {
                class: Some(_),
                receiver: None,
                ..
            }
    )
}

/// `assert True`, or a call that only fails.
fn is_marker(claim: V) -> bool {
    fold::truth(claim).is_some() || matches!(claim.form, Form::Claim(Relation::Other, []))
}

/// Joined text and paths spell a name out, which pins it.
fn has_arithmetic(claim: V) -> bool {
    claim.any(&mut |part| match part.form {
        Form::Op(Operator::Subtract | Operator::Multiply | Operator::Power, _) => true,
        Form::Op(
            Operator::Add | Operator::Divide | Operator::FloorDivide | Operator::Remainder,
            operands,
        ) => {
            operands.iter().any(|it| it.number().is_some())
                && operands.iter().all(|it| it.text().is_none())
        }
        _ => false,
    })
}
