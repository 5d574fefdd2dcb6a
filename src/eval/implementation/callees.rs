//! Reads the implementation: which function a call names, and what it gives. Only a function's
//! own body is read, never those that it calls.

use crate::eval::value::{Argument, Form, Frame, V, address};
use crate::eval::{Evaluator, Phase, Reader};
use crate::lang::ir::{Expr, Function, Kind};
use crate::lang::layout::Side;
use crate::lang::vocabulary::{Position, Role};

impl<'a> Evaluator<'a> {
    /// The closure that a callee stands for, bound to its receiver.
    pub(in crate::eval) fn function_of(&mut self, callee: V<'a>) -> Option<V<'a>> {
        let callee = callee.peeled();
        match callee.form {
            Form::Closure { .. } => Some(callee),
            _ if let Some(chosen) = self.names.classes.chosen.get(&address(callee)) => Some(chosen),
            Form::Member { owner, name, .. } => {
                if let Some(class) = self.class_of(owner) {
                    let method = self
                        .class_member(class, name, 0)
                        .filter(|method| method.is_closure())?;
                    return Some(self.bound_to(method, owner));
                }
                let record = matches!(owner.peeled().form, Form::Constant { .. })
                    .then(|| self.held(owner.peeled()))?;
                record
                    .entry(name)
                    .filter(|method| method.is_closure())
                    .map(|method| self.bound_to(method, owner))
            }
            _ => None,
        }
    }

    /// The function that a callee stands for, and where it is defined.
    pub(in crate::eval) fn code_of(
        &mut self,
        callee: V<'a>,
    ) -> Option<(&'a Function, &'a Frame<'a>)> {
        match self.function_of(callee)?.form {
            Form::Closure {
                function, frame, ..
            } => Some((function, frame)),
            _ => None,
        }
    }

    /// What the vocabulary says of a function from outside the project.
    pub fn external_role(&self, value: V<'a>) -> Option<Role> {
        self.vocabulary
            .role(Position::Function, value.external_name()?)
    }

    /// Whether a method only gives one field of a fresh object, and so changes nothing.
    pub(in crate::eval) fn is_field_getter(&mut self, method: V<'a>) -> bool {
        let Form::Member { owner, .. } = method.form else {
            return false;
        };
        let is_fresh = !self.semantics.has_accessors
            && matches!(owner.peeled().form, Form::Call { arguments: [], .. });
        let Some((function, _)) = is_fresh.then(|| self.code_of(method)).flatten() else {
            return false;
        };
        let Kind::Block(block) = &function.body.kind else {
            return false;
        };
        let is_field = |result: &Expr| match &result.kind {
            Kind::Return(result) => matches!(result.kind, Kind::Member(_)),
            kind => matches!(kind, Kind::Member(_)),
        };
        matches!(&block.statements[..], [only] if is_field(only)) && !function.has_mutable_receiver
    }

    /// Runs something with nothing recorded and nothing escaping.
    pub(in crate::eval) fn reading<R>(&mut self, read: impl FnOnce(&mut Self) -> R) -> Option<R> {
        let outer = (
            self.phase,
            self.tick,
            std::mem::take(&mut self.control.guards),
        );
        self.phase = Phase::Reading;
        let result = self.off_path(|ev| ev.within_depth(read));
        (self.phase, self.tick, self.control.guards) = outer;
        result
    }

    fn implementation_of(&mut self, call: V<'a>) -> Option<(V<'a>, &'a [Argument<'a>])> {
        let Form::Call {
            callee, arguments, ..
        } = call.peeled().form
        else {
            return None;
        };
        let closure = self.function_of(callee)?;
        (self.side_of(closure) != Side::Test).then_some((closure, arguments))
    }

    /// What a call of the implementation gives, in terms of its arguments.
    pub(in crate::eval) fn unfold(&mut self, call: V<'a>) -> Option<(V<'a>, &'a Function)> {
        let (closure, arguments) = self.implementation_of(call)?;
        let Form::Closure { function, .. } = closure.form else {
            return None;
        };
        let result = self.reading(|ev| ev.enter(closure, arguments, call.site))?;
        Some((self.as_variants(result, closure), function))
    }
}

impl<'a> Reader<'a> {
    /// The same as [`Reader::unfold`], where constants and library calls decide the path too.
    pub fn unfold_along_path(&mut self, call: V<'a>) -> Option<V<'a>> {
        let (closure, arguments) = self.ev.implementation_of(call)?;
        let result = self
            .ev
            .reading(|ev| ev.along_path(|ev| ev.enter(closure, arguments, call.site)))?;
        Some(self.ev.as_variants(result, closure))
    }

    /// What a function of the implementation may give, whatever its arguments.
    pub fn unfold_every_path(&mut self, call: V<'a>) -> Option<V<'a>> {
        let (closure, _) = self.ev.implementation_of(call)?;
        let anything = self.ev.any_arguments(call.site);
        let result = self
            .ev
            .reading(|ev| ev.enter(closure, &[anything], call.site))?;
        Some(self.ev.as_variants(result, closure))
    }

    pub fn is_getter(&mut self, method: V<'a>) -> bool {
        self.ev.is_field_getter(method)
    }

    pub fn has_method(&mut self, class: V<'a>, role: impl Into<Role>) -> bool {
        self.ev.method_with_role(class, role).is_some()
    }
}
