//! What TypeScript's nodes mean.

use tree_sitter::Node;

use super::exports::export_statement;
use super::imports;
use crate::base::naming;
use crate::base::source::Span;
use crate::lang::ir::{
    Bind, BindMode, Body, Class, ClassKind, Expr, Function, Gathers, Handler, Kind, Loop, Nuance,
    Operator, Parameter, Receiver, Record, THIS, Try,
};
use crate::lang::lower::{Lowerer, Shape, build};

pub fn shape_of(kind: &str) -> Shape {
    match kind {
        "identifier"
        | "type_identifier"
        | "this"
        | "super"
        | "import"
        | "shorthand_property_identifier"
        | "shorthand_property_identifier_pattern" => Shape::Name,
        "number" => Shape::Number,
        "null" | "undefined" => Shape::Null,
        "true" | "false" => Shape::Bool,
        "empty_statement"
        | "interface_declaration"
        | "ambient_declaration"
        | "function_signature"
        | "optional_chain"
        | "type_arguments"
        | "type_annotation"
        | "hash_bang_line"
        | "jsx_text"
        | "jsx_closing_element"
        | "html_character_reference"
        | "debugger_statement" => Shape::Nothing,
        "parenthesized_expression"
        | "as_expression"
        | "satisfies_expression"
        | "non_null_expression"
        | "instantiation_expression"
        | "computed_property_name"
        | "decorator" => Shape::Inner,
        "template_substitution" | "jsx_expression" => Shape::Placeholder,
        "finally_clause" => Shape::Field("body"),
        "labeled_statement" => Shape::Custom(labelled),
        "meta_property" => Shape::Name,
        "member_expression" => Shape::Member {
            owner: "object",
            name: "property",
        },
        "subscript_expression" => Shape::Index,
        "binary_expression" => Shape::Binary,
        "unary_expression" => Shape::Unary,
        "assignment_pattern" => Shape::Op(Operator::Coalesce),
        "augmented_assignment_expression" => Shape::Update,
        "assignment_expression" => Shape::Assign,
        "array" | "array_pattern" => Shape::List,
        "spread_element" | "rest_pattern" => Shape::Wrap(Kind::Spread),
        "return_statement" => Shape::Wrap(Kind::Return),
        "throw_statement" => Shape::Wrap(Kind::Raise),
        "yield_expression" => Shape::Wrap(Kind::Yield),
        "await_expression" => Shape::Wrap(Kind::Await),
        "break_statement" | "continue_statement" => Shape::Jump,
        "statement_block" => Shape::Block,
        "import_statement" => Shape::Import(imports::read),
        "export_statement" => Shape::Custom(export_statement),
        "property_identifier" | "private_property_identifier" => {
            Shape::Custom(|lowerer, node| Kind::Text(lowerer.text(node).into()))
        }
        "string" => Shape::Custom(|lowerer, node| {
            let text = lowerer.text(node);
            Kind::Text(build::unescape(
                text.get(1..text.len().saturating_sub(1)).unwrap_or(""),
            ))
        }),
        "string_fragment" | "escape_sequence" => {
            Shape::Custom(|lowerer, node| Kind::Text(build::unescape(lowerer.text(node))))
        }
        "template_string" => Shape::Custom(|lowerer, node| build::template(lowerer.all(node))),
        "regex" => Shape::Custom(|lowerer, node| {
            lowerer.with_nuance(lowerer.spelling(node), Nuance::Regex)
        }),
        "type_assertion" | "sequence_expression" => {
            Shape::Custom(|lowerer, node| build::block_with_value(lowerer.all(node), false))
        }
        "lexical_declaration" | "variable_declaration" => {
            Shape::Custom(|lowerer, node| build::sequence(lowerer.all(node)))
        }
        "if_statement" => Shape::Custom(|lowerer, node| lowerer.if_chain(node)),
        "ternary_expression" => Shape::Custom(|lowerer, node| {
            let arm = (
                lowerer.field(node, "condition"),
                lowerer.field(node, "consequence"),
            );
            build::branch(vec![arm], lowerer.optional(node, "alternative"))
        }),
        "expression_statement" => Shape::Custom(expression_statement),
        "update_expression" => Shape::Step,
        "variable_declarator" | "public_field_definition" => Shape::Custom(declarator),
        "type_alias_declaration" => Shape::Custom(type_alias),
        "call_expression" | "new_expression" => Shape::Custom(call),
        "object" | "object_pattern" => Shape::Custom(object),
        "arrow_function" | "function_expression" | "generator_function" => Shape::Custom(function),
        "function_declaration" | "generator_function_declaration" | "method_definition" => {
            Shape::Custom(|lowerer, node| named(lowerer, node, function, BindMode::Hoist))
        }
        "class" => Shape::Custom(class),
        "class_declaration" | "abstract_class_declaration" => {
            Shape::Custom(|lowerer, node| named(lowerer, node, class, BindMode::Declare))
        }
        "enum_declaration" => {
            Shape::Custom(|lowerer, node| named(lowerer, node, enumeration, BindMode::Declare))
        }
        "switch_statement" => Shape::Custom(switch),
        "for_in_statement" | "for_statement" | "while_statement" | "do_statement" => {
            Shape::Custom(loop_statement)
        }
        "try_statement" => Shape::Custom(try_statement),
        "jsx_element" | "jsx_self_closing_element" => Shape::Custom(element),
        _ => Shape::Unknown,
    }
}

