//! Gates on what changed since a commit.

use std::path::PathBuf;

use anyhow::{Result, bail};

use super::comparison::Comparison;
use super::difference::Difference;
use super::git::{Repository, Side};
use super::outcome::{Outcome, Rule};
use super::settings::Settings;
use super::{
    acceptance, conclude, loosening, pipelines, records, require_scored_test, unread, weakening,
};
use crate::base::files::repository_root;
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
    let part @ Focus { edited, ceded } = focus.unwrap_or(&whole);
    let difference_in = |comparison: &Comparison| -> Result<Difference> {
        let with_untested = comparison.fresh_are_watched.is_some();
        let mut findings = weakening::findings(comparison, with_untested);
        findings.extend(loosening::findings(comparison, &findings)?);
        findings.extend(records::findings(comparison));
        findings.extend(pipelines::findings(comparison));
        findings.extend(unread::findings(comparison)?);
        let is_ceded = |path: PathBuf| ceded.iter().any(|folder| path.starts_with(folder));
        findings.retain(|it| !is_ceded(settings.absolute(&it.place.path)));
        findings.sort_by_cached_key(|it| (it.place.path.clone(), it.place.line, it.id));
        comparison.changes.require_complete()?;
        Ok(Difference::of(comparison, findings, edited))
    };
    let difference_from =
        |base: &str| difference_in(&Comparison::new(settings, &repository, base, side, part)?);

    let merged = match reference {
        "HEAD" => repository.merged()?,
        _ => Vec::new(),
    };
    let comparison = Comparison::new(settings, &repository, &base, side, part)?;
    let mut difference = difference_in(&comparison)?;
    for parent in &merged {
        difference.keep_only_what_is_in(&difference_from(parent)?);
    }
    if !comparison.has_tests && focus.is_none() {
        point_out_empty_scope(settings, side, &mut difference)?;
    }
    let mut changes = acceptance::judge(&comparison, difference.changes);
    let earlier = comparison.earlier_settings.as_ref();
    let takes_trailers = settings.trailers && earlier.is_none_or(|it| it.trailers);
    if takes_trailers {
        let findings_since = |commit: &str| Ok(difference_from(commit)?.changes);
        acceptance::accept_by_trailers(&comparison, &mut changes, findings_since)?;
    }
    let earlier = comparison.earlier_settings;
    let (denied, denied_changes) = earlier.map(|it| (it.denied, it.denied_changes)).unzip();
    let outcome = Outcome {
        audit: difference.audit,
        rule: Rule::Since {
            reference: reference.to_owned(),
            is_staged: side == Side::Index,
            takes_trailers,
        },
        denied: denied.unwrap_or_default(),
        denied_changes: denied_changes.unwrap_or_default(),
        departures: difference.departures,
        changes,
        ..Default::default()
    };
    Ok(conclude(settings, &difference.blame, outcome))
}

/// The same command line over the configuration in the index, since that is what is committed.
pub fn staged_settings(settings: &Settings) -> Result<Settings> {
    let repository = sole_repository(settings)?;
    let index = repository.changes(&repository.head()?, Side::Index)?.after;
    settings.in_revision(&*index)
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
