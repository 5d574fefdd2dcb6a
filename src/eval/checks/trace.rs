//! What one run of a test does: its checks and its calls.

use std::rc::Rc;

use crate::eval::calls::reach::Reach;
use crate::eval::value::{Argument, Site, V};

/// What one run of a test does. A table gives a run for each row.
#[derive(Default)]
pub struct Trace<'a> {
    pub checks: Vec<Check<'a>>,
    /// Every call that may have run project code, in order.
    pub calls: Vec<Invocation<'a>>,
    /// Where to look first for a call made after set-up, which can make thousands.
    pub first_body_call: usize,
    pub reach: Reach,
    /// No name in its file leads to the project, so no step that is lost can either.
    pub is_isolated: bool,
    pub skipped: bool,
    /// Its inputs are generated.
    pub generated: bool,
    /// A collaborator was made to fail.
    pub arranged_failure: bool,
    /// It defines types, which the compiler checks against the project's macros and traits.
    pub declares_types: bool,
    /// It calls logic that another file defines among the tests, and may be the test of that.
    pub runs_shared_logic: bool,
    /// Some rows of a table, or some steps, were not read.
    pub incomplete: bool,
    /// The doubles that the test called itself.
    pub called_doubles: Vec<V<'a>>,
    /// Each double that answers whatever it is asked, with that answer.
    pub stubs: Vec<(V<'a>, V<'a>)>,
    /// The getters of the implementation that were read as their fields.
    pub accessors: Vec<V<'a>>,
    /// The members that the test's callbacks put on what they are given.
    pub callback_members: Vec<&'a str>,
    /// What the test puts in the fields of objects, in order.
    pub assignments: Vec<Assignment<'a>>,
    /// Values that are written to a file only on some condition.
    pub recorded: Vec<V<'a>>,
    /// The calls of helpers that rewrite a file with a result when they are told to.
    pub recorders: Vec<Recorder<'a>>,
    /// The test-side functions that ran: set-up, fixtures, helpers and the test itself.
    pub entered: Vec<&'a crate::lang::ir::Function>,
    /// It runs rows of a table as unnamed subtests, so it is a test even beside named ones.
    pub runs_rows: bool,
    /// It starts tests that are declared elsewhere.
    pub launches: bool,
    pub wordings: Vec<Wording<'a>>,
    pub skips: Vec<Skip<'a>>,
    /// The checks in functions that the test defines, and that nothing was seen to call.
    pub uncalled_checks: std::ops::Range<usize>,
    /// For each check that stands for a summarised helper, what that does with any arguments.
    pub summarised: Vec<(usize, Rc<Trace<'a>>)>,
    /// Tests declared while this one ran; if there are any, they are the tests.
    pub subtests: Vec<Subtest<'a>>,
}

impl<'a> Trace<'a> {
    pub(in crate::eval) fn add_call(&mut self, call: Invocation<'a>) {
        if !self.has_body_call() {
            self.first_body_call = self.calls.len();
        }
        self.calls.push(call);
    }

    /// Whether project code, a shipped file or a started program can lie behind a check.
    pub fn may_reach_project(&self, check: &Check<'a>) -> bool {
        let reach = Reach {
            around_body: check.reach.around_body,
            ..self.reach
        };
        let conditions = check.guards.iter().map(|guard| guard.condition);
        let mut values = conditions.chain([check.claim]);
        !self.is_isolated
            && (check.unfollowed || self.runs_shared_logic || values.any(|it| reach.may_touch(it)))
    }

    /// Whether a check belongs to a helper that keeps a recording, or asks that helper's answer.
    pub fn is_against_recording(&self, check: &Check<'a>) -> bool {
        self.recorders.iter().any(|recorder| {
            let own = self.checks.get(recorder.checks.clone()).unwrap_or_default();
            own.as_ptr_range().contains(&std::ptr::from_ref(check))
                || check
                    .claim
                    .any(&mut |part| recorder.function.contains(part.site))
        })
    }

    /// Whether the test itself, and not only its set-up, may have run project code.
    pub fn has_body_call(&self) -> bool {
        self.calls
            .iter()
            .skip(self.first_body_call)
            .any(|call| !call.in_setup)
    }
}

