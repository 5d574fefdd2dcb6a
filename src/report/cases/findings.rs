//! Turns the cases that need a decision into findings. A function's pairs make one.

use rustc_hash::FxHashMap;

use super::Listing;
use crate::base::ids::{CaseKind, Disposition};
use crate::report::catalog::Topic;
use crate::report::document::from_root;
use crate::report::finding::{Cause, Finding, Label, Severity, fingerprint};
use crate::report::words::counted;
use crate::rules::cases::covering::Strength;
use crate::rules::cases::model::{Case, Subject};

/// Proposed calls that are shown for one function; the JSON report has them all.
const MOST_CALLS: usize = 20;
const GROUP: &str = "To decide";

/// Those most worth acting on come first; within a rank, they keep their order in the source.
pub fn all(listing: &Listing) -> Vec<Finding> {
    let mut findings = Vec::new();
    for subject in listing.subjects {
        let path = from_root(&listing.repository_prefix, &subject.place.path);
        let open = subject
            .cases
            .iter()
            .filter(|case| case.disposition() == Disposition::NeedsDecision);
        let (pairs, others): (Vec<_>, Vec<_>) = open.partition(|case| case.kind == CaseKind::Pair);
        if !pairs.is_empty() || !subject.proposals.is_empty() {
            let identity = fingerprint(&[&path, &subject.title, "pairs"]);
            let finding = of_pairs(subject, &pairs, listing.strength, identity);
            findings.push(((CaseKind::Pair, pairs.is_empty()), finding));
        }
        let mut seen = FxHashMap::default();
        for case in others {
            let repeat: &mut usize = seen.entry(&case.demand).or_default();
            *repeat += 1;
            let identity = fingerprint(&[&path, &subject.title, &case.demand, &repeat.to_string()]);
            let rank = (case.kind, case.prediction().is_none());
            findings.push((rank, of_case(subject, case, identity)));
        }
    }
    // A bug that is sure to go unnoticed is the best reason to act.
    findings
        .sort_by_key(|&((kind, has_no_bug), _)| (kind == CaseKind::Pair, has_no_bug, kind as u8));
    findings.into_iter().map(|(_, finding)| finding).collect()
}

fn of_kind(subject: &Subject, kind: CaseKind) -> impl Iterator<Item = &Case> {
    subject.cases.iter().filter(move |case| case.kind == kind)
}

fn of_case(subject: &Subject, case: &Case, fingerprint: String) -> Finding {
    let mut facts = Vec::new();
    let label = match case.kind {
        CaseKind::ErrorExit => "no test expects this failure".to_owned(),
        _ => format!("no test {}", case.demand),
    };
    if case.kind == CaseKind::Field {
        let fields = || of_kind(subject, case.kind);
        let covered = fields().filter(|it| it.disposition() == Disposition::Covered);
        let (covered, all) = (covered.count(), counted(fields().count(), "field"));
        let fact = format!("{covered} of {all} are ever given a bad value");
        facts.push(("so far", fact));
    }
    if let Some((bug, _)) = case.prediction() {
        facts.push(("unnoticed if", bug.description.clone()));
    }
    facts.extend(case.patch.clone().map(|patch| ("patch", patch)));
    let label = Label::new(&case.place, label);
    let noun = match case.kind {
        CaseKind::ErrorExit => "error exit",
        CaseKind::Field => "constrained field",
        _ => "limit",
    };
    Finding {
        group: GROUP,
        cause: Some(Cause {
            key: subject.place.position(),
            ..Cause::new(&subject.title, "has no test for", noun)
        }),
        facts,
        fingerprint,
        ..Finding::about(Topic::Case(case.kind), &subject.title, label)
    }
}

/// With no open pair, the proposals are for triples, and the gate does not fail.
fn of_pairs(subject: &Subject, open: &[&Case], strength: Strength, fingerprint: String) -> Finding {
    let (count, total) = (open.len(), of_kind(subject, CaseKind::Pair).count());
    let example = if count > 1 { "for one, " } else { "" };
    let (severity, statement, label) = match open.first() {
        Some(first) => (
            Severity::Error,
            format!("has {count} of {total} pairs of values that no test passes"),
            format!("{example}no test {}", first.demand),
        ),
        None => (
            Severity::Note,
            "has triples of values that no test passes".to_owned(),
            "every pair is covered".to_owned(),
        ),
    };
    let calls = subject.proposals.iter().take(MOST_CALLS);
    let mut facts: Vec<_> = calls.map(|call| ("call with", call.clone())).collect();
    if let more @ 1.. = subject.proposals.len().saturating_sub(MOST_CALLS) {
        facts.push(("and", format!("{more} more, which the JSON report lists")));
    }
    if strength == Strength::Triples && !facts.is_empty() {
        facts.push(("note", "these calls cover every triple".to_owned()));
    }
    let label = Label::new(&subject.place, label);
    Finding {
        severity,
        group: GROUP,
        statement,
        facts,
        fingerprint,
        ..Finding::about(Topic::Case(CaseKind::Pair), &subject.title, label)
    }
}
