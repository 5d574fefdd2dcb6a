//! Imports, and names that are qualified by their package.

use tree_sitter::Node;

use super::Java;
use crate::base::source::Span;
use crate::lang::Language;
use crate::lang::ir::{BindMode, Expr, Kind};
use crate::lang::lower::{Lowerer, build};
use crate::lang::vocabulary::{Position, RunnerRole};

pub fn file<'t>(lowerer: &mut Lowerer<'t>, root: Node<'t>) -> Vec<Expr> {
    let statements = lowerer.statements(root);
    lowerer.test_only = false;
    statements
}

/// A wildcard over a package is a glob of its name as text, since a package is no value. The
/// methods of a file that imports a test framework are helpers, wherever the file lies.
pub fn import<'t>(lowerer: &mut Lowerer<'t>, node: Node<'t>) -> Kind {
    let (span, parts) = (lowerer.span(node), lowerer.parts(node));
    // `import module java.base;` brings in none of the project's classes by name.
    if lowerer.tokens(node).iter().any(|it| it.kind() == "module") {
        return Kind::Nothing;
    }
    let path = parts.first().map_or("", |&path| lowerer.text(path));
    let names: Vec<_> = path.split('.').map(str::trim).collect();
    let library = names.get(..2).unwrap_or_default().join(".");
    lowerer.test_only |= Java.vocabulary().role(Position::Module, &library) == RunnerRole::Test;
    let is_type = |name: &&str| name.starts_with(char::is_uppercase);
    match (names.iter().position(is_type), parts.len() > 1) {
        (Some(place), true) => Kind::Glob(Box::new(imported(&names, place, span))),
        (None, true) => Kind::Glob(Box::new(Kind::Text(names.join(".").into()).at(span))),
        (place, false) => {
            let value = imported(&names, place.unwrap_or(names.len() - 1), span);
            build::bind_name(names.last().unwrap_or(&""), value, BindMode::Hoist)
        }
    }
}

/// The top-level type whose name is at `place`, and then each member.
fn imported(names: &[&str], place: usize, span: Span) -> Expr {
    let (class, members) = names.split_at(place + 1);
    let class = Kind::Import(class.join(".").into()).at(span);
    let members = members.iter().take(8);
    members.fold(class, |owner, name| build::member(owner, name).at(span))
}

/// Only spelling tells `java.util.List` from a field of a field.
pub fn qualified<'t>(lowerer: &mut Lowerer<'t>, node: Node<'t>) -> Kind {
    let [owner, .., last] = lowerer.parts(node)[..] else {
        return lowerer.first(node).kind;
    };
    let (package, name) = (lowerer.text(owner), lowerer.text(last));
    if let ("Boolean", "TRUE" | "FALSE") = (package, name) {
        return Kind::Bool(name == "TRUE");
    }
    let is_package = |each: char| each.is_lowercase() || matches!(each, '0'..='9' | '.' | '_');
    let is_type = name.starts_with(char::is_uppercase)
        && (name.contains(char::is_lowercase) || package.contains('.'))
        && package.chars().all(is_package)
        && !package.starts_with("this");
    match is_type {
        true => Kind::Import(format!("{package}.{name}").into()),
        false => build::member(lowerer.expr(owner), name),
    }
}
