//! Goes through the calls that the tests of one file make, and notes what each means for the cases.

use rustc_hash::FxHashMap;

use super::expectation::Checks;
use super::function::Study;
use super::model::{Case, Doubt, Meeting, Subject, Witness};
use super::reach::{CONVERSIONS, Mention, Roots};
use super::schema::{self, Schema};
use crate::base::ids::{LanguageId, Status};
use crate::eval::follow::Invoked;
use crate::eval::value::{Argument, Form, Site, V, address};
use crate::eval::{Reader, Trace};
use crate::lang::layout::Side;
use crate::lang::vocabulary::terms::{Term, term};
use crate::lang::vocabulary::{Position, Role};
use crate::rules::review::Review;
use crate::rules::verdict::Audit;

#[derive(Default)]
pub struct Gathered {
    pub audit: Audit,
    pub subjects: Vec<Subject>,
    pub roots: Roots,
}

struct Gatherer<'m, 'a> {
    reader: &'m mut Reader<'a>,
    /// By the address of the function.
    studies: FxHashMap<usize, Study<'a>>,
    /// By the identity of the definition.
    schemas: FxHashMap<usize, Option<Schema<'a>>>,
    subjects: FxHashMap<usize, Subject>,
    roots: Roots,
}

/// One call, with what the test that makes it expects.
struct Use<'u, 'a> {
    test: &'u Witness,
    trace: &'u Trace<'a>,
    checks: &'u Checks<'u, 'a>,
    place: usize,
}

