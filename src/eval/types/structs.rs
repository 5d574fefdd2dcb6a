//! Structs whose literals may leave fields out, give them in order, or embed other structs.

use crate::eval::value::{Argument, Form, Site, V};
use crate::eval::{Evaluator, Phase};
use crate::lang::ir::{Bind, BindMode, Class, ClassKind, Space};

/// A field of a struct. Its value is the zero that it holds until it is set.
pub(in crate::eval) fn is_field(class: V, bind: &Bind) -> bool {
    bind.mode == BindMode::Field
        || struct_of(class)
            .is_some_and(|class| class.body.binds().any(|own| std::ptr::eq(own, bind)))
}

fn struct_of<'a>(class: V<'a>) -> Option<&'a Class> {
    match class.form {
        Form::Class { class, .. } if class.kind == ClassKind::Struct => Some(class),
        _ => None,
    }
}

impl<'a> Evaluator<'a> {
    /// The name of the field that a literal gives by its position.
    pub(in crate::eval) fn field_key(&self, class: Option<V<'a>>, key: V<'a>) -> V<'a> {
        let named = || {
            let field = struct_of(class?)?
                .body
                .binds()
                .nth(key.text()?.parse().ok()?)?;
            Some(self.own(Form::Text(field.target.last_name()?), key.site))
        };
        named().unwrap_or(key)
    }

    /// `type Seats map[string]bool` starts as a map does, but stays a `Seats` if that has methods.
    pub(in crate::eval) fn zero_of(
        &mut self,
        class: V<'a>,
        made: Option<V<'a>>,
        site: Site<'a>,
    ) -> V<'a> {
        if struct_of(class).is_none() {
            return made.unwrap_or_else(|| self.combined(&[class], site));
        }
        let empty = self.record(Some(class), &[], site);
        match made.or_else(|| self.omitted_field(empty, "0")) {
            Some(inner) if self.phase == Phase::Reading || self.method_names(class).is_empty() => {
                inner
            }
            Some(inner) => self.tuple_struct(class, &[Argument::positional(inner)], site),
            None => empty,
        }
    }

    /// What a field holds that the literal has left out.
    pub(in crate::eval) fn omitted_field(&mut self, record: V<'a>, name: &'a str) -> Option<V<'a>> {
        let Form::Record {
            class: Some(owner),
            entries,
        } = record.form
        else {
            return None;
        };
        let Form::Class { frame, .. } = owner.form else {
            return None;
        };
        let field = struct_of(owner)?.body.definition(Space::Values, name)?;
        let zero = self.eval(field.value.as_ref()?, frame);
        // After `order.Address.Town = "Ely"`, reading `order.Address` must give the same struct
        // again.
        if !zero.is_scalar() {
            let entry = (Some(self.own(Form::Text(name), record.site)), zero);
            let whole = self.record(Some(owner), &[entries, &[entry]].concat(), record.site);
            self.replace(record, whole);
        }
        Some(zero)
    }

    /// Whether a literal of one of the implementation's structs leaves a field empty.
    pub(in crate::eval) fn starts_empty(&self, record: V<'a>, name: &str, held: V<'a>) -> bool {
        matches!(record.form, Form::Record { class: Some(class), .. } if !class.is_own())
            && record.entry(name).is_none()
            && held.is_scalar()
    }

    /// A member of what a struct embeds, or one that the vocabulary gives an outside base.
    pub(in crate::eval) fn promoted_member(
        &mut self,
        class: V<'a>,
        object: V<'a>,
        name: &'a str,
        site: Site<'a>,
    ) -> Option<V<'a>> {
        let embedded = struct_of(class)?
            .bases
            .iter()
            .filter_map(|base| base.last_name());
        for field in embedded.filter(|field| *field != name) {
            let inner = (object.entry(field).map(|inner| self.current(inner)))
                .or_else(|| self.omitted_field(self.current(object), field));
            let found =
                inner.and_then(|it| self.within_depth(|ev| ev.known_member(it, name, site)));
            if let Some(Some(found)) = found {
                return Some(found);
            }
        }
        let outside = self.ancestors(class).into_iter();
        let outside: Vec<_> = outside
            .filter(|base| base.external_name().is_some())
            .collect();
        outside.into_iter().find_map(|base| {
            let member = self.member(base, name, site);
            Some(member)
                .filter(|it| it.external_name().is_none() || self.external_role(it).is_some())
        })
    }
}
