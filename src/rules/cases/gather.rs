//! Goes through the calls that the tests of one file make, and notes what each means for the cases.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::callers::TestCalls;
use super::callers::calls::{Backing, Tolerance};
use super::callers::inputs::Inputs;
use super::exits::Wanted;
use super::expectation::{Expectation, Expectations};
use super::function::Study;
use super::model::{Case, Doubt, Meeting, Subject, Witness};
use super::schema::{self, Schema};
use crate::base::ids::Status;
use crate::eval::follow::Invoked;
use crate::eval::value::{Argument, Form, V, address};
use crate::eval::{Reader, Trace};
use crate::lang::layout::Side;
use crate::lang::vocabulary::Position;
use crate::lang::vocabulary::terms::{Term, term};
use crate::model::graph::entries::{Entries, function_called, links_called};
use crate::model::graph::{Id, Link};
use crate::rules::functions::Detail;
use crate::rules::review::Review;
use crate::rules::verdict::Audit;

#[derive(Default, Serialize, Deserialize)]
pub struct Part {
    pub subjects: Vec<Subject>,
    pub entries: Entries,
    pub calls: TestCalls,
}

struct Gatherer<'m, 'a> {
    reader: &'m mut Reader<'a>,
    /// By the address of the function.
    studies: FxHashMap<usize, Study<'a>>,
    /// By the identity of the definition.
    schemas: FxHashMap<usize, Option<Schema<'a>>>,
    subjects: FxHashMap<Id, Subject>,
    calls: TestCalls,
    /// The file replaces no code with doubles, so what a function names is what runs.
    trusts_helpers: bool,
}

/// One call, with what the test that makes it expects.
struct Use<'u, 'a> {
    test: &'u Witness,
    /// Of the test in its file.
    number: usize,
    trace: &'u Trace<'a>,
    checks: &'u Expectations<'u, 'a>,
    place: usize,
}

pub fn gather<'a>(
    review: &Review<'a>,
    audit: &Audit,
    reader: &mut Reader<'a>,
    detail: Detail,
) -> Part {
    let entries = detail.entries(review, audit, reader);
    (reader.project).keep(detail.question(), reader.file, (audit, &entries));
    let file = reader.file;
    let replaces = |word: &str| term(file.language, Position::Double, word) == Some(Term::Replace);
    let mut gatherer = Gatherer {
        trusts_helpers: !file.may_name(replaces),
        reader,
        studies: FxHashMap::default(),
        schemas: FxHashMap::default(),
        subjects: FxHashMap::default(),
        calls: TestCalls::default(),
    };
    for (number, (checks, verdict)) in review.checks.iter().zip(&audit.tests).enumerate() {
        let test = &Witness::from(verdict);
        for run in checks
            .runs
            .iter()
            .filter(|_| verdict.status != Status::Skipped)
        {
            let (trace, checks) = (run.trace, &Expectations::of(run, verdict.language));
            for place in 0..trace.calls.len() {
                gatherer.call(&Use {
                    test,
                    number,
                    trace,
                    checks,
                    place,
                });
            }
        }
    }
    let Gatherer {
        subjects, calls, ..
    } = gatherer;
    Part {
        subjects: Vec::from_iter(subjects.into_values().filter(|it| !it.cases.is_empty())),
        entries: entries.0,
        calls,
    }
}

impl Use<'_, '_> {
    fn note(&self, cases: &mut [Case], meetings: Vec<Meeting>) {
        for (case, meeting) in cases.iter_mut().zip(meetings) {
            case.note(meeting, self.test);
            if self.trace.incomplete {
                case.suspect(Doubt::Unreadable);
            }
        }
    }
}

