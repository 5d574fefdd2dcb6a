//! Which type a value has.
//!
//! Nothing is inferred. A value has the class that built it, or else the type with which its
//! source is declared:
//!
//! ```go
//! func Open() (*Shop, error)
//! type Shop struct{ carts []Cart }
//!
//! shop, _ := Open()      // the first result of `Open`: a Shop
//! shop.carts[0].Total()  // an item of its field: a Cart, so this is `Cart.Total`
//! ```

use crate::eval::Evaluator;
use crate::eval::names::is_item_or_alias;
use crate::eval::value::{Form, Frame, Origin, V};
use crate::lang::ir::{
    Bind, BindMode, ClassKind, Expr, Kind, OWN_CLASS, Operator, THIS, Type, TypeKind,
};
use crate::lang::layout::Side;
use crate::lang::vocabulary::{LibraryRole, Position, Relation, RunnerRole, Word};

/// A type, with the place in which its names are looked up.
#[derive(Clone, Copy)]
pub struct ScopedType<'a> {
    pub written: Type<'a>,
    pub frame: &'a Frame<'a>,
    /// What `Self` stands for.
    pub class: Option<V<'a>>,
}

impl<'a> ScopedType<'a> {
    pub fn new(written: Type<'a>, frame: &'a Frame<'a>) -> Self {
        ScopedType {
            written,
            frame,
            class: None,
        }
    }

    fn part(self, written: Type<'a>) -> Self {
        ScopedType { written, ..self }
    }
}

