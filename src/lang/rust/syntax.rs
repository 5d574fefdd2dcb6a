//! What Rust's expressions and patterns mean.

use tree_sitter::Node;

use super::{items, macros};
use crate::base::source::Span;
use crate::lang::ir::{Bind, BindMode, Block, Expr, Kind, Loop, Name, Nuance, Operator, Record};
use crate::lang::lower::{Lowerer, Shape, build};

pub fn shape_of(kind: &str) -> Shape {
    match kind {
        "type_identifier"
        | "primitive_type"
        | "self"
        | "shorthand_field_identifier"
        | "metavariable" => Shape::Name,
        "integer_literal" | "float_literal" => Shape::Number,
        "boolean_literal" => Shape::Bool,
        "empty_statement"
        | "attribute_item"
        | "inner_attribute_item"
        | "label"
        | "_"
        | "mutable_specifier"
        | "foreign_mod_item"
        | "associated_type"
        | "function_signature_item"
        | "union_item"
        | "shebang" => Shape::Nothing,
        "parenthesized_expression"
        | "unsafe_block"
        | "const_block"
        | "ref_pattern"
        | "try_block" => Shape::Inner,
        "async_block" => Shape::Custom(|lowerer, node| {
            let block = lowerer.first(node).kind;
            lowerer.with_nuance(block, Nuance::Async)
        }),
        "reference_expression" => Shape::Custom(reference),
        "generic_function" => Shape::Field("function"),
        "generic_type" | "generic_type_with_turbofish" | "reference_type" => Shape::Field("type"),
        "dynamic_type" => Shape::Field("trait"),
        "field_expression" => Shape::Member {
            owner: "value",
            name: "field",
        },
        "index_expression" => Shape::Index,
        "binary_expression" => Shape::Binary,
        "unary_expression" | "negative_literal" => Shape::Unary,
        "range_expression" | "range_pattern" => Shape::Custom(range),
        "try_expression" => Shape::Op(Operator::Unwrap),
        "or_pattern" => Shape::Op(Operator::Or),
        "let_chain" | "captured_pattern" => Shape::Op(Operator::And),
        "compound_assignment_expr" => Shape::Update,
        "assignment_expression" => Shape::Assign,
        "tuple_expression" | "unit_expression" => Shape::Tuple,
        "return_expression" => Shape::Wrap(Kind::Return),
        "await_expression" => Shape::Wrap(Kind::Await),
        "remaining_field_pattern" => Shape::Wrap(Kind::Spread),
        "continue_expression" => Shape::Jump,
        "use_declaration" | "extern_crate_declaration" => Shape::Import(super::imports::read),
        "identifier" => Shape::Custom(|lowerer, node| match lowerer.text(node) {
            "None" => Kind::Null,
            name => Kind::Name(name.trim_start_matches("r#").into()),
        }),
        "mut_pattern" | "reference_pattern" => Shape::Custom(|lowerer, node| {
            lowerer
                .all(node)
                .pop()
                .map_or(Kind::Nothing, |inner| inner.kind)
        }),
        "type_cast_expression" => {
            Shape::Custom(|lowerer, node| build::op(Operator::Cast, [lowerer.field(node, "value")]))
        }
        "let_condition" => Shape::Custom(|lowerer, node| {
            Kind::Matches(Box::new([
                lowerer.field(node, "value"),
                lowerer.field(node, "pattern"),
            ]))
        }),
        "tuple_pattern" => Shape::Custom(|lowerer, node| {
            let parts = Kind::List(patterns(lowerer, node).into());
            lowerer.with_nuance(parts, Nuance::Tuple)
        }),
        "slice_pattern" => {
            Shape::Custom(|lowerer, node| Kind::List(patterns(lowerer, node).into()))
        }
        "break_expression" => Shape::Custom(|lowerer, node| {
            let mut statements = lowerer.all(node);
            statements.push(Kind::Jump.at(lowerer.span(node)));
            build::sequence(statements)
        }),
        "if_expression" => Shape::Custom(|lowerer, node| lowerer.if_chain(node)),
        "string_literal" | "raw_string_literal" | "char_literal" => Shape::Custom(string),
        "scoped_identifier" | "scoped_type_identifier" => Shape::Custom(path),
        "array_expression" => Shape::Custom(array),
        "call_expression" => Shape::Custom(call),
        "tuple_struct_pattern" => Shape::Custom(variant_pattern),
        "struct_expression" | "struct_pattern" => Shape::Custom(record),
        "block" => Shape::Custom(block),
        "expression_statement" => Shape::Custom(expression_statement),
        "let_declaration" => Shape::Custom(let_declaration),
        "match_expression" => Shape::Custom(match_expression),
        "for_expression" | "while_expression" | "loop_expression" => Shape::Custom(loop_expression),
        "closure_expression" => {
            Shape::Custom(|lowerer, node| items::function(lowerer, node, Vec::new()))
        }
        "macro_invocation" => Shape::Custom(macros::invocation),
        _ => Shape::Unknown,
    }
}

