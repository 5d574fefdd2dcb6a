//! Assertions that would fail only after their test has ended.

use std::cell::OnceCell;

use crate::base::naming;
use crate::base::source::Span;
use crate::eval::value::Form;
use crate::eval::{Check, Reader};
use crate::lang::ir::{Argument, Call, Expr, Function, Kind};
use crate::lang::vocabulary::{LibraryRole, Position, Relation, Role, TimingRole};
use crate::runners::Traced;

#[derive(Default)]
pub(super) struct Awaiting {
    runner: OnceCell<Option<&'static str>>,
}

/// The packages that run tests, each before any that may be installed beside it.
const RUNNERS: [&str; 5] = [
    "vitest",
    "@playwright/test",
    "@jest/globals",
    "jest",
    "bun:test",
];

impl Awaiting {
    /// Whether a call whose value is dropped leaves checks undone. `checks` are in source order.
    /// A coroutine or future that is dropped never starts, which its trace already shows.
    pub fn is_lost(
        &self,
        reader: &Reader,
        traced: &Traced,
        test: &Function,
        dropped: &Expr,
        checks: &[&Check],
    ) -> bool {
        let (Kind::Call(call), true) = (&dropped.kind, reader.semantics.async_starts_at_once)
        else {
            return false;
        };
        let from = |start| checks.partition_point(|check| check.anchor.span.start < start);
        let inside = &checks[from(dropped.span.start)..from(dropped.span.end)];
        !inside.is_empty()
            && (self.is_pending(reader, call)
                || calls_async_helper(traced, call, inside)
                || runs_too_late(reader, test, dropped, call, inside, checks))
    }

    /// `expect(promise).rejects.toThrow()` or `assert.rejects(promise)`.
    fn is_pending(&self, reader: &Reader, call: &Call) -> bool {
        let runner = || *self.runner.get_or_init(|| runner(reader));
        let spelling = match &call.callee.kind {
            Kind::Member(member) if !matches!(member.0.kind, Kind::Name(_)) => "",
            _ => reader.file.source.slice(call.callee.span),
        };
        let mut names = vec![spelling];
        let mut link = &call.callee;
        while let Kind::Member(member) = &link.kind {
            names.push(member.1.as_str());
            link = &member.0;
        }
        // Only an expectation has matchers; `stub.resolves(1)` is none.
        if !matches!(link.kind, Kind::Call(_)) {
            names.truncate(1);
        }
        let mut words = names
            .into_iter()
            .filter_map(|it| reader.vocabulary.word(Position::Advisory, it));
        words.any(|word| match (word.role, word.alias.as_deref()) {
            (Role::Timing(TimingRole::Pending), None) => true,
            (Role::Timing(TimingRole::Pending), Some(waiting)) => {
                runner().is_some_and(|own| waiting.split(' ').all(|it| it != own))
            }
            (Role::Timing(TimingRole::PendingUnder), only) => runner() == only,
            _ => false,
        })
    }
}

fn calls_async_helper(traced: &Traced, call: &Call, inside: &[&Check]) -> bool {
    let is_elsewhere = |it: &&&Check| !it.unfollowed && !traced.test.site.contains(it.site);
    let mut checks = inside.iter().filter(is_elsewhere).peekable();
    let mut entered = traced.traces.iter().flat_map(|it| &it.entered);
    let helper = checks
        .peek()
        .and_then(|_| entered.find(|it| call.callee.last_name() == Some(&it.name)));
    let late = helper.and_then(|it| after_first_await(it));
    late.is_some_and(|late| checks.any(|it| ends_in(late, it.site.span)))
}

/// A callback of `then`, `setTimeout` or an async `forEach`, with nothing later that could wait.
fn runs_too_late(
    reader: &Reader,
    test: &Function,
    statement: &Expr,
    call: &Call,
    inside: &[&Check],
    all: &[&Check],
) -> bool {
    let name = call.callee.last_name().unwrap_or_default();
    let is_later = reader.vocabulary.role(Position::Advisory, name) == TimingRole::Later;
    let is_each = reader.vocabulary.role(Position::Method, name) == LibraryRole::Each;
    let is_late = |argument: &Argument| match &argument.value.kind {
        Kind::Function(callback) if is_later || is_each => {
            let late = if is_later {
                Some(callback.span)
            } else {
                after_first_await(callback)
            };
            late.is_some_and(|late| {
                (inside.iter())
                    .any(|check| !check.fails_if_reached && ends_in(late, check.anchor.span))
            })
        }
        _ => false,
    };
    // `done`, a plan, an `await` or a fake clock may each hold the test open.
    let may_wait = || {
        let waits = |part: &Expr| match &part.kind {
            Kind::Await(_) | Kind::Return(_) => true,
            Kind::Call(call) => (call.callee.last_name()).is_some_and(|name| {
                naming::words(name).any(|word| matches!(&*word, "timers" | "tick" | "flush"))
            }),
            _ => false,
        };
        !test.parameters.is_empty()
            || (all.iter()).any(|check| matches!(check.claim.form, Form::Claim(Relation::Other, _)))
            || (test.body).any(|part| part.span.start >= statement.span.end && waits(part))
    };
    call.arguments.iter().any(is_late) && !may_wait()
}

/// `expect(await load()).toBe(1)` starts before its `await` and fails after it.
fn ends_in(late: Span, check: Span) -> bool {
    (late.start..=late.end).contains(&check.end)
}

fn after_first_await(function: &Function) -> Option<Span> {
    let mut first = None;
    function.body.any(|part| {
        first = matches!(part.kind, Kind::Await(_)).then_some(part.span);
        first.is_some()
    });
    Some(Span {
        start: first?.end,
        end: function.span.end,
    })
}

/// The runner that the file imports or, failing that, the nearest manifest depends on.
fn runner(reader: &Reader) -> Option<&'static str> {
    let (layout, file) = (&reader.project.layout, reader.file);
    let is_imported = |name: &&str| {
        let imports = |part: &Expr| matches!(&part.kind, Kind::Import(own) if own == name);
        (file.root.statements.iter()).any(|statement| statement.any(imports))
    };
    RUNNERS.into_iter().find(is_imported).or_else(|| {
        let folders = layout.folders_above(&file.source.path);
        folders.into_iter().find_map(|folder| {
            let manifest = layout.manifest(&folder.join("package.json"))?;
            // Playwright has no globals.
            let mut runners = RUNNERS.into_iter().filter(|name| !name.starts_with('@'));
            runners.find(|name| {
                ["devDependencies", "dependencies"]
                    .iter()
                    .any(|table| manifest[table].get(name).is_some())
            })
        })
    })
}
