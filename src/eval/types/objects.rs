//! Builds objects whose classes declare their fields and may have several constructors.

use crate::eval::value::{Argument, Form, Frame, Origin, Site, V};
use crate::eval::{Evaluator, Phase};
use crate::lang::ir::{Bind, BindMode, ClassKind, Expr, Function, Kind, PARENT, Receiver, THIS};
use crate::lang::layout::Side;
use crate::lang::vocabulary::{ClassRole, LibraryRole, Position, Role};

impl<'a> Evaluator<'a> {
    /// The class's own constructor that suits these arguments.
    pub(in crate::eval) fn constructor_for(
        &mut self,
        class: V<'a>,
        arguments: &[Argument<'a>],
    ) -> Option<V<'a>> {
        let Form::Class {
            class: definition, ..
        } = class.form
        else {
            return None;
        };
        let mut names = self
            .set_up_members(definition)
            .iter()
            .filter_map(|bind| bind.target.last_name());
        let name = names
            .find(|it| self.vocabulary.role(Position::Definition, it) == ClassRole::Constructor)?;
        let is_own = |it: &V| matches!(it.form, Form::Closure { class: Some(own), .. } if own.identity() == class.identity());
        self.overloads(class, name, arguments)
            .into_iter()
            .find(is_own)
    }

