//! Places in the user's files, and warnings about them.

use serde::{Deserialize, Serialize};

/// A stretch of code. Lines and columns count from 1, columns in code points.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Place {
    /// Relative to the current folder, with `/`.
    pub path: String,
    pub line: usize,
    pub column: usize,
    /// One past the end, on its first line.
    pub end_column: usize,
    /// The whole first line; a very long one is cut, so the columns may lie beyond it.
    pub text: String,
    /// Its further lines, the last up to where the stretch ends.
    pub rest: Vec<String>,
}

impl Place {
    /// `path:line`, as editors and terminals link it.
    pub fn position(&self) -> String {
        format!("{}:{}", self.path, self.line)
    }

    pub fn lines(&self) -> impl Iterator<Item = &str> {
        std::iter::once(&self.text)
            .chain(&self.rest)
            .map(String::as_str)
    }

    pub fn last_line(&self) -> usize {
        self.line + self.rest.len()
    }
}

/// Serialised as it stands in the JSON reports.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Warning {
    pub path: String,
    /// 1 when the warning is about the whole file.
    pub line: usize,
    pub message: String,
    pub kind: WarningKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum WarningKind {
    /// A whole file or folder was not read.
    Refused,
    /// Part of a file does not parse.
    Unparsed,
    /// A limit kept part of a file from being followed.
    Limit,
    /// A `mirror-audit:` comment lacks its reason or stands on no test.
    Comment,
}
