//! Remembers a small answer for each path.

use std::ffi::OsString;
use std::path::Path;
use std::sync::{PoisonError, RwLock};

use rustc_hash::FxHashMap;

/// Keyed by the path's bytes: hashing a `Path` parses it, which costs more than the look-up.
pub struct Memo<T>(RwLock<FxHashMap<OsString, T>>);

impl<T> Default for Memo<T> {
    fn default() -> Self {
        Memo(RwLock::default())
    }
}

impl<T: Copy> Memo<T> {
    pub fn get(&self, path: &Path, work_out: impl FnOnce() -> T) -> T {
        let known = self
            .0
            .read()
            .unwrap_or_else(PoisonError::into_inner)
            .get(path.as_os_str())
            .copied();
        known.unwrap_or_else(|| {
            let answer = work_out();
            self.0
                .write()
                .unwrap_or_else(PoisonError::into_inner)
                .insert(path.into(), answer);
            answer
        })
    }
}