    /// A class with no constructor hands its arguments to its base.
    pub fn run_constructor(
        &mut self,
        class: V<'a>,
        object: V<'a>,
        arguments: &[Argument<'a>],
        site: Site<'a>,
    ) {
        let found = self
            .lineage(class)
            .find_map(|it| self.constructor_for(it, arguments));
        let Some(constructor) = found else {
            return arguments.iter().for_each(|each| self.escape(each.value));
        };
        let (bound, arguments) = (
            self.bound_to(constructor, object),
            self.unpacked(constructor, arguments),
        );
        if let Form::Closure {
            function,
            class: Some(own),
            ..
        } = constructor.form
            && !function.body.any(|part| delegation(part).is_some())
            && let Some(base) = self.lineage(own).nth(1)
        {
            self.within_depth(|ev| ev.run_constructor(base, object, &[], site));
        }
        match self.phase {
            Phase::Reading => self.enter(bound, &arguments, site),
            _ => self.call(bound, &arguments, site),
        };
    }

    /// Gives each field that test-side code declares its first value, as `provide` or else its
    /// initialiser says, and runs the blocks that stand among the fields.
    pub fn initialise(
        &mut self,
        class: V<'a>,
        object: V<'a>,
        provide: &mut dyn FnMut(&mut Self, &'a Bind, &'a Frame<'a>) -> Option<V<'a>>,
    ) {
        for owner in self.lineage(class).rev() {
            let Form::Class { class, frame } = owner.form else {
                continue;
            };
            self.store.set(owner.attribute(THIS), object);
            let scope = self.class_scope(owner, frame);
            if frame.side == Side::Implementation {
                continue;
            }
            for &bind in self.set_up_members(class) {
                match (&bind.value, bind.target.last_name(), bind.function()) {
                    (Some(initialiser), Some(name), _) if bind.mode == BindMode::Field => {
                        let value = provide(self, bind, scope)
                            .unwrap_or_else(|| self.eval(initialiser, scope));
                        self.declare(value, bind.declared_type(), scope);
                        self.store.set(object.attribute(name), value);
                    }
                    (.., Some(block))
                        if self.is_initialiser(block)
                            && (block.receiver != Receiver::None || self.is_test_case(object)) =>
                    {
                        let block = self.class_bind(owner, bind, &block.name, frame);
                        self.call(self.bound_to(block, object), &[], object.site);
                    }
                    _ => {}
                }
            }
        }
    }

    /// What a method gives that the compiler writes for every enum.
    pub(in crate::eval) fn derived_for_enum(&mut self, call: V<'a>) -> Option<V<'a>> {
        let Form::Call {
            callee, arguments, ..
        } = call.form
        else {
            return None;
        };
        let role = self.vocabulary.role(Position::Derived, callee.name()?)?;
        let owner = callee
            .receiver()
            .filter(|_| self.function_of(callee).is_none())?;
        let enumeration = match owner.form {
            Form::Constant { class, .. } => class?,
            _ => owner,
        };
        let Form::Class { class, frame } = enumeration.form else {
            return None;
        };
        class.variants().next()?;
        let mut variants = class.variants();
        match (role, owner.form, arguments) {
            (Role::Library(LibraryRole::Convert), Form::Constant { name, bind, .. }, [])
                if bind.annotation.is_none() =>
            {
                Some(self.own(Form::Text(name), owner.site))
            }
            (Role::Library(LibraryRole::Length), Form::Constant { bind, .. }, []) => {
                let place = variants.position(|it| std::ptr::eq(it, bind))?;
                Some(self.own(Form::Number(place as f64), owner.site))
            }
            (Role::Library(LibraryRole::Items), Form::Class { .. }, []) => {
                let all: Vec<_> = variants
                    .filter_map(|it| {
                        Some(self.class_bind(owner, it, it.target.last_name()?, frame))
                    })
                    .collect();
                Some(self.list(&all, frame.site(class.span))).filter(|_| !all.is_empty())
            }
            (Role::Library(LibraryRole::Search), Form::Class { .. }, [wanted]) => {
                let name = wanted.value.text()?;
                let variant = variants.find(|it| it.target.last_name() == Some(name))?;
                Some(self.class_bind(owner, variant, name, frame))
            }
            _ => None,
        }
    }

    /// Whether a method may be overridden in the class that its receiver really has.
    pub(in crate::eval) fn may_be_overridden(&mut self, callee: V<'a>) -> bool {
        let Some(owner) = callee.receiver() else {
            return false;
        };
        let is_exact = match owner.peeled().form {
            Form::Call { callee, .. } => matches!(callee.form, Form::Class { .. }),
            form => matches!(form, Form::Instance(_) | Form::Constant { .. }),
        };
        !is_exact
            && matches!(self.class_of(owner).map(|it| it.form), Some(Form::Class { class, .. })
 if class.kind == ClassKind::Interface || class.body.binds().filter_map(Bind::function).any(Function::is_abstract))
    }

    fn is_initialiser(&self, function: &Function) -> bool {
        self.vocabulary.role(Position::Definition, &function.name) == ClassRole::Initialiser
    }

    /// An object of the implementation as its constructor leaves it. A field that it does not set
    /// holds its declaration.
    pub(in crate::eval) fn built_by_declaration(
        &mut self,
        class: V<'a>,
        arguments: &[Argument<'a>],
    ) -> Option<V<'a>> {
        let object = self.make(Form::Instance(class), Origin::Own, class.site);
        for owner in self.lineage(class).rev() {
            let Form::Class { class, frame } = owner.form else {
                continue;
            };
            for bind in class.body.binds() {
                match (bind.function(), bind.target.last_name()) {
                    (Some(block), _)
                        if self.is_initialiser(block) && block.receiver != Receiver::None =>
                    {
                        return None;
                    }
                    (None, Some(name)) if bind.mode == BindMode::Field => {
                        let declaration = self.class_bind(owner, bind, name, frame);
                        self.store.set(object.attribute(name), declaration);
                    }
                    _ => {}
                }
            }
        }
        let entered = self.trace.entered.len();
        self.run_constructor(class, object, arguments, class.site);
        let constructors = self.trace.entered.get(entered..).unwrap_or_default();
        Some(object).filter(|_| !constructors.iter().any(|it| works_on_itself(it)))
    }
}

/// The arguments of `this(...)` or `super(...)`, and whether it is the latter.
pub(in crate::eval) fn delegation(expr: &Expr) -> Option<(&[crate::lang::ir::Argument], bool)> {
    match &expr.kind {
        Kind::Discard(call) => match call.as_decorator() {
            (
                Expr {
                    kind: Kind::Name(name),
                    ..
                },
                given,
            ) if name == THIS || name == PARENT => Some((given, name == PARENT)),
            _ => None,
        },
        _ => None,
    }
}

/// Whether a constructor has a statement such as `reset();` or `registry.add(this);`.
pub(in crate::eval) fn works_on_itself(constructor: &Function) -> bool {
    let is_itself = |expr: &Expr| matches!(&expr.kind, Kind::Name(name) if name == THIS);
    constructor.body.any(|part| match &part.kind {
        Kind::Discard(call) if delegation(part).is_none() => match call.as_decorator() {
            (
                Expr {
                    kind: Kind::Name(_),
                    ..
                },
                _,
            ) => matches!(call.kind, Kind::Call(_)),
            (
                Expr {
                    kind: Kind::Member(member),
                    ..
                },
                _,
            ) if is_itself(&member.0) => true,
            (_, given) => given.iter().any(|each| is_itself(&each.value)),
        },
        _ => false,
    })
}
