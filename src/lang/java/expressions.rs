//! Java's literals, operators, calls and lambdas.

use tree_sitter::Node;

use super::declarations;
use crate::base::source::Span;
use crate::lang::ir::{Argument, Bind, BindMode, Body, Expr, Function, Kind, Nuance, Operator};
use crate::lang::lower::{Lowerer, build};

pub fn number<'t>(lowerer: &mut Lowerer<'t>, node: Node<'t>) -> Kind {
    let text = lowerer.text(node).trim_end_matches(['l', 'L']);
    let value = match node.kind() {
        "hex_floating_point_literal" => None,
        "octal_integer_literal" => build::number(&format!("0o{text}")),
        "decimal_floating_point_literal" => build::number(text.trim_end_matches(['d', 'D'])),
        _ => build::number(text),
    };
    value.map_or_else(|| lowerer.spelling(node), Kind::Number)
}

pub fn string<'t>(lowerer: &mut Lowerer<'t>, node: Node<'t>) -> Kind {
    let text = lowerer.text(node);
    let block = (text.strip_prefix("\"\"\"")).and_then(|rest| rest.strip_suffix("\"\"\""));
    Kind::Text(match block.and_then(|block| block.split_once('\n')) {
        Some((_, lines)) => build::unescape(&without_margin(lines)),
        None => build::unescape(text.get(1..text.len().saturating_sub(1)).unwrap_or("")),
    })
}

/// A text block loses the indentation that its lines share with its closing quotes.
fn without_margin(block: &str) -> String {
    let lines: Vec<_> = block.split('\n').collect();
    let filled = lines.iter().filter(|line| !line.trim().is_empty());
    let indentation = |line: &&str| line.len() - line.trim_start_matches([' ', '\t']).len();
    let margin = filled.chain(lines.last()).map(indentation).min();
    let inner = |line: &&str| {
        line.get(margin.unwrap_or(0)..)
            .unwrap_or("")
            .trim_end()
            .to_owned()
    };
    lines.iter().map(inner).collect::<Vec<_>>().join("\n")
}

pub fn binary<'t>(lowerer: &mut Lowerer<'t>, node: Node<'t>) -> Kind {
    let [left, sign, right] = lowerer.tokens(node)[..] else {
        return Kind::Unknown(lowerer.all(node).into());
    };
    let (left, right) = (lowerer.expr(left), lowerer.expr(right));
    let may_be_object = |side: &Expr| match &side.kind {
        Kind::Name(name) => name.starts_with(char::is_lowercase),
        kind => matches!(kind, Kind::Call(_)),
    };
    match (lowerer.text(sign), &left.kind, &right.kind) {
        ("+", Kind::Text(_), Kind::Text(_)) => build::template(vec![left, right]),
        ("==", ..) if may_be_object(&left) && may_be_object(&right) => {
            build::op(Operator::Identical, [left, right])
        }
        (sign, ..) => build::op(build::operator(sign), [left, right]),
    }
}

pub fn assignment<'t>(lowerer: &mut Lowerer<'t>, node: Node<'t>) -> Kind {
    lowerer.parts(node);
    let mut value = lowerer.field(node, "right");
    let sign = lowerer.field_text(node, "operator").trim_end_matches('=');
    if !sign.is_empty() {
        let operands = [lowerer.field(node, "left"), value];
        value = build::op(build::operator(sign), operands).at(lowerer.span(node));
    }
    build::bind(lowerer.field(node, "left"), value, BindMode::Assign)
}

pub fn choice<'t>(lowerer: &mut Lowerer<'t>, node: Node<'t>) -> Kind {
    match <[Expr; 3]>::try_from(lowerer.all(node)) {
        Ok([condition, yes, no]) => build::branch(vec![(condition, yes)], Some(no)),
        Err(parts) => Kind::Unknown(parts.into()),
    }
}

/// Only a cast to a primitive type can change a value.
pub fn cast<'t>(lowerer: &mut Lowerer<'t>, node: Node<'t>) -> Kind {
    let value = lowerer.field(node, "value");
    let is_primitive = (lowerer.field_text(node, "type")).starts_with(char::is_lowercase);
    match value.kind {
        Kind::Number(number) if number.fract() == 0.0 => value.kind,
        _ if is_primitive => build::op(Operator::Cast, [value]),
        kind => kind,
    }
}

pub fn instance_of<'t>(lowerer: &mut Lowerer<'t>, node: Node<'t>) -> Kind {
    let subject = lowerer.field(node, "left");
    match lowerer.grammar.child(node, "pattern") {
        Some(pattern) => fits(lowerer, subject, pattern),
        None => {
            let child = |field| lowerer.grammar.child(node, field);
            let (class, name) = (child("right"), child("name"));
            has_type(lowerer, subject, class.unwrap_or(node), name)
        }
    }
}

