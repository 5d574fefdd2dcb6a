//! Chains of matchers.
//!
//! ```text
//! expect(total(2, 3))    a `Form::Expectation` with that subject, which is inert if it ends here
//!     .not               `matcher_property` turns it round
//!     .toBe(6)           `call_matcher` asserts the word `toBe`, and gives a matched expectation
//! ```

use super::assertions::{assert_word, try_out};
use super::{gathered, polling};
use crate::eval::Evaluator;
use crate::eval::value::{Argument, Form, Origin, Site, V, positional};
use crate::lang::ir::Operator;
use crate::lang::vocabulary::{Position, Relation, Role, Word};

/// A member of an expectation that is read and not called.
pub(super) fn matcher_property<'a>(
    ev: &mut Evaluator<'a>,
    expectation: V<'a>,
    name: &'a str,
    site: Site<'a>,
) -> V<'a> {
    let Form::Expectation {
        subject,
        negated,
        rejects,
        matched,
    } = expectation.form
    else {
        return expectation;
    };
    let next = |subject, negated, rejects| Form::Expectation {
        subject,
        negated,
        rejects,
        matched,
    };
    match ev.vocabulary.role(Position::Matcher, name) {
        Some(Role::Negation) => ev.own(next(subject, !negated, rejects), site),
        Some(Role::Rejection) => ev.own(next(subject, negated, true), site),
        Some(Role::Transparent) => expectation,
        Some(Role::PropertyCheck) => call_matcher(ev, expectation, name, &[], site),
        // A link in `have.length.above(2)` or `include.members([1])`, or a matcher left uncalled.
        Some(Role::Check) => {
            let word = ev.vocabulary.word(Position::Matcher, name);
            let subject = match word.and_then(|word| word.relation) {
                Some(Relation::Length) => ev.op(Operator::Length, &[subject], site),
                _ => subject,
            };
            let matched = false;
            ev.own(
                Form::Expectation {
                    subject,
                    negated,
                    rejects,
                    matched,
                },
                site,
            )
        }
        _ => call_matcher(ev, expectation, name, &[], site),
    }
}

pub(super) fn call_matcher<'a>(
    ev: &mut Evaluator<'a>,
    expectation: V<'a>,
    name: &'a str,
    arguments: &[Argument<'a>],
    site: Site<'a>,
) -> V<'a> {
    let Form::Expectation {
        mut subject,
        negated,
        rejects,
        ..
    } = expectation.form
    else {
        return expectation;
    };
    let word = ev.vocabulary.word(Position::Matcher, name);
    word.into_iter()
        .for_each(|word| gathered::notice(ev, word, site));
    match word.map(|it| it.role) {
        // chai's `.that(..)` or `.all(..)` may be a plugin's matcher, but AssertJ's `.as(..)` is none.
        Some(Role::Transparent) if !ev.semantics.has_accessors => return expectation,
        Some(Role::Inert) => return expectation,
        // `extracting(Line::total)` and `jsonPath("$.total")` only lead to the next subject.
        Some(role @ (Role::Convert | Role::Search)) => {
            positional(arguments).for_each(|it| ev.escape(it));
            let mut part = ev.make(
                Form::Member {
                    owner: subject,
                    name,
                },
                Origin::Project,
                site,
            );
            if role == Role::Search {
                part = ev.holding(ev.word_call(role, part, arguments), site);
            }
            return ev.expectation(part, site);
        }
        _ => subject = polling::start(ev, subject, site),
    }
    if rejects {
        let promise = match subject.is_closure() {
            true => try_out(ev, subject, &[], site),
            false => subject,
        };
        let expected = positional(arguments).filter(|_| !negated);
        let operands: Vec<_> = [promise].into_iter().chain(expected).collect();
        let claim = ev.claim(Relation::Fails, &operands, false, site);
        ev.record_check(claim, ev.control.fate, site);
        subject = ev.failure_of(promise, site);
    } else {
        let is_partial = ev.vocabulary.role(Position::Change, name) == Some(Role::Partial);
        let expected = positional(arguments).map(|it| if is_partial { part(ev, it) } else { it });
        let operands = [subject].into_iter().chain(expected).collect();
        let (word, other) = (
            word.filter(|it| it.relation.is_some()),
            Word::check(Relation::Other),
        );
        assert_word(
            ev,
            word.unwrap_or(&other),
            negated,
            operands,
            arguments,
            site,
        );
        // `have.property("total").that.equals(43)`
        if let (Some(Relation::HasMember), [key]) = (word.and_then(|word| word.relation), arguments)
        {
            subject = ev.index(subject, key.value, site);
        }
    }
    chained(ev, subject, negated, true, site)
}

fn chained<'a>(
    ev: &Evaluator<'a>,
    subject: V<'a>,
    negated: bool,
    matched: bool,
    site: Site<'a>,
) -> V<'a> {
    let rejects = false;
    ev.own(
        Form::Expectation {
            subject,
            negated,
            rejects,
            matched,
        },
        site,
    )
}

/// An expectation about how some code ends: `assertThatThrownBy` says that it `fails`,
/// `assertThatCode` that it may end in an `err`, and `StepVerifier.create` runs it out of sight.
pub(super) fn of_code<'a>(
    ev: &mut Evaluator<'a>,
    word: &Word,
    code: V<'a>,
    site: Site<'a>,
) -> V<'a> {
    let subject = match word.relation {
        Some(Relation::Fails) => assert_word(ev, word, false, vec![code], &[], site),
        Some(Relation::Err) => {
            let attempt = try_out(ev, code, &[], site);
            ev.failure_of(attempt, site)
        }
        _ => {
            ev.escape(code);
            ev.changed(code)
        }
    };
    let matched = word.relation == Some(Relation::Fails);
    chained(ev, subject, word.negated, matched, site)
}

/// `should("not.exist")` asks again until the page agrees, so even presence is an answer.
pub(super) fn spelt_chain<'a>(ev: &mut Evaluator<'a>, operands: &[V<'a>], site: Site<'a>) -> V<'a> {
    let chain = operands.get(1).and_then(|it| it.text()).unwrap_or_default();
    let refuses = chain.split('.').any(|link| {
        (ev.vocabulary.word(Position::Matcher, link))
            .is_some_and(|it| it.role == Role::Negation || it.relation == Some(Relation::Refusal))
    });
    operands.iter().for_each(|operand| ev.escape(operand));
    let relation = if refuses {
        Relation::Refusal
    } else {
        Relation::Other
    };
    ev.check_other(relation, site);
    ev.unknown(site)
}

/// `toMatchObject({})` asks only that the subject exists.
pub(super) fn part<'a>(ev: &Evaluator<'a>, expected: V<'a>) -> V<'a> {
    match expected.form {
        Form::List([])
        | Form::Record {
            class: None,
            entries: [],
        } => ev.own(Form::Pattern(Relation::Exists, false), expected.site),
        _ => expected,
    }
}
