//! Finds the bodies of Java's methods by their brackets, without parsing.

use crate::base::source::Span;
use crate::lang::lower::{Scan, quoted_length};

struct Scanner<'t> {
    text: &'t str,
    at: usize,
    scan: Scan,
}

/// What has been seen of a member since the last one ended.
#[derive(Default)]
struct Heading {
    is_type: bool,
    is_enum: bool,
    has_parameters: bool,
    has_value: bool,
}

/// None where the scan cannot be trusted.
pub fn scan(text: &str) -> Option<Scan> {
    let scan = Scan {
        opening: "void f()",
        placeholder: "{}",
        ..Scan::default()
    };
    let mut scanner = Scanner { text, at: 0, scan };
    let (mut heading, mut previous, mut among_variants) = (Heading::default(), "", false);
    loop {
        let token = scanner.next()?;
        match token {
            "" => return Some(scanner.scan),
            "class" | "interface" | "enum" if previous != "." => {
                (heading.is_type, heading.is_enum) = (true, token == "enum");
            }
            "(" => {
                scanner.close_group()?;
                heading.has_parameters = true;
            }
            "=" => heading.has_value = true,
            "{" if heading.is_type => among_variants = std::mem::take(&mut heading).is_enum,
            "{" if heading.has_value || among_variants => _ = scanner.close_group()?,
            "{" => {
                let start = scanner.at - 1;
                if scanner.close_group()? && heading.has_parameters {
                    scanner.scan.bodies.push(scanner.span_from(start));
                }
                heading = Heading::default();
            }
            ";" | "}" => (heading, among_variants) = (Heading::default(), false),
            _ => heading.is_type |= previous == "record" && token.bytes().all(is_word),
        }
        previous = token;
    }
}

fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$') || !byte.is_ascii()
}

impl<'t> Scanner<'t> {
    /// The next word, literal or sign; an empty one at the end of the text.
    fn next(&mut self) -> Option<&'t str> {
        loop {
            let rest = self.text.get(self.at..)?.trim_ascii_start();
            let start = self.text.len() - rest.len();
            let (length, is_comment) = match *rest.as_bytes() {
                [] => return Some(""),
                [b'\0', ..] => return None,
                [b'/', b'/', ..] => (rest.find('\n').unwrap_or(rest.len()), true),
                [b'/', b'*', ..] => (rest.get(2..)?.find("*/")? + 4, true),
                [b'"', b'"', b'"', ..] => (quoted_length(rest, b"\"\"\"")?, false),
                [quote @ (b'"' | b'\''), ..] => (quoted_length(rest, &[quote])?, false),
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

    /// Goes past the closing bracket, and says whether the group can be left for later. An accessor
    /// is read at every call, and a call of another constructor does not parse alone.
    fn close_group(&mut self) -> Option<bool> {
        let (mut open, mut previous) = (1_usize, "");
        let (mut statements, mut groups, mut delegates) = (0_usize, 0_usize, false);
        while open > 0 {
            let token = self.next()?;
            match token {
                "" => return None,
                "(" | "{" => (open, groups) = (open + 1, groups + 1),
                ")" | "}" => open -= 1,
                ";" => statements += 1,
                _ => {}
            }
            delegates |= token == "(" && matches!(previous, "this" | "super");
            previous = token;
        }
        Some((statements > 2 || groups > 1) && !delegates)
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
    fn only_the_bodies_of_methods_are_left_for_later() {
        let body = "{ a('{'); /* } */ b(\"\"\"\n}\"\"\"); }";
        let text = format!(
            "record R(int a) {{ void f() throws E {body} }}\n\
             enum E {{ A(1) {body}; Runnable r = () -> {body}; static {body}\n\
             E() {{ this(g(1), g(2)); }} int get() {{ return a; }} }}"
        );
        let found = scan(&text).unwrap();
        let starts: Vec<_> = found.bodies.iter().map(|it| it.start as usize).collect();
        assert_eq!(starts, [text.find(body).unwrap()]);
    }

    #[test]
    fn an_open_body_is_left_to_the_parser() {
        assert!(scan("class A { void f() { g(); ").is_none());
    }
}
