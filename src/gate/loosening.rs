//! `gate-changed`: the change loosens the configuration, or adds to a baseline.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::path::Path;

use anyhow::Result;

use super::baseline_file::{self, Baseline};
use super::comparison::Comparison;
use super::difference::Difference;
use super::pairing::{Record, pair_with_entries};
use super::settings::Settings;
use crate::base::files::Files;
use crate::base::ids::Change;
use crate::base::place::Place;
use crate::base::source::{Source, decode};
use crate::lang::{self, layout::Layout};
use crate::project;
use crate::rules::changes::Finding;

/// How many names a message lists.
const NAMED: usize = 10;

pub fn findings(comparison: &Comparison) -> Result<Vec<Finding>> {
    let mut findings = configuration(comparison)?;
    findings.extend(baselines(comparison));
    Ok(findings)
}

/// The files alone are compared, since other runs have other flags.
fn configuration(comparison: &Comparison) -> Result<Vec<Finding>> {
    let Comparison {
        settings, changes, ..
    } = comparison;
    let (before, after) = (&*changes.before, &*changes.after);
    let Some((earlier, old_file)) = (comparison.earlier_settings.as_ref())
        .and_then(|earlier| Some((earlier, earlier.config_file.as_deref()?)))
    else {
        return Ok(Vec::new());
    };
    let later = settings.in_revision(after)?;
    let new_file = later.config_file;
    if new_file.as_deref() == Some(old_file)
        && !comparison.has_changed(old_file)
        && later.options.queries == earlier.options.queries
    {
        return Ok(Vec::new());
    }
    let folder = old_file.parent().unwrap_or(old_file);
    let old = (settings.configured)(before, folder, Some(old_file))?;
    let new = (settings.configured)(after, folder, new_file.as_deref())?;
    let mut loosened = loosened_keys(&old, &new);
    loosened.extend(narrowed_scope(comparison, &old, &new));
    let is_redrawn = old.options.implementation != new.options.implementation;
    if loosened.is_empty() && !is_redrawn {
        return Ok(Vec::new());
    }
    let raised = raised_under(earlier, comparison)?;
    if loosened.is_empty() && !raised.is_empty() {
        loosened.push(("impl", "names other code".to_owned()));
    }
    let consequence = match raised.is_empty() {
        true => "the old settings would have raised nothing more in this change".to_owned(),
        false => format!("the old settings would have raised {}", listed(&raised)),
    };
    let finding = |(key, how): (&str, String)| {
        let file = new_file.as_deref().unwrap_or(old_file);
        let old = line_of_key(settings, before, old_file, key);
        let new = line_of_key(settings, after, file, key);
        let place = new
            .clone()
            .unwrap_or_else(|| line_of(settings, after, file, |_| true).0);
        let message = format!("it {how}; {consequence}");
        Finding::new(Change::GateChanged, key, &place, &message).between(old.as_ref(), new.as_ref())
    };
    Ok(loosened.into_iter().map(finding).collect())
}

/// Each key with what it now does.
fn loosened_keys(old: &Settings, new: &Settings) -> Vec<(&'static str, String)> {
    fn beyond<T: Display + PartialEq>(these: &[T], those: &[T]) -> Vec<String> {
        let extra = these.iter().filter(|it| !those.contains(it));
        extra.map(|it| format!("`{it}`")).collect()
    }
    let (was, is) = (&old.options, &new.options);
    let ignored = [
        beyond(&is.ignored_reasons, &was.ignored_reasons),
        beyond(&is.ignored_advisories, &was.ignored_advisories),
    ];
    let denied = [
        beyond(&old.denied, &new.denied),
        beyond(&old.denied_changes, &new.denied_changes),
    ];
    let lists = [
        ("ignore", "now switches off", ignored.concat()),
        ("deny", "no longer denies", denied.concat()),
        (
            "fail-on",
            "no longer counts",
            beyond(&old.fail_on, &new.fail_on),
        ),
        (
            "assertion-functions",
            "now takes for a check",
            beyond(&is.assertion_functions, &was.assertion_functions),
        ),
        (
            "test-functions",
            "no longer takes for a test",
            beyond(&was.test_functions, &is.test_functions),
        ),
        (
            "card-families",
            "no longer asks for",
            beyond(&old.card_families, &new.card_families),
        ),
    ];
    let lists = lists.into_iter().filter(|list| !list.2.is_empty());
    let mut keys: Vec<_> = lists
        .map(|(key, verb, names)| (key, format!("{verb} {}", listed(&names))))
        .collect();
    let limits = [
        ("max-ratio", old.max_percent, new.max_percent),
        ("min-flags", was.min_flags as f64, is.min_flags as f64),
    ];
    let raised = limits.into_iter().filter(|(_, was, is)| is > was);
    keys.extend(raised.map(|(key, was, is)| (key, format!("rose from {was} to {is}"))));
    if was.queries != is.queries {
        keys.push(("queries", "now gives names other meanings".to_owned()));
    }
    if old.strict && !new.strict {
        keys.push(("strict", "is switched off".to_owned()));
    }
    keys
}

