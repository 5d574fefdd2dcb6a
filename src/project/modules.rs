//! Keeps lowered modules, so that a text is lowered once however many projects read it.
//!
//! A comparison reads two revisions in several steps, and nearly every file is the same in all.

use std::cmp::Reverse;
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::{xxh3_64_with_seed, xxh3_128_with_seed};

use crate::base::source::Source;
use crate::lang::ir::Module;

/// The [weight](Module::weight) that is kept from one batch of files to the next.
const KEPT_WEIGHT: usize = 3 << 20;
/// Of test files that are kept for a second audit.
const KEPT_TEST_BYTES: usize = 3 << 20;

/// What a module is lowered for. One text has a module for each.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    Outline,
    Helper,
    /// Its own audit, which a plain run does once.
    Audit,
}

/// The projects that share one must show paths from the same folder.
#[derive(Default)]
pub struct Modules {
    keeps_tests: bool,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// By a digest of the path, the text and the purpose.
    held: FxHashMap<u128, Held>,
    /// Those that no batch lets go.
    pinned: FxHashMap<u128, Held>,
    test_bytes: usize,
    batch: u32,
}

struct Held {
    module: Arc<Module>,
    /// The last batch that asked for it, and how many did.
    uses: (u32, u32),
}

impl Modules {
    /// For a run that may audit a file more than once.
    pub fn keeping_tests() -> Arc<Self> {
        Arc::new(Modules {
            keeps_tests: true,
            ..Modules::default()
        })
    }

    pub(super) fn get(
        &self,
        source: Source,
        purpose: Purpose,
        lower: impl FnOnce(Source) -> Option<Module>,
    ) -> Option<Arc<Module>> {
        if purpose == Purpose::Audit && !self.keeps_tests {
            return lower(source).map(Arc::new);
        }
        let seed = xxh3_64_with_seed(source.path.as_os_str().as_encoded_bytes(), purpose as u64);
        let key = xxh3_128_with_seed(source.text.as_bytes(), seed);
        if let Some(pinned) = self.state().pinned.get(&key) {
            return Some(pinned.module.clone());
        }
        let known = self.state().held.get(&key).map(|it| it.module.clone());
        let module = known.or_else(|| lower(source).map(Arc::new))?;
        let mut state = self.state();
        if purpose == Purpose::Audit {
            state.test_bytes += module.source.text.len();
        }
        if purpose != Purpose::Audit || state.test_bytes < KEPT_TEST_BYTES {
            let (batch, module) = (state.batch, module.clone());
            let held = state.held.entry(key).or_insert(Held {
                module,
                uses: (0, 0),
            });
            held.uses = (batch, held.uses.1 + 1);
        }
        Some(module)
    }

    /// Keeps what is lowered by now for the whole run.
    pub fn pin(&self) {
        let mut state = self.state();
        state.pinned = std::mem::take(&mut state.held);
    }

    /// Lets go of those that were used least, until the rest is light enough.
    pub(super) fn end_batch(&self) {
        let mut state = self.state();
        state.batch += 1;
        let mut all = Vec::from_iter(state.held.drain());
        all.sort_unstable_by_key(|(key, it)| (Reverse(it.uses), *key));
        let mut weight = 0;
        state.held.extend(all.into_iter().take_while(|(_, it)| {
            weight += it.module.weight.load(Ordering::Relaxed);
            weight <= KEPT_WEIGHT
        }));
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
