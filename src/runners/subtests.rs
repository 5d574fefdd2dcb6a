//! Tests that another test runs, each on a trace of its own.

use super::register::title_text;
use crate::eval::value::{Argument, Form, Site, V};
use crate::eval::{Evaluator, Subtest, Trace};
use crate::lang::vocabulary::Relation;

/// A subtest whose title is not written out is a row of the test that runs it.
pub(super) fn subtest<'a>(ev: &mut Evaluator<'a>, operands: &[V<'a>], site: Site<'a>) -> V<'a> {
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
    ev.unknown(site)
}

fn enter_subtest<'a>(ev: &mut Evaluator<'a>, body: V<'a>, context: Option<&str>, site: Site<'a>) {
    if !body.is_closure() {
        ev.check_unfollowed(site);
    }
    let context = Argument::positional(ev.external(context.unwrap_or("t"), site));
    let answer = ev.enter(body, &[context], site);
    // A harness fails a test that answers with an error.
    if ev.semantics.builds_by_functions && answer.any(&mut is_failure) {
        ev.check_other(Relation::Other, site);
    }
}

fn is_failure(value: V) -> bool {
    matches!(value.form, Form::Variant(Relation::Err, _))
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
    let inner = Trace {
        calls: ev.trace.calls.clone(),
        skipped,
        ..Trace::default()
    };
    let (outer, test) = (
        std::mem::replace(&mut ev.trace, inner),
        std::mem::replace(&mut ev.test, site),
    );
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
    ev.trace.subtests.push(Subtest { title, site, trace });
}
