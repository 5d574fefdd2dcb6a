//! How a project lies on disk: its root, its manifests, and which files are test-side.

use std::path::{Path, PathBuf};

use globset::Glob;
use serde_json::Value;

use crate::base::files::Files;
use crate::base::memo::{Memo, Recorded, Seen};
use crate::base::options::Options;
use crate::base::source::decode;
use crate::base::{limits, naming};
use crate::lang;

const TEST_FOLDERS: [&str; 2] = ["test", "tests"];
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
    pub files: Recorded<'p>,
    pub options: &'p Options,
    entries: Memo<Seen>,
    projects: Memo<bool>,
    above: Memo<usize>,
    sides: Memo<Side>,
    manifests: Memo<Option<Value>>,
    matching: Memo<Vec<PathBuf>>,
}

impl<'p> Layout<'p> {
    pub fn new(files: &'p dyn Files, options: &'p Options) -> Self {
        Layout {
            files: Recorded(files),
            options,
            entries: Memo::default(),
            projects: Memo::default(),
            above: Memo::default(),
            sides: Memo::default(),
            manifests: Memo::default(),
            matching: Memo::default(),
        }
    }

    fn entry(&self, path: &Path) -> Seen {
        *self.entries.get(path, || self.files.entry(path))
    }

    pub fn is_file(&self, path: &Path) -> bool {
        self.entry(path) == Seen::File
    }

    pub fn is_dir(&self, path: &Path) -> bool {
        self.entry(path) == Seen::Folder
    }

    /// A TOML or JSON file, comments allowed. One that does not parse resolves nothing.
    pub fn manifest(&self, path: &Path) -> Option<&Value> {
        let parsed = self.manifests.get(path, || {
            let text = self.files.read(path).ok().map(|bytes| decode(&bytes));
            text.and_then(|text| match path.extension()?.to_str()? {
                "toml" => toml::from_str(&text).ok(),
                _ if let Some(own) = (lang::ALL.iter())
                    .find_map(|it| it.read_manifest(path.file_name()?.to_str()?, &text)) =>
                {
                    Some(own)
                }
                _ if text.matches(['[', '{']).count() > limits::MANIFEST_BRACKETS => None,
                _ => json5::from_str(&text).ok(),
            })
        });
        parsed.as_ref()
    }

    /// The folders under `base` that a workspace pattern such as `packages/*` names.
    pub fn folders_matching(&self, base: &Path, pattern: &str) -> Vec<PathBuf> {
        let found = self.matching.named(base, pattern, || {
            let parts = pattern.split('/').filter(|part| !matches!(*part, "" | "."));
            parts.take(4).fold(vec![base.to_owned()], |folders, part| {
                let Ok(glob) = Glob::new(part).map(|glob| glob.compile_matcher()) else {
                    return Vec::new();
                };
                let entries = folders.iter().flat_map(|folder| self.files.list(folder));
                entries
                    .filter(|entry| entry.file_name().is_some_and(|name| glob.is_match(name)))
                    .collect()
            })
        });
        found.to_vec()
    }

    fn is_repository(&self, folder: &Path) -> bool {
        self.entry(&folder.join(".git")) != Seen::Missing
    }

    fn is_project(&self, folder: &Path) -> bool {
        *self.projects.get(folder, || {
            let mut manifests = lang::ALL.iter().flat_map(|language| language.manifests());
            self.is_repository(folder)
                || !self.is_test_folder(folder)
                    && manifests.any(|name| self.is_file(&folder.join(name)))
        })
    }

    /// The nearest folder with a manifest, or the repository's root.
    pub fn root<'f>(&self, path: &'f Path) -> Option<&'f Path> {
        path.ancestors()
            .find(|folder| self.is_dir(folder) && self.is_project(folder))
    }

    /// The folders that hold a file, nearest first, up to the outermost root of its repository.
    pub fn folders_above<'f>(&self, path: &'f Path) -> Vec<&'f Path> {
        let folders = path.ancestors().skip(1);
        let count = self.above.get(path.parent().unwrap_or(path), || {
            let folders: Vec<_> = folders.clone().collect();
            let first = |test: &dyn Fn(&Path) -> bool| folders.iter().position(|it| test(it));
            first(&|folder| self.is_repository(folder))
                .or_else(|| folders.iter().rposition(|folder| self.is_project(folder)))
                .or_else(|| first(&|folder| self.is_test_folder(folder)).map(|tests| tests + 1))
                .or_else(|| first(&|folder| folder == self.options.current_dir))
                .map_or(2, |outermost| outermost + 1)
        });
        folders.take(*count).collect()
    }

    /// The path from the project's root, so that the folders around a project mean nothing.
    pub fn within_project<'f>(&self, path: &'f Path) -> &'f Path {
        let root = self.root(path).or_else(|| self.folders_above(path).pop());
        root.and_then(|root| path.strip_prefix(root).ok())
            .unwrap_or(path)
    }

    pub fn is_test_folder(&self, folder: &Path) -> bool {
        let name = folder.file_name().unwrap_or_default();
        let further = lang::ALL.iter().flat_map(|it| it.test_folders());
        TEST_FOLDERS.iter().chain(further).any(|it| name == *it)
    }

    /// Whether a build tool writes this folder. Away from its manifest, `build` is an ordinary name.
    pub fn is_built(&self, folder: &Path) -> bool {
        let mut built = lang::ALL.iter().flat_map(|it| it.built_folders());
        built.any(|(name, manifests)| {
            folder.ends_with(name)
                && (manifests.iter()).any(|manifest| self.is_file(&folder.with_file_name(manifest)))
        })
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
        *self.sides.get(path, || {
            let decided = lang::of_path(path).and_then(|language| language.side(self, path));
            decided.unwrap_or_else(|| self.side_by_path(path))
        })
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
