//! Checks whose expected value is the implementation again.

use super::formulas::{CALL_DEPTH, is_amount_with_unit};
use super::{Classifier, Judgement};
use crate::base::ids::Reason;
use crate::eval::Reader;
use crate::eval::value::{Form, V};
use crate::lang::ir::{Expr, Function, Kind, Operator, has_effects, is_straight, results};

use crate::lang::vocabulary::{LibraryRole, Relation, Role};

impl<'a> Classifier<'_, 'a> {
    pub(super) fn mirrored(
        &mut self,
        relation: Relation,
        actual: V<'a>,
        expected: V<'a>,
    ) -> Option<Judgement<'a>> {
        let call = answering_call(actual)?;
        if std::ptr::eq(actual.peeled(), expected.peeled()) {
            return self.repeated_value(actual, expected, call);
        }
        if !self.is_cleared
            && !is_amount_with_unit(expected)
            && let spelt = self.spelt_out(without_wrapper(expected), 0)
            && is_formula(spelt)
            && !spells_out_a_record(spelt)
            && self.uses_an_input(call, expected)
            && self.declared(actual, expected).is_none()
            && let Some(formula) = self.retyped(actual, spelt, 0)
        {
            return Some(Judgement::weak(
                Reason::RetypedFormula,
                call.name(),
                Some(formula.site),
            ));
        }
        let other = answering_call(expected)?;
        if !are_back_to_back(call, other) || self.reader.is_constructor(other) {
            return None;
        }
        if self.same(actual, expected) {
            return self.repeated_call(relation, call, other);
        }
        let function = self.definition_of(Some(call).filter(|_| !self.is_cleared)?)?;
        let name = other.name()?;
        let always_forwards = is_straight(&function.body)
            && !has_effects(function)
            && function.body.any(|part| part.last_name() == Some(name));
        let (forwarded, _) = always_forwards.then(|| self.reader.unfold(actual))??;
        (!is_given(actual, forwarded) && self.same(forwarded, expected))
            .then(|| Judgement::weak(Reason::Recomputed, call.name(), Some(forwarded.site)))
    }

    pub(super) fn definition_of(&mut self, call: V<'a>) -> Option<&'a Function> {
        let Form::Call { callee, .. } = call.form else {
            return None;
        };
        Some(self.reader.code_of(callee)?.0)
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

    /// Where a function chooses among several ways to build its answer, naming one shows the choice.
    fn has_one_formula(&mut self, call: V<'a>) -> bool {
        let Some(function) = self.definition_of(call) else {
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
            && !function
                .body
                .any(|part| matches!(part.kind, Kind::Loop(_) | Kind::Discard(_)))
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
                _ if is_given(actual, result) || is_of_given_function(actual, result) => None,
                _ => {
                    let deepest = if is_arithmetic(expected) {
                        CALL_DEPTH
                    } else {
                        0
                    };
                    let mut spellings = (0..=deepest).map(|depth| {
                        let spelt = self.spelt_out(result, depth);
                        self.same(spelt, expected)
                    });
                    spellings.any(|is_same| is_same).then_some(result)
                }
            })
    }

    /// Each value that the called function may give for these inputs, or that field of it.
    pub(super) fn results_of(&mut self, actual: V<'a>) -> Vec<V<'a>> {
        self.unfolded(actual, Reader::unfold_along_path)
    }

    /// The same for any inputs.
    pub(super) fn possible_results_of(&mut self, actual: V<'a>) -> Vec<V<'a>> {
        self.unfolded(actual, Reader::unfold_every_path)
    }

    fn unfolded(
        &mut self,
        actual: V<'a>,
        unfold: fn(&mut Reader<'a>, V<'a>) -> Option<V<'a>>,
    ) -> Vec<V<'a>> {
        let field = match actual.peeled().form {
            Form::Member { owner, name, .. } => Some((owner, name)),
            Form::Index { owner, key, .. } => key.text().map(|name| (owner, name)),
            _ => None,
        };
        let mut results = Vec::new();
        match field {
            Some((owner, name)) => self
                .unfolded(owner, unfold)
                .iter()
                .filter_map(|record| record.entry(name))
                .for_each(|value| options(value, &mut results)),
            None => unfold(self.reader, actual)
                .into_iter()
                .for_each(|result| options(result, &mut results)),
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

/// In `apply(square, 5)` the formula is the test's, and the project has to run it.
fn is_of_given_function(actual: V, result: V) -> bool {
    let Some(Form::Call { arguments, .. }) = answering_call(actual).map(|it| it.form) else {
        return false;
    };
    arguments.iter().any(|it| {
        matches!(it.value.peeled().form, Form::Closure { function, frame, .. }
            if frame.site(function.span).contains(result.site))
    })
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

fn is_formula(value: V) -> bool {
    match value.peeled().form {
        Form::Op(Operator::Combine | Operator::Length | Operator::Negate, _) => false,
        Form::Op(..) => true,
        Form::Variant(_, inner) => is_formula(inner),
        Form::Call {
            role:
                Some(Role::Library(LibraryRole::Pure | LibraryRole::Object | LibraryRole::Absolute)),
            callee,
            arguments,
            ..
        } => {
            let is_made = callee.name().is_some_and(|name| {
                value.site.module.language.spells_a_type(name)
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
