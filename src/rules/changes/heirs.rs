//! Guesses which later test a test that is gone has become, when both its name and its body changed.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::disabled::holds_body;
use super::ledger::{Ledger, is_telling, pattern};
use super::statement::Statement;
use super::{Version, own_name};
use crate::base::naming;
use crate::model::checks::{Head, Term, digest};

/// A mark that more tests have than this tells nothing.
const MOST_BEARERS: usize = 50;
/// New tests of one file whose names are compared.
const MOST_NAMES: usize = 300;
const ALIKE: f64 = 0.6;

pub struct Heir {
    pub test: usize,
    /// It is a new test with all the old lines, or whose name is much like the old one.
    pub is_sure: bool,
}

pub struct Heirs<'v> {
    later: &'v [Version<'v>],
    bearers: FxHashMap<u64, Vec<usize>>,
    new_by_file: FxHashMap<&'v str, Vec<(usize, String)>>,
}

/// What ties a statement to one in another test, each with its weight.
fn marks(statement: &Statement, file: &str) -> impl Iterator<Item = (u64, usize)> + use<> {
    let (subject, expected) = (&statement.subject, &statement.expected);
    let value = is_telling(expected).then(|| (digest((expected.exact(), file)), 1));
    let is_call = |it: &&Term| matches!(it.head(), Head::Call(_) | Head::Method(_));
    let call = subject.lineage().find(is_call).unwrap_or(subject);
    let marks = [
        (digest((call.exact(), file)), 3),
        (subject.root().exact(), 2),
        (pattern(statement), 2),
        (statement.lines.spelling(), 1),
        (digest((subject.root().shape(), file)), 1),
    ];
    marks.into_iter().chain(value)
}

fn words(version: &Version) -> String {
    let words = naming::words(own_name(&version.verdict.name));
    let words = words.filter(|word| !matches!(&**word, "test" | "should"));
    words.collect::<Vec<_>>().join(" ")
}

impl<'v> Heirs<'v> {
    pub fn new(later: &'v [Version<'v>], partners: &[Option<usize>], ledger: &Ledger) -> Self {
        let mut bearers: FxHashMap<_, Vec<_>> = FxHashMap::default();
        let mut bear = |mark, test| {
            let known: &mut Vec<_> = bearers.entry(mark).or_default();
            if known.last() != Some(&test) {
                known.push(test);
            }
        };
        for (test, statement) in ledger.gains() {
            marks(statement, &later[test].verdict.place.path)
                .for_each(|(mark, _)| bear(mark, test));
        }
        let mut new_by_file: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for (test, version) in later
            .iter()
            .enumerate()
            .filter(|it| partners[it.0].is_none())
        {
            let file = version.verdict.place.path.as_str();
            new_by_file
                .entry(file)
                .or_default()
                .push((test, words(version)));
            version
                .calls()
                .iter()
                .for_each(|call| bear(call.exact(), test));
        }
        bearers.retain(|_, tests| tests.len() <= MOST_BEARERS);
        Heirs {
            later,
            bearers,
            new_by_file,
        }
    }

    pub fn of(&self, gone: &Version) -> Option<Heir> {
        let file = gone.verdict.place.path.as_str();
        let statements = gone.summary.iter().flat_map(|it| &it.statements);
        let own = statements
            .filter(|it| !it.lines.in_setup)
            .flat_map(|it| marks(it, file));
        let marks: BTreeMap<_, _> = gone
            .calls()
            .iter()
            .map(|it| (it.exact(), 1))
            .chain(own)
            .collect();
        let mut scores: BTreeMap<usize, f64> = BTreeMap::new();
        for (mark, weight) in marks {
            let bearers = self.bearers.get(&mark).map_or(&[][..], Vec::as_slice);
            for &test in bearers {
                *scores.entry(test).or_default() += weight as f64 / bearers.len() as f64;
            }
        }
        let name = words(gone);
        let likeness =
            |other: &str| Some(strsim::sorensen_dice(&name, other)).filter(|it| *it >= ALIKE);
        let neighbours = self
            .new_by_file
            .get(file)
            .into_iter()
            .flatten()
            .take(MOST_NAMES);
        for (test, other) in neighbours {
            let pair = self.later[*test].running().zip(gone.summary.as_ref());
            if pair.is_some_and(|(new, old)| holds_body(new, old)) {
                let (test, is_sure) = (*test, true);
                return Some(Heir { test, is_sure });
            }
            if let Some(likeness) = likeness(other) {
                *scores.entry(*test).or_default() += 4.0 * likeness;
            }
        }
        let (&test, _) = scores
            .iter()
            .rev()
            .max_by(|one, other| one.1.total_cmp(other.1))?;
        let heir = &self.later[test];
        let new = self.new_by_file.get(heir.verdict.place.path.as_str());
        let is_new = new.is_some_and(|tests| tests.binary_search_by_key(&test, |it| it.0).is_ok());
        let is_sure = is_new && likeness(&words(heir)).is_some();
        Some(Heir { test, is_sure })
    }
}
