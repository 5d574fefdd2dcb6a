//! Operators and library functions, worked out on concrete values.

use std::cmp::Ordering;

use regex::RegexBuilder;

use super::datum::{Datum, any};
use crate::base::ids::LanguageId;
use crate::eval::value::Form;
use crate::lang::ir::Operator;
use crate::lang::vocabulary::Position;
use crate::lang::vocabulary::terms::{Term, term};

/// Items or bytes of a value that is built by repetition.
const LONGEST: usize = 1 << 20;
/// Bytes of a compiled regular expression.
const LARGEST_REGEX: usize = 1 << 20;

pub(super) fn operate<'a>(
    operator: Operator,
    operands: &[Datum<'a>],
    language: LanguageId,
) -> Option<Datum<'a>> {
    use Datum::*;
    use Operator::*;
    let semantics = language.semantics();
    Some(match (operator, operands) {
        (Negate, [Number(number)]) => Number(-number),
        (Length, [operand]) => Number(operand.length(language)? as f64),
        (Add, [Text(left), Text(right)]) if left.len() + right.len() <= LONGEST => {
            Text(format!("{left}{right}").into())
        }
        (Add, [List(left), List(right)])
            if semantics.collections_have_operators && left.len() + right.len() <= LONGEST =>
        {
            List(left.iter().chain(right.iter()).cloned().collect())
        }
        (
            Multiply,
            [item @ (Text(_) | List(_)), Number(count)]
            | [Number(count), item @ (Text(_) | List(_))],
        ) => repeat(item, *count)?,
        (Format, parts) if semantics.templates_are_parts => {
            let texts = parts.iter().map(|part| match part {
                Text(text) if text.len() <= LONGEST => Some(&**text),
                _ => None,
            });
            Datum::text(&texts.collect::<Option<String>>()?)
        }
        (_, [Number(left), Number(right)]) => {
            Number(arithmetic(operator, *left, *right, language)?)
        }
        _ => return None,
    })
}

fn arithmetic(operator: Operator, left: f64, right: f64, language: LanguageId) -> Option<f64> {
    let is_natural = left >= 0.0 && right > 0.0;
    let result = match operator {
        Operator::Add => left + right,
        Operator::Subtract => left - right,
        Operator::Multiply => left * right,
        Operator::Power => left.powf(right),
        Operator::Divide if !language.semantics().is_statically_typed || left % right == 0.0 => {
            left / right
        }
        Operator::FloorDivide => (left / right).floor(),
        Operator::Remainder if is_natural => left % right,
        _ => return None,
    };
    result.is_finite().then_some(result)
}

pub(super) fn order(left: &Datum, right: &Datum) -> Option<Ordering> {
    match (left, right) {
        (Datum::Number(left), Datum::Number(right)) => left.partial_cmp(right),
        (Datum::Text(left), Datum::Text(right)) => Some(left.cmp(right)),
        (Datum::Object(_), Datum::Object(_)) => left.equals(right).map(|_| Ordering::Equal),
        _ => None,
    }
}

pub(super) fn contains<'a>(whole: &Datum<'a>, item: &Datum<'a>) -> Option<bool> {
    match (whole, item) {
        (Datum::Text(whole), Datum::Text(part)) => Some(whole.contains(&**part)),
        (Datum::List(items), _) => any(items.iter().map(|each| each.equals(item))),
        (Datum::Record(_), Datum::Text(key)) => Some(whole.entry(key).is_some()),
        (Datum::Range(low, high, is_closed), Datum::Number(number)) => {
            Some(low <= number && (number < high || *is_closed && number == high))
        }
        _ => None,
    }
}

fn repeat<'a>(item: &Datum<'a>, count: f64) -> Option<Datum<'a>> {
    let count = count as usize;
    let fits = |length: usize| length.max(1).saturating_mul(count) <= LONGEST;
    match item {
        Datum::Text(text) if fits(text.len()) => Some(Datum::text(&text.repeat(count))),
        Datum::List(items) if fits(items.len()) => Some(Datum::List(
            items
                .iter()
                .cycle()
                .take(items.len() * count)
                .cloned()
                .collect(),
        )),
        _ => None,
    }
}

/// Whether a pattern is found in a text; unknown for syntax that only other engines have.
pub fn finds(pattern: &str, text: &str) -> Option<bool> {
    let regex = RegexBuilder::new(pattern)
        .size_limit(LARGEST_REGEX)
        .build()
        .ok()?;
    Some(regex.is_match(text))
}

/// A receiver is the first operand.
pub fn apply<'a>(operation: Term, operands: &[Datum<'a>], language: LanguageId) -> Datum<'a> {
    try_apply(operation, operands, language).unwrap_or(Datum::Unknown)
}

