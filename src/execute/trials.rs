//! Decides which tests each bug meets, and in which order, and gathers the outcomes.

use std::collections::BTreeSet;
use std::time::Duration;

use anyhow::Result;
use indicatif::ProgressBar;
use rustc_hash::{FxHashMap, FxHashSet};

use super::baseline::Baseline;
use super::lab::Lab;
use super::names::Names;
use super::planting::Planting;
use super::referee::{Judgement, Referee, Runners};
use super::runners::{Isolation, Request, Run};
use crate::base::ids::BugKind;
use crate::rules::bugs::outcome::{Obstacle, Outcome, Results, Trial, WitnessOutcome};
use crate::rules::bugs::{Claim, Plan, PlantedBug, Prediction};

pub struct Trials<'t> {
    lab: &'t Lab,
    plan: &'t Plan,
    baseline: &'t Baseline,
    names: &'t Names<'t>,
    progress: &'t ProgressBar,
    /// For each of the audit's tests: the green tests that run it, and whether each runs nothing else.
    runs_of: FxHashMap<usize, Vec<(usize, bool)>>,
    referee: Referee<'t>,
}

/// One bug to try, by its number, and the witness that it is.
#[derive(Clone, Copy)]
struct Task<'t> {
    number: usize,
    bug: &'t PlantedBug,
    claim: Option<&'t Claim>,
}

impl<'t> Trials<'t> {
    pub fn new(
        lab: &'t Lab,
        plan: &'t Plan,
        baseline: &'t Baseline,
        names: &'t Names<'t>,
        progress: &'t ProgressBar,
    ) -> Self {
        let mut runs_of: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for (at, green) in baseline.green.iter().enumerate() {
            let (tests, is_same) = names.audited(&green.id);
            tests
                .into_iter()
                .for_each(|test| runs_of.entry(test).or_default().push((at, is_same)));
        }
        Trials {
            lab,
            plan,
            baseline,
            names,
            progress,
            runs_of,
            referee: Referee::new(lab, baseline, names),
        }
    }

    pub fn run(&self, runners: &mut Runners, planting: &Planting) -> Result<Results> {
        if runners.iter().any(|it| it.isolation() == Isolation::Suite) {
            self.referee.take_turns();
        }
        let mut numbers = 0..;
        let mut task = |bug, claim| Task {
            number: numbers.next().unwrap_or_default(),
            bug,
            claim,
        };
        let mut groups: Vec<Vec<_>> = self
            .plan
            .functions
            .iter()
            .map(|bugs| bugs.iter().map(|it| task(it, None)).collect())
            .collect();
        groups.extend(
            self.plan
                .witnesses
                .iter()
                .filter_map(|it| Some(vec![task(it.bug.as_ref()?, Some(it))])),
        );

        // A bug that acts on import meets every test in a new process, so it waits until the others are done.
        let is_slow = |task: &Task| {
            self.baseline
                .reach
                .get(&task.number)
                .is_some_and(|it| it.is_on_load)
        };
        groups.sort_by_key(|group| group.iter().any(is_slow));

        let shared = &*runners;
        let switched = self.lab.each(&groups, |group| {
            let (mut trials, mut catchers) = (Vec::new(), Vec::new());
            for &task in group {
                let settled = self.settled(task, group, &trials, planting).map(Ok);
                let tried = || {
                    planting.is_switched[task.number]
                        .then(|| self.try_switched(shared, task, &mut catchers))
                };
                trials.push(settled.or_else(tried).transpose()?);
                self.progress
                    .inc(trials.last().into_iter().flatten().count() as u64);
            }
            Ok(trials)
        })?;
        let (mut all, mut is_restored) = (Vec::new(), false);
        for (group, mut trials) in groups.iter().zip(switched) {
            for (at, &task) in group.iter().enumerate() {
                if trials[at].is_none() {
                    if !std::mem::replace(&mut is_restored, true) {
                        planting.restore()?;
                    }
                    let settled = self.settled(task, group, &trials[..at], planting).map(Ok);
                    trials[at] =
                        Some(settled.unwrap_or_else(|| self.try_alone(runners, planting, task))?);
                    self.progress.inc(1);
                }
            }
            all.extend(
                group
                    .iter()
                    .map(|it| it.number)
                    .zip(trials.into_iter().flatten()),
            );
        }
        all.sort_by_key(|it| it.0);
        Ok(self.results(runners, all.into_iter().map(|it| it.1).collect()))
    }

