//! Blocks and branches. Where the path is not certain, every path is traced.

use crate::eval::names::is_hoisted;
use crate::eval::value::{Form, Frame, Site, V};
use crate::eval::{Evaluator, Flow};
use crate::eval::{Fate, Guard, GuardKind};
use crate::lang::ir::{Block, Branch, Expr, Kind, Namespace, Operator};

impl<'a> Evaluator<'a> {
    pub(in crate::eval) fn eval_block(
        &mut self,
        block: &'a Block,
        outer: &'a Frame<'a>,
        site: Site<'a>,
    ) -> V<'a> {
        let frame = if block.scoped {
            self.frame(outer)
        } else {
            outer
        };
        let is_early = |statement: &Expr| {
            block.scoped && (is_hoisted(statement) || matches!(statement.kind, Kind::Class(_)))
        };
        for statement in block
            .statements
            .iter()
            .filter(|statement| is_early(statement))
        {
            self.eval(statement, frame);
        }
        let mut last = None;
        for (place, statement) in block
            .statements
            .iter()
            .enumerate()
            .filter(|(_, statement)| !is_early(statement))
        {
            self.bring_in_functions(statement, frame);
            last = Some(self.eval_unused(statement, frame));
            if self.control.flow != Flow::Next {
                if matches!(statement.kind, Kind::Return(_)) {
                    self.unreachable(&block.statements[place + 1..], frame);
                }
                last = None;
                break;
            }
        }
        last.filter(|_| block.has_value)
            .unwrap_or_else(|| self.own(Form::Null, site))
    }

    /// A glob inside a function makes a variable of each function that it brings in.
    fn bring_in_functions(&mut self, statement: &'a Expr, frame: &'a Frame<'a>) {
        if let Kind::Glob(source) = &statement.kind
            && let Form::Namespace(inner) = self.eval(source, frame).form
        {
            for bind in inner.namespace.into_iter().flat_map(Namespace::binds) {
                if let (Kind::Name(name), true) = (&bind.target.kind, bind.function().is_some()) {
                    let value = self.lookup(name, inner, frame.site(statement.span));
                    self.set_variable(frame, name, value);
                }
            }
        }
    }

    fn unreachable(&mut self, statements: &'a [Expr], frame: &'a Frame<'a>) {
        let (flow, fate, calls) = (self.control.flow, self.control.fate, self.trace.calls.len());
        let results = self
            .control
            .stack
            .last()
            .map_or(0, |activation| activation.results.len());
        self.control.fate = Fate::Unreachable;
        for statement in statements {
            self.control.flow = Flow::Next;
            self.eval_unused(statement, frame);
        }
        self.trace.calls.truncate(calls);
        if let Some(activation) = self.control.stack.last_mut() {
            activation.results.truncate(results);
        }
        (self.control.flow, self.control.fate) = (flow, fate);
    }

    pub(in crate::eval) fn eval_branch(
        &mut self,
        branch: &'a Branch,
        frame: &'a Frame<'a>,
        site: Site<'a>,
    ) -> V<'a> {
        let count = branch.arms.len() + 1;
        let (mut open, mut options, mut flows) = (Vec::new(), Vec::new(), Vec::new());
        let mut last = branch.otherwise.as_ref();
        for (written, body) in &branch.arms {
            let condition = self.eval(written, frame);
            match self.certain(condition) {
                Some(false) => {
                    self.notice_untaken_report(written, condition, body, frame);
                    continue;
                }
                Some(true) => {
                    last = Some(body);
                    break;
                }
                None => {}
            }
            let guard = Guard::new(
                GuardKind::Arm {
                    index: open.len(),
                    count,
                },
                condition,
                site,
            );
            let value = self.guarded(guard, |ev| ev.eval_unused(body, frame));
            options.extend((self.control.flow == Flow::Next).then_some(value));
            flows.push(std::mem::replace(&mut self.control.flow, Flow::Next));
            open.push(condition);
        }
        let Some(last) = last else {
            return self.either(&options, &open, site);
        };
        if open.is_empty() {
            return self.eval_unused(last, frame);
        }
        let condition = self.not(if let [only] = open[..] {
            only
        } else {
            self.op(Operator::Or, &open, site)
        });
        let guard = Guard::new(
            GuardKind::Arm {
                index: count - 1,
                count,
            },
            condition,
            site,
        );
        let value = self.guarded(guard, |ev| ev.eval_unused(last, frame));
        options.extend((self.control.flow == Flow::Next).then_some(value));
        if flows.iter().any(|flow| *flow != self.control.flow) {
            self.control.flow = Flow::Next;
        }
        // `match open() { Ok(it) => it, Err(_) => panic!() }` is `it`, whose methods can still be
        // followed.
        match options[..] {
            [only]
                if !only.is_scalar()
                    && (!only.is_own()
                        || matches!(only.form, Form::Instance(_) | Form::Closure { .. })) =>
            {
                only
            }
            _ => self.either(&options, &open, site),
        }
    }
}
