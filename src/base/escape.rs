//! Keeps users' text (names, paths, source) from acting on whatever shows a report.

use anyhow::Result;
use serde::Serialize;

/// One line that is safe for a terminal or a CI log. Line breaks are spelled out too, so pass
/// only the user's part of a longer message.
pub fn plain(text: &str) -> String {
    let safe = inline(text);
    // A runner takes `::` as a command only at the start of a line.
    if safe.trim_start().starts_with("::") {
        safe.replacen("::", "\\::", 1)
    } else {
        safe
    }
}

/// As [`plain`], for text that never begins a line.
pub fn inline(text: &str) -> String {
    rewrite(text, "\\[", |character| match character {
        '\t' => Some(" ".to_owned()),
        _ => is_active(character).then(|| character.escape_default().to_string()),
    })
}

/// A line of source with every character in its column, so that a marked stretch still fits.
pub fn source(text: &str) -> String {
    const HIDDEN: &str = "\u{fffd}";
    rewrite(text, HIDDEN, |character| {
        (character != '\t' && is_active(character)).then(|| HIDDEN.to_owned())
    })
}

/// Markdown that shows as the text itself, with no markup, link or mention.
pub fn markdown(text: &str) -> String {
    let mut safe = String::new();
    for character in inline(text).chars() {
        match character {
            // A backslash does not stop a mention, but a word joiner does.
            '@' => safe += "@&#8288;",
            _ if "\\`*_[]<>&|~#$:".contains(character) => safe.extend(['\\', character]),
            _ => safe.push(character),
        }
    }
    safe.replace("www.", "www\\.")
}

/// A Markdown code span; not for a table cell, where `|` would end it.
pub fn markdown_code(text: &str) -> String {
    let fence = fence(text, 1);
    let pad = if fence.len() > 1 || text.is_empty() {
        " "
    } else {
        ""
    };
    format!("{fence}{pad}{}{pad}{fence}", inline(text))
}

/// A run of backticks, at least `shortest` long, that nothing in `text` can close.
pub fn fence(text: &str, shortest: usize) -> String {
    let longest = text.split(|other| other != '`').map(str::len).max();
    "`".repeat(shortest.max(longest.unwrap_or(0) + 1))
}

/// Indented JSON that is safe in a log and still parses to exactly `value`.
pub fn json(value: &impl Serialize) -> Result<String> {
    let text = serde_json::to_string_pretty(value)? + "\n";
    Ok(rewrite(&text, "\\u005b", |character| {
        (character != '\n' && is_active(character))
            .then(|| format!("\\u{:04x}", u32::from(character)))
    }))
}

/// Controls, line separators, marks that reorder text, and the two code points that XML forbids.
fn is_active(character: char) -> bool {
    character.is_control()
        || matches!(
            character,
            '\u{61c}'
                | '\u{200e}'
                | '\u{200f}'
                | '\u{2028}'..='\u{202e}'
                | '\u{2066}'..='\u{2069}'
                | '\u{fffe}'
                | '\u{ffff}'
        )
}

/// Applies `replacement`, and writes `bracket` for the `[` of `##[`, `##vso[` and their like,
/// which CI runners obey anywhere in a line.
fn rewrite(text: &str, bracket: &str, replacement: impl Fn(char) -> Option<String>) -> String {
    let mut safe = String::with_capacity(text.len());
    for character in text.chars() {
        let opens_command = character == '['
            && safe
                .trim_end_matches(|letter: char| letter.is_ascii_alphabetic())
                .ends_with("##");
        match replacement(character) {
            _ if opens_command => safe += bracket,
            Some(spelled) => safe += &spelled,
            None => safe.push(character),
        }
    }
    safe
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn plain_spells_out_only_what_acts() {
        assert_eq!(plain("Cart::größe[0] 漢"), "Cart::größe[0] 漢");
        assert_eq!(plain(" ::error::x"), r" \::error::x");
        let spelled = r"a\n\u{0}\u{1b}[1m\u{202e}##\[group]";
        assert_eq!(plain("a\n\0\x1b[1m\u{202e}##[group]"), spelled);
    }

    #[test]
    fn markdown_escapes_markup_links_and_mentions() {
        let escaped = r"\<b\>\_a\_ \[x\](http\://y) @&#8288;team \#1";
        assert_eq!(markdown("<b>_a_ [x](http://y) @team #1"), escaped);
        assert_eq!(markdown_code("a"), "`a`");
        assert_eq!(markdown_code("`a`` b"), "``` `a`` b ```");
    }
}
