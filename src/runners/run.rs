//! Traces one test as its runner would run it: set-up, fixtures, each row, and teardown.

use super::collect::{Definition, Test};
use super::fixtures::{
    Fixtures, Hooks, fill_parameters, fixture, provide_fixtures, run_hooks, run_shared_hooks,
    shared_fixture,
};
use super::register::Registered;
use super::rows::{decorator_rows, decorators, table_rows};
use super::words::{check_answer, drop_kept_plans, escalate, is_listed};
use super::{demands, gathered, opt_outs, subtests, test_classes};
use crate::base::limits;
use crate::eval::value::{Argument, Form, Frame, V, named};
use crate::eval::{Check, Evaluator, Fate, Phase, Trace};
use crate::lang::ir::{Expr, Function, Receiver};
use crate::lang::layout::Side;
use crate::lang::semantics::TestStyle;
use crate::lang::vocabulary::{Position, Relation, Role};

/// What a table gives to one run: values by parameter name, or in order.
pub(super) type Row<'a> = Vec<Argument<'a>>;

/// One trace for each row of the test. Afterwards the implementation can be read.
pub fn run<'a>(ev: &mut Evaluator<'a>, hooks: &mut Hooks<'a>, test: &Test<'a>) -> Vec<Trace<'a>> {
    ev.test = test.site;
    let mut traces = Vec::new();
    for definition in &test.definitions {
        ev.start(Phase::Setup);
        let rows = match definition {
            Definition::Function {
                function,
                frame,
                class,
            } => decorator_rows(ev, function, frame, *class),
            Definition::Registered(registered) => table_rows(ev, registered.table),
        };
        let incomplete = ev.trace.incomplete || traces.len() + rows.len() > limits::TABLE_ROWS + 1;
        let room = (limits::TABLE_ROWS + 1).saturating_sub(traces.len());
        for (place, row) in rows.iter().enumerate().take(room) {
            // The first run keeps what building the table did, such as calling the project.
            let calls = if place == 0 {
                None
            } else {
                traces
                    .last()
                    .map(|last: &Trace| last.calls.first().copied())
            };
            if let Some(call) = calls {
                ev.start(Phase::Setup);
                ev.trace.calls.extend(
                    call.filter(|call| {
                        call.in_setup && row.iter().any(|cell| !cell.value.is_own())
                    }),
                );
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
    // Set-up waits for servers and gives up on broken tools, which says nothing of the test.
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
    // Such a function is there for the type checker, or is called in a way that was not seen.
    let (calls, checks) = (ev.trace.calls.len(), ev.trace.checks.len());
    std::mem::take(&mut ev.leftovers.uncalled)
        .into_iter()
        .for_each(|function| ev.escape(function));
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
                ev.run_method(ev.changed(object), Role::Finaliser, site);
            }
            _ => {}
        }
    }
    ev.lose_dropped_tasks();
    drop_kept_plans(ev);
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
    run_shared_hooks(ev, Role::Setup, &registered.shared_hooks, context);
    call_hooks(ev, Role::Setup);
    if let (Some(fixtures), Form::Closure { function, .. }) =
        (registered.fixtures, registered.function.form)
    {
        provide_fixtures(ev, fixtures, function, context, 0);
    }
    ev.trace.generated |= registered
        .table
        .is_some_and(|table| matches!(table.form, Form::Pattern(..)));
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
            if ev.trace.generated && registered.table.is_some() {
                check_answer(ev, answer, site);
            }
        }
    }
    ev.phase = Phase::Setup;
    call_hooks(ev, Role::Teardown);
    run_shared_hooks(ev, Role::Teardown, &registered.shared_hooks, context);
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
    for path in ev
        .language
        .fixture_files(&ev.project.layout, &ev.file.source.path)
    {
        fixtures.frames.extend(ev.frame_at(&path));
    }
    let objects = match object.filter(|_| ev.semantics.tests == TestStyle::Methods) {
        Some(object) => {
            fixtures.object = None;
            test_classes::set_up(ev, object)
        }
        None => Vec::new(),
    };
    run_hooks(ev, Role::Setup, &mut fixtures);
    let (layout, path) = (&ev.project.layout, &ev.file.source.path);
    for name in ev.language.used_fixtures(layout, path) {
        shared_fixture(ev, name, &mut fixtures);
    }

    let mut arguments: Row = row
        .iter()
        .filter(|cell| cell.name != Some("expected") || has_parameter(function, "expected"))
        .copied()
        .collect();
    let mut expected_failure = None;
    let provided = fixtures.hooks.marks.get_or_insert_with(|| {
        let mut marks = opt_outs::marks(ev, &ev.file.root);
        marks.retain(|mark| ev.decorator_role(mark) == Some(Role::Provide));
        marks
    });
    for decorator in [&decorators(function, class)[..], provided].concat() {
        let (callee, given) = decorator.as_decorator();
        match ev.decorator_role(decorator) {
            _ if is_listed(&layout.options.test_functions, callee, frame.module) => {}
            Some(Role::Unfollowed) => ev.check_unfollowed(site),
            Some(Role::Generated) => ev.trace.generated = true,
            Some(Role::Check) => expected_failure = Some(ev.eval_arguments(given, frame)),
            Some(Role::Provide) => {
                for name in ev
                    .eval_arguments(given, frame)
                    .iter()
                    .filter_map(|name| name.value.text())
                {
                    fixture(ev, name, &mut fixtures, site);
                }
            }
            Some(Role::Patch) | None if ev.semantics.definitions_run => {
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
    let takes_object =
        usize::from(object.is_some() && function.receiver == Receiver::FirstParameter);
    fill_parameters(
        ev,
        &function.parameters[takes_object.min(function.parameters.len())..],
        &mut arguments,
        &mut fixtures,
        site,
    );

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
    apply_warning_filters(ev, function, class, frame);
    if class.is_some_and(|class| function.is_async && never_awaits(ev, function, class)) {
        ev.control.fate = Fate::Unreachable;
    }
    // `@Test(expected = Test.None.class)` and `expectedExceptions = {}` spell out the default.
    let is_none = |it: &Argument<'a>| {
        matches!(it.value.form, Form::List([])) || ev.external_role(it.value) == Some(Role::Inert)
    };
    if let Some(expected) = expected_failure.filter(|it| !it.iter().any(is_none)) {
        let subject = ev.attempt(site, |ev| ev.enter(test, &arguments, site));
        let operands: Vec<_> = [subject]
            .into_iter()
            .chain(expected.iter().map(|each| each.value))
            .collect();
        ev.check(ev.claim(Relation::Fails, &operands, false, site), site);
    } else {
        let answer = ev.enter(test, &arguments, site);
        match named(row, "expected").filter(|_| !has_parameter(function, "expected")) {
            Some(expected) => ev.check(
                ev.claim(Relation::Equal, &[answer, expected], false, site),
                site,
            ),
            None if ev.trace.generated && function.annotation.is_some() => {
                check_answer(ev, answer, site)
            }
            // A test may fail by the value that it gives.
            None if answer.any(&mut |part| ev.external_role(part) == Some(Role::Fail)) => {
                ev.check_other(Relation::Other, site)
            }
            None => {}
        }
    }
    (ev.phase, ev.control.fate) = (Phase::Setup, Fate::Live);
    run_hooks(ev, Role::Teardown, &mut fixtures);
    test_classes::tear_down(ev, &objects);
    // A harness's `main` that checks nothing itself only starts the tests.
    if ev.trace.checks.is_empty()
        && ev.vocabulary.role(Position::Definition, &function.name) == Some(Role::Launch)
    {
        ev.trace.launches = true;
        ev.check_other(Relation::Other, site);
    }
}

/// Whether a class of tests only calls a coroutine function, and so never runs its body.
fn never_awaits<'a>(ev: &mut Evaluator<'a>, test: &Function, class: V<'a>) -> bool {
    let ancestors = ev.ancestors(class);
    let timing = |name| ev.vocabulary.role(Position::Timing, name);
    let is_plain = |ancestor: &V<'a>| match ancestor.form {
        Form::External(name) => timing(name) == Some(Role::Suite),
        Form::Class { class, .. } => {
            let mut names = class
                .body
                .binds()
                .filter_map(|bind| bind.target.last_name());
            class.decorators.is_empty() && names.all(|name| timing(name) != Some(Role::Run))
        }
        _ => false,
    };
    test.decorators.is_empty()
        && ancestors.iter().any(|it| it.external_name().is_some())
        && ancestors.iter().all(is_plain)
}

fn apply_warning_filters<'a>(
    ev: &mut Evaluator<'a>,
    function: &'a Function,
    class: Option<V<'a>>,
    frame: &'a Frame<'a>,
) {
    for decorator in decorators(function, class) {
        let (callee, given) = decorator.as_decorator();
        let word = ev
            .vocabulary
            .word(Position::Decorator, callee.last_name().unwrap_or_default());
        if let (Some(word), [action, ..]) =
            (word.filter(|word| word.role == Role::Escalates), given)
        {
            let action = ev.eval(&action.value, frame);
            escalate(ev, word, action, ev.test);
        }
    }
}

/// `patch(target)` passes its double to the test; `patch(target, new)` does not.
fn is_injected(callee: &Expr, given: &[crate::lang::ir::Argument]) -> bool {
    let target_length = if callee.last_name() == Some("object") {
        2
    } else {
        1
    };
    given
        .iter()
        .filter(|each| each.name.is_none() || each.name.as_deref() == Some("new"))
        .count()
        <= target_length
}

fn has_parameter(function: &Function, name: &str) -> bool {
    function
        .parameters
        .iter()
        .any(|parameter| parameter.name() == Some(name))
}
