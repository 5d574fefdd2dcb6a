//! How a project lies on disk: its root, its manifests, and which files are test-side.

use std::path::{Path, PathBuf};

use elsa::sync::FrozenMap;
use globset::Glob;
use serde_json::Value;

use crate::base::files::Files;
use crate::base::memo::Memo;
use crate::base::options::Options;
use crate::base::source::decode;
use crate::base::{limits, naming};
use crate::lang;

const MANIFESTS: [&str; 7] = [
    "Cargo.toml",
    "package.json",
    "pyproject.toml",
    "setup.py",
    "setup.cfg",
    "pytest.ini",
    "deno.json",
];
const TEST_FOLDERS: [&str; 9] = [
    "test",
    "tests",
    "__tests__",
    "__mocks__",
    "spec",
    "specs",
    "e2e",
    "cypress",
    "benches",
];
const KIT_WORDS: [&str; 10] = [
    "test",
    "tests",
    "testing",
    "testutil",
    "testutils",
    "testkit",
    "testlib",
    "fixtures",
    "mocks",
    "assertions",
];

/// Whose code a definition is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// Followed; what it computes is the test's own data.
    Test,
    /// May be either, so it is followed for its checks and also counts as project code.
    Kit,
    /// Only read.
    Implementation,
}

pub struct Layout<'p> {
    pub files: &'p dyn Files,
    pub options: &'p Options,
    entries: Memo<Entry>,
    projects: Memo<bool>,
    sides: Memo<Side>,
    manifests: FrozenMap<PathBuf, Box<Option<Value>>>,
    matching: FrozenMap<PathBuf, Vec<PathBuf>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Entry {
    File,
    Folder,
    Missing,
}

impl<'p> Layout<'p> {
    pub fn new(files: &'p dyn Files, options: &'p Options) -> Self {
        Layout {
            files,
            options,
            entries: Memo::default(),
            projects: Memo::default(),
            sides: Memo::default(),
            manifests: FrozenMap::new(),
            matching: FrozenMap::new(),
        }
    }

    fn entry(&self, path: &Path) -> Entry {
        self.entries.get(path, || match self.files.is_file(path) {
            true => Entry::File,
            false if self.files.is_dir(path) => Entry::Folder,
            false => Entry::Missing,
        })
    }

    pub fn is_file(&self, path: &Path) -> bool {
        self.entry(path) == Entry::File
    }

    pub fn is_dir(&self, path: &Path) -> bool {
        self.entry(path) == Entry::Folder
    }

    /// A TOML or JSON file, comments allowed. One that does not parse resolves nothing.
    pub fn manifest(&self, path: &Path) -> Option<&Value> {
        let parsed = self.manifests.get(path).unwrap_or_else(|| {
            let text = self.files.read(path).ok().map(|bytes| decode(&bytes));
            let value = text.and_then(|text| match path.extension()?.to_str()? {
                "toml" => toml::from_str(&text).ok(),
                _ if text.matches(['[', '{']).count() > limits::MANIFEST_BRACKETS => None,
                _ => json5::from_str(&text).ok(),
            });
            self.manifests.insert(path.to_owned(), Box::new(value))
        });
        parsed.as_ref()
    }

    /// The folders under `base` that a workspace pattern such as `packages/*` names.
    pub fn folders_matching(&self, base: &Path, pattern: &str) -> Vec<PathBuf> {
        let key = base.join(pattern);
        let found = self.matching.get(&key).unwrap_or_else(|| {
            let parts = pattern.split('/').filter(|part| !matches!(*part, "" | "."));
            let folders = parts.take(4).fold(vec![base.to_owned()], |folders, part| {
                let Ok(glob) = Glob::new(part).map(|glob| glob.compile_matcher()) else {
                    return Vec::new();
                };
                let entries = folders.iter().flat_map(|folder| self.files.list(folder));
                entries
                    .filter(|entry| entry.file_name().is_some_and(|name| glob.is_match(name)))
                    .collect()
            });
            self.matching.insert(key, folders)
        });
        found.to_vec()
    }

