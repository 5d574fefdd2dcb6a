//! Keeps a report on some of a project's tests from judging the code that the others watch.

use std::collections::BTreeSet;
use std::path::Path;

use ignore::gitignore::Gitignore;

use super::cli::ScopeArgs;
use crate::gate::settings::Settings;
use crate::project::Project;
use crate::project::discovery::Scope;
use crate::rules::functions::{Survey, Watch};

/// If the project has tests outside the audited paths, gives those paths. It then keeps only the
/// code that `--impl` names, or else what lies in those paths and the files that their tests call.
pub fn narrow(
    survey: &mut Survey,
    project: &Project,
    settings: &Settings,
    typed: &ScopeArgs,
) -> Option<Vec<String>> {
    let (scope, here) = (&settings.scope, &settings.options.current_dir);
    let is_named = |file: &Path| scope.paths.iter().any(|it| file.starts_with(it));
    // What a configuration names is its whole suite.
    let home = settings.config_file.as_deref().and_then(Path::parent);
    if typed.paths.is_empty() && home == Some(here) {
        return None;
    }
    let around = scope
        .paths
        .iter()
        .filter_map(|it| project.layout.outermost(it));
    let around = Scope::new(
        around.filter(|it| !is_named(it)).collect(),
        Gitignore::empty(),
    );
    let is_other = |it: &Path| !is_named(it) && !scope.excludes(it);
    around
        .holds(|it| is_other(it) && project.layout.may_hold_tests(it))
        .then_some(())?;

    if typed.implementation.is_empty() {
        let called = survey.functions.iter();
        let called = called.filter(|it| it.status == Watch::Tested || !it.mirrors.is_empty());
        let called = BTreeSet::from_iter(called.map(|it| it.file.clone()));
        (survey.functions).retain(|it| is_named(&it.file) || called.contains(&it.file));
    }
    Some(scope.paths.iter().map(|it| settings.shown(it)).collect())
}
