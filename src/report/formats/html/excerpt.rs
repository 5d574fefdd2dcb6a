//! The code that a finding shows: each test or function that it points into, with the places marked.

use std::ops::{Range, RangeInclusive};

use serde::Serialize;

use super::Surroundings;
use crate::base::escape::{self, inline};
use crate::base::place::Place;
use crate::base::source::quoted;
use crate::report::document::Test;
use crate::report::finding::{Finding, Label};
use crate::report::formats::snippet;

/// Lines of a long test or function that are kept before and after a mark.
const NEAR: (usize, usize) = (20, 20);
/// The same under a diff, which the set-up must not push away, and outside any known function.
const AROUND: (usize, usize) = (3, 12);

#[derive(Serialize)]
pub struct Excerpt {
    position: String,
    is_test: bool,
    lines: Vec<Line>,
    /// Further lines of the test or function.
    more: usize,
}

#[derive(Serialize)]
struct Line {
    number: usize,
    /// Lines were left out above it.
    gap: bool,
    /// Its text in order, each piece with whether it is marked.
    pieces: Vec<(String, bool)>,
    /// What the labels that end here say.
    notes: Vec<String>,
}

pub fn all(found: &Finding, test: Option<&Test>, around: &Surroundings) -> Vec<Excerpt> {
    // The file on disk may not be what was judged: a place can come from the index or the base.
    let file_of = |place: &Place| (around.sources.get(&place.path)).filter(|it| holds(it, place));
    let of_test = |place: &Place| {
        let test = test.filter(|it| it.place.path == place.path && file_of(&it.place).is_some())?;
        Some(test.place.line..=test.end_line).filter(|it| it.contains(&place.line))
    };
    let of_function = |place: &Place| {
        let functions = around.functions.get(&place.path)?.iter();
        functions
            .filter(|it| it.contains(&place.line))
            .max_by_key(|it| it.start())
            .cloned()
    };
    let home = |place: &Place| {
        file_of(place)?;
        Some((
            place.path.clone(),
            of_test(place).or_else(|| of_function(place))?,
        ))
    };
    let mut homes: Vec<(_, Vec<&Label>)> = Vec::new();
    for label in std::iter::once(&found.primary).chain(&found.related) {
        let home = home(&label.place);
        match homes.iter_mut().find(|it| home.is_some() && it.0 == home) {
            Some(known) => known.1.push(label),
            None => homes.push((home, vec![label])),
        }
    }
    let excerpts = homes.into_iter().map(|(home, labels)| {
        let place = &labels[0].place;
        let (Some(file), Some((_, extent))) = (file_of(place), home) else {
            let lines = match file_of(place) {
                Some(file) => numbered(file, near(place, AROUND)),
                None => (place.line..)
                    .zip(place.lines().map(escape::source))
                    .collect(),
            };
            return excerpt(place, lines, &labels);
        };
        // What was removed has no line of its own, so the reader needs the whole test.
        let reach = if found.diff.0.len() > 1 { AROUND } else { NEAR };
        let is_near = |line: &usize| {
            let mut marks = labels.iter().map(|it| near(&it.place, reach));
            line == extent.start() || marks.any(|it| it.contains(line))
        };
        let lines = numbered(file, extent.clone().filter(is_near));
        Excerpt {
            is_test: of_test(place).is_some(),
            more: lines.last().map_or(0, |last| extent.end() - last.0),
            ..excerpt(place, lines, &labels)
        }
    });
    excerpts.collect()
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

fn excerpt(place: &Place, lines: Vec<(usize, String)>, labels: &[&Label]) -> Excerpt {
    let indent = |text: &str| text.len() - text.trim_start_matches([' ', '\t']).len();
    let filled = lines.iter().filter(|(_, text)| !text.trim().is_empty());
    let margin = filled.map(|(_, text)| indent(text)).min().unwrap_or(0);
    let line = |(at, (number, text)): (usize, &(usize, String))| {
        let marks = Vec::from_iter(
            labels
                .iter()
                .filter_map(|it| mark(&it.place, *number, text)),
        );
        let indent = indent(text);
        let mut pieces: Vec<(String, bool)> = Vec::new();
        for (byte, character) in text.char_indices().skip(margin.min(indent)) {
            let is_marked = byte >= indent && marks.iter().any(|it| it.contains(&byte));
            match pieces.last_mut().filter(|it| it.1 == is_marked) {
                Some(piece) => piece.0.push(character),
                None => pieces.push((character.into(), is_marked)),
            }
        }
        let ending = labels.iter().filter(|it| it.place.last_line() == *number);
        Line {
            number: *number,
            gap: at > 0 && lines[at - 1].0 + 1 < *number,
            pieces,
            notes: ending.map(|it| inline(&it.text)).collect(),
        }
    };
    Excerpt {
        position: inline(&place.position()),
        is_test: false,
        more: 0,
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
