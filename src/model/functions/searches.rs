//! Whether a function picks its answer out of a larger whole, so that finding one is the answer.

use rustc_hash::FxHashSet;

use super::Term;
use super::calls::Target;
use super::flow::{Flow, Value};
use crate::lang::ir::Operator;
use crate::lang::vocabulary::LibraryRole;
use crate::lang::vocabulary::terms::Term as Action;

/// Whether a check asks that there is a value, or that a collection is not empty.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sought {
    One,
    Many,
    /// Either, as a check of truth asks.
    Anything,
}

impl Flow<'_, '_> {
    pub fn searches(&mut self, sought: Sought) -> bool {
        let (mut open, mut seen) = (vec![self.result_of(0)], FxHashSet::default());
        while let Some(value) = open.pop() {
            if !seen.insert(value) {
                continue;
            }
            let answers = &self.scopes[value.scope].summary.answers;
            let is_from_loop = answers
                .iter()
                .any(|it| it.is_in_loop && it.value == value.id);
            if is_from_loop && sought != Sought::Many || self.is_found(value, sought, &mut open) {
                return true;
            }
        }
        false
    }

    /// Whether the function decides if its result has this key.
    pub fn decides_key(&mut self, key: &str) -> bool {
        let result = self.result();
        let field = self.field(&result, key);
        let sets_it = |it: &Value| matches!(self.term(*it), Term::With(own) if own == key);
        match field {
            // `if token: headers["Authorization"] = ..`
            Some(field) if result.values.iter().any(sets_it) => field.may_be_absent,
            // `name: form.name ? undefined : "is required"`
            Some(field) => matches!(field.values[..], [only] if *self.term(only) == Term::Choice(2)
                && self.node(only).variable.is_none()
                && self.each_operand(only).take(2).any(|it| *self.term(it) == Term::Null)),
            None => {
                !self.keys(&result).contains(&key)
                    && result.values.iter().any(|&it| self.computes_keys(it))
            }
        }
    }

    fn computes_keys(&self, record: Value) -> bool {
        match self.term(record) {
            Term::Changed(method) => method.is_empty(),
            // `{ ...(tls && { ssl }) }`
            Term::Record(keys) => keys
                .iter()
                .zip(self.each_operand(record))
                .any(|(key, entry)| {
                    let entry = if *self.term(entry) == Term::Spread {
                        self.operand(entry, 0)
                    } else {
                        entry
                    };
                    key.is_none()
                        && matches!(self.term(entry), Term::Op(Operator::And) | Term::Choice(_))
                }),
            _ => self.action(record) == Some(Action::Table),
        }
    }

    /// Adds to `open` the values of which this one is found if they are.
    fn is_found(&mut self, value: Value, sought: Sought, open: &mut Vec<Value>) -> bool {
        use Operator::{And, Coalesce, Or, Range};
        let operands = self.operands(value);
        let is_changed = |it: &Value| matches!(self.term(*it), Term::Changed(_));
        // A list of faults takes something in only where a condition holds.
        if let Term::Choice(count) = self.term(value)
            && sought != Sought::One
            && (1..*count).contains(
                &operands[..*count]
                    .iter()
                    .filter(|it| is_changed(it))
                    .count(),
            )
            && !operands[..*count].iter().all(|&it| self.is_filled(it))
        {
            return true;
        }
        if let Some(next) = self.step(value) {
            open.extend(&next.values);
            return false;
        }
        match self.term(value) {
            Term::Index if !matches!(self.term(operands[1]), Term::Number(_) | Term::Op(Range)) => {
                return true;
            }
            // `value, err := find(key)`
            Term::Index if sought != Sought::Many && self.node(value).variable.is_some() => {
                open.push(operands[0])
            }
            Term::Field(_) | Term::Passed => open.push(operands[0]),
            Term::Op(Coalesce | Or | And) => open.extend(operands),
            // A comprehension that keeps some items as they are.
            Term::Each { is_filtered } if *is_filtered && sought != Sought::One => {
                let kept = self.options(operands[1]).values;
                return kept
                    .iter()
                    .all(|&it| self.node(it).variable.is_some() || *self.term(it) == Term::Null);
            }
            Term::Call(_) => return self.is_found_by(value, sought, open),
            _ => {}
        }
        false
    }

    /// Whether a collection has surely taken something in.
    fn is_filled(&self, collection: Value) -> bool {
        match self.term(collection) {
            Term::Changed(_) => true,
            Term::Passed | Term::Carried | Term::Choice(1..) => {
                let operands = self.operands(collection);
                let last = if let Term::Choice(count) = self.term(collection) {
                    count - 1
                } else {
                    0
                };
                self.is_filled(operands[last])
            }
            _ => false,
        }
    }

    fn is_found_by(&mut self, call: Value, sought: Sought, open: &mut Vec<Value>) -> bool {
        let (object, arguments) = (self.object_of(call), self.operands(call).split_off(1));
        let home = object.and_then(|it| self.home(it));
        let own = home.filter(|it| Some(it.parameter) == self.receiver());
        match (self.target(call), object) {
            (Target::Library(word), _) if word.role == LibraryRole::Search => return true,
            (Target::Library(_), Some(object)) => {
                let remakes_items = arguments.iter().any(|&it| *self.term(it) == Term::Lambda);
                open.extend((sought != Sought::Many || !remakes_items).then_some(object));
            }
            (Target::Library(word), None) if word.role == LibraryRole::Collection => {
                open.extend(arguments)
            }
            // What a store or service that it holds answers is not known.
            (Target::Unknown, Some(object)) => match own {
                Some(home) if home.field.is_none() => return sought != Sought::Many,
                Some(_) if !arguments.is_empty() => return true,
                _ if self.starts_at_own_field(object) => return true,
                _ => open.push(object),
            },
            _ => {}
        }
        false
    }

    /// `self.session.query(User)`, before `.first()`.
    fn starts_at_own_field(&mut self, mut value: Value) -> bool {
        matches!(self.term(value), Term::Call(_)) && {
            while let Term::Call(_) = self.term(value) {
                value = self.operand(value, 0);
                if self.node(value).home.is_none() && matches!(self.term(value), Term::Field(_)) {
                    value = self.operand(value, 0);
                }
            }
            self.home(value)
                .is_some_and(|it| Some(it.parameter) == self.receiver())
        }
    }
}

impl super::Callee<'_> {
    /// A quick search of its words, which spares parsing its body.
    pub fn may_name(self, test: impl Fn(&str) -> bool) -> bool {
        self.frame.module.words(self.function.span).any(test)
    }
}
