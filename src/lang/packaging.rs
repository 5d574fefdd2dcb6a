//! How a language lays its code out in files: which hold tests, and what an import names.

pub mod literals;

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::ir::Module;
use super::layout::{Exclusion, Layout, Side};
use super::vocabulary::Role;

pub trait Packaging {
    /// The files that make their folder the root of a project.
    fn manifests(&self) -> &'static [&'static str] {
        &[]
    }

    /// Folders of test-side code, besides `test` and `tests`. They count in every language.
    fn test_folders(&self) -> &'static [&'static str] {
        &[]
    }

    /// Folders of built output, each with the manifests beside which it is that.
    fn built_folders(&self) -> &'static [(&'static str, &'static [&'static str])] {
        &[]
    }

    /// Whose code a file is, where the language knows better than the words in its path.
    fn side(&self, _layout: &Layout, _path: &Path) -> Option<Side> {
        None
    }

    /// Whether a file of tests is also a module that other files see, so that it must be kept.
    fn shares_test_files(&self) -> bool {
        false
    }

    /// Whether a file with this name holds nothing but tests and their helpers.
    fn is_test_file(&self, name: &str) -> bool;

    /// Whether a runner would look for tests here. Finding the path from the project's root costs
    /// look-ups on disk.
    fn may_hold_tests<'p>(&self, path: &'p Path, within_project: &dyn Fn() -> &'p Path) -> bool;

    /// Whether the project's settings take a file for one of tests, whatever the defaults say.
    fn is_included(&self, _layout: &Layout, _path: &Path) -> bool {
        false
    }

    /// The setting that keeps a file of tests from being run. Doubt leaves nothing out.
    fn exclusion(&self, _layout: &Layout, _path: &Path) -> Option<Exclusion> {
        None
    }

    /// Whether a definition of this name in `path` is a [`Role::Test`] or a [`Role::Suite`], where
    /// the project's settings say so in place of the vocabulary.
    fn collects(&self, _layout: &Layout, _path: &Path, _role: Role, _name: &str) -> Option<bool> {
        None
    }

    /// Fixtures that the project's settings give every test in `path`.
    fn used_fixtures<'l>(&self, _layout: &'l Layout, _path: &Path) -> &'l [String] {
        &[]
    }

    /// Files that the runner runs before `path`, in order. Their hooks and globals serve its tests.
    fn setup_files(&self, _layout: &Layout, _path: &Path) -> Vec<PathBuf> {
        Vec::new()
    }

    /// What the manifest in a folder calls its package.
    fn package_name<'l>(&self, _layout: &'l Layout, _root: &Path) -> Option<&'l str> {
        None
    }

    /// Whether an import that does not resolve seems to name the project's own code.
    fn looks_own(&self, _layout: &Layout, _from: &Module, _specifier: &str) -> bool {
        false
    }

    /// The file or folder that an import in `from` names, if the project holds it.
    fn resolve(&self, layout: &Layout, from: &Module, specifier: &str) -> Option<PathBuf>;

    /// A manifest of the language's own format, which is neither TOML nor JSON.
    fn read_manifest(&self, _name: &str, _text: &str) -> Option<Value> {
        None
    }

    /// The folder and name of the package whose top-level names a file sees without an import.
    fn package<'m>(&self, _module: &'m Module) -> Option<(&'m Path, &'m str)> {
        None
    }

    /// The files that make up such a package.
    fn package_files(&self, _layout: &Layout, _folder: &Path, _name: &str) -> Vec<PathBuf> {
        Vec::new()
    }

    /// The file that stands for `name` inside a package, where files are members of folders.
    fn submodule(&self, _layout: &Layout, _package: &Path, _name: &str) -> Option<PathBuf> {
        None
    }

    /// Files whose fixtures a test in `path` may use without importing them, nearest first.
    fn fixture_files(&self, _layout: &Layout, _path: &Path) -> Vec<PathBuf> {
        Vec::new()
    }

    /// The file that declares `path` as a module, with the name that it gives it.
    fn parent_module(&self, _layout: &Layout, _path: &Path) -> Option<(PathBuf, String)> {
        None
    }

    /// The project's library that a name stands for without any import.
    fn library(&self, _layout: &Layout, _from: &Path, _name: &str) -> Option<PathBuf> {
        None
    }
}
