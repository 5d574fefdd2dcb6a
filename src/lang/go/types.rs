//! Go's types: their declarations, their zero values and the literals that build them.

use tree_sitter::Node;

use super::tags;
use crate::lang::ir::{Bind, BindMode, Class, ClassKind, Expr, Kind, Operator, Record};
use crate::lang::lower::{Lowerer, build};

/// Names a struct type that is written inside a table's own type.
const ROW: &str = "<row>";

pub fn predeclared_zero(name: &str) -> Option<Kind> {
    Some(match name {
        "bool" => Kind::Bool(false),
        "string" => Kind::Text("".into()),
        "error" | "any" => Kind::Null,
        "int" | "int8" | "int16" | "int32" | "int64" | "uint" | "uint8" | "uint16" | "uint32"
        | "uint64" | "uintptr" | "byte" | "rune" | "float32" | "float64" => Kind::Number(0.0),
        _ => return None,
    })
}

/// What a variable or field of this type holds until it is set.
pub fn zero<'t>(lowerer: &mut Lowerer<'t>, node: Node<'t>) -> Expr {
    let kind = match node.kind() {
        "pointer_type" | "slice_type" | "map_type" | "channel_type" | "function_type"
        | "interface_type" => Kind::Null,
        _ => predeclared_zero(lowerer.text(node))
            .unwrap_or_else(|| build::op(Operator::Zero, [lowerer.expr(node)])),
    };
    kind.at(lowerer.span(node))
}

/// `new(T)`. It is never nil and may be written to, which no number or text can stand for.
pub fn pointed_to<'t>(lowerer: &mut Lowerer<'t>, node: Node<'t>) -> Kind {
    let value = zero(lowerer, node);
    match value.kind {
        Kind::Op(..) => value.kind,
        _ => build::op(Operator::Combine, [value]),
    }
}

/// `make(T, sizes...)`.
pub fn made<'t>(lowerer: &mut Lowerer<'t>, node: Node<'t>, sizes: &[Node<'t>]) -> Kind {
    match (node.kind(), sizes.first().map(|&size| lowerer.text(size))) {
        ("map_type", _) => record(None, Vec::new()),
        ("slice_type", Some("0")) => Kind::List(Box::default()),
        _ => {
            let sizes = sizes.iter().map(|&size| lowerer.expr(size));
            let made = Kind::Op(Operator::Combine, sizes.collect());
            match lowerer.expr(node) {
                named if named.last_name().is_some() => {
                    build::op(Operator::Zero, [named, made.at(lowerer.span(node))])
                }
                _ => made,
            }
        }
    }
}

pub fn has_type<'t>(lowerer: &mut Lowerer<'t>, subject: Expr, node: Node<'t>) -> Kind {
    let named = lowerer.expr(node);
    match named.kind {
        Kind::Null => build::op(Operator::Equal, [subject, named]),
        Kind::Nothing => {
            let spelt = Kind::Name(lowerer.text(node).into()).at(named.span);
            build::op(Operator::InstanceOf, [subject, spelt])
        }
        _ => build::op(Operator::InstanceOf, [subject, named]),
    }
}

/// A type under a name. One that is no struct wraps its underlying value, as a field `0`.
pub fn class<'t>(lowerer: &mut Lowerer<'t>, name: &str, node: Node<'t>) -> Kind {
    let span = lowerer.span(node);
    let (mut fields, mut bases) = (Vec::new(), Vec::new());
    match node.kind() {
        "interface_type" => drop(lowerer.parts(node)),
        "struct_type" => {
            for list in lowerer.parts(node) {
                for declaration in lowerer.parts(list) {
                    add_fields(lowerer, declaration, &mut fields, &mut bases);
                }
            }
        }
        _ => fields.push(field(lowerer, Kind::Name("0".into()).at(span), node, node)),
    }
    let kind = match node.kind() {
        "interface_type" => ClassKind::Interface,
        _ => ClassKind::Struct,
    };
    Kind::Class(Box::new(Class {
        bases: bases.into(),
        ..build::class(name, kind, fields, span)
    }))
}

/// An embedded type is a base, and also a field under its own name.
fn add_fields<'t>(
    lowerer: &mut Lowerer<'t>,
    declaration: Node<'t>,
    fields: &mut Vec<Expr>,
    bases: &mut Vec<Expr>,
) {
    let Some(declared) = lowerer.grammar.child(declaration, "type") else {
        return;
    };
    let mut names = names_in(lowerer, declaration);
    if names.is_empty() {
        let base = lowerer.expr(declared);
        names.push(Kind::Name(base.last_name().unwrap_or_default().into()).at(base.span));
        bases.push(base);
    }
    fields.extend(
        names
            .into_iter()
            .map(|name| field(lowerer, name, declared, declaration)),
    );
}

