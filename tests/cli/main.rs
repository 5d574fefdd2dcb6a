//! Runs the real binary on temporary projects and git repositories.

mod baseline;
mod cases;
mod config;
mod discovery;
mod hook;
mod output;
mod project;
mod released;
mod since;
#[cfg(unix)]
mod untrusted;
mod usage;
