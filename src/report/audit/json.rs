//! The JSON report. These wire types are promised; the types that they copy from are not.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::Serialize;

use super::summary::Counts;
use crate::base::escape;
use crate::base::ids::{Advisory, Change, Flag, LanguageId, MirrorKind, Reason, Status};
use crate::base::place::{Place, Warning};
use crate::gate::outcome::{self, DepartureKind, Outcome, Rule};
use crate::report::changes;
use crate::rules::verdict::{Ruling, Verdict};

#[derive(Serialize)]
struct Report<'a> {
    schema_version: u32,
    summary: Counts,
    gate: Gate<'a>,
    implementation: Implementation<'a>,
    tests: Vec<Test<'a>>,
    departures: Vec<Departure<'a>>,
    changes: Vec<ChangeFinding<'a>>,
    warnings: &'a [Warning],
}

#[derive(Serialize)]
struct Gate<'a> {
    #[serde(flatten)]
    rule: GateRule<'a>,
    min_flags: usize,
    fail_on: &'a [MirrorKind],
    deny: &'a [Advisory],
    deny_changes: &'a [Change],
    allowances: Vec<&'a str>,
}

#[derive(Serialize)]
#[serde(tag = "rule", rename_all = "lowercase")]
enum GateRule<'a> {
    Ratio {
        max_percent: f64,
    },
    Since {
        reference: &'a str,
    },
    Baseline {
        file: &'a str,
        obsolete_entries: usize,
        accepted_languages: BTreeMap<LanguageId, usize>,
    },
}

#[derive(Serialize)]
struct Implementation<'a> {
    paths: &'a [String],
    inferred: bool,
}

#[derive(Serialize)]
struct Test<'a> {
    path: &'a str,
    name: &'a str,
    language: LanguageId,
    line: usize,
    end_line: usize,
    status: Status,
    #[serde(skip_serializing_if = "Option::is_none")]
    opt_out: Option<&'a str>,
    mirror: bool,
    kind: Option<MirrorKind>,
    witness: Option<&'a str>,
    repair: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    copy: Option<Copied<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    new: Option<bool>,
    flags: Vec<RaisedFlag<'a>>,
    advisories: Vec<Note<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    waiver: Option<Waiver<'a>>,
    unfollowed: bool,
    #[serde(flatten)]
    evidence: Option<Evidence>,
}

#[derive(Serialize)]
struct Evidence {
    checks: Vec<Check>,
    /// For a scored test that is no mirror, the best of its checks.
    cleared_by: Option<Check>,
}

#[derive(Clone, Serialize)]
struct Lost {
    step: &'static str,
    path: Option<String>,
    line: Option<usize>,
}

#[derive(Clone, Serialize)]
struct Check {
    line: usize,
    answer: Answer,
    cause: &'static str,
    negative: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    lost: Option<Lost>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
enum Answer {
    Independent,
    Unknown,
    Weak,
}

#[derive(Serialize)]
struct Copied<'a> {
    name: &'a str,
    #[serde(flatten)]
    at: Location<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    original: Option<Location<'a>>,
}

#[derive(Serialize)]
struct RaisedFlag<'a> {
    id: Flag,
    reason: Reason,
    #[serde(flatten)]
    at: Location<'a>,
    message: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    helper: Option<Location<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    implementation: Option<Location<'a>>,
}

#[derive(Serialize)]
struct Note<'a> {
    id: Advisory,
    #[serde(flatten)]
    at: Location<'a>,
    message: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    related: Option<Location<'a>>,
}

#[derive(Serialize)]
struct Location<'a> {
    path: &'a str,
    line: usize,
    column: usize,
    end_column: usize,
    /// Only if it runs over several lines.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    lines: Vec<&'a str>,
}

#[derive(Serialize)]
struct Waiver<'a> {
    reason: &'a str,
    line: usize,
    stale: bool,
}

#[derive(Serialize)]
struct Departure<'a> {
    kind: &'static str,
    path: &'a str,
    name: &'a str,
    line: usize,
}

#[derive(Serialize)]
struct ChangeFinding<'a> {
    id: Change,
    path: &'a str,
    line: usize,
    name: &'a str,
    message: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    before: Option<Quotation<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    after: Option<Quotation<'a>>,
    denied: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    allowed: Option<&'a str>,
}

#[derive(Serialize)]
struct Quotation<'a> {
    path: &'a str,
    line: usize,
    text: String,
}

