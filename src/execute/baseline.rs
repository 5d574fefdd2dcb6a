//! The run with no bug switched on: which tests are green, and which of them reach each bug.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use rustc_hash::{FxHashMap, FxHashSet};

use super::lab::Lab;
use super::planting::Planting;
use super::runners::{Isolation, Request, Run, Runner, TestId};

/// Lines of a runner's output that an error quotes.
const QUOTED_LINES: usize = 25;

pub struct Green {
    /// Its runner's place.
    pub runner: usize,
    pub id: TestId,
    pub time: Duration,
}

#[derive(Clone, Default)]
pub struct Reach {
    /// By their places among the green tests.
    pub tests: BTreeSet<usize>,
    /// It runs outside any test, as a file loads.
    pub is_on_load: bool,
}

#[derive(Default)]
pub struct Baseline {
    pub green: Vec<Green>,
    pub red: Vec<(usize, TestId)>,
    /// By the number of the switch.
    pub reach: FxHashMap<usize, Reach>,
    /// For each runner, the time that its run took outside its tests.
    pub overhead: Vec<Duration>,
    /// What the runners printed, if a file of tests did not load.
    load_errors: String,
    /// The budget ended before the run did.
    pub is_cut_short: bool,
}

impl Baseline {
    /// Writes the switches, and takes away those with which the project does not build.
    pub fn establish(
        lab: &Lab,
        runners: &mut [Box<dyn Runner + '_>],
        planting: &mut Planting,
    ) -> Result<Self> {
        let mut baseline = loop {
            planting.write()?;
            match Baseline::attempt(lab, runners)? {
                // Python and JavaScript are compiled as the tests load them.
                Ok(baseline) if planting.unswitch_blamed(&baseline.load_errors) => {}
                Ok(baseline) => break baseline,
                Err((_, output)) if planting.unswitch_blamed(&output) => {}
                Err(_) => {
                    planting.restore()?;
                    planting.is_switched.fill(false);
                    planting.has_switches = false;
                    match Baseline::attempt(lab, runners)? {
                        Ok(baseline) => break baseline,
                        Err((complaint, output)) => {
                            bail!("{complaint}\nIts output ended:\n{}", tail(&output))
                        }
                    }
                }
            }
        };
        // A process with a cleared environment could not be told which bug to switch on.
        let (stray, _) = Run::read(&std::fs::read_to_string(planting.stray()).unwrap_or_default());
        for (number, _) in stray.reached {
            baseline.reach.entry(number).or_default();
            planting
                .is_switched
                .get_mut(number)
                .into_iter()
                .for_each(|it| *it = false);
        }
        Ok(baseline)
    }

    /// The error is a complaint, with the runner's output.
    fn attempt(
        lab: &Lab,
        runners: &mut [Box<dyn Runner + '_>],
    ) -> Result<Result<Self, (String, String)>> {
        let mut baseline = Baseline::default();
        for (at, runner) in runners.iter_mut().enumerate() {
            let (name, failure, started) = (runner.name(), runner.build()?, Instant::now());
            let run = if failure.is_none() {
                runner.run(Request::default())?
            } else {
                Run::default()
            };
            if lab.is_over_budget() {
                return Ok(Ok(Baseline {
                    is_cut_short: true,
                    ..Baseline::default()
                }));
            }
            if let Some(output) = failure {
                let remedy = "Make it work, or give the test command after `--`.";
                return Ok(Err((
                    format!(
                        "`{name}` cannot build or load the tests, even with no bug planted\n{remedy}"
                    ),
                    output,
                )));
            }
            // Go builds no test of a package that cannot reach a bug.
            if run.passed.is_empty()
                && !(run.failed.is_empty() && runner.isolation() == Isolation::Test)
            {
                let remedy = "Make the tests pass first, or give the test command after `--`.";
                return Ok(Err((
                    format!("`{name}` has no green test, even with no bug planted\n{remedy}"),
                    run.output,
                )));
            }
            baseline.add(at, run, started.elapsed());
        }
        Ok(Ok(baseline))
    }

    fn add(&mut self, runner: usize, run: Run, time: Duration) {
        self.overhead
            .push(time.saturating_sub(run.passed.iter().map(|it| it.1).sum()));
        let (red, first): (FxHashSet<_>, _) = (run.failed.iter().collect(), self.green.len());
        let mut by_test: FxHashMap<TestId, Vec<usize>> = FxHashMap::default();
        for (id, time) in run.passed.iter().filter(|it| !red.contains(&it.0)) {
            for key in [id.clone(), id.whole_file()]
                .into_iter()
                .collect::<BTreeSet<_>>()
            {
                by_test.entry(key).or_default().push(self.green.len());
            }
            self.green.push(Green {
                runner,
                id: id.clone(),
                time: *time,
            });
        }
        for (number, test) in run.reached.iter().collect::<FxHashSet<_>>() {
            let reach = self.reach.entry(*number).or_default();
            if red.contains(test) {
                continue;
            }
            if let Some(tests) = by_test
                .get(test)
                .or_else(|| by_test.get(&test.whole_file()))
            {
                reach.tests.extend(tests);
            } else if *test == TestId::default() {
                reach.tests.extend(first..self.green.len());
                reach.is_on_load = true;
            }
        }
        if run.failed.iter().any(|it| it.name.is_empty()) {
            self.load_errors += &run.output;
        }
        self.red
            .extend(run.failed.into_iter().map(|it| (runner, it)));
    }
}

fn tail(output: &str) -> String {
    let lines: Vec<_> = output
        .trim_end()
        .lines()
        .map(crate::base::source::quoted)
        .collect();
    textwrap::indent(
        &lines[lines.len().saturating_sub(QUOTED_LINES)..].join("\n"),
        "  | ",
    )
}
