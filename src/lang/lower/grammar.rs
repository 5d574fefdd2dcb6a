//! A grammar, with the table that says what each of its nodes means.

use std::cell::RefCell;
use std::ops::ControlFlow;
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;
use tree_sitter::{Language, Node, ParseOptions, ParseState, Parser, Tree};

use super::{Lowerer, Recovery};
use crate::base::limits;
use crate::lang::ir::{Expr, Kind, Operator};

/// How a kind of node is lowered. The strings are the grammar's field names.
#[derive(Clone, Copy)]
pub enum Shape {
    Unknown,
    Nothing,
    Name,
    Number,
    Null,
    /// `true` or `false`, told apart by its text.
    Bool,
    /// Stands for its first part.
    Inner,
    /// The same, but its brackets are no part of the expression: `${total}` in a template.
    Placeholder,
    /// Stands for the part in this field.
    Field(&'static str),
    Member {
        owner: &'static str,
        name: &'static str,
    },
    /// Its first two parts are the collection and the key.
    Index,
    Binary,
    Unary,
    /// This operator over all its parts.
    Op(Operator),
    /// `a += b`.
    Update,
    Assign,
    List,
    Tuple,
    /// `i++` or `--i`.
    Step,
    /// This form around its first part.
    Wrap(fn(Box<Expr>) -> Kind),
    Jump,
    /// Statements in a scope of their own.
    Block,
    /// The bindings that this function reads from an import.
    Import(Importer),
    Custom(for<'t> fn(&mut Lowerer<'t>, Node<'t>) -> Kind),
}

/// Adds what an import, or a part of one, binds.
pub type Importer = fn(&Lowerer, Node, &mut Vec<Expr>);

pub struct Grammar {
    pub load: fn() -> Language,
    pub shape_of: fn(&str) -> Shape,
    pub top_level: for<'t> fn(&mut Lowerer<'t>, Node<'t>) -> Vec<Expr>,
    /// Used only where the grammar has failed.
    pub recovery: Recovery,
    pub compiled: OnceLock<GrammarTables>,
}

pub struct GrammarTables {
    language: Language,
    /// By the id of a kind of node.
    shapes: Vec<Shape>,
    /// tree-sitter finds a field's id by comparing its name with every other.
    fields: FxHashMap<Box<str>, u16>,
}

impl Grammar {
    fn compiled(&self) -> &GrammarTables {
        self.compiled.get_or_init(|| {
            let language = (self.load)();
            let shapes = (0..language.node_kind_count() as u16)
                .map(|id| {
                    language
                        .node_kind_for_id(id)
                        .map_or(Shape::Unknown, self.shape_of)
                })
                .collect();
            let fields = (1..=language.field_count() as u16)
                .filter_map(|id| Some((language.field_name_for_id(id)?.into(), id)))
                .collect();
            GrammarTables {
                language,
                shapes,
                fields,
            }
        })
    }

    pub fn language(&self) -> &Language {
        &self.compiled().language
    }

    pub fn shapes(&self) -> &[Shape] {
        &self.compiled().shapes
    }

    pub fn child<'t>(&self, node: Node<'t>, field: &str) -> Option<Node<'t>> {
        node.child_by_field_id(*self.compiled().fields.get(field)?)
    }
}

/// None when the time limit is passed.
pub fn parse(language: &Language, text: &str) -> Option<Tree> {
    parse_until(language, text, |_| false)
}

/// None at the first error, since recovering from one costs many times a clean parse.
pub fn parse_valid(language: &Language, text: &str) -> Option<Tree> {
    parse_until(language, text, ParseState::has_error).filter(|tree| !tree.root_node().has_error())
}

fn parse_until(language: &Language, text: &str, gives_up: fn(&ParseState) -> bool) -> Option<Tree> {
    thread_local!(static PARSER: RefCell<Parser> = RefCell::new(Parser::new()));
    PARSER.with_borrow_mut(|parser| {
        if parser
            .language()
            .is_none_or(|current| *current != *language)
        {
            parser.set_language(language).ok()?;
        }
        parser.reset();
        let deadline = Instant::now() + Duration::from_secs(limits::PARSE_SECONDS);
        let mut in_time = |state: &ParseState| match !gives_up(state) && Instant::now() < deadline {
            true => ControlFlow::Continue(()),
            false => ControlFlow::Break(()),
        };
        let mut read = |offset: usize, _| text.as_bytes().get(offset..).unwrap_or_default();
        let options = ParseOptions::new().progress_callback(&mut in_time);
        parser.parse_with_options(&mut read, None, Some(options))
    })
}
