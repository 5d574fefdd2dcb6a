//! A command that is judged by its exit status alone: the user's own, Maven's or Gradle's.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::Result;

use super::{Isolation, Request, Run, Runner, TestId};
use crate::execute::lab::Lab;

pub struct Whole<'l> {
    lab: &'l Lab,
    folder: PathBuf,
    /// The program, then its arguments.
    words: Vec<OsString>,
}

impl<'l> Whole<'l> {
    pub fn typed(lab: &'l Lab, folder: &Path, words: &[OsString]) -> Self {
        let words = words.iter().map(|it| lab.scratch.relocated(it)).collect();
        Whole {
            lab,
            folder: lab.scratch.twin(folder),
            words,
        }
    }

    pub fn maven(lab: &'l Lab, folder: &Path) -> Self {
        // These would refuse the switches for their style.
        let skipped = "-Dcheckstyle.skip -Dspotless.check.skip -Drat.skip -Dpmd.skip -Dspotbugs.skip -Djacoco.skip";
        let arguments = format!("--offline --batch-mode --quiet test {skipped}");
        Whole::usual(lab, folder, "mvn", &arguments)
    }

    pub fn gradle(lab: &'l Lab, folder: &Path) -> Self {
        let program = if folder.join("gradlew").is_file() {
            "./gradlew"
        } else {
            "gradle"
        };
        // Gradle would take the last result for this one, and a daemon would outlive the run.
        let arguments = "--offline --no-daemon --no-build-cache cleanTest test";
        Whole::usual(lab, folder, program, arguments)
    }

    fn usual(lab: &'l Lab, folder: &Path, program: &str, arguments: &str) -> Self {
        let words: Vec<_> = [program]
            .into_iter()
            .chain(arguments.split(' '))
            .map(OsString::from)
            .collect();
        Whole::typed(lab, folder, &words)
    }
}

impl Runner for Whole<'_> {
    fn name(&self) -> String {
        let words = self.words.iter().map(|it| it.to_string_lossy());
        let words: Vec<_> = words.filter(|it| !it.starts_with("-D")).collect();
        let scratch = &self.lab.scratch;
        words.join(" ").replace(
            &*scratch.copy.to_string_lossy(),
            &scratch.root.to_string_lossy(),
        )
    }

    fn isolation(&self) -> Isolation {
        Isolation::Suite
    }

    fn run(&self, request: Request) -> Result<Run> {
        let program = Path::new(&self.words[0]);
        let is_path = program.components().count() > 1;
        let program = if is_path {
            self.folder.join(program)
        } else {
            program.to_owned()
        };
        let (mut command, journal, started) = (
            self.lab.command(program, &self.folder),
            self.lab.journal(),
            Instant::now(),
        );
        let status = self.lab.run(
            command.args(&self.words[1..]),
            request.bug,
            request.limit,
            &journal,
        )?;
        Ok(Run::of_one(
            &TestId::new("", &self.name()),
            &journal,
            status,
            started.elapsed(),
        ))
    }
}
