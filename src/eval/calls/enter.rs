//! Enters test-side functions.

use std::ffi::OsStr;

use crate::base::limits;
use crate::eval::checks::trace::Recorder;
use crate::eval::state::Activation;
use crate::eval::store::Key;
use crate::eval::value::{Argument, Form, Frame, Site, V, address, positional};
use crate::eval::{Evaluator, Flow, Phase};
use crate::lang::ir::{
    self, Gathers, Kind, OWN_CLASS, Operator, PARENT, Receiver, THIS, is_straight,
};
use crate::lang::vocabulary::{ClassRole, DoubleRole, Position};

impl<'a> Evaluator<'a> {
    /// Code that may be a helper or the thing under test counts as both.
    pub(in crate::eval) fn enter_kit(
        &mut self,
        callee: V<'a>,
        arguments: &[Argument<'a>],
        site: Site<'a>,
    ) -> V<'a> {
        self.reach_project();
        // `client.get("/")` of a shipped test client can lead through a whole framework.
        if self.has_run_long() {
            self.check_unfollowed(site);
            return self.run_project_code(callee, arguments, None, site);
        }
        let result = self.enter(callee, arguments, site);
        let call = self.run_project_code(callee, arguments, None, site);
        match result.form {
            Form::Instance(_) | Form::Record { class: Some(_), .. } => self.changed(result),
            Form::Closure { .. }
            | Form::Declarer(_)
            | Form::ExpectedFailure(_)
            | Form::Expectation { .. } => result,
            // In `server, stop := kit.Start(t)`, the results have methods and bodies that may
            // check.
            Form::List(results)
                if self.semantics.errors_are_results
                    && results.iter().any(|it| {
                        matches!(
                            it.form,
                            Form::Closure { .. } | Form::Record { class: Some(_), .. }
                        )
                    }) =>
            {
                self.changed(result)
            }
            _ => call,
        }
    }

    pub fn enter(&mut self, callee: V<'a>, arguments: &[Argument<'a>], site: Site<'a>) -> V<'a> {
        let Form::Closure {
            function,
            frame: home,
            receiver,
            ..
        } = callee.form
        else {
            return self.call(callee, arguments, site);
        };
        if let Some(place) = self
            .leftovers
            .uncalled
            .iter()
            .rev()
            .take(64)
            .position(|each| each.identity() == callee.identity())
        {
            self.leftovers
                .uncalled
                .remove(self.leftovers.uncalled.len() - 1 - place);
        }
        // A recursive helper shows all its checks in its first rounds.
        if self
            .control
            .stack
            .iter()
            .filter(|outer| {
                outer
                    .function
                    .is_some_and(|running| std::ptr::eq(running, function))
            })
            .count()
            >= 2
        {
            arguments
                .iter()
                .for_each(|argument| self.escape(argument.value));
            return self.opaque(site);
        }
        if self.control.stack.len() >= limits::HELPER_DEPTH {
            self.exceed(limits::Limit::HelperDepth);
            self.check_unfollowed(site);
            return self.unknown(site);
        }
        if let Some(result) = self.use_summary(callee, arguments, site) {
            return result;
        }
        if home
            .module
            .errors
            .iter()
            .any(|error| function.span.contains(*error))
        {
            self.check_unfollowed(site);
        }
        self.trace.runs_shared_logic = self.trace.runs_shared_logic
            || self.may_be_under_test(function, home, receiver.is_some(), site);
        let Some((frame, given)) = self.open_frame(callee, arguments, site) else {
            return self.unknown(site);
        };
        let title = positional(arguments).next().filter(|first| {
            first.is_title() && positional(arguments).any(|each| each.is_closure())
        });
        self.activate(Some(function), title, site, |ev| {
            ev.bind_parameters(&function.parameters, &given, frame);
            ev.eval_unused(&function.body, frame)
        })
    }

