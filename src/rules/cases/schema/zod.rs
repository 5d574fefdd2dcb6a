//! zod's objects.

use super::rule::Field;
use super::{Part, Schema};
use crate::base::source::Span;
use crate::eval::Reader;
use crate::eval::fold::Datum;
use crate::eval::value::{Form, Frame, Site, V};
use crate::lang::ir::{Expr, Kind};
use crate::lang::vocabulary::Position;
use crate::lang::vocabulary::terms::{Term, term};
use crate::rules::cases::finite;

/// Schemas that are built on one another, or objects within one another.
const DEPTH: usize = 8;

/// One call in a chain such as `z.string().min(2)`.
struct Link<'a> {
    name: &'a str,
    argument: Option<&'a Expr>,
    frame: &'a Frame<'a>,
    /// From the end of the link before it.
    span: Span,
    /// The constant that it is written in, unless it stands where the chain was asked for.
    within: Option<(&'a str, Site<'a>)>,
}

pub fn read<'a>(reader: &mut Reader<'a>, constant: V<'a>) -> Option<Schema<'a>> {
    let mut schema = Schema {
        parts: Vec::new(),
        is_refined: false,
    };
    for (place, link) in chain_of(reader, constant, 0)?.into_iter().enumerate() {
        let position = if place == 0 {
            Position::Definition
        } else {
            Position::Modifier
        };
        match term(reader.file.language, position, link.name)? {
            Term::Fields => {
                let (name, site) = link.within?;
                if schema
                    .parts
                    .first()
                    .is_none_or(|part| part.site.span != site.span)
                {
                    schema.parts.insert(
                        0,
                        Part {
                            name,
                            site,
                            fields: Vec::new(),
                        },
                    );
                }
                let mut fields = Vec::new();
                add_fields(reader, &link, &[], &mut fields);
                schema.parts[0].fields.splice(..0, fields);
            }
            Term::Custom if place > 0 => schema.is_refined = true,
            Term::Same | Term::Optional if place > 0 => {}
            _ if link.name == "transform" => {}
            _ => return None,
        }
    }
    Some(schema)
}

fn chain_of<'a>(reader: &mut Reader<'a>, constant: V<'a>, depth: usize) -> Option<Vec<Link<'a>>> {
    let (
        Form::Constant {
            name, bind, frame, ..
        },
        0..DEPTH,
    ) = (constant.peeled().form, depth)
    else {
        return None;
    };
    let value = bind.value.as_ref()?;
    let mut links = chain(reader, value, frame, depth + 1)?;
    for link in &mut links {
        link.within.get_or_insert((name, frame.site(value.span)));
    }
    Some(links)
}

/// The calls from `z` outwards, through any constants on the way.
fn chain<'a>(
    reader: &mut Reader<'a>,
    expr: &'a Expr,
    frame: &'a Frame<'a>,
    depth: usize,
) -> Option<Vec<Link<'a>>> {
    let Kind::Call(call) = &expr.kind else {
        expr.last_name()?;
        return match reader.meaning(expr, frame) {
            zod if zod.external_name().is_some_and(|path| {
                term(reader.file.language, Position::Module, path).is_some()
            }) =>
            {
                Some(Vec::new())
            }
            constant => chain_of(reader, constant, depth),
        };
    };
    let Kind::Member(member) = &call.callee.kind else {
        return None;
    };
    let mut links = chain(reader, &member.0, frame, depth)?;
    let span = Span {
        start: member.0.span.end,
        end: expr.span.end,
    };
    let argument = call.arguments.first().map(|it| &it.value);
    links.push(Link {
        name: &member.1,
        argument,
        frame,
        span,
        within: None,
    });
    Some(links)
}

fn add_fields<'a>(
    reader: &mut Reader<'a>,
    object: &Link<'a>,
    path: &[&'a str],
    fields: &mut Vec<Field<'a>>,
) {
    let (Some(Kind::Record(shape)), 0..DEPTH) = (object.argument.map(|it| &it.kind), path.len())
    else {
        return;
    };
    for (key, value) in &shape.entries {
        let Some(Expr {
            kind: Kind::Text(name),
            span,
            ..
        }) = key
        else {
            continue;
        };
        let mut field = Field::new([path, &[name]].concat(), object.frame.site(*span));
        let links = chain(reader, value, object.frame, 0).unwrap_or_default();
        let is_coerced = value.any(|it| {
            it.last_name()
                .and_then(|name| term(reader.file.language, Position::Property, name))
                == Some(Term::Convert)
        });
        (field.is_required, field.is_coerced) = (!links.is_empty(), is_coerced);
        field.is_transformed = is_coerced && links.first().is_some_and(|it| it.name != "number");
        for (place, link) in links.iter().enumerate() {
            match term(reader.file.language, Position::Definition, link.name).filter(|_| place == 0)
            {
                Some(Term::Fields) if link.within.is_none() => {
                    add_fields(reader, link, &field.path, fields)
                }
                Some(Term::Literal) => allow(reader, &mut field, link),
                Some(kind) => field.kind = Some(kind),
                None => constrain(reader, &mut field, link, place == 0),
            }
        }
        fields.push(field);
    }
}

/// Dropping an enum would widen the inferred type, on which other code may rely, so it has no bug.
fn allow<'a>(reader: &mut Reader<'a>, field: &mut Field<'a>, link: &Link<'a>) {
    let Some(argument) = link.argument else {
        return;
    };
    let value = reader.meaning(argument, link.frame);
    match (finite::of_enum(reader, value), reader.datum(value)) {
        (Some(members), _) => field.allow_only(members, None),
        (None, list @ Datum::List(_)) => field.add(Term::Literal, list, None),
        (None, Datum::Record(entries)) => {
            field.add(
                Term::Literal,
                Datum::List(entries.iter().map(|it| it.1.clone()).collect()),
                None,
            );
        }
        (None, only) => field.add(Term::Literal, Datum::List([only].into()), None),
    }
}

fn constrain<'a>(reader: &mut Reader<'a>, field: &mut Field<'a>, link: &Link<'a>, is_first: bool) {
    match term(reader.file.language, Position::Modifier, link.name) {
        Some(Term::Optional) => (field.is_required, field.is_nullable) = (false, true),
        Some(Term::Trim) => field.is_trimmed = true,
        Some(Term::Transform) => {
            field.is_transformed |= link.name != "transform" || field.rules.is_empty()
        }
        Some(Term::Same | Term::Fields) => {}
        None => field.is_required &= !is_first,
        Some(rule) => {
            let value = link
                .argument
                .filter(|_| rule != Term::Custom)
                .map(|it| reader.meaning(it, link.frame));
            let operand = value.map_or(Datum::Unknown, |value| reader.datum(value));
            let text = link.frame.site(link.span).text().trim_start();
            let is_droppable = link.within.is_none()
                && !is_first
                && link.frame.module.is_chained(link.span)
                && rule != Term::NotEmpty;
            let bug = is_droppable.then(|| field.dropping(text, link.span, ""));
            field.add(rule, operand, bug);
        }
    }
}
