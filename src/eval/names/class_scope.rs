//! Names in a language whose code all stands in classes, and sees their members without a prefix.
//!
//! ```java
//! class CartTest extends ShopTest {
//!     @Test void adds() { cart.add(TEA); }  // `cart` may be a field of ShopTest, and `TEA` a static import
//! }
//! ```

use rustc_hash::FxHashMap;

use crate::eval::store::Key;
use crate::eval::value::{Form, Frame, Site, V, address};
use crate::eval::{Evaluator, Phase, ScopedType};
use crate::lang::ir::{Bind, BindMode, Class, Function, Space, THIS};
use crate::lang::vocabulary::{ClassRole, LibraryRole, Position, Role, RunnerRole};

/// What has been worked out about classes. It lasts for the whole file.
#[derive(Default)]
pub struct Classes<'a> {
    /// By the address of a class: its bases, nearest first.
    bases: FxHashMap<usize, &'a [V<'a>]>,
    /// By the address of a class's body: its members, but for plain methods.
    set_up: FxHashMap<usize, &'a [&'a Bind]>,
    /// By the address of a callee: the overload that its arguments chose.
    pub chosen: FxHashMap<usize, V<'a>>,
    /// By the identity of a value: the type of the last variable that took it.
    pub declared: FxHashMap<usize, ScopedType<'a>>,
}

/// A class whose body lies around some code, with the object on which that code runs.
pub(in crate::eval) type Enclosing<'a> = (V<'a>, Option<V<'a>>);

impl<'a> Evaluator<'a> {
    /// A class and then its bases, those outside the project included.
    pub fn lineage(&mut self, class: V<'a>) -> impl DoubleEndedIterator<Item = V<'a>> + use<'a> {
        let key = class.identity();
        let bases = self.names.classes.bases.get(&key).copied();
        let bases = bases.unwrap_or_else(|| {
            // A base may be named in the scope of the class that extends it.
            self.names.classes.bases.insert(key, &[]);
            let ancestors = self.off_path(|ev| ev.ancestors(class));
            let bases = self.slice(ancestors.get(1..).unwrap_or_default());
            match self.budget.is_exhausted() {
                true => self.names.classes.bases.remove(&key),
                false => self.names.classes.bases.insert(key, bases),
            };
            bases
        });
        [class].into_iter().chain(bases.iter().copied())
    }

    /// The fields, constructors, initialisers and hooks of a class. Each of thousands of tests asks.
    pub fn set_up_members(&mut self, class: &'a Class) -> &'a [&'a Bind] {
        if let Some(known) = self.names.classes.set_up.get(&address(class)) {
            return known;
        }
        let is_plain = |bind: &Bind, function: &Function| {
            let roles = function
                .decorators
                .iter()
                .filter_map(|it| self.decorator_role(it));
            let sets_up = |role| {
                matches!(
                    role,
                    Role::Runner(RunnerRole::Setup | RunnerRole::Teardown)
                        | Role::Class(ClassRole::Initialiser | ClassRole::Constructor)
                )
            };
            // A constructor is bound to the vocabulary's word, whatever its own name.
            let named = (bind.target.last_name())
                .and_then(|it| self.vocabulary.role(Position::Definition, it));
            !roles.chain(named).any(sets_up)
        };
        let members = class.body.binds().filter(|it| {
            it.mode == BindMode::Field
                || !it.function().is_some_and(|function| is_plain(it, function))
        });
        let members = self.slice(&Vec::from_iter(members));
        self.names.classes.set_up.insert(address(class), members);
        members
    }

    /// Every member of this name with the class that declares it, nearest first.
    pub(in crate::eval) fn members_named(
        &mut self,
        class: V<'a>,
        name: &str,
    ) -> Vec<(V<'a>, &'a Bind)> {
        let mut found = Vec::new();
        for owner in self.lineage(class) {
            if let Form::Class { class, .. } = owner.form {
                found.extend(class.body.all_named(name).map(|bind| (owner, bind)));
            }
        }
        found
    }

    /// Every overload that a class declares or inherits, nearest first.
    pub(in crate::eval) fn methods_named(&mut self, class: V<'a>, name: &str) -> Vec<V<'a>> {
        let members = self.members_named(class, name).into_iter();
        let method = |(owner, bind): (V<'a>, &'a Bind)| match owner.form {
            Form::Class { frame, .. } => {
                Some(self.class_bind(owner, bind, &bind.function()?.name, frame))
            }
            _ => None,
        };
        members.filter_map(method).collect()
    }

    /// A field or a nested class, which a method of the same name does not hide.
    pub(in crate::eval) fn field_named(
        &mut self,
        class: V<'a>,
        name: &str,
    ) -> Option<(V<'a>, &'a Bind)> {
        let mut members = self.members_named(class, name).into_iter();
        members.find(|(_, bind)| bind.function().is_none())
    }

    /// Where the code and the types of a class's members look for names.
    pub fn member_scope(&self, class: V<'a>, frame: &'a Frame<'a>) -> &'a Frame<'a> {
        match self.semantics.has_class_scope {
            true => self.class_scope(class, frame),
            false => frame,
        }
    }

    /// The classes around a scope, innermost first.
    pub(in crate::eval) fn enclosing(&self, frame: &'a Frame<'a>) -> Vec<Enclosing<'a>> {
        let (mut found, mut object) = (Vec::new(), None);
        for scope in frame.chain() {
            match scope.class_body() {
                Some(class) => found.push((class, self.object_of(class, object.take()))),
                None => object = object.or(self.store.get(Key::Variable(address(scope), THIS))),
            }
        }
        found
    }

    /// A `@Nested` class uses the fields of the latest object of the class around it.
    fn object_of(&self, class: V<'a>, receiver: Option<V<'a>>) -> Option<V<'a>> {
        let object = receiver.or(self.store.get(class.attribute(THIS)));
        let object = object.filter(|it| !matches!(it.form, Form::Class { .. }));
        object.map(|it| self.current(it))
    }

