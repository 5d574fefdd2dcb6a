//! What the functions of standard libraries do when they are called.

use crate::base::naming;
use crate::eval::Evaluator;
use crate::eval::state::Activation;
use crate::eval::value::{Argument, Entry, Form, Origin, Site, V, named, positional};
use crate::eval::{Guard, GuardKind};
use crate::lang::ir::Operator;
use crate::lang::vocabulary::{
    CheckRole, ClassRole, LibraryRole, Relation, Role, RunnerRole, Word,
};

impl<'a> Evaluator<'a> {
    pub(in crate::eval) fn apply(
        &mut self,
        word: &Word,
        callee: V<'a>,
        receiver: Option<V<'a>>,
        arguments: &[Argument<'a>],
        site: Site<'a>,
    ) -> V<'a> {
        let result = self.result_of_word(word, callee, receiver, arguments, site);
        match (word.role, receiver, result.form) {
            (Role::Runner(RunnerRole::Row), _, Form::List(cells)) => {
                cells
                    .iter()
                    .for_each(|cell| _ = self.worded(cell, arguments, site));
                result
            }
            (
                Role::Library(LibraryRole::Transparent) | Role::Check(CheckRole::Predicate),
                None,
                _,
            ) => self.worded(result, arguments, site),
            _ => result,
        }
    }

    fn result_of_word(
        &mut self,
        word: &Word,
        callee: V<'a>,
        receiver: Option<V<'a>>,
        arguments: &[Argument<'a>],
        site: Site<'a>,
    ) -> V<'a> {
        use LibraryRole::*;
        if let Some(result) = self
            .framework()
            .apply(self, word, callee, receiver, arguments, site)
        {
            return result;
        }
        let operands: Vec<_> = receiver.into_iter().chain(positional(arguments)).collect();
        let first = operands
            .first()
            .copied()
            .unwrap_or_else(|| self.own(Form::Null, site));
        let relation = word.relation.unwrap_or(Relation::Other);
        match word.role {
            Role::Check(CheckRole::Predicate)
                if word.alias.as_deref() == Some("trim")
                    && let Some(text) = first.text() =>
            {
                self.claim(
                    relation,
                    &[self.own(Form::Text(text.trim()), site)],
                    word.negated,
                    site,
                )
            }
            Role::Check(CheckRole::Predicate)
                if relation == Relation::Empty && self.is_optional(first) =>
            {
                self.claim(Relation::Exists, &operands, !word.negated, site)
            }
            // `Arrays.asList(array)` holds the items of `array`, and not `array` itself.
            Role::Library(Items)
                if operands.len() == 1 && !first.is_scalar() && self.class_of(first).is_none() =>
            {
                self.library_call(callee, arguments, Role::Library(Object), site)
            }
            Role::Library(Items) => self.list(&operands, site),
            Role::Check(CheckRole::Predicate) => {
                self.claim(relation, &operands, word.negated, site)
            }
            Role::Check(CheckRole::Signals) => {
                self.trace.arranged_failure |= positional(arguments).any(|each| {
                    each.is_new_error() || matches!(each.form, Form::Variant(Relation::Err, _))
                });
                self.run_project_code(callee, arguments, None, site)
            }
            Role::Library(Inert) => {
                self.notice_environment(first);
                self.opaque(site)
            }
            Role::Library(Merge)
                if let [
                    Form::Record {
                        class: None,
                        entries,
                    },
                    Form::Record { entries: added, .. },
                ] = operands.iter().map(|each| each.form).collect::<Vec<_>>()[..]
                    && self.control.guards.is_empty() =>
            {
                let merged = self.record(None, &[entries, added].concat(), site);
                self.replace(first, merged);
                merged
            }
            Role::Library(Length) if operands.len() == 1 => self.length(first, site),
            Role::Library(TypeOf) if operands.len() == 1 => {
                self.op(Operator::TypeOf, &operands, site)
            }
            // `len(set(CODES))` tests the project's `CODES`, so it is not the test's own data.
            Role::Library(Collect) if first.origin == Origin::Named => {
                self.combined(&operands, site)
            }
            Role::Library(Transparent | Collect)
                if let Some(subject) = operands.get(usize::from(word.subject_second)) =>
            {
                subject
            }
            Role::Library(Lends) => {
                self.escape(first);
                self.changed(first)
            }
            Role::Library(Search) if word.relation.is_some() => {
                self.run_project_code(callee, arguments, Some(word.role), site)
            }
            Role::Library(Convert)
                if operands.len() == 1
                    && first.is_own()
                    && matches!(
                        first.form,
                        Form::Text(_) | Form::List(_) | Form::Record { class: None, .. }
                    ) =>
            {
                first
            }
            Role::Library(Convert)
                if let Some(name) = callee.name()
                    && self.is_derived(first, name) =>
            {
                self.make(first.form, first.origin, first.site)
            }
            // `"tea".into()` may run a `From` of the project.
            Role::Library(Into)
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
            Role::Library(Unwrap)
                if operands.get(1).is_some_and(|count| {
                    count.number().is_some() || matches!(count.form, Form::Op(Operator::Range, _))
                }) =>
            {
                self.check_other(Relation::Other, site);
                self.run_project_code(callee, arguments, None, site)
            }
            Role::Library(Unwrap) if !operands.is_empty() && !is_method_of_struct(callee) => {
                self.unwrap(first, site)
            }
            Role::Library(Variant) => {
                // `fmt.Errorf("%w", err)` calls the methods of the project's `err`.
                if operands.iter().skip(1).any(|it| !it.is_own()) {
                    self.reach_project();
                    return self.variant(relation, self.mixed_by_project(&operands, site), site);
                }
                self.variant(relation, first, site)
            }
            Role::Library(Collection) if operands.is_empty() => self.collection(arguments, site),
            Role::Library(Format) => self.op(
                Operator::Format,
                &arguments
                    .iter()
                    .map(|argument| argument.value)
                    .collect::<Vec<_>>(),
                site,
            ),
            Role::Class(ClassRole::Data)
                if let Some(default) = self.field_default(arguments, site) =>
            {
                default
            }
            Role::Library(Each)
                if let (Some(over), [action]) = (receiver, arguments)
                    && !matches!(over.form, Form::Call { role: None, .. } if !action.value.is_closure()) =>
            {
                self.each(over, action.value, site)
            }
            Role::Library(Invoke)
                if let Some(action) = operands.iter().find(|operand| operand.is_closure()) =>
            {
                self.invoke(word, action, receiver, &operands, site)
            }
            Role::Library(Invoke) if receiver.is_none() && word.relation.is_none() => {
                self.combined(&operands, site)
            }
            Role::Library(Promise) if first.is_closure() => self.promise(first, site),
            Role::Library(Promise) if arguments.is_empty() => self.promise_with_resolvers(site),
            Role::Library(Catch)
                if let (Some(promise), Some(handler)) =
                    (receiver, positional(arguments).next()) =>
            {
                self.catch(promise, handler, site)
            }
            Role::Library(Mutator | Merge)
                if first.origin != Origin::Project
                    && !matches!(
                        first.peeled().form,
                        Form::Record { class: Some(_), .. } | Form::Constant { .. }
                    ) =>
            {
                self.mutate(first, operands.get(1..).unwrap_or_default(), site);
                self.combined(&operands, site)
            }
            Role::Library(Reorders) => {
                let result = self.library_call(callee, arguments, Role::Library(Pure), site);
                if first.origin != Origin::Project {
                    self.mutate(first, &[result], site);
                }
                result
            }
            Role::Library(Acts) => {
                if first.is_search() {
                    self.check_in_passing(Relation::Other, &[], site);
                }
                self.run_project_code(callee, arguments, None, site)
            }
            Role::Library(Program) => {
                self.run_project_code(callee, arguments, Some(word.role), site)
            }
            Role::Library(Write) => {
                if !self.control.guards.is_empty() {
                    self.trace.recorded.extend(&operands);
                    self.notice_recording(&operands);
                }
                self.run_project_code(callee, arguments, Some(word.role), site)
            }
            Role::Library(Parser)
                if positional(arguments)
                    .chain(receiver)
                    .any(|input| input.origin == Origin::Project) =>
            {
                if word.relation.is_some() {
                    self.reach_project();
                }
                self.check(self.claim(Relation::Other, &operands, false, site), site);
                // `json.Unmarshal(text, &cart)` fills `cart`.
                positional(arguments)
                    .skip(1)
                    .for_each(|target| self.escape(target));
                self.library_call(callee, arguments, word.role, site)
            }
            Role::Library(Parser) if word.relation.is_some() => {
                self.reach_project();
                self.run_project_code(callee, arguments, None, site)
            }
            Role::Library(
                Pure | Object | Search | Parser | Absolute | Collection | Convert | Length | Each
                | Every | Transparent | Environment | Clock | TypeOf,
            )
            | Role::Class(ClassRole::Data) => self.library_call(callee, arguments, word.role, site),
            _ => self.run_project_code(callee, arguments, None, site),
        }
    }

