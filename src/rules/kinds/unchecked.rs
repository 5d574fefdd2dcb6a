//! A test that checks nothing, or only that nothing fails: is running the code all that it means?

use super::Mirror;
use super::witness::Gap;
use crate::base::ids::Reason;
use crate::base::naming;
use crate::eval::value::{Form, Origin, V};
use crate::lang::ir::{Answer, BindMode, Expr, Function, Kind, Operator, results};
use crate::lang::vocabulary::{ChangeRole, LibraryRole, Position, Relation};
use crate::model::checks::Assertion;
use crate::model::functions::Callee;

impl<'a> Mirror<'_, 'a> {
    pub(super) fn unchecked(&mut self) -> Option<Gap<'a>> {
        if !self.meets_project() {
            return (!self.intent.is_placeholder() && self.is_idle()).then_some(Gap::Empty);
        }
        // `orders.forEach(verify(till)::ring)`, which was not traced
        let asserts =
            |it: &Expr| matches!(it.kind, Kind::Call(_)) && it.root_name() == Some("verify");
        if self.judged.checks.is_empty()
            && self.test.function.is_some_and(|it| it.body.any(asserts))
            && self.callees().all(|it| it.1 != "verify")
        {
            return None;
        }
        let may_fail = self.may_fail();
        let (subject, intent) = (self.subject(), &self.intent);
        if let Some(function) = self.test.function.filter(|_| !intent.title_only_runs()) {
            if self.swallows_everything(function) {
                return Some(Gap::Swallowed(subject));
            }
            let is_excused =
                intent.only_runs() && intent.is_degenerate() && !intent.states_an_outcome();
            // `def test_rollback(plugin) -> bool` is written for a driver that reads its answer.
            let is_driven = !function.parameters.is_empty()
                && (function.return_type())
                    .is_some_and(|it| it.answer(|_| false) == Answer::Boolean);
            if is_driven {
                return None;
            }
            if self.judges_in_vain(function) && !is_excused {
                return Some(Gap::Unasserted(subject));
            }
        }
        let promises = intent.promises_an_outcome()
            && !intent.is_modest()
            && (!intent.is_degenerate() || intent.states_an_outcome() && self.drops_an_answer());
        // A title that is only a function's name promises something only if the test arranges an input.
        let is_given_input = |call: V| {
            matches!(
                call.form,
                Form::Call {
                    arguments: [_, ..],
                    ..
                }
            )
        };
        let is_meant = match may_fail {
            None => false,
            Some(true) => intent.states_an_outcome() && !intent.is_about_survival(),
            Some(false) => {
                intent.states_an_outcome()
                    || self
                        .calls()
                        .any(|it| it.name() == subject && is_given_input(it))
            }
        };
        (promises && is_meant && subject.is_some()).then_some(Gap::Unobserved(subject))
    }

    /// Whether not failing shows something: the test asks for it, or its last call can refuse.
    /// None if that call cannot be read, or the test rules out one failure among others.
    fn may_fail(&mut self) -> Option<bool> {
        let asked = || self.test.runs.iter().flat_map(|run| &run.assertions);
        asked()
            .all(|it| it.relation != Relation::Either)
            .then_some(())?;
        // `expect(access(path)).not.to.be.rejected` asks for the file.
        let is_of_library =
            |it: &Assertion<'a>| it.denies(Relation::Fails) && it.subject.outside_root().is_some();
        (!asked().any(is_of_library)).then_some(())?;
        let is_asked = asked().any(|it| it.denies(Relation::Fails) || it.denies(Relation::Err));
        // A plug-in may check what the test gives (`@mpl_image_compare`), or the runner wait for it.
        let gives = |it: &&Expr| matches!(it.kind, Kind::Name(_));
        let is_marked = self
            .test
            .function
            .is_some_and(|it| results(it).iter().any(gives));
        (!is_marked).then_some(())?;
        let refuses = match self.calls().last().map(|it| it.form) {
            // The accepting twin of a test that this call rejects something.
            Some(Form::Call { callee, .. }) if self.review.validators.rejects(callee) => {
                return None;
            }
            // A package that is not known may assert: `assume(lines).length(7)`.
            Some(Form::Call {
                callee,
                role: None,
                arguments,
                ..
            }) if callee.outside_root().is_some()
                && arguments.iter().any(|it| it.value.peeled().is_closure())
                || callee.is_foreign()
                    && callee.outside_root().is_some()
                    && callee.receiver().is_some()
                    && !arguments.is_empty()
                    && !callee.any(&mut |it| it.origin == Origin::Named) =>
            {
                return None;
            }
            Some(Form::Call { callee, role, .. })
                if callee.is_foreign()
                    && callee.outside_root().is_none()
                    && !callee.is_class()
                    && (role.is_none() || role == LibraryRole::Parser) =>
            {
                self.may_refuse(callee)?
            }
            _ => false,
        };
        Some(is_asked || refuses)
    }

    /// Whether a function can fail on purpose, if it has code that can be read.
    pub(super) fn may_refuse(&mut self, callee: V<'a>) -> Option<bool> {
        let callee = Callee::of(self.reader, callee).filter(|it| !it.function.is_abstract())?;
        let acts =
            |it: &Expr| !matches!(it.kind, Kind::Block(_) | Kind::Nothing | Kind::Discard(_));
        callee
            .function
            .body
            .any(acts)
            .then(|| callee.summary().may_raise)
    }

    /// Whether the last function that it calls declares an answer.
    fn drops_an_answer(&self) -> bool {
        matches!(self.calls().last().map(|it| it.form), Some(Form::Call { callee, .. })
            if matches!(callee.form, Form::Closure { function, .. } if function.return_type().is_some_and(|it| it.answer(|_| false) == Answer::Plain)))
    }

    /// Whether the body neither imports, declares nor names anything of the project.
    fn is_idle(&mut self) -> bool {
        let Some(function) = self.test.function else {
            return false;
        };
        let traces: Vec<_> = self.test.traces().collect();
        // An empty body may be there to run its set-up.
        if traces.iter().any(|trace| !trace.calls.is_empty()) && !self.intent.promises_an_outcome()
        {
            return false;
        }
        let declares = |part: &Expr| {
            matches!(
                part.kind,
                Kind::Import(_) | Kind::Glob(_) | Kind::Class(_) | Kind::Function(_)
            )
        };
        let imports = |part: &Expr| match &part.kind {
            Kind::Bind(bind) => bind.mode == BindMode::Hoist,
            _ => false,
        };
        // A function that gives what it works out is an example, whatever its name.
        if function
            .return_type()
            .is_some_and(|it| it.answer(|_| false) == Answer::Plain)
            || function.body.any(|part| declares(part) || imports(part))
            || traces.iter().any(|trace| trace.declares_types)
        {
            return false;
        }
        !self.test.mentions_anything(self.reader)
    }

    /// Whether every call stands under a handler that catches anything and lets the test pass.
    fn swallows_everything(&self, function: &'a Function) -> bool {
        let vocabulary = self.reader.vocabulary;
        let is_broad = |class: &Expr| {
            let name = class.last_name().unwrap_or_default();
            vocabulary.role(Position::Change, name) == ChangeRole::AnyFailure
        };
        let is_swallowing = |part: &Expr| match &part.kind {
            Kind::Try(attempt) => {
                let swallows = attempt
                    .handlers
                    .iter()
                    .all(|it| only_reports(&it.body, self))
                    && (attempt.handlers.iter()).any(|it| it.catches.as_ref().is_none_or(is_broad));
                swallows
                    && self
                        .calls()
                        .all(|call| attempt.body.span.contains(call.site.span))
            }
            _ => false,
        };
        self.judged.checks.is_empty() && function.body.any(is_swallowing)
    }

    /// Whether it compares an answer only to print or return the outcome.
    fn judges_in_vain(&self, function: &'a Function) -> bool {
        let Some(first_call) = self.calls().map(|call| call.site.span.start).min() else {
            return false;
        };
        let prints = |part: &Expr| match &part.kind {
            Kind::Branch(branch)
                if part.span.end > first_call
                    && !self
                        .judged
                        .checks
                        .iter()
                        .any(|it| part.span.contains(it.0.anchor.span)) =>
            {
                let bodies = || {
                    branch
                        .arms
                        .iter()
                        .map(|arm| &arm.1)
                        .chain(&branch.otherwise)
                };
                branch.arms.iter().any(|arm| {
                    arm.0.any(is_comparison)
                        && !(branch.otherwise.is_some() && arm.0.any(is_error_test))
                }) && bodies().all(|body| only_reports(body, self))
                    && bodies().any(|body| body.any(|it| matches!(it.kind, Kind::Call(_))))
            }
            _ => false,
        };
        let returns =
            |result: &&Expr| is_comparison(result) || matches!(result.kind, Kind::Bool(false));
        self.judged
            .checks
            .iter()
            .all(|it| it.1.reason() == Some(Reason::NoCheck))
            && (function.body.any(prints) || results(function).iter().any(returns))
    }
}

