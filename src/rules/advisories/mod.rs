//! The advisories: notes on tests that are no mirror and still leave something unwatched.

mod absence;
mod ambient;
mod coincident;
mod conditional;
mod dead;
mod duplicate;
mod pins;
mod tolerance;
mod unawaited;
mod weak;

use std::cell::OnceCell;

use rustc_hash::FxHashMap;
use strum::IntoEnumIterator;

use crate::base::ids::Advisory;
use crate::eval::value::{Form, Site, V};
use crate::eval::{Check, Reader, Trace};
use crate::lang::ir::{Function, Operator, Receiver};
use crate::lang::vocabulary::{Position, Role, Word};
use crate::rules::flags::raise::Judged;
use crate::rules::flags::{Judgement, Validators};
use crate::rules::verdict::Note;
use crate::runners::{Definition, Test, Traced};

/// Advises on the tests of one file, and keeps what they share.
pub struct Adviser<'r, 'a> {
    tests: &'r [Traced<'a>],
    validators: &'r Validators<'a>,
    originals: OnceCell<FxHashMap<usize, usize>>,
    spies: absence::Spies,
    ambient: ambient::Readers,
    awaiting: unawaited::Awaiting,
}

/// One run of a test with its judged checks.
#[derive(Clone, Copy)]
struct Row<'j, 'a> {
    trace: &'j Trace<'a>,
    checks: &'j [(&'j Check<'a>, Judgement<'a>)],
}

/// What an advisory has to say.
struct Advice<'a> {
    site: Site<'a>,
    message: String,
    related: Option<Site<'a>>,
}

impl<'r, 'a> Adviser<'r, 'a> {
    pub fn new(tests: &'r [Traced<'a>], validators: &'r Validators<'a>) -> Self {
        Adviser {
            tests,
            validators,
            originals: OnceCell::new(),
            spies: absence::Spies::default(),
            ambient: ambient::Readers::default(),
            awaiting: unawaited::Awaiting::default(),
        }
    }

    /// At most one note an advisory, in the order of `Advisory`.
    pub fn notes(
        &mut self,
        reader: &mut Reader<'a>,
        index: usize,
        judged: &Judged<'_, 'a>,
    ) -> Vec<Note> {
        let (tests, rows) = (self.tests, rows(judged));
        let test = &tests[index].test;
        let ignored = &reader.project.layout.options.ignored_advisories;
        reader.begin_reading();
        let note = |id| {
            let advice = match id {
                Advisory::DeadCheck => dead::advise(reader, test, judged)
                    .or_else(|| self.awaiting.advise(reader, test, judged)),
                Advisory::ConditionalCheck | Advisory::AbsenceOnly | Advisory::WeakCheck
                    if judged.silent_check.is_some() =>
                {
                    None
                }
                Advisory::ConditionalCheck => {
                    conditional::advise(reader, self.validators, test, &rows)
                }
                Advisory::AbsenceOnly => self.spies.advise(reader, tests, test.site, &rows),
                Advisory::AmbientState => self.ambient.advise(reader, test, &rows),
                Advisory::CoincidentData => coincident::advise(reader, &rows),
                Advisory::WeakCheck => weak::advise(reader, test, &rows),
                Advisory::DuplicateTest => {
                    let originals = self.originals.get_or_init(|| duplicate::originals(tests));
                    Some(duplicate::advice(
                        test,
                        &tests[*originals.get(&index)?].test,
                    ))
                }
            }?;
            Some(Note {
                id,
                place: advice.site.place()?,
                message: advice.message,
                related: advice.related.and_then(Site::place),
            })
        };
        Advisory::iter()
            .filter(|id| !ignored.contains(id))
            .filter_map(note)
            .collect()
    }
}

impl<'j, 'a> Row<'j, 'a> {
    fn independent(self) -> impl Iterator<Item = &'j Check<'a>> {
        self.checks
            .iter()
            .filter(|(_, judgement)| judgement.weakness.is_none())
            .map(|(check, _)| *check)
    }
}

impl<'a> Advice<'a> {
    fn at(site: Site<'a>, message: impl Into<String>) -> Self {
        Advice {
            site,
            message: message.into(),
            related: None,
        }
    }

    /// Also points to the check itself, when it stands in a helper.
    fn on(check: &Check<'a>, message: impl Into<String>) -> Self {
        Advice {
            related: Some(check.site).filter(|site| !is_same_site(*site, check.anchor)),
            ..Advice::at(check.anchor, message)
        }
    }
}

fn rows<'j, 'a>(judged: &'j Judged<'j, 'a>) -> Vec<Row<'j, 'a>> {
    let mut rest = &judged.checks[..];
    let row = |trace: &'j Trace<'a>| {
        let checks = rest.split_off(..trace.checks.len())?;
        Some(Row { trace, checks })
    };
    judged.traces.iter().filter_map(row).collect()
}

fn word(reader: &Reader, name: &str) -> Option<&'static Word> {
    reader.vocabulary.word(Position::Advisory, name)
}

fn role(reader: &Reader, name: &str) -> Option<Role> {
    word(reader, name).map(|word| word.role)
}

fn is_same_site(one: Site, other: Site) -> bool {
    one.span == other.span && one.contains(other)
}

/// The function of a test, if it is written where the test is.
fn function_of<'a>(test: &Test<'a>) -> Option<&'a Function> {
    let (function, frame) = match test.definitions.first()? {
        Definition::Function {
            function, frame, ..
        } => (*function, *frame),
        Definition::Registered(registered) => match registered.function.form {
            Form::Closure {
                function, frame, ..
            } => (function, frame),
            _ => return None,
        },
    };
    let start = frame.site(crate::base::source::Span {
        end: function.span.start,
        ..function.span
    });
    test.site.contains(start).then_some(function)
}

/// Of a function, of a constructor, or else the fields that a class declares.
fn parameter_names<'a>(reader: &mut Reader<'a>, callee: V<'a>) -> Vec<Option<&'a str>> {
    let (function, is_bound) = match reader.function_of(callee).unwrap_or(callee).form {
        Form::Closure {
            function, receiver, ..
        } => (function, receiver.is_some()),
        Form::Class { class, .. } => {
            let constructor =
                (class.body.binds().filter_map(|bind| bind.function())).find(|each| {
                    reader.vocabulary.role(Position::Definition, &each.name)
                        == Some(Role::Constructor)
                });
            let Some(constructor) = constructor else {
                let fields = class.body.binds().filter(|bind| bind.annotation.is_some());
                return fields.map(|bind| bind.target.last_name()).collect();
            };
            (constructor, true)
        }
        _ => return Vec::new(),
    };
    let own = usize::from(is_bound && function.receiver == Receiver::FirstParameter);
    (function.parameters.iter().skip(own))
        .map(|parameter| parameter.name())
        .collect()
}

/// A claim without its negations, and whether it must then hold.
fn affirmed(claim: V) -> (V, bool) {
    match claim.form {
        Form::Op(Operator::Not, [inner]) => {
            let (inner, holds) = affirmed(inner);
            (inner, !holds)
        }
        _ => (claim, true),
    }
}

/// A name in backticks, if it is safe to show.
fn quoted(name: Option<&str>, otherwise: &str) -> String {
    let is_plain = |each: char| each.is_alphanumeric() || matches!(each, '_' | '.' | ':');
    name.filter(|name| (1..=60).contains(&name.len()) && name.chars().all(is_plain))
        .map_or(otherwise.to_owned(), |name| format!("`{name}`"))
}
