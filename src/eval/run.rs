//! Traces one test as its runner would run it: set-up, fixtures, each row, and teardown.

use super::collect::{Definition, Test};
use super::fixtures::Fixtures;
use super::machine::{Machine, Phase};
use super::register::Registered;
use super::value::{Argument, Form, Frame, V, named};
use super::{Check, Trace};
use crate::base::limits;
use crate::lang::ir::{Expr, Function, Receiver};
use crate::lang::layout::Side;
use crate::lang::vocabulary::{Position, Relation, Role};

/// What a table gives to one run: values by parameter name, or in order.
pub(super) type Row<'a> = Vec<Argument<'a>>;

impl<'a> Machine<'a> {
    /// One trace for each row of the test. Afterwards the implementation can be read.
    pub fn run(&mut self, test: &Test<'a>) -> Vec<Trace<'a>> {
        self.test = test.site;
        let mut traces = Vec::new();
        for definition in &test.definitions {
            self.start(Phase::Setup);
            let rows = match definition {
                Definition::Function {
                    function,
                    frame,
                    class,
                } => self.decorator_rows(function, frame, *class),
                Definition::Registered(registered) => self.table_rows(registered.table),
            };
            let incomplete =
                self.trace.incomplete || traces.len() + rows.len() > limits::TABLE_ROWS + 1;
            let room = (limits::TABLE_ROWS + 1).saturating_sub(traces.len());
            for (place, row) in rows.iter().enumerate().take(room) {
                // The first run keeps what building the table did, such as calling the project.
                let calls = if place == 0 {
                    None
                } else {
                    traces
                        .last()
                        .map(|last: &Trace| last.calls.first().copied())
                };
                if let Some(call) = calls {
                    self.start(Phase::Setup);
                    self.trace.calls.extend(call.filter(|call| {
                        call.in_setup && row.iter().any(|cell| !cell.value.is_own())
                    }));
                }
                match definition {
                    Definition::Function {
                        function,
                        frame,
                        class,
                    } => self.run_function(function, frame, *class, row),
                    Definition::Registered(registered) => self.run_registered(registered, row),
                }
                self.finish();
                self.trace.incomplete |= incomplete;
                traces.push(std::mem::take(&mut self.trace));
            }
        }
        self.start(Phase::Reading);
        traces
    }

    fn begin_body(&mut self) {
        self.phase = Phase::Body;
        // Set-up waits for servers and gives up on broken tools, which says nothing of the test.
        let waits = |check: &Check| {
            (check.is_tripwire || matches!(check.claim.form, Form::Claim(Relation::Other, _)))
                && !check.unfollowed
                && !check.deferred
                && !check.is_in_callback()
        };
        self.trace.checks.retain(|check| !waits(check));
    }

    fn finish(&mut self) {
        let site = self.test;
        self.phase = Phase::Setup;
        // Such a function is there for the type checker, or is called in a way that was not seen.
        let calls = self.trace.calls.len();
        std::mem::take(&mut self.written)
            .into_iter()
            .for_each(|function| self.escape(function));
        self.trace.calls.truncate(calls);
        let mut seen = Vec::new();
        for object in std::mem::take(&mut self.finalisers) {
            match object.form {
                Form::Closure { .. } => {
                    let context = Argument::positional(self.outside("t", site));
                    self.enter(object, &[context], site);
                }
                Form::Instance(class)
                | Form::Record {
                    class: Some(class), ..
                } if !seen.contains(&class.identity()) => {
                    seen.push(class.identity());
                    self.run_method(self.changed(object), Role::Finaliser, site);
                }
                _ => {}
            }
        }
        if self.is_exhausted() {
            self.trace.incomplete = true;
            self.check_unfollowed(site);
        }
    }

    fn run_registered(&mut self, registered: &Registered<'a>, row: &Row<'a>) {
        let site = self.test;
        let context = self.outside("t", site);
        let mut hooks: Vec<_> = self
            .registry
            .outwards(registered.suite)
            .flat_map(|suite| suite.hooks.iter().rev().copied())
            .collect();
        hooks.reverse();
        let run_hooks = |machine: &mut Self, wanted| {
            for (_, hook) in hooks.iter().filter(|(role, _)| *role == wanted) {
                machine.call(hook, &[Argument::positional(context)], site);
            }
        };
        run_hooks(self, Role::Setup);
        if let (Some(fixtures), Form::Closure { function, .. }) =
            (registered.fixtures, registered.function.form)
        {
            self.provide_fixtures(fixtures, function, context, 0);
        }
        self.trace.generated |= registered
            .table
            .is_some_and(|table| matches!(table.form, Form::Pattern(..)));
        let mut arguments = row.clone();
        arguments.extend(
            [context]
                .iter()
                .chain(&registered.extra)
                .copied()
                .map(Argument::positional),
        );
        self.begin_body();
        match self.side_of(registered.function) {
            Side::Implementation => self.check_unfollowed(site),
            _ => {
                let answer = self.enter(registered.function, &arguments, site);
                if self.trace.generated && registered.table.is_some() {
                    self.check_answer(answer, site);
                }
            }
        }
        self.phase = Phase::Setup;
        run_hooks(self, Role::Teardown);
    }

    fn run_function(
        &mut self,
        function: &'a Function,
        frame: &'a Frame<'a>,
        class: Option<V<'a>>,
        row: &Row<'a>,
    ) {
        let site = self.test;
        let object = class.map(|class| self.own(Form::Instance(class), site));
        self.registry.test_case = object;
        let mut fixtures = Fixtures {
            object,
            frames: frame.chain().collect(),
            open: Vec::new(),
        };
        for path in self
            .language
            .fixture_files(&self.project.layout, &self.file.source.path)
        {
            fixtures.frames.extend(self.frame_at(&path));
        }
        self.run_hooks(Role::Setup, &mut fixtures);

        let mut arguments: Row = row
            .iter()
            .filter(|cell| cell.name != Some("expected") || has_parameter(function, "expected"))
            .copied()
            .collect();
        let mut expected_failure = None;
        for decorator in self.decorators(function, class) {
            let (callee, given) = decorator.as_decorator();
            match self.decorator_role(decorator) {
                Some(Role::Generated) => self.trace.generated = true,
                Some(Role::Check) => expected_failure = Some(self.eval_arguments(given, frame)),
                Some(Role::Provide) => {
                    for name in self
                        .eval_arguments(given, frame)
                        .iter()
                        .filter_map(|name| name.value.text())
                    {
                        self.fixture(name, &mut fixtures, site);
                    }
                }
                Some(Role::Patch) | None if !self.language.is_statically_typed() => {
                    let made = self.eval(decorator, frame);
                    let takes_double =
                        matches!(made.form, Form::Mock(_)) && self.is_injected(callee, given);
                    arguments.extend(takes_double.then_some(Argument::positional(made)));
                    // A decorator of the tests' own may check what the test does.
                    if made.is_closure() && self.side_of(made) != Side::Implementation {
                        let stand_in = Argument::positional(self.outside("print", site));
                        let wrapper = self.enter(made, &[stand_in], site);
                        self.escape(wrapper);
                    }
                }
                _ => {}
            }
        }
        let takes_object =
            usize::from(object.is_some() && function.receiver == Receiver::FirstParameter);
        self.fill_parameters(
            &function.parameters[takes_object.min(function.parameters.len())..],
            &mut arguments,
            &mut fixtures,
            site,
        );

        let form = Form::Closure {
            function,
            frame: self.keep(Frame {
                side: Side::Test,
                ..*self.frame(frame)
            }),
            receiver: object,
            class,
        };
        let test = self.own(form, site);
        self.begin_body();
        self.apply_warning_filters(function, class, frame);
        if let Some(expected) = expected_failure {
            let subject = self.attempt(site, |machine| machine.enter(test, &arguments, site));
            let operands: Vec<_> = [subject]
                .into_iter()
                .chain(expected.iter().map(|each| each.value))
                .collect();
            self.check(self.claim(Relation::Fails, &operands, false, site), site);
        } else {
            let answer = self.enter(test, &arguments, site);
            match named(row, "expected").filter(|_| !has_parameter(function, "expected")) {
                Some(expected) => self.check(
                    self.claim(Relation::Equal, &[answer, expected], false, site),
                    site,
                ),
                None if self.trace.generated && function.annotation.is_some() => {
                    self.check_answer(answer, site)
                }
                None => {}
            }
        }
        self.phase = Phase::Setup;
        self.run_hooks(Role::Teardown, &mut fixtures);
    }

    fn apply_warning_filters(
        &mut self,
        function: &'a Function,
        class: Option<V<'a>>,
        frame: &'a Frame<'a>,
    ) {
        for decorator in self.decorators(function, class) {
            let (callee, given) = decorator.as_decorator();
            let word = self
                .vocabulary
                .word(Position::Decorator, callee.last_name().unwrap_or_default());
            if let (Some(word), [action, ..]) =
                (word.filter(|word| word.role == Role::Escalates), given)
            {
                let action = self.eval(&action.value, frame);
                self.escalate(word, action, self.test);
            }
        }
    }

    /// `patch(target)` passes its double to the test; `patch(target, new)` does not.
    fn is_injected(&self, callee: &Expr, given: &[crate::lang::ir::Argument]) -> bool {
        let target_length = if callee.last_name() == Some("object") {
            2
        } else {
            1
        };
        given
            .iter()
            .filter(|each| each.name.is_none() || each.name.as_deref() == Some("new"))
            .count()
            <= target_length
    }
}

fn has_parameter(function: &Function, name: &str) -> bool {
    function
        .parameters
        .iter()
        .any(|parameter| parameter.name() == Some(name))
}
