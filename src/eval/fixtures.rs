//! Fixtures, and the functions that a runner calls before and after a test.

use super::machine::Machine;
use super::run::Row;
use super::store::Key;
use super::value::{Argument, Form, Frame, Site, V, address, named};
use crate::base::limits;
use crate::lang::ir::{Expr, Function, Gathers, Kind, Parameter, Space};
use crate::lang::layout::Side;
use crate::lang::vocabulary::{Position, Role};

/// Where fixtures are looked for, nearest first.
pub(super) struct Fixtures<'a> {
    pub object: Option<V<'a>>,
    pub frames: Vec<&'a Frame<'a>>,
    /// Those being evaluated, which a fixture of the same name further out overrides.
    pub open: Vec<usize>,
}

impl<'a> Machine<'a> {
    /// Sets on the context each fixture that a function takes out of it.
    pub(super) fn provide_fixtures(
        &mut self,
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
            let key = Key::Attribute(context.identity(), name);
            let Some(mut value) = fixtures.entry(name).filter(|_| !self.store.is_fresh(key)) else {
                continue;
            };
            if let Form::List([first, _]) = value.form {
                value = first;
            }
            if let Form::Closure { function, .. } = value.form {
                self.provide_fixtures(fixtures, function, context, depth + 1);
                let provide = self.outside("t.use", self.test);
                value = self.enter(
                    value,
                    &[context, provide].map(Argument::positional),
                    self.test,
                );
                if let Form::Op(_, [provided]) = value.form {
                    value = provided;
                }
            }
            self.store.set(key, value);
        }
    }

    pub(super) fn fill_parameters(
        &mut self,
        parameters: &'a [Parameter],
        arguments: &mut Row<'a>,
        fixtures: &mut Fixtures<'a>,
        site: Site<'a>,
    ) {
        let mut in_order: Vec<_> = arguments
            .extract_if(.., |argument| argument.name.is_none())
            .collect();
        let is_marked = |parameter: &Parameter| {
            parameter
                .decorators
                .iter()
                .any(|each| self.decorator_role(each) == Some(Role::Row))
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
                (_, Some(name)) => self.fixture(name, fixtures, site),
                _ => self.unknown(site),
            };
            arguments.push(Argument {
                name,
                value,
                spread: false,
            });
        }
    }

    /// Runs the set-up or teardown functions and methods and, with the set-up, automatic fixtures.
    pub(super) fn run_hooks(&mut self, role: Role, fixtures: &mut Fixtures<'a>) {
        let site = self.test;
        for frame in fixtures.frames.clone().into_iter().rev() {
            for function in self.hooks_of(frame.namespace) {
                if role == Role::Setup && self.is_automatic(function) {
                    let (before, arranged) = (self.trace.checks.len(), self.trace.arranged_failure);
                    self.fixture(&function.name, fixtures, site);
                    if !std::ptr::eq(frame.module, self.file) {
                        self.drop_preconditions(before);
                        // Blocking the network for a whole folder is no test's negative case.
                        self.trace.arranged_failure = arranged;
                    }
                } else if std::ptr::eq(frame.module, self.file)
                    && self.vocabulary.role(Position::Definition, &function.name) == Some(role)
                {
                    self.call_back(self.closure(function, frame));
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
        for ancestor in self.ancestors(class) {
            if let Form::Class { class, .. } = ancestor.form {
                hooks.extend(self.hooks_of(Some(&class.body)));
            }
        }
        // What runs once for the class comes before what runs for each test.
        hooks.sort_by_key(|function| function.decorators.is_empty());
        let mut done = Vec::new();
        for function in hooks {
            let name = function.name.as_str();
            if role == Role::Setup && self.is_automatic(function) {
                self.fixture(name, fixtures, site);
            } else if self.vocabulary.role(Position::Definition, name) == Some(role)
                && !done.contains(&name)
            {
                done.push(name);
                let anything = Argument {
                    name: None,
                    value: self.unknown(site),
                    spread: true,
                };
                let method = self.member(object, name, site);
                self.call(method, &[anything], site);
            }
        }
    }

    /// What is checked before every test of a folder says nothing of any one of them. Nor does a
    /// guard after it that watches only the machine, such as one for stray files.
    fn drop_preconditions(&mut self, first: usize) {
        let mut checks = self.trace.checks.split_off(first);
        let watches_project = |part: V<'a>| match part.form {
            Form::Mock(_) | Form::Constant { .. } | Form::Lost => true,
            Form::Changed(inner) => inner.is_own(),
            Form::Closure { .. } | Form::Class { .. } | Form::Namespace(_) => {
                self.side_of(part) != Side::Test
            }
            Form::Outside(name) => name.starts_with("fixture."),
            _ => false,
        };
        checks.retain(|check| {
            check.is_in_callback()
                || check.deferred && (check.unfollowed || check.claim.any(&mut { watches_project }))
        });
        self.trace.checks.append(&mut checks);
    }

    /// The functions of a namespace that a runner may call unasked.
    fn hooks_of(&mut self, namespace: Option<&'a crate::lang::ir::Namespace>) -> Vec<&'a Function> {
        let Some(namespace) = namespace else {
            return Vec::new();
        };
        if let Some(known) = self.registry.hooks.get(&address(namespace)) {
            return known.clone();
        }
        let is_hook = |function: &&Function| {
            !self.language.is_statically_typed()
                && (self.is_automatic(function)
                    || matches!(
                        self.vocabulary.role(Position::Definition, &function.name),
                        Some(Role::Setup | Role::Teardown)
                    ))
        };
        let hooks: Vec<_> = namespace
            .binds()
            .filter_map(|bind| bind.function())
            .filter(is_hook)
            .collect();
        self.registry
            .hooks
            .insert(address(namespace), hooks.clone());
        hooks
    }

    fn is_automatic(&self, function: &Function) -> bool {
        self.fixture_option(function, "autouse")
            .is_some_and(|value| matches!(value.kind, Kind::Bool(true)))
    }

    fn fixture_option(&self, function: &'a Function, option: &str) -> Option<&'a Expr> {
        let decorator = function
            .decorators
            .iter()
            .find(|each| self.decorator_role(each) == Some(Role::Fixture))?;
        decorator
            .as_decorator()
            .1
            .iter()
            .find(|argument| argument.name.as_deref() == Some(option))
            .map(|argument| &argument.value)
    }

    pub(super) fn fixture(
        &mut self,
        name: &'a str,
        fixtures: &mut Fixtures<'a>,
        site: Site<'a>,
    ) -> V<'a> {
        let Some((closure, function)) = self
            .find_fixture(name, fixtures)
            .filter(|_| fixtures.open.len() < limits::HELPER_DEPTH)
        else {
            if self.trace.generated || self.language.is_statically_typed() {
                return self.unknown(site);
            }
            let unknown = self.outside(&format!("fixture.{name}"), site);
            self.trace.skipped |= self.outside_role(unknown) == Some(Role::Benchmark);
            return unknown;
        };
        let key = Key::Attribute(address(function), "<fixture>");
        if let Some(known) = self.store.get(key) {
            return self.current(known);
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
        self.fill_parameters(
            function.parameters.get(takes_object..).unwrap_or_default(),
            &mut arguments,
            fixtures,
            site,
        );
        fixtures.open.pop();
        let value = self.enter(closure, &arguments, site);
        self.store.set(key, value);
        value
    }

    fn find_fixture(
        &mut self,
        name: &'a str,
        fixtures: &Fixtures<'a>,
    ) -> Option<(V<'a>, &'a Function)> {
        let method = fixtures.object.and_then(|object| match object.form {
            Form::Instance(class) => self
                .class_member(class, name, 0)
                .map(|method| self.bound_to(method, object)),
            _ => None,
        });
        let mut candidates = Vec::from_iter(method);
        for &frame in &fixtures.frames {
            if self.definition(frame, name, Space::Values).is_some() {
                candidates.extend(self.global(frame, name, Space::Values));
            }
        }
        candidates
            .into_iter()
            .find_map(|candidate| match candidate.form {
                Form::Closure { function, .. }
                    if self.has_decorator(function, Role::Fixture)
                        && !fixtures.open.contains(&address(function)) =>
                {
                    Some((candidate, function))
                }
                _ => None,
            })
    }
}
