//! Whether an independent check is a negative case.

use crate::base::naming;
use crate::eval::fold;
use crate::eval::value::{Form, V};
use crate::lang::ir::Operator;
use crate::lang::vocabulary::Relation;
use crate::model::checks::Assertion;

/// Whether a value is an error, or the place where one is reported.
pub fn is_error(value: V) -> bool {
    match value.peeled().form {
        Form::Failure(_) | Form::Variant(Relation::Err, _) => true,
        Form::Op(Operator::Length, [inner]) => is_error(inner),
        Form::Member { owner, name, .. } => naming::is_error(name) || is_error(owner),
        Form::Index { owner, key, .. } => {
            key.text().is_some_and(naming::is_error) || is_error(owner)
        }
        Form::Call {
            role: Some(_),
            callee,
            arguments,
            ..
        } => match callee.form {
            Form::Member { owner, .. } => is_error(owner),
            _ => arguments.first().is_some_and(|first| is_error(first.value)),
        },
        Form::Call {
            callee,
            arguments: [],
            ..
        } => matches!(callee.form, Form::Member { .. }) && is_error(callee),
        _ => false,
    }
}

/// The field that a value is read from, directly or through an accessor. Fields carry conventions,
/// such as `status`; the names of functions and variables decide nothing.
pub fn field_name<'a>(value: V<'a>) -> Option<&'a str> {
    match value.peeled().form {
        Form::Member { .. } | Form::Index { .. } => value.name(),
        Form::Call {
            callee,
            arguments: [],
            ..
        } => field_name(callee),
        _ => None,
    }
}

pub fn is_negative(assertion: &Assertion) -> bool {
    let (subject, holds) = (assertion.subject, !assertion.negated);
    let contains = |whole: V, part: V| match holds {
        true => is_error(whole) || part.text().is_some_and(naming::reports_failure),
        false => !is_error(whole),
    };
    match (assertion.relation, assertion.expected) {
        (Relation::Fails | Relation::Err | Relation::Refusal, _) => holds,
        (Relation::Exists, _) => is_error(subject) == holds,
        (Relation::Equal | Relation::Identical, [other]) => {
            is_refused(subject, other, holds) || is_refused(other, subject, holds)
        }
        (Relation::Contains, [part]) => contains(subject, part),
        (Relation::Within, [whole]) => contains(whole, subject),
        (Relation::Status, statuses) => {
            (statuses.iter().chain([&subject])).any(|it| it.number().is_some_and(is_failing_status))
        }
        (Relation::Variant, [variant]) => {
            !holds || is_error(subject) || variant.name().is_some_and(naming::is_error)
        }
        _ => !holds || is_error(subject),
    }
}

fn is_refused(actual: V, expected: V, holds: bool) -> bool {
    let is_nothing = matches!(
        expected.form,
        Form::Text("") | Form::List([]) | Form::Bool(false)
    ) || expected.number() == Some(0.0);
    if !holds || is_error(actual) {
        return !holds || !is_nothing;
    }
    let name = field_name(actual).unwrap_or_default();
    match (expected.form, fold::number(expected)) {
        (Form::Bool(truth), _) => !truth,
        (Form::Variant(Relation::Err, _), _) => true,
        (Form::Text(text), _) => !actual.is_scalar() && naming::reports_failure(text),
        (_, Some(number)) if naming::is_exit_code(name) => number != 0.0,
        (_, Some(number)) if naming::is_status(name) => is_failing_status(number),
        (_, Some(0.0)) => {
            actual.any(&mut |part| matches!(part.form, Form::Mock(_)))
                && !matches!(actual.form, Form::Call { .. })
        }
        _ => naming::is_status(name) && expected.name().is_some_and(names_failing_status),
    }
}

fn is_failing_status(number: f64) -> bool {
    (400.0..600.0).contains(&number)
}

/// `HTTP_404_NOT_FOUND` or `BAD_REQUEST`.
fn names_failing_status(name: &str) -> bool {
    let has_number = name
        .split('_')
        .any(|part| part.parse().is_ok_and(is_failing_status));
    has_number
        || naming::reports_failure(name)
        || name.starts_with("BAD_")
        || name.starts_with("NOT_")
}
