//! Checks that compare a result with itself, or with that of the same call made again.

use super::{Classifier, Judgement};
use crate::base::ids::Reason;
use crate::base::naming;
use crate::eval::value::{Form, Frame, V};
use crate::lang::ir::{Answer, BindMode, Expr, Function, Kind, Operator};
use crate::lang::vocabulary::{ClassRole, LibraryRole, Position, Relation};

/// Calls that are followed in search of something that could give another answer the next time.
const DEPTH: usize = 2;

impl<'a> Classifier<'_, 'a> {
    /// `r == r`
    pub(super) fn repeated_value(
        &mut self,
        one: V<'a>,
        other: V<'a>,
        call: V<'a>,
    ) -> Option<Judgement<'a>> {
        // A copy that was kept aside may differ from the object by now.
        let is_same_state =
            matches!(one.form, Form::Changed(_)) == matches!(other.form, Form::Changed(_));
        (is_same_state && !self.may_define_equality(call)).then(|| self.self_comparison(call))
    }

    /// `f(x) == f(x)`
    pub(super) fn repeated_call(
        &mut self,
        relation: Relation,
        call: V<'a>,
        other: V<'a>,
    ) -> Option<Judgement<'a>> {
        let Form::Call { callee, .. } = call.form else {
            return None;
        };
        // Two names for one function show that one is an alias of the other.
        let spelling = |each: V<'a>| each.site.module.callee_spelling(each.site.span);
        let is_alias =
            !matches!(callee.form, Form::Member { .. }) && spelling(call) != spelling(other);
        let is_seeded = call.any(&mut |part| match part.form {
            Form::Call { arguments, .. } => arguments
                .iter()
                .filter_map(|each| each.name)
                .any(naming::may_vary),
            _ => part.external_name().is_some_and(naming::may_vary),
        });
        let is_repeatable = match self.reader.code_of(callee) {
            Some((function, frame)) => {
                !self.may_vary(function, frame, DEPTH)
                    && !self.has_own_equality(call)
                    && self
                        .reader
                        .vocabulary
                        .role(Position::Definition, &function.name)
                        != ClassRole::Compares
            }
            None => matches!(callee.form, Form::External(_)),
        };
        let asks_for_identity =
            relation == Relation::Identical && self.reader.answer_of(callee) != Answer::Plain;
        let is_meant = !is_repeatable || is_alias || is_seeded || asks_for_identity;
        (!(is_meant || self.was_worked_on(call, other) || self.was_worked_on(other, call)))
            .then(|| self.self_comparison(call))
    }

    fn self_comparison(&mut self, call: V<'a>) -> Judgement<'a> {
        let function = match call.form {
            Form::Call { callee, .. } => self.reader.function_of(callee),
            _ => None,
        };
        Judgement::weak(
            Reason::SelfComparison,
            call.name(),
            function.map(|it| it.site),
        )
    }

    /// Whether comparing what a call gives may run the project's code, which is then under test.
    fn may_define_equality(&mut self, call: V<'a>) -> bool {
        let Form::Call { callee, .. } = call.form else {
            return true;
        };
        if self.reader.semantics.items_are_members {
            return false;
        }
        if self.reader.class_of(call).is_some() {
            return self.has_own_equality(call);
        }
        let is_declared = self
            .reader
            .code_of(callee)
            .is_some_and(|it| it.0.annotation.is_some());
        match self.reader.answer_of(callee) {
            Answer::Plain | Answer::Boolean | Answer::Nothing => false,
            Answer::Object if is_declared => self.is_constructor(call),
            _ => {
                let results = self.results_of(call);
                results.is_empty()
                    || results.iter().any(|it| {
                        matches!(
                            it.peeled().form,
                            Form::Call { role: None, .. } | Form::Member { .. } | Form::Unknown
                        )
                    })
            }
        }
    }

    fn has_own_equality(&mut self, call: V<'a>) -> bool {
        let class = self.reader.class_of(call);
        class.is_some_and(|class| self.reader.has_method(class, ClassRole::Compares))
    }

    /// Whether a function keeps state, or draws on hashing, chance or a cache.
    fn may_vary(&mut self, function: &'a Function, frame: &'a Frame<'a>, depth: usize) -> bool {
        let is_local = |name: &str| {
            function.body.any(|part| matches!(&part.kind, Kind::Bind(bind) if bind.mode != BindMode::Assign && bind.target.named(name).is_some()))
        };
        let is_shared = |target: &Expr| target.root_name().is_some_and(|name| !is_local(name));
        let mut callees = Vec::new();
        let keeps_state = function.body.any(|part| match &part.kind {
            Kind::Op(Operator::BitXor | Operator::Shift, _) => true,
            Kind::Bind(bind) => {
                (bind.mode == BindMode::Assign
                    || matches!(bind.target.kind, Kind::Member(_) | Kind::Index(_)))
                    && is_shared(&bind.target)
            }
            Kind::Discard(inner) => {
                matches!(inner.kind, Kind::Call(_) | Kind::Await(_)) && is_shared(inner)
            }
            Kind::Call(call) => {
                callees.push(&call.callee);
                false
            }
            _ => false,
        });
        let is_wrapped = !function.decorators.is_empty() && self.reader.semantics.definitions_run;
        is_wrapped
            || keeps_state
            || callees.into_iter().any(|written| {
                let is_named = !written.any(|part| matches!(part.kind, Kind::Call(_)));
                let callee = is_named.then(|| self.reader.meaning(written, frame));
                match callee.and_then(|callee| self.reader.code_of(callee)) {
                    Some((inner, home)) => depth > 0 && self.may_vary(inner, home, depth - 1),
                    None => {
                        let name = callee
                            .and_then(|it| it.external_name())
                            .or(written.last_name());
                        name.is_some_and(|name| {
                            naming::may_vary(name)
                                || self.reader.vocabulary.role(Position::Function, name)
                                    == LibraryRole::Clock
                        })
                    }
                }
            })
    }

    /// Whether only one call is given an object that earlier calls may have changed.
    fn was_worked_on(&self, call: V<'a>, other: V<'a>) -> bool {
        let holds = |whole: V<'a>, wanted: V<'a>| whole.any(&mut |part| std::ptr::eq(part, wanted));
        let is_object = |part: V| {
            matches!(
                part.form,
                Form::Call { .. }
                    | Form::Record { .. }
                    | Form::Instance(_)
                    | Form::List(_)
                    | Form::Member { .. }
            )
        };
        let mut objects = Vec::new();
        call.any(&mut |part| {
            objects.extend(
                (is_object(part) && !std::ptr::eq(part, call) && !holds(other, part))
                    .then_some(part),
            );
            false
        });
        !objects.is_empty()
            && self
                .trace
                .calls
                .iter()
                .any(|earlier| match earlier.call.form {
                    Form::Call { callee, .. } if let Some(owner) = callee.receiver() => {
                        objects.iter().any(|it| std::ptr::eq(*it, owner.peeled()))
                            && !holds(call, earlier.call)
                    }
                    _ => false,
                })
    }
}
