//! A revision as a file tree: a later tree, overlaid with the files that differ from it.

use std::collections::BTreeMap;
use std::io;
use std::ops::Bound;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::blobs::Blobs;
use crate::base::files::Files;

/// Each file's blob, or nothing where the revision has no such file.
pub type Overlay = BTreeMap<PathBuf, Option<String>>;

pub struct Snapshot {
    below: Arc<dyn Files + Send>,
    overlay: Overlay,
    blobs: Arc<Blobs>,
}

impl Snapshot {
    pub fn new(below: Arc<dyn Files + Send>, overlay: Overlay, blobs: Arc<Blobs>) -> Self {
        Snapshot {
            below,
            overlay,
            blobs,
        }
    }

    /// The overlaid files at any depth in a folder, relative to it.
    fn overlaid_in<'a>(&'a self, folder: &'a Path) -> impl Iterator<Item = &'a Path> {
        let after_folder = (Bound::Excluded(folder), Bound::Unbounded);
        let later = self.overlay.range::<Path, _>(after_folder);
        later.map_while(move |(path, _)| path.strip_prefix(folder).ok())
    }

    /// What either layer has in a folder, with repeats.
    fn entries<'a>(&'a self, folder: &'a Path) -> impl Iterator<Item = PathBuf> {
        let overlaid = self.overlaid_in(folder);
        let overlaid = overlaid.filter_map(|inner| Some(folder.join(inner.iter().next()?)));
        self.below.list(folder).into_iter().chain(overlaid)
    }

    fn exists(&self, path: &Path) -> bool {
        self.is_file(path) || self.is_dir(path)
    }
}

impl Files for Snapshot {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        match self.overlay.get(path) {
            Some(Some(blob)) => self.blobs.read(blob),
            Some(None) => Err(io::ErrorKind::NotFound.into()),
            None => self.below.read(path),
        }
    }

    fn is_file(&self, path: &Path) -> bool {
        (self.overlay.get(path)).map_or_else(|| self.below.is_file(path), Option::is_some)
    }

    fn is_dir(&self, path: &Path) -> bool {
        match self.overlaid_in(path).next() {
            Some(_) => self.entries(path).any(|entry| self.exists(&entry)),
            None => self.below.is_dir(path),
        }
    }

    fn list(&self, folder: &Path) -> Vec<PathBuf> {
        let mut entries: Vec<_> = self.entries(folder).collect();
        entries.sort();
        entries.dedup();
        entries.retain(|entry| self.exists(entry));
        entries
    }
}
