//! A test that checks only that there is an answer: did it mean to check which?

use super::Mirror;
use super::witness::{Gap, Quality};
use crate::base::ids::Reason;
use crate::base::naming;
use crate::eval::value::{Form, V};
use crate::lang::ir::Operator;
use crate::lang::layout::Side;
use crate::lang::vocabulary::{LibraryRole, Relation, Role};
use crate::model::checks::Assertion;
use crate::model::functions::{Flow, Term};

/// What an existence check asks of which value.
#[derive(Clone, Copy)]
pub struct Asked<'a> {
    value: V<'a>,
    quality: Quality,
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
        let &(Asked { value, quality }, call) =
            answers.iter().find(admits_all).or(answers.last())?;
        let is_arranged = |part: V| part.is_filled() && self.judged.site.contains(part.site);
        let is_given_input = matches!(
            call.form,
            Form::Call {
                arguments: [_, ..],
                ..
            }
        ) || call.any(&mut { is_arranged });
        let Form::Call { callee, .. } = call.form else {
            return None;
        };
        // `verify(token) != null` beside a test that `verify` rejects another; `pem.Decode(result)`.
        let may_be_the_answer = callee.outside_root().is_some()
            || quality == Quality::Present
                && self.review.validators.rejects(callee)
                && self.may_refuse(callee) != Some(false);
        // Being there at all may be what the function decides, as with an optional cache.
        let field = value.name().filter(|_| !std::ptr::eq(value.peeled(), call));
        let may_be_left_out =
            quality == Quality::Present && field.is_some() && !self.always_gives(call, value);
        let is_new_object = field.is_none()
            && call
                .name()
                .and_then(|it| naming::words(it).next())
                .is_some_and(|it| it == "new");
        // `created_at` and `updated_at` in a title are no verbs.
        let fields = answers
            .iter()
            .filter(|it| !std::ptr::eq(it.0.value.peeled(), it.1));
        let fields = fields
            .filter_map(|it| it.0.value.name())
            .filter(|it| naming::words(it).count() > 1);
        let intent = &self.intent.without(fields);
        let is_read = (self.reader.code_of(callee))
            .is_some_and(|it| !it.0.is_abstract() && it.1.side == Side::Implementation);
        let meant_more = match quality {
            // What a live service answers may have no value to expect.
            Quality::Present | Quality::NotEmpty if self.runs_end_to_end() => false,
            Quality::Type | Quality::Class if self.asks_for_a_choice_of_type() => false,
            Quality::Present | Quality::NotEmpty | Quality::Type
                if !is_read && !intent.states_an_outcome() =>
            {
                false
            }
            Quality::NotEmpty if intent.is_about_finding() => false,
            Quality::Type | Quality::Present if may_be_the_answer || is_new_object => {
                intent.states_an_outcome()
            }
            _ if may_be_left_out => intent.states_an_outcome() && !intent.is_about_switching_on(),
            Quality::Class => intent.promises_an_outcome() && !intent.is_about_shape(""),
            _ if intent.is_about_shape(call.name().unwrap_or_default())
                && !intent.states_an_outcome() =>
            {
                false
            }
            Quality::Verdict | Quality::Optional => true,
            _ => intent.promises_an_outcome() || is_given_input && !intent.is_degenerate(),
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

    /// Whether its file or class says so: `ChatIT`, `tests/e2e/`.
    fn runs_end_to_end(&self) -> bool {
        let test = self.test.test;
        let path = std::path::Path::new(&test.site.module.source.shown);
        let is_failsafe = path
            .file_stem()
            .is_some_and(|it| it.to_string_lossy().ends_with("IT"));
        let mut words = (path.to_str().unwrap_or_default()).split(['/', '_', '-', '.']);
        is_failsafe || words.any(|it| matches!(it, "e2e" | "live"))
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

    /// Whether every result of a call has this field, and it is never null.
    fn always_gives(&mut self, call: V<'a>, field: V<'a>) -> bool {
        let owners = std::iter::successors(Some(field.peeled()), |it| match it.form {
            Form::Member { owner, .. } | Form::Index { owner, .. } => Some(owner.peeled()),
            _ => None,
        });
        let fields = owners.take_while(|it| !matches!(it.form, Form::Call { .. }));
        let mut path: Vec<_> = fields.map(|it| it.name().unwrap_or_default()).collect();
        path.reverse();
        Flow::of_call(self.reader, call).is_some_and(|mut flow| {
            flow.part_at(&path).is_some_and(|part| {
                !part.may_be_absent && part.values.iter().all(|&it| *flow.term(it) != Term::Null)
            })
        })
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
                let is_in_body = self.calls().any(|call| std::ptr::eq(call, value));
                (is_in_body && !super::makes_an_object(callee)).then_some(value)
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
        Relation::Exists | Relation::HasMember => Quality::Present,
        _ if expected.is_some_and(|it| matches!(it.form, Form::Variant(..))) => return None,
        _ => Quality::NotEmpty,
    };
    let value = match assertion.subject.form {
        Form::Op(Operator::Length, [collection]) => collection,
        _ => assertion.subject,
    };
    Some(Asked { value, quality })
}

fn is_boolean(class: V) -> bool {
    let name = class.text().or(class.name()).unwrap_or_default();
    name.eq_ignore_ascii_case("bool") || name.eq_ignore_ascii_case("boolean")
}

/// `Status` or `httpx.Client`, and not `dict`.
fn is_own_class(class: V) -> bool {
    class.is_class() || class.external_name().is_some_and(|it| it.contains('.'))
}
