//! Gathers the findings on what a change does to tests and functions.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use ignore::gitignore::Gitignore;

use super::comparison::Comparison;
use crate::base::ids::Change;
use crate::base::place::WarningKind;
use crate::lang::layout::Layout;
use crate::project::discovery::Scope;
use crate::project::{self, Project};
use crate::rules::changes::{self, ChangeFinding, CodeChange, Version};
use crate::rules::functions::{self, Watch};

/// ChangeFinding untested functions takes reading the whole implementation.
pub fn findings(comparison: &Comparison, with_functions: bool) -> Vec<ChangeFinding> {
    let Comparison { changes, code, .. } = comparison;
    let before = Project::new(Layout::new(&*changes.before, &comparison.earlier_options));
    let after = Project::new(Layout::new(&*changes.after, &comparison.options));
    let mut findings = on_tests(comparison, (&before, &after), code);
    if with_functions {
        findings.extend(untested_functions(comparison, &after, code));
    }
    findings
}

fn on_tests(
    comparison: &Comparison,
    (before, after): (&Project, &Project),
    code: &CodeChange,
) -> Vec<ChangeFinding> {
    let Comparison {
        settings,
        changes,
        earlier_files,
        later_files,
        ..
    } = comparison;
    let mut files = comparison.rewritten();
    files.extend(earlier_files.symmetric_difference(later_files));
    files.extend(&comparison.origins);
    let present = |project: &Project, listed: &BTreeSet<PathBuf>| {
        let is_listed = |path: &PathBuf| listed.contains(path) || comparison.origins.contains(path);
        let files = files.iter().copied();
        let files = files.filter(|path| is_listed(path) && project.layout.is_file(path));
        files.cloned().collect::<Vec<_>>()
    };
    let [old, new] = &comparison.ahead;
    let old = old.take_summaries(before, present(before, earlier_files));
    let new = new.take_summaries(after, present(after, later_files));
    let mut earlier = Version::each(&comparison.earlier, old);
    let mut later = Version::each(&comparison.later, new);
    for version in &mut earlier {
        let file = settings.absolute(version.path());
        version.left_out = match (later_files.contains(&file), changes.after.is_file(&file)) {
            (false, true) if !changes.listed.contains(&file) => Some(IGNORED),
            (false, true) if !settings.scope.reaches(&after.layout, &file) => {
                Some("its folder is now marked as installed or built code, so it is not audited")
            }
            (false, true) => Some("its runner's settings now leave its file out"),
            _ if !files.contains(&file) => Some("its runner no longer collects it"),
            _ => None,
        };
    }
    for version in &mut later {
        let file = settings.absolute(version.path());
        version.left_out = comparison.newly_ignored.contains(&file).then_some(IGNORED);
    }
    let mut findings = changes::compare(&earlier, &later, &comparison.partners, code);
    // A test that seems gone may stand in what does not parse.
    let warnings = comparison.later_warnings.iter();
    let broken = warnings.filter(|it| it.kind == WarningKind::Unparsed);
    let broken: BTreeSet<_> = broken.map(|it| &it.path).collect();
    let was_broken = |path: &String| {
        let mut warnings = comparison.earlier_warnings.iter();
        warnings.any(|it| it.kind == WarningKind::Unparsed && it.path == *path)
    };
    let newly_broken: BTreeSet<_> = broken.into_iter().filter(|it| !was_broken(it)).collect();
    findings.retain(|it| it.id != Change::TestRemoved || !newly_broken.contains(&it.place.path));
    findings
}

const IGNORED: &str = "`.gitignore` now leaves its file out";

fn untested_functions(
    comparison: &Comparison,
    project: &Project,
    code: &CodeChange,
) -> Vec<ChangeFinding> {
    let Comparison {
        settings, changes, ..
    } = comparison;
    let layout = &project.layout;
    let homes: Vec<_> = match &layout.options.implementation[..] {
        [] => (settings.scope.paths.iter())
            .filter_map(|path| layout.root(path))
            .collect(),
        named => named.iter().map(PathBuf::as_path).collect(),
    };
    let is_ours = |file: &Path| {
        homes.iter().any(|home| file.starts_with(home)) && !settings.scope.excludes(file)
    };
    let projects = code
        .files_with_fresh_functions()
        .filter(|file| is_ours(file));
    let projects: Vec<_> = projects
        .filter_map(|file| Some(layout.root(file)?.to_owned()))
        .collect();
    if projects.is_empty() {
        return Vec::new();
    }
    // A test watches a function whether or not this run was asked about that test.
    let around = Scope::new(projects, Gitignore::empty());
    let others = changes
        .listed
        .iter()
        .filter(|path| project::is_source(path) && around.reaches(layout, path));
    let others = others.filter(|path| layout.may_hold_tests(path) && layout.is_file(path));
    let tests: BTreeSet<_> = comparison
        .later_files
        .iter()
        .chain(others)
        .cloned()
        .collect();
    let tests: Vec<_> = tests.into_iter().collect();
    let mut sources = functions::sources(project, &settings.scope);
    // The index may hold what the disk no longer does.
    let is_off_disk = |path: &&PathBuf| project::is_source(path) && !path.exists();
    sources.extend(changes.listed.iter().filter(is_off_disk).cloned());
    sources.retain(|path| project.layout.is_file(path));
    let survey = functions::survey(project, &tests, &sources);
    let fresh = survey.functions.iter();
    let fresh = fresh.filter(|it| code.is_fresh(&it.file, it.span) && is_ours(&it.file));
    let findings = fresh.filter_map(|function| {
        let message = match function.status {
            Watch::Untested => "it is new or edited, and no test can reach it",
            Watch::MirrorsOnly => "it is new or edited, and only mirrors reach it",
            Watch::Indirect | Watch::Tested => return None,
        };
        let finding = ChangeFinding::new(
            Change::UntestedFunction,
            &function.name,
            &function.place,
            message,
        );
        Some(finding.between(None, Some(&function.place)))
    });
    findings.collect()
}
