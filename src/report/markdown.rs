//! GitHub-flavoured Markdown, for a step summary or a comment.

use minijinja::HtmlEscape;

use super::diagnostic::{Diagnostic, Severity, position};
use super::problems::{self, Kind};
use super::snippet;
use super::summary::{CAVEAT, Summary, departure_phrase};
use crate::base::escape::{fence, inline, markdown, markdown_code};
use crate::gate::outcome::Outcome;
use crate::rules::verdict::Verdict;

/// GitHub drops a larger step summary without a word.
const MOST_BYTES: usize = 1 << 20;

pub(super) fn render(outcome: &Outcome) -> String {
    let summary = Summary::of(outcome);
    let mut page = Page(format!(
        "## mirror-audit: gate {}\n\n**{}**\n\n",
        summary.status(),
        markdown(&summary.verdict)
    ));
    for (label, text) in &summary.rows {
        page.0 += &format!("- **{label}:** {}\n", markdown(text));
    }
    page.0 += &format!("\n{CAVEAT}\n");

    let problems: Vec<_> = problems::current(outcome).collect();
    let of = |kind, severity: fn(Severity) -> bool| {
        let alike = problems.iter().filter(move |problem| problem.kind == kind);
        alike
            .map(|p| &p.diagnostic)
            .filter(move |found| severity(found.severity))
    };
    let denied = of(Kind::Advisory, |severity| severity == Severity::Error);
    let advised = of(Kind::Advisory, |severity| severity != Severity::Error);
    let departures = outcome.departures.iter();
    let departures = departures
        .map(|left| test_item(&left.test, &format!("is {}", departure_phrase(left.kind))));
    let waivers = outcome.audit.tests.iter().filter_map(|test| {
        let waiver = test.waiver.as_ref().filter(|waiver| !waiver.stale)?;
        Some(test_item(
            test,
            &format!("is waived: {}", markdown_code(&waiver.reason)),
        ))
    });
    let warnings = outcome.audit.warnings.iter().map(|warning| {
        let place = markdown_code(&format!("{}:{}", warning.path, warning.line));
        format!("- {place}: {}\n", markdown(&warning.message))
    });
    page.section("Mirrors", of(Kind::Mirror, |_| true).map(details));
    page.section("Denied advisories", denied.map(details));
    page.section("Tests that left the count", departures);
    page.section("Stale waivers", of(Kind::StaleWaiver, |_| true).map(item));
    page.folded_section("Warnings", warnings);
    page.folded_section("Advisories", advised.map(item));
    page.folded_section("Waivers", waivers);
    page.0
}

/// Markdown that stays within what a step summary may hold.
pub struct Page(pub String);

impl Page {
    /// Adds nothing if there are no entries.
    pub fn section(&mut self, title: &str, entries: impl Iterator<Item = String>) {
        if let Some((count, body)) = self.fit(entries) {
            self.0 += &format!("\n### {title} ({count})\n\n{body}");
        }
    }

    /// As [`Page::section`], but closed until the reader opens it.
    pub fn folded_section(&mut self, title: &str, entries: impl Iterator<Item = String>) {
        if let Some((count, body)) = self.fit(entries) {
            self.0 += &format!(
                "\n<details><summary><b>{title} ({count})</b></summary>\n\n{body}\n</details>\n"
            );
        }
    }

    /// A section may fill half of the room that is left, so that none crowds out the rest.
    fn fit(&self, entries: impl Iterator<Item = String>) -> Option<(usize, String)> {
        let room = MOST_BYTES.saturating_sub(self.0.len()) / 2;
        let (mut body, mut count, mut left_out) = (String::new(), 0, 0);
        for entry in entries {
            count += 1;
            if body.len() + entry.len() <= room {
                body += &entry;
            } else {
                left_out += 1;
            }
        }
        if left_out > 0 {
            body += &format!("\n{left_out} more did not fit; the JSON report lists them all.\n");
        }
        (count > 0).then_some((count, body))
    }
}

/// A line that opens to the evidence.
pub fn details(found: &Diagnostic) -> String {
    let html = |text: &str| HtmlEscape(&inline(text)).to_string().replace("&#x2f;", "/");
    let evidence = snippet::render(found, false);
    let fence = fence(&evidence, 3);
    format!(
        "<details><summary><code>{}</code> <code>{}</code> {}</summary>\n\n\
         {fence}text\n{evidence}\n{fence}\n\n</details>\n",
        html(&position(found.primary.place)),
        html(found.subject),
        html(&found.statement),
    )
}

/// One list item, without the evidence.
pub fn item(found: &Diagnostic) -> String {
    format!(
        "- {} {} {} (`{}`)\n",
        markdown_code(&position(found.primary.place)),
        markdown_code(found.subject),
        markdown(&found.statement),
        found.rule,
    )
}

fn test_item(test: &Verdict, remark: &str) -> String {
    let place = markdown_code(&position(&test.place));
    format!("- {place} {} {remark}\n", markdown_code(&test.name))
}
