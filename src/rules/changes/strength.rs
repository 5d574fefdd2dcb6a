//! What becomes of a statement when another on the same subject takes its place.

use super::statement::{Statement, Worth};
use crate::lang::ir::Operator;
use crate::lang::vocabulary::Relation;
use crate::model::checks::{Head, Making, Term};

/// These have one cause, however many checks of a test they hold for.
pub const CONDITIONAL: &str = "the check now runs only under a condition";
pub const BLURRED: &str =
    "the value is now blurred before it is compared, so other values pass too";

/// The most harmless comes first.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Step {
    /// The new one demands as much.
    Kept,
    /// It expects another value.
    Changed,
    /// Neither is known to be the stronger.
    Replaced,
    /// With a clause that says how.
    Loosened(String),
    /// It is still written, and never runs or fails.
    Dead,
}

impl Step {
    /// Its place in that order.
    pub fn harm(&self) -> u8 {
        match self {
            Step::Kept => 0,
            Step::Changed => 1,
            Step::Replaced => 2,
            Step::Loosened(_) => 3,
            Step::Dead => 4,
        }
    }
}

fn loosened(how: &str) -> Step {
    Step::Loosened(how.to_owned())
}

pub fn step(old: &Statement, new: &Statement) -> Step {
    match new.worth {
        Worth::Dead => return Step::Dead,
        Worth::CannotFail => return loosened("the check can no longer fail"),
        _ => {}
    }
    let sizes = old.expected.leaves().into_iter().filter_map(Term::number);
    let size = sizes.map(f64::abs).reduce(f64::max).unwrap_or(1.0);
    let has_grown = new.tolerance.width(size).0 > old.tolerance.width(size).1;
    match demands(old, new) {
        step @ Step::Loosened(_) => step,
        _ if new.conditions.len() > old.conditions.len() => loosened(CONDITIONAL),
        step if old.relation != new.relation && !old.demands(Relation::CallCount) => step,
        _ if has_grown && old.tolerance.is_exact() => {
            loosened("an exact equality now has a tolerance")
        }
        _ if has_grown => loosened("a tolerance grew"),
        Step::Kept | Step::Changed | Step::Replaced
            if new.is_partial && !old.is_partial && !gains_arguments(old, new) =>
        {
            loosened("the check now asks for only a part of what it did")
        }
        step => step,
    }
}

fn gains_arguments(old: &Statement, new: &Statement) -> bool {
    new.relation == Relation::Called && old.takes_any_arguments()
}

fn demands(old: &Statement, new: &Statement) -> Step {
    use Relation::*;
    let same_value = old.expected.is(&new.expected);
    if old.relation == new.relation && same_value {
        return if old.negated == new.negated {
            Step::Kept
        } else {
            Step::Changed
        };
    }
    if old.worth == Worth::Independent && new.demands(Equal) {
        let is_itself = new.compares_with_itself() && !old.compares_with_itself();
        if new.worth == Worth::Mirrored || is_itself {
            return loosened("the expected value now comes from the code under test");
        }
    }
    match (old.relation, new.relation) {
        (Greater | GreaterEqual, Greater | GreaterEqual) => bound(old, new, 1.0),
        (Less | LessEqual, Less | LessEqual) => bound(old, new, -1.0),
        (Either, Either) => options(old.expected.parts(), new.expected.parts()),
        (_, Either) if old.is_exact() || new.expected.mentions(&old.as_option()) => {
            loosened("the check now accepts other answers too")
        }
        (one, other) if one == other && old.negated == new.negated => same_relation(old, new),
        // `toHaveBeenCalledWith(1)` became `not.toHaveBeenCalled()`.
        (Called, Called) => Step::Changed,
        (Equal, Type) | (Type, Equal) if same_value && old.negated == new.negated => Step::Kept,
        (Equal, Truthy) if old.expected.is_empty() && old.negated != new.negated => Step::Kept,
        (Fails, _) if !old.negated && new.worth > Worth::Vacuous => Step::Changed,
        (_, Fails) if !new.negated => Step::Changed,
        _ if old.is_exact() && new.is_exact() => Step::Changed,
        (Called, CallCount) if !old.takes_any_arguments() => {
            loosened("the arguments of the call are no longer checked")
        }
        _ if new.is_exact() => Step::Kept,
        (CallCount, Called) if new.takes_any_arguments() => {
            loosened("the calls are no longer counted")
        }
        (CallCount, Called) => Step::Replaced,
        (_, Snapshot) if old.worth == Worth::Independent => {
            loosened("a value that stood in the test became a recording")
        }
        _ => weakening(old, new).unwrap_or(Step::Replaced),
    }
}

