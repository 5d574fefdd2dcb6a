//! The reports of `prove`.

pub mod catalog;
mod findings;
mod json;

use anyhow::Result;
use strum::IntoEnumIterator;

use crate::base::ids::Proof;
use crate::base::place::Warning;
use crate::report::Report;
use crate::report::catalog::Topic;
use crate::report::document::{Document, Item, Rule, Section};
use crate::report::finding::Detail;
use crate::report::words::{counted, joined, tally};
use crate::rules::bugs::outcome::{Obstacle, Outcome, Results, Trial, WitnessOutcome};
use crate::rules::bugs::{Plan, PlantedBug, Prediction};
use crate::rules::verdict::Verdict;

const ACCEPT: &str = "comment the line with `mirror-audit: impossible REASON`";

pub struct Listing<'l> {
    pub plan: &'l Plan,
    /// None for a dry run.
    pub results: Option<&'l Results>,
    pub tests: &'l [Verdict],
    pub warnings: &'l [Warning],
    /// The files that end their lines with CRLF, as reports show them.
    pub crlf_files: &'l [&'l str],
    pub repository_prefix: String,
}

/// None if the bug has no prediction, or no verdict.
fn prediction_held(bug: &PlantedBug, trial: &Trial) -> Option<bool> {
    let is_caught = match trial.outcome {
        Outcome::Caught => true,
        Outcome::Survived | Outcome::Unreached => false,
        Outcome::NotBuilt | Outcome::NotRun => return None,
    };
    (bug.prediction != Prediction::Unknown)
        .then(|| is_caught != (bug.prediction == Prediction::Survives))
}

