//! The arguments of a call as plain data, which outlives the trace that it comes from.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::base::source::Span;
use crate::eval::Reader;
use crate::eval::fold::{Datum, is_built};
use crate::eval::value::{Argument, Form, Frame, Site, V};
use crate::lang::ir::{Function, Gathers, Name, Receiver};
use crate::model::graph::locate::locate;

/// Parts of one argument; a larger one is unknown.
const MOST_PARTS: usize = 64;
const LONGEST_TEXT: usize = 4_096;

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
enum Plain {
    Unknown,
    /// Null, or left out where the language has no other way to say so.
    Null,
    Bool(bool),
    /// The bits of a float.
    Number(u64),
    Text(Name),
    List(Vec<Plain>),
    Record(Vec<(Name, Plain)>),
    /// A member of the enum that is defined there.
    Member(Box<(PathBuf, Span, Name)>),
    /// Some object, and so not null.
    Object,
}

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Inputs {
    arguments: Vec<(Option<Name>, Plain)>,
    /// There may be any further arguments.
    is_open: bool,
    /// The call is made on an object, which is not among the arguments.
    pub has_receiver: bool,
}

impl Inputs {
    pub const UNKNOWN: Inputs = Inputs {
        arguments: Vec::new(),
        is_open: true,
        has_receiver: true,
    };

    pub fn of<'a>(
        arguments: impl IntoIterator<Item = (Argument<'a>, Datum<'a>)>,
        has_receiver: bool,
    ) -> Self {
        let mut inputs = Inputs {
            arguments: Vec::new(),
            is_open: false,
            has_receiver,
        };
        for (argument, datum) in arguments {
            inputs.is_open |= argument.spread;
            // After a spread, the place of an argument is not known.
            if !inputs.is_open || argument.name.is_some() {
                inputs
                    .arguments
                    .push((argument.name.map(Name::from), Plain::of(&datum, &mut 0)));
            }
        }
        inputs
    }

    /// Forgets what varies most, a little more at each step, until nothing is left.
    pub fn blurred(mut self, step: usize) -> Self {
        for (_, value) in &mut self.arguments {
            match (&value, step) {
                (Plain::Text(_) | Plain::List(_) | Plain::Record(_) | Plain::Object, 1..)
                | (Plain::Number(_), 2..) => *value = Plain::Unknown,
                _ => {}
            }
        }
        if step > 2 { Inputs::UNKNOWN } else { self }
    }

    /// Whether the function could be the one that is called, going by its parameters.
    pub fn fit(&self, function: &Function, is_bound: bool) -> bool {
        let gathers = |wanted| function.parameters.iter().any(|it| it.gathers == wanted);
        let takes = |name: &Name| function.parameters.iter().any(|it| it.name() == Some(name));
        let given = self.arguments.len()
            + usize::from(is_bound && function.receiver == Receiver::FirstParameter);
        let needed = function
            .parameters
            .iter()
            .filter(|it| it.gathers == Gathers::One && it.default.is_none());
        (gathers(Gathers::Named)
            || self
                .arguments
                .iter()
                .filter_map(|it| it.0.as_ref())
                .all(takes))
            && (gathers(Gathers::Named)
                || gathers(Gathers::Positional)
                || given <= function.parameters.len())
            && (self.is_open || given >= needed.count())
    }

    pub fn arguments<'a>(
        &self,
        reader: &mut Reader<'a>,
        function: &'a Function,
        frame: &'a Frame<'a>,
    ) -> Vec<Argument<'a>> {
        let site = frame.site(Span::default());
        let mut arguments = Vec::new();
        for (place, (name, plain)) in self.arguments.iter().enumerate() {
            let is_omitted = *plain == Plain::Null && reader.has_loose_arguments();
            let value = match function
                .parameters
                .get(place)
                .and_then(|it| it.default.as_ref())
            {
                Some(default) if is_omitted => reader.meaning(default, frame),
                _ => plain.value(reader, site),
            };
            arguments.push(Argument::new(
                name.as_ref().map(|it| reader.keep_text(it)),
                value,
            ));
        }
        arguments.extend(self.is_open.then(|| reader.any_arguments(site)));
        arguments
    }
}

impl Plain {
    fn of(datum: &Datum, parts: &mut usize) -> Self {
        *parts += 1;
        match datum {
            _ if *parts > MOST_PARTS => Plain::Unknown,
            Datum::Null => Plain::Null,
            Datum::Bool(truth) => Plain::Bool(*truth),
            Datum::Number(number) => Plain::Number(number.to_bits()),
            Datum::Text(text) if text.len() <= LONGEST_TEXT => Plain::Text((**text).into()),
            Datum::List(items) if items.len() <= MOST_PARTS => {
                Plain::List(items.iter().map(|it| Plain::of(it, parts)).collect())
            }
            Datum::Record(entries) if entries.len() <= MOST_PARTS => {
                let entry = |(key, value): &(std::rc::Rc<str>, _)| {
                    ((**key).into(), Plain::of(value, parts))
                };
                Plain::Record(entries.iter().map(entry).collect())
            }
            Datum::Variant(member, _)
                if let Form::Constant {
                    name,
                    class: Some(class),
                    ..
                } = member.form
                    && let Form::Class { class, frame } = class.form =>
            {
                Plain::Member(Box::new((
                    frame.module.source.path.clone(),
                    class.span,
                    name.into(),
                )))
            }
            Datum::Object(object) if is_built(object) => Plain::Object,
            _ => Plain::Unknown,
        }
    }

    fn value<'a>(&self, reader: &mut Reader<'a>, site: Site<'a>) -> V<'a> {
        let form = match self {
            Plain::Unknown => return reader.any_arguments(site).value,
            Plain::Null => Form::Null,
            Plain::Bool(truth) => Form::Bool(*truth),
            Plain::Number(bits) => Form::Number(f64::from_bits(*bits)),
            Plain::Text(text) => Form::Text(reader.keep_text(text)),
            Plain::List(items) => {
                let items: Vec<_> = items.iter().map(|it| it.value(reader, site)).collect();
                Form::List(reader.keep_all(&items))
            }
            Plain::Record(entries) => {
                let entry = |(key, value): &(Name, Plain)| {
                    (
                        Some(reader.value(Form::Text(reader.keep_text(key)), site)),
                        value.value(reader, site),
                    )
                };
                let entries: Vec<_> = entries.iter().map(entry).collect();
                Form::Record {
                    class: None,
                    entries: reader.keep_all(&entries),
                }
            }
            Plain::Member(member) => {
                let (file, span, name) = &**member;
                return match locate(reader, file, *span).and_then(|it| it.class) {
                    Some(class) => reader.member_of(class, reader.keep_text(name)),
                    None => Plain::Unknown.value(reader, site),
                };
            }
            Plain::Object => Form::Instance(Plain::Unknown.value(reader, site)),
        };
        reader.value(form, site)
    }
}
