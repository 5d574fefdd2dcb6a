//! The evaluator, and how it makes values.

use super::calls::reach::Sources;
use super::implementation::follow::Path;
use super::state::{Budget, Control, Flow, Leftovers, Names, Phase};
use super::value::{Argument, Form, Frame, Mock, Origin, Site, V, Value};
use super::{Fate, Framework, Guard, Trace};
use crate::base::limits::{self, Limit};
use crate::base::source::Span;
use crate::lang::ir::{Module, Operator};
use crate::lang::layout::Side;
use crate::lang::semantics::Semantics;
use crate::lang::vocabulary::{Role, Vocabulary, own};
use crate::lang::{self, Language};
use crate::project::Project;
use bumpalo::Bump;
use std::rc::Rc;
use typed_arena::Arena;

use super::store::{Key, Store};

/// Holds what is made while one file is traced.
#[derive(Default)]
pub struct Arenas {
    pub(super) values: Bump,
    pub(super) expansions: Arena<Module>,
}

/// Evaluates the tests of one file.
pub struct Evaluator<'a> {
    pub project: &'a Project<'a>,
    pub file: &'a Module,
    pub language: &'static dyn Language,
    pub semantics: &'static Semantics,
    pub vocabulary: &'static Vocabulary,
    framework: Rc<dyn Framework<'a> + 'a>,
    pub(super) arenas: &'a Arenas,

    pub(super) names: Names<'a>,
    pub store: Store<'a>,
    pub control: Control<'a>,
    pub budget: Budget,
    pub leftovers: Leftovers<'a>,
    pub trace: Trace<'a>,
    /// Set while one call of the implementation is followed.
    pub(super) path: Option<Path<'a>>,

    pub phase: Phase,
    /// The test that is running, and the object on which it is a method.
    pub test: Site<'a>,
    pub test_case: Option<V<'a>>,
    /// Counts effects, so that two reads can be told to have none between them.
    pub tick: u32,
}

impl<'a> Evaluator<'a> {
    pub fn new(
        project: &'a Project<'a>,
        file: &'a Module,
        arenas: &'a Arenas,
        framework: Rc<dyn Framework<'a> + 'a>,
    ) -> Self {
        let language = lang::of(file.language);
        Evaluator {
            project,
            file,
            language,
            semantics: language.semantics(),
            vocabulary: own::vocabulary(file.language, &project.layout.options.queries),
            framework,
            arenas,
            names: Names::default(),
            store: Store::default(),
            control: Control::default(),
            budget: Budget::default(),
            leftovers: Leftovers::default(),
            trace: Trace::default(),
            path: None,
            phase: Phase::Collecting,
            test: Site {
                module: file,
                span: Span::default(),
            },
            test_case: None,
            tick: 0,
        }
    }

    pub(super) fn framework(&self) -> Rc<dyn Framework<'a> + 'a> {
        Rc::clone(&self.framework)
    }

    /// Forgets the last test.
    pub fn start(&mut self, phase: Phase) {
        self.store.forget_test();
        self.trace = Trace::default();
        self.trace.reach.in_body = self.names.loads_for_effect;
        self.leftovers = Leftovers::default();
        (
            self.phase,
            self.control.flow,
            self.control.fate,
            self.budget.steps,
        ) = (phase, Flow::Next, Fate::Live, 0);
        if self.is_out_of_memory() {
            self.budget.steps = limits::STEPS_PER_TEST;
        }
    }

    pub(super) fn is_out_of_memory(&self) -> bool {
        self.arenas.values.allocated_bytes() > limits::TRACE_BYTES
    }

    pub(super) fn exceed(&mut self, limit: Limit) {
        if self.phase != Phase::Reading {
            self.budget.exceeded.insert((self.test.span.start, limit));
        }
    }

    pub(super) fn has_run_long(&self) -> bool {
        self.budget.steps > limits::STEPS_PER_TEST / 4 && self.phase != Phase::Collecting
    }

