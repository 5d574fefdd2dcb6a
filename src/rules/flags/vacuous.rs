//! Checks that cannot fail, or that never reach the implementation.

use super::{Classifier, Judgement};
use crate::base::ids::{Ground, Reason};
use crate::eval::fold;
use crate::eval::value::{Form, Mock, Origin, V};
use crate::lang::ir::{ClassKind, Nuance, Operator};
use crate::lang::vocabulary::{LibraryRole, Relation};
use crate::model::checks::Assertion;

impl<'a> Classifier<'_, 'a> {
    /// A claim that literals settle, or that is made only of the test's own data.
    pub(super) fn without_implementation(
        &mut self,
        assertion: &Assertion<'a>,
    ) -> Option<Judgement<'a>> {
        let &Assertion {
            claim,
            holds,
            subject,
            ..
        } = assertion;
        match (assertion.relation, subject.form) {
            // `assert double.called`, after the test itself has called it.
            (Relation::Called, _)
                if holds
                    && matches!(claim.form, Form::Mock(_))
                    && self.is_called_by_test(subject) =>
            {
                let answer = Form::Stubbed {
                    value: claim,
                    mock: subject,
                };
                return Some(self.own_data(self.reader.value(answer, claim.site)));
            }
            (Relation::Called | Relation::CallCount, Form::Mock(_))
                if !self.may_be_called(subject) && !self.must_be_called(assertion) =>
            {
                return Some(Judgement::vacuous(Reason::NoImplementation));
            }
            (Relation::Called | Relation::CallCount, _) => return None,
            (
                Relation::Exists,
                Form::Mock(Mock {
                    parent: None,
                    installed_on: None,
                    ..
                }),
            ) if !assertion.negated => {
                return Some(Judgement::vacuous(Reason::NoImplementation));
            }
            _ => {}
        }
        let truth = fold::truth(claim);
        if !claim.is_own() {
            let is_code =
                |value: V| matches!(value.form, Form::Closure { .. } | Form::Class { .. });
            return (truth == Some(holds) && !is_code(subject))
                .then(|| Judgement::vacuous(Reason::CannotFail));
        }
        // The test passes, so a claim that looks false was made true in a way that was not traced.
        if truth == Some(!holds) && !self.trace.calls.is_empty() {
            return Some(Judgement::spared(Ground::Untraced));
        }
        // A helper that gives nothing may still fail, or reject, inside the project.
        if assertion.demands(Relation::Fails) && self.trace.has_body_call() {
            return Some(Judgement::spared(Ground::ExpectedFailure).negative_if(true));
        }
        if claim.any(&mut |part| matches!(part.form, Form::Mock(_)) && self.may_be_called(part)) {
            return (!matches!(assertion.relation, Relation::Truthy | Relation::Either))
                .then_some(Judgement::spared(Ground::Spy).negative_if(!holds));
        }
        Some(self.own_data(claim))
    }

    /// A claim with no project code behind it.
    pub(super) fn own_data(&mut self, claim: V<'a>) -> Judgement<'a> {
        // The test passes, so what it reads from, or tells apart, was not null after all.
        let is_null = |it: V| match it.peeled().form {
            Form::Stubbed { value, .. } => matches!(value.form, Form::Null),
            form => matches!(form, Form::Null),
        };
        let needs_a_value = &mut |part: V| match part.form {
            Form::Member { owner, .. } | Form::Index { owner, .. } => is_null(owner),
            Form::Op(Operator::Not, [inner]) => {
                matches!(inner.form, Form::Claim(Relation::Equal | Relation::Identical, &[one, other]) if is_null(one) && is_null(other))
            }
            _ => false,
        };
        if !self.trace.is_isolated && claim.any(needs_a_value) {
            return Judgement::spared(Ground::Untraced);
        }
        let mut replaced = None;
        claim.any(&mut |part| {
            if let Form::Stubbed { mock, .. } = part.form {
                replaced = replaced.or(replaced_function(mock));
            }
            false
        });
        match replaced {
            Some(function) => {
                let site = self
                    .reader
                    .function_of(function)
                    .map(|definition| definition.site);
                Judgement::weak(Reason::StubEcho, function.name(), site)
            }
            None => Judgement::vacuous(Reason::NoImplementation),
        }
    }

    fn is_called_by_test(&self, double: V<'a>) -> bool {
        (self.trace.called_doubles.iter()).any(|called| std::ptr::eq(*called, double))
    }

    /// Whether the test only parses a file to hand its content to the project.
    pub(super) fn loads_an_input(&self, file: V<'a>) -> bool {
        let is_given = |file: V<'a>| {
            self.trace.calls.iter().any(|each| {
            matches!(each.call.form, Form::Call { callee, role: None, .. } if callee.origin == Origin::Named)
                && each.call.any(&mut |part| std::ptr::eq(part, file))
        })
        };
        file.is_shipped_file() && is_given(file)
    }

    /// The test passes, so a double that it expects to be called, and does not call, is called in a
    /// way that was not traced: by the `__exit__` of `with timer:`, say.
    fn must_be_called(&self, assertion: &Assertion<'a>) -> bool {
        !assertion.negated && self.trace.reach.in_body && self.trace.called_doubles.is_empty()
    }

    /// Whether project code ran that could have called a double.
    fn may_be_called(&self, double: V<'a>) -> bool {
        let is_called_by_test = self.is_called_by_test(double);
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
        // `repository.save(new Order())`, where the test is the caller.
        let only_builds = |call: V<'a>| {
            !is_installed
                && matches!(call.form, Form::Call { callee, arguments, .. }
                if callee.is_class() && arguments.iter().all(|it| it.value.is_scalar()))
        };
        since.any(|it| !is_called_by_test || !it.in_setup && !only_builds(it.call))
    }

    /// One part is enough, so the whole is as weak as its weakest part.
    pub(super) fn alternatives(&mut self, options: &[Vec<Assertion<'a>>]) -> Judgement<'a> {
        let lone = options.iter().filter(|it| it.len() == 1).map(|it| &it[0]);
        let lone: Vec<_> = lone.take(8).collect();
        for (place, first) in lone.iter().enumerate() {
            if lone[place + 1..]
                .iter()
                .any(|it| self.are_opposites(first, it))
            {
                return Judgement::vacuous(Reason::CannotFail);
            }
        }
        if let [absent, typed] = lone[..]
            && absent.denies(Relation::Exists)
            && typed.demands(Relation::Type)
            && self.same(absent.subject, typed.subject)
        {
            return Judgement::weak(Reason::ExistenceOnly, absent.subject.name(), None);
        }
        // `matches!(status, Open | Paid)`
        let is_answer = |it: &&&Assertion<'a>| {
            (it.demands(Relation::Equal) || it.demands(Relation::Variant))
                && std::ptr::eq(it.subject, lone[0].subject)
        };
        let answers: Vec<_> = lone
            .iter()
            .filter(is_answer)
            .filter_map(|it| it.value())
            .collect();
        if let Some(first) = lone.first()
            && let listed = self
                .reader
                .value(Form::List(self.reader.keep_all(&answers)), first.claim.site)
            && self.lists_every_answer(listed, first.subject)
        {
            return Judgement::weak(Reason::CannotFail, first.subject.name(), None);
        }
        let open = (options.iter()).filter(|option| option.iter().any(|it| !it.claim.is_own()));
        let judged: Vec<_> = open.map(|option| self.all_of(option)).collect();
        let negative = judged.iter().all(|part| part.negative);
        let weakest = judged.into_iter().min_by_key(Judgement::strength);
        match weakest {
            Some(part) if part.is_vacuous() => part,
            _ => Judgement::spared(Ground::ExpectedValue).negative_if(negative),
        }
    }

    /// `x in (True, False)`, or a list of all the members of an enum or all that a function gives.
    pub(super) fn lists_every_answer(&mut self, answers: V<'a>, subject: V<'a>) -> bool {
        let Form::List(listed @ [first, _, ..]) = answers.peeled().form else {
            return false;
        };
        let is_listed = |truth| {
            listed
                .iter()
                .any(|it| matches!(it.form, Form::Bool(own) if own == truth))
        };
        if let Form::Constant {
            class: Some(owner), ..
        } = first.peeled().form
            && let Form::Class { class, .. } = owner.form
            && class.kind == ClassKind::Enum
        {
            let mut members = class.body.binds().filter(|bind| bind.function().is_none());
            return members.all(|member| {
                listed
                    .iter()
                    .any(|it| it.name() == member.target.last_name())
            });
        }
        is_listed(true) && is_listed(false)
            || !self.is_cleared && {
                let results = self.possible_results_of(subject);
                results.len() > 1
                    && results.iter().all(|result| {
                        result.is_scalar()
                            && listed
                                .iter()
                                .any(|it| fold::equal(it, result) == Some(true))
                    })
            }
    }

    /// Whether a call is of a library function that changes its receiver and gives nothing.
    pub(super) fn gives_nothing(&mut self, value: V<'a>) -> bool {
        self.absence(value) == LibraryRole::Inert
            && !matches!(value.form, Form::Call { callee, .. } if callee.receiver().is_some_and(|it| self.reader.class_of(it).is_some()))
    }

    fn are_opposites(&mut self, first: &Assertion<'a>, second: &Assertion<'a>) -> bool {
        let is_denied = first.relation == second.relation
            && first.negated != second.negated
            && first.expected.len() == second.expected.len()
            && self.same(first.subject, second.subject)
            && (first.expected.iter().zip(second.expected)).all(|it| self.same(it.0, it.1));
        is_denied || first.holds != second.holds && self.same(first.claim, second.claim)
    }

    /// A field of the test's own data that holds one of the project's names.
    pub(super) fn read_back(&mut self, actual: V<'a>, expected: V<'a>) -> Option<Judgement<'a>> {
        if let Form::Variant(Relation::Ok, unit) = expected.form
            && matches!((unit.form, unit.nuance()), (Form::List([]), Nuance::Tuple))
        {
            return Some(self.acceptance(actual));
        }
        // A constant beside its own literal is a pin, in a table or out of one.
        let is_pin = matches!(actual.peeled().form, Form::Constant { .. }) && expected.is_scalar();
        let is_read_back = matches!(actual.form, Form::ReadBack(_))
            && !is_pin
            && (expected.origin <= Origin::Named && self.same(actual, expected)
                || std::ptr::eq(actual.peeled(), expected.peeled()));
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
