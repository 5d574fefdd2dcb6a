//! What every other folder shares: source text, places, files, limits and identifiers.

pub mod cache;
pub mod console;
pub mod escape;
pub mod files;
pub mod folders;
pub mod git;
pub mod ids;
pub mod limits;
pub mod memo;
pub mod naming;
pub mod options;
pub mod place;
pub mod source;