pub fn gather<'a>(review: &Review<'a>, reader: &mut Reader<'a>) -> Gathered {
    let audit = review.verdicts(reader);
    let mut gatherer = Gatherer {
        reader,
        studies: FxHashMap::default(),
        schemas: FxHashMap::default(),
        subjects: FxHashMap::default(),
        roots: Roots::default(),
    };
    for (traced, verdict) in review.tests.iter().zip(&audit.tests) {
        // A waived mirror is not scored, but it runs.
        let is_mirror = verdict.mirror || verdict.status == Status::Allowed;
        let test = &Witness {
            name: verdict.name.clone(),
            place: verdict.place.clone(),
            is_mirror,
        };
        for trace in traced
            .traces
            .iter()
            .filter(|_| traced.status == Status::Scored)
        {
            if trace.incomplete {
                gatherer.roots.mention_all(traced.test.site.text());
            }
            let checks = &Checks::of(trace, verdict.language);
            for place in 0..trace.calls.len() {
                gatherer.call(&Use {
                    test,
                    trace,
                    checks,
                    place,
                });
            }
        }
    }
    let Gatherer {
        subjects, roots, ..
    } = gatherer;
    Gathered {
        audit,
        subjects: subjects.into_values().collect(),
        roots,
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
            callee,
            arguments,
            role,
            ..
        } = usage.trace.calls[usage.place].call.form
        else {
            return;
        };
        self.reader.begin_reading();
        arguments
            .iter()
            .for_each(|argument| self.hand_over(argument.value));
        let is_validation = self.validation(usage, callee, arguments);
        let (closure, is_built) = match callee.form {
            Form::Class { .. } => {
                let lineage = self.reader.ancestors(callee);
                lineage
                    .into_iter()
                    .for_each(|class| self.enter(class, false));
                (self.reader.constructor_of(callee), true)
            }
            _ => (self.reader.function_of(callee), false),
        };
        match closure.map(|closure| (closure, closure.form)) {
            Some((
                closure,
                Form::Closure {
                    function,
                    frame,
                    receiver,
                    class,
                },
            )) => {
                self.roots.enter(frame.site(function.span), false);
                // A method of a base runs on behalf of the object's own class.
                let own_class = receiver.and_then(|object| self.reader.class_of(object));
                own_class
                    .into_iter()
                    .for_each(|class| self.enter(class, false));
                if self.reader.side_of(closure) == Side::Implementation {
                    self.function(
                        usage,
                        callee,
                        Invoked {
                            function,
                            frame,
                            class,
                            receiver,
                            builds: is_built,
                            arguments,
                        },
                    );
                }
            }
            _ if is_built || is_validation => {}
            _ => self.unresolved(callee, role),
        }
    }

    fn function(&mut self, usage: &Use<'_, 'a>, callee: V<'a>, call: Invoked<'a>) {
        let site = call.frame.site(call.function.span);
        let key = address(call.function);
        if site.place().is_none() {
            return;
        }
        let study = self.studies.entry(key).or_insert_with(|| {
            let answer = self.reader.answer_of(callee);
            let (study, cases) = Study::new(self.reader, call, answer);
            let name = Some(call.function.name.as_str()).filter(|it| !it.is_empty());
            let mut subject = subject(key, name.or(callee.name()).unwrap_or_default(), site, cases);
            if let Some(class) = call.class.and_then(|class| class.name()) {
                subject.title =
                    format!("{class}{}{}", self.reader.semantics.separator, subject.name);
            }
            subject.parameters = study.finite();
            self.subjects.insert(key, subject);
            study
        });
        if let Some(subject) = self
            .subjects
            .get_mut(&key)
            .filter(|it| !it.cases.is_empty())
        {
            let mut expectation = usage.checks.expectation(usage.place);
            // Building such a class may give an object of another, whose method then runs.
            let class = call.receiver.and_then(|it| self.reader.class_of(it));
            expectation.is_loose |= class.is_some_and(|it| self.reader.allocates_itself(it));
            let (row, meetings) =
                study.meet(self.reader, call, &expectation, usage.trace.generated);
            usage.note(&mut subject.cases, meetings);
            if !subject.rows.contains(&row) {
                subject.rows.push(row);
            }
        }
    }

    /// Says whether the call validates an input with a schema.
    fn validation(
        &mut self,
        usage: &Use<'_, 'a>,
        callee: V<'a>,
        arguments: &[Argument<'a>],
    ) -> bool {
        let Some((definition, input)) = schema::validation(self.reader, callee, arguments) else {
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
                && (!self.reader.semantics.tests_beside_code
                    || self.reader.side_of(definition) == Side::Implementation)
            {
                let key = part.site.text().as_ptr().addr();
                let subject = self
                    .subjects
                    .entry(key)
                    .or_insert_with(|| subject(key, part.name, part.site, part.cases()));
                usage.note(&mut subject.cases, meetings);
            }
        }
        self.enter(definition, false);
        true
    }

    fn enter(&mut self, value: V<'a>, is_indirect: bool) {
        match value.form {
            Form::Closure {
                function, frame, ..
            } => self.roots.enter(frame.site(function.span), is_indirect),
            Form::Class { class, frame } => self.roots.enter(frame.site(class.span), is_indirect),
            Form::Constant {
                bind,
                frame,
                class: None,
                ..
            } => {
                bind.value
                    .iter()
                    .for_each(|value| self.roots.enter(frame.site(value.span), is_indirect));
            }
            Form::Record {
                class: Some(class), ..
            }
            | Form::Instance(class) => {
                let lineage = self.reader.ancestors(class);
                lineage.into_iter().for_each(|class| {
                    self.enter(
                        class,
                        is_indirect && matches!(value.form, Form::Instance(_)),
                    )
                });
            }
            _ => {}
        }
    }

    /// Code that is given a function, class or schema may use it with any input.
    fn hand_over(&mut self, value: V<'a>) {
        self.enter(value, true);
        match value.form {
            // It has been handed what it was given already.
            Form::Call { tick: 1.., .. } => {}
            Form::Member { owner, name } => {
                if self.reader.function_of(value).is_some() {
                    self.roots.mention(Mention::Method(name));
                }
                self.hand_over(owner);
            }
            form => form.for_each_part(|part| self.hand_over(part)),
        }
    }

    /// A call whose function is not known may be any of that name.
    fn unresolved(&mut self, callee: V<'a>, role: Option<Role>) {
        let language = self.reader.file.language;
        let name = callee.name().unwrap_or_default();
        match callee.form {
            Form::External(path) => {
                self.roots.spawns |= term(language, Position::Function, path) == Some(Term::Spawn);
                if role.is_none() {
                    self.roots.mention(Mention::Anywhere(name));
                }
            }
            Form::Member { owner, .. } => {
                self.roots.mention(Mention::Method(name));
                if role.is_none() && language != LanguageId::Rust {
                    self.roots.mention(Mention::Anywhere(name));
                }
                if term(language, Position::Method, name) == Some(Term::Convert) {
                    CONVERSIONS
                        .into_iter()
                        .for_each(|it| self.roots.mention(Mention::Method(it)));
                }
                self.hand_over(owner);
            }
            _ => self.hand_over(callee),
        }
    }
}

fn subject(key: usize, name: &str, site: Site, cases: Vec<Case>) -> Subject {
    Subject {
        key,
        name: name.to_owned(),
        title: name.to_owned(),
        language: site.module.language,
        file: site.module.source.path.clone(),
        span: site.span,
        place: site.module.source.place(site.span),
        cases,
        parameters: Vec::new(),
        rows: Vec::new(),
        proposals: Vec::new(),
    }
}
