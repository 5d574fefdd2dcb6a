//! What holds of a value whatever the function computes: its fixed words and its sign.

use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Term;
use super::calls::Target;
use super::flow::{Flow, Options, Value};
use super::parts::{Origin, Part, PartKind};
use crate::lang::ir::Operator;
use crate::lang::vocabulary::terms::Term as Action;
use crate::lang::vocabulary::{LibraryRole, Role};

/// `{name}` or `%.2f` in a template.
static HOLE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\{[^{}]*\}|%[-+#0-9.]*[a-zA-Z]").expect("the pattern is valid"));

impl<'a> Flow<'_, 'a> {
    /// The values that are joined, in order, to make a text or a list.
    pub(super) fn pieces(&mut self, value: Value) -> Option<Vec<Value>> {
        let operands = self.operands(value);
        match self.term(value) {
            Term::Op(Operator::Format | Operator::Add) | Term::List | Term::Spread => {
                Some(operands)
            }
            // `"Dear %s" % name`
            Term::Op(Operator::Remainder) if matches!(self.term(operands[0]), Term::Text(_)) => {
                Some(operands)
            }
            Term::Changed(_) if self.action(value) == Some(Action::Append) => Some(operands),
            // `builder.WriteString(line)`
            Term::Passed if self.action(operands[1]) == Some(Action::Append) => {
                let mut added = self.given_to(operands[1]);
                added.retain(|&it| it != operands[0]);
                Some([&operands[..1], &added].concat())
            }
            Term::Passed if self.action(operands[1]) == Some(Action::Join) => {
                Some(operands[..1].into())
            }
            Term::Call(_) if !matches!(self.target(value), Target::Project(_)) => {
                let joins = self.role(value) == LibraryRole::Format
                    || self.action(value) == Some(Action::Join);
                joins.then(|| self.given_to(value))
            }
            _ => None,
        }
    }

    /// Whether, on every path, one fixed stretch of a text passes `test`.
    pub fn surely_says(&mut self, text: &Options, test: &dyn Fn(&str) -> bool) -> bool {
        let mut known = FxHashMap::default();
        let is_list = |it: Value| matches!(self.term(it), Term::List | Term::Changed(_));
        // A Rust `String` and a Java builder grow as a list does, but start as no list.
        let is_text = !text
            .values
            .iter()
            .any(|&it| is_list(it) && self.starts_as_list(it));
        is_text && !text.may_be_absent && self.all_say(&text.values, test, &mut known)
    }

    /// Whether, on every path, a text ends in these fixed words.
    pub fn surely_ends_with(&mut self, text: &Options, words: &str, depth: usize) -> bool {
        text.values.iter().all(|&value| {
            if let Term::Text(own) = self.term(value) {
                return HOLE.split(own).last().is_some_and(|it| it.ends_with(words));
            }
            let mut pieces = self.pieces(value).filter(|_| depth < 8).unwrap_or_default();
            // A template's arguments stand after it, and so may the separator of a join.
            if !matches!(
                self.term(value),
                Term::Call(_) | Term::Op(Operator::Remainder)
            ) {
                pieces.drain(..pieces.len().saturating_sub(1));
            }
            pieces.into_iter().any(|it| {
                let piece = self.options(it);
                self.surely_ends_with(&piece, words, depth + 1)
            })
        })
    }

    fn starts_as_list(&self, mut value: Value) -> bool {
        while let Term::Changed(_) | Term::Carried | Term::Choice(1..) | Term::Passed =
            self.term(value)
        {
            value = self.operand(value, 0);
        }
        !matches!(
            self.term(value),
            Term::Text(_) | Term::Op(_) | Term::Call(_)
        )
    }

    fn all_say(
        &mut self,
        values: &[Value],
        test: &dyn Fn(&str) -> bool,
        known: &mut FxHashMap<Value, bool>,
    ) -> bool {
        !values.is_empty() && values.iter().all(|&it| self.says(it, test, known))
    }

    fn says(
        &mut self,
        value: Value,
        test: &dyn Fn(&str) -> bool,
        known: &mut FxHashMap<Value, bool>,
    ) -> bool {
        if let Some(&answer) = known.get(&value) {
            return answer;
        }
        let answer = match self.term(value) {
            // A loop keeps what was there before it if each round does.
            Term::Carried => {
                known.insert(value, false);
                let operands = self.operands(value);
                let is_there = self.says(operands[0], test, known);
                known.insert(value, is_there);
                is_there && self.says(operands[1], test, known)
            }
            Term::Text(text) => HOLE.split(text).any(test),
            _ => {
                known.insert(value, false);
                match (self.step(value), self.pieces(value)) {
                    (Some(next), _) => self.all_say(&next.values, test, known),
                    (_, Some(pieces)) => pieces.into_iter().any(|it| self.says(it, test, known)),
                    _ => {
                        matches!(self.constant(value), Some(crate::eval::fold::Datum::Text(text)) if HOLE.split(&text).any(test))
                    }
                }
            }
        };
        known.insert(value, answer);
        answer
    }

    /// The values that are put into a text, or that choose its stretches. Nothing if it is no text.
    pub(super) fn holes(&mut self, text: &Options) -> Vec<Part<'a>> {
        let (mut holes, mut seen, mut is_text) = (Vec::new(), FxHashSet::default(), false);
        let mut open: Vec<_> = text.values.iter().rev().copied().collect();
        let mut conditions = Vec::new();
        while let Some(value) = open.pop() {
            if !seen.insert(value) {
                continue;
            }
            let options = self.options(value);
            let is_wording = |it: Value| self.is_wording(it);
            if options.values.iter().copied().any(is_wording) {
                is_text = true;
                conditions.extend(options.conditions);
                for option in options.values {
                    open.extend(self.pieces(option).into_iter().flatten().rev());
                }
            } else if !matches!(self.origin(&options), Origin::Fixed(_)) {
                holes.push(value);
            }
        }
        let is_joined = text.values.iter().any(|&it| self.pieces(it).is_some());
        holes.extend(conditions.into_iter().filter(|&it| seen.insert(it)));
        let part = |hole: Value| Part {
            kind: PartKind::Hole,
            name: self.first_name(hole),
            options: Options::of([hole]),
            site: self.site(hole),
        };
        holes
            .into_iter()
            .filter(|_| is_text && is_joined)
            .map(part)
            .collect()
    }

    /// Whether a value is a text, or is joined from pieces. A sum of numbers is not.
    fn is_wording(&mut self, value: Value) -> bool {
        match self.term(value) {
            Term::Text(_) => true,
            Term::Op(Operator::Add) => {
                self.operands(value)
                    .into_iter()
                    .any(|it| match self.term(it) {
                        Term::Carried | Term::Choice(1..) => self.is_wording(self.operand(it, 0)),
                        _ => self.is_wording(it),
                    })
            }
            _ => self.pieces(value).is_some(),
        }
    }

    /// `total` for `bill["total"] / 100`.
    fn first_name(&mut self, value: Value) -> Option<&'a str> {
        let is_library = self.role(value).is_some() && self.node(value).variable.is_none();
        let inner = if is_library {
            self.given_to(value)
        } else {
            self.operands(value)
        };
        (self.name(value).filter(|_| !is_library)).or_else(|| self.first_name(*inner.first()?))
    }

    /// Whether a number is worked out by arithmetic from arguments, and no clamp or guard gives it.
    pub fn is_amount(&mut self, path: &[&str]) -> bool {
        let result = Options::of([self.result_of(0)]);
        let Some(part) = path
            .iter()
            .try_fold(result, |owner, name| self.field(&owner, name))
        else {
            return false;
        };
        let inputs = self.inputs(&part);
        // What a clock or a service outside gives, a test can only bound.
        let is_outside = |it: Value| {
            matches!(self.term(it), Term::Call(_))
                && match self.target(it) {
                    Target::Library(word) => {
                        matches!(
                            word.role,
                            Role::Library(
                                LibraryRole::Clock | LibraryRole::Environment | LibraryRole::Run
                            )
                        )
                    }
                    Target::Unknown => self.action(it).is_none() && !self.is_on_an_input(it),
                    _ => false,
                }
        };
        !(inputs.is_open || part.may_be_absent || inputs.values.iter().copied().any(is_outside))
            && inputs
                .parameters
                .iter()
                .any(|&it| Some(it) != self.receiver())
            && !part.values.is_empty()
            && part
                .values
                .iter()
                .all(|&it| self.is_arithmetic(it, !path.is_empty(), 0))
    }

    pub fn is_always_a_number(&mut self, part: &Options) -> bool {
        matches!(part.values[..], [only] if !part.may_be_absent && self.is_arithmetic(only, true, 0))
    }

    /// A bare difference may be a comparator's answer, unless `may_subtract`.
    fn is_arithmetic(&mut self, value: Value, may_subtract: bool, depth: usize) -> bool {
        use Operator::{Add, Divide, FloorDivide, Multiply, Power, Subtract};
        let inner = match self.term(value) {
            _ if depth > 16 => return false,
            Term::Op(Add | Multiply | Divide | FloorDivide | Power) => {
                // The sign of `(after - before) / before` is an answer.
                let is_difference = |it: Value| {
                    *self.term(it) == Term::Op(Subtract)
                        && (self.each_operand(it))
                            .all(|side| matches!(self.term(side), Term::Parameter(_)))
                };
                return !self.each_operand(value).any(is_difference) && !self.is_wording(value);
            }
            Term::Op(Subtract) => return may_subtract,
            // A sum to which every round adds.
            Term::Carried => {
                let next = self.operand(value, 1);
                return *self.term(next) == Term::Op(Add) && self.operands(next).contains(&value);
            }
            _ if let Some(next) = self.step(value) => next.values.clone(),
            Term::Call(_) => match self.action(value) {
                Some(Action::Round) => self.given_to(value).into_iter().take(1).collect(),
                // `sum(1 for ..)` only counts.
                Some(Action::Sum) => {
                    let mut inputs = self.inputs(&Options::of([value])).values.into_iter();
                    return inputs.any(|it| matches!(self.term(it), Term::Op(Multiply | Divide)));
                }
                action => return action == Some(Action::Quotient),
            },
            _ => return false,
        };
        !inner.is_empty()
            && inner
                .into_iter()
                .all(|it| self.is_arithmetic(it, may_subtract, depth + 1))
    }
}
