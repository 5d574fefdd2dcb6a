//! Makes the nodes of one file: its definitions, and the statements that run as it loads.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::links::{Linker, is_import};
use super::locate::with_reader;
use super::{FileId, Id, Link, Links, ListedFunction, Node, Trigger};
use crate::base::naming;
use crate::base::source::Span;
use crate::eval::Reader;
use crate::eval::value::{Form, Frame, V};
use crate::lang::ir::{Bind, Class, ClassKind, Expr, Function, Kind, Module, Namespace, Space};
use crate::lang::layout::Side;
use crate::lang::vocabulary::terms::{Term, term};
use crate::lang::vocabulary::{ClassRole, Position, Role, RunnerRole};
use crate::project::Project;

/// Also gives the roots of the projects that it uses.
pub fn nodes(project: &Project, module: &Module) -> (Vec<Node>, BTreeSet<PathBuf>) {
    with_reader(project, &module.source.path, module.language, |reader| {
        let Some(module) = reader.project.module(&module.source.path) else {
            return Default::default();
        };
        let frame = reader.scope_of(module);
        let mut file = File {
            reader,
            module,
            nodes: Vec::new(),
        };
        file.namespace(&module.root, frame);
        file.packages(frame);
        (file.nodes, super::projects_read(reader))
    })
}

struct File<'r, 'a> {
    reader: &'r mut Reader<'a>,
    module: &'a Module,
    nodes: Vec<Node>,
}

/// What a definition is a member of.
#[derive(Clone, Copy)]
struct Owner<'a> {
    id: Id,
    name: &'a str,
    class: Option<V<'a>>,
    /// The block is there for an interface, whose methods code outside the project may call.
    serves_interface: bool,
}

