//! Java's statements.

use tree_sitter::Node;

use super::expressions;
use crate::lang::ir::{Bind, BindMode, Block, Expr, Handler, Kind, Loop, Operator, Try, With};
use crate::lang::lower::{Lowerer, build};

pub fn expression<'t>(lowerer: &mut Lowerer<'t>, node: Node<'t>) -> Kind {
    let inner = lowerer.first(node);
    match inner.kind {
        Kind::Call(_) => Kind::Discard(Box::new(inner)),
        kind => kind,
    }
}

/// Declares the name of `named` with the type of `typed`.
fn declaration<'t>(
    lowerer: &mut Lowerer<'t>,
    (named, typed): (Node<'t>, Node<'t>),
    value: Option<Expr>,
) -> Expr {
    let is_inferred = value.is_none() || lowerer.field_text(typed, "type") == "var";
    let bind = Bind {
        annotation: lowerer.annotation(typed, "type").filter(|_| !is_inferred),
        ..build::binding(lowerer.field(named, "name"), value, BindMode::Declare)
    };
    Kind::Bind(Box::new(bind)).at(lowerer.span(typed))
}

pub fn variables<'t>(lowerer: &mut Lowerer<'t>, node: Node<'t>) -> Kind {
    let mut declarations = Vec::new();
    for part in lowerer.parts(node) {
        if part.kind() == "variable_declarator" {
            lowerer.parts(part);
            let value = lowerer.optional(part, "value");
            declarations.push(declaration(lowerer, (part, node), value));
        }
    }
    build::sequence(declarations)
}

/// `for`, `while` and `do`. The one round that is traced stands for all, so the update comes first.
pub fn repeat<'t>(lowerer: &mut Lowerer<'t>, node: Node<'t>) -> Kind {
    let span = lowerer.span(node);
    lowerer.parts(node);
    let mut all_in = |field| {
        let mut statements = Vec::new();
        for part in Vec::from_iter(node.children_by_field_name(field, &mut node.walk())) {
            build::splice(lowerer.expr(part), &mut statements);
        }
        statements
    };
    let (mut whole, mut round) = (all_in("init"), all_in("update"));
    round.push(lowerer.field(node, "body"));
    let repeat = Loop {
        item: None,
        over: (lowerer.optional(node, "condition")).unwrap_or(Kind::Bool(true).at(span)),
        body: build::scope(round).at(span),
        collects: false,
    };
    whole.push(Kind::Loop(Box::new(repeat)).at(span));
    build::scope(whole)
}

/// The item is declared once more in the body, where it can have its type.
pub fn for_each<'t>(lowerer: &mut Lowerer<'t>, node: Node<'t>) -> Kind {
    lowerer.parts(node);
    let item = lowerer.optional(node, "name");
    let mut typed = declaration(lowerer, (node, node), item);
    typed.span = lowerer.field_span(node, "name").unwrap_or(typed.span);
    let body = lowerer.field(node, "body");
    let span = body.span;
    Kind::Loop(Box::new(Loop {
        item: lowerer.optional(node, "name"),
        over: lowerer.field(node, "value"),
        body: build::scope(vec![typed, body]).at(span),
        collects: false,
    }))
}

pub fn labelled<'t>(lowerer: &mut Lowerer<'t>, node: Node<'t>) -> Kind {
    let body = lowerer.parts(node).pop();
    body.map_or(Kind::Nothing, |body| build::once(lowerer.expr(body)))
}

pub fn switch<'t>(lowerer: &mut Lowerer<'t>, node: Node<'t>) -> Kind {
    let span = lowerer.span(node);
    let cases = lowerer.grammar.child(node, "body");
    let (mut arms, mut otherwise, mut conditions) = (Vec::new(), None, Vec::new());
    let (mut is_default, mut has_jumps) = (false, false);
    for case in cases.map(|body| lowerer.parts(body)).unwrap_or_default() {
        let (labels, parts): (Vec<_>, Vec<_>) =
            (lowerer.parts(case).into_iter()).partition(|part| part.kind() == "switch_label");
        for label in labels {
            is_default |= lowerer.text(label).ends_with("default");
            conditions.extend(label_condition(lowerer, label));
        }
        if parts.is_empty() {
            continue;
        }
        let body = arm(lowerer, case, parts);
        has_jumps |= body.any(|part| matches!(part.kind, Kind::Jump));
        let condition = build::any_of(std::mem::take(&mut conditions)).at(lowerer.span(case));
        match std::mem::take(&mut is_default) {
            true => otherwise = Some(body),
            false => arms.push((condition, body)),
        }
    }
    let whole = build::switch(lowerer.field(node, "condition"), arms, otherwise, span);
    match has_jumps {
        true => build::once(whole.at(span)),
        false => whole,
    }
}

