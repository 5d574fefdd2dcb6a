//! Traces one test as its runner would run it.
//!
//! ```text
//! @pytest.mark.parametrize("count", [1, 2])    `rows`: two traces, each of which starts afresh
//! def test_total(till, count):                 `fixtures`: `till` and the hooks run in `Phase::Setup`
//!     assert till.total(count) > 37            the body runs in `Phase::Body`; then teardown, and `finish`
//! ```

use super::collect::{Definition, Test};
use super::fixtures::{
    Fixtures, Hooks, fill_parameters, fixture, provide_fixtures, run_hooks, run_shared_hooks,
    shared_fixture,
};
use super::register::Registered;
use super::rows::{decorator_rows, decorators, table_rows};
use super::words::{check_answer, escalate, is_listed, launch};
use super::{demands, gathered, opt_outs, subtests, test_classes};
use crate::base::limits;
use crate::eval::value::{Argument, Form, Frame, V, named, positional};
use crate::eval::{Check, Evaluator, Fate, Phase, Trace};
use crate::lang::ir::{self, Bind, Expr, Function, Receiver};
use crate::lang::layout::Side;
use crate::lang::semantics::TestStyle;
use crate::lang::vocabulary::{
    CheckRole, DoubleRole, LibraryRole, Position, Relation, Role, RunnerRole,
};

/// What a table gives to one run: values by parameter name, or in order.
pub(super) type Row<'a> = Vec<Argument<'a>>;

/// One trace for each row of the test. Afterwards the implementation can be read.
pub fn run<'a>(ev: &mut Evaluator<'a>, hooks: &mut Hooks<'a>, test: &Test<'a>) -> Vec<Trace<'a>> {
    ev.test = test.site;
    let mut traces = Vec::new();
    for definition in &test.definitions {
        ev.start(Phase::Setup);
        let rows = match *definition {
            Definition::Function {
                function,
                frame,
                class,
            } => decorator_rows(ev, function, frame, class),
            Definition::Registered(ref registered) => table_rows(ev, registered.table),
        };
        let incomplete = ev.trace.incomplete || traces.len() + rows.len() > limits::TABLE_ROWS + 1;
        let room = (limits::TABLE_ROWS + 1).saturating_sub(traces.len());
        // The first row keeps all that building the table did. A later one keeps that it called the project.
        let built = ev.trace.calls.first().copied();
        for (place, row) in rows.iter().enumerate().take(room) {
            if place > 0 {
                ev.start(Phase::Setup);
                let has_results = row.iter().any(|cell| !cell.value.is_own());
                ev.trace.calls.extend(built.filter(|_| has_results));
            }
            match definition {
                Definition::Function {
                    function,
                    frame,
                    class,
                } => run_function(ev, hooks, function, frame, *class, row),
                Definition::Registered(registered) => run_registered(ev, registered, row),
            }
            finish(ev);
            ev.trace.incomplete |= incomplete;
            traces.push(std::mem::take(&mut ev.trace));
        }
    }
    ev.start(Phase::Reading);
    traces
}

fn begin_body(ev: &mut Evaluator) {
    ev.phase = Phase::Body;
    // `wait_for(server)` and `if not docker: raise` in set-up say nothing of the test.
    let waits = |check: &Check| {
        (check.fails_if_reached || matches!(check.claim.form, Form::Claim(Relation::Other, _)))
            && !check.unfollowed
            && !check.deferred
            && !check.is_in_callback()
            && !matches!(check.claim.form, Form::Claim(Relation::Refusal, []))
    };
    ev.trace.checks.retain(|check| !waits(check));
}

pub(super) fn finish(ev: &mut Evaluator) {
    let site = ev.test;
    gathered::finish(ev);
    ev.phase = Phase::Setup;
    // A function that nothing called is there for the type checker, or its call was not seen.
    let (calls, checks) = (ev.trace.calls.len(), ev.trace.checks.len());
    for function in std::mem::take(&mut ev.leftovers.uncalled) {
        ev.escape(function);
    }
    ev.trace.calls.truncate(calls);
    ev.trace.uncalled_checks = checks..ev.trace.checks.len();
    let mut seen = Vec::new();
    for object in std::mem::take(&mut ev.leftovers.finalisers) {
        match object.form {
            Form::Closure { .. } => {
                let context = Argument::positional(ev.external("t", site));
                ev.enter(object, &[context], site);
            }
            Form::Instance(class)
            | Form::Record {
                class: Some(class), ..
            } if !seen.contains(&class.identity()) => {
                seen.push(class.identity());
                ev.run_method(ev.changed(object), RunnerRole::Finaliser, site);
            }
            _ => {}
        }
    }
    ev.lose_dropped_tasks();
    gathered::drop_kept_plans(ev);
    demands::finish(ev);
    subtests::finish(ev);
    if ev.budget.is_exhausted() {
        ev.trace.incomplete = true;
        ev.check_unfollowed(site);
    }
}

