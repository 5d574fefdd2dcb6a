//! What differs between a commit and the working tree or the index.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, bail};
use bstr::ByteSlice;
use rustc_hash::FxHashSet;

use super::blobs::Blobs;
use super::snapshot::{Overlay, Snapshot, Stored};
use super::{INCOMPLETE, Repository, fields};
use crate::base::files::{Files, display_path};
use crate::base::limits::FILE_BYTES;
use crate::base::memo::{Fact, Seen};
use crate::base::source::decode;
use crate::project::{Project, reach};

/// What is compared with a commit.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Side {
    /// Untracked files included.
    WorkingTree,
    Index,
}

/// The files at a commit and now.
pub struct Changes {
    pub before: Arc<dyn Files + Send>,
    pub after: Arc<dyn Files + Send>,
    /// Whether `after` is the disk as it stands.
    pub after_is_disk: bool,
    /// Sorted. Some only seem to differ: see [`Changes::text_differs`].
    pub suspects: Vec<PathBuf>,
    /// Every path that is tracked now, or untracked and not ignored.
    pub listed: BTreeSet<PathBuf>,
    /// Every path that may be a symbolic link on either side.
    pub links: Vec<PathBuf>,
    /// The names by which something that is missing now may have stood at the commit. None if a
    /// link changed, since it may then have had any.
    lost_names: Option<FxHashSet<OsString>>,
    earlier_blobs: Vec<String>,
    blobs: Arc<Blobs>,
}

impl Changes {
    /// Whether more than the time stamp, line endings or encoding changed.
    pub fn text_differs(&self, path: &Path) -> bool {
        let text = |files: &dyn Files| Some(decode(&files.read(path).ok()?));
        let before = text(&*self.before);
        before.is_none() || before != text(&*self.after)
    }

    /// Whether git suspects the file that a path leads to, or anything in that folder.
    pub fn may_differ(&self, path: &Path) -> bool {
        let real = self.after.real(path);
        let next = self.suspects.partition_point(|it| *it < real);
        (self.suspects.get(next)).is_some_and(|it| it.starts_with(&real))
            || self.before.real(path) != real
    }

    /// Whether something that was seen now would have been seen otherwise at the commit.
    pub fn alter(&self, fact: &Fact) -> bool {
        let mut names = self.lost_names.iter().zip(fact.path.file_name());
        let is_still_missing =
            fact.seen == Seen::Missing && names.any(|(lost, name)| !lost.contains(name));
        !is_still_missing && self.may_differ(&fact.path) && !fact.holds(&*self.before)
    }

    /// Those of the later side's `tests` whose verdicts may have been others at the commit.
    pub fn reach<'t>(
        &self,
        before: &Project,
        after: &Project,
        tests: &'t BTreeSet<PathBuf>,
    ) -> BTreeSet<&'t PathBuf> {
        let sides = [&self.before, &self.after];
        let differs = |path: &&Path| {
            let [before, after] = sides.map(|files| (files.read(path).ok(), files.real(path)));
            // Only the start of a file that is too large is read.
            before.0.as_ref().is_none_or(|it| it.len() > FILE_BYTES) || before != after
        };
        let links = self
            .links
            .iter()
            .flat_map(|link| sides.map(|files| (link, files.real(link))));
        let targets = links.filter(|(link, real)| *link != real).map(|it| it.1);
        let change = reach::Change {
            before,
            after,
            changed: &Vec::from_iter(self.suspects.iter().map(PathBuf::as_path).filter(differs)),
            files: &self.listed,
            link_targets: &Vec::from_iter(targets),
        };
        change.reach(tests)
    }

    /// Fails if any read so far found the history incomplete, since every old test would look new.
    pub fn require_complete(&self) -> Result<()> {
        if self.blobs.missed_any_of(&self.earlier_blobs) {
            bail!(INCOMPLETE);
        }
        Ok(())
    }
}

/// One line of the index.
struct Tracked {
    path: PathBuf,
    stored: Stored,
    /// Git was told not to look at the disk for it.
    unwatched: bool,
    /// A sparse checkout leaves it out.
    left_out: bool,
}

