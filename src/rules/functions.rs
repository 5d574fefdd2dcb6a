//! Turns the audit round: for each function of the implementation, what watches it.
//!
//! The traces say where the tests enter the code, and the call graph says what that may lead to.
//! The graph holds too much rather than too little, so what it finds needlessly is `indirect`.

mod nearby;
mod sources;

use std::path::PathBuf;

use rustc_hash::FxHashMap;
use serde::Serialize;

pub use self::nearby::settles;
pub use self::sources::Sources;
use crate::base::ids::Status;
use crate::base::place::Place;
use crate::base::source::Span;
use crate::eval::Reader;
use crate::model::graph::entries::Entries;
use crate::model::graph::reach::Reachability;
use crate::model::graph::{FileId, Graph, Id, Trigger};
use crate::project::Project;
use crate::rules::audit;
use crate::rules::observed::suite::{self, UnobservedParts};
use crate::rules::review::Review;
use crate::rules::verdict::{Audit, Verdict};

/// What watches a function. The worst comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Watch {
    Untested,
    MirrorsOnly,
    Indirect,
    Tested,
}

/// A function of the implementation.
pub struct Watched {
    /// With that of its class.
    pub name: String,
    pub file: PathBuf,
    pub span: Span,
    /// Its signature.
    pub place: Place,
    pub end_line: usize,
    pub status: Watch,
    /// The tests that earn it that status, by their places in the audit: all that call it, or else
    /// one that may reach it.
    pub tests: Vec<usize>,
    /// The mirrors that call it, whatever its status.
    pub mirrors: Vec<usize>,
    /// Nothing that honest tests reach names it, so only a look-up by a computed name could find it.
    pub is_unnamed: bool,
    /// If it is tested, the computed parts that no test which calls it observes.
    pub unobserved: Vec<String>,
}

impl Watched {
    /// Whether no honest test is known to come to it. More tests or code can only make this false.
    pub fn is_unwatched(&self) -> bool {
        self.status <= Watch::MirrorsOnly || self.status == Watch::Indirect && self.is_unnamed
    }

    fn id(&self) -> Id {
        let (file, span) = (FileId::of(&self.file), self.span);
        Id { file, span }
    }
}

pub struct Survey {
    pub audit: Audit,
    /// In path and line order.
    pub functions: Vec<Watched>,
}

/// A waived mirror is not scored, but it runs.
pub fn is_mirror(verdict: &Verdict) -> bool {
    verdict.mirror || verdict.status == Status::Allowed
}

/// How much a survey says of each function.
#[derive(Clone, Copy)]
pub enum Detail {
    Status,
    /// Also [`Watched::unobserved`], which takes longer to find than the status.
    Parts,
}

impl Detail {
    /// Its name in the cache.
    pub fn question(self) -> &'static str {
        match self {
            Detail::Status => "entries",
            Detail::Parts => "entries and parts",
        }
    }

    /// Where the tests of one file enter the call graph, and what they leave unobserved there.
    pub fn entries<'a>(
        self,
        review: &Review<'a>,
        audit: &Audit,
        reader: &mut Reader<'a>,
    ) -> (Entries, UnobservedParts) {
        let entries = Entries::of(review.tests, |test| is_mirror(&audit.tests[test]), reader);
        match self {
            Detail::Status => (entries, UnobservedParts::default()),
            Detail::Parts => (entries, suite::unobserved_parts(reader, &review.checks)),
        }
    }
}

/// What some files of tests show.
struct Suite {
    audit: Audit,
    entries: Entries,
    unobserved: UnobservedParts,
}

impl Suite {
    fn of(project: &Project, test_files: &[PathBuf], detail: Detail) -> Self {
        let (audit, parts) = audit::audit_with(
            project,
            detail.question(),
            test_files,
            |review, audit, reader| detail.entries(review, audit, reader),
        );
        let (mut entries, mut unobserved) = (Entries::default(), UnobservedParts::default());
        for ((later, parts), tests_before) in parts {
            parts
                .into_iter()
                .for_each(|(id, parts)| suite::narrow(&mut unobserved, id, parts));
            entries.absorb(later, tests_before);
        }
        Suite {
            audit,
            entries,
            unobserved,
        }
    }
}

/// Audits `test_files`, and says what watches each function in `sources`.
pub fn survey(
    project: &Project,
    test_files: &[PathBuf],
    sources: Sources,
    detail: Detail,
) -> Survey {
    let suite = Suite::of(project, test_files, detail);
    let graph = sources.graph(project, test_files, &suite.entries);
    let (functions, mut audit) = (watch(&graph, &suite), suite.audit);
    audit.warnings.extend(graph.warnings);
    audit.warnings.extend(project.take_refusals());
    audit.warnings.sort();
    audit.warnings.dedup();
    Survey { audit, functions }
}

fn watch(graph: &Graph, suite: &Suite) -> Vec<Watched> {
    let Suite {
        audit,
        entries,
        unobserved,
    } = suite;
    let is_honest = |test: usize| !is_mirror(&audit.tests[test]);
    let mut callers: FxHashMap<_, Vec<usize>> = FxHashMap::default();
    for &(function, test) in &entries.calls {
        let node = graph.node_of(function);
        (callers.entry(node).or_default()).push(test);
    }
    let reach = |honest: bool| Reachability::new(graph, entries, |test| is_honest(test) == honest);
    let (honest, mirrors) = (reach(true), reach(false));
    let listed = graph.nodes.iter().enumerate().filter_map(|(at, node)| {
        let listing = node.listing.as_ref()?;
        let (calling, mut mirroring): (Vec<_>, Vec<_>) =
            (callers.get(&Some(at)).into_iter().flatten()).partition(|&&test| is_honest(test));
        mirroring.sort_unstable();
        mirroring.dedup();
        let (status, mut tests) = match (honest.ways[at].test, mirrors.ways[at].test) {
            _ if !calling.is_empty() => (Watch::Tested, calling),
            (Some(test), _) => (Watch::Indirect, vec![test]),
            _ if !mirroring.is_empty() => (Watch::MirrorsOnly, mirroring.clone()),
            (_, Some(test)) => (Watch::MirrorsOnly, vec![test]),
            _ => (Watch::Untested, Vec::new()),
        };
        tests.sort_unstable();
        tests.dedup();
        Some(Watched {
            name: listing.title.clone(),
            file: graph.path_of(node).to_owned(),
            span: node.id.span,
            place: listing.place.clone(),
            end_line: listing.end_line,
            status,
            tests,
            mirrors: mirroring,
            is_unnamed: node.trigger == Trigger::Named
                && node.owner.is_none()
                && honest.ways[at].links.is_empty(),
            unobserved: (unobserved.get(&node.id).filter(|_| status == Watch::Tested))
                .cloned()
                .unwrap_or_default(),
        })
    });
    let mut functions: Vec<_> = listed.collect();
    functions
        .sort_by(|one, other| (&one.place.path, one.span).cmp(&(&other.place.path, other.span)));
    functions
}
