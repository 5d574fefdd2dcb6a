//! Holds what a test's checks observe against what the functions that it calls compute.
//!
//! ```python
//! def test_invoice_gives_members_a_discount(stay):
//!     bill = invoice(stay, 8, member=True)
//!     assert bill["month"] == 8
//! ```
//!
//! The check observes `month`, which `invoice` is only given, so it is weak (`reasons.rs`). No check
//! observes `discount`, which `invoice` computes (`sight.rs`), and the title names it (`titles.rs`).
//! With a real check of `beds` the test is no mirror, and gets a note instead (`claims.rs`).

mod claims;
mod reasons;
mod sight;
mod sources;
mod state;
pub mod suite;
mod supplied;
pub mod titles;

pub use claims::{PartNames, note_claim};
pub use reasons::{Miss, weaken};

use serde::{Deserialize, Serialize};

use crate::base::naming::plain;
use crate::base::source::Span;
use crate::eval::value::Site;
use crate::model::functions::{Flow, Part};

/// A part that a function computes and no check observes. Making it wrong is a bug to plant.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Unobserved {
    /// The function that the test calls.
    pub function: String,
    /// None for its whole result.
    pub part: Option<String>,
    pub bug: Bug,
    /// The file of `span`, as reports show it. That may lie in a function that is called in turn.
    pub path: String,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Bug {
    /// The expression at `span` gives another value.
    WrongPart,
    /// The write or call at `span` is gone.
    LostEffect,
    /// The parameter at `span` is ignored.
    DroppedArgument,
    /// The expression at `span`, which a collaborator is handed, gives another value.
    WrongRequest,
}

impl Unobserved {
    fn at(function: &str, part: Option<&str>, bug: Bug, site: Site) -> Self {
        Unobserved {
            function: plain(function).unwrap_or("the function").to_owned(),
            part: part.and_then(plain).map(str::to_owned),
            bug,
            path: site.module.source.shown.clone(),
            span: site.span,
        }
    }

    fn of(function: &str, part: &Part) -> Self {
        use crate::model::functions::PartKind::{Command, State};
        let is_effect = matches!(part.kind, State(_) | Command);
        let bug = if is_effect {
            Bug::LostEffect
        } else {
            Bug::WrongPart
        };
        Unobserved::at(function, part.name, bug, part.site)
    }

    /// What to check, given where a right value comes from.
    pub fn repair(&self, source: &str) -> String {
        let function = &self.function;
        match (&self.part, self.bug) {
            (Some(part), Bug::WrongPart) => {
                format!("Compare the `{part}` that `{function}` gives with {source}.")
            }
            (Some(part), Bug::LostEffect) => format!(
                "Start from a state in which `{function}` has work to do, and check `{part}` after the call."
            ),
            (Some(part), Bug::DroppedArgument) => format!(
                "Pass a `{part}` that changes what `{function}` gives, and compare that with {source}."
            ),
            (Some(part), Bug::WrongRequest) => {
                format!("Compare the arguments that `{part}` was called with against {source}.")
            }
            (None, Bug::WrongPart) => {
                format!("Compare the whole result of `{function}` with {source}.")
            }
            (None, _) => format!(
                "Start from a state that `{function}` has to change, and check that it did."
            ),
        }
    }

    /// Ends the sentence "It still passes if ...".
    pub fn fault(&self) -> String {
        let function = &self.function;
        match (&self.part, self.bug) {
            (Some(part), Bug::WrongPart) => format!("`{function}` gets `{part}` wrong"),
            (Some(part), Bug::LostEffect) => format!("`{function}` leaves out `{part}`"),
            (Some(part), Bug::DroppedArgument) => format!("`{function}` ignores `{part}`"),
            (Some(part), Bug::WrongRequest) => {
                format!("`{function}` gives `{part}` a wrong argument")
            }
            (None, Bug::WrongPart | Bug::WrongRequest) => {
                format!("`{function}` gets its result wrong")
            }
            (None, _) => format!("`{function}` changes nothing"),
        }
    }
}

/// The name by which a test calls a function.
fn called<'a>(flow: &Flow<'_, 'a>, call: crate::eval::value::V<'a>) -> &'a str {
    call.name()
        .filter(|it| !it.is_empty())
        .unwrap_or(&flow.callee().function.name)
}
