//! Tells the conditions that can change without changing any answer. A survivor there is noise.

use super::effects::update;
use super::relevance::has_word;
use crate::base::naming;
use crate::base::source::Span;
use crate::lang::ir::{Branch, Expr, Function, Kind, Module, Operator};
use crate::model::functions::nudged;

/// The last thing that a body does.
pub fn ending(body: &Expr) -> &Expr {
    match &body.kind {
        Kind::Block(block) => block.statements.last().map_or(body, ending),
        Kind::Discard(inner) => ending(inner),
        _ => body,
    }
}

pub fn is_empty(code: &Expr) -> bool {
    match &code.kind {
        Kind::Nothing | Kind::Null | Kind::Bool(false) | Kind::Number(0.0) => true,
        Kind::Text(text) => text.is_empty(),
        Kind::List(items) => items.iter().all(is_empty),
        Kind::Record(record) => record.entries.is_empty(),
        // `Ok(())` or `Vec::new()`
        Kind::Call(call) => {
            matches!(call.callee.last_name(), Some("Ok" | "new"))
                && call.arguments.iter().all(|it| is_empty(&it.value))
        }
        _ => false,
    }
}

pub fn is_limit(code: &Expr) -> bool {
    matches!(code.kind, Kind::Number(_)) || code.last_name().is_some_and(naming::is_constant)
}

pub fn asks_for_size(module: &Module, code: &Expr) -> bool {
    has_word(
        module.source.slice(code.span),
        "len length size count empty",
    )
}

/// The sides of `a < b` and its like.
fn ordered(code: &Expr) -> Option<[&Expr; 2]> {
    match &code.kind {
        Kind::Op(operator, sides) if let [left, right] = &sides[..] => {
            nudged(*operator).map(|_| [left, right])
        }
        _ => None,
    }
}

/// In `len(s) > 1 and s[0] == "0"` the first part only shields the second, which decides.
pub fn is_prefilter(module: &Module, part: &Expr, chain: &Expr) -> bool {
    let is_small = |it: &[&Expr; 2]| matches!(it[1].kind, Kind::Number(..=16.0));
    let Some([measured, _]) = ordered(part).filter(is_small) else {
        return false;
    };
    let is_measure = |word: &&str| !["len", "length", "size"].contains(word);
    let name = module.words(measured.span).filter(is_measure).last();
    let mut decides = false;
    chain.for_each_part(&mut |later| {
        // `1 <= n and n <= 9` is a range, and both its ends count.
        let is_other_end = ordered(later).is_some_and(|sides| sides.into_iter().any(is_limit));
        decides |= later.span.start >= part.span.end
            && !is_other_end
            && module.words(later.span).any(|it| Some(it) == name);
    });
    decides
}

/// `hours > 99` on a value that the function works out is a detail of its method. `total >= 300` is a rule.
pub fn is_inner_limit(sides: &[Expr], whole: &Expr) -> bool {
    let is_worked_out = |side: &Expr| {
        // `len(buffer)` is worked out if `buffer` is.
        let side = match &side.kind {
            Kind::Call(call) if let [only] = &call.arguments[..] => &only.value,
            _ => side,
        };
        let Kind::Name(name) = &side.kind else {
            return false;
        };
        whole.any(|it| matches!(&it.kind, Kind::Bind(bind) if bind.target.named(name).is_some() && !matches!(bind.target.kind, Kind::Member(_) | Kind::Index(_))))
    };
    let is_round = |side: &Expr| match side.kind {
        Kind::Number(limit) => limit % 5.0 == 0.0,
        _ => is_limit(side),
    };
    sides.iter().any(is_worked_out) && !sides.iter().any(is_round)
}

