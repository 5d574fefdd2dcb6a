//! `dead-check`: a check that can never fail or never runs, beside others that work.

use rustc_hash::FxHashSet;

use super::{Advice, function_of, quoted, role};
use crate::base::ids::Reason;
use crate::base::naming;
use crate::eval::value::{Form, Site, V, address};
use crate::eval::{Check, Fate, Reader};
use crate::lang::ir::{Argument, Expr, Kind, Operator, With};
use crate::lang::vocabulary::{Relation, Role};
use crate::rules::flags::Judgement;
use crate::rules::flags::raise::Judged;
use crate::runners::Test;

pub(super) fn advise<'a>(
    reader: &Reader<'a>,
    test: &Test<'a>,
    judged: &Judged<'_, 'a>,
) -> Option<Advice<'a>> {
    never_failing(test, judged).or_else(|| dead_as_written(reader, test))
}

fn never_failing<'a>(test: &Test<'a>, judged: &Judged<'_, 'a>) -> Option<Advice<'a>> {
    let fault = |(check, judgement): &(&Check, Judgement)| fault(test, check, judgement);
    judged.checks.iter().find_map(fault)?;
    // A check in a table or loop is dead only if it is so for every row.
    let key = |check: &Check| (address(check.site.module), check.site.span);
    let working: FxHashSet<_> = (judged.checks.iter())
        .filter(|each| fault(each).is_none())
        .map(|(check, _)| key(check))
        .collect();
    (judged.checks.iter())
        .filter(|(check, _)| !working.contains(&key(check)))
        .find_map(|each| Some(Advice::on(each.0, fault(each)?)))
}

fn fault(test: &Test, check: &Check, judgement: &Judgement) -> Option<String> {
    // What a helper is given differs from test to test.
    // And a property may end in `true` after its real checks.
    let is_own = test.site.contains(check.site) && !check.site.contains(test.site);
    // A parser, a query or an unread call inside `try` is not meant as a check.
    let is_deliberate = !check.unfollowed
        && !matches!(
            check.claim.form,
            Form::Claim(Relation::Other | Relation::Pass, _)
        );
    // A bare comparison in a callback subscribes to a value, or has its type checked.
    let only_reads = || check.is_in_callback() && !naming::is_assertion(check.site.text());
    // A flag that the evaluator knows may still be there to show that some line was reached.
    let is_evident =
        || !check.claim.is_own() || !check.claim.any(&mut |part| !check.site.contains(part.site));
    let weakness = judgement.weakness?;
    Some(match (check.fate, weakness.reason) {
        (Fate::Inert, _) if check.site.place().is_some() && !only_reads() => INERT.to_owned(),
        (Fate::Swallowed, _) if is_own && is_deliberate => SWALLOWED.to_owned(),
        (Fate::Unreachable, _) if !check.unfollowed => NEVER_REACHED.to_owned(),
        (Fate::Live, Reason::CannotFail) if is_own && is_deliberate && is_evident() => {
            "this check cannot fail".to_owned()
        }
        (Fate::Live, Reason::SelfComparison) if is_own && !is_spelt_two_ways(test, check.claim) => {
            format!(
                "both sides call {} with the same inputs",
                quoted(weakness.subject, "the same function")
            )
        }
        _ => return None,
    })
}

/// `core.f(x) == f(x)` or `f([1]) == f((1,))` shows that two spellings mean the same.
fn is_spelt_two_ways(test: &Test, claim: V) -> bool {
    let Form::Claim(_, [left, right, ..]) = claim.form else {
        return false;
    };
    let sites = [left, right].map(|side| side.peeled().site);
    let [left, right] = sites.map(|site| site.text().chars().filter(|each| !each.is_whitespace()));
    sites.iter().all(|site| test.site.contains(*site)) && left.ne(right)
}

const INERT: &str = "this reads like a check but asserts nothing";
const SWALLOWED: &str = "a handler swallows the failure of this check";
const NEVER_REACHED: &str = "this check is never reached";

