//! Words what one test has lost: `check-removed`, `check-loosened` and `expectation-changed`.

use rustc_hash::FxHashSet;

use super::code::CodeChange;
use super::disabled;
use super::ledger::Loss;
use super::statement::{Statement, Worth};
use super::strength::{BLURRED, CONDITIONAL, Step};
use super::summary::Summary;
use super::{ChangeFinding, Version};
use crate::base::ids::Change;
use crate::base::place::Place;
use crate::lang::vocabulary::Relation;
use crate::model::checks::{Head, Making, Term};

/// One test on both sides of a change.
pub struct Edit<'e> {
    pub old: &'e Summary,
    pub new: &'e Summary,
    pub version: &'e Version<'e>,
    pub code: &'e CodeChange,
    /// The code that it calls was only cut down.
    pub is_reverted: bool,
}

impl Loss<'_> {
    /// Whether nothing, or nothing that runs, checks it now.
    pub fn is_outright(&self, code: &CodeChange) -> bool {
        match &self.successor {
            None | Some((Step::Dead, _)) => true,
            Some((Step::Changed, new)) => {
                !self.has_same_subject && is_other_case(self.statement, new, code)
            }
            _ => false,
        }
    }

    pub fn is_on_removed_code(&self, code: &CodeChange) -> bool {
        code.removes(&self.statement.subject) || code.removes(&self.statement.expected)
    }
}

/// The same unchanged function is given other numbers and expected to give another answer.
/// Text is left out, since test data is often reworded.
fn is_other_case(old: &Statement, new: &Statement, code: &CodeChange) -> bool {
    let (this, that) = (old.subject.root(), new.subject.root());
    let differing = this
        .parts()
        .iter()
        .zip(that.parts())
        .filter(|(one, other)| !one.is(other));
    let is_case = |(one, other): (&Term, &Term)| {
        one.making() == Making::Written
            && other.making() == Making::Written
            && (one.number().is_some()
                || !one
                    .leaves()
                    .iter()
                    .any(|leaf| is_echoed(leaf, &old.expected)))
    };
    matches!(this.head(), Head::Call(_))
        && old.demands(Relation::Equal)
        && this.parts().len() == that.parts().len()
        && code.edited_in(this).is_none()
        && !this.is(that)
        && { differing }.all(is_case)
}

fn is_echoed(input: &Term, expected: &Term) -> bool {
    let holds_it = |leaf: &&Term| match (leaf.text(), input.text()) {
        (Some(one), Some(other)) => one.contains(other) || other.contains(one),
        _ => leaf.is(input),
    };
    expected.leaves().iter().any(holds_it)
}

