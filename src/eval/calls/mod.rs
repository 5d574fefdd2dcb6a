//! Calls: test-side code is entered, the vocabulary is applied, and the rest is code under test.
//!
//! | Call | What happens | Where |
//! |---|---|---|
//! | `make_cart()`, a helper | its body is evaluated with the arguments | `enter.rs` |
//! | `len(items)`, in the vocabulary | its role is applied | `library.rs` |
//! | `cart.total()` | the receiver decides among these | `methods.rs` |
//! | `checkout(cart)`, the implementation | it is recorded, and `cart` escapes | `run_project_code` |
//! | `verify_receipt(x)`, found nowhere | the same, and by its name it may be a check | `call_unknown` |

mod enter;
pub mod escape;
mod library;
mod macros;
mod methods;
mod promises;
pub mod reach;
pub mod results;
pub mod summaries;

use crate::base::naming;
use crate::eval::value::{Argument, Declarer, Form, Frame, Origin, Site, V};
use crate::eval::{Evaluator, Guard, GuardKind, Invocation, Phase};
use crate::lang::ir::{self, Kind, PARENT, Type};
use crate::lang::layout::Side;
use crate::lang::vocabulary::{LibraryRole, Position, Role};

impl<'a> Evaluator<'a> {
    pub(in crate::eval) fn eval_call(
        &mut self,
        call: &'a ir::Call,
        frame: &'a Frame<'a>,
        site: Site<'a>,
    ) -> V<'a> {
        if let Some(result) = self.framework().configured_call(self, call, frame, site) {
            return result;
        }
        if let Some(input) = call.macro_input {
            return self.invoke_macro(call, input, frame, site);
        }
        if self.semantics.has_class_scope
            && let Some(result) = self.call_in_class(call, frame, site)
        {
            return result;
        }
        let callee = match &call.callee.kind {
            Kind::Await(inner) => inner,
            _ => &call.callee,
        };
        match &callee.kind {
            Kind::Member(member) => {
                let (owner, name) = (&member.0, member.1.as_str());
                if owner.is_parent() {
                    return self.call_parent(Some(name), call, frame, site);
                }
                let receiver = self.eval(owner, frame);
                let arguments = self.eval_arguments(&call.arguments, frame);
                if matches!(
                    self.vocabulary.role(Position::Method, name),
                    Some(Role::Library(
                        LibraryRole::Mutator | LibraryRole::Merge | LibraryRole::Reorders
                    ))
                ) {
                    self.notice_mutation(owner, frame);
                }
                self.call_method(receiver, name, &arguments, frame, site)
            }
            Kind::Name(name) if name == PARENT => self.call_parent(None, call, frame, site),
            _ => {
                let callee = self.eval(callee, frame);
                let arguments = self.eval_arguments(&call.arguments, frame);
                self.call_from(callee, &arguments, frame, site)
            }
        }
    }

    /// In `parse::<Cart>(text)` the type chooses the code. `calls` is how many came before.
    pub(in crate::eval) fn apply_type_arguments(
        &mut self,
        call: &'a ir::Call,
        calls: usize,
        result: V<'a>,
        frame: &'a Frame<'a>,
        site: Site<'a>,
    ) -> V<'a> {
        let Some(target) = call.type_arguments.first() else {
            return result;
        };
        if self.trace.calls.len() > calls {
            self.reach_project();
        }
        self.collected_into(Type(target), call, result, frame, site)
    }

    /// In `let ring: Ring = items.collect()` or `items.into()`, the code of `Ring` does the work.
    pub(in crate::eval) fn collected_into(
        &mut self,
        target: Type<'a>,
        call: &'a ir::Call,
        items: V<'a>,
        frame: &'a Frame<'a>,
        site: Site<'a>,
    ) -> V<'a> {
        let method = call.callee.last_name().unwrap_or_default();
        let role = self.vocabulary.role(Position::Method, method);
        if role != LibraryRole::Collect && role != LibraryRole::Into
            || !self.is_project_type(target, frame)
        {
            return items;
        }
        self.run_project_code(
            self.unknown(site),
            &[Argument::positional(items)],
            None,
            site,
        )
    }

    pub fn eval_arguments(
        &mut self,
        arguments: &'a [ir::Argument],
        frame: &'a Frame<'a>,
    ) -> Vec<Argument<'a>> {
        let mut values = Vec::with_capacity(arguments.len());
        for argument in arguments {
            let (value, spread) = (
                self.eval(&argument.value, frame),
                matches!(argument.value.kind, Kind::Spread(_)),
            );
            match value.form {
                Form::List(items) if spread => values.extend(
                    items
                        .iter()
                        .map(|item| Argument::positional(self.current(item))),
                ),
                Form::Record { entries, .. }
                    if spread
                        && entries
                            .iter()
                            .all(|(key, _)| key.and_then(|key| key.text()).is_some()) =>
                {
                    for &(key, value) in entries {
                        let name = key.and_then(|key| key.text());
                        values.retain(|earlier: &Argument| earlier.name != name);
                        values.push(Argument::new(name, self.current(value)));
                    }
                }
                _ => values.push(Argument {
                    name: argument.name.as_deref(),
                    value,
                    spread,
                }),
            }
        }
        values
    }

    /// A call from source, which may name a module to mock or a path to patch.
    pub(in crate::eval) fn call_from(
        &mut self,
        callee: V<'a>,
        arguments: &[Argument<'a>],
        frame: &'a Frame<'a>,
        site: Site<'a>,
    ) -> V<'a> {
        let word = match callee.form {
            Form::External(name) => self.vocabulary.word(Position::Function, name),
            _ => None,
        };
        word.and_then(|word| {
            self.framework()
                .replace(self, word.role, arguments, frame, site)
        })
        .unwrap_or_else(|| self.call(callee, arguments, site))
    }

    pub fn call(&mut self, callee: V<'a>, arguments: &[Argument<'a>], site: Site<'a>) -> V<'a> {
        let result = self.within_depth(|ev| ev.dispatch(callee, arguments, site));
        result.unwrap_or_else(|| self.unknown(site))
    }

    fn dispatch(&mut self, callee: V<'a>, arguments: &[Argument<'a>], site: Site<'a>) -> V<'a> {
        match callee.form {
            Form::Closure { function, .. } => match self.side_of(callee) {
                Side::Test => self.enter(callee, arguments, site),
                Side::Kit if self.phase != Phase::Reading => {
                    self.enter_kit(callee, arguments, site)
                }
                // A function written inside the one being read.
                _ if self.phase == Phase::Reading && function.name.is_empty() => {
                    self.enter(callee, arguments, site)
                }
                _ => self.run_project_code(callee, arguments, None, site),
            },
            Form::Class { .. } => self.construct(callee, arguments, site),
            Form::Constant {
                class: Some(_),
                bind,
                ..
            } if bind.value.is_none() && self.semantics.builds_by_functions => {
                self.tuple_struct(callee, arguments, site)
            }
            Form::Namespace(_) => match self.member(callee, ir::DEFAULT_EXPORT, site) {
                default if default.identity() == callee.identity() => {
                    self.run_project_code(callee, arguments, None, site)
                }
                default => self.call(default, arguments, site),
            },
            Form::External(name) => match self.vocabulary.word(Position::Function, name) {
                Some(word) => self.apply(word, callee, None, arguments, site),
                None => self.call_unknown(callee, arguments, site),
            },
            Form::Mock(_) | Form::Declarer(_) | Form::Expectation { .. } => {
                self.framework().call(self, callee, arguments, site)
            }
            Form::Member { owner, name }
                if matches!(owner.form, Form::Expectation { .. })
                    || matches!(owner.peeled().form, Form::Instance(_)) =>
            {
                let frame = self.file_frame(self.file);
                self.call_method(owner, name, arguments, frame, site)
            }
            // `(process.env.CI ? test.skip : test)("adds", ..)` is `test.skipIf(process.env.CI)`.
            Form::Either {
                options: &[one, other],
                conditions: &[condition],
            } if let (Form::Declarer(one), Form::Declarer(other)) = (one.form, other.form)
                && one.skipped != other.skipped =>
            {
                let declarer = Declarer {
                    skipped: false,
                    condition: Some((condition, one.skipped)),
                    ..*one
                };
                self.call(
                    self.own(Form::Declarer(self.keep(declarer)), site),
                    arguments,
                    site,
                )
            }
            Form::Either {
                options,
                conditions,
            } if options.len() <= 4 => {
                let guard = Guard::new(GuardKind::Arm { index: 0, count: 1 }, callee, site);
                let callable = options.iter().filter(|option| !option.is_scalar());
                let results: Vec<_> = callable
                    .map(|option| self.guarded(guard, |ev| ev.call(option, arguments, site)))
                    .collect();
                if results.is_empty() {
                    self.call_unknown(callee, arguments, site)
                } else {
                    self.either(&results, conditions, site)
                }
            }
            Form::Stubbed { value, .. } | Form::ReadBack(value) => {
                self.call(value, arguments, site)
            }
            Form::Changed(inner) if matches!(inner.form, Form::Either { .. }) => {
                self.call(inner, arguments, site);
                self.call_unknown(callee, arguments, site)
            }
            Form::Unfollowed => {
                self.check_unfollowed(site);
                self.run_project_code(callee, arguments, None, site);
                callee
            }
            _ => self.call_unknown(callee, arguments, site),
        }
    }

    pub(in crate::eval) fn call_unknown(
        &mut self,
        callee: V<'a>,
        arguments: &[Argument<'a>],
        site: Site<'a>,
    ) -> V<'a> {
        // `(path, done) => done(new Error("full"))` arranges a failure.
        self.trace.arranged_failure |=
            self.control.in_callback() && arguments.iter().any(|each| each.value.is_new_error());
        let is_unused = self.control.statement == site.span;
        let name = callee.name().unwrap_or_default();
        let may_check = match callee.form {
            Form::External(path) => {
                naming::may_assert(name)
                    || is_unused && naming::is_test_kit(&path[..path.len() - name.len()])
                    || is_unused && self.may_be_lost_helper(path, site)
            }
            // `then(result)`, where `then` is a parameter that may hold any test-side function.
            Form::Unknown => is_unused && !self.control.in_callback(),
            _ => {
                // `kit.assert.calledOnce(spy)`
                let group = callee
                    .receiver()
                    .filter(|it| matches!(it.form, Form::Member { .. }));
                (naming::is_assertion(name)
                    || is_unused
                        && group
                            .and_then(|it| it.name())
                            .is_some_and(naming::is_assertion)
                    || is_unused && self.phase == Phase::Body && naming::may_assert(name))
                    && self
                        .function_of(callee)
                        .is_none_or(|it| self.side_of(it) != Side::Implementation)
            }
        };
        let is_given_the_test = arguments.iter().any(|each| self.is_handle(each.value));
        // `tester.path("slug").isEqualTo("a-b")`, of a library that is not known.
        let is_matcher = || {
            let is_known = |root| self.vocabulary.word(Position::Library, root).is_some();
            naming::may_be_matcher(name)
                && !arguments.is_empty()
                && callee.outside_root().is_some_and(|it| !is_known(it))
        };
        if may_check || is_unused && (is_given_the_test || is_matcher()) {
            self.check_unfollowed(site);
        } else if is_unused
            && self.phase == Phase::Body
            && let Some(result) = self.result_handed_over(callee, arguments)
        {
            self.check_in_doubt(&[result], site);
        }
        self.run_project_code(callee, arguments, None, site)
    }

    /// What project code gave, where an outside function that is not known is handed it.
    pub(in crate::eval) fn result_handed_over(
        &self,
        callee: V<'a>,
        arguments: &[Argument<'a>],
    ) -> Option<V<'a>> {
        let name = callee.outside_root()?;
        let is_known = self.vocabulary.word(Position::Library, name).is_some()
            || self.vocabulary.word(Position::Function, name).is_some();
        let is_result = |part: V<'a>| {
            matches!(part.form, Form::Call { callee, .. }
                if callee.any(&mut |it| it.origin == Origin::Named && matches!(it.form, Form::Closure { .. } | Form::Class { .. } | Form::Constant { .. })))
        };
        // `assume(total).equals(2)` is handed it earlier in its chain.
        let start = std::iter::successors(Some(callee), |it| it.receiver()).last();
        let earlier = match start.map(|it| it.form) {
            Some(Form::Call {
                callee, arguments, ..
            }) if callee.external_name().is_some() => arguments,
            _ => &[],
        };
        let mut given = arguments.iter().chain(earlier).map(|each| each.value);
        given.find(|value| !is_known && value.any(&mut { is_result }))
    }

    pub(in crate::eval) fn invocation(&self, call: V<'a>) -> Invocation<'a> {
        Invocation {
            call,
            in_setup: self.phase != Phase::Body,
            attempted: !self.control.attempts.is_empty() || self.control.in_callback(),
            only_stores: false,
        }
    }

    /// A call that is not entered: it may run any of the project's code on what it is given.
    pub fn run_project_code(
        &mut self,
        callee: V<'a>,
        arguments: &[Argument<'a>],
        role: Option<Role>,
        site: Site<'a>,
    ) -> V<'a> {
        self.tick += 1;
        let form = Form::Call {
            callee,
            arguments: self.slice(arguments),
            tick: self.tick,
            role,
        };
        let call = self.make(form, Origin::Project, site);
        if self.phase != Phase::Reading {
            let recorded = match call.form {
                Form::Unknown => self.make(
                    Form::Call {
                        callee: call,
                        arguments: &[],
                        tick: self.tick,
                        role,
                    },
                    Origin::Project,
                    site,
                ),
                _ => call,
            };
            let leads_outside = !self.trace.reach.in_body && self.leads_outside(callee, arguments);
            self.trace.add_call(self.invocation(recorded));
            if leads_outside {
                self.reach_project();
            }
            if role.is_none() {
                std::mem::take(&mut self.leftovers.answers)
                    .into_iter()
                    .for_each(|it| self.escape(it));
            }
            match callee.form {
                Form::Member { .. }
                    if role == LibraryRole::Absolute
                        || arguments.is_empty() && self.is_field_getter(callee) => {}
                Form::Member { name, .. }
                    if role == LibraryRole::Pure && name.starts_with("as_") => {}
                _ if let Some(owner) = callee.receiver() => self.escape(owner),
                Form::Closure { .. } | Form::External(_) | Form::Class { .. } => {}
                _ => self.escape(callee),
            }
            arguments
                .iter()
                .for_each(|argument| self.escape(argument.value));
        }
        call
    }
}
