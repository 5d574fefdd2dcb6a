//! Runs tests with one bug on, and decides whether a failure is that bug's doing.
//!
//! A failure counts only once that test has passed a *control*: the same run with no bug, twice at
//! once where jobs run side by side. So a test that is flaky, or that needs another to run before it,
//! catches nothing. One that only fails beside itself shares a port or a file, and from then on the
//! runs take turns. So they do if a test fails while another job runs it, and passes when none does.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Mutex, OnceLock, RwLock};
use std::time::Duration;

use anyhow::Result;
use rustc_hash::{FxHashMap, FxHashSet};

use super::baseline::Baseline;
use super::lab::Lab;
use super::locked;
use super::names::Names;
use super::runners::{Isolation, Request, Run, Runner, TestId};
use crate::rules::bugs::outcome::{Obstacle, Outcome, Trial};

/// A run may take this many times as long as it did with no bug, and this much more.
const SLOWDOWN: u32 = 6;
const GRACE: Duration = Duration::from_secs(2);

pub type Runners<'r> = [Box<dyn Runner + 'r>];

/// What a test's failure means.
pub enum Judgement {
    Catches,
    Flaky,
    NotBuilt,
}

#[derive(Default)]
struct Record {
    /// Whether it has passed its control: in a runner that stays up, and in a fresh one.
    controls: [OnceLock<bool>; 2],
    started: AtomicUsize,
    ended: AtomicUsize,
    /// Each run of the test shares this, but one that has to be the only one.
    turn: RwLock<()>,
}

pub struct Referee<'r> {
    lab: &'r Lab,
    baseline: &'r Baseline,
    names: &'r Names<'r>,
    /// One for each green test. Where a file runs as a whole, that of its first test serves all.
    records: Vec<Record>,
    first_of_file: FxHashMap<&'r Path, usize>,
    takes_turns: AtomicBool,
    turn: RwLock<()>,
    flaky: Mutex<BTreeSet<usize>>,
}

impl<'r> Referee<'r> {
    pub fn new(lab: &'r Lab, baseline: &'r Baseline, names: &'r Names<'r>) -> Self {
        let files = baseline.green.iter().enumerate().rev();
        Referee {
            first_of_file: files.map(|(at, it)| (it.id.file.as_path(), at)).collect(),
            lab,
            baseline,
            names,
            records: baseline.green.iter().map(|_| Record::default()).collect(),
            takes_turns: AtomicBool::new(lab.jobs == 1),
            turn: RwLock::new(()),
            flaky: Mutex::default(),
        }
    }

    pub fn take_turns(&self) {
        self.takes_turns.store(true, Ordering::Relaxed);
    }

    /// The green tests that have failed their control.
    pub fn flaky(&self) -> BTreeSet<usize> {
        locked(&self.flaky).clone()
    }

    /// The place of a test's record.
    fn key(&self, runners: &Runners, test: usize) -> usize {
        let green = &self.baseline.green[test];
        match runners[green.runner].isolation() {
            Isolation::File => self.first_of_file[green.id.file.as_path()],
            _ => test,
        }
    }

    /// Runs the tests until one of them fails, and then passes its control.
    pub fn meet(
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
            let record = |test| &self.records[self.key(runners, test)];
            let ended = batch
                .iter()
                .map(|&it| (it, record(it).ended.load(Ordering::SeqCst)));
            let ended: FxHashMap<_, _> = ended.collect();
            let run = self.run_tests(runners, &batch, request)?;
            if self.lab.is_over_budget() {
                return Ok((Obstacle::Budget.into(), None));
            }
            let Some(failed) = self.culprit(&run, &batch, request.stops) else {
                left.retain(|it| !is_next(it));
                continue;
            };
            let passed: FxHashSet<_> = run.passed.iter().map(|it| &it.0).collect();
            left.retain(|it| *it != failed && !passed.contains(&green[*it].id));
            // It may have failed only for the order in which the tests were picked, or for a busy machine.
            let started = record(failed).started.load(Ordering::SeqCst);
            let had_company = !took_turns && ended.get(&failed).is_some_and(|it| started > it + 1);
            let again = Request {
                is_exclusive: had_company,
                is_patient: run.timed_out,
                ..request
            };
            let is_suspect = run.timed_out
                || had_company
                || isolation == Isolation::Run && failed != batch[0] && !request.is_fresh;
            let passes = |run| self.culprit(&run, &[failed], request.stops).is_none();
            if is_suspect && passes(self.run_tests(runners, &[failed], again)?) {
                self.takes_turns
                    .fetch_or(had_company && !run.timed_out, Ordering::Relaxed);
                continue;
            }
            match judge(failed, &run) {
                _ if self.lab.is_over_budget() => {
                    return Ok((Obstacle::Budget.into(), None));
                }
                Judgement::NotBuilt => return Ok((Obstacle::Build.into(), None)),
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
            return Ok((Obstacle::SetAside.into(), None));
        }
        Ok((self.survivor(&all), None))
    }

    /// The trial of a bug with which all these tests stay green.
    pub fn survivor(&self, tests: &[usize]) -> Trial {
        let mut seen = FxHashSet::default();
        let shown = tests
            .iter()
            .map(|&it| self.names.shown(&self.baseline.green[it].id));
        Trial {
            outcome: Outcome::Survived,
            tests: shown.filter(|it| seen.insert(it.clone())).collect(),
            ..Trial::default()
        }
    }

    /// The green test that a run's failure is put down to. With `any`, it need not be one of `batch`.
    fn culprit(&self, run: &Run, batch: &[usize], any: bool) -> Option<usize> {
        let (green, runner) = (
            &self.baseline.green,
            self.baseline.green[*batch.first()?].runner,
        );
        // The `beforeAll` of another suite fails the file, but refutes no witness whose test has passed.
        let has_passed = |test: &usize| {
            let id = &green[*test].id;
            run.passed.iter().any(|it| it.0 == *id) && !run.failed.contains(id)
        };
        if !any && batch.iter().all(has_passed) {
            return None;
        }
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
        // In order, so that no two runs wait for each other.
        let keys: BTreeSet<_> = tests.iter().map(|&it| self.key(runners, it)).collect();
        let records = || keys.iter().map(|&it| &self.records[it]);
        let is_exclusive = request.is_exclusive;
        let _turns = Vec::from_iter(records().map(|it| {
            (
                is_exclusive.then(|| it.turn.write()),
                (!is_exclusive).then(|| it.turn.read()),
            )
        }));
        records().for_each(|it| _ = it.started.fetch_add(1, Ordering::SeqCst));
        let run = runner.run(Request {
            tests: Some(&ids),
            limit,
            ..request
        });
        records().for_each(|it| _ = it.ended.fetch_add(1, Ordering::SeqCst));
        run
    }

    /// Whether a test passes by itself with no bug.
    pub fn control(&self, runners: &Runners, test: usize, is_fresh: bool) -> bool {
        // A runner that cannot start has already been reported, by the run with the bug.
        let request = Request {
            is_fresh,
            ..Request::default()
        };
        let passes = || {
            let run = self.run_tests(runners, &[test], request);
            run.is_ok_and(|run| self.culprit(&run, &[test], true).is_none())
        };
        let is_sound = *self.records[self.key(runners, test)].controls[usize::from(is_fresh)]
            .get_or_init(|| {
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
}
