//! Classes whose fields carry their constraints in attributes, as with the validator crate.

use super::rule::Field;
use super::{Part, Schema};
use crate::base::ids::LanguageId;
use crate::eval::Reader;
use crate::eval::fold::Datum;
use crate::eval::value::{Form, Frame, V};
use crate::lang::ir::{Argument, Bind, Expr, Kind};
use crate::lang::vocabulary::Position;
use crate::lang::vocabulary::terms::{Term, term};
use crate::rules::cases::model::Bug;

pub fn read<'a>(reader: &mut Reader<'a>, definition: V<'a>) -> Option<Schema<'a>> {
    let Form::Class { class, frame } = definition.form else {
        return None;
    };
    let language = frame.module.language;
    let mut derived = class.decorators.iter().flat_map(|it| it.as_decorator().1);
    derived
        .any(|it| named(language, &it.value, Position::Decorator) == Some(Term::Schema))
        .then_some(())?;
    let fields = class
        .body
        .binds()
        .filter_map(|bind| field(reader, bind, frame))
        .collect();
    Some(Schema {
        parts: vec![Part {
            name: &class.name,
            site: frame.site(class.span),
            fields,
        }],
        is_refined: constraints(language, &class.decorators).next().is_some(),
    })
}

fn named(language: LanguageId, expr: &Expr, position: Position) -> Option<Term> {
    term(language, position, expr.as_decorator().0.last_name()?)
}

/// The `#[validate(...)]` attributes.
fn constraints(language: LanguageId, attributes: &[Expr]) -> impl Iterator<Item = &Expr> {
    attributes
        .iter()
        .filter(move |it| named(language, it, Position::Decorator) == Some(Term::Constraints))
}

fn field<'a>(reader: &mut Reader<'a>, bind: &'a Bind, frame: &'a Frame<'a>) -> Option<Field<'a>> {
    let mut field = Field::new(vec![bind.target.last_name()?], frame.site(bind.target.span));
    let language = frame.module.language;
    (
        field.is_required,
        field.is_nullable,
        field.counts_characters,
    ) = (false, true, true);
    for attribute in constraints(language, &bind.decorators) {
        let arguments = attribute.as_decorator().1;
        for argument in arguments {
            let rule = match &argument.name {
                Some(name) => term(language, Position::Modifier, name),
                None => named(language, &argument.value, Position::Modifier),
            };
            let bug = dropping(&field, attribute, argument, arguments.len() == 1);
            let mut options = Vec::new();
            for option in argument.value.as_decorator().1 {
                if let Kind::Bind(option) = &option.value.kind
                    && let (Some(name), Some(value)) = (option.target.last_name(), &option.value)
                {
                    let value = reader.meaning(value, frame);
                    options.push((name, reader.datum(value)));
                }
            }
            match rule {
                Some(Term::Length | Term::Range) => {
                    for (name, limit) in options {
                        match term(language, Position::Modifier, name) {
                            Some(Term::Literal) => field.add(Term::Length, limit, bug.clone()),
                            Some(rule) => field.add(rule, limit, bug.clone()),
                            None => {}
                        }
                    }
                }
                Some(Term::Fields) => field.add(Term::Custom, Datum::Unknown, None),
                Some(rule) => {
                    field.is_nullable &= rule != Term::Exists;
                    let pattern = options.into_iter().find(|(name, _)| *name == "pattern");
                    field.add(rule, pattern.map_or(Datum::Unknown, |it| it.1), bug);
                }
                None => {}
            }
        }
    }
    Some(field)
}

/// An empty `#[validate()]` does not compile, so the last constraint takes the attribute along.
fn dropping(field: &Field, attribute: &Expr, argument: &Argument, is_last: bool) -> Option<Bug> {
    let module = field.site.module;
    let own = match &argument.name {
        Some(name) => module.with_name(name, argument.value.span)?,
        None => argument.value.span,
    };
    let span = match is_last {
        true => module.with_marks(attribute.span)?,
        false => module.with_comma(own),
    };
    Some(field.dropping(module.source.slice(own), span, ""))
}
