//! pydantic's models.

use super::rule::Field;
use super::{Part, Schema};
use crate::base::ids::LanguageId;

use crate::eval::Reader;
use crate::eval::fold::Datum;
use crate::eval::value::{Form, Frame, V};
use crate::lang::ir::{Bind, Call, Class, Expr, Kind, Operator};
use crate::lang::vocabulary::Position;
use crate::lang::vocabulary::terms::{Term, term};
use crate::rules::cases::finite;

/// Aliases of types followed for one field.
const ALIASES: usize = 8;

pub fn read<'a>(reader: &mut Reader<'a>, model: V<'a>) -> Option<Schema<'a>> {
    let Form::Class { class, frame } = model.form else {
        return None;
    };
    let language = frame.module.language;
    let lineage = reader.ancestors(model);
    let decorators: Vec<_> = class
        .decorators
        .iter()
        .map(|it| reader.meaning(it.as_decorator().0, frame))
        .collect();
    let marks_a_schema = |it: &V| {
        it.external_name()
            .and_then(|path| term(language, Position::Function, path))
            == Some(Term::Schema)
    };
    lineage
        .iter()
        .chain(&decorators)
        .any(marks_a_schema)
        .then_some(())?;

    let mut schema = Schema {
        parts: Vec::new(),
        is_refined: false,
    };
    let mut classes = Vec::new();
    for ancestor in lineage {
        let Form::Class { class, frame } = ancestor.form else {
            continue;
        };
        let fields = class
            .body
            .binds()
            .filter_map(|bind| field(reader, bind, frame))
            .collect();
        schema.parts.push(Part {
            name: &class.name,
            site: frame.site(class.span),
            fields,
        });
        classes.push(class);
    }
    classes
        .iter()
        .enumerate()
        .for_each(|(at, class)| add_validators(&mut schema, class, at, language));
    Some(schema)
}

/// A validator constrains the fields of its own class and of those that extend it. A base keeps
/// the same cases whichever class it is read for, so there it only makes the verdict unsure.
fn add_validators(schema: &mut Schema, class: &Class, place: usize, language: LanguageId) {
    let methods = class.body.binds().filter_map(Bind::function);
    for (method, decorator) in
        methods.flat_map(|it| it.decorators.iter().map(move |each| (it, each)))
    {
        let (name, arguments) = decorator.as_decorator();
        match term(
            language,
            Position::Decorator,
            name.last_name().unwrap_or_default(),
        ) {
            Some(Term::Refine) => schema.is_refined = true,
            Some(Term::Custom) => {
                let says = |wanted: &str| {
                    arguments
                        .iter()
                        .any(|it| matches!(&it.value.kind, Kind::Text(text) if text == wanted))
                };
                let runs_first = says("before")
                    || says("wrap")
                    || says("plain")
                    || arguments.iter().any(|it| it.name.as_deref() == Some("pre"));
                // One that runs first and raises nothing only tidies the value.
                let may_reject = !runs_first
                    || method
                        .body
                        .any(|it| matches!(it.kind, Kind::Raise(_) | Kind::Assert(_)));
                for (at, part) in schema.parts.iter_mut().enumerate() {
                    for field in part
                        .fields
                        .iter_mut()
                        .filter(|it| says("*") || says(it.name))
                    {
                        field.is_transformed |= runs_first || at > place;
                        if at <= place && may_reject {
                            field.add(Term::Custom, Datum::Unknown, None);
                        }
                    }
                }
            }
            _ => {}
        }
    }
}

fn field<'a>(reader: &mut Reader<'a>, bind: &'a Bind, frame: &'a Frame<'a>) -> Option<Field<'a>> {
    let (name, declared) = (bind.target.last_name()?, bind.declared_type()?);
    let (is_shared, language) = (
        declared.names().any(|it| it == "ClassVar"),
        frame.module.language,
    );
    if name.starts_with('_') || name == "model_config" || is_shared {
        return None;
    }

    let field = Field {
        is_coerced: true,
        ..Field::new(vec![name], frame.site(bind.target.span))
    };
    let mut model = Model {
        reader,
        field,
        aliases: 0,
    };
    model.annotation(declared.0, frame, true);
    match bind.value.as_ref().map(|value| &value.kind) {
        Some(Kind::Call(call)) if kind_of(language, &call.callee) == Some(Term::Constraints) => {
            let default = call.arguments.iter().find(|it| it.name.is_none());
            model.field.is_required =
                default.is_none_or(|it| matches!(it.value.kind, Kind::Nothing));
            model.constraints(call, frame, true);
        }
        Some(_) => model.field.is_required = false,
        None => {}
    }
    Some(model.field)
}

fn kind_of(language: LanguageId, expr: &Expr) -> Option<Term> {
    term(language, Position::Definition, expr.last_name()?)
}

