//! Brings a formula into one form, however its loop is spelt and whichever functions it goes through.

use super::Classifier;
use crate::eval::value::{Argument, Form, V, positional};
use crate::lang::ir::Operator;
use crate::lang::vocabulary::Position;
use crate::lang::vocabulary::terms::{Term, term};

/// Calls within one another that are replaced by their formulas.
pub(super) const CALL_DEPTH: usize = 3;
/// The factors that turn one unit of time or size into another.
const UNITS: [f64; 13] = [
    60., 24., 3600., 86400., 1e3, 1e6, 1e9, 6e4, 36e5, 6e10, 36e11, 1024., 1_048_576.,
];

impl<'a> Classifier<'_, 'a> {
    /// Each sum over a list is written out, and each call `depth` deep is replaced by what it gives.
    pub(super) fn spelt_out(&mut self, value: V<'a>, depth: usize) -> V<'a> {
        let form = match value.form {
            _ if let Some(terms) = self.summands(value) => {
                Form::Op(Operator::Add, self.reader.keep_all(&terms))
            }
            Form::Call { role: None, .. } if depth > 0 => {
                return match self.results_of(value)[..] {
                    [only] => self.spelt_out(only, depth - 1),
                    _ => value,
                };
            }
            Form::Op(..) | Form::Call { role: Some(_), .. } => value.form,
            _ => return value,
        };
        let value = self.reader.value(form, value.site);
        self.rebuilt(value, &mut |it, part| it.spelt_out(part, depth))
    }

    /// An operation or call with other operands.
    fn rebuilt(
        &mut self,
        value: V<'a>,
        change: &mut dyn FnMut(&mut Self, V<'a>) -> V<'a>,
    ) -> V<'a> {
        let form = match value.form {
            Form::Op(operator, operands) => {
                // `total = 0` before the loop
                let counts = |it: &&V| operator != Operator::Add || it.number() != Some(0.0);
                let operands: Vec<_> = operands
                    .iter()
                    .filter(counts)
                    .map(|it| change(self, it))
                    .collect();
                Form::Op(operator, self.reader.keep_all(&operands))
            }
            Form::Call {
                mut callee,
                arguments,
                tick,
                role,
            } => {
                if let Form::Member { owner, name } = callee.form {
                    let owner = change(self, owner);
                    callee = self.reader.value(Form::Member { owner, name }, callee.site);
                }
                let changed = |it: &Argument<'a>| Argument {
                    value: change(self, it.value),
                    ..*it
                };
                let arguments: Vec<_> = arguments.iter().map(changed).collect();
                Form::Call {
                    callee,
                    arguments: self.reader.keep_all(&arguments),
                    tick,
                    role,
                }
            }
            _ => return value,
        };
        self.reader.value(form, value.site)
    }

    /// The terms of a sum, a `reduce` or a loop that was traced for any item of a written-out list.
    fn summands(&mut self, value: V<'a>) -> Option<Vec<V<'a>>> {
        let (start, each) = match value.form {
            Form::Either {
                options: &[round, start],
                conditions: [_],
            } => (Some(start), added_to(round, |it| std::ptr::eq(it, start))?),
            Form::Call {
                callee,
                arguments,
                role: Some(_),
                ..
            } => {
                let mut given = callee.receiver().into_iter().chain(positional(arguments));
                match term(self.reader.file.language, Position::Flow, callee.name()?)? {
                    Term::Sum => (None, mapped(given.next()?)),
                    // Its function was run with an item in the place of the total too.
                    Term::Reduce => {
                        let each = added_to(given.nth(1)?, |it| matches!(it.form, Form::Item(_)))?;
                        (given.next(), each)
                    }
                    _ => return None,
                }
            }
            _ => return None,
        };
        let mut list = None;
        each.any(&mut |part| {
            if let Form::Item(collection) = part.form
                && let Form::List(items) = collection.peeled().form
            {
                list = Some((part, items));
            }
            list.is_some()
        });
        let terms = match (each.form, list) {
            // `sum(prices)` is another way to the answer of a loop that adds them.
            (Form::Item(_), _) => return None,
            (Form::List(terms), _) if !terms.iter().all(|it| it.is_scalar()) => terms.to_vec(),
            (_, Some((item, items))) => items
                .iter()
                .map(|it| self.substituted(each, item, it))
                .collect(),
            _ => return None,
        };
        Some(start.into_iter().chain(terms).collect())
    }

    fn substituted(&mut self, value: V<'a>, item: V<'a>, by: V<'a>) -> V<'a> {
        match value.peeled().form {
            _ if !value.any(&mut |part| std::ptr::eq(part, item)) => value,
            Form::Item(_) => by,
            Form::Member { owner, name } => {
                let owner = self.substituted(owner, item, by);
                self.reader.member_of(owner, name)
            }
            Form::Index { owner, key } => {
                let (owner, key) = (
                    self.substituted(owner, item, by),
                    self.substituted(key, item, by),
                );
                self.reader.item_at(owner, key)
            }
            _ => self.rebuilt(value, &mut |it, part| it.substituted(part, item, by)),
        }
    }
}

/// What a round adds to the total.
fn added_to<'a>(round: V<'a>, is_total: impl Fn(V<'a>) -> bool) -> Option<V<'a>> {
    match round.form {
        Form::Op(Operator::Add, &[total, term] | &[term, total]) if is_total(total) => Some(term),
        _ => None,
    }
}

/// What a comprehension or a `map` makes of each item, or of all.
fn mapped(collection: V) -> V {
    match collection.peeled().form {
        Form::Op(Operator::Lazy | Operator::Combine, [.., made]) => mapped(made),
        Form::Call {
            role: Some(_),
            arguments: [made],
            ..
        } if made.value.any(&mut |it| matches!(it.form, Form::Item(_))) => made.value,
        _ => collection.peeled(),
    }
}

/// `45 * time.Minute` or `8 * 1024 * 1024`, which spells an amount and works nothing out.
pub(super) fn is_amount_with_unit(value: V) -> bool {
    let is_unit = |it: V| it.peeled().number().is_some_and(|it| UNITS.contains(&it));
    match value.peeled().form {
        Form::Op(Operator::Multiply, &[amount, unit] | &[unit, amount]) if is_unit(unit) => {
            amount.peeled().number().is_some() || is_amount_with_unit(amount)
        }
        _ => false,
    }
}
