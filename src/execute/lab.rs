//! What every runner works with: the copy, its environment, the budget and a journal for each run.

use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use super::process::{Group, Watchdog};
use super::scratch::Scratch;

/// A bug may make a test print for ever.
const OUTPUT_BYTES: u64 = 16 << 20;

const PLUGINS: [(&str, &str); 4] = [
    ("sitecustomize.py", include_str!("runners/sitecustomize.py")),
    (
        "mirror_audit_pytest.py",
        include_str!("runners/pytest_plugin.py"),
    ),
    ("server.mjs", include_str!("runners/server.mjs")),
    ("node_test.cjs", include_str!("runners/node_test.cjs")),
];

pub struct Lab {
    pub watchdog: Watchdog,
    pub scratch: Scratch,
    /// When the budget ends.
    pub deadline: Instant,
    pub jobs: usize,
    environment: Vec<(OsString, OsString)>,
    runs: AtomicUsize,
}

/// The files of one run, which go when it is dropped.
pub struct Journal {
    pub path: PathBuf,
    log: PathBuf,
}

impl Lab {
    pub fn new(root: &Path, deadline: Instant, jobs: usize) -> Result<Self> {
        let scratch = Scratch::new(root)?;
        let watchdog = Watchdog::start(&scratch.folder)?;
        scratch.fill()?;
        let plugins = scratch.folder.join("plugins");
        fs::create_dir(&plugins)?;
        for (name, code) in PLUGINS {
            fs::write(plugins.join(name), code)?;
        }

        let relocated = |(name, value): (OsString, OsString)| (name, scratch.relocated(&value));
        let mut environment: Vec<_> = std::env::vars_os().map(relocated).collect();
        // A git hook sets these, and through them a test would reach the user's index.
        let gits = [
            "GIT_DIR",
            "GIT_INDEX_FILE",
            "GIT_WORK_TREE",
            "GIT_COMMON_DIR",
        ];
        environment.retain(|(name, _)| !gits.iter().any(|it| name == it));
        let own = scratch.relocated(&std::env::var_os("PYTHONPATH").unwrap_or_default());
        let own = std::env::split_paths(&own).filter(|it| !it.as_os_str().is_empty());
        let target = scratch.folder.join("target").into_os_string();
        let settings = [
            (
                "PYTHONPATH",
                std::env::join_paths([plugins].into_iter().chain(own))?,
            ),
            ("PYTHONDONTWRITEBYTECODE", "1".into()),
            ("PYTEST_DEBUG_TEMPROOT", scratch.folder.clone().into()),
            ("MIRROR_AUDIT_ROOT", scratch.root.clone().into()),
            ("MIRROR_AUDIT_COPY", scratch.copy.clone().into()),
            ("CARGO_TARGET_DIR", target.clone()),
            ("CARGO_BUILD_BUILD_DIR", target),
            ("CARGO_TERM_COLOR", "never".into()),
            // A backtrace takes far longer than most tests.
            ("RUST_BACKTRACE", "0".into()),
            // Nothing is installed.
            ("CARGO_NET_OFFLINE", "true".into()),
            ("GOPROXY", "off".into()),
            ("UV_NO_SYNC", "1".into()),
        ];
        environment.extend(settings.map(|(name, value)| (name.into(), value)));
        Ok(Lab {
            watchdog,
            scratch,
            deadline,
            jobs,
            environment,
            runs: AtomicUsize::new(0),
        })
    }

    pub fn is_over_budget(&self) -> bool {
        Instant::now() >= self.deadline
    }

    /// When a run that starts now has to end. With no limit of its own, it has the rest of the budget.
    pub fn ending(&self, limit: Option<Duration>) -> Instant {
        limit.map_or(self.deadline, |limit| {
            self.deadline.min(Instant::now() + limit)
        })
    }

    /// A program to run in a folder of the copy.
    pub fn command(&self, program: impl AsRef<OsStr>, folder: &Path) -> Command {
        let mut command = Command::new(program);
        command.env_clear().envs(self.environment.iter().cloned());
        command
            .current_dir(folder)
            .env("PWD", folder)
            .stdin(Stdio::null());
        command
    }

    pub fn journal(&self) -> Journal {
        let number = self.runs.fetch_add(1, Ordering::Relaxed);
        let path = self.scratch.folder.join(format!("run-{number}"));
        Journal {
            log: path.with_extension("log"),
            path,
        }
    }

    /// Starts a program with one bug switched on, or none.
    pub fn start(
        &self,
        command: &mut Command,
        bug: Option<usize>,
        journal: &Journal,
    ) -> Result<Group<'_>> {
        let log = File::create(&journal.log)?;
        command.stdout(log.try_clone()?).stderr(log);
        command.env("MIRROR_AUDIT_JOURNAL", &journal.path);
        command.env(
            "MIRROR_AUDIT_BUG",
            bug.map(|it| it.to_string()).unwrap_or_default(),
        );
        let program = command.get_program().display().to_string();
        (self.watchdog.spawn(command)).with_context(|| {
            format!("cannot start `{program}`; install it, or give the test command after `--`")
        })
    }

    /// Whether the program succeeded. None if it ran out of time.
    pub fn run(
        &self,
        command: &mut Command,
        bug: Option<usize>,
        limit: Option<Duration>,
        journal: &Journal,
    ) -> Result<Option<bool>> {
        let mut group = self.start(command, bug, journal)?;
        Ok(group
            .wait(self.ending(limit))
            .map(|status| status.success()))
    }

    /// Does `work` on each item, on as many threads as there are jobs, and keeps their order.
    pub fn each<T: Sync, R: Send>(
        &self,
        items: &[T],
        work: impl Fn(&T) -> Result<R> + Sync,
    ) -> Result<Vec<R>> {
        let (next, done) = (AtomicUsize::new(0), Mutex::new(Vec::new()));
        let job = || {
            loop {
                let at = next.fetch_add(1, Ordering::Relaxed);
                let Some(result) = items.get(at).map(&work) else {
                    break;
                };
                if result.is_err() {
                    next.store(items.len(), Ordering::Relaxed);
                }
                super::locked(&done).push((at, result));
            }
        };
        std::thread::scope(|scope| {
            (0..self.jobs.min(items.len())).for_each(|_| _ = scope.spawn(job))
        });
        let mut done = std::mem::take(&mut *super::locked(&done));
        done.sort_by_key(|it| it.0);
        done.into_iter().map(|it| it.1).collect()
    }
}

impl Journal {
    pub fn text(&self) -> String {
        String::from_utf8_lossy(&fs::read(&self.path).unwrap_or_default()).into_owned()
    }

    pub fn is_done(&self) -> bool {
        let tail = tail(&self.path, 1024);
        tail.starts_with("done\n") || tail.contains("\ndone\n")
    }

    /// The end of what the program printed.
    pub fn output(&self) -> String {
        anstream::adapter::strip_str(&tail(&self.log, OUTPUT_BYTES)).to_string()
    }
}

fn tail(file: &Path, length: u64) -> String {
    let mut bytes = Vec::new();
    let _ = File::open(file).and_then(|mut file| {
        file.seek(SeekFrom::Start(
            file.metadata()?.len().saturating_sub(length),
        ))?;
        file.read_to_end(&mut bytes)
    });
    String::from_utf8_lossy(&bytes).into_owned()
}

impl Drop for Journal {
    fn drop(&mut self) {
        let _ = (fs::remove_file(&self.path), fs::remove_file(&self.log));
    }
}
