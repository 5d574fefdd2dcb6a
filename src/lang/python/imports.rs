//! What Python's imports bind.

use tree_sitter::Node;

use crate::lang::ir::{Expr, Kind};
use crate::lang::lower::{Lowerer, build};

pub fn read(lowerer: &Lowerer, statement: Node, bindings: &mut Vec<Expr>) {
    let module = |name: &str, node| Kind::Import(name.into()).at(lowerer.span(node));
    let from = lowerer.grammar.child(statement, "module_name");
    for part in statement.named_children(&mut statement.walk()) {
        let (name, alias) = match part.kind() {
            "dotted_name" if Some(part) != from => (part, None),
            "aliased_import" => (
                lowerer.grammar.child(part, "name").unwrap_or(part),
                Some(lowerer.field_text(part, "alias")),
            ),
            "wildcard_import" => {
                bindings.extend(from.map(|it| build::glob(module(lowerer.text(it), it))));
                continue;
            }
            _ => continue,
        };
        let text = lowerer.text(name);
        bindings.push(match (from, alias) {
            (Some(from), _) => {
                let member = build::member(module(lowerer.text(from), from), text);
                build::import(alias.unwrap_or(text), member.at(lowerer.span(from)))
            }
            (None, Some(alias)) => build::import(alias, module(text, name)),
            // `import os.path` binds `os`.
            (None, None) => {
                let root = text.split('.').next().unwrap_or(text);
                build::import(root, module(root, name))
            }
        });
    }
}
