//! The summary of one function: plain data, which names no other function but by its spelling.

use std::ops::Index;

use crate::base::source::Span;
use crate::eval::value::address;
use crate::lang::ir::{Expr, Name, Operator};

#[derive(Default)]
pub struct Summary {
    pub nodes: Vec<Node>,
    /// Each way to end that is no failure. A result beside a null error stands alone.
    pub answers: Vec<Answered>,
    /// The choice among `answers`.
    pub result: Id,
    /// Its object as the function leaves it.
    pub object: Id,
    /// The node of each parameter. An object that is no parameter comes after them.
    pub parameters: Vec<Id>,
    pub exits: Vec<Exit>,
    pub comparisons: Vec<Comparison>,
    pub writes: Vec<Write>,
    pub calls: Vec<CallSite>,
    /// What decides whether it fails, assertions included.
    pub refusals: Vec<Id>,
    /// How many results it declares, if the last is its error.
    pub results_with_error: Option<usize>,
    /// It raises, asserts or unwraps somewhere, so even a call whose result is dropped can fail.
    pub may_raise: bool,
    /// It waits, yields or enters a context.
    pub suspends: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Id(pub(super) u32);

/// A value that the function works out.
pub struct Node {
    pub term: Term,
    pub operands: Box<[Id]>,
    pub code: Code,
    /// Where each operand of a record, list, call or write stands, which for a variable is not
    /// where it was worked out.
    pub written: Box<[Span]>,
    /// Where the caller can see it. Boxed, since nodes take most of a large audit's memory.
    pub home: Option<Box<Home>>,
    /// The first variable that took it.
    pub variable: Option<Name>,
    /// A later statement changes it, so a collection that took it in holds something else.
    pub is_changed_later: bool,
}

/// What a node makes of its operands, which are named in brackets.
#[derive(Debug, PartialEq)]
pub enum Term {
    Null,
    Bool(bool),
    Number(f64),
    Text(Name),
    /// By its place. (Its default, if it has one.)
    Parameter(usize),
    /// A name or path that the function does not bind.
    Global(Box<[Name]>),
    /// (Owner.)
    Field(Name),
    /// (Owner, key.)
    Index,
    /// Any item. (Collection.)
    Item,
    List,
    /// The key of each operand; a spread or a computed key has none. (Values, then any class.)
    Record(Box<[Option<Name>]>),
    Op(Operator),
    /// The name of each argument. (Callee, arguments.)
    Call(Box<[Option<Name>]>),
    /// Stands for any number of items or arguments. (Collection.)
    Spread,
    /// (What it gives.)
    Lambda,
    /// So many options. (Options, then the conditions that choose.)
    Choice(usize),
    /// A variable that a loop changes. (First value, value after a round, collection or condition.)
    Carried,
    /// A comprehension. (Collection, item.)
    Each {
        is_filtered: bool,
    },
    /// An object after one field is set. (Object, value.)
    With(Name),
    /// A collection after this method changed it. (Collection, arguments.)
    Changed(Name),
    /// An object after a call had it in hand. (Object, call.)
    Passed,
    /// It may rest on anything.
    Unknown,
}

/// A parameter, or one of its fields and all that lies within that.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Home {
    pub parameter: usize,
    pub field: Option<Name>,
    /// It lies further inside than this says.
    pub is_inner: bool,
}

/// One expression of the function's body.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Code {
    pub span: Span,
    pub(super) address: usize,
}

pub struct Answered {
    pub value: Id,
    /// What must hold on the way to it.
    pub guard: Option<Id>,
    pub is_in_loop: bool,
}

/// A `raise`, a returned error or a panic.
pub struct Exit {
    pub code: Code,
    /// What makes the error.
    pub error: Vec<Code>,
    /// The failure is the function's value, as an `Err` is.
    pub is_returned: bool,
    /// The nearest condition around it.
    pub condition: Option<Code>,
    /// That condition alone leads to it by holding or, for `ensure!`, by not holding.
    pub taken_when: Option<bool>,
    /// A handler in the same function may catch it.
    pub is_handled: bool,
}

/// An ordering comparison.
pub struct Comparison {
    pub code: Code,
    pub operator: Operator,
    /// From the start of the left operand to the end of the right one.
    pub span: Span,
    /// Between the operands.
    pub gap: Span,
    pub boundaries: Vec<Boundary>,
}

/// One side of a comparison is a parameter or its length, and the other may be a constant.
pub struct Boundary {
    pub parameter: Name,
    pub measured: Code,
    pub limit: Code,
    pub limit_node: Id,
    /// The parameter as it stands at the comparison.
    pub current: Id,
}

/// A change that outlasts the call.
pub struct Write {
    /// None for a global.
    pub home: Option<Home>,
    pub value: Id,
    pub guard: Option<Id>,
    pub code: Code,
}

pub struct CallSite {
    pub node: Id,
    /// Its result is thrown away.
    pub is_statement: bool,
    pub guard: Option<Id>,
}

impl Index<Id> for Summary {
    type Output = Node;

    fn index(&self, id: Id) -> &Node {
        &self.nodes[id.0 as usize]
    }
}

impl Summary {
    /// Whether the function gives a parameter another value, or changes it, before this node.
    pub fn is_reassigned(&self, boundary: &Boundary) -> bool {
        let (mut open, mut seen) = (vec![boundary.current], rustc_hash::FxHashSet::default());
        while let Some(id) = open.pop() {
            let Node { term, operands, .. } = &self[id];
            match term {
                _ if !seen.insert(id) => {}
                Term::Choice(count) => open.extend(&operands[..*count]),
                Term::Carried => open.extend(&operands[..2]),
                Term::Passed => open.push(operands[0]),
                _ if self[id].variable.as_ref() == Some(&boundary.parameter)
                    && id.0 <= self.parameters.last().map_or(0, |last| last.0) => {}
                _ => return true,
            }
        }
        false
    }
}

impl From<&Expr> for Code {
    fn from(expr: &Expr) -> Self {
        Code {
            span: expr.span,
            address: address(expr),
        }
    }
}
