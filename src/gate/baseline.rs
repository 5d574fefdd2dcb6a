//! Gates on the mirrors that a baseline file does not list, and keeps that file.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use strum::IntoEnumIterator;

pub use super::baseline_file::is_baseline;
use super::baseline_file::{self as file, Baseline};
use super::git::Repository;
use super::pairing::{Record, pair_with_entries};
use super::{Blame, audit_files, audit_scope, conclude, is_unread, require_scored_test};
use crate::base::files::Disk;
use crate::base::ids::{LanguageId, Status};
use crate::gate::outcome::{Outcome, Rule};
use crate::gate::settings::Settings;
use crate::lang::layout::Layout;
use crate::project;
use crate::project::Project;
use crate::rules::verdict::{Audit, Verdict};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Update {
    /// Accept every finding in scope, which is the `whole` project unless paths were named.
    Write { whole: bool },
    /// Only drop what is gone.
    Prune,
}

/// How many entries an update left, added and removed.
pub struct Tally {
    pub entries: usize,
    pub added: usize,
    pub removed: usize,
}

pub fn judge(settings: &Settings, path: &Path) -> Result<Outcome> {
    let mut baseline = file::read(path, &settings.options.current_dir)?;
    let audit = audit_scope(settings);
    require_scored_test(settings, &audit)?;
    let matched = Matched::new(settings, &audit, std::mem::take(&mut baseline.entries));
    let tests = || audit.tests.iter().zip(&matched.entries);
    let mut accepted = BTreeMap::new();
    let blame = tests().map(|(test, entry)| {
        let blame = Blame::beyond(settings, test, entry.as_ref());
        if baseline.covers(test.language) {
            return blame;
        }
        *accepted.entry(test.language).or_default() += usize::from(blame.mirror);
        Blame::default()
    });
    let blame: Vec<_> = blame.collect();
    let repaired = tests().filter(|(test, it)| it.is_some() && still_true(test, it).is_none());
    let found = Outcome {
        obsolete_entries: matched.unmatched + repaired.count(),
        accepted_languages: accepted.into_iter().filter(|it| it.1 > 0).collect(),
        rule: Rule::Baseline {
            file: settings.shown(path),
        },
        audit,
        ..Default::default()
    };
    Ok(conclude(settings, &blame, found))
}

pub fn update(settings: &Settings, path: &Path, update: Update) -> Result<Tally> {
    let current_dir = &settings.options.current_dir;
    let read = || match update {
        Update::Write { .. } if file::is_absent_or_empty(path) => Ok(Baseline::empty()),
        _ => file::read(path, current_dir),
    };
    if project::is_source(path) || settings.config_file.as_deref() == Some(path) {
        let shown = settings.shown(path);
        bail!("{shown} is not a baseline; choose another name, such as mirror-baseline.jsonl");
    }
    // A file that cannot be used is refused before the audit, and read again once it is locked.
    read()?;
    let audit = audit_scope(settings);
    require_scored_test(settings, &audit)?;
    super::heed_warnings(settings, &audit)?;
    let _lock = file::lock(path);
    let mut baseline = read()?;
    let before = baseline.entries.len();
    if let Update::Write { whole } = update {
        let is_met = |id: &LanguageId| whole || audit.tests.iter().any(|it| it.language == *id);
        LanguageId::iter()
            .filter(is_met)
            .for_each(|id| baseline.cover(id));
    }
    let matched = Matched::new(settings, &audit, std::mem::take(&mut baseline.entries));
    let mut entries = matched.untouched;
    let mut added = 0;
    for (test, entry) in audit.tests.iter().zip(&matched.entries) {
        let mut whole = Record::from(test);
        whole.kind = test.kind.filter(|_| !settings.counts(test.kind));
        let recorded = |id: &_| entry.iter().any(|entry| entry.advisories.contains(id));
        (whole.advisories).retain(|id| settings.denied.contains(id) || recorded(id));
        if update != Update::Prune && whole.has_findings() {
            added += usize::from(entry.is_none());
            entries.push(whole);
        } else {
            entries.extend(still_true(test, entry));
        }
    }
    let tally = Tally {
        entries: entries.len(),
        added,
        removed: before + added - entries.len(),
    };
    baseline.entries = entries;
    file::write(path, current_dir, baseline)?;
    Ok(tally)
}

