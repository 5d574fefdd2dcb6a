//! Fixtures, and the functions that a runner calls before and after a test.
//!
//! For `def test_total(till)`, `fixture` looks for `till` in the test's class, in its file and in each
//! `conftest.py` above it. It enters the nearest once for the test, with its own parameters filled in the
//! same way. What no file provides is the outside name `fixture.till`, which the queries may know.

use super::interactions::declared_double;
use super::run::Row;
use crate::base::limits;
use crate::eval::Evaluator;
use crate::eval::store::Key;
use crate::eval::value::{Argument, Form, Frame, V, address, named};
use crate::lang::ir::{Expr, Function, Gathers, Kind, Namespace, Parameter, Space};
use crate::lang::layout::Side;
use crate::lang::semantics::TestStyle;
use crate::lang::vocabulary::{DoubleRole, Position, Role, RunnerRole};

/// What a runner does unasked, worked out once for a file.
#[derive(Default)]
pub(super) struct Hooks<'a> {
    /// By namespace, the functions that it may call.
    functions: rustc_hash::FxHashMap<usize, Vec<&'a Function>>,
    /// The marks by which the file asks for fixtures.
    pub marks: Option<Vec<&'a Expr>>,
}

/// Where fixtures are looked for, nearest first.
pub(super) struct Fixtures<'h, 'a> {
    pub hooks: &'h mut Hooks<'a>,
    pub object: Option<V<'a>>,
    pub frames: Vec<&'a Frame<'a>>,
    /// Those being evaluated, which a fixture of the same name further out overrides.
    pub open: Vec<usize>,
}

/// Sets on the context each fixture that a function such as `({ till }) => ..` takes out of it.
pub(super) fn provide_fixtures<'a>(
    ev: &mut Evaluator<'a>,
    fixtures: V<'a>,
    function: &'a Function,
    context: V<'a>,
    depth: usize,
) {
    let first = function.parameters.first().filter(|_| depth < 8);
    let Some(Kind::Record(pattern)) = first.map(|it| &it.pattern.kind) else {
        return;
    };
    for key in pattern.entries.iter().filter_map(|(key, _)| key.as_ref()) {
        let Kind::Text(name) = &key.kind else {
            continue;
        };
        let key = context.attribute(name);
        let Some(mut value) = fixtures.entry(name).filter(|_| !ev.store.is_fresh(key)) else {
            continue;
        };
        // `till: [function, { auto: true }]`
        if let Form::List([first, _]) = value.form {
            value = first;
        }
        if let Form::Closure { function, .. } = value.form {
            provide_fixtures(ev, fixtures, function, context, depth + 1);
            let arguments = [context, ev.external("t.use", ev.test)];
            value = ev.enter(value, &arguments.map(Argument::positional), ev.test);
            if let Form::Op(_, [provided]) = value.form {
                value = provided;
            }
        }
        ev.store.set(key, value);
    }
}

/// Gives each parameter the next cell of the row, or else a double or a fixture.
pub(super) fn fill_parameters<'a>(
    ev: &mut Evaluator<'a>,
    function: &'a Function,
    takes_object: bool,
    arguments: &mut Row<'a>,
    fixtures: &mut Fixtures<'_, 'a>,
) {
    let parameters = function.parameters.iter().skip(usize::from(takes_object));
    let mut in_order: Vec<_> = arguments.extract_if(.., |it| it.name.is_none()).collect();
    let has_mark = |ev: &Evaluator, it: &Parameter, role| {
        (it.decorators.iter()).any(|mark| ev.decorator_role(mark) == Some(role))
    };
    // With rstest's `#[case]` on some parameters, the others are fixtures.
    let only_marked = parameters
        .clone()
        .any(|it| has_mark(ev, it, Role::Runner(RunnerRole::Row)));
    for parameter in parameters.filter(|it| it.gathers == Gathers::One) {
        let (name, site) = (parameter.name(), ev.test);
        let takes_row = !only_marked || has_mark(ev, parameter, Role::Runner(RunnerRole::Row));
        let value = match (in_order.first(), name) {
            (_, Some(name)) if named(arguments, name).is_some() => continue,
            (Some(cell), _) if cell.spread => cell.value,
            (Some(_), _) if takes_row => in_order.remove(0).value,
            _ if parameter.default.is_some() => continue,
            _ if has_mark(ev, parameter, Role::Double(DoubleRole::Mock))
                && let Some(&frame) = fixtures.frames.first() =>
            {
                let declared = parameter.declared_type();
                declared_double(ev, declared, &parameter.decorators, frame, site)
            }
            (_, Some(name)) => fixture(ev, name, fixtures),
            _ => ev.unknown(site),
        };
        arguments.push(Argument::new(name, value));
    }
}

