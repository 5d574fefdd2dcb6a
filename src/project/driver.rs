//! Works through files in parallel, and records what the work on each rested on.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Project;
use super::modules::Purpose;
use crate::base::memo::Record;
use crate::lang;
use crate::lang::ir::Module;
use crate::lang::layout::Side;

/// Work on fewer files leaves its modules in the project, for whatever is asked next.
const FEW_FILES: usize = 400;
/// Files for each two threads.
const BATCH: usize = 80;

impl Project<'_> {
    /// One result and one record a file, in their order. A file that is refused, or that plainly
    /// holds no test, has no result.
    pub fn each_test_file<R: Send>(
        &self,
        paths: &[PathBuf],
        file_done: &(dyn Fn() + Sync),
        work: impl Fn(&Project, &Module) -> R + Sync,
    ) -> (Vec<Option<R>>, Vec<Record>) {
        self.each_file(paths, file_done, |project, path| {
            project.with_test_module(path, |module| work(project, module))
        })
    }

    /// What `work` makes of each module that can be read, through the cache.
    pub fn each_module<R: Send + Serialize + DeserializeOwned>(
        &self,
        question: &str,
        paths: &[PathBuf],
        work: impl Fn(&Project, &Module) -> R + Sync,
    ) -> Vec<Option<R>> {
        let one_file =
            |project: &Project, path: &Path| project.module(path).map(|it| work(project, it));
        let each = |unknown: &[PathBuf]| self.each_file(unknown, &|| (), one_file);
        self.cached(question, paths, each).0
    }

    /// What `work` gives for each of `paths`, which it is asked only where the cache cannot say.
    /// A result from the cache brings its notices. `question` tells one kind of work from another.
    pub fn cached<R: Serialize + DeserializeOwned>(
        &self,
        question: &str,
        paths: &[PathBuf],
        work: impl FnOnce(&[PathBuf]) -> (Vec<R>, Vec<Record>),
    ) -> (Vec<R>, Vec<Record>) {
        let (options, files) = (
            self.layout.options,
            (self.layout.files.0, &*self.layout.folders),
        );
        let (results, records) = options.cache.each((question, options), files, paths, work);
        self.notices().extend(Record::notices(&records));
        (results, records)
    }

    /// Keeps the answer to another question about the file that this thread is working on.
    pub fn keep(&self, question: &str, file: &Module, answer: impl Serialize) {
        let options = self.layout.options;
        (options.cache).keep(
            (question, options),
            &file.source.path,
            Some(answer),
            Record::so_far(),
        );
    }

    /// A project keeps every module that it has read, so long work takes a new one for each batch.
    pub fn one_batch<R>(&self, work: impl FnOnce(&Project) -> R) -> R {
        let project = Project::sharing(self.layout.clone(), &self.lowered);
        let result = work(&project);
        self.notices().append(&mut project.notices());
        self.lowered.end_batch();
        result
    }

    fn each_file<R: Send>(
        &self,
        paths: &[PathBuf],
        file_done: &(dyn Fn() + Sync),
        work: impl Fn(&Project, &Path) -> Option<R> + Sync,
    ) -> (Vec<Option<R>>, Vec<Record>) {
        if paths.len() <= FEW_FILES {
            return self.each_in_batch(paths, file_done, |path| work(self, path));
        }
        let (mut results, mut records) = (Vec::new(), Vec::new());
        for batch in paths.chunks(BATCH * rayon::current_num_threads().div_ceil(2)) {
            let (found, rested_on) = self.one_batch(|project| {
                project.each_in_batch(batch, file_done, |path| work(project, path))
            });
            results.extend(found);
            records.extend(rested_on);
        }
        self.notices().extend(Record::notices(&records));
        (results, records)
    }

    fn each_in_batch<R: Send>(
        &self,
        paths: &[PathBuf],
        file_done: &(dyn Fn() + Sync),
        work: impl Fn(&Path) -> Option<R> + Sync,
    ) -> (Vec<Option<R>>, Vec<Record>) {
        let one_file = |path: &PathBuf| {
            let result = catch_unwind(AssertUnwindSafe(|| work(path)));
            file_done();
            let cause = "mirror-audit failed on it, which is a bug worth reporting";
            result.map_err(|_| self.refuse(path, cause)).ok()?
        };
        let each = paths.par_iter().with_max_len(1);
        each.map(|path| Record::of(|| one_file(path))).unzip()
    }

    /// A file of nothing but tests is dropped once it is audited; one that others see is kept.
    fn with_test_module<R>(&self, path: &Path, work: impl FnOnce(&Module) -> R) -> Option<R> {
        let source = self.read(path)?;
        match lang::of_path(path) {
            Some(language)
                if language.holds_no_test(&source.text) && self.layout.side(path) != Side::Test =>
            {
                None
            }
            Some(language)
                if language.shares_test_files() && !language.semantics().has_package_scope =>
            {
                self.module(path).map(work)
            }
            _ => {
                let module = (self.lowered).get(source, Purpose::Audit, |it| self.lower(it));
                module.as_deref().map(work)
            }
        }
    }
}
