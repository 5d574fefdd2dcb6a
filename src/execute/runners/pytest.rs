//! pytest: one process collects the tests, and forks for each run. `pytest_plugin.py` is its other half.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Mutex;

use anyhow::{Result, ensure};
use serde_json::json;

use super::{Isolation, Request, Run, Runner, TestId};
use crate::execute::lab::{Journal, Lab};
use crate::execute::locked;
use crate::execute::process::{Group, exists, poll};

pub struct Pytest<'l> {
    lab: &'l Lab,
    python: PathBuf,
    /// In the copy, as `paths` are.
    folder: PathBuf,
    /// None leaves the choice of tests to the project's settings.
    paths: Vec<PathBuf>,
    /// With the journal of its collection.
    server: Option<(Mutex<Group<'l>>, Journal)>,
}

impl<'l> Pytest<'l> {
    pub fn new(lab: &'l Lab, folder: &Path, paths: Vec<PathBuf>) -> Self {
        let (inner, usual) = if cfg!(windows) {
            ("Scripts/python.exe", "python")
        } else {
            ("bin/python", "python3")
        };
        let near = folder
            .ancestors()
            .take_while(|it| it.starts_with(&lab.scratch.root));
        let near = near.flat_map(|it| [it.join(".venv"), it.join("venv")]);
        let environments = std::env::var_os("VIRTUAL_ENV")
            .map(PathBuf::from)
            .into_iter()
            .chain(near);
        let python = environments
            .map(|it| it.join(inner))
            .find(|it| it.is_file());
        Pytest {
            lab,
            python: python.unwrap_or(usual.into()),
            folder: lab.scratch.twin(folder),
            paths,
            server: None,
        }
    }

    fn command(&self) -> Command {
        let mut command = self.lab.command(&self.python, &self.folder);
        command
            .args(["-m", "pytest", "-p", "mirror_audit_pytest"])
            .args(&self.paths);
        command
    }
}

impl Runner for Pytest<'_> {
    fn name(&self) -> String {
        "pytest".to_owned()
    }

    fn isolation(&self) -> Isolation {
        Isolation::Run
    }

    fn build(&mut self) -> Result<Option<String>> {
        self.server = None;
        let journal = self.lab.journal();
        let mut group = self
            .lab
            .start(self.command().stdin(Stdio::piped()), None, &journal)?;
        let is_ready = || journal.text().ends_with("ready\n");
        poll(self.lab.deadline, || {
            (is_ready() || !group.is_alive()).then_some(())
        });
        if is_ready() {
            self.server = Some((Mutex::new(group), journal));
            return Ok(None);
        }
        // It ends in good order where it cannot fork.
        let succeeded = group.wait(self.lab.deadline).is_some_and(|it| it.success());
        Ok((!succeeded).then(|| journal.output()))
    }

    fn rebuild(&mut self) -> Result<Option<String>> {
        Ok(None)
    }

    fn run(&self, request: Request) -> Result<Run> {
        let (lab, journal) = (self.lab, self.lab.journal());
        let name = |test: &&TestId| format!("{}\t{}", test.file.display(), test.name);
        let mut order = json!({
            "bug": request.bug.map(|it| it.to_string()).unwrap_or_default(),
            "journal": journal.path,
            "tests": request.tests.map(|tests| Vec::from_iter(tests.iter().map(name))),
            "stops": request.stops,
        });
        let (timed_out, collection) = match self.server.as_ref().filter(|_| !request.is_fresh) {
            Some((server, collection)) => {
                let group = lab.watchdog.group()?;
                order["group"] = group.id.into();
                locked(server).send(&order.to_string());
                let fork = || {
                    journal
                        .text()
                        .split_once('\n')?
                        .0
                        .strip_prefix("fork\t")?
                        .parse()
                        .ok()
                };
                let is_gone = || !locked(server).is_alive();
                let forked = poll(lab.deadline, || {
                    fork().map(Some).or(is_gone().then_some(None))
                });
                ensure!(
                    forked != Some(None),
                    "pytest has ended of itself; give the test command after `--`"
                );
                let ended = forked.flatten().and_then(|id| {
                    poll(lab.ending(request.limit), || {
                        (journal.is_done() || !exists(id)).then_some(())
                    })
                });
                (ended.is_none(), Some(collection))
            }
            None => {
                let file = journal.path.with_extension("json");
                std::fs::write(&file, order.to_string())?;
                let status = lab.run(
                    self.command().env("MIRROR_AUDIT_REQUEST", file),
                    request.bug,
                    request.limit,
                    &journal,
                )?;
                (status.is_none(), None)
            }
        };
        let collection = collection.filter(|_| request.tests.is_none());
        let (mut run, is_done) =
            Run::read(&(collection.map(Journal::text).unwrap_or_default() + &journal.text()));
        if !is_done && run.failed.is_empty() {
            run.failed.push(TestId::default());
        }
        Ok(Run {
            timed_out,
            output: collection.unwrap_or(&journal).output(),
            ..run
        })
    }
}
