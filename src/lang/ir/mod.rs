//! The language-neutral form of a source file. Plain data: no syntax tree outlives lowering.
//!
//! Python's `total = cart.sum(2)`, Rust's `let total = cart.sum(2);` and Go's `total := cart.sum(2)`
//! are all this:
//!
//! ```text
//! Bind { target: Name("total"), mode: Declare,
//!        value: Call { callee: Member(Name("cart"), "sum"), arguments: [Number(2)] } }
//! ```

mod body;
mod functions;
mod namespace;
mod spelling;
mod types;
mod walk;

use std::any::Any;
use std::sync::atomic::AtomicUsize;
use std::sync::{Arc, OnceLock};

use compact_str::CompactString;
use elsa::sync::FrozenMap;
use rustc_hash::FxHashSet;

pub use body::Body;
pub use functions::{Accessor, accessor, has_effects, is_straight, own_field, results};
pub use namespace::{Namespace, Space};
pub use types::{ARRAY, Answer, MAP, POINTER, Scalar, Type, TypeKind};

use crate::base::ids::LanguageId;
use crate::base::source::{Source, Span};

pub type Name = CompactString;

pub struct Module {
    pub source: Source,
    pub language: LanguageId,
    pub root: Namespace,
    /// In source order.
    pub comments: Vec<Span>,
    /// Stretches that do not parse.
    pub errors: Vec<Span>,
    /// What the bodies that are not lowered yet may assign to.
    pub assigned_in_bodies: Vec<Name>,
    pub reassigned: OnceLock<FxHashSet<Name>>,
    /// The bytes of text that are lowered by now. It takes some forty times as much memory.
    pub weight: Arc<AtomicUsize>,
    /// The summary of each function, by its address. Its type belongs to a later layer.
    pub summaries: FrozenMap<usize, Box<dyn Any + Send + Sync>>,
}

/// Statements and patterns are expressions too, as they are in Rust.
pub struct Expr {
    pub span: Span,
    pub kind: Kind,
    pub nuance: Nuance,
}

/// Tells apart what shares one [`Kind`], for the few rules that mind.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Nuance {
    #[default]
    None,
    /// A list in round brackets.
    Tuple,
    /// A list in braces, whose equal items are one.
    Set,
    /// `undefined`, which unlike `null` leaves a parameter its default.
    Undefined,
    /// `===` or `!==`, which tell `null` from `undefined`.
    Strict,
    /// `1..=9`
    ClosedRange,
    /// `[item; count]`
    Repetition,
    /// `/a+/i`
    Regex,
    /// `async { ... }`
    Async,
    /// A call with type arguments, as in `parse::<Cart>(text)`.
    Generic,
    /// `Cart::total`, where `cart.total` would be a field.
    MethodReference,
}

pub enum Kind {
    /// No code: a type, a docstring, `pass`, a wildcard pattern.
    Nothing,
    Null,
    Bool(bool),
    Number(f64),
    Text(Name),
    Name(Name),
    /// `a::b::c`, where all but the last name a module or type.
    Path(Box<[Name]>),
    Member(Box<(Expr, Name)>),
    Index(Box<[Expr; 2]>),
    Call(Box<Call>),
    Op(Operator, Box<[Expr]>),
    List(Box<[Expr]>),
    Record(Box<Record>),
    Spread(Box<Expr>),
    Function(Box<Function>),
    Class(Box<Class>),
    Namespace(Box<Namespace>),
    /// The rules of a macro, as the span of their text.
    Macro(Span),
    /// The module that a specifier names.
    Import(Name),
    /// Brings every name of a module into scope.
    Glob(Box<Expr>),
    /// Whether a subject fits a pattern; binds the pattern's names.
    Matches(Box<[Expr; 2]>),
    Bind(Box<Bind>),
    Block(Box<Block>),
    Branch(Box<Branch>),
    Loop(Box<Loop>),
    Try(Box<Try>),
    With(Box<With>),
    /// An expression whose value is thrown away.
    Discard(Box<Expr>),
    Assert(Box<Expr>),
    Return(Box<Expr>),
    Raise(Box<Expr>),
    Yield(Box<Expr>),
    Await(Box<Expr>),
    /// `break` or `continue`.
    Jump,
    /// Syntax that has no form of its own; its parts are still read.
    Unknown(Box<[Expr]>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    FloorDivide,
    Remainder,
    Power,
    Negate,
    BitAnd,
    BitOr,
    BitXor,
    Shift,
    Not,
    And,
    Or,
    /// The first operand unless it is null; in a pattern, a name with a default.
    Coalesce,
    Equal,
    NotEqual,
    Identical,
    NotIdentical,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
    In,
    NotIn,
    InstanceOf,
    TypeOf,
    Length,
    /// Text with values put in.
    Format,
    Range,
    /// Rust's `?`.
    Unwrap,
    Cast,
    /// A variable that is lent out to be changed.
    Lend,
    /// A generator over its operand, which is truthy whatever it would give.
    Lazy,
    /// What a variable of the type in its operand holds until it is set. A second operand is what
    /// `make(Seats)` puts inside it.
    Zero,
    /// Each key or position of a collection with its item, as a list of two.
    Entries,
    /// Data put together from the operands in a way that is not modelled.
    Combine,
}

pub struct Call {
    pub callee: Expr,
    pub arguments: Box<[Argument]>,
    /// For a macro, the span of the text between its brackets.
    pub macro_input: Option<Span>,
    /// `new Cart()`, or a callee that is spelt as a class or variant: `Cart()`, `Some(1)`.
    pub is_construction: bool,
    /// `Cart` in `parse::<Cart>(text)`.
    pub type_arguments: Box<[Expr]>,
}

pub struct Argument {
    pub name: Option<Name>,
    pub value: Expr,
}

/// A dictionary, object literal or struct literal.
pub struct Record {
    pub class: Option<Expr>,
    /// A spread has no key.
    pub entries: Box<[(Option<Expr>, Expr)]>,
}

pub struct Function {
    /// Empty for a lambda.
    pub name: Name,
    /// From the keyword, without the decorators.
    pub span: Span,
    pub decorators: Box<[Expr]>,
    pub receiver: Receiver,
    pub parameters: Box<[Parameter]>,
    /// The declared return [`Type`].
    pub annotation: Option<Expr>,
    pub is_async: bool,
    /// `&mut self`
    pub has_mutable_receiver: bool,
    /// Its value is the result of a call that meets no `return`.
    pub body: Body,
    /// Compiled only for tests.
    pub test_only: bool,
}

/// How a function names the object on which it is called.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Receiver {
    /// It has none, or shares that of the enclosing function.
    None,
    FirstParameter,
    /// Under the name [`THIS`].
    Implicit,
}

