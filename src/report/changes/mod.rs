//! The change findings in a document, and what the summary says of them.

pub mod catalog;

use std::collections::HashMap;

use super::catalog::Topic;
use super::diff::{Diff, Side};
use super::document::from_root;
use super::finding::{Cause, Finding, Label, Severity, fingerprint};
use super::words::{counted, joined, ranked, tally};
use crate::base::ids::Change;
use crate::base::limits::QUOTED_CHARS;
use crate::base::place::Place;
use crate::gate::outcome::{Allowance, ChangeFinding, JudgedChange, Outcome, Rule};

pub const GROUP: &str = "Changes";

pub fn findings(outcome: &Outcome) -> Vec<Finding> {
    let tests = outcome.audit.tests.iter().enumerate();
    let tests: HashMap<_, _> = tests
        .map(|(at, it)| ((&it.place.path, &it.name), at))
        .collect();
    let lines = outcome.changes.iter().map(|it| edited_line(&it.finding));
    let sharers = HashMap::<_, _>::from_iter(ranked(lines));
    let mut changes = Vec::from_iter(&outcome.changes);
    changes.sort_by_key(|it| (severity(it), it.finding.id));
    let mut repeats = HashMap::new();
    let finding = |change: &JudgedChange| {
        let it = &change.finding;
        let path = from_root(&outcome.repository_prefix, &it.place.path);
        let key = (it.id, path.clone(), it.name.clone());
        let repeat: &mut usize = repeats.entry(key).or_default();
        *repeat += 1;
        let severity = severity(change);
        let mut found = evidence(it);
        let allowed = (change.allowance.iter()).map(|it| ("allowed", quoted_allowance(it)));
        found.facts.extend(allowed);
        Finding {
            severity,
            group: GROUP,
            cause: cause(it, sharers[&edited_line(it)] > 1),
            is_brief: it.id == Change::UntestedFunction && severity == Severity::Note,
            fingerprint: fingerprint(&[&path, &it.name, &repeat.to_string(), it.id.into()]),
            test: tests.get(&(&it.place.path, &it.name)).copied(),
            ..found
        }
    };
    changes.into_iter().map(finding).collect()
}

fn severity(change: &JudgedChange) -> Severity {
    match change.allowance {
        Some(_) => Severity::Note,
        None if change.is_denied => Severity::Error,
        None => catalog::severity(change.finding.id),
    }
}

/// The statement under which a check now stands.
fn condition(change: &ChangeFinding) -> Option<&Place> {
    (change.after.as_ref()).filter(|_| change.message.contains("under a condition"))
}

/// The line whose edit brought a finding about.
fn edited_line(change: &ChangeFinding) -> (Change, String) {
    let line = change.before.as_ref().unwrap_or(&change.place);
    (change.id, line.position())
}

/// The fate of a file, a condition, a line that `is_shared` by several findings, or the edit of one test.
fn cause(change: &ChangeFinding, is_shared: bool) -> Option<Cause> {
    let (file, line) = (&change.place.path, &edited_line(change).1);
    let of_test = |verb| Cause {
        key: file.clone(),
        ..Cause::new(&change.name, verb, "check")
    };
    Some(match change.id {
        Change::TestRemoved => Cause::new(file, "lost", "test"),
        Change::TestDisabled => Cause {
            key: change.message.clone(),
            ..Cause::new(file, "no longer runs", "test")
        },
        Change::UntestedFunction => Cause::new(file, "has no real test for", "function"),
        _ if let Some(statement) = condition(change) => Cause {
            key: head(statement).1,
            ..Cause::new(file, "has one new condition on", "test")
        },
        _ if is_shared && change.before.is_some() => {
            Cause::new(line, "was edited, which bears on", "check")
        }
        Change::CheckRemoved => of_test("lost"),
        Change::CheckLoosened => of_test("loosens"),
        Change::ExpectationChanged => of_test("expects another result in"),
        _ => return None,
    })
}

