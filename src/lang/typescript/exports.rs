//! Exports, ESM and CommonJS, as ordinary definitions. Whether a name is exported is not checked.

use tree_sitter::Node;

use super::{VITEST, imports};
use crate::base::source::Span;
use crate::lang::ir::{Bind, BindMode, Branch, DEFAULT_EXPORT, Expr, Kind, Name, Namespace};
use crate::lang::lower::{Lowerer, build};

pub fn export_statement<'t>(lowerer: &mut Lowerer<'t>, node: Node<'t>) -> Kind {
    let span = lowerer.span(node);
    if lowerer.child(node, "source").is_some() {
        return lowerer.imports(node, imports::read);
    }
    if let Some(value) = lowerer.optional(node, "value") {
        return build::bind_name(DEFAULT_EXPORT, value, BindMode::Declare);
    }
    let alias = |public: &str, local: &str| {
        build::bind_name(public, Kind::Name(local.into()).at(span), BindMode::Declare).at(span)
    };
    if let Some(declaration) = lowerer.child(node, "declaration") {
        let lowered = lowerer.expr(declaration);
        if node.child(1).is_none_or(|token| token.kind() != "default") {
            return lowered.kind;
        }
        let default = alias(DEFAULT_EXPORT, lowerer.field_text(declaration, "name"));
        return build::sequence(vec![lowered, default]);
    }
    let specifiers = lowerer
        .parts(node)
        .pop()
        .map(|clause| lowerer.parts(clause));
    let renamed = specifiers.into_iter().flatten().filter_map(|specifier| {
        let public = lowerer.text(lowerer.child(specifier, "alias")?);
        Some(alias(public, lowerer.field_text(specifier, "name")))
    });
    build::sequence(renamed.collect())
}

pub fn top_level<'t>(lowerer: &mut Lowerer<'t>, node: Node<'t>) -> Vec<Expr> {
    let mut statements = Vec::new();
    let mut exported: Vec<(Name, Expr)> = Vec::new();
    for statement in lowerer.statements(node) {
        match statement.kind {
            Kind::Bind(bind) if exported_name(&bind.target).is_some() => {
                let name = exported_name(&bind.target).unwrap_or_default().into();
                exported.extend(
                    bind.value
                        .map(|value| (name, without_chained_exports(value))),
                );
            }
            Kind::Branch(branch) if is_in_source_tests(lowerer, &branch) => {
                let bodies = branch.arms.into_iter().map(|(_, body)| test_module(body));
                statements.extend(bodies);
            }
            _ => statements.push(statement),
        }
    }
    let mut definitions = Vec::new();
    for (name, value) in exported {
        match value.kind {
            Kind::Record(record) if name == DEFAULT_EXPORT => {
                for (key, value) in record.entries {
                    match key.map(|key| key.kind) {
                        Some(Kind::Text(name)) => definitions.extend(definition(&name, value)),
                        Some(_) => {}
                        None => {
                            let span = value.span;
                            definitions.push(Kind::Glob(Box::new(value)).at(span));
                        }
                    }
                }
            }
            _ => definitions.extend(definition(&name, value)),
        }
    }
    statements.append(&mut definitions);
    statements
}

fn is_in_source_tests(lowerer: &Lowerer, branch: &Branch) -> bool {
    let text = |Span { start, end }| lowerer.source.get(start as usize..end as usize);
    let is_vitest = |text: &str| text.trim_matches(['(', ')']) == VITEST;
    matches!(&*branch.arms, [(condition, _)] if text(condition.span).is_some_and(is_vitest))
}

/// The block under `if (import.meta.vitest)` is what `#[cfg(test)] mod tests` is to Rust.
fn test_module(body: Expr) -> Expr {
    let span = body.span;
    let statements = match body.kind {
        Kind::Block(block) => block.statements.into(),
        _ => vec![body],
    };
    let module = Kind::Namespace(Box::new(Namespace::new(statements, true))).at(span);
    let name = Kind::Name(VITEST.into()).at(span);
    Kind::Bind(Box::new(Bind {
        test_only: true,
        ..build::binding(name, Some(module), BindMode::Module)
    }))
    .at(span)
}

/// None for `exports.f = f`, where the name is defined already.
fn definition(name: &str, value: Expr) -> Option<Expr> {
    let span = value.span;
    match &value.kind {
        Kind::Name(local) if local == name => None,
        _ => Some(build::bind_name(name, value, BindMode::Declare).at(span)),
    }
}

fn without_chained_exports(value: Expr) -> Expr {
    match value.kind {
        Kind::Bind(bind) => bind
            .value
            .map_or(Kind::Nothing.at(value.span), without_chained_exports),
        _ => value,
    }
}

fn exported_name(target: &Expr) -> Option<&str> {
    let is_exports = |expr: &Expr| match &expr.kind {
        Kind::Name(name) => name == "exports",
        Kind::Member(member) => member.1 == "exports" && member.0.last_name() == Some("module"),
        _ => false,
    };
    match &target.kind {
        _ if is_exports(target) => Some(DEFAULT_EXPORT),
        Kind::Member(member) if is_exports(&member.0) => Some(&member.1),
        _ => None,
    }
}