    fn is_repository(&self, folder: &Path) -> bool {
        self.entry(&folder.join(".git")) != Entry::Missing
    }

    fn is_project(&self, folder: &Path) -> bool {
        self.projects.get(folder, || {
            self.is_repository(folder)
                || !self.is_test_folder(folder)
                    && MANIFESTS
                        .iter()
                        .any(|name| self.is_file(&folder.join(name)))
        })
    }

    /// The nearest folder with a manifest, or the repository's root.
    pub fn root<'f>(&self, path: &'f Path) -> Option<&'f Path> {
        path.ancestors()
            .find(|folder| self.is_dir(folder) && self.is_project(folder))
    }

    /// The folders that hold a file, nearest first, up to the outermost root of its repository.
    pub fn folders_above<'f>(&self, path: &'f Path) -> Vec<&'f Path> {
        let mut folders: Vec<_> = path.ancestors().skip(1).collect();
        let outermost = (folders.iter().position(|folder| self.is_repository(folder)))
            .or_else(|| folders.iter().rposition(|folder| self.is_project(folder)))
            .or_else(|| {
                folders
                    .iter()
                    .position(|folder| self.is_test_folder(folder))
                    .map(|tests| tests + 1)
            })
            .or_else(|| {
                folders
                    .iter()
                    .position(|folder| *folder == self.options.current_dir)
            });
        folders.truncate(outermost.map_or(2, |place| place + 1));
        folders
    }

    /// The path from the project's root, so that the folders around a project mean nothing.
    pub fn within_project<'f>(&self, path: &'f Path) -> &'f Path {
        let root = self.root(path).or_else(|| self.folders_above(path).pop());
        root.and_then(|root| path.strip_prefix(root).ok())
            .unwrap_or(path)
    }

    pub fn is_test_folder(&self, folder: &Path) -> bool {
        folder
            .file_name()
            .is_some_and(|name| TEST_FOLDERS.iter().any(|known| name == *known))
    }

    /// Whether a test runner would look for tests in this file.
    pub fn may_hold_tests(&self, path: &Path) -> bool {
        lang::of_path(path)
            .is_some_and(|language| language.may_hold_tests(path, &|| self.within_project(path)))
    }

    /// Whether this is source code that is a test, helper or fixture by its path.
    pub fn is_test_side(&self, path: &Path) -> bool {
        lang::of_path(path).is_some() && self.side(path) != Side::Implementation
    }

    pub fn side(&self, path: &Path) -> Side {
        self.sides.get(path, || self.side_by_path(path))
    }

    fn side_by_path(&self, path: &Path) -> Side {
        let inside = self.within_project(path);
        let name = inside.file_name().unwrap_or_default().to_string_lossy();
        let named = &self.options.implementation;
        let has_tests_name =
            lang::of_path(path).is_some_and(|language| language.is_test_file(&name));
        let test_folder = inside
            .ancestors()
            .skip(1)
            .find(|folder| self.is_test_folder(folder));
        if let Some(folder) = test_folder.filter(|_| !has_tests_name) {
            // A folder called `spec` or `test` may be part of what a project ships.
            let is_shipped = named.iter().any(|root| path.starts_with(root));
            let is_certain = folder.ends_with("tests")
                || folder.ends_with("__tests__")
                || folder.iter().count() == 1;
            let is_named_inside = named
                .iter()
                .any(|root| path.starts_with(root) && self.is_in_test_folder(root));
            return if is_named_inside || is_shipped && !is_certain {
                Side::Kit
            } else {
                Side::Test
            };
        }
        let is_kit =
            naming::words(&inside.to_string_lossy()).any(|word| KIT_WORDS.contains(&word.as_str()));
        let is_elsewhere = !named.is_empty() && !named.iter().any(|root| path.starts_with(root));
        match (has_tests_name, is_kit || is_elsewhere) {
            (true, _) => Side::Test,
            (false, true) => Side::Kit,
            (false, false) => Side::Implementation,
        }
    }

    fn is_in_test_folder(&self, path: &Path) -> bool {
        self.within_project(path)
            .ancestors()
            .any(|folder| self.is_test_folder(folder))
    }
}
