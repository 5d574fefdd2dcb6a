//! Test files that name nothing but their own code, their framework and library code that only computes.
//!
//! The evaluator loses its way in a long copy of the project's code, and what it loses may be the
//! project's. In such a file it cannot be, since no name leads there.

use rustc_hash::FxHashSet;

use super::collect::{Definition, Test};
use crate::eval::value::{Form, Origin, V};
use crate::eval::{Evaluator, Trace};
use crate::lang::ir::{Expr, Kind, Receiver};
use crate::lang::vocabulary::{LibraryRole, Position, Relation};

/// Where types choose the code, or a package shares its names, a file's names do not tell.
pub(super) fn is_self_contained(ev: &mut Evaluator) -> bool {
    let (file, vocabulary) = (ev.file, ev.vocabulary);
    let leads_out = |part: &Expr| match &part.kind {
        Kind::Import(module) => {
            let module = module.trim_start_matches("node:");
            vocabulary.role(Position::Library, module) != LibraryRole::Pure
                && vocabulary.word(Position::Module, module).is_none()
        }
        Kind::Text(path) => path.starts_with("./") || path.starts_with("../"),
        _ => matches!(part.kind, Kind::Glob(_)),
    };
    let statements = || file.root.statements.iter();
    if ev.semantics.is_statically_typed || statements().any(|it| it.any(leads_out)) {
        return false;
    }
    let (mut used, mut declared, mut is_open) = (Vec::new(), FxHashSet::default(), false);
    let mut visit = |part| {
        let (part, mut declare): (&Expr, _) = (part, |name| _ = declared.insert(name));
        is_open |= leads_out(part);
        match &part.kind {
            Kind::Name(name) => used.push(name.as_str()),
            Kind::Bind(bind) if !matches!(bind.target.kind, Kind::Member(_) | Kind::Index(_)) => {
                bind.target.for_each_variable(&mut declare)
            }
            Kind::Function(function) => (function.parameters.iter())
                .for_each(|it| it.pattern.for_each_variable(&mut declare)),
            Kind::Loop(repeat) => {
                (repeat.item.iter()).for_each(|it| it.for_each_variable(&mut declare))
            }
            Kind::With(with) => {
                (with.target.iter()).for_each(|it| it.for_each_variable(&mut declare))
            }
            Kind::Try(attempt) => (attempt.handlers.iter().flat_map(|it| &it.error))
                .for_each(|it| it.for_each_variable(&mut declare)),
            _ => {}
        }
        !is_open
    };
    statements().for_each(|it| it.walk(&mut visit));
    let Some(frame) = ev.frame_at(&file.source.path).filter(|_| !is_open) else {
        return false;
    };
    let mut globals = used.into_iter().filter(|it| declared.insert(it));
    globals.all(|name| !ev.lookup(name, frame, ev.test).is_foreign())
}

/// Marks a run in such a file, unless a fixture, matcher or added method may bring the project in.
pub(super) fn isolate<'a>(ev: &Evaluator<'a>, test: &Test<'a>, trace: &mut Trace<'a>) {
    let takes_fixtures = |it: &Definition| match it {
        Definition::Function { function, .. } => {
            function.parameters.len() > usize::from(function.receiver == Receiver::FirstParameter)
        }
        Definition::Registered(_) => false,
    };
    let is_outside = &mut |part: V<'a>| match part.form {
        Form::External(_) => part.is_foreign(),
        Form::Member { owner, name }
            if owner.is_scalar() || matches!(owner.form, Form::List(_)) =>
        {
            ev.vocabulary.word(Position::Method, name).is_none()
        }
        Form::Unfollowed | Form::Claim(Relation::Other | Relation::Snapshot, _) => true,
        _ => part.origin == Origin::Named,
    };
    let calls = trace.calls.iter().filter(|it| !it.in_setup);
    let is_open = test.definitions.iter().any(takes_fixtures)
        || trace.checks.is_empty()
        || trace
            .checks
            .iter()
            .any(|it| it.unfollowed || it.claim.any(is_outside))
        || { calls }.any(|it| it.call.any(is_outside));
    if !is_open {
        (trace.is_isolated, trace.declares_types) = (true, false);
        trace.reach = Default::default();
    }
}
