//! What the calls in a summary lead to.

use super::Callee;
use super::flow::{Flow, Scope, Value};
use super::summary::{Home, Term};
use crate::eval::value::{Argument, Form, V};
use crate::lang::ir::{Bind, ClassKind, Gathers, Name, Receiver};
use crate::lang::layout::Side;
use crate::lang::vocabulary::terms::{self, term};
use crate::lang::vocabulary::{LibraryRole, Position, Role, Word};

/// Calls within one another, and calls in all, that one flow enters.
const DEPTH: usize = 3;
const CALLS: usize = 64;

#[derive(Clone, Copy)]
pub(super) enum Target<'a> {
    /// By the place of its scope.
    Project(usize),
    /// A class that only declares these fields.
    Record(&'a [&'a str]),
    Library(&'static Word),
    Unknown,
}

impl<'a> Scope<'a> {
    pub fn new(callee: Callee<'a>, has_object: bool, is_constructor: bool) -> Self {
        let (function, summary) = (callee.function, callee.summary());
        let receiver = match function.receiver {
            Receiver::FirstParameter => 0,
            _ => function.parameters.len(),
        };
        Scope {
            callee,
            summary,
            arguments: vec![None; summary.parameters.len()],
            receiver: has_object.then_some(receiver),
            is_constructor,
            depth: 0,
            call: None,
        }
    }

    /// The parameter that each argument of a call goes to.
    pub fn places(&self, names: impl Iterator<Item = Option<&'a str>>) -> Vec<Option<usize>> {
        let parameters = &self.callee.function.parameters;
        let is_single = |&at: &usize| parameters[at].gathers == Gathers::One;
        let others = (0..parameters.len()).filter(|&at| Some(at) != self.receiver);
        let mut in_order = others.take_while(is_single).fuse();
        let place = |name: Option<&str>| match name {
            Some(_) => parameters.iter().position(|it| it.name() == name),
            None => in_order.next(),
        };
        names.map(place).collect()
    }
}

impl<'r, 'a> Flow<'r, 'a> {
    /// The function that a test calls. None if its body may not be what runs.
    pub fn of_call(reader: &'r mut crate::eval::Reader<'a>, call: V<'a>) -> Option<Self> {
        let Form::Call {
            callee, arguments, ..
        } = call.peeled().form
        else {
            return None;
        };
        let is_constructor = matches!(callee.form, Form::Class { .. });
        let function = match is_constructor {
            true if reader.allocates_itself(callee) => return None,
            true => (reader.constructor_for(callee, arguments))
                .or_else(|| reader.constructor_of(callee))?,
            false => reader.function_of(callee)?,
        };
        let object = function.receiver().or(is_constructor.then_some(call));
        let mut found = Callee::of(reader, function)?;
        let has_object = object.is_some() || reader.takes_class(found.function);
        found.class = object.and_then(|it| reader.class_of(it)).or(found.class);
        let mut flow = Flow::new(reader, found);
        flow.scopes[0] = Scope::new(found, has_object, is_constructor);
        let mut given = object.into_iter().chain([call]);
        flow.has_doubles = given.any(|it| it.any(&mut |part| matches!(part.form, Form::Mock(_))));
        (flow.is_followed(found) && !object.is_some_and(|it| flow.may_be_overridden(it)))
            .then_some(flow)
    }

    /// Whether an object may be of a subclass of the type with which it is declared.
    fn may_be_overridden(&mut self, object: V<'a>) -> bool {
        let Some(Form::Class { class, .. }) = self.callee().class.map(|it| it.form) else {
            return false;
        };
        // A method that ignores its arguments is there to be overridden.
        let is_hook = self.ignores_its_arguments();
        let is_exact = match object.peeled().form {
            Form::Constant { .. } => !is_hook || !self.reader.semantics.has_class_scope,
            Form::Call { callee, .. } => matches!(callee.form, Form::Class { .. }),
            form => matches!(form, Form::Instance(_) | Form::Record { .. }),
        };
        let mut methods = class.body.binds().filter_map(Bind::function);
        let is_base = methods.any(|it| it.is_abstract() || it.is_stub() && !it.is_derived());
        !is_exact
            && class.kind != ClassKind::Struct
            && (is_base || is_hook || !self.reader.semantics.is_statically_typed)
    }

