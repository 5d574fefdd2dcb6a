//! Asks git about a repository, without running anything that the repository configures.

mod blobs;
mod snapshot;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use bstr::ByteSlice;

use crate::base::files::{Disk, Files, repository_root};
use blobs::Blobs;
use snapshot::{Overlay, Snapshot};

const BLANK: &str = "MIRROR_AUDIT_BLANK";

pub struct Repository {
    pub root: PathBuf,
    /// Configuration keys that every call to git sees as empty.
    blanked: Vec<OsString>,
}

/// What is compared with a commit.
#[derive(Clone, Copy)]
pub enum Side {
    /// Untracked files included.
    WorkingTree,
    Index,
}

/// The files at a commit and now.
pub struct Changes {
    pub before: Arc<dyn Files + Send>,
    pub after: Arc<dyn Files + Send>,
    /// Sorted. Some only seem to differ: see [`Changes::text_differs`].
    pub suspects: Vec<PathBuf>,
    blobs: Arc<Blobs>,
}

impl Changes {
    /// Whether more than the time stamp, line endings or encoding changed.
    pub fn text_differs(&self, path: &Path) -> bool {
        let text = |files: &dyn Files| Some(crate::base::source::decode(&files.read(path).ok()?));
        let before = text(&*self.before);
        before.is_none() || before != text(&*self.after)
    }

    /// Fails if any read so far found the history incomplete, since every old test would look new.
    pub fn require_complete(&self) -> Result<()> {
        if self.blobs.any_missing() {
            bail!(
                "git lacks the earlier contents of a changed file, as it does in a partial clone\n\
                 Clone without --filter, or fetch them first by running `git diff REF`."
            );
        }
        Ok(())
    }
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
            blanked: vec!["core.fsmonitor".into(), "core.excludesFile".into()],
        };
        // Even plumbing runs a clean filter on a file whose time stamp leaves git in doubt.
        let keys = repository.ask(&["config", "--list", "--name-only", "-z"])?;
        let filters = fields(&keys).filter(|key| key.starts_with(b"filter."));
        (repository.blanked).extend(filters.map(|key| key.to_os_str_lossy().into_owned()));
        Ok(repository)
    }

    /// HEAD, or the empty tree before the first commit; and the commit being merged, if any.
    pub fn parents(&self) -> Result<(String, Option<String>)> {
        let empty_tree = ["hash-object", "-t", "tree", "--no-filters", "--stdin"];
        match self.commit("HEAD")? {
            Some(head) => Ok((head, self.commit("MERGE_HEAD")?)),
            None => Ok((line(&self.ask(&empty_tree)?), None)),
        }
    }

    /// Where the work in hand left the history of `reference`.
    pub fn merge_base(&self, reference: &str) -> Result<String> {
        let (head, merged) = self.parents()?;
        if reference == "HEAD" {
            return Ok(head);
        }
        let commit = self.commit(reference)?;
        if let Some(commit) = &commit {
            let mut question = vec!["merge-base", commit, &head];
            question.extend(merged.as_deref());
            if let Some(base) = self.ask_whether(&question)? {
                return Ok(line(&base));
            }
        }
        let shallow = line(&self.ask(&["rev-parse", "--is-shallow-repository"])?) == "true";
        match commit {
            _ if shallow => bail!(
                "cannot find where HEAD left `{reference}`, because this clone is shallow\n\
                 Run `git fetch --unshallow` and fetch that branch. In CI, set `fetch-depth: 0` \
                 on actions/checkout or `GIT_DEPTH: 0` on GitLab."
            ),
            None => bail!(
                "git knows no commit called `{reference}`\n\
                 Run `git fetch`, and pick a name from `git branch --all`, such as origin/main."
            ),
            Some(_) => bail!(
                "`{reference}` and HEAD share no history\n\
                 Name the branch that this work started from."
            ),
        }
    }

    pub fn tracked_files(&self) -> Result<Vec<PathBuf>> {
        self.listed(&["ls-files", "-z"])
    }

    pub fn changes(&self, base: &str, side: Side) -> Result<Changes> {
        let blobs = Arc::new(Blobs::start(self.git())?);
        let over = |below, overlay| Arc::new(Snapshot::new(below, overlay, blobs.clone()));
        let (untracked, on_disk) = rayon::join(
            || self.listed(&["ls-files", "-z", "--others", "--exclude-standard"]),
            || match side {
                Side::WorkingTree => self.earlier_blobs("diff-index", &[base]),
                Side::Index => self.earlier_blobs("diff-files", &[]),
            },
        );
        let mut overlay: Overlay = untracked?.into_iter().map(|path| (path, None)).collect();
        overlay.extend(on_disk?);
        let mut after: Arc<dyn Files + Send> = Arc::new(Disk);
        if matches!(side, Side::Index) {
            after = over(after, overlay);
            overlay = self.earlier_blobs("diff-index", &["--cached", base])?;
        }
        Ok(Changes {
            suspects: overlay.keys().cloned().collect(),
            before: over(after.clone(), overlay),
            after,
            blobs,
        })
    }

    /// The left side of a raw diff, which compares names and time stamps and runs no diff driver.
    fn earlier_blobs(&self, diff: &str, operands: &[&str]) -> Result<Overlay> {
        let raw = [
            diff,
            "--raw",
            "-z",
            "--no-renames",
            "--ignore-submodules=all",
        ];
        let answer = self.ask(&[&raw, operands, &["--"]].concat())?;
        let mut fields = fields(&answer);
        let mut overlay = Overlay::new();
        while let (Some(summary), Some(path)) = (fields.next(), fields.next()) {
            let summary = summary.to_str_lossy();
            let blob = match summary.split(' ').collect::<Vec<_>>()[..] {
                [":000000", _, _, _, "A"] => None,
                [":100644" | ":100755", _, blob, ..] => Some(blob.to_owned()),
                // Symbolic links and unmerged files are read as they stand.
                _ => continue,
            };
            overlay.insert(self.root.join(path.to_path_lossy()), blob);
        }
        Ok(overlay)
    }

    fn listed(&self, question: &[&str]) -> Result<Vec<PathBuf>> {
        let answer = self.ask(question)?;
        let files = fields(&answer).filter(|path| !path.ends_with(b"/"));
        Ok(files.map(|it| self.root.join(it.to_path_lossy())).collect())
    }

    fn commit(&self, name: &str) -> Result<Option<String>> {
        let name = format!("{name}^{{commit}}");
        let question = ["rev-parse", "--verify", "-q", "--end-of-options", &name];
        Ok(self.ask_whether(&question)?.map(|id| line(&id)))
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
            _ => bail!("git {} failed: {}", question[0], line(&answer.stderr)),
        }
    }

    fn git(&self) -> Command {
        let mut git = Command::new("git");
        git.current_dir(&self.root)
            .args(["--no-pager", "-c", "core.hooksPath=/dev/null"])
            .env(BLANK, "")
            // A partial clone would fetch through whatever transport it configures.
            .env("GIT_NO_LAZY_FETCH", "1")
            .env("GIT_ALLOW_PROTOCOL", "");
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
