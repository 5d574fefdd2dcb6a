//! The parts of what a function gives and does, and where each comes from.

use super::calls::Target;
use super::effects::EffectKind;
use super::flow::{Entry, Flow, Options, Value};
use super::summary::{Home, Term};
use crate::base::naming;
use crate::eval::fold::Datum;
use crate::eval::value::{Form, Site, V};
use crate::lang::ir::Bind;

/// Something that a function computes, and that a check could look at.
#[derive(Clone)]
pub struct Part<'a> {
    pub kind: PartKind<'a>,
    /// What the source calls it.
    pub name: Option<&'a str>,
    pub options: Options,
    /// The expression that gives it, or the statement that has the effect.
    pub site: Site<'a>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum PartKind<'a> {
    /// The whole result.
    Result,
    /// A field of the result, or one of several results by its place.
    Field(&'a str),
    /// A value that is put into the text that it gives.
    Hole,
    /// A field that it writes, by the parameter that holds the object.
    State(usize),
    /// A call of a collaborator.
    Command,
}

/// Where a value comes from, on every path that answers.
pub enum Origin<'a> {
    /// A parameter, or what lies along these fields of it.
    Given {
        parameter: usize,
        path: Vec<&'a str>,
        /// Code that cannot be followed has had it in hand.
        is_passed: bool,
    },
    Fixed(Datum<'a>),
    Computed,
}

impl<'a> Flow<'_, 'a> {
    pub fn origin(&mut self, options: &Options) -> Origin<'a> {
        let values = self.settled(options.clone());
        let mut origins = values.values.iter().map(|&it| self.origin_of(it, 0));
        let first = origins.next().filter(|_| !values.may_be_absent);
        let agree = |one, other| match (one, other) {
            (Origin::Fixed(one), Origin::Fixed(other)) if one.equals(&other) == Some(true) => {
                Some(Origin::Fixed(one))
            }
            (
                Origin::Given {
                    parameter,
                    path,
                    is_passed,
                },
                Origin::Given {
                    parameter: other,
                    path: along,
                    is_passed: also,
                },
            ) if (parameter, &path) == (other, &along) => Some(Origin::Given {
                parameter,
                path,
                is_passed: is_passed || also,
            }),
            _ => None,
        };
        match first.and_then(|first| origins.try_fold(first, agree)) {
            Some(Origin::Fixed(_)) if self.is_update(options) => Origin::Computed,
            origin => origin.unwrap_or(Origin::Computed),
        }
    }

    /// `{ ...draft, status: "published" }` changes the state of what it is given.
    fn is_update(&mut self, field: &Options) -> bool {
        let entries = field.written.and_then(|it| self.entries(it.0));
        (entries.into_iter().flatten()).any(|it| it.key.is_none() && self.home(it.value).is_some())
    }

    fn origin_of(&mut self, mut value: Value, depth: usize) -> Origin<'a> {
        let field = match self.term(value) {
            // An argument that overrides a default has an effect.
            Term::Parameter(parameter) if value.scope == 0 && self.operands(value).is_empty() => {
                return Origin::Given {
                    parameter: *parameter,
                    path: Vec::new(),
                    is_passed: false,
                };
            }
            _ if let Some(datum) = self.constant(value) => return Origin::Fixed(datum),
            Term::Field(name) => Some(name.as_str()),
            Term::Index if let Term::Text(key) = self.term(self.operand(value, 1)) => Some(&**key),
            Term::Passed => None,
            // `order.getCustomer()`
            Term::Call(arguments)
                if arguments.is_empty()
                    && self.reader.semantics.has_class_scope
                    && let Some(name) = self.called(value).and_then(naming::field_of_getter)
                    && let Some(object) = self.object_of(value)
                    && self
                        .home(object)
                        .is_some_and(|it| Some(it.parameter) != self.receiver()) =>
            {
                value = self.operand(value, 0);
                Some(self.reader.keep_text(&name))
            }
            _ => return Origin::Computed,
        };
        let owners = self.options(self.operand(value, 0)).values;
        match Some(&owners[..]).filter(|_| depth < 16) {
            Some(&[owner])
                if let Origin::Given {
                    parameter,
                    mut path,
                    is_passed,
                } = self.origin_of(owner, depth + 1) =>
            {
                path.extend(field);
                Origin::Given {
                    parameter,
                    path,
                    is_passed: is_passed || field.is_none(),
                }
            }
            _ => Origin::Computed,
        }
    }

    /// The parameter, and the fields of it, that lie untouched along a path from `owner`.
    pub fn given_along(
        &mut self,
        mut owner: Options,
        mut path: &[&'a str],
    ) -> Option<(usize, Vec<&'a str>)> {
        for _ in 0..16 {
            owner = self.settled(owner);
            if let Origin::Given {
                parameter,
                path: outer,
                is_passed: false,
            } = self.origin(&owner)
            {
                return Some((parameter, [&outer, path].concat()));
            }
            let (&[only], [name, rest @ ..]) = (&owner.values[..], path) else {
                return None;
            };
            owner = match self.term(only) {
                _ if let Some(field) = self.field(&owner, name) => {
                    path = rest;
                    field
                }
                Term::With(other) if other != name => Options::of([self.operand(only, 0)]),
                _ => match &self.entries(only)?[..] {
                    [base, others @ ..]
                        if base.key.is_none()
                            && others
                                .iter()
                                .all(|it| it.key.is_some_and(|key| key != *name)) =>
                    {
                        Options::of([base.value])
                    }
                    _ => return None,
                },
            };
        }
        None
    }

    /// The call of a collaborator whose answer a value is on every path, or along which fields of it.
    pub fn collaborator_behind(&mut self, part: &Options) -> Option<(Value, Vec<&'a str>)> {
        let (mut part, mut path) = (self.settled(part.clone()), Vec::new());
        loop {
            let (&[only], false) = (&part.values[..], part.may_be_absent) else {
                return None;
            };
            match self.term(only) {
                Term::Call(_) => {
                    let is_outside = match self.target(only) {
                        Target::Unknown => true,
                        // `client.get(...)` is spelt as a library's method is.
                        Target::Library(_) => self.is_on_an_input(only),
                        _ => false,
                    };
                    return is_outside.then_some((only, path));
                }
                _ if path.len() >= 4 => return None,
                Term::Field(name) => path.insert(0, name.as_str()),
                Term::Index if let Term::Text(key) = self.term(self.operand(only, 1)) => {
                    path.insert(0, key)
                }
                _ => return None,
            }
            part = self.options(self.operand(only, 0));
        }
    }

    /// Whether a call is made on a parameter, or on a field of one.
    pub fn is_on_an_input(&mut self, call: Value) -> bool {
        self.object_of(call).and_then(|it| self.home(it)).is_some()
    }

    /// The default of a field that the one record which it builds leaves out.
    pub fn default_of(&mut self, field: &'a str) -> Option<V<'a>> {
        let [only] = self.result().values[..] else {
            return None;
        };
        let is_left_out = |it: &Entry| it.key.is_some_and(|key| key != field);
        (matches!(self.term(only), Term::Call(_)) && self.entries(only)?.iter().all(is_left_out))
            .then_some(())?;
        let class = self.meaning(self.operand(only, 0))?;
        // A validator may set it.
        let may_set = |it: V| match it.form {
            Form::Class { class, .. } => {
                (class.body.binds().filter_map(Bind::function)).any(|it| !it.decorators.is_empty())
            }
            _ => false,
        };
        (!self.reader.ancestors(class).into_iter().any(may_set))
            .then(|| self.reader.member_of(class, field))
    }

    /// The arguments of a call that are computed from the function's own.
    pub fn computed_arguments(&mut self, call: Value) -> Vec<Part<'a>> {
        let (mut parts, own) = (Vec::new(), self.receiver());
        for (at, argument) in self.operands(call).into_iter().enumerate().skip(1) {
            let options = self.options(argument);
            if matches!(self.origin(&options), Origin::Computed)
                && (self.collaborator_behind(&options)).is_none_or(|it| self.role(it.0).is_some())
                && (self.inputs(&options).parameters.iter()).any(|&it| Some(it) != own)
            {
                parts.push(Part {
                    kind: PartKind::Result,
                    name: self.called(call),
                    site: Site {
                        span: self.node(call).written[at],
                        ..self.site(call)
                    },
                    options,
                });
            }
        }
        parts
    }

    /// What lies along some fields of the result. None if that cannot be told on every path.
    pub fn part_at(&mut self, path: &[&str]) -> Option<Options> {
        let result = self.result();
        let part = path
            .iter()
            .try_fold(result, |owner, name| self.field(&owner, name))?;
        Some(self.settled(part))
    }

    /// All that it computes from its inputs. What is given or fixed is left out.
    pub fn parts(&mut self) -> Vec<Part<'a>> {
        let mut parts = self.parts_of_result();
        parts.retain(|it| {
            it.kind == PartKind::Hole || matches!(self.origin(&it.options), Origin::Computed)
        });
        // The calls behind the result are entered first, since only so many can be.
        let all = parts.iter().rev().map(|it| &it.options);
        self.inputs(&Options::of(
            all.flat_map(|it| it.values.iter().chain(&it.conditions))
                .copied(),
        ));
        parts.retain(|it| self.rests_on_a_parameter(&it.options));
        let own = self.receiver().filter(|_| self.scopes[0].is_constructor);
        for effect in self.effects() {
            let kind = match (effect.kind, &effect.home) {
                (_, Some(home)) if Some(home.parameter) == own => continue,
                // After `let mut area = given.area`, a write may go to a copy.
                (EffectKind::Write, Some(home))
                    if home.is_inner
                        && Some(home.parameter) != self.receiver()
                        && self.reader.semantics.is_statically_typed =>
                {
                    continue;
                }
                (EffectKind::Write, Some(home)) => PartKind::State(home.parameter),
                (EffectKind::Command, _) => PartKind::Command,
                _ => continue,
            };
            let options = Options {
                conditions: effect.guards,
                ..Options::of([effect.value])
            };
            parts.push(Part {
                kind,
                name: effect.name,
                options,
                site: effect.site,
            });
        }
        parts
    }

    /// The names of its [parts](Self::parts), each once.
    pub fn part_names(&mut self) -> &'a [&'a str] {
        let mut names: Vec<_> = self.parts().iter().filter_map(|it| it.name).collect();
        names.sort_unstable();
        names.dedup();
        self.reader.keep_all(&names)
    }

    fn parts_of_result(&mut self) -> Vec<Part<'a>> {
        let result = self.result();
        let mut parts = Vec::new();
        for key in self.keys(&result) {
            let Some(options) = self.field(&result, key) else {
                continue;
            };
            let is_place = key.starts_with(|first: char| first.is_numeric());
            let variable = options.values.first().and_then(|&it| self.name(it));
            parts.extend(options.written.map(|(owner, span)| Part {
                kind: PartKind::Field(key),
                name: if is_place { variable } else { Some(key) },
                site: Site {
                    span,
                    ..self.site(owner)
                },
                options,
            }));
        }
        if parts.is_empty() {
            parts = self.holes(&result);
        }
        if let Some(&last) = result.values.last().filter(|_| parts.is_empty()) {
            parts.push(Part {
                kind: PartKind::Result,
                name: None,
                site: self.site(last),
                options: result,
            });
        }
        parts
    }

    /// The fields that are put into a record on any path.
    pub(super) fn keys(&mut self, record: &Options) -> Vec<&'a str> {
        let (mut keys, mut open) = (Vec::new(), record.values.clone());
        let mut seen = rustc_hash::FxHashSet::default();
        while let Some(value) = open.pop() {
            match self.term(value) {
                _ if !seen.insert(value) => {}
                Term::With(key) => {
                    keys.push((self.site(value).span, key.as_str()));
                    open.extend(self.options(self.operand(value, 0)).values);
                }
                _ => {
                    let entries = self.entries(value).into_iter().flatten();
                    keys.extend(entries.filter_map(|it| Some((it.written, it.key?))));
                }
            }
        }
        keys.sort_unstable();
        let mut seen = rustc_hash::FxHashSet::default();
        (keys
            .into_iter()
            .map(|it| it.1)
            .filter(|it| seen.insert(*it)))
        .collect()
    }

    /// Whether it gives back its own object, as a builder does.
    pub fn is_chained(&mut self) -> bool {
        let is_own = |home: Home| home.field.is_none() && !home.is_inner;
        let results = self.result().values;
        let mut homes = results.into_iter().filter_map(|it| self.home(it));
        homes.any(|it| Some(it.parameter) == self.receiver() && is_own(it))
    }

    /// Whether a parameter goes into what it gives.
    pub fn keeps(&mut self, parameter: usize) -> bool {
        let result = self.result();
        self.inputs(&result).parameters.contains(&parameter)
    }

    /// Whether it takes arguments and looks at none.
    pub fn ignores_its_arguments(&mut self) -> bool {
        let (summary, receiver) = (self.summary(), self.receiver());
        let declared = 0..self.callee().function.parameters.len();
        let mut others = declared.filter(|&at| Some(at) != receiver).peekable();
        others.peek().is_some()
            && others.all(|at| {
                let id = summary.parameters[at];
                summary.result != id && summary.nodes.iter().all(|it| !it.operands.contains(&id))
            })
    }

    /// The names of the variables and functions through which a part is computed.
    pub fn names_behind(&mut self, part: &Part<'a>) -> Vec<&'a str> {
        let values = self.inputs(&part.options).values.into_iter();
        let computed = values.filter(|&it| {
            matches!(
                self.term(it),
                Term::Op(_) | Term::Call(_) | Term::Choice(_) | Term::Carried
            )
        });
        let mut names: Vec<_> = computed
            .filter_map(|it| self.node(it).variable.as_deref())
            .collect();
        names.sort_unstable();
        names.dedup();
        names
    }
}
