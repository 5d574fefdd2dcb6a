//! Rust's items, each joined to the attributes that stand before it.

use tree_sitter::Node;

use super::{VOCABULARY, macros};
use crate::base::naming;
use crate::lang::ir::{
    Bind, BindMode, Body, Class, ClassKind, Expr, Function, Kind, Namespace, Parameter, Receiver,
};
use crate::lang::lower::{Lowerer, build};
use crate::lang::packaging::conditions;
use crate::lang::vocabulary::{CheckRole, Position, Role, RunnerRole};

/// The attributes before one item, field or parameter.
#[derive(Default)]
struct Attributes {
    decorators: Vec<Expr>,
    test_only: bool,
    /// Compiled only under some `cfg`.
    is_conditional: bool,
    /// The file named by `#[path = "..."]`.
    path: Option<String>,
}

impl Attributes {
    fn add<'t>(&mut self, lowerer: &mut Lowerer<'t>, item: Node<'t>) {
        let Some(attribute) = item.named_child(0) else {
            return;
        };
        let text = lowerer.text(attribute);
        if text.starts_with("cfg") && is_switched_off(text) {
            let ignore = Kind::Name("ignore".into());
            self.decorators.push(ignore.at(lowerer.span(attribute)));
        }
        match attribute
            .named_child(0)
            .map_or("", |name| lowerer.text(name))
        {
            "cfg" => {
                self.test_only |= is_test_condition(text);
                self.is_conditional = true;
            }
            "path" => self.path = text.split('"').nth(1).map(str::to_owned),
            "cfg_attr" if text.contains("test") || text.contains("should_panic") => {
                self.decorators.extend(conditional(lowerer, attribute))
            }
            "doc" | "allow" | "expect" | "inline" | "must_use" | "cfg_attr" | "deprecated" => {}
            _ => self.decorators.push(macros::attribute(lowerer, attribute)),
        }
    }
}

/// The attributes in a `cfg_attr` that make a test or check it. They hold in some build.
fn conditional<'t>(lowerer: &mut Lowerer<'t>, attribute: Node<'t>) -> Vec<Expr> {
    let Kind::Call(call) = macros::attribute(lowerer, attribute).kind else {
        return Vec::new();
    };
    let is_meant = |attribute: &Expr| {
        let name = attribute.as_decorator().0.last_name().unwrap_or_default();
        let role = VOCABULARY.role(Position::Decorator, name);
        matches!(
            role,
            Some(Role::Runner(RunnerRole::Test | RunnerRole::Row) | Role::Check(CheckRole::Check))
        )
    };
    let attributes = call.arguments.into_iter().skip(1).map(|it| it.value);
    attributes.filter(is_meant).collect()
}

/// A `cfg` that holds in no test build, or an `ignore` that holds in every one.
fn is_switched_off(attribute: &str) -> bool {
    let text: String = attribute.split_whitespace().collect();
    let holds = |condition| {
        conditions::holds(condition, &|word| match word {
            "test" | "true" => Some(true),
            "false" | "FALSE" => Some(false),
            _ => None,
        })
    };
    let ignored = text
        .strip_prefix("cfg_attr(")
        .and_then(|rest| rest.split_once(",ignore"));
    match ignored {
        Some((condition, _)) => holds(condition) == Some(true),
        None => text.starts_with("cfg(") && holds(&text["cfg".len()..]) == Some(false),
    }
}

fn is_test_condition(condition: &str) -> bool {
    let mentions_test = condition
        .split(['(', ')', ',', ' ', '\n'])
        .any(|word| word == "test");
    mentions_test && !condition.contains("not(test") && !condition.starts_with("cfg(any(")
}

/// Each part of a list, with its attributes.
fn attributed<'t>(lowerer: &mut Lowerer<'t>, list: Node<'t>) -> Vec<(Node<'t>, Attributes)> {
    let (mut parts, mut pending) = (Vec::new(), Attributes::default());
    let mut switch = None;
    for part in lowerer.parts(list) {
        match part.kind() {
            "attribute_item" => pending.add(lowerer, part),
            "inner_attribute_item" => {
                lowerer.test_only |= lowerer.text(part) == "#![cfg(test)]";
                let attribute = part.named_child(0).map(|it| lowerer.text(it));
                switch = switch.or(attribute.is_some_and(is_switched_off).then_some(part));
            }
            _ => {
                switch.into_iter().for_each(|it| pending.add(lowerer, it));
                parts.push((part, std::mem::take(&mut pending)));
            }
        }
    }
    parts
}