pub struct Assignment<'a> {
    pub owner: V<'a>,
    pub name: &'a str,
    pub value: V<'a>,
    /// How many of the trace's calls come before it.
    pub calls_before: usize,
}

pub struct Recorder<'a> {
    pub function: Site<'a>,
    pub checks: std::ops::Range<usize>,
}

#[derive(Clone)]
pub struct Check<'a> {
    /// What must hold for the test to pass.
    pub claim: V<'a>,
    pub site: Site<'a>,
    /// The line in the test itself that leads to it.
    pub anchor: Site<'a>,
    /// How the call at `site` is written, and the one at `anchor`.
    pub spelling: Spelling<'a>,
    pub anchor_spelling: Spelling<'a>,
    pub fate: Fate,
    /// What must happen for it to run, outermost first.
    pub guards: Vec<Guard<'a>>,
    /// The conditions of the earlier returns that would pass it by.
    pub unless: Vec<V<'a>>,
    /// It stands for a call that could not be followed.
    pub unfollowed: bool,
    /// It runs at another time than it was traced, so its operands may have changed.
    pub deferred: bool,
    /// How many of the trace's calls come before it.
    pub calls_before: usize,
    /// It fails when it is reached, so it claims that its innermost guard does not hold.
    pub fails_if_reached: bool,
    /// It comes with setting the scene: a strict stub has to be used, and a click needs a button.
    pub is_in_passing: bool,
    pub(in crate::eval) reach: Reach,
}

/// How a call, or a member that is read, is written in test-side code.
#[derive(Clone, Copy, Default)]
pub struct Spelling<'a> {
    /// The last name: `toBe` in `expect(x).toBe(1)`.
    pub name: &'a str,
    /// Known only for a framework's word.
    pub arguments: &'a [Argument<'a>],
    /// Nothing uses its value.
    pub is_statement: bool,
    /// It is made on the result of another call.
    pub is_chained: bool,
}

impl Check<'_> {
    pub fn is_in_callback(&self) -> bool {
        self.guards
            .iter()
            .any(|guard| guard.kind == GuardKind::Callback)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Fate {
    #[default]
    Live,
    /// A handler catches its failure and carries on.
    Swallowed,
    Unreachable,
    /// It is written like a check but asserts nothing.
    Inert,
}

#[derive(Clone, Copy)]
pub struct Guard<'a> {
    pub kind: GuardKind,
    /// The condition, or the collection of a loop.
    pub condition: V<'a>,
    /// The whole statement, which the arms of one branch share.
    pub site: Site<'a>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum GuardKind {
    /// Arm `index` of `count`; a missing `else` counts as an arm.
    Arm {
        index: usize,
        count: usize,
    },
    Loop,
    Handler,
    /// A function that was handed to code which may call it.
    Callback,
}

#[derive(Clone, Copy)]
pub struct Invocation<'a> {
    /// Always a `Form::Call`.
    pub call: V<'a>,
    pub in_setup: bool,
    /// If it fails, the test may go on.
    pub attempted: bool,
    /// Nothing escapes through it that has not been marked so.
    pub only_stores: bool,
}

/// A use of a framework's word, with the arguments that its result leaves out, such as a tolerance.
pub struct Wording<'a> {
    pub site: Site<'a>,
    pub name: &'a str,
    pub arguments: &'a [Argument<'a>],
    pub checks_before: usize,
    /// The claim or the value that it gave.
    pub result: V<'a>,
}

/// A skip that the test may come to as it runs.
pub struct Skip<'a> {
    pub checks_before: usize,
    /// Those of `guards`, and of the earlier returns that would pass it by.
    pub conditions: Vec<V<'a>>,
    pub guards: Vec<Guard<'a>>,
}

pub struct Subtest<'a> {
    pub title: String,
    pub site: Site<'a>,
    pub trace: Trace<'a>,
    /// How many checks its parent had made when it began, and the evaluator's `tick` then.
    pub checks_before: usize,
    pub tick_before: u32,
}

impl<'a> Guard<'a> {
    pub fn new(kind: GuardKind, condition: V<'a>, site: Site<'a>) -> Self {
        Guard {
            kind,
            condition,
            site,
        }
    }
}
