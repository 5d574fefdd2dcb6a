//! `conditional-check`: every independent check stands in a body that may never run.

use super::{Advice, Row, affirmed, is_same_site, role};
use crate::base::ids::Reason;
use crate::eval::value::{Form, Site, V, positional};
use crate::eval::{Check, Guard, GuardKind, Reader};
use crate::lang::ir::Operator;
use crate::lang::layout::Side;
use crate::lang::vocabulary::{Relation, Role};
use crate::rules::flags::{Classifier, Validators};
use crate::runners::Test;

/// Guards that are weighed for one run of a test; with more, nothing is said.
const GUARDS: usize = 64;

pub(super) fn advise<'a>(
    reader: &mut Reader<'a>,
    validators: &Validators<'a>,
    test: &Test<'a>,
    rows: &[Row<'_, 'a>],
) -> Option<Advice<'a>> {
    let is_sure =
        |row: &Row| row.trace.generated || row.independent().any(|check| check.guards.is_empty());
    // The compiler makes these, whatever runs.
    let is_static = |check: &Check| {
        role(reader, check.site.module.callee_spelling(check.site.span)) == Some(Role::Static)
    };
    if rows.iter().any(is_sure) || rows.iter().any(|row| row.independent().any(is_static)) {
        return None;
    }
    let mut first = None;
    for &row in rows {
        let classifier = Classifier {
            reader,
            is_cleared: false,
            trace: row.trace,
            validators,
        };
        let mut guards = Guards {
            classifier,
            row,
            test: test.site,
            weighed: Vec::new(),
        };
        for check in row.independent() {
            let guard = guards.open_guard(check)?;
            first = first.or((!check.unfollowed).then_some((check, guard)));
        }
    }
    let (check, guard) = first?;
    let message = match guard.kind {
        GuardKind::Loop => "every check stands in a loop, so the test passes on an empty result",
        GuardKind::Handler => {
            "every check stands in a handler, so the test passes if nothing fails"
        }
        _ => "every check stands under a condition, so the test passes when it does not hold",
    };
    Some(match test.site.contains(guard.site) {
        true => Advice::at(guard.site, message),
        false => Advice::on(check, message),
    })
}

struct Guards<'c, 'j, 'a> {
    classifier: Classifier<'c, 'a>,
    row: Row<'j, 'a>,
    test: Site<'a>,
    /// With whether each is open.
    weighed: Vec<(Guard<'a>, bool)>,
}

