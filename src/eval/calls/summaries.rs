//! Long helpers deep inside a harness, which are read once for a file and not again for each test.

use std::rc::Rc;

use crate::base::limits;
use crate::base::naming;
use crate::eval::Trace;
use crate::eval::calls::escape::ESCAPED;
use crate::eval::checks::trace::Fate;
use crate::eval::evaluator::Evaluator;
use crate::eval::state::Phase;
use crate::eval::value::{Argument, Form, Site, V, address};
use crate::lang::ir::{Bind, Function, Kind, Operator};
use crate::lang::layout::Side;
use crate::lang::vocabulary::Relation;

/// What a helper may do, whatever it is given.
#[derive(Clone)]
pub struct HelperSummary<'a> {
    steps: u32,
    may_check: bool,
    meets_project: bool,
    arranges_failure: bool,
    /// It gives or declares something whose own checks would be lost with it.
    must_be_entered: bool,
    trace: Rc<Trace<'a>>,
}

impl<'a> Evaluator<'a> {
    /// Stands in for entering a helper that another helper calls. None if it has to be entered.
    pub(in crate::eval) fn use_summary(
        &mut self,
        callee: V<'a>,
        arguments: &[Argument<'a>],
        site: Site<'a>,
    ) -> Option<V<'a>> {
        let Form::Closure {
            function,
            frame,
            receiver,
            ..
        } = callee.form
        else {
            return None;
        };
        let depth = if frame.side == Side::Kit { 1 } else { 2 };
        let is_deep =
            self.control.stack.len() >= depth && matches!(self.phase, Phase::Setup | Phase::Body);
        (is_deep && frame.namespace.is_some() && !naming::is_assertion(&function.name))
            .then_some(())?;
        let summary = self.summary(callee, function)?;
        let reach = self.trace.reach;
        let is_open = summary.meets_project || reach.in_body || reach.around_body.is_some();
        if summary.steps < limits::SUMMARISED_STEPS || summary.must_be_entered || !is_open {
            return None;
        }
        self.budget.passed_over = self.budget.passed_over.saturating_add(summary.steps);
        self.trace.entered.extend(&summary.trace.entered);
        self.trace.arranged_failure |= summary.arranges_failure;
        // What set-up checks on its way says nothing of the test.
        let sets_up = self.phase == Phase::Setup
            && self.trace.calls.iter().all(|it| it.in_setup)
            && !self.control.is_deferred()
            && !self.control.in_callback();
        if summary.may_check && !sets_up {
            (self.trace.summarised).push((self.trace.checks.len(), summary.trace));
            self.check_unfollowed(site);
        }
        let (functions, data): (Vec<Argument>, Vec<Argument>) =
            arguments.iter().partition(|it| it.value.is_closure());
        for object in data
            .iter()
            .map(|it| it.value)
            .chain(receiver)
            .filter(|it| !it.is_scalar())
        {
            self.store.mark_escaped(object);
        }
        Some(self.run_project_code(self.unknown(site), &functions, None, site))
    }

    fn summary(&mut self, callee: V<'a>, function: &'a Function) -> Option<HelperSummary<'a>> {
        if let Some(known) = self.names.summaries.get(&address(function)) {
            return known.clone();
        }
        // One that calls itself is entered meanwhile.
        self.names.summaries.insert(address(function), None);
        let summary = self.apart(|ev| ev.try_out(callee));
        self.names
            .summaries
            .insert(address(function), summary.clone());
        summary
    }

    /// Runs something as if no test had begun, and keeps nothing of it.
    fn apart<R>(&mut self, run: impl FnOnce(&mut Self) -> R) -> R {
        use std::mem::{replace, take};
        let (depth, layer) = (self.budget.depth, self.store.set_test_aside());
        let outer = (
            take(&mut self.trace),
            take(&mut self.control),
            take(&mut self.leftovers),
            take(&mut self.budget),
            replace(&mut self.phase, Phase::Body),
            self.tick,
        );
        (self.budget.depth, self.budget.expanded_bytes) = (depth, outer.3.expanded_bytes);
        self.budget.is_trying_out = true;
        let result = run(self);
        (
            self.trace,
            self.control,
            self.leftovers,
            self.budget,
            self.phase,
            self.tick,
        ) = outer;
        self.store.resume_test(layer);
        result
    }

    fn try_out(&mut self, callee: V<'a>) -> Option<HelperSummary<'a>> {
        let site = callee.site;
        let callee = match callee.form {
            Form::Closure {
                class: Some(class),
                receiver: Some(_),
                ..
            } => self.bound_to(callee, self.changed(self.own(Form::Instance(class), site))),
            _ => callee,
        };
        if let Form::Closure {
            class: Some(class), ..
        } = callee.form
        {
            self.store.set(class.attribute(ESCAPED), class);
        }
        let result = self.enter(callee, &[self.any_arguments(site)], site);
        // A shipped kit gives plain results more often than further helpers.
        let is_kit = self.side_of(callee) == Side::Kit;
        let may_check = |method: &Function| {
            !is_kit
                || method.body.any(|part| {
                    matches!(part.kind, Kind::Assert(_))
                        || part.last_name().is_some_and(naming::may_assert)
                })
        };
        let has_methods = |class: V<'a>| matches!(class.form, Form::Class { class, frame } if class.body.binds().filter_map(Bind::function).any(may_check) || frame.module.root.extensions().any(|it| it.name == class.name));
        let is_alive = |part: V<'a>| match part.form {
            Form::Instance(class)
            | Form::Record {
                class: Some(class), ..
            } => has_methods(class),
            form => matches!(
                form,
                Form::Closure { .. }
                    | Form::Mock(_)
                    | Form::Expectation { .. }
                    | Form::ExpectedFailure(_)
                    | Form::Declarer(_)
            ),
        };
        let trace = &mut self.trace;
        trace
            .entered
            .sort_unstable_by_key(|it| (it.span, address(*it)));
        trace.entered.dedup_by_key(|it| address(*it));
        let trace = std::mem::take(trace);
        self.budget.exceeded.is_empty().then(|| HelperSummary {
            steps: self.budget.steps.saturating_add(self.budget.passed_over),
            may_check: trace
                .checks
                .iter()
                .any(|it| it.fate == Fate::Live && !is_error_guard(it.claim)),
            meets_project: trace.reach.in_body,
            arranges_failure: trace.arranged_failure,
            must_be_entered: holds(result, &is_alive)
                || trace.skipped
                || trace.generated
                || !trace.subtests.is_empty()
                || !trace.recorders.is_empty(),
            trace: Rc::new(trace),
        })
    }
}

/// Whether a value is, or has as a part, one of which `test` holds. What a call was given is no part.
fn holds<'a>(value: V<'a>, test: &impl Fn(V<'a>) -> bool) -> bool {
    let mut found = test(value);
    match value.form {
        Form::Either { options, .. } => found |= options.iter().any(|it| holds(it, test)),
        Form::Call { .. } | Form::Member { .. } | Form::Claim(..) => {}
        form => form.for_each_part(|part| found = found || holds(part, test)),
    }
    found
}

/// `if err != nil { t.Fatal(err) }`
fn is_error_guard(claim: V) -> bool {
    matches!(claim.form, Form::Op(Operator::Not, [inner]) if matches!(inner.form, Form::Claim(Relation::Err, [call]) if !call.is_foreign()))
}
