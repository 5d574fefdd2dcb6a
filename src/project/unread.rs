//! What an audit passed over without fault. Reports show it; no gate fails on it.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::Project;
use crate::base::naming;
use crate::lang;
use crate::lang::ir::{Expr, Kind, Module};

const SOURCE_FOLDERS: [&str; 4] = ["src", "lib", "dist", "build"];
const HELPER_WORDS: [&str; 4] = ["helper", "helpers", "support", "conftest"];

/// Every path is relative to the current folder, with `/`.
/// What is of the whole run is not cached with a file.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Unread {
    /// By specifier, the files with an import that looks like the project's own and leads nowhere.
    #[serde(skip)]
    pub imports: BTreeMap<String, BTreeSet<String>>,
    /// Files of tests that the project's own settings keep from running, in path order.
    #[serde(skip)]
    pub left_out: Vec<LeftOut>,
    /// Files that seem to declare tests in a way that is not known.
    pub unrecognised: Vec<String>,
    /// By language, the number of test files in a language that cannot be audited.
    #[serde(skip)]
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

/// `new RuleTester().run("no-var", ..)` or `scenarios("cart.feature")`, at the top of a file.
pub fn may_declare_tests(file: &Module) -> bool {
    let name = file.source.path.file_name().unwrap_or_default();
    let is_titled = |it: &Expr| {
        matches!(it.kind, Kind::Discard(_)) && it.any(|part| matches!(&part.kind, Kind::Call(call) if call.arguments.iter().any(|it| matches!(it.value.kind, Kind::Text(_)))))
    };
    lang::of(file.language).is_test_file(&name.to_string_lossy())
        && file.root.statements.iter().any(is_titled)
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
