//! Counts and lists in words.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt::Display;

/// "1 test", "2 tests".
pub fn counted(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// "2 skipped, 1 allowed", without the zeros.
pub fn tally(counts: impl IntoIterator<Item = (impl Display, usize)>) -> String {
    let present = counts.into_iter().filter(|(_, number)| *number > 0);
    joined(present.map(|(name, n)| format!("{n} {name}")), ", ")
}

/// The first few, and how many more there are.
pub fn some_of(names: &[impl Display]) -> String {
    first_of(names, 4)
}

pub fn first_of(names: &[impl Display], most: usize) -> String {
    let named = joined(names.iter().take(most), ", ");
    match names.len().saturating_sub(most) {
        0 => named,
        rest => format!("{named} and {rest} more"),
    }
}

/// The parts that are not empty.
pub fn joined(parts: impl IntoIterator<Item = impl Display>, separator: &str) -> String {
    let parts = parts.into_iter().map(|part| part.to_string());
    let parts: Vec<_> = parts.filter(|part| !part.is_empty()).collect();
    parts.join(separator)
}

/// A paragraph for a terminal, with no id broken at its hyphen.
pub fn wrapped(paragraph: &str) -> String {
    let options = textwrap::Options::new(80).word_splitter(textwrap::WordSplitter::NoHyphenation);
    textwrap::fill(paragraph, options)
}

/// Each value with how often it occurs, the commonest first.
pub fn ranked<T: Ord>(values: impl Iterator<Item = T>) -> Vec<(T, usize)> {
    let mut counts = BTreeMap::new();
    for value in values {
        *counts.entry(value).or_insert(0) += 1;
    }
    let mut ranked: Vec<_> = counts.into_iter().collect();
    ranked.sort_by_key(|&(_, number)| Reverse(number));
    ranked
}
