//! The packages of a repository, and the files that they export.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;
use serde_json::Value;

use super::MANIFEST;
use super::sources::{is_output, loads_build, mapped, pointed_at, source_at, targets};
use crate::base::files::normalise;
use crate::lang::layout::{Layout, strings};

const DENO: [&str; 2] = ["deno.json", "deno.jsonc"];
const DEPENDENCIES: [&str; 4] = [
    "dependencies",
    "devDependencies",
    "peerDependencies",
    "optionalDependencies",
];

/// Folders by the name of their package.
type Packages = FxHashMap<String, PathBuf>;

fn manifest<'l>(layout: &'l Layout, folder: &Path) -> &'l Value {
    let mut names = [MANIFEST].into_iter().chain(DENO);
    let found = names.find_map(|name| layout.manifest(&folder.join(name)));
    found.unwrap_or(&Value::Null)
}

/// The package's name, and the rest with its `/`.
fn split(specifier: &str) -> (&str, &str) {
    let slash = (specifier.match_indices('/')).nth(usize::from(specifier.starts_with('@')));
    specifier.split_at(slash.map_or(specifier.len(), |(at, _)| at))
}

/// What the manifests in one folder make of a specifier.
pub fn resolve(
    layout: &Layout,
    folder: &Path,
    specifier: &str,
    conditions: &[&str],
) -> Option<PathBuf> {
    let (name, rest) = split(specifier);
    let maps = [MANIFEST, "import_map.json"].into_iter().chain(DENO);
    let mut maps = maps.filter_map(|name| layout.manifest(&folder.join(name)));
    maps.find_map(|map| mapped(layout, folder, &map["imports"], specifier, conditions))
        .or_else(|| exported(layout, known(layout, folder).get(name)?, rest, conditions))
}

/// A package that no workspace lists, where nothing suggests that it comes from a registry.
pub fn anywhere(
    layout: &Layout,
    from: &Path,
    specifier: &str,
    conditions: &[&str],
) -> Option<PathBuf> {
    let (package, rest) = find(layout, from, specifier)?;
    exported(layout, &package, rest, conditions)
}

/// The folder of the project's package that a specifier starts with, and the rest of it.
pub fn find<'s>(layout: &Layout, from: &Path, specifier: &'s str) -> Option<(PathBuf, &'s str)> {
    let ((name, rest), above) = (split(specifier), layout.folders_above(from));
    let searched = || {
        let is_local = match version(layout, from, name) {
            Some(version) => version == "*" || version.starts_with("workspace:"),
            None => name.starts_with('@'),
        };
        let root = above
            .last()
            .filter(|root| is_local && layout.root(root) == Some(root))?;
        let search = || {
            by_name(
                layout,
                layout.folders_below(root, |it| !it.ends_with("src")),
            )
        };
        layout.remembered(root, "all packages", search).get(name)
    };
    let listed = above.iter().find_map(|it| known(layout, it).get(name));
    Some((listed.or_else(searched)?.clone(), rest))
}

/// The least major version of a dependency that the packages around a file allow.
pub fn major_version(layout: &Layout, from: &Path, name: &str) -> Option<u32> {
    let range = version(layout, from, name)?.replace("latest", "999");
    range
        .trim_start_matches(['^', '~', '>', '='])
        .split('.')
        .next()?
        .parse()
        .ok()
}

fn version<'l>(layout: &'l Layout, from: &Path, name: &str) -> Option<&'l str> {
    layout.folders_above(from).into_iter().find_map(|folder| {
        let manifest = manifest(layout, folder);
        (DEPENDENCIES.iter()).find_map(|table| manifest[table][name].as_str())
    })
}

/// Whether a specifier names one of the project's packages, or a path from the top of its sources.
pub fn looks_own(layout: &Layout, from: &Path, specifier: &str) -> bool {
    let (name, rest) = split(specifier);
    let is_folder = |root: &Path| {
        let name = name
            .trim_start_matches('@')
            .split('/')
            .next()
            .unwrap_or(name);
        [root.join(name), root.join("src").join(name)]
            .iter()
            .any(|it| layout.is_dir(it))
    };
    // `fs/promises` and its like are Node's.
    let is_path = specifier.contains('/') && !["/promises", "/strict", "/types"].contains(&rest);
    find(layout, from, specifier).is_some()
        || match version(layout, from, name) {
            Some(version) => version.starts_with("workspace:"),
            None => is_path && layout.root(from).is_some_and(is_folder),
        }
}

/// The package in a folder, the members of its workspace, and its dependencies by path.
fn known<'l>(layout: &'l Layout, folder: &Path) -> &'l Packages {
    layout.remembered(folder, "packages", || {
        let own = manifest(layout, folder);
        let lists = ["pnpm-workspace.yaml", "lerna.json"].iter();
        let lists = lists.filter_map(|name| layout.manifest(&folder.join(name))?.get("packages"));
        let patterns = lists
            .chain([&own["workspaces"], &own["workspace"]])
            .flat_map(strings);
        let members = (patterns.filter(|pattern| !pattern.starts_with('!')))
            .flat_map(|pattern| layout.folders_matching(folder, pattern));
        let mut packages = by_name(layout, [folder.to_owned()].into_iter().chain(members));
        let tables = DEPENDENCIES.iter().filter_map(|it| own[it].as_object());
        for (name, version) in tables.flatten() {
            if let Some(("file" | "link" | "portal", path)) =
                version.as_str().and_then(|it| it.split_once(':'))
            {
                packages.insert(name.clone(), normalise(&folder.join(path)));
            }
        }
        packages
    })
}

/// The first folder with a name has it.
fn by_name(layout: &Layout, folders: impl IntoIterator<Item = PathBuf>) -> Packages {
    let mut packages = Packages::default();
    for folder in folders {
        if let Some(name) = manifest(layout, &folder)["name"].as_str() {
            packages.entry(name.to_owned()).or_insert(folder);
        }
    }
    packages
}

fn exported(layout: &Layout, folder: &Path, rest: &str, conditions: &[&str]) -> Option<PathBuf> {
    let manifest = manifest(layout, folder);
    let exports = &manifest["exports"];
    let at = |path: &str| source_at(layout, &folder.join(path));
    if let Some(inside) = rest.strip_prefix('/') {
        return mapped(layout, folder, exports, &format!(".{rest}"), conditions)
            .or_else(|| at(&format!("src/{inside}")))
            .or_else(|| pointed_at(layout, &folder.join(inside)));
    }
    let has_paths =
        (exports.as_object()).is_some_and(|it| it.keys().any(|key| key.starts_with('.')));
    let main = if has_paths { &exports["."] } else { exports };
    let entries = [
        main,
        &manifest["source"],
        &manifest["module"],
        &manifest["main"],
    ];
    let found: Vec<_> = (entries.into_iter().flat_map(|it| targets(it, conditions)))
        .filter_map(|entry| pointed_at(layout, &normalise(&folder.join(entry))))
        .filter(|file| !file.to_string_lossy().contains(".d."))
        .collect();
    let is_source = |file: &&PathBuf| file.starts_with(folder.join("src"));
    let is_built = |file: &&PathBuf| {
        is_output(layout, file)
            || found
                .iter()
                .any(|it| !is_source(&it) && loads_build(layout, it))
    };
    (found.first().filter(|it| is_source(it) || !is_built(it)))
        .or_else(|| found.iter().find(is_source))
        .cloned()
        .or_else(|| at("src/index").or_else(|| at("source/index")))
        .or_else(|| found.first().cloned().or_else(|| at("")))
}
