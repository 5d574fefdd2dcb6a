//! Reads how wide a check's tolerance is, from the way that it is written.

use super::function_of;
use crate::eval::{Check, Reader};
use crate::lang::ir::{Call, Expr, Kind, Operator};
use crate::lang::vocabulary::{Position, Role};
use crate::runners::Test;

/// The widest tolerance that a check is written with, or has by default.
pub(super) fn tolerance(reader: &Reader, test: &Test, check: &Check, value: f64) -> Option<f64> {
    test.site.contains(check.site).then_some(())?;
    let mut widest = None;
    function_of(test)?.body.walk(&mut |part| {
        if let Kind::Call(call) = &part.kind
            && check.site.span.contains(part.span)
        {
            widest = tolerance_of(reader, call, value).or(widest);
        }
        true
    });
    widest
}

fn tolerance_of(reader: &Reader, call: &Call, value: f64) -> Option<f64> {
    let width = |name: &str, number: f64| {
        let word = reader.vocabulary.word(Position::Change, name)?;
        match word.role {
            Role::Margin if word.negated => Some(number * value),
            Role::Margin => Some(number),
            Role::Digits => Some(0.5 / 10_f64.powf(number)),
            _ => None,
        }
    };
    let number = |expr: &Expr| match &expr.kind {
        Kind::Number(number) => Some(*number),
        Kind::Op(Operator::Negate, inner)
            if let [
                Expr {
                    kind: Kind::Number(number),
                    ..
                },
            ] = &inner[..] =>
        {
            Some(-number)
        }
        _ => None,
    };
    let (named, in_order): (Vec<_>, Vec<_>) =
        call.arguments.iter().partition(|it| it.name.is_some());
    if !named.is_empty() {
        let widths = named
            .iter()
            .filter_map(|it| width(it.name.as_deref()?, number(&it.value)?));
        return widths.reduce(f64::max);
    }
    let name = call.callee.last_name()?;
    let word = reader.vocabulary.word(Position::Change, name)?;
    let (place, default) = word.alias.as_deref()?.split_once(' ')?;
    match in_order.get(place.parse::<usize>().ok()?) {
        Some(given) => width(name, number(&given.value)?),
        None => width(name, default.parse().ok()?),
    }
}
