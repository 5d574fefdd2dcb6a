//! What a project met beside its answers: files that it refused, and imports that led nowhere.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::{MutexGuard, PoisonError};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Project;
use crate::base::memo::{Notice, Record};
use crate::base::place::{Warning, WarningKind};

impl Project<'_> {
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

    /// The one way to tell of something outside a result, since the cache repeats only this.
    pub(super) fn notice(&self, notice: Notice) {
        Record::note_also(notice.clone());
        self.notices().insert(notice);
    }

    pub fn refuse(&self, path: &Path, cause: &str) {
        self.notice(Notice::Refusal(Warning {
            path: self.shown(path),
            line: 1,
            message: format!("this file was not audited: {cause}"),
            kind: WarningKind::Refused,
        }));
    }

    pub fn take_refusals(&self) -> Vec<Warning> {
        let mut refusals = Vec::new();
        self.notices().retain(|notice| match notice {
            Notice::Refusal(warning) => {
                refusals.push(warning.clone());
                false
            }
            Notice::Unresolved { .. } => true,
        });
        refusals
    }

    /// By specifier, the files with an import that looks like the project's own and led nowhere.
    pub fn unresolved(&self) -> BTreeMap<String, BTreeSet<String>> {
        let mut imports = BTreeMap::<_, BTreeSet<_>>::new();
        for notice in self.notices().iter() {
            if let Notice::Unresolved { specifier, file } = notice {
                imports
                    .entry(specifier.clone())
                    .or_default()
                    .insert(file.clone());
            }
        }
        imports
    }

    fn notices(&self) -> MutexGuard<'_, BTreeSet<Notice>> {
        self.notices.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
