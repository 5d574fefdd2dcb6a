//! Turns an assertion into a check of the trace, and notices statements that only look like one.
//!
//! ```text
//! self.assertNotIn("x", names())      the claim `not Contains(names(), "x")`
//! assertThrows(E.class, () -> f())    the lambda is run, and the claim is `Fails(f(), E)`
//! total(2, 3) == 43                   as a statement: a check whose fate is `Inert`
//! ```

use super::matchers;
use super::words::WordCall;
use crate::eval::value::{Argument, Form, Site, V, named, positional};
use crate::eval::{Evaluator, Fate};
use crate::lang::ir::{ClassKind, Expr, Kind, Operator, TypeKind};
use crate::lang::vocabulary::{CheckRole, Position, Relation};

/// Applies a word that asserts, turned round if `negated`. The first operand is the subject.
pub(super) fn assert<'a>(
    ev: &mut Evaluator<'a>,
    mut call: WordCall<'_, 'a>,
    negated: bool,
) -> V<'a> {
    use Relation::*;
    let (word, arguments, site) = (call.word, call.arguments, call.site);
    let (mut relation, mut negated) = (word.relation(), negated != word.negated);
    if relation == Fails {
        return expect_failure(ev, call, negated);
    }
    let operands = &mut call.operands;
    let is_matcher = operands.len() > positional(arguments).count();
    if word.calls_subject && operands.first().is_some_and(|it| it.is_closure()) {
        operands[0] = ev.call(operands[0], &[], site);
    }
    let is_null = |it: V| matches!(it.form, Form::Null);
    match (relation, &operands[..]) {
        // `assertNotNull(lines)` and `assertTrue(lines != null)` say nothing of what a list holds.
        (Exists, &[subject, ..]) if !negated && ev.is_never_null(subject) => {
            (relation, *operands) = (Type, vec![subject])
        }
        (Truthy, [claim, ..])
            if let Form::Claim(Exists, &[subject]) = claim.form
                && !negated
                && ev.is_never_null(subject)
                && !ev.is_optional(subject) =>
        {
            (relation, *operands) = (Type, vec![subject])
        }
        (Empty, [subject, ..]) if ev.is_optional(subject) => {
            (relation, negated) = (Present, !negated)
        }
        // `assertNotEquals(new Money(1), null)` is a test of `equals`.
        (Equal, &[one, other] | &[other, one])
            if negated && is_null(other) && ev.class_of_made(one).is_some() =>
        {
            (relation, negated) = (Refusal, false)
        }
        // `assert.NotSame(t, recipe, Copy(recipe))` holds of any two values that are no pointers.
        (Identical, [one, ..] | [_, one, ..])
            if word.needs_pointers && gives_no_pointer(ev, one) =>
        {
            return check_inert(ev, site);
        }
        // mockall's `times(..)`
        (CallCount, [_, count]) if matches!(count.site.text(), ".." | "0..") => {
            return check_inert(ev, site);
        }
        // `assert_that(condition)`
        (Matches, [_]) if !ev.semantics.is_statically_typed => relation = Truthy,
        (Matches, _) => return matchers::assert_matcher(ev, negated, operands, site),
        (Snapshot, _) if named(arguments, "inline").is_some() => relation = Other,
        // `renderer.assert_(title="Menu")` is another library's method of that name.
        (Truthy, []) if named_values(arguments).all(|it| it.is_own()) => relation = Other,
        (Equal, [_]) if named_values(arguments).next().is_none() => relation = Truthy,
        _ => {}
    }
    let is_binary = !matches!(relation, Truthy | Exists | True | False | Empty);
    if operands.len() < 1 + usize::from(is_binary) || relation == Called {
        operands.extend(named_values(arguments));
    }
    if matches!(relation, Other | Refusal | Status) {
        escape_functions(ev, operands);
        matchers::assert_refusals(ev, operands);
        // `toBeVisible()` is about its subject alone, but `assertRedirects(..)` may see anything.
        if !is_matcher {
            operands.push(ev.unknown(site));
        } else if ev.trace.has_body_call() {
            operands.push(ev.opaque(site));
        }
    }
    let claim = ev.claim(relation, operands, negated, site);
    ev.worded(claim, arguments, site);
    ev.check(claim, site);
    if let Some(check) = ev.trace.checks.last_mut().filter(|_| word.deferred) {
        check.deferred = true;
    }
    match (relation, operands.first()) {
        (Err, Some(subject)) => ev.failure_of(subject, site),
        (Ok | Exists, Some(subject)) => ev.inside(subject, site),
        (Type, Some(subject)) if word.expected_first => subject,
        _ => ev.unknown(site),
    }
}

fn named_values<'a>(arguments: &[Argument<'a>]) -> impl Iterator<Item = V<'a>> {
    arguments
        .iter()
        .filter_map(|it| it.name.and(Some(it.value)))
}