fn expression_statement<'t>(lowerer: &mut Lowerer<'t>, node: Node<'t>) -> Kind {
    let inner = lowerer.first(node);
    match inner.kind {
        Kind::Bind(_) => inner.kind,
        _ if node
            .named_child(0)
            .is_some_and(|first| first.kind() == "satisfies_expression") =>
        {
            let checked = build::type_level_check(inner.span);
            build::sequence(vec![inner, checked])
        }
        _ => Kind::Discard(Box::new(inner)),
    }
}

/// The name of a declaration; that of a class member is spelt as a property.
fn target<'t>(lowerer: &mut Lowerer<'t>, node: Node<'t>) -> Expr {
    let mut target = lowerer.field(node, "name");
    if let Kind::Text(name) = target.kind {
        target.kind = Kind::Name(name);
    }
    target
}

fn declarator<'t>(lowerer: &mut Lowerer<'t>, node: Node<'t>) -> Kind {
    let target = target(lowerer, node);
    let mut value = lowerer.optional(node, "value");
    if let (
        Kind::Name(name),
        Some(Expr {
            kind: Kind::Function(function),
            ..
        }),
    ) = (&target.kind, &mut value)
    {
        function.name.clone_from(name);
        if lowerer
            .field_text(node, "type")
            .trim_start_matches([':', ' '])
            .starts_with('<')
        {
            check_by_signature(function);
        }
    }
    let binding = build::binding(target, value, BindMode::Declare);
    Kind::Bind(Box::new(Bind {
        annotation: lowerer.annotation(node, "type"),
        ..binding
    }))
}

/// `function assertEqual<A, B extends A>() {}` does its work in the compiler.
fn check_by_signature(function: &mut Function) {
    let is_empty = match &function.body.kind {
        Kind::Block(block) => block.statements.is_empty(),
        kind => matches!(kind, Kind::Name(_)),
    };
    if is_empty && naming::is_type_assertion(&function.name) {
        function.body = Body::Lowered(build::type_level_check(function.body.span));
    }
}

fn type_alias<'t>(lowerer: &mut Lowerer<'t>, node: Node<'t>) -> Kind {
    let binding = build::binding(target(lowerer, node), None, BindMode::Declare);
    Kind::Bind(Box::new(Bind {
        annotation: lowerer.annotation(node, "value"),
        ..binding
    }))
}

fn named<'t>(
    lowerer: &mut Lowerer<'t>,
    node: Node<'t>,
    lower: fn(&mut Lowerer<'t>, Node<'t>) -> Kind,
    mode: BindMode,
) -> Kind {
    build::bind(
        target(lowerer, node),
        lower(lowerer, node).at(lowerer.span(node)),
        mode,
    )
}

fn call<'t>(lowerer: &mut Lowerer<'t>, node: Node<'t>) -> Kind {
    let callee = lowerer
        .optional(node, "function")
        .unwrap_or_else(|| lowerer.field(node, "constructor"));
    let values = match lowerer.child(node, "arguments") {
        Some(list) if list.kind() == "arguments" => lowerer.all(list),
        template => template
            .map(|template| lowerer.expr(template))
            .into_iter()
            .collect(),
    };
    match (&callee.kind, &values[..]) {
        (
            Kind::Name(name),
            [
                Expr {
                    kind: Kind::Text(specifier),
                    ..
                },
            ],
        ) if name == "require" || name == "import" => Kind::Import(specifier.clone()),
        _ if lowerer.child(node, "function").is_some_and(|callee| {
            matches!(callee.kind(), "await_expression" | "unary_expression")
        }) =>
        {
            call_under_prefix(callee, values, lowerer.span(node).end).kind
        }
        _ => {
            let arguments = values.into_iter().map(build::positional).collect();
            match node.kind() {
                "new_expression" => build::construction(callee, arguments),
                _ => build::call_or_construction(callee, arguments),
            }
        }
    }
}

