//! The values of expressions on a walk.

use super::{STEPS, Walk};
use crate::base::ids::LanguageId;
use crate::base::naming;
use crate::eval::value::{Form, V};
use crate::lang::ir::{Call, Expr, Kind, OWN_CLASS, Operator};
use crate::lang::vocabulary::{Position, Role};
use crate::rules::cases::datum::{self, Datum, all, any};
use crate::rules::cases::operations::{apply, operate};
use crate::rules::cases::outline::{names_in_pattern, nudged};
use crate::rules::cases::terms::{Term, term};

impl<'a> Walk<'_, 'a> {
    pub fn value(&mut self, expr: &'a Expr) -> Datum<'a> {
        self.steps += 1;
        if !self.is_live || self.steps > STEPS {
            return Datum::Unknown;
        }
        match &expr.kind {
            Kind::Nothing | Kind::Null => Datum::Null,
            Kind::Bool(truth) => Datum::Bool(*truth),
            Kind::Number(number) => Datum::Number(*number),
            Kind::Text(text) => Datum::literal(text),
            Kind::Name(name) if let Some(value) = self.variable(name) => value.clone(),
            _ if let Some(value) = self.outer(expr) => datum::read(self.reader, value),
            Kind::Member(member) => {
                let owner = self.value(&member.0);
                self.member(owner, &member.1)
            }
            Kind::Index(parts) => match (self.value(&parts[0]), self.value(&parts[1])) {
                (Datum::List(items), Datum::Number(at)) if at >= 0.0 => {
                    items.get(at as usize).cloned()
                }
                (record, Datum::Text(key)) => record.entry(&key).cloned(),
                _ => None,
            }
            .unwrap_or(Datum::Unknown),
            Kind::List(items) if !items.iter().any(|it| matches!(it.kind, Kind::Spread(_))) => {
                Datum::List(items.iter().map(|item| self.value(item)).collect())
            }
            Kind::Record(record) if record.class.is_none() && record.entries.is_empty() => {
                Datum::Record([].into())
            }
            Kind::Await(inner) => self.value(inner),
            Kind::Op(operator, operands) => self.operation(expr, *operator, operands),
            Kind::Call(call) => {
                let result = self.call(expr, call);
                self.ends.may_fail_elsewhere |= self.is_live && result.is_unknown();
                result
            }
            Kind::Matches(parts) => {
                let subject = self.value(&parts[0]);
                Datum::maybe(self.fits(&parts[1], subject))
            }
            _ => self.statement(expr),
        }
    }

    /// What a name, path or member stands for, when it starts outside the function.
    fn outer(&mut self, expr: &'a Expr) -> Option<V<'a>> {
        match &expr.kind {
            Kind::Name(name) if self.variable(name).is_some() => None,
            Kind::Path(names) if names.len() == 2 && names[0] == OWN_CLASS => {
                Some(self.reader.member_of(self.call.class?, &names[1]))
            }
            Kind::Name(_) | Kind::Path(_) => Some(self.reader.meaning(expr, self.call.frame)),
            // A class's constant, read through the object.
            Kind::Member(member)
                if matches!(member.0.last_name(), Some("self" | "cls" | "this"))
                    && naming::is_constant(&member.1) =>
            {
                Some(self.reader.member_of(self.call.class?, &member.1))
            }
            Kind::Member(member) => {
                let owner = self.outer(&member.0)?;
                Some(self.reader.member_of(owner, &member.1))
            }
            _ => None,
        }
    }

    /// Whether an expression is made of literals and constants alone.
    pub fn is_constant(&mut self, expr: &'a Expr) -> bool {
        match &expr.kind {
            Kind::Number(_) | Kind::Text(_) => true,
            Kind::Op(_, operands) => operands.iter().all(|operand| self.is_constant(operand)),
            Kind::Name(name) if self.outline.assigned.iter().any(|it| it.0 == name) => self
                .local_constant(name)
                .is_some_and(|value| matches!(value.kind, Kind::Number(_))),
            _ => self.outer(expr).is_some_and(|value| {
                let is_named_so = expr.last_name().is_some_and(naming::is_constant);
                is_named_so && !matches!(value.form, Form::Class { .. })
                    || matches!(datum::read(self.reader, value), Datum::Number(_))
            }),
        }
    }

    /// The value of a constant, which the function itself may declare.
    pub fn constant(&mut self, expr: &'a Expr) -> Datum<'a> {
        let mut locals = Vec::new();
        expr.walk(&mut |part| {
            if let Kind::Name(name) = &part.kind {
                locals.extend(self.local_constant(name).map(|value| (part, value)));
            }
            true
        });
        for (name, value) in locals {
            let value = self.value(value);
            self.bind(name, value);
        }
        self.value(expr)
    }

    /// What a variable that is assigned only once is given.
    fn local_constant(&self, name: &str) -> Option<&'a Expr> {
        let assignments = self.outline.assigned.iter().filter(|it| it.0 == name);
        (assignments.count() == 1 && self.variable(name).is_none()).then_some(())?;
        let mut found = None;
        self.call.function.body.any(|part| {
            if let Kind::Bind(bind) = &part.kind
                && matches!(&bind.target.kind, Kind::Name(own) if own == name)
            {
                found = bind.value.as_ref();
            }
            found.is_some()
        });
        found
    }

    fn member(&mut self, owner: Datum<'a>, name: &'a str) -> Datum<'a> {
        match owner {
            Datum::Record(_) if self.language == LanguageId::Typescript => {
                owner.entry(name).cloned().unwrap_or(Datum::Null)
            }
            Datum::Variant(_, value) if name == "value" => (*value).clone(),
            Datum::Object(object) => {
                let member = self.reader.member_of(object, name);
                datum::read(self.reader, member)
            }
            _ => match term(self.language, Position::Property, name) {
                Some(operation) => apply(operation, &[owner], self.language),
                None => Datum::Unknown,
            },
        }
    }

    fn operation(
        &mut self,
        expr: &'a Expr,
        mut operator: Operator,
        operands: &'a [Expr],
    ) -> Datum<'a> {
        if matches!(operator, Operator::And | Operator::Or | Operator::Coalesce) {
            return self.short_circuit(operator, operands);
        }
        if self.nudged.is_some_and(|it| std::ptr::eq(it, expr)) {
            operator = nudged(operator).unwrap_or(operator);
        }
        let values: Vec<_> = operands.iter().map(|it| self.value(it)).collect();
        let text = self.call.frame.site(expr.span).text();
        match (operator, &values[..]) {
            (Operator::Unwrap, _) => {
                self.ends.may_pass_on |= self.is_live;
                Datum::Unknown
            }
            (Operator::Range, [Datum::Number(low), Datum::Number(high)]) => {
                Datum::Range(*low, *high, text.contains("..="))
            }
            (Operator::Combine, _)
                if let [
                    Expr {
                        kind: Kind::Text(spelling),
                        ..
                    },
                ] = operands =>
            {
                Datum::regex_literal(spelling)
                    .filter(|_| text.starts_with('/'))
                    .unwrap_or(Datum::Unknown)
            }
            // `null` and `undefined` are read alike.
            (_, [Datum::Null, Datum::Null]) if text.contains("===") || text.contains("!==") => {
                Datum::Unknown
            }
            _ => operate(operator, &values, self.language),
        }
    }

    fn short_circuit(&mut self, operator: Operator, operands: &'a [Expr]) -> Datum<'a> {
        let Some((first, rest)) = operands.split_first() else {
            return Datum::Unknown;
        };
        let value = self.value(first);
        let goes_on = match operator {
            Operator::And => value.truth(self.language),
            Operator::Or => value.truth(self.language).map(|truth| !truth),
            _ => value.equals(&Datum::Null),
        };
        match goes_on {
            _ if rest.is_empty() => value,
            Some(false) => value,
            Some(true) => self.short_circuit(operator, rest),
            None => {
                let mut later = Datum::Unknown;
                self.perhaps(|walk| later = walk.short_circuit(operator, rest));
                match (operator, later) {
                    (Operator::And, Datum::Bool(false)) => Datum::Bool(false),
                    (Operator::Or, Datum::Bool(true)) => Datum::Bool(true),
                    _ => Datum::Unknown,
                }
            }
        }
    }

    fn call(&mut self, expr: &'a Expr, call: &'a Call) -> Datum<'a> {
        let name = call.callee.last_name().unwrap_or_default();
        if call.macro_input.is_some() {
            return self.invoke_macro(expr, name, call);
        }
        let (mut operands, mut operation) = (Vec::new(), None);
        match (
            &call.callee.kind,
            self.outer(&call.callee).map(|it| it.form),
        ) {
            (_, Some(Form::External(path))) => {
                operation = term(self.language, Position::Function, path)
            }
            (Kind::Member(member), _) => {
                operands.push(self.value(&member.0));
                operation = term(self.language, Position::Method, name);
                let is_changed =
                    self.reader.vocabulary.role(Position::Method, name) == Some(Role::Mutator);
                if is_changed || matches!(operands[0], Datum::Object(_)) {
                    self.forget(&member.0);
                }
            }
            _ => {}
        }
        operands.extend(call.arguments.iter().map(|it| self.value(&it.value)));
        self.exit_at(expr);
        if self.language == LanguageId::Rust {
            let frame = self.call.frame;
            let lent = call
                .arguments
                .iter()
                .filter(|it| frame.site(it.value.span).text().starts_with("&mut"));
            lent.for_each(|it| self.forget(&it.value));
        }
        match operation.filter(|_| call.arguments.iter().all(|it| it.name.is_none())) {
            Some(operation) => apply(operation, &operands, self.language),
            None => Datum::Unknown,
        }
    }

    fn invoke_macro(&mut self, expr: &'a Expr, name: &str, call: &'a Call) -> Datum<'a> {
        let first = call.arguments.first().map(|it| &it.value);
        match (term(self.language, Position::Macro, name), first) {
            (Some(Term::Ensure), Some(condition)) => {
                match self.value(condition).truth(self.language) {
                    Some(true) => {}
                    Some(false) => self.exit_at(expr),
                    None => self.perhaps(|walk| walk.exit_at(expr)),
                }
                Datum::Null
            }
            (None, Some(test))
                if self.reader.vocabulary.role(Position::Macro, name) == Some(Role::Predicate) =>
            {
                self.value(test)
            }
            _ => {
                self.exit_at(expr);
                Datum::Unknown
            }
        }
    }

    /// Binds a Rust pattern, and says whether it fits. `Some(x)` is read as `x`.
    fn fits(&mut self, pattern: &'a Expr, value: Datum<'a>) -> Option<bool> {
        match (&pattern.kind, &value) {
            (Kind::Nothing, _) => Some(true),
            (Kind::Name(name), _) if !name.starts_with(char::is_uppercase) => {
                self.bind(pattern, value);
                Some(true)
            }
            (Kind::Op(Operator::Or, options), _) => any(options
                .iter()
                .map(|it| self.fits(it, value.clone()))
                .collect::<Vec<_>>()),
            (Kind::Op(Operator::And, parts), _) => all(parts
                .iter()
                .map(|it| self.fits(it, value.clone()))
                .collect::<Vec<_>>()),
            (Kind::Op(Operator::Range, _), _) => {
                let range = self.value(pattern);
                apply(Term::Contains, &[range, value], self.language).truth(self.language)
            }
            (Kind::Call(call), _)
                if call.callee.last_name() == Some("Some") && call.arguments.len() == 1 =>
            {
                let exists = value.equals(&Datum::Null).map(|is_null| !is_null);
                all([self.fits(&call.arguments[0].value, value), exists])
            }
            (Kind::List(parts), Datum::List(items))
                if parts.len() == items.len()
                    && !parts.iter().any(|it| matches!(it.kind, Kind::Spread(_))) =>
            {
                let each = parts.iter().zip(items.iter());
                all(each
                    .map(|(part, item)| self.fits(part, item.clone()))
                    .collect::<Vec<_>>())
            }
            (Kind::Call(_) | Kind::Record(_) | Kind::List(_), _) => {
                names_in_pattern(pattern, &mut |name| {
                    let scope = self
                        .scopes
                        .last_mut()
                        .filter(|_| !name.starts_with(char::is_uppercase));
                    scope
                        .into_iter()
                        .for_each(|scope| drop(scope.insert(name, Datum::Unknown)));
                });
                None
            }
            _ => self.value(pattern).equals(&value),
        }
    }
}
