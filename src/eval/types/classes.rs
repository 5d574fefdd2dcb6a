//! Classes: their members, their bases, and building their objects.

use crate::base::limits;
use crate::eval::names::{Definition, is_item_or_alias};
use crate::eval::store::Key;
use crate::eval::types::structs::is_field;
use crate::eval::value::{Argument, Entry, Form, Frame, Origin, Site, V, address, positional};
use crate::eval::{Evaluator, Phase};
use crate::lang::ir::{Bind, Class, ClassKind, Kind, Space};
use crate::lang::layout::Side;
use crate::lang::vocabulary::{ClassRole, Position, Role};

impl<'a> Evaluator<'a> {
    /// A member of a class, of the blocks that extend it, or of its bases.
    pub fn class_member(&mut self, owner: V<'a>, name: &'a str, depth: usize) -> Option<V<'a>> {
        let (class, frame) = match owner.peeled().form {
            Form::Class { class, frame } if depth < limits::HELPER_DEPTH => (class, frame),
            Form::Constant {
                class: Some(enumeration),
                ..
            } => return self.class_member(enumeration, name, depth + 1),
            _ => return None,
        };
        self.budget.steps += 1;
        if self.budget.is_exhausted() {
            return None;
        }
        if let Some(patched) = self.store.get(Key::Attribute(address(class), name)) {
            return Some(if frame.side == Side::Test {
                self.current(patched)
            } else {
                self.changed(patched)
            });
        }
        if let Some(Definition { bind, frame }) = self.own_member(class, frame, name) {
            return Some(self.class_bind(owner, bind, name, frame));
        }
        self.parts_of(class, frame)
            .iter()
            .flat_map(|&(part, frame)| part.bases.iter().map(move |base| (base, frame)))
            .find_map(|(base, frame)| {
                // After `impl Error for Error`, a class seems to be its own base.
                let base =
                    Some(self.base(base, frame)).filter(|it| it.identity() != address(class))?;
                self.class_member(base, name, depth + 1)
            })
    }

    /// Kept, since each of a Go type's hundreds of methods is a block of its own.
    fn own_member(
        &mut self,
        class: &'a Class,
        frame: &'a Frame<'a>,
        name: &'a str,
    ) -> Option<Definition<'a>> {
        let key = (address(class), name);
        if let Some(&known) = self.names.members.get(&key) {
            return known;
        }
        let parts = self.parts_of(class, frame).into_iter();
        let found = parts.filter_map(|(part, frame)| {
            let bind = part.body.definition(Space::Values, name)?;
            Some(Definition { bind, frame })
        });
        // `len` may be a field and a method. The method is wanted, since fields are read from the
        // object.
        let found = found.min_by_key(|it| it.bind.value.is_none());
        // A test may add blocks to a class that it declares.
        if frame.parent.is_none() {
            self.names.members.insert(key, found);
        }
        found
    }

    /// The class and each block that extends it, in its own module or the audited one.
    pub fn parts_of(
        &mut self,
        class: &'a Class,
        frame: &'a Frame<'a>,
    ) -> Vec<(&'a Class, &'a Frame<'a>)> {
        let mut parts = vec![(class, frame)];
        parts.extend(self.package_blocks(class, frame));
        if !std::ptr::eq(frame.module, self.file)
            && self.semantics.has_traits
            && self
                .file
                .root
                .definition(Space::Values, &class.name)
                .is_some()
        {
            let audited = self.file_frame(self.file);
            parts.extend(
                self.file
                    .root
                    .extensions()
                    .filter(|block| block.name == class.name)
                    .map(|block| (block, audited)),
            );
        }
        for scope in frame.chain() {
            let blocks = scope
                .namespace
                .into_iter()
                .flat_map(|namespace| namespace.extensions());
            parts.extend(
                blocks
                    .filter(|block| block.name == class.name)
                    .map(|block| (block, scope)),
            );
            if let Some(Form::List(blocks)) = self
                .store
                .get(Key::Attribute(address(scope), &class.name))
                .map(|local| local.form)
            {
                parts.extend(blocks.iter().filter_map(|block| match block.form {
                    Form::Class { class, frame } => Some((class, frame)),
                    _ => None,
                }));
            }
        }
        parts
    }

    pub(in crate::eval) fn base(
        &mut self,
        base: &'a crate::lang::ir::Expr,
        frame: &'a Frame<'a>,
    ) -> V<'a> {
        let base = self.eval(base, frame);
        match base.form {
            // `Generic[T]`
            Form::Index { owner, .. } => owner,
            _ => base,
        }
    }

    /// The bases of a class, and theirs, nearest first. Those outside the project are included.
    pub fn ancestors(&mut self, class: V<'a>) -> Vec<V<'a>> {
        let mut found = vec![class];
        let mut next = 0;
        while let Some(&current) = found.get(next).filter(|_| next < limits::HELPER_DEPTH) {
            next += 1;
            let Form::Class { class, frame } = current.form else {
                continue;
            };
            for base in &class.bases {
                let base = self.base(base, frame);
                if found
                    .iter()
                    .all(|known| known.identity() != base.identity())
                {
                    found.push(base);
                }
            }
        }
        found
    }

    pub(in crate::eval) fn class_bind(
        &mut self,
        owner: V<'a>,
        bind: &'a Bind,
        name: &'a str,
        frame: &'a Frame<'a>,
    ) -> V<'a> {
        let site = frame.site(bind.target.span);
        if let Some(function) = bind.function() {
            let is_wrapped = frame.side == Side::Test
                && self.semantics.definitions_run
                && function
                    .decorators
                    .iter()
                    .any(|each| self.decorator_role(each).is_none());
            let frame = if is_wrapped {
                self.keep(Frame {
                    side: Side::Kit,
                    ..*self.frame(frame)
                })
            } else {
                self.member_scope(owner, frame)
            };
            let form = Form::Closure {
                function,
                frame,
                receiver: None,
                class: Some(owner),
            };
            return self.make(
                form,
                self.origin_of(if function.test_only {
                    Side::Test
                } else {
                    frame.side
                }),
                site,
            );
        }
        let is_enum =
            matches!(owner.form, Form::Class { class, .. } if class.kind == ClassKind::Enum);
        let is_test_side = frame.side == Side::Test || bind.test_only;
        let Some(expr) = bind.value.as_ref().filter(|expr| {
            (!is_enum || matches!(expr.kind, Kind::Class(_)))
                && !is_field(owner, bind)
                && (is_test_side || is_item_or_alias(expr))
        }) else {
            let origin = if is_test_side {
                Origin::Own
            } else {
                Origin::Named
            };
            return self.make(
                Form::Constant {
                    name,
                    bind,
                    frame,
                    class: Some(owner),
                },
                origin,
                site,
            );
        };
        let key = Key::Variable(owner.identity(), name);
        if let Some(known) = self.store.get(key) {
            return self.current(known);
        }
        self.store.set(key, self.unknown(site));
        let value = self.eval(expr, self.class_scope(owner, frame));
        self.store.set(key, value);
        value
    }

    /// Where the expressions in a class's body look for names.
    pub fn class_scope(&self, owner: V<'a>, frame: &'a Frame<'a>) -> &'a Frame<'a> {
        match owner.form {
            Form::Class { class, .. } => self.keep(Frame {
                parent: Some(frame),
                namespace: Some(&class.body),
                class: Some(owner),
                ..*frame
            }),
            _ => frame,
        }
    }

    pub(in crate::eval) fn construct(
        &mut self,
        class: V<'a>,
        arguments: &[Argument<'a>],
        site: Site<'a>,
    ) -> V<'a> {
        if matches!(class.form, Form::Class { class, .. } if class.kind == ClassKind::Struct) {
            return self.tuple_struct(class, arguments, site);
        }
        if self.semantics.classes_declare_fields
            && self.side_of(class) == Side::Implementation
            && self.phase != Phase::Reading
        {
            return self.make_object(class, arguments, site);
        }
        if self.side_of(class) == Side::Implementation || self.phase == Phase::Reading {
            return self.run_project_code(class, arguments, None, site);
        }
        let is_own = self.ancestors(class).iter().all(|each| {
            self.side_of(each) == Side::Test
                && !self.is_decorated(each)
                && !self.has_descriptors(each)
        });
        let object = self.make(
            Form::Instance(class),
            if is_own { Origin::Own } else { Origin::Project },
            site,
        );
        self.leftovers.finalisers.push(object);
        match self.method_with_role(class, ClassRole::Constructor) {
            _ if self.semantics.classes_declare_fields => {
                self.initialise(class, object, &mut |_, _, _| None);
                self.run_constructor(class, object, arguments, site);
            }
            Some(constructor) => {
                self.call(self.bound_to(constructor, object), arguments, site);
            }
            None => {
                for argument in arguments {
                    match argument.name {
                        Some(name) => self.set_member(object, name, argument.value, site),
                        None => self.escape(argument.value),
                    }
                }
            }
        }
        if !is_own {
            self.run_project_code(class, arguments, None, site);
            self.escape(object);
        }
        object
    }

    /// Whether reading or setting a field may run code that the class was given.
    fn has_descriptors(&self, class: V<'a>) -> bool {
        let Form::Class { class, .. } = class.form else {
            return false;
        };
        class.body.binds().any(|bind| match bind.function() {
            Some(method) => method
                .decorators
                .iter()
                .any(|each| self.decorator_role(each).is_none()),
            None => {
                self.semantics.has_descriptors
                    && bind
                        .value
                        .iter()
                        .any(|value| matches!(value.kind, Kind::Call(_)))
            }
        })
    }

    pub(in crate::eval) fn tuple_struct(
        &mut self,
        class: V<'a>,
        arguments: &[Argument<'a>],
        site: Site<'a>,
    ) -> V<'a> {
        let key =
            |place: usize| Some(self.own(Form::Text(self.keep_text(&place.to_string())), site));
        let entries: Vec<Entry> = positional(arguments)
            .enumerate()
            .map(|(place, value)| (key(place), value))
            .collect();
        self.record(Some(class), &entries, site)
    }

    /// The first method of a class or its bases whose name has this role.
    pub fn method_with_role(&mut self, class: V<'a>, role: impl Into<Role>) -> Option<V<'a>> {
        self.methods_with_role(class, role.into())
            .into_iter()
            .next()
    }

    pub(in crate::eval) fn methods_with_role(&mut self, class: V<'a>, role: Role) -> Vec<V<'a>> {
        let key = (class.identity(), role);
        let names = self.names.roles.get(&key).copied().unwrap_or_else(|| {
            let mut names = self.method_names(class);
            names.retain(|name| self.vocabulary.role(Position::Definition, name) == Some(role));
            let names = self.slice(&names);
            // Only the implementation's are kept, since a test may write an `impl` for a class of
            // its own.
            if matches!(class.form, Form::Class { .. })
                && self.side_of(class) == Side::Implementation
                && !self.budget.is_exhausted()
            {
                self.names.roles.insert(key, names);
            }
            names
        });
        names
            .iter()
            .filter_map(|name| self.class_member(class, name, 0))
            .collect()
    }

    pub(in crate::eval) fn method_names(&mut self, class: V<'a>) -> Vec<&'a str> {
        let mut names = Vec::new();
        for ancestor in self.ancestors(class) {
            let Form::Class { class, frame } = ancestor.form else {
                continue;
            };
            for (part, _) in self.parts_of(class, frame) {
                names.extend(
                    part.body
                        .binds()
                        .filter(|bind| bind.function().is_some())
                        .filter_map(|bind| bind.target.last_name()),
                );
            }
        }
        let mut seen = rustc_hash::FxHashSet::default();
        names.retain(|name| seen.insert(*name));
        names
    }

    pub fn run_method(
        &mut self,
        object: V<'a>,
        role: impl Into<Role>,
        site: Site<'a>,
    ) -> Option<V<'a>> {
        let (Form::Instance(class)
        | Form::Record {
            class: Some(class), ..
        }) = object.peeled().form
        else {
            return None;
        };
        let method = self
            .method_with_role(class, role)
            .filter(|method| self.side_of(method) != Side::Implementation)?;
        let anything = self.any_arguments(site);
        Some(self.enter(self.bound_to(method, object), &[anything], site))
    }
}
