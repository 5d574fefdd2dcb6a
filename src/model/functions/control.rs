//! Blocks, branches, loops and lambdas, as the choices that they make among values.

use super::builder::{Builder, Variables};
use super::exits::{Context, ending};
use super::summary::{Id, Term};
use crate::lang::ir::{BindMode, Block, Branch, Expr, Function, Kind, Loop, Operator, Try};

impl<'f> Builder<'f> {
    /// The body of a function shares the scope of its parameters.
    pub fn body(&mut self, body: &'f Expr) -> Id {
        match &body.kind {
            Kind::Block(block) => self.block(block, false, body),
            _ => self.value(body),
        }
    }

    pub fn block(&mut self, block: &'f Block, is_scoped: bool, code: &'f Expr) -> Id {
        let run = |it: &mut Self| {
            block
                .statements
                .iter()
                .fold(None, |_, each| Some(it.value(each)))
        };
        let last = if is_scoped {
            self.scoped(run)
        } else {
            run(self)
        };
        (last.filter(|_| block.has_value)).unwrap_or_else(|| self.add(Term::Null, &[], code))
    }

    fn scoped<R>(&mut self, run: impl FnOnce(&mut Self) -> R) -> R {
        let outer = std::mem::replace(&mut self.scope, self.variables.len());
        let result = run(self);
        self.variables.truncate(self.scope);
        self.scope = outer;
        result
    }

    pub fn choice(&mut self, options: &[Id], conditions: &[Id], code: &Expr) -> Id {
        let mut distinct = options.to_vec();
        distinct.dedup();
        match distinct[..] {
            [only] => only,
            _ => {
                let operands = [&distinct, conditions].concat();
                self.add(Term::Choice(distinct.len()), &operands, code)
            }
        }
    }

    fn assume(&mut self, condition: Id, code: &Expr) {
        self.guard = Some(match self.guard {
            Some(outer) => self.add(Term::Op(Operator::And), &[outer, condition], code),
            None => condition,
        });
    }

    /// Joins the paths that are still live. Each has the present variables, and perhaps more.
    fn merge(&mut self, paths: Vec<Variables<'f>>, conditions: &[Id], code: &Expr) {
        self.is_live = !paths.is_empty();
        let shared = self.variables.len();
        let mut names: Vec<_> = self.variables.iter().map(|it| it.0).collect();
        for (name, _) in paths.iter().flat_map(|path| &path[shared..]) {
            if !names[shared..].contains(name) {
                names.push(name);
            }
        }
        names.retain(|_| self.is_live);
        let mut merged: Variables = Vec::new();
        let mut choices: Vec<(Vec<Id>, Id)> = Vec::new();
        for (place, name) in names.into_iter().enumerate() {
            let held = |path: &Variables| match place < shared {
                true => Some(path[place].1),
                false => Some(path.iter().rfind(|it| it.0 == name)?.1),
            };
            let options: Vec<_> = paths.iter().filter_map(held).collect();
            // Two names for one object stay so.
            let known = choices.iter().find(|it| it.0 == options).map(|it| it.1);
            let value = known.unwrap_or_else(|| self.choice(&options, conditions, code));
            if value != options[0] {
                self.node(value).variable.get_or_insert(name.into());
                choices.push((options, value));
            }
            merged.push((name, value));
        }
        if self.is_live {
            self.variables = merged;
        }
    }

    /// Runs code that a condition may pass by.
    pub fn perhaps<R>(
        &mut self,
        condition: Id,
        code: &Expr,
        run: impl FnOnce(&mut Self) -> R,
    ) -> R {
        let (before, guard, was_live) = (self.variables.clone(), self.guard, self.is_live);
        self.assume(condition, code);
        let result = run(self);
        if self.variables != before {
            let after = std::mem::replace(&mut self.variables, before.clone());
            let paths = [Some(before), self.is_live.then_some(after)];
            self.merge(paths.into_iter().flatten().collect(), &[condition], code);
        }
        (self.guard, self.is_live) = (guard, was_live);
        result
    }

