//! Accounts for every earlier statement with a later one, the surest evidence first.

use rustc_hash::{FxHashMap, FxHashSet};

use super::statement::{Statement, Worth};
use super::strength::{BLURRED, Step, implies, step, through_whole, weakening};
use super::summary::Summary;
use crate::lang::vocabulary::Relation;
use crate::model::checks::{Head, Making, Term, digest};

/// No statement is set against more than this many others, so that the work stays linear.
const MOST_CANDIDATES: usize = 200;

/// An earlier statement that its test no longer makes in the same words.
pub struct Loss<'s> {
    pub statement: &'s Statement,
    /// What took its place. Nothing, if it is lost for good.
    pub successor: Option<(Step, &'s Statement)>,
    /// The successor is about the very same call, on the same inputs.
    pub has_same_subject: bool,
}

/// A later statement that its test did not make before.
struct Gain<'s> {
    test: usize,
    statement: &'s Statement,
    is_spent: bool,
    /// It makes up for a weaker statement, or one of another surviving test, and may still be the edit of
    /// one like itself.
    is_lent: bool,
}

#[derive(Default)]
pub struct Ledger<'s> {
    gains: Vec<Gain<'s>>,
    /// By the index of a later test.
    of_test: FxHashMap<usize, Vec<usize>>,
    by_subject: FxHashMap<u64, Vec<usize>>,
    by_pattern: FxHashMap<u64, Vec<usize>>,
    /// Every later statement, together with the arrangement of its test.
    made: FxHashSet<u64>,
}

/// The same demand of the same code, whatever the inputs.
pub fn pattern(it: &Statement) -> u64 {
    digest((
        it.subject.shape(),
        it.relation,
        it.negated,
        it.expected.exact(),
    ))
}

impl<'s> Ledger<'s> {
    /// Enters a later test, and gives what it has lost since `old`.
    pub fn enter(
        &mut self,
        test: usize,
        old: Option<&'s Summary>,
        new: &'s Summary,
    ) -> Vec<Loss<'s>> {
        let mut lost: Vec<_> = old.iter().flat_map(|it| &it.statements).collect();
        let mut gained: Vec<_> = new.statements.iter().collect();
        let mut kept = Vec::new();
        for of in [Term::exact, Term::spelt] {
            let mut free: FxHashMap<_, Vec<usize>> = FxHashMap::default();
            for (at, statement) in gained.iter().enumerate().rev() {
                free.entry(statement.key(of)).or_default().push(at);
            }
            let mut taken = FxHashSet::default();
            kept.extend(lost.extract_if(.., |statement| {
                let partner = free.get_mut(&statement.key(of)).and_then(Vec::pop);
                partner.is_some_and(|at| taken.insert(at))
            }));
            let left = gained.into_iter().enumerate();
            gained = left
                .filter(|it| !taken.contains(&it.0))
                .map(|it| it.1)
                .collect();
        }
        for statement in gained {
            let at = self.gains.len();
            self.gains.push(Gain {
                test,
                statement,
                is_spent: false,
                is_lent: false,
            });
            self.of_test.entry(test).or_default().push(at);
            self.by_pattern
                .entry(pattern(statement))
                .or_default()
                .push(at);
            for key in subject_keys(&statement.subject) {
                self.by_subject.entry(key).or_default().push(at);
            }
        }
        let arrangement = digest(&new.arrangement);
        let made = new
            .statements
            .iter()
            .map(|it| digest((it.key(Term::exact), arrangement)));
        self.made.extend(made);

