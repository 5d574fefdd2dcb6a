//! Evaluates the intermediate form: expressions, control flow, assignments and patterns.

mod bind;
mod expressions;
mod flow;
mod handlers;
mod loops;
mod patterns;
mod variants;
