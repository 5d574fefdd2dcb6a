//! The report for a terminal or a log.

use annotate_snippets::renderer::{AnsiColor, Style as Paint};

use super::snippet;
use crate::base::escape::{inline, plain};
use crate::report::Style;
use crate::report::catalog::Topic;
use crate::report::document::{Detail, Document};
use crate::report::words::joined;

pub fn render(document: &Document, style: Style) -> String {
    let bold = Paint::new().bold();
    let paint = |text: &str, paint: Paint| match style.colour {
        true => format!("{paint}{text}{paint:#}"),
        false => text.to_owned(),
    };
    let detail = style.detail(Detail::Main);
    let mut report = String::new();
    for finding in document
        .merged(detail)
        .iter()
        .filter(|it| it.detail <= detail)
    {
        report += &format!("{}\n\n", snippet::render(finding, style.colour));
    }
    for section in document.sections(detail) {
        report += &format!("{}:\n", paint(section.title, bold));
        for entry in &section.entries {
            report += &format!("  {}\n", plain(&entry.text()));
        }
        report += "\n";
    }

    let more = ("More", hints(document, detail));
    let rows = document.rows().chain([&more]);
    let rows: Vec<_> = rows.filter(|(_, text)| !text.is_empty()).collect();
    let width = rows.iter().map(|(label, _)| label.len()).max().unwrap_or(0);
    for (label, text) in rows {
        let label = paint(&format!("{label:>width$}"), bold);
        report += &format!("{label}  {}\n", inline(text));
    }
    let tone = match document.passed {
        Some(true) => AnsiColor::Green.on_default().bold(),
        Some(false) => AnsiColor::Red.on_default().bold(),
        None => bold,
    };
    let (status, verdict) = (paint(document.status(), tone), inline(&document.verdict));
    report + &format!("\n{status}: {verdict}\n{}\n", document.closing())
}

fn hints(document: &Document, shown: Detail) -> String {
    let first = document.current().find(|finding| finding.detail <= shown);
    let first = first.filter(|finding| Topic::all().any(|topic| topic.id() == finding.rule));
    let details = document.sections(Detail::Verbose).map(|it| it.detail);
    let mut details = details.chain(document.current().map(|it| it.detail));
    let is_merged = document.merged(shown).len() < document.current().count();
    let hints = [
        first.map(|it| format!("`mirror-audit explain {}` shows a repair", it.rule)),
        (is_merged || details.any(|it| it > shown))
            .then(|| "--verbose lists what is only counted".to_owned()),
    ];
    joined(hints.into_iter().flatten(), "; ")
}
