//! Remembers answers about files, each with a record of what it rested on.
//!
//! Every look at a file is noted in the record that its thread has open. A remembered answer notes
//! its own record as one shared part, so a record does not depend on who asked first, and a
//! repeated question costs the same however much lies behind it.

use std::cell::RefCell;
use std::ffi::OsStr;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_128;

use super::files::Files;
use super::folders::{ByPath, Folders};
use super::place::Warning;

/// One thing that was seen of one path.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Fact {
    pub path: PathBuf,
    pub seen: Seen,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Seen {
    File,
    Folder,
    Missing,
    /// A digest of the file's bytes, if it could be read.
    Content(Option<u128>),
    /// A digest of the names in the folder.
    Listing(u128),
    /// A digest of the names of the folders in the folder.
    Subfolders(u128),
}

impl Seen {
    fn content(read: &io::Result<Vec<u8>>) -> Self {
        Seen::Content(read.as_deref().ok().map(xxh3_128))
    }
}

fn digest(entries: &[PathBuf]) -> u128 {
    let names = entries.iter().filter_map(|entry| entry.file_name());
    let names: Vec<_> = names.map(|name| name.as_encoded_bytes()).collect();
    xxh3_128(&names.join(&b'/'))
}

/// A name with a dot is taken for a file's, which spares looking at most entries.
fn subfolders(files: &dyn Files, folder: &Path) -> Vec<PathBuf> {
    let is_plain = |name: &OsStr| !name.as_encoded_bytes().contains(&b'.');
    let mut entries = files.list(folder);
    entries.retain(|entry| entry.file_name().is_some_and(is_plain) && files.is_dir(entry));
    entries
}

impl Fact {
    /// Whether the same would be seen in `files`. Nothing is parsed.
    pub fn holds(&self, files: &dyn Files) -> bool {
        self.holds_in(files, &Folders::default())
    }

    /// The same, for one of many facts.
    pub(super) fn holds_in(&self, files: &dyn Files, folders: &Folders) -> bool {
        self.seen
            == match self.seen {
                Seen::File | Seen::Folder | Seen::Missing => folders.entry(files, &self.path),
                Seen::Content(_) => Seen::content(&files.read(&self.path)),
                Seen::Listing(_) => Seen::Listing(digest(&files.list(&self.path))),
                Seen::Subfolders(_) => Seen::Subfolders(digest(&subfolders(files, &self.path))),
            }
    }
}

/// The facts that an answer rested on.
#[derive(Clone, Debug)]
pub struct Record(Arc<Part>);

#[derive(Debug)]
pub(super) enum Part {
    Fact(Fact),
    Notice(Box<Notice>),
    /// No file decided the answer, so the next try may give another.
    Chance,
    All(Box<[Record]>),
}

/// Something met on the way to an answer, which whoever uses that answer must pass on.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Notice {
    Refusal(Warning),
    Unresolved { specifier: String, file: String },
}

impl From<Part> for Record {
    fn from(part: Part) -> Self {
        Record(Arc::new(part))
    }
}

thread_local! {
    /// The records being made, innermost last, each with its parts by address.
    static OPEN: RefCell<Vec<FxHashMap<usize, Record>>> = RefCell::default();
}

impl Record {
    /// Records all that `work` looks at on this thread.
    pub fn of<T>(work: impl FnOnce() -> T) -> (T, Record) {
        let depth = OPEN.with_borrow_mut(|open| {
            open.push(FxHashMap::default());
            open.len() - 1
        });
        let answer = work();
        // A panic that `work` caught has left inner records open.
        let parts: Box<[_]> = OPEN.with_borrow_mut(|open| {
            (open.drain(depth..).flat_map(|it| it.into_values())).collect()
        });
        match &*parts {
            [only] => (answer, only.clone()),
            _ => (answer, Part::All(parts).into()),
        }
    }

    /// What the open record holds by now.
    pub fn so_far() -> Record {
        let parts = OPEN.with_borrow(|open| {
            open.last()
                .into_iter()
                .flat_map(|it| it.values().cloned())
                .collect()
        });
        Part::All(parts).into()
    }

