//! The tracer's state, and how values are made.

use bumpalo::Bump;
use rustc_hash::{FxHashMap, FxHashSet};
use typed_arena::Arena;

use super::names::Definition;
use super::register::Registry;
use super::store::{Key, Store};
use super::value::{Form, Frame, Mock, Origin, Site, V, Value};
use super::{Fate, Guard, GuardKind, Trace};
use crate::base::limits::{self, Limit};
use crate::base::source::Span;
use crate::lang::ir::{Function, Module, Operator, Space};
use crate::lang::layout::Side;
use crate::lang::vocabulary::Vocabulary;
use crate::lang::{self, Language};
use crate::project::Project;

/// Holds what is made while one file is traced.
#[derive(Default)]
pub struct Arenas {
    pub(super) values: Bump,
    pub(super) expansions: Arena<Module>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Phase {
    Collecting,
    Setup,
    Body,
    /// The run is over and the implementation is being read; nothing has any effect.
    Reading,
}

/// How the last statement ended, when that is certain.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Flow {
    Next,
    Jump,
    Return,
}

/// A function or macro that has been entered.
pub(super) struct Activation<'a> {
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
}

/// Traces the tests of one file.
pub struct Machine<'a> {
    pub project: &'a Project<'a>,
    pub language: &'static dyn Language,
    pub vocabulary: &'static Vocabulary,
    pub file: &'a Module,
    /// Each with the start of the test that passed it, or 0 while tests were being found.
    pub passed_limits: FxHashSet<(u32, Limit)>,
    pub(super) arenas: &'a Arenas,

    /// By the address of a namespace.
    pub(super) frames: FxHashMap<usize, &'a Frame<'a>>,
    pub(super) definitions: FxHashMap<(usize, Space, &'a str), Option<Definition<'a>>>,
    /// The values of imports, functions and classes, which no test changes; by binding.
    pub(super) settled: FxHashMap<usize, V<'a>>,
    pub(super) outside_names: FxHashSet<&'a str>,
    /// By the address of the invocation.
    pub(super) expansions: FxHashMap<usize, Option<&'a Module>>,
    /// Code that macros have read and made so far.
    pub(super) expanded_bytes: usize,
    /// By the address of a namespace's frame: the test-side classes that add methods to others.
    pub(super) method_sources: FxHashMap<usize, &'a [V<'a>]>,
    /// Definitions whose evaluation has begun and not ended.
    pub(super) in_progress: Vec<usize>,
    pub(super) registry: Registry<'a>,

    pub(super) store: Store<'a>,
    pub(super) trace: Trace<'a>,
    pub(super) phase: Phase,
    pub(super) flow: Flow,
    pub(super) fate: Fate,
    /// The test that is running.
    pub(super) test: Site<'a>,
    pub(super) guards: Vec<Guard<'a>>,
    pub(super) stack: Vec<Activation<'a>>,
    /// The statement being evaluated, if its value is unused.
    pub(super) statement: Span,
    /// For each open attempt that expects or handles a failure, how many calls came before it.
    pub(super) attempts: Vec<usize>,
    /// Test-side code or a double has failed inside the innermost attempt.
    pub(super) failed_itself: bool,
    /// The running code waited for a promise that the project has to settle.
    pub(super) awaits_project: bool,
    pub(super) finalisers: Vec<V<'a>>,
    /// The functions written in the test that have not run yet.
    pub(super) written: Vec<V<'a>>,
    /// Counts effects, so that two reads can be told to have none between them.
    pub(super) tick: u32,
    pub(super) steps: u32,
    pub(super) depth: usize,
    /// Constants being read within one another.
    pub(super) settling: usize,
}