    /// A frame for one call of a closure, and the arguments with the receiver in its place.
    pub(in crate::eval) fn open_frame(
        &mut self,
        callee: V<'a>,
        arguments: &[Argument<'a>],
        site: Site<'a>,
    ) -> Option<(&'a Frame<'a>, Vec<Argument<'a>>)> {
        let Form::Closure {
            function,
            frame: home,
            receiver,
            class,
        } = callee.form
        else {
            return None;
        };
        let frame = self.keep(Frame {
            side: self.side_of(callee),
            ..*self.frame(home)
        });
        let is_class_method = self.has_decorator(function, ClassRole::Constructor);
        let mut given = Vec::with_capacity(arguments.len() + 1);
        match (
            function.receiver,
            receiver.or(class.filter(|_| is_class_method)),
        ) {
            (Receiver::FirstParameter, Some(object)) => given.push(Argument::positional(object)),
            (Receiver::Implicit, object) => {
                let object = object.or(class).unwrap_or_else(|| self.external("t", site));
                self.store.set(Key::Variable(address(frame), THIS), object);
            }
            _ => {}
        }
        if let Some(class) = class {
            self.store
                .set(Key::Variable(address(frame), OWN_CLASS), class);
            self.store.set(
                Key::Variable(address(frame), PARENT),
                receiver.unwrap_or(class),
            );
        }
        given.extend(arguments);
        Some((frame, given))
    }

    /// Whether the test calls a helper from another file that is more than a maker of data.
    fn may_be_under_test(
        &self,
        helper: &ir::Function,
        home: &Frame,
        is_method: bool,
        call: Site<'a>,
    ) -> bool {
        let computes = || {
            let is_sum = |result: &&ir::Expr| matches!(result.kind, Kind::Op(operator, _) if operator != Operator::Combine);
            ir::results(helper).iter().any(is_sum)
        };
        let is_namesake = || {
            let [own, tested] = [self.file, home.module]
                .map(|it| it.source.path.file_stem().and_then(OsStr::to_str));
            own.zip(tested)
                .is_some_and(|(own, tested)| tested.len() > 3 && own.contains(tested))
        };
        self.phase == Phase::Body
            && !std::ptr::eq(home.module, self.file)
            && !home.is_expansion()
            && (self.test.contains(call) && (is_method || !is_straight(&helper.body) || computes())
                || is_namesake())
            && !self.only_serves_tests(home)
    }

    /// A `conftest.py`, which no test imports, or a file of generated mocks.
    fn only_serves_tests(&self, home: &Frame) -> bool {
        let fixtures = (self.language).fixture_files(&self.project.layout, &self.file.source.path);
        let mut names = home
            .module
            .root
            .binds()
            .filter_map(|it| it.target.last_name());
        fixtures.contains(&home.module.source.path)
            || names.any(|it| self.vocabulary.role(Position::Definition, it) == DoubleRole::Mock)
    }

    /// Runs a body on the stack, and gives what it returns or yields.
    pub(in crate::eval) fn activate(
        &mut self,
        function: Option<&'a ir::Function>,
        title: Option<V<'a>>,
        site: Site<'a>,
        run: impl FnOnce(&mut Self) -> V<'a>,
    ) -> V<'a> {
        let (guard_depth, first_check) = (self.control.guards.len(), self.trace.checks.len());
        self.trace.entered.extend(function);
        self.control.stack.push(Activation {
            function,
            site,
            title,
            guard_depth,
            results: Vec::new(),
            conditions: Vec::new(),
            yielded: false,
            records_on: None,
        });
        let outer = std::mem::replace(&mut self.control.flow, Flow::Next);
        let last = run(self);
        let ran_to_the_end = std::mem::replace(&mut self.control.flow, outer) == Flow::Next;
        let Some(mut done) = self.control.stack.pop() else {
            return last;
        };
        if let Some((switch, function)) = done.records_on.zip(function) {
            self.trace.recorders.push(Recorder {
                function: Site {
                    span: function.span,
                    ..switch
                },
                checks: first_check..self.trace.checks.len(),
            });
        }
        if ran_to_the_end && !done.yielded {
            done.results.push(last);
        }
        if let Some(path) = self.path.as_mut().filter(|_| self.control.stack.is_empty()) {
            path.results.clone_from(&done.results);
        }
        let provides = function.is_some_and(|function| {
            !function.decorators.is_empty()
                || function
                    .parameters
                    .iter()
                    .any(|each| each.gathers != Gathers::One)
        });
        if done.yielded && !provides {
            return self.combined(&[done.results, done.conditions].concat(), site);
        }
        self.either(&done.results, &done.conditions, site)
    }
}
