//! Constructors, setters, getters and builders of the implementation that only store and return.
//!
//! They are no code under test: what the test puts in through them, it reads back as its own.
//! That holds field by field, and only until other project code has had the object in hand.

use crate::eval::types::objects::{delegation, works_on_itself};
use crate::eval::value::{Argument, Form, Origin, Site, V};
use crate::eval::{Evaluator, Invocation, Phase};
use crate::lang::ir::{self, Accessor, Expr, Function, Kind, THIS, accessor, own_field};
use crate::lang::layout::Side;
use crate::lang::vocabulary::{ClassRole, Position};

/// Attributes of an object that the test has made: its class, and that a setter has been called.
const CLASS: &str = "<class>";
const WAS_SET: &str = "<set>";
/// What its constructor has handed straight to a base from outside.
const BASE_ARGUMENTS: [&str; 2] = ["<first>", "<second>"];

impl<'a> Evaluator<'a> {
    pub fn class_of_made(&self, object: V<'a>) -> Option<V<'a>> {
        self.store.get(object.attribute(CLASS))
    }

    /// An object that setters have changed is no longer what its constructor made.
    pub(in crate::eval) fn as_it_stands(&self, object: V<'a>) -> V<'a> {
        match self.store.has(object.attribute(WAS_SET)) {
            true => self.changed(object),
            false => object,
        }
    }

    /// None if the method does more than store and return, or its object is out of sight.
    pub(in crate::eval) fn call_accessor(
        &mut self,
        method: V<'a>,
        arguments: &[Argument<'a>],
        site: Site<'a>,
    ) -> Option<V<'a>> {
        let Form::Closure {
            function,
            frame,
            receiver,
            class: Some(class),
        } = method.form
        else {
            return None;
        };
        let is_in_sight = |ev: &Self, object: V<'a>| {
            ev.class_of_made(object).is_some()
                && !ev.store.has_escaped(object)
                && ev.control.guards.is_empty()
        };
        match (accessor(function)?, receiver) {
            _ if self.vocabulary.role(Position::Definition, &function.name)
                == ClassRole::Compares =>
            {
                None
            }
            // A constant's own answer is read when it is judged.
            (Accessor::Get(_), Some(object)) if matches!(object.form, Form::Constant { .. }) => {
                None
            }
            (Accessor::Get(name), Some(object)) => {
                self.field_named(class, name)
                    .filter(|it| it.1.mode == ir::BindMode::Field)?;
                self.trace.accessors.push(method);
                Some(match self.field(object, name, site) {
                    given
                        if is_in_sight(self, object)
                            && !given.is_own()
                            && self.store.has(object.attribute(name)) =>
                    {
                        self.holding(Form::ReadBack(given), site)
                    }
                    value => value,
                })
            }
            _ if self.phase == Phase::Reading => None,
            (Accessor::Set(name, is_chained), Some(object)) if is_in_sight(self, object) => {
                self.field_named(class, name)
                    .filter(|it| it.1.mode == ir::BindMode::Field)?;
                self.store
                    .set(object.attribute(name), arguments.first()?.value);
                self.store.set(object.attribute(WAS_SET), object);
                let callee = self.method_as_member(method, object, site);
                let call = self.store_call(callee, arguments, site);
                Some(if is_chained { object } else { call })
            }
            (Accessor::Make(call), _) if receiver.is_none_or(|it| is_in_sight(self, it)) => {
                let made = self.eval(&call.callee, frame);
                are_nested(made, class).then_some(())?;
                let given = |each: &'a ir::Argument| match own_field(&each.value) {
                    Some(THIS) => receiver,
                    name => self.store.get(receiver?.attribute(name?)),
                };
                let given: Vec<_> = call.arguments.iter().map(given).collect();
                let stand_in =
                    |it: &Option<V<'a>>| Argument::positional(it.unwrap_or(self.unknown(site)));
                let constructor =
                    self.constructor_for(made, &given.iter().map(stand_in).collect::<Vec<_>>());
                let callee = receiver.map_or(method, |it| self.method_as_member(method, it, site));
                let object = self.store_call(callee, &[], site);
                self.fill(object, made, constructor, &given);
                Some(object)
            }
            _ => None,
        }
    }

