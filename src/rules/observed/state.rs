//! A check of an object's field that held before the call, which could only write the same again.

use super::reasons::{Miss, is_met_by};
use super::{Bug, Unobserved, called, sight};
use crate::base::ids::Reason;
use crate::eval::value::{Form, V};
use crate::eval::{Reader, Trace};
use crate::lang::ir::Operator;
use crate::model::checks::{Assertion, Step};
use crate::model::functions::Flow;

pub(super) fn already_true<'a>(
    reader: &mut Reader<'a>,
    trace: &Trace<'a>,
    assertion: &Assertion<'a>,
) -> Option<Miss<'a>> {
    let (subject, steps) = match assertion.subject.form {
        Form::Op(Operator::Length, [whole]) => (*whole, &[Step::Length][..]),
        _ => (assertion.subject, &[][..]),
    };
    let (object, name) = field_read(reader, trace, subject)?;
    let calls = trace.calls.get(..assertion.check.calls_before)?;
    let made = calls.iter().position(|it| std::ptr::eq(it.call, object))?;
    let mut assignments = trace.assignments.iter().filter(|it| it.name == name);
    let assigned = assignments.rfind(|it| std::ptr::eq(it.owner.peeled(), object));
    let first = assigned.map_or(made + 1, |it| it.calls_before);
    let before = assigned.map_or_else(|| reader.member_of(object, name), |it| it.value);
    let before = reader.datum(before);
    is_met_by(reader, assertion, steps, &before).then_some(())?;

    let mut miss = None;
    for later in calls.get(first..)? {
        let Form::Call { callee, .. } = later.call.form else {
            return None;
        };
        let is_reading = std::ptr::eq(later.call, subject.peeled());
        if is_reading || !later.call.any(&mut |part| std::ptr::eq(part, object)) {
            continue;
        }
        callee
            .receiver()
            .filter(|it| std::ptr::eq(it.peeled(), object))?;
        let mut flow = Flow::of_call(reader, later.call)?;
        for (datum, site) in flow.constants_written(name)? {
            is_met_by(flow.reader, assertion, steps, &datum).then_some(())?;
            let function = called(&flow, later.call);
            let lost = Unobserved::at(function, Some(name), Bug::LostEffect, site);
            miss = (!later.in_setup).then(|| Miss {
                checked: Some(name),
                function: Some(function),
                unobserved: vec![(lost, Vec::new())],
                implementation: Some(site),
                ..Miss::new(Reason::AlreadyTrue)
            });
        }
    }
    miss
}

/// The object and the field that a value is read from, after a call had the object in hand.
fn field_read<'a>(
    reader: &mut Reader<'a>,
    trace: &Trace<'a>,
    value: V<'a>,
) -> Option<(V<'a>, &'a str)> {
    let (object, name) = match value.form {
        Form::Member { owner, name } => (owner, name),
        Form::Changed(inner) if matches!(inner.form, Form::Member { .. }) => {
            return field_read(reader, trace, inner);
        }
        Form::Changed(held) => {
            let assigned = trace
                .assignments
                .iter()
                .rfind(|it| std::ptr::eq(it.value, held))?;
            (assigned.owner, assigned.name)
        }
        _ => match sight::getter(reader, value)? {
            (object, path) if let [name] = path[..] => (object, name),
            _ => return None,
        },
    };
    Some((object.peeled(), name))
}
