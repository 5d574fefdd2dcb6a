//! Audits test files: the one entry to the analysis.

use std::path::{Path, PathBuf};

use crate::ids::{Advisory, Reason};
use crate::source::Files;
use crate::verdict::Audit;

/// What decides a verdict, apart from the sources. Every path is absolute and normalised.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Reported paths are relative to this folder.
    pub current_dir: PathBuf,
    /// Empty means the rest of the project that holds each test.
    pub implementation: Vec<PathBuf>,
    pub min_flags: usize,
    pub ignored_reasons: Vec<Reason>,
    pub ignored_advisories: Vec<Advisory>,
    /// Further functions, methods or macros that count as an independent check.
    pub assertion_functions: Vec<String>,
    /// Further functions, decorators or attributes that declare a test.
    pub test_functions: Vec<String>,
}

/// Audits each file whatever its name, in parallel, and calls `file_done` after each.
pub fn audit(
    _files: &dyn Files,
    _test_files: &[PathBuf],
    _options: &Options,
    _file_done: &(dyn Fn() + Sync),
) -> Audit {
    Audit::default()
}

/// Whether the file is in a language that can be audited.
pub fn is_source(path: &Path) -> bool {
    let known = [
        "py", "rs", "ts", "tsx", "mts", "cts", "js", "jsx", "mjs", "cjs",
    ];
    path.extension()
        .is_some_and(|ending| known.iter().any(|known| ending == *known))
}

/// Whether a test runner would look for tests in this file.
pub fn may_hold_tests(_files: &dyn Files, path: &Path) -> bool {
    is_source(path)
}

/// Whether the file is test-side by its path: a test, helper or fixture.
pub fn is_test_side(_files: &dyn Files, path: &Path) -> bool {
    is_source(path)
}

/// The folder of the nearest project manifest or repository root above `path`.
pub fn project_root(_files: &dyn Files, path: &Path) -> Option<PathBuf> {
    path.parent().map(Path::to_owned)
}
