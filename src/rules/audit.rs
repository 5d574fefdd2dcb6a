//! Audits test files: the one entry to the analysis.

use std::path::PathBuf;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::base::files::{Disk, Files, display_path};
use crate::base::memo::Record;
use crate::base::options::Options;
use crate::eval::{Arenas, Reader};
use crate::lang::layout::Layout;
use crate::project::Project;
use crate::project::discovery::Discovery;
use crate::project::unread::{LeftOut, Unread};
use crate::rules::kinds;
use crate::rules::review::Review;
use crate::rules::verdict::Audit;
use crate::runners;

/// Audits each file whatever its name, in parallel, and calls `file_done` after each.
/// Also gives, for each of `test_files` in turn, what its verdicts rested on.
pub fn audit(
    files: &dyn Files,
    test_files: &[PathBuf],
    options: &Options,
    file_done: &(dyn Fn() + Sync),
) -> (Audit, Vec<Record>) {
    let project = Project::new(Layout::new(files, options));
    let (parts, records) = project.cached("verdicts", test_files, |unknown| {
        (unknown.len()..test_files.len()).for_each(|_| file_done());
        trace_each(&project, unknown, file_done, |review, reader| {
            review.verdicts(reader)
        })
    });
    let mut audit = Audit::default();
    for mut part in parts.into_iter().flatten() {
        audit.tests.append(&mut part.tests);
        audit.warnings.append(&mut part.warnings);
    }
    audit.tests.sort_by(|one, other| {
        (&one.place.path, one.place.line).cmp(&(&other.place.path, other.place.line))
    });
    audit.unread.imports = project.unresolved();
    audit.warnings.extend(project.take_refusals());
    audit.warnings.sort();
    audit.warnings.dedup();
    kinds::find_originals(&project, &mut audit.tests);
    (audit, records)
}

/// What the search for the audited files passed over.
pub fn passed_over(found: Discovery, options: &Options) -> Unread {
    let mut unread = Unread::default();
    for language in found.unsupported.into_values() {
        *unread.languages.entry(language).or_default() += 1;
    }
    if found.left_out.is_empty() {
        return unread;
    }
    let (paths, settings): (Vec<_>, Vec<_>) = found.left_out.into_iter().unzip();
    let project = Project::new(Layout::new(&Disk, options));
    let (counts, _) = project.cached("counts", &paths, |unknown| {
        project.each_test_file(unknown, &|| (), |file| runners::count(&project, file))
    });
    let shown = |path| display_path(path, &options.current_dir);
    let left_out = (paths.iter().zip(&settings).zip(counts)).filter_map(|((path, by), tests)| {
        Some(LeftOut {
            path: shown(path),
            tests: tests.filter(|&tests| tests > 0)?,
            settings: shown(by),
        })
    });
    unread.left_out = left_out.collect();
    unread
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

/// As [`for_each_file`], through the cache. `question` names the work.
pub fn for_each_file_cached<R: Send + Serialize + DeserializeOwned>(
    project: &Project,
    question: &str,
    test_files: &[PathBuf],
    work: impl for<'a> Fn(&Review<'a>, &mut Reader<'a>) -> R + Sync,
) -> Vec<R> {
    let each = |unknown: &[PathBuf]| trace_each(project, unknown, &|| (), work);
    let (results, _) = project.cached(question, test_files, each);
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
        work(&Review::new(&tests, &mut reader), &mut reader)
    })
}
