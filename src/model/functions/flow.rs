//! Follows values through the summaries of a function and of those that it calls.

use std::rc::Rc;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::Callee;
use super::calls::Target;
use super::summary::{Boundary, Id, Node, Summary, Term};
use crate::base::naming;
use crate::base::source::Span;
use crate::eval::Reader;
use crate::eval::fold::Datum;
use crate::eval::value::{Form, Site, V};
use crate::lang::ir::{Name, Operator};
use crate::lang::vocabulary::{LibraryRole, Relation, Role};

/// Values that one flow may look into. Any further one is computed.
const STEPS: usize = 5_000;

/// One function on every path. Its own parameters stay symbolic.
pub struct Flow<'r, 'a> {
    pub reader: &'r mut Reader<'a>,
    /// The function itself, then each call that has been entered.
    pub(super) scopes: Vec<Scope<'a>>,
    pub(super) targets: FxHashMap<Value, Target<'a>>,
    steps: FxHashMap<Value, Option<Rc<Options>>>,
    /// A limit kept a call from being entered.
    pub(super) is_cut_short: bool,
    /// The test gives it doubles, which change nothing that they are handed.
    pub(super) has_doubles: bool,
}

pub(super) struct Scope<'a> {
    pub callee: Callee<'a>,
    pub summary: &'a Summary,
    /// What the caller gave for each parameter.
    pub arguments: Vec<Option<Value>>,
    /// The parameter that holds its object.
    pub receiver: Option<usize>,
    pub is_constructor: bool,
    pub depth: usize,
    /// The call that entered it.
    pub call: Option<Value>,
}

/// A node of a summary, in one call of its function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Value {
    pub(super) scope: usize,
    pub(super) id: Id,
}

/// All that a value may be.
#[derive(Clone, Default)]
pub struct Options {
    pub values: Vec<Value>,
    /// What chooses among them.
    pub conditions: Vec<Value>,
    /// It is a field that some path leaves out.
    pub may_be_absent: bool,
    /// For a field, one record that takes it in, and where.
    pub written: Option<(Value, Span)>,
}

pub(super) struct Entry<'a> {
    /// One with none may be any.
    pub key: Option<&'a str>,
    pub value: Value,
    pub written: Span,
}

/// All that some values rest on.
#[derive(Default)]
pub struct Inputs {
    pub values: FxHashSet<Value>,
    /// By their places.
    pub parameters: FxHashSet<usize>,
    /// Something was not understood, so there may be more.
    pub is_open: bool,
}

impl Options {
    pub fn of(values: impl IntoIterator<Item = Value>) -> Self {
        Options {
            values: values.into_iter().collect(),
            ..Options::default()
        }
    }
}

impl<'r, 'a> Flow<'r, 'a> {
    pub fn new(reader: &'r mut Reader<'a>, callee: Callee<'a>) -> Self {
        Flow {
            reader,
            scopes: vec![Scope::new(callee, callee.class.is_some(), false)],
            targets: FxHashMap::default(),
            steps: FxHashMap::with_capacity_and_hasher(28, FxBuildHasher),
            is_cut_short: false,
            has_doubles: false,
        }
    }

