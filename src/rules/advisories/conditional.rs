//! `conditional-check`: every independent check stands in a body that may never run.

use super::{Advice, Row};
use crate::base::ids::Reason;
use crate::eval::value::{Form, Site, V};
use crate::eval::{Guard, GuardKind, Reader};
use crate::lang::vocabulary::Relation;
use crate::model::checks::{Assertion, Condition, ConditionKind, Conditions, Terms};

pub(super) fn advise<'a>(
    reader: &mut Reader<'a>,
    test: Site<'a>,
    rows: &[Row<'_, 'a>],
) -> Option<Advice<'a>> {
    let is_sure = |row: &Row<'_, 'a>| {
        let runs_anyway = |it: &Assertion<'a>| {
            // `loop { if let Ok(x) = poll() { assert(x); break } }` ends in no other way.
            let is_endless = |it: &Guard| {
                it.kind == GuardKind::Loop
                    && (it.condition.is_scalar()
                        || is_counting_up(it.condition)
                        || is_split(it.condition))
            };
            it.check.guards.is_empty() && !row.sets_scene(test, it)
                || it.check.guards.iter().any(is_endless)
        };
        row.run.trace.generated || row.independent().any(runs_anyway)
    };
    // That no item is something holds rightly of none.
    let is_absence = |it: &Assertion| {
        (it.leaves().iter())
            .all(|it| it.negated && (it.is_equality() || it.relation == Relation::Contains))
            && it.check.guards.iter().any(|it| it.kind == GuardKind::Loop)
    };
    if rows.iter().any(is_sure) || rows.iter().flat_map(|it| it.independent()).all(is_absence) {
        return None;
    }
    // A helper's branch on the machine is the same for all its tests.
    let counts = |it: &Condition| {
        it.kind != ConditionKind::Exit
            && (it.is_on_result || it.is_on_machine && test.contains(it.site))
    };
    let (mut terms, mut first) = (Terms::new(reader), None);
    for row in rows {
        let can_fail = row
            .checks()
            .map(|it| it.1.reason() != Some(Reason::CannotFail));
        let mut conditions = Conditions::new(&mut terms, row.run, can_fail);
        for (at, (assertions, judgement)) in row.checks().enumerate() {
            let check = &assertions[0].check;
            if judgement.weakness.is_none() && !row.sets_scene(test, &assertions[0]) {
                let condition = conditions.open(at).into_iter().find(counts)?;
                // What a teardown checks is not the test's to mend.
                let is_own = !check.unfollowed && (!check.deferred || test.contains(check.site));
                first = first.or(is_own.then_some((*check, condition)));
            }
        }
    }
    let (check, condition) = first?;
    let message = match condition.kind {
        ConditionKind::Loop => {
            "every real check stands in a loop, so the test passes on an empty result"
        }
        ConditionKind::Handler => {
            "every real check stands in a handler, so the test passes if nothing fails"
        }
        _ => "every real check stands under a condition, so the test passes when it does not hold",
    };
    Some(match test.contains(condition.site) {
        true => Advice::at(condition.site, message),
        false => Advice::on(check, message),
    })
}

/// `while read < 1000`, which goes on until its body has done its work.
fn is_counting_up(condition: V) -> bool {
    matches!(condition.form, Form::Claim(Relation::Less, [_, limit]) if limit.number().is_some())
}

/// Splitting at a separator gives at least one piece.
fn is_split(items: V) -> bool {
    matches!(
        items.peeled().form,
        Form::Call {
            arguments: [_, ..],
            role: Some(_),
            ..
        }
    ) && items
        .name()
        .is_some_and(|it| it.eq_ignore_ascii_case("split"))
}
