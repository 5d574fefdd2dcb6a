//! The findings in one file, as an editor shows them.

use gen_lsp_types::{
    Code, Diagnostic, DiagnosticRelatedInformation, DiagnosticSeverity, Location, Message,
    Position, Range, Uri,
};

use super::finding::{Finding, Label, Severity};
use super::{Report, catalog};
use crate::base::ids::MirrorKind;
use crate::base::place::{Place, Warning};
use crate::gate::outcome::Outcome;
use crate::rules::verdict::Verdict;

#[derive(Clone)]
pub struct Remark {
    pub diagnostic: Diagnostic,
    /// The line above which a waiver would end it, counted from 0.
    pub waiver_line: Option<u32>,
}

/// `path` is spelled as in reports, and so is what `uri_of` is asked about.
pub fn remarks(outcome: &Outcome, path: &str, uri_of: impl Fn(&str) -> Uri) -> Vec<Remark> {
    let document = outcome.document();
    let found = document
        .findings
        .iter()
        .filter(|it| it.primary.place.path == path);
    let found = found.map(|finding| {
        let test = finding.test.and_then(|at| outcome.audit.tests.get(at));
        Remark::finding(finding, test, &uri_of)
    });
    let warnings = document.warnings.iter().map(|it| Remark::warning(it, path));
    found.chain(warnings).collect()
}

impl Remark {
    fn finding(finding: &Finding, test: Option<&Verdict>, uri_of: impl Fn(&str) -> Uri) -> Self {
        let related = |Label { place, text }: &Label| DiagnosticRelatedInformation {
            location: Location::new(uri_of(&place.path), range(place)),
            message: text.clone(),
        };
        let severity = match (finding.kind, finding.severity) {
            (Some(MirrorKind::Hollow), _) | (None, Severity::Error) => DiagnosticSeverity::Error,
            (Some(MirrorKind::Smoke), _) | (None, Severity::Warning) => DiagnosticSeverity::Warning,
            (Some(MirrorKind::Pin), _) => DiagnosticSeverity::Information,
            (None, Severity::Note) => DiagnosticSeverity::Hint,
        };
        let sentences = finding.sentences(str::to_owned, |_, place| place.position());
        let message = format!("{}\n{}", finding.headline(), sentences.join("\n"));
        let plain = Remark::plain(range(&finding.primary.place), severity, message);
        let unwaived = test.filter(|it| it.waiver.is_none());
        Remark {
            diagnostic: Diagnostic {
                code: Some(Code::String(finding.rule.to_owned())),
                related_information: Some(finding.related.iter().map(related).collect()),
                ..plain.diagnostic
            },
            waiver_line: unwaived.map(|it| range(&it.place).start.line),
        }
    }

    /// One about another file, such as a helper that was not read, stands on the first line.
    fn warning(warning: &Warning, path: &str) -> Self {
        let (line, message) = match warning.path == path {
            true => (warning.line, warning.message.clone()),
            false => (
                1,
                format!("{}:{}: {}", warning.path, warning.line, warning.message),
            ),
        };
        Remark::plain(whole_line(line), DiagnosticSeverity::Warning, message)
    }

    /// What kept the file from being audited.
    pub fn failure(error: &anyhow::Error) -> Self {
        let message = format!("not audited: {error:#}");
        Remark::plain(whole_line(1), DiagnosticSeverity::Error, message)
    }

    fn plain(range: Range, severity: DiagnosticSeverity, message: String) -> Self {
        Remark {
            diagnostic: Diagnostic {
                severity: Some(severity),
                source: Some("mirror-audit".to_owned()),
                range,
                message: message.into(),
                ..Diagnostic::default()
            },
            waiver_line: None,
        }
    }

    /// The finding, then its manual entry.
    pub fn explanation(&self) -> Option<String> {
        let Diagnostic { code, message, .. } = &self.diagnostic;
        let (Some(Code::String(id)), Message::String(message)) = (code, message) else {
            return None;
        };
        let headline = message.lines().next()?;
        Some(format!("{headline}\n\n{}", catalog::explain(id).ok()?))
    }
}

/// The protocol counts from 0, and columns in UTF-16 units.
fn range(place: &Place) -> Range {
    let position = |column: usize| {
        let before = column.saturating_sub(1);
        let pairs = place
            .text
            .chars()
            .take(before)
            .filter(|it| it.len_utf16() == 2);
        Position::new(
            place.line.saturating_sub(1) as u32,
            (before + pairs.count()) as u32,
        )
    };
    Range::new(position(place.column), position(place.end_column))
}

fn whole_line(line: usize) -> Range {
    let start = Position::new(line.saturating_sub(1) as u32, 0);
    Range::new(start, Position::new(start.line + 1, 0))
}
