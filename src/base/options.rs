//! The settings on which a verdict depends.

use std::path::PathBuf;

use super::cache::Cache;
use super::ids::{Advisory, LanguageId, Reason};

/// What decides a verdict, apart from the sources. Every path is absolute and normalised.
#[derive(Clone, Default, Hash)]
pub struct Options {
    /// Reported paths are relative to this folder.
    pub current_dir: PathBuf,
    /// Holds what earlier runs found under the same options.
    pub cache: Cache,
    /// Empty means the rest of the project that holds each test.
    pub implementation: Vec<PathBuf>,
    pub min_flags: usize,
    pub ignored_reasons: Vec<Reason>,
    pub ignored_advisories: Vec<Advisory>,
    /// Further functions, methods or macros that count as an independent check.
    pub assertion_functions: Vec<String>,
    /// Further functions, decorators or attributes that declare a test.
    pub test_functions: Vec<String>,
    /// The project's own vocabulary, which comes before the built-in one.
    pub queries: Vec<Queries>,
}

/// The checked text of one `.scm` file.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Queries {
    /// None means every language.
    pub language: Option<LanguageId>,
    pub text: String,
}
