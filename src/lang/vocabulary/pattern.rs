//! Reads the patterns of a `.scm` file.
//!
//! They are spelt as tree-sitter queries, but each is about one name and needs no syntax tree.
//! Compiling them with tree-sitter would take longer than auditing a small project.

use std::iter::Peekable;

use compact_str::CompactString;

use super::{CheckRole, Position, Role, Word};
use crate::lang::lower::{build, quoted_length};

/// `((_) @matcher (#any-of? @matcher "toBe" "toEqual") (#set! relation "equal"))`
pub struct Pattern {
    /// Of its first byte.
    pub offset: usize,
    pub position: Position,
    pub names: Names,
    pub word: Word,
}

pub enum Names {
    Listed(Vec<CompactString>),
    /// Those in which this regular expression is found.
    Matching(CompactString),
}

/// What is wrong with a file of queries.
#[derive(Debug)]
pub struct Fault {
    pub offset: usize,
    pub message: String,
}

const MISPLACED: &str = "a bracket, a quote or a name is out of place; a pattern is about one \
    name, and has the form ((_) @function (#any-of? @function \"name\") (#set! relation \"equal\"))";

pub fn read(text: &str) -> Result<Vec<Pattern>, Fault> {
    let (mut tokens, mut patterns) = (Tokens { text, at: 0 }.peekable(), Vec::new());
    while let Some(&(offset, _)) = tokens.peek() {
        patterns.push(pattern(&mut tokens, offset).map_err(|message| Fault { offset, message })?);
    }
    Ok(patterns)
}

fn pattern(tokens: &mut Peekable<Tokens>, offset: usize) -> Result<Pattern, String> {
    let mut next = || tokens.next().map(|it| it.1).ok_or(MISPLACED);
    let ["(", "(", "_", ")", capture] = [next()?, next()?, next()?, next()?, next()?] else {
        return Err(MISPLACED.into());
    };
    let position = (capture.strip_prefix('@').and_then(|it| it.parse().ok()))
        .ok_or_else(|| format!("unknown capture {capture}"))?;
    let (mut names, mut word) = (None, Word::default());
    loop {
        let mut clause = Vec::new();
        match next()? {
            ")" => break,
            "(" => {}
            _ => return Err(MISPLACED.into()),
        }
        loop {
            match next()? {
                ")" => break,
                "(" | "\"" => return Err(MISPLACED.into()),
                token => clause.push(token),
            }
        }
        match clause[..] {
            ["#set!", key] => set(&mut word, &unquoted(key), "")?,
            ["#set!", key, value] => set(&mut word, &unquoted(key), &unquoted(value))?,
            [predicate, about, ref values @ ..] if about == capture && names.is_none() => {
                names = Some(names_of(predicate, values)?);
            }
            _ => return Err(MISPLACED.into()),
        }
    }
    use CheckRole::{Check, Predicate, PropertyCheck, ReceiverCheck};
    let names = names.ok_or(MISPLACED)?;
    match (word.role, word.relation) {
        (Role::Check(Check | ReceiverCheck | PropertyCheck | Predicate), None) => {
            Err("a check needs a relation".into())
        }
        _ => Ok(Pattern {
            offset,
            position,
            names,
            word,
        }),
    }
}

fn names_of(predicate: &str, values: &[&str]) -> Result<Names, String> {
    match (predicate, values) {
        ("#eq?", [_]) | ("#any-of?", _) => Ok(Names::Listed(
            values.iter().copied().map(unquoted).collect(),
        )),
        ("#match?", [expression]) => Ok(Names::Matching(unquoted(expression))),
        ("#eq?" | "#match?", _) => Err(format!("{predicate} takes one text")),
        _ => Err(format!("unknown predicate {predicate}")),
    }
}

fn set(word: &mut Word, key: &str, value: &str) -> Result<(), String> {
    let unknown = |_| format!("unknown {key} {value:?}");
    match key {
        "role" => word.role = value.parse().map_err(unknown)?,
        "relation" => word.relation = Some(value.parse().map_err(unknown)?),
        "alias" => word.alias = Some(value.into()),
        "once" => word.once = true,
        "negated" => word.negated = true,
        "subject-second" => word.subject_second = true,
        "takes-pattern" => word.takes_pattern = true,
        "message-first" => word.message_first = true,
        "expected-first" => word.expected_first = true,
        "gathers" => word.gathers = true,
        "calls-subject" => word.calls_subject = true,
        "deferred" => word.deferred = true,
        "guarded" => word.guarded = true,
        "needs-pointers" => word.needs_pointers = true,
        "soft" => word.soft = true,
        "reports" => word.reports = true,
        _ => return Err(format!("unknown property {key}")),
    }
    Ok(())
}

fn unquoted(token: &str) -> CompactString {
    let inside = token.strip_prefix('"').and_then(|it| it.strip_suffix('"'));
    build::unescape(inside.unwrap_or(token))
}

/// Brackets, quoted texts and words, each with its offset. A quote that is left open stands alone.
struct Tokens<'t> {
    text: &'t str,
    at: usize,
}

impl<'t> Iterator for Tokens<'t> {
    type Item = (usize, &'t str);

    fn next(&mut self) -> Option<Self::Item> {
        let mut rest = self.text[self.at..].trim_start();
        while rest.starts_with(';') {
            rest = rest.split_once('\n')?.1.trim_start();
        }
        let ends_word = |it: char| it.is_whitespace() || "()\";".contains(it);
        let length = match rest.as_bytes().first()? {
            b'(' | b')' => 1,
            b'"' => quoted_length(rest, b"\"").unwrap_or(1),
            _ => rest.find(ends_word).unwrap_or(rest.len()),
        };
        let start = self.text.len() - rest.len();
        self.at = start + length;
        Some((start, &rest[..length]))
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_misspelt_query_is_refused() {
        let error = |query| super::read(query).err().unwrap().message;
        assert_eq!(
            error(r#"((_) @method (#anyof? @method "a"))"#),
            "unknown predicate #anyof?"
        );
        assert_eq!(
            error(r#"((_) @methd (#set! role "pure"))"#),
            "unknown capture @methd"
        );
        assert_eq!(
            error(r#"((_) @method (#set! role "pur"))"#),
            "unknown role \"pur\""
        );
    }
}
