//! What follows when the test hands something to code that is not entered: collections may
//! change, doubles may be called, and functions may run with any arguments.

use crate::base::naming;
use crate::eval::store::Key;
use crate::eval::value::{Entry, Form, V, address};
use crate::eval::{Evaluator, Guard, GuardKind, Phase};
use crate::lang::ir::Space;
use crate::lang::layout::Side;
use crate::lang::vocabulary::{CheckRole, Position, Relation, Role, RunnerRole};

/// Set on a class once its methods have been run as callbacks.
pub(in crate::eval) const ESCAPED: &str = "<escaped>";

impl<'a> Evaluator<'a> {
    pub fn escape(&mut self, value: V<'a>) {
        let value = value
            .text()
            .and_then(|text| self.named_by(text))
            .unwrap_or(value);
        if !value.is_scalar() && self.phase != Phase::Reading {
            self.within_depth(|ev| ev.escape_object(value));
        }
    }

    /// What a setting such as `"tests.test_views.Middleware"` names in the audited file.
    fn named_by(&mut self, text: &'a str) -> Option<V<'a>> {
        let (module, name) = text.rsplit_once('.').filter(|_| text.len() < 200)?;
        self.file.root.definition(Space::Values, name)?;
        let frame = self.file_frame(self.file);
        module
            .ends_with(self.file.source.path.file_stem()?.to_str()?)
            .then(|| self.global(frame, name, Space::Values))?
    }

    fn escape_object(&mut self, value: V<'a>) {
        let identity = match value.form {
            Form::Closure { .. } | Form::Class { .. }
                if self.side_of(value) == Side::Implementation =>
            {
                return;
            }
            // Each closure has its own surroundings, so each is run.
            Form::Closure { .. } => address(value),
            Form::External(_) => {
                let role = self.external_role(value);
                if matches!(role, Some(Role::Check(CheckRole::Done | CheckRole::Fail)))
                    && self.phase == Phase::Body
                {
                    self.check_other(
                        Relation::Other,
                        self.control
                            .stack
                            .last()
                            .map_or(value.site, |call| call.site),
                    );
                }
                return;
            }
            // `deferred.addCallback(self.assertEqual, 5)`
            Form::Member { owner, name }
                if self.is_test_case(owner)
                    && self.vocabulary.role(Position::Method, name) == CheckRole::Check =>
            {
                return self.check_unfollowed(value.site);
            }
            Form::Changed(inner) => return self.escape(inner),
            Form::Constant { class: Some(_), .. } | Form::Namespace(_) | Form::Unknown => return,
            _ => value.identity(),
        };
        // A function that the top level handed over must run again, for this test's checks.
        if self.store.is_fresh(Key::Escaped(identity)) {
            return;
        }
        self.store.set(Key::Escaped(identity), value);
        match value.form {
            Form::Closure { .. } => {
                self.call_back(value);
            }
            Form::Class { .. } if self.is_test_class(value) => {}
            Form::Class { .. } => self.escape_methods(value, self.opaque(value.site)),
            // A service may change the order that its stubbed repository gives it.
            Form::Mock(_) => {
                let is_its = |double: V| double.with_parents().any(|it| std::ptr::eq(it, value));
                let stubs = self
                    .trace
                    .stubs
                    .iter()
                    .filter(|it| is_its(it.0) && !it.1.is_own());
                self.leftovers.answers.extend(stubs.map(|it| it.1));
            }
            Form::Instance(_) if self.is_test_case(value) => {}
            Form::Instance(class) => {
                self.escape_methods(class, value);
                self.store
                    .attributes_of(identity)
                    .into_iter()
                    .for_each(|field| self.escape(field));
            }
            Form::Record { class, entries } => {
                self.trace.arranged_failure |=
                    self.control.in_callback() && entries.iter().any(is_failing_exit);
                class
                    .into_iter()
                    .for_each(|class| self.escape_methods(class, value));
                entries
                    .iter()
                    .for_each(|(_, part)| self.escape(self.current(part)));
            }

            Form::Call { .. } if self.semantics.classes_declare_fields => {
                let fields = self.store.attributes_of(identity).into_iter();
                fields.for_each(|field| self.escape(field));
                value
                    .form
                    .for_each_part(|part| self.escape(self.current(part)));
            }
            _ => value
                .form
                .for_each_part(|part| self.escape(self.current(part))),
        }
    }

    fn escape_methods(&mut self, class: V<'a>, object: V<'a>) {
        // Every change makes a new version of an object, and its methods would change it again.
        let once = class.attribute(ESCAPED);
        if self.side_of(class) == Side::Implementation || self.store.is_fresh(once) {
            return;
        }
        self.store.set(once, class);
        if self.budget.is_trying_out {
            return self.check_unfollowed(class.site);
        }
        for name in self.overriding_methods(class) {
            let is_runner_method =
                self.vocabulary.role(Position::Definition, name) == RunnerRole::Test;
            if let Some(method) = self.class_member(class, name, 0).filter(|method| {
                !is_runner_method
                    && self.side_of(method) != Side::Implementation
                    && self.side_of(class) == Side::Test
            }) {
                self.call_back(self.bound_to(method, object));
            }
        }
    }

    /// The methods that code which does not know the class can call: with static types, a trait's.
    fn overriding_methods(&mut self, class: V<'a>) -> Vec<&'a str> {
        let mut names = self.method_names(class);
        if let Form::Class { class, frame } = class.form
            && self.semantics.has_traits
        {
            let mut blocks = self.parts_of(class, frame);
            blocks.retain(|(block, _)| !block.bases.is_empty());
            names.retain(|name| {
                blocks
                    .iter()
                    .any(|(block, _)| block.body.definition(Space::Values, name).is_some())
            });
        }
        names
    }

    /// Runs a function as code that is not entered might: perhaps, and with any arguments.
    pub fn call_back(&mut self, function: V<'a>) -> V<'a> {
        let site = function.site;
        // A function that gives an object holding itself would be handed over without end.
        if self.control.guards.iter().any(|guard| {
            guard.kind == GuardKind::Callback
                && guard.site.contains(site)
                && site.contains(guard.site)
        }) {
            return self.opaque(site);
        }
        let anything = self.any_arguments(site);
        let attempts = std::mem::take(&mut self.control.attempts);
        let guard = Guard::new(GuardKind::Callback, anything.value, site);
        let result = self.guarded(guard, |ev| {
            let result = ev.enter(function, &[anything], site);
            ev.trace.arranged_failure |= ev.semantics.errors_are_results
                && result.any(&mut |part| matches!(part.form, Form::Variant(Relation::Err, _)));
            ev.escape(result);
            result
        });
        self.control.attempts = attempts;
        result
    }

    /// Whether project code can reach a double.
    pub fn is_exposed(&self, double: V<'a>) -> bool {
        double
            .with_parents()
            .any(|each| self.store.has_escaped(each))
    }
}

/// `returncode=1` in what a stand-in for a program answers.
fn is_failing_exit((key, value): &Entry) -> bool {
    value.number().is_some_and(|code| code != 0.0)
        && key
            .and_then(|key| key.text())
            .is_some_and(naming::is_exit_code)
}
