//! How a language lays its code out in files: which hold tests, and what an import names.

pub mod conditions;
pub mod literals;

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use super::ir::{Expr, Function, Module};
use super::layout::{Exclusion, Layout, Side};
use super::lower::scanner::{is_word, word_length};
use super::vocabulary::Role;
use crate::base::source::Span;

/// Why a test does not run.
#[derive(Clone)]
pub struct OptOut {
    /// One clause about the test.
    pub cause: Cow<'static, str>,
    /// If not, it runs under some environment variable, build tag or profile, and is scored.
    pub is_certain: bool,
    /// It is skipped only on some machines, which narrows its checks and disables nothing.
    pub is_up_to_machine: bool,
    /// The mark in the test's file that says so.
    pub span: Option<Span>,
    /// A regular expression for a command that runs it all the same, such as `go test -tags slow`.
    pub request: Option<String>,
}

impl OptOut {
    pub fn certain(cause: impl Into<Cow<'static, str>>) -> Self {
        OptOut {
            cause: cause.into(),
            is_certain: true,
            is_up_to_machine: false,
            span: None,
            request: None,
        }
    }

    pub fn conditional(cause: impl Into<Cow<'static, str>>) -> Self {
        OptOut {
            is_certain: false,
            ..OptOut::certain(cause)
        }
    }

    pub fn on_some_machines() -> Self {
        OptOut {
            is_up_to_machine: true,
            ..OptOut::conditional("it is skipped on some machines")
        }
    }

    pub fn at(mut self, span: Span) -> Self {
        self.span = Some(span);
        self
    }

    /// It runs under a command in which one of `names` follows the pattern `option`.
    pub fn unless_given<'n>(
        mut self,
        option: &str,
        names: impl IntoIterator<Item = &'n str>,
    ) -> Self {
        let names: Vec<_> = names
            .into_iter()
            .filter(|it| !it.is_empty())
            .map(regex::escape)
            .collect();
        self.request =
            (!names.is_empty()).then(|| format!(r"{option}({})([^\w:-]|$)", names.join("|")));
        self
    }

    /// The first of those that keep a test from running most often.
    pub fn strongest(all: impl IntoIterator<Item = Option<OptOut>>) -> Option<OptOut> {
        all.into_iter()
            .flatten()
            .min_by_key(|it| (!it.is_certain, it.is_up_to_machine))
    }
}

/// A test, as a runner's settings choose among them.
pub struct Candidate<'c> {
    pub file: &'c Module,
    /// None for a test that a call declares.
    pub function: Option<&'c Function>,
    /// Its classes or suites, outermost first, and then its own name.
    pub names: &'c [&'c str],
    /// Its decorators, and those of its class and its file.
    pub marks: &'c [&'c Expr],
}

/// The files on whose behalf one file may be read, with no other between them.
#[derive(Default)]
pub struct Readers<'l> {
    /// Those whose [`Packaging::mentions`] hold one of these.
    pub names: Vec<String>,
    /// A file of settings that mentions such a name may give it another.
    pub may_have_alias: bool,
    /// Those that need not name it.
    pub files: &'l [PathBuf],
}

/// The words of a text, each with all that follows it.
pub fn identifiers(text: &str) -> impl Iterator<Item = (&str, &str)> {
    let mut rest = text;
    std::iter::from_fn(move || {
        rest = &rest[rest.bytes().position(is_word)?..];
        let word;
        (word, rest) = rest.split_at(word_length(rest));
        Some((word, rest))
    })
}

/// The last name of each path that a text may hold between quotes.
pub fn quoted_names(text: &str) -> impl Iterator<Item = &str> {
    let pieces = text.split(['"', '\'', '`']);
    pieces.filter_map(|it| it.trim_end_matches('/').rsplit('/').next())
}

pub fn stem(path: &Path) -> Option<&str> {
    path.file_stem()?.to_str()
}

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

    /// Whether the project's runner looks for tests in a folder that is hidden or holds a build.
    fn searches(&self, _layout: &Layout, _folder: &Path) -> bool {
        false
    }

    /// The setting that keeps a file of tests from being run. Doubt leaves nothing out.
    fn exclusion(&self, _layout: &Layout, _path: &Path) -> Option<Exclusion> {
        None
    }

    /// The setting, or the code in other files, that keeps one test from running.
    fn opt_out(&self, _layout: &Layout, _test: &Candidate) -> Option<OptOut> {
        None
    }

    /// Whether a class that is run inherits the tests of this one, though not its skip.
    fn has_running_heir(&self, _layout: &Layout, _path: &Path, _class: &str) -> bool {
        false
    }

    /// Whether a definition of this name in `path` is a [`Role::Runner(RunnerRole::Test)`] or a [`Role::Runner(RunnerRole::Suite)`], where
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

    /// None if it may be read on behalf of any file. It must allow for every way in which this
    /// trait comes to a file, or `--since` passes over a test that a change concerns.
    fn readers<'l>(&self, layout: &'l Layout, path: &Path) -> Option<Readers<'l>>;

    /// The parts of a text that may name another file, and any number of others.
    fn mentions<'t>(&self, text: &'t str) -> Vec<&'t str>;

    /// Whether any other file of tests may decide whether those in this one run.
    fn reads_all_tests(&self, _layout: &Layout, _path: &Path, _text: &str) -> bool {
        false
    }

    /// As `resolve`, for a file of settings. Those are still being read, so it cannot ask them.
    fn resolve_in_settings(
        &self,
        layout: &Layout,
        from: &Module,
        specifier: &str,
    ) -> Option<PathBuf> {
        self.resolve(layout, from, specifier)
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
    fn library(&self, _layout: &Layout, _from: &Module, _name: &str) -> Option<PathBuf> {
        None
    }
}
