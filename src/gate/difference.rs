//! What a run answers for in a comparison: new findings, tests that left, and what went unread.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::comparison::Comparison;
use super::outcome::{ChangeFinding, Departure, DepartureKind};
use super::pairing::Record;
use super::{Blame, is_unread};
use crate::base::ids::{Change, Status};
use crate::base::memo::{self, Seen};
use crate::base::place::{Warning, WarningKind};
use crate::rules::verdict::{Audit, Verdict};

pub struct Difference {
    /// The files that changed, use a changed helper, or have another verdict than before.
    pub audit: Audit,
    /// One for each test of the audit.
    pub blame: Vec<Blame>,
    pub departures: Vec<Departure>,
    pub changes: Vec<ChangeFinding>,
}

impl Difference {
    /// `edited`, unless it is empty, narrows the answer to those files and the tests that use them.
    pub fn of(
        comparison: &Comparison,
        mut changes: Vec<ChangeFinding>,
        edited: &[PathBuf],
    ) -> Self {
        let Comparison {
            settings,
            earlier,
            later,
            partners,
            ..
        } = comparison;
        let files = Files::of(comparison, edited);
        let paired =
            || (later.iter().zip(partners)).map(|(test, at)| (test, at.map(|at| &earlier[at])));
        let paired = || paired().filter(|(test, _)| !files.disowned.contains(&test.place.path));

        let mut listed = files.changed.clone();
        let differs = |test: &Verdict, old: &Verdict| {
            Record::from(test) != Record::from(old) || test.status != old.status
        };
        let altered = paired().filter(|(test, old)| old.is_none_or(|old| differs(test, old)));
        listed.extend(altered.map(|(test, _)| test.place.path.clone()));
        let warnings = warnings(comparison, &files, &listed, edited);

        let mut audit = Audit {
            warnings,
            unread: comparison.passed_over.clone(),
            ..Default::default()
        };
        let mut blame = Vec::new();
        let mut departures = Vec::new();
        for (test, old) in paired().filter(|(test, _)| listed.contains(&test.place.path)) {
            blame.push(Blame::beyond(
                settings,
                test,
                old.map(Record::from).as_ref(),
            ));
            departures.extend(departure(test, old));
            audit.tests.push(test.clone());
        }
        let survivors = later.iter().zip(partners);
        let survivors = survivors.filter(|(test, _)| !files.origins.contains(&test.place.path));
        let survivors: BTreeSet<_> = survivors.filter_map(|(_, at)| *at).collect();
        let answers_for =
            |path: &String| !files.disowned.contains(path) && !is_unread(&audit, path);
        for (at, test) in earlier.iter().enumerate() {
            if !survivors.contains(&at) && answers_for(&test.place.path) {
                let (kind, test) = (DepartureKind::Deleted, test.clone());
                departures.push(Departure { kind, test });
            }
        }
        departures.sort_by_cached_key(|it| (it.test.place.path.clone(), it.test.place.line));
        changes.retain(|finding| {
            let file = settings.absolute(&finding.place.path);
            let is_asked_for = edited.contains(&file) || comparison.touched.contains_key(&file);
            let path = &finding.place.path;
            let is_unread_test = finding.id == Change::TestUnread && !files.disowned.contains(path);
            (is_unread_test || answers_for(path)) && (edited.is_empty() || is_asked_for)
        });
        Difference {
            audit,
            blame,
            departures,
            changes,
        }
    }

    /// During a merge, only what is new to every parent is new.
    pub fn keep_only_what_is_in(&mut self, other: &Difference) {
        let key = |test: &Verdict| (test.place.path.clone(), test.name.clone());
        let judged = other.audit.tests.iter().zip(&other.blame);
        let blamed = judged.filter(|(_, blame)| **blame != Blame::default());
        let blamed: BTreeSet<_> = blamed.map(|(test, _)| key(test)).collect();
        for (test, blame) in self.audit.tests.iter().zip(&mut self.blame) {
            if !blamed.contains(&key(test)) {
                *blame = Blame::default();
            }
        }
        let departed: BTreeSet<_> = other.departures.iter().map(|it| key(&it.test)).collect();
        (self.departures).retain(|it| departed.contains(&key(&it.test)));
        let key = |it: &ChangeFinding| (it.id, it.place.path.clone(), it.name.clone());
        let found: BTreeSet<_> = other.changes.iter().map(key).collect();
        self.changes.retain(|it| found.contains(&key(it)));
    }
}

