//! Source text that is wanted as it is written: for titles, for digests, and where code has no form.

use rustc_hash::FxHashSet;

use super::{Function, Module};
use crate::base::source::Span;

impl Module {
    fn text(&self, span: Span) -> &str {
        self.source.slice(span)
    }

    /// Every name in code that has no form, such as the rules of a macro.
    pub fn words(&self, code: Span) -> impl Iterator<Item = &str> {
        let is_other = |each: char| !each.is_alphanumeric() && each != '_';
        self.text(code)
            .split(is_other)
            .filter(|word| !word.is_empty())
    }

    /// Whether the file has any word of which `is_wanted` holds. This parses no body.
    pub fn may_name(&self, is_wanted: impl Fn(&str) -> bool) -> bool {
        let end = self.source.text.len() as u32;
        let words: FxHashSet<_> = self.words(Span { start: 0, end }).collect();
        words.into_iter().any(is_wanted)
    }

    /// The names in some code that are spelt as those of types are.
    pub fn type_names(&self, code: Span) -> impl Iterator<Item = &str> {
        self.words(code)
            .filter(|word| word.starts_with(char::is_uppercase))
    }

    /// Whether anything stands before this on its line.
    pub fn is_indented(&self, code: Span) -> bool {
        self.source.line_span(self.source.line(code.start)).start < code.start
    }

    /// What a call names, as it is written.
    pub fn callee_spelling(&self, call: Span) -> &str {
        self.text(call).split(['(', '<']).next().unwrap_or("")
    }

    /// Whether a check is content with `null`, and minds only `undefined`.
    pub fn admits_null(&self, check: Span) -> bool {
        let text = self.text(check);
        text.contains("Defined(") || text.contains("Undefined(") || text.contains("!== undefined")
    }

    /// The text that opens a function and is no code.
    pub fn docstring(&self, function: &Function) -> Option<&str> {
        let body = self.text(function.body.span).trim_start_matches(['r', 'u']);
        let quotes = ["\"\"\"", "'''", "\"", "'"];
        let quote = quotes.iter().find(|it| body.starts_with(**it))?;
        body.split(quote).nth(1)
    }

    /// Every word of some code that may be a name, those in types included.
    pub fn identifiers(&self, code: Span) -> impl Iterator<Item = &str> {
        let comments = self.comments_in(code);
        let starts = [code.start]
            .into_iter()
            .chain(comments.iter().map(|it| it.end));
        let ends = comments.iter().map(|it| it.start).chain([code.end]);
        (starts.zip(ends).filter(|(start, end)| start < end))
            .flat_map(|(start, end)| self.text(Span { start, end }).split(['"', '`']).step_by(2))
            .flat_map(|text| text.split(|each: char| !each.is_alphanumeric() && each != '_'))
            .filter(|word| word.starts_with(|first: char| !first.is_numeric()))
    }

    /// How the first argument of a call is spelt.
    pub fn first_argument(&self, call: Span) -> &str {
        let inside = self
            .text(call)
            .split_once('(')
            .map_or("", |(_, inside)| inside);
        let mut parts = inside.split([',', '\n', '(']).map(str::trim);
        parts.find(|part| !part.is_empty()).unwrap_or("unnamed")
    }

    pub fn after_first_argument(&self, call: Span) -> Span {
        let start = call.start + self.text(call).find(',').unwrap_or(0) as u32;
        Span { start, ..call }
    }

    pub fn after_name(&self, definition: Span, name: &str) -> Span {
        let skipped = find_word(self.text(definition), name).map_or(0, |at| at + name.len());
        let start = definition.start + skipped as u32;
        Span {
            start,
            ..definition
        }
    }

    /// Whether the opening of a macro's input is data that comes before a list of names.
    pub fn is_shared_input(&self, opening: Span) -> bool {
        !self.text(opening).ends_with("fn ") && self.text(opening).contains(',')
    }

    /// The part of an invocation that declares one of several tests: from its name to the next
    /// line that is indented no further.
    pub fn part_declaring(&self, invocation: Span, name: &str) -> Span {
        let source = &self.source;
        let Some(at) = find_word(source.slice(invocation), name) else {
            return invocation;
        };
        let start = invocation.start + at as u32;
        let indentation = |line: usize| {
            source
                .slice(source.line_span(line))
                .find(|character: char| !character.is_whitespace())
        };
        let (first, last) = (source.line(start), source.line(invocation.end));
        let mut end = (first + 1..=last)
            .find(|&line| indentation(line).is_some_and(|depth| Some(depth) <= indentation(first)))
            .unwrap_or(last + 1);
        let closes = source
            .slice(source.line_span(end))
            .trim_start()
            .starts_with(['}', ')', ']']);
        end -= usize::from(!(closes && indentation(end) == indentation(first)));
        let end = source.line_span(end).end.min(invocation.end);
        Span { start, end }
    }
}

fn find_word(text: &str, word: &str) -> Option<usize> {
    let is_letter = |character: char| character.is_alphanumeric() || character == '_';
    let stands_alone = |&at: &usize| {
        !text[..at].ends_with(is_letter) && !text[at + word.len()..].starts_with(is_letter)
    };
    text.match_indices(word)
        .map(|(at, _)| at)
        .find(stands_alone)
}
