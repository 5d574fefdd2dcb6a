//! Keeps the likeliest survivor of each kind in each function of a file, with reserves for its
//! other branches and conditions, and predicts their fates.

use std::cmp::Reverse;

use rustc_hash::FxHashSet;

use super::finder::Likelihood::{Foreseen, Reserve, Unlikely};
use super::finder::{Candidate, Finder};
use super::hazards::Hazards;
use super::relevance::Wording;
use super::{Claim, Focus, MOST_IN_A_FUNCTION, PlantedBug, Prediction, callee};
use crate::base::files::normalise;
use crate::base::ids::{BugKind, Ground, MirrorKind};
use crate::base::source::Span;
use crate::eval::value::Site;
use crate::lang::ir::Module;
use crate::lang::switch::Form;
use crate::model::graph::locate::with_reader;
use crate::project::Project;
use crate::rules::cases::model::{Subject, impossibility};
use crate::rules::functions::{Watch, Watched};
use crate::rules::verdict::Verdict;

pub struct Planner<'p> {
    pub project: &'p Project<'p>,
    pub module: &'p Module,
    pub tests: &'p [Verdict],
    pub focus: Option<&'p dyn Focus>,
    pub hazards: &'p Hazards,
    pub witnesses: &'p [Claim],
}

impl Planner<'_> {
    pub fn file(&self, functions: &[&Watched], subjects: &[&Subject]) -> Vec<Vec<PlantedBug>> {
        let (module, path) = (self.module, &self.module.source.path);
        let implied = |subject: &&Subject| {
            let bugs = subject
                .cases
                .iter()
                .filter_map(|it| PlantedBug::of_case(module, &subject.title, it));
            bugs.collect::<Vec<_>>()
        };
        let foreseen: Vec<_> = subjects.iter().flat_map(implied).collect();
        let wording = Wording::of(module);
        let mut all = with_reader(self.project, path, module.language, |reader| {
            let each = functions.iter().filter_map(|function| {
                let callee = callee(reader, path, function.span)
                    .filter(|it| !wording.holds(it.function, function))?;
                let words = self.words_of_callers(function);
                let mut found =
                    Finder::new(reader, callee, self.hazards, &words).candidates(function);
                found.retain(|it| {
                    it.kind != BugKind::LostEffect || !wording.is_called_by(module, it.edit.span)
                });
                Some(self.choose(function, found, &foreseen))
            });
            each.collect::<Vec<_>>()
        });
        for mut bugs in subjects.iter().filter(|it| it.is_schema()).map(implied) {
            bugs.sort_by_key(|it| {
                (
                    !self.is_changed(it.edit.span),
                    it.prediction != Prediction::Survives,
                )
            });
            bugs.truncate(1);
            all.push(bugs);
        }
        all
    }

    fn is_changed(&self, span: Span) -> bool {
        let source = &self.module.source;
        let mut lines = (source.line(span.start)..=source.line(span.end))
            .map(|it| source.slice(source.line_span(it)));
        self.focus
            .is_some_and(|focus| lines.any(|it| focus.holds_line(&source.path, it)))
    }

    /// Every word in the tests that call a function. What they never name, they are unlikely to check.
    fn words_of_callers(&self, function: &Watched) -> FxHashSet<&str> {
        let tests = function.tests.iter().map(|&it| &self.tests[it]);
        let words = tests.filter_map(|test| {
            let path = self
                .project
                .layout
                .options
                .current_dir
                .join(&test.place.path);
            let module = self.project.module(&normalise(&path))?;
            let [first, last] =
                [test.place.line, test.end_line].map(|it| module.source.line_span(it));
            Some(module.words(Span {
                end: last.end,
                ..first
            }))
        });
        words.flatten().collect()
    }

    fn choose(
        &self,
        function: &Watched,
        found: Vec<Candidate>,
        foreseen: &[PlantedBug],
    ) -> Vec<PlantedBug> {
        let claimed = self.witnesses.iter().filter_map(|it| it.bug.as_ref());
        let claimed: Vec<_> = claimed.filter(|it| it.file == function.file).collect();
        let mut ranked = Vec::new();
        for mut found in found {
            let is_changed = self.is_changed(found.edit.span);
            let is_same = |it: &&PlantedBug| it.kind == found.kind && found.is_implied_by(&it.edit);
            let prediction = (foreseen
                .iter()
                .find(is_same)
                .map(|it| it.prediction.clone()))
            .or((found.likelihood == Foreseen).then_some(Prediction::Survives));
            // Its callers decide what a helper meets, so a subtle survivor there mostly changes nothing.
            let is_spared =
                function.status == Watch::Indirect && found.is_subtle() && self.focus.is_none();
            if is_spared && found.kind == BugKind::Boundary {
                continue;
            }
            found.likelihood = match prediction {
                _ if is_spared || found.likelihood == Reserve => Reserve,
                Some(Prediction::Survives) => Foreseen,
                Some(_) => Unlikely,
                None => found.likelihood,
            };
            let rank = (
                found.kind != BugKind::Emptied,
                !is_changed,
                !claimed.iter().any(|it| it.edit == found.edit),
                found.likelihood,
                Reverse(found.depth),
                // Tests tend to cover what comes first.
                Reverse(found.edit.span.start),
            );
            ranked.push((rank, found, prediction));
        }
        ranked.sort_by_key(|it| it.0);
        // A test that notices a subtler bug in a condition also notices its being turned round.
        let subtle = [BugKind::Boundary, BugKind::LostGuard].map(|kind| {
            let mut all = ranked.iter().map(|it| &it.1);
            all.find(|it| it.kind == kind && it.likelihood != Reserve)
                .map(|it| it.edit.span)
        });
        let is_outdone = |it: &Candidate| {
            it.kind == BugKind::Swapped
                && subtle
                    .iter()
                    .flatten()
                    .any(|&span| it.edit.span.contains(span))
        };
        let mut kinds = FxHashSet::default();
        let (chosen, mut others): (Vec<_>, Vec<_>) = ranked.into_iter().partition(|(_, it, _)| {
            it.likelihood != Reserve
                && !is_outdone(it)
                && kinds.len() < MOST_IN_A_FUNCTION
                && kinds.insert(it.kind)
        });
        // One for each trigger, and for each arm that has no bug yet. A wrong value is the likeliest not to build.
        let mut arms: FxHashSet<_> = chosen.iter().map(|it| it.1.arm).chain([None]).collect();
        others.sort_by_key(|(rank, it, _)| {
            let is_slight = it.likelihood == Reserve && it.edit.trigger().is_some();
            (
                rank.1,
                is_slight,
                matches!(it.edit.form, Form::Value { .. }),
            )
        });
        others.retain(|(_, it, _)| {
            it.edit.can_be_switched(self.module.language)
                && (arms.insert(it.arm) || it.edit.trigger().is_some())
        });

        let (module, span, count) = (self.module, function.span, chosen.len());
        let signature = impossibility(Site { module, span });
        let callers = match function.status {
            Watch::Tested => &function.tests,
            _ => &function.mirrors,
        };
        let all = chosen.into_iter().chain(others).enumerate();
        let each = all.map(|(at, (_, found, prediction))| {
            let bug = PlantedBug::new(module, &function.name, found);
            let whole = signature.clone().filter(|_| bug.kind == BugKind::Emptied);
            PlantedBug {
                prediction: prediction.unwrap_or_else(|| self.predict(function, bug.kind)),
                callers: callers.clone(),
                impossible: bug.impossible.clone().or(whole),
                is_reserve: at >= count,
                ..bug
            }
        });
        each.collect()
    }

    fn predict(&self, function: &Watched, kind: BugKind) -> Prediction {
        let mut tests = function.tests.iter().map(|&it| &self.tests[it]);
        let expects_a_value = |test: &&Verdict| {
            test.rulings
                .iter()
                .any(|it| it.cause == Ok(Ground::ExpectedValue) && !it.is_negative)
        };
        match function.status {
            Watch::Untested => Prediction::Survives,
            Watch::MirrorsOnly
                if kind != BugKind::Emptied && tests.all(|it| it.kind != Some(MirrorKind::Pin)) =>
            {
                Prediction::Survives
            }
            Watch::Tested
                if kind == BugKind::Emptied
                    && let Some(test) = tests.find(expects_a_value) =>
            {
                Prediction::Caught(test.name.clone(), test.place.clone())
            }
            _ => Prediction::Unknown,
        }
    }
}
