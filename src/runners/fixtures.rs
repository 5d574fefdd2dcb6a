//! Fixtures, and the functions that a runner calls before and after a test.

use super::run::Row;
use crate::base::limits;
use crate::eval::Evaluator;
use crate::eval::store::Key;
use crate::eval::value::{Argument, Form, Frame, Site, V, address, named};
use crate::lang::ir::{Expr, Function, Gathers, Kind, Parameter, Space};
use crate::lang::layout::Side;
use crate::lang::semantics::TestStyle;
use crate::lang::vocabulary::{Position, Role};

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

/// Sets on the context each fixture that a function takes out of it.
pub(super) fn provide_fixtures<'a>(
    ev: &mut Evaluator<'a>,
    fixtures: V<'a>,
    function: &'a Function,
    context: V<'a>,
    depth: usize,
) {
    let Some(Kind::Record(pattern)) = function
        .parameters
        .first()
        .map(|first| &first.pattern.kind)
        .filter(|_| depth < 8)
    else {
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
        if let Form::List([first, _]) = value.form {
            value = first;
        }
        if let Form::Closure { function, .. } = value.form {
            provide_fixtures(ev, fixtures, function, context, depth + 1);
            let provide = ev.external("t.use", ev.test);
            value = ev.enter(
                value,
                &[context, provide].map(Argument::positional),
                ev.test,
            );
            if let Form::Op(_, [provided]) = value.form {
                value = provided;
            }
        }
        ev.store.set(key, value);
    }
}

pub(super) fn fill_parameters<'a>(
    ev: &mut Evaluator<'a>,
    parameters: &'a [Parameter],
    arguments: &mut Row<'a>,
    fixtures: &mut Fixtures<'_, 'a>,
    site: Site<'a>,
) {
    let mut in_order: Vec<_> = arguments
        .extract_if(.., |argument| argument.name.is_none())
        .collect();
    let is_marked = |parameter: &Parameter| {
        parameter
            .decorators
            .iter()
            .any(|each| ev.decorator_role(each) == Some(Role::Row))
    };
    let only_marked = parameters.iter().any(is_marked);
    let takers: Vec<_> = parameters
        .iter()
        .map(|parameter| !only_marked || is_marked(parameter))
        .collect();
    for (parameter, takes_row) in parameters
        .iter()
        .zip(takers)
        .filter(|(parameter, _)| parameter.gathers == Gathers::One)
    {
        let name = parameter.name();
        if name.is_some_and(|name| named(arguments, name).is_some()) {
            continue;
        }
        let value = match (in_order.first(), name) {
            (Some(cell), _) if cell.spread => cell.value,
            (Some(_), _) if takes_row => in_order.remove(0).value,
            _ if parameter.default.is_some() => continue,
            _ if parameter
                .decorators
                .iter()
                .any(|it| ev.decorator_role(it) == Some(Role::Mock))
                && let Some(&frame) = fixtures.frames.first() =>
            {
                super::interactions::declared_double(
                    ev,
                    parameter.declared_type(),
                    &parameter.decorators,
                    frame,
                    site,
                )
            }
            (_, Some(name)) => fixture(ev, name, fixtures, site),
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
            if role == Role::Setup && is_automatic(ev, function) {
                match std::ptr::eq(frame.module, ev.file) {
                    true => _ = fixture(ev, &function.name, fixtures, site),
                    false => shared_fixture(ev, &function.name, fixtures),
                }
            } else if std::ptr::eq(frame.module, ev.file)
                && ev.vocabulary.role(Position::Definition, &function.name) == Some(role)
            {
                ev.call_back(ev.closure(function, frame));
            }
        }
    }
    let Some(object) = fixtures.object else {
        return;
    };
    let Form::Instance(class) = object.form else {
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
    // What runs once for the class comes before what runs for each test.
    hooks.sort_by_key(|function| function.decorators.is_empty());
    let mut done = Vec::new();
    for function in hooks {
        let name = function.name.as_str();
        if role == Role::Setup && is_automatic(ev, function) {
            fixture(ev, name, fixtures, site);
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
    fixture(ev, name, fixtures, ev.test);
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
    if role == Role::Teardown && !ev.trace.reach.in_body {
        return;
    }
    let (before, arranged) = (ev.trace.checks.len(), ev.trace.arranged_failure);
    for (_, hook) in hooks.iter().filter(|it| it.0 == role) {
        ev.call(hook, &[Argument::positional(context)], ev.test);
    }
    let mut checks = ev.trace.checks.split_off(before.min(ev.trace.checks.len()));
    checks.retain(|check| !check.unfollowed);
    (checks.iter_mut()).for_each(|check| check.deferred |= role == Role::Teardown);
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
    namespace: Option<&'a crate::lang::ir::Namespace>,
) -> Vec<&'a Function> {
    let Some(namespace) = namespace else {
        return Vec::new();
    };
    if let Some(known) = known.functions.get(&address(namespace)) {
        return known.clone();
    }
    let is_hook = |function: &&Function| {
        is_automatic(ev, function)
            || matches!(
                ev.vocabulary.role(Position::Definition, &function.name),
                Some(Role::Setup | Role::Teardown)
            )
    };
    let hooks: Vec<_> = namespace
        .binds()
        .filter_map(|bind| bind.function())
        .filter(is_hook)
        .collect();
    known.functions.insert(address(namespace), hooks.clone());
    hooks
}

fn is_automatic(ev: &Evaluator, function: &Function) -> bool {
    fixture_option(ev, function, "autouse")
        .is_some_and(|value| matches!(value.kind, Kind::Bool(true)))
}

fn fixture_option<'a>(ev: &Evaluator, function: &'a Function, option: &str) -> Option<&'a Expr> {
    let decorator = function
        .decorators
        .iter()
        .find(|each| ev.decorator_role(each) == Some(Role::Fixture))?;
    decorator
        .as_decorator()
        .1
        .iter()
        .find(|argument| argument.name.as_deref() == Some(option))
        .map(|argument| &argument.value)
}

