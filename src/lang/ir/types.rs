//! Declared types, as small trees.
//!
//! Every language's types are lowered to the expressions with which Python writes its own, so an
//! alias and an annotation are read alike. [`Type`] is the view of such an expression:
//!
//! | Source | Tree | [`TypeKind`] |
//! |---|---|---|
//! | `shop.Cart`, `dyn Store` | a name, member or path | `Named` |
//! | `Result<Cart, E>` | `Result[Cart, E]` | `Named`, with two arguments |
//! | `*Cart`, `&mut Cart` | `*[Cart]` | `Pointer` |
//! | `[]Cart`, `Cart[]`, `Cart...` | `[][Cart]` | `Array` |
//! | `(Cart, error)` | a list | `Tuple` |
//! | `Cart \| null` | the operator `\|` | `Union` of a `Named` and a `Literal` |

use super::{Bind, Expr, Function, Kind, Operator, Parameter};
use crate::base::naming;
use crate::base::source::Span;

/// The names of the generic types that are syntax. No source can spell them.
pub const POINTER: &str = "*";
pub const ARRAY: &str = "[]";
pub const MAP: &str = "[:]";

#[derive(Clone, Copy)]
pub struct Type<'m>(pub &'m Expr);

#[derive(Clone, Copy)]
pub enum TypeKind<'m> {
    /// Holds the name, without the type's arguments.
    Named(&'m Expr),
    Pointer(Type<'m>),
    Array(Type<'m>),
    /// Holds the type of its values.
    Map(Type<'m>),
    Tuple(&'m [Expr]),
    Union,
    /// `null`, `"draft"` or `3`.
    Literal,
    /// A function, a channel, an anonymous struct or a computed type.
    Other,
}

/// The kind of answer that a function gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answer {
    /// Nothing, or only success or failure.
    Nothing,
    Boolean,
    /// Text or a number.
    Plain,
    /// Anything else that is known to be no boolean.
    Object,
    Unknown,
}

/// The kinds of literal that a type may be made for.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Scalar {
    Text,
    Number,
    Bool,
}

impl Function {
    pub fn return_type(&self) -> Option<Type<'_>> {
        self.annotation.as_ref().map(Type)
    }
}

impl Parameter {
    pub fn declared_type(&self) -> Option<Type<'_>> {
        self.annotation.as_ref().map(Type)
    }
}

impl Bind {
    pub fn declared_type(&self) -> Option<Type<'_>> {
        self.annotation.as_ref().map(Type)
    }
}

impl<'m> Type<'m> {
    pub fn span(self) -> Span {
        self.0.span
    }

