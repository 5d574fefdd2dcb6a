//! What the rules put their questions to, each worked out once from the traces and the code.

pub mod checks;
mod conventions;

pub mod functions;
pub mod graph;
pub mod path;
