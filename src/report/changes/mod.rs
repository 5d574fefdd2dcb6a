//! The change findings in a document. A large change is summarised, and JSON keeps every finding.

pub mod catalog;

use std::collections::{BTreeMap, HashMap};

use super::catalog::Topic;
use super::document::{Detail, Finding, Item, Label, Section, Severity, fingerprint, from_root};
use super::words::{counted, joined, ranked, some_of, tally};
use crate::base::ids::Change;
use crate::base::place::Place;
use crate::gate::outcome::Outcome;
use crate::rules::changes;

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
    lists.sort_by_key(|list| (severity(outcome, list[0]), list[0].id));
    let (mut shown, mut repeats) = (HashMap::new(), HashMap::new());
    let finding = |list: &Vec<&changes::Finding>| {
        let first = list[0];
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
            severity: severity(outcome, first),
            group: "Changes",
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

fn severity(outcome: &Outcome, finding: &changes::Finding) -> Severity {
    match finding.id {
        _ if outcome.refuses(finding) => Severity::Error,
        _ if !outcome.allowances.is_empty() => Severity::Note,
        id => catalog::severity(id),
    }
}

/// Each finding alone, but for those with one cause: a line of a helper, or the fate of a file.
fn alike(findings: &[changes::Finding]) -> Vec<Vec<&changes::Finding>> {
    let mut lists: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for found in findings {
        let cause = match (found.id, &found.before) {
            (Change::TestRemoved | Change::TestDisabled | Change::UntestedFunction, _) => {
                found.place.path.clone()
            }
            (_, Some(before)) => before.position(),
            (_, None) => found.place.position(),
        };
        lists
            .entry((found.id, cause, &found.message))
            .or_default()
            .push(found);
    }
    let (large, small): (Vec<_>, Vec<_>) =
        lists.into_values().partition(|it| it.len() > MOST_ALIKE);
    let single = small.into_iter().flatten().map(|found| vec![found]);
    let mut lists: Vec<_> = large.into_iter().chain(single).collect();
    lists.sort_by_key(|list| {
        (
            std::cmp::Reverse(list.len()),
            &list[0].place.path,
            list[0].place.line,
        )
    });
    lists
}

fn for_all(alike: &[&changes::Finding]) -> Finding {
    let first = alike[0];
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
        let names: Vec<_> = others.iter().map(|it| format!("`{}`", it.name)).collect();
        found.statement += &format!(" (and {} more like it)", others.len());
        found.facts.push(("also", some_of(&names)));
    }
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
    let ids = tally(ranked(outcome.changes.iter().map(|it| it.id)));
    match ranked(outcome.changes.iter().map(|it| &it.place.path)).len() {
        0 | 1 => ids,
        files => format!("{ids} in {}", counted(files, "file")),
    }
}

/// The trailers, if they accepted anything.
pub fn allowances(outcome: &Outcome) -> String {
    let reasons = outcome
        .allowances
        .iter()
        .filter(|_| !outcome.changes.is_empty());
    joined(reasons.map(|it| format!("Mirror-Audit-Allow: {it}")), "; ")
}

/// What the verdict adds for the findings that fail the gate.
pub fn refusal(outcome: &Outcome) -> String {
    match outcome
        .changes
        .iter()
        .filter(|it| outcome.refuses(it))
        .count()
    {
        0 => String::new(),
        number => format!("; {}", counted(number, "denied change")),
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
