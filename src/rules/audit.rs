//! Audits test files: the one entry to the analysis.

use std::path::PathBuf;

use crate::base::files::Files;
use crate::base::memo::Record;
use crate::base::options::Options;
use crate::eval::{Arenas, Reader};
use crate::lang::layout::Layout;
use crate::project::Project;
use crate::rules::review::Review;
use crate::rules::verdict::Audit;
use crate::runners;

/// Audits each file whatever its name, in parallel, and calls `file_done` after each.
pub fn audit(
    files: &dyn Files,
    test_files: &[PathBuf],
    options: &Options,
    file_done: &(dyn Fn() + Sync),
) -> Audit {
    audit_recorded(files, test_files, options, file_done).0
}

/// The audit, and for each of `test_files` in turn, what its verdicts rested on.
pub fn audit_recorded(
    files: &dyn Files,
    test_files: &[PathBuf],
    options: &Options,
    file_done: &(dyn Fn() + Sync),
) -> (Audit, Vec<Record>) {
    let project = Project::new(Layout::new(files, options));
    let (parts, records) = trace_each(&project, test_files, file_done, |review, reader| {
        review.verdicts(reader)
    });
    let mut audit = Audit::default();
    for mut part in parts.into_iter().flatten() {
        audit.tests.append(&mut part.tests);
        audit.warnings.append(&mut part.warnings);
    }
    audit.tests.sort_by(|one, other| {
        (&one.place.path, one.place.line).cmp(&(&other.place.path, other.place.line))
    });
    audit.warnings.extend(project.take_refusals());
    audit.warnings.sort();
    audit.warnings.dedup();
    (audit, records)
}

/// Runs `work` on each test file that can be read, and keeps the order of the files.
pub fn for_each_file<R: Send>(
    project: &Project,
    test_files: &[PathBuf],
    file_done: &(dyn Fn() + Sync),
    work: impl for<'a> Fn(&Review<'a>, &mut Reader<'a>) -> R + Sync,
) -> Vec<R> {
    let (results, _) = trace_each(project, test_files, file_done, work);
    results.into_iter().flatten().collect()
}

fn trace_each<R: Send>(
    project: &Project,
    test_files: &[PathBuf],
    file_done: &(dyn Fn() + Sync),
    work: impl for<'a> Fn(&Review<'a>, &mut Reader<'a>) -> R + Sync,
) -> (Vec<Option<R>>, Vec<Record>) {
    project.each_test_file(test_files, file_done, |module| {
        let arenas = Arenas::default();
        let (tests, mut reader) = runners::trace(project, module, &arenas);
        work(&Review::new(tests), &mut reader)
    })
}
