//! Follows one call of the implementation with its actual inputs, to see where it can end.
//! Whatever it calls stays symbolic, but for small helpers that are given known values.

use crate::eval::fold::{ConstantFolder, Datum};
use crate::eval::names::is_item_or_alias;
use crate::eval::store::Key;
use crate::eval::value::{Argument, Form, Frame, Site, V, address};
use crate::eval::{Evaluator, Fate, Flow, Reader};
use crate::lang::ir::{Call, Expr, Function, Kind, Loop, Operator, has_effects};

/// One call of a function of the implementation.
#[derive(Clone, Copy)]
pub struct Invoked<'a> {
    pub function: &'a Function,
    pub frame: &'a Frame<'a>,
    pub class: Option<V<'a>>,
    pub receiver: Option<V<'a>>,
    /// It is a constructor, whose receiver is still being built.
    pub builds: bool,
    pub arguments: &'a [Argument<'a>],
}

/// Helpers within one another, and bytes of one, that are worked out.
const HELPER_DEPTH: usize = 3;
const HELPER_BYTES: u32 = 1_200;

/// An expression at which a call ends.
#[derive(Clone, Copy)]
pub struct Exit<'a> {
    pub expr: &'a Expr,
    /// The nearest condition around it.
    pub guard: Option<&'a Expr>,
    /// It is taken only if that condition does not hold.
    pub is_spared_by_guard: bool,
}

/// What to look out for on the way through a function.
#[derive(Default)]
pub struct Watch<'a> {
    pub exits: Vec<Exit<'a>>,
    /// A comparison that is made with another operator.
    pub swapped: Option<(&'a Expr, Operator)>,
    pub call: Option<&'a Expr>,
    /// No helper has been replaced by a double, so each does what its code says.
    pub trusts_helpers: bool,
}

/// One time that the watched call is made.
pub struct Seen<'a> {
    pub arguments: Vec<(Argument<'a>, Datum<'a>)>,
    pub has_receiver: bool,
    /// No path goes round it.
    pub is_sure: bool,
}

pub enum End<'a> {
    /// By its index among the exits that were watched.
    Exit(usize),
    Return(Datum<'a>),
}

#[derive(Default)]
pub struct Ends<'a> {
    /// Every way in which the call may end.
    pub possible: Vec<End<'a>>,
    /// Something that it calls may fail first.
    pub may_fail_elsewhere: bool,
    /// A failure of that kind may be returned, as `?` does.
    pub may_pass_on: bool,
    pub calls: Vec<Seen<'a>>,
    /// A limit ended the run, so anything may have been missed.
    pub is_cut_short: bool,
}

impl<'a> Ends<'a> {
    pub fn may_take(&self, exit: usize) -> bool {
        (self.possible.iter()).any(|end| matches!(end, End::Exit(it) if *it == exit))
    }

    pub fn certain(&self) -> Option<&End<'a>> {
        self.possible.first().filter(|_| self.possible.len() == 1)
    }
}

/// What is watched, and what has been seen, on the way through a function.
#[derive(Default)]
pub(in crate::eval) struct Path<'a> {
    watch: Watch<'a>,
    ends: Ends<'a>,
    /// The innermost loop may have been left early.
    has_jumped: bool,
    pub results: Vec<V<'a>>,
}

/// A function with its parameters bound, before its body runs.
pub struct Entered<'r, 'a> {
    ev: &'r mut Evaluator<'a>,
    function: &'a Function,
    frame: &'a Frame<'a>,
}

