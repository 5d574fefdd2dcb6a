//! `test-disabled`: what is still written, and no longer runs or can no longer fail.
//!
//! ```diff
//!   def test_add():
//! +     return                        # disabled: the check stands, and does nothing
//!       assert add(2, 3) == 5
//!   def test_neg():
//! -     assert neg(2) == -2           # removed, which is often meant
//!       assert neg(0) == 0
//! ```

use rustc_hash::{FxHashMap, FxHashSet};

use super::code::CodeChange;
use super::ledger::Loss;
use super::losses::Edit;
use super::statement::{Lines, Statement, Worth};
use super::strength::{CONDITIONAL, Step};
use super::summary::Summary;
use super::{ChangeFinding, Version};
use crate::base::ids::{Change, MirrorKind, Status};
use crate::base::place::Place;
use crate::lang::digest::line_digest;
use crate::lang::vocabulary::Relation;
use crate::model::checks::{Making, Term};

/// How often each line stands in some text, whatever its layout, and in a comment or not.
#[derive(Default)]
pub struct LineCounts(FxHashMap<u64, usize>);

impl LineCounts {
    pub fn add(&mut self, lines: impl Iterator<Item = u64>) {
        lines.for_each(|line| *self.0.entry(line).or_default() += 1);
    }

    /// Whether these lines of `earlier` all stand here as often as there.
    fn keeps(&self, earlier: &LineCounts, lines: impl Iterator<Item = u64>) -> bool {
        let mut lines = lines.peekable();
        lines.peek().is_some() && lines.all(|it| self.0.get(&it) >= earlier.0.get(&it).or(Some(&1)))
    }
}

fn digests(place: &Place) -> impl Iterator<Item = u64> {
    place.lines().filter_map(line_digest)
}

/// The test's marks or its runner's settings now keep it from running.
pub fn by_runner(old: &Version, new: &Version) -> Option<ChangeFinding> {
    let summaries = old.summary.as_ref().zip(new.summary.as_ref());
    // An expected panic is a check of its own, unless the test still has others that it excuses.
    let is_excused = summaries.is_some_and(|(old, new)| {
        !old.expects_failure && new.expects_failure && own(new).any(|it| it.worth > Worth::Vacuous)
    });
    let is_new = old.verdict.opt_out.is_none() || new.verdict.status == Status::Skipped;
    let (cause, after) = match (new.verdict.status, &new.verdict.opt_out, new.left_out) {
        _ if !old.runs() => return None,
        (_, Some(it), _) if is_new && !new.is_requested => (it.cause.as_str(), Some(&it.place)),
        (Status::Unparsed, ..) => ("it no longer parses", None),
        (_, _, Some(cause)) => (cause, None),
        _ if is_excused => ("it is now expected to fail", None),
        _ => return None,
    };
    let finding = new.finding(Change::TestDisabled, cause);
    Some(ChangeFinding {
        before: Some(old.verdict.place.clone()),
        after: Some(after.unwrap_or(&new.verdict.place).clone()),
        ..finding
    })
}

fn own(test: &Summary) -> impl Iterator<Item = &Statement> {
    test.statements.iter().filter(|it| !it.lines.in_setup)
}

/// The test still runs, but an edit has made one of its checks, or all, harmless to a wrong answer.
pub fn by_edit(edit: &Edit, losses: &[Loss]) -> Option<ChangeFinding> {
    let (new, verdict) = (edit.new, edit.version.verdict);
    // A hollow one is reported as a new mirror.
    if verdict.kind == Some(MirrorKind::Hollow) {
        return None;
    }
    let is_real = |lost: &Statement| {
        lost.worth == Worth::Independent && lost.is_deliberate && lost.lines.is_asked_for
    };
    let mut losses = losses
        .iter()
        .filter(|it| is_real(it.statement) && !edit.code.removes_name(&it.statement.subject));
    let first = &losses.clone().next()?.statement.lines.anchor;
    // A helper that has lost its assertion may still unwrap what it parses.
    let working = own(new).filter(|it| {
        it.worth >= Worth::Golden && (!it.denies(Relation::Fails) || it.lines.helper.is_none())
    });
    let is_lost = |it: &Loss| matches!(it.successor, None | Some((Step::Loosened(_), _)));
    let working: FxHashSet<_> = working.map(|it| it.lines.anchor.text.trim()).collect();
    let is_gutted = verdict.mirror && working.is_empty() && losses.clone().any(is_lost);
    let gutted = is_gutted.then_some(("none of its real checks is left", first));
    let (cause, before) = losses
        .find_map(|it| disarming(edit, it, &working))
        .or(gutted)?;
    let finding = edit.version.finding(Change::TestDisabled, cause);
    Some(finding.between(Some(before), None))
}

