//! Workflow commands that GitHub Actions shows as annotations.

use super::diagnostic::{Diagnostic, Severity, from_root, position};
use super::problems;
use super::summary::{Summary, departure_phrase};
use crate::base::escape::inline;
use crate::gate::outcome::Outcome;

/// GitHub shows only the first ten of each level, so the summary and the worst come first.
pub fn render(outcome: &Outcome) -> String {
    let prefix = &outcome.repository_prefix;
    let title = || ("title", "mirror-audit".to_owned());
    let mut report = command("notice", &[title()], &Summary::of(outcome).message());
    let (notes, worse): (Vec<_>, Vec<_>) = problems::current(outcome)
        .map(|problem| problem.diagnostic)
        .partition(|found| found.severity == Severity::Note);
    report.extend(worse.iter().map(|found| annotation(found, prefix)));
    for warning in &outcome.audit.warnings {
        let path = from_root(prefix, &warning.path);
        let message = inline(&format!("{path}:{}: {}", warning.line, warning.message));
        let properties = [("file", path), ("line", warning.line.to_string()), title()];
        report += &command("warning", &properties, &message);
    }
    // A deleted test has no line to annotate.
    for left in &outcome.departures {
        let (test, fate) = (&left.test, departure_phrase(left.kind));
        let place = from_root(prefix, &position(&test.place));
        let message = inline(&format!("{place}: `{}` is {fate}", test.name));
        report += &command("notice", &[title()], &message);
    }
    report.extend(notes.iter().map(|found| annotation(found, prefix)));
    report
}

fn annotation(found: &Diagnostic, prefix: &str) -> String {
    let level = match found.severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Note => "notice",
    };
    let place = found.primary.place;
    let properties = [
        ("file", from_root(prefix, &place.path)),
        ("line", place.line.to_string()),
        ("endLine", place.line.to_string()),
        ("col", place.column.to_string()),
        ("endColumn", place.end_column.to_string()),
        ("title", format!("mirror-audit: {}", found.rule)),
    ];
    let refer = |place: &_| inline(&from_root(prefix, &position(place)));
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
