//! The symbolic evaluator: values, calls and flow. It knows no test framework.
//!
//! Test-side code is entered and evaluated. A call of the implementation is not entered: it stays
//! a symbolic value, which the [`Reader`] can look into later.
//!
//! ```python
//! def cart_of(*prices):                  # test-side, so it is entered
//!     return Cart(list(prices))          # the implementation: Call(Cart, [[2, 3]])
//!
//! def test_total():
//!     assert cart_of(2, 3).total() == 5  # Claim(Equal, [Call(Member(Call(Cart), total)), 5])
//! ```
//!
//! The [`Trace`] of that test holds the two calls and the one check.
//!
//! | Folder | Answers |
//! |---|---|
//! | `syntax` | what an expression or statement does |
//! | `names` | what a name stands for |
//! | `types` | which type a value has, and what its members are |
//! | `calls` | whether a call is entered, known from the vocabulary, or code under test |
//! | `checks` | what can make the test fail |
//! | `fold` | what a value comes to, where that is certain |
//! | `implementation` | what the code under test holds or gives, once the tests are traced |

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
pub use types::declared::ScopedType;
pub use types::dispatch::STATICS;
