//! `gate-changed`: the change makes a baseline accept more, or takes the lock off a card.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use strum::IntoEnumIterator;

use super::baseline_file::{self, Baseline};
use super::comparison::Comparison;
use super::loosening::listed;
use super::outcome::ChangeFinding;
use super::pairing::{Record, pair_with_entries};
use crate::base::files::Files;
use crate::base::ids::{Change, LanguageId};
use crate::lang;
use crate::project;
use crate::rules::cards::card::{Card, is_card};

pub fn findings(comparison: &Comparison) -> Vec<ChangeFinding> {
    [baselines(comparison), locks(comparison)].concat()
}

/// A comparing run names no baseline, so every changed file that is one is taken.
fn baselines(comparison: &Comparison) -> Vec<ChangeFinding> {
    let Comparison {
        settings, changes, ..
    } = comparison;
    let (before, after) = (&*changes.before, &*changes.after);
    let configured = (comparison.earlier_settings.iter()).filter_map(|it| it.baseline.as_ref());
    let paths = changes.suspects.iter().filter(|it| !project::is_source(it));
    let paths: BTreeSet<_> = paths.chain(configured).collect();
    let read = |files: &dyn Files, path: &Path| {
        let is_one = files.is_file(path) && baseline_file::is_baseline(files, path);
        is_one.then(|| baseline_file::read_in(files, path, &settings.options.current_dir).ok())?
    };
    let earlier: Vec<_> = paths.iter().filter_map(|path| read(before, path)).collect();
    let known: Vec<_> = earlier.iter().flat_map(|it| it.entries.clone()).collect();
    // The first baseline, and the first entries of a language, are adoption.
    let was_covered = |language: Option<LanguageId>| {
        let covers = |it: &Baseline| language.is_none_or(|language| it.covers(language));
        earlier.iter().any(covers)
    };
    let finding = |path: &Path| {
        let baseline = read(after, path).filter(|_| comparison.has_changed(path))?;
        let dropped =
            LanguageId::iter().filter(|&it| was_covered(Some(it)) && !baseline.covers(it));
        let mut names: Vec<_> = dropped.map(|it| format!("every {it} mirror")).collect();
        let accepts_more = |(entry, old): &(&Record, Option<usize>)| {
            was_covered(lang::of_path(Path::new(&entry.path)).map(|it| it.id()))
                && old.is_none_or(|old| entry.accepts_more_than(&known[old]))
        };
        let partners = pair_with_entries(&known, &baseline.entries);
        let added = baseline.entries.iter().zip(partners).filter(accepts_more);
        let added: Vec<_> = added.map(|(entry, _)| entry).collect();
        names.extend(
            added
                .iter()
                .map(|it| format!("`{}` ({})", it.name, it.path)),
        );
        names.first()?;
        let source = settings.source(after, path);
        let quoted = added
            .first()
            .map(|it| serde_json::json!(it.name).to_string());
        let place = quoted.and_then(|name| source.find_line(|line| line.contains(&name)));
        let place = place.unwrap_or_else(|| source.first_line());
        let message = format!(
            "it now accepts mirrors that the old one did not: {}",
            listed(&names)
        );
        let finding = ChangeFinding::new(Change::GateChanged, "baseline", &place, &message);
        Some(finding.between(None, Some(&place)))
    };
    paths.iter().filter_map(|path| finding(path)).collect()
}

/// Only a locked card holds the tests to its contracts. One that moves takes its lock along.
fn locks(comparison: &Comparison) -> Vec<ChangeFinding> {
    let Comparison {
        settings, changes, ..
    } = comparison;
    let cards = |files: &dyn Files| -> Vec<Card> {
        let read = |path: &PathBuf| {
            Card::read(path.clone(), settings.shown(path), files.read(path).ok()?).ok()
        };
        let paths = changes.suspects.iter().filter(|it| is_card(it));
        let paths = paths.filter(|it| !settings.scope.excludes(it));
        paths.filter_map(read).collect()
    };
    let later = cards(&*changes.after);
    let finding = |card: Card| {
        let (path, (line, lock)) = (&card.source.path, card.lock.as_ref()?);
        let keeps_it = |new: &Card| {
            let is_namesake = new.source.path.file_name() == path.file_name();
            (new.lock.as_ref()).is_some_and(|it| is_namesake || it.1.sha256 == lock.sha256)
        };
        // `card check` refuses one that cannot be read.
        let is_damaged =
            changes.after.is_file(path) && later.iter().all(|it| it.source.path != *path);
        if is_damaged || later.iter().any(keeps_it) {
            return None;
        }
        let message = "it is gone, so no test is held to this card's contracts";
        let place = card.place(*line);
        Some(
            ChangeFinding::new(Change::GateChanged, "lock", &place, message)
                .between(Some(&place), None),
        )
    };
    cards(&*changes.before)
        .into_iter()
        .filter_map(finding)
        .collect()
}
