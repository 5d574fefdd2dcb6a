//! Takes values apart by patterns.

use crate::eval::Evaluator;
use crate::eval::store::Key;
use crate::eval::value::{Form, Frame, Site, V, address};
use crate::lang::ir::{Expr, Kind, Nuance, Operator};
use crate::lang::vocabulary::{LibraryRole, Position, Relation};

impl<'a> Evaluator<'a> {
    /// Visits each direct part of a pattern with the part of the value that it takes.
    pub(in crate::eval) fn for_each_piece(
        &mut self,
        pattern: &'a Expr,
        value: V<'a>,
        frame: &'a Frame<'a>,
        visit: &mut dyn FnMut(&mut Self, &'a Expr, V<'a>),
    ) {
        let site = frame.site(pattern.span);
        match &pattern.kind {
            Kind::List(items) => {
                let mut is_exact = true;
                for (place, item) in items.iter().enumerate() {
                    is_exact &= !matches!(item.kind, Kind::Spread(_));
                    let part = match is_exact {
                        true => self.index(value, self.own(Form::Number(place as f64), site), site),
                        false => self.item_of(value, site),
                    };
                    visit(self, item, part);
                }
            }
            Kind::Record(record) => {
                for (key, piece) in &record.entries {
                    let part = match key.as_ref().map(|key| &key.kind) {
                        Some(Kind::Text(name)) => self.field_or_null(value, name, site),
                        _ => self.combined(&[value], site),
                    };
                    visit(self, piece, part);
                }
            }
            Kind::Call(call) => {
                for (place, argument) in call.arguments.iter().enumerate() {
                    let part = self.member(value, self.keep_text(&place.to_string()), site);
                    visit(self, &argument.value, part);
                }
            }
            Kind::Op(Operator::Coalesce, pieces) => {
                let [piece, default] = &pieces[..] else {
                    return;
                };
                let part = if matches!(value.form, Form::Null) {
                    self.eval(default, frame)
                } else {
                    value
                };
                visit(self, piece, part);
            }
            Kind::Spread(piece) => visit(self, piece, value),
            _ => {}
        }
    }

    fn field_or_null(&mut self, value: V<'a>, name: &'a str, site: Site<'a>) -> V<'a> {
        match value.form {
            Form::Record {
                class: None,
                entries,
            } if entries.iter().all(|(key, _)| {
                key.and_then(|key| key.text())
                    .is_some_and(|key| key != name)
            }) =>
            {
                self.own(Form::Null, site)
            }
            _ => self.member(value, name, site),
        }
    }

    /// The part of a value that a pattern gives to one name. The other names are not resolved,
    /// so that `const { a, b } = require(...)` loads only what is used.
    pub(in crate::eval) fn destructure_one(
        &mut self,
        pattern: &'a Expr,
        value: V<'a>,
        name: &str,
        frame: &'a Frame<'a>,
    ) -> V<'a> {
        let site = frame.site(pattern.span);
        let mentions = |piece: &'a Expr| {
            piece.any(|part| matches!(&part.kind, Kind::Name(own) if own == name))
        };
        if let Kind::Record(record) = &pattern.kind
            && let Some((
                Some(Expr {
                    kind: Kind::Text(key),
                    ..
                }),
                piece,
            )) = record.entries.iter().find(|(_, piece)| mentions(piece))
        {
            let part = self.member(value, key, site);
            return self.destructure_one(piece, part, name, frame);
        }
        let mut found = value;
        self.for_each_piece(pattern, value, frame, &mut |ev, piece, part| {
            if mentions(piece) {
                found = ev.destructure_one(piece, part, name, frame);
            }
        });
        found
    }

    /// Binds a pattern that may not fit, and gives the claim that it does; none if it always fits.
    pub(in crate::eval) fn fit(
        &mut self,
        pattern: &'a Expr,
        value: V<'a>,
        frame: &'a Frame<'a>,
    ) -> Option<V<'a>> {
        let site = frame.site(pattern.span);
        let mut claims = Vec::new();
        let variant = match &pattern.kind {
            Kind::Nothing | Kind::Spread(_) => return None,
            Kind::Name(name) if !frame.module.language.spells_a_type(name) => {
                self.store.set(Key::Variable(address(frame), name), value);
                return None;
            }
            Kind::Op(operator @ (Operator::Or | Operator::And), pieces) => {
                let claims: Vec<_> = pieces
                    .iter()
                    .filter_map(|piece| self.fit(piece, value, frame))
                    .collect();
                let always =
                    claims.is_empty() || *operator == Operator::Or && claims.len() < pieces.len();
                return (!always).then(|| self.op(*operator, &claims, site));
            }
            Kind::Call(call) => Some(self.eval(&call.callee, frame)),
            Kind::Record(record) => record.class.as_ref().map(|class| self.eval(class, frame)),
            Kind::List(_) => None,
            _ => {
                let expected = self.eval(pattern, frame);
                let relation = if expected.is_scalar() {
                    Relation::Equal
                } else {
                    Relation::Variant
                };
                return Some(self.claim(relation, &[value, expected], false, site));
            }
        };
        if let (Some(relation), Kind::Call(call)) = (
            variant.and_then(|variant| self.wrapper_relation(variant)),
            &pattern.kind,
        ) {
            claims.push(self.claim(relation, &[value], false, site));
            let inside = if relation == Relation::Err {
                self.failure_of(value, site)
            } else {
                self.inside(value, site)
            };
            claims.extend(
                call.arguments
                    .first()
                    .and_then(|piece| self.fit(&piece.value, inside, frame)),
            );
        } else {
            let variant = variant.filter(|variant| !matches!(variant.form, Form::Class { .. }));
            claims.extend(
                variant
                    .map(|variant| self.claim(Relation::Variant, &[value, variant], false, site)),
            );
            if matches!(&pattern.kind, Kind::List(_)) && pattern.nuance != Nuance::Tuple {
                claims.push(self.claim(Relation::Other, &[value], false, site));
            }
            self.for_each_piece(pattern, value, frame, &mut |ev, piece, part| {
                claims.extend(ev.fit(piece, part, frame))
            });
        }
        match claims[..] {
            [] => None,
            [only] => Some(only),
            _ => Some(self.op(Operator::And, &claims, site)),
        }
    }

    fn wrapper_relation(&self, variant: V<'a>) -> Option<Relation> {
        let Form::External(name) = variant.form else {
            return None;
        };
        self.vocabulary
            .word(Position::Function, name)
            .filter(|word| word.role == LibraryRole::Variant)?
            .relation
    }
}
