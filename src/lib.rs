//! Finds tests that only mirror the code they test, without running them.
//!
//! The product is the `mirror-audit` command. This library is its inside and has no stable API.

mod audit;
mod cases;
mod catalog;
mod cli;
mod command;
mod config;
mod discover;
mod gate;
mod git;
mod hook;
mod ids;
mod limits;
mod outcome;
mod output;
mod report;
mod settings;
mod source;
mod verdict;

pub use command::run;