pub(super) fn fixture<'a>(
    ev: &mut Evaluator<'a>,
    name: &'a str,
    fixtures: &mut Fixtures<'_, 'a>,
    site: Site<'a>,
) -> V<'a> {
    let Some((closure, function)) =
        find_fixture(ev, name, fixtures).filter(|_| fixtures.open.len() < limits::HELPER_DEPTH)
    else {
        if ev.trace.generated || ev.semantics.tests != TestStyle::Named {
            return ev.unknown(site);
        }
        let unknown = ev.external(&format!("fixture.{name}"), site);
        ev.trace.skipped |= ev.external_role(unknown) == Some(Role::Benchmark);
        return unknown;
    };
    let key = Key::Attribute(address(function), "<fixture>");
    if let Some(known) = ev.store.get(key) {
        return ev.current(known);
    }
    fixtures.open.push(address(function));
    let takes_object = usize::from(matches!(
        closure.form,
        Form::Closure {
            receiver: Some(_),
            ..
        }
    ));
    let mut arguments = Vec::new();
    fill_parameters(
        ev,
        function.parameters.get(takes_object..).unwrap_or_default(),
        &mut arguments,
        fixtures,
        site,
    );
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
    let method = fixtures.object.and_then(|object| match object.form {
        Form::Instance(class) => ev
            .class_member(class, name, 0)
            .map(|method| ev.bound_to(method, object)),
        _ => None,
    });
    let mut candidates = Vec::from_iter(method);
    for &frame in &fixtures.frames {
        if ev.definition(frame, name, Space::Values).is_some() {
            candidates.extend(ev.global(frame, name, Space::Values));
        }
    }
    candidates
        .into_iter()
        .find_map(|candidate| match candidate.form {
            Form::Closure { function, .. }
                if ev.has_decorator(function, Role::Fixture)
                    && !fixtures.open.contains(&address(function)) =>
            {
                Some((candidate, function))
            }
            _ => None,
        })
}
