//! What an audit passed over without fault. Reports show it; no gate fails on it.

use std::collections::{BTreeMap, BTreeSet};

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