    /// A call into a library that only computes. On anything but the test's own data it may
    /// just as well be a method of the project.
    pub(in crate::eval) fn library_call(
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
            let item = source.map_or(self.opaque(site), |source| self.item_of(source, site));
            let guard = Guard::new(GuardKind::Loop, source.unwrap_or(item), site);
            let action = argument.value;
            argument.value = self.guarded(guard, |ev| {
                ev.call(action, &[Argument::positional(item); 3], site)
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

    /// Notices a helper that rewrites its golden file: `if *update { os.WriteFile(path, got) }`.
    fn notice_recording(&mut self, written: &[V<'a>]) {
        let is_switch = |guard: &&Guard<'a>| {
            matches!(guard.kind, GuardKind::Arm { .. })
                && !self.test.contains(guard.site)
                && guard
                    .condition
                    .any(&mut |part| part.text().is_some_and(naming::asks_to_record))
        };
        let Some(switch) = self.control.guards.iter().find(is_switch).map(|it| it.site) else {
            return;
        };
        let holds_switch = |it: &&mut Activation| {
            it.function
                .is_some_and(|function| function.span.contains(switch.span))
        };
        if written.iter().any(|it| it.origin == Origin::Project)
            && let Some(helper) = self.control.stack.iter_mut().rfind(holds_switch)
        {
            helper.records_on = Some(switch);
        }
    }

    fn each(&mut self, over: V<'a>, action: V<'a>, site: Site<'a>) -> V<'a> {
        let place = Argument::positional(self.combined(&[], site));
        let round = |ev: &mut Self, item| {
            ev.call(
                action,
                &[Argument::positional(item), place]
                    [..1 + usize::from(ev.semantics.arguments_are_loose)],
                site,
            )
        };
        match self.for_each_item(over, true, site, round) {
            Ok(values) => self.list(&values, site),
            Err(values) => self.combined(&[&[over], &values[..]].concat(), site),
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
}

fn is_method_of_struct(callee: V) -> bool {
    match callee.form {
        Form::Member { owner, .. } => {
            matches!(owner.peeled().form, Form::Record { class: Some(_), .. })
        }
        _ => false,
    }
}
