//! Checks whose expected value is the implementation again.

use super::{Classifier, Judgement};
use crate::base::ids::Reason;
use crate::base::naming;
use crate::eval::value::{Form, V};
use crate::lang::ir::{Answer, Expr, Function, Kind, Operator, has_effects, is_straight, results};
use crate::lang::semantics::Semantics;
use crate::lang::vocabulary::{Relation, Role};

impl<'a> Classifier<'_, 'a> {
    pub(super) fn mirrored(
        &mut self,
        relation: Relation,
        actual: V<'a>,
        expected: V<'a>,
    ) -> Option<Judgement<'a>> {
        let call = answering_call(actual)?;
        if !self.is_cleared
            && is_formula(expected, self.reader.semantics)
            && !spells_out_a_record(expected)
            && self.uses_an_input(call, expected)
            && self.declared(actual, expected).is_none()
            && let Some(formula) = self.retyped(actual, without_wrapper(expected), 0)
        {
            return Some(Judgement::weak(
                Reason::RetypedFormula,
                call.name(),
                Some(formula.site),
            ));
        }
        let other = answering_call(expected)?;
        if !are_back_to_back(call, other) || self.is_constructor(other) {
            return None;
        }
        if self.same(actual, expected) {
            // Two names for one function show that one is an alias of the other.
            let spelling = |each: V<'a>| each.site.module.callee_spelling(each.site.span);
            let is_method = match call.form {
                Form::Call { callee, .. } => matches!(callee.form, Form::Member { .. }),
                _ => false,
            };
            (is_method || spelling(call) == spelling(other)).then_some(())?;
            let definition = self.repeatable_function(relation, call)?;
            (!self.was_worked_on(call, other) && !self.was_worked_on(other, call)).then_some(())?;
            return Some(Judgement::weak(
                Reason::SelfComparison,
                call.name(),
                definition
                    .filter(|each| each.is_closure())
                    .map(|each| each.site),
            ));
        }
        let (function, text) = self.definition_of(Some(call).filter(|_| !self.is_cleared)?)?;
        let always_forwards =
            text.contains(other.name()?) && is_straight(&function.body) && !has_effects(function);
        let (forwarded, _) = always_forwards.then(|| self.reader.unfold(actual))??;
        (!is_given(actual, forwarded) && self.same(forwarded, expected))
            .then(|| Judgement::weak(Reason::Recomputed, call.name(), Some(forwarded.site)))
    }

    /// Whether only one call is given an object that earlier calls may have changed.
    fn was_worked_on(&self, call: V<'a>, other: V<'a>) -> bool {
        let holds = |whole: V<'a>, wanted: V<'a>| whole.any(&mut |part| std::ptr::eq(part, wanted));
        self.trace
            .calls
            .iter()
            .any(|earlier| match earlier.call.form {
                Form::Call { callee, .. } if let Some(owner) = callee.receiver() => {
                    let object = owner.peeled();
                    holds(call, object) && !holds(other, object) && !holds(call, earlier.call)
                }
                _ => false,
            })
    }

    /// The called function and its text.
    fn definition_of(&mut self, call: V<'a>) -> Option<(&'a Function, &'a str)> {
        let Form::Call { callee, .. } = call.form else {
            return None;
        };
        let (function, frame) = self.reader.code_of(callee)?;
        Some((function, frame.site(function.span).text()))
    }

    /// A retyped formula takes the call's inputs; asking that first spares reading most functions.
    fn uses_an_input(&mut self, call: V<'a>, expected: V<'a>) -> bool {
        let Form::Call {
            callee, arguments, ..
        } = call.form
        else {
            return false;
        };
        let is_input = |classifier: &mut Self, part: V<'a>| {
            arguments.iter().any(|each| {
                matches!(
                    each.value.peeled().form,
                    Form::Record { .. } | Form::List(_)
                ) || classifier.same(each.value, part)
            })
        };
        let is_object = |owner: V<'a>| {
            matches!(
                owner.peeled().form,
                Form::Call { role: None, .. } | Form::Record { .. } | Form::Constant { .. }
            )
        };
        let has_state = match callee.form {
            Form::Member { owner, .. } => {
                is_object(owner) && arguments.iter().all(|each| each.value.is_scalar())
            }
            _ => arguments.is_empty(),
        };
        has_state || expected.any(&mut |part| is_input(self, part))
    }

    /// The function of a call, if getting the same answer twice from it shows nothing.
    fn repeatable_function(&mut self, relation: Relation, call: V<'a>) -> Option<Option<V<'a>>> {
        let Form::Call { callee, .. } = call.form else {
            return None;
        };
        let says_so = |value: V<'a>| match value.form {
            Form::Call { arguments, .. } => value
                .name()
                .into_iter()
                .chain(arguments.iter().filter_map(|each| each.name))
                .any(naming::is_about_sameness),
            _ => false,
        };
        if self
            .names
            .iter()
            .any(|name| naming::is_about_sameness(name))
            || call.any(&mut { says_so })
        {
            return None;
        }
        if relation == Relation::Identical && self.reader.answer_of(callee) != Answer::Plain {
            return None;
        }
        let Some((function, code)) = self.definition_of(call) else {
            return matches!(callee.form, Form::External(_)).then_some(None);
        };
        let is_wrapped = !function.decorators.is_empty() && self.reader.semantics.definitions_run;
        (!is_wrapped && !has_effects(function) && !naming::may_vary(code))
            .then(|| self.reader.function_of(callee))
    }

    /// Two objects that are built alike show that they compare equal.
    fn is_constructor(&mut self, call: V<'a>) -> bool {
        let Form::Call { callee, .. } = call.form else {
            return false;
        };
        let is_associated = matches!(
            callee.form,
            Form::Closure {
                class: Some(_),
                receiver: None,
                ..
            }
        );
        matches!(callee.form, Form::Class { .. })
            || is_associated
            || match self.reader.semantics.capitals_export {
                true => self.reader.always_makes_something(callee),
                false => call
                    .name()
                    .is_some_and(|name| name.starts_with(char::is_uppercase)),
            }
    }

    /// Where a function chooses among several ways to build its answer, naming one shows the choice.
    fn has_one_formula(&mut self, call: V<'a>) -> bool {
        let Some((function, _)) = self.definition_of(call) else {
            return false;
        };
        let is_fixed = |result: &&Expr| {
            matches!(
                result.kind,
                Kind::Nothing | Kind::Null | Kind::Bool(_) | Kind::Number(_) | Kind::Text(_)
            )
        };
        results(function)
            .iter()
            .filter(|result| !is_fixed(result))
            .count()
            == 1
            && !has_effects(function)
            && !function.body.any(|part| matches!(part.kind, Kind::Loop(_)))
    }

    /// The result of the called function that the expected value repeats.
    fn retyped(&mut self, actual: V<'a>, expected: V<'a>, forwarded: usize) -> Option<V<'a>> {
        (is_arithmetic(expected) || self.has_one_formula(answering_call(actual)?)).then_some(())?;
        self.results_of(actual)
            .into_iter()
            .find_map(|result| match result.peeled().form {
                Form::Call { role: None, .. } if forwarded < 2 => {
                    self.retyped(result, expected, forwarded + 1)
                }
                _ => Some(result)
                    .filter(|result| !is_given(actual, result) && self.same(result, expected)),
            })
    }

    /// Each value that the called function may give, or that field of it.
    pub(super) fn results_of(&mut self, actual: V<'a>) -> Vec<V<'a>> {
        let field = match actual.peeled().form {
            Form::Member { owner, name, .. } => Some((owner, name)),
            Form::Index { owner, key, .. } => key.text().map(|name| (owner, name)),
            _ => None,
        };
        let mut results = Vec::new();
        match field {
            Some((owner, name)) => self
                .results_of(owner)
                .iter()
                .filter_map(|record| record.entry(name))
                .for_each(|value| options(value, &mut results)),
            None => self
                .reader
                .unfold(actual)
                .into_iter()
                .for_each(|(result, _)| options(result, &mut results)),
        }
        results
    }
}

