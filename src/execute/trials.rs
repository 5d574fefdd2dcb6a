//! Tries each bug against the tests that reach it.
//!
//! A failure counts only once that test has passed a *control*: the same run with no bug, twice at
//! once where jobs run side by side. So a test that is flaky, or that needs another to run before it,
//! catches nothing. One that only fails beside itself shares a port or a file, and from then on the
//! runs take turns.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, OnceLock, RwLock};
use std::time::Duration;

use anyhow::Result;
use indicatif::ProgressBar;
use rustc_hash::{FxHashMap, FxHashSet};

use super::baseline::Baseline;
use super::lab::Lab;
use super::locked;
use super::names::Names;
use super::planting::Planting;
use super::runners::{Isolation, Request, Run, Runner, TestId};
use crate::base::ids::BugKind;
use crate::rules::bugs::outcome::{Obstacle, Outcome, Results, Trial, WitnessOutcome};
use crate::rules::bugs::{Plan, PlantedBug, Prediction};

/// A run may take this many times as long as it did with no bug, and this much more.
const SLOWDOWN: u32 = 6;
const GRACE: Duration = Duration::from_secs(2);

type Runners<'r> = [Box<dyn Runner + 'r>];

pub struct Trials<'t> {
    lab: &'t Lab,
    plan: &'t Plan,
    baseline: &'t Baseline,
    names: &'t Names<'t>,
    progress: &'t ProgressBar,
    /// For each of the audit's tests: the green tests that run it, and whether each runs nothing else.
    runs_of: FxHashMap<usize, Vec<(usize, bool)>>,
    /// Whether each green test has passed its control. A file shares that of its first test.
    controls: Vec<OnceLock<bool>>,
    takes_turns: AtomicBool,
    turn: RwLock<()>,
    flaky: Mutex<BTreeSet<usize>>,
}

/// One bug to try, by its number, and for a witness the one test to try it against.
#[derive(Clone, Copy)]
struct Task<'t> {
    number: usize,
    bug: &'t PlantedBug,
    test: Option<usize>,
}

/// What a test's failure means.
enum Judgement {
    Catches,
    Flaky,
    NotBuilt,
}

