//! Makes a summary in one walk over a function: its expressions, variables and writes.

use super::exits::Context;
use super::summary::{Answered, CallSite, Code, Home, Id, Node, Summary, Term, Write};
use crate::base::ids::LanguageId;
use crate::base::source::Span;
use crate::lang;
use crate::lang::ir::{
    Bind, BindMode, Call, Expr, Function, Kind, Module, Name, Namespace, Operator, Receiver,
    Record, Space, THIS, results,
};
use crate::lang::vocabulary::terms::{self, term};
use crate::lang::vocabulary::{LibraryRole, Position, Role, TimingRole, Vocabulary};

/// Each name in scope with its value, innermost last.
pub(super) type Variables<'f> = Vec<(&'f str, Id)>;

pub(super) struct Builder<'f> {
    pub summary: Summary,
    pub language: LanguageId,
    pub vocabulary: &'static Vocabulary,
    /// The members that the function names without a prefix.
    members: Option<&'f Namespace>,
    pub variables: Variables<'f>,
    /// The first of `variables` that the innermost scope declares.
    pub scope: usize,
    /// The first of `variables` that is no parameter.
    pub locals: usize,
    pub guard: Option<Id>,
    /// No `return`, `raise` or jump has ended this path.
    pub is_live: bool,
    /// The variables at each `break` or `continue` of the innermost loop, with its guard.
    pub jumps: Vec<(Variables<'f>, Option<Id>)>,
    pub context: Context<'f>,
    /// The expressions whose value the function gives or passes on.
    pub returned: Vec<&'f Expr>,
    /// The middle operand of the last chained comparison.
    pub middle: Option<&'f Expr>,
    /// The variable that holds the function's object, and its value at each end.
    object: (&'f str, Vec<Id>),
    yielded: Vec<Id>,
    /// The parts of the present expression that have been walked.
    parts: Vec<(Id, Span)>,
}

pub(super) fn summarise(function: &Function, module: &Module) -> Summary {
    let language = module.language;
    let has_members = language.semantics().has_class_scope;
    let first = function.parameters.first().and_then(|it| it.name());
    let object = first.filter(|_| function.receiver == Receiver::FirstParameter);
    let mut builder = Builder {
        summary: Summary::default(),
        language,
        vocabulary: lang::of(language).vocabulary(),
        members: has_members.then(|| class_around(&module.root, function)),
        variables: Vec::new(),
        scope: 0,
        locals: 0,
        guard: None,
        is_live: true,
        jumps: Vec::new(),
        context: Context::default(),
        returned: results(function),
        middle: None,
        object: (object.unwrap_or(THIS), Vec::new()),
        yielded: Vec::new(),
        parts: Vec::new(),
    };
    builder.summary.results_with_error = builder.results_with_error(function);
    builder.declare_parameters(function);
    builder.run(function);
    // `shrink_to_fit` would keep the block: the allocator moves none that is half full.
    let nodes = builder.summary.nodes.drain(..).collect();
    Summary {
        nodes,
        ..builder.summary
    }
}

fn class_around<'f>(outer: &'f Namespace, function: &Function) -> &'f Namespace {
    let inner = outer
        .binds()
        .find_map(|bind| match &bind.value.as_ref()?.kind {
            Kind::Class(class) if class.span.contains(function.span) => Some(&class.body),
            _ => None,
        });
    inner.map_or(outer, |inner| class_around(inner, function))
}

impl<'f> Builder<'f> {
    fn declare_parameters(&mut self, function: &'f Function) {
        let patterns = function.parameters.iter();
        let patterns = patterns.map(|it| (Some(&it.pattern), it.default.as_ref()));
        for (place, (pattern, default)) in patterns.chain([(None, None)]).enumerate() {
            let default = default.map(|it| self.value(it));
            let code = pattern.unwrap_or(&function.body);
            let id = self.add(Term::Parameter(place), default.as_slice(), code);
            self.node(id).home = Some(Box::new(Home {
                parameter: place,
                field: None,
                is_inner: false,
            }));
            self.summary.parameters.push(id);
            match pattern {
                Some(pattern) => self.bind(pattern, id, BindMode::Declare, code),
                None => self.variables.push((THIS, id)),
            }
        }
        self.locals = self.variables.len();
    }

