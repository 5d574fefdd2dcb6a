//! The reports of `cases`.

mod json;
mod problems;

use annotate_snippets::renderer::{AnsiColor, Style as Paint};
use anyhow::Result;
use strum::IntoEnumIterator;

use crate::base::escape::{markdown, markdown_code, plain};
use crate::base::ids::{CaseKind, Disposition};
use crate::base::place::Warning;
use crate::report::catalog::Topic;
use crate::report::diagnostic::{Severity, position};
use crate::report::markdown::{Page, details};
use crate::report::summary::{CAVEAT, counted};
use crate::report::{Format, Style, sarif, snippet, text};
use crate::rules::cases::covering::Strength;
use crate::rules::cases::model::{Case, Subject, Witness};

pub struct Listing<'l> {
    pub subjects: &'l [Subject],
    pub warnings: &'l [Warning],
    pub since: Option<&'l str>,
    pub strength: Strength,
    pub repository_prefix: String,
}

pub fn prediction_word(catcher: Option<&Witness>) -> &'static str {
    if catcher.is_some() {
        "caught"
    } else {
        "survives"
    }
}

/// Why a case has its disposition.
fn reason(case: &Case) -> Option<String> {
    match case.disposition() {
        Disposition::Impossible => case.impossible.clone(),
        Disposition::Covered => case
            .covered_by
            .as_ref()
            .map(|it| format!("by `{}`, {}", it.name, position(&it.place))),
        Disposition::Unknown => case.doubt.map(|doubt| doubt.phrase().to_owned()),
        Disposition::NeedsDecision => None,
    }
}

