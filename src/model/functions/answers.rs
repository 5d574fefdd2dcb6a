//! What kind of answer a function gives, going by its signature and its results.

use super::calls::Target;
use super::flow::{Flow, Options, Value};
use super::parts::Origin;
use super::{Callee, Term};
use crate::eval::Reader;
use crate::eval::value::{Form, V};
use crate::lang::ir::{Answer, OWN_CLASS, Operator};

use crate::lang::vocabulary::{CheckRole, LibraryRole, Position, Role};

impl<'a> Reader<'a> {
    pub fn answer_of(&mut self, callee: V<'a>) -> Answer {
        if matches!(callee.form, Form::Class { .. }) {
            return match self.has_method(callee, CheckRole::Predicate) {
                true => Answer::Unknown,
                false => Answer::Object,
            };
        }
        let Some(callee) = Callee::of(self, callee) else {
            return Answer::Unknown;
        };
        let Some(mut declared) = callee.function.return_type() else {
            return match self.semantics.is_statically_typed {
                true => Answer::Nothing,
                false => Flow::new(self, callee).answer(),
            };
        };
        if self.semantics.errors_are_results {
            declared = declared.results().first().copied().unwrap_or(declared);
        }
        let role = |name: &str| self.vocabulary.role(Position::Definition, name);
        declared.answer(|name| role(name) == LibraryRole::Transparent)
    }

    /// Whether every result of a function is an object that it builds on the spot.
    pub fn always_makes_something(&mut self, callee: V<'a>) -> bool {
        Callee::of(self, callee).is_some_and(|it| Flow::new(self, it).builds(false))
    }

    /// The same of every result but null.
    pub fn builds_its_answer(&mut self, callee: V<'a>) -> bool {
        Callee::of(self, callee).is_some_and(|it| Flow::new(self, it).builds(true))
    }
}