/// Whether both ways of a branch that refuses nothing agree where the sides of a comparison are equal.
pub fn agrees_at_limit(module: &Module, comparison: &Expr, body: &Expr, branch: &Branch) -> bool {
    let Some(sides) = ordered(comparison) else {
        return false;
    };
    let text = |code: &Expr| module.source.slice(code.span).replace(' ', "");
    let is_side = |code: &Expr| sides.iter().any(|it| text(it) == text(code));
    let bodies = || [body].into_iter().chain(&branch.otherwise);
    // `if n > peak: peak = n`, or `n if n < MOST else MOST`. But `if n > 60: n -= 60` carries.
    let clamps = |body: &Expr| {
        body.any(|part| matches!(&part.kind, Kind::Bind(bind) if is_side(&bind.target) && update(bind).is_none() && bind.value.as_ref().is_some_and(|it| it.any(is_side))))
            || match &ending(body).kind {
                // `if len(text) < most: return text`
                Kind::Return(answer) => is_side(answer) || asks_for_size(module, comparison) && matches!(&answer.kind, Kind::Name(name) if comparison.named(name).is_some()),
                _ => is_side(ending(body)),
            }
    };
    // `if tokens > 0: total += tokens` and `if len(rows) > 1: rows.sort()` only spare work.
    let spares_work = match sides[1].kind {
        Kind::Number(0.0) => true,
        Kind::Number(1.0) => asks_for_size(module, sides[0]),
        _ => false,
    };
    let divides = |part: &Expr| matches!(&part.kind, Kind::Op(Operator::Divide | Operator::FloorDivide, operands) if operands.last().is_some_and(is_side));
    bodies().any(clamps) || spares_work && !bodies().any(|it| it.any(divides))
}

/// What `x is None` asks about.
fn missing(condition: &Expr) -> Option<&Expr> {
    match &condition.kind {
        Kind::Op(Operator::Equal | Operator::Identical, sides) => sides
            .first()
            .filter(|_| sides.iter().any(|it| matches!(it.kind, Kind::Null))),
        _ => None,
    }
}

/// `if info is None: info = table[key] = make()`
pub fn fills_a_cache(condition: &Expr, body: &Expr) -> bool {
    let name = missing(condition).and_then(Expr::last_name);
    let stores = |part: &Expr| matches!(&part.kind, Kind::Bind(bind) if matches!(bind.target.kind, Kind::Index(_)) && bind.value.as_ref().and_then(Expr::last_name) == name);
    name.is_some() && body.any(stores)
}

pub fn is_one_statement(body: &Expr) -> bool {
    !matches!(&body.kind, Kind::Block(block) if block.statements.len() > 1)
}

/// An empty arm is there for the reader.
pub fn does_no_work(body: &Expr) -> bool {
    matches!(ending(body).kind, Kind::Block(_) | Kind::Nothing)
}

/// Whether a comment, just above a condition or at the head of its body, calls it a fast path or a last defence.
pub fn is_said_to_be_idle(module: &Module, condition: &Expr, body: &Expr) -> bool {
    const SIGNS: &str = "fast faster optimization optimisation optimize perf performance shortcut allocate \
        allocation allocations preallocate unreachable impossible happen defensive defensively sanity";
    let source = &module.source;
    let line = source.line(condition.span.start);
    let start = source.line_span(line.saturating_sub(2).max(1)).start;
    let end = source
        .line_span((line + 1).min(source.line(body.span.end)))
        .end;
    let comments = module
        .comments_in(Span { start, end })
        .iter()
        .map(|&it| source.slice(it));
    // `mirror-audit: impossible` accepts a survivor, which is still reported as that.
    comments
        .filter(|it| !it.contains("mirror-audit:"))
        .any(|it| has_word(it, SIGNS))
}

/// Whether the code would refuse without this refusal too, in other words.
pub fn fails_anyway(module: &Module, condition: &Expr, body: &Expr, function: &Function) -> bool {
    let is_followed =
        |pair: &[Expr]| pair[0].span.end == body.span.end && matches!(pair[1].kind, Kind::Raise(_));
    let has_twin = function.body.any(
        |it| matches!(&it.kind, Kind::Block(block) if block.statements.windows(2).any(is_followed)),
    );
    // Python raises its own `TypeError` at the first use of a wrong type.
    let checks_a_type = module
        .words(condition.span)
        .any(|it| matches!(it, "isinstance" | "callable"))
        && module.words(body.span).any(|it| it == "TypeError");
    // `text.strip()` fails on `None` too.
    missing(condition).is_some_and(|it| is_parameter(it, function))
        || has_twin && matches!(ending(body).kind, Kind::Raise(_))
        || checks_a_type
}

