//! Takes the claim of a check apart into assertions, and gives each its normal form.

use super::allowances::{Allowance, Allowances};
use super::{Assertion, Dead, Making};
use crate::eval::value::{Form, V, positional};
use crate::eval::{Check, Reader};
use crate::lang::ir::Operator;
use crate::lang::vocabulary::{AdvisoryRole, LibraryRole, Position, Relation, Role};

pub(super) struct Claims<'c, 'a> {
    pub reader: &'c Reader<'a>,
    pub check: &'a Check<'a>,
    pub allowances: &'c Allowances,
    pub dead: Option<Dead>,
}

/// A part of a claim, with what the parts around it say of it.
#[derive(Clone, Copy)]
struct Context<'a> {
    claim: V<'a>,
    holds: bool,
    negated: bool,
    allowance: Allowance,
}

type Found<'a> = Vec<Assertion<'a>>;

impl Context<'_> {
    fn negated_if(self, flips: bool) -> Self {
        let negated = self.negated != flips;
        Context { negated, ..self }
    }
}

impl<'a> Claims<'_, 'a> {
    /// Adds at least one assertion.
    pub fn of(&self, claim: V<'a>, found: &mut Found<'a>) {
        let context = Context {
            claim,
            holds: true,
            negated: false,
            allowance: Allowance::default(),
        };
        self.claim(claim, context, found);
    }

    fn claim(&self, claim: V<'a>, outer: Context<'a>, found: &mut Found<'a>) {
        let context = Context {
            claim,
            holds: !outer.negated,
            ..self.within(claim, outer)
        };
        match claim.form {
            Form::Op(Operator::Not, [inner]) => self.claim(inner, context.negated_if(true), found),
            Form::Op(operator @ (Operator::And | Operator::Or), parts @ [_, ..]) => {
                if (operator == Operator::And) != context.negated {
                    return parts.iter().for_each(|it| self.claim(it, context, found));
                }
                let mut either = self.assertion(claim, Relation::Either, &[], context);
                either.negated = false;
                for part in parts {
                    let mut option = Vec::new();
                    self.claim(part, context, &mut option);
                    match &mut option[..] {
                        [only] if only.relation == Relation::Either => {
                            either.options.append(&mut only.options)
                        }
                        _ => either.options.push(option),
                    }
                }
                found.push(either);
            }
            // `all(key in bill for key in ["net", "tax"])`
            Form::Call {
                role: Some(Role::Library(LibraryRole::Every)),
                arguments: [each],
                ..
            } if !context.negated
                && let (Form::Op(Operator::Lazy, &[list]), _) | (_, list) =
                    (each.value.form, each.value)
                && let Form::List(parts @ [_, ..]) = list.form =>
            {
                parts.iter().for_each(|it| self.claim(it, context, found))
            }
            Form::Claim(relation, operands) => self.relation(relation, operands, context, found),
            _ => found.push(self.truth(claim, Relation::Truthy, context)),
        }
    }

    fn within(&self, value: V<'a>, context: Context<'a>) -> Context<'a> {
        let allowance = (context.allowance).join(self.allowances.at(value, self.check));
        Context {
            allowance,
            ..context
        }
    }

    fn relation(
        &self,
        relation: Relation,
        operands: &'a [V<'a>],
        mut context: Context<'a>,
        found: &mut Found<'a>,
    ) {
        use Relation::*;
        let (subject, rest) = operands.split_first().unwrap_or((&context.claim, &[]));
        let subject = *subject;
        found.push(match (relation, rest) {
            (Other, _) if self.check.unfollowed => {
                self.assertion(subject, Unfollowed, rest, context)
            }
            (Equal | Identical, [other, margin @ ..]) => {
                // `abs(a - b) < margin`
                if let [margin] = margin {
                    context.allowance = context.allowance.join(Allowance::margin(margin));
                }
                return self.equality(relation, subject, other, context, found);
            }
            (Less | LessEqual | Greater | GreaterEqual, [limit]) => {
                self.bound(relation, subject, limit, context)
            }
            (Contains, [item, ..]) => self.containment(subject, item, context),
            (Exists, _) => self.truth(subject, Exists, context),
            (Ok, _) => self.assertion(subject, Err, &[], context.negated_if(true)),
            (CallCount, [count, ..]) => self.call_count(subject, count, context),
            (Called, _) => return self.called(subject, rest, context, found),
            _ => self.assertion(subject, relation, rest, context),
        });
    }

    fn equality(
        &self,
        relation: Relation,
        left: V<'a>,
        right: V<'a>,
        context: Context<'a>,
        found: &mut Found<'a>,
    ) {
        let (subject, expected) = match is_nearer(left, right) {
            true => (right, left),
            false => (left, right),
        };
        let special = match (subject.form, expected.peeled().form) {
            (Form::List(these @ [_, ..]), Form::List(those))
                if these.len() == those.len() && !context.negated =>
            {
                let (context, pairs) = (self.within(expected, context), these.iter().zip(those));
                return pairs.for_each(|it| self.equality(relation, it.0, it.1, context, found));
            }
            (Form::Claim(..) | Form::Op(Operator::Not, _), Form::Bool(truth)) => {
                return self.claim(subject, context.negated_if(!truth), found);
            }
            (_, Form::Null) => {
                Some(self.truth(subject, Relation::Exists, context.negated_if(true)))
            }
            (_, Form::Bool(truth)) => self.question(subject, context.negated_if(!truth)),
            (_, Form::List([])) => self.call_record(subject, context.negated_if(true)),
            (_, Form::Number(_)) => recording_spy(self.reader, subject)
                .map(|it| self.call_count(it.0, expected, context)),
            _ => None,
        };
        let plain = || {
            self.assertion(
                subject,
                relation,
                self.reader.keep_all(&[expected]),
                context,
            )
        };
        found.push(special.unwrap_or_else(plain));
    }

    fn bound(
        &self,
        relation: Relation,
        left: V<'a>,
        right: V<'a>,
        mut context: Context<'a>,
    ) -> Assertion<'a> {
        use Relation::*;
        let (negated, is_turned) = (std::mem::take(&mut context.negated), is_nearer(left, right));
        let is_upper = matches!(relation, Less | LessEqual) == (negated == is_turned);
        let relation = match (is_upper, matches!(relation, Less | Greater) != negated) {
            (true, true) => Less,
            (true, false) => LessEqual,
            (false, true) => Greater,
            (false, false) => GreaterEqual,
        };
        let (subject, limit) = if is_turned {
            (right, left)
        } else {
            (left, right)
        };
        self.assertion(subject, relation, self.reader.keep_all(&[limit]), context)
    }

    fn containment(&self, whole: V<'a>, item: V<'a>, context: Context<'a>) -> Assertion<'a> {
        let (subject, relation, expected) = match whole.form {
            Form::List(_) if is_nearer(whole, item) => (item, Relation::Within, whole),
            _ => (whole, Relation::Contains, item),
        };
        self.assertion(
            subject,
            relation,
            self.reader.keep_all(&[expected]),
            context,
        )
    }

    fn truth(&self, subject: V<'a>, relation: Relation, context: Context<'a>) -> Assertion<'a> {
        (self.question(subject, context))
            .unwrap_or_else(|| self.assertion(subject, relation, &[], context))
    }

    /// `text.includes(part)`, `search(pattern, text)` and `spy.called` ask what a matcher does.
    fn question(&self, answer: V<'a>, context: Context<'a>) -> Option<Assertion<'a>> {
        let Form::Call {
            callee, arguments, ..
        } = answer.peeled().form
        else {
            return self.call_record(answer, context);
        };
        let role = self
            .reader
            .vocabulary
            .role(Position::Change, callee.name()?);
        // The project's own `matches` is the thing under test.
        (role == LibraryRole::Search && !callee.is_closure()).then_some(())?;
        let mut operands = callee.receiver().into_iter().chain(positional(arguments));
        let (one, other, None) = (operands.next()?, operands.next()?, operands.next()) else {
            return None;
        };
        Some(
            match is_nearer(one, other) && !matches!(one.form, Form::List(_)) {
                true => self.containment(other, one, context),
                false => self.containment(one, other, context),
            },
        )
    }

    /// The assertion that `spy.called` or `spy.call_args` is set.
    fn call_record(&self, record: V<'a>, context: Context<'a>) -> Option<Assertion<'a>> {
        let (spy, says_uncalled) = recording_spy(self.reader, record)?;
        let context = context.negated_if(says_uncalled);
        Some(self.assertion(spy, Relation::Called, &[], context))
    }

    fn call_count(&self, spy: V<'a>, count: V<'a>, context: Context<'a>) -> Assertion<'a> {
        match count.number() {
            Some(0.0) => self.assertion(spy, Relation::Called, &[], context.negated_if(true)),
            _ => self.assertion(
                spy,
                Relation::CallCount,
                self.reader.keep_all(&[count]),
                context,
            ),
        }
    }

    /// `assert_called_once_with(1)` counts the calls, and compares the arguments of one.
    fn called(&self, spy: V<'a>, given: &[V<'a>], context: Context<'a>, found: &mut Found<'a>) {
        let (reader, site, spelling) = (self.reader, self.check.site, self.check.spelling);
        let word = reader.vocabulary.word(Position::Change, spelling.name);
        let is_once = word.is_some_and(|it| it.once) && !context.negated;
        let takes_any = given.is_empty()
            && (context.negated || word.is_some_and(|it| it.relation == Some(Relation::Called)));
        if !takes_any {
            let key = |name| Some(reader.value(Form::Text(name), site));
            let named = spelling.arguments.iter();
            let named: Vec<_> = named
                .filter_map(|it| Some((key(it.name?), it.value)))
                .collect();
            let mut arguments = given[..given.len().saturating_sub(named.len())].to_vec();
            let (class, entries) = (None, reader.keep_all(&named));
            let record = Form::Record { class, entries };
            arguments.extend((!named.is_empty()).then(|| reader.holding(record, site)));
            let list = reader.holding(Form::List(reader.keep_all(&arguments)), site);
            found.push(self.assertion(spy, Relation::Called, reader.keep_all(&[list]), context));
        }
        if is_once {
            found.push(self.call_count(spy, reader.value(Form::Number(1.0), site), context));
        } else if takes_any {
            found.push(self.assertion(spy, Relation::Called, &[], context));
        }
    }

    fn assertion(
        &self,
        subject: V<'a>,
        relation: Relation,
        expected: &'a [V<'a>],
        context: Context<'a>,
    ) -> Assertion<'a> {
        let values = expected.iter().copied().chain([subject]);
        let allowance = (context.allowance).join(self.allowances.inside(values, self.check));
        Assertion {
            check: self.check,
            claim: context.claim,
            holds: context.holds,
            subject,
            relation,
            negated: context.negated,
            expected,
            options: Vec::new(),
            tolerance: allowance.tolerance,
            is_partial: allowance.is_partial,
            dead: self.dead.or(allowance.is_skipped.then_some(Dead::Skipped)),
        }
    }
}

