//! A project's own queries, which come before the built-in ones.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use tree_sitter::{Query, QueryErrorKind};

use super::{Vocabulary, compile};
use crate::base::ids::LanguageId;
use crate::base::options::Queries;
use crate::lang;

/// In all of a project's files. Patterns are numbered in 16 bits.
pub const MOST_PATTERNS: usize = 10_000;

/// What is wrong with a file of queries.
pub struct Fault {
    pub line: usize,
    pub message: String,
}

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
            Box::leak(Box::new(Vocabulary::new(built_in.grammar, whole)))
        })
}

/// The number of patterns in a text that every language can use.
pub fn check(text: &str) -> Result<usize, Fault> {
    let grammar = lang::of(LanguageId::Python).vocabulary().grammar;
    // The library's parser recurses into each bracket.
    let mut depth = 0;
    let too_deep = text.find(|it| {
        depth += i32::from(it == '(' || it == '[') - i32::from(it == ')' || it == ']');
        depth > 100
    });
    let fault = |offset: usize, message: String| Fault {
        line: text.bytes().take(offset).filter(|&it| it == b'\n').count() + 1,
        message,
    };
    if let Some(offset) = too_deep {
        return Err(fault(offset, FORM.to_owned()));
    }
    let query = Query::new(grammar.language(), text).map_err(|error| {
        let message = match error.kind {
            QueryErrorKind::Predicate => error.message,
            QueryErrorKind::Capture => format!("the pattern has no capture {}", error.message),
            QueryErrorKind::Syntax => "a bracket, a quote or a name is out of place".to_owned(),
            _ => FORM.to_owned(),
        };
        Fault {
            line: error.row + 1,
            message,
        }
    })?;
    for pattern in 0..query.pattern_count().min(MOST_PATTERNS) {
        let start = query.start_byte_for_pattern(pattern);
        let own = text
            .get(start..query.end_byte_for_pattern(pattern))
            .unwrap_or_default();
        let compact: String = own.split_whitespace().collect();
        compile(grammar, own).map_err(|message| fault(start, message))?;
        let names = ["(#eq?", "(#any-of?", "(#match?"];
        let after_capture = (compact.strip_prefix("((_)@"))
            .map(|rest| rest.trim_start_matches(|it: char| it.is_alphabetic() || it == '-'));
        if !after_capture.is_some_and(|rest| names.iter().any(|it| rest.starts_with(it))) {
            return Err(fault(start, FORM.to_owned()));
        }
    }
    Ok(query.pattern_count())
}

const FORM: &str = "a pattern is about one name, and has the form \
    ((_) @function (#any-of? @function \"name\") (#set! relation \"equal\"))";
