//! The report for a terminal or a log. What matters most comes last, where the eye comes to rest.

use annotate_snippets::renderer::{AnsiColor, Style as Paint};

use super::snippet;
use crate::base::escape::{inline, plain};
use crate::report::Style;
use crate::report::document::{Document, Item, Row};
use crate::report::finding::{Detail, Finding, Severity};
use crate::report::words::joined;

/// Findings that are drawn with their code, if the gate fails on them and if it does not.
const MOST_DRAWN: (usize, usize) = (10, 5);
/// Lines in a list. What fails the gate gets more, and a command without a gate lists all.
const MOST_LISTED: (usize, usize) = (20, 10);

pub fn render(document: &Document, style: Style) -> String {
    let detail = style.detail(Detail::Main);
    let findings = document.merged(detail);
    let (drawn, listed) = split(&findings, style);
    let mut lists: Vec<(String, bool, Vec<Item>)> = Vec::new();
    for found in listed {
        let fails = found.severity == Severity::Error;
        let is_more = drawn.iter().any(|it| it.group == found.group);
        let title = match (fails, is_more) {
            (true, _) => "More that fails the gate".to_owned(),
            (_, true) => format!("Other {}", found.group.to_lowercase()),
            _ => found.group.to_owned(),
        };
        match lists.iter_mut().find(|it| it.0 == title) {
            Some(list) => list.2.push(Item::of(found)),
            None => lists.push((title, fails, vec![Item::of(found)])),
        }
    }
    for section in document.sections(detail) {
        let entries = if style.verbose {
            section.entries.clone()
        } else {
            section.merged()
        };
        lists.push((section.title.to_owned(), false, entries));
    }
    let list = |(title, fails, entries): &(String, bool, Vec<Item>)| {
        let most = match fails {
            _ if style.verbose || document.passed.is_none() => entries.len(),
            true => MOST_LISTED.0,
            false => MOST_LISTED.1,
        };
        let mut lines = vec![format!("{}:", paint(title, Paint::new().bold(), style))];
        lines.extend(
            entries
                .iter()
                .take(most)
                .map(|it| format!("  {}", plain(&it.text()))),
        );
        let rest = entries.len().saturating_sub(most);
        lines.extend((rest > 0).then(|| format!("  and {rest} more, which --verbose lists")));
        lines.join("\n")
    };

    // If the gate fails, nothing milder stands between its findings and the summary.
    let has_failures = document.failing().next().is_some();
    let (early, late): (Vec<_>, Vec<_>) = lists.iter().partition(|it| has_failures && !it.1);
    let mut blocks = Vec::from_iter(early.into_iter().map(list));
    blocks.extend(drawn.iter().map(|it| snippet::render(it, style.colour)));
    blocks.extend(late.into_iter().map(list));

    let mut rows = Vec::from_iter(document.rows(detail).cloned());
    let explained = drawn.first().filter(|_| !has_failures);
    let is_whole = findings.len() == document.current().count()
        && document
            .sections(Detail::Verbose)
            .all(|it| it.detail <= detail);
    let hints = [
        explained.map(|it| format!("`mirror-audit explain {}` shows a repair", it.rule)),
        (!is_whole).then(|| "--verbose lists what is only counted".to_owned()),
    ];
    rows.push(("More", joined(hints.into_iter().flatten(), "; ")));
    let tables = [rows, document.conclusion()];
    let width = tables.iter().flatten().map(|it| it.0.len()).max();
    blocks.extend(tables.iter().map(|it| table(it, width.unwrap_or(0), style)));

    let tone = match document.passed {
        Some(true) => AnsiColor::Green.on_default(),
        Some(false) => AnsiColor::Red.on_default(),
        None => Paint::new(),
    };
    let status = paint(document.status(), tone.bold(), style);
    let verdict = format!("{status}: {}", inline(&document.verdict));
    blocks.push(joined([&verdict, &document.closing], "\n"));
    joined(blocks, "\n\n") + "\n"
}

/// The first of the worst findings, which are drawn, and the rest, which get a line each.
fn split(findings: &[Finding], style: Style) -> (Vec<&Finding>, Vec<&Finding>) {
    let worst = findings.iter().map(|it| it.severity).min();
    let fails = worst == Some(Severity::Error);
    let (mut room, mut parts) = (
        if fails { MOST_DRAWN.0 } else { MOST_DRAWN.1 },
        (vec![], vec![]),
    );
    for found in findings {
        if !found.is_brief && (style.verbose || room > 0 && Some(found.severity) == worst) {
            room = room.saturating_sub(1);
            parts.0.push(found);
        } else {
            parts.1.push(found);
        }
    }
    parts
}

/// A label that repeats is shown once.
fn table(rows: &[Row], width: usize, style: Style) -> String {
    let mut above = "";
    let line = |(label, text): &Row| {
        let is_repeat = std::mem::replace(&mut above, label) == *label;
        let label = format!("{:>width$}", if is_repeat { "" } else { label });
        let label = paint(&label, Paint::new().bold(), style);
        format!("{label}  {}", inline(text))
    };
    joined(rows.iter().filter(|it| !it.1.is_empty()).map(line), "\n")
}

fn paint(text: &str, paint: Paint, style: Style) -> String {
    match style.colour {
        true => format!("{paint}{text}{paint:#}"),
        false => text.to_owned(),
    }
}
