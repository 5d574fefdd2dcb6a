//! Resolves names as the language does: scopes, imports, globs and modules.
//!
//! ```python
//! from shop import Cart, LIMIT  # `Cart` is a Form::Class, and `LIMIT` a Form::Constant, not yet read
//! from pytest import raises     # not in the project: Form::External("pytest.raises")
//! ```
//!
//! A definition is evaluated when its name is first used, so an unused import loads no file.

pub mod class_scope;
mod globs;
mod modules;
mod packages;

use crate::eval::store::Key;
use crate::eval::value::{Declarer, Form, Frame, Origin, Site, V, address};
use crate::eval::{Evaluator, Flow, Phase};
use crate::lang::ir::{Bind, BindMode, Expr, Kind, Name, PARENT, Space};
use crate::lang::layout::Side;
use crate::lang::vocabulary::{CheckRole, LibraryRole, Position, Role, RunnerRole};

/// Owners in the store that are no value.
pub(in crate::eval) const MOCKED_MODULES: usize = 0;
pub(in crate::eval) const GLOBALS: usize = 1;
/// Set when the test itself has changed the environment.
pub(in crate::eval) const ENVIRONMENT: Key = Key::Escaped(GLOBALS);

#[derive(Clone, Copy)]
pub struct Definition<'a> {
    pub bind: &'a Bind,
    pub frame: &'a Frame<'a>,
}