        let mut kept_by_root: FxHashMap<_, Vec<&Statement>> = FxHashMap::default();
        for statement in kept {
            kept_by_root
                .entry(statement.subject.root().exact())
                .or_default()
                .push(statement);
        }
        lost.retain(|statement| {
            let siblings = kept_by_root.get(&statement.subject.root().exact());
            !(siblings.into_iter().flatten().take(MOST_CANDIDATES))
                .any(|kept| is_redundant(statement, kept))
        });
        losses(lost)
    }

    /// Settles each loss that some statement anywhere in the change makes up for.
    pub fn settle_moves(&mut self, old: &Summary, losses: &mut [Loss<'s>], test: Option<usize>) {
        let arrangement = digest(&old.arrangement);
        for loss in losses {
            let lost = loss.statement;
            let own = test.and_then(|test| self.of_test.get(&test));
            let own = own.into_iter().flatten().take(MOST_CANDIDATES);
            let keys = lost.subject.lineage().flat_map(subject_keys);
            let others = keys.filter_map(|key| self.by_subject.get(&key));
            let others = others.flat_map(|gains| gains.iter().take(MOST_CANDIDATES));
            let found = own
                .chain(others)
                .find(|&&at| implies(self.gains[at].statement, lost));
            if let Some(&at) = found {
                let gain = &mut self.gains[at];
                match gain.statement.relation == lost.relation
                    && test.is_none_or(|it| it == gain.test)
                {
                    true => gain.is_spent = true,
                    false => gain.is_lent = true,
                }
                loss.successor = Some((Step::Kept, gain.statement));
            } else if test.is_none()
                && self
                    .made
                    .contains(&digest((lost.key(Term::exact), arrangement)))
            {
                loss.successor = Some((Step::Kept, lost));
            }
        }
    }

    /// Settles losses with what the same test now says of the same, or of a like, subject.
    pub fn settle_edits(&mut self, losses: &mut [Loss<'s>], test: usize) {
        self.settle_in(losses, test, |old, new| {
            match old.subject.is(&new.subject) {
                true => Some(step(old, new)),
                false => through_whole(old, new),
            }
        });
        for loss in losses.iter_mut() {
            loss.has_same_subject = loss.successor.is_some();
        }
        let alike = |old: &Statement, new: &Statement| {
            old.subject.resembles(&new.subject).then(|| step(old, new))
        };
        self.settle_in(losses, test, |old, new| {
            alike(old, new).filter(|it| *it == Step::Kept)
        });
        self.settle_in(losses, test, wrapping);
        for loss in open(losses) {
            self.settle_by_parts(loss, test);
        }
        self.settle_in(losses, test, |old, new| {
            alike(old, new).filter(|it| *it != Step::Changed || old.relation == new.relation)
        });
    }

    /// Doubt never accuses: whatever else the test has gained may be the same check in other terms.
    /// Unless it `is_sure` to be the same test, that takes some likeness.
    pub fn settle_doubts(&mut self, losses: &mut [Loss<'s>], test: Option<usize>, is_sure: bool) {
        for &at in test
            .and_then(|it| self.of_test.get(&it))
            .into_iter()
            .flatten()
        {
            self.gains[at].is_spent |= self.gains[at].is_lent;
        }
        if let (Some(test), true) = (test, is_sure) {
            self.settle_in(losses, test, same_line);
        }
        for loss in open(losses) {
            let lost = loss.statement;
            let elsewhere = self
                .by_pattern
                .get(&pattern(lost))
                .into_iter()
                .flatten()
                .take(MOST_CANDIDATES);
            let is_free = |at: &&usize| {
                !self.gains[**at].is_spent && step(lost, self.gains[**at].statement) == Step::Kept
            };
            let own = test.and_then(|test| self.of_test.get(&test));
            let mut own = own.into_iter().flatten().take(MOST_CANDIDATES);
            let found = own.find(|&&at| may_stand_for_many(lost, self.gains[at].statement));
            if let Some(&at) = found.or_else(|| { elsewhere }.find(is_free)) {
                self.spend(at, Step::Replaced, loss);
            }
        }
        let Some(test) = test else { return };
        let has_worth =
            |old: &Statement, new: &Statement| new.worth >= old.worth.min(Worth::Golden);
        self.settle_in(losses, test, |old, new| {
            let is_renamed = (old.relation, old.negated) == (new.relation, new.negated)
                && (old.expected.is(&new.expected) || old.subject.is(&new.expected))
                && (is_sure || is_telling(&old.expected));
            (is_renamed && has_worth(old, new)).then_some(Step::Replaced)
        });
        self.settle_in(losses, test, |old, new| {
            // A test that is merged into a table often gets new data with its row.
            let is_likely = is_sure || new.lines.row.is_some();
            let may_be_it = is_likely && has_worth(old, new) && !is_other_field(old, new);
            (may_be_it
                && (new.is_deliberate
                    || !old.is_deliberate
                    || new.relation == Relation::Unfollowed))
                .then_some(Step::Replaced)
        });
    }

    /// Gives each open loss the most harmless of the unspent gains that `relate` ties to it.
    fn settle_in(
        &mut self,
        losses: &mut [Loss<'s>],
        test: usize,
        relate: impl Fn(&Statement, &Statement) -> Option<Step>,
    ) {
        // One subject may be checked in several ways, and at several times.
        self.pair(losses, test, |old, new| {
            (old.relation == new.relation).then(|| relate(old, new))?
        });
        self.pair(losses, test, relate);
    }

    fn pair(
        &mut self,
        losses: &mut [Loss<'s>],
        test: usize,
        relate: impl Fn(&Statement, &Statement) -> Option<Step>,
    ) {
        let mut free = self.of_test.get(&test).cloned().unwrap_or_default();
        free.retain(|&at| !self.gains[at].is_spent);
        // What could be accused chooses first.
        let mut waiting: Vec<_> = open(losses).collect();
        waiting.sort_by_key(|loss| {
            (
                loss.statement.worth < Worth::Independent,
                !loss.statement.is_deliberate,
            )
        });
        for loss in waiting {
            let candidates = free.iter().take(MOST_CANDIDATES).enumerate();
            let steps = candidates.filter_map(|(place, &at)| {
                let (old, new) = (loss.statement, self.gains[at].statement);
                let is_other = !old.expected.is(&new.expected);
                Some((relate(old, new)?, is_other, place))
            });
            let best = steps.min_by_key(|(step, is_other, place)| (step.harm(), *is_other, *place));
            if let Some((step, _, place)) = best {
                // One statement about a whole answers for each of its parts.
                let successor = &self.gains[free[place]].statement.subject;
                let at = match loss.statement.subject.is_read_from(successor) {
                    true => free[place],
                    false => free.remove(place),
                };
                self.spend(at, step, loss);
            }
        }
    }

    /// A statement about a whole may have become statements about what is read from it.
    fn settle_by_parts(&mut self, loss: &mut Loss<'s>, test: usize) {
        let old = loss.statement;
        let is_part = |at: &usize| {
            let gain = &self.gains[*at];
            !gain.is_spent && gain.statement.subject.is_read_from(&old.subject)
        };
        let own = self
            .of_test
            .get(&test)
            .into_iter()
            .flatten()
            .take(MOST_CANDIDATES);
        let places: Vec<_> = own.copied().filter(is_part).collect();
        let parts: Vec<_> = places.iter().map(|&at| self.gains[at].statement).collect();
        let Some(step) = by_parts(old, &parts) else {
            return;
        };
        for &at in places.iter().rev() {
            self.spend(at, step.clone(), loss);
        }
    }

    fn spend(&mut self, at: usize, step: Step, loss: &mut Loss<'s>) {
        self.gains[at].is_spent = true;
        loss.successor = Some((step, self.gains[at].statement));
    }

    /// The statements that each later test has gained.
    pub fn gains(&self) -> impl Iterator<Item = (usize, &'s Statement)> {
        self.gains.iter().map(|it| (it.test, it.statement))
    }
}

/// Those of these statements that were worth something.
pub fn losses<'s>(lost: impl IntoIterator<Item = &'s Statement>) -> Vec<Loss<'s>> {
    let loss = |statement| Loss {
        statement,
        successor: None,
        has_same_subject: false,
    };
    lost.into_iter()
        .filter(|it| it.worth > Worth::Vacuous)
        .map(loss)
        .collect()
}

fn open<'l, 's>(losses: &'l mut [Loss<'s>]) -> impl Iterator<Item = &'l mut Loss<'s>> {
    losses.iter_mut().filter(|loss| loss.successor.is_none())
}

fn subject_keys(subject: &Term) -> impl Iterator<Item = u64> + use<> {
    let spelt = Some(subject.spelt()).filter(|it| *it != subject.exact());
    [subject.exact()].into_iter().chain(spelt)
}

/// Whether a statement said nothing that one which is kept does not. A helper says the same each
/// time that it is called, but a test that repeats itself has changed something in between.
fn is_redundant(lost: &Statement, kept: &Statement) -> bool {
    let is_one_line = lost.lines.check() == kept.lines.check();
    let is_same_state =
        lost.history == kept.history || is_one_line && lost.relation == kept.relation;
    is_same_state && implies(kept, lost)
}

/// `got == "Ann"` became `got.lower() == "ann"`, or `got.decode() == "Ann"`.
fn wrapping(old: &Statement, new: &Statement) -> Option<Step> {
    let is_wrapped = new.subject.is_read_from(&old.subject)
        && (old.relation, old.negated) == (new.relation, new.negated);
    match step(old, new) {
        _ if !is_wrapped => None,
        // What must be absent is harder to hide in a blurred value.
        _ if new.blurs > old.blurs && !old.negated => Some(Step::Loosened(BLURRED.to_owned())),
        Step::Kept => Some(Step::Replaced),
        _ => None,
    }
}

/// The check is written as it was, and only what leads to it has changed.
fn same_line(old: &Statement, new: &Statement) -> Option<Step> {
    let is_same = old.lines.spelling() == new.lines.spelling()
        && (old.relation, old.negated) == (new.relation, new.negated);
    // Unless a stub has taken the place of the code, the evaluator has only lost its way.
    let was_call = matches!(old.subject.root().head(), Head::Call(_) | Head::Method(_));
    let is_real = new.worth > Worth::Vacuous || new.worth == Worth::Vacuous && !was_call;
    (is_same && is_real).then_some(Step::Replaced)
}

fn by_parts(old: &Statement, parts: &[&Statement]) -> Option<Step> {
    let first = parts.first()?;
    let is_firm =
        |it: &&&Statement| it.worth > Worth::Vacuous && it.conditions.len() <= old.conditions.len();
    let firm: Vec<_> = parts.iter().filter(is_firm).collect();
    let is_length = |it: &Statement| {
        matches!(
            it.subject.head(),
            Head::Op(crate::lang::ir::Operator::Length)
        )
    };
    let has_equality = firm.iter().any(|it| it.is_exact() && !is_length(it));
    if old.demands(Relation::Equal) && old.expected.is_composite() && !old.expected.is_empty() {
        let is_checked = |leaf: &&Term| {
            matches!(leaf.head(), Head::Name(_) | Head::Null | Head::Bool(_))
                || firm.iter().any(|it| {
                    it.mentions(leaf) || leaf.text() == Some("") && it.expected.is_empty()
                })
        };
        let is_reshaped = firm
            .iter()
            .any(|it| it.is_exact() && it.expected.parts().len() >= old.expected.parts().len());
        let leaves = old.expected.leaves();
        let exact = firm
            .iter()
            .filter(|it| it.is_exact() || it.relation == Relation::Truthy)
            .filter(|it| !is_length(it));
        let is_whole = !firm.is_empty()
            && (leaves.iter().all(is_checked)
                && firm.len() >= old.expected.parts().len().min(leaves.len())
                || exact.count() >= leaves.len().max(1));
        return Some(match is_whole || is_reshaped {
            true => Step::Replaced,
            false => {
                Step::Loosened("an equality of the whole became a check of only a part".to_owned())
            }
        });
    }
    Some(match weakening(old, first) {
        _ if has_equality => Step::Replaced,
        _ if first.worth == Worth::Dead => Step::Dead,
        _ if old.expected.is_empty() && first.negated => Step::Replaced,
        Some(step) if old.is_exact() || firm.is_empty() => step,
        _ if old.demands(Relation::Equal) && is_length(first) && !old.expected.is_empty() => {
            Step::Loosened("an equality became a check of the length".to_owned())
        }
        _ if firm.is_empty() => return None,
        _ => Step::Replaced,
    })
}

/// A table that is not read, a helper that is not followed, and a larger value that holds this one.
fn may_stand_for_many(old: &Statement, new: &Statement) -> bool {
    let is_table = |it: &Statement| {
        it.subject.any(&mut |part| {
            let is_unknown = |it: &Term| {
                matches!(it.head(), Head::Opaque(name) if name.is_empty())
                    || it.lineage().any(|it| *it.head() == Head::Item)
            };
            matches!(
                part.head(),
                Head::Call(_) | Head::Method(_) | Head::Built(_)
            ) && part.parts().iter().any(is_unknown)
        })
    };
    let holds_value = || {
        (match (old.expected.text(), new.expected.is(&old.expected)) {
            (_, true) => false,
            (Some(text), _) => new
                .expected
                .any(&mut |it| it.text().is_some_and(|it| it.contains(text))),
            _ => new.expected.mentions(&old.expected),
        }) && new.expected.making() <= Making::Assembled
    };
    new.worth >= Worth::Golden
        && match new.relation {
            Relation::Unfollowed => new.is_deliberate || new.subject.mentions(old.subject.root()),
            // `spy.mock.calls[0]`
            _ if old.relation == Relation::Called && new.subject.is_read_from(&old.subject) => true,
            Relation::Called | Relation::Other
                if matches!(old.relation, Relation::CallCount | Relation::Called)
                    && old.relation != new.relation =>
            {
                old.subject.is(&new.subject)
            }
            Relation::Equal | Relation::Other | Relation::Called
                if is_telling(&old.expected) && holds_value() =>
            {
                true
            }
            _ => {
                old.subject.root().resembles(new.subject.root()) && is_table(new) && !is_table(old)
            }
        }
}

/// Whether two checks are unlikely to expect this by chance.
pub fn is_telling(expected: &Term) -> bool {
    expected.making() <= Making::Assembled
        && expected.leaves().iter().any(|leaf| match leaf.head() {
            Head::Text(text) => text.len() > 2,
            Head::Name(name) => !name.is_empty(),
            _ => leaf
                .number()
                .is_some_and(|it| !matches!(it, -1.0 | 0.0 | 1.0 | 2.0 | 200.0)),
        })
}

/// Two plain fields of one result, of which neither holds the other.
fn is_other_field(old: &Statement, new: &Statement) -> bool {
    let is_field = |it: &Term| {
        let links = it.lineage().take_while(|link| link.source().is_some());
        it.source().is_some() && { links }.all(|link| matches!(link.head(), Head::Member(_)))
    };
    let (this, that) = (&old.subject, &new.subject);
    old.demands(Relation::Equal)
        && matches!(this.root().head(), Head::Call(_))
        && is_field(this)
        && is_field(that)
        && this.root().is(that.root())
        && this.lineage().count() == that.lineage().count()
        && !this.is(that)
}
