//! Finds the bodies of Go's functions by their brackets, without parsing.

use super::Go;
use crate::lang::Language;
use crate::lang::lower::scanner::{Lexer, Scanner, is_word, word_length};
use crate::lang::lower::{Scan, quoted_length};
use crate::lang::vocabulary::{Position, RunnerRole};

/// A shorter body costs more to parse alone than in its place.
const FEWEST_BYTES: u32 = 40;

/// None where the scan cannot be trusted.
pub fn scan(text: &str) -> Option<Scan> {
    let mut scanner = Scanner::<Go>::new(text, "func f()");
    let (mut previous, mut is_unnamed) = ("\n", false);
    let is_suite = |name| Go.vocabulary().role(Position::Function, name) == RunnerRole::Suite;
    loop {
        let token = scanner.token()?;
        match (previous, token) {
            (_, "") => break,
            ("var", "_") | (_, "\n") => is_unnamed = token == "_",
            // No other file can use what `var _ = Describe(...)` holds.
            (name, "(") if is_unnamed && is_suite(name) => {
                let start = scanner.at - 1;
                scanner.read_group()?;
                scanner.scan.bodies.push(scanner.span_from(start));
            }
            (_, "(" | "[" | "{") => _ = scanner.read_group()?,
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

impl Lexer for Go {
    /// A line break ends a statement, so it is a token.
    fn is_gap(byte: u8) -> bool {
        matches!(byte, b' ' | b'\t')
    }

    fn token_length(rest: &str) -> Option<usize> {
        match *rest.as_bytes() {
            [b'`', ..] => Some(rest[1..].find('`')? + 2),
            [quote @ (b'"' | b'\''), ..] => quoted_length(rest, &[quote]),
            [b':' | b'=' | b'!' | b'<' | b'>', b'=', ..] | [b'+', b'+', ..] | [b'-', b'-', ..] => {
                Some(2)
            }
            _ => Some(word_length(rest)),
        }
    }
}

impl<'t> Scanner<'t, Go> {
    /// Goes past the closing bracket, and notes the name at the start of each assignment.
    /// Says whether two words stood side by side, as in `(size int)`.
    fn read_group(&mut self) -> Option<bool> {
        let (mut first, mut has_names) = ("", false);
        self.close_group(|scan, previous, token| {
            if matches!(token, "=" | "++" | "--") {
                scan.assigned.push(first.into());
            }
            if matches!(previous, "\n" | "{" | ";") {
                first = token;
            }
            has_names |= previous.bytes().all(is_word) && !matches!(token, "," | "." | ")");
        })?;
        Some(has_names)
    }

    /// Goes to the end of a function and gives its last token. A body is left for later unless it
    /// needs the names of its results.
    fn end_function(&mut self) -> Option<&'t str> {
        let (mut previous, mut names_results) = ("func", false);
        loop {
            let token = self.token()?;
            let start = self.at.saturating_sub(1);
            match (previous, token) {
                (_, "" | "\n") => return Some(token),
                ("struct" | "interface", "{") | (_, "[") => _ = self.read_group()?,
                (_, "(") => names_results = self.read_group()? && previous == "(",
                (_, "{") => {
                    self.read_group()?;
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
    fn specs_are_left_out_unless_their_result_has_a_name() {
        let text = "var _ = Describe(\"a\", func() {})\nvar text = Describe(cart)\n";
        let starts: Vec<_> = scan(text)
            .unwrap()
            .bodies
            .iter()
            .map(|it| it.start)
            .collect();
        assert_eq!(starts, [16]);
    }

    #[test]
    fn an_open_body_is_left_to_the_parser() {
        assert!(scan("func f() { g(); ").is_none());
    }
}
