//! The counts behind every report, and the sentences that state them.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use strum::IntoEnumIterator;

use super::findings::leading;
use super::unread;
use crate::base::ids::{Advisory, Flag, MirrorKind, Status};
use crate::base::place::WarningKind;
use crate::gate::outcome::{DepartureKind, Outcome, Rule};
use crate::report::changes;
use crate::report::document::Row;
use crate::report::words::{counted, joined, ranked, some_of, tally};
use crate::rules::verdict::{Note, Verdict};

/// Serialised as the JSON report's `summary`, so no field is ever renamed.
#[derive(Serialize)]
pub struct Counts {
    pub files: usize,
    /// Scored tests.
    pub tests: usize,
    pub mirrors: usize,
    pub mirror_ratio: f64,
    pub passed: bool,
    pub skipped: usize,
    pub allowed: usize,
    pub unparsed: usize,
    pub waivers: usize,
    pub stale_waivers: usize,
    pub unfollowed: usize,
    pub not_audited: usize,
    pub kinds: BTreeMap<MirrorKind, usize>,
    pub flags: BTreeMap<Flag, usize>,
    pub advisories: BTreeMap<Advisory, usize>,
    #[serde(flatten)]
    unread: serde_json::Value,
}

impl Counts {
    pub fn of(outcome: &Outcome) -> Self {
        let all = &outcome.audit.tests;
        let count = |holds: &dyn Fn(&Verdict) -> bool| all.iter().filter(|t| holds(t)).count();
        let with_status = |status| count(&|test| test.status == status);
        let scored = |holds: &dyn Fn(&Verdict) -> bool| {
            count(&|test| test.status == Status::Scored && holds(test))
        };
        let flagged = |flag| scored(&|test| test.flags.iter().any(|f| f.reason.flag() == flag));
        let advised = |id| {
            let notes = all.iter().flat_map(|test| &test.advisories);
            notes.filter(|note| note.id == id).count()
        };
        let of_kind = |kind| (kind, count(&|test| test.kind == Some(kind)));
        let files: BTreeSet<_> = all.iter().map(|test| &test.place.path).collect();
        let (tests, mirrors) = (with_status(Status::Scored), count(&|test| test.mirror));
        Counts {
            files: files.len(),
            tests,
            mirrors,
            mirror_ratio: mirrors as f64 / tests.max(1) as f64,
            passed: outcome.passed,
            skipped: with_status(Status::Skipped),
            allowed: with_status(Status::Allowed),
            unparsed: with_status(Status::Unparsed),
            waivers: count(&|test| test.waiver.is_some()),
            stale_waivers: count(&|test| test.waiver.as_ref().is_some_and(|w| w.stale)),
            unfollowed: scored(&|test| test.unfollowed),
            not_audited: warned_paths(outcome, WarningKind::Refused).len(),
            kinds: MirrorKind::iter().map(of_kind).collect(),
            flags: Flag::iter().map(|flag| (flag, flagged(flag))).collect(),
            advisories: Advisory::iter().map(|id| (id, advised(id))).collect(),
            unread: unread::counts(&outcome.audit.unread),
        }
    }
}

pub fn rows(outcome: &Outcome, counts: &Counts) -> Vec<Row> {
    let departures = outcome.departures.iter();
    let departures = ranked(departures.map(|left| departure_phrase(left.kind)));
    vec![
        ("Implementation", implementation(outcome)),
        ("Tests", tests(outcome, counts)),
        ("Not audited", not_audited(outcome)),
        ("Not run", unread::not_run(&outcome.audit.unread)),
        ("Not read", unread::not_read(&outcome.audit.unread)),
        ("Not resolved", unread::imports(&outcome.audit.unread)),
        ("Not followed", unfollowed(counts)),
        ("Mirrors", tally(counts.kinds.clone())),
        ("Most in", worst_files(outcome)),
        ("Advisories", tally(counts.advisories.clone())),
        ("Waivers", waivers(counts)),
        ("Left the count", tally(departures)),
        ("Changes", changes::counts(outcome)),
        ("Allowed", changes::allowed(outcome)),
        ("Baseline", obsolete_entries(outcome)),
        ("Accepted", accepted_languages(outcome)),
        ("Gate", narrowing(outcome)),
    ]
}

pub fn minor_rows(outcome: &Outcome, counts: &Counts) -> Vec<Row> {
    let flags = counts.flags.iter().map(|(flag, n)| format!("{n} {flag}"));
    let mirrors = outcome.audit.tests.iter().filter(|test| test.mirror);
    let reasons = mirrors.filter_map(|test| Some(leading(test)?.reason));
    vec![
        ("Reasons", tally(ranked(reasons))),
        ("Flags", joined(flags, ", ")),
        ("Flagged only", too_few_flags(outcome)),
    ]
}

