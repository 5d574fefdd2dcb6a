//! The cases that a function's code implies, and whether the tests meet them.
//!
//! Each test file is traced as for an audit, and each call that it makes is held against the
//! cases of the function or schema that it calls. What the files show is then added up, and
//! the cases that are still open are held against the calls that come through other code.

mod boundaries;
mod callers;
pub mod covering;
mod exits;
mod expectation;
mod finite;
mod function;
mod gather;
pub mod guards;
pub mod model;
mod pairs;
mod schema;

use std::collections::BTreeSet;
use std::collections::hash_map::Entry;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::ids::Disposition;
use crate::base::place::{Warning, WarningKind};
use crate::base::source::Span;
use crate::lang;
use crate::lang::comments;
use crate::model::graph::Graph;
use crate::model::graph::entries::Entries;
use crate::model::graph::locate::with_reader;
use crate::model::graph::reach::Reachability;
use crate::project::Project;
use crate::project::discovery::Scope;
use crate::rules::audit;
use crate::rules::functions::{Detail, Sources, is_mirror};
use crate::rules::verdict::Audit;
use callers::{Callers, Known, TestCalls};
use covering::Strength;
use model::{Doubt, Subject};

/// Subjects whose callers are followed before the modules that were read for them may go.
const BATCH: usize = 200;

/// Tells whether a definition in a file is new or edited.
pub type IsChanged<'c> = &'c (dyn Fn(&Path, Span) -> bool + Sync);

/// What the tests show about the functions and schemas that they use themselves.
pub struct Gathered {
    pub audit: Audit,
    subjects: Vec<Subject>,
    pub test_files: Vec<PathBuf>,
    entries: Entries,
    calls: TestCalls,
}

/// On the way it learns what a survey in this `detail` will ask.
pub fn gather_all(project: &Project, scope: &Scope, detail: Detail) -> Gathered {
    let found = scope.discover(&project.layout.options.current_dir);
    let (mut audit, parts) =
        audit::audit_with(project, "cases", &found.files, |review, audit, reader| {
            gather::gather(review, audit, reader, detail)
        });
    audit.warnings.extend(found.warnings);
    let (mut subjects, mut entries, mut calls) = (
        FxHashMap::default(),
        Entries::default(),
        TestCalls::default(),
    );
    for (part, tests_before) in parts {
        entries.absorb(part.entries, tests_before);
        for (link, mut later) in part.calls {
            let witnesses = later.each.iter_mut().flat_map(|it| &mut it.1.witness);
            witnesses.for_each(|it| it.0 += tests_before);
            calls.entry(link).or_default().absorb(later);
        }
        for mut later in part.subjects {
            match subjects.entry(later.id) {
                Entry::Vacant(slot) => {
                    slot.insert(later);
                }
                Entry::Occupied(slot) => {
                    let subject = slot.into_mut();
                    subject.rows.append(&mut later.rows);
                    for (case, later) in subject.cases.iter_mut().zip(later.cases) {
                        case.absorb(later);
                    }
                }
            }
        }
    }
    Gathered {
        audit,
        subjects: subjects.into_values().collect(),
        test_files: found.files,
        entries,
        calls,
    }
}

impl Gathered {
    /// The subjects that have cases, in path and line order, with the calls through other code
    /// allowed for. Given `is_changed`, they are those that changed, called by a test or not.
    pub fn conclude(
        &mut self,
        project: &Project,
        scope: &Scope,
        is_changed: Option<IsChanged>,
        strength: Strength,
    ) -> Vec<Subject> {
        let mut subjects = std::mem::take(&mut self.subjects);
        subjects.retain(|it| is_changed.is_none_or(|holds| holds(&it.file, it.id.span)));
        sort(&mut subjects);
        if is_changed.is_some() || subjects.iter().any(is_open) {
            let sources = Sources::of(project, scope, None);
            let graph = sources.graph(project, &self.test_files, &self.entries);
            self.follow_callers(project, &graph, &mut subjects, is_changed);
        }
        sort(&mut subjects);
        subjects.par_iter_mut().for_each(|subject| {
            subject.proposals = pairs::propose(subject, strength);
            (subject.cases).sort_by_key(|case| (case.place.line, case.place.column));
        });
        subjects
    }

