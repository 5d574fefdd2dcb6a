//! Walks the body of a function with the values of one call, to see where that call can end.
//! Only this body is read: whatever it calls gives an unknown value.

mod values;
mod variables;

use rustc_hash::FxHashMap;

use super::datum::Datum;
use super::outline::Outline;
use crate::base::ids::LanguageId;
use crate::eval::Reader;
use crate::eval::value::{Argument, Frame, V};
use crate::lang::ir::{BindMode, Block, Branch, Expr, Function, Kind, Loop};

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
    reader: &'w mut Reader<'a>,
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
    pub fn new(reader: &'w mut Reader<'a>, outline: &'w Outline<'a>, call: Invoked<'a>) -> Self {
        reader.begin_reading();
        let mut walk = Walk {
            language: reader.file.language,
            reader,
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
