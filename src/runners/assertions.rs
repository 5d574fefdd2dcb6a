//! Turns an assertion into a check of the trace, and notices statements that only look like one.
//!
//! ```text
//! self.assertNotIn("x", names())      the claim `not Contains(names(), "x")`
//! assertThrows(E.class, () -> f())    the lambda is run, and the claim is `Fails(f(), E)`
//! total(2, 3) == 43                   as a statement: a check whose fate is `Inert`
//! ```

use super::matchers;
use crate::eval::value::{Argument, Form, Site, V, named, positional};
use crate::eval::{Evaluator, Fate};
use crate::lang::ir::{ClassKind, Expr, Kind, Operator, TypeKind};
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
    if let Some(function) = operands
        .first_mut()
        .filter(|it| word.calls_subject && it.is_closure())
    {
        *function = ev.call(function, &[], site);
    }
    // `assertTrue(lines != null)` is `assertNotNull(lines)`.
    if let (Relation::Truthy, Some(&Form::Claim(Relation::Exists, &[subject]))) =
        (relation, operands.first().map(|it| &it.form))
        && ev.is_never_null(subject)
        && !ev.is_optional(subject)
    {
        (relation, operands) = (Relation::Exists, vec![subject]);
    }
    match relation {
        // `assertNotNull(optional)` says nothing of what it holds.
        Relation::Exists if !negated && operands.first().is_some_and(|it| ev.is_never_null(it)) => {
            (relation, operands) = (Relation::Type, operands[..1].to_vec())
        }
        // `assertNotEquals(new Money(1), null)` is a test of `equals`.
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
        // `assert.NotSame(t, recipe, Copy(recipe))` holds of any two values that are no pointers.
        Relation::Identical
            if word.needs_pointers
                && operands.iter().take(2).any(|it| gives_no_pointer(ev, it)) =>
        {
            return check_inert(ev, site);
        }
        // `times(..)`
        Relation::CallCount if operands.last().is_some_and(|it| is_any_count(it)) => {
            return check_inert(ev, site);
        }
        Relation::Fails => return expect_failure(ev, word, negated, operands, arguments, site),
        // `assert_that(condition)`
        Relation::Matches if operands.len() == 1 && !ev.semantics.is_statically_typed => {
            relation = Relation::Truthy
        }
        Relation::Matches => return matchers::assert_matcher(ev, negated, &operands, site),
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
        operands.extend(named_values(arguments));
    }
    if matches!(
        relation,
        Relation::Other | Relation::Refusal | Relation::Status
    ) {
        escape_functions(ev, &operands);
        matchers::assert_refusals(ev, &operands);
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
    if let Some(check) = ev.trace.checks.last_mut().filter(|_| word.deferred) {
        check.deferred = true;
    }
    match (relation, operands.first()) {
        (Relation::Err, Some(subject)) => ev.failure_of(subject, site),
        (Relation::Ok | Relation::Exists, Some(subject)) => ev.inside(subject, site),
        (Relation::Type, Some(subject)) if word.expected_first => subject,
        _ => ev.unknown(site),
    }
}

fn named_values<'a>(arguments: &[Argument<'a>]) -> impl Iterator<Item = V<'a>> {
    arguments
        .iter()
        .filter(|it| it.name.is_some())
        .map(|it| it.value)
}

fn escape_functions<'a>(ev: &mut Evaluator<'a>, operands: &[V<'a>]) {
    operands
        .iter()
        .filter(|it| it.is_closure())
        .for_each(|it| ev.escape(it));
}

fn gives_no_pointer<'a>(ev: &mut Evaluator<'a>, call: V<'a>) -> bool {
    matches!(call.peeled().form, Form::Call { .. })
        && ev.declared_type(call).is_some_and(|declared| match declared.kind() {
            TypeKind::Named(_) if declared.scalar().is_none() => {
                matches!(ev.class_of(call).map(|it| it.form), Some(Form::Class { class, .. }) if class.kind == ClassKind::Struct)
            }
            kind => matches!(kind, TypeKind::Named(_) | TypeKind::Array(_) | TypeKind::Map(_)),
        })
}

fn is_any_count(count: V) -> bool {
    matches!(count.form, Form::Op(Operator::Range, _)) && matches!(count.site.text(), ".." | "0..")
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
    operands.extend(named_values(arguments));
    escape_functions(ev, &operands);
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
        // JMockit's `new Verifications() {{ door.lower(45); }};` checks through its base.
        (Kind::Call(_), _)
            if let Form::Instance(class) = value.peeled().form
                && ev.semantics.is_statically_typed =>
        {
            if ev
                .lineage(class)
                .any(|base| ev.external_role(base) == Some(Role::Check))
            {
                ev.check_other(Relation::Other, site);
            }
            false
        }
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
        // `status().isNotFound();`
        (_, Form::Call { role, .. }) => role == Some(Role::Matcher),
        _ => false,
    };
    if is_inert {
        check_inert(ev, site);
    }
}

pub(super) fn check_inert<'a>(ev: &mut Evaluator<'a>, site: Site<'a>) -> V<'a> {
    let claim = ev.claim(Relation::Pass, &[], false, site);
    ev.record_check(claim, Fate::Inert, site);
    ev.opaque(site)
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