/// Checks that the evaluator skips or takes for live, and that the syntax alone shows to be dead.
fn dead_as_written<'a>(reader: &Reader<'a>, test: &Test<'a>) -> Option<Advice<'a>> {
    let mut found = None;
    function_of(test)?.body.any(|part| {
        found = match &part.kind {
            Kind::With(with) => after_failure(reader, with)
                .map(|check| {
                    let message = "this check stands after the expected failure, so it never runs";
                    (check, message)
                })
                .or_else(|| suppressed(reader, &with.context, &with.body)),
            Kind::Discard(inner) => match &inner.kind {
                // `let _ = ...`
                Kind::Op(Operator::Cast, dropped) => {
                    dropped.first().and_then(|call| left_unused(reader, call))
                }
                _ => left_unused(reader, inner),
            },
            Kind::Block(block) => (block.statements.windows(2))
                .find(|pair| leaves(&pair[0]) && asserts(&pair[1]))
                .map(|pair| (&pair[1], NEVER_REACHED)),
            Kind::Branch(branch) => (branch.arms.iter())
                .filter(|(condition, _)| matches!(condition.kind, Kind::Bool(false)))
                .find_map(|(_, body)| statements(body).iter().find(|each| asserts(each)))
                .map(|check| (check, NEVER_REACHED)),
            _ => None,
        };
        found.is_some()
    });
    let (check, message) = found?;
    let span = check.span;
    Some(Advice::at(Site { span, ..test.site }, message))
}

/// The assertion that ends a `with raises(...)` block: were it reached, the test would fail anyway.
fn after_failure<'e>(reader: &Reader, with: &'e With) -> Option<&'e Expr> {
    let (context, expected) = with.context.as_decorator();
    let [earlier @ .., last] = statements(&with.body) else {
        return None;
    };
    let is_call = |part: &Expr| matches!(part.kind, Kind::Call(_));
    let runs_code = |part: &Expr| {
        matches!(&part.kind, Kind::Call(call) if !call.callee.last_name().is_some_and(|name| {
            naming::is_assertion(name) || matches!(name, "str" | "len" | "repr")
        }))
    };
    // Reading a member or an item is a way to raise these.
    let raises_it_itself = expected.first()?.value.any(|class| {
        class.last_name().is_some_and(|name| {
            ["Assertion", "Attribute", "Key", "Index"]
                .iter()
                .any(|kind| name.starts_with(kind))
        })
    });
    let is_dead = asserts(last)
        && role(reader, context.last_name()?) == Some(Role::Aborts)
        && earlier.last().is_some_and(|before| before.any(is_call))
        && !last.any(runs_code)
        && !raises_it_itself;
    is_dead.then_some(last)
}

/// An assertion under `suppress(AssertionError)`.
fn suppressed<'e>(
    reader: &Reader,
    context: &Expr,
    body: &'e Expr,
) -> Option<(&'e Expr, &'static str)> {
    let (callee, classes) = context.as_decorator();
    let is_broad = |class: &Argument| {
        matches!(
            class.value.last_name(),
            Some("AssertionError" | "Exception" | "BaseException")
        )
    };
    let swallows =
        classes.iter().any(is_broad) && role(reader, callee.last_name()?) == Some(Role::Swallows);
    let check = statements(body)
        .iter()
        .find(|each| swallows && asserts(each))?;
    Some((check, SWALLOWED))
}

/// `raises(Error)` outside `with`, or an assertion in a `catch_unwind` whose outcome is dropped.
fn left_unused<'e>(reader: &Reader, call: &'e Expr) -> Option<(&'e Expr, &'static str)> {
    let (callee, arguments) = call.as_decorator();
    let mut in_order = arguments.iter().filter(|each| each.name.is_none());
    let (Some(only), None) = (in_order.next(), in_order.next()) else {
        return None;
    };
    match (role(reader, callee.last_name()?)?, &only.value.kind) {
        (Role::Aborts, Kind::Name(_) | Kind::Member(_)) => Some((call, INERT)),
        (Role::Swallows, Kind::Function(action)) => {
            let check = statements(&action.body).iter().find(|each| asserts(each))?;
            Some((check, SWALLOWED))
        }
        _ => None,
    }
}

fn leaves(statement: &Expr) -> bool {
    match &statement.kind {
        Kind::Discard(inner) => leaves(inner),
        kind => matches!(kind, Kind::Jump | Kind::Return(_) | Kind::Raise(_)),
    }
}

fn statements(body: &Expr) -> &[Expr] {
    match &body.kind {
        Kind::Block(block) => &block.statements,
        _ => std::slice::from_ref(body),
    }
}

fn asserts(statement: &Expr) -> bool {
    match &statement.kind {
        // `assert False` marks a line that must not be reached.
        Kind::Assert(condition) => !matches!(condition.kind, Kind::Bool(_) | Kind::Number(_)),
        Kind::Discard(inner) | Kind::Await(inner) => asserts(inner),
        Kind::Call(call) => {
            call.callee.last_name().is_some_and(naming::is_assertion) || asserts(&call.callee)
        }
        Kind::Member(member) => asserts(&member.0),
        _ => false,
    }
}