fn options<'a>(value: V<'a>, found: &mut Vec<V<'a>>) {
    match value.form {
        Form::Either {
            options: choices, ..
        } => choices.iter().for_each(|choice| options(choice, found)),
        Form::Variant(Relation::Ok | Relation::Exists, inner) => options(inner, found),
        _ => found.push(value),
    }
}

pub(super) fn without_wrapper(value: V) -> V {
    match value.form {
        Form::Variant(Relation::Ok | Relation::Exists, inner) => inner,
        _ => value,
    }
}

/// The call of project code whose answer, or a part of whose answer, this is.
pub(super) fn answering_call(value: V) -> Option<V> {
    let value = value.peeled();
    match value.form {
        Form::Call { role: None, .. } => Some(value),
        Form::Member { owner, .. } | Form::Index { owner, .. } => answering_call(owner),
        _ => None,
    }
}

/// Whether a result is only something that the test passed in.
pub(super) fn is_given(call: V, result: V) -> bool {
    call.any(&mut |part| std::ptr::addr_eq(part, result.peeled()))
}

fn is_arithmetic(value: V) -> bool {
    use Operator::{Add, Divide, FloorDivide, Multiply, Power, Remainder, Subtract};
    value.any(&mut |part| match part.form {
        Form::Op(
            Add | Subtract | Multiply | Divide | FloorDivide | Remainder | Power,
            operands,
        ) => operands.iter().all(|each| each.text().is_none()),
        _ => false,
    })
}

/// Keys that are written out are a table, even inside `json!` or `JSON.stringify`.
fn spells_out_a_record(expected: V) -> bool {
    !is_arithmetic(expected)
        && expected.any(&mut |part| {
            matches!(
                part.form,
                Form::Record { .. } | Form::Op(Operator::Combine, _)
            ) && expected.site.contains(part.site)
        })
}

fn is_formula(value: V, semantics: &Semantics) -> bool {
    match value.peeled().form {
        Form::Op(Operator::Combine | Operator::Length | Operator::Negate, _) => false,
        Form::Op(..) => true,
        Form::Variant(_, inner) => is_formula(inner, semantics),
        Form::Call {
            role: Some(Role::Pure | Role::Object | Role::Absolute),
            callee,
            arguments,
            ..
        } => {
            let is_made = callee.name().is_some_and(|name| {
                name.starts_with(char::is_uppercase) && !semantics.capitals_export
                    || name.starts_with("from")
                    || name == "new"
            });
            !is_made && (!arguments.is_empty() || matches!(callee.form, Form::Member { .. }))
        }
        _ => false,
    }
}

/// Whether these are two calls with no other effect between them.
fn are_back_to_back(one: V, other: V) -> bool {
    let tick = |value: V| {
        if let Form::Call { tick, .. } = value.form {
            tick
        } else {
            0
        }
    };
    let (first, second) = if tick(one) < tick(other) {
        (one, other)
    } else {
        (other, one)
    };
    let gap = tick(second) - tick(first);
    (1..64).contains(&gap)
        && (tick(first) + 1..tick(second))
            .all(|between| second.any(&mut |part| tick(part) == between))
}
