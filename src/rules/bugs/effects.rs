//! Finds the bugs that take work away: a whole body, a write or a call.

use super::finder::Likelihood::{Likely, Possible};
use super::finder::{Context, Finder};
use super::hazards::is_place;
use super::idle::{is_empty, is_parameter};
use super::relevance::{chain_is_incidental, is_aside, is_upkeep, meaning};
use crate::base::ids::BugKind::LostEffect;
use crate::base::source::Span;
use crate::lang::ir::{Bind, BindMode, Expr, Function, Kind, Operator, PARENT, results};
use crate::lang::switch::Form;
use crate::lang::vocabulary::terms::Term;
use crate::lang::vocabulary::{CheckRole, ClassRole, Position};
use crate::model::functions::Callee;
use crate::rules::cases::model::quote;

impl<'a> Finder<'_, 'a> {
    pub fn emptied(&mut self) {
        let function = self.flow.callee().function;
        let Some(answer) = self
            .module
            .empty_answer(function)
            .filter(|_| !self.is_constructor())
        else {
            return;
        };
        let is_empty = |code: &Expr| is_empty(code) || self.text(code.span) == answer;
        let answers = !answer.is_empty() && !results(function).into_iter().all(is_empty);
        let acts = function.body.any(|part| match &part.kind {
            // A `close` that closes nothing is a leak.
            Kind::Discard(inner) => {
                self.is_effect(inner) || is_upkeep(&function.name) && !chain_is_incidental(inner)
            }
            Kind::Bind(bind) => self.is_write(bind, part.span),
            kind => matches!(kind, Kind::Raise(_) | Kind::Assert(_)),
        });
        let description = match answers {
            true => format!("it does nothing and gives {}", quote(&answer)),
            false => "it does nothing".to_owned(),
        };
        if let Some(edit) = self
            .module
            .emptied(function, &answer)
            .filter(|_| answers || acts)
        {
            self.add_opening(edit, description);
        }
    }

    pub fn is_effect(&self, code: &Expr) -> bool {
        let call = unwrapped(code);
        let Kind::Call(inner) = &call.kind else {
            return false;
        };
        let name = inner.callee.last_name().unwrap_or_default();
        let word = inner.macro_input.and_then(|_| {
            self.flow
                .reader
                .vocabulary
                .role(Position::Macro, name.trim_end_matches('!'))
        });
        // `super().__init__()` is mostly a courtesy to a base that holds nothing.
        let builds_base = inner.callee.is_parent()
            || self.is_constructor()
                && inner.arguments.is_empty()
                && call.root_name() == Some(PARENT);
        !(chain_is_incidental(call)
            || is_upkeep(name)
            || meaning(self.module, &inner.callee) == Some(Term::Message)
            || word == CheckRole::Check
            || builds_base)
    }

    pub fn is_write(&self, bind: &Bind, code: Span) -> bool {
        let mut writes = self.flow.summary().writes.iter();
        !chain_is_incidental(&bind.target)
            && bind.function().is_none()
            && writes.any(|it| it.code.span.start == code.start)
    }

    pub fn lost_effect(&mut self, statement: &'a Expr) {
        let span = statement.span;
        let (name, what) = match &statement.kind {
            Kind::Discard(inner) if self.is_effect(inner) => {
                (unwrapped(inner).as_decorator().0, "call")
            }
            // A final field has to be set.
            Kind::Bind(_) if self.is_constructor() => return,
            // `self.error = None` mostly clears what is clear.
            Kind::Bind(bind) if bind.value.as_ref().is_some_and(is_empty) => return,
            Kind::Bind(bind) if self.is_write(bind, span) => (&bind.target, "write"),
            Kind::Bind(bind) if self.relevance.touches(span) && self.is_step(bind) => {
                (&bind.target, "write")
            }
            _ => return,
        };
        let is_named = self
            .module
            .words(name.span)
            .filter(|it| !matches!(*it, "self" | "this"))
            .any(|it| self.words.contains(it));
        let likelihood = if is_named { Possible } else { Likely };
        if self.module.stands_apart(span) {
            let text = format!("the {what} {} is gone", quote(self.text(span)));
            let edit = (span, self.module.without(span));
            self.add(LostEffect, likelihood, edit, Form::Statement, text);
        }
    }

    /// Whether it gives a variable that has a value another one.
    fn is_step(&self, bind: &Bind) -> bool {
        let function = self.flow.callee().function;
        let is_set = |name: &str| {
            let sets = |it: &Expr| {
                matches!(&it.kind, Kind::Bind(first) if first.value.is_some()
                && first.mode != BindMode::Assign && it.span.end <= bind.target.span.start && first.target.named(name).is_some())
            };
            is_parameter(&bind.target, function) || function.body.any(sets)
        };
        !chain_is_incidental(&bind.target)
            && match (update(bind), &bind.target.kind, &bind.value) {
                // Without `at += 1` or `node = node.next` a loop would only hang.
                (Some(amount), ..) => !matches!(amount.kind, Kind::Number(1.0)),
                (_, Kind::Name(name), Some(value)) if !self.is_in_while => {
                    (bind.mode == BindMode::Assign
                        || self.module.language.redeclares_by_assigning())
                        && !is_place(name)
                        && !matches!(value.kind, Kind::Function(_) | Kind::Import(_))
                        && !value.any(|it| {
                            is_aside(self.module, it) || meaning(self.module, it).is_some()
                        })
                        && is_set(name)
                }
                _ => false,
            }
    }

    /// `() => store.save(order)` does nothing.
    pub fn idle_callback(&mut self, function: &Function) {
        let body = &*function.body;
        if let Some(nothing) = self
            .module
            .empty_value(None)
            .filter(|_| self.is_effect(body))
        {
            let text = format!("the callback {} does nothing", quote(self.text(body.span)));
            self.add_value(LostEffect, Likely, body, nothing, Context::default(), text);
        }
    }

    pub fn is_constructor(&self) -> bool {
        let Callee {
            function, class, ..
        } = self.flow.callee();
        let role = self
            .flow
            .reader
            .vocabulary
            .role(Position::Definition, &function.name);
        let semantics = self.module.language.semantics();
        class.is_some_and(|class| {
            // Java's has the name of its class.
            semantics.has_class_scope && class.name() == Some(&function.name)
                || role == ClassRole::Constructor && !semantics.builds_by_functions
        })
    }
}

/// What `total += amount` adds.
pub fn update(bind: &Bind) -> Option<&Expr> {
    match &bind.value.as_ref()?.kind {
        Kind::Op(_, sides)
            if let [target, amount] = &sides[..]
                && target.span == bind.target.span =>
        {
            Some(amount)
        }
        _ => None,
    }
}

/// The call in `await call()`, `call()?` or `_ = call()`.
pub fn unwrapped(code: &Expr) -> &Expr {
    match &code.kind {
        Kind::Await(inner) => unwrapped(inner),
        Kind::Op(Operator::Unwrap | Operator::Cast, operands) if let [inner] = &operands[..] => {
            unwrapped(inner)
        }
        _ => code,
    }
}
