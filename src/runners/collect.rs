//! Finds the tests that a file defines, as its runner would.

use super::macro_tests::collect_macro;
use super::opt_outs;
use super::register::Registered;
use super::register::Registry;
use super::register::collect_registered;
use super::words::is_listed;
use crate::base::limits;
use crate::base::source::Span;
use crate::eval::value::{Form, Frame, Site, V};
use crate::eval::{Evaluator, Phase};
use crate::lang::OptOut;
use crate::lang::ir::{Bind, Class, ClassKind, Expr, Function, Kind, Receiver, Space};
use crate::lang::layout::Side;
use crate::lang::semantics::TestStyle;
use crate::lang::vocabulary::{ClassRole, LibraryRole, Position, Role, RunnerRole};
use std::cell::RefCell;

/// Classes that are traced for one inherited test.
const MOST_HEIRS: usize = 4;

pub struct Test<'a> {
    /// Classes, suites and modules, outermost first, and then its own name.
    pub names: Vec<String>,
    /// From the keyword or call that declares it to its end.
    pub site: Site<'a>,
    /// Where its first decorator starts.
    pub start: u32,
    /// Its text from the end of its name.
    pub body: Span,
    /// Why it does not run, or not always.
    pub opt_out: Option<OptOut>,
    /// Each way in which it is run. A declaration inside a loop has several.
    pub definitions: Vec<Definition<'a>>,
}

impl<'a> Test<'a> {
    pub(super) fn never_runs(&self) -> bool {
        self.opt_out.as_ref().is_some_and(|it| it.is_certain)
    }

    /// A subclass may fill in the hook that does the checking.
    fn inherit(&mut self, heir: V<'a>) {
        if let Some(&Definition::Function {
            function, frame, ..
        }) = self.definitions.first()
            && self.definitions.len() < MOST_HEIRS
        {
            let class = Some(heir);
            self.definitions.push(Definition::Function {
                function,
                frame,
                class,
            });
        }
    }
}

#[derive(Clone)]
pub enum Definition<'a> {
    /// A function, or a method of this class.
    Function {
        function: &'a Function,
        frame: &'a Frame<'a>,
        class: Option<V<'a>>,
    },
    Registered(Registered<'a>),
}

/// What the namespaces around a definition say of it.
#[derive(Clone, Default)]
pub(super) struct Surroundings<'a> {
    pub names: Vec<String>,
    pub opt_out: Option<OptOut>,
    /// The class that is run, for the methods of it and of its mixins.
    pub class: Option<V<'a>>,
    /// The macro invocation, import or base that brings the definitions from elsewhere.
    pub invocation: Option<Site<'a>>,
    pub depth: usize,
    /// Every public function is a test.
    pub takes_all: bool,
    /// The class derives from a framework's own, whose names for tests no setting changes.
    pub has_base: bool,
}

pub fn collect<'a>(ev: &mut Evaluator<'a>, registry: &RefCell<Registry<'a>>) -> Vec<Test<'a>> {
    ev.start(Phase::Collecting);
    let frame = ev.file_frame(ev.file);

    let mut tests = Vec::new();
    if ev.semantics.tests.registers() {
        tests = collect_registered(ev, registry, frame);
    }
    if ev.semantics.tests == TestStyle::Methods {
        super::test_classes::collect(ev, frame, &Surroundings::default(), &mut tests);
    } else if ev.semantics.tests != TestStyle::Registered {
        collect_in(ev, frame, &Surroundings::default(), &mut tests);
    }
    ev.store.share();
    tests.sort_by_key(|test| test.site.span.start);
    tests
}

