//! What Python's nodes mean.

use tree_sitter::Node;

use super::{VOCABULARY, imports, types};
use crate::lang::ir::{
    Argument, Bind, BindMode, Class, ClassKind, Expr, Function, Gathers, Handler, Kind, Loop,
    Namespace, Nuance, Operator, Parameter, Receiver, Record, Try, With,
};
use crate::lang::lower::{Lowerer, Shape, build};
use crate::lang::vocabulary::{Position, RunnerRole};

pub fn shape_of(kind: &str) -> Shape {
    match kind {
        "identifier" => Shape::Name,
        "integer" | "float" => Shape::Number,
        "none" => Shape::Null,
        "true" | "false" => Shape::Bool,
        "pass_statement" | "ellipsis" | "future_import_statement" | "type_alias_statement" => {
            Shape::Nothing
        }
        "parenthesized_expression" | "decorator" | "as_pattern_target" | "type" => Shape::Inner,
        "else_clause" => Shape::Field("body"),
        "finally_clause" => Shape::Inner,
        "attribute" => Shape::Member {
            owner: "object",
            name: "attribute",
        },
        "subscript" => Shape::Index,
        "binary_operator" | "boolean_operator" => Shape::Binary,
        "unary_operator" | "not_operator" => Shape::Unary,
        "slice" => Shape::Custom(slice),
        "augmented_assignment" => Shape::Update,
        "generic_type" => Shape::Custom(types::generic),
        "union_type" => Shape::Op(Operator::BitOr),
        "tuple" | "expression_list" => Shape::Tuple,
        "set" => Shape::Custom(set),
        "list" | "pattern_list" | "tuple_pattern" | "list_pattern" => Shape::List,
        "list_splat" | "dictionary_splat" | "list_splat_pattern" => Shape::Wrap(Kind::Spread),
        "assert_statement" => Shape::Wrap(Kind::Assert),
        "return_statement" => Shape::Wrap(Kind::Return),
        "raise_statement" => Shape::Wrap(Kind::Raise),
        "yield" => Shape::Wrap(Kind::Yield),
        "await" => Shape::Wrap(Kind::Await),
        "break_statement" | "continue_statement" => Shape::Jump,
        "import_statement" | "import_from_statement" => Shape::Import(imports::read),
        "pair" => Shape::List,
        "block" => Shape::Custom(|lowerer, node| build::sequence(lowerer.statements(node))),
        "concatenated_string" => Shape::Custom(|lowerer, node| build::template(lowerer.all(node))),
        "string" => Shape::Custom(string),
        "call" => Shape::Custom(call),
        "dictionary" => Shape::Custom(dictionary),
        "comparison_operator" => Shape::Custom(comparison),
        "conditional_expression" => Shape::Custom(conditional),
        "list_comprehension"
        | "set_comprehension"
        | "dictionary_comprehension"
        | "generator_expression" => Shape::Custom(comprehension),
        "expression_statement" => Shape::Custom(expression_statement),
        "assignment" => Shape::Custom(assignment),
        "named_expression" => Shape::Custom(|lowerer, node| {
            build::bind(
                lowerer.field(node, "name"),
                lowerer.field(node, "value"),
                BindMode::Declare,
            )
        }),
        "delete_statement" => Shape::Custom(|lowerer, node| {
            let gone = Kind::Unknown(Box::default()).at(lowerer.span(node));
            build::bind(lowerer.first(node), gone, BindMode::Assign)
        }),
        "global_statement" | "nonlocal_statement" => Shape::Custom(outer_names),
        "lambda" => Shape::Custom(|lowerer, node| function(lowerer, node, Vec::new())),
        "function_definition" | "class_definition" | "decorated_definition" => {
            Shape::Custom(definition)
        }
        "if_statement" => Shape::Custom(if_statement),
        "match_statement" => Shape::Custom(match_statement),
        "for_statement" | "while_statement" => Shape::Custom(loop_statement),
        "try_statement" => Shape::Custom(try_statement),
        "with_statement" => Shape::Custom(with_statement),
        _ => Shape::Unknown,
    }
}

