//! The condition that leads to an error exit, and the bug of its being gone.

use super::model::{Bug, quote};
use crate::base::ids::LanguageId;
use crate::eval::value::Frame;
use crate::lang;
use crate::lang::ir::{Expr, Kind, Module, Operator};
use crate::lang::vocabulary::Position;
use crate::lang::vocabulary::terms::{Term, term};
use crate::model::functions::{Exit, nudged};

/// Whether a condition calls something that cannot be worked out.
pub fn is_opaque(condition: &Expr, frame: &Frame) -> bool {
    let language = frame.module.language;
    condition.any(|part| match &part.kind {
        Kind::Call(call) if call.macro_input.is_none() => {
            let method = match &call.callee.kind {
                Kind::Member(member) => term(language, Position::Method, &member.1),
                _ => None,
            };
            let spelling = language.full_name(&call.callee).unwrap_or_default();
            let is_variant = language.builds_a_variant(call);
            !is_variant
                && method
                    .or_else(|| term(language, Position::Function, &spelling))
                    .is_none()
        }
        _ => false,
    })
}

/// The condition is still evaluated, so that no variable becomes unused and no effect is lost.
pub fn gone(exit: &Exit, condition: &Expr, module: &Module) -> Option<Bug> {
    let language = module.language;
    let is_narrowed = language.notation().narrows_types
        && lang::of(language).is_type_checked(&module.source.path);
    if exit.is_handled || binds(condition) || is_narrowed && may_narrow(condition, language) {
        return None;
    }
    Some(Bug {
        span: condition.span,
        replacement: module.overridden(condition.span, !exit.taken_when?),
        description: format!(
            "the guard {} is gone",
            quote(module.bare_condition(condition.span))
        ),
    })
}

/// Whether it binds a name, or is a pattern or the label of a `case` and so no expression.
pub fn binds(condition: &Expr) -> bool {
    let mut found = false;
    condition.walk(&mut |part| {
        found |= match &part.kind {
            Kind::Name(name) => name == "<subject>",
            Kind::Bind(bind) => !bind
                .target
                .last_name()
                .is_some_and(|it| it.starts_with('<')),
            kind => matches!(kind, Kind::Matches(_)),
        };
        !matches!(&part.kind, Kind::Call(call) if call.macro_input.is_some())
    });
    found || matches!(&condition.kind, Kind::Unknown(parts) if parts.is_empty())
}

/// Whether the compiler may learn a type from it, on which later code relies.
fn may_narrow(condition: &Expr, language: LanguageId) -> bool {
    match &condition.kind {
        Kind::Op(Operator::And | Operator::Or | Operator::Not, parts) => {
            parts.iter().any(|it| may_narrow(it, language))
        }
        Kind::Op(Operator::Equal | Operator::NotEqual, parts) => {
            !parts.iter().any(|it| matches!(it.kind, Kind::Number(_)))
        }
        Kind::Op(operator, _) => nudged(*operator).is_none(),
        Kind::Member(member) => term(language, Position::Property, &member.1) != Some(Term::Length),
        Kind::Call(call) if let Kind::Member(member) = &call.callee.kind => {
            let path = language.qualified(member.0.last_name().unwrap_or_default(), &member.1);
            let is_numeric = matches!(
                term(language, Position::Function, &path),
                Some(Term::IsWhole | Term::IsFinite | Term::IsNan)
            );
            !is_numeric && term(language, Position::Method, &member.1).is_none()
        }
        _ => true,
    }
}
