//! Classes whose fields carry one mark for each constraint, as a `validate` tag lists them.

use super::rule::Field;
use super::{Part, Schema};
use crate::eval::fold::Datum;
use crate::eval::value::{Form, Frame, V};
use crate::eval::{Invocation, Reader};
use crate::lang::ir::{self, Accessor, Bind, BindMode, accessor};
use crate::lang::vocabulary::Position;
use crate::lang::vocabulary::terms::{Term, term};
use std::collections::BTreeMap;

pub fn read<'a>(reader: &mut Reader<'a>, definition: V<'a>) -> Option<Schema<'a>> {
    let Form::Class { class, frame } = definition.form else {
        return None;
    };
    let marked = class
        .body
        .binds()
        .filter(|bind| !bind.decorators.is_empty());
    let mut fields: Vec<_> = marked
        .filter_map(|bind| field(reader, bind, frame))
        .collect();
    fields.retain(|field| !field.rules.is_empty());
    (!fields.is_empty()).then(|| Schema {
        parts: vec![Part {
            name: &class.name,
            site: frame.site(class.span),
            fields,
        }],
        is_refined: false,
    })
}

fn field<'a>(reader: &mut Reader<'a>, bind: &'a Bind, frame: &'a Frame<'a>) -> Option<Field<'a>> {
    let mut field = Field::new(vec![bind.target.last_name()?], frame.site(bind.target.span));
    let (module, has_null) = (frame.module, reader.semantics.classes_declare_fields);
    let mut datum = |expr| {
        let value = reader.meaning(expr, frame);
        reader.datum(value)
    };
    let zero = bind.value.as_ref().map_or(Datum::Null, &mut datum);
    (field.zero, field.counts_characters) = (Some(zero.clone()), true);
    for mark in &bind.decorators {
        let (name, arguments) = mark.as_decorator();
        let rule = term(module.language, Position::Modifier, name.last_name()?);
        let whole = module.with_marks(mark.span).unwrap_or(mark.span);
        let bug = Some(field.dropping(module.source.slice(whole).trim_matches(','), whole, ""));
        let is_option = |it: &&ir::Argument| {
            it.name
                .as_deref()
                .is_some_and(|name| term(module.language, Position::Modifier, name).is_none())
        };
        let mut limits = arguments.iter().filter(|it| !is_option(it)).peekable();
        match (rule, limits.peek().copied()) {
            (None, _) => {}
            (Some(Term::Optional), _) => field.may_stay_zero = true,
            (Some(Term::NotZero), _) => field.add(Term::NotZero, zero.clone(), bug),
            (Some(Term::NotBlank), _) => {
                field.is_trimmed = true;
                field.add(Term::NotEmpty, Datum::Unknown, bug)
            }
            (Some(Term::Length), Some(first)) if first.name.is_some() => {
                for limit in limits {
                    field.add(
                        term(module.language, Position::Modifier, limit.name.as_deref()?)?,
                        datum(&limit.value),
                        bug.clone(),
                    );
                }
            }
            (Some(Term::Pattern), Some(limit))
                if let Datum::Text(pattern) = datum(&limit.value) =>
            {
                field.add(
                    Term::Pattern,
                    Datum::text(&format!("^(?:{})$", &*pattern)),
                    bug,
                )
            }
            (Some(rule), limit) => field.add(
                rule,
                limit.map_or(Datum::Unknown, |it| datum(&it.value)),
                bug,
            ),
        }
    }
    // Only a mark that asks for a value refuses null.
    field.is_nullable = has_null
        && !field
            .rules
            .iter()
            .any(|it| matches!(it.term, Term::Exists | Term::NotEmpty));
    Some(field)
}

/// The fields of an object that only its constructor and setters have had in hand.
pub fn state<'a>(
    reader: &mut Reader<'a>,
    class: V<'a>,
    object: V<'a>,
    earlier: &[Invocation<'a>],
) -> Option<Datum<'a>> {
    let Form::Class { class, .. } = class.form else {
        return None;
    };
    let mut fields = BTreeMap::new();
    for name in class
        .body
        .binds()
        .filter(|it| it.mode == BindMode::Field)
        .filter_map(|it| it.target.last_name())
    {
        let field = reader.value(
            Form::Member {
                owner: object,
                name,
            },
            object.site,
        );
        fields.insert(name, reader.datum(field));
    }
    let handles_it = |each: &&Invocation<'a>| {
        !std::ptr::eq(each.call, object) && each.call.any(&mut |part| std::ptr::eq(part, object))
    };
    for each in earlier.iter().filter(handles_it) {
        let Form::Call {
            callee, arguments, ..
        } = each.call.form
        else {
            return None;
        };
        if term(
            object.site.module.language,
            Position::Method,
            callee.name()?,
        ) != Some(Term::Violations)
        {
            let Accessor::Set(name, _) = accessor(reader.code_of(callee)?.0)? else {
                return None;
            };
            fields.insert(name, reader.datum(arguments.first()?.value));
        }
    }
    Some(Datum::Record(
        fields
            .into_iter()
            .map(|(name, value)| (name.into(), value))
            .collect(),
    ))
}
