//! Keeps the likeliest survivor of each kind in each function of a file, and predicts its fate.

use rustc_hash::FxHashSet;

use super::finder::{Candidate, Finder, Likelihood};
use super::hazards::Hazards;
use super::relevance::Wording;
use super::{Claim, Focus, PlantedBug, Prediction, callee};
use crate::base::files::normalise;
use crate::base::ids::{BugKind, Ground, MirrorKind};
use crate::base::source::Span;
use crate::eval::value::Site;
use crate::lang::ir::Module;
use crate::model::graph::locate::with_reader;
use crate::project::Project;
use crate::rules::cases::model::{Subject, impossibility};
use crate::rules::functions::{Watch, Watched};
use crate::rules::verdict::Verdict;

const MOST_IN_A_FUNCTION: usize = 5;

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
            .is_none_or(|focus| lines.any(|it| focus.holds_line(&source.path, it)))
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
        let mut ranked = Vec::new();
        for found in found {
            let is_same = |it: &&PlantedBug| it.kind == found.kind && found.is_implied_by(&it.edit);
            let prediction = foreseen
                .iter()
                .find(is_same)
                .map(|it| it.prediction.clone());
            let prediction = prediction
                .or((found.likelihood == Likelihood::Foreseen).then_some(Prediction::Survives));
            let likelihood = match prediction {
                Some(Prediction::Survives) => Likelihood::Foreseen,
                Some(_) => Likelihood::Unlikely,
                None => found.likelihood,
            };
            let mut claimed = self.witnesses.iter().filter_map(|it| it.bug.as_ref());
            let is_claimed = claimed.any(|it| it.file == function.file && it.edit == found.edit);
            let rank = (
                found.kind != BugKind::Emptied,
                !self.is_changed(found.edit.span),
                !is_claimed,
                likelihood,
                !found.is_conditional,
            );
            // Tests tend to cover what comes first.
            ranked.push((
                rank,
                std::cmp::Reverse(found.edit.span.start),
                found,
                prediction,
            ));
        }
        ranked.sort_by_key(|it| (it.0, it.1));
        let mut kinds = FxHashSet::default();
        // A test that notices a subtler bug in a condition also notices its being turned round.
        let is_subtle = |it: &&Candidate| {
            matches!(it.kind, BugKind::Boundary | BugKind::LostGuard) && kinds.insert(it.kind)
        };
        let subtle: Vec<_> = ranked
            .iter()
            .map(|it| &it.2)
            .filter(is_subtle)
            .map(|it| it.edit.span)
            .collect();
        let is_outdone = |it: &Candidate| {
            it.kind == BugKind::Swapped && subtle.iter().any(|&span| it.edit.span.contains(span))
        };
        kinds.clear();
        ranked.retain(|it| !is_outdone(&it.2) && kinds.insert(it.2.kind));
        let signature = impossibility(Site {
            module: self.module,
            span: function.span,
        });
        let each = ranked
            .into_iter()
            .take(MOST_IN_A_FUNCTION)
            .map(|(.., found, prediction)| {
                let bug = PlantedBug::new(self.module, &function.name, found);
                PlantedBug {
                    prediction: prediction.unwrap_or_else(|| self.predict(function, bug.kind)),
                    callers: if function.status == Watch::Tested {
                        function.tests.clone()
                    } else {
                        function.mirrors.clone()
                    },
                    impossible: bug
                        .impossible
                        .clone()
                        .or(signature.clone().filter(|_| bug.kind == BugKind::Emptied)),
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
