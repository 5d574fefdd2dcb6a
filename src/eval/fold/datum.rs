//! Concrete values.

use std::rc::Rc;

use crate::base::ids::LanguageId;
use crate::eval::value::{Form, V};
use crate::lang::semantics::TextUnit;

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
        let semantics = language.semantics();
        match (self, semantics.text_length) {
            (Datum::Text(text), TextUnit::Characters) => Some(text.chars().count()),
            (Datum::Text(text), TextUnit::Utf16) => Some(text.encode_utf16().count()),
            (Datum::Text(text), TextUnit::Bytes) => Some(text.len()),
            (Datum::List(items), _) => Some(items.len()),
            (Datum::Record(entries), _) if semantics.collections_have_operators => {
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
                Some(!language.semantics().collections_have_operators || self.length(language)? > 0)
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

pub fn is_built(value: V) -> bool {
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
