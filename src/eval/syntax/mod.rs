//! Evaluates the intermediate form: expressions, control flow, assignments and patterns.

mod bind;
mod expressions;
mod flow;
mod patterns;
mod variants;
