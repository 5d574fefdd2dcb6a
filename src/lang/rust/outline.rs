//! Finds the bodies of Rust's functions by their brackets, without parsing.

use super::{Rust, tokens};
use crate::base::source::Span;
use crate::lang::lower::Scan;
use crate::lang::lower::scanner::{Lexer, Scanner};

/// A body with fewer tokens costs more to parse alone than in its place.
const FEWEST_TOKENS: usize = 8;

/// None where the scan cannot be trusted. Tests and the input of macros are left whole.
pub fn scan(text: &str) -> Option<Scan> {
    let mut scanner = Scanner::<Rust>::new(text, "fn f()");
    let mut previous = "";
    loop {
        let token = scanner.token()?;
        match (previous, token) {
            (_, "") => break,
            ("#", "!") if text[scanner.at..].starts_with("[cfg(test") => return None,
            ("#", "[") => {
                let start = scanner.at;
                scanner.skip_group()?;
                if text[start..scanner.at].contains("test") {
                    scanner.end_item()?;
                }
            }
            ("!", "(" | "[" | "{") => scanner.skip_group()?,
            ("macro_rules", "!") => drop(scanner.end_item()?),
            ("fn", name) if name != "(" => {
                let body = scanner.end_item()?;
                scanner.scan.bodies.extend(body);
            }
            ("static", "mut") => {
                let name = scanner.token()?;
                scanner.scan.assigned.push(name.into());
            }
            _ => {}
        }
        previous = token;
    }
    Some(scanner.scan)
}

impl Lexer for Rust {
    fn token_length(rest: &str) -> Option<usize> {
        match rest.as_bytes() {
            [first, ..] if first.is_ascii_punctuation() && !b"\"'_".contains(first) => Some(1),
            _ => tokens::token_length(rest),
        }
    }

    /// Nested comments are left to the parser.
    fn comment_length(rest: &str) -> Option<usize> {
        let inside = rest[2..].split_once("*/")?.0;
        (!inside.contains("/*")).then_some(inside.len() + 4)
    }
}

impl Scanner<'_, Rust> {
    /// Goes past the current item, and gives its body if that is worth leaving for later.
    fn end_item(&mut self) -> Option<Option<Span>> {
        loop {
            match self.token()? {
                "" | ";" | "}" => return Some(None),
                "(" | "[" => self.skip_group()?,
                "{" => {
                    let (start, mut tokens) = (self.at - 1, 0);
                    self.close_group(|_, _, _| tokens += 1)?;
                    return Some((tokens > FEWEST_TOKENS).then(|| self.span_from(start)));
                }
                _ => {}
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::scan;

    #[test]
    fn only_the_bodies_of_implementation_are_found() {
        let body = "{ let open = '{'; /* } */ r#\"}\"#.len() + \"}\".len() }";
        let text = format!(
            "impl<'a> A<'a> {{ fn f(g: fn([u8; 2])) {body} fn short() {{ 1 }} }}\n\
             wrap! {{ fn g() {body} }}\n\
             #[cfg(test)] mod tests {{ fn h() {body} }}"
        );
        let bodies = scan(&text).unwrap().bodies;
        let starts: Vec<_> = bodies.iter().map(|span| span.start as usize).collect();
        assert_eq!(starts, [text.find(body).unwrap()]);
        assert_eq!((bodies[0].end - bodies[0].start) as usize, body.len());
    }

    #[test]
    fn an_open_body_is_left_to_the_parser() {
        assert!(scan("fn f() { g(); ").is_none());
    }
}
