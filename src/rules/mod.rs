//! The rules: each goes from the traces of tests to findings.

mod advisories;
pub mod audit;
pub mod bugs;
pub mod cards;
pub mod cases;
pub mod changes;
mod flags;
pub mod functions;
mod kinds;
pub mod observed;
mod review;
pub mod verdict;
