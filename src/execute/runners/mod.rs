//! The test runners, behind one trait, and the journal in which a run is recorded.
//!
//! A journal has one line for each event, with tabs between the fields:
//!
//! | line | meaning |
//! |---|---|
//! | `start FILE NAME` | a test begins |
//! | `pass`, `fail` or `skip`, then `SECONDS FILE NAME` | it ends |
//! | `reach BUG FILE NAME` | a switch is met: with no name outside a test, with no file outside any |
//! | `done` | the runner has come to its end |

mod cargo;
mod command;
mod detect;
mod go;
mod javascript;
mod programs;
mod pytest;

pub use detect::suites;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;

/// A test as its runner knows it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct TestId {
    /// In the copy: its file, the root file of its crate, or the folder of its package.
    pub file: PathBuf,
    /// Empty for a file as a whole.
    pub name: String,
}

#[derive(Clone, Copy, Default)]
pub struct Request<'r> {
    pub bug: Option<usize>,
    /// In order. None means all.
    pub tests: Option<&'r [&'r TestId]>,
    /// None leaves it the rest of the budget.
    pub limit: Option<Duration>,
    /// The code has to be loaded again, since the bug acts as it loads.
    pub is_fresh: bool,
    /// It has run out of time once, and gets longer.
    pub is_patient: bool,
    /// No other job may run these tests meanwhile.
    pub is_exclusive: bool,
    /// It may end at the first failure.
    pub stops: bool,
}

#[derive(Default)]
pub struct Run {
    pub passed: Vec<(TestId, Duration)>,
    pub failed: Vec<TestId>,
    pub reached: Vec<(usize, TestId)>,
    pub timed_out: bool,
    /// What it printed, if it failed.
    pub output: String,
}

/// What a runner starts afresh, so that nothing in it depends on what ran before.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Isolation {
    Test,
    File,
    /// The chosen tests share a process.
    Run,
    /// No test can be chosen, and two runs would share their build folder.
    Suite,
}

pub trait Runner: Sync {
    fn name(&self) -> String;

    fn isolation(&self) -> Isolation;

    /// Makes ready to run the copy as it now is. Gives the output of a build that fails.
    fn build(&mut self) -> Result<Option<String>> {
        Ok(None)
    }

    /// As [`Runner::build`], for runs that are all fresh.
    fn rebuild(&mut self) -> Result<Option<String>> {
        self.build()
    }

    fn run(&self, request: Request) -> Result<Run>;
}

impl TestId {
    pub fn whole_file(&self) -> Self {
        TestId::new(&self.file, "")
    }

    fn new(file: impl Into<PathBuf>, name: &str) -> Self {
        let name = name.split_whitespace().collect::<Vec<_>>().join(" ");
        TestId {
            file: file.into(),
            name,
        }
    }
}

impl Run {
    /// Also says whether the runner came to its end. A test that began and did not end has failed.
    pub fn read(journal: &str) -> (Self, bool) {
        let (mut run, mut running, mut is_done) = (Run::default(), None, false);
        for line in journal.lines() {
            let fields: Vec<_> = line.split('\t').collect();
            let field = |at: usize| fields.get(at).copied().unwrap_or_default();
            let test = TestId::new(field(2), field(3));
            match field(0) {
                "reach" => run
                    .reached
                    .extend(field(1).parse().ok().map(|bug| (bug, test))),
                "start" => running = Some(TestId::new(field(1), field(2))),
                "done" => is_done = true,
                outcome @ ("pass" | "fail" | "skip") => {
                    let time = field(1)
                        .parse()
                        .ok()
                        .and_then(|it| Duration::try_from_secs_f64(it).ok());
                    match outcome {
                        "pass" => run.passed.push((test, time.unwrap_or_default())),
                        "fail" => run.failed.push(test),
                        _ => {}
                    }
                    running = None;
                }
                _ => {}
            }
        }
        run.failed.extend(running);
        (run, is_done)
    }

    /// The run of a program that is one test, and tells nothing but its exit status.
    fn of_one(
        test: &TestId,
        journal: &super::lab::Journal,
        status: Option<bool>,
        time: Duration,
    ) -> Self {
        let (mut run, _) = Run::read(&journal.text());
        run.reached.iter_mut().for_each(|it| it.1 = test.clone());
        run.timed_out = status.is_none();
        match status {
            Some(true) => run.passed.push((test.clone(), time)),
            _ => (run.failed, run.output) = (vec![test.clone()], journal.output()),
        }
        run
    }

    fn absorb(&mut self, mut later: Run) {
        self.passed.append(&mut later.passed);
        self.failed.append(&mut later.failed);
        self.reached.append(&mut later.reached);
        self.timed_out |= later.timed_out;
        if self.output.is_empty() {
            self.output = later.output;
        }
    }

    /// Runs each item in a process of its own: side by side if all tests are wanted, and else in
    /// order until one fails.
    fn of_each<T: Sync>(
        lab: &super::lab::Lab,
        items: &[T],
        request: Request,
        one: impl Fn(&T) -> Result<Run> + Sync,
    ) -> Result<Self> {
        let mut all = Run::default();
        if request.tests.is_none() {
            for (item, run) in items.iter().zip(lab.each(items, &one)?) {
                // It may have met another test on a port or a file.
                all.absorb(if run.failed.is_empty() || lab.jobs == 1 {
                    run
                } else {
                    one(item)?
                });
            }
            return Ok(all);
        }
        for item in items {
            all.absorb(one(item)?);
            if all.timed_out || request.stops && !all.failed.is_empty() {
                break;
            }
        }
        Ok(all)
    }
}
