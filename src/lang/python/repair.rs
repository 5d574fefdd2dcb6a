//! Python that the grammar would misread, reject, crawl on or not survive.

use std::sync::LazyLock;

use regex::Regex;

use crate::base::limits::{self, Limit};
use crate::base::source::Span;
use crate::lang::overwrite_near;

/// Comment lines in a row that are left apart.
const SHORT_COMMENT: usize = 32;

/// Without parsing, a line in a string or in brackets cannot be told from one that closes blocks.
/// So this takes the longest series of ever deeper lines, which no stack of blocks can outgrow.
pub fn check_indentation(text: &str) -> Result<(), Limit> {
    let mut series: Vec<u16> = Vec::new();
    let mut width: u16 = 0;
    for line in text.lines() {
        let code = line.trim_start_matches([' ', '\t', '\x0c']);
        // As the grammar's scanner counts.
        for byte in line[..line.len() - code.len()].bytes() {
            width = match byte {
                b' ' => width.wrapping_add(1),
                b'\t' => width.wrapping_add(8),
                _ => 0,
            };
        }
        if code == "\\" {
            continue;
        }
        let place = series.partition_point(|&level| level < width);
        match series.get_mut(place) {
            Some(level) => *level = width,
            None => series.push(width),
        }
        width = 0;
    }
    match series.len() > limits::INDENTATION {
        true => Err(Limit::Indentation),
        false => Ok(()),
    }
}

/// `type(m).x = 1` would be read as a type alias. At each comment line the scanner reads all
/// those that follow, so a long run of them is joined into one line.
pub fn line_by_line(text: &str) -> String {
    let mut repaired = String::with_capacity(text.len());
    let (mut comment_lines, mut comment_end) = (0, 0);
    for line in text.split_inclusive('\n') {
        let code = line.trim_ascii_start();
        if code.starts_with('#') {
            comment_lines += 1;
            if comment_lines > SHORT_COMMENT {
                let gap = repaired.len() - comment_end;
                repaired.replace_range(comment_end.., &" ".repeat(gap));
            }
            comment_end = repaired.len() + line.trim_end_matches('\n').len();
        } else if !code.is_empty() {
            comment_lines = 0;
        }
        match code.starts_with("type(") && code.contains('=') {
            true => repaired.push_str(&line.replacen("type(", "typ_(", 1)),
            false => repaired.push_str(line),
        }
    }
    repaired
}

/// Outside a list or a call, the grammar takes only a name after a star: not `for a in *[1], *[2]`.
/// With a plus in its place the items are unknown.
pub fn mend(text: &str, errors: &[Span]) -> String {
    static STAR: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?:[=,\[]|\b(?:in|return|yield))\s*(\*)(?:[\[({"'~-]|await\b)"#)
            .expect("is valid")
    });
    let mended = overwrite_near(text, errors, &STAR, "+");
    without_type_parameters(&mended).unwrap_or(mended)
}

/// The grammar knows no defaults in `def f[T = int]`, and no verdict depends on type parameters.
fn without_type_parameters(text: &str) -> Option<String> {
    static GENERIC: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?m)^[ \t]*(async def|def|class|type) \w+\[").expect("is valid")
    });
    let mut mended = text.to_owned();
    let mut done = 0;
    while let Some(found) = GENERIC.find_at(text, done) {
        let start = found.end() - 1;
        let mut open = 0;
        let closes = |byte| {
            open += i32::from(byte == b'[') - i32::from(byte == b']');
            open == 0
        };
        done = start + text[start..].bytes().position(closes)? + 1;
        mended.replace_range(start..done, &" ".repeat(done - start));
    }
    (done > 0).then_some(mended)
}
