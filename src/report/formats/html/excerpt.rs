//! The code that a finding shows: the whole test with its weak checks marked, and what it rests on.

use std::collections::HashMap;
use std::ops::{Range, RangeInclusive};

use serde::Serialize;

use crate::base::escape::{self, inline};
use crate::base::place::Place;
use crate::base::source::quoted;
use crate::report::document::{Finding, Label, Test};
use crate::report::formats::snippet;

/// Lines of a long test that are kept on each side of a mark.
const NEAR_IN_TEST: usize = 20;
/// Lines shown before and after a place outside the test.
const AROUND: (usize, usize) = (2, 6);

#[derive(Serialize)]
pub struct Excerpt {
    position: String,
    is_test: bool,
    lines: Vec<Line>,
}

#[derive(Serialize)]
struct Line {
    number: usize,
    /// Lines were left out above it.
    gap: bool,
    /// Before, inside and after the mark.
    parts: [String; 3],
    /// What the labels that end here say.
    notes: Vec<String>,
}

pub fn all(
    found: &Finding,
    test: Option<&Test>,
    sources: &HashMap<String, Vec<String>>,
) -> Vec<Excerpt> {
    // The file on disk may not be what was judged: a place can come from the index or the base.
    let file_of = |place: &Place| sources.get(&place.path).filter(|file| holds(file, place));
    let mut labels: Vec<_> = std::iter::once(&found.primary)
        .chain(&found.related)
        .collect();
    let mut excerpts = Vec::new();
    if let Some(test) = test
        && let Some(file) = file_of(&test.place)
    {
        let extent = test.place.line..=test.end_line;
        let is_inside = |label: &mut &Label| {
            let place = &label.place;
            place.path == test.place.path && extent.contains(&place.line) && holds(file, place)
        };
        let inside: Vec<_> = labels.extract_if(.., is_inside).collect();
        let is_kept = |line: &usize| {
            let mut places = inside.iter().map(|it| &it.place).chain([&test.place]);
            places.any(|it| near(it, (NEAR_IN_TEST, NEAR_IN_TEST)).contains(line))
        };
        let lines = numbered(file, extent.filter(is_kept));
        excerpts.push(excerpt(&test.place, lines, &inside, true));
    }
    for label in labels {
        let place = &label.place;
        let lines = match file_of(place).filter(|_| test.is_some()) {
            Some(file) => numbered(file, near(place, AROUND)),
            None => (place.line..)
                .zip(place.lines().map(escape::source))
                .collect(),
        };
        excerpts.push(excerpt(place, lines, &[label], false));
    }
    excerpts
}

fn holds(file: &[String], place: &Place) -> bool {
    let mut lines = file.iter().skip(place.line.saturating_sub(1));
    place
        .lines()
        .all(|quote| lines.next().is_some_and(|line| line.starts_with(quote)))
}

fn near(place: &Place, (before, after): (usize, usize)) -> RangeInclusive<usize> {
    place.line.saturating_sub(before)..=place.last_line() + after
}

fn numbered(file: &[String], numbers: impl Iterator<Item = usize>) -> Vec<(usize, String)> {
    let line = |number: usize| {
        Some((
            number,
            escape::source(&quoted(file.get(number.checked_sub(1)?)?)),
        ))
    };
    let mut lines: Vec<_> = numbers
        .filter_map(line)
        .skip_while(|it| it.1.trim().is_empty())
        .collect();
    while lines.pop_if(|last| last.1.trim().is_empty()).is_some() {}
    lines
}

fn excerpt(
    place: &Place,
    lines: Vec<(usize, String)>,
    labels: &[&Label],
    is_test: bool,
) -> Excerpt {
    let indent = |text: &str| text.len() - text.trim_start_matches([' ', '\t']).len();
    let filled = lines.iter().filter(|(_, text)| !text.trim().is_empty());
    let margin = filled.map(|(_, text)| indent(text)).min().unwrap_or(0);
    let line = |(at, (number, text)): (usize, &(usize, String))| {
        let mark = labels.iter().find_map(|it| mark(&it.place, *number, text));
        let mark = mark.unwrap_or(text.len()..text.len());
        let start = mark.start.max(indent(text)).min(mark.end);
        let parts = [
            margin.min(indent(text))..start,
            start..mark.end,
            mark.end..text.len(),
        ];
        let ending = labels.iter().filter(|it| it.place.last_line() == *number);
        Line {
            number: *number,
            gap: at > 0 && lines[at - 1].0 + 1 < *number,
            parts: parts.map(|range| text.get(range).unwrap_or_default().to_owned()),
            notes: ending.map(|it| inline(&it.text)).collect(),
        }
    };
    Excerpt {
        position: inline(&place.position()),
        is_test,
        lines: lines.iter().enumerate().map(line).collect(),
    }
}

/// The bytes that a place marks on one line.
fn mark(place: &Place, number: usize, text: &str) -> Option<Range<usize>> {
    let columns = match number.checked_sub(place.line)? {
        0 => place.column..place.end_column,
        further => 1..place.rest.get(further - 1)?.chars().count() + 1,
    };
    Some(snippet::bytes(text, columns))
}
