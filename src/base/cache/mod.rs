//! Keeps the result for each file from run to run, for as long as all that it rested on holds.
//!
//! Nothing here fails: a cache that is missing, damaged or unwritable only costs time.

mod folder;
mod pack;
#[cfg(test)]
mod tests;

use std::collections::HashMap;
use std::hash::{Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use serde::Serialize;
use serde::de::DeserializeOwned;
use xxhash_rust::xxh3::Xxh3;

use self::folder::Folder;
use self::pack::Pack;
use super::files::Files;
use super::folders::Folders;
use super::memo::Record;

/// The default keeps nothing. What a cache has learnt is written when its last clone is dropped.
#[derive(Clone, Default)]
pub struct Cache(Option<Arc<Store>>);

struct Store {
    /// Without one, results are kept only for this run.
    folder: Option<Folder>,
    packs: Mutex<HashMap<u128, Pack>>,
}

impl Cache {
    pub fn in_folder(path: PathBuf) -> Self {
        Cache::with(Some(Folder(path)))
    }

    /// For a run that asks twice, whether or not anything may be written.
    pub fn or_in_memory(&self) -> Self {
        self.0
            .as_ref()
            .map_or_else(|| Cache::with(None), |_| self.clone())
    }

    fn with(folder: Option<Folder>) -> Self {
        let packs = Mutex::default();
        Cache(Some(Arc::new(Store { folder, packs })))
    }

    /// Keeps a result that was worked out on the way to another.
    pub fn keep(&self, question: impl Hash, path: &Path, result: impl Serialize, record: Record) {
        if let (Some(store), Some(key)) = (&self.0, key(question)) {
            let mut packs = store.packs();
            let pack = packs.entry(key).or_insert_with(|| store.read(key));
            pack.add(&[path.to_owned()], &[result], &[record]);
        }
    }

    /// A result and its record for each of `paths`. `work` gives them for those that are not known.
    /// `question` must hold all that decides a result, apart from its record.
    pub fn each<R: Serialize + DeserializeOwned>(
        &self,
        question: impl Hash,
        (files, folders): (&dyn Files, &Folders),
        paths: &[PathBuf],
        work: impl FnOnce(&[PathBuf]) -> (Vec<R>, Vec<Record>),
    ) -> (Vec<R>, Vec<Record>) {
        let (Some(store), Some(key)) = (&self.0, key(question)) else {
            return work(paths);
        };
        let taken = store.packs().remove(&key);
        let mut pack = taken.unwrap_or_else(|| store.read(key));

        let known = pack.find::<R>(files, folders, paths);
        let unknown = paths.iter().zip(&known).filter(|(_, it)| it.is_none());
        let unknown: Vec<_> = unknown.map(|(path, _)| path.clone()).collect();
        let (results, records) = match unknown.is_empty() {
            true => Default::default(),
            false => work(&unknown),
        };
        pack.add(&unknown, &results, &records);
        store.packs().insert(key, pack);

        let mut fresh = results.into_iter().zip(records);
        let all = known.into_iter().map(|it| it.or_else(|| fresh.next()));
        all.flatten().unzip()
    }
}

/// A cache decides no result, so it is no part of the settings that hold it.
impl Hash for Cache {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}

impl Store {
    fn packs(&self) -> MutexGuard<'_, HashMap<u128, Pack>> {
        self.packs.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn read(&self, key: u128) -> Pack {
        let bytes = self.folder.as_ref().and_then(|it| it.read(key));
        bytes.and_then(|it| Pack::decode(&it)).unwrap_or_default()
    }
}

impl Drop for Store {
    fn drop(&mut self) {
        let Some(folder) = &self.folder else { return };
        let packs = self.packs.get_mut().unwrap_or_else(PoisonError::into_inner);
        for (&key, pack) in packs.iter_mut().filter(|(_, pack)| pack.has_news) {
            if let Some(bytes) = pack.encode() {
                let _ = folder.write(key, &bytes);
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
