//! Tells what stands at a path. One listing of a folder answers for nearly all that is tried there.

use std::ffi::OsString;
use std::path::Path;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use elsa::sync::FrozenMap;
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::{xxh3_64, xxh3_128_with_seed};

use super::files::Files;
use super::memo::Seen;

/// A listing costs about as much as this many looks.
const LOOKS_BEFORE_LISTING: usize = 2;

/// It serves one state of one set of files.
#[derive(Default)]
pub struct Folders(ByPath<Folder>);

#[derive(Default)]
struct Folder {
    looks: AtomicUsize,
    /// None if the folder cannot be listed.
    names: OnceLock<Option<Names>>,
}

/// What each name is, unless it takes a look: a link, or a name in lower case, since a file system
/// may ignore case.
type Names = FxHashMap<OsString, Option<Seen>>;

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
        let is_worth_listing = folder.looks.fetch_add(1, Ordering::Relaxed) >= LOOKS_BEFORE_LISTING;
        let list = || {
            folder
                .names
                .get_or_init(|| names_in(files, parent))
                .as_ref()
        };
        match is_worth_listing.then(list).flatten() {
            Some(names) if let Some(&Some(seen)) = names.get(name) => seen,
            Some(names) if !names.contains_key(&name.to_ascii_lowercase()) => Seen::Missing,
            _ => look(),
        }
    }
}

fn names_in(files: &dyn Files, folder: &Path) -> Option<Names> {
    let mut names = Names::default();
    for (name, kind) in files.names(folder) {
        let seen = match kind {
            Some(kind) if kind.is_file() => Some(Seen::File),
            Some(kind) if kind.is_dir() => Some(Seen::Folder),
            _ => None,
        };
        if name.as_encoded_bytes().iter().any(u8::is_ascii_uppercase) {
            names.entry(name.to_ascii_lowercase()).or_default();
        }
        names.insert(name, seen);
    }
    (!names.is_empty() || !files.is_dir(folder)).then_some(names)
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
