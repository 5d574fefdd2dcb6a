//! Turns the matches of a grammar's `imports.scm` into bindings.
//!
//! | capture | meaning |
//! |---|---|
//! | `@module` | the specifier of a module |
//! | `@source` | the same, matched alone, for every other match in the statement |
//! | `@package` | a dotted module, of which the first part is bound |
//! | `@path` | a path that starts in the current scope, after the `@prefix` of each `@group` around it |
//! | `@name` | the member taken from the module |
//! | `@alias` | the name that is bound |
//! | `@default` | the name that is bound to the module's default export |
//! | `@everything` | every name is brought in |

use tree_sitter::{Node, QueryCursor, StreamingIterator};

use super::{Lowerer, build};
use crate::lang::ir::{BindMode, DEFAULT_EXPORT, Expr, Kind, Name};

type Captures<'t> = Vec<(&'static str, Node<'t>)>;

pub fn read<'t>(lowerer: &Lowerer<'t>, node: Node<'t>) -> Vec<Expr> {
    let query = lowerer.grammar.import_query();
    let mut cursor = QueryCursor::new();
    cursor.set_max_start_depth(Some(16));
    let mut matches = cursor.matches(query, node, lowerer.source.as_bytes());
    let mut found: Vec<Captures> = Vec::new();
    while let Some(one) = matches.next() {
        let name = |index: u32| query.capture_names()[index as usize];
        found.push(
            one.captures()
                .iter()
                .map(|each| (name(each.index), each.node))
                .collect(),
        );
    }
    let sources = found.extract_if(.., |captures| capture(captures, "source").is_some());
    if let Some(source) = sources.last().and_then(|it| capture(&it, "source")) {
        (found.iter_mut()).for_each(|captures| captures.push(("module", source)));
    }
    let groups: Vec<_> = found
        .iter()
        .filter_map(|captures| Some((capture(captures, "group")?, capture(captures, "prefix")?)))
        .collect();
    found
        .iter()
        .filter_map(|captures| statement(lowerer, captures, &groups))
        .collect()
}

fn capture<'t>(captures: &Captures<'t>, wanted: &str) -> Option<Node<'t>> {
    captures
        .iter()
        .find(|(name, _)| *name == wanted)
        .map(|(_, node)| *node)
}

fn statement(lowerer: &Lowerer, captures: &Captures, groups: &[(Node, Node)]) -> Option<Expr> {
    let text = |name| capture(captures, name).map(|node| lowerer.text(node));
    let first = captures.first()?.1;
    let span = lowerer.span(first);
    let (mut value, mut bound) = if let Some(module) = text("module") {
        let module = module.trim_matches(['"', '\'']);
        (Kind::Import(module.into()), Name::default())
    } else if let Some(package) = text("package") {
        let root = package.split('.').next()?;
        (Kind::Import(root.into()), root.into())
    } else if text("group").is_some() {
        return None;
    } else {
        let around = groups
            .iter()
            .filter(|(group, _)| group.byte_range().contains(&first.start_byte()));
        let names: Box<[Name]> = around
            .map(|(_, prefix)| lowerer.text(*prefix))
            .chain(text("path"))
            .flat_map(|path| path.split("::").map(str::trim))
            .enumerate()
            .filter(|&(place, name)| !name.is_empty() && (place == 0 || name != "self"))
            .map(|(_, name)| name.into())
            .collect();
        let last = names.last()?.clone();
        (Kind::Path(names), last)
    };
    if text("everything").is_some() {
        return Some(Kind::Glob(Box::new(value.at(span))).at(span));
    }
    if let Some(name) = text("name").or(text("default").map(|_| DEFAULT_EXPORT)) {
        (value, bound) = (build::member(value.at(span), name), name.into());
    }
    let bound = text("alias").or(text("default")).unwrap_or(&bound);
    Some(build::bind_name(bound, value.at(span), BindMode::Hoist).at(span))
}
