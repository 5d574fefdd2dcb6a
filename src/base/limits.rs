//! Limits that keep any input cheap. Each lies well above anything seen in real code.

use std::fmt;

pub const FILE_BYTES: usize = 4 << 20;
/// Depth of the syntax tree.
pub const NESTING: usize = 2_000;
/// Levels of Python indentation; the grammar's scanner aborts the process at 511.
pub const INDENTATION: usize = 200;
/// Syntax nodes of one import statement; nested groups take quadratic time to match.
pub const IMPORT_NODES: usize = 20_000;
/// Opening brackets in a JSON manifest, whose parser recurses without a bound of its own.
pub const MANIFEST_BRACKETS: usize = 10_000;
/// Code that macros make for one file.
pub const EXPANSION_BYTES: usize = 4 << 20;
/// Helpers and macros entered within one another.
pub const HELPER_DEPTH: usize = 24;
/// Expressions evaluated for one test.
pub const STEPS_PER_TEST: u32 = 200_000;
/// Expressions from which a helper that another helper calls is summarised, not entered.
pub const SUMMARISED_STEPS: u32 = 300;
/// Rows of one table that are read one by one.
pub const TABLE_ROWS: usize = 64;
/// Characters of a source line that a report quotes.
pub const QUOTED_CHARS: usize = 400;
/// Lines of one check that a report quotes.
pub const QUOTED_LINES: usize = 60;
/// Stack of a worker thread, enough for the deepest tree that is accepted.
pub const STACK_BYTES: usize = 256 << 20;
/// A backstop for text on which a grammar crawls.
pub const PARSE_SECONDS: u64 = 10;
/// Expressions evaluated within one another, helpers included.
pub const EVALUATION_DEPTH: usize = 4_000;
/// Memory for tracing the tests of one file.
pub const TRACE_BYTES: usize = 512 << 20;
/// Parts of one symbolic value; a larger one is unknown.
pub const VALUE_NODES: u32 = 20_000;
/// Levels of one symbolic value; a deeper one is unknown.
pub const VALUE_DEPTH: u8 = 100;
/// One message from an editor.
pub const MESSAGE_BYTES: u64 = 256 << 20;
/// All that the cache's folder holds.
pub const CACHE_BYTES: u64 = 256 << 20;
pub const CACHE_FILES: usize = 500;
/// Results kept for one file: both sides of a change, and the edit before.
pub const CACHED_VERSIONS: usize = 3;

/// A limit that the user is told of when it is passed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Limit {
    FileSize,
    Nesting,
    Indentation,
    Import,
    ParseTime,
    HelperDepth,
    Steps,
    TraceMemory,
    Expansion,
}

impl fmt::Display for Limit {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let (subject, amount, unit) = match self {
            Limit::FileSize => ("its size", FILE_BYTES >> 20, "MiB"),
            Limit::Nesting => ("its nesting", NESTING, "levels"),
            Limit::Indentation => ("its indentation", INDENTATION, "levels"),
            Limit::Import => ("one of its imports", IMPORT_NODES, "syntax nodes"),
            Limit::ParseTime => ("parsing it", PARSE_SECONDS as usize, "seconds"),
            Limit::HelperDepth => ("the depth of its helpers", HELPER_DEPTH, "calls"),
            Limit::Steps => ("tracing it", STEPS_PER_TEST as usize, "steps"),
            Limit::TraceMemory => ("tracing its file", TRACE_BYTES >> 20, "MiB"),
            Limit::Expansion => ("what its macros make", EXPANSION_BYTES >> 20, "MiB"),
        };
        write!(formatter, "{subject} passes the limit of {amount} {unit}")
    }
}
