//! Finds what a piece of code may lead to.

use rustc_hash::FxHashSet;

use super::resolve::Resolver;
use super::{FileId, Id, Link, Links};
use crate::base::ids::LanguageId;
use crate::base::source::Span;
use crate::eval::value::{Form, Frame, V};
use crate::eval::{Reader, ScopedType};
use crate::lang::ir::{
    Bind, Call, ClassKind, DEFAULT_EXPORT, Expr, Function, Kind, Name, Nuance, Operator, TypeKind,
    results,
};
use crate::lang::vocabulary::terms::{Term, term};
use crate::lang::vocabulary::{DoubleRole, Position};

pub struct Linker<'r, 'a> {
    pub names: Resolver<'r, 'a>,
    /// The calls that a trace holds, which are left out.
    traced: Option<&'r FxHashSet<Id>>,
    /// Functions that are left out.
    pub apart: FxHashSet<Span>,
    calls: FxHashSet<(Link, Span)>,
    others: FxHashSet<Link>,
}

impl<'r, 'a> Linker<'r, 'a> {
    pub fn new(reader: &'r mut Reader<'a>, frame: &'a Frame<'a>, class: Option<V<'a>>) -> Self {
        Linker {
            names: Resolver::new(reader, frame, class),
            traced: None,
            apart: FxHashSet::default(),
            calls: FxHashSet::default(),
            others: FxHashSet::default(),
        }
    }

    pub fn without(self, traced: &'r FxHashSet<Id>) -> Self {
        let traced = Some(traced);
        Linker { traced, ..self }
    }

    /// Hands over what has been found so far.
    pub fn finish(&mut self) -> Links {
        fn sorted<T: Ord>(links: &mut FxHashSet<T>) -> Vec<T> {
            let mut links: Vec<_> = links.drain().collect();
            links.sort_unstable();
            links
        }
        Links {
            calls: sorted(&mut self.calls),
            others: sorted(&mut self.others),
        }
    }

    fn language(&self) -> LanguageId {
        self.names.frame.module.language
    }

    fn is_traced(&self, span: Span) -> bool {
        (self.traced).is_some_and(|traced| traced.contains(&Id::at(self.names.frame.site(span))))
    }

    pub fn add(&mut self, link: Link) {
        self.others.insert(link);
    }

    fn add_all(&mut self, links: impl IntoIterator<Item = Link>, call: Option<Span>) {
        match call {
            Some(call) => self
                .calls
                .extend(links.into_iter().map(|link| (link, call))),
            None => self.others.extend(links),
        }
    }

    pub fn function(&mut self, function: &'a Function) {
        self.names.declare(function);
        function.decorators.iter().for_each(|it| self.decorator(it));
        for parameter in &function.parameters {
            parameter.default.iter().for_each(|it| self.visit(it));
            parameter
                .decorators
                .iter()
                .for_each(|it| self.decorator(it));
        }
        self.visit(&function.body);
        // `func New() slog.Handler { return &handler{} }`
        if let Some(TypeKind::Named(name)) = function
            .return_type()
            .map(|it| it.results().first().unwrap_or(&it).kind())
        {
            self.give_outside(name, results(function));
        }
        // `let cart: Cart = text.parse()?` makes a `Cart` without calling anything of that name.
        if self.names.reader.semantics.checks_declarations {
            self.types(function.span, Link::Lives);
        }
    }

    pub fn code(&mut self, code: &'a Expr) {
        self.names.declare_within(code);
        self.visit(code);
    }

    /// A decorator may name a function in a text, as `#[serde(default = "zero")]` does.
    pub fn decorator(&mut self, decorator: &'a Expr) {
        for argument in decorator.as_decorator().1 {
            if let Kind::Text(text) = &argument.value.kind {
                let (module, name) = split_name(text);
                self.add(Link::Named(Name::default(), name.into()));
                if !module.is_empty() {
                    self.add(Link::Method(name.into()));
                }
            }
        }
        // `@SpringBootTest` starts the whole application.
        let name = decorator.as_decorator().0.last_name().unwrap_or_default();
        if term(self.language(), Position::Decorator, name) == Some(Term::Spawn) {
            self.add(Link::Spawns);
        }
        self.visit(decorator);
    }

