//! The constraints on one field, whichever library declares them.

use crate::base::ids::LanguageId;
use crate::base::source::Span;
use crate::eval::fold::{Datum, any, apply, finds};
use crate::eval::value::Site;
use crate::lang::vocabulary::terms::Term;
use crate::rules::cases::finite::Values;
use crate::rules::cases::model::{Bug, quote};

pub struct Field<'a> {
    /// As it is declared.
    pub name: &'a str,
    /// The keys that lead to it in an input.
    pub path: Vec<&'a str>,
    pub site: Site<'a>,
    /// Its plain type, where that is known.
    pub kind: Option<Term>,
    pub rules: Vec<Rule<'a>>,
    pub is_required: bool,
    pub is_nullable: bool,
    pub is_trimmed: bool,
    /// A text is taken for the number that it spells.
    pub is_coerced: bool,
    /// The length of a text is that of its characters, whatever the language counts.
    pub counts_characters: bool,
    /// The rules see another value than the one that was given.
    pub is_transformed: bool,
    /// What it holds when an input leaves it out.
    pub zero: Option<Datum<'a>>,
    /// No rule applies while it holds that.
    pub may_stay_zero: bool,
}

pub struct Rule<'a> {
    pub term: Term,
    pub operand: Datum<'a>,
    /// The edit that drops it.
    pub bug: Option<Bug>,
}

#[derive(PartialEq, Eq)]
pub enum Verdict {
    Valid,
    Missing,
    /// With the rule, if that one alone is broken.
    Broken(Option<usize>),
    /// A rule cannot be worked out.
    Unsure,
    Unread,
}

impl Verdict {
    pub fn is_bad(&self) -> bool {
        matches!(self, Verdict::Missing | Verdict::Broken(_))
    }
}

impl<'a> Field<'a> {
    pub fn new(path: Vec<&'a str>, site: Site<'a>) -> Self {
        Field {
            name: path.last().copied().unwrap_or_default(),
            path,
            site,
            kind: None,
            rules: Vec::new(),
            is_required: true,
            is_nullable: false,
            is_trimmed: false,
            is_coerced: false,
            counts_characters: false,
            is_transformed: false,
            zero: None,
            may_stay_zero: false,
        }
    }

    pub fn add(&mut self, term: Term, operand: Datum<'a>, bug: Option<Bug>) {
        self.rules.push(Rule { term, operand, bug });
    }

    pub fn allow_only(&mut self, values: Values<'a>, bug: Option<Bug>) {
        let allowed = values.into_iter().map(|(_, value)| value).collect();
        self.add(Term::Literal, Datum::List(allowed), bug);
    }

    /// The bug of replacing `span`, which holds the constraint `text`.
    pub fn dropping(&self, text: &str, span: Span, replacement: &str) -> Bug {
        Bug {
            span,
            replacement: replacement.to_owned(),
            description: format!("`{}` loses {}", self.path.join("."), quote(text)),
        }
    }

    pub fn judge(&self, input: &Datum<'a>, language: LanguageId) -> Verdict {
        let mut value = input;
        for (depth, key) in self.path.iter().enumerate() {
            value = match (value, value.entry(key)) {
                (_, Some(inner)) => inner,
                (Datum::Record(_), None) if let Some(zero) = &self.zero => zero,
                (Datum::Record(_), None) if self.is_required && depth + 1 == self.path.len() => {
                    return Verdict::Missing;
                }
                (Datum::Unknown | Datum::Object(_), _) if !self.rules.is_empty() => {
                    return Verdict::Unread;
                }
                _ => return Verdict::Valid,
            };
        }
        let value = match (value, self.kind) {
            _ if self.may_stay_zero
                && self
                    .zero
                    .iter()
                    .any(|zero| zero.equals(value) == Some(true)) =>
            {
                return Verdict::Valid;
            }
            (Datum::Null, _) if self.is_nullable => return Verdict::Valid,
            (Datum::Unknown | Datum::Object(_), _) if self.rules.is_empty() => {
                return Verdict::Valid;
            }
            (Datum::Unknown | Datum::Object(_), _) => return Verdict::Unread,
            _ if self.is_transformed => return Verdict::Unsure,
            (Datum::Text(text), Some(Term::Whole | Term::Number)) if self.is_coerced => {
                text.trim().parse().map_or(value.clone(), Datum::Number)
            }
            (Datum::Text(text), _) if self.is_trimmed => Datum::text(text.trim()),
            // `String::new()` is read as an empty collection.
            (Datum::List(none), None) if none.is_empty() && self.counts_characters => {
                Datum::text("")
            }
            _ => value.clone(),
        };
        if self.is_mistyped(&value) {
            return Verdict::Broken(None);
        }
        let holding: Vec<_> = self
            .rules
            .iter()
            .map(|rule| rule.holds(&value, self.counts_characters, language))
            .collect();
        let unmet = holding.iter().filter(|it| **it != Some(true)).count();
        match holding.iter().position(|it| *it == Some(false)) {
            Some(broken) => Verdict::Broken((unmet == 1).then_some(broken)),
            None if unmet > 0 => Verdict::Unsure,
            None => Verdict::Valid,
        }
    }