    fn results(&self, runners: &Runners, mut bugs: Vec<Trial>) -> Results {
        let mut tried = bugs.split_off(self.plan.bugs().count()).into_iter();
        let witnesses = self.plan.witnesses.iter().map(|claim| {
            let is_alone = self
                .runs_of
                .get(&claim.test)
                .is_some_and(|runs| runs.iter().all(|it| it.1));
            match claim
                .bug
                .as_ref()
                .and_then(|_| tried.next())
                .map(|it| (it.outcome, it.obstacle))
            {
                None => (WitnessOutcome::NotRun, Some(Obstacle::NotPlantable)),
                Some((Outcome::Survived, _)) => (WitnessOutcome::Held, None),
                Some((Outcome::Caught, _)) if is_alone => (WitnessOutcome::Refuted, None),
                Some((_, obstacle)) => (
                    WitnessOutcome::NotRun,
                    obstacle.or(Some(Obstacle::NoSuchTest)),
                ),
            }
        });
        let flaky = self.referee.flaky();
        let set_aside = self
            .baseline
            .red
            .iter()
            .map(|it| &it.1)
            .chain(flaky.iter().map(|&it| &self.baseline.green[it].id));
        Results {
            bugs,
            witnesses: witnesses.collect(),
            runners: runners
                .iter()
                .map(|it| it.name())
                .collect::<BTreeSet<_>>()
                .into_iter()
                .collect(),
            green_tests: self.baseline.green.len() - flaky.len(),
            set_aside: set_aside.map(|it| self.names.shown(it)).collect(),
        }
    }

    /// The outcome of a bug that need not be run. `earlier` are those of the bugs before it in its function.
    fn settled(
        &self,
        task: Task,
        group: &[Task],
        earlier: &[Option<Trial>],
        planting: &Planting,
    ) -> Option<Trial> {
        let (bug, reach) = (task.bug, &self.baseline.reach);
        let first = earlier
            .first()
            .and_then(Option::as_ref)
            .map(|it| it.outcome);
        let emptied = first
            .filter(|_| group[0].bug.kind == BugKind::Emptied && group[0].bug.impossible.is_none());
        let is_switched = planting.is_switched[task.number];
        let is_loaded = match bug.language.reports_loading() {
            true => reach.contains_key(&planting.loading(task.number)) || !planting.has_switches,
            false => !reach.is_empty() || !is_switched,
        };
        // A green test calls the function, or with no names to go by, no test has met any bug.
        let is_called = || {
            bug.callers.iter().any(|it| {
                self.runs_of.contains_key(it) || reach.is_empty() && self.runs_of.is_empty()
            })
        };
        let is_unreached = !is_loaded
            || emptied == Some(Outcome::Unreached)
            || is_switched && !reach.contains_key(&task.number);
        // The green run is then the very run that the bug would have had.
        let untriggered = reach.get(&task.number).filter(|it| {
            is_switched
                && bug.edit.trigger().is_some()
                && !it.tests.is_empty()
                && !reach.contains_key(&planting.trigger(task.number))
        });
        Some(match emptied {
            _ if self.baseline.is_cut_short => Obstacle::Budget.into(),
            Some(Outcome::Survived) => Obstacle::Superseded.into(),
            // The test of a witness is often one that never loads the code.
            _ if !is_loaded
                && task.claim.is_none()
                && is_called()
                && (bug.language.reports_loading() || self.runs_of.is_empty()) =>
            {
                Obstacle::NotLoaded.into()
            }
            _ if is_unreached && task.claim.is_none() => Trial {
                outcome: Outcome::Unreached,
                ..Trial::default()
            },
            _ if let (Some(reach), None) = (untriggered, task.claim) => self
                .referee
                .survivor(&self.in_order(bug, &reach.tests, &[])),
            _ if bug.is_reserve => Trial::default(),
            _ if self.lab.is_over_budget() => Obstacle::Budget.into(),
            _ => return None,
        })
    }

    /// The green tests that a witness is run against. A runner that can pick none runs all.
    fn tests_of_witness(&self, runners: &Runners, test: usize) -> BTreeSet<usize> {
        let is_whole =
            |at: &usize| runners[self.baseline.green[*at].runner].isolation() == Isolation::Suite;
        match self.runs_of.get(&test) {
            Some(runs) => runs.iter().map(|it| it.0).collect(),
            None => (0..self.baseline.green.len()).filter(is_whole).collect(),
        }
    }

