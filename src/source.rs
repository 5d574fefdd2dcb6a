//! Source text: where it is read from, how it is decoded, and positions in it.

use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};

use crate::limits;
use crate::verdict::Place;

/// Where sources come from, so that a git revision or an in-memory tree can replace the disk.
/// Every path is absolute.
pub trait Files: Sync {
    /// Reads at most one byte more than [`limits::FILE_BYTES`].
    fn read(&self, path: &Path) -> io::Result<Vec<u8>>;
    fn is_file(&self, path: &Path) -> bool;
    fn is_dir(&self, path: &Path) -> bool;
    /// The entries of a folder, sorted; none if it cannot be read.
    fn list(&self, folder: &Path) -> Vec<PathBuf>;
}

pub struct Disk;

impl Files for Disk {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        // Opening a FIFO would block for ever.
        if !std::fs::metadata(path)?.is_file() {
            return Err(io::Error::other("not a regular file"));
        }
        let mut bytes = Vec::new();
        std::fs::File::open(path)?
            .take(limits::FILE_BYTES as u64 + 1)
            .read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    fn is_file(&self, path: &Path) -> bool {
        path.is_file()
    }

    fn is_dir(&self, path: &Path) -> bool {
        path.is_dir()
    }

    fn list(&self, folder: &Path) -> Vec<PathBuf> {
        walkdir::WalkDir::new(folder)
            .min_depth(1)
            .max_depth(1)
            .sort_by_file_name()
            .into_iter()
            .filter_map(|entry| Some(entry.ok()?.into_path()))
            .collect()
    }
}

/// Text as people save it (BOM, UTF-16, stray bytes, any line ending) with `\n` line endings.
pub fn decode(bytes: &[u8]) -> String {
    let (text, _, _) = encoding_rs::UTF_8.decode(bytes);
    if text.contains('\r') {
        text.replace("\r\n", "\n").replace('\r', "\n")
    } else {
        text.into_owned()
    }
}

/// Removes `.` and `..` without touching the disk.
pub fn normalise(path: &Path) -> PathBuf {
    let mut clean = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir => {
                clean.pop();
            }
            other => clean.push(other),
        }
    }
    clean
}

/// An absolute `path` as reports show it: relative to `base`, with `/`.
pub fn display_path(path: &Path, base: &Path) -> String {
    let shared = path
        .components()
        .zip(base.components())
        .take_while(|(left, right)| left == right)
        .count();
    let up = base.components().skip(shared).map(|_| "..".into());
    let down = path
        .components()
        .skip(shared)
        .map(|part| part.as_os_str().to_string_lossy());
    let parts: Vec<_> = up.chain(down).collect();
    if parts.is_empty() {
        ".".to_owned()
    } else {
        parts.join("/")
    }
}

/// A range of bytes in a decoded source.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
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
}

impl Source {
    pub fn new(path: PathBuf, shown: String, text: String) -> Self {
        let breaks = text.match_indices('\n').map(|(at, _)| at as u32 + 1);
        let line_starts = std::iter::once(0).chain(breaks).collect();
        Source {
            path,
            shown,
            text,
            line_starts,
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

    /// The first line of a span, ready for a report.
    pub fn place(&self, span: Span) -> Place {
        let line = self.line(span.start);
        let whole = self.line_span(line);
        let before = Span {
            end: span.start,
            ..whole
        };
        let column = self.slice(before).chars().count() + 1;
        let marked = Span {
            end: span.end.min(whole.end),
            ..span
        };
        Place {
            path: self.shown.clone(),
            line,
            column,
            end_column: column + self.slice(marked).trim_end().chars().count().max(1),
            text: self
                .slice(whole)
                .chars()
                .take(limits::QUOTED_CHARS)
                .collect(),
        }
    }
}
