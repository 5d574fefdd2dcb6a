//! Lowers declared types to the trees of [`crate::lang::ir::Type`].
//!
//! The grammars name the nodes of types alike, so one table serves them all.

use tree_sitter::Node;

use super::{Lowerer, build};
use crate::lang::ir::{ARRAY, Expr, Kind, MAP, Operator, POINTER};

/// No rule looks deeper into a type, and generated types nest far enough to pass a file's limit.
const LEVELS: usize = 12;

impl<'t> Lowerer<'t> {
    /// The type in this field of a declaration.
    pub fn annotation(&mut self, declaration: Node<'t>, field: &str) -> Option<Expr> {
        let node = self.grammar.child(declaration, field)?;
        Some(self.declared_type(node))
    }

    pub fn declared_type(&mut self, node: Node<'t>) -> Expr {
        // The stored digest of a test includes the comments inside its types.
        let comments = self.comments.len();
        let lowered = self.type_within(node, LEVELS);
        self.comments.truncate(comments);
        lowered
    }

    fn type_within(&mut self, node: Node<'t>, levels: usize) -> Expr {
        let kind = levels
            .checked_sub(1)
            .and_then(|levels| self.type_kind(node, levels));
        kind.unwrap_or(Kind::Unknown(Box::default()))
            .at(self.span(node))
    }

    fn type_kind(&mut self, node: Node<'t>, levels: usize) -> Option<Kind> {
        let (grammar, span) = (self.grammar, self.span(node));
        let child = |field| grammar.child(node, field);
        let built_in = |lowerer: &mut Self, name: &str, inner| {
            let inner = lowerer.type_within(inner, levels);
            build::generic(Kind::Name(name.into()).at(span), vec![inner])
        };
        Some(match node.kind() {
            "type_identifier"
            | "primitive_type"
            | "predefined_type"
            | "this_type"
            | "integral_type"
            | "floating_point_type"
            | "boolean_type"
            | "void_type" => match self.text(node) {
                "undefined" => Kind::Null,
                name => Kind::Name(name.into()),
            },
            // Python's `type` holds an expression.
            "type" | "scoped_type_identifier" | "qualified_type" => self.expr(node).kind,
            "nested_type_identifier" => {
                build::member(self.field(node, "module"), self.field_text(node, "name"))
            }
            "literal_type" => self.first(node).kind,
            "type_annotation"
            | "parenthesized_type"
            | "readonly_type"
            | "annotated_type"
            | "wildcard"
            | "type_elem"
            | "type_binding"
            | "dynamic_type"
            | "abstract_type"
            | "parameter_declaration"
            | "field_declaration" => {
                let last = node.named_child(node.named_child_count().checked_sub(1)? as _)?;
                self.type_kind(last, levels.checked_sub(1)?)?
            }
            // `Store + Send`
            "bounded_type" => self.type_within(node.named_child(0)?, levels).kind,
            "pointer_type" | "reference_type" => {
                built_in(self, POINTER, child("type").or(node.named_child(0))?)
            }
            "array_type" | "slice_type" => {
                built_in(self, ARRAY, child("element").or(node.named_child(0))?)
            }
            "map_type" => built_in(self, MAP, child("value")?),
            "generic_type" => match self.parts(node)[..] {
                [name, list] => {
                    build::generic(self.type_within(name, levels), self.types_in(list, levels))
                }
                _ => return None,
            },
            "tuple_type"
            | "unit_type"
            | "parameter_list"
            | "field_declaration_list"
            | "ordered_field_declaration_list" => Kind::List(self.types_in(node, levels).into()),
            "union_type" => Kind::Op(Operator::BitOr, self.union_options(node, levels).into()),
            "interface_type" if node.named_child_count() == 0 => Kind::Name("any".into()),
            // `value is Cart`, and `asserts value`.
            "type_predicate_annotation" => Kind::Name("boolean".into()),
            "asserts_annotation" => Kind::Name("void".into()),
            _ => return None,
        })
    }

    fn types_in(&mut self, list: Node<'t>, levels: usize) -> Vec<Expr> {
        let mut types = Vec::new();
        for part in self.parts(list) {
            let count = match part.kind() {
                "lifetime" | "attribute_item" | "visibility_modifier" => 0,
                // `(width, height int)`
                "parameter_declaration" => part.named_child_count().saturating_sub(1).max(1),
                _ => 1,
            };
            types.extend((0..count).filter_map(|_| self.nested(|it| it.type_within(part, levels))));
        }
        types
    }

    /// The grammar nests a union to the left, one level for each option.
    fn union_options(&mut self, union: Node<'t>, levels: usize) -> Vec<Expr> {
        let (mut options, mut pending) = (Vec::new(), vec![union]);
        while let Some(node) = pending.pop() {
            match node.kind_id() == union.kind_id() {
                true => pending.extend(self.parts(node).into_iter().rev()),
                false => options.push(self.type_within(node, levels)),
            }
        }
        options
    }
}
