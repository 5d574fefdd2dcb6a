//! Pairs the tests that a runner reports with those that the audit found.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use super::runners::TestId;
use super::scratch::Scratch;
use crate::base::files::{display_path, normalise};
use crate::rules::bugs::outcome::TestRun;
use crate::rules::verdict::Verdict;

pub struct Names<'n> {
    scratch: &'n Scratch,
    current_dir: &'n Path,
    pub tests: &'n [Verdict],
    /// By the last word of the name: the test's place, its file and the words of its name.
    by_word: FxHashMap<String, Vec<(usize, PathBuf, Vec<String>)>>,
}

/// `TestCart::test_total[3]` and `cart > total` are both spelt as words.
fn words(name: &str) -> Vec<String> {
    let name = name
        .split_once('[')
        .filter(|it| name.ends_with(']') && !it.0.contains(' '))
        .map_or(name, |it| it.0);
    name.replace("::", " ")
        .split_whitespace()
        .map(str::to_owned)
        .collect()
}

impl<'n> Names<'n> {
    pub fn new(scratch: &'n Scratch, current_dir: &'n Path, tests: &'n [Verdict]) -> Self {
        let mut by_word: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for (at, test) in tests.iter().enumerate() {
            let (file, words) = (
                normalise(&current_dir.join(&test.place.path)),
                words(&test.name),
            );
            // Go runs a subtest only with its parent.
            let keys: std::collections::BTreeSet<_> = words
                .first()
                .into_iter()
                .chain(words.last())
                .cloned()
                .collect();
            keys.into_iter().for_each(|key| {
                by_word
                    .entry(key)
                    .or_default()
                    .push((at, file.clone(), words.clone()))
            });
        }
        Names {
            scratch,
            current_dir,
            tests,
            by_word,
        }
    }

    /// The audit's tests that a runner's test is or holds, and whether it is just the one.
    pub fn audited(&self, test: &TestId) -> (Vec<usize>, bool) {
        let (place, own) = (self.scratch.original(&test.file), words(&test.name));
        let namesakes = || {
            own.last()
                .and_then(|it| self.by_word.get(it))
                .into_iter()
                .flatten()
        };
        let is_here = |file: &Path| file == place || file.parent() == Some(&place);
        // Cargo names a test by its modules, of which the audit knows only those inside its file.
        let is_module = |file: &Path, name: &[String]| {
            let module = file.with_extension("");
            let module = if module.ends_with("mod") {
                module.parent().unwrap_or(&module)
            } else {
                &module
            };
            own.strip_suffix(name)
                .and_then(<[_]>::last)
                .is_some_and(|it| module.ends_with(it))
                && place.parent().is_some_and(|it| file.starts_with(it))
        };
        if let Some(same) = namesakes()
            .find(|(_, file, name)| is_here(file) && *name == own || is_module(file, name))
        {
            return (vec![same.0], true);
        }
        (
            namesakes()
                .filter(|(_, file, name)| is_here(file) && name.starts_with(&own))
                .map(|it| it.0)
                .collect(),
            false,
        )
    }

    pub fn shown(&self, test: &TestId) -> TestRun {
        let (found, is_same) = self.audited(test);
        let found = found.first().map(|&it| &self.tests[it]);
        let path = || match test.file.as_os_str().is_empty() {
            true => String::new(),
            false => display_path(&self.scratch.original(&test.file), self.current_dir),
        };
        TestRun {
            path: found.map_or_else(path, |it| it.place.path.clone()),
            line: found.map_or(1, |it| it.place.line),
            name: found
                .filter(|_| is_same)
                .map_or(&test.name, |it| &it.name)
                .clone(),
        }
    }
}
