//! Reads the members and items of values.

use crate::eval::fold;
use crate::eval::types::structs::is_field;
use crate::eval::value::{Form, Frame, Origin, Site, V, Value};
use crate::eval::{Evaluator, Phase};
use crate::lang::ir::Kind;
use crate::lang::ir::{DEFAULT_EXPORT, Function, Nuance, Operator, Space};
use crate::lang::layout::Side;
use crate::lang::vocabulary::{CheckRole, ClassRole, LibraryRole, Position, Role};

impl<'a> Evaluator<'a> {
    pub fn member(&mut self, owner: V<'a>, name: &'a str, site: Site<'a>) -> V<'a> {
        if let Some(found) = self.known_member(owner, name, site) {
            return found;
        }
        match self.vocabulary.role(Position::Property, name) {
            Some(Role::Library(LibraryRole::Length)) => self.length(owner, site),
            Some(Role::Check(CheckRole::Subject)) => self.expectation(owner, site),
            _ => self.unread_member(owner, name, site),
        }
    }

    pub(in crate::eval) fn unread_member(
        &self,
        owner: V<'a>,
        name: &'a str,
        site: Site<'a>,
    ) -> V<'a> {
        let form = Form::Member { owner, name };
        match owner.form {
            // A member that a test-side class does not define comes from a base or a macro.
            Form::Instance(_)
            | Form::Class { .. }
            | Form::Record { class: Some(_), .. }
            | Form::Namespace(_) => self.make(form, Origin::Project, site),
            // After `install()`, `({}).polluted` may come from a prototype that the project
            // changed.
            Form::Record { .. } if self.trace.has_body_call() => {
                self.make(form, Origin::Project, site)
            }
            Form::Constant { .. } | Form::Member { .. } if owner.origin == Origin::Named => {
                self.make(form, Origin::Named, site)
            }
            _ => self.computed(form, site),
        }
    }

