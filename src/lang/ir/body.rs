//! The body of a function, which may be left unparsed until it is read.

use std::ops::Deref;
use std::sync::LazyLock;

use super::Expr;

type Lower = Box<dyn FnOnce() -> Expr + Send>;

pub enum Body {
    Lowered(Expr),
    Deferred(LazyLock<Expr, Lower>),
}

impl Deref for Body {
    type Target = Expr;

    fn deref(&self) -> &Expr {
        match self {
            Body::Lowered(body) => body,
            Body::Deferred(body) => body,
        }
    }
}
