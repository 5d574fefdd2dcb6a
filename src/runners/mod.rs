//! Test frameworks: how they declare tests, fixtures, tables, checks and doubles.

mod assertions;
mod collect;
mod demands;
mod doubles;
mod expectations;
mod fixtures;
mod framework;
mod gathered;
mod interactions;
mod isolation;
mod macro_tests;
mod matchers;
mod notes;
mod opt_outs;
mod patches;
mod polling;
mod register;
mod rows;
mod run;
mod stubs;
mod subtests;
mod test_classes;
mod words;

use std::rc::Rc;

pub use collect::{Definition, Test};
pub use opt_outs::asks_environment;

use crate::base::ids::Status;
use crate::base::source::Span;
use crate::eval::{Arenas, Evaluator, Phase, Reader, Trace};
use crate::lang::ir::Module;
use crate::lang::{OptOut, comments};
use crate::project::Project;

/// A test with what each of its rows does.
pub struct Traced<'a> {
    pub test: Test<'a>,
    pub status: Status,
    pub traces: Vec<Trace<'a>>,
}

/// How many tests a file declares.
pub fn count(project: &Project, file: &Module) -> usize {
    let (arenas, frameworks) = (Arenas::default(), Rc::new(framework::Frameworks::default()));
    let mut ev = Evaluator::new(project, file, &arenas, frameworks.clone());
    collect::collect(&mut ev, &frameworks.registry).len()
}

/// Finds the tests of a file and traces each, in source order. The reader then answers questions
/// about the implementation that they call.
pub fn trace<'a>(
    project: &'a Project<'a>,
    file: &'a Module,
    arenas: &'a Arenas,
) -> (Vec<Traced<'a>>, Reader<'a>) {
    let frameworks = Rc::new(framework::Frameworks::default());
    let mut ev = Evaluator::new(project, file, arenas, frameworks.clone());
    let (mut tests, mut hooks) = (Vec::new(), fixtures::Hooks::default());
    let mut opt_outs = opt_outs::OptOuts::new(&ev);
    let collected = collect::collect(&mut ev, &frameworks.registry);
    let is_self_contained = isolation::is_self_contained(&mut ev);
    for mut test in collected {
        test.site.span = comments::without_trailing(file, test.site.span);
        test.body.end = test.site.span.end;
        let overlaps = |error: &Span| {
            error.start <= test.site.span.end
                && test.start <= error.end
                && !error.contains(test.site.span)
        };
        let is_broken = file.errors.iter().any(overlaps);
        let mut traces = if test.never_runs() || is_broken {
            Vec::new()
        } else {
            run::run(&mut ev, &mut hooks, &test)
        };
        if is_self_contained {
            (traces.iter_mut()).for_each(|it| isolation::isolate(&ev, &test, it));
        }
        // Even a test that the settings leave out is traced, to find its subtests.
        ev.start(Phase::Reading);
        let chosen = opt_outs.of(&mut ev, &test);
        test.opt_out = OptOut::strongest([test.opt_out, chosen]);
        // The marks of a test that a macro declares stand in no file.
        if let Some(opt_out) = &mut test.opt_out
            && matches!(test.definitions[..], [Definition::Function { frame, .. }, ..] if !std::ptr::eq(frame.module, file))
        {
            opt_out.span = None;
        }
        add(&ev, &mut tests, test, traces, is_broken);
    }
    tests.sort_by_key(|traced| traced.test.site.span.start);
    (tests, Reader::new(ev))
}

/// Where a test declares others as it runs, those are the tests.
fn add<'a>(
    ev: &Evaluator<'a>,
    tests: &mut Vec<Traced<'a>>,
    mut test: Test<'a>,
    mut traces: Vec<Trace<'a>>,
    is_broken: bool,
) {
    let mut subtests: Vec<_> = traces
        .iter_mut()
        .flat_map(|trace| std::mem::take(&mut trace.subtests))
        .collect();
    if traces
        .iter()
        .any(|trace| trace.launches && trace.checks.len() == 1)
        && subtests.is_empty()
    {
        return;
    }
    let by_traces = opt_outs::of_traces(ev, &traces);
    // A subtest's own trace says whether an outright skip came before it.
    let inherited = by_traces.clone().filter(|it| !it.is_certain);
    let (names, opt_out) = (
        test.names.clone(),
        OptOut::strongest([test.opt_out.clone(), inherited]),
    );
    test.opt_out = OptOut::strongest([test.opt_out, by_traces]);
    if subtests.is_empty() || traces.iter().any(|trace| trace.runs_rows) {
        let status = match (is_broken, test.never_runs()) {
            (true, _) => Status::Unparsed,
            (false, true) => Status::Skipped,
            (false, false) => Status::Scored,
        };
        tests.push(Traced {
            test,
            status,
            traces,
        });
    }
    subtests.sort_by_key(|subtest| subtest.site.span);
    while let Some(last) = subtests.last() {
        let (site, names) = (
            last.site,
            [&names[..], std::slice::from_ref(&last.title)].concat(),
        );
        let rows =
            subtests.split_off(subtests.partition_point(|subtest| subtest.site.span < site.span));
        let body = site.module.after_first_argument(site.span);
        let inner = Test {
            names,
            site,
            start: site.span.start,
            body,
            opt_out: opt_out.clone(),
            definitions: Vec::new(),
        };
        add(
            ev,
            tests,
            inner,
            rows.into_iter().map(|subtest| subtest.trace).collect(),
            false,
        );
    }
}
