//! What a function gives, raises and writes.
//!
//! ```python
//! def invoice(stay, month, member=False):
//!     beds = bed_cents(stay.nights, month)
//!     return {"month": month, "beds": beds, "discount": beds // 10 if member else 0, "status": "open"}
//! ```
//!
//! Its [`Summary`] is a graph of data flow, made from its syntax alone. A [`Flow`] follows that
//! graph into `bed_cents`, and names the [`Part`]s of the result:
//!
//! | part | origin | inputs |
//! |---|---|---|
//! | `month` | given | `month` |
//! | `beds` | computed | `stay`, `month` |
//! | `discount` | computed | `stay`, `month`, `member` |
//! | `status` | fixed | |
//!
//! Code that cannot be followed computes all that it gives, from all that it is given.

mod answers;
mod builder;
mod calls;
mod control;
mod effects;
mod exits;
mod flow;
mod lengths;
mod memo;
mod parts;
mod searches;
mod shapes;
mod special_cases;
mod summary;
mod variation;

pub use exits::nudged;
pub use flow::{Flow, Inputs, Options};
pub use lengths::Length;
pub use memo::FlowMemo;
pub use parts::{Origin, Part, PartKind};
pub use searches::Sought;
pub use special_cases::{AnswerPath, Literal, Pin, names_in};
pub use summary::{Boundary, Code, Comparison, Exit, Summary, Term};

use std::ops::Index;
use std::path::Path;

use rustc_hash::FxHashMap;

use super::graph::locate::{Located, locate};
use crate::base::source::Span;
use crate::eval::Reader;
use crate::eval::value::{Form, Frame, V, address};
use crate::lang::ir::{Expr, Function};
use crate::model::graph;

/// A function, with the scope in which its names are looked up.
#[derive(Clone, Copy)]
pub struct Callee<'a> {
    pub function: &'a Function,
    pub frame: &'a Frame<'a>,
    pub class: Option<V<'a>>,
}

impl<'a> Callee<'a> {
    /// The function that a value stands for.
    pub fn of(reader: &mut Reader<'a>, callee: V<'a>) -> Option<Self> {
        match reader.function_of(callee)?.form {
            Form::Closure {
                function,
                frame,
                class,
                ..
            } => Some(Callee {
                function,
                frame,
                class,
            }),
            _ => None,
        }
    }

    /// The function that has this span.
    pub fn at(reader: &mut Reader<'a>, file: &Path, span: Span) -> Option<Self> {
        let found = locate(reader, file, span)?;
        Callee::located(reader, found)
    }

    pub fn located(reader: &mut Reader<'a>, found: Located<'a>) -> Option<Self> {
        let (function, Located { frame, class, .. }) = (found.function()?, found);

        let frame = class.map_or(frame, |class| reader.member_scope(class, frame));
        Some(Callee {
            function,
            frame,
            class,
        })
    }

    pub fn id(self) -> graph::Id {
        graph::Id::at(self.frame.site(self.function.span))
    }

    /// Worked out once a run. It rests on no file but the function's own.
    pub fn summary(self) -> &'a Summary {
        let (module, key) = (self.frame.module, address(self.function));
        let kept = module.summaries.get(&key).unwrap_or_else(|| {
            let summary = builder::summarise(self.function, module);
            module.summaries.insert(key, Box::new(summary))
        });
        kept.downcast_ref().expect("only summaries are kept there")
    }

    /// The expressions that the summary refers to.
    pub fn syntax(self) -> Syntax<'a> {
        let mut all = FxHashMap::default();
        let mut add = |part| all.insert(address(part), part).is_none();
        for parameter in &self.function.parameters {
            let parts = [&parameter.pattern].into_iter().chain(&parameter.default);
            parts.for_each(|it| it.walk(&mut add));
        }
        self.function.body.walk(&mut add);
        Syntax(all)
    }
}

pub struct Syntax<'a>(FxHashMap<usize, &'a Expr>);

impl<'a> Index<Code> for Syntax<'a> {
    type Output = &'a Expr;

    fn index(&self, code: Code) -> &&'a Expr {
        &self.0[&code.address]
    }
}
