//! Works through files in parallel, and records what the work on each rested on.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Project;
use crate::base::memo::Record;
use crate::lang;
use crate::lang::ir::Module;
use crate::lang::layout::{Layout, Side};

const MODULES_AT_ONCE: usize = 400;

impl Project<'_> {
    /// One result and one record a file, in their order. A file that is refused, or that plainly
    /// holds no test, has no result.
    pub fn each_test_file<R: Send>(
        &self,
        paths: &[PathBuf],
        file_done: &(dyn Fn() + Sync),
        work: impl Fn(&Module) -> R + Sync,
    ) -> (Vec<Option<R>>, Vec<Record>) {
        self.each_file(paths, file_done, |path| self.with_test_module(path, &work))
    }

    /// What `work` makes of each module that can be read, through the cache.
    pub fn each_module<R: Send + Serialize + DeserializeOwned>(
        &self,
        question: &str,
        paths: &[PathBuf],
        work: impl Fn(&Project, &Module) -> R + Sync,
    ) -> Vec<Option<R>> {
        let each_in = |project: &Project, paths: &[PathBuf]| {
            let one_file = |path: &Path| project.module(path).map(|it| work(project, it));
            project.each_file(paths, &|| (), one_file)
        };
        let each = |unknown: &[PathBuf]| {
            if unknown.len() <= MODULES_AT_ONCE {
                return each_in(self, unknown);
            }
            // A project keeps every body that was read, so each batch has one of its own.
            let batches = unknown.chunks(MODULES_AT_ONCE).flat_map(|batch| {
                let layout = Layout::new(self.layout.files.0, self.layout.options);
                let (results, records) = each_in(&Project::new(layout), batch);
                results.into_iter().zip(records)
            });
            batches.unzip()
        };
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
        let (options, files) = (self.layout.options, self.layout.files.0);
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

    fn each_file<R: Send>(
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
            _ => self.lower(source).as_ref().map(work),
        }
    }
}
