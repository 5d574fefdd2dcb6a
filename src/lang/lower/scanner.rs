//! Splits a file into tokens without parsing it, for languages whose bodies stand in brackets.

use super::Scan;
use crate::base::source::Span;

/// What differs between the languages.
pub trait Lexer {
    /// The white space between tokens.
    fn is_gap(byte: u8) -> bool {
        byte.is_ascii_whitespace()
    }

    /// The length of the token that opens `rest`. None if it does not end.
    fn token_length(rest: &str) -> Option<usize>;

    /// The same, of a `/* comment */`.
    fn comment_length(rest: &str) -> Option<usize> {
        Some(rest.get(2..)?.find("*/")? + 4)
    }
}

pub struct Scanner<'t, L> {
    text: &'t str,
    /// The end of the last token.
    pub at: usize,
    pub scan: Scan,
    lexer: std::marker::PhantomData<L>,
}

pub fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$') || !byte.is_ascii()
}

/// Of the word that opens `rest`, or else of its first sign.
pub fn word_length(rest: &str) -> usize {
    rest.bytes().take_while(|&it| is_word(it)).count().max(1)
}

impl<'t, L: Lexer> Scanner<'t, L> {
    /// `opening` is what must stand before a body for it to parse alone.
    pub fn new(text: &'t str, opening: &'static str) -> Self {
        let scan = Scan {
            opening,
            placeholder: "{}",
            ..Scan::default()
        };
        Scanner {
            text,
            at: 0,
            scan,
            lexer: std::marker::PhantomData,
        }
    }

    /// The next token, or an empty one at the end of the text. Comments are noted and left out.
    pub fn token(&mut self) -> Option<&'t str> {
        loop {
            let gap = self
                .text
                .get(self.at..)?
                .bytes()
                .take_while(|&it| L::is_gap(it));
            let start = self.at + gap.count();
            let rest = self.text.get(start..)?;
            self.at = start
                + match rest.as_bytes() {
                    [] => return Some(""),
                    [b'\0', ..] => return None,
                    [b'/', b'/', ..] => rest.find('\n').unwrap_or(rest.len()),
                    [b'/', b'*', ..] => L::comment_length(rest)?,
                    _ => {
                        self.at = start + L::token_length(rest)?;
                        return self.text.get(start..self.at);
                    }
                };
            self.scan.comments.push(self.span_from(start));
        }
    }

    /// Goes past the bracket that closes the open one, and shows `visit` each token on the way with
    /// the one before it.
    pub fn close_group(
        &mut self,
        mut visit: impl FnMut(&mut Scan, &'t str, &'t str),
    ) -> Option<()> {
        let (mut open, mut previous) = (1_usize, "\n");
        while open > 0 {
            let token = self.token()?;
            match token {
                "" => return None,
                "(" | "[" | "{" => open += 1,
                ")" | "]" | "}" => open -= 1,
                _ => {}
            }
            visit(&mut self.scan, previous, token);
            previous = token;
        }
        Some(())
    }

    pub fn skip_group(&mut self) -> Option<()> {
        self.close_group(|_, _, _| {})
    }

    pub fn span_from(&self, start: usize) -> Span {
        Span {
            start: start as u32,
            end: self.at as u32,
        }
    }
}
