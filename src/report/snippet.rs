//! Draws a diagnostic in the manner of rustc.

use std::ops::Range;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

use super::diagnostic::{Diagnostic, Label, Severity};
use crate::base::escape::{self, inline};
use crate::base::place::Place;

/// No line of the result begins with users' text, and it has no closing line break.
pub fn render(diagnostic: &Diagnostic, colour: bool) -> String {
    let level = match diagnostic.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Note => Level::NOTE,
    };
    let snippets = by_line(diagnostic).into_iter().map(|labels| {
        let place = labels[0].place;
        let text = escape::source(&place.text);
        let annotations: Vec<_> = labels
            .iter()
            .map(|&label| {
                let kind = if std::ptr::eq(label, &diagnostic.primary) {
                    AnnotationKind::Primary
                } else {
                    AnnotationKind::Context
                };
                kind.span(marked(&text, label.place))
                    .label(inline(&label.text))
            })
            .collect();
        Snippet::source(text)
            .path(inline(&place.path))
            .line_start(place.line)
            .annotations(annotations)
    });
    let facts = diagnostic.facts.iter();
    let group = level
        .primary_title(inline(&diagnostic.headline()))
        .id(diagnostic.rule)
        .elements(snippets)
        .elements(facts.map(|(name, fact)| Level::NOTE.with_name(*name).message(inline(fact))))
        .element(Level::HELP.message(inline(&diagnostic.help)));
    let renderer = if colour {
        Renderer::styled()
    } else {
        Renderer::plain()
    };
    renderer.render(&[group])
}

/// The labels, primary first, with those on one line together.
pub fn by_line<'a>(diagnostic: &'a Diagnostic) -> Vec<Vec<&'a Label<'a>>> {
    let mut lines = vec![vec![&diagnostic.primary]];
    for label in &diagnostic.related {
        let shares_line = |other: &&mut Vec<&Label>| {
            let other = other[0].place;
            (other.line, &other.path) == (label.place.line, &label.place.path)
        };
        match lines.iter_mut().find(shares_line) {
            Some(line) => line.push(label),
            None => lines.push(vec![label]),
        }
    }
    lines
}

/// The bytes of `text` that the place marks, as far as the quoted part of its line reaches.
pub fn marked(text: &str, place: &Place) -> Range<usize> {
    let offset = |column: usize| {
        let character = text.char_indices().nth(column.saturating_sub(1));
        character.map_or(text.len(), |(offset, _)| offset)
    };
    offset(place.column)..offset(place.end_column.max(place.column))
}
