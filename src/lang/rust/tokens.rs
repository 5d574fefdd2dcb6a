//! Splits the text of a macro into tokens. A parse would cost too much, since a definition is read
//! again for each invocation.

const MOST_DEPTH: usize = 64;

/// Longest first.
const OPERATORS: [&str; 24] = [
    "<<=", ">>=", "...", "..=", "::", "->", "=>", "==", "!=", "<=", ">=", "&&", "||", "+=", "-=",
    "*=", "/=", "%=", "^=", "&=", "|=", "<<", ">>", "..",
];

/// One token, or a bracketed group of them.
pub struct Token<'t> {
    pub text: &'t str,
    pub inner: Option<Vec<Token<'t>>>,
}

/// The tokens inside the bracketed group with which the text starts.
pub fn tokenise(text: &str) -> Option<Vec<Token<'_>>> {
    group(text, 0).map(|(tokens, _)| tokens)
}

/// Also gives the length of the group.
fn group(text: &str, depth: usize) -> Option<(Vec<Token<'_>>, usize)> {
    let mut rest = text.get(1..).filter(|_| depth < MOST_DEPTH)?;
    let mut tokens = Vec::new();
    loop {
        rest = rest.trim_start();
        let (inner, length) = match rest.as_bytes() {
            [] => return None,
            [b')' | b']' | b'}', ..] => return Some((tokens, text.len() - rest.len() + 1)),
            [b'/', b'/', ..] => {
                rest = rest.split_once('\n')?.1;
                continue;
            }
            [b'/', b'*', ..] => {
                rest = rest[2..].split_once("*/")?.1;
                continue;
            }
            [b'(' | b'[' | b'{', ..] => {
                group(rest, depth + 1).map(|(inner, length)| (Some(inner), length))?
            }
            _ => (None, token_length(rest)?),
        };
        let (text, after) = rest.split_at_checked(length)?;
        tokens.push(Token { text, inner });
        rest = after;
    }
}

pub fn token_length(text: &str) -> Option<usize> {
    let word = word_length(text);
    let (prefix, after) = text.split_at(word);
    let hashes = after.len() - after.trim_start_matches('#').len();
    match (prefix, after.as_bytes()) {
        ("r" | "br" | "cr", _) if after[hashes..].starts_with('"') => {
            let closing = format!("\"{}", &after[..hashes]);
            Some(word + hashes + 1 + after[hashes + 1..].find(&closing)? + closing.len())
        }
        ("r", [b'#', ..]) => Some(2 + word_length(&text[2..])),
        ("" | "b" | "c", [b'"', ..]) => Some(word + quoted_length(after)?),
        ("" | "b", [b'\'', ..]) => {
            let is_character =
                after[1..].starts_with('\\') || after[1..].chars().nth(1) == Some('\'');
            Some(
                word + if is_character {
                    quoted_length(after)?
                } else {
                    1 + word_length(&after[1..])
                },
            )
        }
        ("", _) => {
            let operator = OPERATORS
                .iter()
                .find(|operator| text.starts_with(**operator));
            Some(operator.map_or(text.chars().next()?.len_utf8(), |operator| operator.len()))
        }
        _ if prefix.starts_with(|first: char| first.is_ascii_digit()) => {
            Some(number_length(text, word))
        }
        _ => Some(word),
    }
}

fn word_length(text: &str) -> usize {
    text.find(|character: char| !character.is_alphanumeric() && character != '_')
        .unwrap_or(text.len())
}

/// Takes in a fraction and a signed exponent.
fn number_length(text: &str, mut length: usize) -> usize {
    loop {
        let continues = match text.as_bytes()[length..] {
            [b'.', next, ..] => next.is_ascii_digit(),
            [b'+' | b'-', next, ..] => {
                next.is_ascii_digit()
                    && text[..length].ends_with(['e', 'E'])
                    && !text.starts_with("0x")
            }
            _ => false,
        };
        if !continues {
            return length;
        }
        length += 1 + word_length(&text[length + 1..]);
    }
}

fn quoted_length(text: &str) -> Option<usize> {
    let mut bytes = text.bytes().enumerate();
    let (_, quote) = bytes.next()?;
    loop {
        match bytes.next()? {
            (_, b'\\') => drop(bytes.next()),
            (at, byte) if byte == quote => return Some(at + 1),
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::tokenise;

    #[test]
    fn literals_hide_their_brackets_and_commas() {
        let code = r##"(r#"a")"#, b'(' "\")" 'a 1.5e-3..=2 /* ) */ r#in => [é])"##;
        let texts: Vec<_> = tokenise(code)
            .unwrap()
            .iter()
            .map(|token| token.text)
            .collect();
        let expected = [
            r##"r#"a")"#"##,
            ",",
            "b'('",
            r#""\")""#,
            "'a",
            "1.5e-3",
            "..=",
            "2",
            "r#in",
            "=>",
            "[é]",
        ];
        assert_eq!(texts, expected);
    }

    #[test]
    fn an_open_group_is_refused() {
        assert!(tokenise("(a, [b)").is_none());
    }
}
