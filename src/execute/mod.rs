//! Runs a plan. This is the only code that starts a project's tests, and only `prove` uses it.
//!
//! 1. `scratch.rs` copies the project, and `planting.rs` puts every bug into the copy behind a switch.
//! 2. `baseline.rs` builds it once, and runs all tests with no switch on. That shows which are green,
//!    and which reach each bug.
//! 3. `trials.rs` switches on one bug at a time, and `referee.rs` runs the tests that reach it until one fails.
//! 4. A bug that has no switch is written into the copy by itself, and meets the whole suite.

mod baseline;
mod lab;
mod names;
mod planting;
mod process;
mod referee;
mod runners;
mod scratch;
mod trials;

pub use process::{WATCHDOG, watch};

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use anyhow::Result;
use indicatif::{ProgressBar, ProgressStyle};

use self::baseline::Baseline;
use self::lab::Lab;
use self::names::Names;
use self::planting::Planting;
use self::trials::Trials;
use crate::project::Project;
use crate::rules::bugs::Plan;
use crate::rules::bugs::outcome::Results;
use crate::rules::verdict::Verdict;

/// What the user asked for. Every path is absolute.
pub struct Order<'o> {
    /// The folder to copy.
    pub root: &'o Path,
    pub current_dir: &'o Path,
    /// Where the tests were sought.
    pub paths: &'o [PathBuf],
    pub test_files: &'o [PathBuf],
    /// The files that are to differ from the disk, and those that are to be absent.
    pub overlay: Vec<(PathBuf, Option<Vec<u8>>)>,
    /// Empty if the runner is to be found from the project's settings.
    pub command: &'o [OsString],
    pub budget: Duration,
    pub jobs: usize,
}

impl<'o> Order<'o> {
    /// Where a command starts. Outside the root, that would be the user's own folder.
    fn folder(&self) -> &'o Path {
        if self.current_dir.starts_with(self.root) {
            self.current_dir
        } else {
            self.root
        }
    }
}

pub fn run(project: &Project, plan: &Plan, tests: &[Verdict], order: &Order) -> Result<Results> {
    let started = Instant::now();
    let style = ProgressStyle::with_template("{msg} {wide_bar} {pos}/{len} {elapsed}")?;
    let progress = ProgressBar::new(plan.all().count() as u64)
        .with_style(style)
        .with_finish(indicatif::ProgressFinish::AndClear);
    progress.enable_steady_tick(Duration::from_millis(250));
    progress.set_message("Copying the project");
    let lab = Lab::new(order.root, started + order.budget, order.jobs)?;
    for (file, contents) in &order.overlay {
        lab.scratch.write(file, contents.as_deref())?;
    }
    let mut runners = runners::suites(&lab, order, plan)?;
    let mut planting = Planting::new(&lab, project, plan);
    progress.set_message("Running the tests with no bug");
    let baseline = Baseline::establish(&lab, &mut runners, &mut planting)?;
    progress.set_message("Trying the bugs");
    let names = Names::new(&lab.scratch, order.current_dir, tests);
    Trials::new(&lab, plan, &baseline, &names, &progress).run(&mut runners, &planting)
}

/// A job that panics ends the whole run, so what it left is never read.
fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
