//! A revision as a file tree: the disk, overlaid with the files that differ from it.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::ops::Bound;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::{fs, io};

use bstr::ByteSlice;
use rustc_hash::{FxHashMap, FxHashSet};

use super::blobs::Blobs;
use crate::base::files::{Disk, Files, MOST_LINKS, normalise};

/// What a revision has at a path, by blob.
#[derive(Clone)]
pub enum Stored {
    File(String),
    Link(String),
    Nothing,
}

pub type Overlay = BTreeMap<PathBuf, Stored>;

pub struct Snapshot {
    overlay: Overlay,
    /// The overlaid paths that are links on the disk.
    masks: FxHashSet<PathBuf>,
    blobs: Arc<Blobs>,
    real_paths: Mutex<FxHashMap<OsString, PathBuf>>,
}

impl Snapshot {
    pub fn new(overlay: Overlay, blobs: Arc<Blobs>) -> Self {
        Snapshot {
            masks: overlay
                .keys()
                .filter(|it| it.is_symlink())
                .cloned()
                .collect(),
            overlay,
            blobs,
            real_paths: Mutex::default(),
        }
    }

    fn follow(&self, path: &Path, links_left: &mut u32) -> PathBuf {
        let known = || (self.real_paths.lock()).unwrap_or_else(PoisonError::into_inner);
        let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else {
            return path.to_owned();
        };
        if let Some(real) = known().get(path.as_os_str()) {
            return real.clone();
        }
        let folder = self.follow(folder, links_left);
        let mut real = folder.join(name);
        if let Some(target) = self.link(&real).filter(|_| *links_left > 0) {
            *links_left -= 1;
            real = self.follow(&normalise(&folder.join(target)), links_left);
        }
        known().insert(path.into(), real.clone());
        real
    }

    fn link(&self, path: &Path) -> Option<PathBuf> {
        match self.stored(path) {
            Some(Stored::Link(blob)) => Some(self.blobs.read(blob).ok()?.to_path_lossy().into()),
            Some(_) => None,
            None => fs::read_link(path).ok(),
        }
    }

    /// Nothing if the disk answers for this path. It does not for what lies behind a link that the
    /// revision lacks.
    fn stored(&self, real: &Path) -> Option<&Stored> {
        let is_masked =
            || !self.masks.is_empty() && real.ancestors().any(|it| self.masks.contains(it));
        (self.overlay.get(real)).or_else(|| is_masked().then_some(&Stored::Nothing))
    }

    /// The overlaid files at any depth in a folder, relative to it.
    fn overlaid_in<'a>(&'a self, folder: &'a Path) -> impl Iterator<Item = &'a Path> {
        let after_folder = (Bound::Excluded(folder), Bound::Unbounded);
        let later = self.overlay.range::<Path, _>(after_folder);
        later.map_while(move |(path, _)| path.strip_prefix(folder).ok())
    }

    /// What the disk or the overlay has in a folder, with repeats.
    fn entries<'a>(&'a self, folder: &'a Path) -> impl Iterator<Item = PathBuf> {
        let overlaid = self.overlaid_in(folder);
        let overlaid = overlaid.filter_map(|inner| Some(folder.join(inner.iter().next()?)));
        Disk.list(folder).into_iter().chain(overlaid)
    }

    fn exists(&self, path: &Path) -> bool {
        self.link(path).is_some() || self.is_file(path) || self.is_dir(path)
    }
}

impl Files for Snapshot {
    /// By this revision's own links, whether or not the path exists.
    fn real(&self, path: &Path) -> PathBuf {
        self.follow(&normalise(path), &mut { MOST_LINKS })
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        if self.overlay.is_empty() {
            return Disk.read(path);
        }
        let real = self.real(path);
        match self.stored(&real) {
            Some(Stored::File(blob)) => self.blobs.read(blob),
            Some(_) => Err(io::ErrorKind::NotFound.into()),
            None => Disk.read(&real),
        }
    }

    fn is_file(&self, path: &Path) -> bool {
        if self.overlay.is_empty() {
            return Disk.is_file(path);
        }
        let real = self.real(path);
        let stored = self.stored(&real);
        stored.map_or_else(|| Disk.is_file(&real), |it| matches!(it, Stored::File(_)))
    }

    fn is_dir(&self, path: &Path) -> bool {
        if self.overlay.is_empty() {
            return Disk.is_dir(path);
        }
        let real = self.real(path);
        match self.overlaid_in(&real).next() {
            Some(_) => self.entries(&real).any(|entry| self.exists(&entry)),
            None => self.stored(&real).is_none() && Disk.is_dir(&real),
        }
    }

    fn list(&self, folder: &Path) -> Vec<PathBuf> {
        if self.overlay.is_empty() {
            return Disk.list(folder);
        }
        let real = self.real(folder);
        let mut entries: Vec<_> = self.entries(&real).collect();
        entries.sort();
        entries.dedup();
        let is_on_disk =
            |it: &Path| self.overlaid_in(it).next().is_none() && self.stored(it).is_none();
        let names = (entries
            .iter()
            .filter(|it| is_on_disk(it) || self.exists(it)))
        .filter_map(|it| it.file_name());
        names.map(|name| folder.join(name)).collect()
    }
}
