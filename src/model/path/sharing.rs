//! Whether project code may have changed the test's own data before it was checked.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Path;
use crate::base::source::Span;
use crate::eval::Reader;
use crate::eval::value::{Form, Site, V, address};
use crate::lang::ir::{BindMode, Expr, Function, Kind};
use crate::lang::vocabulary::{LibraryRole, Position};

/// The literals of a test that nothing but its checks mentions again.
#[derive(Clone)]
pub(super) struct PrivateData(Rc<Stretches>);

/// In order, and none within another.
struct Stretches(Vec<Span>);

impl Stretches {
    fn new(mut spans: Vec<Span>) -> Self {
        spans.sort_unstable();
        spans.dedup_by(|later, earlier| earlier.contains(*later));
        Stretches(spans)
    }

    fn any_contains(&self, inner: Span) -> bool {
        let begun = self.0.partition_point(|it| it.start <= inner.start);
        self.0[..begun].last().is_some_and(|it| it.contains(inner))
    }
}

impl<'a> Path<'_, 'a> {
    /// Data can be shared in more ways than are traced, so any later call on an object counts.
    pub(super) fn call_that_may_share(self) -> Option<Site<'a>> {
        let Path { trace, check, .. } = self;
        let since = (trace.calls).get(check.claim.calls_before as usize..check.calls_before)?;
        let takes_an_object = |call: V| match call.form {
            Form::Call {
                callee, arguments, ..
            } => {
                matches!(callee.form, Form::Member { .. } | Form::Unknown)
                    || arguments.iter().any(|each| !each.value.is_scalar())
            }
            _ => true,
        };
        let mut calls = since.iter().filter(|it| !it.in_setup && !it.only_stores);
        let call = calls.find(|it| check.claim.is_own() && takes_an_object(it.call))?;
        (!self
            .test
            .function
            .is_some_and(|it| self.checks_private_data(it)))
        .then_some(call.call.site)
    }

    /// A test that only reads a folder which it did not make sees what earlier tests left there.
    pub(super) fn read_of_shared_folder(self, reader: &Reader<'a>) -> Option<Site<'a>> {
        let role = |it: V<'a>| {
            reader
                .vocabulary
                .role(Position::Library, it.outside_root()?)
        };
        let in_body = || {
            self.trace
                .calls
                .iter()
                .filter(|it| !it.in_setup)
                .map(|it| it.call)
        };
        let makes_files = |call: V<'a>| {
            matches!(call.form, Form::Call { role, .. } if role == LibraryRole::Write)
                || call.any(&mut |it| {
                    role(it) == LibraryRole::Scratch && self.test.test.site.contains(it.site)
                })
        };
        let read = in_body().find(|it| role(it) == LibraryRole::File)?;
        (!in_body().any(makes_files)).then_some(read.site)
    }

    /// Whether the check names only variables that hold a literal, and that nothing but checks
    /// mentions again: `data = {"a": 1}; start(); assert data["a"] == 1`.
    fn checks_private_data(self, function: &'a Function) -> bool {
        let find = || self.private_data(function);
        let PrivateData(literals) = self.memo().private_data.get(address(self.trace), find);
        let anchor = self.check.anchor;
        let is_within = |part: Site| {
            anchor.contains(part)
                || std::ptr::eq(part.module, anchor.module) && literals.any_contains(part.span)
        };
        !self.check.claim.any(&mut |part| !is_within(part.site))
    }

    fn private_data(self, function: &'a Function) -> PrivateData {
        let written = (self.trace.checks.iter()).filter(|it| it.site.span == it.anchor.span);
        let checks = Stretches::new(written.map(|it| it.anchor.span).collect());
        let is_literal = |value: &Expr| {
            !value.any(|it| matches!(it.kind, Kind::Name(_) | Kind::Path(_) | Kind::Function(_)))
        };
        let (mut literals, mut mentions) = (FxHashMap::default(), FxHashSet::default());
        function.body.walk(&mut |part| {
            match &part.kind {
                Kind::Bind(bind)
                    if let (Kind::Name(name), Some(value)) = (&bind.target.kind, &bind.value)
                        && bind.mode != BindMode::Assign
                        && is_literal(value)
                        && !literals.contains_key(name) =>
                {
                    literals.insert(name, value.span);
                    return false;
                }
                Kind::Name(name) if !checks.any_contains(part.span) => _ = mentions.insert(name),
                _ => {}
            }
            true
        });
        literals.retain(|name, _| !mentions.contains(name));
        PrivateData(Rc::new(Stretches::new(literals.into_values().collect())))
    }
}