    /// The parameter that each argument of a test's call goes to.
    pub fn places(&self, arguments: &[Argument<'a>]) -> Vec<Option<usize>> {
        let known = arguments.iter().take_while(|it| !it.spread);
        self.scopes[0].places(known.map(|it| it.name))
    }

    /// The parameter that holds the function's object.
    pub fn receiver(&self) -> Option<usize> {
        self.scopes[0].receiver
    }

    fn is_followed(
        &self,
        Callee {
            function, frame, ..
        }: Callee<'a>,
    ) -> bool {
        let is_unknown = |decorator: &crate::lang::ir::Expr| {
            let name = decorator.as_decorator().0.last_name().unwrap_or_default();
            self.reader
                .vocabulary
                .word(Position::Decorator, name)
                .is_none()
        };
        let is_wrapped =
            self.reader.semantics.definitions_run && function.decorators.iter().any(is_unknown);
        frame.side == Side::Implementation
            && !(is_wrapped || function.test_only || function.is_abstract() || function.is_stub())
            && !frame
                .module
                .errors
                .iter()
                .any(|it| function.span.contains(*it))
    }

    /// The object on which a call is a method, unless that is a module or class.
    pub(super) fn object_of(&mut self, call: Value) -> Option<Value> {
        let callee = self.operand(call, 0);
        let Term::Field(_) = self.term(callee) else {
            return None;
        };
        let owner = self.operand(callee, 0);
        let meaning = self.meaning(owner).map(|it| it.form);
        let is_static = matches!(
            meaning,
            Some(Form::Namespace(_) | Form::Class { .. } | Form::External(_))
        );
        (!is_static).then_some(owner)
    }

    /// The object of a call, and then its arguments.
    pub fn given_to(&mut self, call: Value) -> Vec<Value> {
        let object = self.object_of(call).into_iter();
        object.chain(self.each_operand(call).skip(1)).collect()
    }

    /// What a call of a library does.
    pub fn role(&mut self, call: Value) -> Option<Role> {
        match matches!(self.term(call), Term::Call(_)).then(|| self.target(call))? {
            Target::Library(word) => Some(word.role),
            _ => None,
        }
    }

    /// The last name of what a call names, or of the method that changes a collection.
    pub fn called(&self, call: Value) -> Option<&'a str> {
        match self.term(call) {
            Term::Changed(name) => Some(name),
            Term::Call(_) => match self.term(self.operand(call, 0)) {
                Term::Field(name) => Some(name),
                Term::Global(names) => names.last().map(Name::as_str),
                _ => None,
            },
            _ => None,
        }
    }

    /// What the vocabulary says that a call which is not the project's does with its data.
    pub fn action(&self, call: Value) -> Option<terms::Term> {
        term(
            self.reader.file.language,
            Position::Flow,
            self.called(call)?,
        )
    }

