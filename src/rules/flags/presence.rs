//! Checks that there is a result, which is vacuous unless being there is the answer.

use super::{Classifier, Judgement, negative};
use crate::base::ids::Reason;
use crate::base::naming;
use crate::eval::value::{Form, V};
use crate::lang::ir::{Answer, Operator};
use crate::lang::vocabulary::{Position, Relation, Role};

impl<'a> Classifier<'_, 'a> {
    pub(super) fn truthiness(&mut self, subject: V<'a>, holds: bool) -> Judgement<'a> {
        if let Some(golden) = self.declared_truth(subject, holds) {
            return golden;
        }
        if let Form::Call {
            role: Some(Role::Every),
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
                    Judgement::independent(false)
                }
                asked => self.claim(asked, true),
            };
        }
        if !holds {
            return Judgement::independent(
                !negative::is_error(subject)
                    && !matches!(subject.form, Form::Op(Operator::Length, _)),
            );
        }
        if self.reader.semantics.conditions_are_boolean
            || is_findings(subject)
            || !self.is_no_boolean(subject)
        {
            return Judgement::independent(negative::is_error(subject));
        }
        self.existence(subject)
    }

    fn is_no_boolean(&mut self, value: V<'a>) -> bool {
        match value.peeled().form {
            Form::Closure { .. }
            | Form::Class { .. }
            | Form::Namespace(_)
            | Form::Instance(_)
            | Form::Op(Operator::Length, _) => true,
            Form::Call {
                role: Some(Role::Object | Role::Collection | Role::Convert),
                ..
            } => true,
            Form::Call { callee, .. } => matches!(
                self.reader.answer_of(callee),
                Answer::Plain | Answer::Object
            ),
            Form::Member { name, .. }
                if self.reader.vocabulary.role(Position::Property, name) == Some(Role::Object) =>
            {
                true
            }
            Form::Constant { .. } => matches!(
                self.reader.held(value).form,
                Form::Text(_) | Form::Number(_) | Form::List(_) | Form::Record { .. }
            ),
            _ => false,
        }
    }

    /// The claim that there is something, whatever it is.
    pub(super) fn existence(&mut self, subject: V<'a>) -> Judgement<'a> {
        let subject = match subject.form {
            // The size of an object that the test has worked on is its state.
            Form::Op(Operator::Length, [object])
                if let Form::Changed(inner) = object.form
                    && let Form::Index { .. } = inner.form =>
            {
                return Judgement::independent(false);
            }
            Form::Op(Operator::Length, [found]) if is_findings(found) => {
                return Judgement::independent(false);
            }
            Form::Op(Operator::Length, [collection]) => collection,
            _ => subject,
        };
        if negative::is_error(subject)
            || is_presence_the_answer(subject)
            || self.may_find_nothing(subject)
            || self.is_set_by_callback(subject.name())
            || self.validators.decides_presence(subject)
        {
            return Judgement::independent(negative::is_error(subject));
        }
        Judgement::weak(Reason::ExistenceOnly, subject.name(), None)
    }

    /// Whether a member is there only if project code has run one of the test's callbacks.
    pub(super) fn is_set_by_callback(&self, name: Option<&str>) -> bool {
        name.is_some_and(|name| self.trace.callback_members.contains(&name))
    }

    /// Whether this is a lookup by the project that could have come back empty-handed.
    pub(super) fn may_find_nothing(&mut self, subject: V<'a>) -> bool {
        match subject.peeled().form {
            Form::Call {
                role: Some(Role::Pure),
                callee,
                ..
            } if let Form::Member { owner, .. } = callee.form => self.may_find_nothing(owner),
            Form::Call {
                callee,
                arguments: arguments @ [_, ..],
                ..
            } if callee.name().is_some_and(naming::is_search) => {
                let names_its_target = arguments.iter().any(|each| each.value.is_scalar());
                names_its_target || !self.reader.always_makes_something(callee)
            }
            _ => false,
        }
    }

    pub(super) fn membership(&mut self, subject: V<'a>) -> Judgement<'a> {
        // A member that project code put on the test's own object is an effect.
        // And a key of the project's own table is a lookup with content.
        match is_filled_by_project(subject)
            || matches!(subject.peeled().form, Form::Constant { .. })
        {
            true => Judgement::independent(false),
            false => Judgement::weak(Reason::ExistenceOnly, subject.name(), None),
        }
    }

    /// The claim that a call does not fail.
    pub(super) fn acceptance(&mut self, subject: V<'a>) -> Judgement<'a> {
        // With no call of the project in it, what must not fail is an outside use of its result.
        if subject.is_search()
            || matches!(subject.form, Form::Unknown)
            || is_filled_by_project(subject)
            || self
                .validators
                .accepts(self.reader, subject, true, self.names)
        {
            return Judgement::independent(false);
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

    pub(super) fn bound(
        &mut self,
        relation: Relation,
        left: V<'a>,
        right: V<'a>,
        holds: bool,
    ) -> Judgement<'a> {
        let is_upwards = matches!(relation, Relation::Greater | Relation::GreaterEqual) == holds;
        let is_strict = matches!(relation, Relation::Greater | Relation::Less) == holds;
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
            _ => Judgement::independent(true),
        }
    }
}

/// Whether being there at all is what the code under test had to achieve.
pub(super) fn is_presence_the_answer(subject: V) -> bool {
    let is_lookup = match subject.peeled().form {
        Form::Call {
            role: Some(Role::Pure),
            callee,
            ..
        } if let Form::Member { owner, .. } = callee.form => is_presence_the_answer(owner),
        Form::Index { key, .. } => key.number().is_none(),
        Form::Op(Operator::BitAnd, _) => true,
        Form::Member { owner, .. } | Form::Item(owner) => owner.is_search(),
        _ => false,
    };
    is_lookup || subject.is_search() || is_filled_by_project(subject)
}

/// Any finding at all is the answer of a function that looks for faults.
fn is_findings(value: V) -> bool {
    match value.peeled().form {
        Form::Call { .. } => value.name().is_some_and(naming::is_detector),
        Form::Member { name, .. } => name.ends_with("matches"),
        _ => false,
    }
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
