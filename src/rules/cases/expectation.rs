//! What a test expects of one call.

use rustc_hash::{FxHashMap, FxHashSet};

use super::callers::site::unwrapped;
use crate::base::ids::LanguageId;
use crate::base::source::Span;
use crate::eval::value::{Form, V, address};
use crate::eval::{Invocation, Trace};
use crate::lang;
use crate::lang::ir::Operator;
use crate::lang::vocabulary::terms::{Term, term};
use crate::lang::vocabulary::{Position, Relation};
use crate::model::checks::{Assertion, Run};

#[derive(Default)]
pub struct Expectation<'a> {
    pub fails: bool,
    /// A failure is expected of an expression of which the call is only a part.
    pub may_fail: bool,
    /// The failure is looked for in the call's value, as `is_err()` does.
    pub is_returned: bool,
    /// A check says that it does not fail.
    pub succeeds: bool,
    /// If it raises, the test may still pass.
    pub is_attempted: bool,
    /// A check depends on its result.
    pub is_checked: bool,
    /// A check reads the value that it gives, so it gave one.
    pub is_read: bool,
    /// A check comes after it.
    pub is_followed: bool,
    /// A check pins its whole result.
    pub is_exact: bool,
    /// Some check on it may not run, or accepts other outcomes too.
    pub is_loose: bool,
    /// What the checks say about the failure: types, variants and texts.
    pub hints: Vec<V<'a>>,
}

impl Expectation<'_> {
    /// A failure that the test neither expects nor survives did not happen.
    pub fn may_miss_failure(&self, is_returned: bool) -> bool {
        !self.succeeds && (is_returned || self.is_attempted && !self.is_read)
    }

    pub fn may_expect_failure(&self) -> bool {
        self.fails || self.may_fail
    }
}

struct Interpreter<'a> {
    call: V<'a>,
    /// The check in hand is among `Expectations::about_outcomes`.
    may_name_outcome: bool,
    language: LanguageId,
    found: Expectation<'a>,
}

/// The live checks of one trace, by the calls that they are about.
pub struct Expectations<'t, 'a> {
    trace: &'t Trace<'a>,
    language: LanguageId,
    by_call: FxHashMap<usize, Vec<&'t [Assertion<'a>]>>,
    calls_before_last: usize,
    /// The checks that mention a failure or a success. The others need not be searched for each call.
    about_outcomes: FxHashSet<usize>,
    /// The calls of which the test takes only a success.
    unwrapped: FxHashSet<Span>,
}

impl<'t, 'a> Expectations<'t, 'a> {
    pub fn of(run: &'t Run<'a>, language: LanguageId) -> Self {
        let trace = run.trace;
        let mut checks = Expectations {
            trace,
            language,
            by_call: FxHashMap::default(),
            calls_before_last: 0,
            about_outcomes: FxHashSet::default(),
            unwrapped: FxHashSet::default(),
        };
        let (vocabulary, mut seen) = (lang::of(language).vocabulary(), FxHashSet::default());
        let ran = trace.entered.iter().filter(|it| seen.insert(address(**it)));
        for function in ran {
            function.body.any(|part| {
                checks
                    .unwrapped
                    .extend(unwrapped(part, vocabulary).map(|it| it.span));
                false
            });
        }
        let mut last_failed = None;
        for assertions in run.checks().filter(|it| it[0].dead.is_none()) {
            let check = assertions[0].check;
            checks.calls_before_last = checks.calls_before_last.max(check.calls_before);
            if assertions[0].demands(Relation::Fails) {
                last_failed = Some(assertions[0].subject);
            }
            let conditions = check.guards.iter().map(|guard| guard.condition);
            for value in conditions.chain([check.claim]) {
                value.any(&mut |part| {
                    let names_outcome = match part.form {
                        Form::Member { name, .. } => [Position::Property, Position::Method]
                            .into_iter()
                            .any(|it| term(language, it, name) == Some(Term::Failure)),
                        form => matches!(
                            form,
                            Form::Failure(_)
                                | Form::Claim(Relation::Fails, _)
                                | Form::Op(Operator::Unwrap, _)
                        ),
                    };
                    checks
                        .about_outcomes
                        .extend(names_outcome.then_some(address(check)));
                    let call = match part.form {
                        Form::Call { tick: 1.., .. } => Some(part),
                        _ => last_failed.filter(|_| is_unnamed_failure(part)),
                    };
                    if let Some(about) =
                        call.map(|it| checks.by_call.entry(address(it)).or_default())
                        && !about
                            .last()
                            .is_some_and(|last| std::ptr::eq(*last, assertions))
                    {
                        about.push(assertions);
                    }
                    false
                });
            }
        }
        checks
    }

    /// `place` is that of the invocation among the trace's calls.
    pub fn expectation(&self, place: usize) -> Expectation<'a> {
        let Invocation {
            call, attempted, ..
        } = self.trace.calls[place];
        let found = Expectation {
            is_attempted: attempted,
            succeeds: !attempted && self.unwrapped.contains(&call.site.span),
            is_followed: self.calls_before_last > place,
            ..Default::default()
        };
        let mut interpreter = Interpreter {
            call,
            may_name_outcome: true,
            language: self.language,
            found,
        };
        for assertions in self.by_call.get(&address(call)).into_iter().flatten() {
            let check = assertions[0].check;
            let is_guarded = check
                .guards
                .iter()
                .any(|guard| interpreter.is_in(guard.condition));
            interpreter.may_name_outcome = self.about_outcomes.contains(&address(check));
            interpreter.found.is_checked = true;
            interpreter.found.is_loose |= !check.guards.is_empty() && !is_guarded;
            interpreter.found.is_loose |=
                assertions.iter().any(|it| it.relation == Relation::Either);
            (assertions.iter().flat_map(Assertion::leaves))
                .for_each(|it| interpreter.assertion(it));
            let is_about_failure = interpreter.may_name_outcome
                && check.claim.any(&mut |it| {
                    matches!(it.form, Form::Failure(_) | Form::Claim(Relation::Fails, _))
                });
            interpreter.found.is_read |=
                !is_about_failure && (check.guards.is_empty() || interpreter.is_in(check.claim));
        }
        interpreter.found
    }
}

