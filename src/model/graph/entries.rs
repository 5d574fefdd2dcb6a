//! Where the tests enter the call graph.
//!
//! A trace holds a test's calls with their receivers and arguments. The code that it ran is read
//! too, for what is no call: a property, or a function that is put somewhere.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::links::{Linker, is_abstract, to_method, to_outside_code, to_value};
use super::test_code::TestCode;
use super::{FileId, Id, Link};
use crate::base::ids::Status;
use crate::eval::Reader;
use crate::eval::value::{Argument, Form, V, address};
use crate::lang::ir::Name;
use crate::lang::layout::Side;
use crate::lang::vocabulary::Position;
use crate::lang::vocabulary::terms::{Term, term};
use crate::runners::Traced;

/// Tests are given by their places in the audit.
#[derive(Default, Serialize, Deserialize)]
pub struct Entries {
    /// Each function with a test that calls it.
    pub calls: Vec<(Id, usize)>,
    /// What those calls lead to. Each is kept for the first honest test and the first mirror.
    called: BTreeMap<(Link, bool), usize>,
    /// The same, for every other way in.
    others: BTreeMap<(Link, bool), usize>,
    /// The roots of the projects whose code the tests use.
    pub projects: BTreeSet<PathBuf>,
}

impl Entries {
    pub fn of<'a>(
        tests: &[Traced<'a>],
        is_mirror: impl Fn(usize) -> bool,
        reader: &mut Reader<'a>,
    ) -> Self {
        let mut entries = Entries::default();
        let runs = |traced: &Traced| traced.status != Status::Skipped;
        let running = || tests.iter().enumerate().filter(|(_, it)| runs(it));
        let (mut traced_code, mut built) = (FxHashSet::default(), FxHashSet::default());
        for (test, traced) in running() {
            let mut found = Targets::default();
            for trace in &traced.traces {
                reader.begin_reading();
                for invocation in &trace.calls {
                    found.call(reader, invocation.call);
                    traced_code.insert(Id::at(invocation.call.site));
                }
            }
            if traced.status == Status::Unparsed || traced.traces.iter().any(|it| it.incomplete) {
                let frame = reader.scope_of(reader.file);
                let mut linker = Linker::new(reader, frame, None);
                linker.unread(traced.test.site.span);
                found.others.extend(linker.finish().others);
            }
            built.extend(found.classes.drain());
            entries.add(found, test, is_mirror(test));
        }
        let called = entries
            .called
            .keys()
            .map(|it| it.0.clone())
            .chain(built.into_iter().map(Link::Uses))
            .collect();
        let code = TestCode::read(reader, tests, traced_code, called);
        for (test, traced) in running() {
            let entered = traced.traces.iter().flat_map(|it| &it.entered);
            let entered: FxHashSet<_> = entered.map(|it| address(*it)).collect();
            let others = entered.iter().filter_map(|it| code.by_function.get(it));
            let others = others.flatten().cloned().collect();
            entries.add(
                Targets {
                    others,
                    ..Targets::default()
                },
                test,
                is_mirror(test),
            );
        }
        // The rest of the file runs for any of its tests.
        if let Some((test, _)) = running().min_by_key(|&(test, _)| is_mirror(test)) {
            let others = code.rest.into_iter().collect();
            entries.add(
                Targets {
                    others,
                    ..Targets::default()
                },
                test,
                is_mirror(test),
            );
        }
        entries.projects = super::projects_read(reader);
        entries
    }

    fn add(&mut self, found: Targets, test: usize, is_mirror: bool) {
        self.calls
            .extend(found.functions.into_iter().map(|it| (it, test)));
        for (links, kept) in [
            (found.called, &mut self.called),
            (found.others, &mut self.others),
        ] {
            for link in links {
                kept.entry((link, is_mirror)).or_insert(test);
            }
        }
    }

    /// Takes in a later file, whose tests come after `tests_before` others.
    pub fn absorb(&mut self, later: Entries, tests_before: usize) {
        self.projects.extend(later.projects);
        self.calls.extend(
            later
                .calls
                .into_iter()
                .map(|(id, test)| (id, test + tests_before)),
        );
        for (links, kept) in [
            (later.called, &mut self.called),
            (later.others, &mut self.others),
        ] {
            for (key, test) in links {
                kept.entry(key).or_insert(test + tests_before);
            }
        }
    }

    /// Each with a test that takes it, and whether it is a call that a trace holds.
    pub fn links(&self) -> impl Iterator<Item = (&Link, usize, bool)> {
        let kept = [(&self.called, true), (&self.others, false)].into_iter();
        kept.flat_map(|(links, is_call)| {
            links
                .iter()
                .map(move |(key, test)| (&key.0, *test, is_call))
        })
    }
}

