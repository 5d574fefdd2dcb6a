//! Assignments and parameters.

use crate::eval::calls::reach::Sources;
use crate::eval::checks::trace::Assignment;
use crate::eval::names::{ENVIRONMENT, GLOBALS};
use crate::eval::store::Key;
use crate::eval::value::{Argument, Entry, Form, Frame, Origin, Site, V, address, positional};
use crate::eval::{Evaluator, GuardKind, Phase};
use crate::lang::ir::{Bind, BindMode, Expr, Gathers, Kind, Nuance, Parameter, Space, Type};
use crate::lang::layout::Side;
use crate::lang::vocabulary::{LibraryRole, Position, Relation};

impl<'a> Evaluator<'a> {
    pub(in crate::eval) fn eval_bind(
        &mut self,
        bind: &'a Bind,
        frame: &'a Frame<'a>,
        site: Site<'a>,
    ) -> V<'a> {
        let value = match &bind.value {
            Some(expr) => {
                // `let _: Box<dyn Port> = adapter;` is there for the compiler.
                let is_unused = matches!(&bind.target.kind, Kind::Nothing)
                    || bind
                        .target
                        .last_name()
                        .is_some_and(|name| name.starts_with('_'));
                if is_unused
                    && bind.annotation.is_some()
                    && self.phase == Phase::Body
                    && matches!(expr.kind, Kind::Name(_) | Kind::Path(_))
                {
                    self.check_other(Relation::Other, site);
                }
                let value = self
                    .default_by_declaration(bind, frame)
                    .unwrap_or_else(|| self.eval(expr, frame));
                match (bind.declared_type(), &expr.kind) {
                    (Some(target), Kind::Call(call)) => {
                        self.collected_into(target, call, value, frame, site)
                    }
                    _ => value,
                }
            }
            None => {
                self.trace.declares_types |= bind.annotation.is_some() && frame.namespace.is_none();
                // `type check = Expect<Equal<A, B>>`
                if bind.declared_type().is_some_and(Type::is_assertion) {
                    self.check_other(Relation::Other, site);
                }
                match self.semantics.checks_declarations {
                    true => self.unknown(site),
                    false => self.opaque(site),
                }
            }
        };
        let value = self.with_named_error(&bind.target, value);
        let value = self.as_trait_object(value, bind.declared_type(), frame);
        self.declare(value, bind.declared_type(), frame);
        self.assign(&bind.target, value, bind.mode, frame);
        value
    }

    pub(in crate::eval) fn assign(
        &mut self,
        target: &'a Expr,
        value: V<'a>,
        mode: BindMode,
        frame: &'a Frame<'a>,
    ) {
        let site = frame.site(target.span);
        match &target.kind {
            Kind::Name(name)
                if mode == BindMode::Assign
                    && let Some(owner) = self.field_owner(name, frame) =>
            {
                self.set_member(owner, name, value, site)
            }
            Kind::Name(name) if mode == BindMode::Assign => {
                let is_signal = self.control.awaits_project && value.is_scalar();
                let value = if is_signal {
                    self.changed(value)
                } else {
                    value
                };
                let holder = self.holder(name, frame);
                let is_projects = holder.namespace.is_some() && holder.side != Side::Test;
                let value = match is_projects
                    && self.semantics.has_package_scope
                    && self.phase != Phase::Reading
                {
                    true => self.handed_to_package(holder, name, value, site),
                    false => value,
                };
                self.set_variable(holder, name, value)
            }
            Kind::Name(name) => self.set_variable(frame, name, value),
            Kind::Member(member) => {
                let owner = self.eval(&member.0, frame);
                self.notice_mutation(&member.0, frame);
                let value = match owner.form {
                    Form::Namespace(file) if self.semantics.has_package_scope => {
                        self.handed_to_package(file, &member.1, value, site)
                    }
                    _ => value,
                };
                self.set_member(owner, &member.1, value, site);
            }
            Kind::Index(parts) => {
                let (owner, key) = (self.eval(&parts[0], frame), self.eval(&parts[1], frame));
                self.notice_mutation(&parts[0], frame);
                match key.text() {
                    Some(name) => self.set_member(owner, name, value, site),
                    None => self.mutate(owner, &[key, value], site),
                }
            }
            _ => {
                self.for_each_piece(target, value, frame, &mut |ev, piece, part| {
                    ev.assign(piece, part, mode, frame)
                });
            }
        }
    }

    /// After `parse(&mut count)`, `count` is unknown. A number has no identity that could escape.
    pub(in crate::eval) fn lend(
        &mut self,
        variable: &'a Expr,
        value: V<'a>,
        frame: &'a Frame<'a>,
    ) -> V<'a> {
        if value.is_scalar() && self.phase != Phase::Reading {
            // Each gets a value of its own, or `fill(&a); fill(&b)` would leave `a == b`.
            let filled = self.changed(self.opaque(value.site));
            self.assign(variable, filled, BindMode::Assign, frame);
        }
        value
    }

    /// The scope that declares a name, or the outermost one.
    pub(in crate::eval) fn holder(&mut self, name: &'a str, frame: &'a Frame<'a>) -> &'a Frame<'a> {
        let declares = |scope: &&Frame| {
            self.store.has(Key::Variable(address(*scope), name))
                || scope
                    .namespace
                    .is_some_and(|namespace| namespace.definition(Space::Values, name).is_some())
        };
        let (found, file) = (
            frame.chain().find(declares),
            frame.chain().last().unwrap_or(frame),
        );
        found
            .or_else(|| Some(self.in_package(file, name)?.frame))
            .unwrap_or(file)
    }

    pub(in crate::eval) fn set_variable(
        &mut self,
        scope: &'a Frame<'a>,
        name: &'a str,
        mut value: V<'a>,
    ) {
        let key = Key::Variable(address(scope), name);
        if self.control.guards.len() > scope.guard_depth {
            self.mark_volatile(scope, name, value);
            let conditions = self.control.conditions_since(scope.guard_depth);
            let is_unset = |earlier: &V| matches!(earlier.form, Form::Unknown);
            if let Some(earlier) = self
                .store
                .get(key)
                .filter(|earlier| !is_unset(earlier) || value.is_own())
            {
                value = self.either(&[value, earlier], &conditions, value.site);
            }
        }
        self.store.set(key, value);
    }

    fn mark_volatile(&mut self, scope: &'a Frame<'a>, name: &'a str, value: V<'a>) {
        if self
            .control
            .guards
            .iter()
            .skip(scope.guard_depth)
            .any(|guard| guard.kind == GuardKind::Callback)
        {
            self.store.set(Key::Volatile(address(scope), name), value);
        }
    }

    /// A callback that changes `calls` will change whatever `calls` holds when it runs.
    pub(in crate::eval) fn notice_mutation(&mut self, target: &'a Expr, frame: &'a Frame<'a>) {
        if let Some(name) = target.root_name().filter(|_| self.control.in_callback()) {
            let holder = self.holder(name, frame);
            self.mark_volatile(holder, name, self.unknown(frame.site(target.span)));
        }
    }

    pub fn set_member(&mut self, owner: V<'a>, name: &'a str, mut value: V<'a>, site: Site<'a>) {
        self.tick += 1;
        self.notice_environment(owner);
        if matches!(owner.form, Form::Mock(_))
            && self
                .framework()
                .call_method(self, owner, name, &[Argument::positional(value)], site)
                .is_some()
        {
            return;
        }
        if self.control.in_callback() && matches!(owner.form, Form::Unknown) {
            self.trace.callback_members.push(name);
        }
        if !self.control.guards.is_empty() {
            value = self.either(&[value], &self.control.conditions_since(0), value.site);
        }
        self.trace.assignments.push(Assignment {
            owner,
            name,
            value,
            calls_before: self.trace.calls.len(),
        });
        let is_data = matches!(owner.form, Form::Record { .. })
            && owner.origin == Origin::Named
            && !self.store.has_escaped(owner);
        if !(is_data || self.is_own_now(owner))
            || matches!(owner.form, Form::Mock(_) | Form::External(_))
        {
            self.escape(value);
        }
        match owner.peeled().form {
            Form::Record { class, entries } => {
                let entry: Entry = (Some(self.own(Form::Text(name), site)), value);
                let others = entries
                    .iter()
                    .copied()
                    .filter(|(key, _)| key.and_then(|key| key.text()) != Some(name));
                let updated = self.record(class, &others.chain([entry]).collect::<Vec<_>>(), site);
                self.replace(owner.peeled(), updated);
            }
            Form::List(_) => self.mutate(owner, &[value], site),
            Form::External("") => self.store.set(Key::Attribute(GLOBALS, name), value),
            _ => {
                // A setter may be project code.
                if self.semantics.has_accessors
                    && matches!(
                        owner.peeled().form,
                        Form::Call { .. } | Form::Member { .. } | Form::Constant { .. }
                    )
                    && self.phase != Phase::Reading
                {
                    self.escape(owner);
                }
                self.store.set(owner.attribute(name), value);
            }
        }
    }

    /// After `os.environ["TZ"] = "UTC"`, what set-up did to the environment no longer matters.
    pub(in crate::eval) fn notice_environment(&mut self, changed: V<'a>) {
        if let Form::External(name) = changed.form
            && self.vocabulary.role(Position::Function, name) == LibraryRole::Environment
            && self.phase == Phase::Body
        {
            self.store.set(ENVIRONMENT, changed);
        }
    }

    /// Notes that a collection has taken in these values, in a way that is not modelled.
    pub(in crate::eval) fn mutate(&mut self, owner: V<'a>, added: &[V<'a>], site: Site<'a>) {
        self.tick += 1;
        if owner.origin == Origin::Project {
            added
                .iter()
                .chain([&owner])
                .for_each(|value| self.escape(value));
        } else {
            let parts = [&[owner], added, &self.control.conditions_since(0)].concat();
            self.replace(owner, self.combined(&parts, site));
        }
    }

    /// After `alias = cart; cart["tea"] = 1`, `alias` too leads to the new version.
    pub(in crate::eval) fn replace(&mut self, old: V<'a>, new: V<'a>) {
        let first = self
            .store
            .get(Key::FirstVersion(old.identity()))
            .unwrap_or(old);
        if self.store.has_escaped(old) {
            self.store.mark_escaped(new);
        }
        self.store.set(Key::FirstVersion(new.identity()), first);
        self.store.set(Key::Version(first.identity()), new);
    }

    pub(in crate::eval) fn bind_parameters(
        &mut self,
        parameters: &'a [Parameter],
        arguments: &[Argument<'a>],
        frame: &'a Frame<'a>,
    ) {
        let mut in_order = arguments
            .iter()
            .filter(|argument| argument.name.is_none() && !argument.spread);
        let is_open = arguments.iter().any(|argument| argument.spread);
        for parameter in parameters {
            let site = frame.site(parameter.pattern.span);
            let value = match parameter.gathers {
                Gathers::One => {
                    let by_name = || {
                        arguments.iter().find(|argument| {
                            argument.name.is_some() && argument.name == parameter.name()
                        })
                    };
                    let given = by_name()
                        .or_else(|| in_order.next())
                        .map(|argument| argument.value);
                    match (given, &parameter.default) {
                        (Some(value), None) => value,
                        (Some(value), _) if value.nuance() != Nuance::Undefined => value,
                        _ if is_open => self.any_of(arguments, site),
                        (_, Some(default)) => self.eval(default, frame),
                        (None, None) if self.semantics.arguments_are_loose => {
                            self.own(Form::Null, site)
                        }
                        (None, None) => self.unknown(site),
                    }
                }
                _ if is_open => {
                    self.mixed_by_project(&positional(arguments).collect::<Vec<_>>(), site)
                }
                Gathers::Positional => self.list(
                    &in_order
                        .by_ref()
                        .map(|argument| argument.value)
                        .collect::<Vec<_>>(),
                    site,
                ),
                Gathers::Named => {
                    let is_left =
                        |name: &&str| parameters.iter().all(|each| each.name() != Some(name));
                    let entries: Vec<Entry> = (arguments.iter())
                        .filter_map(|argument| {
                            Some((
                                Some(self.own(Form::Text(argument.name.filter(is_left)?), site)),
                                argument.value,
                            ))
                        })
                        .collect();
                    self.record(None, &entries, site)
                }
            };
            let value = self.as_declared(value, parameter.declared_type(), frame);
            let value = self.as_trait_object(value, parameter.declared_type(), frame);
            self.declare(value, parameter.declared_type(), frame);
            self.assign(&parameter.pattern, value, BindMode::Declare, frame);
        }
    }

    /// One of the values that a spread argument stands for.
    fn any_of(&self, arguments: &[Argument<'a>], site: Site<'a>) -> V<'a> {
        let spread = arguments.iter().filter(|each| each.spread);
        let sources = spread.fold(Sources::NONE, |all, each| all.with(each.value.sources));
        self.make_from(sources, Form::Unknown, Origin::Project, site)
    }

    /// The items of a collection, when it is written out and short enough to read one by one.
    pub fn rows_of(&mut self, collection: V<'a>) -> Option<Vec<V<'a>>> {
        let Form::List(items) = collection.form else {
            return None;
        };
        // Loops within loops multiply, so a test that has run long reads each further one once.
        if self.has_run_long() {
            self.trace.incomplete = true;
            return None;
        }
        self.trace.incomplete |= items.len() > crate::base::limits::TABLE_ROWS;
        (!items.is_empty() || !self.control.is_deferred()).then_some(())?;
        let (head, tail) = items.split_at(items.len().min(crate::base::limits::TABLE_ROWS));
        let rest = (!tail.is_empty())
            .then(|| self.item_of(self.list(tail, collection.site), collection.site));
        Some(
            head.iter()
                .map(|item| self.current(item))
                .chain(rest)
                .collect(),
        )
    }
}
