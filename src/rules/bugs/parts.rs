//! Finds the ways to make one computed value wrong, so that the code still builds.

use super::finder::Likelihood::{self, Corner, Likely, Possible, Remote, Reserve, Unlikely};
use super::finder::{Context, Finder};
use super::hazards::is_place;
use super::idle::{is_empty, is_limit};
use super::relevance::{chain_is_incidental, has_word, is_aside, is_incidental, meaning};
use crate::base::ids::BugKind::{self, Swapped, WrongPart};
use crate::base::naming;
use crate::base::source::Span;
use crate::eval::value::Form as Meaning;
use crate::lang::ir::{Bind, BindMode, Call, Expr, Kind, Module, Operator, Type, results};
use crate::lang::switch::Form;
use crate::lang::vocabulary::Position;
use crate::lang::vocabulary::terms::Term;
use crate::model::functions::Callee;
use crate::rules::cases::model::quote;
use crate::rules::functions::Watched;

/// Words in the names of fields and arguments that hold only wording or the time of day.
const UNCHECKABLE: &str = "message msg description help detail reason hint timestamp at time duration \
    timeout stacklevel encoding now ctx";
/// Words in the names of what is only for the eye.
const COSMETIC: &str = "display style color colour icon emoji";

impl<'a> Finder<'_, 'a> {
    pub fn wrong_parts(&mut self, code: &'a Expr, context: Context) {
        match &code.kind {
            Kind::Op(Operator::Or | Operator::Coalesce, sides) if !context.is_condition => {
                self.fallback(code, sides, context)
            }
            Kind::Op(operator, sides) if let [left, right] = &sides[..] => {
                self.arithmetic(code, *operator, [left, right], context)
            }
            Kind::Call(call) if call.macro_input.is_none() => {
                self.lost_step(code, call, context);
                self.wrong_arguments(call, context);
            }
            Kind::Record(record) => {
                for (key, value) in &record.entries {
                    // `{ total }` has no place for another value.
                    if let Some(key) = key
                        && let Kind::Text(name) = &key.kind
                        && key.span.start < value.span.start
                    {
                        let declared = record
                            .class
                            .as_ref()
                            .and_then(|it| self.field_type(it.last_name()?, name));
                        self.lost_value(Some(name), value, declared, context);
                    }
                }
            }
            _ => {}
        }
    }

    /// A mirror that checks `is not None` catches the emptying, and nothing else.
    pub fn wrong_answer(&mut self, watched: &Watched) {
        let answers = results(self.flow.callee().function);
        let computed = answers
            .into_iter()
            .rfind(|it| matches!(it.kind, Kind::Call(_) | Kind::Name(_) | Kind::Member(_)));
        if let (Some(answer), Some(wrong), false) =
            (computed, self.module.nonsense(), watched.mirrors.is_empty())
        {
            let (after, text) = (wrong.to_owned(), "it gives a meaningless object".to_owned());
            self.add_value(WrongPart, Unlikely, answer, after, Context::default(), text);
        }
    }

    /// One of several answers is empty.
    pub fn lost_answer(&mut self, code: &Expr, context: Context) {
        if is_value(code)
            && self.answers.len() > 1
            && self.answers.contains(&code.span)
            && !is_empty(code)
            && !code.any(|it| is_aside(self.module, it))
            && let Some(empty) = self
                .module
                .empty_answer(self.flow.callee().function)
                .filter(|it| !it.is_empty())
        {
            let text = format!(
                "it gives {} in place of {}",
                quote(&empty),
                quote(self.text(code.span))
            );
            let is_literal = matches!(code.kind, Kind::Text(_) | Kind::Number(_) | Kind::Bool(_));
            let likelihood = if is_literal { Reserve } else { Remote };
            self.add_value(WrongPart, likelihood, code, empty, context, text);
        }
    }

    pub fn add_value(
        &mut self,
        kind: BugKind,
        likelihood: Likelihood,
        code: &Expr,
        after: String,
        context: Context,
        description: String,
    ) {
        let is_pure =
            !code.any(|it| matches!(it.kind, Kind::Call(_) | Kind::Await(_) | Kind::Unknown(_)));
        let form = Form::Value {
            statement: context.statement,
            is_pure,
        };
        // Go's bare `return` gives values that stand nowhere.
        if self.module.words(code.span).any(is_place) || self.text(code.span) == "return" {
            return;
        }
        // A witness may name any expression, but `yield` and a spread cannot stand in brackets.
        if !matches!(code.kind, Kind::Spread(_) | Kind::Bind(_) | Kind::Yield(_))
            && self.keeps_variables_used(code, &after)
        {
            self.add(kind, likelihood, (code.span, after), form, description);
        }
    }

    fn keeps_variables_used(&self, code: &Expr, after: &str) -> bool {
        let function = self.flow.callee().function;
        let is_lost = |name: &str| {
            let declares = |it: &Expr| matches!(&it.kind, Kind::Bind(bind) if bind.mode != BindMode::Assign && bind.target.named(name).is_some());
            // Another block may have a `result` of its own.
            let (mut scope, mut others) = (function.body.span, Vec::new());
            function.body.walk(&mut |part| {
                match (&part.kind, part.span.contains(code.span)) {
                    (Kind::Block(block), true) if block.statements.iter().any(declares) => {
                        scope = part.span
                    }
                    (Kind::Name(own), _) if own == name && !code.span.contains(part.span) => {
                        others.push(part.span)
                    }
                    _ => {}
                }
                true
            });
            let is_parameter = function.parameters.iter().any(|it| it.name() == Some(name));
            // One of the others is its declaration.
            !is_parameter
                && !after.contains(name)
                && others.iter().filter(|&&it| scope.contains(it)).count() <= 1
        };
        !self.module.language.refuses_unused()
            || !code.any(|it| matches!(&it.kind, Kind::Name(name) if is_lost(name)))
    }

    fn arithmetic(
        &mut self,
        code: &Expr,
        operator: Operator,
        [left, right]: [&Expr; 2],
        context: Context,
    ) {
        let is_text = |it: &Expr| {
            matches!(
                it.kind,
                Kind::Text(_) | Kind::List(_) | Kind::Op(Operator::Format, _)
            )
        };
        let has_text = |side: &Expr| {
            is_text(side)
                || matches!(side.kind, Kind::Op(Operator::Add | Operator::Divide, _))
                    && side.any(is_text)
        };
        let is_numeric = |side: &Expr| {
            use Operator::{Divide, FloorDivide, Multiply, Subtract};
            matches!(
                side.kind,
                Kind::Number(_) | Kind::Op(Subtract | Multiply | Divide | FloorDivide, _)
            )
        };
        let is_fixed = !code.any(|it| it.last_name().is_some_and(|it| !naming::is_constant(it)));
        if has_text(left) || has_text(right) || is_fixed || code.any(chain_is_incidental) {
            return;
        }
        let (own, other) = match operator {
            Operator::Add if is_numeric(left) || is_numeric(right) => ("+", "-"),
            Operator::Add => {
                let (start, end) = (left.span.end, right.span.end);
                let after = self.replaced(code.span, Span { start, end }, "");
                let description = format!("{} is not added", quote(self.text(right.span)));
                return self.add_value(WrongPart, Possible, code, after, context, description);
            }
            Operator::Subtract => ("-", "+"),
            Operator::Multiply => ("*", "+"),
            Operator::Divide => ("/", "*"),
            Operator::FloorDivide => ("//", "*"),
            Operator::Remainder if is_numeric(right) => ("%", "/"),
            _ => return,
        };
        let gap = Span {
            start: left.span.end,
            end: right.span.start,
        };
        // `a * b` may stand in `a * b * c`, where the switch and the plain edit must mean the same.
        let mut after = self.replaced(code.span, gap, &self.text(gap).replacen(own, other, 1));
        if operator == Operator::Multiply
            && self.module.bare_condition(code.span) == self.text(code.span)
        {
            after = format!("({after})");
        }
        // `at + 1` steps through a sequence, and any test of it fails.
        let is_step = matches!(right.kind, Kind::Number(1.0));
        if is_step && context.is_condition {
            return;
        }
        let likelihood = if is_step { Unlikely } else { Possible };
        let description = format!(
            "`{own}` becomes `{other}` in {}",
            quote(self.text(code.span))
        );
        if self.text(gap).trim() == own {
            self.add_value(WrongPart, likelihood, code, after, context, description);
        }
    }

    /// `given or default`, where both sides may have a value.
    fn fallback(&mut self, code: &Expr, sides: &[Expr], context: Context) {
        // Two truths may stand in either order.
        let is_lookup = |it: &Expr| match &it.kind {
            Kind::Call(call) => has_word(
                call.callee.last_name().unwrap_or_default(),
                "get getenv getattr find lookup",
            ),
            Kind::Name(_) | Kind::Member(_) => {
                !has_word(it.last_name().unwrap_or_default(), "is has can should")
            }
            kind => matches!(kind, Kind::Index(_)),
        };
        if let [left, right] = sides
            && !self.is_typed()
            && sides.iter().all(is_lookup)
        {
            self.swap(code, [left, right], context);
        }
    }

    fn swap(&mut self, code: &Expr, [left, right]: [&Expr; 2], context: Context) {
        let (first, second) = (self.text(left.span), self.text(right.span));
        let between = self.between(left.span.end, right.span.start);
        let (start, end) = (left.span.start, right.span.end);
        let after = self.replaced(
            code.span,
            Span { start, end },
            &[second, between, first].concat(),
        );
        let description = format!("{} wins over {}", quote(second), quote(first));
        self.add_value(Swapped, Likely, code, after, context, description);
    }

    /// A call that leaves most values as they are, such as `.strip()` or `max(0, ...)`.
    fn lost_step(&mut self, code: &Expr, call: &Call, context: Context) {
        let owner = match &call.callee.kind {
            Kind::Member(member) => Some(&member.0),
            _ => None,
        };
        let arguments: Vec<_> = call.arguments.iter().map(|it| &it.value).collect();
        let kept = match (meaning(self.module, &call.callee), owner, &arguments[..]) {
            (Some(Term::Tidy), Some(owner), []) => owner,
            (Some(Term::Tidy), _, [only])
                if owner.is_none() || self.module.language.refuses_unused() =>
            {
                only
            }
            (Some(Term::Clamp), _, [limit, value] | [value, limit])
                if is_limit(limit) && !is_limit(value) =>
            {
                value
            }
            (Some(Term::Clamp), Some(owner), [limit]) if is_limit(limit) => owner,
            (Some(Term::Fallback), Some(owner), [other]) if !matches!(&other.kind, Kind::Call(it) if it.is_construction) =>
            {
                return self.swap(code, [owner, other], context);
            }
            _ => return,
        };
        // No test hands `os.environ["TERM"].lower()` its capitals, or `" ".join(words).strip()` its spaces.
        if kept.as_decorator().0.last_name() == Some("join")
            || self
                .module
                .words(kept.span)
                .any(|it| has_word(it, "env environ getenv"))
        {
            return;
        }
        let text = self.text(kept.span);
        let is_loose = matches!(kept.kind, Kind::Op(..) | Kind::Branch(_) | Kind::Await(_))
            && self.module.bare_condition(kept.span) == text;
        let inner = Span {
            start: call.callee.span.start,
            end: self
                .text(code.span)
                .rfind(')')
                .map_or(code.span.end, |at| code.span.start + at as u32 + 1),
        };
        if inner == code.span || self.text(code.span).starts_with('&') {
            let kept = if is_loose { &format!("({text})") } else { text };
            let after = self.replaced(code.span, inner, kept);
            let description = format!(
                "`{}` is left out of {}",
                call.callee.last_name().unwrap_or_default(),
                quote(self.text(code.span))
            );
            self.add_value(WrongPart, Corner, code, after, context, description);
        }
    }

    /// The arguments of a constructor, and of a collaborator, whose double often takes any.
    pub fn wrong_arguments(&mut self, call: &'a Call, context: Context) {
        let collaborator = self
            .collaborator(call)
            .filter(|_| meaning(self.module, &call.callee).is_none());
        for (at, argument) in call
            .arguments
            .iter()
            .enumerate()
            .filter(|_| call.macro_input.is_none())
        {
            if argument.name.is_some() {
                self.lost_value(argument.name.as_deref(), &argument.value, None, context);
            } else if let Some(owner) = collaborator {
                let declared = owner
                    .and_then(|it| self.parameter_type(it, call, at))
                    .or_else(|| self.own_type(&argument.value));
                self.lost_value(None, &argument.value, declared, context);
            } else if at > 0 && at + 1 == call.arguments.len() && is_own(call) {
                // `Page(rows, cursor)` is mostly checked for what comes first.
                let known = self.found.len();
                self.lost_value(None, &argument.value, None, context);
                self.found[known..]
                    .iter_mut()
                    .for_each(|it| it.likelihood = Possible);
            }
        }
    }

    /// Whether a call is a method of a parameter or a field, with the declared type of that.
    fn collaborator(&mut self, call: &'a Call) -> Option<Option<Type<'a>>> {
        let Kind::Member(member) = &call.callee.kind else {
            return None;
        };
        let Callee {
            function, class, ..
        } = self.flow.callee();
        self.flow
            .reader
            .vocabulary
            .word(Position::Method, &member.1)
            .is_none()
            .then_some(())?;
        let receiver = self
            .flow
            .receiver()
            .and_then(|at| function.parameters.get(at)?.name())
            .unwrap_or(crate::lang::ir::THIS);
        let field = match &member.0.kind {
            Kind::Name(name) if name == receiver => return None,
            Kind::Name(name)
                if let Some(it) = function
                    .parameters
                    .iter()
                    .find(|it| it.name() == Some(name)) =>
            {
                return Some(it.declared_type());
            }
            Kind::Name(name) if self.module.language.semantics().has_class_scope => name,
            Kind::Member(field) if field.0.last_name() == Some(receiver) => &field.1,
            _ => return None,
        };
        let declared = class.and_then(|it| self.field_type(it.name()?, field));
        (declared.is_some() || matches!(member.0.kind, Kind::Member(_)))
            .then_some(declared.map(|it| it.0))
    }

    /// The member of a class, with the file that declares it.
    fn member(&mut self, class: &str, name: &str) -> Option<(&'a Bind, &'a Module)> {
        let (class, frame) = (self.flow.reader.keep_text(class), self.flow.callee().frame);
        let Meaning::Class { class, frame } = self.flow.reader.lookup(class, frame).form else {
            return None;
        };
        let mut members = class.body.binds();
        let found = members.find(|it| it.target.last_name() == Some(name))?;
        Some((found, frame.module))
    }

    fn field_type(&mut self, class: &str, field: &str) -> Option<Declared<'a>> {
        let (field, module) = self.member(class, field)?;
        Some((field.declared_type()?, module))
    }

    fn parameter_type(&mut self, owner: Type<'a>, call: &Call, at: usize) -> Option<Declared<'a>> {
        let (method, module) = self.member(owner.head(), call.callee.last_name()?)?;
        let method = method.function()?;
        let skipped = method.parameters.len().checked_sub(call.arguments.len())?;
        Some((method.parameters[skipped + at].declared_type()?, module))
    }

    fn own_type(&self, value: &Expr) -> Option<Declared<'a>> {
        let mut parameters = self.flow.callee().function.parameters.iter();
        let parameter = parameters
            .find(|it| matches!(&value.kind, Kind::Name(name) if it.name() == Some(name)))?;
        Some((parameter.declared_type()?, self.module))
    }

    /// A field or an argument is empty.
    pub fn lost_value(
        &mut self,
        name: Option<&str>,
        value: &Expr,
        declared: Option<Declared<'a>>,
        context: Context,
    ) {
        let is_variable = |it: &Expr| {
            it.root_name()
                .is_some_and(|it| !it.starts_with(char::is_uppercase))
                && !it.last_name().is_some_and(naming::is_constant)
        };
        let is_computed = (is_value(value) || matches!(value.kind, Kind::Branch(_)))
            && !matches!(value.kind, Kind::List(_) | Kind::Record(_))
            && value.any(is_variable);
        let names = || name.into_iter().chain(value.last_name());
        let is_uncheckable = names()
            .any(|it| is_incidental(it) || is_place(it) || has_word(it, COSMETIC))
            || names()
                .filter_map(|it| naming::words(it).last())
                .any(|it| has_word(&it, UNCHECKABLE));
        let empty = match declared {
            // A type from another file may have no name in this one.
            Some((declared, module)) => module
                .empty_value(Some(declared))
                .filter(|it| std::ptr::eq(module, self.module) || !it.starts_with('*')),
            None => self.module.empty_value(None),
        };
        let Some(empty) =
            empty.filter(|_| is_computed && !is_uncheckable && !chain_is_incidental(value))
        else {
            return;
        };
        let is_given = matches!(value.kind, Kind::Name(_) | Kind::Member(_));
        let likelihood = match name {
            Some(name) if self.words.contains(name) => Unlikely,
            Some(_) if context.is_answer && !is_given => Likely,
            Some(_) => Possible,
            None => Likely,
        };
        let description = match name {
            Some(name) => format!("{} is {}", quote(name), quote(&empty)),
            None => format!(
                "{} is passed in place of {}",
                quote(&empty),
                quote(self.text(value.span))
            ),
        };
        self.add_value(WrongPart, likelihood, value, empty, context, description);
    }
}

/// Whether another value can stand in its place.
pub fn is_value(code: &Expr) -> bool {
    use Kind::*;
    matches!(
        code.kind,
        Name(_) | Path(_) | Member(_) | Index(_) | Call(_) | Op(..) | List(_)
    ) || matches!(code.kind, Record(_) | Text(_) | Number(_) | Bool(_))
}

/// Whether a call builds an object, or is a method of the function's own.
fn is_own(call: &Call) -> bool {
    call.is_construction
        || matches!(&call.callee.kind, Kind::Member(member) if matches!(member.0.last_name(), Some("self" | "this" | "cls")))
}

/// A declared type, with the file that declares it.
type Declared<'a> = (Type<'a>, &'a Module);
