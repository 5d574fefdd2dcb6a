//! Whether two values are the same computation on the same inputs.

use super::Classifier;
use crate::eval::fold;
use crate::eval::value::{Argument, Form, V, positional};
use crate::lang::ir::{Nuance, Operator};
use crate::lang::vocabulary::{LibraryRole, Position, Relation};

/// Comparisons that one question may take; reordering operands can need many.
const FUEL: u32 = 20_000;

impl<'a> Classifier<'_, 'a> {
    /// Names, and the order of terms and factors, do not matter. When calls were made does not either.
    pub fn same(&mut self, left: V<'a>, right: V<'a>) -> bool {
        self.same_within(left, right, &mut { FUEL })
    }

    fn same_within(&mut self, left: V<'a>, right: V<'a>, fuel: &mut u32) -> bool {
        let (left, right) = (
            self.unclamped(left.peeled()),
            self.unclamped(right.peeled()),
        );
        if left.identity() == right.identity() && !left.is_closure() {
            return true;
        }
        let Some(rest) = fuel.checked_sub(1) else {
            return false;
        };
        *fuel = rest;
        self.same_form(left, right, fuel) || {
            let (left_literal, right_literal) = (self.as_literal(left), self.as_literal(right));
            !(std::ptr::eq(left_literal, left) && std::ptr::eq(right_literal, right))
                && self.same_form(left_literal, right_literal, fuel)
        }
    }

    /// A clamp changes nothing of a value that passes it untouched.
    fn unclamped(&mut self, value: V<'a>) -> V<'a> {
        let Form::Call {
            callee, arguments, ..
        } = value.form
        else {
            return value;
        };
        let vocabulary = self.reader.vocabulary;
        let clamp = callee
            .name()
            .and_then(|name| vocabulary.word(Position::Clamp, name));
        let Some(clamp) = clamp.filter(|_| self.reader.function_of(callee).is_none()) else {
            return value;
        };
        let operands = callee.receiver().into_iter().chain(positional(arguments));
        let numbers: Option<Vec<_>> = operands
            .map(|it| Some((it, self.reader.datum(it).number()?)))
            .collect();
        let passed = match (clamp.relation, numbers.as_deref()) {
            (Some(Relation::Less), Some(&[one, other])) => {
                if other.1 < one.1 {
                    other
                } else {
                    one
                }
            }
            (Some(Relation::Greater), Some(&[one, other])) => {
                if other.1 > one.1 {
                    other
                } else {
                    one
                }
            }
            (Some(Relation::Within), Some(&[one, low, high]))
                if (low.1..=high.1).contains(&one.1) =>
            {
                one
            }
            (None, Some(&[one])) if one.1 >= 0.0 => one,
            _ => return value,
        };
        self.unclamped(passed.0.peeled())
    }

    /// A named constant is the same as its value.
    fn as_literal(&mut self, value: V<'a>) -> V<'a> {
        match value.form {
            Form::Constant { .. } | Form::Member { .. } => Some(self.reader.held(value))
                .filter(|settled| settled.is_scalar())
                .unwrap_or(value),
            _ => value,
        }
    }

    fn same_form(&mut self, left: V<'a>, right: V<'a>, fuel: &mut u32) -> bool {
        match (left.form, right.form) {
            (Form::Null, Form::Null) => true,
            (
                Form::Closure { receiver: one, .. },
                Form::Closure {
                    receiver: other, ..
                },
            ) => left.identity() == right.identity() && self.same_option(one, other, fuel),
            (
                Form::Op(Operator::Add | Operator::Multiply, _),
                Form::Op(Operator::Add | Operator::Multiply | Operator::Divide, _),
            ) => self.same_terms(left, right, fuel),
            (Form::Op(one, these), Form::Op(other, those)) => {
                one == other && self.same_each(these, those, fuel)
            }
            (Form::Claim(one, these), Form::Claim(other, those)) => {
                one == other && self.same_each(these, those, fuel)
            }
            // `(1, 2)` is not `[1, 2]`.
            (Form::List(these), Form::List(those)) => {
                (left.nuance() == Nuance::Tuple) == (right.nuance() == Nuance::Tuple)
                    && self.same_each(these, those, fuel)
            }
            (Form::Item(this), Form::Item(that)) => {
                // A loop within a loop over one list meets every pair of its items.
                let are_nested = std::ptr::eq(this, that)
                    && (left.site.contains(right.site) != right.site.contains(left.site));
                !are_nested && self.same_within(this, that, fuel)
            }

            (Form::Variant(one, this), Form::Variant(other, that)) => {
                one == other && self.same_within(this, that, fuel)
            }
            (
                Form::Record {
                    class: one,
                    entries: these,
                },
                Form::Record {
                    class: other,
                    entries: those,
                },
            ) => {
                these.len() == those.len()
                    && self.same_option(one, other, fuel)
                    && these.iter().zip(those).all(|(this, that)| {
                        self.same_option(this.0, that.0, fuel)
                            && self.same_within(this.1, that.1, fuel)
                    })
            }
            (
                Form::Member {
                    owner: this,
                    name: one,
                    ..
                },
                Form::Member {
                    owner: that,
                    name: other,
                    ..
                },
            ) => one == other && self.same_within(this, that, fuel),
            (
                Form::Index {
                    owner: this,
                    key: one,
                    ..
                },
                Form::Index {
                    owner: that,
                    key: other,
                    ..
                },
            ) => self.same_each(&[this, one], &[that, other], fuel),
            (
                Form::Call {
                    callee: this,
                    arguments: these,
                    role: one,
                    ..
                },
                Form::Call {
                    callee: that,
                    arguments: those,
                    ..
                },
            ) => {
                !self.reader.differ_in_types(left, right)
                    && one != LibraryRole::Environment
                    && self.same_within(this, that, fuel)
                    && self.same_arguments(these, those, fuel)
            }
            _ => left.is_scalar() && right.is_scalar() && fold::equal(left, right) == Some(true),
        }
    }

    fn same_option(&mut self, left: Option<V<'a>>, right: Option<V<'a>>, fuel: &mut u32) -> bool {
        match (left, right) {
            (Some(left), Some(right)) => self.same_within(left, right, fuel),
            _ => left.is_none() && right.is_none(),
        }
    }

    fn same_each(&mut self, these: &[V<'a>], those: &[V<'a>], fuel: &mut u32) -> bool {
        these.len() == those.len()
            && these
                .iter()
                .zip(those)
                .all(|(this, that)| self.same_within(this, that, fuel))
    }

    fn same_arguments(
        &mut self,
        these: &[Argument<'a>],
        those: &[Argument<'a>],
        fuel: &mut u32,
    ) -> bool {
        these.len() == those.len()
            && these.iter().zip(those).all(|(this, that)| {
                this.name == that.name && self.same_within(this.value, that.value, fuel)
            })
    }

    fn same_terms(&mut self, left: V<'a>, right: V<'a>, fuel: &mut u32) -> bool {
        let Form::Op(operator, _) = left.form else {
            return false;
        };
        let (mut these, mut those) = (Vec::new(), Vec::new());
        terms(left, operator, &mut these);
        terms(right, operator, &mut those);
        if let ([this], [that]) = (&these[..], &those[..]) {
            return !std::ptr::eq(*this, left) && self.same_within(this, that, fuel);
        }
        these.len() == those.len()
            && these.into_iter().all(|this| {
                let partner = those
                    .iter()
                    .position(|that| self.same_within(this, that, fuel));
                partner.map(|place| those.swap_remove(place)).is_some()
            })
    }
}

/// The operands of a chain of one operator. A term that an input of zero cancels is left out.
fn terms<'a>(value: V<'a>, operator: Operator, found: &mut Vec<V<'a>>) {
    match value.peeled().form {
        Form::Op(inner, operands) if inner == operator => operands
            .iter()
            .for_each(|operand| terms(operand, operator, found)),
        _ if operator == Operator::Add && is_cancelled(value) => {}
        _ => found.push(value),
    }
}

fn is_cancelled(value: V) -> bool {
    match value.peeled().form {
        Form::Op(Operator::Multiply, factors) => factors
            .iter()
            .any(|factor| factor.number() == Some(0.0) || is_cancelled(factor)),
        Form::Op(Operator::Divide, [top, _]) => top.number() == Some(0.0) || is_cancelled(top),
        _ => false,
    }
}
