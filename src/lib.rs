//! Finds tests that only mirror the code they test, without running them.
//!
//! The product is the `mirror-audit` command. This library is its inside and has no stable API.

mod audit;
mod cases;
mod catalog;
mod ids;
mod limits;
mod outcome;
mod report;
mod source;
mod verdict;
