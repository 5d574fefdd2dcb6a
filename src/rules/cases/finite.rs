//! The values of a finite type: a boolean, an enum or a union of literals.

use crate::base::ids::LanguageId;
use crate::eval::Reader;
use crate::eval::fold::Datum;
use crate::eval::value::{Form, Frame, V};
use crate::lang::ir::{ClassKind, Expr, Kind, Operator};
use crate::lang::vocabulary::Position;
use crate::lang::vocabulary::terms::{Term, term};

/// Parts of one type, since aliases may name one another in a ring.
const PARTS: usize = 256;

/// Each value with its spelling.
pub type Values<'a> = Vec<(String, Datum<'a>)>;

pub fn booleans<'a>(language: LanguageId) -> Values<'a> {
    let [no, yes] = if language == LanguageId::Python {
        ["False", "True"]
    } else {
        ["false", "true"]
    };
    vec![
        (no.to_owned(), Datum::Bool(false)),
        (yes.to_owned(), Datum::Bool(true)),
    ]
}

pub fn of_annotation<'a>(
    reader: &mut Reader<'a>,
    text: &str,
    frame: &'a Frame<'a>,
) -> Option<Values<'a>> {
    Types { reader, parts: 0 }.annotation(text, frame)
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
    let Form::Class { class, .. } = value.form else {
        return None;
    };
    (class.kind == ClassKind::Enum).then_some(())?;
    let mut values = Vec::new();
    for bind in class.body.binds().filter(|bind| bind.function().is_none()) {
        let name = bind.target.last_name()?;
        match (bind.annotation, reader.file.language) {
            (Some(_), LanguageId::Rust) => return None,
            (Some(_), _) if bind.value.is_none() => {}
            (_, LanguageId::Python) if name.starts_with('_') => {}
            _ => {
                let member = reader.member_of(value, name);
                let spelling = format!("{}{}{name}", class.name, reader.semantics.separator);
                values.push((spelling, reader.datum(member)));
            }
        }
    }
    Some(values).filter(|values| !values.is_empty())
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
        let is_javascript = self.reader.file.language == LanguageId::Typescript;
        vec![(
            if is_javascript { "null" } else { "None" }.to_owned(),
            Datum::Null,
        )]
    }

    fn annotation(&mut self, text: &str, frame: &'a Frame<'a>) -> Option<Values<'a>> {
        let text = text.trim_start_matches(|it: char| it.is_whitespace() || ":|&".contains(it));
        if let Some((wrapper, inner)) = text.strip_suffix('>').and_then(|it| it.split_once('<')) {
            (self.term(wrapper) == Some(Term::Optional)).then_some(())?;
            let present = self.annotation(inner, frame)?.into_iter();
            let present = present.map(|(spelling, value)| (format!("Some({spelling})"), value));
            return Some(self.null().into_iter().chain(present).collect());
        }
        let expr = self.reader.parse_type(text, frame)?;
        self.values(expr, frame, false)
    }

    /// In Python, a text is a value only inside `Literal[...]`; elsewhere it names a type.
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
        let mut values = match &expr.kind {
            Kind::Null => self.null(),
            Kind::Bool(truth) => vec![booleans(language).swap_remove(usize::from(*truth))],
            Kind::Number(number) => vec![(number.to_string(), Datum::Number(*number))],
            Kind::Text(text) if language == LanguageId::Python && !is_literal => {
                self.annotation(text, frame)?
            }
            Kind::Text(text) => vec![(format!("{text:?}"), Datum::literal(text))],
            Kind::Op(Operator::BitOr, options) => self.union(options, frame, is_literal)?,
            Kind::List(options) if language == LanguageId::Python => {
                self.union(options, frame, is_literal)?
            }
            Kind::Index(parts) => match (self.term(parts[0].last_name()?)?, &parts[1].kind) {
                (Term::Literal, _) => self.values(&parts[1], frame, true)?,
                (Term::Union, _) => self.values(&parts[1], frame, false)?,
                (Term::Optional, _) => {
                    [self.values(&parts[1], frame, false)?, self.null()].concat()
                }
                (Term::Annotated, Kind::List(parts)) => {
                    self.values(parts.first()?, frame, false)?
                }
                _ => return None,
            },
            _ if self.term(expr.last_name()?) == Some(Term::Boolean) => booleans(language),
            _ => self.named(expr, frame)?,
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

    fn named(&mut self, expr: &'a Expr, frame: &'a Frame<'a>) -> Option<Values<'a>> {
        let meaning = self.reader.meaning(expr, frame);
        match meaning.form {
            Form::Constant {
                class: Some(class),
                name,
                ..
            } => {
                let spelling = format!("{}.{name}", class.name()?);
                Some(vec![(spelling, self.reader.datum(meaning))])
            }
            Form::Constant { bind, frame, .. } => match (&bind.value, self.reader.file.language) {
                (Some(alias), LanguageId::Python) => self.values(alias, frame, false),
                (None, _) => self.annotation(frame.site(bind.annotation?).text(), frame),
                _ => None,
            },
            _ => of_enum(self.reader, meaning),
        }
    }
}