pub fn ways_out(outcome: &Outcome, counts: &Counts) -> Vec<Row> {
    const WAIVE: &str = "comment the test with `mirror-audit: allow REASON`";
    let mut rows = Vec::new();
    match outcome.rule {
        Rule::Ratio { max_percent } if outcome.mirrors_fail => {
            let is_over = |left: &usize| (left * 100) as f64 / counts.tests as f64 > max_percent;
            let excess = counted(
                (1..=outcome.counted.len()).filter(is_over).count(),
                "mirror",
            );
            let way = format!("mend {excess}, or run `mirror-audit init` to gate only new ones");
            rows.push(("To pass", way));
        }
        _ if outcome.mirrors_fail || denied_count(outcome) > 0 => {
            rows.push(("If deliberate", WAIVE.to_owned()));
        }
        _ => {}
    }
    let way = Some(changes::way_to_accept(outcome)).filter(|it| !it.is_empty());
    let which = if rows.is_empty() {
        ""
    } else {
        "for a change, "
    };
    rows.extend(way.map(|it| ("If deliberate", format!("{which}{it}"))));
    rows
}

/// The kinds that count, as in "hollow or pin". Empty if all do.
fn counted_kinds(outcome: &Outcome) -> String {
    match MirrorKind::iter().all(|kind| outcome.fail_on.contains(&kind)) {
        true => String::new(),
        false => joined(&outcome.fail_on, " or "),
    }
}

fn narrowing(outcome: &Outcome) -> String {
    let kinds = counted_kinds(outcome);
    if kinds.is_empty() {
        return kinds;
    }
    let new = match outcome.rule {
        Rule::Ratio { .. } => "",
        _ => "new ",
    };
    let others = match outcome.blamed.len() - outcome.counted.len() {
        0 => String::new(),
        1 => format!("; 1 other {new}mirror does not"),
        number => format!("; {number} other {new}mirrors do not"),
    };
    format!("only {kinds} mirrors count (fail-on){others}")
}

fn accepted_languages(outcome: &Outcome) -> String {
    let each = outcome.accepted_languages.iter();
    let each = each.map(|(language, number)| counted(*number, &format!("{language} mirror")));
    match joined(each, ", ") {
        none if none.is_empty() => none,
        mirrors => format!(
            "{mirrors}, because the baseline predates the language; \
             `mirror-audit baseline write` starts gating it"
        ),
    }
}

pub fn is_denied(outcome: &Outcome, note: &Note) -> bool {
    !outcome.passed && outcome.denied.contains(&note.id)
}

fn denied_count(outcome: &Outcome) -> usize {
    let tests = outcome.advised.iter().map(|&at| &outcome.audit.tests[at]);
    let notes = tests.flat_map(|test| &test.advisories);
    notes.filter(|note| is_denied(outcome, note)).count()
}

pub fn verdict(outcome: &Outcome, counts: &Counts) -> String {
    let share = format!("{} of {}", counts.mirrors, counted(counts.tests, "test"));
    let kinds = counted_kinds(outcome);
    let noun = joined(["new", &kinds, "mirror"], " ");
    let new = match outcome.counted.len() {
        0 => format!("no {noun}s"),
        number => counted(number, &noun),
    };
    let mirrors = match &outcome.rule {
        Rule::Ratio { .. } if counts.tests == 0 => "no test was scored".to_owned(),
        Rule::Ratio { max_percent } => {
            let (number, over) = (outcome.counted.len(), outcome.mirrors_fail);
            let side = if over { "above" } else { "within" };
            let limit = format!("{side} the limit of {max_percent}%");
            let ratio = percent_against(number as f64 / counts.tests as f64, *max_percent, over);
            match kinds.as_str() {
                "" => format!("mirror-ratio {ratio}% ({share}), {limit}"),
                _ => format!(
                    "{ratio}% {kinds} ({number} of {}), {limit}; mirror-ratio {:.1}%",
                    counted(counts.tests, "test"),
                    counts.mirror_ratio * 100.0
                ),
            }
        }
        Rule::Since { reference, .. } => format!("{new} since {reference}"),
        Rule::Baseline { file } => format!(
            "{new} beyond the baseline {file}; mirror-ratio {:.1}% ({share})",
            counts.mirror_ratio * 100.0
        ),
    };
    let advisories = match denied_count(outcome) {
        1 => "1 denied advisory".to_owned(),
        number => tally([("denied advisories", number)]),
    };
    let mut parts = vec![advisories, changes::refusal(outcome)];
    if outcome.strict_failure {
        let warnings = counted(outcome.audit.warnings.len(), "warning");
        parts.push(format!("{warnings} in a strict run"));
    }
    // What fails the gate comes first.
    parts.insert(if outcome.mirrors_fail { 0 } else { parts.len() }, mirrors);
    joined(parts, "; ")
}

