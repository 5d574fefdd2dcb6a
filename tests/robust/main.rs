//! Runs the real binary on files that are oddly saved, broken, extreme or mangled.

mod doubt;
mod limits;
mod project;
mod properties;
mod renaming;
mod saved;
mod syntax;
