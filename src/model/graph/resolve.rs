//! What the names in one definition stand for whatever its inputs are.
//!
//! In `def pay(cart: Cart): receipt = cart.close()`, `cart` is an object of `Cart`, and `receipt` is a
//! call of `Cart.close`. Which class that gives is the evaluator's to say.

use rustc_hash::FxHashMap;

use crate::base::limits;
use crate::base::source::Span;
use crate::eval::value::{Form, Frame, V};
use crate::eval::{Reader, ScopedType};
use crate::lang::ir::{
    Bind, Call, Expr, Function, Kind, OWN_CLASS, Operator, PARENT, Receiver, THIS, Type,
};
use crate::lang::vocabulary::{LibraryRole, Position};

/// The names of one definition. An object of a known class is a `Form::Instance`.
pub struct Resolver<'r, 'a> {
    pub reader: &'r mut Reader<'a>,
    pub frame: &'a Frame<'a>,
    pub class: Option<V<'a>>,
    locals: FxHashMap<&'a str, Local<'a>>,
    /// The answers for calls, since each link of a chain asks about all before it.
    results: FxHashMap<Span, Option<V<'a>>>,
    depth: usize,
}

#[derive(Clone, Copy)]
enum Local<'a> {
    Declared(Type<'a>),
    /// Given a value once, and not yet asked about.
    Given(&'a Expr),
    Known(V<'a>),
    Unknown,
}

impl<'r, 'a> Resolver<'r, 'a> {
    pub fn new(reader: &'r mut Reader<'a>, frame: &'a Frame<'a>, class: Option<V<'a>>) -> Self {
        reader.begin_reading();
        Resolver {
            reader,
            frame,
            class,
            locals: FxHashMap::default(),
            results: FxHashMap::default(),
            depth: 0,
        }
    }

    /// Learns the variables of a function and of those inside it, all as one scope.
    pub fn declare(&mut self, function: &'a Function) {
        self.declare_parameters(function);
        let receiver = match function.receiver {
            Receiver::FirstParameter => function.parameters.first().and_then(|it| it.name()),
            _ => Some(THIS),
        };
        if let (Some(name), Some(class)) = (receiver, self.class) {
            let own = if self.reader.takes_class(function) {
                class
            } else {
                self.instance(class)
            };
            self.locals.insert(name, Local::Known(own));
        }
        self.declare_within(&function.body);
    }

    pub fn declare_within(&mut self, code: &'a Expr) {
        code.walk(&mut |part| {
            match &part.kind {
                Kind::Function(inner) => self.declare_parameters(inner),
                Kind::Bind(bind) => self.declare_bind(bind),
                Kind::Loop(repeat) => repeat.item.iter().for_each(|it| self.hide(it)),
                Kind::With(with) => with.target.iter().for_each(|it| self.hide(it)),
                _ => {}
            }
            true
        });
    }

    fn declare_parameters(&mut self, function: &'a Function) {
        for parameter in &function.parameters {
            match parameter.name().zip(parameter.declared_type()) {
                Some((name, declared)) => self.define(name, Local::Declared(declared)),
                None => self.hide(&parameter.pattern),
            }
        }
    }

    fn declare_bind(&mut self, bind: &'a Bind) {
        match (&bind.target.kind, bind.declared_type(), &bind.value) {
            (Kind::Name(name), Some(declared), _) => self.define(name, Local::Declared(declared)),
            (Kind::Name(name), _, Some(value)) => self.define(name, Local::Given(value)),
            (Kind::Member(_) | Kind::Index(_), ..) => {}
            // `const { a, b } = await import("./m")`
            (Kind::Record(pattern), _, Some(value))
                if value.any(|it| matches!(it.kind, Kind::Import(_))) =>
            {
                let module = self.value(value);
                for (key, target) in &pattern.entries {
                    if let (Some(Kind::Text(key)), Kind::Name(name)) =
                        (key.as_ref().map(|it| &it.kind), &target.kind)
                    {
                        let found = module.and_then(|it| self.member(it, key));
                        self.define(name, found.map_or(Local::Unknown, Local::Known));
                    }
                }
            }
            _ => self.hide(&bind.target),
        }
    }

    fn hide(&mut self, pattern: &'a Expr) {
        pattern.for_each_variable(&mut |name| self.define(name, Local::Unknown));
    }

    fn define(&mut self, name: &'a str, local: Local<'a>) {
        let entry = self.locals.entry(name);
        entry.and_modify(|it| *it = Local::Unknown).or_insert(local);
    }

    pub fn is_local(&self, name: &str) -> bool {
        self.locals.contains_key(name)
    }

    pub fn global(&mut self, name: &'a str) -> V<'a> {
        self.reader.begin_reading();
        self.reader.lookup(name, self.frame)
    }

    fn name(&mut self, name: &'a str) -> Option<V<'a>> {
        let Some(&local) = self.locals.get(name) else {
            return match name {
                OWN_CLASS => self.class,
                _ => {
                    let value = self.global(name);
                    // With no object at hand, a field's name stands for its declaration.
                    let own = self.class.filter(|_| {
                        self.reader.semantics.has_class_scope && matches!(value.form, Form::Unknown)
                    });
                    own.and_then(|class| self.member(class, name))
                        .or(Some(value))
                }
            };
        };
        self.locals.insert(name, Local::Unknown);
        let value = match local {
            Local::Declared(written) => {
                let class = self.reader.resolve_type(ScopedType {
                    written,
                    frame: self.frame,
                    class: self.class,
                });
                class.filter(|it| it.is_class()).map(|it| self.instance(it))
            }
            Local::Given(value) => self.value(value),
            Local::Known(value) => Some(value),
            Local::Unknown => None,
        }?;
        self.locals.insert(name, Local::Known(value));
        Some(value)
    }

    pub fn value(&mut self, expr: &'a Expr) -> Option<V<'a>> {
        if self.depth >= limits::EVALUATION_DEPTH {
            return None;
        }
        self.depth += 1;
        let value = self.value_of_kind(expr);
        self.depth -= 1;
        value
    }

    fn value_of_kind(&mut self, expr: &'a Expr) -> Option<V<'a>> {
        match &expr.kind {
            Kind::Name(name) => self.name(name),
            Kind::Path(names) => match self.path_start(names.first()?) {
                Some(start) => names[1..]
                    .iter()
                    .try_fold(start, |owner, name| self.member(owner, name)),
                None => Some(self.reader.meaning(expr, self.frame)),
            },
            Kind::Import(_) | Kind::Text(_) | Kind::Number(_) => {
                Some(self.reader.meaning(expr, self.frame))
            }
            Kind::Member(member) if member.0.is_parent() => {
                let bases = self.reader.ancestors(self.class?);
                let bases = bases
                    .into_iter()
                    .skip(1)
                    .filter(|it| matches!(it.form, Form::Class { .. }));
                let found: Vec<_> = bases
                    .filter_map(|base| self.member(base, &member.1))
                    .collect();
                found.into_iter().find(|it| it.is_closure())
            }
            Kind::Member(member) => {
                let owner = self.value(&member.0)?;
                self.member(owner, &member.1)
            }
            Kind::Await(inner) => self.value(inner),
            Kind::Op(Operator::Unwrap | Operator::Lend, operands) => self.value(operands.first()?),
            Kind::Record(record) => {
                let class = self.value(record.class.as_ref()?)?;
                matches!(class.form, Form::Class { .. }).then(|| self.instance(class))
            }
            Kind::Call(call) => {
                if let Some(&known) = self.results.get(&expr.span) {
                    return known;
                }
                let result = self.result(call, expr.span);
                self.results.insert(expr.span, result);
                result
            }
            _ => None,
        }
    }

    /// The start of a path, where it is the method's own class or an import inside the function.
    fn path_start(&mut self, name: &'a str) -> Option<V<'a>> {
        self.reader.begin_reading();
        let start = (name == OWN_CLASS || self.is_local(name)).then(|| self.name(name))??;
        matches!(start.form, Form::Class { .. } | Form::Namespace(_)).then_some(start)
    }

    /// The classes in which `add(n)` may find `add`, where a method needs no `this.` to call another.
    pub fn implicit_owners(&mut self, call: &'a Call) -> Option<(Vec<V<'a>>, &'a str)> {
        match &call.callee.kind {
            Kind::Name(name)
                if self.reader.semantics.has_class_scope
                    && !call.is_construction
                    && name != THIS
                    && name != PARENT =>
            {
                self.reader.begin_reading();
                Some((self.reader.implicit_owners(name, self.frame), name))
            }
            _ => None,
        }
    }

    /// What a call gives, as a value whose type the evaluator can tell.
    fn result(&mut self, call: &'a Call, span: Span) -> Option<V<'a>> {
        let callee = match self.implicit_owners(call) {
            Some((owners, name)) => self
                .reader
                .methods_named(owners.first()?, name)
                .first()
                .copied(),
            None => self.value(&call.callee),
        };
        let form = match (callee, &call.callee.kind) {
            (Some(callee), _) if callee.is_class() || callee.is_closure() => Form::Call {
                callee,
                arguments: &[],
                tick: 0,
                role: None,
            },
            (_, Kind::Member(member))
                if self.reader.vocabulary.role(Position::Method, &member.1)
                    == LibraryRole::Unwrap =>
            {
                return self
                    .value(&member.0)
                    .filter(|it| matches!(it.form, Form::Instance(_) | Form::Call { .. }));
            }
            _ => return None,
        };
        Some(self.reader.value(form, self.frame.site(span)))
    }

    /// A member that the project defines, or the full name of one outside it.
    pub fn member(&mut self, owner: V<'a>, name: &'a str) -> Option<V<'a>> {
        self.reader.begin_reading();
        let holder = match owner.form {
            Form::Namespace(_) | Form::External(_) => owner,
            _ => self.reader.member_owner(owner)?,
        };
        let found = self.reader.member_of(holder, name);
        (!matches!(found.form, Form::Member { .. } | Form::Op(..))).then_some(found)
    }

    fn instance(&self, class: V<'a>) -> V<'a> {
        self.reader.value(Form::Instance(class), class.site)
    }
}
