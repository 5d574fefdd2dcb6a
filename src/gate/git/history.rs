//! Finds the commit to compare with, and reads what the commits since then say.

use std::fs;

use anyhow::{Result, bail};
use bstr::ByteSlice;

use super::{Repository, line};

/// Branches that work usually starts from.
const TRUNKS: [&str; 4] = ["main", "master", "trunk", "develop"];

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
        let file = self.ask(&["rev-parse", "--git-path", "MERGE_HEAD"])?;
        let listed = fs::read_to_string(self.root.join(file.trim_ascii_end().to_path_lossy()));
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
        let mut question = vec!["for-each-ref", "--format=%(HEAD)%(objectname)"];
        question.extend(patterns.iter().map(String::as_str));
        let trunks = self.ask(&question)?;
        let trunks = trunks.to_str_lossy();
        let others: Vec<_> = trunks
            .lines()
            .filter_map(|it| it.strip_prefix(' '))
            .collect();
        let is_on_trunk = others.len() < trunks.lines().count();
        let base = match (is_on_trunk, &others[..]) {
            (true, _) => self.pushed(&head)?,
            (false, []) => None,
            (false, _) => self.ask_whether(&[&["merge-base", &head], &others[..]].concat())?,
        };
        match base.map(|base| line(&base)).filter(|base| *base != head) {
            Some(base) => Ok(line(&self.ask(&["rev-parse", "--short", &base])?)),
            None => Ok("HEAD".to_owned()),
        }
    }

    /// The last commit that HEAD shares with its upstream branch, if it has one.
    fn pushed(&self, head: &str) -> Result<Option<Vec<u8>>> {
        // Git dies, rather than say no, on a branch without one.
        match self.commit("@{upstream}").ok().flatten() {
            Some(upstream) => self.ask_whether(&["merge-base", head, &upstream]),
            None => Ok(None),
        }
    }

    /// The reasons in the `Mirror-Audit-Allow` trailers of the commits since `base`, oldest first.
    pub fn allowances(&self, base: &str) -> Result<Vec<String>> {
        let Some(head) = self.commit("HEAD")?.filter(|head| head != base) else {
            return Ok(Vec::new());
        };
        let format = "--format=%(trailers:key=Mirror-Audit-Allow,unfold)";
        let log = self.ask(&["rev-list", "--reverse", format, &head, "--not", base, "--"])?;
        let log = log.to_str_lossy();
        let reasons = log
            .lines()
            .filter_map(|line| Some(line.split_once(':')?.1.trim()));
        Ok(reasons
            .filter(|it| !it.is_empty())
            .map(str::to_owned)
            .collect())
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
