//! Turns verdicts into findings, so that every format words and ranks them alike.

use std::collections::HashMap;

use super::summary::{is_denied, mirrors_fail};
use crate::base::ids::{Advisory, Reason};
use crate::gate::outcome::{Outcome, Rule};
use crate::report::catalog::Topic;
use crate::report::document::{Detail, Finding, Label, Severity, fingerprint, from_root};
use crate::report::words::joined;
use crate::rules::verdict::{self, Note, Verdict};

/// What this run answers for, the worst first and then in path and line order; then the old.
pub fn all(outcome: &Outcome) -> Vec<Finding> {
    let failing = mirrors_fail(outcome);
    let compares = !matches!(outcome.rule, Rule::Ratio { .. });
    let mut findings = Vec::new();
    let mut seen = HashMap::new();
    for (index, test) in outcome.audit.tests.iter().enumerate() {
        let namesakes = seen.entry((&test.place.path, &test.name)).or_insert(0);
        *namesakes += 1;
        let path = from_root(&outcome.repository_prefix, &test.place.path);
        let ordinal = namesakes.to_string();
        let mut add = |finding, identity: &str, severity, old| {
            findings.push(Finding {
                severity,
                old,
                fingerprint: fingerprint(&[&path, &test.name, &ordinal, identity]),
                test: Some(index),
                ..finding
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
            add(
                mirror(test, lead, compares && !old),
                "mirror",
                severity,
                old,
            );
        }
        if let Some(waiver) = test.waiver.as_ref().filter(|waiver| waiver.stale) {
            let label = Label::new(&waiver.place, "the test is no mirror and has no advisory");
            let mut stale = Finding::about(Topic::StaleWaiver, &test.name, label);
            stale.group = "Stale waivers";
            add(stale, "waiver", Severity::Warning, false);
        }
        let old = outcome.advised.binary_search(&index).is_err();
        let mut repeats: HashMap<Advisory, usize> = HashMap::new();
        for note in &test.advisories {
            let repeat = repeats.entry(note.id).or_default();
            *repeat += 1;
            let found = advisory(test, note, !old && is_denied(outcome, note));
            let severity = found.severity;
            add(found, &format!("{} {repeat}", note.id), severity, old);
        }
    }
    findings.sort_by_key(|found| (found.old, found.severity, found.group != MIRRORS));
    findings
}

const MIRRORS: &str = "Mirrors";

/// The flag that says most. Nearly every mirror also lacks a negative case.
pub fn leading(test: &Verdict) -> Option<&verdict::Finding> {
    let flags = test.flags.iter();
    flags.min_by_key(|flag| flag.reason == Reason::HappyPath)
}

/// "no-negative-case (happy-path), no-real-assert (no-check)"
pub fn flag_list(test: &Verdict) -> String {
    let reasons = test.flags.iter().map(|flag| flag.reason);
    joined(reasons.map(|it| format!("{} ({it})", it.flag())), ", ")
}

fn mirror(test: &Verdict, lead: &verdict::Finding, new: bool) -> Finding {
    let label = Label::new(&lead.place, &lead.message);
    let mut found = Finding::about(Topic::Reason(lead.reason), &test.name, label);
    // A missing negative case has no line to show.
    for flag in test.flags.iter().filter(|f| f.reason != Reason::HappyPath) {
        let own = Some(&flag.place).filter(|_| flag.reason != lead.reason);
        for (place, text) in [
            (own, flag.message.as_str()),
            (flag.helper.as_ref(), "the check, in a helper"),
            (flag.implementation.as_ref(), IMPLEMENTATION),
        ] {
            found.related.extend(place.map(|it| Label::new(it, text)));
        }
    }
    let new = if new { "new " } else { "" };
    Finding {
        group: MIRRORS,
        statement: format!("is a {new}mirror: it {}", found.statement),
        facts: vec![("flags", flag_list(test))],
        ..found
    }
}

const IMPLEMENTATION: &str = "the implementation that it mirrors";

fn advisory(test: &Verdict, note: &Note, denied: bool) -> Finding {
    let role = match note.id {
        Advisory::DuplicateTest => "the earlier test",
        _ => "the code concerned",
    };
    let (group, severity, detail) = match denied {
        true => ("Denied advisories", Severity::Error, Detail::Main),
        false => ("Advisories", Severity::Note, Detail::Minor),
    };
    let label = Label::new(&note.place, &note.message);
    Finding {
        group,
        severity,
        detail,
        related: note.related.iter().map(|it| Label::new(it, role)).collect(),
        ..Finding::about(Topic::Advisory(note.id), &test.name, label)
    }
}
