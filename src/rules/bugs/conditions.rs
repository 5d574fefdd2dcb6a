//! Finds the bugs in a condition: a guard that is lost, a limit that moves, a choice turned round.

use super::finder::{Context, Finder, Likelihood};
use super::idle::{
    agrees_at_limit, asks_for_size, does_no_work, ending, fails_anyway, fills_a_cache,
    is_inner_limit, is_limit, is_said_to_be_idle, is_shortcut,
};
use super::relevance::{chain_is_incidental, has_word, meaning};
use crate::base::ids::BugKind;
use crate::base::naming;
use crate::base::source::Span;
use crate::lang::ir::{Branch, Expr, Kind, Operator};
use crate::lang::switch::Form;
use crate::lang::vocabulary::terms::Term;
use crate::model::functions::nudged;
use crate::rules::cases::guards::binds;
use crate::rules::cases::model::quote;

/// No test can stand on the very instant, or on a guess.
const INEXACT: &str =
    "now time timestamp deadline expires expiry age seconds duration random estimate estimated";
const LIMITS: &str = "max min limit threshold budget";

impl<'a> Finder<'_, 'a> {
    pub fn branch(&mut self, branch: &'a Branch, span: Span, context: Context) {
        let bodies = || branch.arms.iter().map(|it| &it.1).chain(&branch.otherwise);
        let acts = |part: &Expr| matches!(&part.kind, Kind::Discard(call) if self.is_effect(call));
        let is_relevant =
            |body: &Expr| self.relevance.touches(body.span) || !matches!(body.kind, Kind::Block(_));
        let matters = context.matters
            || context.is_answer
            || bodies().any(|it| leaves(it) || it.any(acts))
            || self.relevance.touches(span) && bodies().any(is_relevant);
        for (condition, body) in &branch.arms {
            // One run of the tests meets only one platform.
            if condition.any(|it| {
                chain_is_incidental(it) || meaning(self.module, it) == Some(Term::Platform)
            }) || fills_a_cache(condition, body)
            {
                continue;
            }
            let is_open = !matches!(
                condition.kind,
                Kind::Bool(_) | Kind::Nothing | Kind::Unknown(_)
            );
            let is_idle = branch.otherwise.is_none() && does_no_work(body)
                || is_said_to_be_idle(self.module, condition, body);
            if matters && is_open && !is_idle && !binds(condition) && !passes_an_error_on(condition)
            {
                self.condition(condition, body, branch);
            }
            self.arm(body, context);
        }
        branch.otherwise.iter().for_each(|it| self.arm(it, context));
    }

    fn arm(&mut self, body: &'a Expr, mut context: Context) {
        let known = self.found.len();
        context.is_condition = false;
        self.visit(body, context);
        self.found[known..]
            .iter_mut()
            .for_each(|it| it.is_conditional = true);
    }

    fn add_condition(
        &mut self,
        kind: BugKind,
        likelihood: Likelihood,
        code: &Expr,
        after: String,
        description: String,
    ) {
        self.add(
            kind,
            likelihood,
            (code.span, after),
            Form::Condition,
            description,
        );
    }

    fn condition(&mut self, condition: &'a Expr, body: &'a Expr, branch: &'a Branch) {
        let (module, span) = (self.module, condition.span);
        let quoted = quote(module.bare_condition(span));
        let mut exits = self.flow.summary().exits.iter();
        let refuses =
            exits.any(|it| it.condition.is_some_and(|it| it.span == span) && !it.is_handled);
        let function = self.flow.callee().function;
        let whole = &function.body;
        let decides = match refuses {
            true => !fails_anyway(module, condition, body, function),
            false => branch.otherwise.is_none() && !is_shortcut(module, condition, body, whole),
        };
        if leaves(body) && decides {
            // A test that names a word of the refusal may well expect it.
            let mut words = module
                .words(body.span)
                .filter(|it| it.len() > 6 && !naming::is_error(it));
            let likelihood = match refuses && !words.any(|it| self.words.contains(it)) {
                true => Likelihood::Likely,
                false => Likelihood::Possible,
            };
            let (after, description) = (
                module.overridden(span, false),
                format!("the guard {quoted} never holds"),
            );
            self.add_condition(
                BugKind::LostGuard,
                likelihood,
                condition,
                after,
                description,
            );
        }
        // One of several conditions is the one that a test most easily leaves out.
        if let Kind::Op(joint @ (Operator::And | Operator::Or), parts) = &condition.kind
            && let Some(last) = parts.last().filter(|it| it.span != span)
            && (*joint == Operator::And || leaves(body))
            && !is_shortcut(module, last, body, whole)
            && !fails_anyway(module, last, body, function)
        {
            let part = module.overridden(last.span, *joint == Operator::And);
            let after = self.replaced(span, last.span, &format!("({part})"));
            let description = format!("{} is left out of {quoted}", quote(self.text(last.span)));
            self.add_condition(
                BugKind::LostGuard,
                Likelihood::Possible,
                condition,
                after,
                description,
            );
        }
        let likelihood = match leaves(body) {
            true => Likelihood::Unlikely,
            false => Likelihood::Possible,
        };
        let description = format!("{quoted} is turned round");
        self.add_condition(
            BugKind::Swapped,
            likelihood,
            condition,
            module.negated(condition),
            description,
        );
        condition.walk(&mut |part| {
            let is_idle = !refuses && agrees_at_limit(module, part, body, branch);
            self.idle.extend(is_idle.then_some(part.span));
            true
        });
        let context = Context {
            matters: true,
            is_condition: true,
            ..Context::default()
        };
        self.visit(condition, context);
    }

    pub fn boundary(&mut self, code: &Expr) {
        let Kind::Op(operator, sides) = &code.kind else {
            return;
        };
        let (Some(other), [left, right], false) = (
            nudged(*operator),
            &sides[..],
            self.idle.contains(&code.span),
        ) else {
            return;
        };
        let quoted = quote(self.between(left.span.start, right.span.end));
        let (text, limit) = (self.text(code.span), sides.iter().find(|it| is_limit(it)));
        let likelihood = match limit.map(|it| (it.span, &it.kind)) {
            Some((span, &Kind::Number(limit @ 1000.0..1e9)))
                if limit % 1000.0 == 0.0 && !self.text(span).contains('.') =>
            {
                let lower = (limit / 3.0 * 2.0).floor().to_string();
                let (after, description) = (
                    self.replaced(code.span, span, &lower),
                    format!("the limit in {quoted} becomes {lower}"),
                );
                return self.add_condition(
                    BugKind::Boundary,
                    Likelihood::Likely,
                    code,
                    after,
                    description,
                );
            }
            _ if has_word(text, INEXACT)
                || is_inner_limit(sides, &self.flow.callee().function.body) =>
            {
                return;
            }
            // `len(items) > 0` asks only whether there are any.
            Some((_, Kind::Number(0.0))) if asks_for_size(self.module, code) => return,
            Some((_, Kind::Number(0.0))) => Likelihood::Possible,
            // No test can stand on `1e-9`.
            Some((_, Kind::Number(-0.01..0.01))) => return,
            // `a < b` mostly sorts or walks.
            None if !has_word(text, LIMITS) => return,
            _ => Likelihood::Likely,
        };
        let gap = Span {
            start: left.span.end,
            end: right.span.start,
        };
        if let Some(sign) = self.module.replaceable(code.span, gap, [*operator, other]) {
            let description = format!(
                "`{}` becomes `{}` in {quoted}",
                operator.sign(),
                other.sign()
            );
            let after = self.replaced(code.span, sign, other.sign());
            self.add_condition(BugKind::Boundary, likelihood, code, after, description);
        }
    }
}

/// Whether a body ends by leaving its function or its round of a loop.
fn leaves(body: &Expr) -> bool {
    match &ending(body).kind {
        Kind::Call(call) => (call.callee.last_name())
            .is_some_and(|it| matches!(it.trim_end_matches('!'), "bail" | "panic")),
        kind => matches!(kind, Kind::Return(_) | Kind::Raise(_) | Kind::Jump),
    }
}

/// Go's `if err != nil`, which follows every call.
fn passes_an_error_on(condition: &Expr) -> bool {
    matches!(&condition.kind, Kind::Op(Operator::NotEqual, sides)
        if matches!(&sides[..], [held, none] if held.last_name() == Some("err") && matches!(none.kind, Kind::Null)))
}