/// The statements of a file or class. Names defined under `if` or `try` belong to it too.
pub fn definitions<'t>(lowerer: &mut Lowerer<'t>, node: Node<'t>) -> Vec<Expr> {
    let mut flat = Vec::new();
    let mut pending = lowerer.statements(node);
    pending.reverse();
    while let Some(statement) = pending.pop() {
        match statement.kind {
            Kind::Block(block) => pending.extend(block.statements.into_iter().rev()),
            Kind::Branch(branch) => {
                let bodies = branch
                    .arms
                    .into_iter()
                    .map(|(_, body)| body)
                    .chain(branch.otherwise);
                pending.extend(bodies.rev().map(only_definitions));
            }
            // The handlers hold fallbacks, which come first so that the real thing wins.
            Kind::Try(attempt) => {
                let fallbacks = attempt.handlers.into_iter().map(|handler| handler.body);
                let bodies = fallbacks.chain([attempt.body]).chain(attempt.otherwise);
                pending.extend(bodies.rev().map(only_definitions));
            }
            _ => flat.push(statement),
        }
    }
    flat
}

/// A call that ran only on a condition must not look as if it always runs.
fn only_definitions(body: Expr) -> Expr {
    let Kind::Block(block) = body.kind else {
        return body;
    };
    let kept = block
        .statements
        .into_iter()
        .filter(|each| !matches!(each.kind, Kind::Discard(_)));
    build::sequence(kept.collect()).at(body.span)
}

fn string<'t>(lowerer: &mut Lowerer<'t>, node: Node<'t>) -> Kind {
    let (mut pieces, mut raw) = (Vec::new(), false);
    for part in lowerer.parts(node) {
        let text = lowerer.text(part);
        match part.kind() {
            "string_start" => raw = text.contains(['r', 'R']),
            "string_content" => {
                let content = if raw {
                    text.into()
                } else {
                    build::unescape(text)
                };
                pieces.push(Kind::Text(content).at(lowerer.span(part)));
            }
            "interpolation" => {
                pieces.push(lowerer.field(part, "expression"));
                if let Some(format) = lowerer.child(part, "format_specifier") {
                    pieces.push(lowerer.spelling(format).at(lowerer.span(format)));
                }
            }
            _ => {}
        }
    }
    build::template(pieces)
}

fn call<'t>(lowerer: &mut Lowerer<'t>, node: Node<'t>) -> Kind {
    let callee = lowerer.field(node, "function");
    let parts = match lowerer.child(node, "arguments") {
        Some(list) if list.kind() == "argument_list" => lowerer.parts(list),
        generator => generator.into_iter().collect(),
    };
    let arguments = parts.into_iter().map(|part| match part.kind() {
        "keyword_argument" => Argument {
            name: Some(lowerer.field_text(part, "name").into()),
            value: lowerer.field(part, "value"),
        },
        _ => build::positional(lowerer.expr(part)),
    });
    build::call_or_construction(callee, arguments.collect())
}

fn dictionary<'t>(lowerer: &mut Lowerer<'t>, node: Node<'t>) -> Kind {
    let entries = lowerer
        .parts(node)
        .into_iter()
        .map(|part| match part.kind() {
            "pair" => (
                Some(lowerer.field(part, "key")),
                lowerer.field(part, "value"),
            ),
            _ => (None, lowerer.first(part)),
        });
    Kind::Record(Box::new(Record {
        class: None,
        entries: entries.collect(),
    }))
}

/// `a < b < c` is `a < b and b < c`; the middle is read once and held under a name.
fn comparison<'t>(lowerer: &mut Lowerer<'t>, node: Node<'t>) -> Kind {
    let span = lowerer.span(node);
    let tokens = lowerer.tokens(node);
    let Some((&first, rest)) = tokens.split_first() else {
        return Kind::Nothing;
    };
    let (mut left, mut links) = (lowerer.expr(first), Vec::new());
    for link in rest.chunks_exact(2) {
        let mut right = lowerer.expr(link[1]);
        let mut again = Kind::Name("<middle>".into()).at(right.span);
        if let Kind::Name(name) = &right.kind {
            again.kind = Kind::Name(name.clone());
        } else if Some(&link[1]) != rest.last() {
            right = build::bind_name("<middle>", right, BindMode::Declare).at(again.span);
        }
        links.push(build::op(build::operator(link[0].kind()), [left, right]).at(span));
        left = again;
    }
    match links.len() {
        1 => links.remove(0).kind,
        _ => Kind::Op(Operator::And, links.into()),
    }
}