/// Runs the set-up or teardown functions and methods and, with the set-up, automatic fixtures.
pub(super) fn run_hooks<'a>(ev: &mut Evaluator<'a>, role: Role, fixtures: &mut Fixtures<'_, 'a>) {
    let site = ev.test;
    for frame in fixtures.frames.clone().into_iter().rev() {
        for function in hooks_of(ev, fixtures.hooks, frame.namespace) {
            if role == RunnerRole::Setup && is_automatic(ev, function) {
                match std::ptr::eq(frame.module, ev.file) {
                    true => _ = fixture(ev, &function.name, fixtures),
                    false => shared_fixture(ev, &function.name, fixtures),
                }
            } else if std::ptr::eq(frame.module, ev.file)
                && ev.vocabulary.role(Position::Definition, &function.name) == Some(role)
            {
                ev.call_back(ev.closure(function, frame));
            }
        }
    }
    let Some((object, Form::Instance(class))) = fixtures.object.map(|it| (it, it.form)) else {
        return;
    };
    let mut hooks = Vec::new();
    for ancestor in ev.ancestors(class) {
        if let Form::Class { class, frame } = ancestor.form {
            for (part, _) in ev.parts_of(class, frame) {
                hooks.extend(hooks_of(ev, fixtures.hooks, Some(&part.body)));
            }
        }
    }
    // `@classmethod def setUpClass` comes before `setUp`.
    hooks.sort_by_key(|function| function.decorators.is_empty());
    let mut done = Vec::new();
    for function in hooks {
        let name = function.name.as_str();
        if role == RunnerRole::Setup && is_automatic(ev, function) {
            fixture(ev, name, fixtures);
        } else if ev.vocabulary.role(Position::Definition, name) == Some(role)
            && !done.contains(&name)
        {
            done.push(name);
            let anything = ev.any_arguments(site);
            let method = ev.member(object, name, site);
            ev.call(method, &[anything], site);
        }
    }
}

/// A fixture that every test of a folder or project gets.
pub(super) fn shared_fixture<'a>(
    ev: &mut Evaluator<'a>,
    name: &'a str,
    fixtures: &mut Fixtures<'_, 'a>,
) {
    let (before, arranged) = (ev.trace.checks.len(), ev.trace.arranged_failure);
    fixture(ev, name, fixtures);
    drop_preconditions(ev, before);
    // Blocking the network for a whole folder is no test's negative case.
    ev.trace.arranged_failure = arranged;
}

/// The hooks of a runner's setup files. They mostly tidy up, so only a check that is seen counts.
pub(super) fn run_shared_hooks<'a>(
    ev: &mut Evaluator<'a>,
    role: Role,
    hooks: &[(Role, V<'a>)],
    context: V<'a>,
) {
    // A guard around every test of a project has nothing to see in one that never meets the project.
    if role == RunnerRole::Teardown && !ev.trace.reach.in_body {
        return;
    }
    let (before, arranged) = (ev.trace.checks.len(), ev.trace.arranged_failure);
    for (_, hook) in hooks.iter().filter(|it| it.0 == role) {
        ev.call(hook, &[Argument::positional(context)], ev.test);
    }
    let mut checks = ev.trace.checks.split_off(before.min(ev.trace.checks.len()));
    checks.retain(|check| !check.unfollowed);
    (checks.iter_mut()).for_each(|check| check.deferred |= role == RunnerRole::Teardown);
    let first = ev.trace.checks.len();
    ev.trace.checks.append(&mut checks);
    drop_preconditions(ev, first);
    ev.trace.arranged_failure = arranged;
}

/// What is checked before every test of a folder says nothing of any one of them. Nor does a
/// guard after it that watches only the machine, such as one for stray files.
fn drop_preconditions<'a>(ev: &mut Evaluator<'a>, first: usize) {
    let mut checks = ev.trace.checks.split_off(first);
    let watches_project = |part: V<'a>| match part.form {
        Form::Mock(_) | Form::Constant { .. } | Form::Unfollowed => true,
        Form::Changed(inner) => inner.is_own(),
        Form::Closure { .. } | Form::Class { .. } | Form::Namespace(_) => {
            ev.side_of(part) != Side::Test
        }
        Form::External(name) => name.starts_with("fixture."),
        _ => false,
    };
    checks.retain(|check| {
        check.deferred && (check.unfollowed || check.claim.any(&mut { watches_project }))
    });
    ev.trace.checks.append(&mut checks);
}