fn escape_functions<'a>(ev: &mut Evaluator<'a>, operands: &[V<'a>]) {
    for function in operands.iter().filter(|it| it.is_closure()) {
        ev.escape(function);
    }
}

fn gives_no_pointer<'a>(ev: &mut Evaluator<'a>, call: V<'a>) -> bool {
    let is_struct =
        |it: V| matches!(it.form, Form::Class { class, .. } if class.kind == ClassKind::Struct);
    // The type of one of several results is known without its `*`.
    let whole = match call.form {
        Form::Changed(inner) => inner,
        _ => call,
    };
    matches!(whole.form, Form::Call { .. })
        && ev.declared_type(call).is_some_and(|it| match it.kind() {
            TypeKind::Named(_) => it.scalar().is_some() || ev.class_of(call).is_some_and(is_struct),
            kind => matches!(kind, TypeKind::Array(_) | TypeKind::Map(_)),
        })
}

fn expect_failure<'a>(ev: &mut Evaluator<'a>, call: WordCall<'_, 'a>, negated: bool) -> V<'a> {
    let (mut operands, site) = (call.operands, call.site);
    // `assertRaises(Error, parse, "")` passes on what follows the function.
    let (place, passed) = match call.word.subject_second {
        true => {
            let place = (1..operands.len()).find(|&it| !operands[it].is_scalar());
            (place, place.map(|it| operands.split_off(it + 1)))
        }
        false => ((!operands.is_empty()).then_some(0), None),
    };
    let passed: Vec<_> = passed
        .into_iter()
        .flatten()
        .map(Argument::positional)
        .collect();
    let subject = place.map(|it| try_out(ev, operands.remove(it), &passed, site));
    operands.extend(named_values(call.arguments));
    escape_functions(ev, &operands);
    operands.insert(0, subject.unwrap_or(ev.opaque(site)));
    let context = record_failure(ev, &operands, negated, site);
    match subject {
        // `assertDoesNotThrow` gives the result.
        Some(subject) if negated => subject,
        Some(subject) => ev.failure_of(subject, site),
        None => context,
    }
}

/// Gives the context of `with raises(..):`, through which the subject can be named later.
pub(super) fn record_failure<'a>(
    ev: &mut Evaluator<'a>,
    operands: &[V<'a>],
    negated: bool,
    site: Site<'a>,
) -> V<'a> {
    let context = ev.own(Form::ExpectedFailure(ev.trace.checks.len()), site);
    let claim = ev.claim(Relation::Fails, operands, negated, site);
    ev.record_check(claim, ev.control.fate, site);
    context
}

/// What fails when a function is called or a promise is awaited.
pub(super) fn try_out<'a>(
    ev: &mut Evaluator<'a>,
    code: V<'a>,
    passed: &[Argument<'a>],
    site: Site<'a>,
) -> V<'a> {
    use Form::*;
    match code.form {
        Call { .. } | Stubbed { .. } | Unknown if passed.is_empty() => code,
        Failure(attempt) => attempt,
        Closure { .. } | Class { .. } | Member { .. } | Mock(_) | External(_) | Call { .. } => {
            ev.attempt(site, |ev| ev.call(code, passed, site))
        }
        _ => ev.unknown(site),
    }
}

/// Notes a statement that reads like a check and asserts nothing, or the other way round.
pub(super) fn notice_statement<'a>(
    ev: &mut Evaluator<'a>,
    expr: &'a Expr,
    value: V<'a>,
    site: Site<'a>,
) {
    use Operator::*;
    // JMockit's `new Verifications() {{ door.lower(45); }};` checks through its base.
    if let Form::Instance(class) = value.peeled().form
        && ev.semantics.is_statically_typed
        && (ev.lineage(class)).any(|base| ev.external_role(base) == CheckRole::Check)
    {
        ev.check_other(Relation::Other, site);
    }
    let role = |position, name: Option<&str>| ev.vocabulary.role(position, name?);
    let is_inert = match (&expr.kind, value.form) {
        (_, Form::Expectation { matched, .. }) => !matched,
        (Kind::Member(_), Form::Member { owner, .. }) => {
            matches!(owner.form, Form::Expectation { .. })
        }
        // `mailer.assert_called`
        (Kind::Member(_), Form::Mock(_)) => {
            role(Position::Double, expr.last_name()) == CheckRole::ReceiverCheck
        }
        (Kind::Op(operator, _), _) => {
            let compares = matches!(
                operator,
                Equal | NotEqual | Identical | NotIdentical | In | NotIn
            ) || matches!(operator, Less | LessEqual | Greater | GreaterEqual);
            compares && ev.control.attempts.is_empty() && !ev.control.in_callback()
        }
        // `matches!(total, Some(43));`
        (Kind::Call(call), _) if call.macro_input.is_some() => {
            role(Position::Macro, call.callee.last_name()) == CheckRole::Predicate
        }
        // `status().isNotFound();`
        (_, Form::Call { role, .. }) => role == CheckRole::Matcher,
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
