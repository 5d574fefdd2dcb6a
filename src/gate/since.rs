//! Gates on what changed since a commit. Only the files that can have changed are audited.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;
use ignore::gitignore::Gitignore;
use rayon::prelude::*;
use strum::IntoEnumIterator;

use super::pairing::{Record, pair};
use super::{Blame, audit_files, conclude, reach, unread_paths};
use crate::base::files::Files;
use crate::base::ids::{Advisory, Status};
use crate::base::options::Options;
use crate::gate::git::{Changes, Repository, Side};
use crate::gate::outcome::{Departure, DepartureKind, Outcome, Rule};
use crate::gate::settings::Settings;
use crate::lang::layout::Layout;
use crate::project;
use crate::project::discovery::Scope;
use crate::rules::audit;
use crate::rules::verdict::{Audit, Verdict};

/// The working tree against its merge base with `reference`.
pub fn since(settings: &Settings, reference: &str) -> Result<Outcome> {
    if reference == "HEAD" {
        return uncommitted(settings, Side::WorkingTree, None);
    }
    let repository = Repository::holding(settings.folder())?;
    let base = repository.merge_base(reference)?;
    let comparison = compare(settings, &repository, &base, Side::WorkingTree, None)?;
    Ok(comparison.conclude(settings, reference))
}

/// What the next commit would add. During a merge, that is only what neither parent has.
/// `edited` narrows the run to that file and the tests that use it.
pub fn uncommitted(settings: &Settings, side: Side, edited: Option<&Path>) -> Result<Outcome> {
    let repository = Repository::holding(settings.folder())?;
    let (head, merged) = repository.parents()?;
    let mut comparison = compare(settings, &repository, &head, side, edited)?;
    if let Some(merged) = merged {
        comparison.keep_only_what_is_in(&compare(settings, &repository, &merged, side, edited)?);
    }
    Ok(comparison.conclude(settings, "HEAD"))
}

struct Comparison {
    audit: Audit,
    /// One for each test of the audit.
    blame: Vec<Blame>,
    departures: Vec<Departure>,
}

impl Comparison {
    fn keep_only_what_is_in(&mut self, other: &Comparison) {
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
    }

    fn conclude(self, settings: &Settings, reference: &str) -> Outcome {
        let reference = reference.to_owned();
        Outcome {
            departures: self.departures,
            ..conclude(settings, self.audit, &self.blame, Rule::Since { reference })
        }
    }
}

fn compare(
    settings: &Settings,
    repository: &Repository,
    base: &str,
    side: Side,
    edited: Option<&Path>,
) -> Result<Comparison> {
    let changes = repository.changes(base, side)?;
    let (inside, outside) = affected_files(settings, repository, &changes, edited)?;
    let affected: Vec<_> = inside.union(&outside).collect();
    let tests_in = |files: &dyn Files| -> Vec<PathBuf> {
        let is_test = |path: &&PathBuf| {
            files.is_file(path)
                && (settings.scope.names(path) || project::may_hold_tests(files, path))
        };
        affected.iter().copied().filter(is_test).cloned().collect()
    };
    let (before, after) = (&*changes.before, &*changes.after);
    let (earlier, mut audit) = rayon::join(
        || {
            audit::audit(
                before,
                &tests_in(before),
                &options_for(settings, before),
                &|| (),
            )
            .tests
        },
        || audit_files(after, &tests_in(after), &options_for(settings, after)),
    );
    changes.require_complete()?;

    let records: Vec<_> = earlier.iter().map(benefit_of_doubt).collect();
    let later: Vec<_> = audit.tests.iter().map(Record::from).collect();
    let inside: BTreeSet<_> = inside.iter().map(|path| settings.shown(path)).collect();
    let in_scope = |test: &Verdict| inside.contains(&test.place.path);
    let partners = pair(&records, &later);

    let mut blame = Vec::new();
    let mut departures = Vec::new();
    let mut survives = vec![false; earlier.len()];
    for (test, &partner) in (audit.tests.iter().zip(&partners)).filter(|it| in_scope(it.0)) {
        blame.push(Blame::beyond(
            settings,
            test,
            partner.map(|at| &records[at]),
        ));
        departures.extend(departure(test, partner.map(|at| &earlier[at])));
        if let Some(at) = partner {
            survives[at] = true;
        }
    }
    let unread = unread_paths(&audit);
    for (test, survives) in earlier.into_iter().zip(survives) {
        if !survives && in_scope(&test) && !unread.contains(&Path::new(&test.place.path)) {
            let kind = DepartureKind::Deleted;
            departures.push(Departure { kind, test });
        }
    }
    departures.sort_by_cached_key(|it| (it.test.place.path.clone(), it.test.place.line));
    audit.tests.retain(in_scope);
    audit.warnings.retain(|it| inside.contains(&it.path));
    Ok(Comparison {
        audit,
        blame,
        departures,
    })
}

/// The implementation may have had another name in another revision; then it is inferred.
fn options_for(settings: &Settings, files: &dyn Files) -> Options {
    let mut options = settings.options.clone();
    let exists = |path: &PathBuf| files.is_file(path) || files.is_dir(path);
    if !options.implementation.iter().all(exists) {
        options.implementation.clear();
    }
    options
}

/// The source files in scope whose verdicts can have changed, and the other changed ones,
/// from which a test may have moved in.
fn affected_files(
    settings: &Settings,
    repository: &Repository,
    changes: &Changes,
    edited: Option<&Path>,
) -> Result<(BTreeSet<PathBuf>, BTreeSet<PathBuf>)> {
    let whole = Scope::new(vec![repository.root.clone()], Gitignore::empty());
    let (mut in_project, mut in_scope) = (whole.reaches(), settings.scope.reaches());
    let (before, after) = (&*changes.before, &*changes.after);

    let mut changed = changes.suspects.clone();
    changed.retain(|path| {
        project::is_source(path)
            && (in_scope(path) || in_project(path))
            && changes.text_differs(path)
    });
    let asked_for = |path: &Path| edited.is_none_or(|edited| edited == path);
    let unconfigured = Options::default();
    let layout = Layout::new(after, &unconfigured);
    let mut helpers = changed.clone();
    helpers.retain(|path| asked_for(path) && layout.is_test_side(path));
    let (mut inside, mut outside): (BTreeSet<_>, BTreeSet<_>) = changed
        .into_iter()
        .partition(|path| asked_for(path) && in_scope(path));
    outside.retain(|path| before.is_file(path));

    if !helpers.is_empty() {
        // A Rust file can be implementation and hold tests too.
        let is_test_code =
            |path: &PathBuf| layout.may_hold_tests(path) || layout.is_test_side(path);
        let others = repository.tracked_files()?.into_par_iter();
        let others = others
            .filter(|path| !inside.contains(path) && is_test_code(path))
            .collect();
        let users = reach::users(&layout, &helpers, others)?;
        inside.extend(users.into_iter().filter(|path| in_scope(path)));
    }
    if inside.is_empty() {
        outside.clear();
    }
    Ok((inside, outside))
}

/// A test that did not parse may have had any finding.
fn benefit_of_doubt(test: &Verdict) -> Record {
    let mut record = Record::from(test);
    if test.status == Status::Unparsed {
        record.mirror = true;
        record.advisories = Advisory::iter().collect();
    }
    record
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
