//! The definitions of one file, each with the names that it mentions.

use std::path::Path;

use rustc_hash::FxHashSet;

use super::Mention;
use crate::base::ids::LanguageId;
use crate::base::naming;
use crate::base::source::Span;
use crate::lang;
use crate::lang::ir::{
    Bind, Class, ClassKind, Expr, Function, Kind, Module, Namespace, OWN_CLASS, PARENT, THIS,
};
use crate::lang::vocabulary::terms::{Term, term};
use crate::lang::vocabulary::{Position, Role};

pub struct Node<'m> {
    pub name: &'m str,
    pub file: &'m Path,
    pub span: Span,
    pub class: Option<&'m str>,
    pub standing: Standing,
    pub mentions: Vec<Mention<'m>>,
    pub bases: Vec<&'m str>,
}

/// What makes a definition run, besides being named.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Standing {
    Named,
    /// An import or another name for something.
    Alias,
    /// A statement of the file, or a function that a decorator may have registered.
    RunsOnLoad,
    Class,
    Struct,
    Constructor,
    /// A method that the language or a library calls, such as a property or `__eq__`.
    Implicit,
    OfTrait,
}

pub fn nodes(module: &Module) -> Vec<Node<'_>> {
    let mut index = Index {
        module,
        nodes: Vec::new(),
    };
    index.namespace(&module.root, None);
    index.nodes
}

struct Index<'m> {
    module: &'m Module,
    nodes: Vec<Node<'m>>,
}

impl<'m> Index<'m> {
    fn role(&self, position: Position, name: &str) -> Option<Role> {
        lang::of(self.module.language)
            .vocabulary()
            .role(position, name)
    }

    fn add(
        &mut self,
        name: &'m str,
        span: Span,
        class: Option<&'m str>,
        standing: Standing,
        mentions: Vec<Mention<'m>>,
    ) {
        let (file, bases) = (&self.module.source.path, Vec::new());
        self.nodes.push(Node {
            name,
            file,
            span,
            class,
            standing,
            mentions,
            bases,
        });
    }

    fn namespace(&mut self, namespace: &'m Namespace, class: Option<&'m Class>) {
        for statement in namespace.statements.iter().filter(|_| !namespace.test_only) {
            match &statement.kind {
                Kind::Bind(bind) if bind.test_only => {}
                Kind::Bind(bind) => self.bind(bind, statement.span, class),
                Kind::Class(extension) => self.namespace(&extension.body, Some(extension)),
                Kind::Glob(_) => {}
                _ => self.add(
                    "",
                    statement.span,
                    None,
                    Standing::RunsOnLoad,
                    self.mentions(statement, class),
                ),
            }
        }
    }

    fn bind(&mut self, bind: &'m Bind, span: Span, class: Option<&'m Class>) {
        let name = bind.target.last_name().unwrap_or_default();
        // JavaScript's `owner.name = function` defines a method.
        let is_member = matches!(bind.target.kind, Kind::Member(_));
        let owner = class.map(|it| it.name.as_str()).or(is_member.then_some(""));
        let mut mentions = bind
            .value
            .as_ref()
            .map_or(Vec::new(), |it| self.mentions(it, class));
        let standing = match bind.value.as_ref().map(|it| (it, &it.kind)) {
            Some((_, Kind::Namespace(inner))) => return self.namespace(inner, None),
            Some((_, Kind::Class(inner))) => return self.class(name, inner, span),
            Some((_, Kind::Function(function))) => {
                let standing = self.standing(function, class);
                if standing == Standing::RunsOnLoad {
                    let types = function.parameters.iter().filter_map(|it| it.annotation);
                    mentions.extend(types.flat_map(|it| self.words(it)).map(Mention::Type));
                }
                standing
            }
            Some((_, Kind::Macro(rules))) => {
                mentions.extend(
                    self.words(*rules)
                        .flat_map(|it| [Mention::Anywhere(it), Mention::Method(it)]),
                );
                Standing::Named
            }
            _ if let Some(class) = class => {
                // In the body of a class, a plain name may be one of its methods.
                for place in 0..mentions.len() {
                    if let Mention::Plain(method) = mentions[place] {
                        mentions.push(Mention::Qualified(&class.name, method));
                    }
                }
                let is_validated = self.module.language == LanguageId::Python
                    || bind
                        .decorators
                        .iter()
                        .any(|it| it.as_decorator().0.last_name() == Some("validate"));
                let types = bind
                    .annotation
                    .filter(|_| is_validated)
                    .into_iter()
                    .flat_map(|it| self.words(it));
                mentions.extend(types.map(Mention::Type));
                Standing::Implicit
            }
            Some((value, _)) if !is_member && is_alias(value) => {
                let target = value.last_name().unwrap_or(name);
                let is_local = matches!(value.kind, Kind::Name(_));
                mentions = vec![if is_local {
                    Mention::Plain(target)
                } else {
                    Mention::Anywhere(target)
                }];
                if let Kind::Import(_) = value.kind {
                    mentions.push(Mention::Anywhere(crate::lang::ir::DEFAULT_EXPORT));
                }
                if name.is_empty() {
                    return bind.target.for_each_variable(&mut |name| {
                        self.add(
                            name,
                            span,
                            None,
                            Standing::Alias,
                            vec![Mention::Anywhere(name)],
                        );
                    });
                }
                Standing::Alias
            }
            _ if name.is_empty() || is_member => Standing::RunsOnLoad,
            _ => Standing::Named,
        };
        self.add(name, span, owner, standing, mentions);
    }

