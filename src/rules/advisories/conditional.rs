//! `conditional-check`: every independent check stands in a body that may never run.

use super::{Advice, Row};
use crate::base::ids::Reason;
use crate::eval::Reader;
use crate::eval::value::Site;
use crate::model::checks::{Condition, ConditionKind, Conditions, Terms};

pub(super) fn advise<'a>(
    reader: &mut Reader<'a>,
    test: Site<'a>,
    rows: &[Row<'_, 'a>],
) -> Option<Advice<'a>> {
    let is_sure = |row: &Row| {
        row.run.trace.generated || row.independent().any(|it| it.check.guards.is_empty())
    };
    if rows.iter().any(is_sure) {
        return None;
    }
    // A helper's branch on the machine is the same for all its tests.
    let counts = |it: &Condition| {
        it.kind != ConditionKind::Exit && (it.is_on_result || test.contains(it.site))
    };
    let (mut terms, mut first) = (Terms::new(reader), None);
    for row in rows {
        let can_fail = row
            .checks()
            .map(|it| it.1.reason() != Some(Reason::CannotFail));
        let mut conditions = Conditions::new(&mut terms, row.run, can_fail);
        for (at, (check, judgement)) in row.judged.iter().enumerate() {
            if judgement.weakness.is_none() {
                let condition = conditions.open(at).into_iter().find(counts)?;
                first = first.or((!check.unfollowed).then_some((*check, condition)));
            }
        }
    }
    let (check, condition) = first?;
    let message = match condition.kind {
        ConditionKind::Loop => {
            "every check stands in a loop, so the test passes on an empty result"
        }
        ConditionKind::Handler => {
            "every check stands in a handler, so the test passes if nothing fails"
        }
        _ => "every check stands under a condition, so the test passes when it does not hold",
    };
    Some(match test.contains(condition.site) {
        true => Advice::at(condition.site, message),
        false => Advice::on(check, message),
    })
}