pub fn statements<'t>(lowerer: &mut Lowerer<'t>, list: Node<'t>) -> Vec<Expr> {
    let mut statements = Vec::new();
    for (node, attributes) in attributed(lowerer, list) {
        let outer = lowerer.test_only;
        lowerer.test_only |= attributes.test_only;
        let item = lowerer.lowered(node, |lowerer| item(lowerer, node, attributes));
        lowerer.test_only = outer;
        build::splice(item, &mut statements);
    }
    statements
}

fn item<'t>(lowerer: &mut Lowerer<'t>, node: Node<'t>, attributes: Attributes) -> Kind {
    let span = lowerer.span(node);
    let mut decorators = attributes.decorators;
    let mut taken = || std::mem::take(&mut decorators);
    let (value, mode) = match node.kind() {
        "function_item" => (
            Some(function(lowerer, node, taken()).at(span)),
            BindMode::Hoist,
        ),
        "struct_item" => (
            Some(class(lowerer, node, ClassKind::Struct, taken()).at(span)),
            BindMode::Hoist,
        ),
        "enum_item" => (
            Some(class(lowerer, node, ClassKind::Enum, taken()).at(span)),
            BindMode::Hoist,
        ),
        "trait_item" => (
            Some(class(lowerer, node, ClassKind::Interface, taken()).at(span)),
            BindMode::Hoist,
        ),
        "impl_item" => return class(lowerer, node, ClassKind::Extension, taken()),
        "mod_item" => (
            Some(module(lowerer, node, attributes.path).at(span)),
            BindMode::Module,
        ),
        "macro_definition" => (Some(Kind::Macro(span).at(span)), BindMode::Hoist),
        "type_item" => (lowerer.optional(node, "type"), BindMode::Hoist),
        "const_item" | "static_item" | "enum_variant" | "field_declaration" => {
            (lowerer.optional(node, "value"), BindMode::Declare)
        }
        "ERROR" => return build::sequence(statements(lowerer, node)),
        _ if attributes.is_conditional => {
            return under_condition(lowerer.expr(node), attributes.test_only);
        }
        _ => {
            let statement = lowerer.expr(node);
            return lowerer.same_as(statement);
        }
    };
    let name = lowerer.field_text(node, "name").trim_start_matches("r#");
    let target = Kind::Name(name.into()).at(lowerer.field_span(node, "name").unwrap_or(span));
    let payload = (lowerer.grammar.child(node, "body")).filter(|_| node.kind() == "enum_variant");
    if let Some(fields) = payload {
        decorators.extend(field_attributes(lowerer, fields));
    }
    let declared = payload.or(lowerer
        .grammar
        .child(node, "type")
        .filter(|_| node.kind() != "type_item"));
    Kind::Bind(Box::new(Bind {
        annotation: declared.map(|it| lowerer.declared_type(it)),
        decorators: decorators.into(),
        test_only: lowerer.test_only,
        ..build::binding(target, value, mode)
    }))
}

/// The fields of a variant are no members, but `#[arg(value_parser = tidy)]` on one names code.
fn field_attributes<'t>(lowerer: &mut Lowerer<'t>, fields: Node<'t>) -> Vec<Expr> {
    let comments = lowerer.comments.len();
    let fields = attributed(lowerer, fields);
    // The stored digest of a test includes the comments among such fields.
    lowerer.comments.truncate(comments);
    fields.into_iter().flat_map(|it| it.1.decorators).collect()
}

/// `#[cfg(windows)] return;` leaves the rest to run elsewhere.
fn under_condition(statement: Expr, test_only: bool) -> Kind {
    if !statement.any(|part| matches!(part.kind, Kind::Return(_))) {
        return statement.kind;
    }
    let sign = test_only.then(|| Kind::Text("cfg(test)".into()).at(statement.span));
    let condition = Kind::Unknown(sign.into_iter().collect()).at(statement.span);
    build::branch(vec![(condition, statement)], None)
}

