//! The cases that a function's code implies, and whether the tests meet them.

mod covering;
