//! What the words of a framework let pass: a tolerance, a partial match, a row that is skipped.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::eval::fold::Datum;
use crate::eval::value::{Form, V, address, positional};
use crate::eval::{Check, Reader, Trace, Wording};
use crate::lang::vocabulary::{ChangeRole, Position, Role, RunnerRole, Word};

/// The tolerances that frameworks have by default lie below this, and count as one.
const DEFAULT_MARGIN: f64 = 1e-6;

/// The least and the most that a number may be. Frameworks count digits differently, and a
/// tolerance may not be known at all.
type Range = (f64, f64);

/// How far a number may be from the expected one. The default is exact.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Tolerance {
    absolute: Range,
    /// As a share of the expected value.
    relative: Range,
}

impl Tolerance {
    pub fn is_exact(self) -> bool {
        self == Tolerance::default()
    }

    /// The least and the most that it may be, around an expected value of this size.
    pub fn width(self, expected: f64) -> Range {
        let share = |it: f64| it * expected.abs();
        widest(
            self.absolute,
            (share(self.relative.0), share(self.relative.1)),
        )
    }
}

fn widest(one: Range, other: Range) -> Range {
    (one.0.max(other.0), one.1.max(other.1))
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Allowance {
    pub tolerance: Tolerance,
    pub is_partial: bool,
    pub is_skipped: bool,
}

impl Allowance {
    /// A number, or a list that holds the factor of one that is not known.
    pub fn margin(margin: V) -> Self {
        let (size, negated) = match margin.form {
            Form::List([factor]) => (factor.number(), true),
            _ => (margin.number(), false),
        };
        Allowance::tolerating(
            &Word {
                negated,
                ..Word::new(Role::Change(ChangeRole::Margin))
            },
            size,
        )
    }

    fn tolerating(word: &Word, number: Option<f64>) -> Self {
        let range = match (word.role, number) {
            (Role::Change(ChangeRole::Margin), Some(size)) => (size, size),
            (Role::Change(ChangeRole::Digits), Some(digits)) => {
                (0.49 / 10_f64.powf(digits), 1.51 / 10_f64.powf(digits))
            }
            (Role::Change(ChangeRole::Margin | ChangeRole::Digits), None) => {
                (f64::MIN_POSITIVE, f64::INFINITY)
            }
            _ => (0.0, 0.0),
        };
        let mut allowance = Allowance::default();
        match word.negated {
            true => allowance.tolerance.relative = range,
            false => allowance.tolerance.absolute = range,
        }
        allowance
    }

    pub fn join(self, other: Self) -> Self {
        Allowance {
            tolerance: Tolerance {
                absolute: widest(self.tolerance.absolute, other.tolerance.absolute),
                relative: widest(self.tolerance.relative, other.tolerance.relative),
            },
            is_partial: self.is_partial || other.is_partial,
            is_skipped: self.is_skipped || other.is_skipped,
        }
    }
}

/// Those of one test, by the address of the value that a word gave and of the check in which that
/// word stands. One that stands in no check holds wherever its value goes. Most tests have none.
#[derive(Default)]
pub(super) struct Allowances(FxHashMap<(usize, Option<usize>), Allowance>);

impl Allowances {
    pub fn of<'a>(reader: &mut Reader<'a>, traces: &[Trace<'a>]) -> Self {
        let mut allowances = Allowances::default();
        for trace in traces {
            for wording in &trace.wordings {
                let allowance = allowance_of(reader, wording);
                if allowance != Allowance::default() {
                    let next = trace.checks.get(wording.checks_before);
                    let check = next.filter(|it| it.site.contains(wording.site));
                    let key = (address(wording.result), check.map(address));
                    let known = allowances.0.entry(key).or_default();
                    *known = known.join(allowance);
                }
            }
        }
        allowances
    }

    /// What the words that gave this very value let pass.
    pub fn at(&self, value: V, check: &Check) -> Allowance {
        let said = [None, Some(address(check))].map(|it| self.0.get(&(address(value), it)));
        (said.into_iter().flatten().copied()).fold(Allowance::default(), Allowance::join)
    }

    /// The same, for these values and all that they are made of.
    pub fn inside<'a>(&self, values: impl Iterator<Item = V<'a>>, check: &Check) -> Allowance {
        let mut allowance = Allowance::default();
        for value in values.filter(|_| !self.0.is_empty()) {
            value.any(&mut |part| {
                allowance = allowance.join(self.at(part, check));
                false
            });
        }
        allowance
    }
}

fn allowance_of<'a>(reader: &mut Reader<'a>, wording: &Wording<'a>) -> Allowance {
    let vocabulary = reader.vocabulary;
    let word = vocabulary.word(Position::Change, wording.name);
    let mut numbers = word
        .and_then(|it| it.alias.as_deref())
        .unwrap_or_default()
        .split(' ');
    let by_place = match numbers.next().unwrap_or_default() {
        "last" => positional(wording.arguments).skip(1).last(),
        place => (place.parse().ok()).and_then(|at| positional(wording.arguments).nth(at)),
    };
    let options = || {
        wording
            .arguments
            .iter()
            .filter_map(|it| Some((it.name?, it.value)))
    };
    let by_name = options().filter_map(|it| Some((vocabulary.word(Position::Change, it.0)?, it.1)));
    let mut stated = None;
    for (word, value) in by_name.chain(word.zip(by_place)) {
        if matches!(
            word.role,
            Role::Change(ChangeRole::Margin | ChangeRole::Digits)
        ) {
            reader.begin_reading();
            // A text in that place is a message.
            if let datum = reader.datum(value)
                && !matches!(datum, Datum::Text(_) | Datum::Null)
            {
                let own = Allowance::tolerating(word, datum.number());
                stated = Some(own.join(stated.unwrap_or_default()));
            }
        }
    }
    let default = || {
        let mut allowance = Allowance::tolerating(word?, Some(numbers.next()?.parse().ok()?));
        let Tolerance { absolute, relative } = &mut allowance.tolerance;
        if absolute.1.max(relative.1) <= DEFAULT_MARGIN {
            (*absolute, relative.0) = ((f64::MIN_POSITIVE, DEFAULT_MARGIN), 0.0);
        }
        Some(allowance)
    };
    Allowance {
        tolerance: stated.or_else(default).unwrap_or_default().tolerance,
        is_partial: word.is_some_and(|it| it.role == ChangeRole::Partial),
        is_skipped: options().any(|(_, marks)| skips(reader, marks)),
    }
}

/// The marks of `pytest.param(1, marks=pytest.mark.skip)`.
fn skips(reader: &Reader, mark: V) -> bool {
    match mark.form {
        Form::List(marks) => marks.iter().any(|it| skips(reader, it)),
        Form::Call { arguments, .. } if positional(arguments).any(|it| !it.is_scalar()) => false,
        Form::Call { callee, .. } => skips(reader, callee),
        Form::External(_) => {
            let name = mark.name().unwrap_or_default();
            reader.vocabulary.role(Position::Decorator, name) == RunnerRole::Skip
        }
        _ => false,
    }
}