    pub fn callee(&self) -> Callee<'a> {
        self.scopes[0].callee
    }

    pub fn summary(&self) -> &'a Summary {
        self.scopes[0].summary
    }

    pub fn node(&self, value: Value) -> &'a Node {
        &self.scopes[value.scope].summary[value.id]
    }

    pub fn term(&self, value: Value) -> &'a Term {
        &self.node(value).term
    }

    pub fn operands(&self, value: Value) -> Vec<Value> {
        self.each_operand(value).collect()
    }

    pub(super) fn each_operand(&self, value: Value) -> impl Iterator<Item = Value> + use<'a> {
        let operands = self.node(value).operands.iter();
        operands.map(move |&id| Value { id, ..value })
    }

    pub(super) fn operand(&self, value: Value, place: usize) -> Value {
        let id = self.node(value).operands[place];
        Value { id, ..value }
    }

    pub fn site(&self, value: Value) -> Site<'a> {
        let frame = self.scopes[value.scope].callee.frame;
        frame.site(self.node(value).code.span)
    }

    /// What the function gives when it does not fail.
    pub fn result(&mut self) -> Options {
        self.options(self.result_of(0))
    }

    pub(super) fn result_of(&self, scope: usize) -> Value {
        let Scope { summary, .. } = self.scopes[scope];
        let id = match self.scopes[scope].is_constructor {
            true => summary.object,
            false => summary.result,
        };
        Value { scope, id }
    }

    pub fn options(&mut self, value: Value) -> Options {
        self.settled(Options::of([value]))
    }

    /// Looks through variables, choices, fields, wrappers and the calls that can be entered.
    pub fn settled(&mut self, mut options: Options) -> Options {
        let mut open = std::mem::take(&mut options.values);
        open.reverse();
        let mut seen = FxHashSet::default();
        while let Some(value) = open.pop() {
            match seen.insert(value).then(|| self.step(value)) {
                Some(Some(next)) => {
                    open.extend(next.values.iter().rev());
                    options.conditions.extend(&next.conditions);
                    options.may_be_absent |= next.may_be_absent;
                }
                Some(None) => options.values.push(value),
                None => {}
            }
        }
        options
    }

    /// The values that one stands for. None if it is what it is.
    pub(super) fn step(&mut self, value: Value) -> Option<Rc<Options>> {
        if let Some(known) = self.steps.get(&value) {
            return known.clone();
        }
        (self.steps.len() < STEPS).then_some(())?;
        // `node = node.next` in a loop asks for itself.
        self.steps.insert(value, None);
        let next = self.next(value).map(Rc::new);
        self.steps.insert(value, next.clone());
        next
    }

    fn next(&mut self, value: Value) -> Option<Options> {
        let chosen = |count: usize| Options {
            conditions: self.each_operand(value).skip(count).collect(),
            ..Options::of(self.each_operand(value).take(count))
        };
        let mut operands = self.each_operand(value);
        let same = match (self.term(value), [(); 3].map(|()| operands.next())) {
            (Term::Choice(count), _) => return Some(chosen(*count)),
            (Term::Carried, _) => return Some(chosen(2)),
            (Term::Parameter(place), [default, ..]) if value.scope > 0 => {
                self.scopes[value.scope].arguments[*place].or(default)?
            }
            (Term::Field(name), [Some(owner), None, _]) => {
                return self.field(&Options::of([owner]), name);
            }
            (Term::Index, [Some(owner), Some(key), None]) => match self.term(key) {
                Term::Text(name) => return self.field(&Options::of([owner]), name),
                Term::Number(0.0) if self.gives_value_and_error(owner) => owner,
                Term::Number(place) => {
                    return self.field(&Options::of([owner]), &place.to_string());
                }
                _ => return None,
            },
            (Term::Op(Operator::Unwrap | Operator::Cast), [Some(inner), None, _]) => inner,
            (Term::Passed, [Some(object), Some(call), None]) => {
                match self.leaves_alone(call, object) {
                    true => object,
                    false => self.left_by(call, object)?,
                }
            }
            (Term::Call(_), _) => match self.target(value) {
                Target::Project(scope) => self.result_of(scope),
                Target::Library(word) => match (word.role, &self.given_to(value)[..]) {
                    (Role::Library(LibraryRole::Variant), _)
                        if word.relation == Some(Relation::Err) =>
                    {
                        return Some(Options::default());
                    }
                    (
                        Role::Library(
                            LibraryRole::Variant
                            | LibraryRole::Transparent
                            | LibraryRole::Convert
                            | LibraryRole::Into,
                        ),
                        &[only],
                    )
                    | (Role::Library(LibraryRole::Collect), &[only])
                    | (Role::Library(LibraryRole::Unwrap), &[only, ..]) => only,
                    _ => return None,
                },
                _ => return None,
            },
            _ => return None,
        };
        Some(Options::of([same]))
    }

    fn gives_value_and_error(&mut self, call: Value) -> bool {
        matches!(self.term(call), Term::Call(_))
            && matches!(self.target(call), Target::Project(scope)
                if self.scopes[scope].summary.results_with_error == Some(2))
    }

    /// The entries of a record that is built here, in order.
    pub(super) fn entries(&mut self, record: Value) -> Option<Vec<Entry<'a>>> {
        let count = self.node(record).operands.len();
        let (keys, first): (Vec<_>, _) = match self.term(record) {
            Term::Record(keys) => (keys.iter().map(Option::as_deref).collect(), 0),
            Term::List if (self.each_operand(record)).all(|it| *self.term(it) != Term::Spread) => {
                let place = |at: usize| Some(self.reader.keep_text(&at.to_string()));
                ((0..count).map(place).collect(), 0)
            }
            Term::Call(names) if let Target::Record(fields) = self.target(record) => {
                let mut in_order = fields.iter().copied();
                let keys = names
                    .iter()
                    .map(|it| it.as_deref().or_else(|| in_order.next()));
                (keys.collect(), 1)
            }
            _ => return None,
        };
        let entry = |(key, at): (_, usize)| Entry {
            key,
            value: self.operand(record, at),
            written: self.node(record).written[at],
        };
        let mut entries: Vec<_> = keys.into_iter().zip(first..).map(entry).collect();
        // The base of a struct fills only what is left.
        if first == 0 && count > entries.len() {
            entries.sort_by_key(|it| it.key.is_some());
        }
        Some(entries)
    }

    /// One field of an object, as it was put in. None if that cannot be told on every path.
    pub fn field(&mut self, owner: &Options, name: &str) -> Option<Options> {
        let (mut found, mut open) = (Options::default(), vec![owner.clone()]);
        let mut seen = FxHashSet::default();
        while let Some(owners) = open.pop() {
            let owners = self.settled(owners);
            found.conditions.extend(owners.conditions);
            found.may_be_absent |= owners.may_be_absent;
            for owner in owners.values.into_iter().filter(|&it| seen.insert(it)) {
                match self.term(owner) {
                    Term::With(own) if own == name => {
                        found.values.push(self.operand(owner, 1));
                        found.written = Some((owner, self.node(owner).written[1]));
                    }
                    Term::With(_) => open.push(Options::of([self.operand(owner, 0)])),
                    Term::Null => found.may_be_absent = true,
                    term => {
                        let entries = self.entries(owner)?;
                        match entries
                            .iter()
                            .rfind(|it| it.key.is_none_or(|own| own == name))
                        {
                            Some(entry) => {
                                found.values.push(entry.key.map(|_| entry.value)?);
                                found.written = Some((owner, entry.written));
                            }
                            // A class has defaults and methods besides.
                            None if matches!(term, Term::Record(_))
                                && entries.len() == self.node(owner).operands.len() =>
                            {
                                found.may_be_absent = true
                            }
                            None => return None,
                        }
                    }
                }
            }
        }
        found.values.dedup();
        if found.values.len() == 1 && !found.may_be_absent {
            found.conditions.clear();
        }
        // A constructor only stores what its caller wrote.
        while let Some((owner, _)) = found.written
            && let Some(&last) = found.values.last()
            && let Term::Parameter(place) = self.term(last)
            && let Some(call) = self.scopes[owner.scope].call
            && let Some(given) = self.scopes[last.scope].arguments[*place]
            && let Some(at) = self.operands(call).iter().rposition(|it| *it == given)
        {
            found.values.pop();
            found.values.push(given);
            found.written = Some((call, self.node(call).written[at]));
        }
        let is_stale = |&it: &Value| self.node(it).is_changed_later;
        (!found.values.iter().any(is_stale)).then_some(found)
    }

    /// What a name, or a member of one, stands for outside the function.
    pub(super) fn meaning(&mut self, value: Value) -> Option<V<'a>> {
        let frame = self.scopes[value.scope].callee.frame;
        match self.term(value) {
            Term::Global(names) => Some(self.reader.lookup_path(names, frame)),
            Term::Field(name) => {
                let owner = self.meaning(self.operand(value, 0))?;
                Some(self.reader.member_of(owner, name))
            }
            _ => None,
        }
    }

    /// A literal, a constant or an empty collection.
    pub fn constant(&mut self, value: Value) -> Option<Datum<'a>> {
        Some(match self.term(value) {
            Term::Null => Datum::Null,
            Term::Bool(truth) => Datum::Bool(*truth),
            Term::Number(number) => Datum::Number(*number),
            Term::Text(text) => Datum::literal(text),
            _ if self.is_empty(value) => Datum::List([].into()),
            _ => {
                let constant = self.meaning(value)?;
                matches!(constant.form, Form::Constant { .. }).then_some(())?;
                self.reader.datum(constant)
            }
        })
        .filter(|it| !matches!(it, Datum::Unknown | Datum::Object(_)))
    }

    /// What a boundary's limit comes to, if it is made of literals and constants alone.
    pub fn limit(&mut self, boundary: &Boundary) -> Option<Datum<'a>> {
        let limit = Value {
            scope: 0,
            id: boundary.limit_node,
        };
        self.is_constant(limit).then_some(())?;
        let limit = *self.options(limit).values.first()?;
        Some(self.constant(limit).unwrap_or(Datum::Unknown))
    }

    fn is_constant(&mut self, value: Value) -> bool {
        let is_named_so = || self.name(value).is_some_and(naming::is_constant);
        match (self.term(value), &self.operands(value)[..]) {
            (Term::Number(_) | Term::Text(_), _) => true,
            (Term::Carried, &[first, next, _]) => first == next && self.is_constant(first),
            (Term::Op(_), operands @ [_, ..]) => operands.iter().all(|&it| self.is_constant(it)),
            (Term::Field(_), _) if let Some(home) = &self.node(value).home => {
                is_named_so() && Some(home.parameter) == self.receiver()
            }
            (Term::Global(_) | Term::Field(_), _) => {
                let is_named_so = is_named_so();
                self.meaning(value).is_some_and(|it| {
                    is_named_so && !matches!(it.form, Form::Class { .. })
                        || self.reader.datum(it).number().is_some()
                })
            }
            _ => false,
        }
    }

    pub(super) fn is_empty(&mut self, value: Value) -> bool {
        match self.term(value) {
            Term::List | Term::Record(_) => self.node(value).operands.is_empty(),
            Term::Call(arguments) => {
                arguments.is_empty() && self.role(value) == LibraryRole::Collection
            }
            _ => false,
        }
    }

    pub fn inputs(&mut self, options: &Options) -> Inputs {
        self.inputs_until(options, |_| false)
    }

    pub(super) fn rests_on_a_parameter(&mut self, options: &Options) -> bool {
        let has_one = |it: &Inputs| !it.parameters.is_empty();
        has_one(&self.inputs_until(options, has_one))
    }

    fn inputs_until(&mut self, options: &Options, is_enough: impl Fn(&Inputs) -> bool) -> Inputs {
        let mut inputs = Inputs::default();
        let mut open = [&options.values[..], &options.conditions].concat();
        while let Some(value) = open.pop().filter(|_| !is_enough(&inputs)) {
            if !inputs.values.insert(value) {
                continue;
            }
            if let Some(next) = self.step(value) {
                open.extend(next.values.iter().chain(&next.conditions));
                continue;
            }
            match self.term(value) {
                Term::Parameter(place) if value.scope == 0 => _ = inputs.parameters.insert(*place),
                Term::Passed => open.extend(self.each_operand(self.operand(value, 1))),
                Term::Unknown => inputs.is_open = true,
                _ => {}
            }
            open.extend(self.each_operand(value));
        }
        inputs.is_open |= self.steps.len() >= STEPS;
        inputs
    }

    /// The name by which the source knows a value.
    pub fn name(&self, value: Value) -> Option<&'a str> {
        let node = self.node(value);
        node.variable.as_deref().or_else(|| match &node.term {
            Term::Field(name) => Some(name.as_str()),
            Term::Global(names) => names.last().map(Name::as_str),
            Term::Index if let Term::Text(key) = self.term(self.operand(value, 1)) => Some(key),
            Term::Call(_) => self.name(self.operand(value, 0)),
            _ => None,
        })
    }
}