    fn try_switched(
        &self,
        runners: &Runners,
        task: Task,
        catchers: &mut Vec<usize>,
    ) -> Result<Trial> {
        let mut reach = self
            .baseline
            .reach
            .get(&task.number)
            .cloned()
            .unwrap_or_default();
        if let Some(claim) = task.claim {
            let tests = self.tests_of_witness(runners, claim.test);
            if claim.is_partial && !tests.is_empty() && tests.is_disjoint(&reach.tests) {
                return Ok(Obstacle::OtherPath.into());
            }
            reach.tests = tests;
        }
        let request = Request {
            bug: Some(task.number),
            is_fresh: reach.is_on_load,
            stops: task.claim.is_none(),
            ..Request::default()
        };
        let judge = |test, _: &Run| {
            if self.referee.control(runners, test, request.is_fresh) {
                Judgement::Catches
            } else {
                Judgement::Flaky
            }
        };
        let (trial, catcher) = self.referee.meet(
            runners,
            self.in_order(task.bug, &reach.tests, catchers),
            request,
            &judge,
        )?;
        catchers.extend(catcher);
        Ok(trial)
    }

    fn try_alone(&self, runners: &mut Runners, planting: &Planting, task: Task) -> Result<Trial> {
        let loading = self
            .baseline
            .reach
            .get(&planting.loading(task.number))
            .filter(|it| !it.tests.is_empty());
        let tests = match task.claim {
            Some(claim) => self.tests_of_witness(runners, claim.test),
            // A runner that loads each file of tests afresh has told which of them load the bug's.
            None if let Some(reach) = loading
                && runners.iter().all(|it| it.isolation() == Isolation::File) =>
            {
                reach.tests.clone()
            }
            None => (0..self.baseline.green.len()).collect(),
        };
        let tried = planting.with_alone(task.number, || {
            for runner in runners.iter_mut() {
                if runner.rebuild()?.is_some() {
                    return Ok(None);
                }
            }
            let request = Request {
                is_fresh: true,
                stops: task.claim.is_none(),
                ..Request::default()
            };
            let judge = |_, run: &Run| {
                if planting.is_refused(task.number, &run.output) {
                    Judgement::NotBuilt
                } else {
                    Judgement::Catches
                }
            };
            self.referee
                .meet(
                    runners,
                    self.in_order(task.bug, &tests, &[]),
                    request,
                    &judge,
                )
                .map(Some)
        })?;
        // A built program holds the bug until the next build, but it ran each test as the baseline did.
        let is_built =
            |test: usize| runners[self.baseline.green[test].runner].isolation() == Isolation::Test;
        Ok(match tried.flatten() {
            Some((_, Some(test)))
                if !is_built(test)
                    && !self.referee.control(runners, test, true)
                    && !self.lab.is_over_budget() =>
            {
                Obstacle::SetAside.into()
            }
            _ if self.lab.is_over_budget() => Obstacle::Budget.into(),
            Some((trial, _)) => trial,
            None => Obstacle::Build.into(),
        })
    }

    /// The likeliest catchers come first, and the others stay in their runner's order.
    fn in_order(
        &self,
        bug: &PlantedBug,
        tests: &BTreeSet<usize>,
        catchers: &[usize],
    ) -> Vec<usize> {
        let runs_of = |test: &usize| self.runs_of.get(test).into_iter().flatten().map(|it| it.0);
        let is_predicted = |test: &&usize| matches!(&bug.prediction, Prediction::Caught(_, place) if *place == self.names.tests[**test].place);
        let predicted = bug.callers.iter().filter(is_predicted).flat_map(runs_of);
        let likely = predicted
            .chain(catchers.iter().copied())
            .chain(bug.callers.iter().flat_map(runs_of));
        // A slow test waits for its turn.
        let is_quick = |at: &usize| self.baseline.green[*at].time < Duration::from_secs(1);
        let (mut all, mut seen): (Vec<_>, FxHashSet<_>) = Default::default();
        all.extend(
            likely
                .filter(|it| tests.contains(it))
                .chain(tests.iter().copied())
                .filter(|it| seen.insert(*it)),
        );
        all.sort_by_key(|it| !is_quick(it));
        all
    }
}
