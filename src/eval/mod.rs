//! The symbolic evaluator: values, calls and flow. It knows no test framework.
//!
//! Test-side code is entered and evaluated. A call of the implementation is not entered: it stays
//! a symbolic value, which the [`Reader`] can look into later.

mod calls;
mod checks;
mod evaluator;
pub mod fold;
mod framework;
mod implementation;
pub mod names;
mod state;
pub mod store;
mod syntax;
mod types;
pub mod value;

pub use checks::trace::{
    Check, Fate, Guard, GuardKind, Invocation, Skip, Spelling, Subtest, Trace, Wording,
};
pub use evaluator::{Arenas, Evaluator};
pub use framework::Framework;
pub use implementation::follow;
pub use implementation::reader::Reader;
pub use state::{Flow, Phase};
pub use types::declared::Declared;
pub use types::dispatch::STATICS;
