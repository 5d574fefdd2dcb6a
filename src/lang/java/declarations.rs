//! Java's classes and their members.

use tree_sitter::Node;

use super::annotations::Modifiers;
use super::derived::Derived;
use super::{expressions, marks};

use crate::lang::ir::{
    ABSTRACT, ARRAY, Bind, BindMode, Body, Class, ClassKind, Expr, Function, Gathers, Kind,
    Namespace, Parameter, Receiver,
};
use crate::lang::lower::{Lowerer, build};

/// The name under which constructors are bound; no source can spell it.
pub const CONSTRUCTOR: &str = "<init>";
const INITIALISER: &str = "<initialiser>";

/// A class that needs an object of the one around it is declared, and any other is hoisted.
pub fn class<'t>(lowerer: &mut Lowerer<'t>, node: Node<'t>) -> Kind {
    let modifiers = Modifiers::of(lowerer, node);
    let name = lowerer.field_text(node, "name");
    let mut bases = Vec::new();
    for part in lowerer.parts(node) {
        match (part.kind(), part.named_child(0)) {
            ("superclass", _) => bases.push(lowerer.expr(part)),
            ("super_interfaces" | "extends_interfaces", Some(list)) => {
                bases.extend(lowerer.all(list))
            }
            _ => {}
        }
    }
    let mut derived = Derived::new(lowerer, node);
    let body = lowerer.grammar.child(node, "body").unwrap_or(node);
    let mut members = members(lowerer, name, body, &mut derived);
    derived.add_to(lowerer, &mut members);
    let decorators = modifiers.decorators(lowerer);
    marks::of_class(&decorators, &mut members);
    let class = Class {
        name: name.into(),
        span: modifiers.rest,
        kind: match node.kind() {
            "class_declaration" | "record_declaration" => ClassKind::Class,
            "enum_declaration" => ClassKind::Enum,
            _ => ClassKind::Interface,
        },
        decorators: decorators.into(),
        bases: bases.into(),
        body: Namespace::new(members, false),
    };
    let mode = match node.kind() == "class_declaration" && !modifiers.has("static") {
        true => BindMode::Declare,
        false => BindMode::Hoist,
    };
    let class = Kind::Class(Box::new(class)).at(modifiers.rest);
    build::bind(lowerer.field(node, "name"), class, mode)
}

pub fn anonymous_class<'t>(lowerer: &mut Lowerer<'t>, base: Expr, body: Node<'t>) -> Expr {
    let (span, name) = (lowerer.span(body), base.last_name().unwrap_or_default());
    let mut members = members(lowerer, name, body, &mut Derived::default());
    marks::of_class(&[], &mut members);
    let mut class = build::class(name, ClassKind::Class, members, span);
    class.bases = [base].into();
    Kind::Class(Box::new(class)).at(span)
}

fn members<'t>(
    lowerer: &mut Lowerer<'t>,
    class: &str,
    body: Node<'t>,
    derived: &mut Derived<'t>,
) -> Vec<Expr> {
    let mut parts = lowerer.parts(body);
    if let Some(rest) = parts.pop_if(|last| last.kind() == "enum_body_declarations") {
        parts.extend(lowerer.parts(rest));
    }
    let mut members = Vec::new();
    for part in parts {
        let span = lowerer.span(part);
        match part.kind() {
            "field_declaration" | "constant_declaration" => {
                fields(lowerer, part, derived, &mut members)
            }
            "enum_constant" => members.push(variant(lowerer, class, part).at(span)),
            "compact_constructor_declaration" => derived.compact_constructor = Some(part),
            "annotation_type_element_declaration" => {}
            "block" | "static_initializer" => {
                let is_static = part.kind() != "block";
                let block = Function {
                    name: INITIALISER.into(),
                    receiver: if is_static {
                        Receiver::None
                    } else {
                        Receiver::Implicit
                    },
                    ..expressions::anonymous(build::scope(lowerer.statements(part)).at(span), span)
                };
                members.push(definition(INITIALISER, block));
            }
            _ => build::splice(lowerer.expr(part), &mut members),
        }
    }
    members
}

pub fn definition(name: &str, function: Function) -> Expr {
    let span = function.span;
    let function = Kind::Function(Box::new(function)).at(span);
    build::bind_name(name, function, BindMode::Hoist).at(span)
}

/// A constant of an enum is an object of it.
fn variant<'t>(lowerer: &mut Lowerer<'t>, class: &str, node: Node<'t>) -> Kind {
    let span = lowerer.span(node);
    let mut class = Kind::Name(class.into()).at(span);
    if let Some(body) = lowerer.grammar.child(node, "body") {
        let subclass = lowerer.nested(|lowerer| anonymous_class(lowerer, class, body));
        class = subclass.unwrap_or(Kind::Nothing.at(span));
    }
    let value = build::construction(class, expressions::arguments(lowerer, node)).at(span);
    build::bind(lowerer.field(node, "name"), value, BindMode::Constant)
}