    fn is_mistyped(&self, value: &Datum) -> bool {
        match (self.kind, value) {
            (Some(Term::Whole), Datum::Number(number)) => number.fract() != 0.0,
            (Some(Term::Text), Datum::Text(_) | Datum::Variant(..))
            | (Some(Term::Number), Datum::Number(_))
            | (Some(Term::Whole | Term::Number), Datum::Bool(_) | Datum::Variant(..))
            | (Some(Term::List), Datum::List(_)) => false,
            (kind, _) => matches!(
                kind,
                Some(Term::Text | Term::Whole | Term::Number | Term::List)
            ),
        }
    }
}

impl<'a> Rule<'a> {
    fn holds(
        &self,
        value: &Datum<'a>,
        counts_characters: bool,
        language: LanguageId,
    ) -> Option<bool> {
        let length = || match value {
            Datum::Text(text) if counts_characters => Some(text.chars().count() as f64),
            _ => value.length(language).map(|length| length as f64),
        };
        let (size, limit) = (value.number().or_else(length), self.operand.number());
        let text = match value {
            Datum::Text(text) => Some(&**text),
            _ => None,
        };
        Some(match self.term {
            Term::Above => size? > limit?,
            Term::AtLeast | Term::MinLength => size? >= limit?,
            Term::Below => size? < limit?,
            Term::AtMost | Term::MaxLength => size? <= limit?,
            Term::Length => size? == limit?,
            Term::NotEmpty if matches!(value, Datum::Null) => false,
            Term::Positive | Term::NotEmpty => size? > 0.0,
            Term::NotZero => !value.equals(&self.operand)?,
            Term::Negative => size? < 0.0,
            Term::NotNegative => size? >= 0.0,
            Term::NotPositive => size? <= 0.0,
            Term::MultipleOf => size? % limit.filter(|it| it.fract() == 0.0)? == 0.0,
            Term::Literal if let Datum::List(allowed) = &self.operand => {
                any(allowed.iter().map(|it| it.equals(value)))?
            }
            Term::Pattern if let Datum::Regex(pattern) | Datum::Text(pattern) = &self.operand => {
                finds(pattern, text?)?
            }
            // Libraries differ over the texts between plainly good and plainly bad.
            Term::Email => between(
                text?,
                r"^[\w.+-]+@[a-zA-Z0-9-]+(\.[a-zA-Z]{2,})+$",
                r"^[^@\s]+@[^@\s]+$",
            )?,
            Term::Url => between(text?, r"^https?://[\w.-]+(:\d+)?(/\S*)?$", ":")?,
            Term::Uuid => between(
                text?,
                r"^(?i)[0-9a-f]{8}-[0-9a-f]{4}-[1-5][0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}$",
                "^.{32,}$",
            )?,
            Term::IsWhole | Term::Exists => {
                apply(self.term, std::slice::from_ref(value), language).truth(language)?
            }
            Term::StartsWith | Term::EndsWith | Term::Contains => {
                apply(self.term, &[value.clone(), self.operand.clone()], language)
                    .truth(language)?
            }
            _ => return None,
        })
    }
}

fn between(text: &str, good: &str, conceivable: &str) -> Option<bool> {
    match finds(good, text)? {
        true => Some(true),
        false => (!finds(conceivable, text)?).then_some(false),
    }
}
