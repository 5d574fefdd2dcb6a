//! Chains such as `expect(x).not.toBe(y)`.

use super::machine::Machine;
use super::value::{Argument, Form, Site, V, positional};
use crate::lang::vocabulary::{Position, Relation, Role, Word};

impl<'a> Machine<'a> {
    pub(super) fn expectation(&self, subject: V<'a>, site: Site<'a>) -> V<'a> {
        self.own(
            Form::Expectation {
                subject,
                negated: false,
                rejects: false,
                matched: false,
            },
            site,
        )
    }

    /// A member of an expectation that is read and not called.
    pub(super) fn matcher_property(
        &mut self,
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
        match self.vocabulary.role(Position::Matcher, name) {
            Some(Role::Negation) => self.own(next(!negated, rejects), site),
            Some(Role::Rejection) => self.own(next(negated, true), site),
            Some(Role::Transparent) => expectation,
            Some(Role::PropertyCheck) => self.call_matcher(expectation, name, &[], site),
            // The first half of `have.length.above(2)` or `include.members([1])`.
            Some(Role::Check) => self.own(
                Form::Member {
                    owner: expectation,
                    name,
                },
                site,
            ),
            _ => self.call_matcher(expectation, name, &[], site),
        }
    }

    pub(super) fn call_matcher(
        &mut self,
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
        if rejects {
            let operands: Vec<_> = [subject]
                .into_iter()
                .chain(positional(arguments).filter(|_| !negated))
                .collect();
            let promise = if subject.is_closure() {
                self.try_out(subject, &[], site)
            } else {
                subject
            };
            self.record_check(
                self.claim(
                    Relation::Fails,
                    &[&[promise], &operands[1..]].concat(),
                    false,
                    site,
                ),
                self.fate,
                site,
            );
            subject = self.failure_of(promise, site);
        } else {
            let operands = [subject].into_iter().chain(positional(arguments)).collect();
            let other = Word {
                relation: Some(Relation::Other),
                ..Word::new(Role::Check)
            };
            let word = self
                .vocabulary
                .word(Position::Matcher, name)
                .filter(|word| word.relation.is_some());
            self.assert_word(word.unwrap_or(&other), negated, operands, arguments, site);
            if let (Some(Relation::HasMember), [key]) =
                (word.and_then(|word| word.relation), arguments)
            {
                subject = self.index(subject, key.value, site);
            }
        }
        self.own(
            Form::Expectation {
                subject,
                negated,
                rejects: false,
                matched: true,
            },
            site,
        )
    }
}
