//! What `use` and `extern crate` bind.

use tree_sitter::Node;

use crate::lang::ir::{Expr, Kind, Name};
use crate::lang::lower::{Lowerer, build};

pub fn read(lowerer: &Lowerer, statement: Node, bindings: &mut Vec<Expr>) {
    let tree = lowerer.grammar.child(statement, "argument");
    read_tree(lowerer, tree.unwrap_or(statement), &[], bindings);
}

/// `prefix` is the path before the braces that the tree stands in.
fn read_tree(lowerer: &Lowerer, tree: Node, prefix: &[Name], bindings: &mut Vec<Expr>) {
    let child = |field| lowerer.grammar.child(tree, field);
    let names = |path: Option<Node>| {
        let mut names = prefix.to_vec();
        let parts = path.into_iter().flat_map(|it| lowerer.text(it).split("::"));
        for (place, name) in parts.map(str::trim).enumerate() {
            // `use cart::{self}` names `cart`.
            if !name.is_empty() && (name != "self" || place == 0 && prefix.is_empty()) {
                names.push(name.into());
            }
        }
        names
    };
    let (path, alias) = match tree.kind() {
        "identifier" | "scoped_identifier" => (Some(tree), None),
        "self" if !prefix.is_empty() => (Some(tree), None),
        "use_as_clause" => (child("path"), child("alias")),
        "extern_crate_declaration" if child("alias").is_some() => (child("name"), child("alias")),
        "use_wildcard" => {
            let names = names(tree.named_child(0));
            let module = (!names.is_empty()).then(|| Kind::Path(names.into()));
            return bindings.extend(module.map(|it| build::glob(it.at(lowerer.span(tree)))));
        }
        "scoped_use_list" | "use_list" => {
            let (prefix, list) = (names(child("path")), child("list").unwrap_or(tree));
            for part in list.named_children(&mut list.walk()) {
                read_tree(lowerer, part, &prefix, bindings);
            }
            return;
        }
        _ => return,
    };
    let names = names(path);
    if let (Some(path), Some(last)) = (path, names.last().cloned()) {
        let value = Kind::Path(names.into()).at(lowerer.span(path));
        bindings.push(build::import(
            alias.map_or(&last, |it| lowerer.text(it)),
            value,
        ));
    }
}
