//! Turns verdicts into diagnostics, so that every format words and ranks a finding alike.

use std::collections::HashMap;

use super::diagnostic::{Diagnostic, Label, Severity, fingerprint, from_root};
use super::summary::{is_denied, mirrors_fail};
use crate::base::ids::{Advisory, Reason};
use crate::gate::outcome::{Outcome, Rule};
use crate::report::catalog::Topic;
use crate::rules::verdict::{Finding, Note, Verdict, Waiver};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    Mirror,
    StaleWaiver,
    Advisory,
}

pub struct Problem<'a> {
    pub kind: Kind,
    /// An index into the audit's tests.
    pub test: usize,
    /// It was there before the reference or the baseline, so this run does not answer for it.
    pub old: bool,
    pub diagnostic: Diagnostic<'a>,
}

/// What this run answers for, the worst first and then in path and line order.
pub fn current(outcome: &Outcome) -> impl Iterator<Item = Problem<'_>> {
    all(outcome).into_iter().filter(|problem| !problem.old)
}

/// As [`current`], followed by the old ones.
pub fn all(outcome: &Outcome) -> Vec<Problem<'_>> {
    let failing = mirrors_fail(outcome);
    let compares = !matches!(outcome.rule, Rule::Ratio { .. });
    let mut problems = Vec::new();
    let mut seen = HashMap::new();
    for (index, test) in outcome.audit.tests.iter().enumerate() {
        let namesakes = seen.entry((&test.place.path, &test.name)).or_insert(0);
        *namesakes += 1;
        let path = from_root(&outcome.repository_prefix, &test.place.path);
        let ordinal = namesakes.to_string();
        let identify = |what: &str| fingerprint(&[&path, &test.name, &ordinal, what]);
        let mut add = |kind, old, diagnostic| {
            problems.push(Problem {
                kind,
                test: index,
                old,
                diagnostic,
            });
        };

        if let Some(lead) = leading(test).filter(|_| test.mirror) {
            let old = outcome.blamed.binary_search(&index).is_err();
            let severity = match (old, failing) {
                (true, _) => Severity::Note,
                (false, true) => Severity::Error,
                (false, false) => Severity::Warning,
            };
            // The reason stays out of the identity: a mirror for another reason is no new one.
            let found = mirror(test, lead, compares && !old, severity, identify("mirror"));
            add(Kind::Mirror, old, found);
        }
        if let Some(waiver) = test.waiver.as_ref().filter(|waiver| waiver.stale) {
            add(
                Kind::StaleWaiver,
                false,
                stale(test, waiver, identify("waiver")),
            );
        }
        let old = outcome.advised.binary_search(&index).is_err();
        let mut repeats: HashMap<Advisory, usize> = HashMap::new();
        for note in &test.advisories {
            let repeat = repeats.entry(note.id).or_default();
            *repeat += 1;
            let identity = identify(&format!("{} {repeat}", note.id));
            let denied = !old && is_denied(outcome, note);
            add(Kind::Advisory, old, advisory(test, note, denied, identity));
        }
    }
    problems.sort_by_key(|problem| (problem.old, problem.diagnostic.severity, problem.kind));
    problems
}

/// The finding that says most. Nearly every mirror also lacks a negative case.
pub fn leading(test: &Verdict) -> Option<&Finding> {
    let findings = test.flags.iter();
    findings.min_by_key(|finding| finding.reason == Reason::HappyPath)
}

/// "no-negative-case (happy-path), no-real-assert (no-check)"
pub fn flag_list(test: &Verdict) -> String {
    let reasons = test.flags.iter().map(|finding| finding.reason);
    let each = reasons.map(|reason| format!("{} ({reason})", reason.flag()));
    each.collect::<Vec<_>>().join(", ")
}

fn mirror<'a>(
    test: &'a Verdict,
    lead: &'a Finding,
    new: bool,
    severity: Severity,
    fingerprint: String,
) -> Diagnostic<'a> {
    let mut related = Vec::new();
    // A missing negative case has no line to show.
    for finding in test.flags.iter().filter(|f| f.reason != Reason::HappyPath) {
        if finding.reason != lead.reason {
            related.push(Label::new(&finding.place, &finding.message));
        }
        if let Some(place) = &finding.helper {
            related.push(Label::new(place, "the check, in a helper"));
        }
        if let Some(place) = &finding.implementation {
            related.push(Label::new(place, IMPLEMENTATION));
        }
    }
    let topic = Topic::Reason(lead.reason);
    let entry = topic.entry();
    let new = if new { "new " } else { "" };
    Diagnostic {
        severity,
        rule: topic.id(),
        subject: &test.name,
        statement: format!("is a {new}mirror: it {}", entry.title),
        primary: Label::new(&lead.place, &lead.message),
        related,
        facts: vec![("flags", flag_list(test))],
        help: entry.fix.to_owned(),
        fingerprint,
    }
}

const IMPLEMENTATION: &str = "the implementation that it mirrors";

fn advisory<'a>(
    test: &'a Verdict,
    note: &'a Note,
    denied: bool,
    fingerprint: String,
) -> Diagnostic<'a> {
    let role = match note.id {
        Advisory::DuplicateTest => "the earlier test",
        _ => "the code concerned",
    };
    let primary = Label::new(&note.place, &note.message);
    let mut found = about(test, Topic::Advisory(note.id), primary, fingerprint);
    found
        .related
        .extend(note.related.iter().map(|place| Label::new(place, role)));
    if denied {
        found.severity = Severity::Error;
    }
    found
}

fn stale<'a>(test: &'a Verdict, waiver: &'a Waiver, fingerprint: String) -> Diagnostic<'a> {
    let primary = Label::new(&waiver.place, "the test is no mirror and has no advisory");
    Diagnostic {
        severity: Severity::Warning,
        ..about(test, Topic::StaleWaiver, primary, fingerprint)
    }
}

fn about<'a>(
    test: &'a Verdict,
    topic: Topic,
    primary: Label<'a>,
    fingerprint: String,
) -> Diagnostic<'a> {
    let entry = topic.entry();
    Diagnostic {
        severity: Severity::Note,
        rule: topic.id(),
        subject: &test.name,
        statement: entry.title.to_owned(),
        primary,
        related: Vec::new(),
        facts: Vec::new(),
        help: entry.fix.to_owned(),
        fingerprint,
    }
}
