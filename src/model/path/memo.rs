//! What is the same on the paths to all the checks of a test, of which there may be thousands.

use std::cell::{OnceCell, RefCell};
use std::hash::Hash;

use rustc_hash::FxHashMap;

use super::Outcome;
use super::footprint::TracedCalls;
use super::sharing::PrivateData;
use crate::eval::value::Site;

/// A run is known by the address of its trace.
#[derive(Default)]
pub struct PathMemo<'a> {
    pub(super) traced: OnceCell<TracedCalls<'a>>,
    pub(super) wait: OnceCell<Option<Site<'a>>>,
    /// Also by whether the project is out of the check's reach, and whether it asks for a type.
    pub(super) names: Answers<(usize, bool, bool), Outcome<'a, ()>>,
    /// The place of a call in the trace.
    pub(super) unknown_callee: Answers<usize, Option<usize>>,
    pub(super) shared_folder: Answers<usize, Option<Site<'a>>>,
    pub(super) private_data: Answers<usize, PrivateData>,
}

pub(super) struct Answers<K, T>(RefCell<FxHashMap<K, T>>);

impl<K, T> Default for Answers<K, T> {
    fn default() -> Self {
        Answers(RefCell::default())
    }
}

impl<K: Eq + Hash, T: Clone> Answers<K, T> {
    pub fn get(&self, key: K, work_out: impl FnOnce() -> T) -> T {
        (self.0.borrow_mut().entry(key).or_insert_with(work_out)).clone()
    }
}