    pub(super) fn target(&mut self, call: Value) -> Target<'a> {
        if let Some(&known) = self.targets.get(&call) {
            return known;
        }
        self.targets.insert(call, Target::Unknown);
        let target = self.resolve(call).unwrap_or(Target::Unknown);
        self.targets.insert(call, target);
        target
    }

    fn resolve(&mut self, call: Value) -> Option<Target<'a>> {
        let (vocabulary, callee) = (self.reader.vocabulary, self.operand(call, 0));
        if let Some(name) = self.called(call).and_then(|it| it.strip_suffix('!')) {
            return vocabulary.word(Position::Macro, name).map(Target::Library);
        }
        let object = self.object_of(call);
        let class = object.and_then(|it| self.class_of(it));
        let meaning = match (object, class) {
            (Some(_), Some(class)) => self.reader.member_of(class, self.called(call)?),
            (Some(_), None) => {
                return (vocabulary.word(Position::Method, self.called(call)?))
                    .map(Target::Library);
            }
            (None, _) => self.meaning(callee)?,
        };
        if let Form::External(name) = meaning.form {
            return (vocabulary.word(Position::Function, name)).map(Target::Library);
        }
        let anything = self.reader.value(Form::Unknown, meaning.site);
        let arguments = vec![Argument::positional(anything); self.node(call).operands.len() - 1];
        let (function, is_constructor) = match meaning.form {
            Form::Class { .. } if self.reader.allocates_itself(meaning) => return None,
            Form::Class { .. } if self.reader.is_plain_record(meaning) => {
                return self.declared_fields(meaning).map(Target::Record);
            }
            Form::Class { .. } => {
                let own = self.reader.constructor_for(meaning, &arguments);
                (own.or_else(|| self.reader.constructor_of(meaning))?, true)
            }
            _ => (self.reader.overload_for(meaning, &arguments)?, false),
        };
        let mut callee = Callee::of(self.reader, function)?;
        callee.class = class.or(is_constructor.then_some(meaning)).or(callee.class);
        self.enter(call, callee, object, is_constructor)
    }

    fn enter(
        &mut self,
        call: Value,
        callee: Callee<'a>,
        object: Option<Value>,
        is_constructor: bool,
    ) -> Option<Target<'a>> {
        let (Term::Call(names), arguments) = (self.term(call), self.operands(call)) else {
            return None;
        };
        let depth = self.scopes[call.scope].depth + 1;
        let is_spread = arguments.iter().any(|&it| *self.term(it) == Term::Spread);
        let is_too_far = depth > DEPTH || self.scopes.len() >= CALLS;
        self.is_cut_short |= is_too_far;
        (!is_too_far && !is_spread && self.is_followed(callee)).then_some(())?;
        let has_object =
            object.is_some() || is_constructor || self.reader.takes_class(callee.function);
        let mut scope = Scope {
            depth,
            call: Some(call),
            ..Scope::new(callee, has_object, is_constructor)
        };
        let places = scope.places(names.iter().map(Option::as_deref));
        for (place, &argument) in places.into_iter().zip(&arguments[1..]) {
            scope.arguments[place?] = Some(argument);
        }
        if let Some(place) = scope.receiver {
            scope.arguments[place] = object;
        }
        self.scopes.push(scope);
        Some(Target::Project(self.scopes.len() - 1))
    }

    /// The class of the function's own object, or of one that it makes. Any other may be a double.
    fn class_of(&mut self, mut object: Value) -> Option<V<'a>> {
        loop {
            let scope = &self.scopes[object.scope];
            object = match self.term(object) {
                Term::With(_) | Term::Passed | Term::Carried => self.operand(object, 0),
                Term::Choice(1..) if self.node(object).variable.is_some() => {
                    self.operand(object, 0)
                }
                Term::Parameter(at) => {
                    return scope.callee.class.filter(|_| scope.receiver == Some(*at));
                }
                Term::Call(_) => match self.target(object) {
                    Target::Project(inner) => self.result_of(inner),
                    Target::Record(_) => return self.meaning(self.operand(object, 0)),
                    _ => return None,
                },
                // No double can stand in a field whose type is a struct.
                Term::Field(name) => {
                    let owner = self.class_of(self.operand(object, 0))?;
                    let field = self.reader.member_of(owner, name);
                    let is_struct = |it: &V| matches!(it.form, Form::Class { class, .. } if class.kind == ClassKind::Struct);
                    return self
                        .reader
                        .class_of(field)
                        .filter(|it| is_struct(it) && it.identity() != owner.identity());
                }
                Term::Record(keys) => {
                    let class = self.meaning(*self.operands(object).get(keys.len())?);
                    return class.filter(|it| matches!(it.form, Form::Class { .. }));
                }
                _ => return None,
            };
        }
    }

    /// The fields of a class with no constructor, in the order in which a call gives them.
    fn declared_fields(&mut self, class: V<'a>) -> Option<&'a [&'a str]> {
        let mut fields = Vec::new();
        for ancestor in self.reader.ancestors(class).into_iter().rev() {
            if let Form::Class { class, .. } = ancestor.form {
                let declared = class.body.binds().filter(|it| it.annotation.is_some());
                fields.extend(declared.filter_map(|it| it.target.last_name()));
            }
        }
        (!fields.is_empty()).then(|| self.reader.keep_all(&fields))
    }

    /// Whether a call is known not to change an object that it is handed.
    pub(super) fn leaves_alone(&mut self, call: Value, object: Value) -> bool {
        let scope = match self.target(call) {
            // `Visitor(issues)` keeps the list, to fill it later.
            Target::Project(scope)
                if self.scopes[scope].is_constructor && self.is_empty(object) =>
            {
                return false;
            }
            Target::Record(_) if self.is_empty(object) => return false,
            Target::Project(scope) => scope,
            _ if self.action(call) == Some(terms::Term::Append) => return false,
            Target::Library(word) => return !acts(word.role),
            Target::Record(_) => return true,
            Target::Unknown => return self.is_logging(call) || self.is_only_shown(call, object),
        };
        let Scope {
            summary,
            ref arguments,
            ..
        } = self.scopes[scope];
        let Some(place) = arguments.iter().position(|it| *it == Some(object)) else {
            return false;
        };
        let is_it = |home: Option<&Home>| home.is_some_and(|it| it.parameter == place);
        let mut handed = summary.nodes.iter();
        !summary.writes.iter().any(|it| is_it(it.home.as_ref()))
            && handed.all(|node| match (&node.term, &node.operands[..]) {
                (Term::Passed, &[object, call]) if is_it(node.home.as_deref()) => {
                    self.leaves_alone(Value { scope, id: call }, Value { scope, id: object })
                }
                _ => true,
            })
    }

    /// `repository.save(invoice)`, where the function has made the invoice and a double takes it.
    fn is_only_shown(&mut self, call: Value, object: Value) -> bool {
        self.has_doubles && self.node(object).home.is_none() && self.is_on_an_input(call)
    }

    /// An object as one of its own methods leaves it.
    pub(super) fn left_by(&mut self, call: Value, object: Value) -> Option<Value> {
        let Target::Project(scope) = self.target(call) else {
            return None;
        };
        let Scope {
            summary,
            receiver,
            ref arguments,
            ..
        } = self.scopes[scope];
        (arguments[receiver?] == Some(object)).then_some(Value {
            scope,
            id: summary.object,
        })
    }

    /// `self.logger.info(...)`
    pub(super) fn is_logging(&self, call: Value) -> bool {
        let owner = |&it: &Value| self.each_operand(it).next();
        std::iter::successors(owner(&call), owner).any(|link| {
            let names = match self.term(link) {
                Term::Field(name) => std::slice::from_ref(name),
                Term::Global(names) => names,
                _ => self.node(link).variable.as_slice(),
            };
            let meaning = |name: &Name| term(self.reader.file.language, Position::Flow, name);
            names.iter().any(|it| meaning(it) == Some(terms::Term::Log))
        })
    }
}

/// Whether a call of a library may do more than give a value.
pub(super) fn acts(role: Role) -> bool {
    use LibraryRole::{Acts, Invoke, Lends, Merge, Mutator, Parser, Program, Reorders, Run, Write};
    matches!(
        role,
        Role::Library(
            Run | Program | Write | Mutator | Merge | Reorders | Lends | Parser | Invoke | Acts
        )
    )
}
