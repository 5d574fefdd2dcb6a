//! A symbolic value as plain data, so that it can be set against one from another revision.

use std::fmt;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use crate::lang::ir::{Name, Operator};

#[derive(Clone)]
pub struct Term(Arc<Node>);

#[derive(Clone)]
struct Node {
    head: Head,
    parts: Box<[Term]>,
    exact: u64,
    /// As `exact`, with each constant of the project taken by its name.
    spelt: u64,
    /// As `exact`, without the inputs.
    shape: u64,
    making: Making,
    /// The project's constant that holds this value.
    constant: Option<Name>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Head {
    Null,
    Bool(bool),
    /// By its bits.
    Number(u64),
    Text(Name),
    /// A function, class or variant. Its parts are the classes that it inherits from.
    Name(Name),
    /// A pattern that many values meet.
    Any,
    List,
    /// Its parts are entries, sorted by key.
    Record,
    Entry(Name),
    /// An object of a class, made of these arguments or entries.
    Built(Name),
    Member(Name),
    Call(Name),
    /// A call of something outside the project.
    Library(Name),
    /// The first part is the receiver.
    Method(Name),
    Op(Operator),
    Item,
    Failure,
    /// A double, or a value that is known only by the call that gave it.
    Opaque(Name),
}

/// How far a term is from being written out. Of two that are compared, the nearer is expected.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Making {
    Written,
    Named,
    /// Put together in the test, from anything.
    Assembled,
    Computed,
}

