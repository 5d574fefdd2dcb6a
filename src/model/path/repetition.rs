//! Whether two readings that are written alike must come out alike.

use super::{Followed, Outcome, Path, Step};
use crate::base::naming;
use crate::eval::value::{Form, Site, V};
use crate::eval::{Invocation, Reader};
use crate::lang::ir::Kind;
use crate::model::functions::{Callee, Flow};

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
        Step::Between.at(*self.memo().wait.get_or_init(|| self.wait_for_variable()))?;
        for call in self.repeated_calls() {
            Step::Variation.at(variation_of(reader, call))?;
        }
        self.account_for_names(reader)?;
        Ok(Followed(()))
    }

    /// `await app` and `with app as entered` run the object's own code, which may give anything.
    fn wait_for_variable(self) -> Option<Site<'a>> {
        let (function, frame) = self.test.runner?;
        let mut found = None;
        function.body.any(|part| {
            let waits = match &part.kind {
                Kind::Await(it) => matches!(it.kind, Kind::Name(_)),
                Kind::With(it) => it.target.is_some() && matches!(it.context.kind, Kind::Name(_)),
                _ => false,
            };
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
    let varies = match (Callee::of(reader, callee), callee.external_name()) {
        (Some(callee), _) => {
            return (Flow::new(reader, callee).variation()).or(is_seeded.then_some(call.site));
        }
        // With no implementation in reach, an outside function that is not known is under test.
        (None, Some(name)) => is_seeded || reader.reads_the_world(name, arguments.len()),
        (None, None) => role.is_none() && !callee.is_class(),
    };
    varies.then_some(call.site)
}