impl<'a> Machine<'a> {
    pub fn new(project: &'a Project<'a>, file: &'a Module, arenas: &'a Arenas) -> Self {
        let language = lang::of(file.language);
        Machine {
            project,
            language,
            vocabulary: language.vocabulary(),
            file,
            passed_limits: FxHashSet::default(),
            arenas,
            frames: FxHashMap::default(),
            definitions: FxHashMap::default(),
            settled: FxHashMap::default(),
            outside_names: FxHashSet::default(),
            expansions: FxHashMap::default(),
            expanded_bytes: 0,
            method_sources: FxHashMap::default(),
            in_progress: Vec::new(),
            registry: Registry::default(),
            store: Store::default(),
            trace: Trace::default(),
            phase: Phase::Collecting,
            flow: Flow::Next,
            fate: Fate::Live,
            test: Site {
                module: file,
                span: Span::default(),
            },
            guards: Vec::new(),
            stack: Vec::new(),
            statement: Span::default(),
            attempts: Vec::new(),
            failed_itself: false,
            awaits_project: false,
            finalisers: Vec::new(),
            written: Vec::new(),
            tick: 0,
            steps: 0,
            depth: 0,
            settling: 0,
        }
    }

    /// Forgets the last test.
    pub(super) fn start(&mut self, phase: Phase) {
        self.store.forget_test();
        self.trace = Trace::default();
        self.finalisers.clear();
        self.written.clear();
        (self.phase, self.flow, self.fate, self.steps) = (phase, Flow::Next, Fate::Live, 0);
        if self.is_out_of_memory() {
            self.steps = limits::STEPS_PER_TEST;
        }
    }

    pub(super) fn is_out_of_memory(&self) -> bool {
        self.arenas.values.allocated_bytes() > limits::TRACE_BYTES
    }

    pub(super) fn pass(&mut self, limit: Limit) {
        if self.phase != Phase::Reading {
            self.passed_limits.insert((self.test.span.start, limit));
        }
    }

    pub(super) fn is_exhausted(&self) -> bool {
        self.steps >= limits::STEPS_PER_TEST
    }

    pub(super) fn has_run_long(&self) -> bool {
        self.steps > limits::STEPS_PER_TEST / 4 && self.phase != Phase::Collecting
    }

