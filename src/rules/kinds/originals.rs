//! Finds the project's function of which a test file holds a copy.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use ignore::gitignore::Gitignore;
use regex::bytes::RegexBuilder;

use super::copies::{functions, squashed, stem};
use super::{repair, witness};
use crate::base::files::normalise;
use crate::base::naming;
use crate::base::place::Place;
use crate::lang;
use crate::lang::ir::Name;
use crate::lang::layout::Side;
use crate::project::Project;
use crate::project::discovery::Scope;
use crate::rules::verdict::Verdict;

/// Names the original of each copy. It searches the whole implementation, so it runs once, after
/// the verdicts, and changes nothing but their wording.
pub fn find_originals(project: &Project, tests: &mut [Verdict]) {
    let options = project.layout.options;
    let copies = || (tests.iter()).filter_map(|test| Some((test, test.copy.as_ref()?)));
    let stems: BTreeSet<_> = copies().map(|(_, copy)| stem(&copy.name)).collect();
    let roots: BTreeSet<PathBuf> = match &options.implementation[..] {
        _ if stems.is_empty() => return,
        [] => copies()
            .filter_map(|(test, _)| {
                let path = normalise(&options.current_dir.join(&test.place.path));
                Some(project.layout.folders_above(&path).pop()?.to_owned())
            })
            .collect(),
        named => named.iter().cloned().collect(),
    };
    let near: BTreeSet<_> = copies()
        .flat_map(|(test, _)| file_words(&test.place.path))
        .collect();
    let originals = definitions(project, roots.into_iter().collect(), &stems, &near);
    for test in tests {
        let Some(copy) = &mut test.copy else { continue };
        let language = lang::of_path(test.place.path.as_ref()).map(|it| it.id());
        let found = originals
            .get(&squashed(stem(&copy.name)))
            .into_iter()
            .flatten();
        let found =
            found.filter(|it| lang::of_path(it.1.path.as_ref()).map(|it| it.id()) == language);
        if let Some((name, place)) = nearest(found, &test.place.path, &copy.name) {
            test.witness = Some(witness::of_original(name, &place.path));
            test.repair = Some(repair::of_original(name, &place.path));
            copy.original = Some(place.clone());
        }
    }
}

type Original = (String, Place);

/// `near` holds the words in the names of the test files.
fn definitions(
    project: &Project,
    roots: Vec<PathBuf>,
    stems: &BTreeSet<&str>,
    near: &BTreeSet<Name>,
) -> BTreeMap<String, Vec<Original>> {
    let mut found: BTreeMap<_, Vec<_>> =
        (stems.iter().map(|it| (squashed(it), Vec::new()))).collect();
    let mention = |wanted: &dyn Fn(&str) -> bool| {
        let spellings: Vec<_> = stems
            .iter()
            .filter(|it| wanted(it))
            .map(|it| regex::escape(it))
            .collect();
        let pattern = format!(r"\b_*(?:{})\b", spellings.join("|"));
        RegexBuilder::new(&pattern)
            .case_insensitive(true)
            .unicode(false)
            .build()
            .ok()
            .filter(|_| !spellings.is_empty())
    };
    // A name of one word is looked for only where `nearest` could accept it.
    let (any, telling) = (
        mention(&|_| true),
        mention(&|stem| naming::words(stem).count() > 1),
    );
    let mut paths = Scope::new(roots, Gitignore::empty()).sources();
    paths.retain(|path| {
        let is_near = !file_words(&path.to_string_lossy()).is_disjoint(near);
        let mention = if is_near { &any } else { &telling };
        project.layout.side(path) == Side::Implementation
            && mention.as_ref().is_some_and(|mention| {
                (project.layout.files.read(path))
                    .is_ok_and(|text| mention.is_match(&text) && !is_bundle(&text))
            })
    });
    let defined = project.each_module(&format!("definitions of {stems:?}"), &paths, |_, module| {
        let functions = functions(module, false).into_iter();
        let wanted = functions.filter(|(name, _)| found.contains_key(&squashed(name)));
        Vec::from_iter(wanted.map(|(name, it)| (name.to_owned(), module.source.place(it.span))))
    });
    for original in defined.into_iter().flatten().flatten() {
        found
            .entry(squashed(&original.0))
            .or_default()
            .push(original);
    }
    found
}

/// The one whose path is most like the test's. A short or common name also needs a like file name.
fn nearest<'o>(
    found: impl Iterator<Item = &'o Original>,
    test_path: &str,
    name: &str,
) -> Option<&'o Original> {
    let found: Vec<_> = found.collect();
    let is_distinctive = found.len() == 1 && naming::words(name).count() > 1;
    let mut ranked: Vec<_> = found
        .into_iter()
        .map(|it| {
            let in_name = file_words(&it.1.path)
                .intersection(&file_words(test_path))
                .count();
            let in_path = words(&it.1.path).intersection(&words(test_path)).count();
            ((in_name, in_path), it)
        })
        .filter(|((in_name, _), _)| *in_name > 0 || is_distinctive)
        .collect();
    ranked.sort_by_key(|(likeness, _)| Reverse(*likeness));
    match ranked[..] {
        [(best, one), (next, other), ..] if best == next && one.1.path != other.1.path => None,
        _ => ranked.first().map(|it| it.1),
    }
}

/// A build's output has very long lines. It is costly to parse, and is nobody's original.
fn is_bundle(text: &[u8]) -> bool {
    text.len() > 200 * text.split(|&byte| byte == b'\n').count()
}

fn words(path: &str) -> BTreeSet<Name> {
    naming::words(path.rsplit_once('.').map_or(path, |it| it.0)).collect()
}

fn file_words(path: &str) -> BTreeSet<Name> {
    words(path.rsplit(['/', '\\']).next().unwrap_or(path))
}