fn label_condition<'t>(lowerer: &mut Lowerer<'t>, label: Node<'t>) -> Vec<Expr> {
    let mut conditions = Vec::new();
    for part in lowerer.parts(label) {
        let span = lowerer.span(part);
        let condition = match part.kind() {
            "pattern" => expressions::fits(lowerer, build::subject(span), part),
            "guard" => {
                let fitted = build::any_of(std::mem::take(&mut conditions)).at(span);
                build::op(Operator::And, [fitted, lowerer.expr(part)])
            }
            _ => build::op(Operator::Equal, [build::subject(span), lowerer.expr(part)]),
        };
        conditions.push(condition.at(span));
    }
    conditions
}

/// Its value is the expression after the arrow, or what it yields at its end.
fn arm<'t>(lowerer: &mut Lowerer<'t>, case: Node<'t>, parts: Vec<Node<'t>>) -> Expr {
    let mut parts = match parts[..] {
        [only] if only.kind() == "expression_statement" && case.kind() == "switch_rule" => {
            return lowerer.first(only);
        }
        [only] if only.kind() == "block" => lowerer.parts(only),
        _ => parts,
    };
    parts.pop_if(|last| lowerer.text(*last) == "break;");
    let yields = parts
        .last()
        .is_some_and(|it| it.kind() == "yield_statement");
    let mut statements = Vec::new();
    for part in parts {
        build::splice(lowerer.expr(part), &mut statements);
    }
    let block = Block {
        statements: statements.into(),
        scoped: false,
        has_value: yields,
    };
    Kind::Block(Box::new(block)).at(lowerer.span(case))
}

pub fn attempt<'t>(lowerer: &mut Lowerer<'t>, node: Node<'t>) -> Kind {
    let mut body = lowerer.field(node, "body");
    let resources = lowerer.grammar.child(node, "resources");
    let resources = resources
        .map(|list| lowerer.parts(list))
        .unwrap_or_default();
    for (place, resource) in resources.into_iter().rev().enumerate() {
        if lowerer.nested_by(2 * place, |_| ()).is_some() {
            body = with_resource(lowerer, resource, body).at(lowerer.span(node));
        }
    }
    let (mut handlers, mut finally) = (Vec::new(), None);
    for clause in lowerer.parts(node) {
        match clause.kind() {
            "catch_clause" => handlers.push(handler(lowerer, clause)),
            "finally_clause" => finally = Some(lowerer.expr(clause)),
            _ => {}
        }
    }
    if handlers.is_empty() && finally.is_none() {
        return body.kind;
    }
    Kind::Try(Box::new(Try {
        body,
        handlers: handlers.into(),
        otherwise: None,
        finally,
    }))
}

fn with_resource<'t>(lowerer: &mut Lowerer<'t>, resource: Node<'t>, body: Expr) -> Kind {
    let value = lowerer.optional(resource, "value");
    let opening = (value.is_some()).then(|| declaration(lowerer, (resource, resource), value));
    let with = With {
        context: (lowerer.optional(resource, "name")).unwrap_or_else(|| lowerer.first(resource)),
        target: None,
        body,
    };
    let span = with.body.span;
    let with = Kind::With(Box::new(with)).at(span);
    build::scope(opening.into_iter().chain([with]).collect())
}

fn handler<'t>(lowerer: &mut Lowerer<'t>, clause: Node<'t>) -> Handler {
    let parameter = lowerer.parts(clause).first().copied().unwrap_or(clause);
    let mut parts = lowerer.parts(parameter).into_iter();
    let types = parts.find(|part| part.kind() == "catch_type");
    Handler {
        catches: types.map(|types| match types.named_child_count() {
            1 => lowerer.first(types),
            _ => lowerer.expr(types),
        }),
        error: lowerer.optional(parameter, "name"),
        body: lowerer.field(clause, "body"),
    }
}