fn string<'t>(lowerer: &mut Lowerer<'t>, node: Node<'t>) -> Kind {
    let text = lowerer.text(node);
    let quoted = text.trim_start_matches(['b', 'c', 'r']).trim_matches('#');
    let content = quoted.get(1..quoted.len().saturating_sub(1)).unwrap_or("");
    Kind::Text(if node.kind() == "raw_string_literal" {
        content.into()
    } else {
        build::unescape(content)
    })
}

fn path<'t>(lowerer: &mut Lowerer<'t>, node: Node<'t>) -> Kind {
    let mut names: Vec<Name> = Vec::new();
    let mut rest = Some(node);
    while let Some(part) = rest {
        rest = match part.kind() {
            "scoped_identifier" | "scoped_type_identifier" => {
                names.push(
                    lowerer
                        .field_text(part, "name")
                        .trim_start_matches("r#")
                        .into(),
                );
                lowerer.child(part, "path")
            }
            "generic_type" | "generic_type_with_turbofish" | "qualified_type" => {
                lowerer.child(part, "type")
            }
            "bracketed_type" => part.named_child(0),
            _ => {
                names.push(lowerer.text(part).into());
                None
            }
        };
    }
    names.reverse();
    Kind::Path(names.into())
}

fn array<'t>(lowerer: &mut Lowerer<'t>, node: Node<'t>) -> Kind {
    let mut items = lowerer.all(node);
    items.retain(|item| !matches!(item.kind, Kind::Nothing));
    match lowerer.child(node, "length") {
        Some(_) => lowerer.with_nuance(
            Kind::Op(Operator::Combine, items.into()),
            Nuance::Repetition,
        ),
        None => Kind::List(items.into()),
    }
}

fn range<'t>(lowerer: &mut Lowerer<'t>, node: Node<'t>) -> Kind {
    let range = Kind::Op(Operator::Range, lowerer.all(node).into());
    match lowerer.tokens(node).iter().any(|it| it.kind() == "..=") {
        true => lowerer.with_nuance(range, Nuance::ClosedRange),
        false => range,
    }
}

fn call<'t>(lowerer: &mut Lowerer<'t>, node: Node<'t>) -> Kind {
    let callee = lowerer.field(node, "function");
    let list = lowerer.grammar.child(node, "arguments");
    let values = list.map(|list| lowerer.all(list)).unwrap_or_default();
    let arguments = values.into_iter().map(build::positional).collect();
    let mut kind = build::call_or_construction(callee, arguments);
    // `parse::<Cart>(text)`, or `Vec::<Cart>::new()`.
    let child = |node, field| lowerer.grammar.child(node, field);
    let generic = child(node, "function").map(|it| child(it, "path").unwrap_or(it));
    let Some(list) = generic.and_then(|it| child(it, "type_arguments")) else {
        return kind;
    };
    if let Kind::Call(call) = &mut kind {
        let types = Vec::from_iter(list.named_children(&mut list.walk()));
        call.type_arguments = types
            .into_iter()
            .map(|it| lowerer.declared_type(it))
            .collect();
    }
    lowerer.with_nuance(kind, Nuance::Generic)
}

/// The parts of a pattern, with each `_` kept in its place.
fn patterns<'t>(lowerer: &mut Lowerer<'t>, node: Node<'t>) -> Vec<Expr> {
    let parts = lowerer
        .tokens(node)
        .into_iter()
        .filter(|part| part.is_named() || part.kind() == "_");
    parts.map(|part| lowerer.expr(part)).collect()
}

fn variant_pattern<'t>(lowerer: &mut Lowerer<'t>, node: Node<'t>) -> Kind {
    let mut parts = patterns(lowerer, node).into_iter();
    match parts.next() {
        Some(variant) => build::construction(variant, parts.map(build::positional).collect()),
        None => Kind::Nothing,
    }
}

fn record<'t>(lowerer: &mut Lowerer<'t>, node: Node<'t>) -> Kind {
    let class = lowerer
        .optional(node, "name")
        .or_else(|| lowerer.optional(node, "type"));
    let parts = lowerer.parts(lowerer.child(node, "body").unwrap_or(node));
    let entries = parts.into_iter().filter_map(|part| {
        let span = lowerer.span(part);
        let key = |name: &str| Some(Kind::Text(name.trim_start_matches("r#").into()).at(span));
        Some(match part.kind() {
            "field_initializer" => (
                key(lowerer.field_text(part, "field")),
                lowerer.field(part, "value"),
            ),
            "shorthand_field_initializer" => (key(lowerer.text(part)), lowerer.all(part).pop()?),
            "base_field_initializer" => (None, lowerer.first(part)),
            "field_pattern" => {
                let pattern = lowerer.optional(part, "pattern");
                (
                    key(lowerer.field_text(part, "name")),
                    pattern.unwrap_or_else(|| lowerer.field(part, "name")),
                )
            }
            _ => return None,
        })
    });
    Kind::Record(Box::new(Record {
        class,
        entries: entries.collect(),
    }))
}