/// The spy whose calls `spy.call_count` or `spy.mock.calls.length` records, and whether that is
/// set when there were none.
pub(super) fn recording_spy<'a>(reader: &Reader, value: V<'a>) -> Option<(V<'a>, bool)> {
    let (owner, name) = match value.peeled().form {
        Form::Op(Operator::Length, [calls]) => return recording_spy(reader, calls),
        // What `spy.mock.callCount()` gives has a name that no source can spell.
        Form::Mock(mock) if mock.name == "length" || mock.name.starts_with('<') => {
            return recording_spy(reader, mock.parent?);
        }
        Form::Mock(mock) => (mock.parent?, mock.name),
        _ => return None,
    };
    let word = reader.vocabulary.word(Position::Advisory, name);
    let record = word.filter(|it| it.role == AdvisoryRole::CallRecord)?;
    let spy = recording_spy(reader, owner).map_or(owner.peeled(), |it| it.0);
    Some((spy, record.negated))
}

/// Of two values that are compared, the one nearer to being written out is expected.
fn is_nearer(one: V, other: V) -> bool {
    !other.is_scalar() && making(one) < making(other)
}

fn making(value: V) -> Making {
    let furthest = || {
        let mut furthest = Making::Written;
        (value.form).for_each_part(|part| furthest = furthest.max(making(part)));
        furthest
    };
    match value.form {
        Form::Null | Form::Bool(_) | Form::Number(_) | Form::Text(_) | Form::Pattern(..) => {
            Making::Written
        }
        Form::Closure { .. }
        | Form::Class { .. }
        | Form::Namespace(_)
        | Form::External(_)
        | Form::Constant { .. } => Making::Named,
        Form::Changed(inner) if matches!(inner.form, Form::Constant { .. }) => Making::Named,
        Form::List(_) | Form::Record { .. } => furthest().min(Making::Assembled),
        Form::Op(..) | Form::Variant(..) | Form::ReadBack(_) | Form::Stubbed { .. } => furthest(),
        Form::Call { callee, .. }
            if matches!(
                callee.peeled().form,
                Form::Class { .. } | Form::Constant { class: Some(_), .. }
            ) =>
        {
            furthest().min(Making::Assembled)
        }
        Form::Call { role: Some(_), .. }
        | Form::Changed(_)
        | Form::Member { .. }
        | Form::Index { .. }
        | Form::Claim(..)
        | Form::Either { .. } => furthest().max(Making::Assembled),
        _ => Making::Computed,
    }
}
