//! A check of an object's field that held before the call, which could only write the same again.

use super::reasons::{Miss, is_met_by};
use super::{Bug, Unobserved, called, sight};
use crate::base::ids::Reason;
use crate::eval::fold::Datum;
use crate::eval::value::{Form, V};
use crate::eval::{Invocation, Reader, Trace};
use crate::lang::ir::{Expr, Kind, Operator};
use crate::lang::vocabulary::Relation;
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
    let made = match object.form {
        // A literal is copied when a field is set, so an earlier copy may have been changed.
        Form::Record { class, .. } => {
            let class = class?.identity();
            let is_copy = |it: V<'a>| {
                matches!(it.form, Form::Record { class: Some(own), .. } if own.identity() == class)
                    && !std::ptr::eq(it, object)
            };
            (!calls.iter().any(|it| is_handed(it.call, is_copy))).then_some(0)?
        }
        _ => calls.iter().position(|it| std::ptr::eq(it.call, object))? + 1,
    };
    let mut assignments = trace.assignments.iter().filter(|it| it.name == name);
    let assigned = assignments.rfind(|it| std::ptr::eq(it.owner.peeled(), object));
    let first = assigned.map_or(made, |it| it.calls_before);
    let may_change = |it: &&Invocation<'a>| {
        !std::ptr::eq(it.call, subject.peeled())
            && is_handed(it.call, |it| std::ptr::eq(it, object))
    };
    let changes = calls.get(first..)?.iter().filter(may_change);
    changes.clone().find(|it| !it.in_setup)?;
    let before = assigned.map_or_else(|| reader.member_of(object, name), |it| it.value);
    let held = match reader.held(before).form {
        // The default of a type that derives one.
        Form::Pattern(Relation::Empty, false) => {
            vec![
                Datum::Number(0.0),
                Datum::Bool(false),
                Datum::Null,
                Datum::List([].into()),
            ]
        }
        _ => vec![reader.datum(before)],
    };
    (held
        .iter()
        .any(|it| is_met_by(reader, assertion, steps, it)))
    .then_some(())?;

    // `cache.items["a"] = 1` fills the field without assigning it.
    let fills_it = |part: &Expr| matches!(&part.kind, Kind::Bind(bind) if matches!(&bind.target.kind, Kind::Index(it) if it[0].last_name() == Some(name)));
    (!trace.entered.iter().any(|it| it.body.any(fills_it))).then_some(())?;

    (!reader.changes_unasked(object)).then_some(())?;

    let mut miss = None;
    for later in changes {
        let Form::Call { callee, .. } = later.call.form else {
            return None;
        };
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

/// Whether a call has such a value in hand, as its object or anywhere else.
fn is_handed<'a>(call: V<'a>, is_it: impl Fn(V<'a>) -> bool) -> bool {
    call.any(&mut |part| {
        // A method's object is no part of its closure.
        let object = part.receiver().filter(|_| part.is_closure());
        is_it(part) || object.is_some_and(|it| it.any(&mut |it| is_it(it)))
    })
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
            let mut assignments = trace.assignments.iter();
            let assigned = assignments.rfind(|it| std::ptr::eq(it.value, held));
            (assigned.map(|it| (it.owner, it.name))).or_else(|| written_in_literal(trace, held))?
        }
        _ => match sight::getter(reader, value)? {
            (object, path) if let [name] = path[..] => (object, name),
            _ => return None,
        },
    };
    Some((object.peeled(), name))
}

/// The object of a call that is written as a literal with this value, and the field that holds it.
fn written_in_literal<'a>(trace: &Trace<'a>, held: V<'a>) -> Option<(V<'a>, &'a str)> {
    trace.calls.iter().find_map(|it| match it.call.form {
        Form::Call { callee, .. }
            if let Some(object) = callee.receiver()
                && let Form::Record { entries, .. } = object.peeled().form =>
        {
            let entry = entries.iter().find(|it| std::ptr::eq(it.1, held))?;
            Some((object, entry.0?.text()?))
        }
        _ => None,
    })
}