pub const THIS: &str = "this";
/// The class of the running method.
pub const OWN_CLASS: &str = "Self";
/// The parent module, or the base class of the running method.
pub const PARENT: &str = "super";
pub const DEFAULT_EXPORT: &str = "default";
/// Decorates a method that has no body.
pub const ABSTRACT: &str = "<abstract>";
/// Decorates what a compiler or its plug-in writes, and no source spells out.
pub const DERIVED: &str = "<derived>";

pub struct Parameter {
    pub pattern: Expr,
    pub default: Option<Expr>,
    pub annotation: Option<Expr>,
    pub decorators: Box<[Expr]>,
    pub gathers: Gathers,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Gathers {
    One,
    Positional,
    Named,
}

pub struct Class {
    pub name: Name,
    pub span: Span,
    pub kind: ClassKind,
    pub decorators: Box<[Expr]>,
    pub bases: Box<[Expr]>,
    pub body: Namespace,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ClassKind {
    /// Built by a constructor.
    Class,
    /// Built by a literal, so no code runs.
    Struct,
    Enum,
    /// A trait or interface: methods that other types take on.
    Interface,
    /// More methods for the class of the same name: an `impl` block.
    Extension,
}

pub struct Bind {
    pub target: Expr,
    /// None for a declaration without a value.
    pub value: Option<Expr>,
    pub mode: BindMode,
    /// The declared type, or what a type alias stands for.
    pub annotation: Option<Expr>,
    /// Declared as a constant, or named as one: `MAX_ITEMS`.
    pub is_constant: bool,
    pub decorators: Box<[Expr]>,
    pub test_only: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum BindMode {
    /// Makes a name in the current scope.
    Declare,
    /// Declares a name whose value never changes.
    Constant,
    /// Declares a name that is visible from the start of its block.
    Hoist,
    /// Declares a field that each object of a class has for itself.
    Field,
    /// Declares a module, whose name does not collide with other names.
    Module,
    /// Changes whichever variable, field or item the target names.
    Assign,
}

pub struct Block {
    pub statements: Box<[Expr]>,
    /// Names declared here end with the block.
    pub scoped: bool,
    /// The value of the last statement is the block's value.
    pub has_value: bool,
}

/// `if`, `match`, `switch` or a conditional expression.
pub struct Branch {
    /// Conditions with their bodies; the first that holds is taken.
    pub arms: Box<[(Expr, Expr)]>,
    pub otherwise: Option<Expr>,
}

pub struct Loop {
    /// The pattern that takes each item; none for a `while` loop.
    pub item: Option<Expr>,
    /// The collection, or the condition.
    pub over: Expr,
    pub body: Expr,
    /// A comprehension: the loop's value is the list of its body's values.
    pub collects: bool,
}

pub struct Try {
    pub body: Expr,
    pub handlers: Box<[Handler]>,
    pub otherwise: Option<Expr>,
    pub finally: Option<Expr>,
}

pub struct Handler {
    /// None catches everything.
    pub catches: Option<Expr>,
    pub error: Option<Expr>,
    pub body: Expr,
}

pub struct With {
    pub context: Expr,
    pub target: Option<Expr>,
    pub body: Expr,
}

impl Expr {
    /// The name itself, or the last part of a path or member access.
    pub fn last_name(&self) -> Option<&str> {
        match &self.kind {
            Kind::Name(name) => Some(name),
            Kind::Path(names) => names.last().map(Name::as_str),
            Kind::Member(member) => Some(&member.1),
            Kind::Await(inner) => inner.last_name(),
            _ => None,
        }
    }

