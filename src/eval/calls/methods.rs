//! Calls of methods, whose meaning depends on what is known of the receiver.

use crate::eval::state::Activation;
use crate::eval::value::{Argument, Form, Frame, Site, V};
use crate::eval::{Evaluator, Phase};
use crate::lang::ir::{self, OWN_CLASS, PARENT};
use crate::lang::layout::Side;
use crate::lang::vocabulary::{CheckRole, ClassRole, DoubleRole, LibraryRole, Position, Role};

impl<'a> Evaluator<'a> {
    pub(in crate::eval) fn call_method(
        &mut self,
        receiver: V<'a>,
        name: &'a str,
        arguments: &[Argument<'a>],
        frame: &'a Frame<'a>,
        site: Site<'a>,
    ) -> V<'a> {
        if let Some(result) = self
            .framework()
            .call_method(self, receiver, name, arguments, site)
        {
            return result;
        }
        if self.semantics.has_overloads
            && let Some(result) = self.call_declared(receiver, name, arguments, site)
        {
            return result;
        }
        let word = self.vocabulary.word(Position::Method, name);
        let is_field =
            self.semantics.fields_apart_from_methods && receiver.peeled().entry(name).is_some();
        let known = match receiver.peeled().form {
            Form::Record {
                class: Some(class), ..
            } if is_field => self.bound_member(class, receiver, name, site),
            _ => self.known_member(receiver, name, site),
        };
        match known {
            Some(callee)
                if matches!(receiver.form, Form::External(_))
                    && callee.external_name().is_some()
                    && self.external_role(callee).is_none()
                    && word.is_some() => {}
            Some(callee) => return self.call_from(callee, arguments, frame, site),
            None => {}
        }
        // `fetch.mockRejectedValue(...)`, where a set-up file made `fetch` a double.
        if let Some(
            role @ Role::Double(DoubleRole::Returns | DoubleRole::Raises | DoubleRole::Runs),
        ) = self
            .vocabulary
            .role(Position::Double, name)
            .filter(|_| word.is_none())
        {
            self.trace.arranged_failure |= role == DoubleRole::Raises;
        }
        let callee = self.unread_member(receiver, name, site);
        if let Some(method) = self.method_by_declared_type(receiver, callee, name) {
            return self.call(method, arguments, site);
        }
        let is_running =
            |outer: &Activation| outer.function.is_some_and(|function| function.name == name);
        if self.phase != Phase::Reading
            && !self.control.in_callback()
            && !self.control.stack.iter().any(is_running)
            && let Some(method) = self.test_side_method(name, frame)
        {
            self.enter(self.bound_to(method, receiver), arguments, site);
        }
        // `is.Equal(got, want)` of a library that is not known is not made for its value.
        let is_foreign_statement = || {
            self.control.statement == site.span
                && self.result_handed_over(callee, arguments).is_some()
        };
        match word.filter(|it| it.role != LibraryRole::Pure || !is_foreign_statement()) {
            Some(word) if !self.is_project_word(word.role, callee, frame) => {
                self.apply(word, callee, Some(receiver), arguments, site)
            }
            _ if self.is_test_case(receiver) => {
                self.check_unfollowed(site);
                self.run_project_code(callee, arguments, None, site)
            }
            _ => {
                if word.is_some() {
                    self.reach_project();
                }
                self.call_unknown(callee, arguments, site)
            }
        }
    }

    /// Whether a method that the vocabulary knows is, in this case, the project's own.
    fn is_project_word(&mut self, role: Role, callee: V<'a>, frame: &'a Frame<'a>) -> bool {
        match role {
            Role::Check(CheckRole::Predicate) => self.function_of(callee).is_some(),
            Role::Check(CheckRole::Check | CheckRole::Report) => self.is_project_method(callee),
            Role::Library(
                LibraryRole::Pure
                | LibraryRole::Program
                | LibraryRole::Search
                | LibraryRole::Collect,
            ) if self.semantics.is_statically_typed && self.function_of(callee).is_some() => true,
            Role::Library(LibraryRole::Search | LibraryRole::Parser | LibraryRole::Acts) => {
                self.is_project_method(callee)
            }
            Role::Library(LibraryRole::Pure) => {
                callee.is_own()
                    && callee
                        .name()
                        .is_some_and(|name| self.is_project_extension(name, frame))
            }
            _ => false,
        }
    }

    fn is_project_method(&mut self, callee: V<'a>) -> bool {
        self.function_of(callee)
            .is_some_and(|method| self.side_of(method) == Side::Implementation)
    }

    /// `super().name(...)`, `super.name(...)` or `super(...)`.
    pub(in crate::eval) fn call_parent(
        &mut self,
        name: Option<&'a str>,
        call: &'a ir::Call,
        frame: &'a Frame<'a>,
        site: Site<'a>,
    ) -> V<'a> {
        let arguments = self.eval_arguments(&call.arguments, frame);
        let (class, object) = (
            self.lookup(OWN_CLASS, frame, site),
            self.lookup(PARENT, frame, site),
        );
        let bases = self.ancestors(class);
        let method = bases.iter().skip(1).find_map(|base| match name {
            Some(name) => self.class_member(base, name, 0),
            None => self.method_with_role(base, ClassRole::Constructor),
        });
        match method {
            Some(method) if self.phase == Phase::Reading => {
                self.enter(self.bound_to(method, object), &arguments, site)
            }
            Some(method) => self.call(self.bound_to(method, object), &arguments, site),
            None if name
                .is_some_and(|name| self.vocabulary.word(Position::Definition, name).is_some())
                && self.is_test_case(object) =>
            {
                object
            }
            None => self.call_unknown(
                self.unread_member(class, name.unwrap_or(PARENT), site),
                &arguments,
                site,
            ),
        }
    }

    /// Whether this is the object on which the running test is a method.
    pub(in crate::eval) fn is_test_case(&self, object: V<'a>) -> bool {
        self.test_case
            .is_some_and(|case| case.identity() == object.identity())
    }
}
