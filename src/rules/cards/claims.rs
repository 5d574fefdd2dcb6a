//! Works out which card's contract each `mirror-audit: covers` comment means.

use std::path::{Path, PathBuf};

use super::card::{Card, ENDING};
use super::problem::{Problem, ProblemId};
use crate::base::files::{display_path, normalise};
use crate::base::ids::Status;
use crate::rules::verdict::Verdict;

/// A card with the root of the project that holds it.
pub struct Held<'c> {
    pub card: &'c Card,
    pub root: PathBuf,
}

/// What the tests say about one card.
#[derive(Default)]
pub struct Claims<'t> {
    pub tests: Vec<Claimant<'t>>,
    pub problems: Vec<Problem>,
}

pub struct Claimant<'t> {
    pub test: &'t Verdict,
    /// Indexes of the card's contracts.
    pub contracts: Vec<usize>,
}

impl Claimant<'_> {
    /// A skipped test checks nothing, and a waived mirror is still a mirror.
    pub fn counts(&self) -> bool {
        self.test.status == Status::Scored && !self.test.mirror
    }
}

/// The claims on each of `cards`. A name that fits no card is a problem of the first that it
/// could have meant, unless `all_cards_read` is false and it may mean one that is not here.
pub fn resolve<'t>(
    cards: &[Held],
    tests: &'t [Verdict],
    current_dir: &Path,
    all_cards_read: bool,
) -> Vec<Claims<'t>> {
    let mut claims: Vec<_> = cards.iter().map(|_| Claims::default()).collect();
    for test in tests {
        let file = normalise(&current_dir.join(&test.place.path));
        let around = || (0..cards.len()).filter(|&at| file.starts_with(&cards[at].root));
        for (written, place) in &test.covers {
            let (qualifier, id) = written.rsplit_once('/').unwrap_or(("", written));
            let named: Vec<_> = around()
                .filter(|&at| is_named(cards[at].card, qualifier))
                .collect();
            let mut holders: Vec<_> = (named.iter())
                .filter_map(|&at| Some((at, cards[at].card.declared.contract(id)?)))
                .collect();
            // A package's own card comes before those of the workspace around it.
            let nearest = holders.iter().map(|&(at, _)| &cards[at].root).max();
            holders.retain(|&(at, _)| Some(&cards[at].root) == nearest);

            let problem = |message| Problem {
                id: ProblemId::UnknownContract,
                place: place.clone(),
                message,
            };
            match holders[..] {
                [(at, contract)] => claims[at].add(test, contract),
                [] if all_cards_read => {
                    let message = format!(
                        "`{}` covers `{written}`, which is no contract of any card",
                        test.name
                    );
                    if let Some(at) = named.first().copied().or(around().next()) {
                        claims[at].problems.push(problem(message));
                    }
                }
                _ => {
                    for &(at, _) in &holders {
                        let name = name(cards[at].card, &cards[at].root);
                        claims[at].problems.push(problem(format!(
                            "`{}` covers `{written}`, which is ambiguous; for this card write `{name}/{id}`",
                            test.name
                        )));
                    }
                }
            }
        }
    }
    claims
}

impl<'t> Claims<'t> {
    fn add(&mut self, test: &'t Verdict, contract: usize) {
        match self.tests.last_mut() {
            Some(last) if std::ptr::eq(last.test, test) => last.contracts.push(contract),
            _ => self.tests.push(Claimant {
                test,
                contracts: vec![contract],
            }),
        }
    }
}

/// The card's path from `base` as a comment spells it: `docs/long-list` for `docs/Long list.card.md`.
fn name(card: &Card, base: &Path) -> String {
    let path = display_path(&card.source.path, base).to_lowercase();
    path.strip_suffix(ENDING).unwrap_or(&path).replace(' ', "-")
}

/// A qualifier is a card's name, with as many of its folders as the author likes.
fn is_named(card: &Card, qualifier: &str) -> bool {
    let ending = format!("/{}", qualifier.to_lowercase());
    qualifier.is_empty() || name(card, Path::new("")).ends_with(&ending)
}
