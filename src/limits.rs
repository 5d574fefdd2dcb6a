//! Limits that keep any input cheap. Each lies well above anything seen in real code.

pub const FILE_BYTES: usize = 4 << 20;
/// Depth of the syntax tree.
pub const NESTING: usize = 2_000;
/// Levels of Python indentation; the grammar's scanner aborts the process at 511.
pub const INDENTATION: usize = 200;
/// Helpers and macros entered within one another.
pub const HELPER_DEPTH: usize = 24;
/// Expressions evaluated for one test.
pub const STEPS_PER_TEST: u32 = 200_000;
/// Rows of one table that are read one by one.
pub const TABLE_ROWS: usize = 64;
/// Characters of a source line that a report quotes.
pub const QUOTED_CHARS: usize = 400;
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
