//! Go's statements.

use tree_sitter::Node;

use super::expressions::{self, PANIC};
use super::{items, types};
use crate::base::source::Span;
use crate::lang::ir::{BindMode, Expr, Handler, Kind, Loop, Operator, Try};
use crate::lang::lower::{Lowerer, build};

/// The statements of a block or of a case, after those in `opening`.
pub fn block<'t>(lowerer: &mut Lowerer<'t>, node: Node<'t>, mut opening: Vec<Expr>) -> Kind {
    for part in lowerer.parts(node) {
        if part.kind() == "statement_list" {
            let parts = lowerer.parts(part);
            opening.extend(in_order(lowerer, &parts));
        }
    }
    build::scope(opening)
}

/// A deferred call is the `finally` of the statements after it.
fn in_order<'t>(lowerer: &mut Lowerer<'t>, parts: &[Node<'t>]) -> Vec<Expr> {
    let mut statements = Vec::new();
    for (place, &part) in parts.iter().enumerate() {
        let mut statement = lowerer.expr(part);
        if part.kind() != "defer_statement" {
            build::splice(statement, &mut statements);
            continue;
        }
        statements.extend(take_arguments(&mut statement));
        let rest = lowerer.nested(|lowerer| in_order(lowerer, &parts[place + 1..]));
        let rest = rest.unwrap_or_default();
        let span = Span {
            end: rest.last().unwrap_or(&statement).span.end,
            ..statement.span
        };
        let recovers = lowerer.text(part).contains("recover()");
        let attempt = Try {
            body: build::sequence(rest).at(span),
            handlers: recovers.then(|| keep_panic(span)).into_iter().collect(),
            otherwise: None,
            finally: Some(statement),
        };
        statements.push(Kind::Try(Box::new(attempt)).at(span));
        break;
    }
    statements
}

/// `defer compare(read(path))` reads at once, so each such argument is put into a variable.
fn take_arguments(deferred: &mut Expr) -> Vec<Expr> {
    let Kind::Discard(inner) = &mut deferred.kind else {
        return Vec::new();
    };
    let Kind::Call(call) = &mut inner.kind else {
        return Vec::new();
    };
    let values = call.arguments.iter_mut().map(|it| &mut it.value);
    let take = |value: &mut Expr| {
        let (name, span) = (format!("<argument {}>", value.span.start), value.span);
        let early = std::mem::replace(value, Kind::Name(name.as_str().into()).at(span));
        build::bind_name(&name, early, BindMode::Declare).at(span)
    };
    values
        .filter(|it| matches!(it.kind, Kind::Call(_)))
        .map(take)
        .collect()
}

/// Catches a panic and keeps it for `recover`. A failed check is no panic, so none is swallowed.
fn keep_panic(span: Span) -> Handler {
    let caught = || Kind::Name("<caught>".into()).at(span);
    Handler {
        catches: None,
        error: Some(caught()),
        body: build::bind_name(PANIC, caught(), BindMode::Declare).at(span),
    }
}

pub fn expression<'t>(lowerer: &mut Lowerer<'t>, node: Node<'t>) -> Kind {
    let inner = lowerer.first(node);
    match inner.kind {
        Kind::Raise(_) => inner.kind,
        _ => Kind::Discard(Box::new(inner)),
    }
}

pub fn assignment<'t>(lowerer: &mut Lowerer<'t>, node: Node<'t>) -> Kind {
    let span = lowerer.span(node);
    let tokens = lowerer.tokens(node);
    let [left, sign, right] = tokens[..] else {
        return Kind::Discard(Box::new(lowerer.field(node, "right")));
    };
    let target = lowerer.expr(left);
    let value = assigned(lowerer, &target, right);
    match lowerer.text(sign) {
        "=" if matches!(target.kind, Kind::Nothing) => dropped(value),
        "=" => build::bind(target, value, BindMode::Assign),
        ":=" => build::bind(target, value, BindMode::Declare),
        update => {
            let operator = build::operator(update.trim_end_matches('='));
            let value = build::op(operator, [lowerer.expr(left), value]).at(span);
            build::bind(target, value, BindMode::Assign)
        }
    }
}

/// `_ = value`, which is no comparison that someone forgot to assert.
pub fn dropped(value: Expr) -> Kind {
    let span = value.span;
    Kind::Discard(Box::new(build::op(Operator::Cast, [value]).at(span)))
}

/// The right side of an assignment to `target`.
pub fn assigned<'t>(lowerer: &mut Lowerer<'t>, target: &Expr, right: Node<'t>) -> Expr {
    let takes_two = matches!(&target.kind, Kind::List(targets) if targets.len() == 2);
    let only = (right.named_child(0)).filter(|_| takes_two && right.named_child_count() == 1);
    let is_wanted = !matches!(&target.kind, Kind::List(it) if it.last().is_some_and(|it| matches!(it.kind, Kind::Nothing)));
    match only.and_then(|only| expressions::with_presence(lowerer, only, is_wanted)) {
        Some(both) => both.at(lowerer.span(right)),
        None => lowerer.expr(right),
    }
}

/// A channel takes a value in as a collection does.
pub fn send<'t>(lowerer: &mut Lowerer<'t>, node: Node<'t>) -> Kind {
    let span = lowerer.span(node);
    let slot = [lowerer.field(node, "channel"), Kind::Nothing.at(span)];
    let slot = Kind::Index(Box::new(slot)).at(span);
    build::bind(slot, lowerer.field(node, "value"), BindMode::Assign)
}

