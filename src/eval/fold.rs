//! Works out values that are made only of literals.

use std::cmp::Ordering;

use super::value::{Form, V};
use crate::lang::ir::Operator;
use crate::lang::vocabulary::Relation;

pub fn number(value: V) -> Option<f64> {
    let result = match value.form {
        Form::Number(number) => number,
        Form::Op(Operator::Negate, [operand]) => -number(operand)?,
        Form::Op(Operator::Cast, [operand]) => {
            number(operand).filter(|number| number.fract() == 0.0)?
        }
        Form::Op(Operator::Length, [operand]) => length(operand)? as f64,
        Form::Op(operator, [left, right]) => {
            let (left, right) = (number(left)?, number(right)?);
            match operator {
                Operator::Add => left + right,
                Operator::Subtract => left - right,
                Operator::Multiply => left * right,
                Operator::Power => left.powf(right),
                // Whether a remainder is kept depends on types that are not known.
                Operator::Divide | Operator::FloorDivide if left % right == 0.0 => left / right,
                Operator::Remainder if left >= 0.0 && right > 0.0 => left % right,
                _ => return None,
            }
        }
        _ => return None,
    };
    result.is_finite().then_some(result)
}

pub fn length(value: V) -> Option<usize> {
    match value.form {
        // Beyond ASCII the languages count differently.
        Form::Text(text) if text.is_ascii() && !text.contains('\\') => Some(text.len()),
        Form::List(items) => Some(items.len()),
        Form::Op(Operator::Multiply, [repeated, times]) => {
            length(repeated)?.checked_mul(number(times)? as usize)
        }
        Form::Op(Operator::Add, [left, right]) => length(left)?.checked_add(length(right)?),
        _ => None,
    }
}

/// Whether a condition holds, when that is certain.
pub fn truth(value: V) -> Option<bool> {
    match value.form {
        Form::Null => Some(false),
        Form::Bool(truth) => Some(truth),
        Form::Number(number) => Some(number != 0.0),
        Form::Text(text) => Some(!text.is_empty()),
        // An empty one is false in Python and true in JavaScript.
        Form::List([_, ..])
        | Form::Record {
            class: None,
            entries: [_, ..],
        } => Some(true),
        Form::Closure { .. } | Form::Class { .. } | Form::Op(Operator::Lazy, _) => Some(true),
        Form::Op(Operator::Not, [operand]) => truth(operand).map(|truth| !truth),
        Form::Op(operator @ (Operator::And | Operator::Or), operands) => {
            let deciding = operator == Operator::Or;
            let truths: Vec<_> = operands.iter().map(|operand| truth(operand)).collect();
            match truths.contains(&Some(deciding)) {
                true => Some(deciding),
                false => (!truths.contains(&None)).then_some(!deciding),
            }
        }
        Form::Claim(relation, operands) => holds(relation, operands),
        _ => None,
    }
}

fn holds(relation: Relation, operands: &[V]) -> Option<bool> {
    match (relation, operands) {
        (Relation::Pass, _) => Some(true),
        (Relation::Truthy, [operand, ..]) => truth(operand),
        (Relation::Exists, [operand, ..]) => match operand.form {
            Form::Null => Some(false),
            Form::List(_)
            | Form::Record { .. }
            | Form::Closure { .. }
            | Form::Variant(Relation::Exists, _) => Some(true),
            _ => operand.is_scalar().then_some(true),
        },
        (Relation::Ok | Relation::Err, [operand]) => match operand.form {
            Form::Variant(variant, _) => Some(variant == relation),
            _ => None,
        },
        (Relation::Equal | Relation::Identical, [left, right]) => equal(left, right),
        (Relation::Less, [left, right]) => Some(order(left, right)?.is_lt()),
        (Relation::LessEqual, [left, right]) => Some(order(left, right)?.is_le()),
        (Relation::Greater, [left, right]) => Some(order(left, right)?.is_gt()),
        (Relation::GreaterEqual, [left, right]) => Some(order(left, right)?.is_ge()),
        _ => None,
    }
}

fn order(left: V, right: V) -> Option<Ordering> {
    number(left)?.partial_cmp(&number(right)?)
}

pub fn equal(left: V, right: V) -> Option<bool> {
    match (left.form, right.form) {
        (Form::Bool(left), Form::Bool(right)) => Some(left == right),
        (Form::Text(left), Form::Text(right))
            if left == right || !(left.contains('\\') || right.contains('\\')) =>
        {
            Some(left == right)
        }
        _ => Some(order(left, right)?.is_eq()),
    }
}