fn conditional<'t>(lowerer: &mut Lowerer<'t>, node: Node<'t>) -> Kind {
    match <[Expr; 3]>::try_from(lowerer.all(node)) {
        Ok([then, condition, otherwise]) => build::branch(vec![(condition, then)], Some(otherwise)),
        Err(parts) => Kind::Unknown(parts.into()),
    }
}

fn comprehension<'t>(lowerer: &mut Lowerer<'t>, node: Node<'t>) -> Kind {
    let span = lowerer.span(node);
    let parts = lowerer.parts(node);
    let clauses = parts.get(1..).unwrap_or_default();
    let Some(mut body) = lowerer.nested_by(clauses.len(), |inner| inner.field(node, "body")) else {
        return Kind::Nothing;
    };
    for &clause in clauses.iter().rev() {
        body = match clause.kind() {
            "for_in_clause" => {
                let (item, over) = (
                    lowerer.optional(clause, "left"),
                    lowerer.field(clause, "right"),
                );
                Kind::Loop(Box::new(Loop {
                    item,
                    over,
                    body,
                    collects: true,
                }))
            }
            _ => build::branch(vec![(lowerer.first(clause), body)], None),
        }
        .at(span);
    }
    match node.kind() {
        "dictionary_comprehension" | "set_comprehension" => build::op(Operator::Combine, [body]),
        "generator_expression" => build::op(Operator::Lazy, [body]),
        _ => body.kind,
    }
}

fn expression_statement<'t>(lowerer: &mut Lowerer<'t>, node: Node<'t>) -> Kind {
    let parts = lowerer.parts(node);
    let inner = match parts[..] {
        [docstring] if docstring.kind() == "string" => return Kind::Nothing,
        [only] => lowerer.expr(only),
        _ => Kind::List(lowerer.all(node).into()).at(lowerer.span(node)),
    };
    match inner.kind {
        Kind::Bind(_) => inner.kind,
        _ => Kind::Discard(Box::new(inner)),
    }
}

fn assignment<'t>(lowerer: &mut Lowerer<'t>, node: Node<'t>) -> Kind {
    let target = lowerer.field(node, "left");
    let mode = match &target.kind {
        Kind::Name(name) if lowerer.outer_names.contains(name) => BindMode::Assign,
        _ => BindMode::Declare,
    };
    let binding = build::binding(target, lowerer.optional(node, "right"), mode);
    Kind::Bind(Box::new(Bind {
        annotation: types::annotation(lowerer, node, "type"),
        ..binding
    }))
}

fn outer_names<'t>(lowerer: &mut Lowerer<'t>, node: Node<'t>) -> Kind {
    for name in lowerer.parts(node) {
        lowerer.outer_names.insert(lowerer.text(name).into());
    }
    Kind::Nothing
}

fn definition<'t>(lowerer: &mut Lowerer<'t>, outer: Node<'t>) -> Kind {
    let node = lowerer.child(outer, "definition").unwrap_or(outer);
    let mut parts = lowerer.parts(outer);
    parts.retain(|part| part.kind() == "decorator");
    let decorators = parts.into_iter().map(|part| lowerer.expr(part)).collect();
    if node != outer {
        lowerer.parts(node);
    }
    let value = match node.kind() {
        "class_definition" => class(lowerer, node, decorators),
        _ if let Some(body) = group_of_tests(lowerer, node) => {
            let group = Namespace::new(definitions(lowerer, body), false);
            let group = Kind::Namespace(Box::new(group)).at(lowerer.span(node));
            return Kind::Bind(Box::new(Bind {
                decorators: decorators.into(),
                ..build::binding(lowerer.field(node, "name"), Some(group), BindMode::Declare)
            }));
        }
        _ => function(lowerer, node, decorators),
    };
    build::bind(
        lowerer.field(node, "name"),
        value.at(lowerer.span(node)),
        BindMode::Declare,
    )
}

