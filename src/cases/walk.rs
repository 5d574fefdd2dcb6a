//! Walks the body of a function with the values of one call, to see where that call can end.
//! Only this body is read: whatever it calls gives an unknown value.

mod values;

use rustc_hash::FxHashMap;

use super::datum::{self, Datum};
use super::outline::{Outline, names_in_pattern};
use crate::ids::LanguageId;
use crate::ir::{
    BindMode, Block, Branch, Expr, Function, Gathers, Kind, Loop, OWN_CLASS, Operator, Receiver,
    THIS,
};
use crate::trace::Machine;
use crate::trace::value::{Argument, Frame, V};

/// Expressions read for one call.
const STEPS: usize = 20_000;

/// One call of a function of the implementation.
#[derive(Clone, Copy)]
pub struct Invoked<'a> {
    pub function: &'a Function,
    pub frame: &'a Frame<'a>,
    pub class: Option<V<'a>>,
    /// None inside it stands for an object that is still being built.
    pub receiver: Option<Option<V<'a>>>,
    pub arguments: &'a [Argument<'a>],
}

pub enum End<'a> {
    /// By its index in the outline.
    Exit(usize),
    Return(Datum<'a>),
}

#[derive(Default)]
pub struct Ends<'a> {
    /// Every way in which the call may end.
    pub possible: Vec<End<'a>>,
    /// Something that it calls may fail first.
    pub may_fail_elsewhere: bool,
    /// A failure of that kind may be returned, as `?` does.
    pub may_pass_on: bool,
}

impl<'a> Ends<'a> {
    pub fn may_take(&self, exit: usize) -> bool {
        self.possible
            .iter()
            .any(|end| matches!(end, End::Exit(it) if *it == exit))
    }

    pub fn certain(&self) -> Option<&End<'a>> {
        match &self.possible[..] {
            [only] => Some(only),
            _ => None,
        }
    }
}

type Scopes<'a> = Vec<FxHashMap<&'a str, Datum<'a>>>;

pub struct Walk<'w, 'a> {
    machine: &'w mut Machine<'a>,
    outline: &'w Outline<'a>,
    call: Invoked<'a>,
    language: LanguageId,
    /// The comparison that is read with its nudged operator.
    pub nudged: Option<&'a Expr>,
    scopes: Scopes<'a>,
    /// Some path leads here.
    is_live: bool,
    /// The variables at each `break` or `continue` of the innermost loop.
    jumps: Vec<Scopes<'a>>,
    ends: Ends<'a>,
    steps: usize,
}

impl<'w, 'a> Walk<'w, 'a> {
    /// Starts with the parameters bound.
    pub fn new(machine: &'w mut Machine<'a>, outline: &'w Outline<'a>, call: Invoked<'a>) -> Self {
        machine.begin_reading();
        let mut walk = Walk {
            language: machine.file.language,
            machine,
            outline,
            call,
            nudged: None,
            scopes: vec![FxHashMap::default()],
            is_live: true,
            jumps: Vec::new(),
            ends: Ends::default(),
            steps: 0,
        };
        walk.bind_parameters();
        walk
    }

