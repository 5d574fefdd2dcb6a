//! Finds the source file that a path stands for, as bundlers do.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::MANIFEST;
use crate::base::files::normalise;
use crate::lang::layout::{Layout, strings};
use crate::lang::typescript::EXTENSIONS;

/// Folders of compiled output, whose sources are looked for in `src`.
const BUILT: [&str; 6] = ["dist", "build", "lib", "out", "esm", "cjs"];
/// Endings of imports that are not code, or not in a language that is read.
pub const ASSETS: [&str; 22] = [
    "json", "css", "scss", "sass", "less", "svg", "png", "jpg", "jpeg", "gif", "webp", "html",
    "md", "txt", "yaml", "yml", "wasm", "node", "vue", "svelte", "astro", "graphql",
];

pub fn source_at(layout: &Layout, target: &Path) -> Option<PathBuf> {
    file_at(layout, target).or_else(|| entry_of(layout, target))
}

fn file_at(layout: &Layout, target: &Path) -> Option<PathBuf> {
    let ending = target.extension().and_then(|it| it.to_str());
    let spelt = ending.filter(|it| EXTENSIONS.contains(it));
    let stem = spelt.map_or(target.to_owned(), |_| target.with_extension(""));
    // `./a.mjs` may name `a.mts`.
    let typed = spelt.map(|it| it.replace("js", "ts"));
    let endings = spelt
        .into_iter()
        .chain(typed.as_deref())
        .chain(EXTENSIONS.iter().copied());
    let mut files = endings.map(|ending| stem.with_added_extension(ending));
    files.find(|file| layout.is_file(file))
}

/// What importing a folder loads. A `main` that is built stands for its source.
pub fn entry_of(layout: &Layout, folder: &Path) -> Option<PathBuf> {
    layout.is_dir(folder).then_some(())?;
    let at = |path: &str| file_at(layout, &normalise(&folder.join(path)));
    let manifest = layout.manifest(&folder.join(MANIFEST));
    let main = manifest.and_then(|it| it["main"].as_str());
    let main = main.and_then(|it| at(it).or_else(|| at(&format!("{it}/index"))));
    (main.clone().filter(|it| !is_output(layout, it)))
        .or_else(|| at("index").or_else(|| at("src/index")))
        .or(main)
}

pub fn is_output(layout: &Layout, file: &Path) -> bool {
    file.ancestors().any(|folder| layout.is_built(folder))
}

/// Whether a file only hands on a build, as `module.exports = require('./dist/a.js')` does.
pub fn loads_build(layout: &Layout, file: &Path) -> bool {
    let text = layout.text(file).unwrap_or_default();
    let names = |folder: &&str| text.contains(&format!("./{folder}/"));
    BUILT.iter().any(names) && !["function", "=>"].iter().any(|it| text.contains(it))
}

/// The source of a built file: `src/a.ts` for `dist/a.js`, `dist/esm/a.js` or `dist/a.d.ts`.
pub fn unbuilt(layout: &Layout, target: &Path) -> Option<PathBuf> {
    let project = layout.root(target);
    let mut inside = target.ancestors().take_while(|it| Some(*it) != project);
    let built = inside
        .by_ref()
        .filter(|it| BUILT.iter().any(|name| it.ends_with(name)));
    { built }.find_map(|built| {
        let rest = target
            .strip_prefix(built)
            .ok()?
            .to_string_lossy()
            .replace(".d.", ".");
        let deeper = rest.split_once('/').map(|(_, deeper)| deeper);
        let in_sources = |rest: &str| {
            let homes = ["src", "source"].map(|home| built.with_file_name(home));
            let mut homes = homes.iter().filter(|home| layout.is_dir(home));
            homes.find_map(|home| source_at(layout, &home.join(rest)))
        };
        in_sources(&rest).or_else(|| in_sources(deeper?))
    })
}

/// The file that a setting points at, or its source if it is built.
pub fn pointed_at(layout: &Layout, target: &Path) -> Option<PathBuf> {
    let is_typescript = |file: &PathBuf| {
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        !name.contains(".d.")
            && file
                .extension()
                .is_some_and(|it| it.to_string_lossy().contains("ts"))
    };
    let Some(found) = source_at(layout, target) else {
        return unbuilt(layout, target);
    };
    // JavaScript in `lib` is as often written by hand.
    let source =
        unbuilt(layout, target).filter(|it| is_output(layout, &found) || is_typescript(it));
    source.filter(|_| !is_typescript(&found)).or(Some(found))
}

/// What `*` stands for when a specifier fits a pattern of `paths`, `imports` or `exports`.
pub fn fit<'s>(pattern: &str, specifier: &'s str) -> Option<&'s str> {
    match pattern.split_once('*') {
        Some((before, after)) => specifier.strip_prefix(before)?.strip_suffix(after),
        None if pattern.ends_with('/') => specifier.strip_prefix(pattern),
        None => (pattern == specifier).then_some(""),
    }
}

/// The targets of an entry of `exports` or `imports`: those whose conditions apply, as written, and
/// then the rest, which may lead to the sources of what is not built.
pub fn targets<'v>(entry: &'v Value, conditions: &[&str]) -> Vec<&'v str> {
    let Some(table) = entry.as_object() else {
        return strings(entry);
    };
    let mut entries = Vec::from_iter(table);
    entries.sort_by_key(|(key, _)| !conditions.contains(&key.as_str()));
    entries
        .into_iter()
        .flat_map(|it| targets(it.1, conditions))
        .collect()
}

/// Looks a specifier up in such a table. The pattern with most before its `*` comes first.
pub fn mapped(
    layout: &Layout,
    base: &Path,
    map: &Value,
    specifier: &str,
    conditions: &[&str],
) -> Option<PathBuf> {
    let fitting = map.as_object()?.iter();
    let fitting =
        fitting.filter_map(|(pattern, entry)| Some((pattern, fit(pattern, specifier)?, entry)));
    let mut fitting: Vec<_> = fitting.collect();
    fitting.sort_by_key(|(pattern, rest, _)| {
        (
            Reverse(pattern.find('*').unwrap_or(pattern.len())),
            rest.len(),
        )
    });
    fitting.into_iter().find_map(|(_, rest, entry)| {
        targets(entry, conditions).into_iter().find_map(|target| {
            let target = match target.ends_with('/') {
                true => format!("{target}{rest}"),
                false => target.replace('*', rest),
            };
            pointed_at(layout, &normalise(&base.join(target)))
        })
    })
}