impl Listing<'_> {
    fn trials(&self) -> impl Iterator<Item = (&PlantedBug, &Trial)> {
        self.plan
            .bugs()
            .zip(self.results.iter().flat_map(|it| &it.bugs))
    }

    /// A bug that was spared because its function could be emptied is counted nowhere.
    fn with(&self, outcome: Outcome) -> impl Iterator<Item = (&PlantedBug, &Trial)> {
        self.trials().filter(move |it| {
            it.1.outcome == outcome && it.1.obstacle != Some(Obstacle::Superseded)
        })
    }

    fn witnesses(&self, outcome: WitnessOutcome) -> usize {
        self.results
            .iter()
            .flat_map(|it| &it.witnesses)
            .filter(|it| it.0 == outcome)
            .count()
    }

    fn survivors(&self) -> usize {
        self.with(Outcome::Survived)
            .filter(|it| it.0.impossible.is_none())
            .count()
    }

    pub fn passed(&self) -> bool {
        self.survivors() + self.witnesses(WitnessOutcome::Held) == 0
    }

    /// How many held, of how many that were tested.
    fn predictions(&self) -> (usize, usize) {
        let tested: Vec<_> = self
            .trials()
            .filter_map(|(bug, trial)| prediction_held(bug, trial))
            .collect();
        (tested.iter().filter(|it| **it).count(), tested.len())
    }

    fn outcomes(&self) -> String {
        tally(Outcome::iter().map(|it| (it.to_string().replace('-', " "), self.with(it).count())))
    }

    /// For a commit message.
    fn trailer(&self) -> String {
        let ((held, tested), outcomes) = (self.predictions(), self.outcomes());
        let outcomes = if outcomes.is_empty() {
            "none"
        } else {
            &outcomes
        };
        format!("Planted-bugs: {outcomes}; {held} of {tested} predictions held")
    }

    fn verdict(&self) -> String {
        let (all, held) = (
            counted(self.plan.bugs().count(), "planted bug"),
            self.witnesses(WitnessOutcome::Held),
        );
        let witnesses = match held {
            0 => String::new(),
            _ => format!(
                ", and {} let the bug through that the audit named",
                counted(held, "test")
            ),
        };
        let untried = self.with(Outcome::NotRun).count() + self.with(Outcome::NotBuilt).count();
        let others = tally([
            (
                "in code that no test runs",
                self.with(Outcome::Unreached).count(),
            ),
            ("without a verdict", untried),
        ]);
        let others = if others.is_empty() {
            others
        } else {
            format!(" ({others})")
        };
        match (self.results, self.survivors()) {
            _ if self.plan.functions.is_empty() && held == 0 => {
                "there is no bug to plant here.".to_owned()
            }
            (None, _) => format!(
                "{} would be planted; nothing was run.",
                counted(self.plan.bugs().count(), "bug")
            ),
            (_, 0) => format!("none of {all} survived{others}{witnesses}."),
            (_, survivors) => format!("{survivors} of {all} survived{others}{witnesses}."),
        }
    }

    fn rows(&self) -> Vec<(&'static str, String)> {
        let Some(results) = self.results.filter(|it| !it.runners.is_empty()) else {
            let plantable = self
                .plan
                .witnesses
                .iter()
                .filter(|it| it.bug.is_some())
                .count();
            return vec![(
                "Witnesses",
                tally([
                    ("to run", plantable),
                    ("not plantable", self.plan.witnesses.len() - plantable),
                ]),
            )];
        };
        let tests = tally([
            ("green", results.green_tests),
            ("set aside", results.set_aside.len()),
        ]);
        let accepted = self.with(Outcome::Survived).count() - self.survivors();
        let over_budget = self
            .trials()
            .filter(|it| it.1.obstacle == Some(Obstacle::Budget))
            .count();
        vec![
            ("Runner", joined(&results.runners, ", ")),
            ("Tests", tests),
            (
                "Bugs",
                joined(
                    [
                        self.outcomes(),
                        tally([("accepted by a comment", accepted)]),
                    ],
                    "; ",
                ),
            ),
            (
                "Witnesses",
                tally(
                    WitnessOutcome::iter()
                        .map(|it| (it.to_string().replace('-', " "), self.witnesses(it))),
                ),
            ),
            (
                "Budget",
                tally([("left untried; raise --budget, or use --shard", over_budget)]),
            ),
        ]
    }

    fn sections(&self) -> Vec<Section> {
        let item = |bug: &PlantedBug, remark: &str| {
            Item::new(
                &bug.place,
                &bug.function,
                format!("{}: {}; {remark}", bug.kind, bug.description),
            )
        };
        let Some(results) = self.results else {
            let planned = self.plan.bugs().map(|bug| match &bug.prediction {
                Prediction::Caught(test, _) => {
                    item(bug, &format!("predicted to be caught by `{test}`"))
                }
                Prediction::Survives => item(bug, "predicted to survive"),
                Prediction::Unknown => item(bug, "no prediction"),
            });
            return vec![Section::new("Plan", Detail::Main, planned)];
        };
        let caught = self.with(Outcome::Caught).map(|(bug, trial)| {
            let how = if trial.timed_out {
                ", which timed out"
            } else {
                ""
            };
            item(
                bug,
                &format!(
                    "by `{}`{how}",
                    trial.tests.first().map_or("", |it| &it.name)
                ),
            )
        });
        let accepted = self
            .with(Outcome::Survived)
            .filter_map(|(bug, _)| Some(item(bug, bug.impossible.as_ref()?)));
        let untried = self
            .with(Outcome::NotBuilt)
            .chain(self.with(Outcome::NotRun));
        let untried =
            untried.filter_map(|(bug, trial)| Some(item(bug, &trial.obstacle?.to_string())));
        let witnesses = self
            .plan
            .witnesses
            .iter()
            .zip(&results.witnesses)
            .filter_map(|(claim, (_, obstacle))| {
                let test = &self.tests[claim.test];
                Some(Item::new(
                    &test.place,
                    &test.name,
                    obstacle.as_ref()?.to_string(),
                ))
            });
        let set_aside = results.set_aside.iter().map(|it| Item {
            path: it.path.clone(),
            line: it.line,
            name: it.name.clone(),
            remark: "it fails with no bug planted".to_owned(),
        });
        vec![
            Section::new("Set aside", Detail::Main, set_aside),
            Section::new("No verdict", Detail::Minor, untried),
            Section::new("Witnesses not run", Detail::Minor, witnesses),
            Section::new("Accepted", Detail::Minor, accepted),
            Section::new("Caught", Detail::Minor, caught),
        ]
    }
}

impl Report for Listing<'_> {
    fn json(&self, _verbose: bool) -> Result<String> {
        json::render(self)
    }

    fn document(&self) -> Document {
        let rule = |id| {
            Rule::of(
                Topic::Proof(id),
                catalog::subject(id),
                findings::severity(id),
            )
        };
        Document {
            command: "mirror-audit prove",
            passed: self.results.map(|_| self.passed()),
            verdict: self.verdict(),
            closing: self.results.map_or(String::new(), |_| self.trailer()),
            rows: self.rows(),
            ways_out: Vec::from_iter(
                (self.survivors() > 0).then(|| ("If harmless", ACCEPT.to_owned())),
            ),
            findings: findings::all(self),
            sections: self.sections(),
            warnings: self.warnings.to_vec(),
            rules: Proof::iter().map(rule).collect(),
            counts: json::summary(self),
            repository_prefix: self.repository_prefix.clone(),
            ..Document::default()
        }
    }
}