impl<'a> Reader<'a> {
    pub fn enter(&mut self, call: Invoked<'a>) -> Entered<'_, 'a> {
        self.begin_reading();
        let (
            ev,
            Invoked {
                function,
                frame,
                class,
                ..
            },
        ) = (&mut self.ev, call);
        let site = frame.site(function.span);
        let fresh = class
            .filter(|_| call.builds)
            .map(|class| ev.own(Form::Instance(class), site));
        let receiver = call.receiver.or(fresh);
        let closure = ev.own(
            Form::Closure {
                function,
                frame,
                receiver,
                class,
            },
            site,
        );
        let mut arguments = call.arguments.to_vec();
        for argument in &mut arguments {
            if let Form::Changed(filled) = argument.value.form
                && filled.is_filled()
            {
                argument.value = filled;
            }
        }
        let (frame, given) = ev
            .open_frame(closure, &arguments, site)
            .unwrap_or((frame, arguments));
        ev.bind_parameters(&function.parameters, &given, frame);
        Entered {
            ev,
            function,
            frame,
        }
    }
}

impl<'a> Entered<'_, 'a> {
    pub fn parameter(&mut self, name: &'a str) -> Option<Datum<'a>> {
        let value = self.ev.variable(self.frame, name)?;
        Some(ConstantFolder::new(Some(self.ev)).datum(value))
    }

    /// An expression as it would be before the body runs, and what that comes to.
    pub fn eval(&mut self, expr: &'a Expr) -> (V<'a>, Datum<'a>) {
        let value = self.ev.eval(expr, self.frame);
        (value, ConstantFolder::new(Some(self.ev)).datum(value))
    }

    /// Runs the body.
    pub fn finish(self, watch: Watch<'a>) -> Ends<'a> {
        let Entered {
            ev,
            function,
            frame,
        } = self;
        ev.path = Some(Path {
            watch,
            ..Path::default()
        });
        ev.activate(Some(function), None, frame.site(function.span), |ev| {
            ev.eval_unused(&function.body, frame)
        });
        let Path {
            watch,
            mut ends,
            results,
            ..
        } = ev.path.take().unwrap_or_default();
        if ev.budget.is_exhausted() {
            ends.possible = (0..watch.exits.len()).map(End::Exit).collect();
            ends.possible.push(End::Return(Datum::Unknown));
            (ends.may_fail_elsewhere, ends.is_cut_short) = (true, true);
        }
        let mut folder = ConstantFolder::new(Some(ev));
        ends.possible
            .extend(results.iter().map(|it| End::Return(folder.datum(it))));
        ends
    }
}

impl<'a> Evaluator<'a> {
    /// Runs code in which conditions are worked out as far as they can be.
    pub(in crate::eval) fn along_path<R>(&mut self, run: impl FnOnce(&mut Self) -> R) -> R {
        let outer = self.path.replace(Path::default());
        let result = run(self);
        self.path = outer;
        result
    }

    /// Runs code that is no part of the function being followed.
    pub(in crate::eval) fn off_path<R>(&mut self, run: impl FnOnce(&mut Self) -> R) -> R {
        let path = self.path.take();
        let result = run(self);
        self.path = path;
        result
    }

    fn datum(&mut self, value: V<'a>) -> Datum<'a> {
        self.off_path(|ev| ConstantFolder::new(Some(ev)).datum(value))
    }

    fn note(&mut self, note: impl FnOnce(&mut Path<'a>)) {
        let is_live = self.control.flow == Flow::Next
            && self.control.fate == Fate::Live
            && self.names.in_progress.is_empty();
        self.path.iter_mut().find(|_| is_live).map(note);
    }

    pub(in crate::eval) fn eval_on_path(
        &mut self,
        expr: &'a Expr,
        frame: &'a Frame<'a>,
        site: Site<'a>,
    ) -> V<'a> {
        let Some(path) = &self.path else {
            return self.unknown(site);
        };
        let is_it = |other: &Expr| std::ptr::eq(other, expr);
        let (exits, swapped, is_watched) = (
            &path.watch.exits,
            path.watch.swapped,
            path.watch.call.is_some_and(is_it),
        );
        if let Some((index, &exit)) = exits.iter().enumerate().find(|it| is_it(it.1.expr)) {
            let unless = exit
                .guard
                .filter(|_| exit.is_spared_by_guard)
                .map(|it| self.eval(it, frame));
            let is_spared = unless.map_or(Some(false), |it| self.certain(it));
            if is_spared != Some(true) {
                self.note(|path| {
                    if !path.ends.may_take(index) {
                        path.ends.possible.push(End::Exit(index))
                    }
                });
            }
            if is_spared == Some(false) {
                self.control.flow = Flow::Return;
            }
            return self.unknown(site);
        }
        match &expr.kind {
            Kind::Op(_, operands) if let Some((_, operator)) = swapped.filter(|it| is_it(it.0)) => {
                return self.eval_op(operator, operands, frame, site);
            }
            Kind::Loop(repeat) => return self.loop_on_path(expr, repeat, frame, site),
            Kind::Call(call) if is_watched => self.see(call, frame),
            Kind::Jump => self.note(|path| path.has_jumped = true),
            Kind::Assert(_) => self.note(|path| path.ends.may_fail_elsewhere = true),
            Kind::Op(Operator::Unwrap, _) => self.note(|path| path.ends.may_pass_on = true),
            _ => {}
        }
        let value = self.eval_kind(expr, frame, site);
        if self.semantics.errors_are_results && crate::eval::calls::results::ends_in_failure(value)
        {
            self.note(|path| path.ends.may_pass_on = true);
        }
        match &expr.kind {
            Kind::Call(call)
                if call.macro_input.is_none()
                    && matches!(self.datum(value), Datum::Unknown | Datum::Object(_)) =>
            {
                if let Some(answer) = self.helper_answer(value) {
                    return answer;
                }
                // A question that a guard asks is taken to have an answer.
                let is_asked =
                    |exit: &Exit| exit.guard.is_some_and(|it| it.span.contains(expr.span));
                self.note(|path| {
                    path.ends.may_fail_elsewhere |= !path.watch.exits.iter().any(is_asked)
                });
                if let Form::Call {
                    callee, role: None, ..
                } = value.form
                    && callee
                        .receiver()
                        .is_some_and(|object| matches!(self.datum(object), Datum::Object(_)))
                {
                    self.forget(&call.callee, frame);
                }
            }
            Kind::Op(Operator::Lend, lent) => lent.iter().for_each(|it| self.forget(it, frame)),
            Kind::Try(attempt) if !attempt.handlers.is_empty() => {
                self.forget_assigned(&attempt.body, frame)
            }
            _ => {}
        }
        value
    }

    fn see(&mut self, call: &'a Call, frame: &'a Frame<'a>) {
        let has_receiver = match &call.callee.kind {
            Kind::Member(member) if is_item_or_alias(&member.0) => {
                let owner = self.off_path(|ev| ev.eval(&member.0, frame));
                !matches!(owner.form, Form::Class { .. } | Form::Namespace(_))
            }
            kind => matches!(kind, Kind::Member(_)),
        };
        let arguments = self.along_path(|ev| ev.eval_arguments(&call.arguments, frame));
        let arguments = arguments
            .into_iter()
            .map(|it| (it, self.datum(it.value)))
            .collect();
        let is_sure = self.control.guards.is_empty() && !self.control.has_returned_early();
        self.note(|path| {
            let is_sure = is_sure && !path.ends.may_pass_on && !path.has_jumped;
            path.ends.calls.push(Seen {
                arguments,
                has_receiver,
                is_sure,
            });
        });
    }

    /// The plain value that a small function without effects gives for known arguments.
    fn helper_answer(&mut self, call: V<'a>) -> Option<V<'a>> {
        let (
            Form::Call {
                callee, arguments, ..
            },
            true,
        ) = (call.form, self.path.as_ref()?.watch.trusts_helpers)
        else {
            return None;
        };
        let Form::Closure {
            function,
            receiver: None,
            ..
        } = callee.form
        else {
            return None;
        };
        let is_small = function.span.end - function.span.start <= HELPER_BYTES
            && self.control.stack.len() <= HELPER_DEPTH;
        let is_known =
            |it: &Argument<'a>| !matches!(self.datum(it.value), Datum::Unknown | Datum::Object(_));
        let is_plain = || {
            function.decorators.is_empty()
                && !has_effects(function)
                && !function
                    .body
                    .any(|it| matches!(it.kind, Kind::Raise(_) | Kind::Yield(_)))
        };
        (is_small && !arguments.is_empty() && arguments.iter().all(is_known) && is_plain())
            .then_some(())?;

        let (frame, given) = self.open_frame(callee, arguments, call.site)?;
        let watch = Watch {
            trusts_helpers: true,
            ..Watch::default()
        };
        let outer = self.path.replace(Path {
            watch,
            ..Path::default()
        });
        let result = self.activate(Some(function), None, call.site, |ev| {
            ev.bind_parameters(&function.parameters, &given, frame);
            ev.eval_unused(&function.body, frame)
        });
        let inner = std::mem::replace(&mut self.path, outer)?;
        let form = match self.datum(result) {
            _ if inner.ends.may_fail_elsewhere
                || inner.ends.may_pass_on
                || matches!(result.form, Form::Variant(..)) =>
            {
                return None;
            }
            Datum::Bool(truth) => Form::Bool(truth),
            Datum::Number(number) => Form::Number(number),
            Datum::Text(text) => Form::Text(self.keep_text(&text)),
            _ => return None,
        };
        Some(self.own(form, call.site))
    }

    /// A loop over a written-out list is unrolled. In any other, what it assigns is unknown.
    fn loop_on_path(
        &mut self,
        expr: &'a Expr,
        repeat: &'a Loop,
        frame: &'a Frame<'a>,
        site: Site<'a>,
    ) -> V<'a> {
        let over = self.eval(&repeat.over, frame);
        let rounds = match (&repeat.item, self.datum(over)) {
            (Some(_), Datum::List(items))
                if items.is_empty() || matches!(over.form, Form::List(_)) =>
            {
                Some(items.len())
            }
            (None, _) if self.certain(over) == Some(false) => Some(0),
            _ => None,
        };
        match rounds {
            Some(0) => return self.list(&[], site),
            Some(_) => {}
            None => self.forget_assigned(expr, frame),
        }
        let mut outer = false;
        self.note(|path| outer = std::mem::take(&mut path.has_jumped));
        let value = self.eval_kind(expr, frame, site);
        if self
            .path
            .iter_mut()
            .any(|path| std::mem::replace(&mut path.has_jumped, outer))
        {
            self.control.flow = Flow::Next;
            if rounds != Some(1) {
                self.forget_assigned(expr, frame);
            }
        }
        value
    }

    fn forget_assigned(&mut self, code: &'a Expr, frame: &'a Frame<'a>) {
        code.any(|part| {
            match &part.kind {
                Kind::Bind(bind) => bind
                    .target
                    .for_each_variable(&mut |name| self.forget_variable(name, frame)),
                Kind::Discard(call) if matches!(call.kind, Kind::Call(_)) => {
                    self.forget(call, frame)
                }
                _ => {}
            }
            false
        });
    }

    /// The variable at the root of an expression may have changed.
    fn forget(&mut self, target: &'a Expr, frame: &'a Frame<'a>) {
        if let Some(name) = target.root_name() {
            self.forget_variable(name, frame);
        }
    }

    fn forget_variable(&mut self, name: &'a str, frame: &'a Frame<'a>) {
        let key = Key::Variable(address(self.holder(name, frame)), name);
        if let Some(value) = self.store.get(key) {
            let is_object = !value.peeled().is_filled()
                && !matches!(value.peeled().form, Form::Constant { .. });
            let now = if is_object {
                self.changed(value)
            } else {
                self.unknown(value.site)
            };
            self.store.set(key, now);
        }
    }
}
