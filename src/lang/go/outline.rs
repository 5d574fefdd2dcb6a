//! Finds the bodies of Go's functions by their brackets, without parsing.

use crate::base::source::Span;
use crate::lang::lower::{Scan, quoted_length};

/// A shorter body costs more to parse alone than in its place.
const FEWEST_BYTES: u32 = 40;

struct Scanner<'t> {
    text: &'t str,
    at: usize,
    scan: Scan,
}

/// None where the scan cannot be trusted.
pub fn scan(text: &str) -> Option<Scan> {
    let scan = Scan {
        opening: "func f()",
        placeholder: "{}",
        ..Scan::default()
    };
    let mut scanner = Scanner { text, at: 0, scan };
    let mut previous = "\n";
    loop {
        let token = scanner.next()?;
        match (previous, token) {
            (_, "") => break,
            (_, "(" | "[" | "{") => _ = scanner.close_group()?,
            ("\n", "func") => {
                previous = scanner.end_function()?;
                continue;
            }
            _ => {}
        }
        previous = token;
    }
    scanner.scan.assigned.sort_unstable();
    scanner.scan.assigned.dedup();
    Some(scanner.scan)
}

fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii()
}

impl<'t> Scanner<'t> {
    /// The next word, literal, sign or line break; an empty one at the end of the text.
    fn next(&mut self) -> Option<&'t str> {
        loop {
            let rest = self.text.get(self.at..)?.trim_start_matches([' ', '\t']);
            let start = self.text.len() - rest.len();
            let (length, is_comment) = match *rest.as_bytes() {
                [] => return Some(""),
                [b'\0', ..] => return None,
                [b'/', b'/', ..] => (rest.find('\n').unwrap_or(rest.len()), true),
                [b'/', b'*', ..] => (rest[2..].find("*/")? + 4, true),
                [b'`', ..] => (rest[1..].find('`')? + 2, false),
                [quote @ (b'"' | b'\''), ..] => (quoted_length(rest, &[quote])?, false),
                [b':' | b'=' | b'!' | b'<' | b'>', b'=', ..]
                | [b'+', b'+', ..]
                | [b'-', b'-', ..] => (2, false),
                _ => (
                    rest.bytes().take_while(|&it| is_word(it)).count().max(1),
                    false,
                ),
            };
            self.at = start + length;
            if !is_comment {
                return rest.get(..length);
            }
            self.scan.comments.push(self.span_from(start));
        }
    }

    /// Goes past the closing bracket, and notes the name at the start of each assignment.
    /// Says whether two words stood side by side, as a name and its type do.
    fn close_group(&mut self) -> Option<bool> {
        let (mut open, mut previous, mut first, mut has_names) = (1_usize, "\n", "", false);
        while open > 0 {
            let token = self.next()?;
            match token {
                "" => return None,
                "(" | "[" | "{" => open += 1,
                ")" | "]" | "}" => open -= 1,
                "=" | "++" | "--" => self.scan.assigned.push(first.into()),
                _ => {}
            }
            if matches!(previous, "\n" | "{" | ";") {
                first = token;
            }
            has_names |= previous.bytes().all(is_word) && !matches!(token, "," | "." | ")");
            previous = token;
        }
        Some(has_names)
    }

    /// Goes to the end of a function and gives its last token. A body is left for later unless it
    /// needs the names of its results.
    fn end_function(&mut self) -> Option<&'t str> {
        let (mut previous, mut names_results) = ("func", false);
        loop {
            let token = self.next()?;
            let start = self.at.saturating_sub(1);
            match (previous, token) {
                (_, "" | "\n") => return Some(token),
                ("struct" | "interface", "{") | (_, "[") => _ = self.close_group()?,
                (_, "(") => names_results = self.close_group()? && previous == "(",
                (_, "{") => {
                    self.close_group()?;
                    let body = self.span_from(start);
                    let is_left = !names_results && body.end - body.start >= FEWEST_BYTES;
                    self.scan.bodies.extend(is_left.then_some(body));
                    return Some("}");
                }
                _ => {}
            }
            previous = token;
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
    fn a_body_is_found_unless_its_results_have_names() {
        let body = "{ open := '{'; /* } */ count++; return len(`}` + \"\\\"}\"), nil }";
        let text = format!(
            "func (r *R[T]) f(g func() struct{{}}) (pkg.Size, error) {body}\n\
             func g() (size int, err error) {body}\n\
             var h = func() (int, error) {body}\n"
        );
        let found = scan(&text).unwrap();
        let starts: Vec<_> = found.bodies.iter().map(|it| it.start as usize).collect();
        assert_eq!(starts, [text.find(body).unwrap()]);
        assert_eq!(found.assigned, ["count"]);
    }

    #[test]
    fn an_open_body_is_left_to_the_parser() {
        assert!(scan("func f() { g(); ").is_none());
    }
}
