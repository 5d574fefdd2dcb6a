//! The members that the compiler writes for a record, and Lombok for an annotated class.

use tree_sitter::Node;

use super::annotations::Modifiers;
use super::declarations::{self, CONSTRUCTOR, definition};
use super::expressions;
use crate::base::source::Span;
use crate::lang::ir::{
    Bind, BindMode, Class, ClassKind, DERIVED, Expr, Function, Kind, Parameter, Receiver, THIS,
};
use crate::lang::lower::{Lowerer, build};

/// What the declaration of a class asks for.
#[derive(Default)]
pub struct Derived<'t> {
    class: &'t str,
    name_span: Span,
    /// The components of a record.
    components: Option<Node<'t>>,
    pub compact_constructor: Option<Node<'t>>,
    /// The class's own.
    modifiers: Modifiers<'t>,
    fields: Vec<DeclaredField<'t>>,
}

struct DeclaredField<'t> {
    name: &'t str,
    /// The nodes that give its name and its type.
    nodes: (Node<'t>, Node<'t>),
    annotation: Option<Expr>,
    is_boolean: bool,
    is_initialised: bool,
    modifiers: Modifiers<'t>,
}

impl<'t> Derived<'t> {
    pub fn new(lowerer: &mut Lowerer<'t>, class: Node<'t>) -> Self {
        Derived {
            class: lowerer.field_text(class, "name"),
            name_span: lowerer.field_span(class, "name").unwrap_or_default(),
            components: lowerer.grammar.child(class, "parameters"),
            modifiers: Modifiers::of(lowerer, class),
            ..Derived::default()
        }
    }

    pub fn add_field(&mut self, lowerer: &mut Lowerer<'t>, (named, typed): (Node<'t>, Node<'t>)) {
        self.fields.push(DeclaredField {
            name: lowerer.field_text(named, "name"),
            nodes: (named, typed),
            annotation: lowerer.annotation(typed, "type"),
            is_boolean: lowerer.field_text(typed, "type") == "boolean",
            is_initialised: lowerer.grammar.child(named, "value").is_some(),
            modifiers: Modifiers::of(lowerer, typed),
        });
    }

    fn has(&self, annotations: &[&str]) -> bool {
        (annotations.iter()).any(|name| self.modifiers.annotation(name).is_some())
    }

    /// Adds each member that the class does not write out itself.
    pub fn add_to(mut self, lowerer: &mut Lowerer<'t>, members: &mut Vec<Expr>) {
        for component in (self.components.map(|it| lowerer.parts(it))).unwrap_or_default() {
            let last = lowerer.parts(component).pop();
            let named = last.filter(|it| it.kind() == "variable_declarator");
            let nodes = (named.unwrap_or(component), component);
            self.add_field(lowerer, nodes);
            let field = Bind {
                decorators: Modifiers::of(lowerer, component).decorators(lowerer).into(),
                ..declarations::field(lowerer, nodes, false)
            };
            members.push(Kind::Bind(Box::new(field)).at(lowerer.span(component)));
        }
        let written: Vec<_> = members.iter().filter_map(signature).collect();
        let mut made = self.constructors(lowerer, written.iter().any(|it| it.0 == CONSTRUCTOR));
        made.extend(self.fields.iter().flat_map(|field| self.accessors(field)));
        let builder = format!("{}Builder", self.class);
        let is_builder = |member: &Expr| matches!(&member.kind, Kind::Bind(it) if it.target.last_name() == Some(&builder));
        if self.has(&["Builder", "SuperBuilder"]) && !members.iter().any(is_builder) {
            made.extend(self.builder(lowerer, &builder));
        }
        made.retain(|member| signature(member).is_none_or(|own| !written.contains(&own)));
        members.append(&mut made);
    }