pub(super) fn collect_in<'a>(
    ev: &mut Evaluator<'a>,
    frame: &'a Frame<'a>,
    outer: &Surroundings<'a>,
    tests: &mut Vec<Test<'a>>,
) {
    let Some(namespace) = frame
        .namespace
        .filter(|_| outer.depth < limits::HELPER_DEPTH)
    else {
        return;
    };
    let mut around = Surroundings {
        depth: outer.depth + 1,
        ..outer.clone()
    };
    around.opt_out =
        (around.opt_out).or_else(|| opt_outs::of_namespace(ev, namespace, outer.class.is_some()));
    let mut mixins = Vec::new();
    for statement in &namespace.statements {
        ev.budget.steps = 0;
        match &statement.kind {
            Kind::Bind(bind) => collect_bind(ev, bind, frame, &around, tests, &mut mixins),
            Kind::Glob(module) if ev.semantics.tests == TestStyle::Named => {
                collect_imported(ev, module, None, frame, &around, tests, &mut mixins)
            }
            Kind::Class(block) => collect_extension(ev, block, frame, &around, tests),
            Kind::Call(call) => collect_macro(ev, call, statement.span, frame, &around, tests),
            Kind::Discard(inner) if let Kind::Call(call) = &inner.kind => {
                collect_macro(ev, call, inner.span, frame, &around, tests)
            }
            _ => {}
        }
    }
    // An inherited test counts once, and is run by each class that inherits it.
    let (idle, running): (Vec<_>, Vec<_>) =
        (mixins.into_iter()).partition(|(_, class)| opt_outs::of_class(ev, class).is_some());
    let runs = running.len();
    for (place, (mixin, class)) in running.into_iter().chain(idle).enumerate() {
        let Form::Class {
            class: definition,
            frame,
        } = mixin.form
        else {
            continue;
        };
        let mut inherited = tests
            .iter_mut()
            .filter(|test| {
                matches!(test.definitions[..], [Definition::Function { function, frame: home, .. }, ..]
                    if frame.site(definition.span).contains(home.site(function.span)))
            })
            .peekable();
        if inherited.peek().is_some() {
            (inherited.filter(|_| place < runs)).for_each(|test| test.inherit(class));
        } else {
            // The tests of a base in another file stand where their heir names its bases.
            let mut around = around.clone();
            if let Form::Class {
                class: heir,
                frame: home,
            } = class.form
                && !std::ptr::eq(frame.module, ev.file)
                && let Some(base) = heir.bases.first()
            {
                let is_here = std::ptr::eq(home.module, ev.file);
                around.invocation = Some(if is_here {
                    home.site(base.span)
                } else {
                    class.site
                });
            }
            collect_class(ev, mixin, class, frame, &around, tests);
        }
    }
}

fn collect_bind<'a>(
    ev: &mut Evaluator<'a>,
    bind: &'a Bind,
    frame: &'a Frame<'a>,
    around: &Surroundings<'a>,
    tests: &mut Vec<Test<'a>>,
    mixins: &mut Vec<(V<'a>, V<'a>)>,
) {
    let (Some(value), Some(name)) = (&bind.value, bind.target.last_name()) else {
        return;
    };
    // A later definition of the same name hides this one, unless `cfg` chooses between them.
    let latest = frame
        .namespace
        .and_then(|namespace| namespace.definition(Space::Values, name));
    let is_hidden =
        ev.semantics.definitions_run && latest.is_some_and(|latest| !std::ptr::eq(latest, bind));
    match &value.kind {
        _ if is_hidden => {}
        Kind::Function(function) if is_test(ev, function, frame, around) => {
            tests.push(function_test(ev, function, bind, frame, around))
        }
        Kind::Member(import)
            if ev.semantics.tests == TestStyle::Named
                && matches!(import.0.kind, Kind::Import(_)) =>
        {
            let roles = [
                Role::Runner(RunnerRole::Test),
                Role::Runner(RunnerRole::Suite),
            ]
            .map(Some);
            if roles.contains(&ev.vocabulary.role(Position::Definition, name)) {
                collect_imported(ev, &import.0, Some(bind), frame, around, tests, mixins)
            }
        }
        Kind::Namespace(inner) => {
            let names = [&around.names[..], &[name.to_owned()]].concat();
            let inner = ev.inner_frame(inner, frame);
            collect_in(
                ev,
                inner,
                &Surroundings {
                    names,
                    opt_out: (around.opt_out.clone())
                        .or_else(|| opt_outs::of_marks(ev, &bind.decorators)),
                    takes_all: ev.vocabulary.role(Position::Definition, name)
                        == RunnerRole::Definitions,
                    ..around.clone()
                },
                tests,
            );
        }
        Kind::Class(definition) if definition.kind == ClassKind::Class => {
            let class = ev.own(
                Form::Class {
                    class: definition,
                    frame,
                },
                around.invocation.unwrap_or(frame.site(definition.span)),
            );
            if is_suite(ev, class) {
                // The tests of a class that is switched off may yet be run by its heirs.
                match opt_outs::uncollected(ev, class) {
                    Some(_) => mixins.push((class, class)),
                    None => collect_class(ev, class, class, frame, around, tests),
                }
                for base in ev.ancestors(class).into_iter().skip(1) {
                    if let Form::Class { frame: home, .. } = base.form
                        && (std::ptr::eq(home.module, ev.file) || is_uncounted(ev, home))
                    {
                        mixins.push((base, class));
                    }
                }
            }
        }
        _ => {}
    }
}

