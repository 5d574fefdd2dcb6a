//! `gate-changed`: the change loosens a configuration.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::comparison::Comparison;
use super::difference::Difference;
use super::outcome::ChangeFinding;
use super::settings::Settings;
use super::weakening;
use crate::base::files::normalise;
use crate::base::ids::Change;
use crate::base::place::Place;
use crate::base::source::Source;
use crate::lang::layout::Layout;
use crate::project;

/// How many names a message lists.
const NAMED: usize = 10;

/// `on_tests` is what this run found the change to do to the tests.
pub fn findings(comparison: &Comparison, on_tests: &[ChangeFinding]) -> Result<Vec<ChangeFinding>> {
    let Some(earlier) = &comparison.earlier_settings else {
        return Ok(Vec::new());
    };
    let later = comparison
        .settings
        .in_revision(&*comparison.changes.after)?;
    let files = [earlier, &later].map(|it| it.config_file.clone());
    let mut findings = nested(comparison, &files);
    if files[0] == files[1]
        && !files[0]
            .as_ref()
            .is_some_and(|it| comparison.has_changed(it))
        && later.options.queries == earlier.options.queries
    {
        return Ok(findings);
    }
    let Some(mut edit) = Edit::between(comparison, &files)? else {
        return Ok(findings);
    };
    let is_first = files[0].is_none();
    // `init` writes it. Flags that deny `gate-changed` show that there was a gate before.
    if is_first && !earlier.denied_changes.contains(&Change::GateChanged) {
        edit.loosened.retain(|(key, _)| *key != "fail-on");
    }
    if edit.loosened.is_empty() && !edit.is_redrawn {
        return Ok(findings);
    }
    let then = comparison.under(earlier)?;
    let mut raised = raised(&then, &weakening::findings(&then, false));
    let still_raised = self::raised(comparison, on_tests);
    raised.retain(|it| !still_raised.contains(it));
    if edit.loosened.is_empty() && !raised.is_empty() {
        edit.loosened.push(("impl", "names other code".to_owned()));
    }
    let consequence = match raised.is_empty() {
        true if is_first => return Ok(findings),
        true => "the old settings would have raised nothing more in this change".to_owned(),
        false => format!(
            "the old settings would have raised {}",
            listed(&Vec::from_iter(raised))
        ),
    };
    findings.extend(edit.findings(&consequence));
    Ok(findings)
}

/// The configurations below this run's `own`, which answer for their folders in other runs.
fn nested(comparison: &Comparison, own: &[Option<PathBuf>; 2]) -> Vec<ChangeFinding> {
    let Comparison {
        settings, changes, ..
    } = comparison;
    let layout = Layout::new(&*changes.before, &settings.options);
    let files = changes.suspects.iter().filter(|file| {
        file.extension().is_some_and(|it| it == "toml")
            && settings.scope.reaches(&layout, file)
            && comparison.has_changed(file)
    });
    let mut findings = Vec::new();
    for file in files {
        let folder = file.parent().unwrap_or(file);
        let nearest = |files| (settings.configured)(files, folder, None).map(|it| it.config_file);
        let edit = match [&*changes.before, &*changes.after].map(|it| nearest(it as _)) {
            [Ok(old @ Some(_)), Ok(new)] if [&old, &new].contains(&&Some(file.clone())) => {
                let files = [old, new];
                let is_own = own.iter().flatten().any(|it| it.starts_with(folder));
                (!is_own).then(|| Edit::between(comparison, &files))
            }
            [Ok(Some(_)), Err(error)] => Some(Err(error)),
            _ => None,
        };
        match edit.transpose().map(Option::flatten) {
            Ok(edit) => {
                findings.extend(edit.iter().flat_map(|it| {
                    it.findings("the hook, and a run in that folder, obey this file")
                }))
            }
            Err(error) => {
                let place = settings.source(&*changes.after, file).first_line();
                let message = format!("it can no longer be read: {error:#}");
                findings.push(ChangeFinding::new(
                    Change::GateChanged,
                    &place.path,
                    &place,
                    &message,
                ));
            }
        }
    }
    findings
}

/// One folder's configuration before and after. Flags are left out, since other runs have others.
struct Edit {
    before: Option<Source>,
    after: Source,
    /// Each key with what it now does.
    loosened: Vec<(&'static str, String)>,
    /// `impl` differs, which may loosen or tighten.
    is_redrawn: bool,
}

impl Edit {
    fn between(comparison: &Comparison, files: &[Option<PathBuf>; 2]) -> Result<Option<Self>> {
        let Comparison {
            settings, changes, ..
        } = comparison;
        let (before, after) = (&*changes.before, &*changes.after);
        let [old_file, new_file] = files.each_ref().map(Option::as_deref);
        let folders = files.iter().flatten().filter_map(|it| it.parent());
        let deepest = folders.max_by_key(|it| it.components().count());
        let Some((folder, file)) = deepest.zip(new_file.or(old_file)) else {
            return Ok(None);
        };
        let old = (settings.configured)(before, folder, old_file)?;
        let new = (settings.configured)(after, folder, new_file)?;
        let mut loosened = loosened_keys(&old, &new);
        loosened.extend(narrowed_scope(comparison, &old, &new));
        Ok(Some(Edit {
            before: old_file.map(|it| settings.source(before, it)),
            after: settings.source(after, file),
            loosened,
            is_redrawn: old.options.implementation != new.options.implementation,
        }))
    }

