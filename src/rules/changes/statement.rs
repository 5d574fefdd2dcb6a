//! One thing that a test demands of one value. A check makes one such statement or several.

use super::term::{Head, Term, digest};
use crate::base::place::Place;

#[derive(Clone)]
pub struct Statement {
    pub subject: Term,
    pub demand: Demand,
    pub negated: bool,
    /// An empty list where the demand takes nothing.
    pub expected: Term,
    pub slack: Slack,
    pub worth: Worth,
    /// It runs only on a condition that nothing else asserts.
    pub is_conditional: bool,
    /// It is there to check, and not to wait, find or parse on the way to a check.
    pub is_deliberate: bool,
    /// Tells apart the states in which one test makes the same demand.
    pub history: u64,
    pub lines: Lines,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Demand {
    Equal,
    Above,
    AtLeast,
    Below,
    AtMost,
    Contains,
    Truthy,
    Exists,
    /// Is of this class or variant, or of one in this list.
    Type,
    Fails,
    /// Was called, with these arguments if there are any.
    Called,
    CallCount,
    Recorded,
    /// One in a list of statements holds.
    Either,
    /// What is expected is a call of the matcher.
    Other,
    Unfollowed,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Worth {
    /// It never runs, or its failure is swallowed.
    Dead,
    CannotFail,
    Vacuous,
    Mirrored,
    Golden,
    Independent,
}

/// How much a check lets pass beyond what it names.
#[derive(Clone, Copy, Default)]
pub struct Slack {
    /// The least and the most that its tolerance may be; frameworks count digits differently.
    pub margin: (f64, f64),
    /// How many of its words ask for only a part.
    pub partial: usize,
}

#[derive(Clone)]
pub struct Lines {
    /// The line of the test that leads to the check, or that declares the test.
    pub anchor: Place,
    /// The check itself, if it stands elsewhere.
    pub helper: Option<Place>,
    /// Where its expected value is written, if that is on another line.
    pub value: Option<Place>,
    /// Where its data is written, if that is outside the check, as in a table.
    pub row: Option<Place>,
    /// No line of the test leads to it.
    pub in_setup: bool,
    /// It stands in the test, or in a helper that is there to check what the test hands it.
    pub checks_what_it_is_given: bool,
}

impl Slack {
    pub fn join(self, other: Slack) -> Slack {
        Slack {
            margin: (
                self.margin.0.max(other.margin.0),
                self.margin.1.max(other.margin.1),
            ),
            partial: self.partial + other.partial,
        }
    }
}

impl Statement {
    /// The same for statements that demand the same, with constants taken as `of` takes them.
    pub fn key(&self, of: fn(&Term) -> u64) -> u64 {
        let mut sides = [of(&self.subject), of(&self.expected)];
        if self.demand == Demand::Equal {
            sides.sort_unstable();
        }
        let Slack { margin, partial } = self.slack;
        let slack = (margin.0.to_bits(), margin.1.to_bits(), partial);
        let runs = (self.is_conditional, self.worth == Worth::Dead);
        digest((sides, self.demand, self.negated, slack, runs))
    }

    pub fn demands(&self, demand: Demand) -> bool {
        self.demand == demand && !self.negated
    }

    pub fn denies(&self, demand: Demand) -> bool {
        self.demand == demand && self.negated
    }

    /// Only one answer passes it.
    pub fn is_exact(&self) -> bool {
        self.demands(Demand::Equal)
            || self.demands(Demand::CallCount)
            || self.denies(Demand::Exists)
    }

    /// Its form as one option of an either-or.
    pub fn as_option(&self) -> Term {
        let demand = Term::of_number(f64::from(self.demand as u8 * 2 + u8::from(self.negated)));
        Term::new(
            Head::List,
            [self.subject.clone(), demand, self.expected.clone()],
        )
    }

    pub fn mentions(&self, term: &Term) -> bool {
        self.subject.mentions(term) || self.expected.mentions(term)
    }
}

impl Lines {
    /// The check itself, wherever it stands.
    pub fn check(&self) -> &Place {
        self.helper.as_ref().unwrap_or(&self.anchor)
    }
}
