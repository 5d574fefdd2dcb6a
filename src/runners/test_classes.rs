//! Tests that are marked methods, each run on a new object of its class.

use super::collect::{Surroundings, Test, function_test};
use super::interactions;
use super::opt_outs;
use super::words::is_listed;
use crate::base::limits;
use crate::eval::Evaluator;
use crate::eval::value::{Form, Frame, Origin, V};
use crate::lang::OptOut;
use crate::lang::ir::{Bind, BindMode, Expr, Function, Kind, Receiver};
use crate::lang::layout::Side;
use crate::lang::vocabulary::{DoubleRole, LibraryRole, Position, Role, RunnerRole};

/// Finds the tests of each class that a file or class declares.
pub(super) fn collect<'a>(
    ev: &mut Evaluator<'a>,
    frame: &'a Frame<'a>,
    around: &Surroundings<'a>,
    tests: &mut Vec<Test<'a>>,
) {
    for bind in frame.namespace.into_iter().flat_map(|it| it.binds()) {
        ev.budget.steps = 0;
        match bind.value.as_ref().map(|value| &value.kind) {
            Some(Kind::Function(function)) if is_test(ev, function, frame, around.class) => {
                let mut test = function_test(ev, function, bind, frame, around);
                test.opt_out = test
                    .opt_out
                    .or_else(|| skip_among(ev, &function.decorators, frame));
                tests.push(test);
            }
            Some(Kind::Class(definition)) if around.depth < limits::HELPER_DEPTH => {
                let is_inner = around.class.is_some() && bind.mode == BindMode::Declare;
                let is_lost = is_inner
                    && !is_marked(
                        ev,
                        &definition.decorators,
                        frame,
                        &[Role::Runner(RunnerRole::Suite)],
                    );
                let holds_tests = |ev: &mut Evaluator<'a>| {
                    (definition.body.binds().filter_map(Bind::function))
                        .any(|it| is_test(ev, it, frame, None))
                };
                if is_lost && !holds_tests(ev) {
                    continue;
                }
                let form = Form::Class {
                    class: definition,
                    frame,
                };
                let class = ev.own(form, frame.site(definition.span));
                let mut inner = Surroundings {
                    class: Some(class),
                    depth: around.depth + 1,
                    opt_out: skip_among(ev, &definition.decorators, frame)
                        .or(is_lost
                            .then(|| OptOut::certain("its inner class is not marked `@Nested`")))
                        .filter(|_| {
                            !ev.language.has_running_heir(
                                &ev.project.layout,
                                &ev.file.source.path,
                                &definition.name,
                            )
                        })
                        .or(around.opt_out.clone().filter(|_| is_inner)),
                    ..around.clone()
                };
                inner.names.push(definition.name.to_string());
                collect(ev, ev.class_scope(class, frame), &inner, tests);
            }
            _ => {}
        }
    }
}

/// A method that is marked with the name of a suite's base is a test in such a suite alone.
fn is_test<'a>(
    ev: &mut Evaluator<'a>,
    function: &'a Function,
    frame: &'a Frame<'a>,
    class: Option<V<'a>>,
) -> bool {
    let configured = &ev.project.layout.options.test_functions;
    let is_configured = |each: &Expr| is_listed(configured, each.as_decorator().0, frame.module);
    let roles = [
        Role::Runner(RunnerRole::Test),
        Role::Runner(RunnerRole::Generated),
        Role::Runner(RunnerRole::Benchmark),
    ];
    is_marked(ev, &function.decorators, frame, &roles)
        || function.decorators.iter().any(is_configured)
        || ev.has_decorator(function, RunnerRole::Suite)
            && class.is_some_and(|it| goes_by_names(ev, it))
        || class.is_some_and(|it| is_marked_by_base(ev, function, it))
}

