//! The report for a terminal or a log.

use annotate_snippets::renderer::{AnsiColor, Style as Paint};

use super::diagnostic::{Severity, position};
use super::problems::{self, Kind, flag_list};
use super::summary::{CAVEAT, Summary, departure_phrase, is_short};
use super::{Style, snippet};
use crate::base::escape::plain;
use crate::gate::outcome::Outcome;
use crate::rules::verdict::Verdict;

pub(super) fn render(outcome: &Outcome, style: Style) -> String {
    let mut report = String::new();
    let mut first_rule = None;
    let mut has_more = outcome.audit.tests.iter().any(is_short);
    for problem in problems::current(outcome) {
        let found = &problem.diagnostic;
        if problem.kind == Kind::Advisory && found.severity == Severity::Note && !style.verbose {
            has_more = true;
            continue;
        }
        first_rule.get_or_insert(found.rule);
        report += &snippet::render(found, style.colour);
        report += "\n\n";
    }
    if style.verbose {
        report += &details(outcome, style.colour);
    }
    let departures = outcome.departures.iter();
    let departures = departures.map(|left| (&left.test, departure_phrase(left.kind).to_owned()));
    report += &list("Tests that left the count", departures, style.colour);

    let mut summary = Summary::of(outcome);
    let hints = [
        first_rule.map(|rule| format!("`mirror-audit explain {rule}` shows a repair")),
        (has_more && !style.verbose).then(|| "--verbose lists what is only counted".to_owned()),
    ];
    let hints: Vec<_> = hints.into_iter().flatten().collect();
    if !hints.is_empty() {
        summary.rows.push(("More", hints.join("; ")));
    }
    report += &rows(&summary.rows, style.colour);
    let status = if summary.passed {
        AnsiColor::Green
    } else {
        AnsiColor::Red
    };
    let status = paint(
        &format!("Gate {}", summary.status()),
        status.on_default().bold(),
        style.colour,
    );
    report + &format!("\n{status}: {}\n{CAVEAT}\n", summary.verdict)
}

/// What the summary only counts, one test a line.
fn details(outcome: &Outcome, colour: bool) -> String {
    let tests = &outcome.audit.tests;
    let old = tests
        .iter()
        .enumerate()
        .filter(|(index, test)| test.mirror && outcome.blamed.binary_search(index).is_err());
    let old = old.map(|(_, test)| (test, flag_list(test)));
    let short = tests.iter().filter(|test| is_short(test));
    let short = short.map(|test| (test, flag_list(test)));
    let waived = tests
        .iter()
        .filter_map(|test| Some((test, test.waiver.as_ref()?.reason.clone())));
    list("Mirrors that are not new", old, colour)
        + &list("Flagged, but no mirror", short, colour)
        + &list("Waivers", waived, colour)
}

fn list<'a>(
    heading: &str,
    entries: impl Iterator<Item = (&'a Verdict, String)>,
    colour: bool,
) -> String {
    let line = |(test, remark): (&Verdict, String)| {
        let line = format!("{}: `{}`: {remark}", position(&test.place), test.name);
        format!("  {}\n", plain(&line))
    };
    let lines: String = entries.map(line).collect();
    if lines.is_empty() {
        return lines;
    }
    format!(
        "{}:\n{lines}\n",
        paint(heading, Paint::new().bold(), colour)
    )
}

/// Labels in one column and their text, which must be safe already, in another.
pub fn rows(rows: &[(&str, String)], colour: bool) -> String {
    let width = rows.iter().map(|(label, _)| label.len()).max().unwrap_or(0);
    let row = |(label, text): &(&str, String)| {
        let label = paint(&format!("{label:>width$}"), Paint::new().bold(), colour);
        format!("{label}  {text}\n")
    };
    rows.iter().map(row).collect()
}

pub fn paint(text: &str, paint: Paint, colour: bool) -> String {
    if colour {
        format!("{paint}{text}{paint:#}")
    } else {
        text.to_owned()
    }
}