/// One decimal, or as many more as it takes to stand on the verdict's side of the limit.
fn percent_against(ratio: f64, limit: f64, over: bool) -> String {
    let rounded = |decimals: usize| format!("{:.decimals$}", ratio * 100.0);
    (1..=12)
        .map(rounded)
        .find(|shown| {
            shown
                .parse()
                .is_ok_and(|shown: f64| (shown > limit) == over)
        })
        .unwrap_or_else(|| rounded(1))
}

fn implementation(outcome: &Outcome) -> String {
    let paths = some_of(&outcome.implementation);
    match (outcome.implementation_inferred, paths.as_str()) {
        (true, "" | ".") => "the rest of the project (set it with --impl)".to_owned(),
        (true, _) => format!("the rest of {paths} (set it with --impl)"),
        (false, _) => paths,
    }
}

fn tests(outcome: &Outcome, counts: &Counts) -> String {
    let files = match outcome.rule {
        Rule::Since { .. } => format!("{} that the change reaches", counted(counts.files, "file")),
        _ => counted(counts.files, "file"),
    };
    let scored = format!("{} scored in {files}", counts.tests);
    match tally([
        (Status::Skipped, counts.skipped),
        (Status::Allowed, counts.allowed),
        (Status::Unparsed, counts.unparsed),
    ]) {
        rest if rest.is_empty() => scored,
        rest => format!("{scored}; not scored: {rest}"),
    }
}

fn not_audited(outcome: &Outcome) -> String {
    let kinds = [
        ("", WarningKind::Refused),
        ("what does not parse in ", WarningKind::Unparsed),
        ("what passes a limit in ", WarningKind::Limit),
    ];
    let parts = kinds.into_iter().filter_map(|(opening, kind)| {
        let paths = some_of(&warned_paths(outcome, kind));
        (!paths.is_empty()).then(|| format!("{opening}{paths}"))
    });
    joined(parts, "; ")
}

fn warned_paths(outcome: &Outcome, kind: WarningKind) -> Vec<&str> {
    let warnings = outcome.audit.warnings.iter().filter(|w| w.kind == kind);
    let paths: BTreeSet<_> = warnings.map(|warning| warning.path.as_str()).collect();
    paths.into_iter().collect()
}

fn unfollowed(counts: &Counts) -> String {
    match counts.unfollowed {
        0 => String::new(),
        number => format!(
            "in {}, a call that could not be followed counted as a check",
            counted(number, "test")
        ),
    }
}

fn too_few_flags(outcome: &Outcome) -> String {
    let number = outcome.audit.tests.iter().filter(|t| is_short(t)).count();
    let tests = counted(number, "test");
    match outcome.min_flags {
        _ if number == 0 => String::new(),
        2 => format!("{tests} with a single flag"),
        needed => format!("{tests} with fewer than {needed} flags"),
    }
}

/// Where to start, once there are too many findings to take in.
fn worst_files(outcome: &Outcome) -> String {
    const MANY: usize = 20;
    const NAMED: usize = 3;
    let counted = outcome.counted.iter().map(|&at| &outcome.audit.tests[at]);
    let files = ranked(counted.map(|test| &test.place.path));
    if outcome.counted.len() < MANY || files.len() <= NAMED {
        return String::new();
    }
    let named = files[..NAMED]
        .iter()
        .map(|(path, n)| format!("{path} ({n})"));
    joined(named, ", ")
}

/// Flagged, but not often enough to be a mirror.
pub fn is_short(test: &Verdict) -> bool {
    test.status == Status::Scored && !test.mirror && !test.flags.is_empty()
}

fn waivers(counts: &Counts) -> String {
    match (counts.waivers, counts.stale_waivers) {
        (0, _) => String::new(),
        (all, 0) => all.to_string(),
        (all, stale) => format!("{all} ({stale} stale)"),
    }
}

pub fn departure_phrase(kind: DepartureKind) -> &'static str {
    match kind {
        DepartureKind::Deleted => "deleted",
        DepartureKind::Skipped => "newly skipped",
        DepartureKind::Waived => "newly waived",
    }
}

fn obsolete_entries(outcome: &Outcome) -> String {
    match outcome.obsolete_entries {
        0 => String::new(),
        1 => "1 entry matches no mirror any more and can be pruned".to_owned(),
        number => format!("{number} entries match no mirror any more and can be pruned"),
    }
}
