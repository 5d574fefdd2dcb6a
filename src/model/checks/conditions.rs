//! Whether a test can pass without making a check.
//!
//! ```text
//! if bill.tax:                 # open: nothing fails when there is no tax
//!     assert bill.tax == 10
//! assert bill.lines
//! for line in bill.lines:      # closed: the assertion above needs a line
//!     assert line.price > 0
//! ```

use rustc_hash::FxHashMap;

use super::allowances::Allowances;
use super::claims::Claims;
use super::{Assertion, Head, Run, Term, Terms};
use crate::base::source::Span;
use crate::eval::value::{Form, Site, V, address, positional};
use crate::eval::{Check, Guard, GuardKind};
use crate::lang::ir::Operator;
use crate::lang::layout::Side;
use crate::lang::vocabulary::{AdvisoryRole, ChangeRole, LibraryRole, Position, Relation};

/// Conditions that are weighed for one run of a test. Any further one counts as closed.
const MOST_CONDITIONS: usize = 64;

/// Something that has to hold for a check to run.
#[derive(Clone, Copy)]
pub struct Condition<'a> {
    pub kind: ConditionKind,
    /// The statement.
    pub site: Site<'a>,
    /// The implementation decides it, and not the machine.
    pub is_on_result: bool,
    /// It turns on the environment, a file or a failure.
    pub is_on_machine: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ConditionKind {
    Branch,
    Handler,
    Loop,
    /// An earlier `return` or skip passes the check by.
    Exit,
}

/// The conditions of one run.
pub struct Conditions<'c, 'r, 'a> {
    terms: &'c mut Terms<'r, 'a>,
    run: &'c Run<'a>,
    /// The checks that can fail.
    working: Vec<&'c [Assertion<'a>]>,
    /// By the place of a statement, and which of its bodies. Every round of a loop is alike.
    weighed: FxHashMap<(usize, Span, Option<GuardKind>), Option<Condition<'a>>>,
}

impl<'c, 'r, 'a> Conditions<'c, 'r, 'a> {
    /// `can_fail` says so of each check of the run.
    pub fn new(
        terms: &'c mut Terms<'r, 'a>,
        run: &'c Run<'a>,
        can_fail: impl Iterator<Item = bool>,
    ) -> Self {
        terms.enter(run.trace);
        let working = run.checks().zip(can_fail).filter(|it| it.1);
        Conditions {
            terms,
            run,
            working: working.map(|it| it.0).collect(),
            weighed: FxHashMap::default(),
        }
    }