impl<'a> Gatherer<'_, 'a> {
    fn call(&mut self, usage: &Use<'_, 'a>) {
        let Form::Call {
            callee, arguments, ..
        } = usage.trace.calls[usage.place].call.form
        else {
            return;
        };
        self.reader.begin_reading();
        let is_validation = self.validation(usage, callee, arguments);
        let closure = function_called(self.reader, callee, arguments);
        let links = links_called(self.reader, callee, closure);
        if links.is_empty() || is_validation && closure.is_none() {
            return;
        }
        let expectation = usage.checks.expectation(usage.place);
        if !usage.test.is_mirror {
            self.keep(usage, links, (callee, arguments), &expectation);
        }
        if let Some(closure) = closure.filter(|it| self.reader.side_of(it) == Side::Implementation)
            && let Form::Closure {
                function,
                frame,
                receiver,
                class,
            } = closure.form
        {
            let builds = matches!(callee.form, Form::Class { .. });
            self.function(
                usage,
                callee,
                Invoked {
                    function,
                    frame,
                    class,
                    receiver,
                    builds,
                    arguments,
                },
                expectation,
            );
        }
    }

    /// Keeps a call, so that it can be followed into the functions that it leads to.
    fn keep(
        &mut self,
        usage: &Use<'_, 'a>,
        links: Vec<Link>,
        (callee, arguments): (V<'a>, &[Argument<'a>]),
        expectation: &Expectation<'a>,
    ) {
        let is_blind = |link| self.calls.get(link).is_some_and(|it| it.is_blind());
        let inputs = match usage.trace.incomplete || links.iter().all(is_blind) {
            true => Inputs::UNKNOWN,
            false => {
                let arguments = arguments
                    .iter()
                    .map(|it| (*it, self.reader.datum(it.value)));
                Inputs::of(arguments, callee.receiver().is_some())
            }
        };
        let wanted = Wanted::of(self.reader, expectation);
        let tolerance = |is_returned| match expectation.may_miss_failure(is_returned) {
            _ if expectation.may_expect_failure() && !usage.trace.incomplete => {
                Tolerance(vec![wanted.clone()])
            }
            false if !usage.trace.incomplete => Tolerance::default(),
            _ => Tolerance::any(),
        };

        let backing = Backing {
            witness: self
                .trusts_helpers
                .then_some((usage.number, expectation.is_checked)),
            raised: tolerance(false),
            returned: tolerance(true),
        };
        for link in links {
            (self.calls.entry(link).or_default()).add(inputs.clone(), backing.clone());
        }
    }

    fn function(
        &mut self,
        usage: &Use<'_, 'a>,
        callee: V<'a>,
        call: Invoked<'a>,
        mut expectation: Expectation<'a>,
    ) {
        let site = call.frame.site(call.function.span);
        let key = address(call.function);
        // The expansion of a macro stands in no file.
        if site.module.source.shown.is_empty() {
            return;
        }
        let study = self.studies.entry(key).or_insert_with(|| {
            let answer = self.reader.answer_of(callee);
            let (study, cases) = Study::new(self.reader, call, answer);
            let name = Some(call.function.name.as_str()).filter(|it| !it.is_empty());
            let mut subject = Subject::new(name.or(callee.name()).unwrap_or_default(), site, cases);
            if let Some(class) = call.class.and_then(|class| class.name()) {
                subject.title = site.module.language.qualified(class, &subject.name);
            }
            subject.parameters = study.finite();
            self.subjects.insert(subject.id, subject);
            study
        });
        if let Some(subject) = self
            .subjects
            .get_mut(&Id::at(site))
            .filter(|it| !it.cases.is_empty())
        {
            // Building such a class may give an object of another, whose method then runs.
            let class = call.receiver.and_then(|it| self.reader.class_of(it));
            expectation.is_loose |= class.is_some_and(|it| self.reader.allocates_itself(it));
            let (row, meetings) = study.meet(
                self.reader,
                call,
                &expectation,
                usage.trace.generated,
                self.trusts_helpers,
            );
            usage.note(&mut subject.cases, meetings);
            subject.add_row(row);
        }
    }

    /// Says whether the call validates an input with a schema.
    fn validation(
        &mut self,
        usage: &Use<'_, 'a>,
        callee: V<'a>,
        arguments: &[Argument<'a>],
    ) -> bool {
        let Some((definition, input)) = schema::validation(
            self.reader,
            callee,
            arguments,
            &usage.trace.calls[..usage.place],
        ) else {
            return false;
        };
        let schema = self.schemas.entry(definition.identity());
        let Some(schema) = schema.or_insert_with(|| Schema::of(self.reader, definition)) else {
            return false;
        };
        let language = self.reader.file.language;
        let meetings = schema.meet(&input, &usage.checks.expectation(usage.place), language);
        for (part, meetings) in schema.parts.iter().zip(meetings) {
            let layout = &self.reader.project.layout;
            if layout.side(&part.site.module.source.path) == Side::Implementation
                && !self.reader.is_for_unit_tests(definition)
            {
                let subject = self
                    .subjects
                    .entry(Id::at(part.site))
                    .or_insert_with(|| Subject::new(part.name, part.site, part.cases()));
                usage.note(&mut subject.cases, meetings);
            }
        }
        true
    }
}
