//! `weak-check`, for checks of a status and of the text that a function or program gives.

use crate::base::naming;
use crate::eval::value::{Form, V};
use crate::eval::{Reader, Trace};
use crate::lang::ir::Type;
use crate::lang::vocabulary::{LibraryRole, Relation};
use crate::model::checks::{Assertion, Run};
use crate::model::functions::Callee;
use crate::rules::flags::field_name;
use crate::rules::kinds::Intent;

/// It says only that a program ended well: `exit_code == 0`, `status.success()`.
pub(super) fn is_clean_exit(assertion: &Assertion) -> bool {
    let name = field_name(assertion.subject).unwrap_or_default();
    let of_status = || match assertion.subject.peeled().form {
        Form::Call { callee, .. } => callee.receiver().and_then(field_name),
        _ => None,
    };
    match assertion.relation {
        _ if assertion.negated => false,
        Relation::Other => matches!(assertion.check.spelling.name, "assert" | "success"),
        Relation::Truthy => name == "success" && of_status().is_some_and(naming::is_status),
        _ => {
            assertion.is_equality()
                && naming::is_exit_code(name)
                && assertion.value().and_then(|it| it.number()) == Some(0.0)
        }
    }
}

/// `status in (200, 404)`
pub(super) fn takes_success_and_failure(assertion: &Assertion) -> bool {
    let leaves = assertion.leaves();
    let is_status = |it: &&Assertion| {
        !it.negated
            && (it.is_equality() || it.relation == Relation::Within)
            && field_name(it.subject).is_some_and(naming::is_status)
    };
    let mut numbers = Vec::new();
    for expected in leaves.iter().flat_map(|it| it.expected) {
        match expected.peeled().form {
            Form::List(items) => numbers.extend(items.iter().filter_map(|it| it.number())),
            _ => numbers.extend(expected.number()),
        }
    }
    let has = |range: std::ops::Range<f64>| numbers.iter().any(|it| range.contains(it));
    leaves.iter().all(is_status)
        && (has(200.0..300.0) && has(400.0..600.0) || has(0.0..1.0) && has(1.0..3.0))
}

/// `"saved" in out or "saved the file" in out`, or an alternative that is only a rule line.
pub(super) fn has_loose_alternative(assertion: &Assertion) -> bool {
    let sought = |it: &&Assertion<'_>| {
        let text = it
            .value()?
            .text()
            .filter(|_| it.demands(Relation::Contains))?;
        Some(text.to_lowercase())
    };
    let leaves = assertion.leaves();
    let Some(texts) = Option::<Vec<_>>::from_iter(leaves.iter().map(sought)) else {
        return false;
    };
    let has_words = |it: &String| it.contains(char::is_alphabetic);
    let is_loose = |it: &String| match it.contains(char::is_alphanumeric) {
        true => {
            !it.contains(' ')
                && texts
                    .iter()
                    .any(|other| other.contains(it) && other.contains(' '))
        }
        false => it.len() > 2 && texts.iter().any(has_words),
    };
    texts.iter().any(is_loose)
}

/// A search of the text that a function makes of another, for what that other already holds.
pub(super) fn is_met_by_input<'a>(
    reader: &mut Reader<'a>,
    assertion: &Assertion<'a>,
    intent: &Intent,
) -> bool {
    let (
        Form::Call {
            callee,
            arguments: [input, ..],
            role: None,
            ..
        },
        Some(sought),
    ) = (
        assertion.subject.peeled().form,
        assertion.value().and_then(|it| it.text()),
    )
    else {
        return false;
    };
    let holds_it = |input: &str| input.trim().len() > 2 * sought.len() && input.contains(sought);
    input.value.peeled().text().is_some_and(holds_it)
        && !intent.is_about_keeping()
        && !intent.is_degenerate()
        && Callee::of(reader, callee)
            .is_some_and(|it| it.function.return_type().is_some_and(Type::is_text))
}

/// That a program does not print something, which the test did not give it.
pub(super) fn is_met_by_a_crash<'a>(
    reader: &Reader<'a>,
    trace: &Trace<'a>,
    assertion: &Assertion<'a>,
) -> bool {
    let runs_program = &mut |it: V<'a>| {
        reader.external_role(it) == LibraryRole::Program
            || matches!(field_name(it), Some("stdout" | "stderr"))
    };
    let is_absence = |it: &&Assertion<'a>| {
        let is_given = |sought: &str| {
            let holds = &mut |it: V| it.text().is_some_and(|it| it.contains(sought));
            trace.calls.iter().any(|it| {
                matches!(it.call.form, Form::Call { role: None, .. }) && it.call.any(holds)
            })
        };
        it.denies(Relation::Contains)
            && it.subject.any(runs_program)
            && !matches!(it.subject.peeled().form, Form::Call { callee, .. } if callee.is_closure() && !callee.is_own())
            && it
                .value()
                .and_then(|it| it.text())
                .is_some_and(|it| !is_given(it) && !names_a_crash(it))
    };
    assertion.leaves().iter().any(is_absence)
}

fn names_a_crash(text: &str) -> bool {
    naming::words(text).any(|it| matches!(&*it, "traceback" | "panic" | "panicked" | "error"))
}

/// Either half of `0 <= score <= 1`.
pub(super) fn is_unit_range<'a>(run: &Run<'a>, assertion: &Assertion<'a>) -> bool {
    let has = |relation, limit| {
        let mut all = run.assertions.iter();
        all.any(|it| {
            it.relation == relation
                && std::ptr::eq(it.subject.peeled(), assertion.subject.peeled())
                && it.value().and_then(|it| it.number()) == Some(limit)
        })
    };
    has(Relation::GreaterEqual, 0.0) && has(Relation::LessEqual, 1.0)
}
