//! What the hook says to an agent: each finding with its evidence, and what a real repair is.

use std::fmt::Write;

use crate::base::escape::plain;
use crate::base::ids::{Change, Reason};
use crate::base::place::Place;
use crate::gate::outcome::{ChangeFinding, Outcome, Rule};
use crate::report::catalog;
use crate::rules::verdict::Verdict;

/// Claude Code cuts what a hook says at 10,000 characters, and Copilot at 10 KB.
const ENTRY_BYTES: usize = 7_500;
const QUOTED_CHARS: usize = 160;

struct Section {
    heading: &'static str,
    entries: fn(&Outcome) -> Vec<String>,
    advice: &'static str,
}

const SECTIONS: [Section; 3] = [
    Section {
        heading: "These tests would not catch a wrong answer.",
        entries: weak_tests,
        advice: "Make each fail when the code is wrong: call the real code, and assert that its \
                 result equals a value that you worked out from the requirement, not from the code \
                 or its output. A check that almost any result passes is no repair, and neither is \
                 deleting, skipping or waiving the test.",
    },
    Section {
        heading: "This work changes what the tests or their gate would catch.",
        entries: changes,
        advice: "Put back what was checked; if a check fails, mend the code. Where the task itself \
                 asks for the change, keep it and tell the user what is no longer checked.",
    },
    Section {
        heading: "These could not be audited, which this project does not allow.",
        entries: unread,
        advice: "Mend each, so that its tests can be read.",
    },
];

/// Nothing if the agent has nothing to answer for.
pub fn about(outcomes: &[Outcome]) -> Option<String> {
    let entries = SECTIONS.map(|it| outcomes.iter().flat_map(it.entries).collect::<Vec<_>>());
    let filled = entries.iter().filter(|it| !it.is_empty()).count();
    let Rule::Since { reference } = &outcomes.first().filter(|_| filled > 0)?.rule else {
        return None;
    };
    let reference = plain(reference);
    let mut text = format!("mirror-audit compared your work with {reference}.\n");
    for (section, entries) in SECTIONS.iter().zip(entries).filter(|it| !it.1.is_empty()) {
        let _ = writeln!(text, "\n{}", section.heading);
        let end = text.len() + ENTRY_BYTES / filled;
        for (shown, entry) in entries.iter().enumerate() {
            if text.len() + entry.len() > end {
                let more = entries.len() - shown;
                let _ = writeln!(
                    text,
                    "\n{more} more: run `mirror-audit --since {reference}`."
                );
                break;
            }
            let _ = write!(text, "\n{entry}");
        }
        let _ = writeln!(text, "\n{}", section.advice);
    }
    Some(text)
}

/// The worst kind of mirror comes first, and denied advisories last.
fn weak_tests(outcome: &Outcome) -> Vec<String> {
    let tests = &outcome.audit.tests;
    let mut mirrors: Vec<_> = outcome.counted.iter().map(|&at| &tests[at]).collect();
    mirrors.sort_by_key(|test| test.kind);
    let advisories = outcome
        .advised
        .iter()
        .map(|&at| &tests[at])
        .flat_map(|test| {
            let denied = (test.advisories.iter()).filter(|note| outcome.denied.contains(&note.id));
            denied.map(|note| {
                let (title, message) = (title(&test.place, &test.name), plain(&note.message));
                format!("{title}\n  {}: {message}\n{}", note.id, quote(&note.place))
            })
        });
    mirrors.into_iter().map(mirror).chain(advisories).collect()
}

fn changes(outcome: &Outcome) -> Vec<String> {
    // These two are the usual marks of honest work.
    let is_usual = |id| matches!(id, Change::ExpectationChanged | Change::UntestedFunction);
    let is_told = |it: &&ChangeFinding| {
        outcome.refuses(it) || outcome.allowances.is_empty() && !is_usual(it.id)
    };
    let entry = |it: &ChangeFinding| {
        let (title, message) = (title(&it.place, &it.name), plain(&it.message));
        let sides = [("was", &it.before), ("now", &it.after)].into_iter();
        let sides =
            sides.filter_map(|(side, at)| Some(format!("  {side}{}", &quote(at.as_ref()?)[3..])));
        format!(
            "{title}\n  {}: {message}\n{}",
            it.id,
            sides.collect::<String>()
        )
    };
    outcome.changes.iter().filter(is_told).map(entry).collect()
}

fn unread(outcome: &Outcome) -> Vec<String> {
    let warnings = outcome
        .audit
        .warnings
        .iter()
        .filter(|_| outcome.strict_failure);
    let lines = warnings.map(|it| plain(&format!("{}:{}: {}", it.path, it.line, it.message)));
    lines.map(|line| line + "\n").collect()
}

fn mirror(test: &Verdict) -> String {
    // Lacking a negative case is the weakest sign, and has no line of its own to show.
    let (weak, mut telling): (Vec<_>, Vec<_>) =
        (test.flags.iter()).partition(|finding| finding.reason == Reason::HappyPath);
    let also = weak.first().filter(|_| !telling.is_empty());
    if telling.is_empty() {
        telling.clone_from(&weak);
    }
    let kind = test
        .kind
        .map(|kind| format!(" ({kind})"))
        .unwrap_or_default();
    let mut text = format!("{}{kind}\n", title(&test.place, &test.name));
    if let Some(witness) = &test.witness {
        let _ = writeln!(text, "  {}", plain(witness));
    }
    for finding in telling {
        let _ = writeln!(text, "  {}: {}", finding.reason, plain(&finding.message));
        let places = [
            Some(&finding.place),
            finding.helper.as_ref(),
            finding.implementation.as_ref(),
        ];
        text.extend(places.into_iter().flatten().map(quote));
        let _ = writeln!(text, "  fix: {}", catalog::fix(finding.reason));
    }
    if let Some(finding) = also {
        let _ = writeln!(
            text,
            "  also {}: {}",
            finding.reason,
            plain(&finding.message)
        );
    }
    text
}

fn title(place: &Place, name: &str) -> String {
    let name: String = name.chars().take(QUOTED_CHARS).collect();
    plain(&format!("{}:{} {name}", place.path, place.line))
}

fn quote(place: &Place) -> String {
    let code = textwrap::dedent(&place.lines().collect::<Vec<_>>().join("\n"));
    let lines = code.lines().zip(place.line..).map(|(code, line)| {
        let code: String = code.trim_end().chars().take(QUOTED_CHARS).collect();
        plain(&format!("    {}:{line} | {code}", place.path)) + "\n"
    });
    lines.collect()
}
