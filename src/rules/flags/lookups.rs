//! Whether finding anything at all is the answer of a call, going by what its code does.

use super::Classifier;
use crate::base::ids::Ground;
use crate::eval::value::{Form, V};
use crate::lang::ir::Answer;
use crate::lang::vocabulary::{LibraryRole, Position, Relation, Role};
use crate::model::functions::{Callee, Flow, Sought};

impl<'a> Classifier<'_, 'a> {
    /// What a library's search gives when it finds nothing.
    pub(super) fn absence(&mut self, value: V<'a>) -> Option<Role> {
        let Form::Call {
            callee, arguments, ..
        } = value.peeled().form
        else {
            return None;
        };
        let role = |name: &str| {
            let word = self.reader.vocabulary.word(Position::Absence, name)?;
            let is_on = |owner: &str| {
                callee
                    .outside_root()
                    .is_some_and(|it| it.starts_with(owner))
            };
            word.alias.as_deref().is_none_or(is_on).then_some(word.role)
        };
        // Some libraries wrap whatever a selector finds, or does not.
        let is_wrapper = value.is_search()
            && arguments.iter().all(|each| each.value.text().is_some())
            && callee.any(&mut |part| {
                part.external_name().is_some_and(|name| {
                    Some(name) != part.name() && role(name) == LibraryRole::Object
                })
            });
        let role = if is_wrapper {
            Role::Library(LibraryRole::Object)
        } else {
            // `glob.glob` gives a list, though a path's `glob` does not.
            let module = callee.receiver().and_then(|it| it.external_name());
            let full = module.zip(callee.name()).map(|it| [it.0, it.1].join("."));
            let full = full.as_deref().or(callee.external_name());
            full.and_then(role).or_else(|| role(callee.name()?))?
        };
        self.reader.function_of(callee).is_none().then_some(role)
    }

    /// Whether a field is there only because an earlier call has set it, as a mark of deletion is.
    pub(super) fn is_set_by_call(&mut self, field: V<'a>) -> bool {
        let Form::Member { owner, name } = field.peeled().form else {
            return false;
        };
        let calls = self
            .trace
            .calls
            .iter()
            .filter(|it| !it.in_setup)
            .map(|it| it.call);
        let mut others = calls.filter(|it| !std::ptr::eq(*it, owner.peeled()));
        let marks = |mut flow: Flow<'_, 'a>| {
            (self.fields_set.get(&mut flow, Flow::fields_set)).contains(&name) && flow.marks(name)
        };
        others.any(|call| Flow::of_call(self.reader, call).is_some_and(marks))
    }

    pub(super) fn decides_key(&mut self, result: V<'a>, key: Option<&str>) -> bool {
        key.is_some_and(|key| {
            Flow::of_call(self.reader, result).is_some_and(|mut it| it.decides_key(key))
        })
    }

    /// Why a call may be a lookup that could have come back empty-handed.
    pub(super) fn may_find_nothing(&mut self, subject: V<'a>, sought: Sought) -> Option<Ground> {
        let Form::Call {
            callee,
            arguments,
            role,
            ..
        } = subject.peeled().form
        else {
            return None;
        };
        if subject.is_search() {
            return Some(Ground::Presence);
        }
        // `find(key).first()` has something only if `find` had.
        let is_behind_call = callee.receiver().is_some_and(|it| {
            matches!(
                it.peeled().form,
                Form::Call {
                    arguments: [_, ..],
                    ..
                }
            )
        });
        if role == LibraryRole::Pure || arguments.is_empty() && is_behind_call {
            return self.may_find_nothing(callee.receiver()?, sought);
        }
        let Some(found @ Callee { function, .. }) = Callee::of(self.reader, callee) else {
            let names_its_target = (arguments.iter())
                .any(|each| each.value.is_scalar() || self.reader.has_implicit_null());
            // `users.find_one({"email": "a@b.c"})`
            let is_condition = |it: V<'a>| {
                matches!(
                    it.peeled().form,
                    Form::Record {
                        entries: [_, ..],
                        class: None
                    }
                ) || it.any(&mut |part| matches!(part.form, Form::Claim(Relation::Equal, _)))
            };
            let is_query = callee.outside_root().is_some_and(|it| it.contains('.'))
                && matches!(arguments, [only] if is_condition(only.value));
            let may_look_up =
                role.is_none() && (is_query || callee.receiver().is_some() && names_its_target);
            return may_look_up.then_some(Ground::UnknownFunction);
        };
        let can_miss = match (sought, function.return_type()) {
            (Sought::One | Sought::Anything, Some(declared)) => self.reader.may_give_null(declared),
            (Sought::One | Sought::Anything, None) => true,
            (Sought::Many, _) => self.reader.answer_of(callee) != Answer::Plain,
        };
        (can_miss && !arguments.is_empty() && Flow::new(self.reader, found).searches(sought))
            .then_some(Ground::Presence)
    }
}
