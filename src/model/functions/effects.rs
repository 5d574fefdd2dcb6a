//! What a function does besides giving its result, through the calls that can be entered.

use super::Callee;
use super::calls::{Target, acts};
use super::flow::{Flow, Options, Value};
use super::parts::Origin;
use super::summary::{Home, Term};
use crate::base::naming;
use crate::eval::Reader;
use crate::eval::fold::Datum;
use crate::eval::value::{Form, Site, V};
use crate::lang::ir::{Bind, Function};
use crate::lang::vocabulary::{LibraryRole, Position, Role, terms};

#[derive(Clone)]
pub struct Effect<'a> {
    pub kind: EffectKind,
    /// What is written, or the object of the call. None for a global or a function.
    pub home: Option<Home>,
    /// What is written, or the call.
    pub value: Value,
    /// The conditions on the way to it.
    pub guards: Vec<Value>,
    /// The field, or the outermost call whose result is thrown away on the way to it.
    pub name: Option<&'a str>,
    pub site: Site<'a>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum EffectKind {
    Write,
    /// A call that cannot be followed, made only for what it does.
    Command,
    /// Such a call whose result is used.
    Query,
}

impl<'a> Flow<'_, 'a> {
    /// Logging is none.
    pub fn effects(&mut self) -> Vec<Effect<'a>> {
        let mut found = Vec::new();
        self.add_effects(0, &[], None, &mut found);
        found
    }

    fn add_effects(
        &mut self,
        scope: usize,
        outer: &[Value],
        statement: Option<Value>,
        found: &mut Vec<Effect<'a>>,
    ) {
        let (summary, frame) = (self.scopes[scope].summary, self.scopes[scope].callee.frame);
        let at = |id| Value { scope, id };
        let guards = |own: Option<_>| outer.iter().copied().chain(own.map(at)).collect::<Vec<_>>();
        for write in &summary.writes {
            let home = write.home.clone().map(|it| self.outermost(scope, it));
            // An object that a caller has just made is nobody's state.
            if home != Some(None) {
                found.push(Effect {
                    kind: EffectKind::Write,
                    name: (home.iter().flatten())
                        .find_map(|it| Some(self.reader.keep_text(it.field.as_ref()?))),
                    home: home.flatten(),
                    value: at(write.value),
                    guards: guards(write.guard),
                    site: frame.site(write.code.span),
                });
            }
        }
        for site in &summary.calls {
            let call = at(site.node);
            let is_result = summary.answers.iter().any(|it| it.value == site.node);
            let is_statement = site.is_statement || statement.is_some() && is_result;
            let statement = statement.or(site.is_statement.then_some(call));
            match self.target(call) {
                _ if self.is_logging(call) => continue,
                Target::Project(inner) => {
                    self.add_effects(inner, &guards(site.guard), statement, found);
                    continue;
                }
                Target::Library(word)
                    if matches!(
                        word.role,
                        Role::Library(
                            LibraryRole::Mutator
                                | LibraryRole::Merge
                                | LibraryRole::Reorders
                                | LibraryRole::Parser
                        )
                    ) =>
                {
                    continue;
                }
                Target::Library(word) if !acts(word.role) => continue,
                Target::Record(_) => continue,
                Target::Library(_) | Target::Unknown => {}
            }
            found.push(Effect {
                kind: if is_statement {
                    EffectKind::Command
                } else {
                    EffectKind::Query
                },
                home: self.object_of(call).and_then(|it| self.home(it)),
                value: call,
                guards: guards(site.guard),
                site: self.site(statement.unwrap_or(call)),
                name: self.called(statement.unwrap_or(call)),
            });
        }
    }

    /// Where the outermost caller can see a value.
    pub fn home(&self, value: Value) -> Option<Home> {
        self.outermost(value.scope, self.node(value).home.as_deref()?.clone())
    }

    fn outermost(&self, scope: usize, inner: Home) -> Option<Home> {
        if scope == 0 {
            return Some(inner);
        }
        let outer = self.home(self.scopes[scope].arguments[inner.parameter]?)?;
        Some(match outer.field.is_none() && !outer.is_inner {
            true => Home {
                parameter: outer.parameter,
                ..inner
            },
            false => Home {
                is_inner: outer.is_inner || inner.is_inner || inner.field.is_some(),
                ..outer
            },
        })
    }

    /// Each constant that it may put in a field of its object. None if it may put anything else there.
    pub fn constants_written(&mut self, field: &str) -> Option<Vec<(Datum<'a>, Site<'a>)>> {
        let own = self.receiver()?;
        let may_be_it =
            |home: &Home| home.parameter == own && home.field.as_ref().is_none_or(|it| it == field);
        let mut found = Vec::new();
        for effect in self.effects() {
            if effect.kind != EffectKind::Write {
                let given = self.given_to(effect.value).into_iter();
                given
                    .filter_map(|it| self.home(it))
                    .all(|it| !may_be_it(&it))
                    .then_some(())?;
            } else if let Some(home) = effect.home.filter(may_be_it) {
                (home.field.is_some() && !home.is_inner).then_some(())?;
                let datum = match self.origin(&Options::of([effect.value])) {
                    Origin::Fixed(datum) => datum,
                    _ if self.action(effect.value) == Some(terms::Term::Clear) => {
                        Datum::List([].into())
                    }
                    _ => return None,
                };
                found.push((datum, effect.site));
            }
        }
        Some(found)
    }

    /// Each field that it sets outside a constructor, with the value.
    fn assignments(&mut self) -> impl Iterator<Item = (&'a str, Value)> {
        self.result();
        self.effects();
        let scopes = self
            .scopes
            .iter()
            .enumerate()
            .filter(|it| !it.1.is_constructor);
        scopes.flat_map(|(scope, it)| {
            it.summary
                .nodes
                .iter()
                .filter_map(move |node| match &node.term {
                    Term::With(name) => Some((
                        name.as_str(),
                        Value {
                            scope,
                            id: node.operands[1],
                        },
                    )),
                    _ => None,
                })
        })
    }

    /// The fields that it may [mark](Self::marks).
    pub fn fields_set(&mut self) -> &'a [&'a str] {
        let names: Vec<_> = self.assignments().map(|it| it.0).collect();
        self.reader.keep_all(&names)
    }

    /// Whether it marks an object by this field: it puts a flag or a time there, and no work of its own.
    pub fn marks(&mut self, field: &str) -> bool {
        let written = Options::of(self.assignments().filter(|it| it.0 == field).map(|it| it.1));
        let (values, result) = (self.settled(written).values, self.result());
        let is_mark = |it: &Value| match self.term(*it) {
            Term::Call(arguments) => arguments.is_empty(),
            term => matches!(term, Term::Bool(_) | Term::Parameter(_)),
        };
        values.iter().any(is_mark)
            && self
                .field(&result, field)
                .is_none_or(|it| it.values.is_empty())
    }

    /// What decides whether the function, or one that it has entered, fails.
    pub fn refusals(&mut self) -> Vec<Value> {
        self.effects();
        let each = self.scopes.iter().enumerate();
        let each = each.flat_map(|(scope, it)| {
            it.summary
                .refusals
                .iter()
                .map(move |&id| Value { scope, id })
        });
        each.collect()
    }

    /// The function and those that it calls. None if there are more than can be entered.
    pub fn reached(&mut self) -> Option<Vec<Callee<'a>>> {
        self.effects();
        (!self.is_cut_short).then(|| self.scopes.iter().map(|it| it.callee).collect())
    }

    /// Whether a function that it calls names this type of error.
    pub fn calls_what_names(&mut self, name: &str) -> bool {
        self.effects();
        let mut nodes = self.scopes[1..].iter().flat_map(|it| &it.summary.nodes);
        nodes.any(|node| match &node.term {
            Term::Global(names) => names.last().is_some_and(|it| it == name),
            term => matches!(term, Term::Field(own) if own == name),
        })
    }

    /// Whether it can reject on some condition, and does nothing else.
    pub fn only_judges(&mut self) -> bool {
        let mut rejects = !self.refusals().is_empty();
        let (answers, effects) = (self.result().values, self.effects());
        // `port.parse::<u16>()?;` or `requireNonNull(owner);` is there only to fail.
        if effects.is_empty() {
            let statements = self.summary().calls.iter().filter(|it| it.is_statement);
            let mut roles = statements.map(|it| {
                self.role(Value {
                    scope: 0,
                    id: it.node,
                })
            });
            rejects |= roles.any(|it| {
                matches!(
                    it,
                    Some(Role::Library(LibraryRole::Convert | LibraryRole::Unwrap))
                )
            }) || self.summary().may_raise && self.reader.semantics.is_statically_typed;
        }
        for effect in effects {
            // `Preconditions.checkArgument(..)` or `Assert.hasText(..)`
            let outside = (self.operands(effect.value).first())
                .and_then(|&it| self.meaning(it)?.external_name());
            let is_assertion = self.called(effect.value).is_some_and(naming::is_assertion)
                || outside.is_some_and(naming::is_rejection);
            match effect.kind {
                EffectKind::Query if !answers.contains(&effect.value) => {}
                EffectKind::Command | EffectKind::Query if is_assertion => rejects = true,
                _ => return false,
            }
        }
        rejects && !self.summary().suspends
    }
}

impl<'a> Reader<'a> {
    /// Whether `cache[key]`, `with timer:` or a property may change an object, with no call in sight.
    pub fn changes_unasked(&mut self, object: V<'a>) -> bool {
        let ancestors = self.class_of(object).map(|it| self.ancestors(it));
        let runs_unasked = |method: &Function| {
            let is_implicit = terms::term(self.file.language, Position::Definition, &method.name)
                == Some(terms::Term::Implicit);
            self.semantics.has_accessors
                && !matches!(
                    self.vocabulary.role(Position::Definition, &method.name),
                    Some(Role::Class(_))
                )
                && (is_implicit || !method.decorators.is_empty())
        };
        ancestors.into_iter().flatten().any(|it| match it.form {
            Form::Class { class, frame } => {
                class
                    .body
                    .binds()
                    .filter_map(Bind::function)
                    .any(|function| {
                        runs_unasked(function)
                            && !Callee {
                                function,
                                frame,
                                class: Some(it),
                            }
                            .summary()
                            .writes
                            .is_empty()
                    })
            }
            _ => false,
        })
    }
}
