//! The symbolic evaluator: values, calls and flow. It knows no test framework.
//!
//! Test-side code is entered and evaluated. A call of the implementation is not entered: it stays
//! a symbolic value, which the [`Reader`] can look into later.

mod accessors;
mod answers;
mod bind;
mod call;
mod callees;
mod checks;
mod claim;
mod class_scope;
mod classes;
mod constants;
mod declared;
mod defaults;
mod dispatch;
mod dropped;
mod enter;
mod escape;
mod evaluator;
mod expressions;
mod extensions;
mod flow;
pub mod fold;
pub mod follow;
mod framework;
mod globs;
mod library;
mod macros;
mod members;
mod methods;
mod modules;
pub mod names;
mod objects;
mod overloads;
mod packages;
mod patterns;
mod promises;
mod reach;
mod reader;
mod results;
mod state;
pub mod store;
mod structs;
mod summaries;
mod trace;
pub mod value;
mod variants;

pub use dispatch::STATICS;
pub use evaluator::{Arenas, Evaluator};
pub use framework::Framework;
pub use reader::Reader;
pub use state::{Flow, Phase};
pub use trace::{Check, Fate, Guard, GuardKind, Invocation, Skip, Subtest, Trace, Wording};
