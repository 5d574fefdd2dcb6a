//! Source text: how it is decoded, and positions in it.

use std::borrow::Cow;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::OnceLock;

use bstr::ByteSlice;
use serde::{Deserialize, Serialize};

use crate::base::limits;
use crate::base::place::Place;

/// Private-use characters that stand for bytes which are not UTF-8.
const STRAYS: Range<u32> = 0x10_a000..0x10_e000;
/// A minified file is one line, so its columns are counted in blocks of this many bytes.
const BLOCK: usize = 1024;

/// Text as people save it (BOM, UTF-16, stray bytes, any line ending) with `\n` line endings.
///
/// A Latin-1 `é` and `è` must not read as equal, so each becomes a character of its own, which
/// [`legible`] turns into U+FFFD wherever text is shown or stored.
pub fn decode(bytes: &[u8]) -> String {
    let (mut text, encoding, has_strays) = encoding_rs::UTF_8.decode(bytes);
    if has_strays && encoding == encoding_rs::UTF_8 {
        let chunks = bytes
            .strip_prefix("\u{feff}".as_bytes())
            .unwrap_or(bytes)
            .utf8_chunks();
        let stray = |bytes: &[u8]| {
            let number = bytes.iter().fold(0, |sum, &it| sum * 61 + u32::from(it));
            char::from_u32(STRAYS.start + number % STRAYS.len() as u32).filter(|_| number > 0)
        };
        text = chunks
            .flat_map(|it| it.valid().chars().chain(stray(it.invalid())))
            .collect();
    }
    if text.contains('\r') {
        text.replace("\r\n", "\n").replace('\r', "\n")
    } else {
        text.into_owned()
    }
}

/// As git tells it, by a zero byte near the start. UTF-16 has those too.
pub fn is_binary(bytes: &[u8]) -> bool {
    bytes[..bytes.len().min(8000)].contains(&0) && encoding_rs::Encoding::for_bom(bytes).is_none()
}

/// Decoded text with U+FFFD for each run of stray bytes.
pub fn legible(text: &str) -> Cow<'_, str> {
    let is_stray = |it: char| STRAYS.contains(&u32::from(it));
    match text.is_ascii() {
        true => text.into(),
        false => text.replace(is_stray, "\u{fffd}").into(),
    }
}

/// A range of bytes in a decoded source.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize,
)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn contains(self, inner: Span) -> bool {
        self.start <= inner.start && inner.end <= self.end
    }
}

pub struct Source {
    pub path: PathBuf,
    /// The path as reports show it.
    pub shown: String,
    pub text: String,
    line_starts: Vec<u32>,
    /// How many characters come before each block.
    block_starts: OnceLock<Box<[usize]>>,
}

impl Source {
    pub fn new(path: PathBuf, shown: String, text: String) -> Self {
        let breaks = text.as_bytes().find_iter("\n").map(|at| at as u32 + 1);
        let line_starts = std::iter::once(0).chain(breaks).collect();
        Source {
            path,
            shown,
            text,
            line_starts,
            block_starts: OnceLock::new(),
        }
    }

    pub fn slice(&self, span: Span) -> &str {
        self.text
            .get(span.start as usize..span.end as usize)
            .unwrap_or("")
    }

    /// The line, counted from 1, that holds this byte.
    pub fn line(&self, offset: u32) -> usize {
        self.line_starts.partition_point(|&start| start <= offset)
    }

    /// The bytes of a line, without its line break.
    pub fn line_span(&self, line: usize) -> Span {
        let length = self.text.len() as u32;
        let start = self.line_starts.get(line.saturating_sub(1));
        let end = self.line_starts.get(line).map(|next| next - 1);
        Span {
            start: start.copied().unwrap_or(length),
            end: end.unwrap_or(length),
        }
    }

    /// The first line that passes `test`, ready for a report.
    pub fn find_line(&self, test: impl FnMut(&str) -> bool) -> Option<Place> {
        let line = self.text.lines().position(test)? + 1;
        Some(self.place(self.line_span(line)))
    }

    pub fn first_line(&self) -> Place {
        self.place(self.line_span(1))
    }

    fn characters_in(&self, span: Span) -> usize {
        let text = self.slice(span);
        if text.len() < BLOCK {
            return text.chars().count();
        }
        let bytes = self.text.as_bytes();
        let count = |bytes: &[u8]| bytes.iter().filter(|&&it| it & 0xc0 != 0x80).count();
        let starts = self.block_starts.get_or_init(|| {
            let ends = bytes.chunks(BLOCK).scan(0, |sum, block| {
                *sum += count(block);
                Some(*sum)
            });
            std::iter::once(0).chain(ends).collect()
        });
        let before = |at: usize| starts[at / BLOCK] + count(&bytes[at - at % BLOCK..at]);
        before(span.end as usize) - before(span.start as usize)
    }

    /// The first line of a span, ready for a report.
    pub fn place(&self, span: Span) -> Place {
        let line = self.line(span.start);
        let whole = self.line_span(line);
        let before = Span {
            end: span.start,
            ..whole
        };
        let column = self.characters_in(before) + 1;
        let marked = Span {
            end: span.end.min(whole.end),
            ..span
        };
        Place {
            path: self.shown.clone(),
            line,
            column,
            end_column: column + self.slice(marked).trim_end().chars().count().max(1),
            text: quoted(self.slice(whole)),
            rest: Vec::new(),
        }
    }

    /// Every line of a span, ready for a report.
    pub fn whole_place(&self, span: Span) -> Place {
        let lines = self.slice(span).trim_end().lines();
        Place {
            rest: lines
                .take(limits::QUOTED_LINES)
                .skip(1)
                .map(quoted)
                .collect(),
            ..self.place(span)
        }
    }
}

/// As much of a line as a report quotes.
pub fn quoted(line: &str) -> String {
    let line = line.trim_end();
    let end = line.char_indices().nth(limits::QUOTED_CHARS);
    legible(&line[..end.map_or(line.len(), |it| it.0)]).into_owned()
}

#[cfg(test)]
mod tests {
    use super::{Source, Span};

    #[test]
    fn a_column_far_along_a_line_counts_characters() {
        let text = format!("é\n{}x", "aé€".repeat(1000));
        let place = Source::new("a.js".into(), String::new(), text).place(Span {
            start: 6003,
            end: 6004,
        });
        assert_eq!(
            (place.line, place.column, place.end_column),
            (2, 3001, 3002)
        );
    }
}