/// A pattern that is only added counts even before a test matches it, or two changes would do unseen
/// what one cannot.
fn narrowed_scope(
    comparison: &Comparison,
    old: &Settings,
    new: &Settings,
) -> Option<(&'static str, String)> {
    let Comparison {
        settings, changes, ..
    } = comparison;
    let added = new.excluded.iter().filter(|it| !old.excluded.contains(it));
    let added: Vec<_> = added.map(|it| format!("`{it}`")).collect();
    let layout = Layout::new(&*changes.after, &settings.options);
    let (mut reached, mut reaches) = (old.scope.reaches(), new.scope.reaches());
    let sources = changes.listed.iter().filter(|it| project::is_source(it));
    let lost = sources.filter(|it| reached(it) && !reaches(it) && old.scope.audits(&layout, it));
    let lost: Vec<_> = lost.collect();
    let key = match lost.iter().any(|it| new.scope.excludes(it)) {
        true => "exclude",
        false => "paths",
    };
    let lost: Vec<_> = lost.iter().map(|it| settings.shown(it)).collect();
    let only_adds = !added.is_empty() && old.excluded.iter().all(|it| new.excluded.contains(it));
    match lost.is_empty() {
        false => Some((key, format!("now leaves out {}", listed(&lost)))),
        true => only_adds.then(|| ("exclude", format!("now leaves out {}", listed(&added)))),
    }
}

/// What a run under the earlier settings answers for, and this run does not.
fn raised_under(earlier: &Settings, comparison: &Comparison) -> Result<Vec<String>> {
    let raised = |comparison: &Comparison| {
        let (settings, difference) = (
            comparison.settings,
            Difference::of(comparison, Vec::new(), &[]),
        );
        let mut raised = BTreeSet::new();
        for (test, blame) in difference.audit.tests.iter().zip(&difference.blame) {
            let is_denied = blame
                .advisories
                .iter()
                .any(|id| settings.denied.contains(id));
            if is_denied || blame.mirror && settings.counts(test.kind) {
                raised.insert(format!("`{}` ({})", test.name, test.place.position()));
            }
        }
        raised
    };
    let then = raised(&comparison.under(earlier)?);
    Ok(then.difference(&raised(comparison)).cloned().collect())
}

/// A comparing run names no baseline, so every changed file that is one is taken.
fn baselines(comparison: &Comparison) -> Vec<Finding> {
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
    let was_covered = |entry: &Record| {
        let language = lang::of_path(Path::new(&entry.path)).map(|it| it.id());
        let covers = |it: &Baseline| language.is_none_or(|language| it.covers(language));
        earlier.iter().any(covers)
    };
    let finding = |path: &Path| {
        let entries = read(after, path)?.entries;
        let accepts_more = |(entry, old): &(&Record, Option<usize>)| {
            was_covered(entry) && old.is_none_or(|old| entry.accepts_more_than(&known[old]))
        };
        let partners = pair_with_entries(&known, &entries);
        let added: Vec<_> = entries.iter().zip(partners).filter(accepts_more).collect();
        let quoted = serde_json::to_string(&added.first()?.0.name).ok()?;
        let (place, _) = line_of(settings, after, path, |line| line.contains(&quoted));
        let names = added
            .iter()
            .map(|(it, _)| format!("`{}` ({})", it.name, it.path));
        let names = listed(&names.collect::<Vec<_>>());
        let message = format!("it now accepts what the old one would have raised: {names}");
        let finding = Finding::new(Change::GateChanged, "baseline", &place, &message);
        Some(finding.between(None, Some(&place)))
    };
    paths.iter().filter_map(|path| finding(path)).collect()
}

/// In `pyproject.toml`, other tools have keys of the same names.
fn line_of_key(settings: &Settings, files: &dyn Files, file: &Path, key: &str) -> Option<Place> {
    let mut is_ours = true;
    let (place, is_found) = line_of(settings, files, file, |line| {
        let line = line.trim_start();
        if line.starts_with('[') {
            is_ours = line.contains("mirror-audit");
        }
        is_ours && line.split('=').next().map(str::trim) == Some(key)
    });
    is_found.then_some(place)
}

/// The first line that passes `test`, or else the first of all.
fn line_of(
    settings: &Settings,
    files: &dyn Files,
    file: &Path,
    test: impl FnMut(&str) -> bool,
) -> (Place, bool) {
    let text = decode(&files.read(file).unwrap_or_default());
    let found = text.lines().position(test);
    let source = Source::new(file.to_owned(), settings.shown(file), text);
    let line = source.line_span(found.unwrap_or(0) + 1);
    (source.place(line), found.is_some())
}

fn listed(names: &[String]) -> String {
    let named = names[..names.len().min(NAMED)].join(", ");
    match names.len().saturating_sub(NAMED) {
        0 => named,
        rest => format!("{named} and {rest} more"),
    }
}
