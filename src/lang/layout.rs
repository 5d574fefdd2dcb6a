//! How a project lies on disk: its root, its manifests, and which files are test-side.

mod folders;
mod settings;
mod unsupported;

use std::any::Any;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::Value;

use crate::base::files::Files;
use crate::base::folders::Folders;
use crate::base::memo::{Memo, Recorded, Seen};
use crate::base::naming;
use crate::base::options::Options;
use crate::base::source::decode;
use crate::lang;
pub use settings::is_configuration;
pub(super) use settings::{owned_strings, strings, with_deep_stack};
pub use unsupported::unsupported_language;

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

/// Why the tests in a file are not run.
pub struct Exclusion {
    /// The file of settings that says so.
    pub settings: PathBuf,
    /// The file, or the outermost folder around it, that is left out.
    pub part: PathBuf,
}

pub struct Layout<'p> {
    pub files: Recorded<'p>,
    pub options: &'p Options,
    pub folders: Arc<Folders>,
    entries: Memo<Seen>,
    projects: Memo<bool>,
    roots: Memo<Option<usize>>,
    above: Memo<usize>,
    sides: Memo<Side>,
    manifests: Memo<Option<Value>>,
    matching: Memo<Vec<PathBuf>>,
    others: Memo<Box<dyn Any + Send + Sync>>,
}

impl<'p> Layout<'p> {
    pub fn new(files: &'p dyn Files, options: &'p Options) -> Self {
        Layout {
            files: Recorded(files),
            options,
            folders: Arc::default(),
            entries: Memo::default(),
            projects: Memo::default(),
            roots: Memo::default(),
            above: Memo::default(),
            sides: Memo::default(),
            manifests: Memo::default(),
            matching: Memo::default(),
            others: Memo::default(),
        }
    }

    /// One of the same files that lists no folder again.
    pub fn with_options(&self, options: &'p Options) -> Self {
        Layout {
            folders: self.folders.clone(),
            ..Layout::new(self.files.0, options)
        }
    }

    fn entry(&self, path: &Path) -> Seen {
        *self
            .entries
            .get(path, || self.files.entry(path, &self.folders))
    }

    pub fn is_file(&self, path: &Path) -> bool {
        self.entry(path) == Seen::File
    }

    pub fn is_dir(&self, path: &Path) -> bool {
        self.entry(path) == Seen::Folder
    }

    pub fn text(&self, path: &Path) -> Option<String> {
        let bytes = self.is_file(path).then(|| self.files.read(path).ok())??;
        Some(decode(&bytes))
    }

    /// A file of TOML, YAML, INI or JSON, comments allowed. One that does not parse says nothing.
    pub fn manifest(&self, path: &Path) -> Option<&Value> {
        let parse = || settings::parse(path, &self.text(path)?);
        self.manifests.get(path, parse).as_ref()
    }

    /// The answer to a question about a path, worked out once. A question has one type of answer.
    pub fn remembered<T: Any + Send + Sync>(
        &self,
        path: &Path,
        question: &str,
        work_out: impl FnOnce() -> T,
    ) -> &T {
        let answer = self.others.named(path, question, || Box::new(work_out()));
        answer.downcast_ref().expect("a question has one type")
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
        let is_root = |folder: &Path| self.is_dir(folder) && self.is_project(folder);
        if is_root(path) {
            return Some(path);
        }
        let folder = path.parent()?;
        let level = self
            .roots
            .get(folder, || folder.ancestors().position(is_root));
        folder.ancestors().nth((*level)?)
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

    /// The last of those folders, for a file or for what a folder holds.
    pub fn outermost(&self, path: &Path) -> Option<PathBuf> {
        let inside = if self.is_dir(path) {
            &path.join("_")
        } else {
            path
        };
        self.folders_above(inside).pop().map(Path::to_owned)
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

    /// Whether the project's runner, with the project's settings, would look for tests in this file.
    pub fn may_hold_tests(&self, path: &Path) -> bool {
        self.is_like_tests(path) && self.exclusion(path).is_none()
    }

    /// Whether a runner's defaults or the project's settings take this for a file of tests.
    pub fn is_like_tests(&self, path: &Path) -> bool {
        lang::of_path(path).is_some_and(|language| {
            language.may_hold_tests(path, &|| self.within_project(path))
                || *self.remembered(path, "included", || language.is_included(self, path))
        })
    }

    /// What keeps a file that is like tests from being run.
    pub fn exclusion(&self, path: &Path) -> Option<&Exclusion> {
        let find = || lang::of_path(path)?.exclusion(self, path);
        self.remembered(path, "exclusion", find).as_ref()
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

    pub(super) fn side_by_path(&self, path: &Path) -> Side {
        let inside = self.within_project(path);
        let name = inside.file_name().unwrap_or_default().to_string_lossy();
        let named = &self.options.implementation;
        let has_tests_name =
            lang::of_path(path).is_some_and(|language| language.is_test_file(&name));
        let test_folders = || {
            inside
                .ancestors()
                .skip(1)
                .filter(|it| self.is_test_folder(it))
        };
        if let Some(folder) = test_folders().next().filter(|_| !has_tests_name) {
            // `spec` holds tests in JavaScript, but may be any package in Go.
            let own = lang::of_path(path).map_or(&[][..], |it| it.test_folders());
            let is_own = |it: &Path| {
                TEST_FOLDERS
                    .iter()
                    .chain(own)
                    .any(|name| it.ends_with(name))
            };
            if !test_folders().any(is_own) {
                return Side::Kit;
            }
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
        let is_kit = has_kit_word(&inside.to_string_lossy()) || self.is_in_kit_package(path);
        let is_elsewhere = !named.is_empty() && !named.iter().any(|root| path.starts_with(root));
        match (has_tests_name, is_kit || is_elsewhere) {
            (true, _) => Side::Test,
            (false, true) => Side::Kit,
            (false, false) => Side::Implementation,
        }
    }

    /// Whether the file is in a package such as `test-utils`, beside the packages that it serves.
    fn is_in_kit_package(&self, path: &Path) -> bool {
        let outermost = self.folders_above(path).pop();
        let package = self.root(path).filter(|root| Some(*root) != outermost);
        package
            .zip(lang::of_path(path))
            .is_some_and(|(root, language)| {
                let folder = root.file_name().and_then(|name| name.to_str());
                // The scope in `@testing-library/dom` is its maker's name.
                let name = language.package_name(self, root);
                let name = name.and_then(|name| name.rsplit('/').next());
                folder.into_iter().chain(name).any(has_kit_word)
            })
    }

    /// Whether a file is of another package than a test, and that package lies among tests.
    pub fn is_in_harness_of(&self, test: &Path, path: &Path) -> bool {
        let package = self.root(path).filter(|it| !test.starts_with(it));
        let mut above = package.map_or(Vec::new(), |it| self.folders_above(it));
        above.pop();
        (above.iter()).any(|it| TEST_FOLDERS.iter().any(|name| it.ends_with(name)))
    }

    fn is_in_test_folder(&self, path: &Path) -> bool {
        self.within_project(path)
            .ancestors()
            .any(|folder| self.is_test_folder(folder))
    }
}

fn has_kit_word(name: &str) -> bool {
    naming::words(name).any(|word| KIT_WORDS.contains(&word.as_str()))
}
