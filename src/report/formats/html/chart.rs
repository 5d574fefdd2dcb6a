//! Where the findings lie: one bar a folder, as long as its count, the longest first.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};

use serde_json::{Value, json};

use super::{class, link};
use crate::base::escape::inline;
use crate::report::finding::Finding;
use crate::report::words::ranked;

const MOST_BARS: usize = 8;
/// With fewer folders than this, their files say more.
const FEWEST_FOLDERS: usize = 3;

/// The folders that hold a file, the nearest first.
fn folders(path: &str) -> impl Iterator<Item = &str> {
    path.rmatch_indices('/').map(|(at, _)| &path[..at])
}

/// The findings by folder, the fullest first. Choosing a folder shows its subfolders too, so
/// one that has findings in a subfolder gives way to its files, and no finding is counted twice.
pub fn homes<'f>(
    findings: &[&'f Finding],
    fewest_folders: usize,
) -> Vec<(&'f str, Vec<&'f Finding>)> {
    let paths = || findings.iter().map(|it| it.primary.place.path.as_str());
    let nearest: HashSet<_> = paths().map(|it| folders(it).next()).collect();
    let outer: HashSet<_> = paths().flat_map(|it| folders(it).skip(1)).collect();
    let mut homes: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (path, &found) in paths().zip(findings) {
        let folder = folders(path).next();
        let folder = folder.filter(|it| nearest.len() >= fewest_folders && !outer.contains(it));
        homes.entry(folder.unwrap_or(path)).or_default().push(found);
    }
    let mut homes = Vec::from_iter(homes);
    homes.sort_by_key(|(_, inside)| Reverse(inside.len()));
    homes
}

/// `population` holds the file of each test or function, with or without a finding.
pub fn of(view: &str, findings: &[&Finding], population: &[&String]) -> Value {
    let homes = homes(findings, FEWEST_FOLDERS);
    let bar = |(name, inside): &(&str, Vec<&Finding>)| {
        let mut parts = ranked(inside.iter().map(|it| (it.kind, class(it))));
        parts.sort();
        let is_inside = |path: &&&String| path == &name || folders(path).any(|it| it == *name);
        json!({
            "name": inline(name),
            "link": link(view, &[("where", name)]),
            "count": inside.len(),
            "of": population.iter().filter(is_inside).count(),
            "parts": Vec::from_iter(parts.iter().map(|((_, class), count)| (class, count))),
        })
    };
    let rest = homes.iter().skip(MOST_BARS);
    json!({
        "bars": Vec::from_iter(homes.iter().take(MOST_BARS).map(bar)),
        "elsewhere": rest.map(|(_, inside)| inside.len()).sum::<usize>(),
    })
}
