//! The advisories: notes on tests that are no mirror and still leave something unwatched.

mod absence;
mod ambient;
mod coincident;
mod conditional;
mod dead;
mod duplicate;
mod outputs;
mod pins;
mod weak;

use std::cell::OnceCell;

use rustc_hash::FxHashMap;
use strum::IntoEnumIterator;

use crate::base::ids::{Advisory, Ground};
use crate::base::naming::quoted;
use crate::eval::value::{Form, Site, V};
use crate::eval::{Check, Reader};
use crate::lang::ir::Receiver;
use crate::lang::vocabulary::{ClassRole, Position, Relation, Role, Word};
use crate::model::checks::{Assertion, Checks, Run};
use crate::rules::flags::raise::Judged;
use crate::rules::flags::{Decision, Judgement};
use crate::rules::verdict::Note;
use crate::runners::Traced;

/// Each is held against the others and against the code. With more, nothing is said.
const MOST_ASSERTIONS: usize = 64;

/// Advises on the tests of one file, and keeps what they share.
pub struct Adviser<'r, 'a> {
    tests: &'r [Traced<'a>],
    checks: &'r [Checks<'a>],
    originals: OnceCell<FxHashMap<usize, usize>>,
    spies: absence::Spies,
    ambient: ambient::Readers,
}

/// One run of a test with its judged checks.
#[derive(Clone, Copy)]
struct Row<'j, 'a> {
    run: &'j Run<'a>,
    judged: &'j [(&'j Check<'a>, Decision<'a>)],
}

/// What an advisory has to say.
struct Advice<'a> {
    site: Site<'a>,
    message: String,
    related: Option<Site<'a>>,
}

impl<'r, 'a> Adviser<'r, 'a> {
    pub fn new(tests: &'r [Traced<'a>], checks: &'r [Checks<'a>]) -> Self {
        Adviser {
            tests,
            checks,
            originals: OnceCell::new(),
            spies: absence::Spies::default(),
            ambient: ambient::Readers::default(),
        }
    }

    /// At most one note an advisory, in the order of `Advisory`.
    pub fn notes(
        &mut self,
        reader: &mut Reader<'a>,
        index: usize,
        judged: &Judged<'_, 'a>,
    ) -> Vec<Note> {
        let (tests, checks) = (self.tests, &self.checks[index]);
        let (test, rows) = (checks.test, rows(checks, judged));
        let ignored = &reader.project.layout.options.ignored_advisories;
        reader.begin_reading();
        let note = |id| {
            let advice = match id {
                // Code that is there for the compiler need not run.
                Advisory::DeadCheck if judged.silent_check == Some(Ground::TypeLevel) => None,
                Advisory::DeadCheck => dead::advise(checks, &rows),
                Advisory::ConditionalCheck | Advisory::AbsenceOnly | Advisory::WeakCheck
                    if judged.silent_check.is_some() =>
                {
                    None
                }
                Advisory::ConditionalCheck => conditional::advise(reader, test.site, &rows),
                Advisory::AbsenceOnly => self.spies.advise(reader, self.checks, checks, &rows),
                Advisory::AmbientState => self.ambient.advise(reader, test, &rows),
                Advisory::CoincidentData => coincident::advise(reader, &rows),
                Advisory::WeakCheck => weak::advise(reader, checks, &rows),
                // `observed` gives it, with the bug that it stands for.
                Advisory::UncheckedClaim => None,
                Advisory::DuplicateTest => {
                    let originals = self
                        .originals
                        .get_or_init(|| duplicate::originals(tests, self.checks));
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
    /// The assertions of each check, with what it is worth.
    fn checks(self) -> impl Iterator<Item = (&'j [Assertion<'a>], Judgement<'a>)> {
        self.run.checks().zip(self.judged.iter().map(|it| *it.1))
    }

    /// The assertions of its independent checks.
    fn independent(self) -> impl Iterator<Item = &'j Assertion<'a>> {
        let checks = self.checks().filter(|it| it.1.weakness.is_none());
        checks.flat_map(|it| it.0)
    }

    /// Whether a check only prepares for a later one: a helper sees its command end well, or an
    /// outside client is handed the app.
    fn sets_scene(self, test: Site<'a>, assertion: &Assertion<'a>) -> bool {
        let check = assertion.check;
        let prepares = match test.contains(check.site) {
            true => check.unfollowed && !check.spelling.is_statement,
            false => outputs::is_clean_exit(assertion) || assertion.relation == Relation::Other,
        };
        let is_later = |it: &Assertion| it.check.anchor.span.start > check.anchor.span.end;
        prepares && self.independent().take(MOST_ASSERTIONS).any(is_later)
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
            related: Some(check.site).filter(|site| !site.is(check.anchor)),
            ..Advice::at(check.anchor, message)
        }
    }
}

fn rows<'j, 'a>(checks: &'j Checks<'a>, judged: &'j Judged<'j, 'a>) -> Vec<Row<'j, 'a>> {
    let mut rest = &judged.checks[..];
    let row = |run: &'j Run<'a>| {
        let judged = rest.split_off(..run.trace.checks.len())?;
        Some(Row { run, judged })
    };
    checks.runs.iter().filter_map(row).collect()
}

fn word(reader: &Reader, name: &str) -> Option<&'static Word> {
    reader.vocabulary.word(Position::Advisory, name)
}

fn role(reader: &Reader, name: &str) -> Option<Role> {
    word(reader, name).map(|word| word.role)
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
                        == ClassRole::Constructor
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