    pub fn branch(&mut self, branch: &'f Branch, code: &'f Expr) -> Id {
        let (outer, context, was_live) = (self.guard, self.context, self.is_live);
        let (mut paths, mut options, mut tests, mut guards) = (vec![], vec![], vec![], vec![]);
        let (declared, mut has_exit) = (self.variables.len(), false);
        let arms = branch.arms.iter().map(|arm| (Some(&arm.0), Some(&arm.1)));
        for (condition, body) in arms.chain([(None, branch.otherwise.as_ref())]) {
            let test = condition.map(|it| self.value(it));
            let (before, passed) = (self.variables.clone(), self.guard);
            test.into_iter().for_each(|it| self.assume(it, code));
            self.context = Context {
                condition: (condition.or(branch.arms.last().map(|arm| &arm.0)))
                    .or(context.condition),
                ending: condition.and(body).map(ending),
                ..context
            };
            let entered = self.guard;
            let value = match body {
                Some(body) => self.value(body),
                None => self.add(Term::Null, &[], code),
            };
            let after = std::mem::replace(&mut self.variables, before);
            has_exit |= !self.is_live || self.guard != entered;
            if self.is_live {
                paths.push(after);
                options.push(value);
                guards.extend(self.guard);
            }
            (self.guard, self.context, self.is_live) = (passed, context, was_live);
            if let Some(test) = test {
                let fails = self.add(Term::Op(Operator::Not), &[test], code);
                self.assume(fails, code);
                tests.push(test);
            }
        }
        self.guard = match has_exit {
            true => Some(self.add(Term::Op(Operator::Or), &guards, code)),
            false => outer,
        };
        self.variables.truncate(declared);
        self.merge(paths, &tests, code);
        self.choice(&options, &tests, code)
    }

    pub fn repeat(&mut self, repeat: &'f Loop, code: &'f Expr) -> Id {
        let collection = repeat.item.is_some().then(|| self.value(&repeat.over));
        let (over, value) = self.any_number_of_times(code, |it| {
            let over = collection.unwrap_or_else(|| it.value(&repeat.over));
            it.assume(over, code);
            let round = |it: &mut Self| {
                if let Some(pattern) = &repeat.item {
                    let item = it.add(Term::Item, &[over], pattern);
                    it.bind(pattern, item, BindMode::Declare, code);
                }
                it.value(&repeat.body)
            };
            let is_scoped =
                repeat.collects || matches!(&repeat.body.kind, Kind::Block(it) if it.scoped);
            (
                over,
                if is_scoped {
                    it.scoped(round)
                } else {
                    round(it)
                },
            )
        });
        // Nothing comes after `loop { ... }` but by a `break`.
        self.is_live &= self.summary[over].term != Term::Bool(true)
            || repeat.body.any(|part| matches!(part.kind, Kind::Jump));
        let is_filtered = match &repeat.body.kind {
            Kind::Branch(branch) => branch.otherwise.is_none(),
            kind => matches!(kind, Kind::Loop(_)),
        };
        match repeat.collects {
            true => self.add(Term::Each { is_filtered }, &[over, value], code),
            false => self.add(Term::Null, &[], code),
        }
    }

    /// Runs `round` once, with each variable standing for its value in any round. It gives what
    /// decides how many there are, and its own value.
    fn any_number_of_times(
        &mut self,
        code: &'f Expr,
        round: impl FnOnce(&mut Self) -> (Id, Id),
    ) -> (Id, Id) {
        let (before, guard, context) = (self.variables.clone(), self.guard, self.context);
        let (was_live, outer_jumps) = (self.is_live, std::mem::take(&mut self.jumps));
        let mut carried: Vec<Id> = Vec::new();
        for (place, &(_, first)) in before.iter().enumerate() {
            let twin = before[..place].iter().position(|it| it.1 == first);
            let is_twin = |_: &usize| !self.is_scalar(first);
            let id = (twin.filter(is_twin).map(|it| carried[it]))
                .unwrap_or_else(|| self.add(Term::Carried, &[first; 3], code));
            self.node(id).variable = self.summary[first].variable.clone();
            self.variables[place].1 = id;
            carried.push(id);
        }
        self.context.is_in_loop = true;
        let (over, value) = round(self);
        let jumps = std::mem::replace(&mut self.jumps, outer_jumps);
        let guards: Vec<_> = jumps.iter().filter_map(|it| it.1).collect();
        let count = self.variables.len();
        let cut = |(mut path, _): (Variables<'f>, _)| {
            path.truncate(count);
            path
        };
        let ended = self.is_live.then(|| self.variables.clone());
        let paths = ended.into_iter().chain(jumps.into_iter().map(cut));
        self.variables.truncate(before.len());
        self.merge(paths.collect(), &guards, code);
        for (place, (&(_, first), &id)) in before.iter().zip(&carried).enumerate() {
            let next = self.variables[place].1;
            if next == id || !self.is_live {
                self.variables[place].1 = first;
            } else {
                self.node(id).operands = [first, next, over].into();
                self.variables[place].1 = id;
            }
        }
        (self.guard, self.context, self.is_live) = (guard, context, was_live);
        (over, value)
    }

