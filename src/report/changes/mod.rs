//! The change findings in a document. A large change is summarised, and JSON keeps every finding.

pub mod catalog;

use std::collections::{BTreeMap, HashMap};

use super::catalog::Topic;
use super::document::{Detail, Finding, Item, Label, Section, Severity, fingerprint, from_root};
use super::words::{counted, joined, ranked, some_of, tally};
use crate::base::ids::Change;
use crate::base::place::Place;
use crate::gate::outcome::{Allowance, JudgedChange, Outcome, Rule};

pub const GROUP: &str = "Changes";
/// More findings than this that say the same are shown as one.
const MOST_ALIKE: usize = 3;
/// Findings of one id that are shown in full; the rest are counted.
const MOST_SHOWN: usize = 10;

pub fn findings(outcome: &Outcome) -> Vec<Finding> {
    let tests = outcome.audit.tests.iter().enumerate();
    let tests: HashMap<_, _> = tests
        .map(|(at, it)| ((&it.place.path, &it.name), at))
        .collect();
    let mut lists = alike(&outcome.changes);
    lists.sort_by_key(|list| (severity(list[0]), list[0].finding.id));
    let (mut shown, mut repeats) = (HashMap::new(), HashMap::new());
    let finding = |list: &Vec<&JudgedChange>| {
        let first = &list[0].finding;
        let path = from_root(&outcome.repository_prefix, &first.place.path);
        let count = |count: &mut usize| {
            *count += 1;
            *count
        };
        let repeat = count(
            repeats
                .entry((first.id, path.clone(), first.name.clone()))
                .or_default(),
        );
        let is_shown = count(shown.entry(first.id).or_default()) <= MOST_SHOWN;
        Finding {
            severity: severity(list[0]),
            group: GROUP,
            detail: if is_shown {
                Detail::Main
            } else {
                Detail::Minor
            },
            fingerprint: fingerprint(&[&path, &first.name, &repeat.to_string(), first.id.into()]),
            test: tests.get(&(&first.place.path, &first.name)).copied(),
            ..for_all(list)
        }
    };
    lists.iter().map(finding).collect()
}

fn severity(change: &JudgedChange) -> Severity {
    match change.allowance {
        Some(_) => Severity::Note,
        None if change.is_denied => Severity::Error,
        None => catalog::severity(change.finding.id),
    }
}

/// Each finding alone, but for those with one cause: a line of a helper, or the fate of a file.
fn alike(changes: &[JudgedChange]) -> Vec<Vec<&JudgedChange>> {
    let mut lists: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for change in changes {
        let found = &change.finding;
        let cause = match (found.id, &found.before) {
            (Change::TestRemoved | Change::TestDisabled | Change::UntestedFunction, _) => {
                found.place.path.clone()
            }
            (_, Some(before)) => before.position(),
            (_, None) => found.place.position(),
        };
        lists
            .entry((
                found.id,
                cause,
                &found.message,
                change.is_denied,
                &change.allowance,
            ))
            .or_default()
            .push(change);
    }
    let (large, small): (Vec<_>, Vec<_>) =
        lists.into_values().partition(|it| it.len() > MOST_ALIKE);
    let single = small.into_iter().flatten().map(|found| vec![found]);
    let mut lists: Vec<_> = large.into_iter().chain(single).collect();
    lists.sort_by_key(|list| {
        (
            std::cmp::Reverse(list.len()),
            &list[0].finding.place.path,
            list[0].finding.place.line,
        )
    });
    lists
}

fn for_all(alike: &[&JudgedChange]) -> Finding {
    let first = &alike[0].finding;
    let label = Label::new(&first.place, &first.message);
    let mut found = Finding::about(Topic::Change(first.id), &first.name, label);
    // The old line stands in another revision, so it is quoted and not linked.
    let is_same = first.before.as_ref().map(quoted) == first.after.as_ref().map(quoted);
    for (side, place) in [("was", &first.before), ("now", &first.after)] {
        let place = place.as_ref().filter(|_| !is_same);
        let fact = |it: &Place| match it.path == first.place.path {
            true => (side, format!("{}  (line {})", quoted(it), it.line)),
            false => (side, format!("{}  ({})", quoted(it), it.position())),
        };
        found.facts.extend(place.map(fact));
    }
    if let [_, others @ ..] = alike
        && !others.is_empty()
    {
        let names: Vec<_> = others
            .iter()
            .map(|it| format!("`{}`", it.finding.name))
            .collect();
        found.statement += &format!(" (and {} more like it)", others.len());
        found.facts.push(("also", some_of(&names)));
    }
    let allowance = alike[0].allowance.as_ref();
    found
        .facts
        .extend(allowance.map(|it| ("allowed", quoted_allowance(it))));
    found
}

/// A stretch of code on one line.
pub fn quoted(place: &Place) -> String {
    const MOST_CHARS: usize = 240;
    let code = joined(place.lines().map(str::trim), " ");
    match code.char_indices().nth(MOST_CHARS) {
        Some((end, _)) => format!("{}…", &code[..end]),
        None => code,
    }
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
    ranked(
        outcome
            .changes
            .iter()
            .filter_map(|it| it.allowance.as_ref()),
    )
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
    match outcome
        .changes
        .iter()
        .filter(|it| it.fails_the_gate())
        .count()
    {
        0 => String::new(),
        number => format!("; {}", counted(number, "denied change")),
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

/// The tests that left the count. Many are counted by file, and listed only on request.
pub fn departures(entries: Vec<Item>) -> Vec<Section> {
    const TITLE: &str = "Tests that left the count";
    if entries.len() <= 2 * MOST_SHOWN {
        return vec![Section::new(TITLE, Detail::Main, entries.into_iter())];
    }
    let files = ranked(entries.iter().map(|it| (&it.path, &it.remark)));
    let files = files
        .into_iter()
        .take(MOST_SHOWN)
        .map(|((path, fate), number)| Item {
            path: path.clone(),
            line: 1,
            name: String::new(),
            remark: format!("{number} {fate}"),
        });
    let most = Section::new("Files that lost the most tests", Detail::Main, files);
    vec![
        most,
        Section::new(TITLE, Detail::Verbose, entries.into_iter()),
    ]
}
