//! Chains such as `expect(x).not.toBe(y)`.

use super::assertions::assert_word;
use super::assertions::try_out;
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
    let next = |negated, rejects| Form::Expectation {
        subject,
        negated,
        rejects,
        matched,
    };
    match ev.vocabulary.role(Position::Matcher, name) {
        Some(Role::Negation) => ev.own(next(!negated, rejects), site),
        Some(Role::Rejection) => ev.own(next(negated, true), site),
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
    if ev.vocabulary.role(Position::Matcher, name) == Some(Role::Transparent)
        && !ev.semantics.has_accessors
    {
        return expectation;
    }
    if let Some(word) = ev.vocabulary.word(Position::Matcher, name) {
        if word.role == Role::Inert {
            return expectation;
        }
        super::gathered::notice(ev, word, site);
        if word.role == Role::Convert {
            positional(arguments).for_each(|it| ev.escape(it));
            let part = ev.make(
                Form::Member {
                    owner: subject,
                    name,
                },
                Origin::Project,
                site,
            );
            return ev.expectation(part, site);
        }
    }
    if rejects {
        let operands: Vec<_> = [subject]
            .into_iter()
            .chain(positional(arguments).filter(|_| !negated))
            .collect();
        let promise = if subject.is_closure() {
            try_out(ev, subject, &[], site)
        } else {
            subject
        };
        ev.record_check(
            ev.claim(
                Relation::Fails,
                &[&[promise], &operands[1..]].concat(),
                false,
                site,
            ),
            ev.control.fate,
            site,
        );
        subject = ev.failure_of(promise, site);
    } else {
        let is_partial = ev.vocabulary.role(Position::Change, name) == Some(Role::Partial);
        let expected = positional(arguments).map(|it| if is_partial { part(ev, it) } else { it });
        let operands = [subject].into_iter().chain(expected).collect();
        let other = Word {
            relation: Some(Relation::Other),
            ..Word::new(Role::Check)
        };
        let word = ev
            .vocabulary
            .word(Position::Matcher, name)
            .filter(|word| word.relation.is_some());
        assert_word(
            ev,
            word.unwrap_or(&other),
            negated,
            operands,
            arguments,
            site,
        );
        if let (Some(Relation::HasMember), [key]) = (word.and_then(|word| word.relation), arguments)
        {
            subject = ev.index(subject, key.value, site);
        }
    }
    ev.own(
        Form::Expectation {
            subject,
            negated,
            rejects: false,
            matched: true,
        },
        site,
    )
}

/// An expectation about how some code ends: by its word, it `fails`, may end in an `err`, or runs
/// out of sight. One that is `negated` is given its code by a matcher.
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
    let (negated, matched) = (word.negated, word.relation == Some(Relation::Fails));
    ev.own(
        Form::Expectation {
            subject,
            negated,
            rejects: false,
            matched,
        },
        site,
    )
}

/// `should("not.exist")` asks again until the page agrees, so even presence is an answer.
pub(super) fn spelt_chain<'a>(ev: &mut Evaluator<'a>, operands: &[V<'a>], site: Site<'a>) -> V<'a> {
    let chain = operands.get(1).and_then(|it| it.text()).unwrap_or_default();
    let refuses = chain.split('.').any(|link| {
        (ev.vocabulary.word(Position::Matcher, link))
            .is_some_and(|it| it.role == Role::Negation || it.relation == Some(Relation::Refusal))
    });
    operands.iter().for_each(|operand| ev.escape(operand));
    ev.check_other(
        if refuses {
            Relation::Refusal
        } else {
            Relation::Other
        },
        site,
    );
    ev.unknown(site)
}

/// What a check asks of its subject when only this part has to be there.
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
