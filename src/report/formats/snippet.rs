//! Draws a finding in the manner of rustc.

use std::ops::Range;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

use crate::base::escape::{self, inline};
use crate::base::place::Place;
use crate::report::finding::{Finding, Label, Severity};

/// No line of the result begins with users' text, and it has no closing line break.
pub fn render(finding: &Finding, colour: bool) -> String {
    let level = match finding.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Note => Level::NOTE,
    };
    let snippets = by_line(finding).into_iter().map(|labels| {
        let place = &labels[0].place;
        let text = quote(place);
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
            .fold(false)
            .annotations(annotations)
    });
    let facts = finding.notes().into_iter();
    let group = level
        .primary_title(inline(&finding.headline()))
        .id(finding.rule)
        .elements(snippets)
        .elements(facts.map(|(name, fact)| Level::NOTE.with_name(name).message(inline(&fact))))
        .element(Level::HELP.message(inline(&finding.help)));
    let renderer = if colour {
        Renderer::styled()
    } else {
        Renderer::plain()
    };
    renderer.render(&[group])
}

/// The labels, primary first, with those on the same lines together.
fn by_line(finding: &Finding) -> Vec<Vec<&Label>> {
    let mut lines = vec![vec![&finding.primary]];
    for label in &finding.related {
        let shares_line = |other: &&mut Vec<&Label>| {
            let other = &other[0].place;
            (other.line, &other.path) == (label.place.line, &label.place.path)
                && other.lines().eq(label.place.lines())
        };
        match lines.iter_mut().find(shares_line) {
            Some(line) => line.push(label),
            None => lines.push(vec![label]),
        }
    }
    lines
}

/// The lines of a place, safe to show.
fn quote(place: &Place) -> String {
    let lines: Vec<_> = place.lines().map(escape::source).collect();
    lines.join("\n")
}

/// The bytes of a place's [`quote`] that it marks.
fn marked(text: &str, place: &Place) -> Range<usize> {
    let first = text.lines().next().unwrap_or_default();
    let on_first = bytes(first, place.column..place.end_column);
    match place.rest.is_empty() {
        true => on_first,
        false => on_first.start..text.len(),
    }
}

/// The bytes in these columns, as far as the quoted part of a line reaches.
pub fn bytes(line: &str, columns: Range<usize>) -> Range<usize> {
    let offset = |column: usize| {
        let character = line.char_indices().nth(column.saturating_sub(1));
        character.map_or(line.len(), |(offset, _)| offset)
    };
    offset(columns.start)..offset(columns.end.max(columns.start))
}