fn without_verdict(obstacle: Obstacle) -> Trial {
    let outcome = if obstacle == Obstacle::Build {
        Outcome::NotBuilt
    } else {
        Outcome::NotRun
    };
    Trial {
        outcome,
        obstacle: Some(obstacle),
        ..Trial::default()
    }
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
            controls: baseline.green.iter().map(|_| OnceLock::new()).collect(),
            takes_turns: AtomicBool::new(lab.jobs == 1),
            turn: RwLock::new(()),
            flaky: Mutex::default(),
        }
    }

    pub fn run(&self, runners: &mut Runners, planting: &Planting) -> Result<Results> {
        if runners.iter().any(|it| it.isolation() == Isolation::Suite) {
            self.takes_turns.store(true, Ordering::Relaxed);
        }
        let mut numbers = 0..;
        let mut task = |bug, test| Task {
            number: numbers.next().unwrap_or_default(),
            bug,
            test,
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
                .filter_map(|it| Some(vec![task(it.bug.as_ref()?, Some(it.test))])),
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
        let flaky = locked(&self.flaky).clone();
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
        Some(match emptied {
            _ if self.baseline.is_cut_short => without_verdict(Obstacle::Budget),
            Some(Outcome::Survived) => without_verdict(Obstacle::Superseded),
            _ if !is_loaded
                && is_called()
                && (bug.language.reports_loading() || self.runs_of.is_empty()) =>
            {
                without_verdict(Obstacle::NotLoaded)
            }
            _ if is_unreached && task.test.is_none() => Trial {
                outcome: Outcome::Unreached,
                ..Trial::default()
            },
            _ if self.lab.is_over_budget() => without_verdict(Obstacle::Budget),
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
        if let Some(test) = task.test {
            reach.tests = self.tests_of_witness(runners, test);
        }
        let request = Request {
            bug: Some(task.number),
            is_fresh: reach.is_on_load,
            stops: task.test.is_none(),
            ..Request::default()
        };
        let judge = |test, _: &Run| {
            if self.control(runners, test) {
                Judgement::Catches
            } else {
                Judgement::Flaky
            }
        };
        let (trial, catcher) = self.meet(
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
        let tests = match task.test {
            Some(test) => self.tests_of_witness(runners, test),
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
                stops: task.test.is_none(),
                ..Request::default()
            };
            let judge = |_, run: &Run| {
                if planting.is_refused(task.number, &run.output) {
                    Judgement::NotBuilt
                } else {
                    Judgement::Catches
                }
            };
            self.meet(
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
                    && !self.control(runners, test)
                    && !self.lab.is_over_budget() =>
            {
                without_verdict(Obstacle::SetAside)
            }
            _ if self.lab.is_over_budget() => without_verdict(Obstacle::Budget),
            Some((trial, _)) => trial,
            None => without_verdict(Obstacle::Build),
        })
    }

    /// Runs the tests until one of them fails, and then passes its control.
    fn meet(
        &self,
        runners: &Runners,
        mut left: Vec<usize>,
        request: Request,
        judge: &dyn Fn(usize, &Run) -> Judgement,
    ) -> Result<(Trial, Option<usize>)> {
        let (green, all) = (&self.baseline.green, left.clone());
        let (mut is_doubtful, mut file_count) = (false, 1_usize);
        while let Some(&first) = left.first() {
            let (runner, took_turns) = (
                green[first].runner,
                self.takes_turns.load(Ordering::Relaxed),
            );
            let isolation = runners[runner].isolation();
            // A runner of whole files picks their order and runs them all, so it gets 1, then 2, then 4.
            let mut files = FxHashSet::default();
            let _ = left
                .iter()
                .find(|&&it| files.insert(&green[it].id.file) && files.len() == file_count);
            file_count = file_count.saturating_mul(2);
            let is_next = |it: &usize| {
                green[*it].runner == runner
                    && (isolation != Isolation::File || files.contains(&green[*it].id.file))
            };
            let batch: Vec<_> = left.iter().copied().filter(is_next).collect();
            let run = self.run_tests(runners, &batch, request)?;
            if self.lab.is_over_budget() {
                return Ok((without_verdict(Obstacle::Budget), None));
            }
            let Some(failed) = self.culprit(&run, &batch, request.stops) else {
                left.retain(|it| !is_next(it));
                continue;
            };
            let passed: FxHashSet<_> = run.passed.iter().map(|it| &it.0).collect();
            left.retain(|it| *it != failed && !passed.contains(&green[*it].id));
            // It may have failed only for the order in which the tests were picked, or for a busy machine.
            let again = Request {
                is_patient: run.timed_out,
                ..request
            };
            let is_suspect = run.timed_out
                || isolation == Isolation::Run && failed != batch[0] && !request.is_fresh;
            if is_suspect
                && self
                    .culprit(
                        &self.run_tests(runners, &[failed], again)?,
                        &[failed],
                        request.stops,
                    )
                    .is_none()
            {
                continue;
            }
            match judge(failed, &run) {
                _ if self.lab.is_over_budget() => {
                    return Ok((without_verdict(Obstacle::Budget), None));
                }
                Judgement::NotBuilt => return Ok((without_verdict(Obstacle::Build), None)),
                Judgement::Flaky => is_doubtful = true,
                _ if took_turns != self.takes_turns.load(Ordering::Relaxed) => {
                    left.insert(0, failed)
                }
                Judgement::Catches => {
                    let tests = vec![self.names.shown(&green[failed].id)];
                    return Ok((
                        Trial {
                            outcome: Outcome::Caught,
                            tests,
                            timed_out: run.timed_out,
                            obstacle: None,
                        },
                        Some(failed),
                    ));
                }
            }
        }
        if is_doubtful || all.is_empty() {
            return Ok((without_verdict(Obstacle::SetAside), None));
        }
        let (mut tests, mut seen): (Vec<_>, FxHashSet<_>) = Default::default();
        tests.extend(
            all.iter()
                .map(|&it| self.names.shown(&green[it].id))
                .filter(|it| seen.insert(it.clone())),
        );
        Ok((
            Trial {
                outcome: Outcome::Survived,
                tests,
                ..Trial::default()
            },
            None,
        ))
    }

    /// The green test that a run's failure is put down to. With `any`, it need not be one of `batch`.
    fn culprit(&self, run: &Run, batch: &[usize], any: bool) -> Option<usize> {
        let (green, runner) = (
            &self.baseline.green,
            self.baseline.green[*batch.first()?].runner,
        );
        let is_new = |it: &&TestId| {
            run.timed_out
                || !self
                    .baseline
                    .red
                    .iter()
                    .any(|red| red.0 == runner && red.1 == **it)
        };
        run.failed.iter().filter(is_new).find_map(|failed| {
            let named = batch.iter().copied().find(|&it| green[it].id == *failed);
            let other = || green.iter().position(|it| any && it.id == *failed);
            // A file that does not load, or a run that breaks off, fails the tests that it was to run.
            let held = || {
                batch
                    .iter()
                    .copied()
                    .find(|&it| green[it].id.file == failed.file && (any || failed.name.is_empty()))
            };
            named
                .or_else(other)
                .or_else(held)
                .or(Some(batch[0]).filter(|_| failed.name.is_empty()))
        })
    }

    /// `tests` are of one runner.
    fn run_tests(&self, runners: &Runners, tests: &[usize], request: Request) -> Result<Run> {
        let takes_turns = self.takes_turns.load(Ordering::Relaxed);
        let _turn = (
            takes_turns.then(|| self.turn.write()),
            (!takes_turns).then(|| self.turn.read()),
        );
        let (green, at) = (&self.baseline.green, self.baseline.green[tests[0]].runner);
        let (runner, ids) = (
            &runners[at],
            Vec::from_iter(tests.iter().map(|&it| &green[it].id)),
        );
        let files: FxHashSet<_> = ids
            .iter()
            .map(|it| &it.file)
            .filter(|_| runner.isolation() == Isolation::File)
            .collect();
        let time: Duration = match files.is_empty() {
            true => tests.iter().map(|&it| green[it].time).sum(),
            false => green
                .iter()
                .filter(|it| files.contains(&it.id.file))
                .map(|it| it.time)
                .sum(),
        };
        let start = if files.is_empty() && !request.is_fresh {
            Duration::ZERO
        } else {
            self.baseline.overhead[at]
        };
        let patience = if request.is_patient { 3 } else { 1 };
        let limit = Some(time * SLOWDOWN + (start * 2 + GRACE) * patience);
        runner.run(Request {
            tests: Some(&ids),
            limit,
            ..request
        })
    }

    /// Whether a test passes by itself with no bug.
    fn control(&self, runners: &Runners, test: usize) -> bool {
        let green = &self.baseline.green;
        let is_by_file = runners[green[test].runner].isolation() == Isolation::File;
        let key = green
            .iter()
            .position(|it| is_by_file && it.id.file == green[test].id.file)
            .unwrap_or(test);
        // A runner that cannot start has already been reported, by the run with the bug.
        let passes = || {
            self.run_tests(runners, &[test], Request::default())
                .is_ok_and(|run| self.culprit(&run, &[test], true).is_none())
        };
        let is_sound = *self.controls[key].get_or_init(|| {
            if !self.takes_turns.load(Ordering::Relaxed) {
                let both = std::thread::scope(|scope| {
                    let other = scope.spawn(passes);
                    passes() & other.join().unwrap_or(false)
                });
                if both {
                    return true;
                }
                let took_turns = self.takes_turns.swap(true, Ordering::Relaxed);
                let is_sound = passes() && passes();
                self.takes_turns
                    .store(took_turns || is_sound, Ordering::Relaxed);
                return is_sound;
            }
            passes()
        });
        if !is_sound && !self.lab.is_over_budget() {
            locked(&self.flaky).insert(test);
        }
        is_sound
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