/// The functions of a namespace that a runner may call unasked.
fn hooks_of<'a>(
    ev: &Evaluator<'a>,
    known: &mut Hooks<'a>,
    namespace: Option<&'a Namespace>,
) -> Vec<&'a Function> {
    let Some(namespace) = namespace else {
        return Vec::new();
    };
    let is_hook = |function: &&Function| {
        let role = ev.vocabulary.role(Position::Definition, &function.name);
        matches!(
            role,
            Some(Role::Runner(RunnerRole::Setup | RunnerRole::Teardown))
        ) || is_automatic(ev, function)
    };
    let functions = namespace.binds().filter_map(|bind| bind.function());
    let hooks = known.functions.entry(address(namespace));
    (hooks.or_insert_with(|| functions.filter(is_hook).collect())).clone()
}

/// `@pytest.fixture(autouse=True)`
fn is_automatic(ev: &Evaluator, function: &Function) -> bool {
    let marks = function.decorators.iter();
    let fixtures = marks.filter(|it| ev.decorator_role(it) == RunnerRole::Fixture);
    (fixtures.flat_map(|it| it.as_decorator().1)).any(|it| {
        it.name.as_deref() == Some("autouse") && matches!(it.value.kind, Kind::Bool(true))
    })
}

pub(super) fn fixture<'a>(
    ev: &mut Evaluator<'a>,
    name: &'a str,
    fixtures: &mut Fixtures<'_, 'a>,
) -> V<'a> {
    let site = ev.test;
    let Some((closure, function)) =
        find_fixture(ev, name, fixtures).filter(|_| fixtures.open.len() < limits::HELPER_DEPTH)
    else {
        if ev.trace.generated || ev.semantics.tests != TestStyle::Named {
            return ev.unknown(site);
        }
        let unknown = ev.external(&format!("fixture.{name}"), site);
        ev.trace.skipped |= ev.external_role(unknown) == RunnerRole::Benchmark;
        return unknown;
    };
    let key = Key::Attribute(address(function), "<fixture>");
    if let Some(known) = ev.store.get(key) {
        return ev.current(known);
    }
    fixtures.open.push(address(function));
    let (takes_object, mut arguments) = (closure.receiver().is_some(), Vec::new());
    fill_parameters(ev, function, takes_object, &mut arguments, fixtures);
    fixtures.open.pop();
    let value = ev.enter(closure, &arguments, site);
    ev.store.set(key, value);
    value
}

fn find_fixture<'a>(
    ev: &mut Evaluator<'a>,
    name: &'a str,
    fixtures: &Fixtures<'_, 'a>,
) -> Option<(V<'a>, &'a Function)> {
    let mut candidates = Vec::new();
    if let Some((object, Form::Instance(class))) = fixtures.object.map(|it| (it, it.form)) {
        let method = ev.class_member(class, name, 0);
        candidates.extend(method.map(|it| ev.bound_to(it, object)));
    }
    for &frame in &fixtures.frames {
        candidates.extend(ev.global(frame, name, Space::Values));
    }
    let is_open = |function| fixtures.open.contains(&address(function));
    candidates.into_iter().find_map(|it| match it.form {
        Form::Closure { function, .. } if ev.has_decorator(function, RunnerRole::Fixture) => {
            (!is_open(function)).then_some((it, function))
        }
        _ => None,
    })
}