/// The grammar reads `await f<T>(x)` as `(await f)<T>(x)`, and likewise `!f<T>(x)`.
fn call_under_prefix(callee: Expr, values: Vec<Expr>, end: u32) -> Expr {
    let kind = match callee.kind {
        Kind::Await(inner) => Kind::Await(Box::new(call_under_prefix(*inner, values, end))),
        Kind::Op(operator, operands) if operands.len() == 1 => {
            let operand = operands.into_vec().remove(0);
            build::op(operator, [call_under_prefix(operand, values, end)])
        }
        _ => {
            let span = Span { end, ..callee.span };
            return build::call(callee, values.into_iter().map(build::positional).collect())
                .at(span);
        }
    };
    kind.at(Span { end, ..callee.span })
}

fn object<'t>(lowerer: &mut Lowerer<'t>, node: Node<'t>) -> Kind {
    let entries = lowerer.parts(node).into_iter().map(|part| {
        let span = lowerer.span(part);
        let key = |name: &str| Some(Kind::Text(name.into()).at(span));
        match part.kind() {
            "pair" | "pair_pattern" => {
                (lowerer.optional(part, "key"), lowerer.field(part, "value"))
            }
            "method_definition" => (
                lowerer.optional(part, "name"),
                function(lowerer, part).at(span),
            ),
            "spread_element" | "rest_pattern" => (None, lowerer.first(part)),
            "object_assignment_pattern" => {
                let defaulted = Kind::Op(Operator::Coalesce, lowerer.all(part).into());
                (key(lowerer.field_text(part, "left")), defaulted.at(span))
            }
            _ => (key(lowerer.text(part)), lowerer.expr(part)),
        }
    });
    Kind::Record(Box::new(Record {
        class: None,
        entries: entries.collect(),
    }))
}

fn function<'t>(lowerer: &mut Lowerer<'t>, node: Node<'t>) -> Kind {
    let span = lowerer.span(node);
    let list = lowerer
        .child(node, "parameters")
        .map(|list| lowerer.parts(list))
        .unwrap_or_default();
    let mut parameters: Vec<_> = list.iter().map(|&each| parameter(lowerer, each)).collect();
    parameters.extend(lowerer.optional(node, "parameter").map(build::parameter));
    let mut body = lowerer.field(node, "body");
    let name = lowerer.field_text(node, "name");
    if name == "constructor" {
        let fields = list
            .iter()
            .filter_map(|&each| parameter_property(lowerer, each));
        let body_span = body.span;
        body = build::sequence(fields.chain([body]).collect()).at(body_span);
    }
    parameters.retain(|each| each.name() != Some(THIS));
    let is_getter = node.kind() == "method_definition"
        && lowerer
            .tokens(node)
            .iter()
            .any(|token| matches!(token.kind(), "get" | "set"));
    let mut function = Function {
        name: name.into(),
        decorators: is_getter
            .then(|| Kind::Name("get".into()).at(span))
            .into_iter()
            .collect(),
        receiver: if node.kind() == "arrow_function" {
            Receiver::None
        } else {
            Receiver::Implicit
        },
        parameters: parameters.into(),
        annotation: lowerer.annotation(node, "return_type"),
        is_async: lowerer.has_keyword(node, "async"),
        ..build::function(Body::Lowered(body), span)
    };
    if lowerer.child(node, "type_parameters").is_some() {
        check_by_signature(&mut function);
    }
    Kind::Function(Box::new(function))
}

fn parameter<'t>(lowerer: &mut Lowerer<'t>, node: Node<'t>) -> Parameter {
    let pattern = lowerer.field(node, "pattern");
    let (pattern, gathers) = match pattern.kind {
        Kind::Spread(inner) => (*inner, Gathers::Positional),
        _ => (pattern, Gathers::One),
    };
    let omitted = (node.kind() == "optional_parameter").then(|| Kind::Null.at(pattern.span));
    let default = lowerer.optional(node, "value").or(omitted);
    Parameter {
        default,
        annotation: lowerer.annotation(node, "type"),
        gathers,
        ..build::parameter(pattern)
    }
}

/// `constructor(readonly x)` also assigns `this.x`.
fn parameter_property(lowerer: &Lowerer, node: Node) -> Option<Expr> {
    node.child(0)
        .filter(|first| matches!(first.kind(), "accessibility_modifier" | "readonly"))?;
    let (name, span) = (lowerer.field_text(node, "pattern"), lowerer.span(node));
    let field = build::member(Kind::Name(THIS.into()).at(span), name).at(span);
    Some(build::bind(field, Kind::Name(name.into()).at(span), BindMode::Assign).at(span))
}