/// Whether `subject` fits a pattern of a type or a record, whose names it declares.
pub fn fits<'t>(lowerer: &mut Lowerer<'t>, subject: Expr, pattern: Node<'t>) -> Kind {
    let span = lowerer.span(pattern);
    let parts = lowerer.parts(pattern);
    let fitted = lowerer.nested(|lowerer| match parts[..] {
        [inner] if pattern.kind() == "pattern" => fits(lowerer, subject, inner),
        [class, body] if body.kind() == "record_pattern_body" => {
            let mut conditions = vec![has_type(lowerer, subject, class, None).at(span)];
            for component in lowerer.parts(body) {
                let value = Kind::Unknown(Box::default()).at(span);
                conditions.push(fits(lowerer, value, component).at(span));
            }
            Kind::Op(Operator::And, conditions.into())
        }
        [.., class, name] => has_type(lowerer, subject, class, Some(name)),
        _ => Kind::Bool(true),
    });
    fitted.unwrap_or(Kind::Nothing)
}

fn has_type<'t>(
    lowerer: &mut Lowerer<'t>,
    subject: Expr,
    class: Node<'t>,
    name: Option<Node<'t>>,
) -> Kind {
    let span = subject.span;
    let subject = match name {
        Some(name) => Kind::Bind(Box::new(Bind {
            annotation: Some(lowerer.declared_type(class)),
            ..build::binding(lowerer.expr(name), Some(subject), BindMode::Declare)
        }))
        .at(span),
        None => subject,
    };
    build::op(Operator::InstanceOf, [subject, lowerer.expr(class)])
}

pub fn lambda<'t>(lowerer: &mut Lowerer<'t>, node: Node<'t>) -> Kind {
    let [list, body] = lowerer.parts(node)[..] else {
        return Kind::Unknown(lowerer.all(node).into());
    };
    let parameters = match list.kind() {
        "formal_parameters" => declarations::parameters(lowerer, list),
        "inferred_parameters" => (lowerer.all(list).into_iter().map(build::parameter)).collect(),
        _ => vec![build::parameter(lowerer.expr(list))],
    };
    Kind::Function(Box::new(Function {
        parameters: parameters.into(),
        ..anonymous(lowerer.expr(body), lowerer.span(node))
    }))
}

pub fn anonymous(body: Expr, span: Span) -> Function {
    build::function(Body::Lowered(body), span)
}

pub fn arguments<'t>(lowerer: &mut Lowerer<'t>, call: Node<'t>) -> Vec<Argument> {
    let list = lowerer.grammar.child(call, "arguments");
    let values = list.map(|list| lowerer.all(list)).unwrap_or_default();
    values.into_iter().map(build::positional).collect()
}

pub fn invocation<'t>(lowerer: &mut Lowerer<'t>, node: Node<'t>) -> Kind {
    let parts = lowerer.parts(node);
    let name = lowerer.field(node, "name");
    // In `Shape.super.area()` the interface only says which base is meant.
    let parent = parts.iter().skip(1).find(|part| part.kind() == "super");
    let callee = match parent.copied().or(lowerer.grammar.child(node, "object")) {
        Some(owner) => {
            let (owner, mut span) = (lowerer.expr(owner), lowerer.span(node));
            span.end = name.span.end;
            build::member(owner, name.last_name().unwrap_or_default()).at(span)
        }
        None => name,
    };
    build::call(callee, arguments(lowerer, node))
}

/// `owner::name` is the member itself, and `Type::new` the type.
pub fn reference<'t>(lowerer: &mut Lowerer<'t>, node: Node<'t>) -> Kind {
    let owner = lowerer.first(node);
    match lowerer.tokens(node).last().map(|&last| lowerer.text(last)) {
        Some("new") | None => owner.kind,
        Some(name) => lowerer.with_nuance(build::member(owner, name), Nuance::MethodReference),
    }
}

pub fn creation<'t>(lowerer: &mut Lowerer<'t>, node: Node<'t>) -> Kind {
    let body = lowerer.parts(node).pop();
    let mut class = lowerer.field(node, "type");
    if let Some(body) = body.filter(|last| last.kind() == "class_body") {
        class = declarations::anonymous_class(lowerer, class, body);
    }
    build::construction(class, arguments(lowerer, node))
}

pub fn array<'t>(lowerer: &mut Lowerer<'t>, node: Node<'t>) -> Kind {
    lowerer.optional(node, "value").map_or_else(
        || {
            let mut sizes = lowerer.parts(node);
            sizes.retain(|part| part.kind() == "dimensions_expr");
            let sizes = sizes.into_iter().map(|size| lowerer.expr(size));
            Kind::Op(Operator::Combine, sizes.collect())
        },
        |items| items.kind,
    )
}
