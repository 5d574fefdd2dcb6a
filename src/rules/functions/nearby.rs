//! Shows that a few functions are watched, without reading the whole project.
//!
//! More tests and more of the call graph can only improve a function's status. So the search starts
//! from the function's own file, and takes in a few of the files that spell its name, then some that
//! spell the names of its callers, until an honest test reaches it. What it reads is cached, and
//! serves the whole survey if that is needed after all.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use regex::bytes::RegexBuilder;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Detail, Suite, Watched, watch};
use crate::lang;
use crate::model::graph::{FileId, Graph};
use crate::project::Project;

/// How many files of tests, and how many others, each round takes in.
const BATCHES: [usize; 6] = [1, 2, 4, 8, 16, 0];
const NAMES_PER_ROUND: usize = 64;

/// Whether it could be shown that no function in `files` `is_open`. That must only ever turn false
/// as more is read.
pub fn settles(
    project: &Project,
    (test_files, sources): (&[PathBuf], &[PathBuf]),
    files: &BTreeSet<&Path>,
    is_open: impl Fn(&Watched) -> bool,
) -> bool {
    let language = |path: &Path| lang::of_path(path).map(|it| it.id());
    let languages = Vec::from_iter(files.iter().map(|it| language(it)));
    let mut others = BTreeSet::from_iter(test_files.iter().chain(sources).map(PathBuf::as_path));
    others.retain(|it| languages.contains(&language(it)));
    let (mut chosen, mut searched) = (files.clone(), FxHashSet::default());
    let mut scores = FxHashMap::<&Path, f64>::default();
    for batch in BATCHES {
        let part = |all: &[PathBuf]| {
            Vec::from_iter(
                all.iter()
                    .filter(|it| chosen.contains(it.as_path()))
                    .cloned(),
            )
        };
        let suite = Suite::of(project, &part(test_files), Detail::Status);
        let mut graph = Graph::partial();
        graph.read(project, &part(sources), test_files);
        let mut open = watch(&graph, &suite);
        open.retain(|it| files.contains(it.file.as_path()) && is_open(it));
        if open.is_empty() {
            return true;
        }

        let callers = graph.leading_to(open.iter().map(Watched::id));
        let mut names = Vec::from_iter(callers.iter().filter_map(|it| graph.spelling(it)));
        names.retain(|it| {
            searched.len() < NAMES_PER_ROUND * BATCHES.len() && searched.insert(it.to_string())
        });
        for spellers in spellers(project, &others, &names) {
            for file in &spellers {
                *scores.entry(file).or_default() += 1.0 / spellers.len() as f64;
            }
        }
        // A method is reached only once its class is, which may stand in another file.
        let owners = FxHashSet::from_iter(callers.iter().filter_map(|it| Some(it.owner?.file)));
        let known = chosen.len();
        chosen.extend(others.iter().filter(|it| owners.contains(&FileId::of(it))));
        let mut ranked = Vec::from_iter(scores.iter().filter(|it| !chosen.contains(it.0)));
        let nearness = |it: &Path| {
            it.iter()
                .zip(&open[0].file)
                .take_while(|(one, other)| one == other)
                .count()
        };
        ranked.sort_by(|one, other| {
            other
                .1
                .total_cmp(one.1)
                .then_with(|| nearness(other.0).cmp(&nearness(one.0)))
                .then(one.0.cmp(other.0))
        });
        let (tests, code): (Vec<&Path>, Vec<_>) =
            (ranked.iter().map(|it| *it.0)).partition(|it| project.layout.is_test_side(it));
        let batch = batch * open.len().isqrt();
        chosen.extend(
            tests
                .into_iter()
                .take(batch)
                .chain(code.into_iter().take(batch)),
        );
        if chosen.len() == known {
            break;
        }
    }
    false
}

/// For each of the names that any of `files` spells, those that do.
fn spellers<'f>(
    project: &Project,
    files: &BTreeSet<&'f Path>,
    names: &[&str],
) -> Vec<Vec<&'f Path>> {
    let spellings = Vec::from_iter(names.iter().map(|it| regex::escape(it)));
    let pattern = RegexBuilder::new(&format!(r"\b(?:{})\b", spellings.join("|")))
        .unicode(false)
        .build();
    let (Ok(pattern), false) = (pattern, names.is_empty()) else {
        return Vec::new();
    };
    let spelt = files.par_iter().map(|&file| {
        let text = project.layout.files.0.read(file).unwrap_or_default();
        let found = FxHashSet::from_iter(pattern.find_iter(&text).map(|it| it.as_bytes()));
        (file, Vec::from_iter(found.into_iter().map(<[u8]>::to_vec)))
    });
    let mut by_name = FxHashMap::<_, Vec<_>>::default();
    for (file, names) in spelt.collect::<Vec<_>>() {
        names
            .into_iter()
            .for_each(|name| by_name.entry(name).or_default().push(file));
    }
    by_name.into_values().collect()
}
