//! Finds the bugs in a condition: a guard that is lost, a limit that moves, a choice turned round.

use super::finder::Likelihood::{self, Likely, Possible, Reserve, Unlikely};
use super::finder::{Context, Finder};
use super::idle::{
    agrees_at_limit, asks_for_size, asks_for_something, does_no_work, ending, excludes_an_oddity,
    fails_anyway, fills_a_cache, is_empty, is_inner_limit, is_limit, is_one_statement,
    is_said_to_be_idle, is_shortcut, shields,
};
use super::parts::is_value;
use super::relevance::{chain_is_incidental, has_word, is_aside, meaning};
use crate::base::ids::BugKind::{Boundary, LostGuard, Swapped};
use crate::base::naming;
use crate::base::source::Span;
use crate::lang::ir::{Branch, Expr, Kind, Operator, results};
use crate::lang::switch::{Form, Trigger};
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
            let is_beside = |it: &Expr| {
                chain_is_incidental(it) || meaning(self.module, it) == Some(Term::Platform)
            };
            if condition.any(is_beside)
                || fills_a_cache(condition, body)
                || passes_an_error_on(condition)
            {
                continue;
            }
            let is_open = !binds(condition)
                && !matches!(
                    condition.kind,
                    Kind::Bool(_) | Kind::Nothing | Kind::Unknown(_)
                );
            let is_idle = branch.otherwise.is_none() && does_no_work(body)
                || is_said_to_be_idle(self.module, condition, body);
            if matters && is_open && !is_idle {
                self.condition(condition, body, branch);
            }
            // An earlier statement may move a value that the code after the branch uses.
            let may_go_on =
                !self.is_typed() || is_open && branch.otherwise.is_none() && is_one_statement(body);
            self.arm(body, context, may_go_on && !is_idle);
        }
        if let Some(body) = &branch.otherwise {
            self.arm(body, context, !self.is_typed());
        }
        if matters {
            self.copied_arms(branch, context);
        }
    }

    fn form(&self, code: &Expr, trigger: Trigger) -> Form {
        let is_truth = self.is_typed() || self.truths.contains(&code.span);
        let is_harmless = trigger != Trigger::Limit || is_repeatable(code);
        Form::Condition((is_truth && is_harmless).then_some(trigger))
    }

    fn note_truths(&mut self, condition: &Expr) {
        self.truths.push(condition.span);
        if let Kind::Op(Operator::And | Operator::Or | Operator::Not, parts) = &condition.kind {
            parts.iter().for_each(|it| self.note_truths(it));
        }
    }

    /// A condition is still worked out, and then always gives `outcome`.
    fn force(&mut self, condition: &Expr, outcome: bool, likelihood: Likelihood) {
        let (module, span) = (self.module, condition.span);
        let quoted = quote(module.bare_condition(span));
        let text = match outcome {
            true => format!("{quoted} always holds"),
            false => format!("the guard {quoted} never holds"),
        };
        let form = self.form(condition, Trigger::Operand(span, !outcome));
        let edit = (span, module.overridden(span, outcome));
        self.add(LostGuard, likelihood, edit, form, text);
    }

    fn condition(&mut self, condition: &'a Expr, body: &'a Expr, branch: &'a Branch) {
        let (module, span) = (self.module, condition.span);
        self.note_truths(condition);
        let mut exits = self.flow.summary().exits.iter();
        let refuses =
            exits.any(|it| it.condition.is_some_and(|it| it.span == span) && !it.is_handled);
        let function = self.flow.callee().function;
        let decides = |part| match refuses {
            true => !fails_anyway(module, part, body, function),
            false => !is_shortcut(module, part, body),
        };
        if leaves(body) && decides(condition) && (refuses || branch.otherwise.is_none()) {
            // A test that names a word of the refusal may well expect it.
            let mut words = module
                .words(body.span)
                .filter(|it| it.len() > 6 && !naming::is_error(it));
            let is_likely = refuses && !words.any(|it| self.words.contains(it));
            self.force(condition, false, if is_likely { Likely } else { Possible });
        }
        let gives_up = |it: &Expr| is_empty(it) || matches!(ending(it).kind, Kind::Raise(_));
        let is_filter = match (&branch.otherwise, &ending(body).kind) {
            // `value if value in KNOWN else None`
            (Some(otherwise), _) => gives_up(otherwise),
            // `if value in KNOWN: return value`, and then `return None`
            (_, Kind::Return(answer)) if !refuses && !is_empty(answer) => {
                let mut answers = results(function).into_iter();
                answers
                    .find(|it| it.span.start >= body.span.end)
                    .is_some_and(is_empty)
            }
            // That of a comprehension.
            _ => is_value(body),
        };
        if branch.arms.len() == 1 && !asks_for_something(module, condition) {
            self.force(condition, true, if is_filter { Likely } else { Reserve });
        }
        if let Kind::Op(joint @ (Operator::And | Operator::Or), parts) = &condition.kind {
            let is_likely =
                (*joint == Operator::And || leaves(body)) && parts.last().is_some_and(decides);
            self.lost_operands(
                condition,
                condition,
                if is_likely { Possible } else { Reserve },
            );
        }
        let likelihood = if leaves(body) { Unlikely } else { Possible };
        let text = format!("{} is turned round", quote(module.bare_condition(span)));
        let edit = (span, module.negated(condition));
        self.add(Swapped, likelihood, edit, Form::Condition(None), text);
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

    /// In a `match`, an arm gives what the one before it does.
    fn copied_arms(&mut self, branch: &Branch, context: Context) {
        for [(pattern, other), (_, own)] in branch.arms.array_windows() {
            let is_bound =
                |it: &Expr| matches!(&it.kind, Kind::Name(name) if pattern.named(name).is_some());
            if [own, other]
                .iter()
                .all(|it| is_value(it) && !it.any(|it| is_aside(self.module, it)))
                && binds(pattern)
                && !other.any(is_bound)
                && !self.is_hazardous(other.span)
            {
                let (known, after) = (self.found.len(), self.text(other.span));
                let text = format!("{} becomes {}", quote(self.text(own.span)), quote(after));
                self.add_value(Swapped, Possible, own, after.to_owned(), context, text);
                self.close_arm(known, own.span);
            }
        }
    }

    /// The last of several conditions is the one that a test most easily leaves out, and gets `last`.
    pub fn lost_operands(&mut self, whole: &Expr, chain: &Expr, last: Likelihood) {
        let Kind::Op(joint @ (Operator::And | Operator::Or), parts) = &chain.kind else {
            return;
        };
        let (is_and, function) = (*joint == Operator::And, self.flow.callee().function);
        for (at, part) in parts.iter().enumerate() {
            let is_last = at + 1 == parts.len();
            // `1 < n < 9` has no operands of its own.
            if part.span == chain.span {
                continue;
            }
            self.lost_operands(whole, part, Reserve);
            let is_idle = is_and && excludes_an_oddity(part, function)
                || !is_last && shields(self.module, part);
            if !is_idle {
                let likelihood = if is_last { last } else { Reserve };
                let lost = format!("({})", self.module.overridden(part.span, is_and));
                let after = self.replaced(whole.span, part.span, &lost);
                let quoted = quote(self.module.bare_condition(whole.span));
                let text = format!("{} is left out of {quoted}", quote(self.text(part.span)));
                let form = self.form(whole, Trigger::Operand(part.span, !is_and));
                self.add(LostGuard, likelihood, (whole.span, after), form, text);
            }
        }
    }

    /// The `raise`, `return` or `break` that ends an arm is gone.
    pub fn lost_exit(&mut self, body: &Expr) {
        let Kind::Block(block) = &body.kind else {
            return;
        };
        if let Some(exit) = block.statements.last()
            && leaves(exit)
            && self.module.stands_apart(exit.span)
        {
            let edit = (exit.span, self.module.without(exit.span));
            let text = format!("{} is gone", quote(self.text(exit.span)));
            self.add(LostGuard, Reserve, edit, Form::Statement, text);
        }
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
        let form = self.form(code, Trigger::Limit);
        let likelihood = match limit.map(|it| (it.span, &it.kind)) {
            Some((span, &Kind::Number(limit @ 1000.0..1e9)))
                if limit % 1000.0 == 0.0 && !self.text(span).contains('.') =>
            {
                let lower = (limit / 3.0 * 2.0).floor().to_string();
                let after = self.replaced(code.span, span, &lower);
                let text = format!("the limit in {quoted} becomes {lower}");
                return self.add(Boundary, Likely, (code.span, after), form, text);
            }
            _ if has_word(text, INEXACT)
                || is_inner_limit(sides, &self.flow.callee().function.body) =>
            {
                return;
            }
            // `len(items) > 0` and `flags & BOLD > 0` ask only whether there are any.
            Some((_, Kind::Number(0.0)))
                if asks_for_size(self.module, code)
                    || matches!(left.kind, Kind::Op(Operator::BitAnd, _)) =>
            {
                return;
            }
            Some((_, Kind::Number(0.0))) => Possible,
            // No test can stand on `1e-9`.
            Some((_, Kind::Number(-0.01..0.01))) => return,
            // `a < b` mostly sorts or walks.
            None if !has_word(text, LIMITS) => return,
            _ => Likely,
        };
        let gap = Span {
            start: left.span.end,
            end: right.span.start,
        };
        if let Some(sign) = self.module.replaceable(code.span, gap, [*operator, other]) {
            let (own, new) = (operator.sign(), other.sign());
            let description = format!("`{own}` becomes `{new}` in {quoted}");
            let after = self.replaced(code.span, sign, other.sign());
            self.add(Boundary, likelihood, (code.span, after), form, description);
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

/// Whether working it out twice does no more than once.
fn is_repeatable(code: &Expr) -> bool {
    use Kind::*;
    !code.any(|part| match &part.kind {
        Call(call) => !matches!(call.callee.last_name(), Some("len" | "length" | "size")),
        Op(operator, _) => *operator == Operator::Unwrap,
        kind => !matches!(
            kind,
            Name(_) | Path(_) | Member(_) | Index(_) | Number(_) | Text(_)
        ),
    })
}

/// Go's `if err != nil`, which follows every call.
fn passes_an_error_on(condition: &Expr) -> bool {
    matches!(&condition.kind, Kind::Op(Operator::NotEqual, sides)
        if matches!(&sides[..], [held, none] if held.last_name() == Some("err") && matches!(none.kind, Kind::Null)))
}
