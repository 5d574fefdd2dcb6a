//! Boundaries: whether a call stands on one, and the bug of a comparison that is off by one.

use super::expectation::Expectation;
use super::model::{Bug, Case, Doubt, Meeting, quote};
use crate::base::ids::CaseKind;
use crate::eval::Reader;
use crate::eval::fold::Datum;
use crate::eval::follow::{End, Ends, Entered, Invoked};
use crate::eval::value::Frame;
use crate::lang::ir::{Expr, Operator};
use crate::model::functions::{self, Callee, Comparison, Flow, Syntax, nudged};

pub struct Boundary<'a> {
    parameter: &'a str,
    /// The parameter or its length.
    measured: &'a Expr,
    limit: Datum<'a>,
    is_reassigned: bool,
    /// The comparison, and the operator that puts it off by one.
    pub swapped: Option<(&'a Expr, Operator)>,
    pub bug: Option<Bug>,
}

/// None if the parameter is compared with something that varies.
pub fn describe<'a>(
    reader: &mut Reader<'a>,
    call: Invoked<'a>,
    syntax: &Syntax<'a>,
    (comparison, side): (&Comparison, &'a functions::Boundary),
) -> Option<(Case, Boundary<'a>)> {
    let Invoked {
        function,
        frame,
        class,
        ..
    } = call;
    let callee = Callee {
        function,
        frame,
        class,
    };
    let limit = match Flow::new(reader, callee).limit(side)? {
        Datum::Unknown => reader.enter(call).eval(syntax[side.limit]).1,
        known => known,
    };
    let is_reassigned = callee.summary().is_reassigned(side);
    let text = |span| frame.site(span).text();
    let value = limit
        .number()
        .map_or(text(side.limit.span).to_owned(), |it| it.to_string());
    let demand = format!(
        "passes {} = {value}, where {} turns",
        text(side.measured.span),
        quote(text(comparison.span))
    );
    let bug = off_by_one(comparison, frame);
    let mut case = Case::new(
        CaseKind::Boundary,
        frame.site(comparison.span),
        demand,
        bug.clone(),
    );
    if is_reassigned {
        case.suspect(Doubt::Reassigned);
    } else if !matches!(limit, Datum::Number(_) | Datum::Text(_)) {
        case.suspect(Doubt::Opaque);
    }
    Some((
        case,
        Boundary {
            parameter: &side.parameter,
            measured: syntax[side.measured],
            is_reassigned,
            swapped: nudged(comparison.operator).map(|other| (syntax[comparison.code], other)),
            limit,
            bug,
        },
    ))
}

impl<'a> Boundary<'a> {
    /// The verdict on a call that does not stand on the boundary, or may not.
    pub fn missed_by(&self, entered: &mut Entered<'_, 'a>) -> Option<Meeting> {
        let is_absent = matches!(entered.parameter(self.parameter), Some(Datum::Null));
        match entered.eval(self.measured).1.equals(&self.limit) {
            _ if is_absent || self.is_reassigned => Some(Meeting::Misses),
            Some(true) => None,
            Some(false) => Some(Meeting::Misses),
            None => Some(Meeting::Doubt(Doubt::Unreadable)),
        }
    }
}

/// Whether a test that passes with the first ends is sure to fail with the second.
pub fn tells_apart(
    (before, after): (&Ends, &Ends),
    expectation: &Expectation,
    is_returned: impl Fn(usize) -> bool,
    singles_out: impl Fn(usize) -> bool,
) -> bool {
    match (before.certain(), after.certain()) {
        _ if expectation.is_loose => false,
        (Some(End::Exit(exit)), _) if expectation.fails => {
            let cannot_fail = after
                .possible
                .iter()
                .all(|end| matches!(end, End::Return(it) if !it.is_unknown()))
                && !after.may_fail_elsewhere;
            !after.may_take(*exit) && (singles_out(*exit) || cannot_fail)
        }
        (_, Some(End::Exit(exit))) if !expectation.fails && !before.may_take(*exit) => {
            expectation.succeeds || !is_returned(*exit) && !expectation.is_attempted
        }
        (Some(End::Return(before)), Some(End::Return(after))) => {
            expectation.is_exact && before.equals(after) == Some(false)
        }
        _ => false,
    }
}

fn off_by_one(comparison: &Comparison, frame: &Frame) -> Option<Bug> {
    let operators = [comparison.operator, nudged(comparison.operator)?];
    let ([old, new], whole) = (operators.map(Operator::sign), frame.site(comparison.span));
    Some(Bug {
        span: (frame.module).replaceable(comparison.span, comparison.gap, operators)?,
        replacement: new.to_owned(),
        description: format!("`{old}` becomes `{new}` in {}", quote(whole.text())),
    })
}
