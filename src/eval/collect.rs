//! Finds the tests that a file defines, as its runner would.

use super::machine::{Machine, Phase};
use super::macro_tests::{after_name, place_in};
use super::register::Registered;
use super::value::{Form, Frame, Site, V};
use crate::base::limits;
use crate::base::source::Span;
use crate::lang::ir::{Bind, ClassKind, Expr, Function, Kind, Space};
use crate::lang::vocabulary::{Position, Role};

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
    pub skipped: bool,
    /// Each way in which it is run. A declaration inside a loop has several.
    pub definitions: Vec<Definition<'a>>,
}

impl<'a> Test<'a> {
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
    pub skipped: bool,
    /// The class that is run, for the methods of it and of its mixins.
    pub class: Option<V<'a>>,
    /// The macro invocation that the definitions come from.
    pub invocation: Option<Site<'a>>,
    pub depth: usize,
}

impl<'a> Machine<'a> {
    pub fn collect(&mut self) -> Vec<Test<'a>> {
        self.start(Phase::Collecting);
        let frame = self.file_frame(self.file);

        let mut tests = Vec::new();
        if self.language.registers_tests() {
            tests = self.collect_registered(frame);
        } else {
            self.collect_in(frame, &Surroundings::default(), &mut tests);
        }
        self.store.share();
        tests.sort_by_key(|test| test.site.span.start);
        tests
    }

    pub(super) fn decorator_role(&self, decorator: &Expr) -> Option<Role> {
        self.vocabulary
            .role(Position::Decorator, decorator.as_decorator().0.last_name()?)
    }

    pub(super) fn collect_in(
        &mut self,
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
        around.skipped |= namespace
            .statements
            .iter()
            .any(|statement| self.skips_everything(statement));
        let mut mixins = Vec::new();
        for statement in &namespace.statements {
            self.steps = 0;
            match &statement.kind {
                Kind::Bind(bind) => self.collect_bind(bind, frame, &around, tests, &mut mixins),
                Kind::Call(call) => self.collect_macro(call, statement.span, frame, &around, tests),
                Kind::Discard(inner) if let Kind::Call(call) = &inner.kind => {
                    self.collect_macro(call, inner.span, frame, &around, tests)
                }
                _ => {}
            }
        }
        // An inherited test counts once, and is run by each class that inherits it.
        for (mixin, class) in mixins {
            let Form::Class {
                class: definition,
                frame,
            } = mixin.form
            else {
                continue;
            };
            let mut inherited = tests
                .iter_mut()
                .filter(|test| frame.site(definition.span).contains(test.site))
                .peekable();
            if inherited.peek().is_some() {
                inherited.for_each(|test| test.inherit(class));
            } else {
                self.collect_class(mixin, class, frame, &around, tests);
            }
        }
    }

    /// `pytestmark = pytest.mark.skip`, `__test__ = False`, or a skip as the module loads.
    fn skips_everything(&self, statement: &'a Expr) -> bool {
        match &statement.kind {
            Kind::Discard(call) => {
                matches!(&call.kind, Kind::Call(call) if call.macro_input.is_none())
                    && self.decorator_role(call) == Some(Role::Skip)
            }
            Kind::Bind(bind)
                if bind
                    .target
                    .last_name()
                    .and_then(|name| self.vocabulary.role(Position::Definition, name))
                    == Some(Role::Skip) =>
            {
                bind.value.iter().any(|value| {
                    value.any(|part| {
                        matches!(part.kind, Kind::Bool(false)) && std::ptr::eq(part, value)
                            || self.decorator_role(part) == Some(Role::Skip)
                    })
                })
            }
            _ => false,
        }
    }

    fn collect_bind(
        &mut self,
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
        let is_hidden = !self.language.is_statically_typed()
            && latest.is_some_and(|latest| !std::ptr::eq(latest, bind));
        match &value.kind {
            _ if is_hidden => {}
            Kind::Function(function) if self.is_test(function, frame) => {
                tests.push(self.function_test(function, bind, frame, around))
            }
            Kind::Namespace(inner) => {
                let names = [&around.names[..], &[name.to_owned()]].concat();
                let inner = self.inner_frame(inner, frame);
                self.collect_in(
                    inner,
                    &Surroundings {
                        names,
                        ..around.clone()
                    },
                    tests,
                );
            }
            Kind::Class(definition)
                if definition.kind == ClassKind::Class && !self.language.is_statically_typed() =>
            {
                let class = self.own(
                    Form::Class {
                        class: definition,
                        frame,
                    },
                    frame.site(definition.span),
                );
                if self.is_suite(class) {
                    self.collect_class(class, class, frame, around, tests);
                    for base in self.ancestors(class).into_iter().skip(1) {
                        if let Form::Class { frame: home, .. } = base.form
                            && std::ptr::eq(home.module, frame.module)
                        {
                            mixins.push((base, class));
                        }
                    }
                }
            }
            _ => {}
        }
    }

    fn collect_class(
        &mut self,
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
            ..outer.clone()
        };
        around.names.push(definition.name.to_string());
        around.skipped |= definition.decorators.iter().any(|each| self.is_skip(each));
        self.collect_in(self.class_scope(owner, frame), &around, tests);
    }

    fn is_suite(&mut self, class: V<'a>) -> bool {
        let is_named_so =
            |name| self.vocabulary.role(Position::Definition, name) == Some(Role::Suite);
        let by_name = class.name().is_some_and(is_named_so)
            && self
                .method_with_role(class, Role::Constructor)
                .is_none_or(|own| !own.is_own());
        let bases = self.ancestors(class);
        by_name
            || bases.iter().skip(1).any(|base| {
                !matches!(base.form, Form::Class { .. })
                    && base.name().is_some_and(|name| {
                        self.vocabulary.role(Position::Decorator, name) == Some(Role::Suite)
                    })
            })
    }

    /// Whether this is the object on which the running test is a method.
    pub(super) fn is_test_case(&self, object: V<'a>) -> bool {
        self.registry
            .test_case
            .is_some_and(|case| case.identity() == object.identity())
    }

    fn is_test(&self, function: &'a Function, frame: &'a Frame<'a>) -> bool {
        let roles: Vec<_> = function
            .decorators
            .iter()
            .filter_map(|each| self.decorator_role(each))
            .collect();
        let configured = &self.project.layout.options.test_functions;
        let is_marked = self.language.is_statically_typed()
            && roles.iter().any(|role| {
                matches!(
                    role,
                    Role::Test | Role::Row | Role::Generated | Role::Benchmark
                )
            });
        !roles.contains(&Role::Fixture)
            && (is_marked
                || self.vocabulary.role(Position::Definition, &function.name) == Some(Role::Test)
                || function
                    .decorators
                    .iter()
                    .any(|each| self.is_listed(configured, each.as_decorator().0, frame.module)))
    }

    /// `xfail(condition)` expects a failure only sometimes.
    fn is_skip(&self, decorator: &Expr) -> bool {
        let condition = decorator
            .as_decorator()
            .1
            .first()
            .filter(|first| matches!(first.name.as_deref(), None | Some("condition")));
        let is_conditional = condition.is_some_and(|first| {
            !matches!(
                first.value.kind,
                Kind::Text(_) | Kind::Bool(true) | Kind::Op(crate::lang::ir::Operator::Format, _)
            )
        });
        matches!(
            self.decorator_role(decorator),
            Some(Role::Skip | Role::Benchmark)
        ) && !is_conditional
    }

    fn function_test(
        &self,
        function: &'a Function,
        bind: &'a Bind,
        frame: &'a Frame<'a>,
        around: &Surroundings<'a>,
    ) -> Test<'a> {
        let own = frame.site(function.span);
        let site = around
            .invocation
            .map_or(own, |invocation| place_in(invocation, &function.name));
        let decorators = function
            .decorators
            .iter()
            .map(|decorator| decorator.span.start);
        let (start, body) = match around.invocation {
            Some(_) => (site.span.start, after_name(site, &function.name)),
            None => (
                decorators.fold(site.span.start, u32::min),
                Span {
                    start: bind.target.span.end,
                    end: site.span.end,
                },
            ),
        };
        // A class's body is no scope for its methods.
        let frame = std::iter::successors(Some(frame), |inner| {
            inner.parent.filter(|_| around.class.is_some())
        })
        .last()
        .unwrap_or(frame);
        Test {
            names: [&around.names[..], &[function.name.to_string()]].concat(),
            site,
            start,
            body,
            skipped: around.skipped || function.decorators.iter().any(|each| self.is_skip(each)),
            definitions: vec![Definition::Function {
                function,
                frame,
                class: around.class,
            }],
        }
    }
}