impl Repository {
    pub fn changes(&self, base: &str, side: Side) -> Result<Changes> {
        let (listing, diffs) = rayon::join(
            || anyhow::Ok((self.index()?, self.untracked()?)),
            || match side {
                Side::WorkingTree => {
                    anyhow::Ok((Overlay::new(), self.diff(&["diff-index", base])?))
                }
                Side::Index => Ok((
                    self.diff(&["diff-files"])?,
                    self.diff(&["diff-index", "--cached", base])?,
                )),
            },
        );
        let ((index, untracked), (mut now, mut earlier)) = (listing?, diffs?);

        // Whichever revision comes first after the disk takes back what git's diff does not show.
        let next_to_disk = match side {
            Side::WorkingTree => &mut earlier,
            Side::Index => &mut now,
        };
        let unwatched = index.iter().filter(|it| it.unwatched && !it.left_out);
        let unwatched = unwatched.map(|it| (it.path.clone(), it.stored.clone()));
        for (path, stored) in
            unwatched.chain(untracked.iter().map(|it| (it.clone(), Stored::Nothing)))
        {
            next_to_disk.entry(path).or_insert(stored);
        }
        let left_out = index.iter().filter(|it| it.left_out);
        now.extend(left_out.map(|it| (it.path.clone(), it.stored.clone())));

        let suspects: Vec<_> = earlier.keys().cloned().collect();
        let links = index
            .iter()
            .filter(|it| matches!(it.stored, Stored::Link(_)));
        let links: Vec<_> = links.map(|it| &it.path).chain(&suspects).cloned().collect();
        let is_link = |(path, stored): (&PathBuf, &Stored)| {
            matches!(stored, Stored::Link(_)) || path.is_symlink()
        };
        let lost_names = (!earlier.iter().chain(&now).any(is_link))
            .then(|| links.iter().flatten().map(OsString::from).collect());
        let earlier_blobs = earlier.values().filter_map(|stored| match stored {
            Stored::File(blob) | Stored::Link(blob) => Some(blob.clone()),
            Stored::Nothing => None,
        });
        let earlier_blobs = earlier_blobs.collect();
        let blobs = Arc::new(Blobs::start(self.git())?);
        let snapshot = |overlay| Arc::new(Snapshot::new(overlay, blobs.clone()));
        Ok(Changes {
            before: snapshot(now.clone().into_iter().chain(earlier).collect()),
            after_is_disk: now.is_empty(),
            after: snapshot(now),
            lost_names,
            suspects,
            listed: index
                .into_iter()
                .map(|it| it.path)
                .chain(untracked)
                .collect(),
            links,
            earlier_blobs,
            blobs,
        })
    }

    /// Whether a tracked file's text differs from that at `base`, however large it is.
    pub fn differs(&self, base: &str, side: Side, file: &Path) -> Result<bool> {
        let file = format!(":(literal){}", display_path(file, &self.root));
        let mut question = vec![
            "diff-index",
            "--quiet",
            "--no-textconv",
            "--ignore-cr-at-eol",
        ];
        question.extend((side == Side::Index).then_some("--cached"));
        question.extend([base, "--", &file]);
        Ok(self.ask_whether(&question)?.is_none())
    }

    /// Every path that is tracked, or untracked and not ignored.
    pub fn files(&self) -> Result<Vec<PathBuf>> {
        let tracked = self.index()?.into_iter().map(|it| it.path);
        Ok(tracked.chain(self.untracked()?).collect())
    }

    /// The tracked files that a sparse checkout keeps off the disk.
    pub fn left_out(&self) -> Result<BTreeSet<PathBuf>> {
        let left_out = self.index()?.into_iter().filter(|it| it.left_out);
        Ok(left_out.map(|it| it.path).collect())
    }

    fn index(&self) -> Result<Vec<Tracked>> {
        let answer = self.ask(&["ls-files", "-z", "-v", "--stage"])?;
        // A line is "TAG MODE BLOB STAGE", a tab and the path. A lower-case tag is assumed unchanged.
        let tracked = |line: &[u8]| {
            let (summary, path) = line.split_once_str("\t")?;
            let summary = summary.to_str_lossy();
            let [tag, mode, blob, _] = summary.split(' ').collect::<Vec<_>>()[..] else {
                return None;
            };
            let path = self.root.join(path.to_path_lossy());
            Some(Tracked {
                stored: stored(mode, blob)?,
                unwatched: matches!(tag, "S" | "s" | "h"),
                left_out: matches!(tag, "S" | "s") && path.symlink_metadata().is_err(),
                path,
            })
        };
        Ok(fields(&answer).filter_map(tracked).collect())
    }

    fn untracked(&self) -> Result<Vec<PathBuf>> {
        let answer = self.ask(&["ls-files", "-z", "--others", "--exclude-standard"])?;
        let files = fields(&answer).filter(|path| !path.ends_with(b"/"));
        Ok(files.map(|it| self.root.join(it.to_path_lossy())).collect())
    }

    /// The left side of a raw diff, which compares names and time stamps and runs no diff driver.
    fn diff(&self, command: &[&str]) -> Result<Overlay> {
        let raw = ["--raw", "-z", "--no-renames", "--ignore-submodules=all"];
        let answer = self.ask(&[&command[..1], &raw, &command[1..], &["--"]].concat())?;
        let mut fields = fields(&answer);
        let mut overlay = Overlay::new();
        while let (Some(summary), Some(path)) = (fields.next(), fields.next()) {
            let summary = summary.to_str_lossy();
            let stored = match summary.split([':', ' ']).collect::<Vec<_>>()[..] {
                [_, "000000", _, _, _, "A"] => Some(Stored::Nothing),
                [_, mode, _, blob, ..] => stored(mode, blob),
                _ => None,
            };
            overlay.extend(stored.map(|stored| (self.root.join(path.to_path_lossy()), stored)));
        }
        Ok(overlay)
    }
}

/// Nothing for a submodule or an unmerged file, which are read as they stand.
fn stored(mode: &str, blob: &str) -> Option<Stored> {
    match mode {
        "100644" | "100755" => Some(Stored::File(blob.to_owned())),
        "120000" => Some(Stored::Link(blob.to_owned())),
        _ => None,
    }
}
