//! Go's literals, operators and calls, and the built-in functions that are really syntax.

use tree_sitter::Node;

use super::types;
use crate::base::source::Span;
use crate::lang::ir::{BindMode, Expr, Kind, Operator};
use crate::lang::lower::{Lowerer, build};

/// Holds what a deferred function may recover; no source can spell it.
pub const PANIC: &str = "<panic>";

pub fn number<'t>(lowerer: &mut Lowerer<'t>, node: Node<'t>) -> Kind {
    let text = lowerer.text(node);
    let value = match (node.kind(), text.strip_prefix('0')) {
        ("imaginary_literal", _) => None,
        ("int_literal", Some(octal)) if octal.starts_with(|next: char| next.is_ascii_digit()) => {
            build::number(&format!("0o{octal}"))
        }
        _ => build::number(text),
    };
    value.map_or_else(|| lowerer.spelling(node), Kind::Number)
}

pub fn string<'t>(lowerer: &mut Lowerer<'t>, node: Node<'t>) -> Kind {
    let text = lowerer.text(node);
    let content = text.get(1..text.len().saturating_sub(1)).unwrap_or("");
    match node.kind() {
        "raw_string_literal" => Kind::Text(content.into()),
        "rune_literal" => match build::unescape(content).parse::<char>() {
            Ok(rune) => Kind::Number(u32::from(rune).into()),
            Err(_) => lowerer.spelling(node),
        },
        _ => Kind::Text(build::unescape(content)),
    }
}

/// A pointer stands for what it points to.
pub fn unary<'t>(lowerer: &mut Lowerer<'t>, node: Node<'t>) -> Kind {
    let operand = lowerer.first(node);
    match (lowerer.field_text(node, "operator"), &operand.kind) {
        ("-", Kind::Number(number)) => Kind::Number(-number),
        ("-", _) => build::op(Operator::Negate, [operand]),
        ("!", _) => build::op(Operator::Not, [operand]),
        ("^", _) => build::op(Operator::Combine, [operand]),
        ("&", Kind::Name(_) | Kind::Member(_)) => build::op(Operator::Lend, [operand]),
        ("<-", _) => Kind::Unknown([operand].into()),
        _ => operand.kind,
    }
}

/// Several values are a list.
pub fn one_or_several<'t>(lowerer: &mut Lowerer<'t>, node: Node<'t>) -> Kind {
    joined(lowerer.all(node))
}

pub fn joined(values: Vec<Expr>) -> Kind {
    match <[Expr; 1]>::try_from(values) {
        Ok([only]) => only.kind,
        Err(values) if values.is_empty() => Kind::Nothing,
        Err(values) => Kind::List(values.into()),
    }
}

pub fn call<'t>(lowerer: &mut Lowerer<'t>, node: Node<'t>) -> Kind {
    let span = lowerer.span(node);
    lowerer.parts(node);
    let list = lowerer.grammar.child(node, "arguments");
    let parts = list.map(|list| lowerer.parts(list)).unwrap_or_default();
    let name = lowerer.field_text(node, "function");
    match (name, &parts[..]) {
        ("new", &[made]) => return types::pointed_to(lowerer, made),
        ("make", &[made, ref sizes @ ..]) => return types::made(lowerer, made, sizes),
        ("recover", []) => return recovered(node, span),
        _ => {}
    }
    let mut values: Vec<_> = parts.iter().map(|&part| lowerer.expr(part)).collect();
    match (name, values.len()) {
        ("panic", 1) => Kind::Raise(Box::new(values.remove(0))),
        ("ne_", 1) => build::op(Operator::Combine, [values.remove(0)]),
        ("mak_", _) => build::call(
            Kind::Name("make".into()).at(span),
            values.into_iter().map(build::positional).collect(),
        ),
        ("append", 1..) => {
            let first = values.remove(0);
            let span = first.span;
            values.insert(0, Kind::Spread(Box::new(first)).at(span));
            Kind::List(values.into())
        }
        (_, 1) if types::predeclared_zero(name).is_some() => converted(values.remove(0)),
        _ => {
            let arguments = values.into_iter().map(build::positional).collect();
            build::call(lowerer.field(node, "function"), arguments)
        }
    }
}

/// The grammar also takes `f[T](x)` and `table[key](x)` for conversions.
pub fn conversion<'t>(lowerer: &mut Lowerer<'t>, node: Node<'t>) -> Kind {
    lowerer.parts(node);
    let (callee, operand) = (lowerer.field(node, "type"), lowerer.field(node, "operand"));
    match callee.kind {
        Kind::Name(_) | Kind::Member(_) => build::call(callee, vec![build::positional(operand)]),
        _ => converted(operand),
    }
}

fn converted(operand: Expr) -> Kind {
    match operand.kind {
        Kind::Number(_) | Kind::Null => operand.kind,
        _ => build::op(Operator::Cast, [operand]),
    }
}

/// Only a function that is written where it is deferred knows whose panic it recovers.
fn recovered(call: Node, span: Span) -> Kind {
    let deferring = enclosing_function(call).and_then(|function| function.parent()?.parent());
    match deferring.is_some_and(|statement| statement.kind() == "defer_statement") {
        true => Kind::Name(PANIC.into()),
        false => build::member(Kind::Unknown(Box::default()).at(span), "failure"),
    }
}

pub fn enclosing_function(node: Node) -> Option<Node> {
    std::iter::successors(node.parent(), Node::parent).find(|outer| {
        matches!(
            outer.kind(),
            "func_literal" | "function_declaration" | "method_declaration"
        )
    })
}

/// What `value, ok := m[key]` and `value, ok := x.(T)` give; none for any other expression.
pub fn with_presence<'t>(
    lowerer: &mut Lowerer<'t>,
    node: Node<'t>,
    is_wanted: bool,
) -> Option<Kind> {
    const HELD: &str = "<held>";
    let span = lowerer.span(node);
    let name = |name: &str| Kind::Name(name.into()).at(span);
    let (held, value, presence) = match node.kind() {
        "index_expression" => {
            let parts = [lowerer.field(node, "operand"), lowerer.field(node, "index")];
            let (owner, key) = (|| name("<owner>"), || name("<key>"));
            let target = Kind::List([owner(), key()].into()).at(span);
            let held = (target, Kind::List(parts.into()).at(span));
            let item = Kind::Index(Box::new([owner(), key()]));
            (held, item, build::op(Operator::In, [key(), owner()]))
        }
        "type_assertion_expression" => (
            (name(HELD), lowerer.field(node, "operand")),
            build::op(Operator::Cast, [name(HELD)]),
            types::has_type(lowerer, name(HELD), lowerer.grammar.child(node, "type")?),
        ),
        _ => return None,
    };
    let hold = build::bind(held.0, held.1, BindMode::Declare).at(span);
    // `user, _ := result.(*User)` asks nothing of the type.
    let presence = if is_wanted { presence } else { Kind::Null };
    let both = Kind::List([value.at(span), presence.at(span)].into()).at(span);
    Some(build::block_with_value(vec![hold, both], true))
}
