//! How many items a collection has, whatever the function computes.

use super::Term;
use super::flow::{Flow, Options, Value};
use super::parts::Origin;
use crate::lang::ir::Operator;

use crate::lang::vocabulary::terms::Term as Action;

/// A set, a `break` or a spread can still change it, so hold it against what the test expects.
pub enum Length<'a> {
    Written(usize),
    /// That of a parameter, or of what lies along these fields of it.
    Given(usize, Vec<&'a str>),
    /// That of what a collaborator answers.
    Answered(Options),
}

impl<'a> Flow<'_, 'a> {
    /// The keys of one record or list that has the same on every path.
    pub fn fixed_keys(&mut self, record: &Options) -> Option<Vec<&'a str>> {
        let (&[mut value], false) = (&record.values[..], record.may_be_absent) else {
            return None;
        };
        while let Term::With(_) = self.term(value)
            && let [before] = self.options(self.operand(value, 0)).values[..]
        {
            value = before;
        }
        // A class may give any length and any keys.
        let is_plain = match self.term(value) {
            Term::Record(keys) => keys.len() == self.operands(value).len(),
            term => *term == Term::List,
        };
        let is_fixed = self.is_empty(value)
            || is_plain && self.entries(value)?.iter().all(|it| it.key.is_some());
        is_fixed.then(|| self.keys(record))
    }

    pub fn length(&mut self, collection: &Options) -> Option<Length<'a>> {
        let [only] = collection.values[..] else {
            return self.rounds(collection);
        };
        (!collection.may_be_absent).then_some(())?;
        let keys = self.fixed_keys(collection);
        (keys.map(|it| Length::Written(it.len()))).or_else(|| self.given_length(only, 0))
    }

    fn given_length(&mut self, value: Value, depth: usize) -> Option<Length<'a>> {
        let source = match self.term(value) {
            Term::Each { is_filtered: false } | Term::Op(Operator::Entries | Operator::Lazy) => {
                self.operand(value, 0)
            }
            Term::List
                if let [only] = self.operands(value)[..]
                    && *self.term(only) == Term::Spread =>
            {
                self.operand(only, 0)
            }
            Term::Changed(_) if self.action(value) == Some(Action::Map) => self.operand(value, 0),
            Term::Call(_) if self.action(value) == Some(Action::Map) => {
                *self.given_to(value).first()?
            }

            _ => {
                return match self.origin(&Options::of([value])) {
                    Origin::Given {
                        parameter,
                        path,
                        is_passed: false,
                    } if depth > 0 && Some(parameter) != self.receiver() => {
                        Some(Length::Given(parameter, path))
                    }
                    Origin::Computed if depth > 0 => Some(Length::Answered(Options::of([value]))),
                    _ => None,
                };
            }
        };
        match self.options(source).values[..] {
            [only] if depth < 8 => self.given_length(only, depth + 1),
            _ => None,
        }
    }

    /// `for item in given: found.append(...)`
    fn rounds(&mut self, collection: &Options) -> Option<Length<'a>> {
        let (&[_, grown], &[over]) = (&collection.values[..], &collection.conditions[..]) else {
            return None;
        };
        let is_one_more = match (self.term(grown), self.pieces(grown).as_deref()) {
            (Term::Changed(name), Some(&[before, item])) => {
                name != "extend"
                    && *self.term(before) == Term::Carried
                    && *self.term(item) != Term::Spread
            }
            (Term::List, Some(&[before, item])) => {
                *self.term(before) == Term::Spread && *self.term(item) != Term::Spread
            }
            _ => false,
        };
        match self.options(over).values[..] {
            [only] if is_one_more => self.given_length(only, 1),
            _ => None,
        }
    }
}
