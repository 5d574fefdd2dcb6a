//! Which change findings fail the gate: those that are denied, and that nobody has accepted.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use super::comparison::Comparison;
use super::outcome::{Allowance, ChangeFinding, JudgedChange};
use crate::base::ids::{Change, MirrorKind, Status};

/// Only `--allow` is heeded here; [`accept_by_trailers`] comes after.
pub fn judge(comparison: &Comparison, findings: Vec<ChangeFinding>) -> Vec<JudgedChange> {
    let tests = comparison.later.iter().zip(&comparison.partners);
    let tests: BTreeMap<_, _> = tests
        .map(|(test, old)| ((&test.place.path, &test.name), (test, old)))
        .collect();
    let hollow = Some(MirrorKind::Hollow);
    let is_denied = |finding: &ChangeFinding| {
        let test = tests.get(&(&finding.place.path, &finding.name));
        match (finding.id, test) {
            (id, _) if comparison.denies(id) => true,
            (Change::TestUnread, _) => true,
            (Change::TestDisabled, Some((test, _))) => test.status == Status::Unparsed,
            // It lets in a test that the gate would refuse, as a new line in the baseline does.
            (Change::WaiverAdded, Some((test, old))) => {
                test.waiver.as_ref().is_some_and(|it| it.kind == hollow)
                    && old.is_none_or(|at| comparison.earlier[at].kind != hollow)
                    && comparison.settings.counts(hollow)
                    && comparison.denies(Change::GateChanged)
            }
            _ => false,
        }
    };
    let allowance = (comparison.settings.allowance.clone()).map(|reason| Allowance {
        reason,
        is_trailer: false,
    });
    let judged = findings.into_iter().map(|finding| JudgedChange {
        is_denied: is_denied(&finding),
        allowance: allowance.clone(),
        finding,
    });
    judged.collect()
}

/// A trailer accepts what its commit brought about, or left standing in the files that it touches.
/// What is still found when the work is compared with that commit came later, and is not accepted.
pub fn accept_by_trailers(
    comparison: &Comparison,
    changes: &mut [JudgedChange],
    findings_since: impl Fn(&str) -> Result<Vec<ChangeFinding>>,
) -> Result<()> {
    let key = |it: &ChangeFinding| (it.id, it.name.clone());
    let keys_since = |commit: &str| -> Result<BTreeSet<_>> {
        Ok(findings_since(commit)?.iter().map(key).collect())
    };
    let mut open: Vec<_> = changes.iter_mut().collect();
    for trailer in comparison.repository.trailers(comparison.base)? {
        open.retain(|it| it.allowance.is_none());
        if open.is_empty() || trailer.files.is_empty() {
            continue;
        }
        let is_touched = |it: &ChangeFinding| {
            (trailer.files).contains(&comparison.settings.absolute(&it.place.path))
        };
        let later = keys_since(&trailer.commit)?;
        let mut standing: Vec<_> = open.iter_mut().collect();
        standing.retain(|it| !later.contains(&key(&it.finding)));
        // A line of `pytest.ini` or of a helper gives findings in other files.
        if trailer.parent != comparison.base && !standing.iter().all(|it| is_touched(&it.finding)) {
            let own = keys_since(&trailer.parent)?;
            standing.retain(|it| is_touched(&it.finding) || own.contains(&key(&it.finding)));
        }
        for change in standing {
            change.allowance = Some(Allowance {
                reason: trailer.reason.clone(),
                is_trailer: true,
            });
        }
    }
    Ok(())
}
