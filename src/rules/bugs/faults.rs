//! Makes the very bug that a witness names. It keeps each value's type, since the test may check that much.

use super::finder::Likelihood::Likely;
use super::finder::{Candidate, Context, Finder};
use super::idle::is_empty;
use crate::base::ids::BugKind::{Boundary, LostEffect, Swapped, WrongPart};
use crate::base::source::Span;
use crate::lang::ir::{Expr, Function, Kind, Operator, Type, TypeKind, results};
use crate::lang::switch::{Edit, Form};
use crate::lang::wrong::{Shape, awaited_type};

/// Steps from a value to those that it is made of.
const DEPTH: usize = 4;

impl<'a> Finder<'_, 'a> {
    /// The expressions that hold a span, outermost first.
    fn around(&self, span: Span) -> Vec<&'a Expr> {
        let mut path = Vec::new();
        self.flow.callee().function.body.walk(&mut |part| {
            path.extend(part.span.contains(span).then_some(part));
            true
        });
        path
    }

    pub fn lose(&mut self, effect: Span) -> Option<Candidate> {
        let is_statement = |it: &&Expr| matches!(it.kind, Kind::Discard(_) | Kind::Bind(_));
        let statement = self.around(effect).into_iter().rfind(is_statement)?;
        let (span, module) = (statement.span, self.module);
        module.stands_apart(span).then_some(())?;
        let edit = (span, module.without(span));
        self.add(LostEffect, Likely, edit, Form::Statement, String::new());
        self.found.pop()
    }

    pub fn fail(&mut self) -> Option<Candidate> {
        self.add_opening(
            self.module.failing(self.flow.callee().function)?,
            String::new(),
        );
        self.found.pop()
    }

    pub fn do_nothing(&mut self) -> Option<Candidate> {
        self.emptied();
        self.found.pop()
    }

    pub fn make_wrong(&mut self, part: Span) -> Option<Candidate> {
        let code = self.around(part).into_iter().rfind(|it| it.span == part)?;
        match self.shape(code, 0) {
            Some(shape) => self.spoil(code, shape),
            None => {
                self.visit(code, self.context(part));
                self.found
                    .retain(|it| matches!(it.kind, Swapped | Boundary));
            }
        }
        self.found.drain(..).next()
    }

    /// Every answer of a known type is wrong, or this field of each.
    pub fn give_wrong(&mut self, field: Option<&str>, is_verdict: bool) -> Option<Candidate> {
        let function = self.flow.callee().function;
        let known = is_verdict.then_some(Shape::Truth);
        let results = results(function);
        if field.is_none() && results.iter().all(|it| is_empty(it)) {
            return self.do_nothing();
        }
        for result in results.into_iter().filter(|_| field.is_none()) {
            let (result, declared) = first_of(result, awaited_type(function));
            let shape = known
                .or_else(|| self.module.shape(declared?))
                .or_else(|| self.shape(result, 0));
            if let Some(shape) =
                shape.filter(|_| !matches!(result.kind, Kind::Null | Kind::Nothing))
            {
                self.spoil(result, shape);
            }
        }
        if self.found.is_empty() {
            for (name, value) in self.fields() {
                let shape = known.or_else(|| self.shape(value, 0));
                if let Some(shape) =
                    shape.filter(|_| field.map_or(!is_empty(value), |it| it == name))
                {
                    self.spoil(value, shape);
                }
                // The witness is of one wrong field.
                if field.is_none() && !self.found.is_empty() {
                    break;
                }
            }
        }
        let edit = Edit::together(
            &self.module.source,
            self.found.drain(..).map(|it| it.edit).collect(),
        )?;
        Some(Candidate::new(WrongPart, Likely, edit, String::new()))
    }

    /// The named parts of the records that the function gives, the last first.
    fn fields(&self) -> Vec<(&'a str, &'a Expr)> {
        let function = self.flow.callee().function;
        let mut fields = Vec::new();
        for result in results(function).into_iter().rev() {
            self.definition(first_of(result, function.return_type()).0)
                .walk(&mut |part| {
                    match &part.kind {
                        Kind::Record(record) => {
                            fields.extend(record.entries.iter().filter_map(|(key, value)| {
                                match &key.as_ref()?.kind {
                                    Kind::Text(name) => Some((name.as_str(), value)),
                                    _ => None,
                                }
                            }))
                        }
                        Kind::Call(call) if call.is_construction => fields.extend(
                            call.arguments
                                .iter()
                                .filter_map(|it| Some((it.name.as_deref()?, &it.value))),
                        ),
                        _ => {}
                    }
                    !matches!(part.kind, Kind::Function(_))
                });
        }
        fields
    }

    fn context(&self, part: Span) -> Context {
        let is_statement =
            |it: &&Expr| matches!(it.kind, Kind::Return(_) | Kind::Discard(_) | Kind::Bind(_));
        let statement = self.around(part).into_iter().rfind(is_statement);
        let statement = statement
            .filter(|it| !matches!(it.kind, Kind::Bind(_)) && self.module.stands_apart(it.span));
        Context {
            statement: statement.map(|it| it.span),
            matters: true,
            ..Context::default()
        }
    }

    /// A variable is changed where it is read, so no other part goes wrong with this one.
    fn spoil(&mut self, code: &'a Expr, shape: Shape) {
        let Some(after) = self.module.spoilt(code, shape) else {
            return;
        };
        // `{ total }` has to become `{ total: ... }`, which is no longer one expression.
        let is_shorthand = |it: &Expr| matches!(&it.kind, Kind::Record(record) if record.entries.iter().any(|(key, _)| key.as_ref().is_some_and(|it| it.span == code.span)));
        let record = self
            .around(code.span)
            .into_iter()
            .rfind(|it| is_shorthand(it));
        let (code, after) = match record {
            Some(record) => {
                let entry = format!("{}: {after}", self.text(code.span));
                (record, self.replaced(record.span, code.span, &entry))
            }
            None => (code, after),
        };
        let context = self.context(code.span);
        self.add_value(WrongPart, Likely, code, after, context, String::new());
    }

    /// What a variable was first given, or else the code itself.
    fn definition(&self, code: &'a Expr) -> &'a Expr {
        let mut found = None;
        self.flow.callee().function.body.any(|part| {
            if let (Kind::Bind(bind), Kind::Name(name)) = (&part.kind, &code.kind)
                && matches!(&bind.target.kind, Kind::Name(own) if own == name)
            {
                found = bind.value.as_ref();
            }
            found.is_some()
        });
        found.unwrap_or(code)
    }

    /// The type that a value plainly has.
    pub fn shape(&self, code: &'a Expr, depth: usize) -> Option<Shape> {
        use Operator::*;
        let code = Some(self.definition(code)).filter(|_| depth < DEPTH)?;
        let inner = |part: &'a Expr| self.shape(part, depth + 1);
        let is_fraction = code
            .any(|it| matches!(it.kind, Kind::Number(_)) && self.text(it.span).contains('.'))
            || self
                .module
                .words(code.span)
                .any(|it| matches!(it, "f32" | "f64"));
        let number = Some(if is_fraction {
            Shape::Fraction
        } else {
            Shape::Whole
        });
        match &code.kind {
            Kind::Number(_) => number,
            Kind::Bool(_)
            | Kind::Op(
                Not | Equal | NotEqual | Less | LessEqual | Greater | GreaterEqual | In | NotIn,
                _,
            ) => Some(Shape::Truth),
            Kind::Text(_) | Kind::Op(Format, _) => Some(Shape::Text),
            Kind::Op(Add | Remainder, sides) => sides.iter().find_map(inner),
            // `folder / "name"` is a path.
            Kind::Op(Subtract | Multiply | Divide | FloorDivide, sides) => number.filter(|_| {
                !sides
                    .iter()
                    .any(|it| matches!(it.kind, Kind::Text(_) | Kind::List(_)))
            }),
            Kind::Branch(branch) => {
                let mut arms = branch.arms.iter().map(|it| &it.1).chain(&branch.otherwise);
                arms.clone()
                    .find_map(inner)
                    .filter(|_| !arms.any(|it| matches!(it.kind, Kind::Null)))
            }
            Kind::Block(block) => inner(block.statements.last()?),
            Kind::Call(call) => match call.callee.last_name()? {
                "len" | "sum" | "round" | "count" | "div_ceil" => number,
                "max" | "min" => call.arguments.iter().find_map(|it| inner(&it.value)),
                "str" | "format" | "Sprintf" | "toString" | "to_string" => Some(Shape::Text),
                name => self.module.shape(awaited_type(self.namesake(name)?)?),
            },
            Kind::Name(name) => {
                let mut parameters = self.flow.callee().function.parameters.iter();
                self.module.shape(
                    parameters
                        .find(|it| it.name() == Some(name))?
                        .declared_type()?,
                )
            }
            _ => None,
        }
    }

    /// The one function of the file that has this name.
    fn namesake(&self, name: &str) -> Option<&'a Function> {
        let mut found = Vec::new();
        for statement in &self.module.root.statements {
            statement.walk(&mut |part| match &part.kind {
                Kind::Function(function) => {
                    found.extend((function.name == name).then_some(&**function));
                    false
                }
                _ => true,
            });
        }
        found.pop().filter(|_| found.is_empty())
    }

    /// A parameter is given what it would hold had the test left it out.
    pub fn ignore(&mut self, span: Span) -> Option<Candidate> {
        let function = self.flow.callee().function;
        let parameter = function
            .parameters
            .iter()
            .find(|it| span.contains(it.pattern.span))?;
        let mut uses = Vec::new();
        function.body.walk(&mut |part| {
            uses.extend(
                matches!(&part.kind, Kind::Name(name) if parameter.name() == Some(name))
                    .then_some(part.span),
            );
            true
        });
        let default = parameter
            .default
            .as_ref()
            .map(|it| self.text(it.span).to_owned());
        let value =
            default.or_else(|| self.module.empty_value(Some(parameter.declared_type()?)))?;
        let edit = self
            .module
            .with_ignored(function, parameter.name()?, &value)?;
        uses.iter()
            .all(|&it| !self.is_hazardous(it))
            .then_some(())?;
        Some(Candidate::new(WrongPart, Likely, edit, String::new()))
    }
}

/// The answer in Go's `text, nil` or Rust's `Ok(text)`, with its type.
fn first_of<'a>(result: &'a Expr, declared: Option<Type<'a>>) -> (&'a Expr, Option<Type<'a>>) {
    match (&result.kind, declared.map(Type::kind)) {
        (Kind::List(parts), Some(TypeKind::Tuple(types))) if !parts.is_empty() => {
            (&parts[0], types.first().map(Type))
        }
        (Kind::Call(call), _)
            if let (Some("Ok" | "Some"), [only]) =
                (call.callee.last_name(), &call.arguments[..]) =>
        {
            (&only.value, declared.and_then(|it| it.arguments().next()))
        }
        _ => (result, declared),
    }
}
