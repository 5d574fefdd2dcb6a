//! Gives every way of saying a thing one form, so that each rule is written once.

use crate::eval::calls::reach::Sources;
use crate::eval::value::{Form, Origin, Site, V};
use crate::eval::{Evaluator, fold};
use crate::lang::ir::Operator;
use crate::lang::vocabulary::{CheckRole, LibraryRole, Position, Relation, Role};

impl<'a> Evaluator<'a> {
    pub(in crate::eval) fn not(&self, claim: V<'a>) -> V<'a> {
        match claim.form {
            Form::Op(Operator::Not, [inner])
                if matches!(
                    inner.form,
                    Form::Claim(..) | Form::Op(Operator::Not | Operator::And | Operator::Or, _)
                ) =>
            {
                inner
            }
            _ => self.op(Operator::Not, &[claim], claim.site),
        }
    }

    pub fn claim(
        &self,
        relation: Relation,
        operands: &[V<'a>],
        negated: bool,
        site: Site<'a>,
    ) -> V<'a> {
        let truth = |truth| self.own(Form::Bool(truth), site);
        let claim = match (relation, operands) {
            // Asserting an error says that there is none.
            (Relation::Truthy, [subject, ..])
                if self.semantics.errors_are_results
                    && matches!(subject.form, Form::Failure(_)) =>
            {
                self.claim(Relation::Err, &[subject], true, site)
            }
            (Relation::Truthy, [subject, ..]) => *subject,
            (Relation::Type, [subject, tag, ..])
                if matches!(tag.text(), Some("undefined" | "null")) =>
            {
                self.claim(Relation::Exists, &[subject], true, site)
            }
            (Relation::Present, _) => self.claim(Relation::Exists, operands, false, site),
            (Relation::Exists | Relation::Err, [subject, ..])
                if let Some(claim) = self.claim_of_error(relation, subject, site) =>
            {
                match (claim.form, operands) {
                    // `errors.Is` names the error that it expects.
                    (Form::Claim(_, &[call]), &[_, expected])
                        if relation == Relation::Err && expected.text().is_none() =>
                    {
                        self.holding(Form::Claim(relation, self.slice(&[call, expected])), site)
                    }
                    _ => claim,
                }
            }
            (Relation::Contains, [whole, part, _, ..]) => {
                self.plain(relation, &[whole, part], site)
            }
            (Relation::True, [subject, ..]) => {
                self.equality(Relation::Equal, subject, truth(true), site)
            }
            (Relation::False, [subject, ..]) => {
                self.equality(Relation::Equal, subject, truth(false), site)
            }
            (Relation::Within, [item, whole, ..]) => {
                self.plain(Relation::Contains, &[whole, item], site)
            }
            (Relation::Length, [subject, length, ..]) => {
                self.equality(Relation::Equal, self.length(subject, site), length, site)
            }
            (Relation::Empty, [subject, ..]) => self.plain(
                Relation::Equal,
                &[
                    self.length(subject, site),
                    self.own(Form::Number(0.0), site),
                ],
                site,
            ),
            (Relation::HasMember, [subject, key, expected, ..]) => {
                let owner = *subject;
                let member = key
                    .text()
                    .and_then(|name| subject.entry(name))
                    .map(|value| self.current(value));
                let member =
                    member.unwrap_or_else(|| self.computed(Form::Index { owner, key }, site));
                self.equality(Relation::Equal, member, expected, site)
            }
            (Relation::Equal | Relation::Identical, [left, right, ..]) => {
                self.equality(relation, left, right, site)
            }
            (
                Relation::Less | Relation::LessEqual | Relation::Greater | Relation::GreaterEqual,
                [left, right, ..],
            ) => {
                let (small, large) = if matches!(relation, Relation::Less | Relation::LessEqual) {
                    (left, right)
                } else {
                    (right, left)
                };
                // `0.01 * size` is kept as a list of its factor.
                let number = |it| Some(self.own(Form::Number(fold::number(it)?), site));
                let factors = match large.form {
                    Form::Op(Operator::Multiply, factors) => factors,
                    _ => &[],
                };
                let factor = factors.iter().find_map(|it| number(it));
                let tolerance = number(large).unwrap_or_else(|| self.list(factor.as_slice(), site));
                match difference(small) {
                    // A tolerance is equality, though one that no literals can settle.
                    Some((left, right)) => {
                        self.plain(Relation::Equal, &[left, right, tolerance], site)
                    }
                    None if difference(large).is_some() => {
                        self.claim(Relation::Less, &[large, small], true, site)
                    }
                    None => self.plain(relation, &[left, right], site),
                }
            }
            // `isPositive()`
            (Relation::Greater, [subject]) => self.plain(
                relation,
                &[subject, self.own(Form::Number(0.0), site)],
                site,
            ),
            (Relation::Exists | Relation::Ok | Relation::Err, [subject, ..]) => {
                let form = Form::Claim(relation, self.slice(&[subject]));
                let is_written_out = |value: V| {
                    matches!(
                        value.form,
                        Form::Variant(..) | Form::List(_) | Form::Record { .. }
                    )
                };
                let subject = if let Form::ReadBack(inner) = subject.form {
                    inner
                } else {
                    subject
                };
                if is_written_out(subject) {
                    self.own(form, site)
                } else {
                    self.computed(form, site)
                }
            }
            (Relation::Variant, [subject, ..])
                if subject.origin == Origin::Named
                    && matches!(
                        subject.peeled().form,
                        Form::Record { .. } | Form::Constant { class: Some(_), .. }
                    ) =>
            {
                self.own(Form::Claim(relation, self.slice(operands)), site)
            }
            (Relation::Type, [subject, classes @ ..])
                if self.is_own_now(subject)
                    && !matches!(subject.form, Form::Class { .. } | Form::Instance(_))
                    && (matches!(subject.peeled().form, Form::Record { class: Some(_), .. })
                        || !classes.iter().any(|it| may_decide_membership(it))) =>
            {
                self.own(Form::Claim(relation, self.slice(operands)), site)
            }
            (Relation::Fails, [subject, ..]) => self.make(
                Form::Claim(relation, self.slice(operands)),
                subject.origin,
                site,
            ),
            (Relation::Other | Relation::Refusal, []) => self.make_from(
                Sources::FOREIGN,
                Form::Claim(relation, &[]),
                Origin::Project,
                site,
            ),
            _ => self.plain(relation, operands, site),
        };
        if negated { self.not(claim) } else { claim }
    }

    fn plain(&self, relation: Relation, operands: &[V<'a>], site: Site<'a>) -> V<'a> {
        self.computed(Form::Claim(relation, self.slice(operands)), site)
    }

    fn equality(&self, relation: Relation, left: V<'a>, right: V<'a>, site: Site<'a>) -> V<'a> {
        for (subject, expected) in [(left, right), (right, left)] {
            match (subject.form, expected.form) {
                (_, Form::Null) => return self.claim(Relation::Exists, &[subject], true, site),
                (_, Form::Pattern(relation, negated)) => {
                    return self.claim(relation, &[subject], negated, site);
                }
                (
                    Form::Claim(..) | Form::Op(Operator::Not | Operator::And | Operator::Or, _),
                    Form::Bool(truth),
                ) => {
                    return if truth { subject } else { self.not(subject) };
                }
                // A difference is a claim that is spelt out as text.
                (Form::Op(Operator::Not, _), Form::Text("")) => return self.not(subject),
                (Form::Op(Operator::TypeOf, [inner]), Form::Text("undefined")) => {
                    return self.claim(Relation::Exists, &[inner], true, site);
                }
                (
                    Form::Op(Operator::TypeOf, [inner]),
                    Form::Text(_) | Form::Class { .. } | Form::External(_),
                ) if !matches!(inner.form, Form::Class { .. }) || expected.text().is_some() => {
                    return self.claim(Relation::Type, &[inner, expected], false, site);
                }
                _ if self.is_recording(expected) => {
                    return self.claim(Relation::Snapshot, &[subject], false, site);
                }
                _ => {}
            }
        }
        if self.is_derived(left, "eq") && self.is_derived(right, "eq") {
            return self.own(Form::Claim(relation, self.slice(&[left, right])), site);
        }
        self.plain(relation, &[left, right], site)
    }

    fn is_recording(&self, value: V<'a>) -> bool {
        match value.form {
            Form::External(name) => {
                self.vocabulary.role(Position::Function, name) == CheckRole::Recording
            }
            _ => false,
        }
    }
}

/// The two sides of `abs(a - b)`.
fn difference<'a>(value: V<'a>) -> Option<(V<'a>, V<'a>)> {
    let Form::Call {
        role: Some(Role::Library(LibraryRole::Absolute)),
        callee,
        arguments,
        ..
    } = value.form
    else {
        return None;
    };
    let inner = match (callee.form, arguments) {
        (_, [only]) => only.value,
        (Form::Member { owner, .. }, []) => owner,
        _ => return None,
    };
    match inner.form {
        Form::Op(Operator::Subtract, [left, right]) => Some((left, right)),
        _ => None,
    }
}

/// A class of the project with a base, such as `Protocol`, may say in its own way what is one.
fn may_decide_membership(class: V) -> bool {
    matches!(class.form, Form::Class { class: own, .. } if !class.is_own() && !own.bases.is_empty())
}
