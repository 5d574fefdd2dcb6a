//! Why a check that is written never runs, or never fails its test.

use super::Assertion;
use super::unawaited::Awaiting;
use crate::base::naming;
use crate::base::source::Span;
use crate::eval::value::{Form, Site, V};
use crate::eval::{Check, Fate, Guard, GuardKind, Reader, Trace};
use crate::lang::ir::{Expr, Function, Kind, With};
use crate::lang::vocabulary::{Position, TimingRole};
use crate::runners::{Test, Traced};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dead {
    /// It is written like a check but asserts nothing.
    Inert,
    /// A handler catches its failure and carries on.
    Swallowed,
    Unreachable,
    /// It stands in a block after the call that is expected to fail.
    AfterFailure,
    /// It would fail only after its test has ended.
    Unawaited,
    /// A skip comes first, or its row is skipped.
    Skipped,
    /// It stands in a function that nothing was seen to call.
    Uncalled,
    /// Its table is written out empty.
    NoRows,
}

/// For the check at this place of a trace.
pub(super) fn cause(test: &Test, trace: &Trace, at: usize, code: &[(Span, Dead)]) -> Option<Dead> {
    let check = &trace.checks[at];
    let mut skips = trace.skips.iter().filter(|it| it.conditions.is_empty());
    Some(match check.fate {
        Fate::Inert => Dead::Inert,
        Fate::Swallowed => Dead::Swallowed,
        Fate::Unreachable => Dead::Unreachable,
        Fate::Live if skips.any(|it| it.checks_before <= at) => Dead::Skipped,
        Fate::Live if trace.uncalled_checks.contains(&at) => Dead::Uncalled,
        Fate::Live if has_no_rows(test, check) => Dead::NoRows,
        Fate::Live => code.iter().find(|it| it.0.contains(check.anchor.span))?.1,
    })
}

fn has_no_rows(test: &Test, check: &Check) -> bool {
    let is_empty = |table: V| matches!(table.peeled().form, Form::List([]));
    let mut loops = check.guards.iter().filter(|it| it.kind == GuardKind::Loop);
    let above_test = Site {
        span: Span {
            start: test.start,
            end: test.site.span.start,
        },
        ..test.site
    };
    let is_row = |part: V| matches!(part.form, Form::Item(table) if is_empty(table) && above_test.contains(table.site));
    // `rows := []row{}`, and the loop comes next.
    let is_just_before = |it: &Guard| {
        let (start, end) = (it.condition.site.span.end, it.site.span.start);
        test.site.contains(it.condition.site)
            && start <= end
            && test
                .site
                .module
                .identifiers(Span { start, end })
                .next()
                .is_none()
    };
    loops.any(|it| {
        is_empty(it.condition) && (it.site.contains(it.condition.site) || is_just_before(it))
    }) || test.start < test.site.span.start && check.claim.any(&mut { is_row })
}

/// Finds the dead checks that the evaluator passes over or takes for live.
#[derive(Default)]
pub(super) struct DeadCode(Awaiting);

/// Of one test. More tell nothing new, and each check is held against each.
const MOST_STATEMENTS: usize = 64;

impl DeadCode {
    pub fn of(&self, reader: &Reader, traced: &Traced, function: &Function) -> Vec<(Span, Dead)> {
        let mut checks: Vec<_> = traced.traces.iter().flat_map(|it| &it.checks).collect();
        checks.sort_by_key(|check| check.anchor.span.start);
        let mut found = Vec::new();
        function.body.any(|part| {
            let dead = match &part.kind {
                Kind::With(with) => after_failure(reader, with).map(|it| (it, Dead::AfterFailure)),
                Kind::Discard(call) if is_unused_context(reader, call) => Some((part, Dead::Inert)),
                Kind::Discard(call) => (self.0.is_lost(reader, traced, function, call, &checks))
                    .then_some((part, Dead::Unawaited)),
                Kind::Block(block) => (block.statements.windows(2))
                    .find(|pair| leaves(&pair[0]) && asserts(&pair[1]))
                    .map(|pair| (&pair[1], Dead::Unreachable)),
                Kind::Branch(branch) => (branch.arms.iter())
                    .filter(|(condition, _)| matches!(condition.kind, Kind::Bool(false)))
                    .find_map(|(_, body)| statements(body).iter().find(|it| asserts(it)))
                    .map(|check| (check, Dead::Unreachable)),
                _ => None,
            };
            found.extend(dead.map(|(statement, cause)| (statement.span, cause)));
            found.len() >= MOST_STATEMENTS
        });
        found
    }
}

