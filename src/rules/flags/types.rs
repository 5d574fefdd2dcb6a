//! A check of a type is vacuous unless the code under test chooses among types.

use super::presence::is_presence_the_answer;
use super::{Classifier, Judgement, negative};
use crate::base::ids::{Ground, Reason};
use crate::base::naming;
use crate::eval::value::{Form, V};
use crate::lang::vocabulary::{LibraryRole, Position};
use crate::model::functions::{Callee, Flow, Sought};

impl<'a> Classifier<'_, 'a> {
    pub(super) fn type_check(&mut self, subject: V<'a>, types: &[V<'a>]) -> Judgement<'a> {
        // That `errors` is a list says nothing of what is in it.
        let is_list_check = types.iter().all(|class| {
            class.name().is_some_and(|name| {
                self.reader.vocabulary.role(Position::Function, name) == LibraryRole::Collection
            })
        });
        let is_error = negative::is_error(subject) && !is_list_check
            || types
                .iter()
                .any(|class| class.name().is_some_and(naming::is_error));
        let class = types
            .first()
            .filter(|class| !class.is_own() && !class.is_scalar());
        let is_chosen = match class {
            Some(class) => self.chooses_type(subject, class),
            // The project had to load the test's own class and put it there.
            None if types
                .iter()
                .any(|class| matches!(class.form, Form::Class { .. })) =>
            {
                matches!(
                    subject.peeled().form,
                    Form::Member { .. } | Form::Index { .. }
                )
            }
            // chai names a class by its tag.
            None if types.iter().any(|tag| {
                tag.text()
                    .is_some_and(|tag| tag.starts_with(char::is_uppercase))
            }) =>
            {
                true
            }
            None if types
                .iter()
                .any(|it| self.reader.external_role(it) == LibraryRole::Promise) =>
            {
                self.may_give_no_promise(subject)
            }
            None => self.gives_several_kinds(subject, types),
        };
        if is_error
            || is_chosen
            || is_presence_the_answer(subject)
            || (self.may_find_nothing(subject, Sought::One))
                .is_some_and(|ground| class.is_some() || ground == Ground::Presence)
        {
            return Judgement::spared(Ground::ChosenType).negative_if(is_error);
        }
        Judgement::weak(Reason::ExistenceOnly, subject.name(), None)
    }

    /// Whether the code under test may have chosen this class among several.
    fn chooses_type(&mut self, subject: V<'a>, class: V<'a>) -> bool {
        let callee = match subject.peeled().form {
            Form::Class { .. } | Form::Closure { .. } | Form::Namespace(_) => return false,
            Form::Item(collection) if matches!(collection.form, Form::List(_)) => return false,
            Form::Call { callee, .. } => callee,
            _ => {
                return match self.reader.held(subject).form {
                    Form::Instance(made) | Form::Call { callee: made, .. } => {
                        made.identity() != class.identity()
                    }
                    _ => true,
                };
            }
        };
        let Some(found @ Callee { function, .. }) = Callee::of(self.reader, callee) else {
            return match callee.form {
                // A class with its own allocator may give an object of any class.
                Form::Class { .. } => {
                    let ancestors = self.reader.ancestors(callee);
                    ancestors
                        .iter()
                        .all(|each| each.identity() != class.identity())
                        || self.reader.allocates_itself(callee)
                }
                _ => self.reader.external_role(callee) != LibraryRole::Run,
            };
        };
        if Flow::new(self.reader, found).makes_only(class) {
            return false;
        }
        if let Some(declared) = function.return_type() {
            return !declared.names().any(|name| Some(name) == class.name())
                || declared.has_union();
        }
        true
    }

    /// Whether a function may answer at once, so that having to wait is its decision.
    fn may_give_no_promise(&mut self, subject: V<'a>) -> bool {
        Flow::of_call(self.reader, subject).is_none_or(|mut flow| {
            !flow.callee().function.is_async && flow.result().values.len() > 1
        })
    }

    /// Whether a function gives, say, text on one path and a list on another.
    fn gives_several_kinds(&mut self, subject: V<'a>, types: &[V<'a>]) -> bool {
        let Form::Call { callee, .. } = subject.peeled().form else {
            return false;
        };
        let Some(found @ Callee { function, .. }) = Callee::of(self.reader, callee) else {
            return false;
        };
        if let Some(declared) = function.return_type() {
            let outermost = declared.unwrapped(&|name| name == "Promise").head();
            // A declared type that the test contradicts is that of a method which was overridden.
            let is_builtin = |name: &str| {
                self.reader
                    .vocabulary
                    .word(Position::Function, name)
                    .is_some()
            };
            let is_contradicted = is_builtin(outermost)
                && types
                    .iter()
                    .all(|class| matches!(class.form, Form::External(name) if name != outermost))
                && !types.is_empty();
            return is_contradicted || declared.is_one_of_several();
        }
        Flow::new(self.reader, found).gives_several_kinds(types.first().and_then(|it| it.name()))
    }
}