pub fn render(outcome: &Outcome, verbose: bool) -> Result<String> {
    let rule = match &outcome.rule {
        &Rule::Ratio { max_percent } => GateRule::Ratio { max_percent },
        Rule::Since { reference, .. } => GateRule::Since { reference },
        Rule::Baseline { file } => GateRule::Baseline {
            file,
            obsolete_entries: outcome.obsolete_entries,
            accepted_languages: outcome.accepted_languages.iter().copied().collect(),
        },
    };
    let compares = !matches!(rule, GateRule::Ratio { .. });
    let is_new = |index| compares.then(|| outcome.blamed.binary_search(&index).is_ok());
    let tests = outcome.audit.tests.iter().enumerate();
    escape::json(&Report {
        schema_version: 1,
        summary: Counts::of(outcome),
        gate: Gate {
            rule,
            min_flags: outcome.min_flags,
            fail_on: &outcome.fail_on,
            deny: &outcome.denied,
            deny_changes: &outcome.denied_changes,
            allowances: (changes::allowances(outcome).iter())
                .map(|(it, _)| it.reason.as_str())
                .collect(),
        },
        implementation: Implementation {
            paths: &outcome.implementation,
            inferred: outcome.implementation_inferred,
        },
        tests: tests
            .map(|(at, each)| test(each, is_new(at), verbose))
            .collect(),
        departures: outcome.departures.iter().map(departure).collect(),
        changes: outcome.changes.iter().map(change).collect(),
        warnings: &outcome.audit.warnings,
    })
}

fn test(test: &Verdict, new: Option<bool>, verbose: bool) -> Test<'_> {
    let flags = test.flags.iter().map(|finding| RaisedFlag {
        id: finding.reason.flag(),
        reason: finding.reason,
        at: location(&finding.place),
        message: &finding.message,
        helper: finding.helper.as_deref().map(location),
        implementation: finding.implementation.as_deref().map(location),
    });
    let advisories = test.advisories.iter().map(|note| Note {
        id: note.id,
        at: location(&note.place),
        message: &note.message,
        related: note.related.as_ref().map(location),
    });
    Test {
        path: &test.place.path,
        name: &test.name,
        language: test.language,
        line: test.place.line,
        end_line: test.end_line,
        status: test.status,
        opt_out: test.opt_out.as_ref().map(|it| it.cause.as_str()),
        mirror: test.mirror,
        kind: test.kind,
        witness: test.witness.as_deref(),
        repair: test.repair.as_deref(),
        copy: test.copy.as_ref().map(|copy| Copied {
            name: &copy.name,
            at: location(&copy.place),
            original: copy.original.as_ref().map(location),
        }),
        new,
        flags: flags.collect(),
        advisories: advisories.collect(),
        waiver: test.waiver.as_ref().map(|waiver| Waiver {
            reason: &waiver.reason,
            line: waiver.place.line,
            stale: waiver.stale,
        }),
        unfollowed: test.unfollowed,
        evidence: verbose.then(|| evidence(test)),
    }
}

fn location(place: &Place) -> Location<'_> {
    Location {
        path: &place.path,
        line: place.line,
        column: place.column,
        end_column: place.end_column,
        lines: place.lines().filter(|_| !place.rest.is_empty()).collect(),
    }
}

fn change<'a>(change: &'a outcome::JudgedChange) -> ChangeFinding<'a> {
    let finding = &change.finding;
    let quotation = |place: &'a Place| Quotation {
        path: &place.path,
        line: place.line,
        text: place
            .lines()
            .collect::<Vec<_>>()
            .join("\n")
            .trim()
            .to_owned(),
    };
    ChangeFinding {
        id: finding.id,
        path: &finding.place.path,
        line: finding.place.line,
        name: &finding.name,
        message: &finding.message,
        before: finding.before.as_ref().map(quotation),
        after: finding.after.as_ref().map(quotation),
        denied: change.fails_the_gate(),
        allowed: change.allowance.as_ref().map(|it| it.reason.as_str()),
    }
}

fn departure(departure: &outcome::Departure) -> Departure<'_> {
    Departure {
        kind: match departure.kind {
            DepartureKind::Deleted => "deleted",
            DepartureKind::Skipped => "skipped",
            DepartureKind::Waived => "waived",
        },
        path: &departure.test.place.path,
        name: &departure.test.name,
        line: departure.test.place.line,
    }
}

fn evidence(test: &Verdict) -> Evidence {
    let check = |ruling: &Ruling| {
        let (answer, cause) = match ruling.cause {
            Ok(ground) if ground.is_doubt() => (Answer::Unknown, ground.into()),
            Ok(ground) => (Answer::Independent, ground.into()),
            Err(reason) => (Answer::Weak, reason.into()),
        };
        Check {
            line: ruling.line,
            answer,
            cause,
            negative: ruling.is_negative,
            lost: ruling.lost.as_ref().map(|(step, place)| Lost {
                step: step.into(),
                path: place.as_ref().map(|it| it.path.clone()),
                line: place.as_ref().map(|it| it.line),
            }),
        }
    };
    let checks: Vec<_> = test.rulings.iter().map(check).collect();
    let best = checks.iter().min_by_key(|it| (it.answer, !it.negative));
    // With weak checks alone, a test is cleared by raising too few flags.
    let too_few = Check {
        line: test.place.line,
        answer: Answer::Weak,
        cause: "too-few-flags",
        negative: false,
        lost: None,
    };
    let cleared_by = best
        .cloned()
        .filter(|it| it.answer != Answer::Weak)
        .or(Some(too_few));
    Evidence {
        cleared_by: cleared_by.filter(|_| test.status == Status::Scored && !test.mirror),
        checks,
    }
}
