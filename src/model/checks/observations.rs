//! Which part of which call an assertion looks at.
//!
//! `len(search("tea").hits) == 2` observes the result of `search`, along `.hits` and its length.
//! Everything that can make an assertion fail is listed. Where a step is not understood, the
//! whole of what lies behind it is observed.

use super::Assertion;
use super::claims::recording_spy;
use crate::eval::Reader;
use crate::eval::value::{Argument, Form, V};
use crate::lang::ir::Operator;
use crate::lang::vocabulary::{CheckRole, ClassRole, LibraryRole, Position, Relation, Role};

#[derive(Clone)]
pub struct Observation<'a> {
    pub source: Source<'a>,
    /// From the source inwards. An empty one is the whole.
    pub path: Vec<Step<'a>>,
    /// The relation is asked of this very part, and not of something worked out from it.
    pub is_direct: bool,
    /// It reaches the assertion only through a call that may run project code.
    pub is_handed_on: bool,
}

#[derive(Clone, Copy)]
pub enum Source<'a> {
    /// What this call gives.
    Result(V<'a>),
    /// The error of this call. It is unknown for `error` in `with raises(..) as error`.
    Failure(V<'a>),
    /// This object, after code that is not entered was handed it.
    State(V<'a>),
    /// The calls of this double: their number as its length, or else an argument.
    Double(V<'a>),
    /// What could not be followed may see anything.
    Unknown,
}

#[derive(Clone, Copy)]
pub enum Step<'a> {
    /// A member, a key that is text, or a named argument.
    Field(&'a str),
    /// An item, or an argument, by its place.
    Index(i64),
    /// Each item, or one whose place is not known.
    Item,
    Length,
    /// Whether this stretch of text, item or key is in it.
    Holds(V<'a>),
}

/// How a value is looked at: the steps that are taken from it, the last first.
#[derive(Clone, Default)]
struct View<'a> {
    steps: Vec<Step<'a>>,
    is_derived: bool,
    is_handed_on: bool,
}

impl<'a> View<'a> {
    fn behind(&self, step: Step<'a>) -> Self {
        let mut view = self.clone();
        view.steps.push(step);
        view
    }

    fn whole(&self) -> Self {
        View {
            steps: Vec::new(),
            is_derived: true,
            ..*self
        }
    }
}

struct Observer<'o, 'a> {
    reader: &'o Reader<'a>,
    wants_handed_on: bool,
    found: Vec<Observation<'a>>,
}

impl<'a> Assertion<'a> {
    /// Those of its subject come first.
    pub fn observations(&self, reader: &Reader<'a>) -> Vec<Observation<'a>> {
        self.observe(reader, true)
    }

    /// The same, without those that are handed on.
    pub fn own_observations(&self, reader: &Reader<'a>) -> Vec<Observation<'a>> {
        self.observe(reader, false)
    }

    fn observe(&self, reader: &Reader<'a>, wants_handed_on: bool) -> Vec<Observation<'a>> {
        let found = Vec::new();
        let mut observer = Observer {
            reader,
            wants_handed_on,
            found,
        };
        self.leaves().iter().for_each(|it| observer.assertion(it));
        // `if a: if b: fail()` is about both.
        for guard in self
            .check
            .guards
            .iter()
            .filter(|_| self.check.fails_if_reached)
        {
            observer.value(guard.condition, View::default().whole());
        }
        observer.found
    }
}

impl<'a> Observer<'_, 'a> {
    fn assertion(&mut self, assertion: &Assertion<'a>) {
        let (subject, view) = (assertion.subject, View::default());
        let expected = assertion.value().map(|it| (it, it.peeled().form));
        match (assertion.relation, expected) {
            (Relation::Pass, _) => {}
            (Relation::Called, Some((_, Form::List(arguments @ [_, ..])))) => {
                let has_names = assertion
                    .check
                    .spelling
                    .arguments
                    .iter()
                    .any(|it| it.name.is_some());
                let steps = (0..)
                    .zip(arguments)
                    .flat_map(|(at, argument)| match argument.form {
                        Form::Pattern(..) => Vec::new(),
                        _ if self.reader.external_role(argument) == CheckRole::Pattern => {
                            Vec::new()
                        }
                        Form::Record { .. } if has_names && at + 1 == arguments.len() as i64 => {
                            fields(argument).collect()
                        }
                        _ => vec![Step::Index(at)],
                    });
                for step in steps.chain([Step::Length]).collect::<Vec<_>>() {
                    self.add(Source::Double(subject), &view.behind(step));
                }
            }
            (Relation::Called | Relation::CallCount, _) => {
                self.add(Source::Double(subject), &view.behind(Step::Length))
            }
            (Relation::Fails | Relation::Err, _)
                if matches!(subject.peeled().form, Form::Call { .. }) =>
            {
                self.failure(subject.peeled(), &view)
            }
            (Relation::Contains | Relation::HasMember, Some((item, _))) => {
                self.value(subject, view.behind(Step::Holds(item)))
            }
            (Relation::Equal, Some((record, Form::Record { entries, .. })))
                if assertion.is_partial && fields(record).count() == entries.len() =>
            {
                fields(record).for_each(|field| self.value(subject, view.behind(field)))
            }
            (Relation::Unfollowed, _) => self.add(Source::Unknown, &view.whole()),
            // The operands of a check that is not modelled are not known.
            (_, None) if matches!(subject.form, Form::Claim(_, [])) => {
                self.add(Source::Unknown, &view.whole())
            }
            _ => self.value(subject, view.clone()),
        }
        for expected in assertion.expected {
            self.value(expected, view.whole());
        }
    }

    fn value(&mut self, value: V<'a>, view: View<'a>) {
        match value.form {
            Form::Mock(_) => {
                let mut doubles = value.with_parents();
                let record = doubles.find_map(|it| recording_spy(self.reader, it));
                self.add(
                    Source::Double(record.map_or(value, |it| it.0)),
                    &view.whole(),
                );
            }
            Form::Changed(inner) => {
                self.add(Source::State(inner.peeled()), &view);
                self.value(inner, view);
            }
            Form::Member { owner, name } => self.value(owner, view.behind(Step::Field(name))),
            Form::Index { owner, key } => {
                self.value(owner, view.behind(step_to(key)));
                self.value(key, view.whole());
            }
            Form::Item(owner) => self.value(owner, view.behind(Step::Item)),
            Form::Op(Operator::Length, [owner]) => self.value(owner, view.behind(Step::Length)),
            Form::ReadBack(inner)
            | Form::Op(Operator::Unwrap | Operator::Cast | Operator::Lend, &[inner]) => {
                self.value(inner, view)
            }
            // `[it.name for it in found]` sees how many there are, and their names.
            Form::Op(Operator::Combine | Operator::Lazy, &[over, made])
                if made.any(
                    &mut |it| matches!(it.form, Form::Item(own) if std::ptr::eq(own, over)),
                ) =>
            {
                self.value(made, view.whole());
                self.value(over, view.whole().behind(Step::Length));
            }
            Form::Failure(call) => self.failure(call, &view),
            Form::Call {
                callee,
                arguments,
                role: Some(role),
                ..
            } => self.library_call(role, callee, arguments, view),
            Form::Call { .. } => {
                self.add(Source::Result(value), &view);
                self.inputs(value, &view);
            }
            Form::Unknown | Form::Unfollowed if !value.is_own() => {
                self.add(Source::Unknown, &view.whole())
            }
            Form::Closure {
                receiver: Some(receiver),
                ..
            } => self.value(receiver, view.whole()),
            form => form.for_each_part(|part| self.value(part, view.whole())),
        }
    }

    fn failure(&mut self, call: V<'a>, view: &View<'a>) {
        self.add(Source::Failure(call), view);
        self.inputs(call, view);
    }

    /// What a call gives may depend on all that it is given.
    fn inputs(&mut self, call: V<'a>, view: &View<'a>) {
        let view = View {
            is_handed_on: true,
            ..view.whole()
        };
        if let Form::Call {
            callee, arguments, ..
        } = call.form
            && self.wants_handed_on
        {
            self.value(callee.receiver().unwrap_or(callee), view.clone());
            (arguments.iter()).for_each(|it| self.value(it.value, view.clone()));
        }
    }

    fn library_call(
        &mut self,
        role: Role,
        callee: V<'a>,
        arguments: &[Argument<'a>],
        view: View<'a>,
    ) {
        let given = arguments.iter().map(|it| it.value);
        let operands: Vec<_> = callee.receiver().into_iter().chain(given).collect();
        let name = callee.name().unwrap_or_default();
        let is_getter = || self.reader.vocabulary.role(Position::Change, name) == ClassRole::Getter;
        match (role, &operands[..], view.steps.last()) {
            // A copy has the same fields. As text it has another length, and other items.
            (
                Role::Library(LibraryRole::Convert | LibraryRole::Transparent),
                [only],
                None | Some(Step::Field(_)),
            ) => self.value(only, view),
            (Role::Library(LibraryRole::Search), [owner, key], _)
                if key.is_scalar() && is_getter() =>
            {
                self.value(owner, view.behind(step_to(key)))
            }
            _ => operands.iter().for_each(|it| self.value(it, view.whole())),
        }
    }

    fn add(&mut self, source: Source<'a>, view: &View<'a>) {
        self.found.push(Observation {
            source,
            path: view.steps.iter().rev().copied().collect(),
            is_direct: !view.is_derived,
            is_handed_on: view.is_handed_on,
        });
    }
}

fn step_to(key: V) -> Step {
    match key.peeled().form {
        Form::Text(name) => Step::Field(name),
        Form::Number(place) => Step::Index(place as i64),
        _ => Step::Item,
    }
}

fn fields<'a>(record: V<'a>) -> impl Iterator<Item = Step<'a>> {
    let entries = match record.peeled().form {
        Form::Record { entries, .. } => entries,
        _ => &[],
    };
    entries
        .iter()
        .filter_map(|it| Some(Step::Field(it.0?.text()?)))
}
