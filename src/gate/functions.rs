//! Gathers the findings on the functions of the implementation.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use ignore::gitignore::Gitignore;

use super::comparison::Comparison;
use super::git::Changes;
use super::settings::Settings;
use crate::base::ids::Change;
use crate::project::discovery::Scope;
use crate::project::{self, Project};
use crate::rules::changes::{ChangeFinding, CodeChange, EditedFunction, fitted, unchecked};
use crate::rules::functions::{self, Sources, Watch, Watched, is_mirror};
use crate::rules::verdict::Verdict;

/// `on_tests` is what the change does to the tests. Finding untested functions may take reading the
/// whole implementation, so it is done only `with_untested`.
pub fn findings(
    comparison: &Comparison,
    (before, after): (&Project, &Project),
    on_tests: &[ChangeFinding],
    with_untested: bool,
) -> Vec<ChangeFinding> {
    let Comparison {
        settings,
        earlier,
        code,
        ..
    } = comparison;
    let is_ours = |file: &Path| is_ours(settings, after, file);
    let (old, mut new) = code.edited_functions(before, after);
    new.retain(|it| is_ours(&it.module.source.path));

    let later = || comparison.later.iter().zip(&comparison.partners);
    let edited = later()
        .filter(|(test, old)| old.is_none_or(|at| earlier[at].body_digest != test.body_digest));
    let edited: BTreeSet<_> = edited.map(|(it, _)| (&*it.place.path, &*it.name)).collect();
    let is_old = |path: &str, name: &str| !edited.contains(&(path, name));
    let reads_change = |file: &PathBuf| comparison.touched.contains_key(file);
    let mut findings = fitted::findings(
        after,
        (&old, &new),
        &comparison.later_files,
        reads_change,
        is_old,
    );

    let weakened: Vec<_> = earlier
        .iter()
        .filter(|it| is_weakened(it, on_tests))
        .collect();
    let files = BTreeSet::from_iter(weakened.iter().map(|it| settings.absolute(&it.place.path)));
    let mut lost = unchecked::checked_by(before, &weakened, &Vec::from_iter(files));
    lost.retain(|(file, _), _| is_ours(file));
    let mut added = new;
    let has_mirror = later().any(|(test, _)| is_mirror(test));
    let new_tests: Vec<_> = later().filter(|it| it.1.is_none()).map(|it| it.0).collect();
    EditedFunction::keep_added(&mut added, &old);
    if !has_mirror && !added.is_empty() {
        let namesakes = unchecked::Namesakes::among(&new_tests);
        added.retain(|it| !namesakes.of(it.name).is_empty());
    }

    let fresh = code
        .files_with_fresh_functions()
        .filter(|it| with_untested && is_ours(it));
    let fresh = fresh.chain(added.iter().map(|it| &*it.module.source.path));
    let fresh = fresh.filter(|_| comparison.fresh_are_watched != Some(true));
    let files = BTreeSet::from_iter(fresh.chain(lost.keys().map(|it| &*it.0)));
    if files.is_empty() {
        return findings;
    }
    let changes = &comparison.changes;
    let (tests, sources) = around(after, settings, changes, &comparison.later_files, &files);
    let is_asked_about = |it: &Watched| {
        code.is_fresh(&it.file, it.span) || unchecked::lost_test(after, &lost, it).is_some()
    };
    let is_open = |it: &Watched| it.is_unwatched() && is_asked_about(it);
    if comparison.fresh_are_watched != Some(false)
        && functions::settles(after, (&tests, &sources.files), &files, is_open)
    {
        return findings;
    }
    let survey = functions::survey(after, &tests, sources, functions::Detail::Status);
    findings.extend(unchecked::findings(
        after,
        &survey,
        (&added, &new_tests),
        &lost,
    ));
    let fresh = survey.functions.iter();
    let fresh =
        fresh.filter(|it| with_untested && code.is_fresh(&it.file, it.span) && is_ours(&it.file));
    findings.extend(fresh.filter_map(|function| {
        let message = match function.status {
            Watch::Untested => "it is new or edited, and no test can reach it",
            Watch::MirrorsOnly => "it is new or edited, and only mirrors reach it",
            Watch::Indirect | Watch::Tested => return None,
        };
        let place = &function.place;
        let finding = ChangeFinding::new(Change::UntestedFunction, &function.name, place, message);
        Some(finding.between(None, Some(place)))
    }));
    findings
}

fn is_weakened(test: &Verdict, on_tests: &[ChangeFinding]) -> bool {
    use Change::{CheckLoosened, CheckRemoved, TestRemoved};
    let mut losses = on_tests
        .iter()
        .filter(|it| matches!(it.id, CheckRemoved | CheckLoosened | TestRemoved));
    losses.any(|finding| {
        (&finding.name, &finding.place.path) == (&test.name, &test.place.path)
            || finding.before.as_ref().is_some_and(|it| {
                it.path == test.place.path && (test.place.line..=test.end_line).contains(&it.line)
            })
    })
}

/// Whether the function is in the implementation that this run answers for.
fn is_ours(settings: &Settings, project: &Project, file: &Path) -> bool {
    let is_at_home = match &project.layout.options.implementation[..] {
        [] => (settings
            .scope
            .paths
            .iter()
            .filter_map(|it| project.layout.root(it)))
        .any(|it| file.starts_with(it)),
        named => named.iter().any(|it| file.starts_with(it)),
    };
    is_at_home && !settings.scope.excludes(file)
}

/// Whether the tests near them show that every new or edited function is watched.
pub fn fresh_are_watched(
    project: &Project,
    settings: &Settings,
    changes: &Changes,
    code: &CodeChange,
    test_files: &BTreeSet<PathBuf>,
) -> bool {
    let files = code.files_with_fresh_functions();
    let files = BTreeSet::from_iter(files.filter(|it| is_ours(settings, project, it)));
    files.is_empty() || {
        let (tests, sources) = around(project, settings, changes, test_files, &files);
        let is_open = |it: &Watched| it.is_unwatched() && code.is_fresh(&it.file, it.span);
        functions::settles(project, (&tests, &sources.files), &files, is_open)
    }
}

/// The tests and the code through which a function in `files` may be reached.
fn around<'c>(
    project: &Project,
    settings: &Settings,
    changes: &'c Changes,
    test_files: &BTreeSet<PathBuf>,
    files: &BTreeSet<&Path>,
) -> (Vec<PathBuf>, Sources<'c>) {
    let layout = &project.layout;
    let projects = files
        .iter()
        .filter_map(|file| Some(layout.root(file)?.to_owned()));
    // A test watches a function whether or not this run was asked about that test.
    let around = Scope::new(projects.collect(), Gitignore::empty());
    let others = changes.listed.difference(test_files).filter(|path| {
        project::is_source(path)
            && around.reaches(layout, path)
            && layout.may_hold_tests(path)
            && layout.is_file(path)
    });
    let tests = BTreeSet::from_iter(test_files.iter().chain(others).cloned());
    let sources = Sources::of(project, &settings.scope, Some(&changes.listed));
    (Vec::from_iter(tests), sources)
}
