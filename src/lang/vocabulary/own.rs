//! A project's own queries, which come before the built-in ones.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use regex::bytes::Regex;

use super::Vocabulary;
pub use super::pattern::Fault;
use super::pattern::{self, Names};
use crate::base::ids::LanguageId;
use crate::base::options::Queries;
use crate::lang;

/// In all of a project's files.
pub const MOST_PATTERNS: usize = 10_000;

/// The vocabulary of a language with the queries, which have passed [`check`], that are for it.
pub fn vocabulary(language: LanguageId, queries: &[Queries]) -> &'static Vocabulary {
    // One for each text that a process meets, so even a server keeps few.
    static MADE: Mutex<BTreeMap<(LanguageId, String), &Vocabulary>> = Mutex::new(BTreeMap::new());
    let built_in = lang::of(language).vocabulary();
    let own = queries
        .iter()
        .filter(|it| it.language.is_none_or(|id| id == language));
    let text: String = own.flat_map(|it| [&it.text, "\n"]).collect();
    if text.is_empty() {
        return built_in;
    }
    let mut made = MADE.lock().unwrap_or_else(PoisonError::into_inner);
    made.entry((language, text))
        .or_insert_with_key(|(_, text)| {
            let whole = [text, built_in.queries].concat().leak();
            Box::leak(Box::new(Vocabulary::new(whole)))
        })
}

/// The number of patterns in a text that every language can use.
pub fn check(text: &str) -> Result<usize, Fault> {
    let patterns = pattern::read(text)?;
    for pattern in patterns.iter().take(MOST_PATTERNS) {
        if let Names::Matching(expression) = &pattern.names {
            Regex::new(expression).map_err(|error| Fault {
                offset: pattern.offset,
                message: error.to_string(),
            })?;
        }
    }
    Ok(patterns.len())
}