/// TestNG's `@Test` on a class also makes tests of the public methods of its subclasses.
fn is_marked_by_base<'a>(ev: &mut Evaluator<'a>, function: &Function, class: V<'a>) -> bool {
    let has_part = |it: &Expr| {
        ev.decorator_role(it)
            .is_some_and(|it| it != LibraryRole::Transparent)
    };
    ev.file
        .source
        .slice(function.span)
        .starts_with("public void")
        && !function.decorators.iter().any(has_part)
        && ev.lineage(class).skip(1).any(|base| {
            matches!(base.form, Form::Class { class, .. }
                if class.decorators.iter().any(|it| ev.decorator_role(it) == RunnerRole::Test))
        })
}

/// The annotation that is a skip or carries one.
fn skip_among<'a>(
    ev: &mut Evaluator<'a>,
    decorators: &'a [Expr],
    frame: &'a Frame<'a>,
) -> Option<OptOut> {
    decorators.iter().find_map(|own| {
        let carried = with_carried(ev, std::slice::from_ref(own), frame);
        Some(opt_outs::of_marks(ev, carried)?.at(own.span))
    })
}

/// Whether a class extends the base of a runner that knows tests and hooks by their names.
fn goes_by_names<'a>(ev: &mut Evaluator<'a>, class: V<'a>) -> bool {
    ev.lineage(class).any(|base| {
        let name = base.external_name().and(base.name());
        name.is_some_and(|it| ev.vocabulary.role(Position::Decorator, it) == RunnerRole::Suite)
    })
}

/// An annotation of the project's own stands for those that it carries.
fn with_carried<'a>(
    ev: &mut Evaluator<'a>,
    decorators: &'a [Expr],
    frame: &'a Frame<'a>,
) -> Vec<&'a Expr> {
    let mut all: Vec<_> = decorators.iter().map(|it| (it, frame)).collect();
    for place in 0..limits::HELPER_DEPTH {
        let Some(&(decorator, frame)) = all.get(place) else {
            break;
        };
        if ev.decorator_role(decorator).is_none()
            && let Form::Class { class, frame } = ev.eval(decorator.as_decorator().0, frame).form
        {
            all.extend(class.decorators.iter().map(|it| (it, frame)));
        }
    }
    all.into_iter().map(|it| it.0).collect()
}

fn is_marked<'a>(
    ev: &mut Evaluator<'a>,
    decorators: &'a [Expr],
    frame: &'a Frame<'a>,
    roles: &[Role],
) -> bool {
    let has_role =
        |ev: &Evaluator, it: &Expr| ev.decorator_role(it).is_some_and(|it| roles.contains(&it));
    decorators.iter().any(|it| has_role(ev, it))
        || with_carried(ev, decorators, frame)
            .iter()
            .any(|it| has_role(ev, it))
}

/// The objects of the classes around a test's, outermost first, and then its own.
pub(super) fn set_up<'a>(ev: &mut Evaluator<'a>, object: V<'a>) -> Vec<V<'a>> {
    let Form::Instance(class) = object.form else {
        return Vec::new();
    };
    let mut objects = vec![(class, object)];
    while let Some(Form::Class { class, frame }) = objects.last().map(|it| it.0.form)
        && let Some(outer) = frame.class_body()
        && is_marked(
            ev,
            &class.decorators,
            frame,
            &[Role::Runner(RunnerRole::Suite)],
        )
    {
        objects.push((outer, ev.own(Form::Instance(outer), ev.test)));
    }
    objects.reverse();
    for &(class, object) in &objects {
        ev.test_case = Some(object);
        for owner in ev.lineage(class).rev() {
            if let Form::Class { class, frame } = owner.form {
                let decorators = with_carried(ev, &class.decorators, frame);
                interactions::read_strictness(ev, decorators, object);
            }
        }
        let mut injected = false;
        ev.initialise(class, object, &mut |ev, field, scope| {
            injected |= has_role(ev, field, Role::Runner(RunnerRole::Provide));
            provided(ev, object, field, scope)
        });
        ev.run_constructor(class, object, &[ev.any_arguments(ev.test)], ev.test);
        for value in ev.store.attributes_of(object.identity()) {
            if injected && matches!(value.form, Form::Mock(_)) {
                ev.escape(value);
            }
        }
    }
    let objects: Vec<_> = objects.into_iter().map(|it| it.1).collect();
    objects
        .iter()
        .for_each(|it| run_hooks(ev, it, Role::Runner(RunnerRole::Setup)));
    objects
}