impl<'a> File<'_, 'a> {
    fn role(&self, position: Position, name: &str) -> Option<Role> {
        self.reader.vocabulary.role(position, name)
    }

    fn term(&self, position: Position, name: &str) -> Option<Term> {
        term(self.module.language, position, name)
    }

    fn id(&self, span: Span) -> Id {
        let file = FileId::of(&self.module.source.path);
        Id { file, span }
    }

    fn add(
        &mut self,
        name: &str,
        span: Span,
        owner: Option<Owner>,
        trigger: Trigger,
        links: Links,
    ) -> &mut Node {
        let at = self.nodes.len();
        self.nodes.push(Node {
            id: self.id(span),
            name: name.into(),
            owner: owner.map(|it| it.id),
            bases: Vec::new(),
            trigger,
            links,
            listing: None,
        });
        &mut self.nodes[at]
    }

    fn links(
        &mut self,
        frame: &'a Frame<'a>,
        class: Option<V<'a>>,
        find: impl FnOnce(&mut Linker<'_, 'a>),
    ) -> Links {
        let mut linker = Linker::new(self.reader, frame, class);
        find(&mut linker);
        let mut links = linker.finish();
        // The programs that the implementation starts are seldom its own.
        if frame.side == Side::Implementation {
            links.calls.retain(|it| it.0 != Link::Spawns);
            links.others.retain(|it| *it != Link::Spawns);
        }
        links
    }

    fn on_load(&mut self, links: Links) {
        if !(links.calls.is_empty() && links.others.is_empty()) {
            self.add("", Span::default(), None, Trigger::RunsOnLoad, links);
        }
    }

    /// Loading a file loads the packages that hold it.
    fn packages(&mut self, frame: &'a Frame<'a>) {
        let (layout, path) = (&self.reader.project.layout, &self.module.source.path);
        let package = |folder: &std::path::Path| {
            (self.reader.language).submodule(
                layout,
                folder.parent()?,
                folder.file_name()?.to_str()?,
            )
        };
        let packages: Vec<_> = path
            .ancestors()
            .skip(1)
            .take(2)
            .filter_map(package)
            .collect();
        let links = self.links(frame, None, |linker| {
            packages
                .iter()
                .for_each(|it| linker.add(Link::Loads(FileId::of(it))));
            frame
                .module
                .errors
                .iter()
                .for_each(|error| linker.unread(*error));
        });
        self.on_load(links);
    }

    fn namespace(&mut self, namespace: &'a Namespace, frame: &'a Frame<'a>) {
        let (mut imports, is_shipped) = (Vec::new(), !namespace.test_only);
        for statement in namespace.statements.iter().filter(|_| is_shipped) {
            match &statement.kind {
                Kind::Bind(bind) if bind.test_only || self.is_marked_as_test(bind) => {}
                Kind::Bind(bind) if bind.value.as_ref().is_some_and(is_import) => {
                    imports.extend(&bind.value);
                    self.rival_import(bind, namespace, frame);
                }
                Kind::Glob(module) => imports.push(module),
                Kind::Bind(bind) => self.bind(bind, statement, frame),
                Kind::Class(extension) => self.extension(extension, frame),
                _ => {
                    let links = self.links(frame, None, |it| it.code(statement));
                    match self.is_program(statement) {
                        true => drop(self.add("", statement.span, None, Trigger::Program, links)),
                        false => self.on_load(links),
                    }
                }
            }
        }
        let links = self.links(frame, None, |linker| {
            imports.into_iter().for_each(|it| linker.load(it))
        });
        self.on_load(links);
    }

    /// `from posix import lock`, beside a `def lock` that replaces it on other platforms.
    fn rival_import(&mut self, import: &'a Bind, namespace: &Namespace, frame: &'a Frame<'a>) {
        let name = import.target.last_name().unwrap_or_default();
        let winner = namespace.definition(Space::Values, name);
        if let Some(value) = &import.value
            && winner.is_some_and(|it| !std::ptr::eq(it, import))
        {
            let links = self.links(frame, None, |it| it.code(value));
            self.add(name, value.span, None, Trigger::Named, links);
        }
    }

    fn is_marked_as_test(&self, bind: &Bind) -> bool {
        let mut marks = bind.function().into_iter().flat_map(|it| &it.decorators);
        let role = |it: &Expr| self.role(Position::Decorator, it.as_decorator().0.last_name()?);
        self.reader.semantics.tests_beside_code
            && marks.any(|it| {
                matches!(
                    role(it),
                    Some(Role::Runner(
                        RunnerRole::Test
                            | RunnerRole::Benchmark
                            | RunnerRole::Generated
                            | RunnerRole::Row
                    ))
                )
            })
    }

    /// `if __name__ == "__main__"`
    fn is_program(&self, statement: &Expr) -> bool {
        let is_sign = |part: &Expr| {
            part.last_name()
                .and_then(|it| self.term(Position::Definition, it))
                == Some(Term::Entry)
        };
        matches!(&statement.kind, Kind::Branch(branch) if branch.otherwise.is_none() && branch.arms.iter().all(|it| it.0.any(is_sign)))
    }

    fn bind(&mut self, bind: &'a Bind, statement: &'a Expr, frame: &'a Frame<'a>) {
        let (Some(value), name) = (&bind.value, bind.target.last_name().unwrap_or_default()) else {
            return;
        };
        // JavaScript's `owner.name = function` defines a method.
        let owner = match &bind.target.kind {
            Kind::Member(member) => Some(Owner {
                id: self.id(statement.span),
                name: member.0.root_name().unwrap_or_default(),
                class: None,
                serves_interface: false,
            }),
            _ => None,
        };
        match &value.kind {
            Kind::Namespace(inner) => {
                let frame = self.reader.inner_scope(inner, frame);
                self.namespace(inner, frame);
            }
            Kind::Class(class) => self.class(name, class, frame),
            Kind::Function(function) => self.function(name, function, owner, frame),
            _ if !matches!(bind.target.kind, Kind::Name(_)) => {
                let links = self.links(frame, None, |it| it.code(statement));
                self.on_load(links);
            }
            Kind::Record(record) if has_methods(value) => {
                let owner = Owner {
                    id: self.id(value.span),
                    name,
                    class: None,
                    serves_interface: false,
                };
                let mut data = Vec::new();
                for (key, entry) in &record.entries {
                    match (key.as_ref().map(|it| &it.kind), &entry.kind) {
                        (Some(Kind::Text(key)), Kind::Function(method)) => {
                            self.function(key, method, Some(owner), frame)
                        }
                        _ => data.push(entry),
                    }
                }
                let links = self.links(frame, None, |linker| {
                    data.into_iter().for_each(|it| linker.code(it))
                });
                self.add(name, value.span, None, Trigger::Object, links);
            }
            _ => self.constant(name, value, frame),
        }
    }

    fn constant(&mut self, name: &str, value: &'a Expr, frame: &'a Frame<'a>) {
        let links = self.links(frame, None, |it| it.code(value));
        // `APP = build(ROUTES)` runs `build` as the file loads, but not the functions in `ROUTES`.
        if self.reader.semantics.definitions_run && value.any(|it| matches!(it.kind, Kind::Call(_)))
        {
            let (mut built, held) = (links.clone(), self.constants_in(value, frame));
            let runs = |link: &Link| !matches!(link, Link::Uses(id) if held.contains(id));
            built.others.retain(runs);
            built.calls.retain(|it| runs(&it.0));
            self.on_load(built);
        }
        self.add(name, value.span, None, Trigger::Named, links);
    }

    fn constants_in(&mut self, value: &'a Expr, frame: &'a Frame<'a>) -> Vec<Id> {
        let mut found = Vec::new();
        value.any(|part| {
            if let Kind::Name(name) = &part.kind {
                let named = Some(self.reader.lookup(name, frame));
                found.extend(
                    named
                        .filter(|it| matches!(it.form, Form::Constant { .. }))
                        .and_then(Id::of),
                );
            }
            false
        });
        found
    }

    fn class(&mut self, name: &'a str, class: &'a Class, frame: &'a Frame<'a>) {
        let value = self
            .reader
            .value(Form::Class { class, frame }, frame.site(class.span));
        let id = self.id(class.span);
        self.reader.begin_reading();
        let ancestors = self.reader.ancestors(value);
        let (bases, foreign): (Vec<V>, Vec<V>) = ancestors
            .iter()
            .skip(1)
            .partition(|it| matches!(it.form, Form::Class { .. }));
        // `Exception` and `BaseModel` call none of their heirs' methods.
        let is_idle = |base: &str| {
            self.role(Position::Decorator, base) == ClassRole::Data
                || self.term(Position::Definition, base) == Some(Term::Idle)
                || naming::is_error(base)
        };
        let is_driven = !foreign.iter().all(|it| it.name().is_some_and(is_idle));
        let trigger = if is_driven {
            Trigger::DrivenClass
        } else {
            Trigger::Class
        };
        let links = self.links(frame, None, |linker| {
            class.decorators.iter().for_each(|it| linker.decorator(it))
        });
        let bases: Vec<_> = bases.into_iter().filter_map(Id::of).collect();
        self.add(name, class.span, None, trigger, links)
            .bases
            .clone_from(&bases);
        if class.kind == ClassKind::Class && self.is_registered(&class.decorators) {
            self.on_load(Links::to([Link::Uses(id)]));
            // A container finds `@Service class Stripe implements Payments` for whoever wants a `Payments`.
            for base in bases
                .into_iter()
                .filter(|_| !self.reader.semantics.definitions_run)
                .collect::<Vec<_>>()
            {
                self.add(
                    "",
                    Span::default(),
                    None,
                    Trigger::Implicit,
                    Links::to([Link::Uses(id)]),
                )
                .owner = Some(base);
            }
        }
        self.members(
            class,
            Owner {
                id,
                name,
                class: Some(value),
                serves_interface: false,
            },
            frame,
        );
    }

    /// More methods for a class, which may be defined elsewhere or outside the project.
    fn extension(&mut self, block: &'a Class, frame: &'a Frame<'a>) {
        self.reader.begin_reading();
        let class = Some(self.reader.lookup(&block.name, frame))
            .filter(|it| matches!(it.form, Form::Class { .. }));
        let interfaces: Vec<_> = block
            .bases
            .iter()
            .map(|it| self.reader.meaning(it, frame))
            .collect();
        let owner = Owner {
            id: class.and_then(Id::of).unwrap_or(self.id(block.span)),
            name: &block.name,
            class,
            serves_interface: interfaces.iter().any(|it| Id::of(it).is_none()),
        };
        // An object of the class has the methods that the interface brings.
        let links = Links::to(interfaces.into_iter().filter_map(Id::of).map(Link::Lives));
        match class {
            Some(_) => drop(self.add("", Span::default(), Some(owner), Trigger::Implicit, links)),
            None => self.on_load(links),
        }
        self.members(block, owner, frame);
    }

    fn members(&mut self, class: &'a Class, owner: Owner<'a>, frame: &'a Frame<'a>) {
        let frame = owner
            .class
            .map_or(frame, |it| self.reader.member_scope(it, frame));
        // In Python the body of a class sees its members, but its methods do not.
        let scope = match self.reader.semantics.has_descriptors {
            true => self.reader.inner_scope(&class.body, frame),
            false => frame,
        };
        for statement in class
            .body
            .statements
            .iter()
            .filter(|_| !class.body.test_only)
        {
            let Kind::Bind(bind) = &statement.kind else {
                let links = self.links(scope, owner.class, |it| it.code(statement));
                self.add("", statement.span, Some(owner), Trigger::Implicit, links);
                continue;
            };
            let name = bind.target.last_name().unwrap_or_default();
            match bind.value.as_ref().map(|it| &it.kind) {
                _ if bind.test_only => {}
                Some(Kind::Function(method)) => self.function(name, method, Some(owner), frame),
                Some(Kind::Class(inner)) => {
                    self.class(name, inner, frame);
                    let links = Links::to([Link::Uses(self.id(inner.span))]);
                    self.add("", Span::default(), Some(owner), Trigger::Implicit, links);
                }
                _ => self.field(bind, owner, scope),
            }
        }
    }

    fn field(&mut self, field: &'a Bind, owner: Owner<'a>, frame: &'a Frame<'a>) {
        let is_constrained = |it: &Expr| {
            let name = it.as_decorator().0.last_name().unwrap_or_default();
            self.term(Position::Decorator, name) == Some(Term::Constraints)
        };
        // A library may build and validate the field from its declared type.
        let is_built =
            self.reader.semantics.has_descriptors || field.decorators.iter().any(is_constrained);
        let links = self.links(frame, owner.class, |linker| {
            field.value.iter().for_each(|it| linker.code(it));
            field.decorators.iter().for_each(|it| linker.decorator(it));
            if let Some(declared) = &field.annotation {
                linker.types(
                    declared.span,
                    if is_built { Link::Uses } else { Link::Lives },
                );
            }
        });
        let span = field.value.as_ref().map_or(field.target.span, |it| it.span);
        self.add("", span, Some(owner), Trigger::Implicit, links);
    }

    fn function(
        &mut self,
        name: &str,
        function: &'a Function,
        owner: Option<Owner<'a>>,
        frame: &'a Frame<'a>,
    ) {
        let trigger = self.trigger(name, function, owner);
        let links = self.links(frame, owner.and_then(|it| it.class), |linker| {
            linker.function(function);
            // `super()` goes without saying.
            if trigger == Trigger::Constructor
                && linker.names.reader.semantics.classes_declare_fields
            {
                linker.base(None);
            }
            // For `@app.post def pay(order: Order)`, the framework builds the `Order`.
            let declared = function
                .parameters
                .iter()
                .filter_map(|it| it.declared_type());
            for declared in declared.filter(|_| trigger == Trigger::RunsOnLoad) {
                linker.types(declared.span(), Link::Uses);
            }
        });
        let source = &self.module.source;
        let is_listed = frame.side == Side::Implementation
            && !(function.is_stub() || function.is_abstract() || function.is_derived())
            && !name.is_empty();
        let listing = is_listed.then(|| ListedFunction {
            title: match owner {
                Some(owner) => self.module.language.qualified(owner.name, name),
                None => name.to_owned(),
            },
            place: source.place(function.span),
            end_line: source.line(function.span.end),
        });
        self.add(name, function.span, owner, trigger, links).listing = listing;
    }

    fn is_registered(&self, decorators: &[Expr]) -> bool {
        decorators.iter().any(|it| {
            let name = it.as_decorator().0.last_name().unwrap_or_default();
            self.role(Position::Decorator, name).is_none()
                && self.term(Position::Decorator, name) != Some(Term::Idle)
        })
    }

    fn trigger(&self, name: &str, function: &Function, owner: Option<Owner>) -> Trigger {
        let runs_unnamed = |it: &Expr| {
            let name = it.as_decorator().0.last_name().unwrap_or_default();
            matches!(
                self.role(Position::Decorator, name),
                Some(Role::Class(ClassRole::Getter | ClassRole::Initialiser))
            )
        };
        let is_registered = self.is_registered(&function.decorators);
        let (role, term) = (
            self.role(Position::Definition, name),
            self.term(Position::Definition, name),
        );
        match owner {
            _ if term == Some(Term::Entry) => Trigger::Program,
            None if is_registered || term == Some(Term::Implicit) => Trigger::RunsOnLoad,
            None => Trigger::Named,
            Some(owner) if owner.serves_interface && owner.class.is_none() => Trigger::RunsOnLoad,
            _ if role == ClassRole::Constructor => Trigger::Constructor,
            _ if term == Some(Term::Convert) => Trigger::Conversion,
            Some(owner) if owner.serves_interface => Trigger::OfInterface,
            _ if is_registered
                || name.is_empty()
                || role == ClassRole::Initialiser
                || term == Some(Term::Implicit)
                || function.decorators.iter().any(runs_unnamed) =>
            {
                Trigger::Implicit
            }
            _ => Trigger::Named,
        }
    }
}

/// An object literal with a function in it.
pub fn has_methods(value: &Expr) -> bool {
    let is_method = |(key, entry): &(Option<Expr>, Expr)| {
        matches!(
            (key.as_ref().map(|it| &it.kind), &entry.kind),
            (Some(Kind::Text(_)), Kind::Function(_))
        )
    };
    matches!(&value.kind, Kind::Record(record) if record.entries.iter().any(is_method))
}