fn class<'t>(lowerer: &mut Lowerer<'t>, node: Node<'t>) -> Kind {
    let heritage = lowerer
        .parts(node)
        .into_iter()
        .find(|part| part.kind() == "class_heritage");
    let base = heritage
        .and_then(|list| list.named_child(0))
        .and_then(|clause| lowerer.optional(clause, "value"));
    let members = lowerer
        .child(node, "body")
        .map(|body| lowerer.statements(body));
    let (name, span) = (lowerer.field_text(node, "name"), lowerer.span(node));
    Kind::Class(Box::new(Class {
        bases: base.into_iter().collect(),
        ..build::class(name, ClassKind::Class, members.unwrap_or_default(), span)
    }))
}

fn enumeration<'t>(lowerer: &mut Lowerer<'t>, node: Node<'t>) -> Kind {
    let parts = lowerer.child(node, "body").map(|body| lowerer.parts(body));
    let members = parts.into_iter().flatten().map(|part| {
        let span = lowerer.span(part);
        let name = lowerer.text(lowerer.child(part, "name").unwrap_or(part));
        let value = lowerer.optional(part, "value");
        let binding = build::binding(Kind::Name(name.into()).at(span), value, BindMode::Declare);
        Kind::Bind(Box::new(binding)).at(span)
    });
    let members = members.collect();
    let (name, span) = (lowerer.field_text(node, "name"), lowerer.span(node));
    Kind::Class(Box::new(build::class(name, ClassKind::Enum, members, span)))
}

fn switch<'t>(lowerer: &mut Lowerer<'t>, node: Node<'t>) -> Kind {
    let cases = lowerer.child(node, "body").map(|body| lowerer.parts(body));
    let (mut arms, mut otherwise, mut labels) = (Vec::new(), None, Vec::new());
    for case in cases.into_iter().flatten() {
        let span = lowerer.span(case);
        let mut parts = lowerer.all(case);
        let is_default = case.kind() == "switch_default";
        if !is_default && !parts.is_empty() {
            labels
                .push(build::op(Operator::Equal, [build::subject(span), parts.remove(0)]).at(span));
        }
        if parts.is_empty() {
            continue;
        }
        let body = build::sequence(parts).at(span);
        let condition = Kind::Op(Operator::Or, std::mem::take(&mut labels).into()).at(span);
        if is_default {
            otherwise = Some(body);
        } else {
            arms.push((condition, body));
        }
    }
    let span = lowerer.span(node);
    build::once(build::switch(lowerer.field(node, "value"), arms, otherwise, span).at(span))
}

fn labelled<'t>(lowerer: &mut Lowerer<'t>, node: Node<'t>) -> Kind {
    let body = lowerer.field(node, "body");
    match body.kind {
        Kind::Loop(_) => body.kind,
        _ => build::once(body),
    }
}

fn loop_statement<'t>(lowerer: &mut Lowerer<'t>, node: Node<'t>) -> Kind {
    let span = lowerer.span(node);
    let item = lowerer.optional(node, "left");
    let mut over = lowerer.field(node, if item.is_some() { "right" } else { "condition" });
    if lowerer.field_text(node, "operator") == "in" {
        over = build::op(Operator::Combine, [over]).at(span);
    }
    // The step comes first, so that the body never takes a counter for its first value.
    let body = lowerer
        .optional(node, "increment")
        .into_iter()
        .chain([lowerer.field(node, "body")]);
    let body = build::sequence(body.collect()).at(span);
    let repeat = Kind::Loop(Box::new(Loop {
        item,
        over,
        body,
        collects: false,
    }));
    match lowerer.optional(node, "initializer") {
        Some(start) => build::block_with_value(vec![start, repeat.at(span)], true),
        None => repeat,
    }
}

fn try_statement<'t>(lowerer: &mut Lowerer<'t>, node: Node<'t>) -> Kind {
    let body = lowerer.field(node, "body");
    let handler = lowerer.child(node, "handler").map(|clause| Handler {
        catches: None,
        error: lowerer.optional(clause, "parameter"),
        body: lowerer.field(clause, "body"),
    });
    let finally = lowerer.optional(node, "finalizer");
    Kind::Try(Box::new(Try {
        body,
        handlers: handler.into_iter().collect(),
        otherwise: None,
        finally,
    }))
}

/// An element holds its component, properties and children; whoever renders it calls them.
fn element<'t>(lowerer: &mut Lowerer<'t>, node: Node<'t>) -> Kind {
    let tag = lowerer.child(node, "open_tag").unwrap_or(node);
    let mut parts = lowerer.parts(tag);
    if tag != node {
        parts.extend(lowerer.parts(node).into_iter().skip(1));
    }
    let held = parts.into_iter().filter_map(|part| match part.kind() {
        "jsx_attribute" => part.named_child(1).map(|value| lowerer.expr(value)),
        _ => Some(lowerer.expr(part)),
    });
    Kind::Unknown(held.collect())
}