    pub fn is_scalar(&self, id: Id) -> bool {
        let term = &self.summary[id].term;
        matches!(
            term,
            Term::Null | Term::Bool(_) | Term::Number(_) | Term::Text(_)
        )
    }

    /// What a lambda gives. Whoever is handed it may run it any number of times.
    pub fn lambda(&mut self, function: &'f Function, code: &'f Expr) -> Id {
        let outer = std::mem::take(&mut self.summary.answers);
        let round = |it: &mut Self| {
            it.context = Context {
                is_in_lambda: true,
                ..Context::default()
            };
            let given = it.add(Term::Op(Operator::Combine), &[], code);
            let result = it.scoped(|it| {
                for parameter in &function.parameters {
                    let item = it.add(Term::Item, &[given], &parameter.pattern);
                    it.bind(&parameter.pattern, item, BindMode::Declare, code);
                }
                let last = it.body(&function.body);
                it.answer(last);
                let answers = std::mem::take(&mut it.summary.answers);
                let values: Vec<_> = answers.iter().map(|it| it.value).collect();
                let guards: Vec<_> = answers.iter().filter_map(|it| it.guard).collect();
                it.choice(&values, &guards, code)
            });
            (it.add(Term::Unknown, &[], code), result)
        };
        let (_, result) = self.any_number_of_times(code, round);
        self.summary.answers = outer;
        result
    }

    /// Walks code whose failure may be handled, and gives what decides whether it fails.
    fn tried(&mut self, body: &'f Expr, is_handled: bool, code: &'f Expr) -> Id {
        let (context, first_call) = (self.context, self.summary.calls.len());
        self.context.is_handled |= is_handled;
        self.value(body);
        self.context = context;
        let calls = self.summary.calls[first_call..].iter().map(|it| it.node);
        self.add(Term::Op(Operator::Combine), &Vec::from_iter(calls), code)
    }

    /// `with suppress(KeyError): return cache[key]` may go on to the next line.
    pub fn suppressed(&mut self, body: &'f Expr, code: &'f Expr) {
        let (before, guard, was_live) = (self.variables.clone(), self.guard, self.is_live);
        let failure = self.tried(body, true, code);
        let tried = std::mem::replace(&mut self.variables, before.clone());
        self.merge(vec![before, tried], &[failure], code);
        self.guard = guard;
        if !std::mem::replace(&mut self.is_live, was_live) {
            self.assume(failure, code);
        }
    }

    pub fn attempt(&mut self, attempt: &'f Try, code: &'f Expr) -> Id {
        let (before, guard, was_live) = (self.variables.clone(), self.guard, self.is_live);
        let answers = self.summary.answers.len();
        let failure = self.tried(&attempt.body, !attempt.handlers.is_empty(), code);
        let tried = self.variables.clone();
        attempt.otherwise.iter().for_each(|it| _ = self.value(it));
        let mut paths = Vec::from_iter(self.is_live.then(|| self.variables.clone()));
        for handler in &attempt.handlers {
            self.variables.clone_from(&before);
            self.merge(vec![before.clone(), tried.clone()], &[failure], code);
            (self.guard, self.is_live) = (guard, was_live);
            self.assume(failure, code);
            if let Some(error) = &handler.error {
                self.bind(error, failure, BindMode::Declare, code);
            }
            self.value(&handler.body);
            paths.extend(self.is_live.then(|| self.variables.clone()));
        }
        self.variables = before;
        self.merge(paths, &[failure], code);
        let goes_on = std::mem::replace(&mut self.is_live, was_live);
        self.guard = guard;
        let nodes = self.summary.nodes.len();
        attempt.finally.iter().for_each(|it| _ = self.value(it));
        // `defer func() { report.Passed = failed == 0 }()` changes what was answered.
        if self.summary.nodes[nodes..]
            .iter()
            .any(|it| matches!(it.term, Term::With(_)) && it.home.is_none())
        {
            for at in answers..self.summary.answers.len() {
                self.summary.answers[at].value =
                    self.add(Term::Unknown, &[self.summary.answers[at].value], code);
            }
        }
        self.is_live &= goes_on;
        self.add(Term::Null, &[], code)
    }
}
