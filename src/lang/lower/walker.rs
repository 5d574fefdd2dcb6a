//! The one expression walker, steered by a grammar's table of shapes.
//!
//! Go's table says `"selector_expression" => Shape::Member { owner: "operand", name: "field" }`, so
//! the walker lowers `cart.total` to `Member(Name("cart"), "total")`. A node that fits no shape has a
//! function of its own, as a `Shape::Custom`; one that is not listed is `Unknown`, with its parts.

use rustc_hash::FxHashSet;
use tree_sitter::{Node, Tree, TreeCursor};

use super::grammar::Importer;
use super::outline::Cuts;
use super::{Grammar, Shape, build, parse_valid};
use crate::base::limits::{self, Limit};
use crate::base::source::Span;
use crate::lang::ir::{BindMode, Body, Expr, Kind, Name, Nuance, Operator};

/// The part of the budget that lowering one node takes.
const NODE_COST: usize = 4;

pub struct Lowerer<'t> {
    pub grammar: &'static Grammar,
    pub source: &'t str,
    cursor: TreeCursor<'t>,
    /// Where `source` starts in the file, when it is a re-parsed piece of it.
    shift: i64,
    pub(super) cuts: Cuts<'t>,
    depth: usize,
    /// That of the node which is being lowered.
    nuance: Nuance,
    /// What may still be spent, in bytes parsed again. Some code is read more than once at each
    /// level of its nesting, which would otherwise take exponential time.
    budget: usize,
    /// Once a limit is passed, nothing more is read.
    pub exceeded: Option<Limit>,
    pub comments: Vec<Span>,
    /// The code being lowered is compiled only for tests.
    pub test_only: bool,
    /// The inline modules around the code being lowered.
    pub modules: Vec<Name>,
    /// Names that the current function takes from an outer scope by declaration.
    pub outer_names: FxHashSet<Name>,
}

impl<'t> Lowerer<'t> {
    pub fn new(grammar: &'static Grammar, source: &'t str, tree: &'t Tree) -> Self {
        Lowerer {
            grammar,
            source,
            cursor: tree.walk(),
            shift: 0,
            cuts: Cuts::default(),
            depth: 0,
            nuance: Nuance::None,
            budget: 8 * source.len() + (1 << 20),
            exceeded: None,
            comments: Vec::new(),
            test_only: false,
            modules: Vec::new(),
            outer_names: FxHashSet::default(),
        }
    }

    /// Parses `text`, whose byte `anchor` stands at `origin` in the file, and lowers it with
    /// `read`. None if it does not parse.
    pub fn reparse<R>(
        &mut self,
        text: &str,
        (anchor, origin): (usize, u32),
        read: impl for<'u> FnOnce(&mut Lowerer<'u>, Node<'u>) -> Option<R>,
    ) -> Option<R> {
        self.spend(text.len() + 4 * NODE_COST)?;
        let tree = parse_valid(self.grammar.language(), text)?;
        let mut inner = Lowerer::new(self.grammar, text, &tree);
        inner.shift = i64::from(origin) - anchor as i64;
        // A piece nested in pieces is parsed once for each, so each counts as many levels.
        inner.depth = self.depth + 30;
        inner.budget = self.budget;
        inner.test_only = self.test_only;
        inner.modules.clone_from(&self.modules);
        let result = read(&mut inner, tree.root_node());
        self.budget = inner.budget;
        self.exceeded = inner.exceeded;
        self.comments.append(&mut inner.comments);
        result
    }

    /// Like [`Self::reparse`], for a piece that is lowered long after the rest of its file.
    pub(super) fn piece<R>(
        grammar: &'static Grammar,
        text: &str,
        (anchor, origin): (usize, u32),
        read: impl for<'u> FnOnce(&mut Lowerer<'u>, Node<'u>) -> Option<R>,
    ) -> Option<R> {
        let tree = parse_valid(grammar.language(), text)?;
        let mut lowerer = Lowerer::new(grammar, text, &tree);
        lowerer.shift = i64::from(origin) - anchor as i64;
        read(&mut lowerer, tree.root_node()).filter(|_| lowerer.exceeded.is_none())
    }