/// What some calls lead to.
#[derive(Default)]
struct Targets {
    /// The functions that they are known to run.
    functions: FxHashSet<Id>,
    /// Those of which they build objects.
    classes: FxHashSet<Id>,
    called: FxHashSet<Link>,
    others: FxHashSet<Link>,
}

/// The function that a callee runs first: for a class, its constructor.
pub fn function_called<'a>(
    reader: &mut Reader<'a>,
    callee: V<'a>,
    arguments: &[Argument<'a>],
) -> Option<V<'a>> {
    match callee.form {
        Form::Class { .. } if reader.semantics.has_overloads => {
            reader.constructor_for(callee, arguments)
        }
        Form::Class { .. } => reader.constructor_of(callee),
        _ => reader.function_of(callee),
    }
}

/// The links that get the arguments of a call, given the function that it is known to run.
pub fn links_called<'a>(
    reader: &mut Reader<'a>,
    callee: V<'a>,
    function: Option<V<'a>>,
) -> Vec<Link> {
    let mut links: Vec<_> = function
        .and_then(Id::of)
        .map(Link::Uses)
        .into_iter()
        .collect();
    match (callee.form, function) {
        (Form::Class { .. }, None) => links.extend(Id::of(callee).map(Link::Uses)),
        (Form::Member { name, .. }, None) => links.extend(to_method(reader.file.language, name)),
        (_, Some(method)) if is_abstract(method) => {
            links.extend(method.name().map(|it| Link::Method(it.into())))
        }
        // `open()` may be declared to give a `Store`, and give a subclass.
        (Form::Member { owner, name }, _) if matches!(owner.peeled().form, Form::Call { callee, .. } if !matches!(callee.form, Form::Class { .. })) =>
        {
            let class = reader.class_of(owner).and_then(Id::of);
            links.extend(class.map(|it| Link::Override(it, name.into())));
        }
        _ => {}
    }
    links
}

impl Targets {
    fn call<'a>(&mut self, reader: &mut Reader<'a>, call: V<'a>) {
        let Form::Call {
            callee, arguments, ..
        } = call.form
        else {
            return;
        };
        arguments
            .iter()
            .for_each(|it| self.hand_over(reader, it.value));
        let function = function_called(reader, callee, arguments);
        if callee.external_name().is_some() && reader.external_role(callee).is_none() {
            self.others.extend(
                arguments
                    .iter()
                    .filter_map(|it| to_outside_code(reader, it.value)),
            );
        }
        self.functions.extend(function.and_then(Id::of));
        self.called.extend(links_called(reader, callee, function));
        let object = function.and_then(|it| it.receiver());
        match callee.form {
            Form::Class { .. } => {
                self.classes.extend(Id::of(callee));
                self.holds(reader, callee);
            }
            _ if let Some(class) = object.and_then(|it| reader.class_of(it)) => {
                self.holds(reader, class)
            }
            _ if function.is_some() => {}
            Form::Member { owner, name } => match (
                owner.peeled().form,
                term(reader.file.language, Position::Method, name),
            ) {
                // `cases` reads the input of a validation.
                (
                    Form::Class { .. } | Form::Constant { .. },
                    Some(Term::Validate | Term::ValidateText),
                ) => {
                    self.called.extend(Id::of(owner.peeled()).map(Link::Uses));
                }
                // It may be a module that could not be read.
                (Form::Namespace(_) | Form::Unknown | Form::Unfollowed, _) => {
                    self.others
                        .insert(Link::Named(Name::default(), name.into()));
                }
                _ => self.hand_over(reader, owner),
            },
            Form::Namespace(frame) => self
                .others
                .extend([Link::Loads(FileId::of(&frame.module.source.path))]),
            _ => self.hand_over(reader, callee),
        }
    }

    /// An object of this class exists. The class may be the test's own, with bases in the project.
    fn holds<'a>(&mut self, reader: &mut Reader<'a>, class: V<'a>) {
        let lineage = match reader.side_of(class) {
            Side::Implementation => vec![class],
            _ => reader.ancestors(class),
        };
        self.others
            .extend(lineage.into_iter().filter_map(Id::of).map(Link::Lives));
    }

    /// Code that is given a function, class or schema may use it with any input.
    fn hand_over<'a>(&mut self, reader: &mut Reader<'a>, value: V<'a>) {
        match value.form {
            // The arguments of a recorded call were handed over when it was met.
            Form::Call { tick: 1.., .. } => {}
            Form::Instance(class)
            | Form::Record {
                class: Some(class), ..
            } => {
                self.holds(reader, class);
                value
                    .form
                    .for_each_part(|part| self.hand_over(reader, part));
            }
            Form::Member { owner, name } => {
                if reader.function_of(value).is_some() {
                    self.others.insert(Link::Method(name.into()));
                }
                self.hand_over(reader, owner);
            }
            form => {
                self.others.extend(to_value(reader, value, false));
                form.for_each_part(|part| self.hand_over(reader, part));
            }
        }
    }
}
