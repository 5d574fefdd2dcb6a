//! Vitest, Jest and node:test. Each loads every file of tests afresh, so a file runs as a whole.
//! `server.mjs` and `node_test.cjs` are the other half.

use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::Mutex;

use anyhow::{Result, bail};
use serde_json::{Value, json};

use super::{Isolation, Request, Run, Runner, TestId};
use crate::execute::lab::{Journal, Lab};
use crate::execute::locked;
use crate::execute::process::{Group, poll};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
pub enum Framework {
    Vitest,
    Jest,
    #[strum(to_string = "node:test")]
    NodeTest,
}

pub struct Javascript<'l> {
    lab: &'l Lab,
    framework: Framework,
    /// In the copy, as `files` are.
    folder: PathBuf,
    /// What the full run is given. None leaves the choice to the project's settings.
    files: Vec<PathBuf>,
    /// What the project's test script sets.
    environment: Vec<(String, String)>,
    /// For `node`: its options, the runner's program and that one's options.
    arguments: Vec<String>,
    /// Those that are idle, each with the journal that holds its output.
    servers: Mutex<Vec<(Group<'l>, Journal)>>,
}

/// Options of a test script that decide how code is loaded, and that take a value.
const KEPT: [&str; 12] = [
    "--config",
    "-c",
    "--project",
    "--environment",
    "--env",
    "--dir",
    "--root",
    "--import",
    "--require",
    "-r",
    "--loader",
    "--conditions",
];

impl Framework {
    /// The runner that the package in a folder uses, with the words of the script that starts it.
    pub fn of(folder: &Path) -> Option<(Self, Vec<String>)> {
        let manifest: Value =
            serde_json::from_slice(&std::fs::read(folder.join("package.json")).ok()?).ok()?;
        let started_by = |words: &[String]| {
            words
                .iter()
                .find_map(|word| match word.rsplit('/').next()? {
                    "vitest" => Some(Framework::Vitest),
                    "jest" | "jest.js" => Some(Framework::Jest),
                    "--test" => Some(Framework::NodeTest),
                    _ => None,
                })
        };
        let scripts = ["test", "test:unit"]
            .into_iter()
            .filter_map(|it| manifest["scripts"][it].as_str());
        let mut commands = scripts
            .flat_map(|it| it.split("&&"))
            .filter_map(shlex::split);
        let needs = |name| {
            ["devDependencies", "dependencies"]
                .iter()
                .any(|it| manifest[it].get(name).is_some())
        };
        let installed = [("vitest", Framework::Vitest), ("jest", Framework::Jest)]
            .into_iter()
            .find(|it| needs(it.0));
        (commands.find_map(|words| Some((started_by(&words)?, words))))
            .or(installed.map(|it| (it.1, Vec::new())))
    }
}

impl<'l> Javascript<'l> {
    pub fn new(
        lab: &'l Lab,
        folder: &Path,
        framework: Framework,
        files: Vec<PathBuf>,
    ) -> Result<Self> {
        let script = Framework::of(folder)
            .filter(|it| it.0 == framework)
            .map(|it| it.1)
            .unwrap_or_default();
        let folder = lab.scratch.twin(folder);
        let settings = script
            .iter()
            .take_while(|it| !it.starts_with('-'))
            .filter_map(|it| it.split_once('='));
        let environment = settings
            .map(|(name, value)| (name.to_owned(), value.to_owned()))
            .collect();
        let (mut arguments, mut options) = (Vec::new(), Vec::new());
        for (at, word) in script.iter().enumerate() {
            if word.starts_with("--experimental-") && !word.contains("coverage") {
                arguments.push(word.clone());
            } else if word == "tsx" && at == 0 {
                arguments.push("--import=tsx".to_owned());
            } else if KEPT.contains(&word.split('=').next().unwrap_or_default()) {
                options.extend(
                    script[at..]
                        .iter()
                        .take(if word.contains('=') { 1 } else { 2 })
                        .cloned(),
                );
            }
        }
        let plugin = |name| {
            lab.scratch
                .folder
                .join("plugins")
                .join(name)
                .display()
                .to_string()
        };
        let package = Path::new("node_modules").join(framework.to_string().to_lowercase());
        arguments.extend(match framework {
            Framework::NodeTest => ["--require", "--test-reporter"]
                .map(|it| format!("{it}={}", plugin("node_test.cjs"))),
            _ if folder.ancestors().any(|it| it.join(&package).is_dir()) => {
                [plugin("server.mjs"), framework.to_string()]
            }
            _ => {
                bail!("{framework} is not installed in the project; install its dependencies first")
            }
        });
        arguments.append(&mut options);
        Ok(Javascript {
            lab,
            framework,
            folder,
            files,
            environment,
            arguments,
            servers: Mutex::default(),
        })
    }

