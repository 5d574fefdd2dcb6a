//! Patterns and bounds that every answer meets.

use super::Classifier;
use crate::eval::fold;
use crate::eval::value::{Form, V};
use crate::lang::ir::{Answer, Operator};
use crate::lang::vocabulary::{ChangeRole, LibraryRole, Position, Relation, Role};

impl<'a> Classifier<'_, 'a> {
    pub(super) fn is_met_by_all(&mut self, claim: V<'a>) -> bool {
        match claim.form {
            Form::Claim(Relation::Contains, &[whole, part]) => self.finds_anything(whole, part),
            Form::Claim(Relation::Exists, &[found]) => {
                found.is_search() && self.is_met_by_all(found)
            }
            Form::Claim(relation @ (Relation::Less | Relation::LessEqual), &[small, large])
            | Form::Claim(
                relation @ (Relation::Greater | Relation::GreaterEqual),
                &[large, small],
            ) => {
                let is_loose = matches!(relation, Relation::LessEqual | Relation::GreaterEqual);
                let is_size = matches!(
                    large.form,
                    Form::Call {
                        role: Some(Role::Library(LibraryRole::Absolute)),
                        ..
                    }
                );
                self.infinity(large) == Some(true)
                    || self.infinity(small) == Some(false)
                    || is_size && is_loose && small.number() == Some(0.0)
            }
            Form::Call {
                callee,
                arguments: [first, ..],
                role: Some(Role::Library(LibraryRole::Pure | LibraryRole::Search)),
                ..
            } => {
                let (first, name) = (first.value, callee.external_name().or(callee.name()));
                let word =
                    name.and_then(|name| self.reader.vocabulary.word(Position::Pattern, name));
                match (word, callee.receiver()) {
                    (Some(word), _) if word.takes_pattern => {
                        first.text().is_some_and(fold::finds_always)
                    }
                    (Some(_), Some(owner)) => {
                        is_open_regex(owner) || self.finds_anything(owner, first)
                    }
                    _ => false,
                }
            }
            _ => false,
        }
    }

    /// The empty text is in every text, but not in every collection.
    fn finds_anything(&mut self, whole: V<'a>, part: V<'a>) -> bool {
        is_open_regex(part)
            || part.text() == Some("")
                && match whole.form {
                    Form::Call {
                        callee, role: None, ..
                    } => self.reader.answer_of(callee) != Answer::Object,
                    // A collection may hold the empty text that the test put in.
                    Form::Member { .. } | Form::Index { .. } => !(self.trace.calls.iter())
                        .any(|it| it.call.any(&mut |given| given.text() == Some(""))),

                    _ => false,
                }
    }

    /// Whether an infinite bound is the positive one.
    fn infinity(&mut self, bound: V<'a>) -> Option<bool> {
        let name = match bound.form {
            Form::Op(Operator::Negate, [inner]) => return self.infinity(inner).map(|up| !up),
            Form::Call {
                arguments: [only],
                role: Some(_),
                ..
            } => only.value.text()?,
            Form::Text(text) => text,
            _ => bound.external_name()?,
        };
        let word = self.reader.vocabulary.word(Position::Pattern, name)?;
        (word.role == ChangeRole::Margin).then_some(!word.negated)
    }
}

fn is_open_regex(value: V) -> bool {
    value
        .regex()
        .is_some_and(|pattern| fold::finds_always(&pattern))
}