/// Whether this is a file of helpers, whose tests run only where they are imported or inherited.
fn is_uncounted(ev: &Evaluator, file: &Frame) -> bool {
    file.side == Side::Test && !ev.project.layout.is_like_tests(&file.module.source.path)
}

/// `from base import test_total`, or all that `*` brings. Such a test stands at its import.
fn collect_imported<'a>(
    ev: &mut Evaluator<'a>,
    module: &'a Expr,
    import: Option<&'a Bind>,
    frame: &'a Frame<'a>,
    outer: &Surroundings<'a>,
    tests: &mut Vec<Test<'a>>,
    mixins: &mut Vec<(V<'a>, V<'a>)>,
) {
    let Form::Namespace(home) = ev.eval(module, frame).form else {
        return;
    };
    let is_wanted = |bind: &&Bind| match import {
        Some(import) => bind.target.last_name() == import.value.as_ref().and_then(Expr::last_name),
        None => frame
            .module
            .root
            .all_named(bind.target.last_name().unwrap_or_default())
            .next()
            .is_none(),
    };
    if outer.invocation.is_none() && is_uncounted(ev, home) {
        let mut around = outer.clone();
        around.invocation = Some(frame.site(import.map_or(module.span, |it| it.target.span)));
        for bind in home.module.root.binds().filter(is_wanted) {
            collect_bind(ev, bind, home, &around, tests, mixins);
        }
    }
}

/// The tests among the methods that a block adds to a suite.
fn collect_extension<'a>(
    ev: &mut Evaluator<'a>,
    block: &'a Class,
    frame: &'a Frame<'a>,
    outer: &Surroundings<'a>,
    tests: &mut Vec<Test<'a>>,
) {
    for bind in block.body.binds() {
        if let Some(function) = bind.function().filter(|it| is_test(ev, it, frame, outer))
            && let class = ev.lookup(&block.name, frame, frame.site(block.span))
            && is_suite(ev, class)
        {
            let mut around = Surroundings {
                class: Some(class),
                ..outer.clone()
            };
            around.names.push(block.name.to_string());
            tests.push(function_test(ev, function, bind, frame, &around));
        }
    }
}

fn collect_class<'a>(
    ev: &mut Evaluator<'a>,
    owner: V<'a>,
    class: V<'a>,
    frame: &'a Frame<'a>,
    outer: &Surroundings<'a>,
    tests: &mut Vec<Test<'a>>,
) {
    let Form::Class {
        class: definition, ..
    } = owner.form
    else {
        return;
    };
    let mut around = Surroundings {
        class: Some(class),
        takes_all: false,
        has_base: has_framework_base(ev, class),
        ..outer.clone()
    };
    around.names.push(definition.name.to_string());
    around.opt_out = around.opt_out.or_else(|| opt_outs::of_class(ev, class));
    collect_in(ev, ev.class_scope(owner, frame), &around, tests);
}

/// What the project's settings say of a name, in place of the runner's defaults.
fn is_chosen(ev: &Evaluator, role: Role, name: &str) -> Option<bool> {
    (ev.language).collects(&ev.project.layout, &ev.file.source.path, role, name)
}

