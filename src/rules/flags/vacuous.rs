//! Checks that cannot fail, or that never reach the implementation.

use super::{Classifier, Judgement, negative};
use crate::base::ids::Reason;
use crate::eval::fold;
use crate::eval::value::{Form, Mock, Origin, V};
use crate::lang::ir::Operator;
use crate::lang::vocabulary::Relation;

impl<'a> Classifier<'_, 'a> {
    /// A claim that literals settle, or that is made only of the test's own data.
    pub(super) fn without_implementation(
        &mut self,
        claim: V<'a>,
        holds: bool,
    ) -> Option<Judgement<'a>> {
        if let Form::Claim(Relation::Called | Relation::CallCount, [double, ..]) = claim.form {
            return (matches!(double.form, Form::Mock(_)) && !self.may_be_called(double))
                .then(|| Judgement::vacuous(Reason::NoImplementation));
        }
        if let Form::Claim(Relation::Exists, [double]) = claim.form
            && matches!(
                double.form,
                Form::Mock(Mock {
                    parent: None,
                    installed_on: None,
                    ..
                })
            )
            && holds
        {
            return Some(Judgement::vacuous(Reason::NoImplementation));
        }
        let truth = fold::truth(claim);
        if !claim.is_own() {
            let is_code =
                |value: V| matches!(value.form, Form::Closure { .. } | Form::Class { .. });
            let names_code = is_code(claim)
                || matches!(claim.form, Form::Claim(_, [subject, ..]) if is_code(subject));
            return (truth == Some(holds) && !names_code)
                .then(|| Judgement::vacuous(Reason::CannotFail));
        }
        // The test passes, so a claim that looks false was made true in a way that was not traced.
        if truth == Some(!holds) && !self.trace.calls.is_empty() {
            return Some(Judgement::independent(false));
        }
        // A helper that gives nothing may still fail, or reject, inside the project.
        if matches!(claim.form, Form::Claim(Relation::Fails, _))
            && holds
            && self.trace.has_body_call()
        {
            return Some(Judgement::independent(true));
        }
        if claim.any(&mut |part| matches!(part.form, Form::Mock(_)) && self.may_be_called(part)) {
            return matches!(claim.form, Form::Claim(..)).then_some(Judgement::independent(!holds));
        }
        let mut replaced = None;
        claim.any(&mut |part| {
            if let Form::Stubbed { mock, .. } = part.form {
                replaced = replaced.or(replaced_function(mock));
            }
            false
        });
        Some(match replaced {
            Some(function) => {
                let site = self
                    .reader
                    .function_of(function)
                    .map(|definition| definition.site);
                Judgement::weak(Reason::StubEcho, function.name(), site)
            }

            None => Judgement::vacuous(Reason::NoImplementation),
        })
    }

    /// Whether project code ran that could have called a double.
    fn may_be_called(&self, double: V<'a>) -> bool {
        let is_called_by_test = self
            .trace
            .called_doubles
            .iter()
            .any(|called| std::ptr::eq(*called, double));
        // Merely reading a member of a project's object may reach a double that is installed.
        let is_installed = double.with_parents().any(|each| {
            matches!(
                each.form,
                Form::Mock(Mock {
                    installed_on: Some(_),
                    ..
                })
            )
        });
        let first = if is_installed && self.trace.called_doubles.is_empty() {
            0
        } else {
            double.calls_before as usize
        };
        let mut since = self.trace.calls.iter().skip(first);
        since.any(|call| !call.in_setup || !is_called_by_test)
    }

    /// One part is enough, so the whole is as weak as its weakest part.
    pub(super) fn alternatives(&mut self, parts: &'a [V<'a>], holds: bool) -> Judgement<'a> {
        for (place, first) in parts.iter().enumerate().take(8) {
            if parts[place + 1..]
                .iter()
                .take(8)
                .any(|second| self.are_opposites(first, second))
            {
                return Judgement::vacuous(Reason::CannotFail);
            }
        }
        let judged: Vec<_> = parts
            .iter()
            .filter(|part| !part.is_own())
            .map(|part| self.claim(part, holds))
            .collect();
        let negative = judged.iter().all(|part| part.negative);
        let names_an_error = parts.iter().any(|part| {
            matches!(part.form, Form::Op(Operator::And, _))
                || negative::is_error(root_operand(part))
        });
        let is_about_one_thing = !names_an_error
            && parts
                .windows(2)
                .all(|pair| std::ptr::eq(root(pair[0]), root(pair[1])));
        let weakest = judged.iter().min_by_key(|part| part.strength());
        let counts = |part: &&Judgement| {
            part.is_vacuous()
                && (is_about_one_thing
                    || judged.iter().all(Judgement::is_vacuous)
                    || part.strength() == 0)
        };
        weakest
            .filter(counts)
            .copied()
            .unwrap_or(Judgement::independent(negative))
    }

    fn are_opposites(&mut self, first: V<'a>, second: V<'a>) -> bool {
        match (first.form, second.form) {
            (Form::Op(Operator::Not, [inner]), _) => self.same(inner, second),
            (_, Form::Op(Operator::Not, [inner])) => self.same(first, inner),
            (Form::Claim(Relation::Ok, [left]), Form::Claim(Relation::Err, [right]))
            | (Form::Claim(Relation::Err, [left]), Form::Claim(Relation::Ok, [right])) => {
                self.same(left, right)
            }
            _ => false,
        }
    }

    /// A field of the test's own data that holds one of the project's names.
    pub(super) fn read_back(&mut self, actual: V<'a>, expected: V<'a>) -> Option<Judgement<'a>> {
        if let Form::Variant(Relation::Ok, unit) = expected.form
            && unit.site.module.is_unit(unit.site.span)
        {
            return Some(self.acceptance(actual));
        }
        // A constant beside its own literal is a pin, in a table or out of one.
        let is_pin = matches!(actual.peeled().form, Form::Constant { .. }) && expected.is_scalar();
        let is_read_back = matches!(actual.form, Form::ReadBack(_))
            && !is_pin
            && expected.origin <= Origin::Named
            && self.same(actual, expected);
        is_read_back.then(|| Judgement::vacuous(Reason::NoImplementation))
    }
}

/// The project function in whose place a double stands.
fn replaced_function<'a>(double: V<'a>) -> Option<V<'a>> {
    let is_project = |original: &V| {
        matches!(original.form, Form::Closure { .. } | Form::Member { .. }) && !original.is_own()
    };
    double.with_parents().find_map(|each| match each.form {
        Form::Mock(mock) if matches!(mock.original?.form, Form::Unknown) => Some(double),
        Form::Mock(mock) => mock.original.filter(is_project),
        _ => None,
    })
}

fn root_operand(claim: V) -> V {
    match claim.form {
        Form::Claim(_, [first, ..]) => first,
        _ => claim,
    }
}

/// The call or object that a claim is about in the end.
fn root(value: V) -> V {
    match value.peeled().form {
        Form::Claim(_, [first, ..]) | Form::Op(_, [first, ..]) => root(first),
        Form::Failure(inner) => root(inner),
        _ => value.peeled(),
    }
}
