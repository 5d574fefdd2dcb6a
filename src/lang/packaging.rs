//! How a language lays its code out in files: which hold tests, and what an import names.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::ir::Module;
use super::layout::{Layout, Side};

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