/// The part of a test's entry that still holds, under the test's present path, name and body.
fn still_true(test: &Verdict, entry: &Option<Record>) -> Option<Record> {
    let entry = entry.as_ref()?;
    if test.status == Status::Unparsed {
        return Some(entry.clone());
    }
    let mut record = Record::from(test);
    record.mirror &= entry.mirror;
    record.kind = entry.kind.filter(|_| record.mirror);
    record.advisories.retain(|id| entry.advisories.contains(id));
    record.has_findings().then_some(record)
}

/// A baseline's entries, set against an audit.
struct Matched {
    /// One for each test of the audit.
    entries: Vec<Option<Record>>,
    /// How many entries in scope belong to no test.
    unmatched: usize,
    /// Entries for files that this run did not read.
    untouched: Vec<Record>,
}

impl Matched {
    fn new(settings: &Settings, audit: &Audit, entries: Vec<Record>) -> Self {
        let mut tests: Vec<_> = audit.tests.iter().map(Record::from).collect();
        let audited: BTreeSet<_> = audit.tests.iter().map(|it| &it.place.path).collect();
        let left_out = left_out(settings, &entries);
        let was_read = |entry: &Record| {
            let file = settings.absolute(&entry.path);
            let named = settings.scope.paths.iter().any(|it| file.starts_with(it));
            audited.contains(&entry.path)
                || named && !is_unread(audit, &entry.path) && !left_out.contains(&file)
        };
        let (mut entries, mut untouched): (Vec<_>, Vec<_>) =
            entries.into_iter().partition(was_read);
        let in_scope = entries.len();

        // Only the file that a test seems to come from can tell a move from a copy.
        let origins = origins(&tests, &pair_with_entries(&entries, &tests), &untouched);
        entries.extend(untouched.extract_if(.., |entry| origins.contains(&entry.path)));
        let origins = origins.iter().map(|path| settings.absolute(path));
        let origins: Vec<PathBuf> = origins.filter(|path| path.is_file()).collect();
        let project = Project::new(Layout::new(&Disk, &settings.options));
        let (stayed, _) = audit_files(&project, &origins, &Default::default());
        tests.extend(stayed.tests.iter().map(Record::from));

        let partners = pair_with_entries(&entries, &tests)
            .into_iter()
            .take(audit.tests.len());
        let mut free: Vec<_> = entries.into_iter().map(Some).collect();
        let entries = partners.map(|at| free[at?].take()).collect();
        untouched.extend(free.drain(in_scope..).flatten());
        Matched {
            entries,
            unmatched: free.iter().flatten().count(),
            untouched,
        }
    }
}

/// The files that a sparse checkout keeps off the disk. A baseline needs no git, so failing to ask
/// means that there are none.
fn left_out(settings: &Settings, entries: &[Record]) -> BTreeSet<PathBuf> {
    if entries
        .iter()
        .all(|it| settings.absolute(&it.path).exists())
    {
        return BTreeSet::new();
    }
    let repository = Repository::holding(settings.folder());
    repository.and_then(|it| it.left_out()).unwrap_or_default()
}

/// The files of those entries that resemble a finding which has no entry yet.
fn origins(tests: &[Record], partners: &[Option<usize>], entries: &[Record]) -> BTreeSet<String> {
    let unlisted = tests.iter().zip(partners);
    let unlisted = unlisted.filter(|(test, partner)| test.has_findings() && partner.is_none());
    let marks: BTreeSet<_> = unlisted
        .flat_map(|(it, _)| [&it.name, &it.digest])
        .collect();
    let resembles = |entry: &&Record| marks.contains(&entry.name) || marks.contains(&entry.digest);
    (entries.iter().filter(resembles).map(|it| it.path.clone())).collect()
}
