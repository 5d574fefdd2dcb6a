//! Visiting the parts of an expression.

use super::{Expr, Kind, Operator};

impl Expr {
    /// Visits this expression and, wherever `visit` returns true, its parts, in source order.
    pub fn walk<'e>(&'e self, visit: &mut impl FnMut(&'e Expr) -> bool) {
        if visit(self) {
            self.for_each_part(&mut |part| part.walk(visit));
        }
    }

    /// Whether `test` holds here or in a part; nested functions and classes are not entered.
    pub fn any<'e>(&'e self, mut test: impl FnMut(&'e Expr) -> bool) -> bool {
        let mut found = false;
        self.walk(&mut |part| {
            found = found || test(part);
            !found && !matches!(part.kind, Kind::Function(_) | Kind::Class(_))
        });
        found
    }

    /// The variables that a pattern binds, or whose member or item it assigns.
    pub fn for_each_variable<'a>(&'a self, visit: &mut dyn FnMut(&'a str)) {
        match &self.kind {
            Kind::Name(name) => visit(name),
            Kind::Member(member) => member.0.for_each_variable(visit),
            Kind::Index(parts) => parts[0].for_each_variable(visit),
            Kind::Op(Operator::Coalesce, parts) => {
                parts
                    .iter()
                    .take(1)
                    .for_each(|name| name.for_each_variable(visit));
            }
            Kind::Call(call) => call
                .arguments
                .iter()
                .for_each(|it| it.value.for_each_variable(visit)),
            Kind::Record(record) => record
                .entries
                .iter()
                .for_each(|it| it.1.for_each_variable(visit)),
            _ => self.for_each_part(&mut |part| part.for_each_variable(visit)),
        }
    }

    pub fn for_each_part<'e>(&'e self, visit: &mut dyn FnMut(&'e Expr)) {
        match &self.kind {
            Kind::Nothing
            | Kind::Null
            | Kind::Bool(_)
            | Kind::Number(_)
            | Kind::Text(_)
            | Kind::Name(_)
            | Kind::Path(_)
            | Kind::Macro(_)
            | Kind::Import(_)
            | Kind::Jump => {}
            Kind::Member(member) => visit(&member.0),
            Kind::Index(parts) | Kind::Matches(parts) => parts.iter().for_each(visit),
            Kind::Op(_, parts) | Kind::List(parts) | Kind::Unknown(parts) => {
                parts.iter().for_each(visit);
            }
            Kind::Spread(inner)
            | Kind::Glob(inner)
            | Kind::Discard(inner)
            | Kind::Assert(inner)
            | Kind::Return(inner)
            | Kind::Raise(inner)
            | Kind::Yield(inner)
            | Kind::Await(inner) => visit(inner),
            Kind::Call(call) => {
                visit(&call.callee);
                call.arguments
                    .iter()
                    .for_each(|argument| visit(&argument.value));
            }
            Kind::Record(record) => {
                record.class.iter().for_each(&mut *visit);
                for (key, value) in &record.entries {
                    key.iter().chain([value]).for_each(&mut *visit);
                }
            }
            Kind::Function(function) => {
                function.decorators.iter().for_each(&mut *visit);
                for parameter in &function.parameters {
                    visit(&parameter.pattern);
                    parameter
                        .decorators
                        .iter()
                        .chain(&parameter.default)
                        .for_each(&mut *visit);
                }
                visit(&function.body);
            }
            Kind::Class(class) => {
                let header = class.decorators.iter().chain(&class.bases);
                header.chain(&class.body.statements).for_each(visit);
            }
            Kind::Namespace(namespace) => namespace.statements.iter().for_each(visit),
            Kind::Bind(bind) => [&bind.target]
                .into_iter()
                .chain(&bind.value)
                .for_each(visit),
            Kind::Block(block) => block.statements.iter().for_each(visit),
            Kind::Branch(branch) => {
                let arms = branch
                    .arms
                    .iter()
                    .flat_map(|(condition, body)| [condition, body]);
                arms.chain(&branch.otherwise).for_each(visit);
            }
            Kind::Loop(repeat) => {
                repeat
                    .item
                    .iter()
                    .chain([&repeat.over, &repeat.body])
                    .for_each(visit);
            }
            Kind::Try(attempt) => {
                visit(&attempt.body);
                for handler in &attempt.handlers {
                    let header = handler.catches.iter().chain(&handler.error);
                    header.chain([&handler.body]).for_each(&mut *visit);
                }
                attempt
                    .otherwise
                    .iter()
                    .chain(&attempt.finally)
                    .for_each(visit);
            }
            Kind::With(with) => {
                [&with.context]
                    .into_iter()
                    .chain(&with.target)
                    .chain([&with.body])
                    .for_each(visit);
            }
        }
    }
}
