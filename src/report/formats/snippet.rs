//! Draws a finding in the manner of rustc.

use std::ops::Range;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

use crate::base::escape::{self, inline};
use crate::base::place::Place;
use crate::report::document::{Finding, Label, Severity};

/// No line of the result begins with users' text, and it has no closing line break.
pub fn render(finding: &Finding, colour: bool) -> String {
    let level = match finding.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Note => Level::NOTE,
    };
    let snippets = by_line(finding).into_iter().map(|labels| {
        let place = &labels[0].place;
        let text = escape::source(&place.text);
        let annotations: Vec<_> = labels
            .iter()
            .map(|&label| {
                let kind = if std::ptr::eq(label, &finding.primary) {
                    AnnotationKind::Primary
                } else {
                    AnnotationKind::Context
                };
                kind.span(marked(&text, &label.place))
                    .label(inline(&label.text))
            })
            .collect();
        Snippet::source(text)
            .path(inline(&place.path))
            .line_start(place.line)
            .annotations(annotations)
    });
    let facts = finding.facts.iter();
    let group = level
        .primary_title(inline(&finding.headline()))
        .id(finding.rule)
        .elements(snippets)
        .elements(facts.map(|(name, fact)| Level::NOTE.with_name(*name).message(inline(fact))))
        .element(Level::HELP.message(inline(&finding.help)));
    let renderer = if colour {
        Renderer::styled()
    } else {
        Renderer::plain()
    };
    renderer.render(&[group])
}

/// The labels, primary first, with those on one line together.
fn by_line(finding: &Finding) -> Vec<Vec<&Label>> {
    let mut lines = vec![vec![&finding.primary]];
    for label in &finding.related {
        let shares_line = |other: &&mut Vec<&Label>| {
            let other = &other[0].place;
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