    /// A framework builds the object for `@InjectMocks Cart cart;`, but not for `@Mock Cart cart;`.
    fn inject(&mut self, field: &'a Bind) {
        let reader = &mut *self.names.reader;
        let role = |it: &Expr| {
            reader
                .vocabulary
                .role(Position::Decorator, it.as_decorator().0.last_name()?)
        };
        if let Some(written) = field.declared_type().filter(|_| field.is_only_declared())
            && field
                .decorators
                .iter()
                .any(|it| role(it) != DoubleRole::Mock)
        {
            let class = reader.resolve_type(ScopedType::new(written, self.names.frame));
            self.others.extend(class.and_then(Id::of).map(Link::Uses));
        }
    }

    /// The classes that some text names.
    pub fn types(&mut self, text: Span, link: fn(Id) -> Link) {
        let words: FxHashSet<_> = self.names.frame.module.type_names(text).collect();
        for word in words {
            let value = self.names.global(word);
            if matches!(value.form, Form::Class { .. } | Form::Constant { .. }) {
                // For `cart: Cart`, a library builds the `Cart` only if that has no constructor.
                let is_built_by_code = self.names.reader.constructor_of(value).is_some();
                self.others.extend(Id::of(value).map(if is_built_by_code {
                    Link::Lives
                } else {
                    link
                }));
            }
        }
    }

    /// Code that cannot be read may call whatever it names.
    pub fn unread(&mut self, code: Span) {
        let words = self.names.frame.module.words(code);
        self.others.extend(words.flat_map(|word| {
            [
                Link::Method(word.into()),
                Link::Named(Name::default(), word.into()),
            ]
        }));
    }

    pub fn visit(&mut self, expr: &'a Expr) {
        match &expr.kind {
            Kind::Member(member) if expr.nuance == Nuance::MethodReference => {
                self.owner(&member.0);
                self.add(Link::Method(member.1.clone()));
            }
            Kind::Name(_) | Kind::Path(_) | Kind::Member(_) => self.refer(expr, None),
            Kind::Import(_) => self.load(expr),
            Kind::Glob(module) => self.load(module),
            Kind::Call(call) => self.call(expr, call),
            Kind::Index(parts) => {
                if self.names.reader.semantics.items_are_members {
                    self.pick(&parts[0], &parts[1]);
                }
                parts.iter().for_each(|it| self.visit(it));
            }
            Kind::Record(record) if let Some(class) = &record.class => {
                self.give_outside(class, record.entries.iter().map(|it| &it.1));
                expr.for_each_part(&mut |part| self.visit(part));
            }
            Kind::Text(text) => self.text(text),
            Kind::Macro(rules) => self.unread(*rules),
            // A body that did not parse has only a stand-in for its parts.
            Kind::Unknown(parts) if matches!(&**parts, [only] if only.span == expr.span) => {
                self.unread(expr.span)
            }
            Kind::Function(function) if self.apart.contains(&function.span) => {}
            // The traces hold the calls that build a test's own classes.
            Kind::Class(class) if self.traced.is_some() => {
                class.bases.iter().for_each(|it| self.owner(it));
                class.decorators.iter().for_each(|it| self.decorator(it));
                class.body.statements.iter().for_each(|it| self.visit(it));
            }
            Kind::Op(Operator::InstanceOf, operands) => {
                operands.iter().for_each(|it| self.owner(it))
            }
            Kind::Try(attempt) => {
                let is_caught = |part| {
                    attempt
                        .handlers
                        .iter()
                        .flat_map(|it| &it.catches)
                        .any(|it| std::ptr::eq(it, part))
                };
                expr.for_each_part(&mut |part| {
                    if is_caught(part) {
                        self.owner(part)
                    } else {
                        self.visit(part)
                    }
                });
            }
            Kind::Bind(bind) => {
                self.target(&bind.target);
                self.inject(bind);
                match &bind.value {
                    Some(value) if is_import(value) => self.load(value),
                    value => value.iter().for_each(|it| self.visit(it)),
                }
            }
            _ => expr.for_each_part(&mut |part| self.visit(part)),
        }
    }

    /// `const { total } = cart` reads `cart.total`.
    fn target(&mut self, target: &'a Expr) {
        match &target.kind {
            Kind::Name(_) => {}
            Kind::Record(pattern) => {
                for (key, inner) in &pattern.entries {
                    if let Some(Kind::Text(name)) = key.as_ref().map(|it| &it.kind) {
                        self.add(Link::Method(name.clone()));
                    }
                    self.target(inner);
                }
            }
            _ => self.visit(target),
        }
    }