fn is_suite<'a>(ev: &mut Evaluator<'a>, class: V<'a>) -> bool {
    let is_named_so = |name| {
        let by_default = || ev.vocabulary.role(Position::Definition, name) == RunnerRole::Suite;
        is_chosen(ev, Role::Runner(RunnerRole::Suite), name).unwrap_or_else(by_default)
    };
    let is_meant =
        class.name().is_some_and(is_named_so) || opt_outs::class_switch(ev, class) == Some(true);
    is_meant
        && ev
            .method_with_role(class, ClassRole::Constructor)
            .is_none_or(|own| !own.is_own())
        || has_framework_base(ev, class)
}

fn has_framework_base<'a>(ev: &mut Evaluator<'a>, class: V<'a>) -> bool {
    let bases = ev.ancestors(class);
    bases.iter().skip(1).any(|base| {
        !matches!(base.form, Form::Class { .. })
            && base.name().is_some_and(|name| {
                ev.vocabulary.role(Position::Decorator, name) == RunnerRole::Suite
            })
    })
}

fn is_test<'a>(
    ev: &Evaluator<'a>,
    function: &'a Function,
    frame: &'a Frame<'a>,
    around: &Surroundings,
) -> bool {
    let roles: Vec<_> = function
        .decorators
        .iter()
        .filter_map(|each| ev.decorator_role(each))
        .collect();
    let configured = &ev.project.layout.options.test_functions;
    let is_marked = ev.semantics.tests.marks()
        && roles.iter().any(|role| {
            matches!(
                role,
                Role::Runner(
                    RunnerRole::Test
                        | RunnerRole::Row
                        | RunnerRole::Generated
                        | RunnerRole::Benchmark
                )
            )
        });
    let is_named_so = match ev.vocabulary.role(Position::Definition, &function.name) {
        Some(Role::Runner(RunnerRole::Test)) => {
            function.receiver != Receiver::None || !ev.semantics.tests.marks()
        }
        Some(Role::Library(LibraryRole::Run)) => around.has_base,
        Some(Role::Runner(RunnerRole::Setup | RunnerRole::Teardown)) => false,
        _ => around.takes_all && !function.name.starts_with('_'),
    };
    let chosen = is_chosen(ev, Role::Runner(RunnerRole::Test), &function.name)
        .filter(|_| !around.has_base && !around.takes_all);
    !roles.contains(&Role::Runner(RunnerRole::Fixture))
        && (chosen.unwrap_or(is_marked || is_named_so)
            || function
                .decorators
                .iter()
                .any(|each| is_listed(configured, each.as_decorator().0, frame.module)))
}

pub(super) fn function_test<'a>(
    ev: &Evaluator<'a>,
    function: &'a Function,
    bind: &'a Bind,
    frame: &'a Frame<'a>,
    around: &Surroundings<'a>,
) -> Test<'a> {
    let own = frame.site(function.span);
    let site = around.invocation.map_or(own, |invocation| Site {
        span: invocation
            .module
            .part_declaring(invocation.span, &function.name),
        ..invocation
    });
    let decorators = function
        .decorators
        .iter()
        .map(|decorator| decorator.span.start);
    let (start, body) = match around.invocation {
        Some(_) => (
            site.span.start,
            site.module.after_name(site.span, &function.name),
        ),
        None => (
            decorators.fold(site.span.start, u32::min),
            Span {
                start: bind.target.span.end,
                end: site.span.end,
            },
        ),
    };
    let opt_out = (opt_outs::of_marks(ev, &function.decorators))
        .or_else(|| opt_outs::withdrawn(ev, frame.namespace?, &function.name))
        .or_else(|| around.opt_out.clone());
    // A class's body is no scope for its methods.
    let frame = std::iter::successors(Some(frame), |inner| {
        inner
            .parent
            .filter(|_| around.class.is_some() && !ev.semantics.has_class_scope)
    })
    .last()
    .unwrap_or(frame);
    Test {
        names: [&around.names[..], &[function.name.to_string()]].concat(),
        site,
        start,
        body,
        opt_out,
        definitions: vec![Definition::Function {
            function,
            frame,
            class: around.class,
        }],
    }
}