/// Whether a block does no more than write a message or give a boolean.
fn only_reports(block: &Expr, mirror: &Mirror) -> bool {
    let is_message =
        |part: &Expr| matches!(part.kind, Kind::Text(_) | Kind::Op(Operator::Format, _));
    let says_skip = |part: &Expr| match &part.kind {
        Kind::Text(text) => text.to_lowercase().contains("skip"),
        _ => part
            .last_name()
            .is_some_and(|name| name.to_lowercase().contains("skip")),
    };
    !mirror.calls().any(|call| {
        block.span.contains(call.site.span)
            && matches!(call.form, Form::Call { callee, .. } if callee.is_foreign())
    }) && !block.any(says_skip)
        && !block.any(|part| match &part.kind {
            Kind::Raise(_) | Kind::Jump | Kind::Loop(_) => true,
            Kind::Bind(bind) => !matches!(
                bind.value.as_ref().map(|it| &it.kind),
                Some(Kind::Import(_))
            ),
            Kind::Return(result) => !matches!(result.kind, Kind::Bool(_)),
            Kind::Call(call) => !call.arguments.is_empty() && !part.any(is_message),
            _ => false,
        })
}

fn is_comparison(expr: &Expr) -> bool {
    use Operator::{Equal, Identical, In, Not, NotEqual, NotIdentical, NotIn};
    matches!(
        expr.kind,
        Kind::Op(
            Equal | NotEqual | Identical | NotIdentical | In | NotIn | Not,
            _
        )
    )
}

/// `err != nil`, whose `else` only logs that all is well.
fn is_error_test(expr: &Expr) -> bool {
    matches!(&expr.kind, Kind::Op(_, sides) if sides.iter().any(|it| it.last_name().is_some_and(naming::is_error)))
}
