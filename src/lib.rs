//! Finds tests that only mirror the code they test, without running them.
//!
//! The product is the `mirror-audit` command. This library is its inside and has no stable API.

mod advise;
mod audit;
mod cases;
mod catalog;
mod classify;
mod cli;
mod command;
mod comments;
mod config;
mod digest;
mod discover;
mod flag;
#[cfg(fuzzing)]
pub mod fuzzing;
mod gate;
mod git;
mod hook;
mod ids;
mod ir;
mod lang;
mod limits;
mod lower;
mod naming;
mod outcome;
mod output;
mod project;
mod report;
mod review;
mod settings;
mod source;
mod trace;
mod verdict;
mod vocabulary;

pub use command::run;
