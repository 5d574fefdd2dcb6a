//! Finds the bodies of Rust's functions by their brackets, without parsing.

use super::tokens::token_length;
use crate::base::source::Span;
use crate::lang::lower::Scan;

/// A body with fewer tokens costs more to parse alone than in its place.
const FEWEST_TOKENS: usize = 8;

struct Scanner<'t> {
    text: &'t str,
    at: usize,
    tokens: usize,
    comments: Vec<Span>,
}

/// None where the scan cannot be trusted. Tests and the input of macros are left whole.
pub fn scan(text: &str) -> Option<Scan> {
    let mut scanner = Scanner {
        text,
        at: 0,
        tokens: 0,
        comments: Vec::new(),
    };
    let mut scan = Scan {
        opening: "fn f()",
        placeholder: "{}",
        ..Scan::default()
    };
    let mut previous = "";
    loop {
        let token = scanner.next()?;
        match (previous, token) {
            (_, "") => break,
            ("#", "!") if text[scanner.at..].starts_with("[cfg(test") => return None,
            ("#", "[") => {
                let start = scanner.at;
                scanner.close_group()?;
                if text[start..scanner.at].contains("test") {
                    scanner.end_item()?;
                }
            }
            ("!", "(" | "[" | "{") => scanner.close_group()?,
            ("macro_rules", "!") => drop(scanner.end_item()?),
            ("fn", name) if name != "(" => scan.bodies.extend(scanner.end_item()?),
            ("static", "mut") => scan.assigned.push(scanner.next()?.into()),
            _ => {}
        }
        previous = token;
    }
    scan.comments = scanner.comments;
    Some(scan)
}

impl<'t> Scanner<'t> {
    /// The next token, or an empty one at the end of the text.
    fn next(&mut self) -> Option<&'t str> {
        loop {
            let rest = self.text.get(self.at..)?.trim_ascii_start();
            let start = self.text.len() - rest.len();
            let (length, is_comment) = match rest.as_bytes() {
                [] => return Some(""),
                [b'/', b'/', ..] => (rest.find('\n').unwrap_or(rest.len()), true),
                [b'/', b'*', ..] => {
                    let inside = rest[2..].split_once("*/")?.0;
                    (!inside.contains("/*")).then_some((inside.len() + 4, true))?
                }
                [b'\0', ..] => return None,
                [first, ..] if first.is_ascii_punctuation() && !b"\"'_".contains(first) => {
                    (1, false)
                }
                _ => (token_length(rest)?, false),
            };
            self.at = start + length;
            if !is_comment {
                self.tokens += 1;
                return rest.get(..length);
            }
            self.comments.push(self.span_from(start));
        }
    }

    fn close_group(&mut self) -> Option<()> {
        let mut open = 1_usize;
        while open > 0 {
            match self.next()? {
                "" => return None,
                "(" | "[" | "{" => open += 1,
                ")" | "]" | "}" => open -= 1,
                _ => {}
            }
        }
        Some(())
    }

    /// Goes past the current item, and gives its body if that is worth leaving for later.
    fn end_item(&mut self) -> Option<Option<Span>> {
        loop {
            match self.next()? {
                "" | ";" | "}" => return Some(None),
                "(" | "[" => self.close_group()?,
                "{" => {
                    let (start, tokens) = (self.at - 1, self.tokens);
                    self.close_group()?;
                    let is_long = self.tokens - tokens > FEWEST_TOKENS;
                    return Some(is_long.then(|| self.span_from(start)));
                }
                _ => {}
            }
        }
    }

    fn span_from(&self, start: usize) -> Span {
        Span {
            start: start as u32,
            end: self.at as u32,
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
