//! The parts of the evaluator's state.

use std::cell::OnceCell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::calls::summaries::HelperSummary;
use super::checks::dropped::Task;
use super::names::Definition;
use super::names::class_scope::Classes;
use super::value::{Frame, Site, V};
use super::{Fate, Guard, GuardKind};
use crate::base::limits::{self, Limit};
use crate::base::source::Span;
use crate::lang::ir::{Class, Expr, Function, Module, Space};
use crate::lang::vocabulary::Role;

/// What names stand for, as far as no test can change it. It lasts for the whole file.
#[derive(Default)]
pub struct Names<'a> {
    /// By the address of a namespace.
    pub frames: FxHashMap<usize, &'a Frame<'a>>,
    pub definitions: FxHashMap<(usize, Space, &'a str), Option<Definition<'a>>>,
    /// The values of imports, functions and classes, by binding.
    pub fixed: FxHashMap<usize, V<'a>>,
    pub external: FxHashSet<&'a str>,
    /// By the address of the invocation.
    pub expansions: FxHashMap<usize, Option<&'a Module>>,
    /// By the address of a namespace's frame: the test-side classes that add methods to others.
    pub method_sources: FxHashMap<usize, &'a [V<'a>]>,
    /// By the address of a method of those.
    pub may_check: FxHashMap<usize, bool>,
    /// By the address of a class: the blocks that extend it in the other files of its package.
    pub package_blocks: FxHashMap<usize, &'a [(&'a Class, &'a Frame<'a>)]>,
    pub classes: Classes<'a>,
    /// By the address of a top-level class: what it and its blocks declare.
    pub members: FxHashMap<(usize, &'a str), Option<Definition<'a>>>,
    /// By expression: the large constants of the implementation, as they are before any test runs.
    pub constants: FxHashMap<usize, V<'a>>,
    /// Whether the file declares or imports a trait.
    pub has_traits: OnceCell<bool>,
    /// By the address of a class: the names of its methods that have a role.
    pub roles: FxHashMap<(usize, Role), &'a [&'a str]>,
    /// By the address of a helper.
    pub summaries: FxHashMap<usize, Option<HelperSummary<'a>>>,
    /// Imports that do not resolve, and behind which a helper may lie.
    pub lost: FxHashSet<&'a str>,
    /// The addresses of the files that bring in every name of such an import.
    pub with_lost_glob: FxHashSet<usize>,
    /// This evaluator only makes an index of globs, and so must not ask for one.
    pub is_indexing: bool,
    /// Definitions whose evaluation has begun and not ended.
    pub in_progress: Vec<usize>,
    /// The file loads a module of the project only for what that does.
    pub loads_for_effect: bool,
}

/// Where evaluation stands, and what has to hold for it to get there.
#[derive(Default)]
pub struct Control<'a> {
    pub flow: Flow,
    pub fate: Fate,
    pub guards: Vec<Guard<'a>>,
    pub stack: Vec<Activation<'a>>,
    /// The statement being evaluated, if its value is unused.
    pub statement: Span,
    /// The calls and members that are being evaluated, and whether each is such a statement.
    pub open: Vec<(&'a Expr, Site<'a>, bool)>,
    /// For each open attempt that expects or handles a failure, how many calls came before it.
    pub attempts: Vec<usize>,
    /// Test-side code or a double has failed inside the innermost attempt.
    pub failed_itself: bool,
    /// The running code waited for a promise that the project has to settle.
    pub awaits_project: bool,
}

/// What the running test leaves to be done when it ends.
#[derive(Default)]
pub struct Leftovers<'a> {
    pub finalisers: Vec<V<'a>>,
    /// The functions written in the test that have not run yet.
    pub uncalled: Vec<V<'a>>,
    pub tasks: Vec<Task<'a>>,
    /// What doubles are stubbed to give, which the next call of the project may get hold of.
    pub answers: Vec<V<'a>>,
}

/// The work done so far, which the limits bound.
#[derive(Default)]
pub struct Budget {
    pub steps: u32,
    /// Those of the helpers that were summarised.
    pub passed_over: u32,
    /// A helper is being run only to summarise it.
    pub is_trying_out: bool,
    pub depth: usize,
    /// Constants being read within one another.
    pub constant_depth: usize,
    /// Code that macros have read and made.
    pub expanded_bytes: usize,
    /// Each with the start of the test that exceeded it.
    pub exceeded: FxHashSet<(u32, Limit)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Phase {
    Collecting,
    Setup,
    Body,
    /// The run is over and the implementation is being read; nothing has any effect.
    Reading,
}

/// How the last statement ended, when that is certain.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Flow {
    #[default]
    Next,
    Jump,
    Return,
}

/// A function or macro that has been entered.
pub struct Activation<'a> {
    pub function: Option<&'a Function>,
    /// The call.
    pub site: Site<'a>,
    /// Its title, when it is called with one and with a function, as `it` is.
    pub title: Option<V<'a>>,
    pub guard_depth: usize,
    pub results: Vec<V<'a>>,
    /// What chooses among the results.
    pub conditions: Vec<V<'a>>,
    pub yielded: bool,
    /// The switch on which it writes a result to a file.
    pub records_on: Option<Site<'a>>,
}

impl<'a> Control<'a> {
    pub fn in_callback(&self) -> bool {
        self.guards
            .iter()
            .any(|guard| guard.kind == GuardKind::Callback)
    }

    /// After a fixture's `yield`, the test has run, though it is traced later.
    pub fn is_deferred(&self) -> bool {
        self.stack.iter().any(|activation| activation.yielded)
    }

    pub fn conditions_since(&self, guard_depth: usize) -> Vec<V<'a>> {
        self.guards
            .iter()
            .skip(guard_depth)
            .map(|guard| guard.condition)
            .collect()
    }

    /// Notes a result of the running function.
    pub fn give(&mut self, result: V<'a>) {
        let Some(depth) = self.stack.last().map(|activation| activation.guard_depth) else {
            return;
        };
        let conditions = self.conditions_since(depth);
        if let Some(activation) = self.stack.last_mut() {
            activation.results.push(result);
            activation.conditions.extend(conditions);
        }
    }

    pub fn has_returned_early(&self) -> bool {
        self.stack
            .iter()
            .any(|activation| !activation.results.is_empty())
    }
}

impl Budget {
    pub fn is_exhausted(&self) -> bool {
        self.steps >= limits::STEPS_PER_TEST
    }
}
