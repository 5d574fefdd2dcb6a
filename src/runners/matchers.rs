//! Matchers that are values: `Equal(2)` in `Expect(x).To(Equal(2))`.

use super::assertions::assert_word;
use crate::eval::Evaluator;
use crate::eval::value::{Argument, Form, Site, V, positional};
use crate::lang::vocabulary::{Position, Relation, Role, Word};

pub(super) fn matcher<'a>(
    ev: &Evaluator<'a>,
    word: &Word,
    callee: V<'a>,
    arguments: &[Argument<'a>],
    site: Site<'a>,
) -> V<'a> {
    let form = Form::Call {
        callee,
        arguments: ev.slice(arguments),
        tick: 0,
        role: Some(word.role),
    };
    ev.holding(form, site)
}

/// Asserts the matcher that follows the subject, or that stands alone and holds it. One that is not
/// called takes its arguments from the operands after it.
pub(super) fn assert_matcher<'a>(
    ev: &mut Evaluator<'a>,
    mut negated: bool,
    operands: &[V<'a>],
    site: Site<'a>,
) -> V<'a> {
    let place = usize::from(operands.first().is_some_and(|it| parts(ev, it).is_none()));
    let mut current = operands.get(place).copied();
    while let Some((word, own)) = current.and_then(|matcher| parts(ev, matcher)) {
        // `is(matcher)` adds nothing to it, and `not(value)` denies that the subject equals it.
        let inner = own.and_then(|own| positional(own).next());
        match (
            word.role,
            word.relation,
            inner.map(|it| (it, parts(ev, it).is_some())),
        ) {
            (_, Some(Relation::Equal), Some((inner, true))) => {
                current = Some(inner);
                continue;
            }
            (Role::Negation, _, Some((value, false))) if value.is_scalar() && place == 1 => {
                ev.check(
                    ev.claim(Relation::Equal, &[operands[0], value], !negated, site),
                    site,
                );
                return ev.unknown(site);
            }
            _ => {}
        }
        if word.role == Role::Negation {
            (negated, current) = (!negated, inner);
            continue;
        }
        let rest = own.map_or(operands[place + 1..].to_vec(), |own| {
            positional(own).collect()
        });
        // `BeNumerically(">", 2)` names its relation.
        let (word, rest) = match (word.relation, &rest[..]) {
            (None, [sign, rest @ ..]) => {
                let named = sign
                    .text()
                    .and_then(|it| ev.vocabulary.word(Position::Matcher, it));
                (named.unwrap_or(word), rest.to_vec())
            }
            _ => (word, rest),
        };
        return assert_word(
            ev,
            word,
            negated,
            [&operands[..place], &rest].concat(),
            &[],
            site,
        );
    }
    let other = Word {
        relation: Some(Relation::Other),
        ..Word::new(Role::Check)
    };
    assert_word(ev, &other, negated, operands.to_vec(), &[], site)
}

/// A matcher's word, and its arguments if it was called.
fn parts<'a>(
    ev: &Evaluator<'a>,
    value: V<'a>,
) -> Option<(&'static Word, Option<&'a [Argument<'a>]>)> {
    let (name, arguments) = match value.form {
        Form::Call {
            callee, arguments, ..
        } => (callee.external_name()?, Some(arguments)),
        _ => (value.external_name()?, None),
    };
    let word = ev.vocabulary.word(Position::Function, name)?;
    matches!(word.role, Role::Matcher | Role::Negation).then_some((word, arguments))
}