    fn run(&mut self, function: &'f Function) {
        let body = &*function.body;
        let last = self.body(body);
        self.answer(last);
        let answers = self.summary.answers.iter();
        let (values, guards): (Vec<_>, Vec<_>) = answers.map(|it| (it.value, it.guard)).unzip();
        let guards: Vec<_> = guards.into_iter().flatten().collect();
        let (objects, yielded) = (self.object.1.clone(), std::mem::take(&mut self.yielded));
        self.summary.object = self.choice(&objects, &guards, body);
        self.summary.result = match yielded.is_empty() {
            true => self.choice(&values, &guards, body),
            false => self.add(Term::Op(Operator::Lazy), &yielded, body),
        };
    }

    /// Ends this path with a result.
    pub fn answer(&mut self, value: Id) {
        if std::mem::take(&mut self.is_live) {
            self.summary.answers.push(Answered {
                value,
                guard: self.guard,
                is_in_loop: self.context.is_in_loop,
            });
            match self.context.is_in_lambda {
                true => self.jumps.push((self.variables.clone(), self.guard)),
                false => self.object.1.extend(self.variable(self.object.0)),
            }
        }
    }

    pub fn add(&mut self, term: Term, operands: &[Id], code: impl Into<Code>) -> Id {
        let home = operands
            .first()
            .and_then(|&it| self.summary[it].home.as_deref().cloned());
        let home = home.and_then(|home| match &term {
            Term::Field(name) if home.field.is_none() && !home.is_inner => Some(Home {
                field: Some(name.clone()),
                ..home
            }),
            Term::Field(_) | Term::Index | Term::Item => Some(Home {
                is_inner: true,
                ..home
            }),
            Term::With(_) | Term::Changed(_) | Term::Passed | Term::Carried | Term::Choice(_) => {
                Some(home)
            }
            Term::Op(Operator::Entries | Operator::Unwrap | Operator::Cast) => Some(home),
            _ => None,
        });
        let mut parts = &self.parts[..];
        let is_built = matches!(
            term,
            Term::Record(_) | Term::List | Term::Call(_) | Term::With(_)
        );
        let written = operands[..if is_built { operands.len() } else { 0 }]
            .iter()
            .map(|&id| {
                let place = parts.iter().take(4).position(|it| it.0 == id);
                let span = place.map_or(self.summary[id].code.span, |at| parts[at].1);
                parts = &parts[place.map_or(0, |at| at + 1)..];
                span
            });
        let written = written.collect();
        self.summary.nodes.push(Node {
            written,
            term,
            operands: operands.into(),
            code: code.into(),
            home: home.map(Box::new),
            variable: None,
            is_changed_later: false,
        });
        Id(self.summary.nodes.len() as u32 - 1)
    }

    pub fn node(&mut self, id: Id) -> &mut Node {
        &mut self.summary.nodes[id.0 as usize]
    }

    pub fn variable(&self, name: &str) -> Option<Id> {
        Some(self.variables.iter().rfind(|it| it.0 == name)?.1)
    }

    fn values(&mut self, exprs: &'f [Expr]) -> Vec<Id> {
        exprs.iter().map(|it| self.value(it)).collect()
    }

    pub fn value(&mut self, expr: &'f Expr) -> Id {
        let outer = std::mem::take(&mut self.parts);
        let id = self.node_of(expr);
        self.parts = outer;
        self.parts.push((id, expr.span));
        id
    }