    fn class(&mut self, name: &'m str, class: &'m Class, span: Span) {
        let header = class
            .decorators
            .iter()
            .flat_map(|it| self.mentions(it, None))
            .collect();
        let standing = if class.kind == ClassKind::Struct {
            Standing::Struct
        } else {
            Standing::Class
        };
        self.add(name, span, None, standing, header);
        // These bases call none of their heirs' methods.
        let is_idle = |base: &&str| {
            self.role(Position::Decorator, base) == Some(Role::Data)
                || base.ends_with("Enum")
                || naming::is_error(base)
        };
        let bases = base_names(class).filter(|base| !is_idle(base)).collect();
        if let Some(node) = self.nodes.last_mut() {
            node.bases = bases;
        }
        if self.is_registered(&class.decorators) {
            self.add(
                "",
                Span::default(),
                None,
                Standing::RunsOnLoad,
                vec![Mention::Plain(name)],
            );
        }
        self.namespace(&class.body, Some(class));
    }

    fn is_registered(&self, decorators: &[Expr]) -> bool {
        let is_unknown = |it: &Expr| {
            self.role(
                Position::Decorator,
                it.as_decorator().0.last_name().unwrap_or_default(),
            )
            .is_none()
        };
        self.module.language != LanguageId::Rust && decorators.iter().any(is_unknown)
    }

    fn standing(&self, function: &Function, class: Option<&Class>) -> Standing {
        let runs_unnamed = |it: &Expr| {
            let name = it.as_decorator().0.last_name().unwrap_or_default();
            matches!(
                self.role(Position::Decorator, name),
                Some(Role::Getter | Role::Initialiser)
            )
        };
        let is_registered = self.is_registered(&function.decorators);
        match (class, self.role(Position::Definition, &function.name)) {
            (None, _) if is_registered => Standing::RunsOnLoad,
            (None, _) => Standing::Named,
            (Some(class), _) if class.kind == ClassKind::Extension && !class.bases.is_empty() => {
                Standing::OfTrait
            }
            (_, Some(Role::Constructor)) => Standing::Constructor,
            (_, Some(Role::Initialiser)) => Standing::Implicit,
            _ if is_registered
                || function.name.ends_with("__")
                || function.decorators.iter().any(runs_unnamed) =>
            {
                Standing::Implicit
            }
            _ => Standing::Named,
        }
    }

    fn words(&self, span: Span) -> impl Iterator<Item = &'m str> + use<'m> {
        let words = self
            .module
            .source
            .slice(span)
            .split(|it: char| !it.is_alphanumeric() && it != '_');
        words.filter(|word| !word.is_empty())
    }

