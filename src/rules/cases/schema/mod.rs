//! Validated schemas: their constrained fields, and which of them a rejected input breaks.

mod annotated;
mod pydantic;
mod rule;
mod validator;
mod zod;

use super::expectation::Expectation;
use super::model::{Case, Doubt, Meeting};
use crate::base::ids::{CaseKind, LanguageId};
use crate::eval::Invocation;
use crate::eval::Reader;
use crate::eval::fold::Datum;
use crate::eval::value::{Argument, Form, Site, V, positional};
use crate::lang::vocabulary::Position;
use crate::lang::vocabulary::terms::{Term, term};
use rule::{Field, Verdict};

/// One definition, with the fields that it declares itself.
pub struct Part<'a> {
    pub name: &'a str,
    pub site: Site<'a>,
    fields: Vec<Field<'a>>,
}

pub struct Schema<'a> {
    /// The schema itself, then those that it extends.
    pub parts: Vec<Part<'a>>,
    /// Code of the project's also looks at the fields together.
    is_refined: bool,
}

/// What defines the schema that a call may validate with, and the input.
pub fn validation<'a>(
    reader: &mut Reader<'a>,
    callee: V<'a>,
    arguments: &[Argument<'a>],
    earlier: &[Invocation<'a>],
) -> Option<(V<'a>, Datum<'a>)> {
    let language = reader.file.language;
    match callee.form {
        Form::Class { .. } if reader.semantics.has_descriptors => {
            let entry = |it: &Argument<'a>| Some((it.name?.into(), reader.datum(it.value)));
            let entries: Option<_> = arguments.iter().map(entry).collect();
            Some((callee, entries.map_or(Datum::Unknown, Datum::Record)))
        }
        Form::Member { owner, name } => {
            let (schema, input) = match (term(language, Position::Method, name)?, arguments) {
                (Term::Violations, [object, ..]) => {
                    let class = reader.class_of(object.value)?;
                    return Some((
                        class,
                        annotated::state(reader, class, object.value.peeled(), earlier)
                            .unwrap_or(Datum::Unknown),
                    ));
                }
                (Term::Validate, []) => (reader.class_of(owner)?, Some(owner)),
                (Term::Validate, _) => (owner.peeled(), positional(arguments).next()),
                (Term::ValidateObject, _) => {
                    let object = positional(arguments).last()?;
                    (reader.class_of(object)?, Some(object))
                }
                (Term::ValidateText, _) => (owner.peeled(), None),
                _ => return None,
            };
            Some((schema, input.map_or(Datum::Unknown, |it| reader.fields(it))))
        }
        _ => None,
    }
}

impl<'a> Schema<'a> {
    pub fn of(reader: &mut Reader<'a>, definition: V<'a>) -> Option<Self> {
        let libraries = [pydantic::read, zod::read, validator::read, annotated::read];
        libraries
            .into_iter()
            .find_map(|read| read(reader, definition))
    }

    /// For each part, what one validation means for each of its cases.
    pub fn meet(
        &self,
        input: &Datum<'a>,
        expectation: &Expectation<'a>,
        language: LanguageId,
    ) -> Vec<Vec<Meeting>> {
        let fields: Vec<_> = self.parts.iter().flat_map(|part| &part.fields).collect();
        let verdict = |(at, field): (usize, &&Field<'a>)| {
            let is_overridden = fields[..at].iter().any(|it| it.path == field.path);
            if is_overridden {
                Verdict::Valid
            } else {
                field.judge(input, language)
            }
        };
        let verdicts: Vec<_> = fields.iter().enumerate().map(verdict).collect();
        let is_named = |field: &Field| {
            let mut texts = expectation.hints.iter().filter_map(|hint| hint.text());
            texts.any(|text| {
                let mut words = text.split(|it: char| !it.is_alphanumeric() && it != '_');
                words.any(|word| field.path.last() == Some(&word))
            })
        };
        let meeting = |at: usize| {
            let (field, own) = (fields[at], &verdicts[at]);
            let others = || {
                verdicts
                    .iter()
                    .enumerate()
                    .filter(move |it| it.0 != at)
                    .map(|it| it.1)
            };
            let is_alone = !self.is_refined && others().all(|it| *it == Verdict::Valid);
            match own {
                Verdict::Valid | Verdict::Missing => Meeting::Misses,
                Verdict::Unread if !expectation.fails => Meeting::Doubt(Doubt::Unreadable),
                _ if !expectation.fails && expectation.is_attempted => {
                    Meeting::Doubt(Doubt::Ambiguous)
                }
                Verdict::Broken(_) if !expectation.fails && expectation.is_checked => {
                    Meeting::Doubt(Doubt::Ambiguous)
                }
                Verdict::Broken(_) if !expectation.fails => Meeting::PassesThrough,
                _ if !expectation.fails => Meeting::Misses,
                Verdict::Broken(rule) if is_alone || is_named(field) => {
                    let is_sure = is_alone && !expectation.is_loose && !expectation.succeeds;
                    Meeting::Meets(
                        rule.filter(|_| is_sure)
                            .and_then(|rule| field.rules[rule].bug.clone()),
                    )
                }
                _ if is_named(field) => Meeting::Meets(None),
                // The test could still count the errors.
                _ if others().any(Verdict::is_bad) => Meeting::PassesThrough,
                Verdict::Unread => Meeting::Doubt(Doubt::Unreadable),
                Verdict::Unsure if is_alone => Meeting::Meets(None),
                Verdict::Unsure => Meeting::Doubt(Doubt::Opaque),
                _ if others().any(|it| *it == Verdict::Unread) => Meeting::Doubt(Doubt::Unreadable),
                Verdict::Broken(_) => Meeting::Meets(None),
            }
        };
        let mut places = 0..;
        let of_part = |part: &Part<'a>| {
            let own = part.fields.iter().zip(places.by_ref());
            own.filter(|(field, _)| !field.rules.is_empty())
                .map(|(_, at)| meeting(at))
                .collect()
        };
        self.parts.iter().map(of_part).collect()
    }
}

impl Part<'_> {
    pub fn cases(&self) -> Vec<Case> {
        let case = |field: &Field| {
            let demand = format!("expects a bad `{}` to be rejected", field.path.join("."));
            let bug = field.rules.iter().find_map(|rule| rule.bug.clone());
            let mut case = Case::new(CaseKind::Field, field.site, demand, bug);
            if field.rules.iter().all(|rule| rule.term == Term::Custom) {
                case.suspect(Doubt::Opaque);
            }
            case
        };
        self.fields
            .iter()
            .filter(|field| !field.rules.is_empty())
            .map(case)
            .collect()
    }
}