/// Where the new demand is of a weaker sort, whether on the same value or on one read from it.
pub fn weakening(old: &Statement, new: &Statement) -> Option<Step> {
    use Relation::*;
    let is = match new.relation {
        _ if new.worth == Worth::Vacuous => "an existence check",
        Greater | GreaterEqual | Less | LessEqual => "a bound",
        Contains => "a containment check",
        Exists if !new.negated => "an existence check",
        Type => "a type check",
        Equal if new.negated => "an inequality",
        Truthy if old.subject.resembles(&new.subject) => "a check of truthiness",
        Fails if new.negated => "a check that nothing fails",
        _ => return None,
    };
    let is_only_there =
        matches!(new.relation, Truthy | Exists) && !new.negated && old.subject.is(&new.subject);
    let was = match old.relation {
        _ if old.is_exact() => "an equality",
        // Whatever holds something is there and not empty, so its type need not be known.
        Contains if is_only_there && !old.negated => "a containment check",
        _ if new.worth > Worth::Vacuous || old.worth < Worth::Independent => return None,
        Greater | GreaterEqual | Less | LessEqual => "a bound",
        Contains => "a containment check",
        Fails => "an expected failure",
        _ => "a real check",
    };
    Some(Step::Loosened(format!("{was} became {is}")))
}

fn same_relation(old: &Statement, new: &Statement) -> Step {
    let (was, is) = (&old.expected, &new.expected);
    match old.relation {
        Relation::Contains if let (Some(was), Some(is)) = (was.text(), is.text()) => {
            match old.negated {
                true => fragment(is, was),
                false => fragment(was, is),
            }
        }
        Relation::Called if old.takes_any_arguments() => Step::Kept,
        Relation::Called if new.takes_any_arguments() && old.negated => Step::Kept,
        Relation::Called if new.takes_any_arguments() => {
            loosened("the arguments of the call are no longer checked")
        }
        Relation::Type if !old.negated => class(was, is),
        Relation::Other if was.head() != is.head() => Step::Replaced,
        _ => value(
            was,
            is,
            new.is_partial || new.relation == Relation::Contains,
        ),
    }
}

/// `sign` is 1 for lower bounds and -1 for upper ones.
fn bound(old: &Statement, new: &Statement, sign: f64) -> Step {
    let is_strict = |it: &Statement| matches!(it.relation, Relation::Greater | Relation::Less);
    let (was, is) = match (old.expected.number(), new.expected.number()) {
        (Some(was), Some(is)) => (was * sign, is * sign),
        _ if old.expected.is(&new.expected) => (0.0, 0.0),
        _ => return Step::Replaced,
    };
    // `> 0` and `>= 1` are one bound on a count.
    let is_respelt = !is_strict(old) && is_strict(new) && was.fract() == 0.0 && is == was - 1.0;
    match is < was && !is_respelt || is == was && is_strict(old) && !is_strict(new) {
        true => loosened("a bound was widened"),
        false => Step::Kept,
    }
}

fn options(old: &[Term], new: &[Term]) -> Step {
    let within = |these: &[Term], those: &[Term]| {
        these
            .iter()
            .all(|it| those.iter().any(|other| it.is(other)))
    };
    match (within(new, old), within(old, new)) {
        (true, _) => Step::Kept,
        (_, true) => loosened("the check now accepts other answers too"),
        _ => Step::Replaced,
    }
}

fn class(old: &Term, new: &Term) -> Step {
    let listed = |it: &Term| match it.head() {
        Head::List => it.parts().to_vec(),
        _ => vec![it.clone()],
    };
    let inherits = |one: &Term, base: &Term| {
        matches!(one.head(), Head::Name(_)) && one.parts().iter().any(|it| it.is(base))
    };
    match options(&listed(old), &listed(new)) {
        Step::Replaced if inherits(new, old) => Step::Kept,
        Step::Replaced if inherits(old, new) => {
            loosened("the expected type became one of its bases")
        }
        Step::Replaced => value(old, new, false),
        step => step,
    }
}

/// Text or a pattern that has to be found. Punctuation may be an escape, so it is not compared.
fn fragment(old: &str, new: &str) -> Step {
    let letters = |text: &str| {
        text.replace(|it: char| !it.is_alphanumeric(), "")
            .to_lowercase()
    };
    let (was, is) = (letters(old), letters(new));
    if new.matches('|').count() > old.matches('|').count() && is.contains(&was) {
        loosened("the pattern now accepts other text too")
    } else if was.is_empty() || is.is_empty() && !matches!(new, "" | ".*" | ".+" | ".") {
        Step::Changed
    } else if is.contains(&was) {
        Step::Kept
    } else if was.contains(&is) {
        loosened("the check now asks for only a part of the text")
    } else {
        Step::Changed
    }
}

