//! Turns verdicts into findings, so that every format words and ranks them alike.

use std::collections::HashMap;

use super::summary::is_denied;
use crate::base::ids::{Advisory, MirrorKind, Reason};
use crate::gate::outcome::{Outcome, Rule};
use crate::report::catalog::Topic;
use crate::report::changes;
use crate::report::document::from_root;
use crate::report::finding::{Cause, Detail, Finding, Label, Severity, fingerprint};
use crate::report::words::joined;
use crate::rules::verdict::{Note, RaisedFlag, Verdict};

/// What this run answers for, the worst first and then in path and line order; then the old.
pub fn all(outcome: &Outcome) -> Vec<Finding> {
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
            let fails = outcome.mirrors_fail && outcome.counted.binary_search(&index).is_ok();
            let severity = match (old, fails) {
                (true, _) => Severity::Note,
                (false, true) => Severity::Error,
                (false, false) => Severity::Warning,
            };
            // The reason stays out of the identity: a mirror for another reason is no new one.
            let found = mirror(test, lead, compares && !old, fails);
            add(found, "mirror", severity, old);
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
    findings.extend(changes::findings(outcome));
    findings.sort_by_key(|found| (found.old, found.severity, found.kind.is_none(), found.kind));
    findings
}

/// The flag that says most. Nearly every mirror also lacks a negative case.
pub fn leading(test: &Verdict) -> Option<&RaisedFlag> {
    let flags = test.flags.iter();
    flags.min_by_key(|flag| flag.reason == Reason::HappyPath)
}

/// "no-negative-case (happy-path), no-real-assert (no-check)"
pub fn flag_list(test: &Verdict) -> String {
    let reasons = test.flags.iter().map(|flag| flag.reason);
    joined(reasons.map(|it| format!("{} ({it})", it.flag())), ", ")
}

fn mirror(test: &Verdict, lead: &RaisedFlag, new: bool, fails: bool) -> Finding {
    let label = Label::new(&lead.place, &lead.message);
    let mut found = Finding::about(Topic::Reason(lead.reason), &test.name, label);
    // A missing negative case has no line to show.
    for flag in test.flags.iter().filter(|f| f.reason != Reason::HappyPath) {
        let own = Some(&flag.place).filter(|_| flag.reason != lead.reason);
        for (place, text) in [
            (own, flag.message.as_str()),
            (flag.helper.as_deref(), "the check, in a helper"),
            (flag.implementation.as_deref(), IMPLEMENTATION),
        ] {
            found.related.extend(place.map(|it| Label::new(it, text)));
        }
    }
    if let Some(copy) = &test.copy {
        found
            .related
            .push(Label::new(&copy.place, "the test's own copy"));
        let original = copy.original.iter();
        (found.related).extend(original.map(|it| Label::new(it, "the project's function")));
    }
    let new = if new { "new " } else { "" };
    let kind = test.kind.unwrap_or(MirrorKind::Smoke);
    found
        .facts
        .extend(test.witness.clone().map(|it| ("witness", it)));
    found.facts.push(("flags", flag_list(test)));
    Finding {
        group: match kind {
            MirrorKind::Hollow => "Hollow mirrors",
            MirrorKind::Smoke => "Smoke mirrors",
            MirrorKind::Pin => "Pin mirrors",
        },
        kind: Some(kind),
        help: test.repair.clone().unwrap_or(found.help),
        cause: cause(test, lead, kind),
        detail: if kind == MirrorKind::Hollow || fails {
            Detail::Main
        } else {
            Detail::Minor
        },
        statement: format!("is a {new}{kind} mirror: it {}", found.statement),
        ..found
    }
}

/// What one repair would mend for several tests.
fn cause(test: &Verdict, lead: &RaisedFlag, kind: MirrorKind) -> Option<Cause> {
    if kind == MirrorKind::Hollow && lead.reason == Reason::NoImplementation {
        let verb = "tests its own copy or data, not the project's code:";
        return Some(Cause::new(&test.place.path, verb, "hollow mirror"));
    }
    let helper = lead.helper.as_ref()?.position();
    Some(Cause::new(
        &helper,
        "is a helper's weak check, which makes",
        "mirror",
    ))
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
