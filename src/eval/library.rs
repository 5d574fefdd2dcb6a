//! What each role in the vocabulary does when it is called.

use super::machine::{Flow, Machine, Phase};
use super::value::{Argument, Entry, Form, Origin, Site, V, named, positional};
use super::{Guard, GuardKind};
use crate::lang::ir::Operator;
use crate::lang::layout::Side;
use crate::lang::vocabulary::{Relation, Role, Word};

impl<'a> Machine<'a> {
    pub(super) fn apply(
        &mut self,
        word: &Word,
        callee: V<'a>,
        receiver: Option<V<'a>>,
        arguments: &[Argument<'a>],
        site: Site<'a>,
    ) -> V<'a> {
        let operands: Vec<_> = receiver.into_iter().chain(positional(arguments)).collect();
        let first = operands
            .first()
            .copied()
            .unwrap_or_else(|| self.own(Form::Null, site));
        let relation = word.relation.unwrap_or(Relation::Other);
        match word.role {
            Role::Check => self.assert_word(
                word,
                false,
                positional(arguments).collect(),
                arguments,
                site,
            ),
            Role::ReceiverCheck => self.assert_word(word, false, operands, arguments, site),
            Role::Subject => self.expectation(first, site),
            Role::Predicate => self.claim(relation, &operands, word.negated, site),
            Role::Pattern => self.own(Form::Pattern(relation, word.negated), site),
            Role::Fail | Role::Skip | Role::Done | Role::Provide => {
                self.control(word.role, arguments, site);
                self.own(Form::Null, site)
            }
            Role::Unfollowed => {
                self.check_unfollowed(site);
                self.run_project_code(callee, arguments, None, site)
            }
            Role::Raises => {
                self.trace.arranged_failure = true;
                self.failed_itself = true;
                self.op(Operator::Combine, &operands, site)
            }
            Role::Recording => self.make(
                Form::Pattern(Relation::Snapshot, false),
                Origin::Project,
                site,
            ),
            Role::Escalates => {
                self.escalate(word, first, site);
                self.unknown(site)
            }
            Role::Signals => {
                self.trace.arranged_failure |=
                    positional(arguments).any(|each| each.is_new_error());
                self.run_project_code(callee, arguments, None, site)
            }
            Role::Inert => {
                self.notice_environment(first);
                self.unknown(site)
            }
            Role::Merge
                if let [
                    Form::Record {
                        class: None,
                        entries,
                    },
                    Form::Record { entries: added, .. },
                ] = operands.iter().map(|each| each.form).collect::<Vec<_>>()[..]
                    && self.guards.is_empty() =>
            {
                let merged = self.record(None, &[entries, added].concat(), site);
                self.replace(first, merged);
                merged
            }
            Role::Row => self.list(&operands, site),
            Role::Generated => self.run_property(&operands, site),
            Role::Length if operands.len() == 1 => self.length(first, site),
            Role::TypeOf if operands.len() == 1 => self.op(Operator::TypeOf, &operands, site),
            // Whether the project's constants are distinct is not the test's own data.
            Role::Collect if first.origin == Origin::Named => {
                self.op(Operator::Combine, &operands, site)
            }
            Role::Transparent | Role::Collect if !operands.is_empty() => first,
            Role::Lends => {
                self.escape(first);
                self.changed(first)
            }
            Role::Search if word.relation.is_some() => {
                self.run_project_code(callee, arguments, Some(word.role), site)
            }
            Role::Convert
                if operands.len() == 1
                    && first.is_own()
                    && matches!(
                        first.form,
                        Form::Text(_) | Form::List(_) | Form::Record { class: None, .. }
                    ) =>
            {
                first
            }
            // The project may have written the conversion of one of its own values.
            Role::Into
                if operands.len() == 1
                    && (first.is_own()
                        || matches!(first.form, Form::Constant { class: None, .. })) =>
            {
                self.make(
                    Form::Op(Operator::Cast, self.slice(&[first])),
                    first.origin.max(Origin::Named),
                    site,
                )
            }
            // `.expect(2)` is no message for a panic but the calls that a mock server requires.
            Role::Unwrap
                if operands.get(1).is_some_and(|count| {
                    count.number().is_some() || matches!(count.form, Form::Op(Operator::Range, _))
                }) =>
            {
                self.check_other(Relation::Other, site);
                self.run_project_code(callee, arguments, None, site)
            }
            Role::Unwrap if !operands.is_empty() && !is_method_of_struct(callee) => {
                self.unwrap(first, site)
            }
            Role::Variant => self.variant(relation, first, site),
            Role::Collection if operands.is_empty() => self.collection(arguments, site),
            Role::Format => self.op(
                Operator::Format,
                &arguments
                    .iter()
                    .map(|argument| argument.value)
                    .collect::<Vec<_>>(),
                site,
            ),
            Role::Data if let Some(default) = self.field_default(arguments, site) => default,
            Role::Each
                if let (Some(over), [action]) = (receiver, arguments)
                    && !matches!(over.form, Form::Call { role: None, .. } if !action.value.is_closure()) =>
            {
                self.each(over, action.value, site)
            }
            Role::Invoke
                if let Some(action) = operands.iter().find(|operand| operand.is_closure()) =>
            {
                self.invoke(word, action, receiver, &operands, site)
            }
            Role::Invoke if receiver.is_none() && word.relation.is_none() => {
                self.op(Operator::Combine, &operands, site)
            }
            Role::Promise if first.is_closure() => self.promise(first, site),
            Role::Catch
                if let (Some(promise), Some(handler)) =
                    (receiver, positional(arguments).next()) =>
            {
                self.catch(promise, handler, site)
            }
            Role::Mutator | Role::Merge
                if first.origin != Origin::Project
                    && !matches!(
                        first.peeled().form,
                        Form::Record { class: Some(_), .. } | Form::Constant { .. }
                    ) =>
            {
                self.mutate(first, operands.get(1..).unwrap_or_default(), site);
                self.op(Operator::Combine, &operands, site)
            }
            Role::Reorders => {
                let result = self.library_call(callee, arguments, Role::Pure, site);
                if first.origin != Origin::Project {
                    self.mutate(first, &[result], site);
                }
                result
            }
            Role::Program => self.run_project_code(callee, arguments, Some(word.role), site),
            Role::Write => {
                if !self.guards.is_empty() {
                    self.trace.recorded.extend(&operands);
                }
                self.run_project_code(callee, arguments, Some(word.role), site)
            }
            Role::Parser
                if positional(arguments)
                    .chain(receiver)
                    .any(|input| input.origin == Origin::Project) =>
            {
                self.check(self.claim(Relation::Other, &operands, false, site), site);
                self.library_call(callee, arguments, word.role, site)
            }
            Role::Parser if word.relation.is_some() => {
                self.run_project_code(callee, arguments, None, site)
            }
            Role::Pure
            | Role::Object
            | Role::Search
            | Role::Parser
            | Role::Absolute
            | Role::Collection
            | Role::Convert
            | Role::Length
            | Role::Each
            | Role::Every
            | Role::Transparent
            | Role::Environment
            | Role::Clock
            | Role::TypeOf
            | Role::Data => self.library_call(callee, arguments, word.role, site),
            Role::Mock | Role::Patch | Role::Spy => self.new_mock(arguments, site),
            _ => self.run_project_code(callee, arguments, None, site),
        }
    }

