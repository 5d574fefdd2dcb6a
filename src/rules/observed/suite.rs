//! For each function that the tests of a file call, the computed parts that none of them observes.

use rustc_hash::FxHashMap;

use super::Unobserved;
use super::sight::Sight;
use crate::base::naming;
use crate::eval::Reader;
use crate::eval::value::V;
use crate::lang::vocabulary::Relation;
use crate::model::checks::Checks;
use crate::model::functions::{Flow, Part, PartKind};
use crate::model::graph::Id;
use crate::model::graph::locate::{callee, with_reader};
use crate::project::Project;
use crate::rules::functions::Watched;

/// By function. One that no test calls in a way that can be followed is not there.
pub type UnobservedParts = FxHashMap<Id, Vec<String>>;

pub fn unobserved_parts<'a>(reader: &mut Reader<'a>, tests: &[Checks<'a>]) -> UnobservedParts {
    let mut found = UnobservedParts::default();
    for run in tests.iter().flat_map(|it| &it.runs) {
        reader.begin_reading();
        let live = run.assertions.iter().filter(|it| it.dead.is_none());
        let telling =
            live.filter(|it| !it.demands(Relation::Exists) && !it.demands(Relation::Type));
        let sight = Sight::new(reader, run.trace, telling);
        for call in run.trace.calls.iter().map(|it| it.call) {
            let Some(mut flow) = Flow::of_call(reader, call) else {
                continue;
            };
            let callee = flow.callee();
            let id = callee.id();
            if found.get(&id).is_none_or(|it| !it.is_empty()) {
                narrow(&mut found, id, unseen(&mut flow, &sight, call));
            }
        }
    }
    found
}

fn unseen<'a>(flow: &mut Flow<'_, 'a>, sight: &Sight<'a>, call: V<'a>) -> Vec<String> {
    let is_data = |it: &&Part| matches!(it.kind, PartKind::Field(_) | PartKind::State(_));
    let parts = sight.of(flow, &[call]).unseen;
    let mut names: Vec<_> = parts
        .iter()
        .filter(is_data)
        .filter_map(|it| naming::plain(it.name?))
        .map(str::to_owned)
        .collect();
    names.sort();
    names.dedup();
    names
}

/// Where a function computes each part that no test observes.
pub fn sites(project: &Project, function: &Watched) -> Option<Vec<Unobserved>> {
    function.unobserved.first()?;
    let language = project.module(&function.file)?.language;
    with_reader(project, &function.file, language, |reader| {
        let callee = callee(reader, &function.file, function.span)?;
        let mut parts = Flow::new(reader, callee).parts();
        parts.retain(|part| {
            function
                .unobserved
                .iter()
                .any(|it| Some(&**it) == part.name)
        });
        let site = |part| Unobserved::of(&callee.function.name, part);
        Some(parts.iter().map(site).collect())
    })
}

/// Keeps the parts that these further tests do not observe either.
pub fn narrow(all: &mut UnobservedParts, function: Id, unobserved: Vec<String>) {
    (all.entry(function))
        .and_modify(|parts| parts.retain(|it| unobserved.contains(it)))
        .or_insert(unobserved);
}
