//! Finds tests that only mirror the code they test, without running them.
//!
//! The product is the `mirror-audit` command. This library is its inside and has no stable API.

mod app;
mod base;
mod eval;
mod execute;
mod gate;
mod lang;
mod model;
mod project;
mod report;
mod rules;
mod runners;

#[cfg(fuzzing)]
pub use app::fuzzing;
pub use app::run;