    pub(in crate::eval) fn length(&self, owner: V<'a>, site: Site<'a>) -> V<'a> {
        let form = Form::Op(Operator::Length, self.slice(&[owner]));
        match owner.form {
            Form::List(_) if owner.nuance() != Nuance::Set => self.own(form, site),
            Form::ReadBack(inner) if matches!(inner.form, Form::List(_)) => self.own(form, site),
            _ => self.computed(form, site),
        }
    }

    /// A member whose value the evaluator can tell.
    pub(in crate::eval) fn known_member(
        &mut self,
        owner: V<'a>,
        name: &'a str,
        site: Site<'a>,
    ) -> Option<V<'a>> {
        // An import at the top of a file was bound before any test patched its module.
        let sees_patches =
            self.names.in_progress.is_empty() || !matches!(owner.form, Form::Namespace(_));
        if let Some(value) = self
            .store
            .get(owner.attribute(name))
            .filter(|_| sees_patches)
        {
            let value = self.current(value);
            let is_stale = match owner.form {
                Form::Mock(_) => self.is_exposed(owner) && !self.is_own_now(owner),
                Form::External(_) => !self.trace.calls.is_empty(),
                // Where no setter runs, `cart.limit = 3` holds until `cart` is handed to project
                // code.
                Form::Call { .. } if !self.semantics.has_accessors => self.store.has_escaped(owner),
                _ if value.is_scalar()
                    && value.calls_before as usize >= self.trace.calls.len()
                    && self.phase == Phase::Body
                    && self.is_plain_field(owner, name) =>
                {
                    false
                }
                _ => !self.is_own_now(owner),
            };
            return Some(if is_stale && self.phase != Phase::Reading {
                self.changed(value)
            } else {
                value
            });
        }
        match owner.form {
            Form::Record { class, .. } => match owner.entry(name) {
                Some(Value {
                    form: Form::Closure { function, .. },
                    ..
                }) if self.has_decorator(function, ClassRole::Getter) => {
                    Some(self.read_getter(self.bound_to(owner.entry(name)?, owner), site))
                }
                Some(value) => Some(self.taken_from(owner, value)),
                None => (self.omitted_field(owner, name))
                    .or_else(|| self.bound_member(class?, owner, name, site))
                    .or_else(|| self.promoted_member(class?, owner, name, site)),
            },
            Form::List(items) => {
                Some(self.taken_from(owner, items.get(name.parse::<usize>().ok()?)?))
            }
            Form::Instance(class) => (self.bound_member(class, owner, name, site))
                .or_else(|| self.promoted_member(class, owner, name, site)),
            Form::Class { .. } => {
                let found = self.class_member(owner, name, 0)?;
                Some(match (owner.origin, found.form) {
                    (Origin::Project, Form::Closure { .. }) => {
                        self.make(found.form, Origin::Project, found.site)
                    }
                    (Origin::Project, _) => self.changed(found),
                    _ => found,
                })
            }
            Form::Namespace(frame) => self.export(owner, frame, name, site),
            Form::External("") => {
                Some(self.global_name(if name == DEFAULT_EXPORT { "test" } else { name }, site))
            }
            Form::External(_) if name == DEFAULT_EXPORT && self.semantics.modules_are_objects => {
                Some(owner)
            }
            Form::External(path) if path.len() < 200 && !self.is_property_of_any(path, name) => {
                Some(self.external(&[path, self.semantics.separator, name].concat(), site))
            }
            Form::Unfollowed => Some(owner),
            // `Cart().total`, after `patch.object(Cart, "total")`.
            Form::Call { callee: class, .. } if matches!(class.form, Form::Class { .. }) => self
                .store
                .get(class.attribute(name))
                .filter(|double| matches!(double.form, Form::Mock(_))),
            Form::Mock(_) | Form::Declarer(_) | Form::Expectation { .. } => {
                Some(self.framework().member(self, owner, name, site))
            }
            Form::Changed(inner) => {
                let keeps_members = matches!(
                    inner.form,
                    Form::Record { .. } | Form::Instance(_) | Form::List(_) | Form::Either { .. }
                );
                let value =
                    self.known_member(Some(inner).filter(|_| keeps_members)?, name, site)?;
                Some(match value.form {
                    Form::Closure {
                        receiver: Some(_), ..
                    } => self.bound_to(value, owner),
                    _ if self.semantics.has_plain_data && self.starts_empty(inner, name, value) => {
                        return None;
                    }
                    _ => self.changed(value),
                })
            }
            Form::ReadBack(inner) | Form::Stubbed { value: inner, .. } => {
                self.known_member(inner, name, site)
            }
            Form::Either {
                options,
                conditions,
            } if options.len() <= 4 => {
                let real = options
                    .iter()
                    .filter(|option| !matches!(option.form, Form::Null | Form::Variant(..)));
                let members: Option<Vec<_>> = real
                    .map(|option| self.known_member(option, name, site))
                    .collect();
                members
                    .filter(|members| !members.is_empty())
                    .map(|members| self.either(&members, conditions, site))
            }
            _ => None,
        }
    }

    /// Whether setting and reading a field of a new object of the project runs none of its code.
    fn is_plain_field(&mut self, object: V<'a>, name: &'a str) -> bool {
        let Form::Call { callee: class, .. } = object.peeled().form else {
            return false;
        };
        let is_plain = |ev: &mut Self, it: V<'a>| matches!(it.form, Form::Class { class, .. } if class.decorators.iter().all(|each| ev.decorator_role(each).is_some()));
        self.ancestors(class).into_iter().all(|it| is_plain(self, it))
            && self.class_member(class, name, 0).is_none_or(|it| matches!(it.form, Form::Constant { bind, .. } if !bind.value.iter().any(|value| matches!(value.kind, Kind::Call(_)))))
            && self.method_with_role(class, ClassRole::Initialiser).is_none()
    }

    /// Whether a member of an outside name is one that every value has, such as `length` or `should`.
    fn is_property_of_any(&self, path: &str, name: &str) -> bool {
        match self.vocabulary.role(Position::Property, name) {
            Some(Role::Check(CheckRole::Subject)) => self
                .vocabulary
                .word(Position::Function, &format!("{path}.{name}"))
                .is_none(),
            role => role == LibraryRole::Length,
        }
    }

    /// In `{ get count() { return calls } }`, a callback may have changed `calls` since.
    fn read_getter(&mut self, getter: V<'a>, site: Site<'a>) -> V<'a> {
        let value = self.call(getter, &[], site);
        if self.trace.calls.is_empty() {
            value
        } else {
            self.changed(value)
        }
    }

    fn taken_from(&self, owner: V<'a>, value: V<'a>) -> V<'a> {
        let value = self.current(value);
        match value.form {
            Form::Closure {
                receiver: None,
                function,
                ..
            } if function.receiver == crate::lang::ir::Receiver::Implicit => {
                self.bound_to(value, owner)
            }
            Form::Closure { .. } | Form::Class { .. } | Form::Namespace(_) | Form::ReadBack(_) => {
                value
            }
            _ if value.origin == Origin::Named && self.phase != Phase::Reading => {
                self.holding(Form::ReadBack(value), value.site)
            }
            _ => value,
        }
    }

    pub fn bound_to(&self, method: V<'a>, object: V<'a>) -> V<'a> {
        match method.form {
            Form::Closure {
                function,
                frame,
                class,
                ..
            } => self.make(
                Form::Closure {
                    function,
                    frame,
                    receiver: Some(object),
                    class,
                },
                method.origin,
                method.site,
            ),
            _ => method,
        }
    }

    pub(in crate::eval) fn bound_member(
        &mut self,
        class: V<'a>,
        object: V<'a>,
        name: &'a str,
        site: Site<'a>,
    ) -> Option<V<'a>> {
        let found = self.class_member(class, name, 0)?;
        match found.form {
            Form::Closure { function, .. } if self.has_decorator(function, ClassRole::Getter) => {
                let getter = self.bound_to(found, object);
                let value =
                    (self.side_of(getter) == Side::Test).then(|| self.call(getter, &[], site))?;
                Some(if object.is_own() {
                    value
                } else {
                    self.changed(value)
                })
            }
            Form::Closure { .. } => Some(self.bound_to(found, object)),
            // A field of a struct, or one that only a constructor sets.
            Form::Constant { bind, class, .. }
                if bind.value.is_none() || class.is_some_and(|it| is_field(it, bind)) =>
            {
                None
            }
            _ if object.is_own() => Some(found),
            _ => Some(self.changed(found)),
        }
    }

    pub fn has_decorator(&self, function: &Function, role: impl Into<Role>) -> bool {
        let role = Some(role.into());
        function
            .decorators
            .iter()
            .any(|decorator| self.decorator_role(decorator) == role)
    }

    fn export(
        &mut self,
        owner: V<'a>,
        frame: &'a Frame<'a>,
        name: &'a str,
        site: Site<'a>,
    ) -> Option<V<'a>> {
        let spaces = [Space::Values, Space::Modules, Space::Macros];
        if let Some(found) = spaces
            .into_iter()
            .find_map(|space| self.global(frame, name, space))
        {
            return Some(found);
        }
        if let Some(path) =
            self.language
                .submodule(&self.project.layout, &frame.module.source.path, name)
        {
            return Some(self.package(&path, site));
        }
        if name == DEFAULT_EXPORT {
            return Some(owner);
        }
        if let Some(default) = self
            .global(frame, DEFAULT_EXPORT, Space::Values)
            .filter(|default| default.identity() != owner.identity())
        {
            return self.within_depth(|ev| ev.member(default, name, site));
        }
        if let Some(found) = self.exported_macro(frame, name) {
            return Some(found);
        }
        // `export * from "vitest"` in a test's own support file.
        for glob in frame.namespace?.globs() {
            if let Some(source) = self
                .glob(glob, frame)
                .filter(|source| matches!(source.form, Form::External(_)))
            {
                return Some(self.member(source, name, site));
            }
        }
        (frame.side == Side::Test).then(|| self.make(Form::Unfollowed, Origin::Project, site))
    }

    pub fn index(&mut self, owner: V<'a>, key: V<'a>, site: Site<'a>) -> V<'a> {
        let position = fold::number(key).filter(|number| number.fract() == 0.0);
        let found = match (owner.form, key.text(), position) {
            (Form::List(items), _, Some(position)) => {
                let position = if position < 0.0 {
                    position + items.len() as f64
                } else {
                    position
                };
                items
                    .get(position as usize)
                    .map(|item| self.taken_from(owner, item))
            }
            (Form::List(items), ..)
                if let Form::Op(Operator::Range, [start, end]) = key.form
                    && self.semantics.collections_have_operators =>
            {
                let place = |bound: V, open: usize| match bound.form {
                    Form::Null => Some(open),
                    _ => fold::number(bound).map(|it| {
                        (if it < 0.0 {
                            it + items.len() as f64
                        } else {
                            it
                        } as usize)
                            .min(items.len())
                    }),
                };
                let part = place(start, 0)
                    .zip(place(end, items.len()))
                    .and_then(|(start, end)| items.get(start..end));
                part.map(|part| self.list(part, site))
            }
            // `seen[Paid] = "yes"`, and then `seen[Paid]`
            (Form::Op(Operator::Combine, &[_, set, value]), ..)
                if matches!(key.form, Form::Constant { .. })
                    && set.identity() == key.identity() =>
            {
                Some(value)
            }
            (Form::ReadBack(inner), ..) => return self.index(inner, key, site),
            (Form::Changed(inner), None, Some(_))
                if self.semantics.errors_are_results && matches!(inner.form, Form::List(_)) =>
            {
                let item = self.index(inner, key, site);
                Some(self.changed(item))
            }
            // `value, err := helper()`, where the helper has several `return`s.
            (
                Form::Either {
                    options,
                    conditions,
                },
                None,
                Some(_),
            ) if self.semantics.errors_are_results
                && options.iter().all(|it| matches!(it.form, Form::List(_))) =>
            {
                let items: Vec<_> = options.iter().map(|it| self.index(it, key, site)).collect();
                Some(self.either(&items, conditions, site))
            }
            (
                Form::Record { .. } | Form::Namespace(_) | Form::Changed(_) | Form::Instance(_),
                Some(name),
                _,
            ) if self.semantics.items_are_members
                || matches!(owner.peeled().form, Form::Record { .. }) =>
            {
                self.known_member(owner, name, site)
            }
            _ => None,
        };
        found.unwrap_or_else(|| {
            let form = Form::Index { owner, key };
            let is_named = owner.origin == Origin::Named
                && key.origin <= Origin::Named
                && !matches!(owner.form, Form::Record { .. });
            if is_named {
                self.make(form, Origin::Named, site)
            } else {
                self.computed(form, site)
            }
        })
    }

    pub fn item_of(&self, collection: V<'a>, site: Site<'a>) -> V<'a> {
        match collection.form {
            Form::Op(Operator::Entries, &[inner]) => self.list(
                &[self.combined(&[inner], site), self.item_of(inner, site)],
                site,
            ),
            _ => self.computed(Form::Item(collection), site),
        }
    }

    pub(in crate::eval) fn entries_of(&self, collection: V<'a>, site: Site<'a>) -> V<'a> {
        let position = |place: usize| self.own(Form::Number(place as f64), site);
        let pairs: Vec<_> = match collection.form {
            Form::ReadBack(inner) => return self.entries_of(inner, site),
            Form::List(items) => (items.iter().enumerate())
                .map(|(place, &item)| [position(place), item])
                .collect(),
            Form::Record {
                class: None,
                entries,
            } => (entries.iter())
                .filter_map(|&(key, value)| Some([key?, value]))
                .collect(),
            _ => return self.op(Operator::Entries, &[collection], site),
        };
        let pairs: Vec<_> = pairs.iter().map(|pair| self.list(pair, site)).collect();
        self.list(&pairs, collection.site)
    }

    pub fn side_of(&self, value: V<'a>) -> Side {
        match value.form {
            // Written among the implementation, it may be kept only so that it stays tested.
            Form::Closure {
                function, frame, ..
            } if function.test_only && frame.side != Side::Test => Side::Kit,
            Form::Class { class, .. } if class.body.test_only => Side::Test,
            Form::Closure { frame, .. }
            | Form::Class { frame, .. }
            | Form::Macro { frame, .. }
            | Form::Namespace(frame) => frame.side,
            _ => Side::Implementation,
        }
    }

    pub fn decorator_role(&self, decorator: &crate::lang::ir::Expr) -> Option<Role> {
        self.vocabulary
            .role(Position::Decorator, decorator.as_decorator().0.last_name()?)
    }
}