pub(super) fn tear_down<'a>(ev: &mut Evaluator<'a>, objects: &[V<'a>]) {
    objects
        .iter()
        .rev()
        .for_each(|it| run_hooks(ev, it, Role::Runner(RunnerRole::Teardown)));
}

fn has_role(ev: &Evaluator, field: &Bind, role: Role) -> bool {
    (field.decorators.iter()).any(|it| ev.decorator_role(it) == Some(role))
}

/// What a framework puts in a field. One with no initialiser may be given anything of its type.
fn provided<'a>(
    ev: &mut Evaluator<'a>,
    object: V<'a>,
    field: &'a Bind,
    scope: &'a Frame<'a>,
) -> Option<V<'a>> {
    let (name, site) = (field.target.last_name()?, scope.site(field.target.span));
    let written = field.value.as_ref().filter(|_| !field.is_only_declared());
    if has_role(ev, field, Role::Double(DoubleRole::Mock)) {
        return Some(interactions::declared_double(
            ev,
            field.declared_type(),
            &field.decorators,
            scope,
            site,
        ));
    }
    let value = match written {
        Some(initialiser) => ev.eval(initialiser, scope),
        None => {
            let unknown = ev.make(
                Form::Member {
                    owner: object,
                    name,
                },
                Origin::Project,
                site,
            );
            let is_plain = field.decorators.is_empty();
            ev.as_declared(unknown, field.declared_type().filter(|_| !is_plain), scope)
        }
    };
    if has_role(ev, field, Role::Runner(RunnerRole::Fixture)) {
        interactions::read_strictness(ev, Vec::from_iter(written), object);
        ev.escape(value);
    }
    Some(match has_role(ev, field, Role::Double(DoubleRole::Spy)) {
        true => interactions::spy_on(ev, value, site),
        false => value,
    })
}

/// Static hooks run first, and those of a base before the class's own. Teardown goes backwards.
fn run_hooks<'a>(ev: &mut Evaluator<'a>, object: V<'a>, role: Role) {
    let Form::Instance(class) = object.form else {
        return;
    };
    let by_name = goes_by_names(ev, class);
    let mut hooks: Vec<(V<'a>, &'a Function)> = Vec::new();
    for owner in ev.lineage(class) {
        let Form::Class { class, frame } = owner.form else {
            continue;
        };
        let functions = ev
            .set_up_members(class)
            .iter()
            .filter_map(|it| it.function());
        for function in functions.filter(|_| frame.side != Side::Implementation) {
            let is_named =
                || ev.vocabulary.role(Position::Definition, &function.name) == Some(role);
            if (ev.has_decorator(function, role) || by_name && is_named())
                && hooks.iter().all(|it| it.1.name != function.name)
            {
                hooks.push((owner, function));
            }
        }
    }
    hooks.sort_by_key(|it| it.1.receiver == Receiver::None);
    if role == RunnerRole::Setup {
        hooks.reverse();
    }
    for (owner, function) in hooks {
        if let Form::Class { frame, .. } = owner.form {
            let (frame, receiver, class) =
                (ev.class_scope(owner, frame), Some(object), Some(owner));
            let hook = ev.own(
                Form::Closure {
                    function,
                    frame,
                    receiver,
                    class,
                },
                ev.test,
            );
            ev.call(hook, &[ev.any_arguments(ev.test)], ev.test);
        }
    }
}