    fn node_of(&mut self, expr: &'f Expr) -> Id {
        let (term, operands) = match &expr.kind {
            Kind::Nothing | Kind::Null | Kind::Glob(_) => (Term::Null, vec![]),
            Kind::Bool(truth) => (Term::Bool(*truth), vec![]),
            Kind::Number(number) => (Term::Number(*number), vec![]),
            Kind::Text(text) => (Term::Text(text.clone()), vec![]),
            Kind::Name(name) => return self.named(name, expr),
            Kind::Path(names) => (Term::Global(names.clone()), vec![]),
            Kind::Member(member) => {
                let owner = self.value(&member.0);
                return self.field(owner, &member.1, expr);
            }
            Kind::Index(parts) => (Term::Index, self.values(&parts[..])),
            Kind::Call(call) => return self.call(call, expr),
            Kind::Op(operator, operands) => return self.operation(*operator, operands, expr),
            Kind::List(items) => (Term::List, self.values(items)),
            Kind::Record(record) => self.record(record),
            Kind::Spread(inner) => (Term::Spread, vec![self.value(inner)]),
            Kind::Await(inner) => {
                self.summary.suspends = true;
                return self.value(inner);
            }
            Kind::Matches(parts) => {
                let subject = self.value(&parts[0]);
                self.bind(&parts[1], subject, BindMode::Declare, expr);
                (Term::Op(Operator::InstanceOf), vec![subject])
            }
            Kind::Bind(bind) => return self.assignment(bind, expr),
            Kind::Function(function) => (Term::Lambda, vec![self.lambda(function, expr)]),
            Kind::Block(block) => return self.block(block, block.scoped, expr),
            Kind::Branch(branch) => return self.branch(branch, expr),
            Kind::Loop(repeat) => return self.repeat(repeat, expr),
            Kind::Try(attempt) => return self.attempt(attempt, expr),
            Kind::Unknown(parts) => (Term::Unknown, self.values(parts)),
            Kind::Class(_) | Kind::Namespace(_) | Kind::Macro(_) | Kind::Import(_) => {
                (Term::Unknown, vec![])
            }
            _ => {
                self.statement(expr);
                (Term::Null, vec![])
            }
        };
        self.add(term, &operands, expr)
    }

    fn statement(&mut self, expr: &'f Expr) {
        match &expr.kind {
            Kind::Discard(inner) => {
                let mut value = self.value(inner);
                while let Term::Op(Operator::Unwrap | Operator::Cast) = self.summary[value].term
                    && let [inner] = self.summary[value].operands[..]
                {
                    value = inner;
                }
                let last = self.summary.calls.last_mut().filter(|it| it.node == value);
                last.into_iter().for_each(|call| call.is_statement = true);
            }
            Kind::With(with) => {
                self.summary.suspends = true;
                let context = self.value(&with.context);
                let entered = self.add(Term::Op(Operator::Combine), &[context], expr);
                if let Some(target) = &with.target {
                    self.bind(target, entered, BindMode::Declare, expr);
                }
                let manager = with
                    .context
                    .as_decorator()
                    .0
                    .last_name()
                    .unwrap_or_default();
                match self.vocabulary.role(Position::Timing, manager) == TimingRole::Swallows {
                    true => self.suppressed(&with.body, expr),
                    false => _ = self.value(&with.body),
                }
            }
            Kind::Assert(condition) => {
                self.summary.may_raise = true;
                let condition = self.value(condition);
                self.summary.refusals.push(condition);
            }
            Kind::Yield(item) => {
                self.summary.suspends = true;
                let item = self.value(item);
                self.yielded.extend(self.guard.into_iter().chain([item]));
            }
            Kind::Return(result) => self.give(result, expr),
            Kind::Raise(error) => {
                self.value(error);
                self.exit(expr, &[error], false);
            }
            _ if std::mem::take(&mut self.is_live) => {
                self.jumps.push((self.variables.clone(), self.guard))
            }
            _ => {}
        }
    }

    fn named(&mut self, name: &Name, code: &Expr) -> Id {
        match (self.variable(name), self.own_member(name, BindMode::Field)) {
            (Some(value), _) => value,
            (None, Some(object)) => self.field(object, name, code),
            (None, None) => self.add(Term::Global([name.clone()].into()), &[], code),
        }
    }

    /// The function's object, if a bare name is one of its fields or, by `mode`, its methods.
    fn own_member(&self, name: &str, mode: BindMode) -> Option<Id> {
        let is_it = |bind: &Bind| match bind.function() {
            Some(method) => mode != BindMode::Field && method.receiver == Receiver::Implicit,
            None => bind.mode == mode,
        };
        self.members?.definition(Space::Values, name)?;
        (self.members?.all_named(name).any(is_it)).then(|| self.variable(THIS))?
    }