/// The body of a function that only wraps tests, as pytest-describe's `describe_cart` does.
fn group_of_tests<'t>(lowerer: &Lowerer<'t>, function: Node<'t>) -> Option<Node<'t>> {
    let body = (lowerer.child(function, "body"))
        .filter(|_| lowerer.field_text(function, "parameters") == "()")?;
    let holds = |ending| {
        let mut cursor = body.walk();
        let mut statements = body.named_children(&mut cursor);
        statements.any(|it| it.kind().ends_with(ending))
    };
    let role = || VOCABULARY.role(Position::Definition, lowerer.field_text(function, "name"));
    (holds("_definition") && !holds("return_statement") && role() == RunnerRole::Definitions)
        .then_some(body)
}

fn function<'t>(lowerer: &mut Lowerer<'t>, node: Node<'t>, decorators: Vec<Expr>) -> Kind {
    let list = lowerer
        .child(node, "parameters")
        .map(|list| lowerer.parts(list));
    let parameters = list
        .into_iter()
        .flatten()
        .filter_map(|each| parameter(lowerer, each))
        .collect();
    let outer_names = std::mem::take(&mut lowerer.outer_names);
    let body = lowerer.body(node);
    lowerer.outer_names = outer_names;
    Kind::Function(Box::new(Function {
        name: lowerer.field_text(node, "name").into(),
        receiver: match decorators
            .iter()
            .any(|each| each.last_name() == Some("staticmethod"))
        {
            true => Receiver::None,
            false => Receiver::FirstParameter,
        },
        decorators: decorators.into(),
        parameters,
        annotation: types::annotation(lowerer, node, "return_type"),
        is_async: lowerer.has_keyword(node, "async"),
        ..build::function(body, lowerer.span(node))
    }))
}

fn parameter<'t>(lowerer: &mut Lowerer<'t>, node: Node<'t>) -> Option<Parameter> {
    let named = match node.kind() {
        "keyword_separator" | "positional_separator" => return None,
        "typed_parameter" => node.named_child(0)?,
        _ => lowerer.child(node, "name").unwrap_or(node),
    };
    let (pattern, gathers) = match named.kind() {
        "list_splat_pattern" => (lowerer.first(named), Gathers::Positional),
        "dictionary_splat_pattern" => (lowerer.first(named), Gathers::Named),
        _ => (lowerer.expr(named), Gathers::One),
    };
    let (default, annotation) = (
        lowerer.optional(node, "value"),
        types::annotation(lowerer, node, "type"),
    );
    Some(Parameter {
        default,
        annotation,
        gathers,
        ..build::parameter(pattern)
    })
}

fn class<'t>(lowerer: &mut Lowerer<'t>, node: Node<'t>, decorators: Vec<Expr>) -> Kind {
    let list = lowerer
        .child(node, "superclasses")
        .map(|list| lowerer.parts(list));
    let bases: Box<[Expr]> = (list.into_iter().flatten())
        .map(|base| lowerer.expr(lowerer.child(base, "value").unwrap_or(base)))
        .collect();
    let is_enum = |base: &Expr| base.last_name().is_some_and(|name| name.ends_with("Enum"));
    let body = lowerer
        .child(node, "body")
        .map(|body| definitions(lowerer, body));
    Kind::Class(Box::new(Class {
        name: lowerer.field_text(node, "name").into(),
        span: lowerer.span(node),
        kind: if bases.iter().any(is_enum) {
            ClassKind::Enum
        } else {
            ClassKind::Class
        },
        decorators: decorators.into(),
        bases,
        body: Namespace::new(body.unwrap_or_default(), false),
    }))
}

fn if_statement<'t>(lowerer: &mut Lowerer<'t>, node: Node<'t>) -> Kind {
    let (mut arms, mut otherwise) = (Vec::new(), None);
    for part in [node].into_iter().chain(lowerer.parts(node)) {
        match part.kind() {
            "if_statement" | "elif_clause" => {
                arms.push((
                    lowerer.field(part, "condition"),
                    lowerer.field(part, "consequence"),
                ));
            }
            "else_clause" => otherwise = Some(lowerer.expr(part)),
            _ => {}
        }
    }
    build::branch(arms, otherwise)
}

/// The patterns are not read, so any arm may be taken.
fn match_statement<'t>(lowerer: &mut Lowerer<'t>, node: Node<'t>) -> Kind {
    let clauses = lowerer.child(node, "body").map(|body| lowerer.parts(body));
    let arms = clauses.into_iter().flatten().map(|clause| {
        let span = lowerer.span(clause);
        let fits = Kind::Unknown(Box::new([build::subject(span)])).at(span);
        (fits, lowerer.field(clause, "consequence"))
    });
    let arms = arms.collect();
    build::switch(
        lowerer.field(node, "subject"),
        arms,
        None,
        lowerer.span(node),
    )
}