    fn follow_callers(
        &self,
        project: &Project,
        graph: &Graph,
        subjects: &mut Vec<Subject>,
        is_changed: Option<IsChanged>,
    ) {
        // What a mirror runs on its way, it would not notice going wrong.
        let reach = Reachability::new(graph, &self.entries, |test| {
            !is_mirror(&self.audit.tests[test])
        });
        let called: FxHashSet<_> = subjects.iter().map(|it| it.id).collect();
        let uncalled = graph
            .nodes
            .iter()
            .enumerate()
            .filter(|(_, node)| node.listing.is_some() && !called.contains(&node.id));
        let uncalled = uncalled.map(|(at, node)| (at, graph.path_of(node), node.id.span));
        let uncalled: Vec<_> = uncalled
            .filter(|&(_, file, span)| is_changed.is_some_and(|holds| holds(file, span)))
            .collect();
        let language_of = |file: &Path| lang::of_path(file).map(|it| it.id());
        let files = subjects
            .iter()
            .map(|it| it.file.as_path())
            .chain(uncalled.iter().map(|it| it.1));
        let languages: FxHashMap<_, _> = files
            .filter_map(|file| Some((language_of(file)?, file.to_owned())))
            .collect();
        for (language, near) in languages {
            let mut known = Known::default();
            let mut with_callers = |work: &mut dyn FnMut(&mut Callers)| {
                project.one_batch(|project| {
                    with_reader(project, &near, language, |reader| {
                        let tests = (&self.calls, &self.audit.tests[..]);
                        work(&mut Callers::new(reader, &reach, tests, &mut known))
                    })
                })
            };
            let own = uncalled
                .iter()
                .filter(|it| language_of(it.1) == Some(language));
            for batch in Vec::from_iter(own).chunks(BATCH) {
                with_callers(&mut |callers| {
                    let found = batch.iter().filter_map(|it| callers.subject(it.0));
                    subjects.extend(found.filter(|it| !it.cases.is_empty()));
                });
            }
            let open = subjects
                .iter_mut()
                .filter(|it| it.language == language && is_open(it));
            for batch in Vec::from_iter(open).chunks_mut(BATCH) {
                with_callers(&mut |callers| batch.iter_mut().for_each(|it| callers.settle(it)));
            }
        }
    }
}

fn sort(subjects: &mut [Subject]) {
    subjects.sort_by_cached_key(|it| (it.place.path.clone(), it.id.span));
}

fn is_open(subject: &Subject) -> bool {
    (subject.cases.iter()).any(|case| case.disposition() == Disposition::NeedsDecision)
}

pub fn require_reasons<'f>(
    files: impl Iterator<Item = &'f PathBuf>,
    project: &Project,
) -> Result<()> {
    let files: BTreeSet<_> = files.collect();
    let mut places = Vec::new();
    for module in files.into_iter().filter_map(|file| project.module(file)) {
        let bare = module
            .comments
            .iter()
            .filter(|it| comments::directive(module, **it, "impossible") == Some(""));
        places.extend(
            bare.map(|it| format!("{}:{}", module.source.shown, module.source.line(it.start))),
        );
    }
    if !places.is_empty() {
        bail!(
            "{}: the comment gives no reason\n\
             Write `mirror-audit: impossible <reason>`, so that a reader can judge it.",
            places.join(", ")
        );
    }
    Ok(())
}

/// One for each function whose pairs are not listed.
pub fn warnings(subjects: &[Subject]) -> impl Iterator<Item = Warning> {
    let is_cut = |it: &&Subject| {
        it.cases
            .iter()
            .any(|case| case.doubt == Some(Doubt::TooMany) && case.impossible.is_none())
    };
    subjects.iter().filter(is_cut).map(|it| Warning {
        path: it.place.path.clone(),
        line: it.place.line,
        message: format!(
            "the pairs of `{}` are not listed, since it has more than {}",
            it.title,
            pairs::MOST_PAIRS
        ),
        kind: WarningKind::Limit,
    })
}