pub fn digest(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

impl Term {
    pub fn new(head: Head, parts: impl IntoIterator<Item = Term>) -> Self {
        let parts: Box<[_]> = parts.into_iter().collect();
        let furthest = parts.iter().map(Term::making).max();
        let furthest = furthest.unwrap_or(Making::Written);
        let making = match head {
            Head::Name(_) => Making::Named,
            Head::List | Head::Record | Head::Entry(_) => furthest.min(Making::Assembled),
            Head::Built(_) => furthest.clamp(Making::Named, Making::Assembled),
            Head::Library(_) | Head::Member(_) => furthest.max(Making::Assembled),
            Head::Call(_) | Head::Method(_) | Head::Item | Head::Failure | Head::Opaque(_) => {
                Making::Computed
            }
            _ => furthest,
        };
        let counted = if let Head::Name(_) = head {
            &[]
        } else {
            &*parts
        };
        let all = |of: fn(&Node) -> u64| {
            let parts: Vec<_> = counted.iter().map(|part| of(&part.0)).collect();
            digest((&head, parts))
        };
        let shape = match head {
            Head::Call(_) | Head::Built(_) | Head::Opaque(_) => digest(&head),
            Head::Method(_) => digest((&head, parts.first().map(Term::shape))),
            _ if making != Making::Computed && !matches!(head, Head::Member(_)) => 0,
            _ => all(|part| part.shape),
        };
        Term(Arc::new(Node {
            exact: all(|part| part.exact),
            spelt: all(|part| part.spelt),
            shape,
            making,
            constant: None,
            head,
            parts,
        }))
    }

    pub fn leaf(head: Head) -> Self {
        Term::new(head, [])
    }

    pub fn of_number(number: f64) -> Self {
        // Adding zero makes one number of the two zeros.
        Term::leaf(Head::Number((number + 0.0).to_bits()))
    }

    /// The same value, held by a constant of the project.
    pub fn named(&self, name: &str) -> Self {
        Term(Arc::new(Node {
            spelt: digest(name),
            shape: digest(name),
            making: self.making().max(Making::Named),
            constant: Some(name.into()),
            ..(*self.0).clone()
        }))
    }

    /// The same data, after project code could have changed it.
    pub fn changed(&self) -> Self {
        Term(Arc::new(Node {
            making: self.making().max(Making::Assembled),
            ..(*self.0).clone()
        }))
    }

    pub fn head(&self) -> &Head {
        &self.0.head
    }

    pub fn parts(&self) -> &[Term] {
        &self.0.parts
    }

    pub fn making(&self) -> Making {
        self.0.making
    }

    pub fn exact(&self) -> u64 {
        self.0.exact
    }

    pub fn spelt(&self) -> u64 {
        self.0.spelt
    }

    pub fn shape(&self) -> u64 {
        self.0.shape
    }

    /// A constant may change its name or its value, and not both.
    pub fn is(&self, other: &Term) -> bool {
        self.exact() == other.exact() || self.spelt() == other.spelt()
    }

    /// The same computation, perhaps on other inputs.
    pub fn resembles(&self, other: &Term) -> bool {
        self.shape() == other.shape()
    }

    pub fn number(&self) -> Option<f64> {
        match self.head() {
            Head::Number(bits) => Some(f64::from_bits(*bits)),
            _ => None,
        }
    }

    pub fn text(&self) -> Option<&str> {
        match self.head() {
            Head::Text(text) => Some(text),
            _ => None,
        }
    }

    pub fn is_scalar(&self) -> bool {
        use Head::*;
        matches!(self.head(), Null | Bool(_) | Number(_) | Text(_))
    }

    pub fn is_composite(&self) -> bool {
        matches!(self.head(), Head::List | Head::Record | Head::Built(_))
    }

    pub fn is_empty(&self) -> bool {
        matches!(self.head(), Head::List | Head::Record) && self.parts().is_empty()
            || self.text() == Some("")
    }

    /// The names by which it refers to code.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        use Head::*;
        let own = match self.head() {
            Name(name) | Entry(name) | Built(name) | Member(name) | Call(name) | Library(name)
            | Method(name) | Opaque(name) => Some(name),
            _ => None,
        };
        own.into_iter().chain(&self.0.constant).map(|it| &**it)
    }

    pub fn entry(&self, key: &str) -> Option<&Term> {
        let is_it = |part: &&Term| matches!(part.head(), Head::Entry(name) if name == key);
        self.parts().iter().find(is_it)?.parts().first()
    }

    /// The one value from which this is read or worked out.
    pub fn source(&self) -> Option<&Term> {
        let computed = |part: &&Term| part.making() > Making::Named;
        match self.head() {
            Head::Member(_) | Head::Item | Head::Failure => self.parts().first(),
            Head::Method(_) | Head::Library(_) | Head::Op(_) => self.parts().iter().find(computed),
            _ => None,
        }
    }

    /// This term, its source, and so on.
    pub fn lineage(&self) -> impl Iterator<Item = &Term> {
        std::iter::successors(Some(self), |it| it.source())
    }

    pub fn is_read_from(&self, whole: &Term) -> bool {
        self.lineage().skip(1).any(|it| it.is(whole))
    }

    pub fn root(&self) -> &Term {
        self.lineage().last().unwrap_or(self)
    }

    pub fn any<'t>(&'t self, test: &mut impl FnMut(&'t Term) -> bool) -> bool {
        test(self) || self.parts().iter().any(|part| part.any(test))
    }

    pub fn mentions(&self, inner: &Term) -> bool {
        self.any(&mut |part| part.is(inner))
    }

    /// The scalars and names that it is made of.
    pub fn leaves(&self) -> Vec<&Term> {
        let mut leaves = Vec::new();
        self.any(&mut |part| {
            let is_leaf = part.is_scalar() || matches!(part.head(), Head::Name(_));
            leaves.extend(is_leaf.then_some(part));
            false
        });
        leaves
    }

    /// Short enough to stand in a sentence.
    pub fn quoted(&self) -> Option<String> {
        const MOST_CHARS: usize = 40;
        let shown = match self.head() {
            Head::Bool(_) | Head::Number(_) | Head::Text(_) | Head::Name(_) => self.to_string(),
            _ => return None,
        };
        (shown.chars().count() <= MOST_CHARS).then_some(shown)
    }
}

impl fmt::Display for Term {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self.head() {
            Head::Bool(truth) => write!(formatter, "{truth}"),
            Head::Number(bits) => write!(formatter, "{}", f64::from_bits(*bits)),
            Head::Text(text) => write!(formatter, "{text:?}"),
            _ => formatter.write_str(self.names().next().unwrap_or("…")),
        }
    }
}
