//! Concrete values: what a test passes, as far as it can be read.

use std::rc::Rc;

use super::operations;
use super::terms::{Term, term};
use crate::base::ids::LanguageId;
use crate::eval::Reader;
use crate::eval::value::{Form, V, positional};
use crate::lang::ir::{ClassKind, Operator};
use crate::lang::vocabulary::{Position, Relation, Role};

/// Values are read no deeper than this, since constants may name one another in a ring.
const DEPTH: usize = 12;

#[derive(Clone)]
pub enum Datum<'a> {
    Unknown,
    Null,
    Bool(bool),
    Number(f64),
    Text(Rc<str>),
    List(Rc<[Datum<'a>]>),
    /// A later entry overrides an earlier one.
    Record(Rc<[(Rc<str>, Datum<'a>)]>),
    Regex(Rc<str>),
    /// From the first number up to the second, which is included if the flag is set.
    Range(f64, f64, bool),
    /// A member of an enum, with its value.
    Variant(V<'a>, Rc<Datum<'a>>),
    /// Something that is known by what made it or by its name.
    Object(V<'a>),
}

impl<'a> Datum<'a> {
    pub fn text(text: &str) -> Self {
        Datum::Text(text.into())
    }

    /// A text as the lowering gives it, where some escapes are still spelt out.
    pub fn literal(text: &str) -> Self {
        let has_escape = ["\\x", "\\u", "\\0", "\\\n"]
            .iter()
            .any(|it| text.contains(it));
        if has_escape {
            Datum::Unknown
        } else {
            Datum::text(text)
        }
    }

    /// A regular expression literal, such as `/a+/i`.
    pub fn regex_literal(spelling: &str) -> Option<Self> {
        let (pattern, flags) = spelling.strip_prefix('/')?.rsplit_once('/')?;
        let flags: String = flags.chars().filter(|flag| "ims".contains(*flag)).collect();
        let flags = if flags.is_empty() {
            flags
        } else {
            format!("(?{flags})")
        };
        Some(Datum::Regex(format!("{flags}{pattern}").into()))
    }

    pub fn maybe(truth: Option<bool>) -> Self {
        truth.map_or(Datum::Unknown, Datum::Bool)
    }

    pub fn is_unknown(&self) -> bool {
        matches!(self, Datum::Unknown)
    }

    pub fn number(&self) -> Option<f64> {
        match self {
            Datum::Number(number) => Some(*number),
            _ => None,
        }
    }

    pub fn entry(&self, name: &str) -> Option<&Datum<'a>> {
        let Datum::Record(entries) = self else {
            return None;
        };
        entries
            .iter()
            .rfind(|(key, _)| &**key == name)
            .map(|(_, value)| value)
    }

    pub fn length(&self, language: LanguageId) -> Option<usize> {
        match (self, language) {
            (Datum::Text(text), LanguageId::Python) => Some(text.chars().count()),
            (Datum::Text(text), LanguageId::Typescript) => Some(text.encode_utf16().count()),
            (Datum::Text(text), LanguageId::Rust) => Some(text.len()),
            (Datum::List(items), _) => Some(items.len()),
            (Datum::Record(entries), LanguageId::Python) => {
                let keys: std::collections::BTreeSet<_> = entries.iter().map(|it| &it.0).collect();
                Some(keys.len())
            }
            _ => None,
        }
    }

    pub fn truth(&self, language: LanguageId) -> Option<bool> {
        match self {
            Datum::Null => Some(false),
            Datum::Bool(truth) => Some(*truth),
            Datum::Number(number) => Some(*number != 0.0 && !number.is_nan()),
            Datum::Text(text) => Some(!text.is_empty()),
            Datum::List(_) | Datum::Record(_) => {
                Some(language != LanguageId::Python || self.length(language)? > 0)
            }
            _ => None,
        }
    }

    pub fn equals(&self, other: &Datum<'a>) -> Option<bool> {
        use Datum::*;
        match (self, other) {
            (Unknown, _) | (_, Unknown) => None,
            (Object(left), Object(right)) => (left.identity() == right.identity()).then_some(true),
            (Object(object), Null) | (Null, Object(object)) => is_built(object).then_some(false),
            (Object(_), _) | (_, Object(_)) => None,
            (Null, Null) => Some(true),
            (Null, _) | (_, Null) => Some(false),
            (Bool(left), Bool(right)) => Some(left == right),
            (Number(left), Number(right)) => Some(left == right),
            (Text(left), Text(right)) => Some(left == right),
            (Variant(left, _), Variant(right, _)) => Some(left.identity() == right.identity()),
            (Variant(_, value), plain) | (plain, Variant(_, value)) => value.equals(plain),
            (List(left), List(right)) if left.len() != right.len() => Some(false),
            (List(left), List(right)) => all(left
                .iter()
                .zip(right.iter())
                .map(|(left, right)| left.equals(right))),
            // `String::new()` is read as an empty collection.
            (Text(text), List(items)) | (List(items), Text(text)) if items.is_empty() => {
                (!text.is_empty()).then_some(false)
            }
            (Text(text), Number(_)) | (Number(_), Text(text)) => {
                (!text.is_empty() && text.trim().parse::<f64>().is_err()).then_some(false)
            }
            _ => None,
        }
    }
}

/// Whether all hold: false if any is false, and otherwise unknown if any is unknown.
pub fn all(truths: impl IntoIterator<Item = Option<bool>>) -> Option<bool> {
    let mut is_known = true;
    for truth in truths {
        match truth {
            Some(false) => return Some(false),
            Some(true) => {}
            None => is_known = false,
        }
    }
    is_known.then_some(true)
}

pub fn any(truths: impl IntoIterator<Item = Option<bool>>) -> Option<bool> {
    all(truths.into_iter().map(|truth| truth.map(|it| !it))).map(|none| !none)
}

fn is_built(value: V) -> bool {
    match value.peeled().form {
        Form::Call { callee, .. } => matches!(callee.form, Form::Class { .. }),
        Form::Record { class: Some(_), .. }
        | Form::Instance(_)
        | Form::Mock(_)
        | Form::Class { .. }
        | Form::Closure { .. } => true,
        _ => false,
    }
}

pub fn read<'a>(reader: &mut Reader<'a>, value: V<'a>) -> Datum<'a> {
    read_within(reader, value, DEPTH)
}

/// The fields of a record, whatever its class and wherever it has been passed before.
pub fn read_fields<'a>(reader: &mut Reader<'a>, value: V<'a>) -> Datum<'a> {
    fields_within(reader, value, DEPTH)
}

fn fields_within<'a>(reader: &mut Reader<'a>, value: V<'a>, depth: usize) -> Datum<'a> {
    let (Form::Record { entries, .. }, 1..) = (reader.held(value.peeled()).form, depth) else {
        return Datum::Unknown;
    };
    let mut fields = Vec::new();
    for &(key, value) in entries {
        match key.map(|key| read_within(reader, key, depth - 1)) {
            Some(Datum::Text(name)) => fields.push((name, read_within(reader, value, depth - 1))),
            None if let Datum::Record(spread) = fields_within(reader, value, depth - 1) => {
                fields.extend(spread.iter().cloned());
            }
            _ => return Datum::Unknown,
        }
    }
    Datum::Record(fields.into())
}

fn read_within<'a>(reader: &mut Reader<'a>, value: V<'a>, depth: usize) -> Datum<'a> {
    if depth == 0 {
        return Datum::Unknown;
    }
    let language = reader.file.language;
    let inner = |reader: &mut Reader<'a>, part| read_within(reader, part, depth - 1);
    match value.form {
        Form::Null => Datum::Null,
        Form::Bool(truth) => Datum::Bool(truth),
        Form::Number(number) => Datum::Number(number),
        Form::Text(text) => Datum::literal(text),
        Form::List(items) => Datum::List(items.iter().map(|item| inner(reader, item)).collect()),
        Form::Record { class: None, .. } => fields_within(reader, value, depth),
        Form::Variant(Relation::Exists | Relation::Ok, part)
        | Form::ReadBack(part)
        | Form::Op(Operator::Cast, &[part]) => inner(reader, part),
        // Code that was handed a filled collection seldom changes it; an empty one it may fill.
        Form::Changed(part) => match part.form {
            Form::List([_, ..])
            | Form::Record {
                class: None,
                entries: [_, ..],
            } => inner(reader, part),
            Form::Constant { name, class, .. }
                if class.is_some() || crate::base::naming::is_constant(name) =>
            {
                inner(reader, part)
            }
            _ if is_built(part) => Datum::Object(value),
            _ => Datum::Unknown,
        },
        Form::Constant {
            class: Some(class),
            bind,
            ..
        } if matches!(class.form, Form::Class { class, .. } if class.kind == ClassKind::Enum) => {
            let settled = bind.value.as_ref().map(|_| reader.held(value));
            let held = settled.filter(|held| held.is_scalar());
            Datum::Variant(
                value,
                held.map_or(Datum::Unknown, |held| inner(reader, held))
                    .into(),
            )
        }
        Form::Op(Operator::Combine, [only])
            if language == LanguageId::Typescript && value.site.text().starts_with('/') =>
        {
            only.text()
                .and_then(Datum::regex_literal)
                .unwrap_or(Datum::Unknown)
        }
        // `Array(3).fill(item)`
        Form::Op(Operator::Combine, [list, item]) if list.name() == Some("Array") => {
            let operands = [inner(reader, list), inner(reader, item)];
            operations::apply(Term::Fill, &operands, language)
        }
        Form::Op(Operator::Combine, [item, count]) if is_repetition(value.site.text()) => {
            let operands = [
                Datum::List([inner(reader, item)].into()),
                inner(reader, count),
            ];
            operations::apply(Term::Repeat, &operands, language)
        }
        Form::Op(operator, operands) => {
            let operands: Vec<_> = operands.iter().map(|it| inner(reader, it)).collect();
            operations::operate(operator, &operands, language)
        }
        Form::Call {
            callee,
            arguments,
            role,
            ..
        } if let Some((operation, receiver)) = operation(callee, role, language) => {
            let operands = receiver.into_iter().chain(positional(arguments));
            let operands: Vec<_> = operands.map(|it| inner(reader, it)).collect();
            operations::apply(operation, &operands, language)
        }
        _ if is_built(value) => Datum::Object(value),
        Form::External("NaN" | "math.nan") => Datum::Number(f64::NAN),
        Form::External("Infinity" | "math.inf") => Datum::Number(f64::INFINITY),
        Form::External(_) => Datum::Object(value),
        Form::Constant { .. } | Form::Member { .. } | Form::Index { .. } | Form::Call { .. } => {
            let settled = reader.held(value);
            let datum = match std::ptr::eq(settled, value) {
                true => Datum::Unknown,
                false => inner(reader, settled),
            };
            match (datum, value.form) {
                (Datum::Unknown, Form::Constant { .. }) => Datum::Object(value),
                (datum, _) => datum,
            }
        }
        _ => Datum::Unknown,
    }
}

/// Rust's `[item; count]`.
fn is_repetition(text: &str) -> bool {
    (text.starts_with('[')
        || text.starts_with("vec!")
        || text.starts_with("&[")
        || text.starts_with("&vec!"))
        && text.contains(';')
}

fn operation<'a>(
    callee: V<'a>,
    role: Option<Role>,
    language: LanguageId,
) -> Option<(Term, Option<V<'a>>)> {
    match callee.form {
        Form::External(name) => Some((term(language, Position::Function, name)?, None)),
        Form::Member { owner, name } if role.is_some() => {
            Some((term(language, Position::Method, name)?, Some(owner)))
        }
        _ => None,
    }
}
