//! Matchers that are values: `Equal(2)` in `Expect(x).To(Equal(2))`.

use super::assertions::assert;
use super::words::WordCall;
use crate::eval::Evaluator;
use crate::eval::value::{Argument, Site, V, positional};
use crate::lang::vocabulary::{CheckRole, Position, Relation, Role, Word};

/// Asserts the matcher that follows the subject, or that stands alone and holds it. One that is not
/// called, as in `Assert(total, qt.Equals, 43)`, takes its arguments from the operands after it.
pub(super) fn assert_matcher<'a>(
    ev: &mut Evaluator<'a>,
    mut negated: bool,
    operands: &[V<'a>],
    site: Site<'a>,
) -> V<'a> {
    let place = usize::from(operands.first().is_some_and(|it| parts(ev, it).is_none()));
    let (subject, mut current) = (&operands[..place], operands.get(place).copied());
    while let Some((word, own)) = current.and_then(|matcher| parts(ev, matcher)) {
        let rest = own.map_or(operands[place + 1..].to_vec(), |own| {
            positional(own).collect()
        });
        let inner = rest.first().copied().filter(|_| own.is_some());
        let wraps = inner.is_some_and(|it| parts(ev, it).is_some());
        let (word, rest) = match (word.role, word.relation) {
            // `not(3)`
            (Role::Check(CheckRole::Negation), _)
                if place == 1 && inner.is_some_and(|it| it.is_scalar()) =>
            {
                negated = !negated;
                (&Word::check(Relation::Equal), &rest[..])
            }
            // `not(matcher)` and `is(matcher)`
            (role, relation)
                if role == CheckRole::Negation || wraps && relation == Some(Relation::Equal) =>
            {
                (negated, current) = (negated != (role == CheckRole::Negation), inner);
                continue;
            }
            (_, Some(Relation::Matches)) if negated || !wraps => break,
            // `allOf(one, other)`
            (_, Some(Relation::Matches)) => {
                for each in rest {
                    assert_matcher(ev, false, &[subject, &[each]].concat(), site);
                }
                return ev.unknown(site);
            }
            // `BeNumerically(">", 2)` names its relation.
            (_, None) if let [sign, rest @ ..] = &rest[..] => {
                let named = sign
                    .text()
                    .and_then(|it| ev.vocabulary.word(Position::Matcher, it));
                (named.unwrap_or(word), rest)
            }
            _ => (word, &rest[..]),
        };
        let operands = [subject, rest].concat();
        return assert(ev, WordCall::new(word, operands, &[], site), negated);
    }
    let (other, operands) = (Word::check(Relation::Other), operands.to_vec());
    assert(ev, WordCall::new(&other, operands, &[], site), negated)
}

/// `andExpect(status().isNotFound())` is a negative case, though its subject is out of sight.
pub(super) fn assert_refusals<'a>(ev: &mut Evaluator<'a>, operands: &[V<'a>]) {
    for &operand in operands {
        if let Some((word, Some(own))) = parts(ev, operand)
            && matches!(word.relation, Some(Relation::Refusal | Relation::Status))
        {
            assert(ev, WordCall::new(word, None, own, operand.site), false);
        }
    }
}

/// A matcher's word, and its arguments if it was called.
fn parts<'a>(
    ev: &Evaluator<'a>,
    value: V<'a>,
) -> Option<(&'static Word, Option<&'a [Argument<'a>]>)> {
    let called = super::notes::held_by(value);
    let name = called.map_or(value, |it| it.1).external_name()?;
    let word = ev.vocabulary.word(Position::Function, name)?;
    matches!(
        word.role,
        Role::Check(CheckRole::Matcher | CheckRole::Negation)
    )
    .then_some((word, called.map(|it| it.2)))
}
