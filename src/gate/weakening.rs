//! Gathers the findings on what a change does to tests and functions.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::comparison::Comparison;
use super::{functions, pipelines};
use crate::base::ids::Change;
use crate::base::place::WarningKind;
use crate::lang::layout::Layout;
use crate::project::Project;
use crate::rules::changes::{self, ChangeFinding, CodeChange, Version};

pub fn findings(comparison: &Comparison, with_untested: bool) -> Vec<ChangeFinding> {
    let Comparison { changes, code, .. } = comparison;
    let project =
        |files, options| Project::sharing(Layout::new(files, options), &comparison.modules);
    let before = project(&*changes.before, &comparison.earlier_options);
    let after = project(&*changes.after, &comparison.options);
    let mut findings = on_tests(comparison, (&before, &after), code);
    findings.extend(functions::findings(
        comparison,
        (&before, &after),
        &findings,
        with_untested,
    ));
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
    let mut requests = pipelines::Requests::new(comparison);
    for version in &mut later {
        version.is_requested = version.request().is_some_and(|it| requests.has(it));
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
