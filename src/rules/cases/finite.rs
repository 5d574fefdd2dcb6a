//! The values of a finite type: a boolean, an enum or a union of literals.

use crate::base::ids::LanguageId;
use crate::eval::Reader;
use crate::eval::fold::Datum;
use crate::eval::value::{Form, Frame, V};
use crate::lang::ir::{BindMode, ClassKind, Expr, Kind, Operator, Type, TypeKind};
use crate::lang::vocabulary::Position;
use crate::lang::vocabulary::terms::{Term, term};

/// Parts of one type, since aliases may name one another in a ring.
const PARTS: usize = 256;

/// Each value with its spelling.
pub type Values<'a> = Vec<(String, Datum<'a>)>;

pub fn booleans<'a>(language: LanguageId) -> Values<'a> {
    let [no, yes] = language.notation().booleans;
    vec![
        (no.to_owned(), Datum::Bool(false)),
        (yes.to_owned(), Datum::Bool(true)),
    ]
}

pub fn of_type<'a>(
    reader: &mut Reader<'a>,
    expr: &'a Expr,
    frame: &'a Frame<'a>,
) -> Option<Values<'a>> {
    Types { reader, parts: 0 }.values(expr, frame, false)
}

/// The members of an enum none of which holds data.
pub fn of_enum<'a>(reader: &mut Reader<'a>, value: V<'a>) -> Option<Values<'a>> {
    let Form::Class { class, frame } = value.form else {
        return None;
    };
    if reader.enums_are_constants() {
        return of_constants(reader, &class.name, frame);
    }
    (class.kind == ClassKind::Enum).then_some(())?;
    let mut values = Vec::new();
    for bind in class.body.binds().filter(|bind| bind.function().is_none()) {
        let name = bind.target.last_name()?;
        let private = reader.file.language.notation().private_prefix;
        match &bind.annotation {
            // `Circle(f64)`
            Some(payload) if matches!(payload.kind, Kind::List(_)) => return None,
            Some(_) if bind.value.is_none() || class.variants().next().is_some() => {}
            _ if private.is_some_and(|it| name.starts_with(it)) => {}
            _ => {
                let member = reader.member_of(value, name);
                let spelling = frame.module.language.qualified(&class.name, name);
                values.push((spelling, reader.datum(member)));
            }
        }
    }
    Some(values).filter(|values| !values.is_empty())
}

/// The constants that the file of a type declares as it, where there are no enums.
fn of_constants<'a>(
    reader: &mut Reader<'a>,
    name: &str,
    frame: &'a Frame<'a>,
) -> Option<Values<'a>> {
    let mut values = Vec::new();
    for bind in frame
        .module
        .root
        .binds()
        .filter(|bind| bind.mode == BindMode::Constant)
    {
        if let Some(constant) = bind.target.last_name()
            && bind.declared_type().is_some_and(|it| it.head() == name)
        {
            let meaning = reader.lookup(constant, frame);
            values.push((constant.to_owned(), reader.datum(meaning)));
        }
    }
    // Bits that are shifted into place are combined, so they are not all the values.
    let are_known = values
        .iter()
        .all(|it| matches!(it.1, Datum::Number(_) | Datum::Text(_)));
    (are_known && !values.is_empty()).then_some(values)
}

struct Types<'m, 'a> {
    reader: &'m mut Reader<'a>,
    parts: usize,
}

impl<'a> Types<'_, 'a> {
    fn term(&self, name: &str) -> Option<Term> {
        term(self.reader.file.language, Position::Definition, name)
    }

    fn null(&self) -> Values<'a> {
        let spelling = self.reader.file.language.notation().null;
        vec![(spelling.to_owned(), Datum::Null)]
    }

    /// Where types are values, a text is one only inside `Literal[...]`; elsewhere it names a type.
    fn values(
        &mut self,
        expr: &'a Expr,
        frame: &'a Frame<'a>,
        is_literal: bool,
    ) -> Option<Values<'a>> {
        self.parts += 1;
        let values = (self.parts < PARTS).then(|| self.distinct(expr, frame, is_literal));
        values.flatten()
    }

    fn distinct(
        &mut self,
        expr: &'a Expr,
        frame: &'a Frame<'a>,
        is_literal: bool,
    ) -> Option<Values<'a>> {
        let language = self.reader.file.language;
        let types_are_values = language.notation().types_are_values;
        let mut values = match &expr.kind {
            Kind::Null => self.null(),
            Kind::Bool(truth) => vec![booleans(language).swap_remove(usize::from(*truth))],
            Kind::Number(number) => vec![(number.to_string(), Datum::Number(*number))],
            Kind::Text(text) if types_are_values && !is_literal => {
                let meaning = self.reader.lookup(text, frame);
                self.named(text, meaning)?
            }
            Kind::Text(text) => vec![(format!("{text:?}"), Datum::literal(text))],
            Kind::Op(Operator::BitOr, options) => self.union(options, frame, is_literal)?,
            Kind::List(options) if types_are_values => self.union(options, frame, is_literal)?,
            Kind::Index(_) if let TypeKind::Pointer(inner) = Type(expr).kind() => {
                self.values(inner.0, frame, false)?
            }
            Kind::Index(parts) => match (self.term(parts[0].last_name()?)?, &parts[1].kind) {
                (Term::Literal, _) => self.values(&parts[1], frame, true)?,
                (Term::Union, _) => self.values(&parts[1], frame, false)?,
                (Term::Optional, _) if !types_are_values => {
                    let present = self.values(&parts[1], frame, false)?.into_iter();
                    let present =
                        present.map(|(spelling, value)| (format!("Some({spelling})"), value));
                    self.null().into_iter().chain(present).collect()
                }
                (Term::Optional, _) => {
                    [self.values(&parts[1], frame, false)?, self.null()].concat()
                }
                (Term::Annotated, Kind::List(parts)) => {
                    self.values(parts.first()?, frame, false)?
                }
                _ => return None,
            },
            _ => {
                let (name, meaning) = (expr.last_name()?, self.reader.meaning(expr, frame));
                self.named(name, meaning)?
            }
        };
        let mut seen = rustc_hash::FxHashSet::default();
        values.retain(|(spelling, _)| seen.insert(spelling.clone()));
        Some(values)
    }

    fn union(
        &mut self,
        options: &'a [Expr],
        frame: &'a Frame<'a>,
        is_literal: bool,
    ) -> Option<Values<'a>> {
        let each = options
            .iter()
            .map(|option| self.values(option, frame, is_literal));
        Some(each.collect::<Option<Vec<_>>>()?.concat())
    }

    fn named(&mut self, name: &str, meaning: V<'a>) -> Option<Values<'a>> {
        let language = self.reader.file.language;
        match meaning.form {
            _ if self.term(name) == Some(Term::Boolean) => Some(booleans(language)),
            Form::Constant {
                class: Some(class),
                name,
                ..
            } => {
                let spelling = format!("{}.{name}", class.name()?);
                Some(vec![(spelling, self.reader.datum(meaning))])
            }
            Form::Constant { bind, frame, .. } => match &bind.value {
                Some(alias) if language.notation().types_are_values => {
                    self.values(alias, frame, false)
                }
                None => self.values(bind.annotation.as_ref()?, frame, false),
                _ => None,
            },
            _ => of_enum(self.reader, meaning),
        }
    }
}
