//! Gathers the findings on the functions of the implementation.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use ignore::gitignore::Gitignore;

use super::comparison::Comparison;
use crate::base::ids::Change;
use crate::project::discovery::Scope;
use crate::project::{self, Project};
use crate::rules::changes::{ChangeFinding, fitted, unchecked};
use crate::rules::functions::{self, Survey, Watch, is_mirror};
use crate::rules::verdict::Verdict;

/// `on_tests` is what the change does to the tests. Finding untested functions takes reading the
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
    let homes: Vec<_> = match &after.layout.options.implementation[..] {
        [] => (settings.scope.paths.iter())
            .filter_map(|path| after.layout.root(path))
            .collect(),
        named => named.iter().map(PathBuf::as_path).collect(),
    };
    let is_ours = |file: &Path| {
        homes.iter().any(|home| file.starts_with(home)) && !settings.scope.excludes(file)
    };
    let (old, mut new) = code.edited_functions(before, after);
    new.retain(|it| is_ours(&it.module.source.path));

    let later = || comparison.later.iter().zip(&comparison.partners);
    let unedited = later()
        .filter(|(test, old)| old.is_some_and(|at| earlier[at].body_digest == test.body_digest));
    let unedited: BTreeSet<_> = unedited
        .map(|(it, _)| (&*it.place.path, &*it.name))
        .collect();
    let readers: Vec<_> = comparison.touched.keys().cloned().collect();
    let is_old = |path: &str, name: &str| unedited.contains(&(path, name));
    let mut findings = fitted::findings(after, (&old, &new), &readers, is_old);

    let weakened: Vec<_> = earlier
        .iter()
        .filter(|it| is_weakened(it, on_tests))
        .collect();
    let files = BTreeSet::from_iter(weakened.iter().map(|it| settings.absolute(&it.place.path)));
    let mut lost = unchecked::checked_by(before, &weakened, &Vec::from_iter(files));
    lost.retain(|(file, _), _| is_ours(file));
    let mut added = new;
    let has_mirror = later().any(|(test, _)| is_mirror(test));
    added.retain(|it| has_mirror && !old.iter().any(|old| it.succeeds(old)));

    let fresh = code
        .files_with_fresh_functions()
        .filter(|it| with_untested && is_ours(it));
    let files = fresh.chain(added.iter().map(|it| &*it.module.source.path));
    let Some(survey) = survey(comparison, after, files.chain(lost.keys().map(|it| &*it.0))) else {
        return findings;
    };
    findings.extend(unchecked::findings(after, &survey, &added, &lost));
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

/// What watches each function of the projects that hold these files, if there are any.
fn survey<'f>(
    comparison: &Comparison,
    project: &Project,
    files: impl Iterator<Item = &'f Path>,
) -> Option<Survey> {
    let Comparison {
        settings, changes, ..
    } = comparison;
    let layout = &project.layout;
    let projects: Vec<_> = files
        .filter_map(|file| Some(layout.root(file)?.to_owned()))
        .collect();
    projects.first()?;
    // A test watches a function whether or not this run was asked about that test.
    let around = Scope::new(projects, Gitignore::empty());
    let others = changes.listed.iter().filter(|path| {
        project::is_source(path)
            && around.reaches(layout, path)
            && layout.may_hold_tests(path)
            && layout.is_file(path)
    });
    let tests = BTreeSet::from_iter(comparison.later_files.iter().chain(others).cloned());
    let mut sources = functions::sources(project, &settings.scope);
    // The index may hold what the disk no longer does.
    let is_off_disk = |path: &&PathBuf| project::is_source(path) && !path.exists();
    sources.extend(changes.listed.iter().filter(is_off_disk).cloned());
    sources.retain(|path| layout.is_file(path));
    Some(functions::survey(project, &Vec::from_iter(tests), &sources))
}
