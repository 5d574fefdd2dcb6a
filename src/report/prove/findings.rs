//! Turns survivors, unreached code and the outcomes of witnesses into findings.

use super::Listing;
use crate::base::ids::{BugKind, Proof};
use crate::report::catalog::Topic;
use crate::report::diff::{Diff, Side};
use crate::report::document::from_root;
use crate::report::finding::{Cause, Finding, Label, Severity, fingerprint};
use crate::rules::bugs::PlantedBug;
use crate::rules::bugs::outcome::{Outcome, TestRun, WitnessOutcome};

pub fn severity(id: Proof) -> Severity {
    match id {
        Proof::BugSurvived | Proof::WitnessHeld => Severity::Error,
        Proof::BugUnreached => Severity::Warning,
        Proof::WitnessRefuted => Severity::Note,
    }
}

pub fn all(listing: &Listing) -> Vec<Finding> {
    let mut findings = Vec::new();
    let finding = |id, subject: &str, label: Label, bug: &PlantedBug| {
        let path = from_root(&listing.repository_prefix, &label.place.path);
        Finding {
            severity: severity(id),
            fingerprint: fingerprint(&[&path, subject, id.into(), &bug.before, &bug.after]),
            diff: diff(bug),
            ..Finding::about(Topic::Proof(id), subject, label)
        }
    };
    let open = |outcome| listing.with(outcome).filter(|it| it.0.impossible.is_none());
    for (bug, trial) in open(Outcome::Survived) {
        let label = Label::new(
            &bug.place,
            format!("no test notices if {}", bug.description),
        );
        findings.push(Finding {
            group: "Survivors",
            help: advice(bug.kind).to_owned(),
            named: Some(("stayed green", trial.tests.iter().map(named).collect())),
            ..finding(Proof::BugSurvived, &bug.function, label, bug)
        });
    }
    let outcomes = listing.results.iter().flat_map(|it| &it.witnesses);
    for (claim, (outcome, _)) in listing.plan.witnesses.iter().zip(outcomes) {
        let (test, Some(bug)) = (&listing.tests[claim.test], &claim.bug) else {
            continue;
        };
        let (id, remark) = match outcome {
            WitnessOutcome::Held => (Proof::WitnessHeld, "it still passed"),
            WitnessOutcome::Refuted => (Proof::WitnessRefuted, "it failed"),
            WitnessOutcome::NotRun => continue,
        };
        let label = Label::new(&test.place, format!("{remark} when {}", bug.description));
        let related = vec![Label::new(&bug.place, "the bug was planted here")];
        findings.push(Finding {
            group: "Witnesses",
            related,
            ..finding(id, &test.name, label, bug)
        });
    }
    // One for each function, since the same test would reach them all.
    let mut unreached: Vec<_> = open(Outcome::Unreached).map(|it| it.0).collect();
    unreached.dedup_by_key(|it| (&it.file, it.edit.body));
    for bug in unreached {
        let what = if bug.kind == BugKind::Emptied {
            "function"
        } else {
            "line"
        };
        let label = Label::new(&bug.place, format!("no test runs this {what}"));
        findings.push(Finding {
            group: "Unreached",
            diff: Diff::default(),
            cause: Some(Cause::new(
                &bug.place.path,
                "has code that no test runs in",
                "function",
            )),
            ..finding(Proof::BugUnreached, &bug.function, label, bug)
        });
    }
    findings.sort_by_key(|it| it.severity);
    findings
}

fn named(test: &TestRun) -> String {
    match test.path.as_str() {
        "" => format!("`{}`", test.name),
        path => format!("`{}` ({path}:{})", test.name, test.line),
    }
}

/// The bug within its line, if it fits in one.
fn diff(bug: &PlantedBug) -> Diff {
    let line = &bug.place.text;
    let (before, after) = match line.contains(&bug.before) {
        true => (line, line.replacen(&bug.before, &bug.after, 1)),
        false => (&bug.before, bug.after.clone()),
    };
    Diff::between(
        Side::new("diff", "- ", true, before),
        Side::new("diff", "+ ", false, &after),
    )
}

fn advice(kind: BugKind) -> &'static str {
    match kind {
        BugKind::Emptied => "Check what the function gives or does.",
        BugKind::WrongPart => "Check this value, with inputs for which the two lines differ.",
        BugKind::LostEffect => "Check the state or the call that this line is there for.",
        BugKind::LostGuard => {
            "Add a test in which only this condition decides, and check the outcome."
        }
        BugKind::Boundary => "Add a test that stands exactly on the limit, and check the outcome.",
        BugKind::Swapped => "Check something that differs between the two ways.",
    }
}
