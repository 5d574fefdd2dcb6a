//! Asks git about a repository, without running anything that the repository configures.

mod blobs;
mod changes;
mod history;
mod snapshot;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail};
use bstr::ByteSlice;

use crate::base::files::repository_root;
use crate::base::git::git_in;
pub use changes::{Changes, Side};

const INCOMPLETE: &str = "git lacks the earlier contents of a changed file, as it does in a partial clone\n\
     Clone without --filter, or fetch them first by running `git diff REF`.";
const BLANK: &str = "MIRROR_AUDIT_BLANK";

pub struct Repository {
    pub root: PathBuf,
    /// Configuration keys that every call to git sees as empty.
    blanked: Vec<OsString>,
    /// It was cloned with `--filter`, so it may lack trees and blobs.
    is_partial: bool,
}

impl Repository {
    pub fn holding(path: &Path) -> Result<Self> {
        let root = repository_root(path).with_context(|| {
            format!(
                "{} is not in a git repository, so there is nothing to compare it with\n\
                 Run this in a checkout, or gate on a baseline file instead.",
                path.display()
            )
        })?;
        let mut repository = Repository {
            root: root.to_owned(),
            blanked: Vec::new(),
            is_partial: false,
        };
        // Even plumbing runs a clean filter on a file whose time stamp leaves git in doubt.
        let keys = repository.ask(&["config", "--list", "--name-only", "-z"])?;
        let filters = fields(&keys).filter(|key| key.starts_with(b"filter."));
        (repository.blanked).extend(filters.map(|key| key.to_os_str_lossy().into_owned()));
        repository.is_partial = fields(&keys)
            .any(|key| key.ends_with(b".promisor") || key == b"extensions.partialclone");
        Ok(repository)
    }

    /// A path in the git directory, where no file is part of the work.
    pub fn own_file(&self, name: &str) -> Result<PathBuf> {
        let path = self.ask(&["rev-parse", "--git-path", name])?;
        Ok(self.root.join(path.trim_ascii_end().to_path_lossy()))
    }

    /// The script that git would run before a commit. It need not exist.
    pub fn commit_hook(&self) -> Result<PathBuf> {
        let hooks = match self.ask_whether(&["config", "--local", "--path", "core.hooksPath"])? {
            Some(folder) => line(&folder),
            None => line(&self.ask(&["rev-parse", "--git-common-dir"])?) + "/hooks",
        };
        Ok(self.root.join(hooks).join("pre-commit"))
    }

    fn ask(&self, question: &[&str]) -> Result<Vec<u8>> {
        (self.ask_whether(question)?).with_context(|| format!("git {} failed", question[0]))
    }

    /// Nothing if git exits 1, which is its way of saying no.
    fn ask_whether(&self, question: &[&str]) -> Result<Option<Vec<u8>>> {
        let answer = self.git().args(question).stdin(Stdio::null()).output();
        let answer = answer.context("cannot run git; install git 2.31 or later")?;
        match answer.status.code() {
            Some(0) => Ok(Some(answer.stdout)),
            Some(1) => Ok(None),
            Some(129) => bail!("this git lacks an option that is needed; install 2.31 or later"),
            _ if self.is_partial => bail!("{INCOMPLETE}\ngit said: {}", line(&answer.stderr)),
            _ => bail!("git {} failed: {}", question[0], line(&answer.stderr)),
        }
    }

    fn git(&self) -> Command {
        let mut git = git_in(&self.root);
        git.env(BLANK, "");
        for key in &self.blanked {
            // Unlike -c, this takes a key that contains `=`.
            let mut option = OsString::from("--config-env=");
            option.extend([key.as_os_str(), "=".as_ref(), BLANK.as_ref()]);
            git.arg(option);
        }
        git
    }
}

fn fields(answer: &[u8]) -> impl Iterator<Item = &[u8]> {
    answer.split(|&byte| byte == 0).filter(|it| !it.is_empty())
}

fn line(answer: &[u8]) -> String {
    answer.to_str_lossy().trim().to_owned()
}