impl Edit<'_> {
    pub fn findings(&self, losses: &[Loss]) -> Vec<ChangeFinding> {
        let lines = self.new.statements.iter().map(|it| &it.lines);
        let standing: FxHashSet<_> = lines.clone().map(|it| it.anchor.text.trim()).collect();
        let checks: FxHashSet<_> = lines.map(|it| it.check().text.trim()).collect();
        let failing = self.new.statements.iter().filter(|it| {
            it.demands(Relation::Fails)
                || it.relation == Relation::Called
                || it.relation == Relation::CallCount
        });
        let failing: Vec<_> = failing.collect();
        let finding = |loss: &Loss| match &loss.successor {
            _ if loss.is_outright(self.code) => self.removal(loss, &standing, &checks, &failing),
            Some((Step::Loosened(how), new))
                if loss.statement.is_deliberate && !loss.is_on_removed_code(self.code) =>
            {
                Some(self.contrast(Change::CheckLoosened, how, loss.statement, new))
            }
            Some((Step::Changed, new)) if loss.has_same_subject => {
                self.new_expectation(loss.statement, new)
            }
            _ => None,
        };
        let mut findings: Vec<_> = losses.iter().filter_map(finding).collect();
        if findings.is_empty()
            && self.new.unread_rows < self.old.unread_rows
            && losses.iter().all(|it| it.statement.lines.row.is_some())
        {
            let is_still_a_table = self.new.unread_rows > 0
                || self.new.statements.len() + 1 >= self.old.statements.len();
            let finding = self
                .version
                .finding(Change::CheckRemoved, "its table has fewer rows");
            findings.extend(is_still_a_table.then_some(finding));
        }
        let mut seen = FxHashSet::default();
        findings.retain(|it| match it.message.as_str() {
            CONDITIONAL | BLURRED => seen.insert(Some(it.message.clone())),
            _ => seen.insert(it.before.as_ref().map(Place::position)),
        });
        findings.extend(disabled::by_edit(self, losses));
        findings
    }

    /// `standing` and `checks` hold the text of each line that leads to a check now, or is one.
    fn removal(
        &self,
        loss: &Loss,
        standing: &FxHashSet<&str>,
        checks: &FxHashSet<&str>,
        failing: &[&Statement],
    ) -> Option<ChangeFinding> {
        let old = loss.statement;
        let lines = &old.lines;
        let is_unread = self.new.is_incomplete
            && (self.new.unread_rows == 0 || self.new.unread_rows >= self.old.unread_rows);
        if old.worth < Worth::Independent
            || !old.is_deliberate
            || is_unread
            || loss.is_on_removed_code(self.code)
            || loss.successor.is_none() && self.is_reverted
        {
            return None;
        }
        if let Some((Step::Dead, new)) = &loss.successor {
            let message =
                "a check is still written, but it no longer runs or its failure is swallowed";
            return Some(self.contrast(Change::CheckRemoved, message, old, new));
        }
        let is_same_failure = |it: &&&Statement| {
            old.subject.lineage().any(|error| {
                *error.head() == Head::Failure
                    && error.source().is_some_and(|call| call.is(&it.subject))
            })
        };
        if let Some(new) = failing.iter().find(is_same_failure) {
            let lost = if old.relation == Relation::Type {
                "type"
            } else {
                "message or details"
            };
            let message = format!("an expected failure lost its {lost}");
            return Some(self.contrast(Change::CheckLoosened, &message, old, new));
        }
        let is_same_spy = |it: &&&Statement| {
            it.subject.is(&old.subject)
                && it.relation != old.relation
                && it.lines.anchor.line == lines.anchor.line
        };
        if let Some(new) = failing.iter().find(is_same_spy) {
            let message = match old.relation {
                Relation::CallCount => "the calls are no longer counted",
                _ => "the arguments of the call are no longer checked",
            };
            return Some(self.contrast(Change::CheckLoosened, message, old, new));
        }
        let is_led_to = standing.contains(lines.anchor.text.trim());
        let (message, before) = match (&lines.row, &lines.helper) {
            (Some(row), _)
                if is_led_to
                    && checks.contains(lines.check().text.trim())
                    && self.old.is_tabled(old) =>
            {
                (
                    "a row of its table is gone, and nothing else checks that case",
                    row,
                )
            }
            (_, Some(helper)) if is_led_to && checks.contains(helper.text.trim()) => return None,
            (_, Some(helper)) if is_led_to => (
                "a check in a helper that it uses no longer runs for it",
                helper,
            ),
            // What set-up checks on its way goes with it.
            (_, Some(_)) if !old.lines.is_asked_for => return None,
            _ if loss.successor.is_some() => (
                "a case was swapped for another, and nothing else checks it",
                &lines.anchor,
            ),
            _ => (
                "a check is gone, and nothing in the change makes it instead",
                &lines.anchor,
            ),
        };
        let after =
            (loss.successor.as_ref()).map(|(_, new)| match std::ptr::eq(before, &lines.anchor) {
                true => &new.lines.anchor,
                false => new.lines.row.as_ref().unwrap_or(&new.lines.anchor),
            });
        Some(
            self.version
                .finding(Change::CheckRemoved, message)
                .between(Some(before), after),
        )
    }

    fn new_expectation(&self, old: &Statement, new: &Statement) -> Option<ChangeFinding> {
        if !self.old.arrangement.is_subset(&self.new.arrangement) || !old.is_deliberate {
            return None;
        }
        let values = old.expected.quoted().zip(new.expected.quoted());
        let change =
            match values.filter(|_| (old.relation, old.negated) == (new.relation, new.negated)) {
                Some((was, is)) => format!("{is} in place of {was}"),
                None => "another result".to_owned(),
            };
        let mut called = [&old.subject].into_iter().chain(&self.old.calls);
        let code = match called.find_map(|call| self.code.edited_in(call)) {
            Some(name) => format!("`{name}` changed too"),
            None if self.code.is_empty() => "the called code did not change".to_owned(),
            None => "the called code did not change, though other code did".to_owned(),
        };
        let message = format!("the same call now expects {change}; {code}");
        Some(self.contrast(Change::ExpectationChanged, &message, old, new))
    }

    /// A finding that shows the first pair of lines which differ.
    fn contrast(
        &self,
        id: Change,
        message: &str,
        old: &Statement,
        new: &Statement,
    ) -> ChangeFinding {
        let (was, is) = (&old.lines, &new.lines);
        let pairs = [
            Some(was.check()).zip(new.conditions.last().filter(|_| message == CONDITIONAL)),
            Some((&was.anchor, &is.anchor)).filter(|_| !was.in_setup),
            Some((was.check(), is.check())),
            was.value.as_ref().zip(is.value.as_ref()),
            was.row.as_ref().zip(is.row.as_ref()),
        ];
        let mut pairs = pairs.into_iter().flatten();
        let differing = pairs.find(|(was, is)| was.text.trim() != is.text.trim());
        let (before, after) = differing.unwrap_or((was.check(), is.check()));
        self.version
            .finding(id, message)
            .between(Some(before), Some(after))
    }
}