    pub(super) fn slice<T: Copy>(&self, items: &[T]) -> &'a [T] {
        self.arenas.values.alloc_slice_copy(items)
    }

    pub(super) fn keep<T: Copy>(&self, item: T) -> &'a T {
        self.arenas.values.alloc(item)
    }

    pub(super) fn keep_text(&self, text: &str) -> &'a str {
        self.arenas.values.alloc_str(text)
    }

    pub(super) fn make(&self, mut form: Form<'a>, mut origin: Origin, site: Site<'a>) -> V<'a> {
        let (mut size, mut depth) = (1_u32, 1_u8);
        let mut calls_before = self.calls_so_far() as u32;
        form.for_each_part(|part| {
            calls_before = calls_before.min(part.calls_before);
            size = size.saturating_add(part.size);
            depth = depth.max(part.depth + 1);
        });
        if let Form::Mock(Mock {
            parent: Some(parent),
            ..
        }) = form
        {
            calls_before = parent.calls_before;
        }
        if size > limits::VALUE_NODES || depth > limits::VALUE_DEPTH {
            (form, origin, size, depth) = (Form::Unknown, Origin::Project, 1, 1);
        }
        self.arenas.values.alloc(Value {
            form,
            origin,
            site,
            calls_before,
            size,
            depth,
        })
    }

    /// What a file's top level makes is older than any call.
    fn calls_so_far(&self) -> usize {
        if self.phase == Phase::Collecting || !self.in_progress.is_empty() {
            0
        } else {
            self.trace.calls.len()
        }
    }

    pub(super) fn own(&self, form: Form<'a>, site: Site<'a>) -> V<'a> {
        self.make(form, Origin::Own, site)
    }

    pub(super) fn unknown(&self, site: Site<'a>) -> V<'a> {
        self.make(Form::Unknown, Origin::Project, site)
    }

    /// A value that only holds its parts.
    pub(super) fn holding(&self, form: Form<'a>, site: Site<'a>) -> V<'a> {
        let mut origin = Origin::Own;
        form.for_each_part(|part| origin = origin.max(part.origin));
        self.make(form, origin, site)
    }

    /// A value that is computed from its parts. Operators and conversions may be the project's
    /// own, so computing with one of its names runs its code.
    pub(super) fn computed(&self, form: Form<'a>, site: Site<'a>) -> V<'a> {
        let mut is_own = true;
        form.for_each_part(|part| is_own = is_own && self.is_own_now(part));
        self.make(
            form,
            if is_own { Origin::Own } else { Origin::Project },
            site,
        )
    }

    pub(super) fn op(&self, operator: Operator, operands: &[V<'a>], site: Site<'a>) -> V<'a> {
        self.computed(Form::Op(operator, self.slice(operands)), site)
    }

    pub(super) fn list(&self, items: &[V<'a>], site: Site<'a>) -> V<'a> {
        self.holding(Form::List(self.slice(items)), site)
    }

    pub(super) fn either(&self, options: &[V<'a>], conditions: &[V<'a>], site: Site<'a>) -> V<'a> {
        match (options, conditions) {
            ([], _) => self.own(Form::Null, site),
            ([only], []) => only,
            _ => self.computed(
                Form::Either {
                    options: self.slice(options),
                    conditions: self.slice(conditions),
                },
                site,
            ),
        }
    }

    pub(super) fn changed(&self, value: V<'a>) -> V<'a> {
        match value.form {
            // These have no content that could be stale, or keep it in the store.
            Form::Changed(_)
            | Form::Closure { .. }
            | Form::Mock(_)
            | Form::Class { .. }
            | Form::Namespace(_)
            | Form::Outside(_)
            | Form::Declarer(_)
            | Form::Lost => value,
            _ => self.make(Form::Changed(value), Origin::Project, value.site),
        }
    }

    /// Whether a value is still the test's own, with everything that it holds.
    pub(super) fn is_own_now(&self, value: V<'a>) -> bool {
        if !value.is_own() {
            return false;
        }
        match value.form {
            Form::Mock(_) => self.trace.calls.len() <= value.calls_before as usize,
            Form::Instance(_) => !self.store.has(Key::Escaped(value.identity())),
            Form::List(_) | Form::Record { .. } | Form::Variant(..) => {
                let latest = self.store.get(Key::Version(value.identity()));
                let mut is_own = !self.store.has(Key::Escaped(value.identity()))
                    && latest.is_none_or(Value::is_own);
                value
                    .form
                    .for_each_part(|part| is_own = is_own && self.is_own_now(part));
                is_own
            }
            _ => true,
        }
    }

    pub(super) fn frame(&self, parent: &'a Frame<'a>) -> &'a Frame<'a> {
        self.keep(Frame {
            parent: Some(parent),
            namespace: None,
            guard_depth: self.guards.len(),
            ..*parent
        })
    }

    pub(super) fn origin_of(&self, side: Side) -> Origin {
        if side == Side::Test {
            Origin::Own
        } else {
            Origin::Named
        }
    }

    pub(super) fn guarded<R>(&mut self, guard: Guard<'a>, run: impl FnOnce(&mut Self) -> R) -> R {
        self.guards.push(guard);
        let result = run(self);
        self.guards.pop();
        result
    }

    pub(super) fn in_callback(&self) -> bool {
        self.guards
            .iter()
            .any(|guard| guard.kind == GuardKind::Callback)
    }

    /// After a fixture's `yield`, the test has run, though it is traced later.
    pub(super) fn is_deferred(&self) -> bool {
        self.stack.iter().any(|activation| activation.yielded)
    }

    pub(super) fn conditions_since(&self, guard_depth: usize) -> Vec<V<'a>> {
        self.guards
            .iter()
            .skip(guard_depth)
            .map(|guard| guard.condition)
            .collect()
    }
}
