//! Where the evaluator hands over to whatever knows test frameworks.

use super::Evaluator;
use super::value::{Argument, Frame, Site, V};
use crate::lang::ir::{Call, Expr};
use crate::lang::vocabulary::{Role, Word};

/// Gives doubles, expectations and test declarers their behaviour. None means "not mine".
pub trait Framework<'a> {
    /// A call of a function that the configuration names.
    fn configured_call(
        &self,
        ev: &mut Evaluator<'a>,
        call: &'a Call,
        frame: &'a Frame<'a>,
        site: Site<'a>,
    ) -> Option<V<'a>>;

    /// A call of a word of the vocabulary.
    fn apply(
        &self,
        ev: &mut Evaluator<'a>,
        word: &Word,
        callee: V<'a>,
        receiver: Option<V<'a>>,
        arguments: &[Argument<'a>],
        site: Site<'a>,
    ) -> Option<V<'a>>;

    /// A call that may replace a member or module, named as seen from `frame`.
    fn replace(
        &self,
        ev: &mut Evaluator<'a>,
        role: Role,
        arguments: &[Argument<'a>],
        frame: &'a Frame<'a>,
        site: Site<'a>,
    ) -> Option<V<'a>>;

    fn member(&self, ev: &mut Evaluator<'a>, owner: V<'a>, name: &'a str, site: Site<'a>) -> V<'a>;

    fn call(
        &self,
        ev: &mut Evaluator<'a>,
        callee: V<'a>,
        arguments: &[Argument<'a>],
        site: Site<'a>,
    ) -> V<'a>;

    /// Setting a member counts as calling it with the value.
    fn call_method(
        &self,
        ev: &mut Evaluator<'a>,
        receiver: V<'a>,
        name: &'a str,
        arguments: &[Argument<'a>],
        site: Site<'a>,
    ) -> Option<V<'a>>;

    /// The block of this context has ended.
    fn leave(&self, ev: &mut Evaluator<'a>, context: V<'a>);

    /// A statement has thrown its value away.
    fn discard(&self, ev: &mut Evaluator<'a>, expr: &'a Expr, value: V<'a>, site: Site<'a>);
}