/// A bare `return` gives the named results.
pub fn return_statement<'t>(lowerer: &mut Lowerer<'t>, node: Node<'t>) -> Kind {
    let mut result = lowerer.first(node);
    if matches!(result.kind, Kind::Nothing)
        && let Some(function) = expressions::enclosing_function(node)
    {
        let named = items::named_results(lowerer, function).into_iter();
        let names = named.map(|(name, _)| name.kind.at(result.span));
        result.kind = expressions::joined(names.collect());
    }
    Kind::Return(Box::new(result))
}

/// A statement in the scope of what its header declares.
fn after(initializer: Option<Expr>, statement: Expr) -> Kind {
    match initializer {
        Some(initializer) => build::scope(vec![initializer, statement]),
        None => statement.kind,
    }
}

/// `else if` joins the same branch, unless it declares something.
pub fn if_statement<'t>(lowerer: &mut Lowerer<'t>, node: Node<'t>) -> Kind {
    let initializer = lowerer.optional(node, "initializer");
    let (mut arms, mut current) = (Vec::new(), node);
    let otherwise = loop {
        lowerer.parts(current);
        arms.push((
            lowerer.field(current, "condition"),
            lowerer.field(current, "consequence"),
        ));
        let declares = |next| lowerer.grammar.child(next, "initializer").is_some();
        match lowerer.grammar.child(current, "alternative") {
            Some(next) if next.kind_id() == node.kind_id() && !declares(next) => current = next,
            last => break last.map(|last| lowerer.expr(last)),
        }
    };
    let branch = build::branch(arms, otherwise).at(lowerer.span(node));
    after(initializer, branch)
}

pub fn for_statement<'t>(lowerer: &mut Lowerer<'t>, node: Node<'t>) -> Kind {
    let span = lowerer.span(node);
    let mut body = lowerer.field(node, "body");
    let (mut initializer, mut item, mut over) = (None, None, None);
    match lowerer.parts(node)[..] {
        [header, _] if header.kind() == "range_clause" => {
            let (pattern, collection) = range(lowerer, header);
            (item, over) = (Some(pattern), Some(collection));
        }
        [header, _] if header.kind() == "for_clause" => {
            lowerer.parts(header);
            initializer = lowerer.optional(header, "initializer");
            over = lowerer.optional(header, "condition");
            // The one round that is traced stands for all, so it sees its counter as changing.
            let update = lowerer.optional(header, "update");
            body = build::scope(update.into_iter().chain([body]).collect()).at(span);
        }
        [condition, _] => over = Some(lowerer.expr(condition)),
        _ => {}
    }
    let repeat = Loop {
        item,
        over: over.unwrap_or(Kind::Bool(true).at(span)),
        body,
        collects: false,
    };
    after(initializer, Kind::Loop(Box::new(repeat)).at(span))
}

/// The pattern for each key and value, and the entries that it takes.
fn range<'t>(lowerer: &mut Lowerer<'t>, header: Node<'t>) -> (Expr, Expr) {
    let names = lowerer.grammar.child(header, "left");
    let names = names.map(|names| lowerer.all(names)).unwrap_or_default();
    let collection = lowerer.field(header, "right");
    let span = collection.span;
    (
        Kind::List(names.into()).at(lowerer.span(header)),
        build::op(Operator::Entries, [collection]).at(span),
    )
}

/// `switch` on a value, on conditions or on a type, and `select`.
pub fn switch<'t>(lowerer: &mut Lowerer<'t>, node: Node<'t>) -> Kind {
    let span = lowerer.span(node);
    let initializer = lowerer.optional(node, "initializer");
    let value = lowerer.optional(node, "value");
    let (mut arms, mut otherwise) = (Vec::new(), None);
    for case in lowerer.parts(node) {
        if !case.kind().ends_with("_case") {
            continue;
        }
        let span = lowerer.span(case);
        let alias = lowerer.optional(node, "alias");
        let alias = alias.map(|name| build::bind(name, build::subject(span), BindMode::Declare));
        let opening = (alias.map(|bind| bind.at(span))).or(lowerer.optional(case, "communication"));
        let body = block(lowerer, case, Vec::from_iter(opening)).at(span);
        match case.kind() {
            "default_case" => otherwise = Some(body),
            _ => arms.push((case_condition(lowerer, case, value.is_some()), body)),
        }
    }
    if node.kind() == "select_statement" && otherwise.is_none() && arms.len() > 1 {
        otherwise = arms.pop().map(|(_, body)| body);
    }
    let whole = match value {
        Some(value) => build::switch(value, arms, otherwise, span),
        None => build::branch(arms, otherwise),
    };
    let whole = match lowerer.text(node).contains("break") {
        true => build::once(whole.at(span)),
        false => whole,
    };
    after(initializer, whole.at(span))
}

fn case_condition<'t>(lowerer: &mut Lowerer<'t>, case: Node<'t>, has_subject: bool) -> Expr {
    let list = lowerer.grammar.child(case, "value");
    let mut choices = lowerer.parts(list.unwrap_or(case));
    choices.retain(|choice| choice.kind() != "statement_list");
    let condition = |choice: Node<'t>| {
        let span = lowerer.span(choice);
        let subject = build::subject(span);
        match case.kind() {
            "communication_case" => Kind::Unknown(Box::default()).at(span),
            "type_case" => types::has_type(lowerer, subject, choice).at(span),
            _ if has_subject => {
                build::op(Operator::Equal, [subject, lowerer.expr(choice)]).at(span)
            }
            _ => lowerer.expr(choice),
        }
    };
    let conditions: Vec<_> = choices.into_iter().map(condition).collect();
    match <[Expr; 1]>::try_from(conditions) {
        Ok([only]) => only,
        Err(all) => Kind::Op(Operator::Or, all.into()).at(lowerer.span(list.unwrap_or(case))),
    }
}
