//! Checks that there is a result, which is vacuous unless being there is the answer.

use super::{Classifier, Judgement, negative};
use crate::base::ids::{Ground, Reason};
use crate::eval::value::{Form, V};
use crate::lang::ir::{Operator, Type};
use crate::lang::vocabulary::{LibraryRole, Relation, Role};
use crate::model::checks::Assertion;
use crate::model::functions::Sought;

impl<'a> Classifier<'_, 'a> {
    pub(super) fn truthiness(&mut self, assertion: &Assertion<'a>) -> Judgement<'a> {
        let (subject, holds) = (assertion.subject, !assertion.negated);
        if let Some(golden) = self.declared_truth(subject, holds) {
            return golden;
        }
        if let Form::Call {
            role: Some(Role::Library(LibraryRole::Every)),
            arguments: [each],
            ..
        } = subject.form
            && holds
        {
            return match each_claim(each.value) {
                // In `all(map(is_close, xs, ys))` the question is not written out.
                items
                    if matches!(items.form, Form::Call { .. })
                        && std::ptr::eq(items, each.value) =>
                {
                    Judgement::spared(Ground::Predicate)
                }
                asked => self.all_of(&assertion.inner(self.reader, asked)),
            };
        }
        if !holds {
            return Judgement::spared(Ground::Predicate).negative_if(
                !negative::is_error(subject)
                    && !matches!(subject.form, Form::Op(Operator::Length, _)),
            );
        }
        if self.absence(subject) == LibraryRole::Object
            || self.reader.is_never_run(subject, self.trace)
        {
            return Judgement::weak(Reason::CannotFail, subject.name(), None);
        }
        let ground = match self.reader.is_boolean(subject) {
            Some(true) => Ground::Predicate,
            Some(false) => return self.finding(subject, Sought::Anything),
            None => Ground::UnknownType,
        };
        Judgement::spared(ground).negative_if(negative::is_error(subject))
    }

    /// The claim that a value is not null, or only that it is not undefined.
    pub(super) fn definedness(&mut self, assertion: &Assertion<'a>) -> Judgement<'a> {
        let subject = assertion.subject;
        let is_certain = match self.absence(subject) {
            Some(Role::Library(LibraryRole::Object | LibraryRole::Pure)) => true,
            Some(Role::Library(LibraryRole::Search)) => assertion.admits_null(),
            _ => {
                matches!(subject.form, Form::Call { .. })
                    && self.reader.is_never_run(subject, self.trace)
            }
        };
        match is_certain {
            true => Judgement::weak(Reason::CannotFail, subject.name(), None),
            false => self.existence(subject),
        }
    }

    /// The claim that there is something, whatever it is.
    pub(super) fn existence(&mut self, subject: V<'a>) -> Judgement<'a> {
        self.finding(subject, Sought::One)
    }

    fn finding(&mut self, subject: V<'a>, sought: Sought) -> Judgement<'a> {
        let (subject, sought) = match subject.form {
            // The size of an object that the test has worked on is its state.
            Form::Op(Operator::Length, [object])
                if let Form::Changed(inner) = object.form
                    && let Form::Index { .. } = inner.form =>
            {
                return Judgement::spared(Ground::Presence);
            }
            Form::Op(Operator::Length, [collection]) => (*collection, Sought::Many),
            _ => (subject, sought),
        };
        let is_answer = negative::is_error(subject) && !self.is_in_roll_call(subject)
            || is_presence_the_answer(subject)
            || self.is_set_by_callback(subject.name())
            || self.is_set_by_call(subject)
            || self.decides_presence(subject);
        match is_answer
            .then_some(Ground::Presence)
            .or_else(|| self.may_find_nothing(subject, sought))
        {
            Some(ground) => Judgement::spared(ground).negative_if(negative::is_error(subject)),
            None => Judgement::weak(Reason::ExistenceOnly, subject.name(), None),
        }
    }

    /// Whether a member is one of many of an object that are only asked to be there.
    fn is_in_roll_call(&self, member: V<'a>) -> bool {
        let owner = |it: V<'a>| it.receiver().map(|it| it.identity());
        let is_sibling = |it: &&Assertion<'a>| {
            it.demands(Relation::Exists) && owner(it.subject) == owner(member)
        };
        let first = self.test.runs.iter().take(1).flat_map(|it| &it.assertions);
        owner(member).is_some() && first.filter(is_sibling).nth(3).is_some()
    }

    /// Whether giving something at all is this call's decision: the file also expects nothing from it.
    fn decides_presence(&mut self, subject: V<'a>) -> bool {
        match subject.peeled().form {
            Form::Call { callee, .. } => {
                self.validators.declines(callee) && !self.reader.builds_its_answer(callee)
            }
            Form::Member { owner, name } => {
                // `registry.plugins.auth`, after `registry.add({ name: "auth" })`
                let is_key = |it: V| {
                    matches!(it.form, Form::Record { entries, .. } if entries.iter().any(|it| it.1.text() == Some(name)))
                        || matches!(it.form, Form::Call { arguments, .. } if arguments.iter().any(|it| it.value.text() == Some(name)))
                };
                matches!(owner.peeled().form, Form::Member { .. })
                    && self
                        .trace
                        .calls
                        .iter()
                        .any(|it| !it.in_setup && it.call.any(&mut { is_key }))
                    || self.decides_key(owner, Some(name))
            }
            // One of several results, such as an error beside a value.
            Form::Index { owner, key } if let Some(place) = key.number() => {
                let is_null_there = |result: &V| {
                    matches!(result.form, Form::List(parts)
                    if parts.len() > 1 && parts.get(place as usize).is_some_and(|it| matches!(it.form, Form::Null)))
                };
                self.possible_results_of(owner).iter().any(is_null_there)
            }
            _ => false,
        }
    }

    /// Whether a member is there only if project code has run one of the test's callbacks.
    pub(super) fn is_set_by_callback(&self, name: Option<&str>) -> bool {
        name.is_some_and(|name| self.trace.callback_members.contains(&name))
    }

    pub(super) fn membership(&mut self, subject: V<'a>) -> Judgement<'a> {
        // A member that project code put on the test's own object is an effect.
        // And a key of the project's own table is a lookup with content.
        match is_filled_by_project(subject)
            || matches!(subject.peeled().form, Form::Constant { .. })
        {
            true => Judgement::spared(Ground::Presence),
            false => Judgement::weak(Reason::ExistenceOnly, subject.name(), None),
        }
    }

    /// The claim that a call does not fail.
    pub(super) fn acceptance(&mut self, subject: V<'a>) -> Judgement<'a> {
        // With no call of the project in it, what must not fail is an outside use of its result.
        let is_outside_use = matches!(subject.form, Form::Call { callee, role: Some(Role::Library(LibraryRole::Pure | LibraryRole::Object | LibraryRole::Convert)), arguments: [given, ..], .. }
if callee.external_name().is_some() && given.value.is_foreign());
        if is_outside_use
            || subject.is_search()
            || matches!(subject.form, Form::Unknown)
            || is_filled_by_project(subject)
            || self.validators.accepts(self.reader, subject, true)
        {
            return Judgement::spared(Ground::Acceptance);
        }
        Judgement::weak(Reason::ExistenceOnly, subject.name(), None)
    }

    /// `x != ""` or `len(x) != 0`.
    pub(super) fn non_emptiness(
        &mut self,
        actual: V<'a>,
        expected: V<'a>,
    ) -> Option<Judgement<'a>> {
        let is_empty = match actual.form {
            Form::Op(Operator::Length, _) => expected.number() == Some(0.0),
            _ => matches!(expected.form, Form::Text("") | Form::List([])),
        };
        is_empty.then(|| self.existence(actual))
    }

    pub(super) fn bound(&mut self, relation: Relation, left: V<'a>, right: V<'a>) -> Judgement<'a> {
        let is_upwards = matches!(relation, Relation::Greater | Relation::GreaterEqual);
        let is_strict = matches!(relation, Relation::Greater | Relation::Less);
        let (large, small) = if is_upwards {
            (left, right)
        } else {
            (right, left)
        };
        let least = small
            .number()
            .map(|number| number + f64::from(u8::from(is_strict)));
        match (large.form, least) {
            (Form::Op(Operator::Length, _), Some(..=0.0)) => Judgement::vacuous(Reason::CannotFail),
            (Form::Op(Operator::Length, _), Some(1.0)) => self.existence(large),
            (_, Some(..=0.0))
                if self
                    .reader
                    .declared_type(large)
                    .is_some_and(Type::is_unsigned) =>
            {
                Judgement::weak(Reason::CannotFail, large.name(), None)
            }
            _ => Judgement::spared(Ground::Bound).negative_if(true),
        }
    }
}

/// Whether being there at all is what the code under test had to achieve.
pub(super) fn is_presence_the_answer(subject: V) -> bool {
    let is_lookup = match subject.peeled().form {
        Form::Call {
            role: Some(Role::Library(LibraryRole::Pure)),
            callee,
            ..
        } if let Form::Member { owner, .. } = callee.form => is_presence_the_answer(owner),
        Form::Index { key, .. } => key.number().is_none(),
        Form::Op(Operator::BitAnd, _) => true,
        Form::Member { owner, name } => owner.is_search() || name.ends_with("matches"),
        Form::Item(owner) => owner.is_search(),
        _ => false,
    };
    is_lookup || subject.is_search() || is_filled_by_project(subject)
}

/// A double's record, or a variable or collection of the test that project code has to fill.
fn is_filled_by_project(subject: V) -> bool {
    match subject.peeled().form {
        Form::Mock(_)
        | Form::Either { .. }
        | Form::Op(Operator::Combine, _)
        | Form::List(_)
        | Form::Record { .. }
        | Form::Null => true,
        Form::Unknown => matches!(subject.form, Form::Changed(_)),
        Form::Member { owner, .. } | Form::Index { owner, .. } => matches!(
            owner.peeled().form,
            Form::Mock(_)
                | Form::List(_)
                | Form::Record { class: None, .. }
                | Form::Op(Operator::Combine, _)
        ),
        _ => false,
    }
}

/// What `all(...)` or `every(...)` asks of each item.
fn each_claim(value: V) -> V {
    match value.form {
        Form::Op(Operator::Lazy | Operator::Combine, [.., last]) | Form::List([.., last]) => {
            each_claim(last)
        }
        _ => value,
    }
}
