//! Audits test files: the one entry to the analysis.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use crate::base::files::Files;
use crate::base::limits;
use crate::base::options::Options;
use crate::eval::{Arenas, Machine};
use crate::lang;
use crate::lang::ir::Module;
use crate::lang::layout::{Layout, Side};
use crate::project::Project;
use crate::rules::review::Review;
use crate::rules::verdict::Audit;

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