    pub fn load(&mut self, import: &'a Expr) {
        match self.names.value(import).map(|it| it.form) {
            Some(Form::Namespace(frame)) => {
                self.add(Link::Loads(FileId::of(&frame.module.source.path)))
            }
            _ => import.for_each_part(&mut |part| self.load(part)),
        }
    }

    /// A setting such as `"shop.views.index"` names code.
    fn text(&mut self, text: &str) {
        // So does a template such as `{{.UseLine}}`.
        for action in text
            .split("{{")
            .skip(1)
            .filter_map(|it| it.split("}}").next())
        {
            let names = action.split('.').skip(1).filter_map(|it| {
                it.split(|it: char| !it.is_alphanumeric() && it != '_')
                    .next()
            });
            self.others.extend(
                names
                    .filter(|it| !it.is_empty())
                    .map(|it| Link::Method(it.into())),
            );
        }
        let is_plain = |it: char| it.is_alphanumeric() || "_.:".contains(it);
        let (module, name) = split_name(text);
        if !module.is_empty() && text.chars().all(is_plain) && self.traced.is_none() {
            self.add(Link::Named(module.into(), name.into()));
        }
    }

    fn call(&mut self, expr: &'a Expr, call: &'a Call) {
        let name = call.callee.last_name().unwrap_or_default();
        let asks_for_class = term(self.language(), Position::Function, name) == Some(Term::IsA);
        for argument in &call.arguments {
            match &argument.value.kind {
                Kind::List(classes) if asks_for_class => {
                    classes.iter().for_each(|it| self.owner(it))
                }
                _ if asks_for_class => self.owner(&argument.value),
                _ => self.visit(&argument.value),
            }
        }
        if let Some(input) = call.macro_input {
            self.add(Link::Named(Name::default(), name.into()));
            if self
                .names
                .reader
                .vocabulary
                .word(Position::Macro, name)
                .is_none()
            {
                self.unread(input);
            }
            return;
        }
        self.give_outside(&call.callee, call.arguments.iter().map(|it| &it.value));
        let outside = self
            .names
            .value(&call.callee)
            .and_then(|it| it.external_name());
        match outside.and_then(|path| term(self.language(), Position::Function, path)) {
            Some(Term::Reflect) if let [owner, key, ..] = &call.arguments[..] => {
                self.pick(&owner.value, &key.value)
            }
            Some(Term::Import) => self.add(Link::Imports(FileId::of(
                &self.names.frame.module.source.path,
            ))),
            _ => {}
        }
        match &call.callee.kind {
            Kind::Member(member) if self.is_traced(expr.span) => self.owner(&member.0),
            _ if self.is_traced(expr.span) => {}
            _ if let Some((owners, name)) = self.names.implicit_owners(call) => {
                // No owner is found for a method that an anonymous class declares or inherits.
                let mut links =
                    Vec::from_iter(owners.is_empty().then(|| Link::Method(name.into())));
                links.extend(owners.into_iter().flat_map(|it| self.overloads(it, name)));
                self.add_all(links, Some(expr.span));
            }
            _ if call.callee.is_parent() && matches!(call.callee.kind, Kind::Name(_)) => {
                self.base(Some(expr.span))
            }
            Kind::Name(_) | Kind::Path(_) | Kind::Member(_) => {
                self.refer(&call.callee, Some(expr.span))
            }
            _ => self.visit(&call.callee),
        }
    }

    /// Hands objects to a function or type, if that is from outside and the vocabulary does not know it.
    fn give_outside(&mut self, taker: &'a Expr, given: impl IntoIterator<Item = &'a Expr>) {
        if self.names.reader.semantics.interfaces_are_implicit
            && matches!(taker.kind, Kind::Member(_))
            && let Some(taker) = self.names.value(taker)
            && taker.external_name().is_some()
            && self.names.reader.external_role(taker).is_none()
        {
            for object in given {
                let object = self.names.value(object);
                self.others
                    .extend(object.and_then(|it| to_outside_code(self.names.reader, it)));
            }
        }
    }

    /// Runs the constructor of the nearest base.
    pub fn base(&mut self, call: Option<Span>) {
        let bases = (self.names.class).map(|class| self.names.reader.ancestors(class));
        let nearest = bases.into_iter().flatten().skip(1).find_map(Id::of);
        self.add_all(nearest.map(Link::Uses), call);
    }

