//! A test that checks only that there is an answer: did it mean to check which?

use super::Mirror;
use super::witness::{Gap, Quality};
use crate::base::ids::Reason;
use crate::eval::value::{Form, V};
use crate::lang::ir::Operator;
use crate::lang::vocabulary::Relation;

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
        let is_named = |claim: V| matches!(claim.form, Form::Claim(Relation::HasMember, [_, key, ..]) if key.text().is_some_and(|it| self.intent.mentions(it) > 1));
        let checks = self
            .checks(Reason::ExistenceOnly)
            .filter(|it| !is_named(it.0.claim));
        checks
            .filter_map(|(check, _)| asked(check.claim, true))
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
        let intent = &self.intent;
        let meant_more = match quality {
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

    /// The call in the test's body whose answer a value is, or is a part of. A new object is none.
    fn answering_call(&mut self, value: V<'a>) -> Option<V<'a>> {
        let value = value.peeled();
        match value.form {
            Form::Call {
                callee, role: None, ..
            } => {
                // A method that is not the project's only converts the answer.
                if self.reader.function_of(callee).is_none()
                    && let Some(inner) = callee.receiver().and_then(|it| self.answering_call(it))
                {
                    return Some(inner);
                }
                let is_in_body = self.calls().any(|call| std::ptr::eq(call, value));
                (is_in_body && !super::makes_an_object(callee)).then_some(value)
            }
            Form::Call { callee, .. } => self.answering_call(callee.receiver()?),
            Form::Member { owner, .. } | Form::Index { owner, .. } | Form::Item(owner) => {
                self.answering_call(owner)
            }
            _ => None,
        }
    }
}

fn asked(claim: V, holds: bool) -> Option<Asked> {
    let (value, quality) = match claim.form {
        Form::Op(Operator::Not, [inner]) => return asked(inner, !holds),
        Form::Op(operator @ (Operator::And | Operator::Or), parts) => {
            let last = parts.iter().rev().find_map(|part| asked(part, holds))?;
            let is_choice = (operator == Operator::Or) == holds;
            match is_choice && parts.iter().any(|part| is_absence(part, holds)) {
                true => (last.value, Quality::Optional),
                false => return Some(last),
            }
        }
        Form::Claim(Relation::Fails | Relation::Err | Relation::Ok, _) => return None,
        Form::Claim(Relation::Type, [value, class]) if is_boolean(class) => {
            (*value, Quality::Verdict)
        }
        Form::Claim(Relation::Type, [value, ..]) => (*value, Quality::Type),
        Form::Claim(Relation::Exists | Relation::HasMember, [value, ..]) => {
            (*value, Quality::Present)
        }
        Form::Claim(_, operands) => {
            let value = *operands.iter().find(|it| !it.is_own())?;
            if matches!(operands, [_, other] | [other, _] if matches!(other.form, Form::Variant(..)))
            {
                return None;
            }
            (value, Quality::NotEmpty)
        }
        _ => (claim, Quality::NotEmpty),
    };
    let value = match value.form {
        Form::Op(Operator::Length, [collection]) => collection,
        _ => value,
    };
    Some(Asked { value, quality })
}

fn is_absence(claim: V, holds: bool) -> bool {
    match claim.form {
        Form::Op(Operator::Not, [inner]) => is_absence(inner, !holds),
        Form::Claim(Relation::Exists, _) => !holds,
        _ => false,
    }
}

fn is_boolean(class: V) -> bool {
    let name = class.text().or(class.name()).unwrap_or_default();
    name.eq_ignore_ascii_case("bool") || name.eq_ignore_ascii_case("boolean")
}