    /// The field that a bare name stands for, unless a variable hides it.
    fn field_in_scope(
        &mut self,
        name: &'a str,
        frame: &'a Frame<'a>,
    ) -> Option<(Enclosing<'a>, &'a Bind)> {
        let mut object = None;
        for scope in frame.chain() {
            match scope.class_body() {
                Some(class) if let Some((owner, bind)) = self.field_named(class, name) => {
                    return Some(((owner, self.object_of(class, object)), bind));
                }
                Some(_) => object = None,
                None if self.store.has(Key::Variable(address(scope), name)) => return None,
                None => object = object.or(self.store.get(Key::Variable(address(scope), THIS))),
            }
        }
        None
    }

    /// Variables, then the members of the classes around, then imports, then the package.
    pub(in crate::eval) fn lookup_in_classes(
        &mut self,
        name: &'a str,
        frame: &'a Frame<'a>,
        site: Site<'a>,
    ) -> V<'a> {
        match self.field_in_scope(name, frame) {
            Some(((_, Some(object)), bind)) if bind.mode == BindMode::Field => {
                return self.field(object, name, site);
            }
            Some((_, bind)) if bind.mode == BindMode::Field => return self.unknown(site),
            Some(((class, _), bind)) => return self.static_member(class, bind, name),
            None => {}
        }
        for scope in frame.chain().filter(|it| it.class_body().is_none()) {
            let found = self.variable(scope, name);
            if let Some(value) = found.or_else(|| self.global(scope, name, Space::Values)) {
                return value;
            }
        }
        if name == THIS {
            let object = self.enclosing(frame).first().and_then(|it| it.1);
            return object.unwrap_or(self.unknown(site));
        }
        self.unimported(name, frame, site)
    }

    /// A member that a wildcard brings in, or a class of the same package.
    fn unimported(&mut self, name: &'a str, frame: &'a Frame<'a>, site: Site<'a>) -> V<'a> {
        // A rule may look up the `add` of `add(n)` by itself.
        if self.phase == Phase::Reading
            && let Some((class, _)) = self.enclosing(frame).first()
            && let Some(method) = self.class_member(class, name, 0)
        {
            return method;
        }
        let sources = self.wildcards(frame);
        for &source in &sources {
            if let Some((class, bind)) = self.field_named(source, name) {
                return self.static_member(class, bind, name);
            }
        }
        if frame.module.language.spells_a_type(name)
            && let Some(class) = self.class_in_file(name, frame, site)
        {
            return class;
        }
        let mut packages = sources.iter().filter_map(|source| source.text());
        let known = packages.find_map(|package| {
            let word = self
                .vocabulary
                .word(Position::Module, &format!("{package}.{name}"))?;
            word.alias.as_deref()
        });
        self.external(known.unwrap_or(name), site)
    }

    /// The classes whose members a file imports all at once, and the names of such packages.
    pub(in crate::eval) fn wildcards(&mut self, frame: &'a Frame<'a>) -> Vec<V<'a>> {
        let file = self.file_frame(frame.module);
        let globs = frame.module.root.globs();
        globs.filter_map(|glob| self.glob(glob, file)).collect()
    }

    /// A class from outside goes by the vocabulary's alias, and one of the platform by its own name.
    pub(in crate::eval) fn import_class(
        &mut self,
        specifier: &'a str,
        frame: &'a Frame<'a>,
        site: Site<'a>,
    ) -> V<'a> {
        match self.vocabulary.role(Position::Module, specifier) {
            Some(Role::Library(LibraryRole::Transparent)) => {
                self.external(last_part(specifier), site)
            }
            _ => (self.class_in_file(specifier, frame, site))
                .unwrap_or_else(|| self.external(specifier, site)),
        }
    }

    fn class_in_file(
        &mut self,
        specifier: &'a str,
        frame: &'a Frame<'a>,
        site: Site<'a>,
    ) -> Option<V<'a>> {
        let file = self.package(self.project.resolve(frame.module, specifier)?, site);
        let Form::Namespace(scope) = file.form else {
            return Some(file);
        };
        let class = self.global(scope, last_part(specifier), Space::Values);
        Some(class.unwrap_or_else(|| self.member(file, last_part(specifier), site)))
    }

    /// A static field is initialised as its class loads, so that counts as set-up.
    fn static_member(&mut self, class: V<'a>, bind: &'a Bind, name: &'a str) -> V<'a> {
        let Form::Class { frame, .. } = class.form else {
            return class;
        };
        if let Some(assigned) = self.store.get(class.attribute(name)) {
            return self.current(assigned);
        }
        let phase = self.phase;
        self.phase = if phase == Phase::Body {
            Phase::Setup
        } else {
            phase
        };
        let guards = std::mem::take(&mut self.control.guards);
        let value = self.class_bind(class, bind, name, frame);
        (self.phase, self.control.guards) = (phase, guards);
        value
    }

    /// What a field of an object holds, where that is known, and else the read itself.
    pub(in crate::eval) fn field(&mut self, object: V<'a>, name: &'a str, site: Site<'a>) -> V<'a> {
        let is_set = self.store.has(object.attribute(name));
        let known = is_set.then(|| self.known_member(object, name, site));
        (known.flatten()).unwrap_or_else(|| self.unread_member(object, name, site))
    }

    /// The object or class whose field a bare name assigns to.
    pub(in crate::eval) fn field_owner(
        &mut self,
        name: &'a str,
        frame: &'a Frame<'a>,
    ) -> Option<V<'a>> {
        self.semantics.has_class_scope.then_some(())?;
        let ((class, object), bind) = self.field_in_scope(name, frame)?;
        match bind.mode {
            BindMode::Field => object.or(Some(self.unknown(class.site))),
            _ => Some(class),
        }
    }

    /// Whether this is the class of the running test. `getLogger(CartTest.class)` runs none of its
    /// tests.
    pub(in crate::eval) fn is_test_class(&mut self, value: V<'a>) -> bool {
        let holds_tests = |class: V| match class.form {
            Form::Class { class, frame } => frame.site(class.span).contains(self.test),
            _ => false,
        };
        let class = self.test_case.and_then(|case| match case.form {
            Form::Instance(class) => Some(class),
            _ => None,
        });
        holds_tests(value)
            || class.is_some_and(|it| self.lineage(it).any(|it| it.identity() == value.identity()))
    }
}

impl<'a> Frame<'a> {
    /// The class whose body this scope is.
    pub fn class_body(&self) -> Option<V<'a>> {
        self.class.filter(|_| self.namespace.is_some())
    }
}

fn last_part(name: &str) -> &str {
    name.rsplit('.').next().unwrap_or(name)
}