fn evidence(change: &ChangeFinding) -> Finding {
    let label = Label::new(&change.place, &change.message);
    let mut found = Finding::about(Topic::Change(change.id), &change.name, label);
    // The old line stands in another revision, so it is quoted and not linked.
    let side = |heading, place: &Place| Side {
        position: match place.path == change.place.path {
            true => format!("line {}", place.line),
            false => place.position(),
        },
        ..Side::new(heading, "", heading == "was", &joined(place.lines(), "\n"))
    };
    let elsewhere = |it: &&Place| **it != change.place;
    found.diff = match (&change.before, &change.after, condition(change)) {
        (Some(check), _, Some(statement)) => {
            let (head, code) = head(statement);
            let lead = if code.starts_with("if") {
                "only "
            } else {
                "only under "
            };
            let now = Side {
                lead,
                pieces: vec![(code, true)],
                ..side("now", &head)
            };
            if *statement == change.place {
                found.primary.place = head;
            }
            let lead = "always ran: ";
            Diff(vec![
                Side {
                    lead,
                    ..side("was", check)
                },
                now,
            ])
        }
        (Some(old), Some(new), _) => {
            let diff = Diff::between(side("was", old), side("now", new));
            if !diff.differs() && new.lines().any(|it| it.chars().count() >= QUOTED_CHARS) {
                let remark =
                    format!("only the first {QUOTED_CHARS} characters of a line are compared");
                found.facts.push(("note", remark));
            }
            Some(diff).filter(Diff::differs).unwrap_or_default()
        }
        (old, new, _) => {
            let old = old.iter().filter(elsewhere).map(|it| side("was", it));
            let new = new.iter().filter(elsewhere).map(|it| side("now", it));
            Diff(old.chain(new).collect())
        }
    };
    found
}

/// The condition without what it holds, as a place and as code: `if (ready)` of `if (ready) {`,
/// and `it.skipIf(slow)` of `it.skipIf(slow)("adds", ...)`.
fn head(statement: &Place) -> (Place, String) {
    let whole = Vec::from_iter(statement.lines()).join("\n") + "\n";
    let start = whole.char_indices().nth(statement.column - 1);
    let (margin, code) = whole.split_at(start.map_or(0, |it| it.0));
    let ends = [
        (")(", 1),
        ("{\n", 0),
        (":\n", 0),
        (" { ", 0),
        (": #", 0),
        (":  #", 0),
    ];
    let ends = (ends.iter()).filter_map(|(end, kept)| Some(code.find(end)? + kept));
    let code = code[..ends.min().unwrap_or(code.len())].trim_end();
    let mut lines = code.lines();
    let first = lines.next().unwrap_or_default();
    let place = Place {
        end_column: margin.chars().count() + first.chars().count() + 1,
        rest: lines.map(str::to_owned).collect(),
        ..statement.clone()
    };
    (place, code.to_owned())
}

pub fn counts(outcome: &Outcome) -> String {
    let ids = tally(ranked(outcome.changes.iter().map(|it| it.finding.id)));
    match ranked(outcome.changes.iter().map(|it| &it.finding.place.path)).len() {
        0 | 1 => ids,
        files => format!("{ids} in {}", counted(files, "file")),
    }
}

/// Those that accepted anything, each with how many findings.
pub fn allowances(outcome: &Outcome) -> Vec<(&Allowance, usize)> {
    let changes = outcome.changes.iter();
    ranked(changes.filter_map(|it| it.allowance.as_ref()))
}

pub fn allowed(outcome: &Outcome) -> String {
    let each = allowances(outcome).into_iter();
    let each = each
        .map(|(it, number)| format!("{} ({})", quoted_allowance(it), counted(number, "finding")));
    joined(each, "; ")
}

fn quoted_allowance(Allowance { reason, is_trailer }: &Allowance) -> String {
    match is_trailer {
        true => format!("Mirror-Audit-Allow: {reason}"),
        false => format!("--allow {reason}"),
    }
}

/// What the verdict adds for the findings that fail the gate.
pub fn refusal(outcome: &Outcome) -> String {
    let changes = outcome.changes.iter();
    match changes.filter(|it| it.fails_the_gate()).count() {
        0 => String::new(),
        number => counted(number, "denied change"),
    }
}

/// How to accept those findings where this gate ran.
pub fn way_to_accept(outcome: &Outcome) -> String {
    const TRAILER: &str = "`Mirror-Audit-Allow: REASON`";
    const COMMIT: &str = "commit with `MIRROR_AUDIT_ALLOW=REASON git commit`";
    const OPTION: &str = "run with `--allow REASON` or MIRROR_AUDIT_ALLOW";
    match outcome.rule {
        _ if !outcome.changes.iter().any(JudgedChange::fails_the_gate) => String::new(),
        Rule::Since {
            is_staged: true,
            takes_trailers: true,
            ..
        } => {
            format!("{COMMIT}, and for CI end the message with {TRAILER}")
        }
        Rule::Since {
            is_staged: true, ..
        } => COMMIT.to_owned(),
        Rule::Since {
            takes_trailers: true,
            ..
        } => {
            format!(
                "end the message of the commit that makes the change with {TRAILER}, or {OPTION}"
            )
        }
        _ => OPTION.to_owned(),
    }
}