pub fn is_parameter(code: &Expr, function: &Function) -> bool {
    let mut names = function.parameters.iter().map(|it| it.name());
    matches!(&code.kind, Kind::Name(name) if names.any(|it| it == Some(name)))
}

/// `items`, `zone is not None` or `len(rows) > 0`.
pub fn asks_for_something(module: &Module, condition: &Expr) -> bool {
    match &condition.kind {
        Kind::Name(_) | Kind::Member(_) => true,
        Kind::Op(Operator::NotEqual | Operator::NotIdentical, sides) => sides.iter().any(is_empty),
        _ => asks_for_nothing(module, condition),
    }
}

/// `not items`, `zone is None`, `text == ""` or `len(rows) == 0`.
fn asks_for_nothing(module: &Module, condition: &Expr) -> bool {
    match &condition.kind {
        Kind::Op(Operator::Or, parts) => parts.iter().all(|it| asks_for_nothing(module, it)),
        Kind::Op(Operator::Not, parts)
            if parts.iter().all(|it| matches!(it.kind, Kind::Name(_))) =>
        {
            true
        }
        Kind::Op(Operator::Equal | Operator::Identical, sides)
            if sides
                .iter()
                .any(|it| matches!(it.kind, Kind::Null | Kind::Text(_)) && is_empty(it)) =>
        {
            true
        }
        _ => {
            asks_for_size(module, condition)
                && !condition.any(|it| matches!(it.kind, Kind::Number(size) if size != 0.0))
        }
    }
}

/// In `ok and text != ""` or `ok and not path.startswith("..")` the last part keeps out what hardly occurs.
pub fn excludes_an_oddity(part: &Expr, function: &Function) -> bool {
    match &part.kind {
        Kind::Name(_) => !is_parameter(part, function),
        Kind::Op(Operator::NotEqual | Operator::NotIdentical, sides) => !sides.iter().any(is_limit),
        Kind::Op(Operator::Not, parts) => parts.iter().all(|it| matches!(it.kind, Kind::Call(_))),
        _ => false,
    }
}

/// In `user and user.is_admin` or `isinstance(n, int) and n > 3` the first part only keeps the second from failing.
pub fn shields(module: &Module, part: &Expr) -> bool {
    let asks_for_type = has_word(
        module.source.slice(part.span),
        "isinstance instanceof typeof",
    );
    asks_for_type || asks_for_size(module, part) || asks_for_something(module, part)
}

/// Whether an early way out, such as `if not items: return []`, only spares work that would come to the same.
pub fn is_shortcut(module: &Module, condition: &Expr, body: &Expr) -> bool {
    let answer = match &ending(body).kind {
        Kind::Return(answer) => answer,
        kind => return matches!(kind, Kind::Jump) && asks_for_nothing(module, condition),
    };
    // Go gives `text, nil` or `text, false`.
    let answer = match &answer.kind {
        Kind::List(parts)
            if parts.len() == 2 && matches!(parts[1].kind, Kind::Null | Kind::Bool(_)) =>
        {
            &parts[0]
        }
        _ => answer,
    };
    let is_variable =
        |it: &Expr| matches!(it.kind, Kind::Name(_) | Kind::Member(_)) && !is_limit(it);
    let compares_two = matches!(&condition.kind, Kind::Op(Operator::Equal | Operator::Identical, sides) if sides.iter().all(is_variable));
    asks_for_nothing(module, condition)
        || compares_two
        || match &answer.kind {
            // `if "%" not in text: return text`
            Kind::Name(name) => condition.named(name).is_some(),
            // `if n < 10: return digit(n)` is mostly a quicker way to the answer that the rest works out.
            Kind::Call(call) if !call.is_construction && !is_empty(answer) => {
                is_one_statement(body)
            }
            Kind::Op(Operator::Format | Operator::Length, _) => is_one_statement(body),
            _ => false,
        }
}
