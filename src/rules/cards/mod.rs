//! Cards: the cases that requirements imply, judged one cell at a time.
//!
//! [`markdown`] reads a file's tables, [`card`] gives them their meaning, and [`sweeps`] sets the
//! judged rows against those that the declarations imply. The commands are built on these three.

pub mod card;
pub mod check;
pub mod claims;
mod declared;
pub mod disposition;
mod edit;
pub mod fill;
mod frames;
pub mod lock;
pub mod lockfiles;
mod markdown;
pub mod problem;
pub mod sweeps;
#[cfg(test)]
mod tests;
mod words;
