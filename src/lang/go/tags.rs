//! The constraints in the `validate` tag of a field, each as a decorator.

use tree_sitter::Node;

use crate::base::source::Span;
use crate::lang::ir::{Expr, Kind};
use crate::lang::lower::{Lowerer, build};

/// The span of each takes in one comma, so that the tag is still valid without it.
pub fn constraints<'t>(lowerer: &Lowerer<'t>, field: Node<'t>) -> Option<Vec<Expr>> {
    let tag = lowerer.field_text(field, "tag");
    let (before, rest) = tag.split_once("validate:\"")?;
    before.ends_with(['`', ' ']).then_some(())?;
    let (list, _) = rest.split_once('"')?;
    let first = lowerer.field_span(field, "tag")?.end - rest.len() as u32;
    let (mut start, mut found) = (first, Vec::new());
    for written in list.split_inclusive(',') {
        let end = start + written.len() as u32;
        let is_last_of_several = !written.ends_with(',') && start > first;
        let span = Span {
            start: start - u32::from(is_last_of_several),
            end,
        };
        let rule = written.trim_end_matches(',');
        found.push(constraint(rule, span));
        // What follows is about the items.
        if rule == "dive" {
            break;
        }
        start = end;
    }
    Some(found)
}

fn constraint(rule: &str, span: Span) -> Expr {
    let named = |name: &str| Kind::Name(name.into()).at(span);
    let literal = |text: &str| {
        text.parse()
            .map_or_else(|_| Kind::Text(text.into()), Kind::Number)
            .at(span)
    };
    let (name, operand) = match rule.split_once('=') {
        Some(_) if rule.contains(['|', '\'']) => return named(rule),
        Some((name @ "oneof", options)) => (
            name,
            Kind::List(options.split(' ').map(literal).collect()).at(span),
        ),
        Some((name, operand)) => (name, literal(operand)),
        None => return named(rule),
    };
    build::call(named(name), vec![build::positional(operand)]).at(span)
}