fn block<'t>(lowerer: &mut Lowerer<'t>, node: Node<'t>) -> Kind {
    let statements = items::statements(lowerer, node);
    let has_value = statements
        .last()
        .is_some_and(|last| !matches!(last.kind, Kind::Discard(_) | Kind::Bind(_)));
    let block = Kind::Block(Box::new(Block {
        statements: statements.into(),
        scoped: true,
        has_value,
    }));
    let span = lowerer.span(node);
    match node.child(0).is_some_and(|first| first.kind() == "label") {
        true => left_by_break(build::once(block.at(span)), span),
        false => block,
    }
}

/// The value that `break` carries out is not followed.
fn left_by_break(repeat: Kind, span: Span) -> Kind {
    let value = Kind::Unknown(Box::default()).at(span);
    build::block_with_value(vec![repeat.at(span), value], false)
}

/// An `if` or `match` without a semicolon may be the value of its block.
fn expression_statement<'t>(lowerer: &mut Lowerer<'t>, node: Node<'t>) -> Kind {
    let inner = lowerer.first(node);
    match inner.kind {
        Kind::Bind(_) | Kind::Return(_) => inner.kind,
        _ if lowerer.text(node).ends_with(';') => Kind::Discard(Box::new(inner)),
        _ => inner.kind,
    }
}

fn let_declaration<'t>(lowerer: &mut Lowerer<'t>, node: Node<'t>) -> Kind {
    let span = lowerer.span(node);
    let (pattern, annotation) = (
        lowerer.field(node, "pattern"),
        lowerer.annotation(node, "type"),
    );
    match (
        lowerer.optional(node, "value"),
        lowerer.optional(node, "alternative"),
    ) {
        (Some(value), Some(otherwise)) => {
            let fits = Kind::Matches(Box::new([value, pattern])).at(span);
            build::branch(
                vec![(build::op(Operator::Not, [fits]).at(span), otherwise)],
                None,
            )
        }
        (Some(value), None) if matches!(pattern.kind, Kind::Nothing) => {
            let value = build::op(Operator::Cast, [value]).at(span);
            let dropped = Kind::Discard(Box::new(value)).at(span);
            build::sequence(
                [dropped]
                    .into_iter()
                    .chain(annotation.map(|_| build::type_level_check(span)))
                    .collect(),
            )
        }
        (value, _) => Kind::Bind(Box::new(Bind {
            annotation,
            ..build::binding(pattern, value, BindMode::Declare)
        })),
    }
}

/// Whether the subject fits an arm's pattern and passes its guard.
pub fn arm_condition<'t>(lowerer: &mut Lowerer<'t>, arm: Node<'t>, subject: Expr) -> Expr {
    let Some(node) = lowerer.child(arm, "pattern") else {
        return subject;
    };
    let span = lowerer.span(node);
    let pattern = node
        .child(0)
        .map_or(Kind::Nothing.at(span), |pattern| lowerer.expr(pattern));
    let fits = Kind::Matches(Box::new([subject, pattern])).at(span);
    match lowerer.optional(node, "condition") {
        Some(guard) => build::op(Operator::And, [fits, guard]).at(span),
        None => fits,
    }
}

fn match_expression<'t>(lowerer: &mut Lowerer<'t>, node: Node<'t>) -> Kind {
    let span = lowerer.span(node);
    let list = lowerer.child(node, "body").map(|body| lowerer.parts(body));
    let mut arms: Vec<_> = (list.into_iter().flatten())
        .map(|arm| {
            (
                arm_condition(lowerer, arm, build::subject(span)),
                lowerer.field(arm, "value"),
            )
        })
        .collect();
    // A match is exhaustive, so its last arm is taken whenever the others are not.
    let otherwise = arms.pop().map(|(binds, body)| {
        let span = body.span;
        build::block_with_value(vec![binds, body], true).at(span)
    });
    build::switch(lowerer.field(node, "value"), arms, otherwise, span)
}

fn loop_expression<'t>(lowerer: &mut Lowerer<'t>, node: Node<'t>) -> Kind {
    let item = lowerer.optional(node, "pattern");
    let over = lowerer
        .optional(node, "value")
        .or_else(|| lowerer.optional(node, "condition"));
    let over = over.unwrap_or(Kind::Bool(true).at(lowerer.span(node)));
    let repeat = Kind::Loop(Box::new(Loop {
        item,
        over,
        body: lowerer.field(node, "body"),
        collects: false,
    }));
    match node.kind() {
        "loop_expression" => left_by_break(repeat, lowerer.span(node)),
        _ => repeat,
    }
}

/// Items that are lent out may be changed in ways that the collection does not show.
fn reference<'t>(lowerer: &mut Lowerer<'t>, node: Node<'t>) -> Kind {
    let value = lowerer.field(node, "value");
    let is_mutable = lowerer.text(node).starts_with("&mut ");
    let lends_items = is_mutable
        && (matches!(value.kind, Kind::Index(_))
            || node.parent().is_some_and(|user| {
                matches!(
                    user.kind(),
                    "for_expression" | "let_condition" | "match_expression"
                )
            }));
    match value.kind {
        Kind::Index(parts) if lends_items => Kind::Unknown(parts),
        _ if lends_items => Kind::Unknown([value].into()),
        Kind::Name(_) if is_mutable => build::op(Operator::Lend, [value]),
        _ => lowerer.same_as(value),
    }
}
