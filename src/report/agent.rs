//! The findings that a coding agent is told of, within the size that its hook may answer with.

use super::finding::{Detail, Finding, Severity};
use super::formats::snippet;
use super::{Report, changes};
use crate::base::escape::plain;
use crate::base::ids::Change;
use crate::gate::outcome::{Outcome, Rule};

/// Claude Code cuts what a hook says at 10,000 characters, and Copilot at 10 KB.
const MOST_BYTES: usize = 8_000;
const ADVICE: &str = "\
A test must fail when the code is wrong: call the real code, and assert that its result equals a \
value that you worked out from the requirement, not from the code or its output. A check that \
almost any result passes is no repair, and neither is deleting, skipping or waiving the test. If a \
check fails, mend the code. Where the task itself asks for a change listed here, keep it and tell \
the user what is no longer checked.";

/// Nothing if the agent has nothing to answer for.
pub fn render(outcomes: Vec<Outcome>) -> Option<String> {
    let Rule::Since { reference, .. } = &outcomes.first()?.rule else {
        return None;
    };
    let reference = plain(reference);
    let mut entries = Vec::new();
    for mut outcome in outcomes {
        // A new expectation is the usual mark of honest work.
        outcome.changes.retain(|it| {
            it.allowance.is_none() && (it.is_denied || it.finding.id != Change::ExpectationChanged)
        });
        let document = outcome.document();
        let is_told = |it: &Finding| it.severity == Severity::Error || it.group == changes::GROUP;
        let findings = document.merged(Detail::Main).into_iter().filter(is_told);
        entries.extend(findings.map(|it| {
            let headline = format!("{}: {}", it.primary.place.position(), it.headline());
            [snippet::render(&it, false), plain(&headline)]
        }));
        let warnings = document.warning_section().entries.into_iter();
        entries.extend(warnings.filter(|_| outcome.strict_failure).map(|it| {
            let line = format!("error: a strict run allows no warning: {}", it.text());
            [plain(&line), plain(&it.position())]
        }));
    }
    entries.first()?;
    let mut text = format!("mirror-audit compared your work with {reference}.\n\n");
    for (shown, spellings) in entries.iter().enumerate() {
        let Some(entry) = spellings
            .iter()
            .find(|it| text.len() + it.len() <= MOST_BYTES)
        else {
            let more = entries.len() - shown;
            text += &format!("{more} more: run `mirror-audit --since {reference}`.\n\n");
            break;
        };
        text += &format!("{entry}\n\n");
    }
    Some(text + ADVICE)
}
