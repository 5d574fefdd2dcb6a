//! Structs that derive `Validate`, of the validator crate.

use super::rule::{Field, with_comma, with_name};
use super::{Part, Schema};
use crate::base::ids::LanguageId::Rust;
use crate::base::source::Span;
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
    let mut derived = class.decorators.iter().flat_map(|it| it.as_decorator().1);
    derived
        .any(|it| named(&it.value, Position::Decorator) == Some(Term::Schema))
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
        is_refined: constraints(&class.decorators).next().is_some(),
    })
}

fn named(expr: &Expr, position: Position) -> Option<Term> {
    term(Rust, position, expr.as_decorator().0.last_name()?)
}

/// The `#[validate(...)]` attributes.
fn constraints(attributes: &[Expr]) -> impl Iterator<Item = &Expr> {
    attributes
        .iter()
        .filter(|it| named(it, Position::Decorator) == Some(Term::Constraints))
}

fn field<'a>(reader: &mut Reader<'a>, bind: &'a Bind, frame: &'a Frame<'a>) -> Option<Field<'a>> {
    let mut field = Field::new(vec![bind.target.last_name()?], frame.site(bind.target.span));
    (field.is_required, field.is_nullable) = (false, true);
    for attribute in constraints(&bind.decorators) {
        let arguments = attribute.as_decorator().1;
        for argument in arguments {
            let rule = match &argument.name {
                Some(name) => term(Rust, Position::Modifier, name),
                None => named(&argument.value, Position::Modifier),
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
                        match term(Rust, Position::Modifier, name) {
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
    let source = &field.site.module.source;
    let own = match &argument.name {
        Some(name) => with_name(&source.text, name, argument.value.span)?,
        None => argument.value.span,
    };
    let whole = Span {
        start: attribute.span.start.checked_sub(2)?,
        end: attribute.span.end + 1,
    };
    let span = match source.slice(whole) {
        _ if !is_last => with_comma(&source.text, own),
        text if text.starts_with("#[") && text.ends_with(']') => whole,
        _ => return None,
    };
    Some(field.dropping(source.slice(own), span, ""))
}