fn ends_at_failure(reader: &Reader, context: &Expr) -> bool {
    let name = context.last_name().unwrap_or_default();
    reader.vocabulary.role(Position::Advisory, name) == TimingRole::Aborts
}

/// The assertion that ends a `with raises(...)` block: were it reached, the test would fail anyway.
fn after_failure<'e>(reader: &Reader, with: &'e With) -> Option<&'e Expr> {
    let (context, expected) = with.context.as_decorator();
    let [.., before, last] = statements(&with.body) else {
        return None;
    };
    let runs_code = |part: &Expr| {
        matches!(&part.kind, Kind::Call(call) if !call.callee.last_name().is_some_and(|name| {
            naming::is_assertion(name) || matches!(name, "str" | "len" | "repr")
        }))
    };
    // Reading a member or an item is a way to raise these.
    let raises_it_itself = expected.first()?.value.any(|class| {
        let name = class.last_name().unwrap_or_default();
        (["Assertion", "Attribute", "Key", "Index"].iter()).any(|kind| name.starts_with(kind))
    });
    let is_dead = asserts(last)
        && ends_at_failure(reader, context)
        && before.any(|part| matches!(part.kind, Kind::Call(_)))
        && !last.any(runs_code)
        && !raises_it_itself;
    is_dead.then_some(last)
}

/// `raises(Error)` outside `with`.
fn is_unused_context(reader: &Reader, call: &Expr) -> bool {
    let (callee, arguments) = call.as_decorator();
    let mut in_order = arguments.iter().filter(|it| it.name.is_none());
    matches!((in_order.next(), in_order.next()), (Some(only), None)
        if matches!(only.value.kind, Kind::Name(_) | Kind::Member(_)))
        && ends_at_failure(reader, callee)
}

fn leaves(statement: &Expr) -> bool {
    match &statement.kind {
        Kind::Discard(inner) => leaves(inner),
        kind => matches!(kind, Kind::Jump | Kind::Return(_) | Kind::Raise(_)),
    }
}

fn statements(body: &Expr) -> &[Expr] {
    match &body.kind {
        Kind::Block(block) => &block.statements,
        _ => std::slice::from_ref(body),
    }
}

fn asserts(statement: &Expr) -> bool {
    match &statement.kind {
        // `assert False` marks a line that must not be reached.
        Kind::Assert(condition) => !matches!(condition.kind, Kind::Bool(_) | Kind::Number(_)),
        Kind::Discard(inner) | Kind::Await(inner) => asserts(inner),
        Kind::Call(call) => {
            call.callee.last_name().is_some_and(naming::is_assertion) || asserts(&call.callee)
        }
        Kind::Member(member) => asserts(&member.0),
        _ => false,
    }
}

impl Assertion<'_> {
    /// `core.f(x) == f(x)` or `f([1]) == f((1,))` shows that two spellings mean the same.
    pub fn is_spelt_two_ways(&self, test: Site) -> bool {
        let sides = [self.subject, self.value().unwrap_or(self.subject)];
        let sites = sides.map(|side| side.peeled().site);
        let [left, right] = sites.map(|it| it.text().chars().filter(|it| !it.is_whitespace()));
        sites.iter().all(|site| test.contains(*site)) && left.ne(right)
    }
}
