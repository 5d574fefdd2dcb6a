//! Classes whose fields carry one mark for each constraint, as a `validate` tag lists them.

use super::rule::Field;
use super::{Part, Schema};
use crate::eval::Reader;
use crate::eval::fold::Datum;
use crate::eval::value::{Form, Frame, V};
use crate::lang::ir::Bind;
use crate::lang::vocabulary::Position;
use crate::lang::vocabulary::terms::{Term, term};

pub fn read<'a>(reader: &mut Reader<'a>, definition: V<'a>) -> Option<Schema<'a>> {
    let Form::Class { class, frame } = definition.form else {
        return None;
    };
    let marked = class.body.binds().filter(|bind| !bind.decorators.is_empty());
    let mut fields: Vec<_> = marked.filter_map(|bind| field(reader, bind, frame)).collect();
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
    let module = frame.module;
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
        match (rule, arguments.first()) {
            (None, _) => {}
            (Some(Term::Optional), _) => field.may_stay_zero = true,
            (Some(Term::NotZero), _) => field.add(Term::NotZero, zero.clone(), bug),
            (Some(rule), limit) => field.add(rule, limit.map_or(Datum::Unknown, |it| datum(&it.value)), bug),
        }
    }
    Some(field)
}
