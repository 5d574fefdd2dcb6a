//! Calls that report failure in their last result, so that the rules see it as any other failure.
//!
//! ```go
//! cart, err := Load(path)  // `cart` is Unwrap(Call(Load)), and `err` is Failure(Call(Load))
//! if err == nil { ... }    // the negation of Claim(Err, [Call(Load)])
//! ```

use crate::base::naming;
use crate::eval::value::{Form, Site, V};
use crate::eval::{Evaluator, Reader};
use crate::lang::ir::{Expr, Kind, Operator};
use crate::lang::vocabulary::{Position, Relation};

impl<'a> Evaluator<'a> {
    /// How many results a function declares, if the last is an error.
    fn results_with_error(&mut self, callee: V<'a>) -> Option<usize> {
        self.semantics.errors_are_results.then_some(())?;
        let results = self.code_of(callee)?.0.return_type()?.results();
        let last = self
            .vocabulary
            .word(Position::Definition, results.last()?.head())?;
        (last.relation == Some(Relation::Err)).then_some(results.len())
    }

    pub(in crate::eval) fn with_declared_error(&mut self, call: V<'a>) -> V<'a> {
        match call.form {
            Form::Call { callee, .. } if let Some(count) = self.results_with_error(callee) => {
                self.results_of(call, count)
            }
            _ => call,
        }
    }

    /// In `n, err := lib.Read()`, only the name `err` says that the last result is an error.
    pub(in crate::eval) fn with_named_error(&mut self, target: &'a Expr, call: V<'a>) -> V<'a> {
        let targets = match &target.kind {
            Kind::List(targets) => targets,
            _ => std::slice::from_ref(target),
        };
        let takes_error = |name| naming::words(name).any(|word| word == "err" || word == "error");
        match call.form {
            Form::Call { callee, .. }
                if self.semantics.errors_are_results
                    && targets
                        .last()
                        .and_then(Expr::last_name)
                        .is_some_and(takes_error)
                    && self.function_of(callee).is_none() =>
            {
                self.results_of(call, targets.len())
            }
            _ => call,
        }
    }

    fn results_of(&mut self, call: V<'a>, count: usize) -> V<'a> {
        let site = call.site;
        let failure = self.failure_of(call, site);
        match count {
            1 => failure,
            2 => self.list(&[self.inside(call, site), failure], site),
            _ => {
                let result =
                    |place| self.index(call, self.own(Form::Number(place as f64), site), site);
                let results: Vec<_> = (0..count - 1).map(result).chain([failure]).collect();
                self.list(&results, site)
            }
        }
    }

    /// The claim that a value is an error, where testing it against null asks that.
    pub(in crate::eval) fn claim_of_error(
        &self,
        relation: Relation,
        value: V<'a>,
        site: Site<'a>,
    ) -> Option<V<'a>> {
        self.semantics.errors_are_results.then_some(())?;
        let subject = match value.peeled().form {
            Form::Failure(call) => call,
            // In `n, problem := lib.Read()`, a later result that is compared with nil is the error.
            Form::Index { owner, key }
                if matches!(owner.form, Form::Call { callee, .. } if callee.external_name().is_some())
                    && key.number().is_some_and(|place| place > 0.0) =>
            {
                owner
            }
            _ if relation == Relation::Err || holds_error(value) => value,
            _ => return None,
        };
        Some(self.holding(Form::Claim(Relation::Err, self.slice(&[subject])), site))
    }

    /// What a function of one result and an error gives, as successes and failures.
    pub(in crate::eval) fn as_variants(&mut self, results: V<'a>, function: V<'a>) -> V<'a> {
        match results.form {
            _ if self.results_with_error(function) != Some(2) => results,
            Form::Either {
                options,
                conditions,
            } => {
                let options: Vec<_> = options
                    .iter()
                    .map(|it| self.as_variants(it, function))
                    .collect();
                self.either(&options, conditions, results.site)
            }
            Form::List(&[value, error]) => match (value.form, error.form) {
                (Form::Op(Operator::Unwrap, &[call]), Form::Failure(_)) => call,
                (_, Form::Null) => self.holding(Form::Variant(Relation::Ok, value), value.site),
                _ => self.holding(Form::Variant(Relation::Err, error), error.site),
            },
            _ => results,
        }
    }
}

impl<'a> Reader<'a> {
    /// Whether a call hands a result of the project to outside code that may be checking it.
    pub fn may_check_outside(&self, call: V<'a>) -> bool {
        matches!(call.form, Form::Call { callee, arguments, .. } if self.ev.result_handed_over(callee, arguments).is_some())
    }
}

/// Whether a value is the error of a call, or results that end in it.
pub(in crate::eval) fn ends_in_failure(value: V) -> bool {
    match value.form {
        Form::List([.., last]) => ends_in_failure(last),
        form => matches!(form, Form::Failure(_)),
    }
}

/// Whether a value is an error on some path.
pub(in crate::eval) fn holds_error(value: V) -> bool {
    match value.peeled().form {
        Form::Failure(_) | Form::Variant(Relation::Err, _) => true,
        Form::Either { options, .. } => options.iter().any(|option| holds_error(option)),
        _ => false,
    }
}
