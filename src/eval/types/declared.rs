//! What a declared type says of a value that cannot be traced.

use crate::base::source::Span;
use crate::eval::Evaluator;
use crate::eval::value::{Form, Frame, Origin, V};
use crate::lang::ir::Type;
use crate::lang::layout::Side;
use crate::lang::vocabulary::Role;

impl<'a> Evaluator<'a> {
    /// The class, or the outside name, with which a result, field or variable is declared.
    pub(in crate::eval) fn declared_type_of(&mut self, value: V<'a>) -> Option<V<'a>> {
        self.semantics.resolves_by_declared_type.then_some(())?;
        let (call, place) = match value.peeled().form {
            Form::Call { .. } => (value.peeled(), 0),
            Form::Index { owner, key } => (owner, key.number()? as usize),
            Form::Member { owner, name } if self.semantics.has_class_scope => {
                let class = self.class_for_call(owner)?;
                let (class, field) = self.field_named(class, name)?;
                let Form::Class { frame, .. } = class.form else {
                    return None;
                };
                let declared = frame.module.declared_type(field.annotation?);
                return self.named_type(declared, self.class_scope(class, frame));
            }
            Form::Member { owner, name } => {
                let class = self.class_of(owner)?;
                let field = self.class_member(class, name, 0)?;
                return self.declared_type_of(field);
            }
            Form::Constant {
                bind, frame, class, ..
            } => {
                let frame = class.map_or(frame, |class| self.class_scope(class, frame));
                return self.named_type(frame.module.declared_type(bind.annotation?), frame);
            }
            _ => return None,
        };
        let Form::Call { callee, .. } = call.form else {
            return None;
        };
        let (function, frame) = self.code_of(callee)?;
        let results = frame.module.declared_type(function.annotation?).results();
        self.named_type(*results.get(place)?, frame)
    }

    pub fn named_type(&mut self, declared: Type<'a>, frame: &'a Frame<'a>) -> Option<V<'a>> {
        let (mut path, site) = (declared.path(), frame.site(Span::default()));
        let first = self.lookup(path.next().filter(|name| !name.is_empty())?, frame, site);
        Some(path.fold(first, |owner, name| self.member(owner, name, site)))
            .filter(|named| matches!(named.form, Form::Class { .. } | Form::External(_)))
    }

    /// A parameter that is declared as a framework's handle is that handle, unless the test made it.
    pub fn as_declared(
        &mut self,
        value: V<'a>,
        annotation: Option<Span>,
        frame: &'a Frame<'a>,
    ) -> V<'a> {
        let is_open = value.origin == Origin::Project
            && !matches!(value.peeled().form, Form::Record { .. })
            || self.is_handle(value);
        annotation
            .filter(|_| is_open && self.semantics.resolves_by_declared_type)
            .and_then(|span| self.named_type(frame.module.declared_type(span), frame))
            .filter(|declared| self.is_handle(declared))
            .unwrap_or(value)
    }

    /// A method of a value that was not traced, if it is a handle's or is test-side code.
    pub(in crate::eval) fn method_by_declared_type(
        &mut self,
        receiver: V<'a>,
        callee: V<'a>,
        name: &'a str,
    ) -> Option<V<'a>> {
        let declared = self.declared_type_of(receiver)?;
        match self.is_handle(declared) {
            true => Some(self.member(declared, name, callee.site)),
            false => {
                (self.function_of(callee)).filter(|it| self.side_of(it) != Side::Implementation)
            }
        }
    }

    pub fn is_handle(&self, value: V<'a>) -> bool {
        self.external_role(value) == Some(Role::Handle)
    }
}