    /// Every method of this name that a class has, or that an heir puts in its place.
    fn overloads(&mut self, class: V<'a>, name: &str) -> Vec<Link> {
        let methods = self.names.reader.methods_named(class, name).into_iter();
        let link = |method| match is_abstract(method) {
            true => Some(Link::Method(name.into())),
            false => Id::of(method).map(Link::Uses),
        };
        let heirs = Id::of(class).map(|class| Link::Override(class, name.into()));
        methods.filter_map(link).chain(heirs).collect()
    }

    /// `getattr(cart, "on_" + event)` or `cart[name]`.
    fn pick(&mut self, owner: &'a Expr, key: &'a Expr) {
        let start = match &key.kind {
            Kind::Text(name) => return self.add(Link::Method(name.clone())),
            Kind::Number(_) => return,
            Kind::Op(Operator::Format | Operator::Add | Operator::Remainder, parts)
                if let Some(Kind::Text(start)) = parts.first().map(|it| &it.kind) =>
            {
                start.split(['{', '%']).next().unwrap_or_default()
            }
            _ => "",
        };
        let owner = self.names.value(owner);
        let class = owner.and_then(|it| self.names.reader.class_of(it).or(Some(it)));
        match class
            .filter(|it| matches!(it.form, Form::Class { .. }))
            .and_then(Id::of)
        {
            None if start.is_empty() => {}
            class => self.add(Link::AnyMember(class, start.into())),
        }
    }

    fn refer(&mut self, expr: &'a Expr, call: Option<Span>) {
        let value = self.names.value(expr);
        match &expr.kind {
            Kind::Member(member) => return self.member(&member.0, &member.1, value, call),
            Kind::Path(names) if let [.., owner, name] = &names[..] => {
                let is_found = value.is_some_and(|it| Id::of(it).is_some());
                // A single letter is a type parameter.
                let is_foreign =
                    owner.len() > 1 && value.is_some_and(|it| it.external_name().is_some());
                let is_abstract = value.is_some_and(is_abstract);
                if !is_found && !is_foreign || is_abstract {
                    let links = [
                        Link::Method(name.clone()),
                        Link::Named(Name::default(), name.clone()),
                    ];
                    self.add_all(links, call);
                }
            }
            // `let zone = zone(km)` hides the name only afterwards.
            Kind::Name(name) if call.is_some() && self.names.is_local(name) => {
                let outer = self.names.global(name);
                self.add_all(Id::of(outer).map(Link::Uses), call);
            }
            _ => {}
        }
        let links = value.map_or(Vec::new(), |it| {
            to_value(self.names.reader, it, call.is_some())
        });
        self.add_all(links, call);
    }

    fn member(&mut self, owner: &'a Expr, name: &'a str, found: Option<V<'a>>, call: Option<Span>) {
        self.owner(owner);
        let holder = self.names.value(owner);
        if call.is_none()
            && self.names.reader.semantics.fields_apart_from_methods
            && found.is_none_or(|it| it.is_closure())
        {
            return;
        }
        let mut links = found.map_or(Vec::new(), |it| {
            to_value(self.names.reader, it, call.is_some())
        });
        let class = holder.and_then(|it| self.names.reader.class_of(it).or(Some(it)));
        match (class.map(|it| it.form), found) {
            (Some(Form::Text(_) | Form::Number(_)), _)
                if !self.names.reader.semantics.has_traits => {}
            (Some(Form::Namespace(_)), Some(_)) => {}
            (Some(Form::Namespace(_)), None) => {
                links.push(Link::Named(Name::default(), name.into()))
            }
            (Some(Form::External(_)), _) if call.is_none() => {}
            (Some(Form::Class { .. }), Some(found))
                if is_fixed(found)
                    && let Some(class) = class =>
            {
                links.extend(self.overloads(class, name))
            }
            _ => {
                links.extend(to_method(self.language(), name));
                // `Order.objects` comes from a base outside the project, which may use all of
                // `Order`.
                let is_whole = |it: &V| {
                    matches!(it.form, Form::Class { .. })
                        || matches!(it.form, Form::Constant { .. }) && !is_object(it)
                };
                links.extend(holder.filter(is_whole).and_then(Id::of).map(Link::Uses));
            }
        }
        self.add_all(links, call);
    }

