//! What the code around a new branch already spells, indexed once for all the functions of a change.

use std::cell::OnceCell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::EditedFunction;
use crate::base::source::Span;
use crate::lang::ir::{Expr, Kind, Module, Name};
use crate::model::functions::{Literal, Pin, names_in};

/// The earlier forms of the edited functions.
pub struct Earlier<'e> {
    functions: &'e [EditedFunction<'e>],
    bodies: OnceCell<Literals>,
    /// The constants of each file, with the names of its edited functions.
    tables: Vec<(FxHashSet<&'e str>, Literals)>,
    names: OnceCell<FxHashSet<Name>>,
}

impl<'e> Earlier<'e> {
    pub fn new(functions: &'e [EditedFunction<'e>]) -> Self {
        let tables = EditedFunction::by_file(functions).map(|own| {
            let constants = own[0].module.root.binds().filter(|it| it.is_constant);
            let names = own.iter().map(|it| it.name).collect();
            (names, Literals::of(constants.flat_map(|it| &it.value)))
        });
        Earlier {
            functions,
            bodies: OnceCell::new(),
            tables: tables.collect(),
            names: OnceCell::new(),
        }
    }

    fn bodies(&self) -> impl Iterator<Item = &Expr> {
        self.functions.iter().map(|it| &*it.function.body)
    }

    /// Whether one function held them all, or one constant beside a function of this name.
    pub fn holds(&self, function: &str, literals: &[&Literal]) -> bool {
        let bodies = self.bodies.get_or_init(|| Literals::of(self.bodies()));
        let mut tables = self.tables.iter().filter(|it| it.0.contains(function));
        bodies.lie_together(literals) || tables.any(|it| it.1.lie_together(literals))
    }

    pub fn spells(&self, name: &str) -> bool {
        let all = || self.bodies().flat_map(names_in).collect();
        self.names.get_or_init(all).contains(name)
    }
}

/// Which of some pieces of code hold each literal.
#[derive(Default)]
struct Literals {
    pieces: usize,
    /// In rising order.
    holders: FxHashMap<Literal, Vec<usize>>,
}

impl Literals {
    fn of<'c>(pieces: impl Iterator<Item = &'c Expr>) -> Self {
        let mut index = Literals::default();
        for piece in pieces {
            for literal in FxHashSet::from_iter(Literal::all_in(piece)) {
                index.holders.entry(literal).or_default().push(index.pieces);
            }
            index.pieces += 1;
        }
        index
    }

    fn lie_together(&self, literals: &[&Literal]) -> bool {
        let holders = |it: &&Literal| self.holders.get(*it).map_or(&[][..], Vec::as_slice);
        let holds_all =
            |piece| (literals.iter()).all(|it| holders(it).binary_search(piece).is_ok());
        let rarest = literals.iter().map(holders).min_by_key(|it| it.len());
        rarest.map_or(self.pieces > 0, |it| it.iter().any(holds_all))
    }
}

/// Where each text stands in a file, outside its tests.
pub struct Texts<'m>(FxHashMap<&'m str, Vec<Span>>);

impl<'m> Texts<'m> {
    pub fn of(module: &'m Module) -> Self {
        let mut texts = FxHashMap::<_, Vec<_>>::default();
        for statement in &module.root.statements {
            statement.walk(&mut |part| {
                if let Kind::Text(text) = &part.kind {
                    texts.entry(text.as_str()).or_default().push(part.span);
                }
                !matches!(&part.kind, Kind::Function(it) if it.test_only)
            });
        }
        Texts(texts)
    }

    /// Whether each pinned text also stands outside the function, as the names of its modes do.
    pub fn is_vocabulary(&self, edited: &EditedFunction, pins: &[Pin]) -> bool {
        let marks = edited.function.decorators.iter().map(|it| it.span);
        let own = (marks.chain([edited.function.span])).chain(pins.iter().map(|it| it.site.span));
        let is_elsewhere = |place: &Span| !own.clone().any(|it| it.contains(*place));
        pins.iter().flat_map(|it| &it.literals).all(|literal| {
            matches!(literal, Literal::Text(text)
                if self.0.get(text.as_str()).is_some_and(|it| it.iter().any(is_elsewhere)))
        })
    }
}