/// The `error` of `with raises(...) as error`, which is bound before the block has run.
fn is_unnamed_failure(value: V) -> bool {
    matches!(value.form, Form::Failure(subject) if matches!(subject.form, Form::Unknown))
}

impl<'a> Interpreter<'a> {
    fn is_call(&self, value: V<'a>) -> bool {
        match value.form {
            Form::Changed(inner) | Form::ReadBack(inner) | Form::Op(Operator::Cast, &[inner]) => {
                self.is_call(inner)
            }
            _ => std::ptr::eq(value, self.call),
        }
    }

    fn gives_violations(&self) -> bool {
        matches!(self.call.form, Form::Call { callee, .. } if !callee.any(&mut |part| matches!(part.form, Form::Class { .. } | Form::Closure { .. })))
            && self
                .call
                .name()
                .and_then(|it| term(self.language, Position::Method, it))
                == Some(Term::Violations)
    }

    fn is_in(&self, value: V<'a>) -> bool {
        value.any(&mut |part| std::ptr::eq(part, self.call))
    }

    fn is_member(&self, value: V<'a>, wanted: Term) -> bool {
        let (owner, name, position) = match value.peeled().form {
            Form::Member { owner, name } => (owner, name, Position::Property),
            Form::Call { callee, .. } if let Form::Member { owner, name } = callee.form => {
                (owner, name, Position::Method)
            }
            _ => return false,
        };
        self.is_call(owner) && term(self.language, position, name) == Some(wanted)
    }

    fn has_failure(&self, value: V<'a>) -> bool {
        value.any(&mut |part| match part.form {
            Form::Failure(subject) => {
                self.is_call(subject) || self.found.fails && is_unnamed_failure(part)
            }
            _ => false,
        })
    }

    fn outcome(&mut self, fails: bool, is_returned: bool) {
        self.found.fails |= fails;
        self.found.succeeds |= !fails;
        self.found.is_returned |= fails && is_returned;
    }

    fn assertion(&mut self, assertion: &Assertion<'a>) {
        let Assertion {
            claim,
            subject,
            expected,
            ..
        } = *assertion;
        let holds = !assertion.negated;
        match assertion.relation {
            relation @ (Relation::Fails | Relation::Err)
                if self.is_call(subject)
                    && (holds || expected.is_empty() || relation == Relation::Fails) =>
            {
                self.outcome(holds, relation == Relation::Err);
                expected.iter().for_each(|it| self.hints(it));
            }
            Relation::Fails if holds && self.found.is_attempted => {
                self.found.may_fail = true;
                expected.iter().for_each(|it| self.hints(it));
            }
            _ if self.gives_violations() && self.is_in(claim) => {
                self.outcome(assertion.emptiness().map_or(holds, |it| !it.1), true);
                self.hints(claim);
            }
            Relation::Exists if self.is_member(subject, Term::Failure) => self.outcome(holds, true),
            _ if let Some(truth) = assertion.truth()
                && self.is_member(subject, Term::Success) =>
            {
                self.outcome(!truth, true)
            }
            Relation::Equal | Relation::Identical
                if holds && std::ptr::eq(subject.peeled(), self.call) =>
            {
                expected.iter().for_each(|it| self.equality(subject, it))
            }
            Relation::Truthy if self.is_call(subject) => self.found.is_exact = true,
            _ if !self.may_name_outcome => {}
            _ if self.has_failure(claim) => {
                self.found.fails = true;
                if holds {
                    self.hints(claim);
                }
            }
            _ if claim.any(&mut |part| self.is_member(part, Term::Failure)) => {
                self.outcome(holds, true);
                self.hints(claim);
            }
            _ => {
                let unwraps = |part: V<'a>| match part.form {
                    Form::Op(Operator::Unwrap, [it]) => self.is_call(it),
                    _ => false,
                };
                self.found.succeeds |= claim.any(&mut { unwraps });
            }
        }
    }

    fn equality(&mut self, actual: V<'a>, expected: V<'a>) {
        match expected.peeled().form {
            Form::Variant(Relation::Err, error) => {
                self.outcome(true, true);
                self.hints(error);
            }
            form => {
                self.found.succeeds |= matches!(form, Form::Variant(..)) || !self.is_call(actual);
                self.found.is_exact |=
                    !expected.any(&mut |part| matches!(part.form, Form::Call { tick: 1.., .. }));
            }
        }
    }

    /// Collects what a value says apart from the call and its arguments.
    fn hints(&mut self, value: V<'a>) {
        match value.form {
            _ if std::ptr::eq(value, self.call) => {}
            Form::Text(_) | Form::Class { .. } | Form::External(_) | Form::Constant { .. } => {
                self.found.hints.push(value)
            }
            Form::Op(Operator::Combine, [only]) if only.text().is_some() => {
                self.found.hints.push(value)
            }
            form => {
                if let Form::Record {
                    class: Some(class), ..
                } = form
                {
                    self.hints(class);
                }
                match form {
                    // Keys, such as `message` in `{ message: "..." }`, say nothing.
                    Form::Record { entries, .. } => entries.iter().for_each(|it| self.hints(it.1)),
                    _ => form.for_each_part(|part| self.hints(part)),
                }
            }
        }
    }
}
