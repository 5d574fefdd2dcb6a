//! Checks that compare a result with itself, or with that of the same call made again.

use super::{Classifier, Judgement};
use crate::base::ids::Reason;

use crate::eval::value::{Form, V};
use crate::lang::ir::Answer;
use crate::lang::vocabulary::{ClassRole, Position, Relation};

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
        (is_same_state && !self.reader.may_define_equality(call))
            .then(|| self.self_comparison(call))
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
        let is_alias = self.reader.are_spelt_apart(call, other);
        let is_repeatable = match self.reader.code_of(callee) {
            Some((function, _)) => {
                !self.reader.has_own_equality(call)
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
        let is_meant = !is_repeatable
            || is_alias
            || asks_for_identity
            || self.reader.differ_in_literals(call, other);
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
