//! Places in the user's files, and warnings about them.

/// A stretch of one line. Lines and columns count from 1, columns in code points.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    /// Relative to the current folder, with `/`.
    pub path: String,
    pub line: usize,
    pub column: usize,
    /// One past the end.
    pub end_column: usize,
    /// The whole line; a very long one is cut, so the columns may lie beyond it.
    pub text: String,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Warning {
    pub path: String,
    /// 1 when the warning is about the whole file.
    pub line: usize,
    pub message: String,
    pub kind: WarningKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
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
