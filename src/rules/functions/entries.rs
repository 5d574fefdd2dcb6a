//! Where the tests enter the call graph.
//!
//! A trace holds a test's calls with their receivers and arguments. The code that it ran is read
//! too, for what is no call: a property, or a function that is put somewhere.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::graph::{FileId, Id, Link};
use super::links::{Linker, is_abstract, to_method, to_value};
use super::test_code::TestCode;
use crate::base::ids::Status;
use crate::eval::Reader;
use crate::eval::value::{Form, V, address};
use crate::lang::ir::Name;
use crate::lang::vocabulary::Position;
use crate::lang::vocabulary::terms::{Term, term};
use crate::rules::verdict::Verdict;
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
}

/// A waived mirror is not scored, but it runs.
pub fn is_mirror(verdict: &Verdict) -> bool {
    verdict.mirror || verdict.status == Status::Allowed
}

impl Entries {
    pub fn of<'a>(tests: &[Traced<'a>], verdicts: &[Verdict], reader: &mut Reader<'a>) -> Self {
        let mut entries = Entries::default();
        let runs = |traced: &Traced| traced.status != Status::Skipped;
        let running = || {
            tests
                .iter()
                .zip(verdicts)
                .enumerate()
                .filter(|(_, it)| runs(it.0))
        };
        let mut traced_code = FxHashSet::default();
        for (test, (traced, verdict)) in running() {
            let mut found = Found::default();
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
            entries.add(found, test, verdict);
        }
        let called = entries.called.keys().map(|it| it.0.clone()).collect();
        let code = TestCode::read(reader, tests, traced_code, called);
        for (test, (traced, verdict)) in running() {
            let entered = traced.traces.iter().flat_map(|it| &it.entered);
            let entered: FxHashSet<_> = entered.map(|it| address(*it)).collect();
            let others = entered.iter().filter_map(|it| code.by_function.get(it));
            let others = others.flatten().cloned().collect();
            entries.add(
                Found {
                    others,
                    ..Found::default()
                },
                test,
                verdict,
            );
        }
        // The rest of the file runs for any of its tests.
        if let Some((test, (_, verdict))) = running().min_by_key(|(_, it)| is_mirror(it.1)) {
            let others = code.rest.into_iter().collect();
            entries.add(
                Found {
                    others,
                    ..Found::default()
                },
                test,
                verdict,
            );
        }
        entries
    }

    fn add(&mut self, found: Found, test: usize, verdict: &Verdict) {
        self.calls
            .extend(found.functions.into_iter().map(|it| (it, test)));
        for (links, kept) in [
            (found.called, &mut self.called),
            (found.others, &mut self.others),
        ] {
            for link in links {
                kept.entry((link, is_mirror(verdict))).or_insert(test);
            }
        }
    }

    /// Takes in a later file, whose tests come after `tests_before` others.
    pub fn absorb(&mut self, later: Entries, tests_before: usize) {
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

    pub fn links(&self) -> impl Iterator<Item = (&Link, usize)> {
        let called = self.called.iter().map(|((link, _), test)| (link, *test));
        called.chain(self.links_besides_calls())
    }

    pub fn links_besides_calls(&self) -> impl Iterator<Item = (&Link, usize)> {
        self.others.iter().map(|((link, _), test)| (link, *test))
    }
}

/// What some calls lead to.
#[derive(Default)]
pub struct Found {
    /// The functions that they are known to run.
    pub functions: FxHashSet<Id>,
    /// Those, and the classes and schemas that they use with inputs that can be read.
    called: FxHashSet<Link>,
    pub others: FxHashSet<Link>,
}

impl Found {
    pub fn call<'a>(&mut self, reader: &mut Reader<'a>, call: V<'a>) {
        let Form::Call {
            callee, arguments, ..
        } = call.form
        else {
            return;
        };
        arguments
            .iter()
            .for_each(|it| self.hand_over(reader, it.value));
        let closure = match callee.form {
            Form::Class { .. } => {
                self.reads(callee);
                reader.constructor_of(callee)
            }
            _ => reader.function_of(callee),
        };
        match (closure, callee.form) {
            (Some(closure), _) => self.resolved(reader, closure),
            (_, Form::Class { .. }) => {}
            (_, Form::Member { owner, name }) => {
                let is_validation = matches!(
                    term(reader.file.language, Position::Method, name),
                    Some(Term::Validate | Term::ValidateText)
                );
                let owner = owner.peeled();
                if is_validation
                    && matches!(
                        owner.form,
                        Form::Class { .. } | Form::Constant { .. } | Form::Record { .. }
                    )
                {
                    self.reads(
                        reader
                            .class_of(owner)
                            .filter(|_| Id::of(owner).is_none())
                            .unwrap_or(owner),
                    );
                    self.called.extend(to_method(reader.file.language, name));
                    return;
                }
                self.others.extend(to_method(reader.file.language, name));
                // It may be a module that could not be read.
                if matches!(
                    owner.form,
                    Form::Namespace(_) | Form::Unknown | Form::Unfollowed
                ) {
                    self.others
                        .insert(Link::Named(Name::default(), name.into()));
                } else {
                    self.hand_over(reader, owner);
                }
            }
            (_, Form::Namespace(frame)) => self
                .others
                .extend([Link::Loads(FileId::of(&frame.module.source.path))]),
            _ => self.hand_over(reader, callee),
        }
    }

    /// A class or schema is used with inputs that can be read.
    fn reads(&mut self, definition: V) {
        self.called.extend(Id::of(definition).map(Link::Uses));
        self.others.extend(Id::of(definition).map(Link::Lives));
    }

    fn resolved<'a>(&mut self, reader: &mut Reader<'a>, closure: V<'a>) {
        let (
            Form::Closure {
                function, receiver, ..
            },
            Some(id),
        ) = (closure.form, Id::of(closure))
        else {
            return;
        };
        self.functions.insert(id);
        self.called.insert(Link::Uses(id));
        if is_abstract(closure) {
            self.others.insert(Link::Method(function.name.clone()));
        }
        let Some(object) = receiver.map(|it| it.peeled()) else {
            return;
        };
        let class = reader.class_of(object);
        self.others.extend(class.and_then(Id::of).map(Link::Lives));
        // A declared type may stand for an heir.
        if matches!(object.form, Form::Call { callee, .. } if !matches!(callee.form, Form::Class { .. }))
        {
            self.others.extend(
                class
                    .and_then(Id::of)
                    .map(|it| Link::Override(it, function.name.clone())),
            );
        }
    }

    /// Code that is given a function, class or schema may use it with any input.
    pub fn hand_over<'a>(&mut self, reader: &mut Reader<'a>, value: V<'a>) {
        match value.form {
            // It has been handed what it was given already.
            Form::Call { tick: 1.., .. } => {}
            Form::Instance(class)
            | Form::Record {
                class: Some(class), ..
            } => {
                let lineage = reader.ancestors(class).into_iter().filter_map(Id::of);
                self.others.extend(lineage.map(Link::Lives));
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