fn field<'t>(lowerer: &mut Lowerer<'t>, name: Expr, declared: Node<'t>, whole: Node<'t>) -> Expr {
    let span = name.span;
    let bind = Bind {
        annotation: Some(lowerer.declared_type(declared)),
        decorators: tags::constraints(lowerer, whole).unwrap_or_default().into(),
        ..build::binding(name, Some(zero(lowerer, declared)), BindMode::Declare)
    };
    Kind::Bind(Box::new(bind)).at(span)
}

/// The names that a declaration of fields, parameters, variables or constants lists.
pub fn names_in<'t>(lowerer: &mut Lowerer<'t>, declaration: Node<'t>) -> Vec<Expr> {
    let mut parts = lowerer.parts(declaration);
    parts.retain(|part| matches!(part.kind(), "identifier" | "field_identifier"));
    parts.into_iter().map(|name| lowerer.expr(name)).collect()
}

/// The type of a literal, which an inner literal may leave out.
#[derive(Clone, Copy)]
enum Built<'t> {
    Written(Node<'t>),
    /// The struct type that [`ROW`] holds.
    Row,
    Unknown,
}

pub fn composite<'t>(lowerer: &mut Lowerer<'t>, node: Node<'t>) -> Kind {
    match lowerer.parts(node)[..] {
        [written, body] => literal(lowerer, Built::Written(written), body),
        _ => Kind::Unknown(lowerer.all(node).into()),
    }
}

fn literal<'t>(lowerer: &mut Lowerer<'t>, built: Built<'t>, body: Node<'t>) -> Kind {
    let class = match built {
        Built::Written(written) => match item_type(lowerer, written) {
            Some(item) => return collection(lowerer, item, body),
            None => Some(lowerer.expr(written)),
        },
        Built::Row => Some(Kind::Name(ROW.into()).at(lowerer.span(body))),
        Built::Unknown => None,
    };
    let mut entries = entries(lowerer, body, Built::Unknown);
    for (place, (key, value)) in entries.iter_mut().enumerate() {
        match key {
            Some(key) if let Kind::Name(name) = &key.kind => key.kind = Kind::Text(name.clone()),
            Some(_) => {}
            None => *key = Some(Kind::Text(place.to_string().into()).at(value.span)),
        }
    }
    record(class, entries)
}

/// What a slice, array or map holds, behind any pointer.
fn item_type<'t>(lowerer: &Lowerer<'t>, node: Node<'t>) -> Option<Node<'t>> {
    let field = |name| lowerer.grammar.child(node, name);
    let item = field("element").or(field("key").and(field("value")))?;
    match item.kind() {
        "pointer_type" => item.named_child(0),
        _ => Some(item),
    }
}

fn collection<'t>(lowerer: &mut Lowerer<'t>, item: Node<'t>, body: Node<'t>) -> Kind {
    let span = lowerer.span(body);
    let is_row = item.kind() == "struct_type";
    let built = if is_row {
        Built::Row
    } else {
        Built::Written(item)
    };
    let entries = entries(lowerer, body, built);
    let is_map = |outer: Node| outer.kind() == "map_type";
    let is_keyed = match entries.first() {
        Some((key, _)) => key.is_some(),
        None => item.parent().is_some_and(is_map),
    };
    let whole = match is_keyed {
        true => record(None, entries),
        false => Kind::List(entries.into_iter().map(|(_, value)| value).collect()),
    };
    if !is_row {
        return whole;
    }
    let row = build::bind_name(ROW, lowerer.expr(item), BindMode::Declare);
    build::block_with_value(vec![row.at(span), whole.at(span)], true)
}

fn entries<'t>(
    lowerer: &mut Lowerer<'t>,
    body: Node<'t>,
    item: Built<'t>,
) -> Vec<(Option<Expr>, Expr)> {
    let parts = lowerer.parts(body);
    let entry = |part: Node<'t>| match (part.kind(), &lowerer.parts(part)[..]) {
        ("keyed_element", &[key, value]) => (
            Some(element(lowerer, key, Built::Unknown)),
            element(lowerer, value, item),
        ),
        _ => (None, element(lowerer, part, item)),
    };
    parts.into_iter().map(entry).collect()
}

fn element<'t>(lowerer: &mut Lowerer<'t>, node: Node<'t>, built: Built<'t>) -> Expr {
    match node
        .named_child(0)
        .filter(|it| it.kind() == "literal_value")
    {
        Some(body) => {
            let kind = lowerer.nested(|lowerer| literal(lowerer, built, body));
            kind.unwrap_or(Kind::Nothing).at(lowerer.span(body))
        }
        None => lowerer.expr(node),
    }
}

fn record(class: Option<Expr>, entries: Vec<(Option<Expr>, Expr)>) -> Kind {
    let entries = entries.into();
    Kind::Record(Box::new(Record { class, entries }))
}
