//! Where the findings lie: one bar a folder, as long as its count, the longest first.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::class;
use crate::base::escape::inline;
use crate::base::ids::MirrorKind;
use crate::report::document::Finding;
use crate::report::words::ranked;

const MOST_BARS: usize = 8;
/// With fewer folders than this, their files say more.
const FEWEST_FOLDERS: usize = 3;

pub fn folder(path: &str) -> &str {
    path.rsplit_once('/').map_or(".", |(folder, _)| folder)
}

/// `population` holds the file of each test or function, with or without a finding.
pub fn of<'f>(findings: impl Iterator<Item = &'f Finding>, population: &[&String]) -> Value {
    let findings: Vec<_> = findings.collect();
    let folders = ranked(findings.iter().map(|it| folder(&it.primary.place.path)));
    let (unit, home): (_, fn(&str) -> &str) = match folders.len() < FEWEST_FOLDERS {
        true => ("file", |path| path),
        false => ("folder", folder),
    };
    let mut homes: BTreeMap<_, Vec<&Finding>> = BTreeMap::new();
    for found in findings {
        homes
            .entry(home(&found.primary.place.path))
            .or_default()
            .push(found);
    }
    let mut homes: Vec<_> = homes.into_iter().collect();
    homes.sort_by_key(|(_, inside)| Reverse(inside.len()));
    let bar = |(name, inside): &(&str, Vec<&Finding>)| {
        let mut parts = ranked(inside.iter().map(|it| (it.kind, class(it))));
        parts.sort();
        json!({
            "name": inline(name),
            "count": inside.len(),
            "of": population.iter().filter(|path| home(path) == *name).count(),
            "parts": Vec::from_iter(parts.iter().map(|((_, class), count)| (class, count))),
        })
    };
    let rest = homes.iter().skip(MOST_BARS);
    json!({
        "unit": unit,
        "bars": Vec::from_iter(homes.iter().take(MOST_BARS).map(bar)),
        "other_homes": rest.len(),
        "other_findings": rest.map(|(_, inside)| inside.len()).sum::<usize>(),
    })
}

/// The folder with most hollow mirrors, or with most mirrors if none is hollow.
pub fn worst_folder(mirrors: &[&Finding]) -> Option<Value> {
    let is_hollow = |found: &&&Finding| found.kind == Some(MirrorKind::Hollow);
    let any_hollow = mirrors.iter().any(|it| is_hollow(&it));
    let telling = mirrors.iter().filter(|it| is_hollow(it) == any_hollow);
    let folders = ranked(telling.clone().map(|it| folder(&it.primary.place.path)));
    let (name, count) = folders.first()?;
    Some(json!({"name": inline(name), "count": count, "of": telling.count(), "hollow": any_hollow}))
}
