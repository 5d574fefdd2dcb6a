//! Wraps values as successes or failures, and takes them out again.

use crate::eval::value::{Form, Origin, Site, V};
use crate::eval::{Evaluator, Phase};
use crate::lang::ir::Operator;
use crate::lang::vocabulary::Relation;

impl<'a> Evaluator<'a> {
    pub(in crate::eval) fn variant(
        &mut self,
        relation: Relation,
        payload: V<'a>,
        site: Site<'a>,
    ) -> V<'a> {
        if relation == Relation::Err && self.phase != Phase::Reading {
            if self.control.in_callback() {
                self.trace.arranged_failure = true;
            } else if self.control.statement == site.span
                && !self.control.guards.is_empty()
                && !matches!(payload.form, Form::Failure(_))
            {
                self.fail(site);
            }
        }
        self.holding(Form::Variant(relation, payload), site)
    }

    pub(in crate::eval) fn unwrap(&mut self, value: V<'a>, site: Site<'a>) -> V<'a> {
        if value.is_search() && !value.is_own() {
            self.check(self.claim(Relation::Exists, &[value], false, site), site);
        } else if let Form::Call {
            callee,
            arguments,
            role: None,
            ..
        } = value.form
            && self.control.statement == site.span
            && self.phase == Phase::Body
            && let Some(result) = self.result_handed_over(callee, arguments)
        {
            // `jsonschema::validate(&schema, &report()).unwrap();`
            self.check_in_doubt(&[result], site);
        }
        self.inside(value, site)
    }

    pub fn inside(&self, value: V<'a>, site: Site<'a>) -> V<'a> {
        match value.form {
            Form::Variant(_, payload) => self.current(payload),
            Form::ReadBack(inner) => match self.inside(inner, site) {
                payload if payload.origin == Origin::Named => {
                    self.holding(Form::ReadBack(payload), site)
                }
                payload => payload,
            },
            Form::Either {
                options,
                conditions,
            } => {
                let successes = options.iter().filter(|option| {
                    !matches!(option.form, Form::Null | Form::Variant(Relation::Err, _))
                });
                let payloads: Vec<_> = successes.map(|option| self.inside(option, site)).collect();
                if payloads.is_empty() {
                    self.unknown(site)
                } else {
                    self.either(&payloads, conditions, site)
                }
            }
            Form::Record { .. } | Form::Mock(_) | Form::Unfollowed => value,
            _ => self.holding(Form::Op(Operator::Unwrap, self.slice(&[value])), site),
        }
    }
}
