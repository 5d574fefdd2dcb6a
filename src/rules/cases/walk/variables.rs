//! The variables of a walk.

use super::{Invoked, Walk};
use crate::base::ids::LanguageId;
use crate::lang::ir::{Expr, Gathers, Kind, OWN_CLASS, Operator, Receiver, THIS};
use crate::rules::cases::datum::{self, Datum};
use crate::rules::cases::outline::names_in_pattern;

impl<'a> Walk<'_, 'a> {
    pub(super) fn bind_parameters(&mut self) {
        let Invoked {
            function,
            class,
            receiver,
            arguments,
            ..
        } = self.call;
        let mut parameters = function.parameters.iter();
        self.scopes[0].extend(class.map(|class| (OWN_CLASS, Datum::Object(class))));
        let object =
            receiver
                .flatten()
                .map_or(Datum::Unknown, |it| match datum::read(self.reader, it) {
                    Datum::Unknown => Datum::Object(it),
                    known => known,
                });
        match (function.receiver, receiver) {
            (Receiver::FirstParameter, Some(_)) => {
                parameters
                    .next()
                    .into_iter()
                    .for_each(|it| self.bind(&it.pattern, object.clone()));
            }
            _ => drop(self.scopes[0].insert(THIS, object)),
        }
        let is_open = arguments.iter().any(|it| it.spread);
        let positional = arguments.iter().filter(|it| it.name.is_none());
        let mut in_order = positional.take_while(|it| !it.spread);
        for parameter in parameters {
            let by_name = || {
                arguments
                    .iter()
                    .find(|it| it.name.is_some() && it.name == parameter.name())
            };
            let given = match parameter.gathers {
                Gathers::One => by_name().or_else(|| in_order.next()),
                Gathers::Positional if !is_open => {
                    let rest = in_order
                        .by_ref()
                        .map(|it| datum::read(self.reader, it.value));
                    let rest = Datum::List(rest.collect());
                    self.bind(&parameter.pattern, rest);
                    continue;
                }
                _ => None,
            };
            let is_javascript = self.language == LanguageId::Typescript;
            let value = match (
                given.filter(|it| !is_javascript || it.value.site.text() != "undefined"),
                &parameter.default,
            ) {
                (Some(argument), _) => datum::read(self.reader, argument.value),
                (None, _) if is_open => Datum::Unknown,
                (None, Some(default)) => self.value(default),
                (None, None) if is_javascript => Datum::Null,
                (None, None) => Datum::Unknown,
            };
            self.bind(&parameter.pattern, value);
        }
    }

    pub(super) fn bind(&mut self, pattern: &'a Expr, value: Datum<'a>) {
        match (&pattern.kind, &value) {
            (Kind::Name(name), _) => {
                self.scopes
                    .last_mut()
                    .into_iter()
                    .for_each(|scope| drop(scope.insert(name, value.clone())));
            }
            (Kind::Op(Operator::Coalesce, parts), _) if parts.len() == 2 => {
                let value = if matches!(value, Datum::Null) {
                    self.value(&parts[1])
                } else {
                    value
                };
                self.bind(&parts[0], value);
            }
            (Kind::Record(record), Datum::Record(_)) => {
                for (key, piece) in &record.entries {
                    let part = match key.as_ref().map(|key| &key.kind) {
                        Some(Kind::Text(name)) => value.entry(name).cloned().unwrap_or(Datum::Null),
                        _ => Datum::Unknown,
                    };
                    self.bind(piece, part);
                }
            }
            (Kind::Member(_) | Kind::Index(_), _) => self.forget(pattern),
            _ => names_in_pattern(pattern, &mut |name| {
                self.scopes
                    .last_mut()
                    .into_iter()
                    .for_each(|scope| drop(scope.insert(name, Datum::Unknown)));
            }),
        }
    }

    pub(super) fn assign(&mut self, name: &'a str, value: Datum<'a>) {
        let holder = self
            .scopes
            .iter()
            .rposition(|scope| scope.contains_key(name));
        self.scopes[holder.unwrap_or(0)].insert(name, value);
    }

    pub(super) fn forget(&mut self, target: &'a Expr) {
        names_in_pattern(target, &mut |name| self.assign(name, Datum::Unknown));
    }

    /// Forgets every variable that a stretch of code may assign or change.
    pub(super) fn forget_within(&mut self, code: &'a Expr) {
        let outline = self.outline;
        let inside = outline
            .assigned
            .iter()
            .filter(|(_, from)| *from <= code.span.end);
        for &(name, _) in inside {
            if code.any(|part| matches!(&part.kind, Kind::Name(own) if own == name)) {
                self.assign(name, Datum::Unknown);
            }
        }
    }
}
