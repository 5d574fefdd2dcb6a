//! Keeps the result for each file from run to run, for as long as all that it rested on holds.
//!
//! Nothing here fails: a cache that is missing, damaged or unwritable only costs time.

mod folder;
mod pack;
#[cfg(test)]
mod tests;

use std::collections::HashMap;
use std::hash::{Hash, Hasher};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use serde::Serialize;
use serde::de::DeserializeOwned;
use xxhash_rust::xxh3::Xxh3;

use self::folder::Folder;
use self::pack::Pack;
use super::files::Files;
use super::memo::Record;

/// The default keeps nothing. What a cache has learnt is written when its last clone is dropped.
#[derive(Clone, Default)]
pub struct Cache(Option<Arc<Store>>);

struct Store {
    folder: Folder,
    packs: Mutex<HashMap<u128, Pack>>,
}

impl Cache {
    pub fn in_folder(path: PathBuf) -> Self {
        Cache(Some(Arc::new(Store {
            folder: Folder(path),
            packs: Mutex::default(),
        })))
    }

    /// A result and its record for each of `paths`. `work` gives them for those that are not known.
    /// `question` must hold all that decides a result, apart from its record.
    pub fn each<R: Serialize + DeserializeOwned>(
        &self,
        question: impl Hash,
        files: &dyn Files,
        paths: &[PathBuf],
        work: impl FnOnce(&[PathBuf]) -> (Vec<R>, Vec<Record>),
    ) -> (Vec<R>, Vec<Record>) {
        let (Some(store), Some(key)) = (&self.0, key(question)) else {
            return work(paths);
        };
        let packs = || store.packs.lock().unwrap_or_else(PoisonError::into_inner);
        let taken = packs().remove(&key);
        let stored = || Pack::decode(&store.folder.read(key)?);
        let mut pack = taken.or_else(stored).unwrap_or_default();

        let known = pack.find::<R>(files, paths);
        let unknown = paths.iter().zip(&known).filter(|(_, it)| it.is_none());
        let unknown: Vec<_> = unknown.map(|(path, _)| path.clone()).collect();
        let (results, records) = match unknown.is_empty() {
            true => Default::default(),
            false => work(&unknown),
        };
        pack.add(&unknown, &results, &records);
        packs().insert(key, pack);

        let mut fresh = results.into_iter().zip(records);
        let all = known.into_iter().map(|it| it.or_else(|| fresh.next()));
        all.flatten().unzip()
    }
}

/// A cache decides no result, so it is no part of the settings that hold it.
impl Hash for Cache {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}

impl Drop for Store {
    fn drop(&mut self) {
        let packs = self.packs.get_mut().unwrap_or_else(PoisonError::into_inner);
        for (&key, pack) in packs.iter_mut().filter(|(_, pack)| pack.has_news) {
            if let Some(bytes) = pack.encode() {
                let _ = self.folder.write(key, &bytes);
            }
        }
    }
}

/// The binary is known by its place, size and time, since reading it would cost more than a rerun.
fn key(question: impl Hash) -> Option<u128> {
    let path = std::env::current_exe().ok()?;
    let file = path.metadata().ok()?;
    let version = env!("CARGO_PKG_VERSION");
    let binary = (version, path, file.len(), file.modified().ok()?);
    let mut hasher = Xxh3::new();
    (binary, question).hash(&mut hasher);
    Some(hasher.digest128())
}
