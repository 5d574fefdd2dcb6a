//! What a project met beside its answers: files that it refused, and imports that led nowhere.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::{MutexGuard, PoisonError};

use super::Project;
use crate::base::memo::{Notice, Record};
use crate::base::place::{Warning, WarningKind};

impl Project<'_> {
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

    /// Forgets what was met in any other work than this.
    pub fn notice_only(&self, records: &[Record]) {
        *self.notices() = Record::notices(records).into_iter().collect();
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

    pub(super) fn notices(&self) -> MutexGuard<'_, BTreeSet<Notice>> {
        self.notices.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
