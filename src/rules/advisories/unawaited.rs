//! `dead-check`, for an assertion that would fail only after its test has ended.

use std::cell::OnceCell;

use rustc_hash::FxHashMap;

use super::{Advice, function_of, role, word};
use crate::base::source::Span;
use crate::eval::value::{Form, Site, address};
use crate::eval::{Check, Reader};
use crate::lang::ir::{Call, Expr, Function, Kind, Module, Name};
use crate::lang::vocabulary::{Position, Relation, Role};
use crate::rules::flags::raise::Judged;
use crate::runners::Test;

#[derive(Default)]
pub(super) struct Awaiting {
    /// By module, the functions whose checks count only if their call is awaited.
    async_functions: FxHashMap<usize, Vec<(Name, Span)>>,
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
    pub(super) fn advise<'a>(
        &mut self,
        reader: &Reader<'a>,
        test: &Test<'a>,
        judged: &Judged<'_, 'a>,
    ) -> Option<Advice<'a>> {
        let function = function_of(test)?;
        let mut checks: Vec<_> = judged.checks.iter().map(|(check, _)| *check).collect();
        checks.sort_by_key(|check| check.anchor.span.start);
        let mut found = None;
        function.body.any(|part| {
            let Kind::Discard(inner) = &part.kind else {
                return false;
            };
            let Kind::Call(call) = &inner.kind else {
                return false;
            };
            let from = |start| checks.partition_point(|check| check.anchor.span.start < start);
            let inside = &checks[from(part.span.start)..from(part.span.end)];
            let is_lost = !inside.is_empty()
                && (self.calls_async_helper(reader, test, call, inside)
                    || reader.semantics.async_starts_at_once
                        && (self.is_pending(reader, call)
                            || runs_too_late(reader, function, part, call, inside, &checks)));
            found = is_lost.then_some(part.span);
            is_lost
        });
        let site = Site {
            span: found?,
            ..test.site
        };
        let message = "nothing awaits this check, so the test ends without it";
        Some(Advice::at(site, message))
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
        let mut words = names.into_iter().filter_map(|name| word(reader, name));
        words.any(|word| match (word.role, word.alias.as_deref()) {
            (Role::Pending, None) => true,
            (Role::Pending, waiting) => runner().is_some() && runner() != waiting,
            (Role::PendingUnder, only) => runner() == only,
            _ => false,
        })
    }

    fn calls_async_helper(
        &mut self,
        reader: &Reader,
        test: &Test,
        call: &Call,
        inside: &[&Check],
    ) -> bool {
        let Some(name) = call.callee.last_name() else {
            return false;
        };
        let is_elsewhere = |check: &&&Check| !check.unfollowed && !test.site.contains(check.site);
        inside.iter().filter(is_elsewhere).any(|check| {
            let module = check.site.module;
            let functions = (self.async_functions.entry(address(module)))
                .or_insert_with(|| async_functions(reader, module));
            (functions.iter()).any(|(own, late)| own == name && ends_in(*late, check.site.span))
        })
    }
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
    let is_later = role(reader, name) == Some(Role::Later);
    let is_each = reader.vocabulary.role(Position::Method, name) == Some(Role::Each);
    let is_late = |argument: &crate::lang::ir::Argument| match &argument.value.kind {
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
                crate::base::naming::words(name)
                    .any(|word| matches!(&*word, "timers" | "tick" | "flush"))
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

/// Each async function with the part of it that a bare call leaves undone.
fn async_functions(reader: &Reader, module: &Module) -> Vec<(Name, Span)> {
    let mut found = Vec::new();
    let source = &module.source;
    let mut visit = |part: &Expr| {
        if let Kind::Bind(bind) = &part.kind
            && let (Some(function), Some(name)) = (bind.function(), bind.target.last_name())
        {
            // A promise starts at once; a coroutine or future does not start at all.
            let late = match reader.semantics.async_starts_at_once {
                true => after_first_await(function),
                false => function.is_async.then_some(function.span),
            };
            let is_plain = function.decorators.is_empty();
            found.extend(late.filter(|_| is_plain).map(|late| (name.into(), late)));
        }
        true
    };
    if source.text.contains("async") {
        (module.root.statements.iter()).for_each(|statement| statement.walk(&mut visit));
    }
    found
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
