//! What `import` and `export ... from` bind.

use tree_sitter::Node;

use crate::lang::ir::{DEFAULT_EXPORT, Expr, Kind};
use crate::lang::lower::{Lowerer, build};

pub fn read(lowerer: &Lowerer, statement: Node, bindings: &mut Vec<Expr>) {
    read_parts(lowerer, statement, "", bindings);
}

fn read_parts(lowerer: &Lowerer, node: Node, source: &str, bindings: &mut Vec<Expr>) {
    // `import fs = require("fs")` has its source in a part.
    let own = lowerer.grammar.child(node, "source");
    let source = own.map_or(source, |it| lowerer.text(it).trim_matches(['"', '\'']));
    let module = |node| Kind::Import(source.into()).at(lowerer.span(node));
    let member = |node, name| build::member(module(node), name).at(lowerer.span(node));
    for part in node.children(&mut node.walk()) {
        let text = lowerer.text(part);
        match (node.kind(), part.kind()) {
            ("export_statement", "*") => bindings.push(build::glob(module(part))),
            ("import_clause", "identifier") => {
                bindings.push(build::import(text, member(part, DEFAULT_EXPORT)));
            }
            ("namespace_import" | "namespace_export" | "import_require_clause", "identifier") => {
                bindings.push(build::import(text, module(part)));
            }
            (_, "import_specifier" | "export_specifier") => {
                let name = lowerer.grammar.child(part, "name").unwrap_or(part);
                let bound = lowerer.grammar.child(part, "alias").unwrap_or(name);
                let value = member(name, lowerer.text(name));
                bindings.push(build::import(lowerer.text(bound), value));
            }
            _ if part.child_count() > 0 => read_parts(lowerer, part, source, bindings),
            _ => {}
        }
    }
}