    /// The body of a function, which an outline leaves for later.
    pub fn body(&mut self, function: Node<'t>) -> Body {
        let cut = self
            .child(function, "body")
            .filter(|_| self.child(function, "name").is_some())
            .and_then(|body| self.cuts.body_in(body.byte_range(), self.grammar));
        cut.unwrap_or_else(|| Body::Lowered(self.field(function, "body")))
    }

    pub fn span(&self, node: Node) -> Span {
        let shifted =
            |offset: usize| (self.cuts.original(offset) as i64 + self.shift).max(0) as u32;
        Span {
            start: shifted(node.start_byte()),
            end: shifted(node.end_byte()),
        }
    }

    pub fn text(&self, node: Node) -> &'t str {
        self.source.get(node.byte_range()).unwrap_or("")
    }

    pub fn child(&self, node: Node<'t>, field: &str) -> Option<Node<'t>> {
        self.grammar.child(node, field)
    }

    pub fn field_text(&self, node: Node, field: &str) -> &'t str {
        self.grammar
            .child(node, field)
            .map_or("", |part| self.text(part))
    }

    /// Whether a declaration has this keyword before its name, as in `async def`.
    pub fn has_keyword(&self, declaration: Node, keyword: &str) -> bool {
        let mut words = self
            .text(declaration)
            .split(|it: char| !it.is_alphanumeric() && it != '_');
        let opening = self
            .grammar
            .child(declaration, "name")
            .or(self.grammar.child(declaration, "parameters"));
        match opening.and_then(|it| self.source.get(declaration.start_byte()..it.start_byte())) {
            Some(opening) => opening.split_whitespace().any(|word| word == keyword),
            None => words.next() == Some(keyword),
        }
    }

    pub fn field_span(&self, node: Node, field: &str) -> Option<Span> {
        self.grammar.child(node, field).map(|part| self.span(part))
    }

    /// Every child, punctuation included. Comments are noted and left out.
    pub fn tokens(&mut self, node: Node<'t>) -> Vec<Node<'t>> {
        self.children_where(node, |_| true)
    }

    /// The named children. Comments are noted and left out.
    pub fn parts(&mut self, node: Node<'t>) -> Vec<Node<'t>> {
        self.children_where(node, Node::is_named)
    }

    fn children_where(&mut self, node: Node<'t>, keep: fn(&Node<'t>) -> bool) -> Vec<Node<'t>> {
        let mut children = Vec::with_capacity(node.child_count() as usize);
        self.for_each_child(node, |child| children.extend(Some(child).filter(keep)));
        children
    }

    fn for_each_child(&mut self, node: Node<'t>, mut visit: impl FnMut(Node<'t>)) {
        if self.exceeded.is_some() {
            return;
        }
        self.cursor.reset(node);
        let mut more = self.cursor.goto_first_child();
        while more {
            let child = self.cursor.node();
            match child.is_extra() && !child.is_error() {
                true => self.comments.push(self.span(child)),
                false => visit(child),
            }
            more = self.cursor.goto_next_sibling();
        }
    }

    /// Runs `lower` one level deeper, unless that passes the nesting limit.
    pub fn nested<R>(&mut self, lower: impl FnOnce(&mut Self) -> R) -> Option<R> {
        self.nested_by(1, lower)
    }

    pub fn nested_by<R>(&mut self, levels: usize, lower: impl FnOnce(&mut Self) -> R) -> Option<R> {
        self.require(self.depth + levels <= limits::NESTING, Limit::Nesting)?;
        self.spend(NODE_COST)?;
        self.depth += levels;
        let result = lower(self);
        self.depth -= levels;
        Some(result)
    }

    fn spend(&mut self, cost: usize) -> Option<()> {
        self.require(cost <= self.budget, Limit::Nesting)?;
        self.budget -= cost;
        Some(())
    }

    fn require(&mut self, is_kept: bool, limit: Limit) -> Option<()> {
        self.exceeded = self.exceeded.or((!is_kept).then_some(limit));
        self.exceeded.is_none().then_some(())
    }

    pub fn expr(&mut self, node: Node<'t>) -> Expr {
        match self.grammar.shapes().get(usize::from(node.kind_id())) {
            Some(Shape::Placeholder) => self.first(node),
            _ => self.lowered(node, |lowerer| lowerer.kind(node)),
        }
    }

    /// The expression for a node whose kind `lower` gives.
    pub fn lowered(&mut self, node: Node<'t>, lower: impl FnOnce(&mut Self) -> Kind) -> Expr {
        let kind = self.nested(lower);
        Expr {
            nuance: std::mem::take(&mut self.nuance),
            ..kind.unwrap_or(Kind::Nothing).at(self.span(node))
        }
    }

    /// Gives a nuance to the node which is being lowered as `kind`.
    pub fn with_nuance(&mut self, kind: Kind, nuance: Nuance) -> Kind {
        self.nuance = nuance;
        kind
    }

    /// Lowers the current node as one of its parts, as `(x)` is `x`.
    pub fn same_as(&mut self, part: Expr) -> Kind {
        self.with_nuance(part.kind, part.nuance)
    }

    pub fn optional(&mut self, node: Node<'t>, field: &str) -> Option<Expr> {
        self.grammar.child(node, field).map(|part| self.expr(part))
    }

    pub fn field(&mut self, node: Node<'t>, field: &str) -> Expr {
        self.optional(node, field)
            .unwrap_or_else(|| Kind::Nothing.at(self.span(node)))
    }

    pub fn first(&mut self, node: Node<'t>) -> Expr {
        let mut first = None;
        self.for_each_child(node, |it| first = first.or(it.is_named().then_some(it)));
        match first {
            Some(part) => self.expr(part),
            None => Kind::Nothing.at(self.span(node)),
        }
    }

    pub fn all(&mut self, node: Node<'t>) -> Vec<Expr> {
        self.parts(node)
            .into_iter()
            .map(|part| self.expr(part))
            .collect()
    }

    pub fn statements(&mut self, node: Node<'t>) -> Vec<Expr> {
        let mut statements = Vec::new();
        for part in self.parts(node) {
            build::splice(self.expr(part), &mut statements);
        }
        statements
    }

    fn kind(&mut self, node: Node<'t>) -> Kind {
        let Some(&shape) = self.grammar.shapes().get(usize::from(node.kind_id())) else {
            // What is well formed inside an error may still declare tests and helpers.
            return build::sequence(self.statements(node));
        };
        match shape {
            Shape::Unknown => Kind::Unknown(self.all(node).into()),
            Shape::Nothing => Kind::Nothing,
            Shape::Name => Kind::Name(self.text(node).into()),
            Shape::Number => match build::number(self.text(node)) {
                Some(number) => Kind::Number(number),
                None => self.spelling(node),
            },
            Shape::Null if self.text(node) == "undefined" => {
                self.with_nuance(Kind::Null, Nuance::Undefined)
            }
            Shape::Null => Kind::Null,
            Shape::Bool => Kind::Bool(self.text(node).eq_ignore_ascii_case("true")),
            Shape::Inner | Shape::Placeholder => {
                let inner = self.first(node);
                self.same_as(inner)
            }
            Shape::Field(field) => self.field(node, field).kind,
            Shape::Member { owner, name } => {
                build::member(self.field(node, owner), self.field_text(node, name))
            }
            Shape::Index => self.index(node),
            Shape::Binary => {
                let sign = self.field_text(node, "operator");
                let operands = [self.field(node, "left"), self.field(node, "right")];
                let kind = build::op(build::operator(sign), operands);
                match sign {
                    "===" | "!==" => self.with_nuance(kind, Nuance::Strict),
                    _ => kind,
                }
            }
            Shape::Unary => self.unary(node),
            Shape::Op(operator) => Kind::Op(operator, self.all(node).into()),
            Shape::Update => {
                let token = self.field_text(node, "operator").trim_end_matches('=');
                let operands = [self.field(node, "left"), self.field(node, "right")];
                let value = build::op(build::operator(token), operands).at(self.span(node));
                build::bind(self.field(node, "left"), value, BindMode::Assign)
            }
            Shape::Assign => build::bind(
                self.field(node, "left"),
                self.field(node, "right"),
                BindMode::Assign,
            ),
            Shape::List => Kind::List(self.all(node).into()),
            Shape::Tuple => {
                let items = Kind::List(self.all(node).into());
                self.with_nuance(items, Nuance::Tuple)
            }
            Shape::Step => self.step(node),
            Shape::Wrap(wrap) => wrap(Box::new(self.first(node))),
            Shape::Jump => Kind::Jump,
            Shape::Block => build::scope(self.statements(node)),
            Shape::Import(read) => self.imports(node, read),
            Shape::Custom(lower) => lower(self, node),
        }
    }

    pub fn imports(&mut self, node: Node<'t>, read: Importer) -> Kind {
        let is_short = node.descendant_count() <= limits::IMPORT_NODES;
        let mut bindings = Vec::new();
        if self.require(is_short, Limit::Import).is_some() {
            read(self, node, &mut bindings);
        }
        build::sequence(bindings)
    }

    /// A literal that is known only by how it is spelt, such as a regular expression.
    pub fn spelling(&self, node: Node) -> Kind {
        build::op(
            Operator::Combine,
            [Kind::Text(self.text(node).into()).at(self.span(node))],
        )
    }

    fn index(&mut self, node: Node<'t>) -> Kind {
        let mut parts = self.all(node);
        parts.retain(|part| !matches!(part.kind, Kind::Nothing));
        if parts.len() > 2 {
            let keys = parts.split_off(1);
            parts.push(Kind::List(keys.into()).at(self.span(node)));
        }
        match <[Expr; 2]>::try_from(parts) {
            Ok(parts) => Kind::Index(Box::new(parts)),
            Err(parts) => Kind::Unknown(parts.into()),
        }
    }

    fn step(&mut self, node: Node<'t>) -> Kind {
        let (span, text) = (self.span(node), self.text(node));
        let operator = match text.starts_with("++") || text.ends_with("++") {
            true => Operator::Add,
            false => Operator::Subtract,
        };
        let value = build::op(operator, [self.first(node), Kind::Number(1.0).at(span)]);
        build::bind(self.first(node), value.at(span), BindMode::Assign)
    }

    fn unary(&mut self, node: Node<'t>) -> Kind {
        let token = node.child(0).map_or("", |token| self.text(token));
        let operand = self.first(node);
        match (token, &operand.kind) {
            ("-", Kind::Number(number)) => Kind::Number(-number),
            ("-", _) => build::op(Operator::Negate, [operand]),
            ("*" | "+" | "void", _) => operand.kind,
            ("delete", _) => {
                let span = operand.span;
                build::bind(operand, Kind::Null.at(span), BindMode::Assign)
            }
            _ => build::op(build::operator(token), [operand]),
        }
    }

    /// `if` with its `else if` chain as one flat branch.
    pub fn if_chain(&mut self, node: Node<'t>) -> Kind {
        let (mut arms, mut current) = (Vec::new(), node);
        loop {
            self.for_each_child(current, drop);
            arms.push((
                self.field(current, "condition"),
                self.field(current, "consequence"),
            ));
            let clause = self.child(current, "alternative");
            let inner = |clause: Node<'t>| match clause.kind() {
                "else_clause" => self.parts(clause).first().copied(),
                _ => Some(clause),
            };
            match clause.and_then(inner) {
                Some(next) if next.kind_id() == node.kind_id() => current = next,
                last => return build::branch(arms, last.map(|last| self.expr(last))),
            }
        }
    }
}
