//! What kind of value the subject of an assertion is, where that differs between languages.

use super::Assertion;
use crate::eval::value::{Form, V};
use crate::eval::{Reader, Trace};
use crate::lang::ir::{Answer, Nuance, Operator};
use crate::lang::vocabulary::{ClassRole, LibraryRole, Position, Role};

impl Assertion<'_> {
    /// `toBeDefined()` minds only `undefined`, and is content with `null`.
    pub fn admits_null(&self) -> bool {
        self.claim.site.module.admits_null(self.claim.site.span)
    }
}

impl<'a> Reader<'a> {
    /// Whether a value that is asked for its truth is a boolean, if that can be told.
    pub fn is_boolean(&mut self, value: V<'a>) -> Option<bool> {
        let is_declared = self.semantics.is_statically_typed
            || matches!(value.peeled().form, Form::Call { callee, .. } if self.answer_of(callee) == Answer::Boolean);
        match is_declared {
            true => Some(true),
            false => self.is_no_boolean(value).then_some(false),
        }
    }

    /// Whether two calls of one function name it differently, or with other type arguments.
    pub fn are_spelt_apart(&self, one: V<'a>, other: V<'a>) -> bool {
        let spelling = |it: V<'a>| it.site.module.callee_spelling(it.site.span);
        let is_method = matches!(one.form, Form::Call { callee, .. } if matches!(callee.form, Form::Member { .. }));
        !is_method && spelling(one) != spelling(other) || self.differ_in_types(one, other)
    }

    /// `parse::<A>(text)` is not `parse::<B>(text)`.
    pub fn differ_in_types(&self, one: V<'a>, other: V<'a>) -> bool {
        one.nuance() == Nuance::Generic && one.site.text() != other.site.text()
    }

    /// `f(5)` is not `f(5.0)`, nor `f("a")` `f(b"a")`, although the evaluator takes them for one value.
    pub fn differ_in_literals(&self, call: V, other: V) -> bool {
        let (
            Form::Call {
                arguments: these, ..
            },
            Form::Call {
                arguments: those, ..
            },
        ) = (call.form, other.form)
        else {
            return false;
        };
        let spelling = |it: V| it.site.text().replace(['"', '\'', ' '], "");
        these.iter().zip(those).any(|(this, that)| {
            matches!(
                this.value.form,
                Form::Number(_) | Form::Text(_) | Form::List(_)
            ) && that.value.is_own()
                && spelling(this.value) != spelling(that.value)
        })
    }

    /// A method that is not called, or a coroutine or promise that nothing waits for, is always true.
    pub fn is_never_run(&mut self, subject: V<'a>, trace: &Trace<'a>) -> bool {
        let (callee, is_called) = match subject.form {
            Form::Call { callee, .. } => (callee, true),
            Form::Member { .. } => (subject, false),
            _ => return false,
        };
        let Some((function, _)) = self.code_of(callee) else {
            return false;
        };
        // A function of another file may happen to have the same span.
        let around = || (trace.entered.iter()).filter(|it| it.span.contains(subject.site.span));
        function.decorators.is_empty()
            && self.semantics.has_accessors
            && (!is_called
                || function.is_async
                    && std::ptr::eq(subject.site.module, self.file)
                    && around().next().is_some()
                    && around().all(|it| !it.may_wait()))
    }

    fn is_no_boolean(&mut self, value: V<'a>) -> bool {
        match value.peeled().form {
            Form::Closure { .. }
            | Form::Class { .. }
            | Form::Namespace(_)
            | Form::Instance(_)
            | Form::Op(Operator::Length, _) => true,
            Form::Call {
                role:
                    Some(Role::Library(
                        LibraryRole::Object | LibraryRole::Collection | LibraryRole::Convert,
                    )),
                ..
            } => true,
            Form::Call { callee, .. } => {
                matches!(self.answer_of(callee), Answer::Plain | Answer::Object)
            }
            Form::Member { name, .. }
                if self.vocabulary.role(Position::Property, name) == LibraryRole::Object =>
            {
                true
            }
            Form::Member { owner, .. } if let Form::Member { name, .. } = owner.peeled().form => {
                self.vocabulary.role(Position::Property, name) == LibraryRole::Collection
            }
            Form::Constant { .. } => matches!(
                self.held(value).form,
                Form::Text(_) | Form::Number(_) | Form::List(_) | Form::Record { .. }
            ),
            _ => false,
        }
    }

    /// Whether comparing what a call gives may run the project's code, which is then under test.
    pub fn may_define_equality(&mut self, call: V<'a>) -> bool {
        let Form::Call { callee, .. } = call.form else {
            return true;
        };
        if self.semantics.items_are_members {
            return false;
        }
        if self.class_of(call).is_some() {
            return self.has_own_equality(call);
        }
        let is_declared = self
            .code_of(callee)
            .is_some_and(|it| it.0.annotation.is_some());
        match self.answer_of(callee) {
            Answer::Plain | Answer::Boolean | Answer::Nothing => false,
            Answer::Object if is_declared => self.always_makes_something(callee),
            _ => self.unfold_along_path(call).is_none_or(|result| {
                let options = match result.form {
                    Form::Either { options, .. } => options,
                    _ => std::slice::from_ref(&result),
                };
                let is_open = |it: &V| {
                    matches!(
                        it.peeled().form,
                        Form::Call { role: None, .. } | Form::Member { .. } | Form::Unknown
                    )
                };
                options.iter().any(is_open)
            }),
        }
    }

    pub fn has_own_equality(&mut self, call: V<'a>) -> bool {
        let class = self.class_of(call);
        class.is_some_and(|class| self.has_method(class, ClassRole::Compares))
    }
}
