//! A revision as a file tree: the disk, overlaid with the files that differ from it.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::{fs, io};

use bstr::ByteSlice;
use rustc_hash::{FxHashMap, FxHashSet};

use super::blobs::Blobs;
use crate::base::files::{Disk, Files, MOST_LINKS, normalise, untyped};

/// What a revision has at a path, by blob.
#[derive(Clone)]
pub enum Stored {
    File(String),
    Link(String),
    Nothing,
}

pub type Overlay = BTreeMap<PathBuf, Stored>;

pub struct Snapshot {
    overlay: FxHashMap<OsString, Stored>,
    /// Those with an overlaid file at any depth.
    folders: FxHashMap<OsString, Folder>,
    /// The overlaid paths that are links on the disk.
    masks: FxHashSet<PathBuf>,
    blobs: Arc<Blobs>,
    real_paths: Mutex<FxHashMap<OsString, PathBuf>>,
}

#[derive(Default)]
struct Folder {
    /// The entries that are overlaid, or lead to one that is.
    overlaid: FxHashSet<OsString>,
    /// Git has no empty folders, so it exists only if something in it does.
    exists: OnceLock<bool>,
}

impl Snapshot {
    pub fn new(overlay: Overlay, blobs: Arc<Blobs>) -> Self {
        let mut snapshot = Snapshot {
            overlay: FxHashMap::default(),
            folders: FxHashMap::default(),
            masks: FxHashSet::default(),
            blobs,
            real_paths: Mutex::default(),
        };
        for (path, stored) in overlay {
            let path = normalise(&path);
            for (entry, folder) in path.ancestors().zip(path.ancestors().skip(1)) {
                let folder = snapshot.folders.entry(folder.into()).or_default();
                if !folder.overlaid.insert(entry.into()) {
                    break;
                }
            }
            (snapshot.masks).extend(path.is_symlink().then(|| path.clone()));
            snapshot.overlay.insert(path.into(), stored);
        }
        snapshot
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
        (self.overlay.get(real.as_os_str())).or_else(|| is_masked().then_some(&Stored::Nothing))
    }

    /// What the disk or the overlay has in a folder, sorted.
    fn entries(&self, real: &Path) -> Vec<PathBuf> {
        let mut entries = Disk.list(real);
        if let Some(folder) = self.folders.get(real.as_os_str()) {
            entries.extend(folder.overlaid.iter().map(PathBuf::from));
            entries.sort_unstable_by(|one, other| one.as_os_str().cmp(other.as_os_str()));
            entries.dedup();
        }
        entries
    }

    /// Whether the disk answers for this path and all below it.
    fn is_on_disk(&self, real: &Path) -> bool {
        !self.folders.contains_key(real.as_os_str()) && self.stored(real).is_none()
    }

    /// Of one of [`Self::entries`].
    fn exists(&self, entry: &Path) -> bool {
        self.is_on_disk(entry)
            || self.link(entry).is_some()
            || self.has_file(entry)
            || self.has_folder(entry)
    }

    fn has_file(&self, real: &Path) -> bool {
        let stored = self.stored(real);
        stored.map_or_else(|| Disk.is_file(real), |it| matches!(it, Stored::File(_)))
    }

    fn has_folder(&self, real: &Path) -> bool {
        let holds_any = || self.entries(real).iter().any(|it| self.exists(it));
        match self.folders.get(real.as_os_str()) {
            Some(folder) => *folder.exists.get_or_init(holds_any),
            None => self.stored(real).is_none() && Disk.is_dir(real),
        }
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
        self.has_file(&self.real(path))
    }

    fn is_dir(&self, path: &Path) -> bool {
        if self.overlay.is_empty() {
            return Disk.is_dir(path);
        }
        self.has_folder(&self.real(path))
    }

    fn names(&self, folder: &Path) -> Vec<(OsString, Option<fs::FileType>)> {
        match self.overlay.is_empty() {
            true => Disk.names(folder),
            false
                if let real = self.real(folder)
                    && self.is_on_disk(&real) =>
            {
                Disk.names(&real)
            }
            false => untyped(&self.list(folder)),
        }
    }

    fn list(&self, folder: &Path) -> Vec<PathBuf> {
        if self.overlay.is_empty() {
            return Disk.list(folder);
        }
        let entries = self.entries(&self.real(folder));
        let present = entries.iter().filter(|it| self.exists(it));
        let names = present.filter_map(|it| it.file_name());
        names.map(|name| folder.join(name)).collect()
    }
}
