//! The defaults, copies and comparisons that a compiler derives, which no function spells out.

use crate::eval::value::{Entry, Form, Frame, Origin, Site, V};
use crate::eval::{Evaluator, ScopedType};
use crate::lang::ir::{Bind, ClassKind, Expr, Kind};
use crate::lang::vocabulary::{ClassRole, Position, Relation};

impl<'a> Evaluator<'a> {
    /// What `Type::default` gives, where no such function is written out.
    pub(in crate::eval) fn derived_default(&mut self, callee: V<'a>) -> Option<V<'a>> {
        let name = callee.name().filter(|name| self.names_the_default(name))?;
        let owner = match callee.form {
            Form::External(_) => return Some(self.zero(callee.site)),
            Form::Member { owner, .. } => owner,
            _ => return None,
        };
        let Form::Class { class, frame } = owner.form else {
            return None;
        };
        let derives_it = |each: &Expr| {
            each.any(|part| {
                part.last_name()
                    .is_some_and(|name| name.contains("Default"))
            })
        };
        class.decorators.iter().any(derives_it).then_some(())?;
        if class.kind == ClassKind::Enum {
            let is_marked = |variant: &&Bind| {
                variant
                    .decorators
                    .iter()
                    .any(|mark| mark.last_name() == Some(name))
            };
            let variant = class.body.binds().find(is_marked)?;
            return self.class_member(owner, variant.target.last_name()?, 0);
        }
        let zero = self.zero(owner.site);
        let mut entries: Vec<Entry> = vec![(None, zero)];
        for field in class.body.binds() {
            if let (Some(key), Some(default)) = (
                field.target.last_name(),
                self.declared_default(field, name, frame),
            ) {
                entries.push((Some(self.own(Form::Text(key), owner.site)), default));
            }
        }
        Some(match entries.len() {
            1 => zero,
            _ => self.record(Some(owner), &entries, owner.site),
        })
    }

    /// In `let value: Type = Default::default()`, only the declaration names the type.
    pub(in crate::eval) fn default_by_declaration(
        &mut self,
        bind: &'a Bind,
        frame: &'a Frame<'a>,
    ) -> Option<V<'a>> {
        let Kind::Call(call) = &bind.value.as_ref()?.kind else {
            return None;
        };
        match &call.callee.kind {
            Kind::Path(path)
                if let [_, name] = &path[..]
                    && self.names_the_default(name) =>
            {
                self.declared_default(bind, name, frame)
            }
            _ => None,
        }
    }

    /// A call of the default of the project's type that a field or variable is declared with.
    fn declared_default(
        &mut self,
        bind: &'a Bind,
        name: &'a str,
        frame: &'a Frame<'a>,
    ) -> Option<V<'a>> {
        // The default of an `Option<Cart>` is no `Cart`.
        let declared = bind
            .declared_type()
            .filter(|it| it.arguments().next().is_none())?;
        let site = frame.site(declared.span());
        let class = self
            .resolve_type(ScopedType::new(declared, frame))
            .filter(|it| it.is_class())?;
        let callee = self.member(class, name, site);
        Some(self.call(callee, &[], site))
    }

    /// Whether a value is written out, and the compiler wrote this method for each type in it.
    pub(in crate::eval) fn is_derived(&self, value: V<'a>, method: &str) -> bool {
        let word = self.vocabulary.word(Position::Derived, method);
        let Some(interface) = word.and_then(|word| word.alias.as_deref()) else {
            return false;
        };
        let derives = |class: V| {
            matches!(class.form, Form::Class { class, .. } if (class.decorators.iter())
                .any(|each| each.any(|part| part.last_name() == Some(interface))))
        };
        let is_opaque = &mut |part: V<'a>| match part.form {
            Form::Record {
                class: Some(class), ..
            }
            | Form::Constant {
                class: Some(class), ..
            } => {
                let class = match class.form {
                    Form::Constant {
                        class: Some(enumeration),
                        ..
                    } => enumeration,
                    _ => class,
                };
                !derives(class)
                    || matches!(part.form, Form::Constant { bind, .. } if bind.value.is_some())
            }
            Form::List(_) | Form::Variant(..) | Form::ReadBack(_) => false,
            _ => !part.is_own(),
        };
        value.origin == Origin::Named && !value.any(is_opaque)
    }

    fn names_the_default(&self, name: &str) -> bool {
        self.vocabulary.role(Position::Definition, name) == ClassRole::Zero
    }

    fn zero(&self, site: Site<'a>) -> V<'a> {
        self.make(Form::Pattern(Relation::Empty, false), Origin::Own, site)
    }
}
