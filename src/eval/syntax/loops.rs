//! Loops: a round for each item that is written out, or else one round that stands for all.

use crate::eval::store::Key;
use crate::eval::value::{Form, Frame, Site, V, address};
use crate::eval::{Evaluator, Flow, Phase};
use crate::eval::{Guard, GuardKind};
use crate::lang::ir::{BindMode, Expr, Kind, Loop, Space, TypeKind};
use crate::lang::vocabulary::{LibraryRole, Role};

impl<'a> Evaluator<'a> {
    pub(in crate::eval) fn eval_loop(
        &mut self,
        repeat: &'a Loop,
        frame: &'a Frame<'a>,
        site: Site<'a>,
    ) -> V<'a> {
        let over = self.eval(&repeat.over, frame);
        // Nothing can have filled `const BANNED: &[&str] = &[]`.
        if matches!(over.peeled().form, Form::List([]))
            && let Kind::Name(name) = &repeat.over.kind
            && let Some(found) = frame
                .chain()
                .find_map(|it| self.definition(it, name, Space::Values))
            && found.bind.is_constant
            && found
                .bind
                .declared_type()
                .is_some_and(|it| matches!(it.kind(), TypeKind::Pointer(_)))
        {
            return over;
        }
        // Only the variable of a Python `for` statement outlives its loop.
        let is_scoped =
            repeat.collects || matches!(&repeat.body.kind, Kind::Block(block) if block.scoped);
        let round = |ev: &mut Self, item: V<'a>| {
            let scope = if is_scoped { ev.frame(frame) } else { frame };
            let stands_for_all =
                |it: &Guard| it.kind == GuardKind::Loop && it.site.span == site.span;
            if ev.control.guards.last().is_some_and(stands_for_all) {
                ev.forget_carried(&repeat.body, frame, site);
            }

            if let Some(pattern) = &repeat.item {
                ev.assign(pattern, item, BindMode::Declare, scope);
            }
            ev.eval_unused(&repeat.body, scope)
        };
        let values = self.for_each_item(over, repeat.item.is_some(), site, round);
        // In `while delay < 8 { delay = next(delay); .. }` the project decides on later rounds.
        if repeat.item.is_none()
            && over.is_own()
            && !repeat
                .over
                .any(|it| matches!(it.kind, Kind::Call(_) | Kind::Bind(_)))
            && let later = self.eval(&repeat.over, frame)
            && !later.is_own()
        {
            _ = self.for_each_item(later, false, site, round);
        }
        let is_flat = !matches!(repeat.body.kind, Kind::Branch(_) | Kind::Loop(_));
        match (repeat.collects, values) {
            (false, _) => self.own(Form::Null, site),
            (true, Ok(values)) if is_flat => self.list(&values, site),
            (true, Ok(values) | Err(values)) => {
                let made = self.combined(&[&[over], &values[..]].concat(), site);
                if is_flat {
                    made
                } else {
                    self.library_call(made, &[], Role::Library(LibraryRole::Search), site)
                }
            }
        }
    }

    /// After `last = 0`, a round that reads `last` and then sets it may see an earlier round's value.
    fn forget_carried(&mut self, body: &'a Expr, frame: &'a Frame<'a>, site: Site<'a>) {
        let Kind::Block(block) = &body.kind else {
            return;
        };
        for (place, statement) in block.statements.iter().enumerate() {
            let statement = match &statement.kind {
                Kind::Discard(inner) => inner,
                _ => statement,
            };
            if self.phase != Phase::Reading
                && let Kind::Bind(bind) = &statement.kind
                && (bind.mode == BindMode::Assign || !block.scoped)
                && let (Kind::Name(name), Some(value)) = (&bind.target.kind, &bind.value)
                && let holder = self.holder(name, frame)
                && let Some(first) = self.store.get(Key::Variable(address(holder), name))
                && first.is_scalar()
                && let is_it = (|it: &Expr| matches!(&it.kind, Kind::Name(read) if read == name))
                && value.any(|it| matches!(it.kind, Kind::Name(_)))
                && !value.any(is_it)
                && block.statements[..place].iter().any(|it| it.any(is_it))
            {
                self.set_variable(holder, name, self.opaque(site));
            }
        }
    }

    /// Runs `round` for each item of a collection that is written out, and gives `Ok`; for any
    /// other collection, or a condition, it runs once under a guard and gives `Err`.
    pub(in crate::eval) fn for_each_item(
        &mut self,
        over: V<'a>,
        is_collection: bool,
        site: Site<'a>,
        mut round: impl FnMut(&mut Self, V<'a>) -> V<'a>,
    ) -> Result<Vec<V<'a>>, Vec<V<'a>>> {
        // A loop over `[]` is traced all the same: something that was not seen may have filled it.
        if let Some(rows) = self
            .rows_of(over)
            .filter(|rows| is_collection && !rows.is_empty())
        {
            let mut values = Vec::new();
            for row in rows {
                values.push(round(self, row));
                if self.control.flow == Flow::Return {
                    break;
                }
                self.control.flow = Flow::Next;
            }
            return Ok(values);
        }
        let is_empty = matches!(over.form, Form::List([]));
        let condition = if is_empty { self.changed(over) } else { over };
        let item = self.item_of(condition, site);
        let value = self.guarded(Guard::new(GuardKind::Loop, condition, site), |ev| {
            round(ev, item)
        });
        self.control.flow = Flow::Next;
        Err(vec![value])
    }
}