fn fields<'t>(
    lowerer: &mut Lowerer<'t>,
    node: Node<'t>,
    derived: &mut Derived<'t>,
    members: &mut Vec<Expr>,
) {
    let modifiers = Modifiers::of(lowerer, node);
    let in_interface = node.kind() == "constant_declaration";
    let mut declarators = lowerer.parts(node);
    declarators.retain(|part| part.kind() == "variable_declarator");
    for declarator in declarators {
        let mut bind = field(lowerer, (declarator, node), true);
        bind.decorators = modifiers.decorators(lowerer).into();
        if in_interface || modifiers.has("static") {
            (bind.mode, bind.is_constant) = (BindMode::Constant, true);
            // Any code may have set it since.
            if bind.is_only_declared() || !in_interface && !modifiers.has("final") {
                let unknown = |value: Expr| Kind::Unknown(Box::default()).at(value.span);
                bind.value = bind.value.map(unknown);
            }
        } else {
            derived.add_field(lowerer, (declarator, node));
        }
        members.push(Kind::Bind(Box::new(bind)).at(modifiers.rest));
    }
}

/// The field that `named` declares with the type of `typed`. With no initialiser it holds a zero.
pub fn field<'t>(
    lowerer: &mut Lowerer<'t>,
    (named, typed): (Node<'t>, Node<'t>),
    is_initialised: bool,
) -> Bind {
    let annotation = lowerer.annotation(typed, "type");
    let zero = match lowerer.field_text(typed, "type") {
        "boolean" => Kind::Bool(false),
        "byte" | "short" | "int" | "long" | "float" | "double" => Kind::Number(0.0),
        _ => Kind::Null,
    };
    let written = is_initialised.then(|| lowerer.optional(named, "value"));
    let value = (written.flatten())
        .unwrap_or(zero.at(lowerer.field_span(typed, "type").unwrap_or_default()));
    Bind {
        annotation,
        ..build::binding(lowerer.field(named, "name"), Some(value), BindMode::Field)
    }
}

pub fn method<'t>(lowerer: &mut Lowerer<'t>, node: Node<'t>) -> Kind {
    let modifiers = Modifiers::of(lowerer, node);
    let span = modifiers.rest;
    let mut decorators = modifiers.decorators(lowerer);
    let body = match lowerer.grammar.child(node, "body") {
        Some(_) => lowerer.body(node),
        None => {
            decorators.push(Kind::Name(ABSTRACT.into()).at(span));
            let anything = Box::new(Kind::Unknown(Box::default()).at(span));
            Body::Lowered(build::scope(vec![Kind::Discard(anything).at(span)]).at(span))
        }
    };
    let list = lowerer.grammar.child(node, "parameters");
    let parameters = list.map(|list| parameters(lowerer, list));
    let mut function = Function {
        name: lowerer.field_text(node, "name").into(),
        decorators: decorators.into(),
        receiver: match modifiers.has("static") {
            true => Receiver::None,
            false => Receiver::Implicit,
        },
        parameters: parameters.unwrap_or_default().into(),
        annotation: lowerer.annotation(node, "type"),
        test_only: lowerer.test_only,
        ..build::function(body, span)
    };
    let mut target = lowerer.field(node, "name");
    match node.kind() {
        "constructor_declaration" => target.kind = Kind::Name(CONSTRUCTOR.into()),
        _ => marks::of_method(lowerer, node, &modifiers, &mut function),
    }
    let function = Kind::Function(Box::new(function)).at(span);
    build::bind(target, function, BindMode::Hoist)
}

pub fn parameters<'t>(lowerer: &mut Lowerer<'t>, list: Node<'t>) -> Vec<Parameter> {
    let mut nodes = lowerer.parts(list);
    nodes.retain(|node| node.kind() != "receiver_parameter");
    let parameter = |node: Node<'t>| {
        let modifiers = Modifiers::of(lowerer, node);
        let last = lowerer.parts(node).pop().unwrap_or(node);
        let (named, annotation, gathers) = match node.kind() {
            "spread_parameter" => {
                let item = lowerer
                    .parts(node)
                    .into_iter()
                    .find(|it| it.kind() != "modifiers");
                let array = Kind::Name(ARRAY.into()).at(modifiers.rest);
                let array =
                    build::generic(array, vec![lowerer.declared_type(item.unwrap_or(node))]);
                (last, Some(array.at(modifiers.rest)), Gathers::Positional)
            }
            _ => (node, lowerer.annotation(node, "type"), Gathers::One),
        };
        Parameter {
            annotation,
            gathers,
            decorators: modifiers.decorators(lowerer).into(),
            ..build::parameter(lowerer.field(named, "name"))
        }
    };
    nodes.into_iter().map(parameter).collect()
}
