//! Questions about the implementation's names and types, asked once the tests are traced.
//! Each needs [`Machine::begin_reading`] first.

use super::machine::Machine;
use super::value::{Form, Frame, V};
use crate::base::source::Source;
use crate::lang::ir::{Expr, Kind};
use crate::lang::lower;
use crate::lang::vocabulary::Role;

impl<'a> Machine<'a> {
    /// What an expression that uses no local variable stands for.
    pub fn meaning(&mut self, expr: &'a Expr, frame: &'a Frame<'a>) -> V<'a> {
        self.eval(expr, frame)
    }

    pub fn member_of(&mut self, owner: V<'a>, name: &'a str) -> V<'a> {
        self.member(owner, name, owner.site)
    }

    /// A class and then its bases, those outside the project included.
    pub fn lineage(&mut self, class: V<'a>) -> Vec<V<'a>> {
        self.ancestors(class)
    }

    pub fn constructor_of(&mut self, class: V<'a>) -> Option<V<'a>> {
        let method = self.method_with_role(class, Role::Constructor)?;
        matches!(method.form, Form::Closure { .. }).then_some(method)
    }

    /// The text of a type, read as an expression. In its spans, that text starts at byte 1.
    pub fn parse_type(&self, text: &str, frame: &'a Frame<'a>) -> Option<&'a Expr> {
        let end = if self.language.is_statically_typed() {
            ";"
        } else {
            ""
        };
        let path = frame.module.source.path.clone();
        let source = Source::new(path, String::new(), format!("({text}){end}"));
        let module = lower::lower(self.language, source).ok()?;
        let module = &*self.arenas.expansions.alloc(module);
        match &module.root.statements.first()?.kind {
            Kind::Discard(inner) if module.errors.is_empty() => Some(inner),
            _ => None,
        }
    }
}