    fn field(&mut self, owner: Id, name: &str, code: impl Into<Code>) -> Id {
        self.add(Term::Field(name.into()), &[owner], code)
    }

    fn record(&mut self, record: &'f Record) -> (Term, Vec<Id>) {
        let (mut keys, mut values) = (Vec::new(), Vec::new());
        for (key, value) in &record.entries {
            let mut id = self.value(value);
            keys.push(match key.as_ref().map(|key| (key, &key.kind)) {
                Some((_, Kind::Text(name))) => Some(name.clone()),
                Some((key, _)) => {
                    let key = self.value(key);
                    id = self.add(Term::Op(Operator::Combine), &[key, id], value);
                    None
                }
                None => None,
            });
            values.push(id);
        }
        values.extend(record.class.as_ref().map(|class| self.value(class)));
        (Term::Record(keys.into()), values)
    }

    fn operation(&mut self, operator: Operator, operands: &'f [Expr], code: &'f Expr) -> Id {
        use Operator::{And, Coalesce, Lend, Or, Unwrap};
        if operator == Unwrap {
            self.summary.may_raise = true;
            self.returned.extend(operands);
        }
        let values = match (operator, operands) {
            (And | Or | Coalesce, [first, rest @ ..]) => {
                let first = self.value(first);
                let rest = self.perhaps(first, code, |it| it.values(rest));
                [vec![first], rest].concat()
            }
            _ => self.values(operands),
        };
        if let (Lend, &[lent]) = (operator, &values[..]) {
            let filled = self.add(Term::Unknown, &[], code);
            self.replace(lent, filled, code);
            return lent;
        }
        self.compare(code, operator, operands, &values);
        self.add(Term::Op(operator), &values, code)
    }

    fn call(&mut self, call: &'f Call, code: &'f Expr) -> Id {
        let callee = match &call.callee.kind {
            Kind::Name(name) if let Some(object) = self.own_member(name, BindMode::Hoist) => {
                self.field(object, name, &call.callee)
            }
            _ if call.macro_input.is_some()
                && let Some(name) = call.callee.last_name() =>
            {
                let name = [name, "!"].concat().into();
                self.add(Term::Global([name].into()), &[], &call.callee)
            }
            _ => self.value(&call.callee),
        };
        let mut operands = vec![callee];
        let action =
            (call.callee.last_name()).and_then(|it| term(self.language, Position::Flow, it));
        let adds = action == Some(terms::Term::Append);
        operands.extend(call.arguments.iter().map(|it| match &it.value.kind {
            // `fmt.Fprintf(&text, ...)` keeps what `text` holds.
            Kind::Op(Operator::Lend, lent) if adds && let [lent] = &lent[..] => self.value(lent),
            _ => self.value(&it.value),
        }));
        let names = call.arguments.iter().map(|it| it.name.clone()).collect();
        let node = self.add(Term::Call(names), &operands, code);
        self.summary.calls.push(CallSite {
            node,
            is_statement: false,
            guard: self.guard,
        });
        self.exit_by_call(call, &operands[1..], code);
        if let Term::Field(name) = &self.summary[callee].term {
            let (name, owner) = (name.clone(), self.summary[callee].operands[0]);
            operands[0] = owner;
            let is_itself = self.variable(self.object.0) == Some(owner);
            let role = self.vocabulary.role(Position::Method, &name);
            if !is_itself
                && matches!(
                    role,
                    Some(Role::Library(
                        LibraryRole::Mutator | LibraryRole::Merge | LibraryRole::Reorders
                    ))
                )
            {
                if let (Some(terms::Term::Put), &[_, key, value]) = (action, &operands[..])
                    && let Some(key) = self.text(key)
                {
                    self.set_field(owner, &key, value, code);
                    return node;
                }
                let changed = self.add(Term::Changed(name), &operands, code);
                self.write(owner, changed, changed, code);
                // `text.append(a).append(b)`
                return if adds { changed } else { node };
            }
        }
        operands.iter().for_each(|&it| self.pass(it, node, code));
        node
    }