impl<'a> Flow<'_, 'a> {
    /// The results as the function's own body writes them: no call is entered, and no variable read.
    pub(super) fn written_results(&mut self) -> Vec<Value> {
        let (mut found, mut open) = (Vec::new(), vec![self.result_of(0)]);
        while let Some(value) = open.pop() {
            let is_wrapper = self.role(value) == LibraryRole::Variant;
            match self.term(value) {
                _ if self.node(value).variable.is_some() => found.push(value),
                Term::Choice(count) => open.extend(&self.operands(value)[..*count]),
                _ if is_wrapper && let Some(inner) = self.step(value) => open.extend(&inner.values),
                _ => found.push(value),
            }
        }
        found
    }

    fn builds(&mut self, may_be_null: bool) -> bool {
        let mut results = self.written_results();
        results.retain(|&it| !may_be_null || *self.term(it) != Term::Null);
        let is_made = |it| {
            self.node(it).variable.is_none()
                && (matches!(self.term(it), Term::Record(_) | Term::List)
                    || self.class_made(it).is_some())
        };
        !results.is_empty() && results.into_iter().all(is_made)
    }

    /// Whether it stands for a constructor of its own class, as `Stay::new` does.
    pub fn only_builds(&self) -> bool {
        let Callee {
            function, class, ..
        } = self.callee();
        let mut returned = function.return_type().into_iter().flat_map(|it| it.names());
        let is_own = |name: &str| name == OWN_CLASS || class.and_then(|it| it.name()) == Some(name);
        self.reader.takes_class(function) || returned.any(is_own)
    }

    /// The class of which a call makes an object. `cls(...)` makes the function's own.
    fn class_made(&mut self, call: Value) -> Option<V<'a>> {
        let Term::Call(_) = self.term(call) else {
            return None;
        };
        let (callee, own) = (self.operand(call, 0), self.callee());
        match self.term(callee) {
            Term::Parameter(0) if callee.scope == 0 && self.reader.takes_class(own.function) => {
                own.class
            }
            _ => self
                .meaning(callee)
                .filter(|it| matches!(it.form, Form::Class { .. })),
        }
    }

    /// Whether every result is a new object of this class.
    pub fn makes_only(&mut self, class: V<'a>) -> bool {
        self.written_results()
            .into_iter()
            .all(|it| match self.class_made(it) {
                Some(made) => made.identity() == class.identity(),
                None => self
                    .called(it)
                    .is_some_and(|name| Some(name) == class.name()),
            })
    }

    /// Whether it gives, say, text on one path and a list or a `Date` on another.
    pub fn gives_several_kinds(&mut self, asked: Option<&str>) -> bool {
        let (language, results) = (self.reader.file.language, self.result().values);
        // `int(text)`, or else `text`.
        if results
            .iter()
            .any(|&it| asked.is_some() && self.called(it) == asked)
            && results
                .iter()
                .any(|&it| matches!(self.origin(&Options::of([it])), Origin::Given { .. }))
        {
            return true;
        }
        let mut kinds = results.into_iter().filter_map(|it| match self.term(it) {
            Term::Text(_) => Some("String"),
            Term::Number(_) => Some("Number"),
            Term::List => Some("Array"),
            Term::Record(_) => Some("Object"),
            _ => self
                .role(it)
                .and(self.called(it))
                .filter(|it| language.spells_a_type(it)),
        });
        kinds
            .next()
            .is_some_and(|first| kinds.any(|other| other != first))
    }

    /// Whether a success adds nothing to what it was given, as in `Ok(Self(value))`.
    pub fn only_wraps_its_input(&mut self) -> bool {
        let results = self.written_results();
        !results.is_empty() && results.into_iter().all(|it| self.is_wrapped_input(it))
    }

    fn is_wrapped_input(&mut self, value: Value) -> bool {
        let inner = match self.term(value) {
            Term::Parameter(_) => return true,
            Term::Passed | Term::Carried => vec![self.operand(value, 0)],
            Term::Record(keys) => self.operands(value)[..keys.len()].to_vec(),
            Term::Call(_) => {
                let converts = matches!(
                    self.role(value),
                    Some(Role::Library(LibraryRole::Convert | LibraryRole::Into))
                );
                let is_made =
                    self.class_made(value).is_some() || self.called(value) == Some(OWN_CLASS);
                Vec::from_iter(
                    (converts || is_made)
                        .then(|| self.given_to(value))
                        .into_iter()
                        .flatten(),
                )
            }
            _ => return false,
        };
        matches!(inner[..], [only] if self.is_wrapped_input(only))
    }

    fn answer(&mut self) -> Answer {
        use Operator::{Add, Divide, Format, Multiply, Subtract};
        let results = self.written_results();
        let kind = |value: Value| match self.term(value) {
            Term::Null if self.node(value).variable.is_none() => Answer::Nothing,
            _ if self.node(value).variable.is_some() => Answer::Unknown,
            Term::Text(_) | Term::Number(_) => Answer::Plain,
            Term::Op(Format | Add | Subtract | Multiply | Divide) => Answer::Plain,
            Term::List | Term::Record(_) | Term::Lambda | Term::Each { .. } => Answer::Object,
            Term::Call(_) if let Some(class) = self.class_made(value) => {
                self.reader.answer_of(class)
            }
            Term::Call(_) => match self.target(value) {
                Target::Library(word)
                    if matches!(
                        word.role,
                        Role::Library(
                            LibraryRole::Each
                                | LibraryRole::Object
                                | LibraryRole::Collection
                                | LibraryRole::Promise
                        )
                    ) =>
                {
                    Answer::Object
                }
                _ => Answer::Unknown,
            },
            _ => Answer::Unknown,
        };
        let kinds: Vec<_> = results.into_iter().map(kind).collect();
        let mut ranked = [Answer::Unknown, Answer::Object, Answer::Plain].into_iter();
        ranked
            .find(|it| kinds.contains(it))
            .unwrap_or(Answer::Nothing)
    }
}
