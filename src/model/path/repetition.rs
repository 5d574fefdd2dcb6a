//! Whether two readings that are written alike must come out alike.

use super::{Followed, Outcome, Path, Step};
use crate::base::naming;
use crate::eval::value::{Form, Frame, Site, V};
use crate::eval::{Invocation, Reader};
use crate::lang::ir::{BindMode, Call, Expr, Function, Kind, Operator};
use crate::lang::vocabulary::{LibraryRole, Position, Role};

/// Calls that are followed in search of something that could give another answer the next time.
const DEPTH: usize = 3;

impl<'a> Path<'_, 'a> {
    /// Nothing ran between the two readings, and nothing in them can vary.
    pub fn without_difference(self, reader: &mut Reader<'a>) -> Outcome<'a> {
        self.in_order()?;
        let before = self.trace.calls.get(..self.check.calls_before);
        let before = before.unwrap_or_default();
        let is_read = |call: V<'a>| self.check.claim.any(&mut |it| std::ptr::eq(it, call));
        let last = before.iter().rposition(|it| is_read(it.call));
        let is_another = |it: &&Invocation<'a>| {
            last.is_some_and(|last| it.call.name() != before[last].call.name())
        };
        let later = last.and_then(|last| before[last + 1..].iter().find(is_another));
        Step::Between.at(later.map(|it| it.call.site))?;
        Step::Between.at(self.wait_for_variable())?;
        for call in self.repeated_calls() {
            Step::Variation.at(variation_of(reader, call))?;
        }
        self.account_for_names(reader)?;
        Ok(Followed(()))
    }

    /// `await app` runs the object's `then`, which may give anything.
    fn wait_for_variable(self) -> Option<Site<'a>> {
        let (function, frame) = self.test.runner?;
        let mut found = None;
        function.body.any(|part| {
            let waits = matches!(&part.kind, Kind::Await(it) if matches!(it.kind, Kind::Name(_)));
            found = waits.then(|| frame.site(part.span));
            waits
        });
        found
    }

    /// The calls that only one side of the comparison holds, and that the other makes again.
    fn repeated_calls(self) -> Vec<V<'a>> {
        let mut calls = Vec::new();
        self.check.claim.any(&mut |claim| {
            if let Form::Claim(_, &[one, other, ..]) = claim.form {
                one.any(&mut |part| {
                    let is_shared = other.any(&mut |it| std::ptr::eq(it, part));
                    calls.extend(
                        (matches!(part.form, Form::Call { .. }) && !is_shared).then_some(part),
                    );
                    false
                });
            }
            false
        });
        calls
    }
}

fn variation_of<'a>(reader: &mut Reader<'a>, call: V<'a>) -> Option<Site<'a>> {
    let Form::Call {
        callee,
        arguments,
        role,
        ..
    } = call.form
    else {
        return None;
    };
    let is_seeded = (arguments.iter().filter_map(|it| it.name)).any(naming::may_vary);
    let varies = match (reader.code_of(callee), callee.external_name()) {
        (Some((function, frame)), _) => {
            return variation_in(reader, function, frame, DEPTH).or(is_seeded.then_some(call.site));
        }
        // With no implementation in reach, an outside function that is not known is under test.
        (None, Some(name)) => is_seeded || reads_the_world(reader, name, arguments.len()),
        (None, None) => role.is_none() && !callee.is_class(),
    };
    varies.then_some(call.site)
}

/// A clock, chance, a file or the environment. `time.time_ns()` has nothing else to go by.
fn reads_the_world(reader: &Reader, name: &str, arguments: usize) -> bool {
    let role = |position| reader.vocabulary.role(position, name);
    let (library, function) = (role(Position::Library), role(Position::Function));
    naming::may_vary(name)
        || matches!(
            function,
            Some(Role::Library(LibraryRole::Clock | LibraryRole::Environment))
        )
        || library.is_some_and(|it| it != LibraryRole::Pure) && function.is_none()
        || library.is_some() && arguments == 0 && function != LibraryRole::Collection
}

/// Where a function keeps state, hashes, or calls something that cannot be shown to only compute.
fn variation_in<'a>(
    reader: &mut Reader<'a>,
    function: &'a Function,
    frame: &'a Frame<'a>,
    depth: usize,
) -> Option<Site<'a>> {
    let is_local = |name: &str| {
        function.body.any(|part| matches!(&part.kind, Kind::Bind(bind) if bind.mode != BindMode::Assign && bind.target.named(name).is_some()))
    };
    let is_shared = |target: &Expr| target.root_name().is_some_and(|name| !is_local(name));
    let is_wrapped = !function.decorators.is_empty() && reader.semantics.definitions_run;
    let mut found = is_wrapped.then_some(function.span);
    function.body.any(|part| {
        let varies = match &part.kind {
            Kind::Op(Operator::BitXor | Operator::Shift, _) => true,
            Kind::Bind(bind) => {
                let sets_a_part = matches!(bind.target.kind, Kind::Member(_) | Kind::Index(_));
                (bind.mode == BindMode::Assign || sets_a_part) && is_shared(&bind.target)
            }
            Kind::Discard(inner) => {
                matches!(inner.kind, Kind::Call(_) | Kind::Await(_)) && is_shared(inner)
            }
            Kind::Call(call) => !only_computes(reader, call, frame, depth),
            _ => false,
        };
        found = found.or(varies.then_some(part.span));
        found.is_some()
    });
    found.map(|span| frame.site(span))
}

fn only_computes<'a>(
    reader: &mut Reader<'a>,
    call: &'a Call,
    frame: &'a Frame<'a>,
    depth: usize,
) -> bool {
    let is_named = !call.callee.any(|part| matches!(part.kind, Kind::Call(_)));
    let callee = is_named.then(|| reader.meaning(&call.callee, frame));
    if let Some((inner, home)) = callee.and_then(|callee| reader.code_of(callee)) {
        return depth > 0 && variation_in(reader, inner, home, depth - 1).is_none();
    }
    let last = call.callee.last_name().unwrap_or_default();
    let name = callee.and_then(|it| it.external_name()).unwrap_or(last);
    let is_known = |position, name| reader.vocabulary.word(position, name).is_some();
    !reads_the_world(reader, name, call.arguments.len())
        && (call.is_construction && !call.arguments.is_empty()
            || [Position::Function, Position::Library]
                .iter()
                .any(|it| is_known(*it, name))
            || [Position::Method, Position::Macro]
                .iter()
                .any(|it| is_known(*it, last)))
}