/// A bug is planted only in what `is_own` says is written in the field: others may share an alias.
struct Model<'m, 'a> {
    reader: &'m mut Reader<'a>,
    field: Field<'a>,
    aliases: usize,
}

impl<'a> Model<'_, 'a> {
    fn annotation(&mut self, expr: &'a Expr, frame: &'a Frame<'a>, is_own: bool) {
        let language = frame.module.language;
        let plain = kind_of(language, expr)
            .filter(|it| matches!(it, Term::Text | Term::Whole | Term::Number | Term::Boolean));
        let named_rule = expr
            .last_name()
            .and_then(|name| term(language, Position::Modifier, name));
        match &expr.kind {
            _ if plain.is_some() => self.field.kind = plain,
            Kind::Null => self.field.is_nullable = true,
            Kind::Op(Operator::BitOr, options)
                if options.iter().any(|it| matches!(it.kind, Kind::Null)) =>
            {
                options
                    .iter()
                    .for_each(|option| self.annotation(option, frame, is_own));
            }
            Kind::Index(parts) if kind_of(language, &parts[0]) == Some(Term::Optional) => {
                self.field.is_nullable = true;
                self.annotation(&parts[1], frame, is_own);
            }
            Kind::Index(parts)
                if let (Some(Term::Annotated), Kind::List(items)) =
                    (kind_of(language, &parts[0]), &parts[1].kind) =>
            {
                items
                    .iter()
                    .for_each(|item| self.annotation(item, frame, is_own));
            }
            Kind::Call(call) if kind_of(language, &call.callee) == Some(Term::Constraints) => {
                self.constraints(call, frame, is_own)
            }
            Kind::Call(call) => {
                let name = call.callee.last_name().unwrap_or_default();
                if let Some(rule) = term(language, Position::Modifier, name) {
                    let operand = call
                        .arguments
                        .first()
                        .map_or(Datum::Unknown, |it| self.constant(&it.value, frame));
                    self.field.is_transformed |= rule == Term::Custom && !name.starts_with("After");
                    self.field.add(rule, operand, None);
                }
            }
            _ if let Some(rule) = named_rule => {
                let name = expr.last_name().unwrap_or_default();
                let plain = [("Int", "int"), ("Float", "float"), ("Str", "str")];
                let plain = plain.into_iter().find(|(ending, _)| name.ends_with(ending));
                let bug = plain
                    .filter(|_| is_own)
                    .map(|(_, plain)| self.field.dropping(name, expr.span, plain));
                self.field.kind =
                    plain.and_then(|(_, plain)| term(language, Position::Definition, plain));
                self.field.add(rule, Datum::Unknown, bug);
            }
            _ if let Some(values) = finite::of_type(self.reader, expr, frame) => {
                let is_literal = matches!(expr.kind, Kind::Index(_))
                    && values.iter().all(|it| matches!(it.1, Datum::Text(_)));
                let bug = (is_own && is_literal).then(|| {
                    self.field
                        .dropping(frame.site(expr.span).text(), expr.span, "str")
                });
                self.field.allow_only(values, bug);
            }
            Kind::Name(_) if self.aliases < ALIASES => {
                self.aliases += 1;
                if let Form::Constant { bind, frame, .. } = self.reader.meaning(expr, frame).form {
                    bind.value
                        .iter()
                        .for_each(|alias| self.annotation(alias, frame, false));
                }
            }
            _ => {}
        }
    }

    fn constraints(&mut self, call: &'a Call, frame: &'a Frame<'a>, is_own: bool) {
        let (module, language) = (frame.module, frame.module.language);
        for argument in &call.arguments {
            let Some(name) = argument.name.as_deref() else {
                continue;
            };
            match (
                term(language, Position::Modifier, name),
                &argument.value.kind,
            ) {
                (Some(Term::Default), kind) => {
                    self.field.is_required = matches!(kind, Kind::Nothing)
                }
                // An input may then use either name.
                (Some(Term::Rename), kind) => {
                    self.field.is_required = false;
                    if let Kind::Text(alias) = kind {
                        self.field.path = vec![alias];
                    }
                }
                (Some(Term::Transform), _) => self.field.is_transformed = true,
                (None, _) | (_, Kind::Null) => {}
                (Some(rule), _) => {
                    let whole = module
                        .with_name(name, argument.value.span)
                        .filter(|_| is_own);
                    let bug = whole.map(|span| {
                        self.field
                            .dropping(frame.site(span).text(), module.with_comma(span), "")
                    });
                    let operand = self.constant(&argument.value, frame);
                    self.field.add(rule, operand, bug);
                }
            }
        }
    }

    fn constant(&mut self, expr: &'a Expr, frame: &'a Frame<'a>) -> Datum<'a> {
        let value = self.reader.meaning(expr, frame);
        self.reader.datum(value)
    }
}
