//! Generated doubles that fail the test on a call that is missing or was not arranged.
//!
//! ```text
//! ctrl := gomock.NewController(t)                 // a check: no other call is made
//! store.EXPECT().Put(43)                          // a check: this call is made
//! store.EXPECT().Get(gomock.Any()).AnyTimes()     // none
//! ```

use super::notes::{about_test, note, noted};
use super::stubs::is_wildcard;
use super::words::WordCall;
use crate::eval::Evaluator;
use crate::eval::store::Key;
use crate::eval::value::{Form, Origin, V};
use crate::lang::ir::Operator;
use crate::lang::vocabulary::{DoubleRole, Position, Relation};

/// The claims that no other call is made.
const REFUSALS: Key = about_test("<refusals>");
/// The double of each demand, and of each that was taken back.
const DEMANDED_OF: Key = about_test("<demanded of>");
const WAIVED_FOR: Key = about_test("<waived for>");
/// The claim and the double of the last demand, if it takes any arguments.
const LAST_OPEN: Key = about_test("<last open demand>");

pub(super) fn demand<'a>(ev: &mut Evaluator<'a>, call: WordCall<'_, 'a>) -> V<'a> {
    let (word, site, operands) = (call.word, call.site, &call.operands[..]);
    let claim = ev.make(Form::Claim(Relation::Called, &[]), Origin::Project, site);
    let is_zero = operands.last().and_then(|it| it.number()) == Some(0.0);
    match word.relation {
        Some(Relation::Refusal) => {
            note(ev, REFUSALS, claim);
            ev.check(claim, site);
        }
        // Code that is handed a double does not set its expectations.
        _ if ev.control.in_callback() => {}
        _ if word.negated => waive(ev),
        Some(Relation::GreaterEqual) if is_zero => waive(ev),
        Some(Relation::CallCount) if is_zero => {
            ev.check(ev.claim(Relation::Called, &[claim], true, site), site)
        }
        Some(_) => ev.check(claim, site),
        None => {
            ev.check(claim, site);
            ev.store.remove(LAST_OPEN);
            // `ctrl.RecordCallWithMethodType(double, "Put", reflect.TypeOf(..), amount)`
            let is_open = |it: &V<'a>| {
                is_wildcard(ev, it) || matches!(it.form, Form::Op(Operator::TypeOf, _))
            };
            if let &[_, double, _, ref arguments @ ..] = operands {
                if arguments.iter().all(is_open) {
                    ev.store.set(LAST_OPEN, ev.list(&[claim, double], site));
                }
                note(ev, DEMANDED_OF, double);
            }
        }
    }
    ev.opaque(site)
}

/// `Put(43).AnyTimes()` still refuses any other amount, so only an open demand goes.
fn waive(ev: &mut Evaluator) {
    if let &[claim, double] = noted(ev, LAST_OPEN)
        && ev
            .trace
            .checks
            .pop_if(|it| std::ptr::eq(it.claim, claim))
            .is_some()
    {
        note(ev, WAIVED_FOR, double);
    }
}

/// A controller checks nothing once each of its doubles takes anything any number of times.
pub(super) fn finish(ev: &mut Evaluator) {
    let mut waived: Vec<_> = noted(ev, WAIVED_FOR)
        .iter()
        .map(|it| it.identity())
        .collect();
    if waived.is_empty() || waived.len() < noted(ev, DEMANDED_OF).len() {
        return;
    }
    waived.sort_unstable();
    waived.dedup();
    let makes_double = |name| ev.vocabulary.role(Position::Definition, name) == DoubleRole::Mock;
    if ev
        .trace
        .entered
        .iter()
        .filter(|it| makes_double(&it.name))
        .count()
        <= waived.len()
    {
        let refusals = noted(ev, REFUSALS);
        (ev.trace.checks).retain(|check| !refusals.iter().any(|it| std::ptr::eq(*it, check.claim)));
    }
}