    /// Adds a notice to the open record.
    pub fn note_also(notice: Notice) {
        Record::from(Part::Notice(Box::new(notice))).note();
    }

    /// Marks the open record as that of an answer which must not be kept, such as a time-out.
    pub fn note_chance() {
        Record::from(Part::Chance).note();
    }

    pub(super) fn part(&self) -> &Part {
        &self.0
    }

    pub(super) fn address(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }

    fn note(&self) {
        OPEN.with_borrow_mut(|open| {
            if let Some(parts) = open.last_mut() {
                parts.entry(self.address()).or_insert_with(|| self.clone());
            }
        });
    }

    /// Tells of any number of records whether they hold a fact that passes `test`. A part that they
    /// share is tried once.
    pub fn any<'r>(mut test: impl FnMut(&'r Fact) -> bool) -> impl FnMut(&'r Record) -> bool {
        Record::any_part(move |part| matches!(part, Part::Fact(fact) if test(fact)))
    }

    pub(super) fn any_part<'r>(
        mut test: impl FnMut(&'r Part) -> bool,
    ) -> impl FnMut(&'r Record) -> bool {
        let mut known = FxHashMap::default();
        move |record| record.search(&mut test, &mut known)
    }

    fn search<'r>(
        &'r self,
        test: &mut impl FnMut(&'r Part) -> bool,
        known: &mut FxHashMap<usize, bool>,
    ) -> bool {
        known.get(&self.address()).copied().unwrap_or_else(|| {
            let found = match &*self.0 {
                Part::All(parts) => parts.iter().any(|part| part.search(test, known)),
                leaf => test(leaf),
            };
            known.insert(self.address(), found);
            found
        })
    }

    /// The notices in any of `records`, unsorted.
    pub fn notices(records: &[Record]) -> Vec<Notice> {
        let mut notices = Vec::new();
        records.iter().any(Record::any_part(|part| {
            if let Part::Notice(notice) = part {
                notices.push(Notice::clone(notice));
            }
            false
        }));
        notices
    }
}

/// Files that note each look in the open record.
#[derive(Clone, Copy)]
pub struct Recorded<'f>(pub &'f dyn Files);

impl Recorded<'_> {
    pub fn entry(&self, path: &Path, folders: &Folders) -> Seen {
        note(path, folders.entry(self.0, path))
    }

    pub fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let read = self.0.read(path);
        note(path, Seen::content(&read));
        read
    }

    pub fn list(&self, folder: &Path) -> Vec<PathBuf> {
        let entries = self.0.list(folder);
        note(folder, Seen::Listing(digest(&entries)));
        entries
    }

    pub fn subfolders(&self, folder: &Path) -> Vec<PathBuf> {
        let entries = subfolders(self.0, folder);
        note(folder, Seen::Subfolders(digest(&entries)));
        entries
    }
}

fn note(path: &Path, seen: Seen) -> Seen {
    let path = path.to_owned();
    Record::from(Part::Fact(Fact { path, seen })).note();
    seen
}

/// Answers by path, each worked out once. Working one out must not ask for that same answer.
pub struct Memo<T>(ByPath<OnceLock<(T, Record)>>);

impl<T> Default for Memo<T> {
    fn default() -> Self {
        Memo(ByPath::default())
    }
}

impl<T> Memo<T> {
    pub fn get(&self, path: &Path, work_out: impl FnOnce() -> T) -> &T {
        self.named(path, "", work_out)
    }

    /// One of several answers about a path.
    pub fn named(&self, path: &Path, name: &str, work_out: impl FnOnce() -> T) -> &T {
        let slot = self.0.slot(path, name);
        let (answer, record) = slot.get_or_init(|| Record::of(work_out));
        record.note();
        answer
    }
}

#[cfg(test)]
impl Record {
    /// Sorted, and each fact once.
    pub fn facts(&self) -> Vec<&Fact> {
        let mut facts = Vec::new();
        Record::any(|fact| {
            facts.push(fact);
            false
        })(self);
        facts.sort();
        facts.dedup();
        facts
    }
}