    pub fn variable(&self, name: &str) -> Option<&Datum<'a>> {
        self.scopes.iter().rev().find_map(|scope| scope.get(name))
    }

    pub fn finish(mut self) -> Ends<'a> {
        let result = self.value(&self.call.function.body);
        self.end(End::Return(result));
        if self.steps > STEPS {
            let exits = (0..self.outline.exits.len()).map(End::Exit);
            self.ends.possible = exits.chain([End::Return(Datum::Unknown)]).collect();
            self.ends.may_fail_elsewhere = true;
        }
        self.ends
    }

    fn bind_parameters(&mut self) {
        let Invoked {
            function,
            class,
            receiver,
            arguments,
            ..
        } = self.call;
        let mut parameters = function.parameters.iter();
        self.scopes[0].extend(class.map(|class| (OWN_CLASS, Datum::Object(class))));
        let object =
            receiver
                .flatten()
                .map_or(Datum::Unknown, |it| match datum::read(self.machine, it) {
                    Datum::Unknown => Datum::Object(it),
                    known => known,
                });
        match (function.receiver, receiver) {
            (Receiver::FirstParameter, Some(_)) => {
                parameters
                    .next()
                    .into_iter()
                    .for_each(|it| self.bind(&it.pattern, object.clone()));
            }
            _ => drop(self.scopes[0].insert(THIS, object)),
        }
        let is_open = arguments.iter().any(|it| it.spread);
        let positional = arguments.iter().filter(|it| it.name.is_none());
        let mut in_order = positional.take_while(|it| !it.spread);
        for parameter in parameters {
            let by_name = || {
                arguments
                    .iter()
                    .find(|it| it.name.is_some() && it.name == parameter.name())
            };
            let given = match parameter.gathers {
                Gathers::One => by_name().or_else(|| in_order.next()),
                Gathers::Positional if !is_open => {
                    let rest = in_order
                        .by_ref()
                        .map(|it| datum::read(self.machine, it.value));
                    let rest = Datum::List(rest.collect());
                    self.bind(&parameter.pattern, rest);
                    continue;
                }
                _ => None,
            };
            let is_javascript = self.language == LanguageId::Typescript;
            let value = match (
                given.filter(|it| !is_javascript || it.value.site.text() != "undefined"),
                &parameter.default,
            ) {
                (Some(argument), _) => datum::read(self.machine, argument.value),
                (None, _) if is_open => Datum::Unknown,
                (None, Some(default)) => self.value(default),
                (None, None) if is_javascript => Datum::Null,
                (None, None) => Datum::Unknown,
            };
            self.bind(&parameter.pattern, value);
        }
    }

    fn bind(&mut self, pattern: &'a Expr, value: Datum<'a>) {
        match (&pattern.kind, &value) {
            (Kind::Name(name), _) => {
                self.scopes
                    .last_mut()
                    .into_iter()
                    .for_each(|scope| drop(scope.insert(name, value.clone())));
            }
            (Kind::Op(Operator::Coalesce, parts), _) if parts.len() == 2 => {
                let value = if matches!(value, Datum::Null) {
                    self.value(&parts[1])
                } else {
                    value
                };
                self.bind(&parts[0], value);
            }
            (Kind::Record(record), Datum::Record(_)) => {
                for (key, piece) in &record.entries {
                    let part = match key.as_ref().map(|key| &key.kind) {
                        Some(Kind::Text(name)) => value.entry(name).cloned().unwrap_or(Datum::Null),
                        _ => Datum::Unknown,
                    };
                    self.bind(piece, part);
                }
            }
            (Kind::Member(_) | Kind::Index(_), _) => self.forget(pattern),
            _ => names_in_pattern(pattern, &mut |name| {
                self.scopes
                    .last_mut()
                    .into_iter()
                    .for_each(|scope| drop(scope.insert(name, Datum::Unknown)));
            }),
        }
    }

    fn assign(&mut self, name: &'a str, value: Datum<'a>) {
        let holder = self
            .scopes
            .iter()
            .rposition(|scope| scope.contains_key(name));
        self.scopes[holder.unwrap_or(0)].insert(name, value);
    }

    fn forget(&mut self, target: &'a Expr) {
        names_in_pattern(target, &mut |name| self.assign(name, Datum::Unknown));
    }

    /// Forgets every variable that a stretch of code may assign or change.
    fn forget_within(&mut self, code: &'a Expr) {
        let outline = self.outline;
        let inside = outline
            .assigned
            .iter()
            .filter(|(_, from)| *from <= code.span.end);
        for &(name, _) in inside {
            if code.any(|part| matches!(&part.kind, Kind::Name(own) if own == name)) {
                self.assign(name, Datum::Unknown);
            }
        }
    }

    fn end(&mut self, end: End<'a>) {
        if std::mem::take(&mut self.is_live) {
            self.ends.possible.push(end);
        }
    }

    /// Ends the path if `expr` is an exit of the outline.
    fn exit_at(&mut self, expr: &'a Expr) {
        let exits = &self.outline.exits;
        if let Some(index) = exits.iter().position(|exit| std::ptr::eq(exit.expr, expr)) {
            self.end(End::Exit(index));
        }
    }

    /// The variables here, if a path leads here.
    fn here(&self) -> Option<Scopes<'a>> {
        self.is_live.then(|| self.scopes.clone())
    }

    /// Goes on from wherever any of these paths, or the current one, has come to.
    fn join(&mut self, paths: Vec<Scopes<'a>>) {
        for mut path in paths {
            path.resize_with(self.scopes.len(), Default::default);
            if !std::mem::replace(&mut self.is_live, true) {
                self.scopes = path;
                continue;
            }
            for (scope, other) in self.scopes.iter_mut().zip(path) {
                self.steps += other.len();
                for (name, value) in other {
                    if scope.get(name).and_then(|own| own.equals(&value)) != Some(true) {
                        scope.insert(name, Datum::Unknown);
                    }
                }
            }
        }
    }

    /// Runs code that may or may not run.
    fn perhaps(&mut self, run: impl FnOnce(&mut Self)) {
        let skipped = self.here();
        run(self);
        self.join(skipped.into_iter().collect());
    }

    fn statement(&mut self, expr: &'a Expr) -> Datum<'a> {
        match &expr.kind {
            Kind::Block(block) => return self.block(block),
            Kind::Branch(branch) => return self.branch(branch),
            Kind::Loop(repeat) => self.repeat(expr, repeat),
            Kind::Bind(bind) => {
                let value = bind
                    .value
                    .as_ref()
                    .map_or(Datum::Unknown, |it| self.value(it));
                match (&bind.target.kind, bind.mode) {
                    (Kind::Name(name), BindMode::Assign) => self.assign(name, value.clone()),
                    (_, BindMode::Assign) => self.forget(&bind.target),
                    _ => self.bind(&bind.target, value.clone()),
                }
                return value;
            }
            Kind::Try(attempt) => {
                let (before, ends) = (self.here(), self.ends.possible.len());
                self.value(&attempt.body);
                attempt.otherwise.iter().for_each(|it| drop(self.value(it)));
                for handler in attempt.handlers.iter().filter(|_| before.is_some()) {
                    let others = self.here();
                    self.is_live = false;
                    self.join(before.iter().cloned().collect());
                    self.forget_within(&attempt.body);
                    handler
                        .error
                        .iter()
                        .for_each(|it| self.bind(it, Datum::Unknown));
                    self.value(&handler.body);
                    self.join(others.into_iter().collect());
                }
                if let Some(finally) = &attempt.finally {
                    let was_live = self.is_live;
                    self.is_live |= self.ends.possible.len() > ends;
                    self.value(finally);
                    self.is_live &= was_live;
                }
            }
            Kind::With(with) => {
                self.value(&with.context);
                with.target
                    .iter()
                    .for_each(|it| self.bind(it, Datum::Unknown));
                self.value(&with.body);
            }
            Kind::Return(result) => {
                let result = self.value(result);
                self.end(End::Return(result));
            }
            Kind::Raise(_) => self.exit_at(expr),
            Kind::Jump => {
                self.jumps.extend(self.here());
                self.is_live = false;
            }
            Kind::Function(_) | Kind::Class(_) => {}
            _ => {
                self.ends.may_fail_elsewhere |= matches!(expr.kind, Kind::Assert(_));
                expr.for_each_part(&mut |part| drop(self.value(part)));
            }
        }
        Datum::Unknown
    }

    fn block(&mut self, block: &'a Block) -> Datum<'a> {
        let depth = self.scopes.len();
        self.scopes.extend(block.scoped.then(FxHashMap::default));
        let mut last = Datum::Null;
        block.statements.iter().for_each(|it| last = self.value(it));
        self.scopes.truncate(depth);
        if block.has_value { last } else { Datum::Null }
    }

    fn branch(&mut self, branch: &'a Branch) -> Datum<'a> {
        let (mut paths, mut results) = (Vec::new(), Vec::new());
        let mut last = branch.otherwise.as_ref();
        for (condition, body) in &branch.arms {
            match self.value(condition).truth(self.language) {
                Some(false) => {}
                Some(true) => {
                    last = Some(body);
                    break;
                }
                None => {
                    let before = (self.scopes.clone(), self.is_live);
                    let result = self.value(body);
                    results.extend(self.is_live.then_some(result));
                    paths.extend(self.here());
                    (self.scopes, self.is_live) = before;
                }
            }
        }
        let result = last.map_or(Datum::Null, |body| self.value(body));
        results.extend(self.is_live.then_some(result));
        self.join(paths);
        results
            .pop()
            .filter(|_| results.is_empty())
            .unwrap_or(Datum::Unknown)
    }

    fn repeat(&mut self, expr: &'a Expr, repeat: &'a Loop) {
        let outer = std::mem::take(&mut self.jumps);
        let over = self.value(&repeat.over);
        let is_skipped = match (&repeat.item, &over) {
            (Some(_), Datum::List(items)) => items.is_empty(),
            (Some(_), _) => false,
            (None, _) => over.truth(self.language) == Some(false),
        };
        match (&repeat.item, &over) {
            _ if is_skipped => {}
            // A `switch` is a loop that runs once, too.
            (Some(item), Datum::List(items)) if items.len() == 1 => {
                self.bind(item, items[0].clone());
                self.value(&repeat.body);
            }
            (item, _) => {
                self.forget_within(expr);
                self.perhaps(|walk| {
                    item.iter().for_each(|it| walk.bind(it, Datum::Unknown));
                    walk.value(&repeat.body);
                });
            }
        }
        let jumps = std::mem::replace(&mut self.jumps, outer);
        self.join(jumps);
    }
}
