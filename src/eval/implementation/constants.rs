//! Reads what a constant, default or field of the implementation holds.

use crate::base::limits;
use crate::eval::Evaluator;
use crate::eval::value::{Argument, Form, Frame, Origin, V, address};
use crate::lang::ir::{
    Bind, BindMode, ClassKind, Expr, Function, Kind, Operator, THIS, has_effects, is_straight,
};
use crate::lang::vocabulary::{ClassRole, LibraryRole, Position, Relation, Role};

/// A constant that takes more to evaluate is worth keeping.
const LARGE_STEPS: u32 = 100;

impl<'a> Evaluator<'a> {
    /// What a constant, default or field holds when no branch lies in between; otherwise the
    /// value itself.
    pub(in crate::eval) fn held(&mut self, value: V<'a>) -> V<'a> {
        if self.budget.constant_depth >= limits::HELPER_DEPTH {
            return value;
        }
        self.budget.constant_depth += 1;
        let settled = self.reading(|ev| ev.held_form(value)).flatten();
        self.budget.constant_depth -= 1;
        settled.unwrap_or(value)
    }

    fn held_form(&mut self, value: V<'a>) -> Option<V<'a>> {
        if let Some(derived) = self.derived_for_enum(value) {
            return Some(derived);
        }
        let next = match value.form {
            Form::Call { callee, .. } if self.may_be_overridden(callee) => return None,
            Form::Constant {
                bind,
                frame,
                name,
                class,
            } => {
                let scope = class.map_or(frame, |class| self.class_scope(class, frame));
                let is_state = class.is_none()
                    && bind.mode != BindMode::Constant
                    && frame.module.reassigns(name);
                let is_fixed = !is_state
                    && scope
                        .namespace
                        .is_none_or(|namespace| !namespace.is_rebound(name))
                    && matches!(bind.target.kind, Kind::Name(_));
                let held = self.constant(bind.value.as_ref().filter(|_| is_fixed)?, scope);
                // A variable such as `registry = []` is there to be filled.
                let is_empty =
                    matches!(held.form, Form::List([]) | Form::Record { entries: [], .. });
                Some(held).filter(|_| !is_empty || class.is_some() || bind.is_constant)?
            }
            // No call changes a number that its file never assigns to, unless other files share it.
            Form::Changed(inner)
                if let Form::Constant { bind, class, .. } = inner.form
                    && (bind.is_constant
                        || class.is_none() && !self.semantics.has_package_scope) =>
            {
                return Some(self.held(inner)).filter(|constant| constant.is_scalar());
            }
            Form::Op(Operator::Unwrap, [inner]) => match self.held(inner) {
                success if matches!(success.form, Form::Variant(..)) => {
                    self.inside(success, value.site)
                }
                _ => return None,
            },
            Form::Op(Operator::Cast, &[inner]) | Form::ReadBack(inner) => inner,
            Form::Member { owner, name, .. } => self.field_of(owner, name)?,
            Form::Index { owner, key, .. } => {
                let (owner, key) = (self.held(owner), self.held_key(key));
                match (owner.form, key.text()) {
                    (Form::Record { .. }, Some(name)) => self.entry_of(owner, name)?,
                    (Form::List(_), None) => Some(self.index(owner, key, value.site))
                        .filter(|item| !matches!(item.form, Form::Index { .. }))?,
                    _ => return None,
                }
            }
            Form::Call {
                callee, arguments, ..
            } if matches!(callee.form, Form::Class { .. }) => self.built(callee, arguments)?,
            Form::Call { callee, .. } if let Some(operand) = value.converted() => {
                let inner = self.held(operand);
                match inner.form {
                    Form::Text(_) | Form::List(_) => inner,
                    Form::Instance(class)
                        if self.function_of(callee).is_none() && self.dumps_fields(callee) =>
                    {
                        return self.fields_of(inner, class);
                    }
                    _ => return None,
                }
            }
            Form::Call {
                callee,
                arguments: [],
                ..
            } if let Some(default) = self.derived_default(callee) => default,
            // `Duration::from_secs(30).as_secs()`
            Form::Call {
                callee,
                arguments: [],
                role: Some(Role::Library(LibraryRole::Pure)),
                ..
            } if let Form::Member { owner, name } = callee.form
                && let Some(unit) = name.strip_prefix("as_") =>
            {
                match self.held(owner) {
                    made if let Form::Call {
                        arguments: [amount],
                        ..
                    } = made.form
                        && made.name()?.strip_prefix("from_") == Some(unit) =>
                    {
                        amount.value
                    }
                    _ => return None,
                }
            }
            // With arguments, only a struct's constructor function is seen through.
            Form::Call {
                callee, arguments, ..
            } if arguments.is_empty() || self.semantics.builds_by_functions => {
                let Form::Closure {
                    function, receiver, ..
                } = self.function_of(callee)?.form
                else {
                    return None;
                };
                // `names[status]` is a choice.
                let chooses = |it: &Expr| matches!(&it.kind, Kind::Index(parts) if !matches!(parts[1].kind, Kind::Text(_) | Kind::Number(_)));
                (!function.body.any(chooses)).then_some(())?;
                // Only a function that builds its object or reads one value back is seen through.
                let (result, _) = self.unfold(
                    Some(value)
                        .filter(|_| is_straight(&function.body) && !has_effects(function))?,
                )?;
                let is_built = matches!(
                    self.inside(result, value.site).form,
                    Form::Record { class: Some(_), .. }
                );
                Some(result).filter(|_| {
                    if is_built {
                        receiver.is_none()
                    } else {
                        arguments.is_empty()
                    }
                })?
            }
            _ => return None,
        };
        Some(self.held(next))
    }

    /// A table that every test looks into is evaluated once, unless a test's state has a part in it.
    fn constant(&mut self, expr: &'a Expr, scope: &'a Frame<'a>) -> V<'a> {
        let is_untouched = |ev: &Self| {
            ev.store.is_untouched() && ev.trace.calls.is_empty() && !ev.budget.is_exhausted()
        };
        let (was_untouched, steps) = (is_untouched(self), self.budget.steps);
        if was_untouched && let Some(known) = self.names.constants.get(&address(expr)) {
            return known;
        }
        let value = self.eval(expr, scope);
        if was_untouched && is_untouched(self) && self.budget.steps > steps + LARGE_STEPS {
            self.names.constants.insert(address(expr), value);
        }
        value
    }

    /// `item.model_dump()` or `asdict(item)`.
    fn dumps_fields(&self, callee: V<'a>) -> bool {
        let word = callee
            .name()
            .and_then(|it| self.vocabulary.word(Position::Derived, it));
        word.is_some_and(|it| it.role == LibraryRole::Convert && it.alias.is_none())
    }

    /// The declared fields that an object was given.
    fn fields_of(&mut self, object: V<'a>, class: V<'a>) -> Option<V<'a>> {
        let mut entries = Vec::new();
        for ancestor in self.ancestors(class) {
            if let Form::Class { class, .. } = ancestor.form {
                // A serialiser of its own, or an alias, changes what comes out.
                let is_bare = |it: &Bind| {
                    it.value
                        .as_ref()
                        .is_none_or(|it| !matches!(it.kind, Kind::Function(_) | Kind::Call(_)))
                };
                class.body.binds().all(is_bare).then_some(())?;
                for name in class.body.binds().filter_map(|it| it.target.last_name()) {
                    let key = Some(self.own(Form::Text(name), object.site));
                    entries.extend(self.store.get(object.attribute(name)).map(|it| (key, it)));
                }
            }
        }
        Some(self.record(None, &entries, object.site))
    }

    fn held_key(&mut self, key: V<'a>) -> V<'a> {
        Some(self.held(key))
            .filter(|settled| settled.is_scalar())
            .unwrap_or(key)
    }

    fn field_of(&mut self, owner: V<'a>, name: &'a str) -> Option<V<'a>> {
        if let Form::Constant {
            class: Some(class), ..
        } = owner.form
            && matches!(class.form, Form::Class { class, .. } if class.kind == ClassKind::Enum && class.variants().next().is_none())
        {
            return (name == "value").then_some(owner);
        }
        // No constructor is expected to change a constant of its class.
        if !matches!(owner.form, Form::Changed(_))
            && let Some(class) = self.class_of(owner)
            && !matches!(class.form, Form::Class { class, .. } if class.kind == ClassKind::Struct)
            && let Some((_, field)) = self.field_named(class, name)
            && field.is_constant
            && field.mode != BindMode::Field
        {
            return self
                .class_member(class, name, 0)
                .filter(|member| matches!(member.form, Form::Constant { .. }));
        }
        let object = self.held(owner);
        match object.form {
            Form::Pattern(Relation::Empty, false) => Some(object),
            Form::Record { .. } => self.entry_of(object, name),
            Form::Instance(class) => self.store.get(object.attribute(name)).or_else(|| {
                self.class_member(class, name, 0)
                    .filter(|member| matches!(member.form, Form::Constant { .. }))
            }),
            _ => None,
        }
    }

    fn entry_of(&mut self, record: V<'a>, name: &'a str) -> Option<V<'a>> {
        let Form::Record { entries, .. } = record.form else {
            return None;
        };
        for &(key, value) in entries.iter().rev() {
            match key.map(|key| self.held_key(key)) {
                Some(key) if key.text() == Some(name) => return Some(value),
                Some(key) if key.is_scalar() => {}
                Some(_) => return None,
                None => return self.field_of(value, name),
            }
        }
        self.omitted_field(record, name)
    }

    /// An object as its constructor leaves it, with each field that is set on every path.
    fn built(&mut self, class: V<'a>, arguments: &'a [Argument<'a>]) -> Option<V<'a>> {
        if self.semantics.classes_declare_fields {
            return self.built_by_declaration(class, arguments);
        }
        let object = self.make(Form::Instance(class), Origin::Own, class.site);
        let ancestors = self.ancestors(class);
        let (mut fields, mut is_plain): (Vec<&'a Bind>, bool) = (Vec::new(), true);
        for ancestor in ancestors.iter().rev() {
            match ancestor.form {
                Form::Class { class, .. } => {
                    let runs_code = |function: &Function| {
                        self.vocabulary.role(Position::Definition, &function.name)
                            == ClassRole::Initialiser
                            || self.has_decorator(function, ClassRole::Initialiser)
                    };
                    is_plain &= !class.body.binds().filter_map(Bind::function).any(runs_code);
                    is_plain &= class
                        .decorators
                        .iter()
                        .all(|each| self.decorator_role(each).is_some());
                    fields.extend(class.body.binds().filter(|bind| bind.annotation.is_some()));
                }
                _ => {
                    is_plain &= ancestor.name().is_some_and(|name| {
                        self.vocabulary.role(Position::Decorator, name) == ClassRole::Data
                    })
                }
            }
        }
        is_plain.then_some(())?;
        if let Some(constructor) = self.method_with_role(class, ClassRole::Constructor) {
            let Form::Closure { function, .. } = constructor.form else {
                return None;
            };
            self.enter(self.bound_to(constructor, object), arguments, class.site);
            return Some(object).filter(|_| !hands_itself_on(function));
        }
        let mut in_order = fields.iter().filter_map(|bind| bind.target.last_name());
        for argument in arguments {
            let name = argument
                .name
                .or_else(|| in_order.next())
                .filter(|_| !argument.spread)?;
            // A field with a converting type does more than keep what it is given.
            let declared = fields
                .iter()
                .rfind(|bind| bind.target.last_name() == Some(name))?;
            let is_built = |it: V| matches!(it.peeled().form, Form::Call { callee, .. } if matches!(callee.form, Form::Class { .. }));
            let holds_objects = match argument.value.form {
                Form::List(items) => items
                    .iter()
                    .any(|item| !item.is_scalar() && !is_built(item)),
                Form::Record { entries, .. } => !entries.iter().all(|it| is_built(it.1)),
                _ => false,
            };
            let is_converted =
                holds_objects && declared.annotation.is_some() && ancestors.len() > 1;
            let value = if is_converted {
                self.unknown(class.site)
            } else {
                argument.value
            };
            self.store.set(object.attribute(name), value);
        }
        Some(object)
    }
}

/// Whether a constructor calls one of its own methods, which may set any field.
fn hands_itself_on(constructor: &Function) -> bool {
    let is_itself =
        |expr: &Expr| matches!(&expr.kind, Kind::Name(name) if name == "self" || name == THIS);
    constructor.body.any(|part| match &part.kind {
        Kind::Discard(call) if let Kind::Call(call) = &call.kind => {
            matches!(&call.callee.kind, Kind::Member(member) if is_itself(&member.0))
                || call.arguments.iter().any(|each| is_itself(&each.value))
        }
        _ => false,
    })
}