impl<'j, 'a> Guards<'_, 'j, 'a> {
    /// A guard of this check that the test can pass without entering.
    fn open_guard(&mut self, check: &Check<'a>) -> Option<Guard<'a>> {
        // `if a: if b: fail()` is one assertion about `a and b`.
        let counts_loops = check.fails_if_reached && self.is_result(check.claim);
        let counts = |guard: &Guard| {
            !check.fails_if_reached || counts_loops && guard.kind == GuardKind::Loop
        };
        let mut guards = check.guards.iter().copied().filter(counts);
        guards.find(|guard| self.is_open(*guard))
    }

    fn is_open(&mut self, guard: Guard<'a>) -> bool {
        let is_it =
            |other: &Guard| other.kind == guard.kind && is_same_site(other.site, guard.site);
        if let Some((_, is_open)) = self.weighed.iter().find(|(other, _)| is_it(other)) {
            return *is_open;
        }
        if self.weighed.len() >= GUARDS {
            return false;
        }
        let is_open = match guard.kind {
            GuardKind::Callback | GuardKind::Arm { count: 1, .. } => false,
            GuardKind::Loop => self.is_result(guard.condition) && !self.is_known_filled(guard),
            GuardKind::Handler => !self.other_path_checks(guard),
            GuardKind::Arm { .. } => {
                (self.test.contains(guard.site) && is_beyond_the_test(guard.condition)
                    || self.is_result(guard.condition))
                    && !self.other_path_checks(guard)
                    && !self.is_asserted(guard)
            }
        };
        self.weighed.push((guard, is_open));
        is_open
    }

    fn working_checks(&self) -> impl Iterator<Item = &'j Check<'a>> + use<'j, 'a> {
        (self.row.checks.iter())
            .filter(|(_, judgement)| judgement.reason() != Some(Reason::CannotFail))
            .map(|(check, _)| *check)
    }

    /// The claims that hold whether or not a guard is entered.
    fn claims_outside(&self, guard: Guard<'a>) -> Vec<V<'a>> {
        let mut claims = Vec::new();
        self.working_checks()
            .filter(|check| under(check, guard.site).is_none())
            .for_each(|check| parts(check.claim, &mut claims));
        claims
    }

    /// Whether the statement also checks, fails or skips when this body does not run.
    fn other_path_checks(&self, guard: Guard<'a>) -> bool {
        let (site, mut arms) = (guard.site, Vec::new());
        for check in self.working_checks() {
            match under(check, site) {
                Some(GuardKind::Arm { index, .. }) if !arms.contains(&index) => arms.push(index),
                None if site.contains(check.site) || site.contains(check.anchor) => return true,
                _ => {}
            }
        }
        let text = site.text();
        let is_later = |check: &Check| {
            std::ptr::eq(check.anchor.module, site.module)
                && check.anchor.span.start >= site.span.end
        };
        if text.contains("return") && self.working_checks().any(is_later) {
            return true;
        }
        let covers = match guard.kind {
            // The `else` of a `try`.
            GuardKind::Handler => !arms.is_empty(),
            GuardKind::Arm { .. } if text.starts_with("try") => true,
            GuardKind::Arm { count, .. } => arms.len() > 1 && arms.contains(&(count - 1)),
            _ => false,
        };
        covers
            || ["skip(", "skipTest("]
                .iter()
                .any(|call| text.contains(call))
    }

    /// Whether a check outside the branch is about the very thing that its condition asks.
    fn is_asserted(&mut self, guard: Guard<'a>) -> bool {
        let mut conditions = Vec::new();
        parts(guard.condition, &mut conditions);
        let claims = self.claims_outside(guard);
        claims.iter().any(|claim| {
            let asserted = subject(claim);
            (conditions.iter()).any(|asked| self.is_within(asserted, subject(asked)))
        })
    }

    /// Whether a check outside the loop would fail on an empty collection.
    fn is_known_filled(&mut self, guard: Guard<'a>) -> bool {
        let mut sources = Vec::new();
        guard.condition.any(&mut |part| {
            sources.extend((!part.is_own() && sources.len() < GUARDS).then_some(part));
            false
        });
        self.claims_outside(guard).iter().any(|claim| {
            let is_about_kind = matches!(
                claim.form,
                Form::Claim(
                    Relation::Exists | Relation::Ok | Relation::Type | Relation::HasMember,
                    [subject, ..],
                ) if !subject.any(&mut |part| {
                    matches!(part.form, Form::Index { key, .. } if key.number().is_some())
                })
            );
            !is_about_kind
                && (sources.iter().filter(|source| !is_code(source)))
                    .any(|source| self.is_within(subject(claim), source))
        })
    }

    /// Whether `value` is `whole`, or a member or item of it.
    fn is_within(&mut self, value: V<'a>, whole: V<'a>) -> bool {
        self.classifier.same(value, whole)
            || match value.peeled().form {
                Form::Member { owner, .. } | Form::Index { owner, .. } | Form::Item(owner) => {
                    self.is_within(owner, whole)
                }
                Form::Call { callee, .. } => self.is_within(callee, whole),
                _ => false,
            }
    }

    /// Whether the implementation decides how much there is of it.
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
            Form::Op(Operator::Add, parts)
                if parts
                    .iter()
                    .any(|part| matches!(part.form, Form::List([_, ..]))) =>
            {
                false
            }
            Form::Op(_, parts) | Form::Claim(_, parts) => {
                parts.iter().any(|part| self.is_result(part))
            }
            Form::Call {
                callee,
                arguments,
                role,
                ..
            } => match callee.peeled().form {
                Form::Closure { .. } | Form::Class { .. } => {
                    self.classifier.reader.side_of(callee.peeled()) == Side::Implementation
                }
                Form::External(_) => {
                    role.is_some() && positional(arguments).any(|each| self.is_result(each))
                }
                Form::Member { owner, .. } => {
                    self.is_result(owner) || self.classifier.reader.function_of(callee).is_some()
                }
                _ => self.is_result(callee),
            },
            _ => false,
        }
    }
}

/// The body of a statement in which a check stands.
fn under(check: &Check, statement: Site) -> Option<GuardKind> {
    let mut guards = check.guards.iter();
    Some(
        guards
            .find(|guard| is_same_site(guard.site, statement))?
            .kind,
    )
}

/// Whether a condition depends on more than the test's own data, which may have been left unread.
fn is_beyond_the_test(condition: V) -> bool {
    condition.any(&mut |part| {
        !part.is_own() && matches!(part.form, Form::Call { tick: 1.., .. } | Form::External(_))
    })
}

fn is_code(value: V) -> bool {
    matches!(
        value.form,
        Form::Closure { .. } | Form::Class { .. } | Form::External(_) | Form::Namespace(_)
    )
}

/// The operands of `and` and `or`, without their negations.
fn parts<'a>(claim: V<'a>, found: &mut Vec<V<'a>>) {
    match affirmed(claim) {
        (claim, _) if let Form::Op(Operator::And | Operator::Or, operands) = claim.form => {
            operands.iter().for_each(|operand| parts(operand, found));
        }
        (part, _) => found.push(part),
    }
}

/// The value that a claim is about.
fn subject(claim: V) -> V {
    match claim.peeled().form {
        Form::Claim(_, operands) => (operands.iter().find(|operand| !operand.is_own()))
            .map_or(claim, |operand| subject(operand)),
        Form::Op(Operator::Length | Operator::Not | Operator::TypeOf, [inner]) => subject(inner),
        _ => claim.peeled(),
    }
}
