//! Boundaries: whether a call stands on one, and the bug of a comparison that is off by one.

use super::expectation::Expectation;
use super::model::{Bug, Case, Doubt, Meeting, quote};
use super::outline::Outline;
use super::outline::{Comparison, nudged};
use crate::base::ids::CaseKind;
use crate::base::naming;
use crate::eval::fold::Datum;
use crate::eval::follow::{End, Ends, Entered};
use crate::eval::value::Form;
use crate::eval::value::Frame;
use crate::lang::ir::Operator;
use crate::lang::ir::{Expr, Kind};

pub struct Boundary<'a> {
    /// Its index among the outline's comparisons.
    pub comparison: usize,
    limit: Datum<'a>,
    pub bug: Option<Bug>,
}

/// None if the parameter is compared with something that varies.
pub fn describe<'a>(
    mut entered: Entered<'_, 'a>,
    outline: &Outline<'a>,
    (index, comparison): (usize, &Comparison<'a>),
    frame: &'a Frame<'a>,
) -> Option<(Case, Boundary<'a>)> {
    is_constant(&mut entered, outline, comparison.limit).then_some(())?;
    let (_, limit) = entered.eval(comparison.limit);
    let text = |span| frame.site(span).text();
    let value = limit
        .number()
        .map_or(text(comparison.limit.span).to_owned(), |it| it.to_string());
    let demand = format!(
        "passes {} = {value}, where {} turns",
        text(comparison.measured.span),
        quote(text(comparison.span))
    );
    let bug = off_by_one(comparison, frame);
    let mut case = Case::new(
        CaseKind::Boundary,
        frame.site(comparison.span),
        demand,
        bug.clone(),
    );
    if comparison.is_reassigned {
        case.suspect(Doubt::Reassigned);
    } else if !matches!(limit, Datum::Number(_) | Datum::Text(_)) {
        case.suspect(Doubt::Opaque);
    }
    Some((
        case,
        Boundary {
            comparison: index,
            limit,
            bug,
        },
    ))
}

/// Whether an expression is made of literals and constants alone. Those that the function itself
/// declares are bound on the way.
fn is_constant<'a>(entered: &mut Entered<'_, 'a>, outline: &Outline<'a>, expr: &'a Expr) -> bool {
    match (&expr.kind, expr.root_name()) {
        (Kind::Number(_) | Kind::Text(_), _) => true,
        (Kind::Op(_, operands), _) => operands.iter().all(|it| is_constant(entered, outline, it)),
        (Kind::Name(name), _) if let Some(declaration) = outline.local_constant(name) => {
            entered.eval(declaration).1.number().is_some()
        }
        (Kind::Name(_) | Kind::Path(_) | Kind::Member(_), root) => {
            let is_named_so = expr.last_name().is_some_and(naming::is_constant);
            let is_local = root.is_some_and(|name| outline.is_local(name));
            let (value, datum) = entered.eval(expr);
            match is_local {
                true => is_named_so && root == outline.receiver,
                false => {
                    is_named_so && !matches!(value.form, Form::Class { .. })
                        || datum.number().is_some()
                }
            }
        }
        _ => false,
    }
}

impl<'a> Boundary<'a> {
    /// The verdict on a call that does not stand on the boundary, or may not.
    pub fn missed_by(
        &self,
        entered: &mut Entered<'_, 'a>,
        comparison: &Comparison<'a>,
    ) -> Option<Meeting> {
        let is_absent = matches!(entered.parameter(comparison.parameter), Some(Datum::Null));
        match entered.eval(comparison.measured).1.equals(&self.limit) {
            _ if is_absent || comparison.is_reassigned => Some(Meeting::Misses),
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