    fn node(&self) -> std::process::Command {
        let mut node = self.lab.command("node", &self.folder);
        node.args(&self.arguments)
            .envs(self.environment.iter().cloned());
        node
    }

    fn run_file(&self, file: &Path, request: Request) -> Result<Run> {
        let journal = self.lab.journal();
        let status = self.lab.run(
            self.node().arg(file).env("MIRROR_AUDIT_TEST", file),
            request.bug,
            request.limit,
            &journal,
        )?;
        let (mut run, _) = Run::read(&journal.text());
        if status != Some(true) && run.failed.is_empty() {
            run.failed.push(TestId::new(file, ""));
        }
        Ok(Run {
            timed_out: status.is_none(),
            output: journal.output(),
            ..run
        })
    }

    /// Has a server run the files: one that is idle, or else a new one.
    fn run_together(&self, files: &[&Path], request: Request) -> Result<Run> {
        let (lab, journal) = (self.lab, self.lab.journal());
        let idle = if request.is_fresh {
            None
        } else {
            locked(&self.servers).pop()
        };
        let (mut server, log) = match idle {
            Some(idle) => idle,
            None => {
                let log = lab.journal();
                (
                    lab.start(self.node().stdin(Stdio::piped()), None, &log)?,
                    log,
                )
            }
        };
        let order = json!({
            "files": files,
            "isExact": request.tests.is_some(),
            // The other jobs have the other processors.
            "workers": if request.tests.is_none() { lab.jobs } else { 1 },
            "cache": lab.scratch.folder.join("jest"),
            "environment": {
                "MIRROR_AUDIT_JOURNAL": journal.path,
                "MIRROR_AUDIT_BUG": request.bug.map(|it| it.to_string()).unwrap_or_default(),
            },
        });
        server.send(&order.to_string());
        let ended = poll(lab.ending(request.limit), || {
            (journal.is_done() || !server.is_alive()).then_some(())
        });
        let text = journal.text();
        let (mut run, is_done) = Run::read(&text);
        if !is_done {
            run.failed.push(if let [only] = files {
                TestId::new(only, "")
            } else {
                TestId::default()
            });
        }
        run.output = if request.tests.is_none() {
            log.output()
        } else {
            String::new()
        };
        if is_done && !request.is_fresh && !text.lines().any(|it| it == "spent") {
            locked(&self.servers).push((server, log));
        }
        Ok(Run {
            timed_out: ended.is_none(),
            ..run
        })
    }
}

impl Runner for Javascript<'_> {
    fn name(&self) -> String {
        self.framework.to_string()
    }

    fn isolation(&self) -> Isolation {
        Isolation::File
    }

    fn build(&mut self) -> Result<Option<String>> {
        locked(&self.servers).clear();
        Ok(None)
    }

    fn run(&self, request: Request) -> Result<Run> {
        let mut files: Vec<&Path> = match request.tests {
            Some(tests) => tests.iter().map(|it| it.file.as_path()).collect(),
            None => self.files.iter().map(PathBuf::as_path).collect(),
        };
        let mut seen = rustc_hash::FxHashSet::default();
        files.retain(|it| seen.insert(*it));
        match self.framework {
            Framework::NodeTest => Run::of_each(
                self.lab,
                &files,
                Request {
                    stops: false,
                    ..request
                },
                |file| self.run_file(file, request),
            ),
            _ => self.run_together(&files, request),
        }
    }
}
