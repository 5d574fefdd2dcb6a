//! The words of the reports that are no rule, and so have no example.

use strum::IntoEnumIterator;

use crate::base::ids::Change;
use crate::report::words::{joined, wrapped};

/// Headings, each with its lines of `word: gist. More.`
const TEXT: &str = include_str!("glossary.txt");

fn entries() -> impl Iterator<Item = (&'static str, &'static str)> {
    TEXT.lines().filter_map(|line| line.split_once(": "))
}

pub fn words() -> impl Iterator<Item = &'static str> {
    entries().map(|it| it.0)
}

fn meaning(word: &str) -> Option<&'static str> {
    entries().find(|it| it.0 == word).map(|it| it.1)
}

fn first_clause(meaning: &str) -> &str {
    meaning.split_once(". ").map_or(meaning, |it| it.0)
}

/// What a word means, in one clause.
pub fn gist(word: &str) -> &str {
    meaning(word).map_or(word, first_clause)
}

pub fn page(word: &str) -> Option<String> {
    let weakening = joined(Change::iter().filter(|it| it.weakens()), ", ");
    let meaning = meaning(word)?.replace("{weakening}", &weakening);
    let more = meaning.split_once(". ").map_or("", |it| it.1);
    let paragraphs = [&format!("{word}: {}", first_clause(&meaning)), more];
    Some(joined(paragraphs.map(wrapped), "\n\n") + "\n")
}

pub fn index() -> String {
    let line = |line: &str| match line.split_once(": ") {
        Some((word, meaning)) => format!("  {word:21}{}\n", first_clause(meaning)),
        None => format!("{line}\n"),
    };
    format!("\n{}", TEXT.lines().map(line).collect::<String>())
}
