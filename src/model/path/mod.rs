//! Whether the whole path from a test's data to one of its checks was followed.
//!
//! Three reasons say that something is *not* on that path: project code, a difference, the real
//! function. That can be said only of a path with no gap in it, and the evaluator does not know
//! what it has missed:
//!
//! ```java
//! Config config = settings::get;     // a lambda, as far as the evaluator can tell
//! assertTrue(config.isValid());      // but `Config` has a default method of this name
//! ```
//!
//! So a [`Path`] goes over the test again, by what is written in it, and gives either the proof
//! [`Followed`] or the first [`LostStep`]. It runs only for a check that is about to be accused.

mod footprint;
mod memo;
mod repetition;
mod sharing;
mod unread;

pub(super) use memo::PathMemo;

use serde::{Deserialize, Serialize};
use strum::IntoStaticStr;

use crate::eval::value::{Form, Site, V, address};
use crate::eval::{Check, Guard, GuardKind, Invocation, Reader, Trace};

use crate::lang::ir::Operator;
use crate::model::checks::Checks;

/// Every step was followed. Only this module can make one.
#[derive(Clone, Copy)]
pub struct Followed(());

#[derive(Clone, Copy)]
pub struct LostStep<'a> {
    pub step: Step,
    pub site: Site<'a>,
}

/// What could not be followed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum Step {
    /// The check runs in a callback, a teardown or a later round, when the project decides.
    Timing,
    /// Project code ran after the data was made, and may share it.
    SharedData,
    /// A helper of another file may be the thing under test.
    SharedHelper,
    /// A call whose target is not known.
    Callee,
    /// A method that one of the project's types has too.
    Method,
    /// A value declared with one of the project's types, whose methods a library may call.
    DeclaredType,
    /// A decorator, attribute or base class of the project.
    Wrapper,
    /// A call of the project that is written, and was not traced.
    UntracedCall,
    Syntax,
    /// Something between two readings may change what is read.
    Between,
    /// Something may give another answer the next time.
    Variation,
}

/// One check of one run of a test.
#[derive(Clone, Copy)]
pub struct Path<'p, 'a> {
    pub test: &'p Checks<'a>,
    pub trace: &'p Trace<'a>,
    pub check: &'p Check<'a>,
}

pub type Outcome<'a, T = Followed> = Result<T, LostStep<'a>>;

impl Step {
    fn at<'a>(self, site: Option<Site<'a>>) -> Outcome<'a, ()> {
        site.map_or(Ok(()), |site| Err(LostStep { step: self, site }))
    }
}

impl<'p, 'a> Path<'p, 'a> {
    fn memo(self) -> &'p PathMemo<'a> {
        self.test.paths.get_or_init(Box::default)
    }

    /// The check sees what was traced, and nothing that happens later.
    pub fn in_order(self) -> Outcome<'a> {
        let is_late = self.check.deferred || self.check.is_in_callback();
        let is_open = self.trace.may_reach_project(self.check);
        Step::Timing.at((is_late && is_open).then_some(self.check.anchor))?;
        Ok(Followed(()))
    }

    /// Nothing but the test's own data and doubles lies behind the check.
    pub fn without_project(self, reader: &mut Reader<'a>) -> Outcome<'a> {
        if self.trace.is_isolated {
            return Ok(Followed(()));
        }
        self.in_order()?;
        if self.trace.may_reach_project(self.check) {
            let repeats = |it: &&Guard| it.kind == GuardKind::Loop && !it.condition.is_own();
            Step::Timing.at(self.check.guards.iter().find(repeats).map(|it| it.site))?;
            let is_here = |site: Site| std::ptr::eq(site.module, reader.file);
            let is_shared = self.trace.runs_shared_logic
                && (is_here(self.check.site) || self.check.claim.any(&mut |it| is_here(it.site)));
            Step::SharedHelper.at(is_shared.then_some(self.check.anchor))?;
            Step::SharedData.at(self.call_that_may_share())?;
        } else {
            Step::Callee.at(self.call_of_unknown_value())?;
        }
        let read = || self.read_of_shared_folder(reader);
        Step::SharedData.at(self.memo().shared_folder.get(address(self.trace), read))?;
        self.account_for_names(reader)?;
        Ok(Followed(()))
    }

    /// A callback's parameter, or what set-up left in a collection: `routes.get("/").handler()`.
    fn call_of_unknown_value(self) -> Option<Site<'a>> {
        let is_unknown = |callee: V<'a>| {
            let owner = callee.receiver().unwrap_or(callee);
            let is_open = |it: V<'a>| match self.trace.reach.around_body {
                Some(_) => it.is_search() || matches!(it.form, Form::Unknown),
                // A parameter stands where its whole function does.
                None => matches!(it.form, Form::Unknown) && it.site.contains(callee.site),
            };
            // What the test's own collection holds does not choose its methods.
            let is_collection = matches!(owner.peeled().form, Form::Op(Operator::Combine, [first, ..]) if matches!(first.peeled().form, Form::List(_)));
            !owner.is_own() && !is_collection && owner.any(&mut { is_open })
        };
        let is_lost = |it: &Invocation<'a>| {
            !it.in_setup
                && matches!(it.call.form, Form::Call { callee, role: None, .. } if is_unknown(callee))
        };
        let find = || self.trace.calls.iter().position(is_lost);
        let first = self.memo().unknown_callee.get(address(self.trace), find)?;
        (first < self.check.calls_before).then(|| self.trace.calls[first].call.site)
    }
}
