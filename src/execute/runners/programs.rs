//! Tests that a compiler has built into programs. Each test runs in a process of its own, so all
//! that the process reaches is that test's, on whichever thread.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Instant;

use anyhow::Result;

use super::{Request, Run, TestId};
use crate::execute::lab::Lab;

#[derive(Clone)]
pub struct Program {
    pub path: PathBuf,
    pub arguments: Vec<String>,
    pub folder: PathBuf,
    pub environment: Vec<(String, OsString)>,
}

#[derive(Default)]
pub struct Programs(pub BTreeMap<TestId, Program>);

impl Program {
    pub fn with(&self, arguments: &[&str]) -> Self {
        let arguments = arguments.iter().map(|&it| it.to_owned()).collect();
        Program {
            arguments,
            ..self.clone()
        }
    }

    /// Whether it succeeded, and what it printed.
    pub fn ask(&self, lab: &Lab) -> Result<(bool, String)> {
        let journal = lab.journal();
        let status = lab.run(&mut self.command(lab), None, None, &journal)?;
        Ok((status == Some(true), journal.output()))
    }

    fn command(&self, lab: &Lab) -> std::process::Command {
        let mut command = lab.command(&self.path, &self.folder);
        command
            .args(&self.arguments)
            .envs(self.environment.iter().cloned());
        command
    }
}

impl Programs {
    pub fn run(&self, lab: &Lab, request: Request) -> Result<Run> {
        let chosen: Vec<_> = match request.tests {
            Some(tests) => tests
                .iter()
                .filter_map(|it| self.0.get_key_value(it))
                .collect(),
            None => self.0.iter().collect(),
        };
        let ending = lab.ending(request.limit);
        Run::of_each(lab, &chosen, request, |(test, program)| {
            let (journal, started) = (lab.journal(), Instant::now());
            let left = ending.saturating_duration_since(started);
            let status = match left.is_zero() {
                true => None,
                false => lab.run(&mut program.command(lab), request.bug, Some(left), &journal)?,
            };
            Ok(Run::of_one(test, &journal, status, started.elapsed()))
        })
    }
}