/// The compared files by their part in the answer, as reports show them.
struct Files {
    /// Those whose own text, or that of a helper, changed.
    changed: BTreeSet<String>,
    origins: BTreeSet<String>,
    /// The origins, and those that have nothing to do with the edited files.
    disowned: BTreeSet<String>,
}

impl Files {
    fn of(comparison: &Comparison, edited: &[PathBuf]) -> Self {
        let Comparison {
            settings, changes, ..
        } = comparison;
        let is_edited = |path: &Path| edited.contains(&changes.after.real(path));
        let mut uses_edited_helper = comparison.uses_helper(is_edited);
        let mut reads_edited =
            memo::Record::any(|it| matches!(it.seen, Seen::Content(_)) && is_edited(&it.path));
        let rewritten = comparison.rewritten();

        let origins: BTreeSet<_> = comparison
            .origins
            .iter()
            .map(|it| settings.shown(it))
            .collect();
        let (mut changed, mut disowned) = (BTreeSet::new(), origins.clone());
        for (path, record) in &comparison.touched {
            // The findings in a changed test are told when that test is edited.
            let is_asked_for = edited.is_empty()
                || is_edited(path)
                || uses_edited_helper(record)
                || !comparison.has_changed(path) && reads_edited(record);
            if !is_asked_for || comparison.origins.contains(path) {
                disowned.insert(settings.shown(path));
            } else if rewritten.contains(path) {
                changed.insert(settings.shown(path));
            }
        }
        let gone = comparison.earlier_files.difference(&comparison.later_files);
        let unasked = gone.filter(|path| !edited.is_empty() && !is_edited(path));
        disowned.extend(unasked.map(|path| settings.shown(path)));
        Files {
            changed,
            origins,
            disowned,
        }
    }
}

/// The warnings about listed and changed files, and those that the change brought about elsewhere.
fn warnings(
    comparison: &Comparison,
    files: &Files,
    listed: &BTreeSet<String>,
    edited: &[PathBuf],
) -> Vec<Warning> {
    let Comparison {
        settings,
        changes,
        touched,
        ..
    } = comparison;
    let owned = touched
        .iter()
        .filter(|(path, _)| !files.disowned.contains(&settings.shown(path)));
    let mut read = BTreeSet::new();
    let mut collect = memo::Record::any(|fact| {
        read.insert(&fact.path);
        false
    });
    owned.for_each(|(_, record)| _ = collect(record));
    drop(collect);
    let identity = |it: &Warning| (it.path.clone(), it.kind);
    let old: BTreeSet<_> = comparison.earlier_warnings.iter().map(identity).collect();
    let concerns = |warning: &&Warning| {
        let file = settings.absolute(&warning.path);
        // Only the start of a file that is too large is compared.
        let may_hide_a_change = warning.kind == WarningKind::Refused && changes.may_differ(&file);
        !files.disowned.contains(&warning.path)
            && (listed.contains(&warning.path)
                || read.contains(&file) && !old.contains(&identity(warning))
                || may_hide_a_change && (edited.is_empty() || edited.contains(&file)))
    };
    let unread = comparison.unread.iter().filter(|_| edited.is_empty());
    let kept = comparison
        .later_warnings
        .iter()
        .filter(concerns)
        .chain(unread);
    kept.cloned().collect::<BTreeSet<_>>().into_iter().collect()
}

/// A test that is written already skipped or waived has left the count too.
fn departure(test: &Verdict, earlier: Option<&Verdict>) -> Option<Departure> {
    let skipped = |test: &Verdict| test.status == Status::Skipped;
    let waived = |test: &Verdict| test.waiver.as_ref().is_some_and(|waiver| !waiver.stale);
    let kind = if skipped(test) && !earlier.is_some_and(skipped) {
        DepartureKind::Skipped
    } else if waived(test) && !earlier.is_some_and(waived) {
        DepartureKind::Waived
    } else {
        return None;
    };
    let test = test.clone();
    Some(Departure { kind, test })
}