impl<'a> Evaluator<'a> {
    pub fn lookup(&mut self, name: &'a str, frame: &'a Frame<'a>, site: Site<'a>) -> V<'a> {
        if self.semantics.has_class_scope {
            return self.lookup_in_classes(name, frame, site);
        }
        for scope in frame.chain() {
            if let Some(value) = self
                .variable(scope, name)
                .or_else(|| self.global(scope, name, Space::Values))
            {
                return value;
            }
        }
        // `import "example.com/shopkit"` binds `shop` if that is the name of the package there.
        let package =
            (self.semantics.has_package_scope).then(|| self.project.library(frame.module, name));
        match package.flatten() {
            Some(path) => self.package(path, site),
            None => (self.starred_word(name, frame, site))
                .unwrap_or_else(|| self.global_name(name, site)),
        }
    }

    /// A name that no scope declares: one that the test has made global, or an outside one.
    pub(in crate::eval) fn global_name(&mut self, name: &'a str, site: Site<'a>) -> V<'a> {
        // A set-up file that wraps `it` still leaves it declaring tests.
        let declares = || {
            matches!(
                self.vocabulary.role(Position::Function, name),
                Some(Role::Runner(RunnerRole::Test | RunnerRole::Suite))
            )
        };
        match self.store.get(Key::Attribute(GLOBALS, name)) {
            Some(value) if !declares() => self.changed(self.current(value)),
            _ => self.external(name, site),
        }
    }

    pub(in crate::eval) fn variable(&self, scope: &'a Frame<'a>, name: &'a str) -> Option<V<'a>> {
        let key = Key::Variable(address(scope), name);
        let value = self.current(self.store.get(key)?);
        let is_inherited = self.phase != Phase::Collecting && !self.store.is_fresh(key);
        let is_stale = self.store.has(Key::Volatile(address(scope), name))
            // After `debug = true; Run()`, the project may have changed its `debug` again.
            || scope.namespace.is_some()
                && scope.side != Side::Test
                && value.is_own()
                && self.trace.calls.len() > value.calls_before as usize;
        Some(if self.phase == Phase::Reading {
            value
        } else if is_inherited && self.is_shared_state(name, value) {
            self.changed_elsewhere(value)
        } else if is_stale {
            self.changed(value)
        } else {
            value
        })
    }

    /// Whether other tests may have filled or reassigned a variable that they all see.
    fn is_shared_state(&self, name: &str, value: V<'a>) -> bool {
        matches!(
            value.form,
            Form::List([]) | Form::Record { entries: [], .. }
        ) || self.file.reassigns(name)
    }

    /// The value of a name that a namespace defines or brings in with a glob.
    pub fn global(&mut self, scope: &'a Frame<'a>, name: &'a str, space: Space) -> Option<V<'a>> {
        let Definition { bind, frame } = self.definition(scope, name, space)?;

        if let Some(value) = self
            .variable(frame, name)
            .filter(|_| space == Space::Values)
        {
            return Some(value);
        }
        if let Some(value) = self.names.fixed.get(&address(bind)) {
            return Some(self.current(value));
        }
        if self.names.in_progress.contains(&address(bind)) {
            return None;
        }
        let site = frame.site(bind.target.span);
        let is_item = bind.value.as_ref().is_some_and(is_item_or_alias)
            && !frame.is_rebound(name)
            && bind.mode != BindMode::Constant;
        // `export const test = base.extend({ .. })` in a kit
        let declares = || {
            frame.side == Side::Kit
                && self.vocabulary.role(Position::Function, name) == RunnerRole::Test
        };
        if !is_item && frame.side != Side::Test && !bind.test_only && !declares() {
            let constant = self.make(
                Form::Constant {
                    name,
                    bind,
                    frame,
                    class: None,
                },
                Origin::Named,
                site,
            );
            return Some(self.current(constant));
        }
        let value = self.define(bind, frame, name);
        let is_fixed = matches!(
            value.form,
            Form::Closure { .. }
                | Form::Class { .. }
                | Form::Namespace(_)
                | Form::Macro { .. }
                | Form::External(_)
        );
        // A table of literals is built once for all tests; what each does to it is in the store.
        let is_literal = |part: &Expr| {
            matches!(
                part.kind,
                Kind::Null
                    | Kind::Bool(_)
                    | Kind::Number(_)
                    | Kind::Text(_)
                    | Kind::List(_)
                    | Kind::Record(_)
            )
        };
        let is_table = value.size > 100
            && !frame.is_rebound(name)
            && bind
                .value
                .as_ref()
                .is_some_and(|it| !it.any(|part| !is_literal(part)))
            && !self.is_shared_state(name, value);
        if (is_item && is_fixed || is_table)
            && matches!(bind.target.kind, Kind::Name(_))
            && !self.budget.is_exhausted()
        {
            self.names.fixed.insert(address(bind), value);
            return Some(value);
        }
        if frame.is_rebound(name) && matches!(value.form, Form::Class { .. } | Form::Closure { .. })
        {
            // `f = wrap(f)`
            return Some(self.mixed_by_project(&[value, self.unknown(site)], site));
        }
        let is_stale = frame.is_rebound(name)
            || self.phase != Phase::Collecting && self.is_shared_state(name, value);
        let value = if is_stale {
            self.changed_elsewhere(value)
        } else {
            value
        };
        if space == Space::Values {
            self.store.set(Key::Variable(address(frame), name), value);
        }
        Some(self.current(value))
    }

    /// Evaluates a definition as its file did on loading, whatever the test is in the middle of.
    fn define(&mut self, bind: &'a Bind, frame: &'a Frame<'a>, name: &'a str) -> V<'a> {
        let site = frame.site(bind.target.span);
        let Some(expr) = &bind.value else {
            return self.unknown(site);
        };
        self.names.in_progress.push(address(bind));
        let outer = (
            std::mem::take(&mut self.control.guards),
            std::mem::take(&mut self.control.attempts),
            self.control.flow,
            self.phase,
        );
        let checks = self.trace.checks.len();
        self.control.flow = Flow::Next;
        if self.phase == Phase::Body {
            self.phase = Phase::Setup;
        }
        let mut value = self.eval(expr, frame);
        if !matches!(bind.target.kind, Kind::Name(_)) {
            value = self.destructure_one(&bind.target, value, name, frame);
        }
        self.trace.checks.truncate(checks);
        (
            self.control.guards,
            self.control.attempts,
            self.control.flow,
            self.phase,
        ) = outer;
        self.names.in_progress.pop();
        value
    }

    pub fn definition(
        &mut self,
        scope: &'a Frame<'a>,
        name: &'a str,
        space: Space,
    ) -> Option<Definition<'a>> {
        let namespace = scope.namespace?;
        if let Some(bind) = namespace.definition(space, name) {
            return Some(Definition { bind, frame: scope });
        }
        let is_in_package = self.semantics.has_package_scope && scope.parent.is_none();
        if !is_in_package {
            namespace.globs().next()?;
        }
        let key = (address(scope), space, name);
        if let Some(known) = self.names.definitions.get(&key) {
            return *known;
        }
        let is_outermost = self.names.in_progress.is_empty();
        let found = (is_in_package
            .then(|| self.in_package(scope, name))
            .flatten())
        .or_else(|| {
            self.through_globs(
                scope,
                name,
                space,
                &mut [address(scope)].into_iter().collect(),
            )
        });
        // A miss may be due to a cycle of imports that is still open, so it is not kept.
        if (found.is_some() || is_outermost) && !self.budget.is_exhausted() {
            self.names.definitions.insert(key, found);
        }
        found
    }

    pub(in crate::eval) fn path(
        &mut self,
        names: &'a [Name],
        frame: &'a Frame<'a>,
        site: Site<'a>,
    ) -> V<'a> {
        let Some((first, rest)) = names.split_first() else {
            return self.unknown(site);
        };
        let mut value = self.path_start(first, frame, site);
        for (place, name) in rest.iter().enumerate() {
            let inner = match value.form {
                Form::Namespace(scope) if name == PARENT => {
                    self.parent_frame(scope).map(|up| self.namespace(up, site))
                }
                Form::Namespace(scope) if place + 1 < rest.len() => {
                    self.global(scope, name, Space::Modules)
                }
                _ => None,
            };
            value = inner.unwrap_or_else(|| self.member(value, name, site));
        }
        value
    }

    /// The first name of a path is a module or type, even where a variable is called the same.
    fn path_start(&mut self, name: &'a str, frame: &'a Frame<'a>, site: Site<'a>) -> V<'a> {
        let module = match name {
            "crate" => Some(self.crate_frame(frame)),
            "self" => frame
                .chain()
                .find(|each| each.namespace.is_some() && !each.is_expansion()),
            PARENT => self.parent_frame(frame),
            _ => None,
        };
        if let Some(module) = module {
            return self.namespace(module, site);
        }
        for scope in frame.chain() {
            let holds_names = |value: &V| {
                matches!(
                    value.form,
                    Form::Namespace(_)
                        | Form::Class { .. }
                        | Form::External(_)
                        | Form::Member { .. }
                        | Form::Unfollowed
                )
            };
            let found = (self.variable(scope, name).filter(holds_names))
                .or_else(|| self.global(scope, name, Space::Modules))
                .or_else(|| self.global(scope, name, Space::Values).filter(holds_names));
            if let Some(value) = found {
                return value;
            }
        }
        let library = self.project.library(frame.module, name);
        match library {
            Some(path) => self.package(path, site),
            None => self.external(name, site),
        }
    }

    pub fn external(&mut self, name: &str, site: Site<'a>) -> V<'a> {
        use RunnerRole::*;
        let word = self.vocabulary.word(Position::Function, name);
        let alias = word.filter(|word| word.role == Role::Alias);
        let separator = self.semantics.separator;
        let name = match (
            alias.and_then(|it| it.alias.as_deref()),
            name.split_once(separator),
        ) {
            (Some(owner), Some((_, rest))) if owner.ends_with(separator) => {
                self.keep_text(&[owner, rest].concat())
            }
            (Some("<last>"), _) => name.rsplit(separator).next().unwrap_or(name),
            (alias, _) => alias.unwrap_or(name),
        };
        if word.is_some()
            && let Ok(number) = name.parse()
        {
            return self.own(Form::Number(number), site);
        }
        let meant = self.vocabulary.word(Position::Function, name);
        let role = meant.map(|word| word.role);
        if let Some(role @ Role::Runner(Test | Suite | Setup | Teardown | Extend)) = role {
            let makes_declarer = role == Extend;
            let declarer = Declarer {
                skipped: word.is_some_and(|word| word.negated),
                pending: makes_declarer.then_some((role, false)),
                context: meant.and_then(|word| word.alias.as_deref()),
                ..Declarer::new(if makes_declarer {
                    Role::Runner(Test)
                } else {
                    role
                })
            };
            return self.own(Form::Declarer(self.keep(declarer)), site);
        }
        let name = self.names.external.get(name).copied().unwrap_or_else(|| {
            let kept = self.keep_text(name);
            self.names.external.insert(kept);
            kept
        });
        let is_own = match role {
            Some(Role::Library(LibraryRole::Clock)) => !self.trace.has_body_call(),
            Some(Role::Library(LibraryRole::Environment)) => {
                self.trace.calls.is_empty()
                    || !self.trace.has_body_call() && self.store.has(ENVIRONMENT)
            }
            Some(
                Role::Library(LibraryRole::Run | LibraryRole::Program)
                | Role::Check(CheckRole::Recording | CheckRole::Done | CheckRole::Unfollowed),
            )
            | None => false,
            Some(_) => true,
        };
        self.make(
            Form::External(name),
            if is_own { Origin::Own } else { Origin::Project },
            site,
        )
    }

    /// A value as it is now, after whatever has changed it.
    pub fn current(&self, mut value: V<'a>) -> V<'a> {
        if value.is_scalar() {
            return value;
        }
        let mut escaped = self.store.has_escaped(value);
        if let Some(latest) = self.store.get(Key::Version(value.identity())) {
            escaped |= self.store.has_escaped(latest);
            value = latest;
        }
        if let Form::Constant {
            bind, class: None, ..
        } = value.form
            && bind.mode != BindMode::Constant
        {
            // Set-up may have changed a variable, but only the body is meant to change `LIMITS`.
            escaped |=
                self.trace.has_body_call() || !self.trace.calls.is_empty() && !bind.is_constant;
        }
        if escaped && self.phase != Phase::Reading {
            self.changed(value)
        } else {
            value
        }
    }
}

impl Frame<'_> {
    pub(in crate::eval) fn is_expansion(&self) -> bool {
        self.module.source.shown.is_empty()
            && self
                .namespace
                .is_some_and(|own| std::ptr::eq(own, &self.module.root))
    }

    fn is_rebound(&self, name: &str) -> bool {
        self.namespace
            .is_some_and(|namespace| namespace.is_rebound(name))
    }
}

/// Whether evaluating this runs no code.
pub(in crate::eval) fn is_item_or_alias(expr: &Expr) -> bool {
    match &expr.kind {
        Kind::Member(member) => is_item_or_alias(&member.0),
        Kind::Await(inner) => is_item_or_alias(inner),
        Kind::Function(_) | Kind::Class(_) | Kind::Namespace(_) | Kind::Macro(_) => true,
        Kind::Import(_) | Kind::Name(_) | Kind::Path(_) => true,
        _ => false,
    }
}

pub(in crate::eval) fn is_hoisted(statement: &Expr) -> bool {
    matches!(&statement.kind, Kind::Bind(bind) if matches!(bind.mode, BindMode::Hoist | BindMode::Module))
}