fn try_apply<'a>(
    operation: Term,
    operands: &[Datum<'a>],
    language: LanguageId,
) -> Option<Datum<'a>> {
    use Datum::*;
    let each =
        |text: &str, test: fn(char) -> bool| Bool(!text.is_empty() && text.chars().all(test));
    let blanks = |count: f64| repeat(&List([Unknown].into()), count);
    Some(match (operation, operands) {
        (Term::Same, [only]) if !matches!(only, Record(_)) => only.clone(),
        (Term::Number, [Number(number)]) => Number(*number),
        (Term::Number, [Text(text)]) => Number(text.parse().ok()?),
        (Term::Length, [only]) => Number(only.length(language)? as f64),
        (Term::IsEmpty, [only]) => Bool(only.length(language)? == 0),
        (Term::IsNull, [only]) => Bool(only.equals(&Null)?),
        (Term::Exists, [only]) => Bool(!only.equals(&Null)?),
        (Term::Characters, [Text(text)]) => List(
            text.chars()
                .map(|it| Datum::text(it.encode_utf8(&mut [0; 4])))
                .collect(),
        ),
        (Term::Characters, [List(none)]) if none.is_empty() => List(none.clone()),
        (Term::Absolute, [Number(number)]) => Number(number.abs()),
        (Term::Floor, [Number(number)]) => Number(number.floor()),
        (Term::Ceiling, [Number(number)]) => Number(number.ceil()),
        (Term::Least, [Number(left), Number(right)]) => Number(left.min(*right)),
        (Term::Greatest, [Number(left), Number(right)]) => Number(left.max(*right)),
        (Term::IsWhole, [Number(number)]) => Bool(number.fract() == 0.0),
        (Term::IsFinite, [Number(number)]) => Bool(number.is_finite()),
        (Term::IsNan, [Number(number)]) => Bool(number.is_nan()),
        (Term::IsList, [only @ (List(_) | Text(_) | Number(_) | Bool(_) | Null | Record(_))]) => {
            Bool(matches!(only, List(_)))
        }

        (Term::Range, [Number(end)]) => counting(0.0, *end)?,
        (Term::Range, [Number(start), Number(end)]) => counting(*start, *end)?,
        (Term::Sized, [Number(count)]) => blanks(*count)?,
        (Term::Sized, [shape @ Record(_), ..]) => blanks(shape.entry("length")?.number()?)?,
        (Term::Fill, [List(items), item]) => List(vec![item.clone(); items.len()].into()),
        (Term::Repeat, [item, Number(count)]) => repeat(item, *count)?,
        (Term::Trim, [Text(text)]) => Datum::text(text.trim()),
        (Term::Lower, [Text(text)]) if text.is_ascii() => Datum::text(&text.to_lowercase()),
        (Term::Upper, [Text(text)]) if text.is_ascii() => Datum::text(&text.to_uppercase()),
        (Term::Split, [Text(text), Text(at)]) if !at.is_empty() => {
            List(text.split(&**at).map(Datum::text).collect())
        }
        (Term::Contains, [whole, item]) => Bool(contains(whole, item)?),
        (Term::StartsWith, [Text(text), Text(part)]) => Bool(text.starts_with(&**part)),
        (Term::EndsWith, [Text(text), Text(part)]) => Bool(text.ends_with(&**part)),
        (Term::IsDigits, [Text(text)]) => each(text, char::is_numeric),
        (Term::IsLetters, [Text(text)]) => each(text, char::is_alphabetic),
        (Term::IsAlphanumeric, [Text(text)]) => each(text, char::is_alphanumeric),
        (Term::Regex, [Text(pattern)]) => Regex(pattern.clone()),
        (
            Term::Search | Term::IsFound | Term::MatchStart | Term::MatchWhole,
            [Regex(pattern) | Text(pattern), Text(text)],
        ) => {
            let anchored = match operation {
                Term::MatchStart => format!("^(?:{pattern})"),
                Term::MatchWhole => format!("^(?:{pattern})$"),
                _ => pattern.to_string(),
            };
            match finds(&anchored, text)? {
                false if operation != Term::IsFound => Null,
                found => Bool(found),
            }
        }
        _ => return None,
    })
}

fn counting<'a>(start: f64, end: f64) -> Option<Datum<'a>> {
    let count = Some((end - start) as usize).filter(|count| *count <= LONGEST)?;
    Some(Datum::List(
        (0..count)
            .map(|step| Datum::Number(start + step as f64))
            .collect(),
    ))
}

/// Only for plain values and built-in types. `1` and `1.0` are read alike, as are lists and tuples.
pub(super) fn is_a(value: &Datum, class: &Datum, language: LanguageId) -> Option<bool> {
    let wanted = match class {
        Datum::List(classes) => return any(classes.iter().map(|it| is_a(value, it, language))),
        // What `typeof` says.
        Datum::Text(name) => {
            return Some(
                &**name
                    == match value {
                        Datum::Bool(_) => "boolean",
                        Datum::Number(_) => "number",
                        Datum::Text(_) => "string",
                        Datum::List(_) | Datum::Record(_) => "object",
                        _ => return None,
                    },
            );
        }
        Datum::Object(class) if let Form::External(name) = class.form => {
            term(language, Position::Definition, name)?
        }
        _ => return None,
    };
    match (value, wanted) {
        (Datum::Number(number), Term::Whole) => Some(number.fract() == 0.0),
        (Datum::Number(number), Term::Number) => (number.fract() != 0.0).then_some(true),
        (Datum::List(_), Term::List) => None,
        (Datum::Text(_), _) => Some(wanted == Term::Text),
        (Datum::Bool(_), _) => Some(matches!(wanted, Term::Boolean | Term::Whole)),
        (Datum::Null | Datum::Number(_) | Datum::List(_) | Datum::Record(_), _) => Some(false),
        _ => None,
    }
}