    /// The `shop` of `shop.open`: it is loaded, but its other members are not used.
    fn owner(&mut self, owner: &'a Expr) {
        if owner.is_parent() {
            return;
        }
        let is_named = matches!(owner.kind, Kind::Name(_) | Kind::Path(_) | Kind::Member(_));
        match is_named.then(|| self.names.value(owner)).flatten() {
            Some(value) if let Form::Namespace(frame) = value.form => {
                self.add(Link::Loads(FileId::of(&frame.module.source.path)))
            }
            Some(value)
                if matches!(
                    value.form,
                    Form::Class { .. } | Form::Constant { class: None, .. }
                ) =>
            {
                self.others.extend(Id::of(value).map(Link::Lives));
            }
            _ => self.visit(owner),
        }
    }
}

/// What calling a value, or handing it on, may lead to.
pub fn to_value<'a>(reader: &mut Reader<'a>, value: V<'a>, is_call: bool) -> Vec<Link> {
    match value.form {
        Form::Class { class, .. }
            if !matches!(
                (class.kind, is_call),
                (ClassKind::Class, _) | (ClassKind::Enum, true)
            ) =>
        {
            Id::of(value).map(Link::Lives).into_iter().collect()
        }
        Form::Constant {
            class: Some(class), ..
        } => {
            let links = [
                Id::of(class).map(Link::Lives),
                Id::of(value).map(Link::Uses),
            ];
            links.into_iter().flatten().collect()
        }
        Form::Namespace(frame) => {
            let default = is_call.then(|| reader.member_of(value, DEFAULT_EXPORT));
            let whole = Link::Opens(FileId::of(&frame.module.source.path));
            vec![default.and_then(Id::of).map_or(whole, Link::Uses)]
        }
        Form::External(path) => match term(reader.file.language, Position::Function, path) {
            Some(Term::Spawn) => vec![Link::Spawns],
            None if reader.external_role(value).is_none() => {
                let (module, name) = split_name(path);
                vec![Link::Named(module.into(), name.into())]
            }
            _ => Vec::new(),
        },
        // `f = wrap(f)`
        Form::Op(Operator::Combine, &[inner]) | Form::Changed(inner) => {
            to_value(reader, inner, is_call)
        }
        _ => Id::of(value).map(Link::Uses).into_iter().collect(),
    }
}

/// `slog.New(handler)` may call whichever methods make `handler` a `slog.Handler`.
pub fn to_outside_code<'a>(reader: &mut Reader<'a>, given: V<'a>) -> Option<Link> {
    reader.semantics.interfaces_are_implicit.then_some(())?;
    let class = reader.class_of(given).and_then(Id::of)?;
    Some(Link::AnyMember(Some(class), Name::default()))
}

/// What a call of a method of an unknown class may lead to.
pub fn to_method(language: LanguageId, name: &str) -> impl Iterator<Item = Link> {
    let converts = term(language, Position::Method, name) == Some(Term::Convert);
    [Link::Method(name.into())]
        .into_iter()
        .chain(converts.then_some(Link::Converts))
}

/// A method that only says what other classes must have.
pub fn is_abstract(method: V) -> bool {
    let Form::Closure {
        function,
        class: Some(class),
        ..
    } = method.form
    else {
        return false;
    };
    matches!(class.form, Form::Class { class, .. } if class.kind == ClassKind::Interface)
        || function.is_stub()
        || function.is_abstract()
}

/// A member that is what its class says, unless an heir replaces it.
fn is_fixed(member: V) -> bool {
    !is_abstract(member)
        && !matches!(member.form, Form::Constant { bind, .. } if bind.value.is_none())
}

fn is_object(constant: V) -> bool {
    matches!(constant.form, Form::Constant { bind, .. } if bind.value.as_ref().is_some_and(super::definitions::has_methods))
}

pub fn is_import(value: &Expr) -> bool {
    match &value.kind {
        Kind::Member(member) => is_import(&member.0),
        Kind::Await(inner) => is_import(inner),
        kind => matches!(kind, Kind::Import(_)),
    }
}

/// The last two names of a full one.
fn split_name(path: &str) -> (&str, &str) {
    let mut names = path.rsplit(['.', ':', '/']).filter(|it| !it.is_empty());
    let name = names.next().unwrap_or_default();
    (names.next().unwrap_or_default(), name)
}
