//! Audits test files: the one entry to the analysis.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use crate::ids::{Advisory, Reason};
use crate::ir::Module;
use crate::project::{Layout, Project, Side};
use crate::review::Review;
use crate::source::Files;
use crate::trace::{Arenas, Machine};
use crate::verdict::Audit;
use crate::{lang, limits};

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
    files: &dyn Files,
    test_files: &[PathBuf],
    options: &Options,
    file_done: &(dyn Fn() + Sync),
) -> Audit {
    let project = Project::new(Layout::new(files, options));
    let mut audit = Audit::default();
    for mut part in for_each_file(&project, test_files, file_done, |machine| {
        Review::new(machine).verdicts(machine)
    }) {
        audit.tests.append(&mut part.tests);
        audit.warnings.append(&mut part.warnings);
    }
    audit.tests.sort_by(|one, other| {
        (&one.place.path, one.place.line).cmp(&(&other.place.path, other.place.line))
    });
    audit.warnings.extend(project.take_refusals());
    audit.warnings.sort();
    audit.warnings.dedup();
    audit
}

/// Runs `work` on each test file that can be read, and keeps the order of the files.
pub fn for_each_file<R: Send>(
    project: &Project,
    test_files: &[PathBuf],
    file_done: &(dyn Fn() + Sync),
    work: impl Fn(&mut Machine) -> R + Sync,
) -> Vec<R> {
    let one_file = |path: &PathBuf| {
        let trace = |module: &Module| work(&mut Machine::new(project, module, &Arenas::default()));
        let result = catch_unwind(AssertUnwindSafe(|| with_test_module(project, path, trace)));
        file_done();
        result.unwrap_or_else(|_| {
            project.refuse(
                path,
                "mirror-audit failed on it, which is a bug worth reporting",
            );
            None
        })
    };
    let all_files = || {
        test_files
            .par_iter()
            .with_max_len(1)
            .filter_map(one_file)
            .collect()
    };
    match rayon::ThreadPoolBuilder::new()
        .stack_size(limits::STACK_BYTES)
        .build()
    {
        Ok(pool) => pool.install(all_files),
        Err(error) => {
            test_files.iter().for_each(|path| {
                project.refuse(path, &format!("no thread could be started: {error}"))
            });
            Vec::new()
        }
    }
}

/// A file of nothing but tests is dropped once it is audited; one that is also implementation is kept.
fn with_test_module<R>(
    project: &Project,
    path: &Path,
    work: impl FnOnce(&Module) -> R,
) -> Option<R> {
    let source = project.read(path)?;
    let language = lang::of_path(path).filter(|language| language.is_statically_typed());
    match language {
        Some(language)
            if language.holds_no_test(&source.text) && project.layout.side(path) != Side::Test =>
        {
            None
        }
        Some(_) => project.module(path).map(work),
        None => project.lower(source).as_ref().map(work),
    }
}

/// Whether the file is in a language that can be audited.
pub fn is_source(path: &Path) -> bool {
    lang::of_path(path).is_some()
}

/// Whether a test runner would look for tests in this file.
pub fn may_hold_tests(files: &dyn Files, path: &Path) -> bool {
    Layout::new(files, &Options::default()).may_hold_tests(path)
}

/// The folder of the nearest project manifest or repository root above `path`.
pub fn project_root(files: &dyn Files, path: &Path) -> Option<PathBuf> {
    Layout::new(files, &Options::default())
        .root(path)
        .map(Path::to_owned)
}
