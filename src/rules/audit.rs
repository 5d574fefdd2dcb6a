//! The one pass over each test file, and the one entry to the analysis.
//!
//! A file is traced at most once in a run, for its verdicts and whatever else that run will ask.
//! Each answer is cached with its own record, so the verdicts rest only on what they read, and a
//! plain audit pays for nothing else.

use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::base::files::{Disk, display_path};
use crate::base::memo::{Fact, Record, Seen};
use crate::base::options::Options;
use crate::eval::{Arenas, Reader};
use crate::lang::layout::Layout;
use crate::project::Project;
use crate::project::discovery::Discovery;
use crate::project::unread::{LeftOut, Unread};
use crate::rules::changes::{self, Summary};
use crate::rules::functions::Detail;
use crate::rules::kinds;
use crate::rules::review::Review;
use crate::rules::verdict::Audit;
use crate::runners;

const VERDICTS: &str = "verdicts";

/// What a run will ask of its test files after their verdicts. The default is nothing.
#[derive(Default)]
pub struct Ahead {
    survey: Option<Detail>,
    /// The test files that read one of these are summarised.
    test_code: FxHashSet<PathBuf>,
    /// They are many times the size of verdicts and serve one change, so they are not cached.
    summaries: Mutex<FxHashMap<PathBuf, Vec<Summary>>>,
}

impl Ahead {
    pub fn new(test_code: FxHashSet<PathBuf>, survey: Option<Detail>) -> Self {
        Ahead {
            survey,
            test_code,
            ..Ahead::default()
        }
    }

    fn answer<'a>(
        &self,
        review: &Review<'a>,
        audit: &Audit,
        record: &Record,
        reader: &mut Reader<'a>,
    ) {
        if let Some(detail) = self.survey {
            let entries = detail.entries(review, audit, reader);
            (reader.project).keep(detail.question(), reader.file, (audit, entries));
        }
        let is_test_code = |fact: &Fact| {
            matches!(fact.seen, Seen::Content(_)) && self.test_code.contains(&fact.path)
        };
        if !self.test_code.is_empty() && Record::any(is_test_code)(record) {
            let summaries = changes::summarise(review, reader);
            let mut known = self
                .summaries
                .lock()
                .unwrap_or_else(PoisonError::into_inner);
            known.insert(reader.file.source.path.clone(), summaries);
        }
    }

    /// For the tests in these files. Those whose verdicts came from the cache are traced now.
    pub fn take_summaries(&self, project: &Project, mut files: Vec<PathBuf>) -> Vec<Summary> {
        let mut known = self
            .summaries
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        let mut summaries = Vec::new();
        files.retain(|file| known.remove(file).map(|it| summaries.extend(it)).is_none());
        summaries.extend(
            for_each_file(project, &files, changes::summarise)
                .into_iter()
                .flatten(),
        );
        summaries
    }
}

/// Audits each file whatever its name, in parallel, and calls `file_done` after each.
/// Also gives, for each of `test_files` in turn, what its verdicts rested on.
pub fn audit(
    project: &Project,
    test_files: &[PathBuf],
    ahead: &Ahead,
    file_done: &(dyn Fn() + Sync),
) -> (Audit, Vec<Record>) {
    let (parts, records) = project.cached(VERDICTS, test_files, |unknown| {
        (unknown.len()..test_files.len()).for_each(|_| file_done());
        let (passes, records) = trace_each(project, unknown, file_done, |review, reader| {
            let (audit, record) = (review.verdicts(reader), Record::so_far());
            ahead.answer(review, &audit, &record, reader);
            (Some(audit), record)
        });
        let passes = passes.into_iter().zip(records);
        passes
            .map(|(pass, record)| pass.unwrap_or((None, record)))
            .unzip()
    });
    project.notice_only(&records);
    let mut audit = Audit::default();
    (audit.tests).reserve(parts.iter().flatten().map(|it| it.tests.len()).sum());
    for mut part in parts.into_iter().flatten() {
        audit.tests.append(&mut part.tests);
        audit.warnings.append(&mut part.warnings);
        (audit.unread.unrecognised).append(&mut part.unread.unrecognised);
    }
    audit.tests.sort_by(|one, other| {
        (&one.place.path, one.place.line).cmp(&(&other.place.path, other.place.line))
    });
    audit.unread.imports = project.unresolved();
    audit.warnings.extend(project.take_refusals());
    audit.warnings.sort();
    audit.warnings.dedup();
    kinds::find_originals(project, &mut audit.tests);
    (audit, records)
}

/// Whether any of the files has a test. It reads no more of them than it must.
pub fn holds_a_test(project: &Project, test_files: &[PathBuf]) -> bool {
    let mut counts = test_files
        .chunks(1)
        .flat_map(|file| count_tests(project, file));
    counts.any(|count| count > Some(0))
}

fn count_tests(project: &Project, test_files: &[PathBuf]) -> Vec<Option<usize>> {
    let count = |unknown: &[PathBuf]| project.each_test_file(unknown, &|| (), runners::count);
    project.cached("counts", test_files, count).0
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
    let counts = count_tests(&project, &paths);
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

/// The verdicts of the files that can be read, in their order. For each also what `work` makes of
/// it, with the number of tests in those before it. `question` names that work in the cache.
pub fn audit_with<R: Send + Serialize + DeserializeOwned>(
    project: &Project,
    question: &str,
    test_files: &[PathBuf],
    work: impl for<'a> Fn(&Review<'a>, &Audit, &mut Reader<'a>) -> R + Sync,
) -> (Audit, Vec<(R, usize)>) {
    let (parts, _) = project.cached(question, test_files, |unknown| {
        trace_each(project, unknown, &|| (), |review, reader| {
            let audit = review.verdicts(reader);
            project.keep(VERDICTS, reader.file, &audit);
            let answer = work(review, &audit, reader);
            (audit, answer)
        })
    });
    let (mut audit, mut answers) = (Audit::default(), Vec::new());
    (audit.tests).reserve(parts.iter().flatten().map(|it| it.0.tests.len()).sum());
    for (mut part, answer) in parts.into_iter().flatten() {
        answers.push((answer, audit.tests.len()));
        audit.tests.append(&mut part.tests);
        audit.warnings.append(&mut part.warnings);
    }
    (audit, answers)
}

/// Runs `work` on each test file that can be read, in their order and past the cache.
pub fn for_each_file<R: Send>(
    project: &Project,
    test_files: &[PathBuf],
    work: impl for<'a> Fn(&Review<'a>, &mut Reader<'a>) -> R + Sync,
) -> Vec<R> {
    let (results, _) = trace_each(project, test_files, &|| (), work);
    results.into_iter().flatten().collect()
}

fn trace_each<R: Send>(
    project: &Project,
    test_files: &[PathBuf],
    file_done: &(dyn Fn() + Sync),
    work: impl for<'a> Fn(&Review<'a>, &mut Reader<'a>) -> R + Sync,
) -> (Vec<Option<R>>, Vec<Record>) {
    project.each_test_file(test_files, file_done, |project, module| {
        let arenas = Arenas::default();
        let (tests, mut reader) = runners::trace(project, module, &arenas);
        work(&Review::new(&tests, &mut reader), &mut reader)
    })
}
