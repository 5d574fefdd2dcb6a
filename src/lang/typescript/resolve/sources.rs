//! Finds the source file that a path stands for, as bundlers do.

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
    let spelt = target
        .extension()
        .is_some_and(|ending| EXTENSIONS.iter().any(|each| ending == *each));
    if spelt && layout.is_file(target) {
        return Some(target.to_owned());
    }
    // `./a.js` may name `a.ts`.
    let stem = if spelt {
        target.with_extension("")
    } else {
        target.to_owned()
    };
    let with_any_ending = |stem: &Path| {
        let mut files = EXTENSIONS
            .iter()
            .map(|ending| stem.with_added_extension(ending));
        files.find(|file| layout.is_file(file))
    };
    with_any_ending(&stem).or_else(|| {
        let folder = Some(target).filter(|folder| layout.is_dir(folder))?;
        with_any_ending(&folder.join("index")).or_else(|| {
            let manifest = layout.manifest(&folder.join(MANIFEST));
            let main = manifest
                .and_then(|manifest| manifest["main"].as_str())
                .unwrap_or("src/index");
            let main = normalise(&folder.join(main)).with_extension("");
            with_any_ending(&folder.join("src/index")).or_else(|| with_any_ending(&main))
        })
    })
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
    let is_output = found.ancestors().any(|folder| layout.is_built(folder));
    let source = unbuilt(layout, target).filter(|it| is_output || is_typescript(it));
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

/// Looks a specifier up in such a table. The pattern that leaves least to `*` comes first.
pub fn mapped(layout: &Layout, base: &Path, map: &Value, specifier: &str) -> Option<PathBuf> {
    let fitting = map.as_object()?.iter();
    let fitting =
        fitting.filter_map(|(pattern, targets)| Some((fit(pattern, specifier)?, targets)));
    let mut fitting: Vec<_> = fitting.collect();
    fitting.sort_by_key(|(rest, _)| rest.len());
    fitting.into_iter().find_map(|(rest, targets)| {
        strings(targets).into_iter().find_map(|target| {
            let target = match target.ends_with('/') {
                true => format!("{target}{rest}"),
                false => target.replace('*', rest),
            };
            pointed_at(layout, &normalise(&base.join(target)))
        })
    })
}