fn run_registered<'a>(ev: &mut Evaluator<'a>, registered: &Registered<'a>, row: &Row<'a>) {
    let site = ev.test;
    let context = ev.external(registered.context.unwrap_or("t"), site);
    let call_hooks = |ev: &mut Evaluator<'a>, wanted| {
        for (_, hook) in registered.hooks.iter().filter(|(role, _)| *role == wanted) {
            ev.call(hook, &[Argument::positional(context)], site);
        }
    };
    run_shared_hooks(
        ev,
        Role::Runner(RunnerRole::Setup),
        &registered.shared_hooks,
        context,
    );
    call_hooks(ev, Role::Runner(RunnerRole::Setup));
    if let (Some(fixtures), Form::Closure { function, .. }) =
        (registered.fixtures, registered.function.form)
    {
        provide_fixtures(ev, fixtures, function, context, 0);
    }
    let table = registered.table.map(|it| it.form);
    ev.trace.generated |= matches!(table, Some(Form::Pattern(..)));
    let mut arguments = row.clone();
    let place = registered.context.map_or(row.len(), |_| 0);
    arguments.insert(place, Argument::positional(context));
    arguments.extend(registered.extra.iter().copied().map(Argument::positional));
    // node:test passes `done` after the context.
    arguments.push(Argument::positional(context));
    // Any parameter may take a cell of a row that was not read.
    if let Some(unread) = arguments.iter().position(|it| it.spread) {
        arguments.truncate(unread + 1);
    }
    begin_body(ev);
    match ev.side_of(registered.function) {
        Side::Implementation => ev.check_unfollowed(site),
        _ => {
            let answer = ev.enter(registered.function, &arguments, site);
            if ev.trace.generated && table.is_some() {
                check_answer(ev, answer, site);
            }
        }
    }
    ev.phase = Phase::Setup;
    call_hooks(ev, Role::Runner(RunnerRole::Teardown));
    run_shared_hooks(
        ev,
        Role::Runner(RunnerRole::Teardown),
        &registered.shared_hooks,
        context,
    );
}

