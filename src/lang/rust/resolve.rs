//! How Rust code lies in files: Cargo's targets, their modules, and the crates that they use.

mod cargo;
mod cfg;
mod harness;
mod modules;

use std::path::{Path, PathBuf};

use super::Rust;
use crate::lang::ir::Module;
use crate::lang::layout::{Exclusion, Layout};
use crate::lang::packaging::{Candidate, OptOut, Packaging, Readers, identifiers};
use crate::lang::vocabulary::{Role, RunnerRole};
use harness::Harness;

const MANIFEST: &str = "Cargo.toml";

impl Packaging for Rust {
    fn manifests(&self) -> &'static [&'static str] {
        &[MANIFEST]
    }

    fn test_folders(&self) -> &'static [&'static str] {
        &["benches"]
    }

    fn built_folders(&self) -> &'static [(&'static str, &'static [&'static str])] {
        &[("target", &[MANIFEST])]
    }

    fn shares_test_files(&self) -> bool {
        true
    }

    fn is_test_file(&self, name: &str) -> bool {
        name == "tests.rs"
    }

    fn may_hold_tests<'p>(&self, _: &'p Path, _: &dyn Fn() -> &'p Path) -> bool {
        true
    }

    /// Cargo compiles only what a target declares.
    fn exclusion(&self, layout: &Layout, path: &Path) -> Option<Exclusion> {
        let package = cargo::package(layout, path)?;
        let compiled = modules::compiled(layout, package)?;
        let is_unused = |part: &&Path| !compiled.iter().any(|file| file.starts_with(part));
        let parts = path
            .ancestors()
            .take_while(|it| *it != package && !compiled.contains(path));
        let part = parts.take_while(is_unused).last()?.to_owned();
        let settings = package.join(MANIFEST);
        Some(Exclusion { settings, part })
    }

    fn opt_out(&self, layout: &Layout, test: &Candidate) -> Option<OptOut> {
        cfg::opt_out(layout, test)
    }

    fn collects(&self, layout: &Layout, path: &Path, role: Role, name: &str) -> Option<bool> {
        let read = || Harness::of(layout, path);
        let harness = layout.remembered(path, "own harness", read).as_ref()?;
        harness.runs(name).filter(|_| role == RunnerRole::Test)
    }

    fn package_name<'l>(&self, layout: &'l Layout, root: &Path) -> Option<&'l str> {
        layout.manifest(&root.join(MANIFEST))?["package"]["name"].as_str()
    }

    /// Only `mod name;` is an import.
    fn looks_own(&self, _: &Layout, _: &Module, _: &str) -> bool {
        true
    }

    fn resolve(&self, layout: &Layout, from: &Module, specifier: &str) -> Option<PathBuf> {
        modules::declared(layout, &from.source.path, specifier)
    }

    fn readers<'l>(&self, layout: &'l Layout, path: &Path) -> Option<Readers<'l>> {
        modules::readers(layout, path)
    }

    /// `mod cart;` and `#[path = "cart.rs"]`
    fn mentions<'t>(&self, text: &'t str) -> Vec<&'t str> {
        let declared = identifiers(text).filter(|it| it.0 == "mod");
        let declared = declared
            .filter_map(|it| identifiers(it.1.trim_start().trim_start_matches("r#")).next());
        let paths = text
            .split('"')
            .filter_map(|it| it.strip_suffix(".rs")?.rsplit('/').next());
        declared.map(|it| it.0).chain(paths).collect()
    }

    fn parent_module(&self, layout: &Layout, path: &Path) -> Option<(PathBuf, String)> {
        modules::parent(layout, path)
    }

    /// Where the crate that declares `name/mod.rs` is not known, `crate::name` is that file.
    fn submodule(&self, _: &Layout, root: &Path, name: &str) -> Option<PathBuf> {
        (root.ends_with(Path::new(name).join("mod.rs"))).then(|| root.to_owned())
    }

    fn library(&self, layout: &Layout, from: &Module, name: &str) -> Option<PathBuf> {
        cargo::library(layout, &from.source.path, name)
    }
}