impl<'a> Evaluator<'a> {
    /// A class of the project, or the name of a type from outside.
    pub fn type_of(&mut self, value: V<'a>) -> Option<V<'a>> {
        self.within_depth(|ev| {
            ev.built_as(value.peeled()).or_else(|| {
                let declarations = [ev.declared_at_source(value), ev.declared_by_variable(value)];
                declarations
                    .into_iter()
                    .flatten()
                    .find_map(|it| ev.resolve_type(it))
            })
        })?
    }

    /// Its type, where that is a class of the project.
    pub fn class_of(&mut self, value: V<'a>) -> Option<V<'a>> {
        self.type_of(value).filter(|it| it.is_class())
    }

    /// The class in which the members of an object, or of a class itself, are looked up.
    pub fn member_owner(&mut self, value: V<'a>) -> Option<V<'a>> {
        match value.peeled().form {
            Form::Class { .. } => Some(value.peeled()),
            Form::Mock(_) | Form::External(_) | Form::Stubbed { .. } | Form::Expectation { .. } => {
                None
            }
            _ => self.class_of(value),
        }
    }

    /// The type that the compiler sees, which may be a base of the value's own.
    pub fn declared_type(&mut self, value: V<'a>) -> Option<Type<'a>> {
        let declared = self.declared_by_variable(value);
        Some(declared.or_else(|| self.declared_at_source(value))?.written)
    }

    /// The class whose constructor or literal made a value.
    fn built_as(&mut self, value: V<'a>) -> Option<V<'a>> {
        let maker = match value.form {
            Form::Instance(class)
            | Form::Record {
                class: Some(class), ..
            } => class,
            Form::Call { callee, .. } => self
                .class_of_made(value)
                .or(Some(callee).filter(|it| it.is_class()))?,
            Form::Constant {
                class: Some(class),
                bind,
                ..
            } if is_variant(class, bind) => class,
            // A field may be given any other value.
            Form::Constant {
                bind, frame, class, ..
            } if class.is_none() || bind.mode == BindMode::Constant => {
                match &bind.value.as_ref()?.kind {
                    Kind::Call(call) if is_item_or_alias(&call.callee) => {
                        self.eval(&call.callee, frame)
                    }
                    _ => return None,
                }
            }
            _ => return None,
        };
        match maker.form {
            Form::Class { .. } => Some(maker),
            // `Shape::Circle(2)`
            Form::Constant { class, .. } => class,
            _ => None,
        }
    }

    /// The type of the function, field or collection that a value comes from.
    fn declared_at_source(&mut self, value: V<'a>) -> Option<ScopedType<'a>> {
        let (written, frame, class) = match value.form {
            Form::Changed(inner) | Form::ReadBack(inner) | Form::Op(Operator::Cast, &[inner]) => {
                return self.declared_at_source(inner);
            }
            Form::Op(Operator::Unwrap, &[inner]) => {
                let whole = self.declared_at_source(inner)?;
                let payload = self
                    .first_result(whole.written)
                    .unwrapped(&|it| self.is_wrapper(it));
                return Some(whole.part(payload));
            }
            Form::Index { owner, .. } | Form::Item(owner) => {
                let whole = self.declared_at_source(owner)?;
                let item = match (whole.written.unwrapped(&|_| false).kind(), value.form) {
                    (TypeKind::Array(item), _) | (TypeKind::Map(item), Form::Index { .. }) => item,
                    (TypeKind::Tuple(parts), Form::Index { key, .. }) => {
                        Type(parts.get(key.number()? as usize)?)
                    }
                    _ => return None,
                };
                return Some(whole.part(item));
            }
            Form::Call { callee, .. } => match self.function_of(callee)?.form {
                Form::Closure {
                    function,
                    frame,
                    class,
                    ..
                } => {
                    return Some(ScopedType {
                        written: function.return_type()?,
                        frame,
                        class,
                    });
                }
                _ => return None,
            },
            Form::Member { owner, name } => {
                let owner = self.member_owner(owner)?;
                let (class, field) = self.field_named(owner, name)?;
                let Form::Class { frame, .. } = class.form else {
                    return None;
                };
                (field.declared_type()?, frame, Some(class))
            }
            Form::Constant {
                bind, frame, class, ..
            } => (bind.declared_type()?, frame, class),
            _ => return None,
        };
        let frame = class.map_or(frame, |class| self.member_scope(class, frame));
        Some(ScopedType {
            written,
            frame,
            class,
        })
    }

    fn declared_by_variable(&self, value: V<'a>) -> Option<ScopedType<'a>> {
        let of = |value: V| self.names.classes.declared.get(&value.identity()).copied();
        of(value).or_else(|| of(value.peeled()))
    }

    /// Notes the type of the variable that takes a value, since it chooses among overloads.
    pub(in crate::eval) fn declare(
        &mut self,
        value: V<'a>,
        written: Option<Type<'a>>,
        frame: &'a Frame<'a>,
    ) {
        if let Some(written) = written.filter(|it| self.semantics.has_overloads && !it.is_open())
            && !value.is_scalar()
        {
            (self.names.classes.declared).insert(value.identity(), ScopedType::new(written, frame));
        }
    }

    /// `Cart` for `(Cart, error)`.
    pub(in crate::eval) fn first_result(&self, written: Type<'a>) -> Type<'a> {
        match written.kind() {
            TypeKind::Tuple([first, ..]) if self.semantics.errors_are_results => Type(first),
            _ => written,
        }
    }

    pub(in crate::eval) fn is_wrapper(&self, type_name: &str) -> bool {
        self.vocabulary.role(Position::Definition, type_name) == LibraryRole::Transparent
    }

    /// The class or outside name that a type stands for, inside the wrappers that a test unwraps.
    pub fn resolve_type(&mut self, declared: ScopedType<'a>) -> Option<V<'a>> {
        // The `get` of an `Optional<Cart>` is not the `get` of its `Cart`.
        let is_see_through = |name: &str| {
            let word = self.vocabulary.word(Position::Definition, name);
            word.is_some_and(|it| it.role == LibraryRole::Transparent && it.relation.is_none())
        };
        let TypeKind::Named(name) = self
            .first_result(declared.written)
            .unwrapped(&is_see_through)
            .kind()
        else {
            return None;
        };
        self.type_named(name, declared)
            .filter(|it| it.is_class() || it.external_name().is_some())
    }

    /// Unlike evaluating the name, this does not count as meeting the project.
    fn type_named(&mut self, name: &'a Expr, declared: ScopedType<'a>) -> Option<V<'a>> {
        let (frame, site) = (declared.frame, declared.frame.site(name.span));
        match &name.kind {
            Kind::Name(name) if name == OWN_CLASS || name == THIS => declared.class,
            Kind::Name(name) => Some(self.lookup(name, frame, site)),
            Kind::Path(names) => Some(self.path(names, frame, site)),
            Kind::Import(specifier) => Some(self.import(specifier, frame, site)),
            Kind::Member(member) => {
                let owner = self.type_named(&member.0, declared)?;
                Some(self.member(owner, &member.1, site))
            }
            _ => None,
        }
    }

    pub(in crate::eval) fn is_project_type(
        &mut self,
        written: Type<'a>,
        frame: &'a Frame<'a>,
    ) -> bool {
        self.resolve_type(ScopedType::new(written, frame))
            .is_some_and(|it| it.is_class() && self.side_of(it) == Side::Implementation)
    }

    fn type_word(&mut self, value: V<'a>) -> Option<&'static Word> {
        self.vocabulary
            .word(Position::Definition, self.declared_type(value)?.head())
    }

    /// Whether a value is declared as a wrapper that may hold nothing.
    pub fn is_optional(&mut self, value: V<'a>) -> bool {
        self.type_word(value)
            .is_some_and(|word| word.relation == Some(Relation::Exists))
    }

    /// Whether a value says "nothing" by being empty: an `Optional`, or a `List` that the project gives.
    pub fn is_never_null(&mut self, value: V<'a>) -> bool {
        self.is_optional(value)
            || matches!(value.form, Form::Call { role: None, callee, .. } if self.function_of(callee).is_some())
                && self
                    .type_word(value)
                    .is_some_and(|word| word.role == LibraryRole::Collection)
    }

    /// A parameter such as `t *testing.T` is the framework's handle, unless the test made its value.
    pub fn as_declared(
        &mut self,
        value: V<'a>,
        written: Option<Type<'a>>,
        frame: &'a Frame<'a>,
    ) -> V<'a> {
        let is_open = value.origin == Origin::Project
            && !matches!(value.peeled().form, Form::Record { .. })
            || self.is_handle(value);
        written
            .filter(|_| is_open && self.semantics.is_statically_typed)
            .and_then(|written| self.resolve_type(ScopedType::new(written, frame)))
            .filter(|declared| self.is_handle(declared))
            .unwrap_or(value)
    }

    /// As a `&dyn Perch`, even the test's own bytes have the methods that the project gives them.
    pub(in crate::eval) fn as_trait_object(
        &mut self,
        value: V<'a>,
        written: Option<Type<'a>>,
        frame: &'a Frame<'a>,
    ) -> V<'a> {
        let is_trait = |it: &V| matches!(it.form, Form::Class { class, frame } if class.kind == ClassKind::Interface && frame.side != Side::Test);
        if let Some(written) =
            written.filter(|_| self.semantics.has_traits && value.is_own() && !value.is_closure())
            && let Some(interface) = self
                .resolve_type(ScopedType::new(written, frame))
                .filter(is_trait)
            && self.class_of(value).is_none()
        {
            return self.mixed_by_project(&[value, interface], value.site);
        }
        value
    }

    /// A method of a value that was not traced, if it is a handle's or is test-side code.
    pub(in crate::eval) fn method_by_declared_type(
        &mut self,
        receiver: V<'a>,
        callee: V<'a>,
        name: &'a str,
    ) -> Option<V<'a>> {
        self.semantics.is_statically_typed.then_some(())?;
        let declared = self.type_of(receiver)?;
        match self.is_handle(declared) {
            true => Some(self.member(declared, name, callee.site)),
            false => {
                (self.function_of(callee)).filter(|it| self.side_of(it) != Side::Implementation)
            }
        }
    }

    pub fn is_handle(&self, value: V<'a>) -> bool {
        self.external_role(value) == RunnerRole::Handle
    }
}

/// The other members of an enum declare a type. A variant declares at most its payload.
fn is_variant(owner: V, member: &Bind) -> bool {
    matches!(owner.form, Form::Class { class, .. } if class.kind == ClassKind::Enum)
        && member
            .declared_type()
            .is_none_or(|it| matches!(it.kind(), TypeKind::Tuple(_)))
}