fn run_function<'a>(
    ev: &mut Evaluator<'a>,
    hooks: &mut Hooks<'a>,
    function: &'a Function,
    frame: &'a Frame<'a>,
    class: Option<V<'a>>,
    row: &Row<'a>,
) {
    let site = ev.test;
    let object = class.map(|class| ev.own(Form::Instance(class), site));
    ev.test_case = object;
    let mut fixtures = Fixtures {
        hooks,
        object,
        frames: frame.chain().collect(),
        open: Vec::new(),
    };
    let (layout, path) = (&ev.project.layout, &ev.file.source.path);
    for path in ev.language.fixture_files(layout, path) {
        fixtures.frames.extend(ev.frame_at(&path));
    }
    let is_method = ev.semantics.tests == TestStyle::Methods;
    let object_of_class = fixtures.object.take_if(|_| is_method);
    let objects = object_of_class.map_or(Vec::new(), |it| test_classes::set_up(ev, it));
    run_hooks(ev, Role::Runner(RunnerRole::Setup), &mut fixtures);
    for name in ev.language.used_fixtures(layout, path) {
        shared_fixture(ev, name, &mut fixtures);
    }

    // `#[test_case(2, 3 => 43)]` names the answer of the test itself.
    let takes_expected = (function.parameters.iter()).any(|it| it.name() == Some("expected"));
    let expected_answer = named(row, "expected").filter(|_| !takes_expected);
    let mut arguments = row.clone();
    arguments.retain(|cell| takes_expected || cell.name != Some("expected"));
    let mut expected_failure = None;
    let provided = fixtures.hooks.marks.get_or_insert_with(|| {
        let mut marks = opt_outs::marks(ev, &ev.file.root);
        marks.retain(|mark| ev.decorator_role(mark) == RunnerRole::Provide);
        marks
    });
    for decorator in [&decorators(function, class)[..], provided].concat() {
        let (callee, given) = decorator.as_decorator();
        match ev.decorator_role(decorator) {
            _ if is_listed(&layout.options.test_functions, callee, frame.module) => {}
            Some(Role::Check(CheckRole::Unfollowed)) => ev.check_unfollowed(site),
            Some(Role::Runner(RunnerRole::Generated)) => ev.trace.generated = true,
            Some(Role::Check(CheckRole::Check)) => {
                expected_failure = Some(ev.eval_arguments(given, frame))
            }
            Some(Role::Runner(RunnerRole::Provide)) => {
                for name in positional(&ev.eval_arguments(given, frame)) {
                    fixture(ev, name.text().unwrap_or_default(), &mut fixtures);
                }
            }
            Some(Role::Double(DoubleRole::Patch)) | None if ev.semantics.definitions_run => {
                let made = ev.eval(decorator, frame);
                let takes_double = matches!(made.form, Form::Mock(_)) && is_injected(callee, given);
                arguments.extend(takes_double.then_some(Argument::positional(made)));
                // A decorator of the tests' own may check what the test does.
                if made.is_closure() && ev.side_of(made) != Side::Implementation {
                    let stand_in = Argument::positional(ev.external("print", site));
                    let wrapper = ev.enter(made, &[stand_in], site);
                    ev.escape(wrapper);
                }
            }
            _ => {}
        }
    }
    let takes_object = object.is_some() && function.receiver == Receiver::FirstParameter;
    fill_parameters(ev, function, takes_object, &mut arguments, &mut fixtures);

    let form = Form::Closure {
        function,
        frame: ev.keep(Frame {
            side: Side::Test,
            ..*ev.frame(frame)
        }),
        receiver: object,
        class,
    };
    let test = ev.own(form, site);
    begin_body(ev);
    for decorator in decorators(function, class) {
        if let (callee, [action, ..]) = decorator.as_decorator()
            && let Some(name) = callee.last_name()
            && let Some(word) = ev.vocabulary.word(Position::Decorator, name)
            && word.role == CheckRole::Escalates
        {
            let action = ev.eval(&action.value, frame);
            escalate(ev, word, action, site);
        }
    }
    if class.is_some_and(|class| function.is_async && never_awaits(ev, function, class)) {
        ev.control.fate = Fate::Unreachable;
    }
    // `@Test(expected = Test.None.class)` and `expectedExceptions = {}` spell out the default.
    let is_none = |it: &Argument<'a>| {
        matches!(it.value.form, Form::List([])) || ev.external_role(it.value) == LibraryRole::Inert
    };
    if let Some(expected) = expected_failure.filter(|it| !it.iter().any(is_none)) {
        let subject = ev.attempt(site, |ev| ev.enter(test, &arguments, site));
        let mut operands = vec![subject];
        operands.extend(expected.iter().map(|each| each.value));
        ev.check(ev.claim(Relation::Fails, &operands, false, site), site);
    } else {
        let answer = ev.enter(test, &arguments, site);
        if let Some(expected) = expected_answer {
            let claim = ev.claim(Relation::Equal, &[answer, expected], false, site);
            ev.check(claim, site);
        } else if ev.trace.generated && function.annotation.is_some() {
            check_answer(ev, answer, site);
        } else if may_be_own_error(answer)
            || answer.any(&mut |part| ev.external_role(part) == CheckRole::Fail)
        {
            // `fn works() -> ExitCode { .. ExitCode::FAILURE }`
            ev.check_other(Relation::Other, site);
        }
    }
    (ev.phase, ev.control.fate) = (Phase::Setup, Fate::Live);
    run_hooks(ev, Role::Runner(RunnerRole::Teardown), &mut fixtures);
    test_classes::tear_down(ev, &objects);
    // A harness's `main` that checks nothing itself only starts the tests.
    if ev.trace.checks.is_empty()
        && ev.vocabulary.role(Position::Definition, &function.name) == RunnerRole::Launch
    {
        launch(ev, site);
    }
}

/// `if problems.is_empty() { return Ok(()) }`, with `Err(..)` as the last expression.
fn may_be_own_error(answer: V) -> bool {
    match answer.form {
        Form::Either { options, .. } => options.iter().any(|it| may_be_own_error(it)),
        form => matches!(form, Form::Variant(Relation::Err, _)),
    }
}

/// A plain `unittest.TestCase` calls an `async def test` and never awaits it, so its body never runs.
fn never_awaits<'a>(ev: &mut Evaluator<'a>, test: &Function, class: V<'a>) -> bool {
    let ancestors = ev.ancestors(class);
    let timing = |name| ev.vocabulary.role(Position::Timing, name);
    let is_plain = |ancestor: &V<'a>| match ancestor.form {
        Form::External(name) => timing(name) == RunnerRole::Suite,
        Form::Class { class, .. } => {
            let runs_tests =
                |it: &'a Bind| it.target.last_name().and_then(timing) == LibraryRole::Run;
            class.decorators.is_empty() && !class.body.binds().any(runs_tests)
        }
        _ => false,
    };
    test.decorators.is_empty()
        && ancestors.iter().any(|it| it.external_name().is_some())
        && ancestors.iter().all(is_plain)
}

/// `patch(target)` passes its double to the test; `patch(target, new)` does not.
fn is_injected(callee: &Expr, given: &[ir::Argument]) -> bool {
    let target_length = 1 + usize::from(callee.last_name() == Some("object"));
    let counts = |it: &&ir::Argument| matches!(it.name.as_deref(), None | Some("new"));
    given.iter().filter(counts).count() <= target_length
}
