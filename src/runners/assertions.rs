//! Assertion functions and matchers, and statements that only look like one.

use crate::eval::value::{Argument, Form, Site, V, named, positional};
use crate::eval::{Evaluator, Fate};
use crate::lang::ir::{Expr, Kind, Operator};
use crate::lang::vocabulary::{Position, Relation, Role, Word};

/// Applies a word that asserts. The first operand is the subject.
pub(super) fn assert_word<'a>(
    ev: &mut Evaluator<'a>,
    word: &Word,
    negated: bool,
    mut operands: Vec<V<'a>>,
    arguments: &[Argument<'a>],
    site: Site<'a>,
) -> V<'a> {
    let mut relation = word.relation.unwrap_or(Relation::Other);
    let is_matcher = operands.len() > positional(arguments).count();
    let mut negated = negated != word.negated;
    // An optional value or a collection is never null, and the former is empty when it is absent.
    match relation {
        Relation::Exists if !negated && operands.first().is_some_and(|it| ev.is_never_null(it)) => {
            (relation, operands) = (Relation::Type, operands[..1].to_vec())
        }
        // Comparing a new object with null is a test of its `equals`.
        Relation::Equal
            if negated
                && ev.semantics.has_class_scope
                && matches!(operands[..], [one, other] | [other, one] if matches!(other.form, Form::Null) && ev.class_of_made(one).is_some()) =>
        {
            (relation, negated) = (Relation::Refusal, false)
        }
        Relation::Empty if operands.first().is_some_and(|it| ev.is_optional(it)) => {
            (relation, negated) = (Relation::Present, !negated)
        }
        _ => {}
    }
    match relation {
        Relation::Fails => {
            return expect_failure(ev, word, negated, operands, arguments, site);
        }
        Relation::Matches => return super::matchers::assert_matcher(ev, negated, &operands, site),
        Relation::Snapshot if named(arguments, "inline").is_some() => relation = Relation::Other,
        Relation::Equal
            if operands.len() == 1 && !arguments.iter().any(|argument| argument.name.is_some()) =>
        {
            relation = Relation::Truthy
        }
        _ => {}
    }
    let is_binary = !matches!(
        relation,
        Relation::Truthy | Relation::Exists | Relation::True | Relation::False | Relation::Empty
    );
    if operands.len() < 1 + usize::from(is_binary) || relation == Relation::Called {
        operands.extend(
            arguments
                .iter()
                .filter(|argument| argument.name.is_some())
                .map(|argument| argument.value),
        );
    }
    if matches!(
        relation,
        Relation::Other | Relation::Refusal | Relation::Status
    ) {
        operands
            .iter()
            .filter(|operand| operand.is_closure())
            .for_each(|operand| ev.escape(operand));
        // Only a matcher is known to be about its operands and nothing else.
        if !is_matcher {
            operands.push(ev.unknown(site));
        } else if ev.trace.has_body_call() {
            operands.push(ev.opaque(site));
        }
    }
    let claim = ev.worded(
        ev.claim(relation, &operands, negated, site),
        arguments,
        site,
    );
    ev.check(claim, site);
    match (relation, operands.first()) {
        (Relation::Err, Some(subject)) => ev.failure_of(subject, site),
        (Relation::Ok | Relation::Exists, Some(subject)) => ev.inside(subject, site),
        (Relation::Type, Some(subject)) if word.expected_first => subject,
        _ => ev.unknown(site),
    }
}

fn expect_failure<'a>(
    ev: &mut Evaluator<'a>,
    word: &Word,
    negated: bool,
    mut operands: Vec<V<'a>>,
    arguments: &[Argument<'a>],
    site: Site<'a>,
) -> V<'a> {
    let place = match word.subject_second {
        true => operands
            .iter()
            .skip(1)
            .position(|operand| !operand.is_scalar())
            .map(|place| place + 1),
        false => (!operands.is_empty()).then_some(0),
    };
    let subject = place.map(|place| {
        let passed = if word.subject_second {
            operands.split_off(place + 1)
        } else {
            Vec::new()
        };
        let passed: Vec<_> = passed.into_iter().map(Argument::positional).collect();
        try_out(ev, operands.remove(place), &passed, site)
    });
    operands.extend(
        arguments
            .iter()
            .filter(|argument| argument.name.is_some())
            .map(|argument| argument.value),
    );
    operands
        .iter()
        .filter(|operand| operand.is_closure())
        .for_each(|operand| ev.escape(operand));
    operands.insert(0, subject.unwrap_or(ev.opaque(site)));
    ev.record_check(
        ev.claim(Relation::Fails, &operands, negated, site),
        ev.control.fate,
        site,
    );
    match subject {
        Some(subject) if negated && ev.semantics.has_class_scope => subject,
        Some(subject) => ev.failure_of(subject, site),
        None => ev.own(
            Form::ExpectedFailure(ev.trace.checks.len().saturating_sub(1)),
            site,
        ),
    }
}

/// What fails when a function is called or a promise is awaited.
pub(super) fn try_out<'a>(
    ev: &mut Evaluator<'a>,
    code: V<'a>,
    passed: &[Argument<'a>],
    site: Site<'a>,
) -> V<'a> {
    match code.form {
        Form::Call { .. } | Form::Stubbed { .. } | Form::Unknown if passed.is_empty() => code,
        Form::Failure(attempt) => attempt,
        Form::Closure { .. }
        | Form::Class { .. }
        | Form::Member { .. }
        | Form::Mock(_)
        | Form::External(_)
        | Form::Call { .. } => ev.attempt(site, |ev| ev.call(code, passed, site)),
        _ => ev.unknown(site),
    }
}

/// Notes a statement that reads like a check and asserts nothing.
pub(super) fn notice_inert<'a>(
    ev: &mut Evaluator<'a>,
    expr: &'a Expr,
    value: V<'a>,
    site: Site<'a>,
) {
    let is_inert = match (&expr.kind, value.form) {
        (_, Form::Expectation { matched, .. }) => !matched,
        (Kind::Member(_), Form::Member { owner, .. }) => {
            matches!(owner.form, Form::Expectation { .. })
        }
        (Kind::Member(member), Form::Mock(_)) => {
            ev.vocabulary.role(Position::Double, &member.1) == Some(Role::ReceiverCheck)
        }
        (Kind::Op(operator, _), _) => {
            is_comparison(*operator) && ev.control.attempts.is_empty() && !ev.control.in_callback()
        }
        (Kind::Call(call), _) if call.macro_input.is_some() => {
            ev.vocabulary
                .role(Position::Macro, call.callee.last_name().unwrap_or_default())
                == Some(Role::Predicate)
        }
        _ => false,
    };
    if is_inert {
        check_inert(ev, site);
    }
}

pub(super) fn check_inert<'a>(ev: &mut Evaluator<'a>, site: Site<'a>) {
    ev.record_check(
        ev.claim(Relation::Pass, &[], false, site),
        Fate::Inert,
        site,
    );
}

fn is_comparison(operator: Operator) -> bool {
    use Operator::*;
    matches!(
        operator,
        Equal
            | NotEqual
            | Identical
            | NotIdentical
            | Less
            | LessEqual
            | Greater
            | GreaterEqual
            | In
            | NotIn
    )
}