fn loop_statement<'t>(lowerer: &mut Lowerer<'t>, node: Node<'t>) -> Kind {
    let span = lowerer.span(node);
    lowerer.parts(node);
    let item = lowerer.optional(node, "left");
    let over = lowerer.field(node, if item.is_some() { "right" } else { "condition" });
    let body = lowerer.field(node, "body");
    let repeat = Kind::Loop(Box::new(Loop {
        item,
        over,
        body,
        collects: false,
    }));
    let Some(otherwise) = lowerer.optional(node, "alternative") else {
        return repeat;
    };
    let never_left = Kind::Unknown(Box::default()).at(span);
    build::sequence(vec![
        repeat.at(span),
        build::branch(vec![(never_left, otherwise)], None).at(span),
    ])
}

/// Splits `value as name`.
fn with_alias<'t>(lowerer: &mut Lowerer<'t>, node: Node<'t>) -> (Expr, Option<Expr>) {
    match node.kind() {
        "as_pattern" => (lowerer.first(node), lowerer.optional(node, "alias")),
        "parenthesized_expression"
            if node
                .named_child(0)
                .is_some_and(|inner| inner.kind() == "as_pattern") =>
        {
            with_alias(lowerer, node.named_child(0).unwrap_or(node))
        }
        _ => (lowerer.expr(node), None),
    }
}

fn try_statement<'t>(lowerer: &mut Lowerer<'t>, node: Node<'t>) -> Kind {
    let (mut handlers, mut otherwise, mut finally) = (Vec::new(), None, None);
    for part in lowerer.parts(node) {
        match part.kind() {
            "except_clause" => {
                let Some(block) = lowerer.parts(part).pop() else {
                    continue;
                };
                let header = lowerer
                    .child(part, "value")
                    .map(|value| with_alias(lowerer, value));
                let (catches, error) = header.unzip();
                let error = error.flatten().or_else(|| lowerer.optional(part, "alias"));
                handlers.push(Handler {
                    catches,
                    error,
                    body: lowerer.expr(block),
                });
            }
            "else_clause" => otherwise = Some(lowerer.expr(part)),
            "finally_clause" => finally = Some(lowerer.expr(part)),
            _ => {}
        }
    }
    let body = lowerer.field(node, "body");
    Kind::Try(Box::new(Try {
        body,
        handlers: handlers.into(),
        otherwise,
        finally,
    }))
}

fn with_statement<'t>(lowerer: &mut Lowerer<'t>, node: Node<'t>) -> Kind {
    let items = lowerer
        .parts(node)
        .first()
        .map(|&clause| lowerer.parts(clause))
        .unwrap_or_default();
    let Some(mut body) = lowerer.nested_by(items.len(), |inner| inner.field(node, "body")) else {
        return Kind::Nothing;
    };
    for item in items.into_iter().rev() {
        let Some(value) = lowerer.child(item, "value") else {
            continue;
        };
        let (context, target) = with_alias(lowerer, value);
        body = Kind::With(Box::new(With {
            context,
            target,
            body,
        }))
        .at(lowerer.span(node));
    }
    body.kind
}

/// The start, the end and any step, each in its place.
fn slice<'t>(lowerer: &mut Lowerer<'t>, node: Node<'t>) -> Kind {
    let nothing = Kind::Nothing.at(lowerer.span(node));
    let span = nothing.span;
    let mut bounds = vec![nothing];
    for child in node.children(&mut node.walk()).filter(|it| !it.is_extra()) {
        match (child.is_named(), bounds.last_mut()) {
            (true, Some(bound)) => *bound = lowerer.expr(child),
            _ => bounds.push(Kind::Nothing.at(span)),
        }
    }
    Kind::Op(Operator::Range, bounds.into())
}

fn set<'t>(lowerer: &mut Lowerer<'t>, node: Node<'t>) -> Kind {
    let items = Kind::List(lowerer.all(node).into());
    lowerer.with_nuance(items, Nuance::Set)
}
