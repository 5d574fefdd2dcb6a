//! Keeps lowered modules, so that a text is lowered once however many projects read it.
//!
//! A comparison reads two revisions in several steps, and nearly every file is the same in all.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::{xxh3_64_with_seed, xxh3_128_with_seed};

use crate::base::source::Source;
use crate::lang::ir::Module;

/// Of source text. Its bodies and summaries take some twenty times as much.
pub(super) const HELD_BYTES: usize = 6 << 20;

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
    alive: FxHashMap<u128, Weak<Module>>,
    held: FxHashMap<u128, Arc<Module>>,
    held_bytes: usize,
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
        let known = self.state().alive.get(&key).and_then(Weak::upgrade);
        let module = known.or_else(|| lower(source).map(Arc::new))?;
        let mut state = self.state();
        state.alive.insert(key, Arc::downgrade(&module));
        let has_room = purpose != Purpose::Audit || state.held_bytes < HELD_BYTES / 2;
        if has_room && state.held.insert(key, module.clone()).is_none() {
            state.held_bytes += module.source.text.len();
        }
        Some(module)
    }

    pub(super) fn held_bytes(&self) -> usize {
        self.state().held_bytes
    }

    /// Hands over all that it holds. Until that is dropped, a module that is asked for comes back.
    pub(super) fn release(&self) -> Vec<Arc<Module>> {
        let mut state = self.state();
        state.held_bytes = 0;
        state.held.drain().map(|it| it.1).collect()
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
