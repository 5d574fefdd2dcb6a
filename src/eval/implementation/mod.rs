//! Reads the code under test, which a trace only names.

mod accessors;
mod callees;
mod constants;
pub mod follow;
pub mod reader;
