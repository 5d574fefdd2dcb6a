//! The annotations and keywords before a declaration.

use tree_sitter::Node;

use super::Java;
use crate::base::source::Span;
use crate::lang::Language;
use crate::lang::ir::{Argument, Expr, Kind};
use crate::lang::lower::{Lowerer, build};
use crate::lang::vocabulary::Position;

#[derive(Default)]
pub struct Modifiers<'t> {
    keywords: Vec<&'t str>,
    /// Each with its last name and the text of its arguments.
    annotations: Vec<(Node<'t>, &'t str, &'t str)>,
    /// The declaration from its first token that is no annotation.
    pub rest: Span,
}

impl<'t> Modifiers<'t> {
    pub fn of(lowerer: &mut Lowerer<'t>, declaration: Node<'t>) -> Self {
        let mut found = Modifiers {
            rest: lowerer.span(declaration),
            ..Modifiers::default()
        };
        let (list, next) = match lowerer.tokens(declaration)[..] {
            [list, next, ..] if list.kind() == "modifiers" => (list, next),
            _ => return found,
        };
        found.rest.start = lowerer.span(next).start;
        for token in lowerer.tokens(list) {
            if token.kind().ends_with("annotation") {
                let name = lowerer.field_text(token, "name").rsplit('.').next();
                let arguments = lowerer.field_text(token, "arguments");
                (found.annotations).push((token, name.unwrap_or_default(), arguments));
            } else {
                found.keywords.push(lowerer.text(token));
                found.rest.start = found.rest.start.min(lowerer.span(token).start);
            }
        }
        found
    }

    pub fn has(&self, keyword: &str) -> bool {
        self.keywords.contains(&keyword)
    }

    /// The text of the arguments of the annotation with this name, if there is one.
    pub fn annotation(&self, name: &str) -> Option<&'t str> {
        let found = self.annotations.iter().find(|each| each.1 == name);
        found.map(|each| each.2)
    }

    pub fn decorators(&self, lowerer: &mut Lowerer<'t>) -> Vec<Expr> {
        let annotations = self.annotations.iter();
        annotations.map(|each| lowerer.expr(each.0)).collect()
    }
}

/// Every argument has a name; a lone one is `value`.
pub fn annotation<'t>(lowerer: &mut Lowerer<'t>, node: Node<'t>) -> Kind {
    let mut name = lowerer.field(node, "name");
    // `@org.junit.Test`
    if let Kind::Import(path) = &name.kind
        && let Some((_, last)) = path.rsplit_once('.')
        && Java.vocabulary().role(Position::Decorator, last).is_some()
    {
        name.kind = Kind::Name(last.into());
    }
    let Some(list) = lowerer.grammar.child(node, "arguments") else {
        return name.kind;
    };
    let parts = lowerer.parts(list);
    let argument = |part: Node<'t>| match part.kind() {
        "element_value_pair" => Argument {
            name: Some(lowerer.field_text(part, "key").into()),
            value: lowerer.field(part, "value"),
        },
        _ => Argument {
            name: Some("value".into()),
            value: lowerer.expr(part),
        },
    };
    build::call(name, parts.into_iter().map(argument).collect())
}