    /// The part of a pattern that binds this name.
    pub fn named(&self, name: &str) -> Option<&Expr> {
        let mut found = None;
        self.any(|part| {
            found = Some(part).filter(|part| matches!(&part.kind, Kind::Name(own) if own == name));
            found.is_some()
        });
        found
    }

    /// The variable at the start of `a.b[c].d()`.
    pub fn root_name(&self) -> Option<&str> {
        match &self.kind {
            Kind::Name(name) => Some(name),
            Kind::Member(member) => member.0.root_name(),
            Kind::Index(parts) => parts[0].root_name(),
            Kind::Call(call) => call.callee.root_name(),
            Kind::Op(_, operands) => operands.first()?.root_name(),
            _ => None,
        }
    }

    /// `super` or `super()`.
    pub fn is_parent(&self) -> bool {
        matches!(&self.as_decorator().0.kind, Kind::Name(name) if name == PARENT)
    }

    /// What a decorator names, with the arguments that it is given.
    pub fn as_decorator(&self) -> (&Expr, &[Argument]) {
        match &self.kind {
            Kind::Call(call) => (&call.callee, &call.arguments),
            _ => (self, &[]),
        }
    }
}

impl Parameter {
    pub fn name(&self) -> Option<&str> {
        match &self.pattern.kind {
            Kind::Name(name) => Some(name),
            _ => None,
        }
    }
}

impl Class {
    /// The constants of an enum whose other members all declare their types.
    pub fn variants(&self) -> impl Iterator<Item = &Bind> {
        let is_variant = |bind: &&Bind| {
            self.kind == ClassKind::Enum
                && bind.mode == BindMode::Constant
                && bind.annotation.is_none()
        };
        self.body.binds().filter(is_variant)
    }
}

impl Function {
    pub fn is_abstract(&self) -> bool {
        self.is_decorated_as(ABSTRACT)
    }

    pub fn is_derived(&self) -> bool {
        self.is_decorated_as(DERIVED)
    }

    fn is_decorated_as(&self, name: &str) -> bool {
        self.decorators
            .iter()
            .any(|it| it.last_name() == Some(name))
    }
}

impl Bind {
    /// Whether its value is only the zero that its type stands for.
    pub fn is_only_declared(&self) -> bool {
        matches!((&self.annotation, &self.value), (Some(declared), Some(value)) if declared.span == value.span)
    }

    pub fn function(&self) -> Option<&Function> {
        match &self.value.as_ref()?.kind {
            Kind::Function(function) => Some(function),
            _ => None,
        }
    }
}

impl Module {
    pub fn empty(source: Source, language: LanguageId) -> Self {
        Module {
            weight: Arc::new(source.text.len().into()),
            source,
            language,
            root: Default::default(),
            comments: Default::default(),
            errors: Default::default(),
            assigned_in_bodies: Default::default(),
            reassigned: Default::default(),
            summaries: FrozenMap::new(),
        }
    }

    /// Whether any code in the file assigns to a variable of this name, or to a part of it.
    pub fn reassigns(&self, name: &str) -> bool {
        let is_deferred = |part: &Expr| match &part.kind {
            Kind::Function(function) => matches!(function.body, Body::Deferred(_)),
            _ => false,
        };
        let names = self.reassigned.get_or_init(|| {
            let mut names: FxHashSet<_> = self.assigned_in_bodies.iter().cloned().collect();
            for statement in &self.root.statements {
                statement.walk(&mut |part| {
                    if let Kind::Bind(bind) = &part.kind
                        && (bind.mode == BindMode::Assign
                            || !matches!(bind.target.kind, Kind::Name(_)))
                    {
                        names.extend(bind.target.root_name().map(Name::from));
                    }
                    !is_deferred(part)
                });
            }
            names
        });
        names.contains(name)
    }

    /// The comments that start within a span.
    pub fn comments_in(&self, span: Span) -> &[Span] {
        let first = self
            .comments
            .partition_point(|comment| comment.start < span.start);
        let end = self
            .comments
            .partition_point(|comment| comment.start < span.end);
        &self.comments[first..end.max(first)]
    }
}
