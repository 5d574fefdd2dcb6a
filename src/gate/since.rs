//! Gates on what changed since a commit.

use std::path::PathBuf;

use anyhow::{Result, bail};

use super::comparison::Comparison;
use super::difference::Difference;
use super::git::{Repository, Side};
use super::outcome::{Outcome, Rule};
use super::settings::Settings;
use super::{conclude, require_scored_test, weakening};
use crate::base::files::repository_root;
use crate::base::ids::Change;
use crate::base::place::{Warning, WarningKind};

/// The part of the scope that an agent's hook asks about.
#[derive(Default)]
pub struct Focus {
    /// Only these files and the tests that use them, unless there are none.
    pub edited: Vec<PathBuf>,
    /// Folders that another configuration answers for.
    pub ceded: Vec<PathBuf>,
}

/// One side against its merge base with `reference`. Without a focus, the scope must hold a test.
pub fn since(
    settings: &Settings,
    reference: &str,
    side: Side,
    focus: Option<&Focus>,
) -> Result<Outcome> {
    let repository = sole_repository(settings)?;
    let base = repository.merge_base(reference)?;
    let whole = Focus::default();
    let Focus { edited, ceded } = focus.unwrap_or(&whole);
    let compare = |base| Comparison::new(settings, &repository, base, side, ceded);
    let difference_in = |comparison: &Comparison| -> Result<Difference> {
        let denies = |it: &Settings| it.denied_changes.contains(&Change::UntestedFunction);
        // An agent hears of untested functions only if they are denied, and they are slow to find.
        let with_functions =
            focus.is_none() || denies(settings) || comparison.earlier_settings.iter().any(denies);
        let mut findings = weakening::findings(comparison, with_functions)?;
        let is_ceded = |path: PathBuf| ceded.iter().any(|folder| path.starts_with(folder));
        findings.retain(|it| !is_ceded(settings.absolute(&it.place.path)));
        comparison.changes.require_complete()?;
        Ok(Difference::of(comparison, findings, edited))
    };

    let merged = match reference {
        "HEAD" => repository.merged()?,
        _ => Vec::new(),
    };
    let comparison = compare(&base)?;
    let mut difference = difference_in(&comparison)?;
    for parent in &merged {
        difference.keep_only_what_is_in(&difference_in(&compare(parent)?)?);
    }
    if !comparison.has_tests && focus.is_none() {
        point_out_empty_scope(settings, side, &mut difference)?;
    }
    let earlier = comparison.earlier_settings;
    let (denied, denied_changes) = earlier.map(|it| (it.denied, it.denied_changes)).unzip();
    let outcome = Outcome {
        audit: difference.audit,
        rule: Rule::Since {
            reference: reference.to_owned(),
        },
        denied: denied.unwrap_or_default(),
        denied_changes: denied_changes.unwrap_or_default(),
        departures: difference.departures,
        changes: difference.changes,
        allowances: repository.allowances(&base)?,
        ..Default::default()
    };
    Ok(conclude(settings, &difference.blame, outcome))
}

fn sole_repository(settings: &Settings) -> Result<Repository> {
    let paths = &settings.scope.paths;
    let mut pairs = paths.iter().zip(paths.iter().skip(1));
    if let Some((one, other)) =
        pairs.find(|(one, other)| repository_root(one) != repository_root(other))
    {
        bail!(
            "{} and {} are not in the same git repository, so they have no one history\n\
             Run once for each.",
            settings.shown(one),
            settings.shown(other)
        );
    }
    Repository::holding(settings.folder())
}

/// A named folder without a test is a mistake. A project that has none yet, or a commit hook that
/// is handed files of any kind, must still pass.
fn point_out_empty_scope(
    settings: &Settings,
    side: Side,
    difference: &mut Difference,
) -> Result<()> {
    let folders = settings.scope.paths.iter().filter(|path| path.is_dir());
    for folder in folders {
        if side == Side::WorkingTree && *folder != settings.options.current_dir {
            require_scored_test(settings, &difference.audit)?;
        }
        difference.audit.warnings.push(Warning {
            path: settings.shown(folder),
            line: 1,
            message: "no tests found here, so none was compared".to_owned(),
            kind: WarningKind::Refused,
        });
    }
    difference.audit.warnings.sort();
    Ok(())
}