    /// `"sum"` or `"sum".to_string()`
    fn text(&self, id: Id) -> Option<Name> {
        let Node { term, operands, .. } = &self.summary[id];
        let converts = |name| {
            matches!(
                self.vocabulary.role(Position::Method, name),
                Some(Role::Library(LibraryRole::Convert | LibraryRole::Into))
            )
        };
        match (term, &operands[..]) {
            (Term::Text(text), _) => Some(text.clone()),
            (Term::Call(_), &[inner]) => self.text(inner),
            (Term::Field(name), &[inner]) if converts(name) => self.text(inner),
            _ => None,
        }
    }

    /// A call may change an object that a variable holds.
    fn pass(&mut self, mut object: Id, call: Id, code: &Expr) {
        while self.summary[object].home.is_none()
            && let Term::Field(_) | Term::Index | Term::Item = self.summary[object].term
        {
            object = self.summary[object].operands[0];
        }
        let node = self.node(object);
        match node.term {
            Term::Op(Operator::Zero) => {}
            Term::Null | Term::Bool(_) | Term::Number(_) | Term::Text(_) | Term::Op(_) => return,
            Term::Global(_) | Term::Lambda => return,
            Term::List | Term::Record(_) if node.variable.is_some() => node.is_changed_later = true,
            // `Thread(args=(hosts, down))`
            Term::List | Term::Record(_) => {
                for item in node.operands.clone() {
                    if matches!(self.summary[item].term, Term::List | Term::Record(_)) {
                        self.pass(item, call, code);
                    }
                }
            }
            _ => {}
        }
        if self.variables.iter().any(|it| it.1 == object) {
            let passed = self.add(Term::Passed, &[object, call], code);
            self.rename(object, passed);
        }
    }

    fn assignment(&mut self, bind: &'f Bind, code: &'f Expr) -> Id {
        let value = match &bind.value {
            Some(value) => self.value(value),
            None => self.add(Term::Null, &[], code),
        };
        self.bind(&bind.target, value, bind.mode, code);
        value
    }

    pub fn bind(&mut self, target: &'f Expr, value: Id, mode: BindMode, code: &'f Expr) {
        let mut pieces = Vec::new();
        match &target.kind {
            Kind::Name(name) => return self.set_variable(name, value, mode, code),
            Kind::Member(member) if mode == BindMode::Assign || self.is_place(target) => {
                let owner = self.value(&member.0);
                return self.set_field(owner, &member.1, value, code);
            }
            Kind::Index(parts) => {
                let owner = self.value(&parts[0]);
                if let Kind::Text(name) = &parts[1].kind {
                    return self.set_field(owner, name, value, code);
                }
                let key = self.value(&parts[1]);
                let changed = self.add(Term::Changed("".into()), &[owner, key, value], code);
                return self.write(owner, changed, changed, code);
            }
            Kind::List(items) => {
                let is_exact = !items.iter().any(|it| matches!(it.kind, Kind::Spread(_)));
                for (place, item) in items.iter().enumerate() {
                    let key = self.add(Term::Number(place as f64), &[], item);
                    let term = if is_exact { Term::Index } else { Term::Item };
                    pieces.push((item, self.add(term, &[value, key], item)));
                }
            }
            Kind::Record(record) => {
                for (key, piece) in &record.entries {
                    let part = match key.as_ref().map(|key| &key.kind) {
                        Some(Kind::Text(name)) => self.field(value, name, piece),
                        _ => self.add(Term::Item, &[value], piece),
                    };
                    pieces.push((piece, part));
                }
            }
            // `{ insured = false }`
            Kind::Op(Operator::Coalesce, parts) if let [piece, default] = &parts[..] => {
                let operands = [value, self.value(default)];
                let term = Term::Op(Operator::Coalesce);
                pieces.push((piece, self.add(term, &operands, target)));
            }
            Kind::Call(call) => {
                let name = call.callee.last_name().unwrap_or_default();
                let term = || match self.vocabulary.role(Position::Function, name) {
                    Some(Role::Library(LibraryRole::Variant)) => Term::Op(Operator::Unwrap),
                    _ => Term::Item,
                };
                let parts: Vec<_> = call
                    .arguments
                    .iter()
                    .map(|it| (&it.value, term()))
                    .collect();
                for (piece, term) in parts {
                    pieces.push((piece, self.add(term, &[value], piece)));
                }
            }
            Kind::Op(Operator::Or | Operator::And | Operator::Lend, _) | Kind::Spread(_) => {
                target.for_each_part(&mut |piece| pieces.push((piece, value)))
            }
            _ => {}
        }
        for (piece, part) in pieces {
            self.bind(piece, part, mode, code);
        }
    }

