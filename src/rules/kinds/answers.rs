//! A test that checks only that there is an answer: did it mean to check which?

use super::Mirror;
use super::witness::{Gap, Quality};
use crate::base::ids::Reason;
use crate::base::naming;
use crate::eval::value::{Form, V};
use crate::lang::ir::{Expr, Kind, Operator, Type, results};
use crate::lang::layout::Side;
use crate::lang::vocabulary::{LibraryRole, Relation, Role};
use crate::model::checks::Assertion;
use crate::model::functions::Flow;

/// What an existence check asks of which value.
#[derive(Clone, Copy)]
pub struct Asked<'a> {
    value: V<'a>,
    quality: Quality,
    /// The check itself shows that the value is text: `!= ""`.
    is_text: bool,
}

/// What it shows that there is an answer at all.
enum Worth {
    /// All that could be asked.
    Enough,
    /// That something can be made, or is not refused. Only a title that states an outcome claims more.
    Something,
    Nothing,
}

impl<'a> Mirror<'_, 'a> {
    /// The existence checks that are about more than the absence of a failure.
    pub(super) fn asked(&self) -> Vec<Asked<'a>> {
        // A title that names a key claims only that the key is there.
        let is_named = |it: &Assertion| {
            it.relation == Relation::HasMember
                && (it.value().and_then(|key| key.text())).is_some_and(|key| self.intent.names(key))
        };
        let assertions = self.assertions(Reason::ExistenceOnly);
        assertions
            .filter(|it| !is_named(it))
            .filter_map(asked)
            .collect()
    }

    pub(super) fn any_answer(&mut self, asked: &[Asked<'a>]) -> Option<Gap<'a>> {
        if self.intent.is_modest() {
            return None;
        }
        let answers = asked
            .iter()
            .filter_map(|it| Some((*it, self.answering_call(it.value)?)));
        let answers: Vec<_> = answers.collect();
        let admits_all =
            |it: &&(Asked, V)| matches!(it.0.quality, Quality::Verdict | Quality::Optional);
        let &(asked, call) = answers.iter().find(admits_all).or(answers.last())?;
        let Asked { value, quality, .. } = asked;
        let Form::Call { callee, .. } = call.form else {
            return None;
        };
        // `created_at` and `updated_at` in a title are no verbs.
        let fields = (answers.iter()).filter(|it| !std::ptr::eq(it.0.value.peeled(), it.1));
        let fields = fields.filter_map(|it| it.0.value.name());
        let intent = self
            .intent
            .without(fields.filter(|it| naming::words(it).count() > 1));
        // In "TLS in store", beside a call of `get_store`, the word is a noun.
        let nouns = self
            .callees()
            .filter(|it| Some(it.1) != call.name())
            .flat_map(|it| naming::words(it.1).skip(1))
            .collect();
        let intent = intent.without_last(nouns);
        // "returns a disposable", with `dispose` checked
        let is_shape = intent.is_about_shape(call.name().unwrap_or_default())
            || quality == Quality::Type
                && !std::ptr::eq(value.peeled(), call)
                && value
                    .name()
                    .is_some_and(|it| self.intent.mentions(it.trim_end_matches('e')) > 0);
        // `TestCreateTracesProcessor` only repeats the function's name.
        let own_name = call.name().filter(|it| naming::words(it).count() > 1);
        let beyond_name = intent.without(own_name.into_iter());
        let meant_more = match self.worth(value, quality, call) {
            Worth::Nothing
                if quality == Quality::Type && beyond_name.is_about_a_returned_type() =>
            {
                false
            }
            Worth::Enough => false,
            Worth::Something => {
                let intent = beyond_name;
                let survives = intent.is_about_survival() && self.may_refuse(callee) == Some(true);
                // Something that was not there before, and is now, has been set or handed on.
                let arrives = !std::ptr::eq(value.peeled(), call)
                    && intent.is_about_arrival()
                    && !self.asks_for_a_type();
                intent.states_an_outcome() && !intent.is_about_presence() && !survives && !arrives
            }
            Worth::Nothing if quality == Quality::Class => {
                intent.promises_an_outcome() && !intent.is_about_shape("")
            }
            Worth::Nothing if is_shape && !intent.states_an_outcome() => false,
            Worth::Nothing if matches!(quality, Quality::Verdict | Quality::Optional) => true,
            Worth::Nothing => {
                !intent.is_about_presence()
                    && !intent.says_what_does_not_happen()
                    && (intent.promises_an_outcome()
                        || self.has_a_due_value(asked, call) && !intent.is_degenerate())
            }
        };
        // Another check may insist on what this one leaves open.
        let is_alone = answers.iter().all(|it| it.0.quality == quality);
        let quality = match quality {
            Quality::Optional if !is_alone => Quality::Type,
            _ => quality,
        };
        meant_more.then(|| Gap::AnyAnswer {
            function: call.name(),
            field: value
                .name()
                .filter(|_| !matches!(value.peeled().form, Form::Call { .. })),
            quality,
        })
    }

    fn worth(&mut self, value: V<'a>, quality: Quality, call: V<'a>) -> Worth {
        let Form::Call {
            callee, arguments, ..
        } = call.form
        else {
            return Worth::Enough;
        };
        let is_field = !std::ptr::eq(value.peeled(), call);
        let is_read = (self.reader.code_of(callee))
            .is_some_and(|it| !it.0.is_abstract() && it.1.side == Side::Implementation);
        let path = &self.test.test.site.module.source.shown;
        match quality {
            Quality::Verdict | Quality::Optional => Worth::Nothing,
            // What a live service answers may have no value to expect.
            Quality::Present | Quality::NotEmpty if naming::is_end_to_end(path) => Worth::Enough,
            Quality::Type | Quality::Class if self.asks_for_a_choice_of_type() => Worth::Enough,
            Quality::NotEmpty if self.intent.is_about_finding() => Worth::Enough,
            Quality::Class => Worth::Nothing,
            Quality::Present if !is_field && self.may_give_nothing(call) => Worth::Enough,
            // What must hold of every item is an invariant, and no stand-in for a value.
            _ if value.any(&mut |it| matches!(it.form, Form::Item(_)))
                && !self.intent.promises_an_outcome() =>
            {
                Worth::Enough
            }
            Quality::NotEmpty if call.name().is_some_and(naming::is_question) => Worth::Enough,
            _ if !is_read => Worth::Something,
            Quality::NotEmpty if is_field && self.intent.is_about_arrival() => Worth::Something,
            Quality::Present
                if self.reader.builds_its_answer(callee)
                    || self.reader.is_getter(callee)
                    || !self.intent.promises_an_outcome() && arguments.is_empty() =>
            {
                Worth::Something
            }
            _ if (is_field || quality != Quality::NotEmpty)
                && call.name().is_some_and(naming::is_factory) =>
            {
                Worth::Something
            }
            // Being there at all may be what the function decides, as with an optional cache.
            Quality::Present if is_field => Worth::Something,
            // `verify(token) != null`, beside a test that `verify` rejects another
            Quality::Present
                if self.review.validators.rejects(callee)
                    && self.may_refuse(callee) != Some(false) =>
            {
                Worth::Something
            }
            _ => Worth::Nothing,
        }
    }

    /// Whether the test is about a call that only computes with its input, or makes a text of it.
    /// With no more in the title, only that is sure to have a value worth expecting: what comes
    /// from a file or a server may only have to be there.
    fn has_a_due_value(&mut self, asked: Asked<'a>, call: V<'a>) -> bool {
        let name = call.name().unwrap_or_default();
        let is_about_it =
            self.intent.mentions(name) > 0 || self.callees().all(|it| !it.0 || it.1 == name);
        // A help text that takes no argument is only meant to be text.
        let is_given_input = match call.form {
            Form::Call { arguments: [], .. } if asked.quality == Quality::Type => false,
            _ => has_input(call),
        };
        is_about_it
            && is_given_input
            && (asked.is_text
                || (self.reader.declared_type(asked.value)).is_some_and(Type::is_text)
                || Flow::of_call(self.reader, call).is_some_and(|mut it| it.variation().is_none()))
    }

    /// Whether a call with arguments has a path that gives null, so that giving anything is a decision.
    fn may_give_nothing(&mut self, call: V<'a>) -> bool {
        let Form::Call {
            callee,
            arguments: [_, ..],
            ..
        } = call.form
        else {
            return false;
        };
        let is_null = |it: &Expr| matches!(it.kind, Kind::Null);
        let is_nothing = |it: &&Expr| match &it.kind {
            Kind::List(parts) => !parts.is_empty() && parts.iter().all(is_null),
            _ => is_null(it),
        };
        (self.reader.code_of(callee)).is_some_and(|it| results(it.0).iter().any(is_nothing))
    }

    fn asks_for_a_type(&self) -> bool {
        (self.assertions(Reason::ExistenceOnly)).any(|it| it.relation == Relation::Type)
    }

    /// Whether the title names the type, or the test expects several.
    fn asks_for_a_choice_of_type(&self) -> bool {
        let checks = self
            .assertions(Reason::ExistenceOnly)
            .filter(|it| it.relation == Relation::Type);
        let types: Vec<_> = checks
            .filter_map(|it| Some((it.subject, it.value()?.name()?)))
            .collect();
        let differs = |one: &(V, &str)| {
            types
                .iter()
                .any(|it| std::ptr::eq(it.0, one.0) && it.1 != one.1)
        };
        types
            .iter()
            .take(16)
            .any(|it| differs(it) || naming::words(it.1).count() > 1 && self.intent.names(it.1))
    }

    /// The call in the test's body whose answer a value is, or is a part of. A new object is none.
    fn answering_call(&mut self, value: V<'a>) -> Option<V<'a>> {
        let value = value.peeled();
        match value.form {
            Form::Call {
                callee,
                arguments,
                role: None,
                ..
            } => {
                // `.unwrap()` or `.text()`, which is not the project's, only converts the answer.
                if self.reader.function_of(callee).is_none()
                    && let Some(inner) = callee.receiver().and_then(|it| self.answering_call(it))
                {
                    return Some(if arguments.is_empty() { inner } else { value });
                }
                // `fill(order)`, and then `order.lines`
                let fills_it = |call: &V<'a>| matches!(call.form, Form::Call { arguments, role: None, .. } if arguments.iter().any(|it| std::ptr::eq(it.value.peeled(), value)));
                if callee.is_class() && self.intent.states_an_outcome() {
                    return self.calls().filter(fills_it).last();
                }
                let is_in_body = self.calls().any(|call| std::ptr::eq(call, value));
                // What a recorder holds after the project has had it is not its maker's answer.
                let is_filled = value.name().is_some_and(naming::is_factory)
                    && self.calls().any(|it| fills_it(&it));
                (is_in_body && !is_filled && !super::makes_an_object(callee)).then_some(value)
            }
            Form::Call {
                role: Some(Role::Library(LibraryRole::Search)),
                ..
            } => None,
            Form::Call { callee, .. } => self.answering_call(callee.receiver()?),
            Form::Member { owner, .. } | Form::Index { owner, .. } | Form::Item(owner) => {
                self.answering_call(owner)
            }
            _ => None,
        }
    }
}

/// Whether a call is given anything, itself or through the making of its object.
fn has_input(call: V) -> bool {
    match call.peeled().form {
        Form::Call {
            callee, arguments, ..
        } => !arguments.is_empty() || callee.receiver().is_some_and(has_input),
        Form::Record { entries, .. } => !entries.is_empty(),
        _ => false,
    }
}

fn asked<'a>(assertion: &Assertion<'a>) -> Option<Asked<'a>> {
    let expected = assertion.value();
    let quality = match assertion.relation {
        Relation::Either => {
            let leaves = assertion.leaves();
            let mut last = leaves.iter().rev().find_map(|it| asked(it))?;
            if leaves.iter().any(|it| it.denies(Relation::Exists)) {
                last.quality = Quality::Optional;
            }
            return Some(last);
        }
        Relation::Fails | Relation::Err => return None,
        Relation::Type if expected.is_some_and(is_boolean) => Quality::Verdict,
        Relation::Type if expected.is_some_and(is_own_class) => Quality::Class,
        Relation::Type => Quality::Type,
        Relation::Within
            if expected.is_some_and(|it| it.any(&mut |it| matches!(it.form, Form::Bool(_)))) =>
        {
            Quality::Verdict
        }
        Relation::Exists | Relation::HasMember => Quality::Present,
        _ if expected.is_some_and(|it| matches!(it.form, Form::Variant(..))) => return None,
        _ => Quality::NotEmpty,
    };
    let value = match assertion.subject.form {
        Form::Op(Operator::Length, [collection]) => collection,
        _ => assertion.subject,
    };
    let is_text = expected.is_some_and(|it| match quality {
        Quality::Type => matches!(it.text().or(it.name()), Some("str" | "string" | "String")),
        _ => it.text().is_some(),
    });
    Some(Asked {
        value,
        quality,
        is_text,
    })
}

fn is_boolean(class: V) -> bool {
    let name = class.text().or(class.name()).unwrap_or_default();
    name.eq_ignore_ascii_case("bool") || name.eq_ignore_ascii_case("boolean")
}

/// `Status` or `httpx.Client`, and not `dict`.
fn is_own_class(class: V) -> bool {
    class.is_class() || class.external_name().is_some_and(|it| it.contains('.'))
}
