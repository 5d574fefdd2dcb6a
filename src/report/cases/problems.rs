//! Turns the cases that need a decision into diagnostics. A function's pairs make one.

use rustc_hash::FxHashMap;

use super::Listing;
use crate::base::ids::{CaseKind, Disposition};
use crate::report::catalog::Topic;
use crate::report::diagnostic::{Diagnostic, Label, Severity, fingerprint, from_root};
use crate::report::summary::counted;
use crate::rules::cases::covering::Strength;
use crate::rules::cases::model::{Case, Subject};

/// Proposed calls that are shown for one function; the JSON report has them all.
const MOST_CALLS: usize = 20;

pub fn all<'l>(listing: &Listing<'l>) -> Vec<Diagnostic<'l>> {
    let mut problems = Vec::new();
    for subject in listing.subjects {
        let path = from_root(&listing.repository_prefix, &subject.place.path);
        let open = subject
            .cases
            .iter()
            .filter(|case| case.disposition() == Disposition::NeedsDecision);
        let (pairs, others): (Vec<_>, Vec<_>) = open.partition(|case| case.kind == CaseKind::Pair);
        if !pairs.is_empty() || !subject.proposals.is_empty() {
            let identity = fingerprint(&[&path, &subject.title, "pairs"]);
            problems.push(of_pairs(subject, &pairs, listing.strength, identity));
        }
        let mut seen = FxHashMap::default();
        for case in others {
            let repeat: &mut usize = seen.entry(&case.demand).or_default();
            *repeat += 1;
            let identity = fingerprint(&[&path, &subject.title, &case.demand, &repeat.to_string()]);
            problems.push(of_case(subject, case, identity));
        }
    }
    problems
}

fn count(subject: &Subject, kind: CaseKind) -> (usize, usize) {
    let cases = || subject.cases.iter().filter(|case| case.kind == kind);
    (
        cases()
            .filter(|case| case.disposition() == Disposition::Covered)
            .count(),
        cases().count(),
    )
}

fn of_case<'l>(subject: &'l Subject, case: &'l Case, fingerprint: String) -> Diagnostic<'l> {
    let entry = Topic::Case(case.kind).entry();
    let mut facts = Vec::new();
    let label = match case.kind {
        CaseKind::ErrorExit => "no test expects this failure".to_owned(),
        _ => format!("no test {}", case.demand),
    };
    if case.kind == CaseKind::Field {
        let (covered, total) = count(subject, case.kind);
        facts.push((
            "so far",
            format!(
                "{covered} of {} are ever given a bad value",
                counted(total, "field")
            ),
        ));
    }
    if let Some((bug, _)) = case.prediction() {
        facts.push(("unnoticed if", bug.description.clone()));
    }
    facts.extend(case.patch.clone().map(|patch| ("patch", patch)));
    Diagnostic {
        severity: Severity::Error,
        rule: case.kind.into(),
        subject: &subject.title,
        statement: entry.title.to_owned(),
        primary: Label::new(&case.place, label),
        related: Vec::new(),
        facts,
        help: entry.fix.to_owned(),
        fingerprint,
    }
}

/// With no open pair, the proposals are for triples, and the gate does not fail.
fn of_pairs<'l>(
    subject: &'l Subject,
    open: &[&Case],
    strength: Strength,
    fingerprint: String,
) -> Diagnostic<'l> {
    let total = count(subject, CaseKind::Pair).1;
    let (severity, statement, label) = match open.first() {
        Some(first) => (
            Severity::Error,
            format!(
                "has {} of {total} pairs of values that no test passes",
                open.len()
            ),
            format!(
                "{}no test {}",
                if open.len() > 1 { "for one, " } else { "" },
                first.demand
            ),
        ),
        None => (
            Severity::Note,
            "has triples of values that no test passes".to_owned(),
            "every pair is covered".to_owned(),
        ),
    };
    let mut facts: Vec<_> = subject
        .proposals
        .iter()
        .take(MOST_CALLS)
        .map(|call| ("call with", call.clone()))
        .collect();
    if let more @ 1.. = subject.proposals.len().saturating_sub(MOST_CALLS) {
        facts.push(("and", format!("{more} more, which the JSON report lists")));
    }
    if strength == Strength::Triples && !facts.is_empty() {
        facts.push(("note", "these calls cover every triple".to_owned()));
    }
    Diagnostic {
        severity,
        rule: CaseKind::Pair.into(),
        subject: &subject.title,
        statement,
        primary: Label::new(&subject.place, label),
        related: Vec::new(),
        facts,
        help: Topic::Case(CaseKind::Pair).entry().fix.to_owned(),
        fingerprint,
    }
}