fn module<'t>(lowerer: &mut Lowerer<'t>, node: Node<'t>, path: Option<String>) -> Kind {
    lowerer.modules.push(
        lowerer
            .field_text(node, "name")
            .trim_start_matches("r#")
            .into(),
    );
    let kind = match lowerer.child(node, "body") {
        Some(body) => {
            let statements = statements(lowerer, body);
            Kind::Namespace(Box::new(Namespace::new(statements, lowerer.test_only)))
        }
        None => Kind::Import(path.unwrap_or_else(|| lowerer.modules.join("/")).into()),
    };
    lowerer.modules.pop();
    kind
}

fn class<'t>(
    lowerer: &mut Lowerer<'t>,
    node: Node<'t>,
    kind: ClassKind,
    decorators: Vec<Expr>,
) -> Kind {
    let body = lowerer
        .child(node, "body")
        .filter(|body| body.kind() != "ordered_field_declaration_list");
    let members = body
        .map(|body| statements(lowerer, body))
        .unwrap_or_default();
    let named = lowerer.field(
        node,
        if kind == ClassKind::Extension {
            "type"
        } else {
            "name"
        },
    );
    Kind::Class(Box::new(Class {
        name: named.last_name().unwrap_or_default().into(),
        span: lowerer.span(node),
        kind,
        decorators: decorators.into(),
        bases: lowerer.optional(node, "trait").into_iter().collect(),
        body: Namespace::new(members, lowerer.test_only),
    }))
}

pub fn function<'t>(lowerer: &mut Lowerer<'t>, node: Node<'t>, decorators: Vec<Expr>) -> Kind {
    let list = lowerer.child(node, "parameters");
    let parameters: Box<[Parameter]> = match list {
        Some(list) if list.kind() == "closure_parameters" => {
            let parts = lowerer
                .tokens(list)
                .into_iter()
                .filter(|part| part.is_named() || part.kind() == "_");
            parts
                .map(|part| parameter(lowerer, part, Vec::new()))
                .collect()
        }
        Some(list) => (attributed(lowerer, list).into_iter())
            .map(|(part, attributes)| parameter(lowerer, part, attributes.decorators))
            .collect(),
        None => Box::default(),
    };
    let mut body = lowerer.body(node);
    let signature = lowerer.field_text(node, "parameters");
    let has_bounds = lowerer.child(node, "type_parameters").is_some()
        || signature.contains("impl ")
        || signature.contains("dyn ");
    let is_method = parameters
        .first()
        .is_some_and(|first| first.name() == Some("self"));
    // `fn is_send<T: Send>() {}` exists only to be compiled, and so does a `check` that asserts nothing.
    let is_named_check = || {
        naming::is_type_assertion(lowerer.field_text(node, "name"))
            && lowerer.child(node, "return_type").is_none()
            && !lowerer.field_text(node, "body").contains("assert")
    };
    if has_bounds
        && !is_method
        && let Body::Lowered(lowered) = &mut body
        && let Kind::Block(block) = &mut lowered.kind
        && (block.statements.is_empty() || is_named_check())
    {
        let rest = std::mem::take(&mut block.statements);
        block.statements = [build::type_level_check(lowered.span)]
            .into_iter()
            .chain(rest)
            .collect();
    }
    Kind::Function(Box::new(Function {
        name: lowerer
            .field_text(node, "name")
            .trim_start_matches("r#")
            .into(),
        decorators: decorators.into(),
        receiver: if is_method {
            Receiver::FirstParameter
        } else {
            Receiver::None
        },
        parameters,
        annotation: lowerer.annotation(node, "return_type"),
        is_async: lowerer.has_keyword(node, "async"),
        has_mutable_receiver: list
            .and_then(|it| it.named_child(0))
            .is_some_and(|it| is_method && lowerer.text(it).contains("mut ")),
        test_only: lowerer.test_only,
        ..build::function(body, lowerer.span(node))
    }))
}

fn parameter<'t>(lowerer: &mut Lowerer<'t>, node: Node<'t>, decorators: Vec<Expr>) -> Parameter {
    let pattern = match node.kind() {
        "self_parameter" => Kind::Name("self".into()).at(lowerer.span(node)),
        "parameter" => lowerer.field(node, "pattern"),
        _ => lowerer.expr(node),
    };
    let annotation = lowerer
        .annotation(node, "type")
        .filter(|_| node.kind() == "parameter");
    Parameter {
        annotation,
        decorators: decorators.into(),
        ..build::parameter(pattern)
    }
}
