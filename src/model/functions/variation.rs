//! What could make a function give another answer the next time.

use super::calls::Target;
use super::effects::EffectKind;
use super::flow::{Flow, Value};
use super::summary::{Id, Term};
use crate::base::naming;
use crate::eval::Reader;
use crate::eval::value::Site;
use crate::lang::ir::Operator;
use crate::lang::vocabulary::{LibraryRole, Position, Role};

impl Reader<'_> {
    /// A clock, chance, a file or the environment. `time.time_ns()` has nothing else to go by.
    pub fn reads_the_world(&self, name: &str, arguments: usize) -> bool {
        let role = |position| self.vocabulary.role(position, name);
        let (library, function) = (role(Position::Library), role(Position::Function));
        naming::may_vary(name)
            || matches!(
                function,
                Some(Role::Library(LibraryRole::Clock | LibraryRole::Environment))
            )
            || library.is_some_and(|it| it != LibraryRole::Pure) && function.is_none()
            || library.is_some() && arguments == 0 && function != LibraryRole::Collection
    }
}

impl<'a> Flow<'_, 'a> {
    /// Where it keeps state, hashes, or calls something that cannot be shown to only compute.
    pub fn variation(&mut self) -> Option<Site<'a>> {
        let mut effects = self.effects().into_iter();
        if let Some(write) = effects.find(|it| it.kind == EffectKind::Write) {
            return Some(write.site);
        }
        (0..self.scopes.len()).find_map(|scope| {
            let (callee, summary) = (self.scopes[scope].callee, self.scopes[scope].summary);
            if !callee.function.decorators.is_empty() && self.reader.semantics.definitions_run {
                return Some(callee.frame.site(callee.function.span));
            }
            let at = |id| Value { scope, id };
            // Such a call is made for what it does to something that the function did not make.
            let statements = summary.calls.iter().filter(|it| it.is_statement);
            let acting = statements.map(|it| at(it.node)).find(|&it| {
                (self.object_of(it))
                    .is_none_or(|it| self.node(it).home.is_some() || self.meaning(it).is_some())
            });
            let mut values = (0..summary.nodes.len() as u32).map(|id| at(Id(id)));
            let varying = values.find(|&it| match self.term(it) {
                Term::Op(Operator::BitXor | Operator::Shift) => true,
                Term::Call(arguments) => !self.only_computes(it, arguments.len()),
                _ => false,
            });
            Some(self.site(varying.or(acting)?))
        })
    }

    fn only_computes(&mut self, call: Value, arguments: usize) -> bool {
        let target = self.target(call);
        let meaning = self.meaning(self.operand(call, 0));
        let name = meaning
            .and_then(|it| it.external_name())
            .or(self.called(call));
        let name = name.unwrap_or_default();
        match target {
            Target::Project(_) | Target::Record(_) => true,
            _ if self.reader.reads_the_world(name, arguments) => false,
            Target::Library(_) => true,
            Target::Unknown => {
                let is_known =
                    |position, name| self.reader.vocabulary.word(position, name).is_some();
                let is_outside = meaning.is_some_and(|it| it.external_name().is_some());
                is_outside
                    && (is_known(Position::Library, name)
                        || is_known(Position::Method, self.called(call).unwrap_or_default()))
            }
        }
    }
}
