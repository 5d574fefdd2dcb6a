//! Recognises each test in an earlier state of the suite, through moves, renames and edits.

use std::collections::{BTreeMap, VecDeque};

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use crate::base::ids::{Advisory, MirrorKind};
use crate::rules::changes::own_name;
use crate::rules::verdict::Verdict;

/// What is remembered of a test. It is also a line of the baseline, so its fields are stable.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Record {
    pub path: String,
    pub name: String,
    pub digest: String,
    pub mirror: bool,
    /// A baseline states it only for a mirror that is accepted because its kind does not count.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub kind: Option<MirrorKind>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub advisories: Vec<Advisory>,
}

impl From<&Verdict> for Record {
    fn from(test: &Verdict) -> Self {
        let mut advisories: Vec<_> = test.advisories.iter().map(|note| note.id).collect();
        advisories.sort();
        advisories.dedup();
        Record {
            path: test.place.path.clone(),
            name: test.name.clone(),
            digest: test.body_digest.clone(),
            mirror: test.mirror,
            kind: test.kind,
            advisories,
        }
    }
}

impl Record {
    pub fn has_findings(&self) -> bool {
        self.mirror || !self.advisories.is_empty()
    }

    /// As entries of a baseline for one test.
    pub fn accepts_more_than(&self, other: &Record) -> bool {
        let takes_more_kinds = other.kind.is_some() && self.kind < other.kind;
        self.mirror && (!other.mirror || takes_more_kinds)
            || self
                .advisories
                .iter()
                .any(|id| !other.advisories.contains(id))
    }

    fn file_name(&self) -> &str {
        self.path.rsplit('/').next().unwrap_or_default()
    }
}

/// Ways to be the same test, the surest first. Bodies come before names, so that renumbering
/// tests or reusing a name is quiet.
const LIKENESSES: [fn(&Record) -> [&str; 3]; 7] = [
    |it| [&it.path, &it.name, &it.digest],   // untouched
    |it| ["", &it.name, &it.digest],         // moved
    |it| [&it.path, "", &it.digest],         // renamed
    |it| ["", "", &it.digest],               // moved and renamed
    |it| [&it.path, &it.name, ""],           // edited
    |it| [&it.path, own_name(&it.name), ""], // edited, in a renamed suite
    |it| ["", &it.name, ""],                 // moved and edited
];

/// For each later test, the index of the earlier test that it is. An earlier test is used once,
/// so a second copy has none.
pub fn pair<'a>(earlier: &'a [Record], later: &'a [Record]) -> Vec<Option<usize>> {
    let mut partners = vec![None; later.len()];
    let mut taken = vec![false; earlier.len()];
    for likeness in LIKENESSES {
        // Among equally alike tests, a mirror is paired with a mirror first.
        for same_verdict in [true, false] {
            let key = |it: &'a Record| (likeness(it), same_verdict && it.mirror);
            let mut free: FxHashMap<_, VecDeque<usize>> = FxHashMap::default();
            for (at, record) in earlier.iter().enumerate().filter(|&(at, _)| !taken[at]) {
                free.entry(key(record)).or_default().push_back(at);
            }
            for (partner, record) in partners.iter_mut().zip(later) {
                if partner.is_none()
                    && let Some(at) = free.get_mut(&key(record)).and_then(VecDeque::pop_front)
                {
                    *partner = Some(at);
                    taken[at] = true;
                }
            }
        }
    }
    partners
}

/// As [`pair`], for a baseline's entries. Those outlive their tests and get doubled by merges, and
/// such a leftover must not pay for another test.
pub fn pair_with_entries(entries: &[Record], tests: &[Record]) -> Vec<Option<usize>> {
    let mut partners = pair(entries, tests);
    let pairs =
        || (tests.iter().zip(&partners)).filter_map(|(it, at)| Some((&entries[(*at)?], it)));
    let same_bodies = pairs().filter(|(entry, test)| entry.digest == test.digest);
    let moves: FxHashSet<_> = same_bodies
        .map(|(entry, test)| (&entry.path, &test.path))
        .collect();
    // Equal entries stand for twins, which share their file and name wherever they go.
    let mut homes = BTreeMap::new();
    for (entry, test) in pairs() {
        let home = homes.entry(entry).or_insert((&test.path, &test.name));
        if (&test.path, &test.name) == (&entry.path, &entry.name) {
            *home = (&test.path, &test.name);
        }
    }
    for (partner, test) in partners.iter_mut().zip(tests) {
        partner.take_if(|at| {
            let entry = &entries[*at];
            let is_tied = entry.digest == test.digest
                || entry.file_name() == test.file_name()
                || moves.contains(&(&entry.path, &test.path));
            !is_tied || homes[entry] != (&test.path, &test.name)
        });
    }
    partners
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each test is "path name digest", with a closing `!` on a mirror.
    fn paired(earlier: &[&str], later: &[&str]) -> Vec<Option<usize>> {
        let record = |text: &&str| {
            let parts: Vec<_> = text.trim_end_matches('!').split(' ').collect();
            Record {
                path: parts[0].into(),
                name: parts[1].into(),
                digest: parts[2].into(),
                mirror: text.ends_with('!'),
                kind: None,
                advisories: Vec::new(),
            }
        };
        let records = |texts: &[&str]| texts.iter().map(record).collect::<Vec<_>>();
        pair(&records(earlier), &records(later))
    }

    #[test]
    fn the_original_keeps_its_place_when_a_copy_comes_first() {
        let partners = paired(&["b one x!"], &["a one x!", "b copy x!", "b one x!"]);
        assert_eq!(partners, [None, None, Some(0)]);
    }

    #[test]
    fn renumbered_tests_follow_their_bodies() {
        let partners = paired(&["a t1 x!", "a t2 y"], &["a t1 z", "a t2 x!", "a t3 y"]);
        assert_eq!(partners, [None, Some(0), Some(1)]);
    }

    #[test]
    fn edited_tests_follow_their_names() {
        let partners = paired(
            &["a Old::one x!", "a two y!"],
            &["a New::one p!", "b two q!"],
        );
        assert_eq!(partners, [Some(0), Some(1)]);
    }

    #[test]
    fn a_repaired_mirror_lends_its_name_to_no_other_file() {
        let partners = paired(&["b one x!"], &["a one y!", "b one z"]);
        assert_eq!(partners, [None, Some(0)]);
    }

    #[test]
    fn namesakes_are_paired_by_verdict() {
        let partners = paired(&["a works x", "a works y!"], &["a works p!", "a works q"]);
        assert_eq!(partners, [Some(1), Some(0)]);
    }
}
