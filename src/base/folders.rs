//! Tells what stands at a path. Most paths that are tried lead nowhere, and one listing of a folder
//! answers for all of those.

use std::path::Path;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use elsa::sync::FrozenMap;
use rustc_hash::FxHashSet;
use xxhash_rust::xxh3::{xxh3_64, xxh3_128_with_seed};

use super::files::Files;
use super::memo::Seen;

/// A listing costs about as much as this many looks.
const MISSES_BEFORE_LISTING: usize = 2;

/// It serves one state of one set of files.
#[derive(Default)]
pub struct Folders(ByPath<Folder>);

#[derive(Default)]
struct Folder {
    misses: AtomicUsize,
    /// In lower case, which a file system may ignore. None if the folder cannot be listed.
    names: OnceLock<Option<FxHashSet<Vec<u8>>>>,
}

impl Folders {
    pub fn entry(&self, files: &dyn Files, path: &Path) -> Seen {
        let look = || match files.is_file(path) {
            true => Seen::File,
            false if files.is_dir(path) => Seen::Folder,
            false => Seen::Missing,
        };
        // A file system may also compose an accent in another way.
        let name = path.file_name().filter(|it| it.is_ascii());
        let Some((parent, name)) = path.parent().zip(name) else {
            return look();
        };
        let folder = self.0.slot(parent, "");
        if folder.misses.load(Ordering::Relaxed) >= MISSES_BEFORE_LISTING
            && let Some(names) = folder.names.get_or_init(|| names_in(files, parent))
            && !names.contains(&name.as_encoded_bytes().to_ascii_lowercase())
        {
            return Seen::Missing;
        }
        let seen = look();
        (folder.misses).fetch_add(usize::from(seen == Seen::Missing), Ordering::Relaxed);
        seen
    }
}

fn names_in(files: &dyn Files, folder: &Path) -> Option<FxHashSet<Vec<u8>>> {
    let entries = files.list(folder);
    let names = entries.iter().filter_map(|it| it.file_name());
    let names = names.map(|it| it.as_encoded_bytes().to_ascii_lowercase());
    (!entries.is_empty() || !files.is_dir(folder)).then(|| names.collect())
}

/// A value for each path and name, which any thread may ask for.
pub(super) struct ByPath<T>(FrozenMap<u128, Box<T>>);

impl<T> Default for ByPath<T> {
    fn default() -> Self {
        ByPath(FrozenMap::new())
    }
}

impl<T: Default> ByPath<T> {
    pub fn slot(&self, path: &Path, name: &str) -> &T {
        // A digest needs no copy of the path, and hashing a `Path` would parse it.
        let seed = xxh3_64(name.as_bytes());
        let key = xxh3_128_with_seed(path.as_os_str().as_encoded_bytes(), seed);
        (self.0.get(&key)).unwrap_or_else(|| self.0.insert(key, Box::default()))
    }
}