    pub fn kind(self) -> TypeKind<'m> {
        match &self.0.kind {
            Kind::Index(parts) => match (parts[0].last_name(), self.arguments().last()) {
                (Some(POINTER), Some(inner)) => TypeKind::Pointer(inner),
                (Some(ARRAY), Some(item)) => TypeKind::Array(item),
                (Some(MAP), Some(value)) => TypeKind::Map(value),
                _ => TypeKind::Named(&parts[0]),
            },
            Kind::Name(_) | Kind::Member(_) | Kind::Path(_) | Kind::Import(_) => {
                TypeKind::Named(self.0)
            }
            Kind::List(parts) => TypeKind::Tuple(parts),
            Kind::Op(Operator::BitOr, _) => TypeKind::Union,
            Kind::Null | Kind::Bool(_) | Kind::Number(_) | Kind::Text(_) => TypeKind::Literal,
            _ => TypeKind::Other,
        }
    }

    /// `K` and `V`, for `Map<K, V>`.
    pub fn arguments(self) -> impl Iterator<Item = Self> {
        match &self.0.kind {
            Kind::Index(parts) => Type(&parts[1]).results(),
            _ => Vec::new(),
        }
        .into_iter()
    }

    /// The parts of a tuple, or else the type itself.
    pub fn results(self) -> Vec<Self> {
        match &self.0.kind {
            Kind::List(parts) => parts.iter().map(Type).collect(),
            _ => vec![self],
        }
    }

    /// The members of a union other than null, or else the type itself.
    pub fn options(self) -> Vec<Self> {
        match &self.0.kind {
            Kind::Op(Operator::BitOr, all) => {
                all.iter().flat_map(|it| Type(it).options()).collect()
            }
            Kind::Null => Vec::new(),
            _ => vec![self],
        }
    }

    /// `Tree` for `*pkg.Tree[int]`. Empty for a type that has no name.
    pub fn head(self) -> &'m str {
        match self.kind() {
            TypeKind::Pointer(inner) => inner.head(),
            TypeKind::Named(name) => match &name.kind {
                Kind::Import(path) => path.rsplit('.').next().unwrap_or_default(),
                _ => name.last_name().unwrap_or_default(),
            },
            _ => "",
        }
    }

    /// Every name in it, outermost first.
    pub fn names(self) -> impl Iterator<Item = &'m str> {
        let mut names = Vec::new();
        self.0.any(|part| {
            names.extend(part.last_name());
            false
        });
        names.into_iter()
    }

    /// What is left inside pointers, `| null` and the types for which `is_wrapper` holds:
    /// `Cart` for `Option<&Cart>`.
    pub fn unwrapped(self, is_wrapper: &impl Fn(&str) -> bool) -> Self {
        let inner = match self.kind() {
            TypeKind::Pointer(inner) => Some(inner),
            TypeKind::Union if let [only] = self.options()[..] => Some(only),
            TypeKind::Named(_) if is_wrapper(self.head()) => self.arguments().next(),
            _ => None,
        };
        inner.map_or(self, |inner| inner.unwrapped(is_wrapper))
    }

    /// `int` for `int[][]`, and for `int`.
    pub fn element(self) -> Self {
        match self.kind() {
            TypeKind::Array(item) => item.element(),
            _ => self,
        }
    }

    pub fn is_array(self) -> bool {
        matches!(self.kind(), TypeKind::Array(_))
    }

    /// Whether it takes nearly any value, as a type parameter does.
    pub fn is_open(self) -> bool {
        let name = self.head();
        name.len() == 1 || matches!(name, "Object" | "Comparable" | "Serializable")
    }

    pub fn scalar(self) -> Option<Scalar> {
        match self.head() {
            "String" | "CharSequence" | "char" | "Character" => Some(Scalar::Text),
            "int" | "long" | "double" | "float" | "short" | "byte" | "Integer" | "Long"
            | "Double" | "Float" | "Number" => Some(Scalar::Number),
            "boolean" | "Boolean" => Some(Scalar::Bool),
            _ => None,
        }
    }

    pub fn is_text(self) -> bool {
        matches!(self.head(), "str" | "string" | "String")
    }

    /// `u8` or `uint`, which no bug can make negative.
    pub fn is_unsigned(self) -> bool {
        let width = self
            .head()
            .strip_prefix("uint")
            .or(self.head().strip_prefix('u'));
        matches!(
            width,
            Some("8" | "16" | "32" | "64" | "128" | "size" | "ptr")
        ) || self.head() == "uint"
    }

    /// Whether it says that there may be no value, or does not say what there is.
    pub fn may_be_null(self) -> bool {
        self.0.any(|part| match part.last_name() {
            Some(name) => matches!(
                name,
                "Option" | "Optional" | "Maybe" | "Any" | "any" | "unknown"
            ),
            None => matches!(part.kind, Kind::Null),
        })
    }

    /// Whether it allows only some values of a type.
    pub fn is_narrowed(self) -> bool {
        self.names()
            .any(|name| matches!(name, "Literal" | "Annotated"))
    }

    pub fn has_union(self) -> bool {
        self.0
            .any(|part| matches!(Type(part).kind(), TypeKind::Union))
    }

    /// Whether a value of it may be of several types, null aside.
    pub fn is_one_of_several(self) -> bool {
        let awaited = self.unwrapped(&|name| name == "Promise");
        awaited.options().len() > 1 || matches!(awaited.head(), "Union" | "Any")
    }

    /// `Expect<Equal<A, B>>`, which the compiler checks.
    pub fn is_assertion(self) -> bool {
        self.arguments().next().is_some() && naming::is_type_assertion(self.head())
    }

    /// Looks through the types for which `is_wrapper` holds.
    pub fn answer(self, is_wrapper: impl Fn(&str) -> bool) -> Answer {
        let answer_of = |option: Type| match (option.kind(), option.head()) {
            (TypeKind::Tuple([]), _) | (_, "void") => Answer::Nothing,
            // `AppResult<()>`
            (TypeKind::Named(_), _)
                if option
                    .arguments()
                    .next()
                    .is_some_and(|it| matches!(it.kind(), TypeKind::Tuple([]))) =>
            {
                Answer::Nothing
            }
            // Go's `error`, or `fmt::Result`.
            (_, name) if is_wrapper(name) => Answer::Nothing,
            (_, "bool" | "boolean" | "Boolean" | "TypeGuard" | "TypeIs") => Answer::Boolean,
            (_, "Any" | "any" | "unknown" | "object") => Answer::Unknown,
            (_, "str" | "string" | "String" | "int" | "float" | "number") => Answer::Plain,
            (_, name) if name.len() == 1 => Answer::Unknown,
            _ if matches!(option.0.kind, Kind::Bool(_)) => Answer::Boolean,
            _ => Answer::Object,
        };
        let options = self.unwrapped(&is_wrapper).options().into_iter();
        match options.map(answer_of).collect::<Vec<_>>()[..] {
            [] => Answer::Nothing,
            [only]
            | [
                only @ (Answer::Boolean | Answer::Nothing | Answer::Unknown),
                ..,
            ] => only,
            _ => Answer::Object,
        }
    }
}