    fn findings(&self, consequence: &str) -> Vec<ChangeFinding> {
        let finding = |(key, how): &(&str, String)| {
            let old = self.before.as_ref().and_then(|it| line_of_key(it, key));
            let new = line_of_key(&self.after, key);
            let message = format!("it {how}; {consequence}");
            ChangeFinding::new(Change::GateChanged, key, &self.after.first_line(), &message)
                .between(old.as_ref(), new.as_ref())
        };
        self.loosened.iter().map(finding).collect()
    }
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
    let switches = [
        (
            "queries",
            was.queries != is.queries,
            "now gives names other meanings",
        ),
        ("strict", old.strict && !new.strict, "is switched off"),
        (
            "trailers",
            !old.trailers && new.trailers,
            "now lets a commit accept itself",
        ),
        (
            "baseline",
            old.baseline.is_some() && new.baseline.is_none(),
            "is gone, so the ratio decides",
        ),
    ];
    let switched = switches.into_iter().filter(|it| it.1);
    keys.extend(switched.map(|(key, _, how)| (key, how.to_owned())));
    keys
}

/// A narrowing counts even before it leaves out a test, or two changes would do unseen what one cannot.
fn narrowed_scope(
    comparison: &Comparison,
    old: &Settings,
    new: &Settings,
) -> Option<(&'static str, String)> {
    let Comparison {
        settings, changes, ..
    } = comparison;
    let layout = Layout::new(&*changes.after, &settings.options);
    let is_lost =
        |path: &Path| old.scope.reaches(&layout, path) && !new.scope.reaches(&layout, path);
    let sources = changes.listed.iter().filter(|it| project::is_source(it));
    let tests = sources.filter(|it| is_lost(it) && old.scope.audits(&layout, it));
    let mut lost: Vec<_> = tests.collect();
    if lost.is_empty() {
        let roots = old.scope.paths.iter();
        lost.extend(roots.filter(|it| layout.is_dir(it) && is_lost(it)));
    }
    let key = match lost.is_empty() || lost.iter().any(|it| new.scope.excludes(it)) {
        true => "exclude",
        false => "paths",
    };
    let mut names: Vec<_> = lost.iter().map(|it| settings.shown(it)).collect();
    if names.is_empty() {
        let dropped = old.excluded.iter().filter(|it| !new.excluded.contains(it));
        let added = new.excluded.iter().filter(|it| !old.excluded.contains(it));
        let exceptions = dropped.filter_map(|it| it.strip_prefix('!'));
        let exceptions = exceptions.filter(|it| excludes_pattern(new, new, it));
        let added = added.filter(|it| !it.starts_with('!') && !excludes_pattern(old, new, it));
        names.extend((added.map(String::as_str).chain(exceptions)).map(|it| format!("`{it}`")));
    }
    (!names.is_empty()).then(|| (key, format!("now leaves out {}", listed(&names))))
}

/// Whether `settings` leave out all that a pattern of `owner` matches: `tests/gen/a` lies in
/// `tests/gen`, and `gen` does not, since it matches at any depth.
fn excludes_pattern(settings: &Settings, owner: &Settings, pattern: &str) -> bool {
    let folder = owner.config_file.as_deref().and_then(Path::parent);
    let is_anchored = pattern.trim_end_matches('/').contains('/');
    let depth = if is_anchored { "" } else { "**/" };
    let path = format!("{depth}{}/*", pattern.trim_matches('/'));
    folder.is_some_and(|it| settings.scope.excludes(&normalise(&it.join(path))))
}

/// What a run answers for.
fn raised(comparison: &Comparison, on_tests: &[ChangeFinding]) -> BTreeSet<String> {
    let settings = comparison.settings;
    let difference = Difference::of(comparison, on_tests.to_vec(), &[]);
    let tests = difference.audit.tests.iter().zip(&difference.blame);
    let tests = tests.filter(|(test, blame)| {
        let mut advisories = blame.advisories.iter();
        advisories.any(|id| settings.denied.contains(id))
            || blame.mirror && settings.counts(test.kind)
    });
    let changes = difference
        .changes
        .iter()
        .filter(|it| comparison.denies(it.id));
    let all = tests.map(|(test, _)| (&test.name, &test.place));
    let all = all.chain(changes.map(|it| (&it.name, &it.place)));
    (all.map(|(name, place)| format!("`{name}` ({})", place.position()))).collect()
}

/// In `pyproject.toml`, other tools have keys of the same names.
fn line_of_key(source: &Source, key: &str) -> Option<Place> {
    let mut is_ours = true;
    source.find_line(|line| {
        let line = line.trim_start();
        if line.starts_with('[') {
            is_ours = line.contains("mirror-audit");
        }
        is_ours && line.split('=').next().map(str::trim) == Some(key)
    })
}

pub fn listed(names: &[String]) -> String {
    let named = names[..names.len().min(NAMED)].join(", ");
    match names.len().saturating_sub(NAMED) {
        0 => named,
        rest => format!("{named} and {rest} more"),
    }
}