    fn settable(&self) -> impl Iterator<Item = &DeclaredField<'t>> {
        let all_final = self.has(&["Value"]);
        self.fields.iter().filter(move |field| {
            !(field.is_initialised && (all_final || field.modifiers.has("final")))
                || field.modifiers.annotation("Default").is_some()
        })
    }

    fn constructors(&self, lowerer: &mut Lowerer<'t>, has_own: bool) -> Vec<Expr> {
        let mut made = Vec::new();
        let takes_all = self.has(&["AllArgsConstructor", "Builder", "SuperBuilder"]);
        if takes_all || self.components.is_some() || self.has(&["Value"]) && !has_own {
            let mut constructor = self.constructor(self.settable().collect());
            if let Some(compact) = self.compact_constructor {
                let checks = lowerer.field(compact, "body");
                let span = Modifiers::of(lowerer, compact).rest;
                let stores = self.fields.iter().flat_map(DeclaredField::stores);
                let body = build::scope([checks].into_iter().chain(stores).collect());
                constructor = Function {
                    name: constructor.name,
                    receiver: Receiver::Implicit,
                    parameters: constructor.parameters,
                    ..expressions::anonymous(body.at(span), span)
                };
            }
            made.push(constructor);
        }
        if self.has(&["RequiredArgsConstructor"]) || self.has(&["Data"]) && !has_own && !takes_all {
            let is_required = |field: &&DeclaredField| {
                !field.is_initialised && (field.modifiers.has("final") || field.refuses_null())
            };
            made.push(self.constructor(self.fields.iter().filter(is_required).collect()));
        }
        if self.has(&["NoArgsConstructor"]) {
            made.push(self.constructor(Vec::new()));
        }
        made.into_iter()
            .map(|it| definition(CONSTRUCTOR, it))
            .collect()
    }

    fn constructor(&self, fields: Vec<&DeclaredField>) -> Function {
        let stores = fields.iter().flat_map(|field| field.stores());
        Function {
            parameters: fields.iter().map(|field| field.parameter()).collect(),
            ..method(self.class, stores.collect(), self.name_span)
        }
    }

    fn accessors(&self, field: &DeclaredField) -> Vec<Expr> {
        let option = |name| (field.modifiers.annotation(name)).or(self.modifiers.annotation(name));
        let wants = |name, bundles: &[&str]| match option(name) {
            Some(level) => !level.contains("NONE"),
            None => self.has(bundles),
        };
        let style = option("Accessors").unwrap_or_default().replace(' ', "");
        let is_fluent = style.contains("fluent=true") || self.components.is_some();
        let named = |prefix: &str| match is_fluent {
            true => field.name.to_owned(),
            false => field.accessor_name(prefix),
        };
        let mut made = Vec::new();
        if self.components.is_some() || wants("Getter", &["Data", "Value"]) {
            let name = named(if field.is_boolean { "is" } else { "get" });
            let getter = Function {
                annotation: field.annotation.as_ref().map(copy_of_type),
                ..method(&name, vec![gives(field.read())], field.span())
            };
            made.push(definition(&name, getter));
        }
        if wants("Setter", &["Data"]) && !field.modifiers.has("final") {
            made.push(field.setter(&named("set"), is_fluent || style.contains("chain=true")));
        }
        made
    }

    /// The class of the builder, and the method that makes one.
    fn builder(&self, lowerer: &mut Lowerer<'t>, name: &str) -> [Expr; 2] {
        let span = self.name_span;
        let make = |class: &str, values: Vec<Expr>| {
            let arguments = values.into_iter().map(build::positional).collect();
            vec![gives(
                build::construction(Kind::Name(class.into()).at(span), arguments).at(span),
            )]
        };
        let values = self.settable().map(DeclaredField::read).collect();
        let build = Function {
            annotation: Some(Kind::Name(self.class.into()).at(span)),
            ..method("build", make(self.class, values), span)
        };
        let mut members = vec![definition("build", build)];
        for field in self.settable() {
            let has_default = field.modifiers.annotation("Default").is_some();
            let slot = declarations::field(lowerer, field.nodes, has_default);
            members.push(Kind::Bind(Box::new(slot)).at(field.span()));
            if field.modifiers.annotation("Singular").is_none() {
                members.push(field.setter(field.name, true));
            }
        }
        let class = Kind::Class(Box::new(Class {
            decorators: [Kind::Name(DERIVED.into()).at(span)].into(),
            ..build::class(name, ClassKind::Class, members, span)
        }));
        let maker = Function {
            receiver: Receiver::None,
            ..method("builder", make(name, Vec::new()), span)
        };
        let class = build::bind_name(name, class.at(span), BindMode::Hoist).at(span);
        [class, definition("builder", maker)]
    }
}