    fn mentions(&self, code: &'m Expr, class: Option<&'m Class>) -> Vec<Mention<'m>> {
        if matches!(code.kind, Kind::Class(_) | Kind::Namespace(_)) {
            return Vec::new();
        }
        let is_rust = self.module.language == LanguageId::Rust;
        let locals = locals(code);
        let own_class = class.map_or("", |it| it.name.as_str());
        let bases = || class.into_iter().flat_map(base_names);
        let mut found = FxHashSet::default();
        code.walk(&mut |part| {
            match &part.kind {
                Kind::Name(name) if !locals.contains(name.as_str()) => {
                    found.extend([Mention::Plain(name)])
                }
                Kind::Path(names) => found.extend(match &names[..] {
                    [.., class, name] if class == OWN_CLASS => {
                        vec![Mention::Qualified(own_class, name)]
                    }
                    // A single letter is a type parameter.
                    [.., class, name] if class.len() == 1 => {
                        vec![Mention::Method(name), Mention::Anywhere(name)]
                    }
                    [.., class, name] if class.starts_with(char::is_uppercase) => {
                        vec![Mention::Qualified(class, name), Mention::Anywhere(class)]
                    }
                    [.., name] => vec![Mention::Anywhere(name)],
                    [] => Vec::new(),
                }),
                Kind::Member(member) if member.0.as_decorator().0.last_name() == Some(PARENT) => {
                    match self.role(Position::Definition, &member.1) {
                        Some(Role::Constructor) => found.extend(bases().map(Mention::Plain)),
                        _ => found.extend([Mention::Method(&member.1)]),
                    }
                }
                // Reading its own constant builds no object of the class.
                Kind::Member(member)
                    if member.0.last_name() == Some(own_class)
                        && naming::is_constant(&member.1) =>
                {
                    return false;
                }
                Kind::Member(member) if !is_rust => {
                    found.insert(Mention::Method(&member.1));
                    if may_be_module(&member.0, &locals) {
                        found.insert(Mention::Anywhere(&member.1));
                    }
                }
                Kind::Call(call) => match &call.callee.kind {
                    Kind::Name(name) if name == PARENT => found.extend(
                        bases()
                            .filter(|_| !call.arguments.is_empty())
                            .map(Mention::Plain),
                    ),
                    Kind::Name(name) if name == "cls" || name == THIS => {
                        found.extend([Mention::Plain(own_class)])
                    }
                    // `let zone = zone(km)` hides the name only afterwards.
                    Kind::Name(name) => found.extend([Mention::Plain(name)]),
                    Kind::Member(member) if is_rust => {
                        found.insert(Mention::Method(&member.1));
                        if term(LanguageId::Rust, Position::Method, &member.1)
                            == Some(Term::Convert)
                        {
                            found.extend(super::CONVERSIONS.map(Mention::Method));
                        }
                    }
                    _ => {}
                },
                _ => {}
            }
            true
        });
        found.into_iter().collect()
    }
}

fn base_names(class: &Class) -> impl Iterator<Item = &str> {
    class.bases.iter().filter_map(|base| match &base.kind {
        Kind::Index(generic) => generic[0].last_name(),
        _ => base.last_name(),
    })
}

fn is_alias(value: &Expr) -> bool {
    match &value.kind {
        Kind::Member(member) => matches!(member.0.kind, Kind::Import(_)),
        kind => matches!(kind, Kind::Name(_) | Kind::Path(_) | Kind::Import(_)),
    }
}

fn may_be_module(owner: &Expr, locals: &FxHashSet<&str>) -> bool {
    match &owner.kind {
        Kind::Name(name) => name != THIS && !locals.contains(name.as_str()),
        Kind::Member(member) => may_be_module(&member.0, locals),
        Kind::Await(inner) => may_be_module(inner, locals),
        kind => matches!(kind, Kind::Import(_)),
    }
}

/// The parameters and variables in some code, apart from those that hold an import.
fn locals(code: &Expr) -> FxHashSet<&str> {
    let mut names = FxHashSet::default();
    code.walk(&mut |part| {
        let patterns: Vec<_> = match &part.kind {
            Kind::Function(function) => function.parameters.iter().map(|it| &it.pattern).collect(),
            Kind::Loop(repeat) => repeat.item.iter().collect(),
            Kind::Bind(bind)
                if matches!(
                    bind.target.kind,
                    Kind::Name(_) | Kind::List(_) | Kind::Record(_)
                ) =>
            {
                let imports = bind
                    .value
                    .as_ref()
                    .is_some_and(|it| it.any(|it| matches!(it.kind, Kind::Import(_))));
                Some(&bind.target)
                    .filter(|_| !imports)
                    .into_iter()
                    .collect()
            }
            _ => Vec::new(),
        };
        patterns
            .into_iter()
            .for_each(|it| it.for_each_variable(&mut |name| names.extend([name])));
        true
    });
    names
}
