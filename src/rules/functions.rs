//! Turns the audit round: for each function of the implementation, what watches it.
//!
//! The traces say where the tests enter the code, and the call graph says what that may lead to.
//! The graph holds too much rather than too little, so what it finds needlessly is `indirect`.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::base::ids::Status;
use crate::base::place::Place;
use crate::base::source::Span;
use crate::eval::Reader;
use crate::model::graph::Graph;
use crate::model::graph::entries::Entries;
use crate::model::graph::reach::Reachability;
use crate::project::Project;
use crate::project::discovery::Scope;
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
    /// If it is tested, the computed parts that no test which calls it observes.
    pub unobserved: Vec<String>,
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

/// The files in which the tests of a scope may find code: what `--impl` names, or else the whole
/// of each project that holds them.
pub fn sources(project: &Project, scope: &Scope) -> Vec<PathBuf> {
    let layout = &project.layout;
    let mut folders = layout.options.implementation.clone();
    if folders.is_empty() {
        let outermost = |path: &PathBuf| {
            let inside = if layout.is_dir(path) {
                &path.join("_")
            } else {
                path
            };
            layout.folders_above(inside).pop().map(Path::to_owned)
        };
        folders.extend(scope.paths.iter().filter_map(outermost));
    }
    folders.extend(scope.paths.iter().cloned());
    folders.sort();
    folders.dedup_by(|inner, outer| inner.starts_with(outer));
    Scope::new(folders, ignore::gitignore::Gitignore::empty()).sources()
}

pub const ENTRIES: &str = "entries";

/// Where the tests of one file enter the call graph, and what they leave unobserved there.
pub fn entries<'a>(
    review: &Review<'a>,
    audit: &Audit,
    reader: &mut Reader<'a>,
) -> (Entries, UnobservedParts) {
    let entries = Entries::of(review.tests, |test| is_mirror(&audit.tests[test]), reader);
    (entries, suite::unobserved_parts(reader, &review.checks))
}

/// Audits `test_files`, and says what watches each function in `sources`.
pub fn survey(project: &Project, test_files: &[PathBuf], sources: &[PathBuf]) -> Survey {
    let (mut audit, parts) = audit::audit_with(project, ENTRIES, test_files, entries);
    let (mut entries, mut unobserved) = (Entries::default(), UnobservedParts::default());
    for ((later, parts), tests_before) in parts {
        parts
            .into_iter()
            .for_each(|(id, parts)| suite::narrow(&mut unobserved, id, parts));
        entries.absorb(later, tests_before);
    }
    let graph = Graph::new(project, sources, test_files);
    let functions = watch(&graph, &entries, &audit, unobserved);
    audit.warnings.extend(graph.warnings);
    audit.warnings.extend(project.take_refusals());
    audit.warnings.sort();
    audit.warnings.dedup();
    Survey { audit, functions }
}

fn watch(
    graph: &Graph,
    entries: &Entries,
    audit: &Audit,
    mut unobserved: UnobservedParts,
) -> Vec<Watched> {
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
            unobserved: (unobserved
                .remove(&node.id)
                .filter(|_| status == Watch::Tested))
            .unwrap_or_default(),
        })
    });
    let mut functions: Vec<_> = listed.collect();
    functions
        .sort_by(|one, other| (&one.place.path, one.span).cmp(&(&other.place.path, other.span)));
    functions
}
