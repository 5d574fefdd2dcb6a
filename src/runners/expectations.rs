//! Chains of matchers.
//!
//! ```text
//! expect(total(2, 3))    `start` gives a `Form::Expectation`, which is inert if the chain ends here
//!     .not               `link` turns it round
//!     .toBe(6)           `link` asserts the word `toBe`, and gives a matched expectation
//! ```

use super::assertions::{assert, record_failure, try_out};
use super::words::WordCall;
use super::{gathered, polling};
use crate::eval::Evaluator;
use crate::eval::value::{Argument, Form, Origin, Site, V, positional};
use crate::lang::ir::Operator;
use crate::lang::vocabulary::{ChangeRole, CheckRole, LibraryRole, Position, Relation, Role, Word};

pub(super) fn start<'a>(ev: &mut Evaluator<'a>, callee: V<'a>, call: WordCall<'_, 'a>) -> V<'a> {
    let (word, site, first) = (call.word, call.site, call.first(ev));
    let subject = match (word.relation, first.form) {
        // `assertThatThrownBy(code)`
        (Some(Relation::Fails), _) => assert(ev, WordCall::new(word, [first], &[], site), false),
        // `assertThatCode(code)`
        (Some(Relation::Err), _) => {
            let attempt = try_out(ev, first, &[], site);
            ev.failure_of(attempt, site)
        }
        // `StepVerifier.create(flux)` runs it out of sight.
        _ if word.relation.is_some() || word.negated => {
            ev.escape(first);
            ev.changed(first)
        }
        // `should()` gives an object whose members check their arguments.
        _ if call.operands.is_empty()
            && callee
                .name()
                .is_some_and(|it| ev.vocabulary.word(Position::Property, it).is_some()) =>
        {
            return callee;
        }
        // `assertThatIOException()` takes its subject from the matcher, and `get("/").then()` from a server.
        _ if call.operands.is_empty() => {
            ev.reach_project();
            ev.unknown(site)
        }
        // `Expect(parse(text))` is about the result, and not the error beside it.
        (_, Form::List([result, .., error])) if matches!(error.form, Form::Failure(_)) => result,
        _ => first,
    };
    let (negated, rejects) = (word.negated, false);
    let matched = word.relation == Some(Relation::Fails);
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

/// The next member of a chain. It has no `arguments` if it is read and not called.
pub(super) fn link<'a>(
    ev: &mut Evaluator<'a>,
    expectation: V<'a>,
    name: &'a str,
    arguments: Option<&[Argument<'a>]>,
    site: Site<'a>,
) -> V<'a> {
    let mut form = expectation.form;
    let Form::Expectation {
        subject,
        negated,
        rejects,
        matched,
    } = &mut form
    else {
        return expectation;
    };
    let word = ev.vocabulary.word(Position::Matcher, name);
    let (role, relation) = (word.map(|it| it.role), word.and_then(|it| it.relation));
    let (is_read, arguments) = (arguments.is_none(), arguments.unwrap_or_default());
    word.inspect(|word| gathered::notice(ev, word, site));
    match role {
        Some(Role::Check(CheckRole::Negation)) if is_read => *negated = !*negated,
        Some(Role::Check(CheckRole::Rejection)) if is_read => *rejects = true,
        // chai's `.that(..)` may be a plugin's matcher, but AssertJ's `.as(..)` is none.
        Some(Role::Library(LibraryRole::Transparent)) if is_read || !ev.semantics.has_accessors => {
        }
        Some(Role::Library(LibraryRole::Inert)) => {}
        // A link in `have.length.above(2)` or `include.members([1])`, or a matcher left uncalled.
        Some(Role::Check(CheckRole::Check)) if is_read => {
            *matched = false;
            if relation == Some(Relation::Length) {
                *subject = ev.op(Operator::Length, &[subject], site);
            }
        }
        // `extracting(Line::total)` and `jsonPath("$.total")` only lead to the next subject.
        Some(role @ Role::Library(LibraryRole::Convert | LibraryRole::Search)) => {
            positional(arguments).for_each(|it| ev.escape(it));
            let owner = *subject;
            let mut part = ev.make(Form::Member { owner, name }, Origin::Project, site);
            if role == LibraryRole::Search {
                part = ev.holding(ev.word_call(role, part, arguments), site);
            }
            return ev.expectation(part, site);
        }
        // `rejects.toThrow("empty")`
        _ if *rejects => {
            if subject.is_closure() {
                *subject = try_out(ev, subject, &[], site);
            }
            let expected = positional(arguments).filter(|_| !*negated);
            let operands: Vec<_> = [*subject].into_iter().chain(expected).collect();
            record_failure(ev, &operands, false, site);
            (*subject, *rejects, *matched) = (ev.failure_of(subject, site), false, true);
        }
        _ => {
            let other = Word::check(Relation::Other);
            let word = word.filter(|_| relation.is_some()).unwrap_or(&other);
            (*subject, *matched) = (polling::start(ev, subject, site), true);
            let mut call = WordCall::new(word, [*subject], arguments, site);
            if ev.vocabulary.role(Position::Change, name) == ChangeRole::Partial {
                (call.operands[1..].iter_mut()).for_each(|it| *it = part(ev, it));
            }
            assert(ev, call, *negated);
            // `have.property("total").that.equals(43)`
            if let (Some(Relation::HasMember), [key]) = (relation, arguments) {
                *subject = ev.index(subject, key.value, site);
            }
        }
    }
    ev.own(form, site)
}

/// `should("not.exist")` asks again until the page agrees, so even presence is an answer.
pub(super) fn spelt_chain<'a>(ev: &mut Evaluator<'a>, call: WordCall<'_, 'a>) -> V<'a> {
    let chain = call.operands.get(1).and_then(|it| it.text());
    let refuses = chain.unwrap_or_default().split('.').any(|link| {
        (ev.vocabulary.word(Position::Matcher, link)).is_some_and(|it| {
            it.role == CheckRole::Negation || it.relation == Some(Relation::Refusal)
        })
    });
    call.operands.iter().for_each(|it| ev.escape(it));
    match refuses {
        true => ev.check_other(Relation::Refusal, call.site),
        false => ev.check_other(Relation::Other, call.site),
    }
    ev.unknown(call.site)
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