    pub(super) fn escalate(&mut self, word: &Word, action: V<'a>, site: Site<'a>) {
        if let (Some(action), Some(alias)) = (action.text(), &word.alias)
            && action.starts_with(&**alias)
        {
            self.check_other(Relation::Other, site);
        }
    }

    fn control(&mut self, role: Role, arguments: &[Argument<'a>], site: Site<'a>) {
        let first = positional(arguments).next();
        match role {
            Role::Skip if first.is_none_or(|reason| reason.is_title()) => self.skip(),
            Role::Fail => {
                // A panic inside a fake is a failure that the test arranges, or a guard.
                self.failed_itself = true;
                self.fail(site);
                self.flow = Flow::Return;
            }
            // `done()` in a callback is a spy that must be called; `done(error)` is a failure.
            Role::Done if self.phase != Phase::Body => {}
            Role::Done if self.in_callback() => self.check_other(Relation::Other, site),
            Role::Done
                if first.is_some_and(|error| !error.is_scalar()) && !self.guards.is_empty() =>
            {
                self.fail(site)
            }
            Role::Provide => {
                first.into_iter().for_each(|value| self.give(value));
                self.stack
                    .last_mut()
                    .into_iter()
                    .for_each(|fixture| fixture.yielded = true);
            }
            _ => {}
        }
    }

    /// A call into a library that only computes. On anything but the test's own data it may
    /// just as well be a method of the project.
    pub(super) fn library_call(
        &mut self,
        callee: V<'a>,
        arguments: &[Argument<'a>],
        role: Role,
        site: Site<'a>,
    ) -> V<'a> {
        let receiver = match callee.form {
            Form::Member { owner, .. } => Some(owner),
            _ => None,
        };
        let source =
            receiver.or_else(|| positional(arguments).find(|argument| !argument.is_closure()));
        let mut arguments = arguments.to_vec();
        let may_be_project = receiver.is_some_and(|owner| owner.origin == Origin::Project)
            && self.function_of(callee).is_some();
        for argument in arguments
            .iter_mut()
            .filter(|argument| argument.value.is_closure() && !may_be_project)
        {
            let item = source.map_or(self.unknown(site), |source| self.item_of(source, site));
            let guard = Guard {
                kind: GuardKind::Loop,
                condition: source.unwrap_or(item),
                site,
            };
            let action = argument.value;
            argument.value = self.guarded(guard, |machine| {
                machine.call(action, &[Argument::positional(item); 3], site)
            });
        }
        if receiver.is_some_and(|owner| !self.is_own_now(owner)) {
            return self.run_project_code(callee, &arguments, Some(role), site);
        }
        self.computed(
            Form::Call {
                callee,
                arguments: self.slice(&arguments),
                tick: 0,
                role: Some(role),
            },
            site,
        )
    }

    fn each(&mut self, over: V<'a>, action: V<'a>, site: Site<'a>) -> V<'a> {
        let place = Argument::positional(self.op(Operator::Combine, &[], site));
        let round = |machine: &mut Self, item| {
            machine.call(
                action,
                &[Argument::positional(item), place]
                    [..1 + usize::from(machine.language.registers_tests())],
                site,
            )
        };
        match self.for_each_item(over, true, site, round) {
            Ok(values) => self.list(&values, site),
            Err(values) => self.op(Operator::Combine, &[&[over], &values[..]].concat(), site),
        }
    }

    /// `dict(a=1)`, `list()` or `Vec::new()`.
    fn collection(&mut self, arguments: &[Argument<'a>], site: Site<'a>) -> V<'a> {
        let entries: Vec<Entry> = arguments
            .iter()
            .map(|each| {
                (
                    each.name.map(|name| self.own(Form::Text(name), site)),
                    each.value,
                )
            })
            .collect();
        if entries.is_empty() {
            self.list(&[], site)
        } else {
            self.record(None, &entries, site)
        }
    }

    /// The default that `Field(...)` or `field(...)` declares.
    fn field_default(&mut self, arguments: &[Argument<'a>], site: Site<'a>) -> Option<V<'a>> {
        let made = named(arguments, "default_factory").map(|factory| self.call(factory, &[], site));
        made.or(named(arguments, "default"))
            .or(positional(arguments).next())
    }

    /// A property's function runs on any input, and fails when it answers false.
    fn run_property(&mut self, operands: &[V<'a>], site: Site<'a>) -> V<'a> {
        self.trace.generated = true;
        if let Some(property) = operands
            .iter()
            .rfind(|operand| operand.is_closure() && self.side_of(operand) == Side::Test)
        {
            let anything = Argument {
                name: None,
                value: self.unknown(site),
                spread: true,
            };
            let answer = self.enter(property, &[anything], site);
            self.check_answer(answer, site);
        }
        self.unknown(site)
    }

    pub(super) fn check_answer(&mut self, answer: V<'a>, site: Site<'a>) {
        if !matches!(
            answer.form,
            Form::Null | Form::Expectation { .. } | Form::Variant(..) | Form::List([])
        ) {
            self.check(answer, site);
        }
    }
}

fn is_method_of_struct(callee: V) -> bool {
    match callee.form {
        Form::Member { owner, .. } => {
            matches!(owner.peeled().form, Form::Record { class: Some(_), .. })
        }
        _ => false,
    }
}
