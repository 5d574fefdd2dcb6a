//! Finds the bodies of Java's methods by their brackets, without parsing.

use super::Java;
use crate::lang::lower::scanner::{Lexer, Scanner, is_word, word_length};
use crate::lang::lower::{Scan, quoted_length};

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
    let mut scanner = Scanner::new(text, "void f()");
    let (mut heading, mut previous, mut among_variants) = (Heading::default(), "", false);
    loop {
        let token = scanner.token()?;
        match token {
            "" => return Some(scanner.scan),
            "class" | "interface" | "enum" if previous != "." => {
                (heading.is_type, heading.is_enum) = (true, token == "enum");
            }
            "(" => {
                scanner.skip_group()?;
                heading.has_parameters = true;
            }
            "=" => heading.has_value = true,
            "{" if heading.is_type => among_variants = std::mem::take(&mut heading).is_enum,
            "{" if heading.has_value || among_variants => scanner.skip_group()?,
            "{" => {
                let start = scanner.at - 1;
                if can_wait(&mut scanner)? && heading.has_parameters {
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

impl Lexer for Java {
    fn token_length(rest: &str) -> Option<usize> {
        match *rest.as_bytes() {
            [b'"', b'"', b'"', ..] => quoted_length(rest, b"\"\"\""),
            [quote @ (b'"' | b'\''), ..] => quoted_length(rest, &[quote]),
            _ => Some(word_length(rest)),
        }
    }
}

/// Goes past a body, and says whether it can be left for later. An accessor is read at every call,
/// and `this(...)` or `super(...)` does not parse alone.
fn can_wait(scanner: &mut Scanner<Java>) -> Option<bool> {
    let (mut statements, mut groups, mut delegates) = (0, 0, false);
    scanner.close_group(|_, previous, token| {
        statements += usize::from(token == ";");
        groups += usize::from(matches!(token, "(" | "{"));
        delegates |= token == "(" && matches!(previous, "this" | "super");
    })?;
    Some((statements > 2 || groups > 1) && !delegates)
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