    /// A getter of a base from outside, such as that of an exception's message.
    pub(in crate::eval) fn call_base_getter(
        &mut self,
        object: V<'a>,
        name: &str,
        site: Site<'a>,
    ) -> Option<V<'a>> {
        let word = self
            .vocabulary
            .word(Position::Derived, name)
            .filter(|it| it.role == ClassRole::Getter)?;
        self.store
            .get(object.attribute(BASE_ARGUMENTS[0]))?
            .text()?;
        let place = BASE_ARGUMENTS
            .into_iter()
            .find(|it| Some(*it) == word.alias.as_deref())?;
        let given = self
            .store
            .get(object.attribute(place))
            .filter(|_| !self.store.has_escaped(object))?;
        self.trace.accessors.extend(self.class_of_made(object));
        Some(match given.is_scalar() {
            true => given,
            false => self.holding(Form::ReadBack(self.changed(given)), site),
        })
    }

    /// An object of the implementation, with the fields that its constructor takes straight over.
    pub(in crate::eval) fn make_object(
        &mut self,
        class: V<'a>,
        arguments: &[Argument<'a>],
        site: Site<'a>,
    ) -> V<'a> {
        let object = self.store_call(class, arguments, site);
        let constructor = self.constructor_for(class, arguments);
        let given: Vec<_> = arguments.iter().map(|each| Some(each.value)).collect();
        self.fill(object, class, constructor, &given);
        object
    }

    /// Records a call through which nothing escapes.
    fn store_call(&mut self, callee: V<'a>, arguments: &[Argument<'a>], site: Site<'a>) -> V<'a> {
        self.tick += 1;
        let form = Form::Call {
            callee,
            arguments: self.slice(arguments),
            tick: self.tick,
            role: None,
        };
        let call = self.make(form, Origin::Project, site);
        if matches!(call.form, Form::Call { .. }) {
            self.trace.add_call(Invocation {
                only_stores: true,
                ..self.invocation(call)
            });
        }
        call
    }

    /// Whatever the constructor does not just store, it has had in hand.
    fn fill(
        &mut self,
        object: V<'a>,
        class: V<'a>,
        constructor: Option<V<'a>>,
        given: &[Option<V<'a>>],
    ) {
        self.store.set(object.attribute(CLASS), class);
        let mut stored = Vec::new();
        let is_read = constructor.and_then(|it| self.stored_by(it, given, &mut stored, 0));
        stored.retain(|_| is_read.is_some());
        // It could store one argument in the place of another.
        (self.trace.accessors).extend(constructor.filter(|_| stored.len() > 1));
        for &(name, value) in &stored {
            self.store.set(object.attribute(name), value);
        }
        for value in given.iter().flatten() {
            if !stored.iter().any(|it| std::ptr::eq(it.1, *value)) {
                self.escape(value);
            }
        }
    }

    /// Adds each field that takes a given value which the constructor uses for nothing else.
    fn stored_by(
        &mut self,
        constructor: V<'a>,
        given: &[Option<V<'a>>],
        stored: &mut Vec<(&'a str, V<'a>)>,
        depth: usize,
    ) -> Option<()> {
        let Form::Closure {
            function,
            class: Some(class),
            ..
        } = constructor.form
        else {
            return None;
        };
        let is_read = depth < 8
            && given.iter().any(Option::is_some)
            && self.side_of(constructor) == Side::Implementation;
        let Kind::Block(block) = &is_read.then_some(&function.body)?.kind else {
            return None;
        };
        (!works_on_itself(function)).then_some(())?;
        for statement in &block.statements {
            if let Some((passed, is_base)) = delegation(statement) {
                let passed: Vec<_> = passed
                    .iter()
                    .map(|it| self.passed_on(function, given, &it.value))
                    .collect();
                let stand_in = |it: &Option<V<'a>>| {
                    Argument::positional(it.unwrap_or(self.unknown(class.site)))
                };
                let arguments: Vec<_> = passed.iter().map(stand_in).collect();
                let class = self.lineage(class).nth(usize::from(is_base));
                if let Some(next) = class.and_then(|it| self.constructor_for(it, &arguments)) {
                    self.stored_by(next, &passed, stored, depth + 1);
                } else if is_base && class.is_some_and(|it| it.external_name().is_some()) {
                    stored.extend(
                        BASE_ARGUMENTS
                            .into_iter()
                            .zip(passed)
                            .filter_map(|(name, it)| Some((name, it?))),
                    );
                }
                continue;
            }
            statement.any(|part| {
                stored.retain(|it| Some(it.0) != assigned_field(part));
                false
            });
            if let (Kind::Bind(bind), Some(name)) = (&statement.kind, assigned_field(statement))
                && let Some(value) = bind
                    .value
                    .as_ref()
                    .and_then(|it| self.passed_on(function, given, it))
            {
                stored.push((name, value));
            }
        }
        Some(())
    }

    /// The given value behind a parameter or one of its fields, if this is its only use.
    fn passed_on(
        &self,
        function: &'a Function,
        given: &[Option<V<'a>>],
        expr: &'a Expr,
    ) -> Option<V<'a>> {
        let (name, field) = parameter_use(expr)?;
        let place = function
            .parameters
            .iter()
            .position(|it| it.name() == Some(name) && it.gathers == ir::Gathers::One)?;
        let mut uses = 0;
        function.body.walk(&mut |part| match parameter_use(part) {
            Some((other, part)) => {
                uses += usize::from(
                    other == name && (field.is_none() || part.is_none() || part == field),
                );
                false
            }
            None => true,
        });
        let value = (*given.get(place)?).filter(|_| uses == 1)?;
        match field {
            None => Some(value),
            Some(field) => self
                .store
                .get(value.attribute(field))
                .filter(|_| !self.store.has_escaped(value)),
        }
    }
}

/// `name` or `name.field`.
fn parameter_use(expr: &Expr) -> Option<(&str, Option<&str>)> {
    match &expr.kind {
        Kind::Name(name) => Some((name, None)),
        Kind::Member(member) if let Kind::Name(name) = &member.0.kind => {
            Some((name, Some(&member.1)))
        }
        _ => None,
    }
}

fn assigned_field(statement: &Expr) -> Option<&str> {
    match &statement.kind {
        Kind::Bind(bind) if bind.mode == ir::BindMode::Assign => own_field(&bind.target),
        _ => None,
    }
}

/// Whether one of two classes is declared in the other, as a builder is.
fn are_nested(one: V, other: V) -> bool {
    let holds = |outer: V, inner: V| match inner.form {
        Form::Class { frame, .. } => frame
            .class_body()
            .is_some_and(|it| it.identity() == outer.identity()),
        _ => false,
    };
    holds(one, other) || holds(other, one)
}
