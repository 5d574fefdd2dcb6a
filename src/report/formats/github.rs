//! Workflow commands that GitHub Actions shows as annotations.

use crate::base::escape::inline;
use crate::base::place::Place;
use crate::report::document::{Document, Item, Section, from_root};
use crate::report::finding::{Detail, Finding, Severity};
use crate::report::words::joined;

/// GitHub shows only the first ten of each level, so the summary and the worst come first.
pub fn render(document: &Document) -> String {
    let prefix = &document.repository_prefix;
    let title = || ("title", "mirror-audit".to_owned());
    let summary = joined(document.summary().iter().map(|line| inline(line)), "\n");
    let mut report = command("notice", &[title()], &summary);
    let findings = document.merged(Detail::Minor);
    let (notes, worse): (Vec<_>, Vec<_>) = findings
        .iter()
        .partition(|found| found.severity == Severity::Note);
    report.extend(worse.iter().map(|found| annotation(found, prefix)));
    let rooted = |entry: &Item| Item {
        path: from_root(prefix, &entry.path),
        ..entry.clone()
    };
    for warning in document.warning_section().entries.iter().map(rooted) {
        let message = inline(&warning.text());
        let line = warning.line.to_string();
        let properties = [("file", warning.path), ("line", line), title()];
        report += &command("warning", &properties, &message);
    }
    // These have no annotation, since the line of a deleted test is gone.
    for entry in document.sections(Detail::Main).flat_map(Section::merged) {
        report += &command("notice", &[title()], &inline(&rooted(&entry).text()));
    }
    report.extend(notes.iter().map(|found| annotation(found, prefix)));
    report
}

fn annotation(found: &Finding, prefix: &str) -> String {
    let level = match found.severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Note => "notice",
    };
    let place = &found.primary.place;
    let mut properties = vec![
        ("file", from_root(prefix, &place.path)),
        ("line", place.line.to_string()),
        ("endLine", place.last_line().to_string()),
    ];
    // GitHub takes columns only for one line.
    if place.rest.is_empty() {
        properties.push(("col", place.column.to_string()));
        properties.push(("endColumn", place.end_column.to_string()));
    }
    properties.push(("title", format!("mirror-audit: {}", found.rule)));
    let refer = |place: &Place| inline(&from_root(prefix, &place.position()));
    // The log shows the message without its properties, so it repeats the place.
    let headline = format!("{}: {}.", refer(place), inline(&found.headline()));
    let rest = found.sentences(inline, |_, place| refer(place)).join("\n");
    command(level, &properties, &format!("{headline}\n{rest}"))
}

/// Users' text in `message` has been made safe, so its line breaks are our own.
fn command(level: &str, properties: &[(&str, String)], message: &str) -> String {
    let data = |text: &str| text.replace('%', "%25").replace('\n', "%0A");
    let property = |(name, value): &(&str, String)| {
        let value = data(&inline(value)).replace(':', "%3A").replace(',', "%2C");
        format!("{name}={value}")
    };
    let properties: Vec<_> = properties.iter().map(property).collect();
    format!("::{level} {}::{}\n", properties.join(","), data(message))
}
