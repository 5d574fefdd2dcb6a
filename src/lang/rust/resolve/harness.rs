//! Which functions a `[[test]]` with `harness = false` runs.

use std::path::Path;

use rustc_hash::FxHashMap;

use super::cargo;
use crate::lang::layout::Layout;

/// By name, whether a function is run, where that differs from what its attributes say.
pub struct Harness(FxHashMap<String, bool>);

impl Harness {
    pub fn of(layout: &Layout, path: &Path) -> Option<Self> {
        let text = cargo::has_own_harness(layout, path).then(|| layout.text(path))??;
        // Beside a `main`, a `#[test]` is not even compiled, unless the harness brings its own.
        let is_plain = text.contains("fn main(") && !text.contains("::test;");
        let marked = text.split("#[test]").skip(1).filter(|_| is_plain);
        let unused = marked.filter_map(|it| it.split_once("fn ")?.1.split('(').next());
        // `datatest_stable::harness!` names the functions that it runs on each file.
        let lists = text.split("harness!").skip(1);
        let lists = lists.filter_map(|rest| rest.split(';').next()?.split("\n}").next());
        let listed = lists.flat_map(|it| it.split(|it: char| !it.is_alphanumeric() && it != '_'));
        let run = listed.chain(["main"]).map(|name| (name, true));
        let names = unused.map(|name| (name, false)).chain(run);
        Some(Harness(
            names.map(|(name, runs)| (name.to_owned(), runs)).collect(),
        ))
    }

    pub fn runs(&self, name: &str) -> Option<bool> {
        self.0.get(name).copied()
    }
}
