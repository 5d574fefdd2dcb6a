//! Finds the commit to compare with, and reads what the commits since then say.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;

use anyhow::{Result, bail};
use bstr::ByteSlice;

use super::{Repository, fields, line};

/// Branches that work usually starts from.
const TRUNKS: [&str; 4] = ["main", "master", "trunk", "develop"];

/// A commit that says why its change findings are deliberate.
pub struct Trailer {
    pub reason: String,
    pub commit: String,
    pub parent: String,
    /// Those that it touches.
    pub files: BTreeSet<PathBuf>,
}

impl Repository {
    /// HEAD, or the empty tree before the first commit.
    pub fn head(&self) -> Result<String> {
        self.commit("HEAD")?.map_or_else(|| self.empty_tree(), Ok)
    }

    /// HEAD as people quote it, if there is a commit.
    pub fn short_head(&self) -> Option<String> {
        let answer = self.ask(&["rev-parse", "--verify", "--short=10", "HEAD"]);
        Some(line(&answer.ok()?))
    }

    /// The commits that are being merged into HEAD.
    pub fn merged(&self) -> Result<Vec<String>> {
        let listed = fs::read_to_string(self.own_file("MERGE_HEAD")?);
        let mut names: Vec<_> = listed
            .iter()
            .flat_map(|it| it.lines())
            .map(str::to_owned)
            .collect();
        // A pre-merge-commit hook runs before that file is written, and is told in this way.
        let variables = std::env::vars_os().filter_map(|(name, _)| name.into_string().ok());
        names.extend(variables.filter_map(|name| Some(name.strip_prefix("GITHEAD_")?.to_owned())));
        let commits = names
            .iter()
            .filter_map(|name| self.commit(name).transpose());
        commits.collect()
    }

    /// Where the work in hand left the history of `reference`.
    pub fn merge_base(&self, reference: &str) -> Result<String> {
        if reference == "HEAD" {
            return self.head();
        }
        // Git and CI services give this as the earlier state of a branch that had none.
        if matches!(reference.len(), 40 | 64) && reference.bytes().all(|digit| digit == b'0') {
            return self.empty_tree();
        }
        let commit = self.commit(reference)?;
        if let Some(commit) = &commit
            && let Some(base) = self.base_with_work(commit)?
        {
            return Ok(base);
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

    /// A name for the last commit that HEAD shares with a trunk other than its own branch, which
    /// on a trunk is what was pushed. It is `HEAD` where there is no such commit.
    pub fn branch_point(&self) -> Result<String> {
        let Some(head) = self.commit("HEAD")? else {
            return Ok("HEAD".to_owned());
        };
        let mut patterns = vec!["refs/remotes/*/HEAD".to_owned()];
        for trunk in TRUNKS {
            patterns.extend([
                format!("refs/heads/{trunk}"),
                format!("refs/remotes/*/{trunk}"),
            ]);
        }
        let mut question = vec!["for-each-ref", "--format=%(HEAD)%(refname)"];
        question.extend(patterns.iter().map(String::as_str));
        let listing = self.ask(&question)?;
        let mut starts = Vec::new();
        for trunk in listing.to_str_lossy().lines() {
            match trunk.split_at(1) {
                // Git dies, rather than say no, on a branch without an upstream.
                ("*", _) if let Ok(Some(pushed)) = self.commit("@{upstream}") => {
                    starts = vec![pushed];
                    break;
                }
                ("*", own) => starts.extend(self.start_of_new_work(own)?),
                (_, other) => starts.push(self.start_of_new_work(other)?.unwrap_or(other.into())),
            }
        }
        let mut question = vec!["merge-base", &head];
        question.extend(starts.iter().map(String::as_str));
        let base = (!starts.is_empty()).then(|| self.ask_whether(&question));
        let base = base.transpose()?.flatten().map(|base| line(&base));
        match base.filter(|base| *base != head) {
            Some(base) => Ok(line(&self.ask(&["rev-parse", "--short", &base])?)),
            None => Ok("HEAD".to_owned()),
        }
    }

    /// `git branch develop` makes a trunk of the work in hand. If `trunk` was last set in that way
    /// to a commit that was made on the current branch, this is where that branch began.
    fn start_of_new_work(&self, trunk: &str) -> Result<Option<String>> {
        let log = |name: &str| -> Result<Vec<(String, String)>> {
            let log = self.ask(&[
                "log",
                "-g",
                "--no-show-signature",
                "--format=%H %gs",
                name,
                "--",
            ])?;
            let log = log.to_str_lossy();
            let entries = log.lines().filter_map(|it| it.split_once(' '));
            Ok(entries.map(|(id, how)| (id.into(), how.into())).collect())
        };
        let branch = self.ask_whether(&["symbolic-ref", "-q", "HEAD"])?;
        let (own, set) = (
            log(&branch.map_or("HEAD".into(), |it| line(&it)))?,
            log(trunk)?,
        );
        let is_new_work = set.first().is_some_and(|(tip, how)| {
            let is_made_here = |it: &(String, String)| it.0 == *tip && it.1.starts_with("commit");
            how.to_lowercase().starts_with("branch:") && own.iter().any(is_made_here)
        });
        Ok(own.last().filter(|_| is_new_work).map(|it| it.0.clone()))
    }

    /// The commits since `base` that have a `Mirror-Audit-Allow` trailer, newest first.
    pub fn trailers(&self, base: &str) -> Result<Vec<Trailer>> {
        let Some(head) = self.commit("HEAD")?.filter(|head| head != base) else {
            return Ok(Vec::new());
        };
        let format = "--format=%H %(trailers:key=Mirror-Audit-Allow,unfold,valueonly,separator=; )";
        let log = self.ask(&["rev-list", format, &head, "--not", base, "--"])?;
        let log = log.to_str_lossy();
        let commits = log.lines().filter_map(|line| line.trim().split_once(' '));
        let trailer = |(commit, reason): (&str, &str)| {
            let parent = self.commit(&format!("{commit}^"))?;
            let parent = parent.map_or_else(|| self.empty_tree(), Ok)?;
            let names = self.ask(&["diff-tree", "-r", "-z", "--name-only", &parent, commit])?;
            let files = fields(&names).map(|it| self.root.join(it.to_path_lossy()));
            Ok(Trailer {
                reason: reason.to_owned(),
                commit: commit.to_owned(),
                files: files.collect(),
                parent,
            })
        };
        // Git puts a line `commit ID` before each.
        commits.filter(|it| it.0 != "commit").map(trailer).collect()
    }

    fn base_with_work(&self, commit: &str) -> Result<Option<String>> {
        let Some(head) = self.commit("HEAD")? else {
            return Ok(None);
        };
        let merged = self.merged()?;
        let mut question = vec!["merge-base", commit, &head];
        question.extend(merged.iter().map(String::as_str));
        Ok(self.ask_whether(&question)?.map(|base| line(&base)))
    }

    fn empty_tree(&self) -> Result<String> {
        let question = ["hash-object", "-t", "tree", "--no-filters", "--stdin"];
        Ok(line(&self.ask(&question)?))
    }

    fn commit(&self, name: &str) -> Result<Option<String>> {
        let name = format!("{name}^{{commit}}");
        let question = ["rev-parse", "--verify", "-q", "--end-of-options", &name];
        Ok(self.ask_whether(&question)?.map(|id| line(&id)))
    }
}
