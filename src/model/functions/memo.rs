//! Keeps an answer about a function for all the tests of a file that call it.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use super::flow::{Flow, Scope};
use crate::eval::value::address;

/// The function, its class, the parameter that holds its object, and whether it makes that object.
type Key = (usize, Option<usize>, Option<usize>, bool);

/// The answers to one question.
#[derive(Default)]
pub struct FlowMemo<T>(RefCell<FxHashMap<Key, T>>);

impl<T: Copy> FlowMemo<T> {
    /// The flow must be new, since its limits make an answer depend on what it was asked before.
    pub fn get<'r, 'a>(&self, flow: &mut Flow<'r, 'a>, ask: fn(&mut Flow<'r, 'a>) -> T) -> T {
        let Scope {
            callee,
            receiver,
            is_constructor,
            ..
        } = flow.scopes[0];
        let class = callee.class.map(|it| it.identity());
        let key = (address(callee.function), class, receiver, is_constructor);
        if let Some(&known) = self.0.borrow().get(&key) {
            return known;
        }
        let answer = ask(flow);
        if !flow.reader.is_exhausted() {
            self.0.borrow_mut().insert(key, answer);
        }
        answer
    }
}
