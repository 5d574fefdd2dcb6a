//! `dead-check`: a check that can never fail or never runs, beside others that work.

use rustc_hash::FxHashSet;

use super::{Advice, Row, quoted};
use crate::base::ids::Reason;
use crate::eval::value::{Site, address};
use crate::eval::{Fate, GuardKind};
use crate::lang::ir::{Expr, Kind};
use crate::lang::vocabulary::Relation;
use crate::model::checks::{Assertion, Checks, Dead};
use crate::rules::flags::Judgement;
use crate::rules::kinds::Intent;

pub(super) fn advise<'a>(checks: &Checks<'a>, rows: &[Row<'_, 'a>]) -> Option<Advice<'a>> {
    let test = checks.test.site;
    never_failing(checks, rows).or_else(|| {
        let &(span, cause) = checks.dead_code.first()?;
        Some(Advice::at(Site { span, ..test }, message(cause)))
    })
}

fn never_failing<'a>(test: &Checks<'a>, rows: &[Row<'_, 'a>]) -> Option<Advice<'a>> {
    let checks = || rows.iter().flat_map(|row| row.checks());
    let faults = || checks().map(|(it, judgement)| (it[0].check, fault(test, &it[0], judgement)));
    faults().find_map(|it| it.1)?;
    // A check in a table or loop is dead only if it is so for every row.
    let key = |site: Site| (address(site.module), site.span);
    let working = faults().filter(|it| it.1.is_none());
    let working: FxHashSet<_> = working.map(|it| key(it.0.site)).collect();
    let (check, fault) = faults().find(|it| !working.contains(&key(it.0.site)))?;
    Some(Advice::on(check, fault?))
}

fn fault(checks: &Checks, assertion: &Assertion, judgement: Judgement) -> Option<String> {
    let (test, check, weakness) = (checks.test.site, assertion.check, judgement.weakness?);
    // What a helper is given differs from test to test.
    // And a property may end in `true` after its real checks.
    let is_own = test.contains(check.site) && !check.site.contains(test);
    // A parser, a query or an unread call inside `try` is not meant as a check.
    let is_deliberate = !matches!(
        assertion.relation,
        Relation::Other | Relation::Pass | Relation::Unfollowed
    );
    // A flag that the evaluator knows may still be there to show that some line was reached.
    let is_evident =
        || !check.claim.is_own() || !check.claim.any(&mut |part| !check.site.contains(part.site));
    // `best = -inf` holds only in the first round.
    let may_be_carried = || {
        check.guards.iter().any(|it| it.kind == GuardKind::Loop)
            && (assertion.expected.iter()).any(|it| !check.site.contains(it.site))
    };
    // A thread that dies of a check may leave something undone that the test waits for.
    let is_handled_here = || {
        let holds_it = |it: &Expr| {
            matches!(it.kind, Kind::Try(_) | Kind::With(_)) && it.span.contains(check.site.span)
        };
        let is_last = checks
            .traces()
            .any(|it| it.checks.last().is_some_and(|it| std::ptr::eq(it, check)));
        is_last && !check.fails_if_reached
            || checks.function.is_some_and(|it| it.body.any(holds_it))
    };
    let holds_another = || {
        let mut all = checks.traces().flat_map(|it| &it.checks);
        all.any(|it| {
            it.fate == Fate::Live
                && check.site.contains(it.anchor)
                && it.anchor.span.start > check.site.span.start
        })
    };
    let is_about_equality = || {
        let mut all = checks.runs.iter().flat_map(|it| &it.assertions);
        Intent::of(checks).mentions_agreement() || all.any(|it| it.is_equality() && it.negated)
    };
    match (assertion.dead, weakness.reason) {
        // `expect(posts.should.be.eql(all))` holds a check that works.
        (Some(Dead::Inert), _) if holds_another() => None,
        (Some(cause @ Dead::Inert), _) => is_own.then(|| message(cause).to_owned()),
        (Some(cause @ Dead::Swallowed), _) => {
            (is_own && is_deliberate && is_handled_here()).then(|| message(cause).to_owned())
        }
        (Some(cause @ Dead::Unreachable), _) => {
            (!check.unfollowed).then(|| message(cause).to_owned())
        }
        (_, Reason::CannotFail)
            if is_own
                && is_deliberate
                && !check.fails_if_reached
                && is_evident()
                && !may_be_carried() =>
        {
            Some("this check cannot fail".to_owned())
        }
        (_, Reason::SelfComparison)
            if is_own
                && assertion.relation != Relation::Identical
                && !assertion.is_spelt_two_ways(test)
                && !is_about_equality() =>
        {
            let function = quoted(weakness.subject, "the same function");
            Some(format!("both sides call {function} with the same inputs"))
        }
        _ => None,
    }
}

fn message(cause: Dead) -> &'static str {
    match cause {
        Dead::Inert => "this reads like a check but asserts nothing",
        Dead::Swallowed => "a handler swallows the failure of this check",
        Dead::AfterFailure => "this check stands after the expected failure, so it never runs",
        Dead::Unawaited => "nothing awaits this check, so the test ends without it",
        Dead::Unreachable | Dead::Skipped | Dead::Uncalled | Dead::NoRows => {
            "this check is never reached"
        }
    }
}
