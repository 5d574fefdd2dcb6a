//! Finds the bodies of Python's functions by their indentation, without parsing.

use crate::base::source::Span;
use crate::lang::lower::Scan;

/// A statement with its continuation lines.
struct LogicalLine {
    indentation: usize,
    /// From its first token to its last.
    code: Span,
}

/// None where the scan cannot be trusted.
pub fn scan(text: &str) -> Option<Scan> {
    let mut outline = Scan {
        opening: "def f():\n",
        placeholder: "0",
        ..Scan::default()
    };
    let lines = logical_lines(text.as_bytes(), &mut outline.comments)?;
    let mut rest = &lines[..];
    while let Some((header, below)) = rest.split_first() {
        let code = text.get(header.code.start as usize..header.code.end as usize)?;
        let opens_function =
            (code.starts_with("def ") || code.starts_with("async def ")) && code.ends_with(':');
        // Docstrings are the bulk of what is left.
        if code.trim_start_matches('r').starts_with("\"\"\"") && code.ends_with("\"\"\"") {
            outline.bodies.push(header.code);
        }
        let length = below
            .iter()
            .take_while(|line| opens_function && line.indentation > header.indentation)
            .count();
        let (body, after) = below.split_at(length);
        if let (Some(first), Some(last)) = (body.first(), body.last()) {
            outline.bodies.push(Span {
                start: first.code.start,
                end: last.code.end,
            });
        }
        for line in body {
            outline.assigned.extend(
                outer_targets(text.get(line.code.start as usize..line.code.end as usize)?)
                    .map(Into::into),
            );
        }
        rest = after;
    }
    Some(outline)
}

/// The names after `global`, or the one at the start of `name.field = ...` or `name[key] = ...`.
fn outer_targets(statement: &str) -> impl Iterator<Item = &str> {
    let is_other = |character: char| !character.is_alphanumeric() && character != '_';
    let (first, rest) = statement.split_at(statement.find(is_other).unwrap_or(0));
    let names = match first {
        "global" => rest,
        "self" => "",
        _ if rest.starts_with(['.', '['])
            && rest
                .split('(')
                .next()
                .is_some_and(|target| target.contains('=')) =>
        {
            first
        }
        _ => "",
    };
    names.split(is_other).filter(|name| !name.is_empty())
}

fn logical_lines(bytes: &[u8], comments: &mut Vec<Span>) -> Option<Vec<LogicalLine>> {
    let (mut lines, mut open) = (Vec::new(), None::<LogicalLine>);
    let (mut at, mut line_start, mut brackets) = (0, 0, 0_usize);
    while let Some(&byte) = bytes.get(at) {
        let start = at;
        at += 1;
        match byte {
            b'\n' if brackets == 0 => {
                lines.extend(open.take());
                line_start = at;
                continue;
            }
            b' ' | b'\t' | b'\n' => continue,
            b'\\' => {
                at += 1;
                continue;
            }
            b'#' => {
                at += bytes[at..]
                    .iter()
                    .take_while(|&&next| next != b'\n')
                    .count();
                comments.push(Span {
                    start: start as u32,
                    end: at as u32,
                });
                continue;
            }
            b'\0' | b'\x0c' => return None,
            b'"' | b'\'' => at = end_of_string(bytes, start)?,
            b'(' | b'[' | b'{' => brackets += 1,
            b')' | b']' | b'}' => brackets = brackets.checked_sub(1)?,
            _ => {}
        }
        let code = Span {
            start: start as u32,
            end: 0,
        };
        open.get_or_insert(LogicalLine {
            indentation: start - line_start,
            code,
        })
        .code
        .end = at as u32;
    }
    lines.extend(open);
    (brackets == 0).then_some(lines)
}

fn end_of_string(bytes: &[u8], start: usize) -> Option<usize> {
    let triple = [bytes[start]; 3];
    let quote = if bytes[start..].starts_with(&triple) {
        &triple[..]
    } else {
        &triple[..1]
    };
    let mut at = start + quote.len();
    loop {
        match *bytes.get(at)? {
            b'\\' => at += 2,
            b'\n' if quote.len() == 1 => return None,
            byte if byte == quote[0] && bytes[at..].starts_with(quote) => {
                return Some(at + quote.len());
            }
            _ => at += 1,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::scan;

    #[test]
    fn strings_brackets_and_comments_do_not_end_a_body() {
        let text = "class A:\n    def f(self):  # why\n        x = '''\ndef g():'''\n# note\n        return [\n1]\n    y = 2\n";
        let outline = scan(text).unwrap();
        let slice =
            |span: &crate::base::source::Span| &text[span.start as usize..span.end as usize];
        let bodies: Vec<_> = outline.bodies.iter().map(slice).collect();
        assert_eq!(
            bodies,
            ["x = '''\ndef g():'''\n# note\n        return [\n1]"]
        );
        assert_eq!(
            outline.comments.iter().map(slice).collect::<Vec<_>>(),
            ["# why", "# note"]
        );
    }

    #[test]
    fn an_open_string_is_left_to_the_parser() {
        assert!(scan("x = 'a\ny = 2\n").is_none());
    }
}
