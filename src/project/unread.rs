//! What an audit passed over without fault. Reports show it; no gate fails on it.

use std::collections::{BTreeMap, BTreeSet};

use super::Project;
use crate::base::naming;
use crate::lang;
use crate::lang::ir::Module;

const SOURCE_FOLDERS: [&str; 4] = ["src", "lib", "dist", "build"];
const HELPER_WORDS: [&str; 4] = ["helper", "helpers", "support", "conftest"];

/// Every path is relative to the current folder, with `/`.
#[derive(Clone, Debug, Default)]
pub struct Unread {
    /// By specifier, the files with an import that looks like the project's own and leads nowhere.
    pub imports: BTreeMap<String, BTreeSet<String>>,
    /// Files of tests that the project's own settings keep from running, in path order.
    pub left_out: Vec<LeftOut>,
    /// By language, the number of test files in a language that cannot be audited.
    pub languages: BTreeMap<&'static str, usize>,
}

#[derive(Clone, Debug)]
pub struct LeftOut {
    pub path: String,
    /// At least one.
    pub tests: usize,
    /// The file of settings that leaves it out.
    pub settings: String,
}

impl Project<'_> {
    /// Whether test-side code may lie behind an import that leads nowhere. One that leads into the
    /// sources is the code under test, so a lone file still shows its smoke tests.
    pub fn may_hide_helper(&self, from: &Module, specifier: &str) -> bool {
        let decide = || {
            let mut helpers = naming::words(specifier).map(|it| HELPER_WORDS.contains(&&*it));
            let mut parts = specifier.split(['/', '.']);
            match lang::of(from.language).looks_own(&self.layout, from, specifier) {
                true => helpers.any(|it| it) || !parts.any(|it| SOURCE_FOLDERS.contains(&it)),
                false => helpers.next() == Some(true),
            }
        };
        let question = format!("helper behind {specifier}");
        *self.layout.remembered(&from.source.path, &question, decide)
    }
}
