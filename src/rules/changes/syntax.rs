//! Finds the syntax behind a value, for what the evaluator does not keep: the name of a matcher,
//! and whether a call stands on its own.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::source::Span;
use crate::eval::value::{Site, address};
use crate::lang::ir::{Expr, Kind, Module, Operator};

#[derive(Default)]
pub struct Syntax<'a> {
    /// By the address of a module.
    modules: FxHashMap<usize, Index<'a>>,
}

#[derive(Default)]
pub struct Index<'a> {
    /// Calls and members.
    named: FxHashMap<Span, &'a Expr>,
    /// The calls whose value nothing uses.
    statements: FxHashSet<Span>,
    /// For the receiver of a method, the call of that method.
    chained: FxHashMap<Span, Span>,
    /// In source order.
    literals: Vec<&'a Expr>,
}

impl<'a> Syntax<'a> {
    pub fn of(&mut self, module: &'a Module) -> &Index<'a> {
        let known = self.modules.entry(address(module));
        known.or_insert_with(|| Index::of(module))
    }

    /// The last name of what is called or read there.
    pub fn name(&mut self, site: Site<'a>) -> &'a str {
        let expr = self.of(site.module).named.get(&site.span).copied();
        (expr.and_then(|it| it.as_decorator().0.last_name())).unwrap_or_default()
    }
}

impl<'a> Index<'a> {
    fn of(module: &'a Module) -> Self {
        let mut index = Index::default();
        for statement in &module.root.statements {
            statement.walk(&mut |expr| {
                index.add(expr);
                true
            });
        }
        index.literals.sort_by_key(|literal| literal.span);
        index
    }

    fn add(&mut self, expr: &'a Expr) {
        match &expr.kind {
            Kind::Call(call) => {
                self.named.insert(expr.span, expr);
                if let Kind::Member(member) = &call.callee.kind {
                    self.chained.insert(bare(&member.0).span, expr.span);
                }
            }
            Kind::Member(_) => _ = self.named.entry(expr.span).or_insert(expr),
            Kind::Discard(inner) => _ = self.statements.insert(bare(inner).span),
            Kind::Function(function) => _ = self.statements.insert(bare(&function.body).span),
            Kind::Block(block) => {
                let spans = block.statements.iter().map(|it| bare(it).span);
                self.statements.extend(spans);
            }
            Kind::Bool(_) | Kind::Number(_) | Kind::Text(_) => self.literals.push(expr),
            _ => {}
        }
    }

    /// Whether a call ends its statement, or is followed only by calls that pass `test`.
    pub fn ends_statement(&self, call: Span, test: impl Fn(Span) -> bool) -> bool {
        let outer = |inner: &Span| self.chained.get(inner).copied().filter(|it| it != inner);
        let mut chain = std::iter::successors(Some(call), |it| outer(it).filter(|it| test(*it)));
        chain.any(|each| self.statements.contains(&each))
    }

    /// Whether a call is made on the result of another.
    pub fn continues_chain(&self, call: Span) -> bool {
        let callee = self.named.get(&call).map(|it| &it.as_decorator().0.kind);
        matches!(callee, Some(Kind::Member(member)) if matches!(bare(&member.0).kind, Kind::Call(_)))
    }

    pub fn literals_in(&self, span: Span) -> &[&'a Expr] {
        let before = |end| self.literals.partition_point(|it| it.span.start < end);
        (self.literals.get(before(span.start)..before(span.end))).unwrap_or_default()
    }
}

fn bare(expr: &Expr) -> &Expr {
    match &expr.kind {
        Kind::Await(inner) | Kind::Return(inner) => bare(inner),
        Kind::Op(Operator::Unwrap, operands) => operands.first().map_or(expr, bare),
        _ => expr,
    }
}
