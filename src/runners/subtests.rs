//! Tests that another test runs, each on a trace of its own.
//!
//! ```text
//! t.Run("adds the fee", func(t *testing.T) { n = Total(2, 3) })    a test, with its own trace
//! if n != 43 { t.Fail() }                                          `finish` adds this check to it
//! ```

use super::notes::{about_test, step};
use super::register::title_text;
use crate::eval::store::Key;
use crate::eval::value::{Argument, Form, Site, V};
use crate::eval::{Check, Evaluator, Flow, Subtest, Trace};
use crate::lang::vocabulary::{Relation, Role, RunnerRole};

const HAS_SKIPPED_BLOCK: Key = about_test("<skipped block>");

/// A subtest whose title is not written out is a row of the test that runs it.
pub(super) fn subtest<'a>(ev: &mut Evaluator<'a>, operands: &[V<'a>], site: Site<'a>) {
    match *operands {
        [title, body] if title.text().is_some() && site.contains(title.site) => {
            run_subtest(ev, Some(title), ev.trace.skipped, body, None, site)
        }
        [_, body] => {
            let (skipped, named) = (ev.trace.skipped, ev.trace.subtests.len());
            enter_subtest(ev, body, None, site);
            ev.trace.skipped = skipped;
            ev.trace.runs_rows |= ev.trace.subtests.len() == named;
        }
        _ => ev.check_unfollowed(site),
    }
}

fn enter_subtest<'a>(ev: &mut Evaluator<'a>, body: V<'a>, context: Option<&str>, site: Site<'a>) {
    if !body.is_closure() {
        ev.check_unfollowed(site);
    }
    let context = Argument::positional(ev.external(context.unwrap_or("t"), site));
    let answer = ev.enter(body, &[context], site);
    let mut is_failure = |it: V| matches!(it.form, Form::Variant(Relation::Err, _));
    // libtest-mimic fails `Trial::test("total", || Err(..))`.
    if ev.semantics.failures_are_values && answer.any(&mut is_failure) {
        ev.check_other(Relation::Other, site);
    }
}

pub(super) fn run_subtest<'a>(
    ev: &mut Evaluator<'a>,
    title: Option<V<'a>>,
    skipped: bool,
    body: V<'a>,
    context: Option<&str>,
    site: Site<'a>,
) {
    if !std::ptr::eq(site.module, ev.file) {
        return enter_subtest(ev, body, context, site);
    }
    let (checks_before, tick_before) = (ev.trace.checks.len(), ev.tick);
    let inner = Trace {
        calls: ev.trace.calls.clone(),
        reach: ev.trace.reach.as_set_up(ev.trace.calls.len()),
        skipped,
        ..Trace::default()
    };
    let outer = std::mem::replace(&mut ev.trace, inner);
    let test = std::mem::replace(&mut ev.test, site);
    let guards = std::mem::take(&mut ev.control.guards);
    ev.leftovers
        .uncalled
        .pop_if(|last| std::ptr::eq(*last, body));
    let (leftovers, phase) = (std::mem::take(&mut ev.leftovers), ev.phase);
    enter_subtest(ev, body, context, site);
    super::run::finish(ev);
    (ev.leftovers, ev.phase) = (leftovers, phase);
    (ev.control.guards, ev.test) = (guards, test);
    let trace = std::mem::replace(&mut ev.trace, outer);
    ev.trace.calls.clone_from(&trace.calls);
    ev.trace.first_body_call = 0;
    let title = title.filter(|title| site.contains(title.site)).map_or_else(
        || site.module.first_argument(site.span).to_owned(),
        title_text,
    );
    ev.trace.subtests.push(Subtest {
        title,
        site,
        trace,
        checks_before,
        tick_before,
    });
}

/// Opens `with subtests.test():`, in which a skip ends only the block.
pub(super) fn enter_block<'a>(ev: &Evaluator<'a>, callee: V<'a>, site: Site<'a>) -> V<'a> {
    let was_skipped = ev.own(Form::Bool(ev.trace.skipped), site);
    step(
        ev,
        Role::Runner(RunnerRole::Subtest),
        callee,
        &[was_skipped],
        site,
    )
}

pub(super) fn leave<'a>(ev: &mut Evaluator<'a>, was_skipped: V<'a>) {
    if ev.trace.skipped && matches!(was_skipped.form, Form::Bool(false)) {
        // Only a skip before any check marks the trace, so all of these come after it.
        ev.trace.checks.clear();
        (ev.trace.skipped, ev.control.flow) = (false, Flow::Next);
        ev.store.set(HAS_SKIPPED_BLOCK, was_skipped);
    }
}

/// Gives each subtest those checks of its parent that can see what it did.
pub(super) fn finish(ev: &mut Evaluator) {
    let trace = &mut ev.trace;
    trace.skipped |= ev.store.has(HAS_SKIPPED_BLOCK) && trace.checks.is_empty();
    for subtest in trace.subtests.iter_mut().filter(|_| !trace.launches) {
        for (place, check) in trace.checks.iter().enumerate() {
            if !trace.uncalled_checks.contains(&place) {
                share(check, place >= subtest.checks_before, subtest);
            }
        }
    }
}

fn share<'a>(check: &Check<'a>, is_later: bool, subtest: &mut Subtest<'a>) {
    for inner in &mut subtest.trace.subtests {
        share(check, is_later, inner);
    }
    let is_new =
        |part: V| matches!(part.form, Form::Call { tick, .. } if tick > subtest.tick_before);
    let has_called = subtest.trace.calls.last().is_some_and(|it| is_new(it.call));
    let is_state = |part: V| {
        matches!(
            part.form,
            Form::Changed(_) | Form::Mock(_) | Form::Unknown | Form::Claim(_, [])
        )
    };
    let sees_it = match is_later {
        true => check.claim.any(&mut |part| {
            subtest.site.contains(part.site) || has_called && (is_new(part) || is_state(part))
        }),
        // A handler of `httptest.NewServer` or a `store.EXPECT()` is written first and checks later.
        false => {
            has_called
                && (check.is_in_callback()
                    || matches!(check.claim.form, Form::Claim(Relation::Called, [])))
        }
    };
    if sees_it {
        let mut check = check.clone();
        (check.anchor, check.calls_before) = (subtest.site, subtest.trace.calls.len());
        subtest.trace.checks.push(check);
    }
}