    pub fn slice<T: Copy>(&self, items: &[T]) -> &'a [T] {
        self.arenas.values.alloc_slice_copy(items)
    }

    pub fn keep<T: Copy>(&self, item: T) -> &'a T {
        self.arenas.values.alloc(item)
    }

    pub(super) fn keep_text(&self, text: &str) -> &'a str {
        self.arenas.values.alloc_str(text)
    }

    pub fn make(&self, form: Form<'a>, origin: Origin, site: Site<'a>) -> V<'a> {
        self.make_from(self.sources_of(form, origin), form, origin, site)
    }

    pub(super) fn make_from(
        &self,
        mut sources: Sources,
        mut form: Form<'a>,
        mut origin: Origin,
        site: Site<'a>,
    ) -> V<'a> {
        let (mut size, mut depth) = (1_u32, 1_u8);
        let mut calls_before = self.calls_so_far() as u32;
        form.for_each_part(|part| {
            calls_before = calls_before.min(part.calls_before);
            sources = sources.with(part.sources);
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
            sources,
            site,
            calls_before,
            size,
            depth,
            nuance: Default::default(),
        })
    }

    /// What a file's top level makes is older than any call.
    fn calls_so_far(&self) -> usize {
        if self.phase == Phase::Collecting || !self.names.in_progress.is_empty() {
            0
        } else {
            self.trace.calls.len()
        }
    }

    pub fn own(&self, form: Form<'a>, site: Site<'a>) -> V<'a> {
        self.make(form, Origin::Own, site)
    }

    pub fn null(&self, site: Site<'a>) -> V<'a> {
        self.own(Form::Null, site)
    }

    /// A call of a word that has no effect.
    pub fn word_call(&self, role: Role, callee: V<'a>, arguments: &[Argument<'a>]) -> Form<'a> {
        Form::Call {
            callee,
            arguments: self.slice(arguments),
            tick: 0,
            role: Some(role),
        }
    }

    pub fn unknown(&self, site: Site<'a>) -> V<'a> {
        self.make(Form::Unknown, Origin::Project, site)
    }

    /// Unknown, but made of nothing that the test has not met by now.
    pub fn opaque(&self, site: Site<'a>) -> V<'a> {
        self.make_from(Sources::NONE, Form::Unknown, Origin::Project, site)
    }

    /// Stands for whatever code that is not followed may pass.
    pub fn any_arguments(&self, site: Site<'a>) -> Argument<'a> {
        Argument {
            spread: true,
            ..Argument::positional(self.opaque(site))
        }
    }

    /// A value that only holds its parts.
    pub fn holding(&self, form: Form<'a>, site: Site<'a>) -> V<'a> {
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

    pub fn op(&self, operator: Operator, operands: &[V<'a>], site: Site<'a>) -> V<'a> {
        self.computed(Form::Op(operator, self.slice(operands)), site)
    }

    /// Data put together from these parts in a way that is not modelled.
    pub fn combined(&self, parts: &[V<'a>], site: Site<'a>) -> V<'a> {
        self.op(Operator::Combine, parts, site)
    }

    /// The same, where project code may have had a hand in it.
    pub fn mixed_by_project(&self, parts: &[V<'a>], site: Site<'a>) -> V<'a> {
        self.make(
            Form::Op(Operator::Combine, self.slice(parts)),
            Origin::Project,
            site,
        )
    }

    pub fn list(&self, items: &[V<'a>], site: Site<'a>) -> V<'a> {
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

    pub fn changed(&self, value: V<'a>) -> V<'a> {
        match value.has_content() {
            false => value,
            _ if self.store.was_shared(Key::Escaped(value.identity())) => {
                self.changed_elsewhere(value)
            }
            _ => self.make(Form::Changed(value), Origin::Project, value.site),
        }
    }

    /// The same, where code that this test does not run may have made the change.
    pub(super) fn changed_elsewhere(&self, value: V<'a>) -> V<'a> {
        match value.has_content() {
            true => self.make_from(
                Sources::FOREIGN,
                Form::Changed(value),
                Origin::Project,
                value.site,
            ),
            false => value,
        }
    }

    /// Whether a value is still the test's own, with everything that it holds.
    pub fn is_own_now(&self, value: V<'a>) -> bool {
        if !value.is_own() {
            return false;
        }
        match value.form {
            Form::Mock(_) => self.trace.calls.len() <= value.calls_before as usize,
            Form::Instance(_) => !self.store.has_escaped(value),
            Form::List(_) | Form::Record { .. } | Form::Variant(..) => {
                let latest = self.store.get(Key::Version(value.identity()));
                let mut is_own = !self.store.has_escaped(value) && latest.is_none_or(Value::is_own);
                value
                    .form
                    .for_each_part(|part| is_own = is_own && self.is_own_now(part));
                is_own
            }
            _ => true,
        }
    }

    pub fn frame(&self, parent: &'a Frame<'a>) -> &'a Frame<'a> {
        self.keep(Frame {
            parent: Some(parent),
            namespace: None,
            guard_depth: self.control.guards.len(),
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
        self.control.guards.push(guard);
        let result = run(self);
        self.control.guards.pop();
        result
    }
}
