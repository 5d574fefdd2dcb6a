//! The condition that leads to an error exit, and the bug of its being gone.

use super::model::{Bug, quote};
use super::outline::{Exit, nudged};
use crate::base::ids::LanguageId;
use crate::eval::value::Frame;
use crate::lang::ir::{Expr, Kind, Operator};
use crate::lang::vocabulary::Position;
use crate::lang::vocabulary::terms::term;

/// Whether a condition calls something that cannot be worked out.
pub fn is_opaque(condition: &Expr, frame: &Frame) -> bool {
    let language = frame.module.language;
    condition.any(|part| match &part.kind {
        Kind::Call(call) if call.macro_input.is_none() => {
            let method = match &call.callee.kind {
                Kind::Member(member) => term(language, Position::Method, &member.1),
                _ => None,
            };
            let spelling = frame.module.source.slice(call.callee.span);
            let is_variant = language == LanguageId::Rust
                && call
                    .callee
                    .last_name()
                    .is_some_and(|it| it.starts_with(char::is_uppercase));
            !is_variant
                && method
                    .or_else(|| term(language, Position::Function, spelling))
                    .is_none()
        }
        _ => false,
    })
}

/// The condition is still evaluated, so that no variable becomes unused and no effect is lost.
pub fn gone(exit: &Exit, frame: &Frame, language: LanguageId) -> Option<Bug> {
    let condition = exit.condition.filter(|_| !exit.is_handled)?;
    let source = &frame.module.source;
    let is_typed = source
        .path
        .extension()
        .is_some_and(|it| it.to_string_lossy().contains("ts"));
    if binds(condition) || is_typed && may_narrow(condition) {
        return None;
    }
    let text = source.slice(condition.span);
    let replacement = match (language, exit.taken_when?) {
        (LanguageId::Python, _) => format!("({text}) and False"),
        (LanguageId::Typescript | LanguageId::Java, _) => format!("({text} && false)"),
        (LanguageId::Rust | LanguageId::Go, true) => format!("({text}) && false"),
        (LanguageId::Rust | LanguageId::Go, false) => format!("({text}) || true"),
    };
    let shown = text.strip_prefix('(').and_then(|it| it.strip_suffix(')'));
    let shown = shown
        .filter(|_| language == LanguageId::Typescript)
        .unwrap_or(text);
    let description = format!("the guard {} is gone", quote(shown));
    Some(Bug {
        span: condition.span,
        replacement,
        description,
    })
}

/// Whether it binds a name, or is a pattern or the label of a `case` and so no expression.
fn binds(condition: &Expr) -> bool {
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

/// Whether TypeScript may learn a type from it, on which later code relies.
fn may_narrow(condition: &Expr) -> bool {
    match &condition.kind {
        Kind::Op(Operator::And | Operator::Or | Operator::Not, parts) => {
            parts.iter().any(may_narrow)
        }
        Kind::Op(Operator::Equal | Operator::NotEqual, parts) => {
            !parts.iter().any(|it| matches!(it.kind, Kind::Number(_)))
        }
        Kind::Op(operator, _) => nudged(*operator).is_none(),
        Kind::Member(member) => member.1 != "length",
        Kind::Call(call) => {
            let name = call.callee.last_name().unwrap_or_default();
            let is_numeric =
                matches!(&call.callee.kind, Kind::Member(it) if it.0.last_name() == Some("Number"));
            !is_numeric && term(LanguageId::Typescript, Position::Method, name).is_none()
        }
        _ => true,
    }
}