/// Sets two expected values against each other, part by part.
fn value(old: &Term, new: &Term, is_partial: bool) -> Step {
    let is_known = |it: &Term| it.making() <= Making::Named;
    let worst = |steps: &mut dyn Iterator<Item = Step>| steps.max().unwrap_or(Step::Kept);
    let (these, those) = (old.parts(), new.parts());
    match (old.head(), new.head()) {
        _ if old.is(new) => Step::Kept,
        (Head::Any, _) => Step::Kept,
        (_, Head::Any) => loosened("an expected value became a pattern"),
        (Head::Record, Head::Record) => {
            let mut steps = these.iter().map(|entry| {
                match (
                    those.iter().find(|it| it.head() == entry.head()),
                    is_partial,
                ) {
                    (Some(other), _) => value(entry, other, is_partial),
                    (None, true) if those.len() < these.len() => {
                        loosened("the check now names fewer fields")
                    }
                    (None, _) => Step::Changed,
                }
            });
            let has_grown = those.len() > these.len() && !is_partial;
            worst(&mut steps).max(if has_grown { Step::Changed } else { Step::Kept })
        }
        (Head::List | Head::Built(_) | Head::Entry(_), _)
            if old.head() == new.head() && these.len() == those.len() =>
        {
            worst(
                &mut these
                    .iter()
                    .zip(those)
                    .map(|(old, new)| value(old, new, is_partial)),
            )
        }
        // A name may stand for the same value: `HTTPStatus.OK` for 200.
        (Head::Name(_) | Head::Built(_) | Head::Op(_), _)
        | (_, Head::Name(_) | Head::Built(_) | Head::Op(_))
            if std::mem::discriminant(old.head()) != std::mem::discriminant(new.head()) =>
        {
            Step::Replaced
        }
        _ if is_known(old) && is_known(new) => Step::Changed,
        _ => Step::Replaced,
    }
}

/// What a statement about a whole says of one about a part of it; nothing if it leaves that part open.
pub fn through_whole(old: &Statement, new: &Statement) -> Option<Step> {
    let path: Vec<_> = (old.subject.lineage())
        .take_while(|it| !it.is(&new.subject))
        .collect();
    let is_whole = !path.is_empty() && path.last()?.source().is_some();
    let pins_all = matches!(
        new.relation,
        Relation::Equal | Relation::Other | Relation::Called
    );
    if !(is_whole && pins_all && !new.negated && new.worth >= Worth::Golden) {
        return None;
    }
    // A method may change the object, or give what no equality sees.
    let is_read = |it: &&Term| !matches!(it.head(), Head::Method(_)) || it.parts().len() == 1;
    let is_opaque = new.relation == Relation::Other && new.expected.parts().is_empty();
    if !path.iter().all(is_read) || is_opaque {
        return None;
    }
    let mut expected = &new.expected;
    for link in path.iter().rev() {
        expected = match (link.head(), expected.head()) {
            (Head::Member(name), Head::Record) => match expected.entry(name) {
                Some(inner) => inner,
                None if new.is_partial => return None,
                None => return Some(Step::Kept),
            },
            (Head::Op(Operator::Length), Head::Any) => return None,
            _ => return Some(Step::Kept),
        };
    }
    if *expected.head() == Head::Any {
        return old
            .is_exact()
            .then(|| loosened("an expected value became a pattern"));
    }
    let narrowed = Statement {
        subject: old.subject.clone(),
        expected: expected.clone(),
        tolerance: old.tolerance,
        is_partial: old.is_partial,
        ..new.clone()
    };
    Some(
        match old.demands(Relation::Equal) && !old.expected.is_empty() {
            true => step(old, &narrowed),
            false => Step::Kept,
        },
    )
}

/// Whether a statement cannot hold unless an earlier one does.
pub fn implies(new: &Statement, old: &Statement) -> bool {
    if new.subject.is(&old.subject) {
        return step(old, new) == Step::Kept;
    }
    let runs = new.worth > Worth::CannotFail && new.conditions.len() <= old.conditions.len();
    let reads = new
        .subject
        .lineage()
        .find(|it| it.source().is_some_and(|it| it.is(&old.subject)));
    let needs_it = reads.is_some_and(|read| match (old.relation, read.head()) {
        (Relation::Exists | Relation::Truthy, _) => !old.negated,
        (Relation::Fails, Head::Failure) => !old.negated && new.is_exact(),
        (Relation::Fails, _) => old.negated,
        (Relation::Contains, Head::Member(key)) => !old.negated && old.expected.text() == Some(key),
        _ => false,
    });
    runs && (needs_it && new.worth > Worth::Vacuous || through_whole(old, new) == Some(Step::Kept))
}