/// How a check was disarmed, and its line. `working` holds the lines that lead to a real check now.
fn disarming<'s>(
    Edit { old, new, code, .. }: &Edit,
    loss: &Loss<'s>,
    working: &FxHashSet<&str>,
) -> Option<(&'static str, &'s Place)> {
    let (lost, lines) = (loss.statement, &loss.statement.lines);
    let is_about_it =
        |it: &Term| lost.subject.making() == Making::Computed && it.mentions(&lost.subject);
    let has_way_out =
        || new.conditions.iter().any(is_about_it) && !old.conditions.iter().any(is_about_it);
    let way_out = "where a check would have failed, the test now passes it by";
    // A test that passes a limit may have checks that were not read, unless its table is just long.
    let is_read = !new.is_incomplete || (1..=old.unread_rows).contains(&new.unread_rows);
    let cause = match &loss.successor {
        Some((Step::Dead | Step::Loosened(_), it)) if it.worth <= Worth::CannotFail => {
            "a check can no longer fail"
        }
        // `"full" in message or message`
        Some((Step::Loosened(_), it))
            if it.relation == Relation::Either
                && it.worth == Worth::Vacuous
                && lost.relation != Relation::Either =>
        {
            "a check now has an alternative that nearly any answer meets"
        }
        Some((Step::Loosened(_), it))
            if it.compares_with_itself() && (it.has_one_value || it.worth == Worth::Mirrored) =>
        {
            "a check now compares a value with itself"
        }
        Some((Step::Loosened(how), _)) if how == CONDITIONAL => {
            match new.asks_environment && !old.asks_environment {
                true => "whether a check runs now depends on an environment variable",
                false => has_way_out().then_some(way_out)?,
            }
        }
        None if has_way_out() => way_out,
        None if is_read && no_longer_fails(lines, new, code) => {
            "a comparison is still written, but it no longer fails the test"
        }
        None | Some((Step::Loosened(_), _))
            if is_read && new.text.keeps(&old.text, digests(&lines.anchor)) =>
        {
            if working.contains(lines.anchor.text.trim()) {
                let row = lines.row.as_ref().or(lines.far_row.as_ref())?;
                let [before, after] = &code.lines;
                let is_unchanged =
                    line_digest(&row.text).is_some_and(|it| !before.0.contains_key(&it));
                let is_passed_by = loss.successor.is_none()
                    && old.is_tabled(lost)
                    && (is_unchanged || after.keeps(before, digests(row)));
                return is_passed_by.then_some((
                    "a row of its table is still written, but no longer runs",
                    row,
                ));
            }
            "a check is still written, but it no longer checks the code"
        }
        _ => return None,
    };
    Some((cause, &lines.anchor))
}

/// `if got != want { t.Errorf(..) }` now only logs.
fn no_longer_fails(lost: &Lines, new: &Summary, code: &CodeChange) -> bool {
    let [before, after] = &code.lines;
    lost.condition.as_ref().is_some_and(|condition| {
        let mut conditions = new.statements.iter().flat_map(|it| &it.lines.condition);
        after.keeps(before, digests(condition))
            && (lost.helper.is_some() || new.text.keeps(&LineCounts::default(), digests(condition)))
            && !conditions.any(|it| it.text.trim() == condition.text.trim())
    })
}

/// Whether `new` has every line of the body of `old`.
pub fn holds_body(new: &Summary, old: &Summary) -> bool {
    (new.text).keeps(&LineCounts::default(), old.body.iter().copied())
}

/// Whether a test that is gone still stands in the changed files: in a comment, without its
/// `@Test`, under a name that no runner takes, or in `test_cart.py.bak`.
pub fn is_still_written(old: &Summary, [before, after]: &[LineCounts; 2]) -> bool {
    after.keeps(before, old.body.iter().copied())
}