    /// Those of the check at this place that the test neither asserts nor makes up for.
    pub fn open(&mut self, at: usize) -> Vec<Condition<'a>> {
        let trace = self.run.trace;
        let check = &trace.checks[at];
        // The compiler makes `expectTypeOf(x).toBeString()`, whatever runs.
        let opening = check.site.module.callee_spelling(check.site.span);
        if self
            .terms
            .reader
            .vocabulary
            .role(Position::Advisory, opening)
            == AdvisoryRole::Static
        {
            return Vec::new();
        }
        // `if a: if b: fail()` is one assertion about `a and b`.
        let counts_loops = check.fails_if_reached && self.is_result(check.claim);
        let guards = check
            .guards
            .iter()
            .filter(|it| !check.fails_if_reached || counts_loops && it.kind == GuardKind::Loop);
        let skips = trace.skips.iter().filter(|it| it.checks_before <= at);
        let skips = skips.filter_map(|it| it.conditions.first());
        let exits = check.unless.iter().filter(|_| !check.deferred).chain(skips);
        let guards = guards.map(|it| (it.condition, Some(*it)));
        let each = guards.chain(exits.map(|it| (*it, None)));
        each.filter_map(|(condition, guard)| self.weigh(check, condition, guard))
            .collect()
    }

    fn weigh(
        &mut self,
        check: &'a Check<'a>,
        condition: V<'a>,
        guard: Option<Guard<'a>>,
    ) -> Option<Condition<'a>> {
        let site = guard.map_or(condition.site, |it| it.site);
        let key = (address(site.module), site.span, guard.map(|it| it.kind));
        if self.weighed.contains_key(&key) || self.weighed.len() >= MOST_CONDITIONS {
            return *self.weighed.get(&key)?;
        }
        let is_on_result = self.is_result(condition);
        let may_vary = is_on_result || is_beyond_the_test(condition);
        let (kind, is_open) = match guard.map(|it| (it, it.kind)) {
            Some((_, GuardKind::Callback | GuardKind::Arm { count: 1, .. })) => return None,
            Some((guard, GuardKind::Loop)) => (
                ConditionKind::Loop,
                is_on_result && !self.is_table(condition) && !self.is_known_filled(guard),
            ),
            Some((guard, GuardKind::Handler)) => {
                (ConditionKind::Handler, !self.other_path_checks(guard))
            }
            Some((guard, GuardKind::Arm { .. })) => {
                let is_outside = |it: &Check| under(it, guard.site).is_none();
                let is_open = may_vary
                    && !self.other_path_checks(guard)
                    && !self.is_asserted(check, condition, is_outside);
                (ConditionKind::Branch, is_open)
            }
            None => {
                let trace = self.run.trace;
                let skip = trace
                    .skips
                    .iter()
                    .find(|it| holds(&it.conditions, condition));
                let later = skip.and_then(|it| trace.checks.get(it.checks_before..));
                let later = later.unwrap_or_default().as_ptr_range();
                let is_outside = |it: &Check<'a>| {
                    !holds(&it.unless, condition) && !later.contains(&&raw const *it)
                };
                let leads_out = |it: &Guard| std::ptr::eq(it.condition, condition);
                let is_open = may_vary
                    && !self.checks().any(|it| it.guards.iter().any(leads_out))
                    && !self.is_asserted(check, condition, is_outside);
                (ConditionKind::Exit, is_open)
            }
        };
        let weighed = is_open.then_some(Condition {
            kind,
            site,
            is_on_result,
            is_on_machine: kind == ConditionKind::Handler || self.reads_machine(condition),
        });
        *self.weighed.entry(key).or_insert(weighed)
    }

    fn checks(&self) -> impl Iterator<Item = &'a Check<'a>> {
        self.working.iter().map(|it| it[0].check)
    }

    fn assertions(&self, of: impl Fn(&Check<'a>) -> bool) -> Vec<&'c Assertion<'a>> {
        let checks = self.working.iter().copied().filter(|it| of(it[0].check));
        checks.flatten().flat_map(Assertion::leaves).collect()
    }

    /// Whether the statement also checks, fails or skips when this body does not run.
    fn other_path_checks(&self, guard: Guard<'a>) -> bool {
        let (site, mut arms) = (guard.site, Vec::new());
        for check in self.checks() {
            match under(check, site) {
                Some(GuardKind::Arm { index, .. }) if !arms.contains(&index) => arms.push(index),
                None if site.contains(check.site) || site.contains(check.anchor) => return true,
                // The body returns, so what follows is its `else`.
                None if holds(&check.unless, guard.condition) => return true,
                _ => {}
            }
        }
        let is_about_failure = |it: V| matches!(it.form, Form::Claim(Relation::Fails, _));
        let covers = match (guard.kind, guard.condition.form) {
            // Either is the `else` of a `try`.
            (GuardKind::Handler, _) => !arms.is_empty(),
            (_, Form::Op(Operator::Not, [inner])) if is_about_failure(inner) => true,
            (GuardKind::Arm { count, .. }, _) => arms.len() > 1 && arms.contains(&(count - 1)),
            _ => false,
        };
        let mut skips = self.run.trace.skips.iter();
        covers || skips.any(|it| it.guards.iter().any(|it| it.site.is(site)))
    }

    /// Whether a check outside the body is about the very thing that a condition asks.
    fn is_asserted(
        &mut self,
        check: &'a Check<'a>,
        condition: V<'a>,
        is_outside: impl Fn(&Check<'a>) -> bool,
    ) -> bool {
        let claims = Claims {
            reader: self.terms.reader,
            check,
            allowances: &Allowances::default(),
            dead: None,
        };
        let mut asked = Vec::new();
        claims.of(condition, &mut asked);
        let outside = self.assertions(is_outside);
        let asserted: Vec<_> = outside
            .iter()
            .map(|it| (self.subject(it), it.relation))
            .collect();
        asked.iter().flat_map(Assertion::leaves).any(|question| {
            use Relation::*;
            let subject = self.subject(question);
            let asks_for_kind = matches!(question.relation, Exists | Truthy | Err | Type);
            // To check `bill.tax` is to need a bill.
            let is_implied_by_parts =
                asks_for_kind && question.relation != Type || question.emptiness().is_some();
            asserted
                .iter()
                .any(|(asserted, relation)| match asserted.is(&subject) {
                    true => asks_for_kind || !matches!(relation, Exists | Type),
                    false => is_implied_by_parts && asserted.lineage().any(|it| it.is(&subject)),
                })
        })
    }

    fn reads_machine(&self, condition: V<'a>) -> bool {
        let vocabulary = self.terms.reader.vocabulary;
        condition.any(&mut |part| {
            let library = part
                .external_name()
                .and_then(|it| vocabulary.role(Position::Library, it));
            let last = part
                .name()
                .and_then(|it| vocabulary.role(Position::Change, it));
            library == LibraryRole::Environment
                || library == LibraryRole::File
                || last == ChangeRole::Platform
        })
    }

    /// Whether a loop runs over what set-up made, over `Kind::all()`, or while a comparison holds.
    fn is_table(&self, collection: V<'a>) -> bool {
        let is_answer = |call: V<'a>| {
            let calls = self.run.trace.calls.iter();
            matches!(call.form, Form::Call { callee, arguments, role: None, .. } if !callee.is_class() && (!arguments.is_empty() || !matches!(callee.form, Form::Closure { class: Some(_), receiver: None, .. })))
                && { calls }.any(|it| std::ptr::eq(it.call, call) && !it.in_setup)
        };
        let is_filled_later =
            |it: V| matches!(it.form, Form::Changed(inner) if matches!(inner.form, Form::List([])));
        matches!(collection.form, Form::Claim(_, sides) if !sides.iter().any(|it| matches!(it.form, Form::Op(Operator::Length, _))))
            || !collection.any(&mut |it| is_answer(it) || is_filled_later(it))
    }

    /// A length stands for its collection.
    fn subject(&mut self, assertion: &Assertion<'a>) -> Term {
        match assertion.subject.peeled().form {
            Form::Op(Operator::Length, [whole]) => self.terms.of(whole),
            _ => self.terms.of(assertion.subject),
        }
    }

    /// Whether a check outside the loop would fail on an empty collection.
    fn is_known_filled(&mut self, guard: Guard<'a>) -> bool {
        let collection = self.terms.of(guard.condition);
        let outside = self.assertions(|it| under(it, guard.site).is_none());
        outside.iter().any(|assertion| {
            use Relation::*;
            let subject = self.subject(assertion);
            let is_place =
                |it: &Term| matches!(it.head(), Head::Member(name) if name.parse::<i64>().is_ok());
            let is_about_kind = matches!(assertion.relation, Exists | Err | Type | HasMember)
                && !subject.lineage().any(is_place);
            let is_data = |it: &&Term| !it.is_scalar() && !matches!(it.head(), Head::Name(_));
            !is_about_kind
                && subject
                    .lineage()
                    .filter(is_data)
                    .any(|it| collection.mentions(it))
        })
    }

    /// Whether the implementation decides it, or how much there is of it.
    fn is_result(&mut self, value: V<'a>) -> bool {
        match value.form {
            _ if value.is_own() => false,
            // A list that a callback has to fill.
            Form::Changed(inner) if matches!(inner.form, Form::List([])) => true,
            Form::Changed(inner)
            | Form::Item(inner)
            | Form::Failure(inner)
            | Form::Member { owner: inner, .. }
            | Form::Index { owner: inner, .. }
            | Form::Op(Operator::Combine | Operator::Lazy, &[inner, ..]) => self.is_result(inner),
            // Joined to the test's own items, it is never empty.
            Form::Op(Operator::Add, parts) if parts.iter().any(|it| it.is_filled()) => false,
            Form::Op(_, parts) | Form::Claim(_, parts) => parts.iter().any(|it| self.is_result(it)),
            Form::Call {
                callee,
                arguments,
                role,
                ..
            } => match callee.peeled().form {
                Form::Closure { .. } | Form::Class { .. } => {
                    self.terms.reader.side_of(callee.peeled()) == Side::Implementation
                }
                Form::External(_) => {
                    role.is_some() && positional(arguments).any(|it| self.is_result(it))
                }
                Form::Member { owner, .. } => {
                    self.is_result(owner) || self.terms.reader.function_of(callee).is_some()
                }
                _ => self.is_result(callee),
            },
            _ => false,
        }
    }
}

fn holds(conditions: &[V], condition: V) -> bool {
    conditions
        .iter()
        .any(|it| address(*it) == address(condition))
}

/// The body of a statement in which a check stands.
fn under(check: &Check, statement: Site) -> Option<GuardKind> {
    Some(check.guards.iter().find(|it| it.site.is(statement))?.kind)
}

/// Whether a condition depends on more than the test's own data, which may have been left unread.
fn is_beyond_the_test(condition: V) -> bool {
    condition.any(&mut |part| match part.form {
        Form::Call { tick: 1.., .. } | Form::External(_) => !part.is_own(),
        Form::Call { role, .. } => role == LibraryRole::Environment,
        form => matches!(form, Form::Mock(_)),
    })
}