impl DeclaredField<'_> {
    fn span(&self) -> Span {
        self.modifiers.rest
    }

    fn refuses_null(&self) -> bool {
        self.modifiers.annotation("NonNull").is_some()
    }

    /// A boolean `isOpen` has `isOpen()` and `setOpen()`.
    fn accessor_name(&self, prefix: &str) -> String {
        let stem = self.name.strip_prefix("is");
        let stem = stem.filter(|rest| self.is_boolean && rest.starts_with(char::is_uppercase));
        let mut letters = stem.unwrap_or(self.name).chars();
        let first = letters.next().into_iter().flat_map(char::to_uppercase);
        prefix.chars().chain(first).chain(letters).collect()
    }

    fn given(&self) -> Expr {
        Kind::Name(self.name.into()).at(self.span())
    }

    fn parameter(&self) -> Parameter {
        Parameter {
            annotation: self.annotation.as_ref().map(copy_of_type),
            ..build::parameter(self.given())
        }
    }

    fn read(&self) -> Expr {
        build::member(Kind::Name(THIS.into()).at(self.span()), self.name).at(self.span())
    }

    /// A value that must not be null is looked at before it is stored.
    fn stores(&self) -> Vec<Expr> {
        let look = (self.refuses_null()).then(|| Kind::Discard(Box::new(self.given())));
        let store = build::bind(self.read(), self.given(), BindMode::Assign);
        look.into_iter()
            .chain([store])
            .map(|it| it.at(self.span()))
            .collect()
    }

    fn setter(&self, name: &str, is_chained: bool) -> Expr {
        let mut body = self.stores();
        body.extend(is_chained.then(|| gives(Kind::Name(THIS.into()).at(self.span()))));
        let setter = Function {
            parameters: [self.parameter()].into(),
            ..method(name, body, self.span())
        };
        definition(name, setter)
    }
}

fn copy_of_type(declared: &Expr) -> Expr {
    let kind = match &declared.kind {
        Kind::Name(name) => Kind::Name(name.clone()),
        Kind::Import(name) => Kind::Import(name.clone()),
        Kind::Member(member) => build::member(copy_of_type(&member.0), &member.1),
        Kind::Index(parts) => Kind::Index(Box::new(parts.each_ref().map(copy_of_type))),
        Kind::List(parts) => Kind::List(parts.iter().map(copy_of_type).collect()),
        _ => Kind::Unknown(Box::default()),
    };
    kind.at(declared.span)
}

fn gives(result: Expr) -> Expr {
    let span = result.span;
    Kind::Return(Box::new(result)).at(span)
}

fn method(name: &str, body: Vec<Expr>, span: Span) -> Function {
    Function {
        name: name.into(),
        decorators: [Kind::Name(DERIVED.into()).at(span)].into(),
        receiver: Receiver::Implicit,
        ..expressions::anonymous(build::scope(body).at(span), span)
    }
}

/// The name of a method, and how many parameters it has.
fn signature(member: &Expr) -> Option<(String, usize)> {
    let Kind::Bind(bind) = &member.kind else {
        return None;
    };
    let count = bind.function()?.parameters.len();
    Some((bind.target.last_name()?.to_owned(), count))
}
