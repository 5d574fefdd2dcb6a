//! All results under one key. They are kept together because their records share most parts.

use std::borrow::Cow;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::base::files::Files;
use crate::base::folders::Folders;
use crate::base::limits::{CACHE_BYTES, CACHED_VERSIONS};
use crate::base::memo::{Fact, Notice, Part, Record, Seen};

#[derive(Default)]
pub struct Pack {
    /// For each file, the most recently used first.
    versions: FxHashMap<OsString, Vec<Version>>,
    pub has_news: bool,
}

struct Version {
    record: Record,
    result: Vec<u8>,
    is_used: bool,
}

/// A pack on disk: the parts of all records, then each file's path, record and result.
type Stored<'p> = (Vec<Node<'p>>, Vec<(&'p str, usize, &'p [u8])>);

/// A part of a record, which names its own parts by their place among the earlier nodes.
#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
enum Node<'p> {
    Fact(Cow<'p, Fact>),
    Notice(Cow<'p, Notice>),
    Chance,
    All(Vec<usize>),
}

impl Pack {
    /// For each path, a result whose record holds in `files`.
    pub fn find<R: DeserializeOwned>(
        &mut self,
        files: &dyn Files,
        folders: &Folders,
        paths: &[PathBuf],
    ) -> Vec<Option<(R, Record)>> {
        let mut known = FxHashMap::default();
        // Each read of a file made a fact of its own.
        let holds = |fact: &Fact| fact.holds_in(files, folders);
        let mut is_outdated = Record::any(|fact| match fact.seen {
            Seen::Content(_) => !*known
                .entry((fact.path.as_os_str(), fact.seen))
                .or_insert_with(|| holds(fact)),
            _ => !holds(fact),
        });
        let place = |path: &PathBuf| {
            let versions = self.versions.get(path.as_os_str())?;
            versions.iter().position(|it| !is_outdated(&it.record))
        };
        let places: Vec<_> = paths.iter().map(place).collect();
        drop(is_outdated);
        drop(known);
        let mut use_version = |path: &OsStr, place: usize| {
            let versions = self.versions.get_mut(path)?;
            let version = &mut versions[place];
            version.is_used = true;
            let result = postcard::from_bytes(&version.result).ok()?;
            Some((result, version.record.clone()))
        };
        let found = paths.iter().zip(places);
        found
            .map(|(path, place)| use_version(path.as_os_str(), place?))
            .collect()
    }

    pub fn add<R: Serialize>(&mut self, paths: &[PathBuf], results: &[R], records: &[Record]) {
        let mut is_chance = Record::any_part(|part| matches!(part, Part::Chance));
        for ((path, result), record) in paths.iter().zip(results).zip(records) {
            if let (Ok(result), false) = (postcard::to_stdvec(result), is_chance(record)) {
                let version = Version {
                    record: record.clone(),
                    result,
                    is_used: true,
                };
                let versions = self.versions.entry(path.into()).or_default();
                versions.insert(0, version);
                self.has_news = true;
            }
        }
    }

    pub fn decode(bytes: &[u8]) -> Option<Pack> {
        let (nodes, versions): Stored = postcard::from_bytes(bytes).ok()?;
        let mut records: Vec<Record> = Vec::with_capacity(nodes.len());
        for node in nodes {
            records.push(Record::from(match node {
                Node::Fact(fact) => Part::Fact(fact.into_owned()),
                Node::Notice(notice) => Part::Notice(Box::new(notice.into_owned())),
                Node::Chance => Part::Chance,
                Node::All(parts) => {
                    let parts = parts.iter().map(|&at| records.get(at).cloned());
                    Part::All(parts.collect::<Option<_>>()?)
                }
            }));
        }
        let mut pack = Pack::default();
        for (path, record, result) in versions {
            pack.versions.entry(path.into()).or_default().push(Version {
                record: records.get(record)?.clone(),
                result: result.to_vec(),
                is_used: false,
            });
        }
        Some(pack)
    }

    pub fn encode(&mut self) -> Option<Vec<u8>> {
        self.forget();
        let mut nodes = Nodes::default();
        let mut stored = Vec::new();
        for (path, versions) in &self.versions {
            for version in versions {
                let record = nodes.add(&version.record);
                stored.push((path.to_str()?, record, &version.result[..]));
            }
        }
        postcard::to_stdvec::<Stored>(&(nodes.list, stored)).ok()
    }

    /// Drops old versions and files that are gone, and from a large pack all that went unused.
    fn forget(&mut self) {
        let all = self.versions.values().flatten();
        let is_large = all.map(|it| it.result.len() as u64).sum::<u64>() > CACHE_BYTES / 4;
        self.versions.retain(|path, versions| {
            versions.sort_by_key(|it| !it.is_used);
            versions.truncate(CACHED_VERSIONS);
            versions.retain(|it| it.is_used || !is_large);
            (versions.first()).is_some_and(|it| it.is_used || Path::new(path).exists())
        });
    }
}

/// Lists each part once, also where two runs have each made their own copy of it.
#[derive(Default)]
struct Nodes<'p> {
    list: Vec<Node<'p>>,
    by_address: FxHashMap<usize, usize>,
    by_value: FxHashMap<Node<'p>, usize>,
}

impl<'p> Nodes<'p> {
    fn add(&mut self, record: &'p Record) -> usize {
        if let Some(&place) = self.by_address.get(&record.address()) {
            return place;
        }
        let node = match record.part() {
            Part::Fact(fact) => Node::Fact(Cow::Borrowed(fact)),
            Part::Notice(notice) => Node::Notice(Cow::Borrowed(notice)),
            Part::Chance => Node::Chance,
            Part::All(parts) => {
                let mut parts: Vec<_> = parts.iter().map(|part| self.add(part)).collect();
                parts.sort_unstable();
                parts.dedup();
                Node::All(parts)
            }
        };
        let place = *self.by_value.entry(node).or_insert_with_key(|node| {
            self.list.push(node.clone());
            self.list.len() - 1
        });
        self.by_address.insert(record.address(), place);
        place
    }
}