impl Listing<'_> {
    fn cases(&self) -> impl Iterator<Item = (&Subject, &Case)> {
        self.subjects
            .iter()
            .flat_map(|subject| subject.cases.iter().map(move |case| (subject, case)))
    }

    fn with(&self, disposition: Disposition) -> impl Iterator<Item = (&Subject, &Case)> {
        self.cases()
            .filter(move |(_, case)| case.disposition() == disposition)
    }

    pub fn count(&self, disposition: Disposition) -> usize {
        self.with(disposition).count()
    }

    pub fn render(&self, format: Format, style: Style) -> Result<String> {
        match format {
            Format::Json => json::render(self),
            Format::Sarif => self.sarif(),
            Format::Markdown => Ok(self.markdown()),
            _ => Ok(self.text(style)),
        }
    }

    /// One row for each kind that has cases, then one for the patches.
    fn rows(&self) -> Vec<(&'static str, String)> {
        let mut rows = Vec::new();
        for (kind, label) in CaseKind::iter().zip(["Error exits", "Boundaries", "Fields", "Pairs"])
        {
            let count = |disposition| {
                self.with(disposition)
                    .filter(|(_, case)| case.kind == kind)
                    .count()
            };
            let total: usize = Disposition::iter().map(count).sum();
            let mut parts = vec![format!(
                "{} of {total} covered",
                count(Disposition::Covered)
            )];
            let others = [
                (Disposition::NeedsDecision, "to decide"),
                (Disposition::Unknown, "unknown"),
                (Disposition::Impossible, "impossible"),
            ];
            let others = others
                .into_iter()
                .filter(|(disposition, _)| count(*disposition) > 0);
            parts.extend(
                others.map(|(disposition, words)| format!("{} {words}", count(disposition))),
            );
            rows.extend((total > 0).then(|| (label, parts.join(", "))));
        }
        let patched = |disposition| {
            self.with(disposition)
                .filter(|(_, case)| case.patch.is_some())
                .count()
        };
        match (
            patched(Disposition::NeedsDecision),
            patched(Disposition::Covered),
        ) {
            (0, 0) => {}
            (surviving, caught) => rows.push((
                "Patches",
                format!("{surviving} predicted to survive, {caught} to be caught"),
            )),
        }
        rows
    }

    fn verdict(&self) -> String {
        let scope = match self.since {
            Some(reference) => format!("tested code that changed since {reference}"),
            None => "the code that tests call".to_owned(),
        };
        let all = counted(self.cases().count(), "case");
        match self.count(Disposition::NeedsDecision) {
            0 => format!("none of {all} in {scope} needs a decision."),
            1 => format!("1 of {all} in {scope} needs a decision."),
            open => format!("{open} of {all} in {scope} need a decision."),
        }
    }

    /// The cases with a disposition, a function's pairs with the same reason as one.
    fn entries(&self, disposition: Disposition) -> impl Iterator<Item = (String, String)> {
        let cases: Vec<_> = self.with(disposition).collect();
        let is_alike = |one: &(&Subject, &Case), next: &(&Subject, &Case)| {
            one.1.kind == CaseKind::Pair
                && one.1.place == next.1.place
                && (disposition == Disposition::Covered || reason(one.1) == reason(next.1))
        };
        let entry = |alike: &[(&Subject, &Case)]| {
            let (subject, case) = alike[0];
            let remark = match (alike.len(), disposition) {
                (1, _) => format!("{}: {}", case.kind, reason(case).unwrap_or_default()),
                (count, Disposition::Covered) => counted(count, "pair"),
                (count, _) => format!(
                    "{}: {}",
                    counted(count, "pair"),
                    reason(case).unwrap_or_default()
                ),
            };
            (
                position(&case.place),
                format!("`{}`: {remark}", subject.title),
            )
        };
        cases
            .chunk_by(is_alike)
            .map(entry)
            .collect::<Vec<_>>()
            .into_iter()
    }

    fn text(&self, style: Style) -> String {
        let mut report = String::new();
        for found in problems::all(self) {
            report += &format!("{}\n\n", snippet::render(&found, style.colour));
        }
        for (disposition, heading) in DECIDED.into_iter().filter(|_| style.verbose) {
            let line = |(place, remark)| format!("  {}\n", plain(&format!("{place}: {remark}")));
            let lines: String = self.entries(disposition).map(line).collect();
            if !lines.is_empty() {
                report += &format!(
                    "{}:\n{lines}\n",
                    text::paint(heading, Paint::new().bold(), style.colour)
                );
            }
        }
        let (mut rows, open) = (self.rows(), self.count(Disposition::NeedsDecision));
        if !style.verbose && self.cases().count() > open {
            rows.push((
                "More",
                "--verbose lists the other cases, each with its test or reason".to_owned(),
            ));
        }
        let (status, colour) = if open == 0 {
            ("Gate passed", AnsiColor::Green)
        } else {
            ("Gate failed", AnsiColor::Red)
        };
        let status = text::paint(status, colour.on_default().bold(), style.colour);
        let rows = text::rows(&rows, style.colour);
        format!(
            "{report}{rows}\n{status}: {}\n{CAVEAT}\n",
            plain(&self.verdict())
        )
    }

    fn markdown(&self) -> String {
        let status = if self.count(Disposition::NeedsDecision) == 0 {
            "passed"
        } else {
            "failed"
        };
        let mut page = Page(format!(
            "## mirror-audit cases: gate {status}\n\n**{}**\n\n",
            markdown(&self.verdict())
        ));
        for (label, text) in self.rows() {
            page.0 += &format!("- **{label}:** {text}\n");
        }
        page.section("To decide", problems::all(self).iter().map(details));
        let item = |(place, remark): (String, String)| {
            format!(
                "- {} {}\n",
                markdown_code(&place),
                markdown(&remark.replace('`', ""))
            )
        };
        for (disposition, heading) in DECIDED {
            page.folded_section(heading, self.entries(disposition).map(item));
        }
        let warnings = self
            .warnings
            .iter()
            .map(|it| (format!("{}:{}", it.path, it.line), it.message.clone()));
        page.folded_section("Warnings", warnings.map(item));
        page.0
    }

    fn sarif(&self) -> Result<String> {
        let rules = CaseKind::iter().map(|kind| {
            let entry = Topic::Case(kind).entry();
            let mut rule = sarif::rule(kind.into(), &entry, Severity::Error);
            rule["shortDescription"]["text"] = format!("Code {}", entry.title).into();
            rule
        });
        sarif::Log {
            rules: rules.collect(),
            results: &problems::all(self),
            warnings: self.warnings,
            properties: serde_json::json!({"summary": json::summary(self)}),
            repository_prefix: &self.repository_prefix,
        }
        .render()
    }
}

const DECIDED: [(Disposition, &str); 3] = [
    (Disposition::Unknown, "Unknown"),
    (Disposition::Impossible, "Impossible"),
    (Disposition::Covered, "Covered"),
];
