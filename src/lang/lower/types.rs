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

#[cfg(test)]
mod tests {
    use std::path::Path;

    use crate::base::source::Source;
    use crate::lang::ir::{Answer, Bind, Module, Type, TypeKind};
    use crate::lang::{self, lower};

    fn lowered(file: &str, text: &str) -> Module {
        let source = Source::new(file.into(), file.to_owned(), text.to_owned());
        lower::lower(lang::of_path(Path::new(file)).unwrap(), source).unwrap()
    }

    fn return_type(module: &Module) -> Type<'_> {
        let function = module.root.binds().find_map(Bind::function);
        function.unwrap().return_type().unwrap()
    }

    fn show(written: Type) -> String {
        let all = |types: Vec<Type>, sign| Vec::from_iter(types.into_iter().map(show)).join(sign);
        match written.kind() {
            TypeKind::Named(_) => match all(written.arguments().collect(), ", ") {
                none if none.is_empty() => written.head().to_owned(),
                arguments => format!("{}<{arguments}>", written.head()),
            },
            TypeKind::Pointer(inner) => format!("*{}", show(inner)),
            TypeKind::Array(item) => format!("[{}]", show(item)),
            TypeKind::Map(value) => format!("{{{}}}", show(value)),
            TypeKind::Tuple(_) => format!("({})", all(written.results(), ", ")),
            TypeKind::Union => all(written.options(), " | "),
            TypeKind::Literal => "literal".to_owned(),
            TypeKind::Other => "other".to_owned(),
        }
    }

    #[test]
    fn each_language_gives_the_same_kind_of_tree() {
        let cases = [
            (
                "a.py",
                "def f() -> t.Optional['list[Cart]']: 0",
                "Optional<list<Cart>>",
            ),
            (
                "a.py",
                "def f() -> dict[str, Cart] | int | None: 0",
                "dict<str, Cart> | int",
            ),
            (
                "a.ts",
                "function f(): Promise<shop.Cart[] | 'a' | null> {}",
                "Promise<[Cart] | literal>",
            ),
            ("a.ts", "function f(x): x is Cart {}", "boolean"),
            (
                "a.rs",
                "fn f<'a>() -> io::Result<&'a mut Self> {}",
                "Result<*Self>",
            ),
            (
                "a.rs",
                "fn f() -> Option<(u8, Box<dyn Store + Send>)> {}",
                "Option<(u8, Box<Store>)>",
            ),
            (
                "a.go",
                "func f() (a, b []*shop.Cart, err error) {}",
                "([*Cart], [*Cart], error)",
            ),
            (
                "a.go",
                "func f() map[string]Tree[func()] {}",
                "{Tree<other>}",
            ),
            (
                "A.java",
                "java.util.List<? extends Cart>[] f() {}",
                "[List<Cart>]",
            ),
        ];
        for (file, text, tree) in cases {
            assert_eq!(show(return_type(&lowered(file, text))), tree, "{text}");
        }
    }

    #[test]
    fn a_list_of_booleans_is_no_boolean() {
        let module = lowered("a.go", "func f() []bool {}");
        assert_eq!(return_type(&module).answer(|_| false), Answer::Object);
    }

    #[test]
    fn a_long_or_deep_type_does_not_refuse_its_file() {
        let union = format!("function f(): {}Cart {{}}", "'a' | ".repeat(5000));
        assert_eq!(return_type(&lowered("a.ts", &union)).options().len(), 5001);
        let deep = format!("function f(): Cart{} {{}}", "[]".repeat(5000));
        assert!(return_type(&lowered("a.ts", &deep)).is_array());
    }

    #[test]
    fn a_comment_in_a_type_stays_part_of_the_digest() {
        let module = lowered("a.ts", "function f(): Map<string, /* pence */ number> {}");
        assert!(module.comments.is_empty());
    }
}