    /// Tells `self.total` from a constant such as `Color.RED` in a pattern.
    fn is_place(&self, target: &Expr) -> bool {
        target
            .root_name()
            .and_then(|it| self.variable(it))
            .is_some()
    }

    fn set_variable(&mut self, name: &'f Name, value: Id, mode: BindMode, code: &Expr) {
        self.node(value)
            .variable
            .get_or_insert_with(|| name.clone());
        let first = if mode == BindMode::Assign {
            0
        } else {
            self.scope
        };
        match self.variables[first..].iter_mut().rfind(|it| it.0 == name) {
            Some(variable) => variable.1 = value,
            None if mode != BindMode::Assign => self.variables.push((name, value)),
            None => match self.own_member(name, BindMode::Field) {
                Some(object) => self.set_field(object, name, value, code),
                None => self.note_write(None, value, code),
            },
        }
    }

    fn set_field(&mut self, owner: Id, name: &str, value: Id, code: &Expr) {
        let field = self.field(owner, name, code);
        let changed = self.add(Term::With(name.into()), &[owner, value], code);
        if let Some(&(_, span)) = self.parts.iter().find(|it| it.0 == value) {
            self.node(changed).written[1] = span;
        }
        self.write(field, value, changed, code);
    }

    /// Puts `value` in a place, which makes `changed` of that node's first operand.
    fn write(&mut self, place: Id, value: Id, changed: Id, code: &Expr) {
        let mut root = place;
        while let Term::Field(_) | Term::Index | Term::Item = self.summary[root].term {
            root = self.summary[root].operands[0];
        }
        let home = self.summary[place].home.as_deref().cloned();
        if home.is_some() || matches!(self.summary[root].term, Term::Global(_)) {
            self.note_write(home, value, code);
        }
        self.replace(self.summary[changed].operands[0], changed, code);
    }

    fn note_write(&mut self, home: Option<Home>, value: Id, code: &Expr) {
        self.summary.writes.push(Write {
            home,
            value,
            guard: self.guard,
            code: code.into(),
        });
    }

    /// An object has changed, and with it each object that it was read from.
    fn replace(&mut self, old: Id, new: Id, code: &Expr) {
        self.node(old).is_changed_later = true;
        self.rename(old, new);
        let Node { term, operands, .. } = &self.summary[old];
        let (term, owner) = match term {
            Term::Field(name) => (Term::With(name.clone()), operands[0]),
            Term::Index if let Term::Text(name) = &self.summary[operands[1]].term => {
                (Term::With(name.clone()), operands[0])
            }
            Term::Index | Term::Item | Term::Op(Operator::Entries) => {
                (Term::Changed("".into()), operands[0])
            }
            // `(kept if is_valid else refused).append(row)` may change either.
            Term::Choice(_) | Term::Op(Operator::Coalesce | Operator::Or) => {
                let count = if let Term::Choice(count) = term {
                    *count
                } else {
                    operands.len()
                };
                for option in operands.clone().into_iter().take(count) {
                    let Node {
                        is_changed_later,
                        home,
                        ..
                    } = &self.summary[option];
                    if !is_changed_later && home.is_none() && !self.is_scalar(option) {
                        let changed = self.add(Term::Changed("".into()), &[option, new], code);
                        self.replace(option, changed, code);
                    }
                }
                return;
            }
            _ => return,
        };
        let changed = self.add(term, &[owner, new], code);
        self.replace(owner, changed, code);
    }

    fn rename(&mut self, old: Id, new: Id) {
        self.node(new).variable = self.summary[old].variable.clone();
        let holders = self.variables.iter_mut().filter(|it| it.1 == old);
        holders.for_each(|it| it.1 = new);
    }
}
