//! The versions of libraries in a project's lockfiles.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::{Context, Result};
use serde::Deserialize;

use super::lock::Versions;
use crate::base::files::display_path;
use crate::base::source::decode;

type Reader = fn(&str) -> Result<Vec<Package>>;

const LOCKFILES: [(&str, Reader); 8] = [
    ("package-lock.json", npm),
    ("npm-shrinkwrap.json", npm),
    ("pnpm-lock.yaml", pnpm),
    ("yarn.lock", yarn),
    ("uv.lock", toml_packages),
    ("poetry.lock", toml_packages),
    ("Cargo.lock", toml_packages),
    ("go.mod", go),
];

struct Package {
    name: String,
    version: String,
    /// The lockfile shows that this copy is there only for another library.
    is_indirect: bool,
}

impl Package {
    fn new(name: &str, version: &str, is_indirect: bool) -> Self {
        Package {
            name: key(name),
            version: version.to_owned(),
            is_indirect,
        }
    }
}

/// Python and Cargo take `-`, `_` and letter case as one.
fn key(name: &str) -> String {
    name.to_lowercase().replace(['_', '.'], "-")
}

/// Each library's versions, from the first of `folders` whose lockfiles list it.
pub fn versions(libraries: &[&str], folders: &[&Path], current_dir: &Path) -> Result<Versions> {
    let mut versions: Versions =
        (libraries.iter().map(|&it| (it.to_owned(), BTreeSet::new()))).collect();
    for folder in folders {
        if versions.values().all(|found| !found.is_empty()) {
            break;
        }
        let mut packages = Vec::new();
        for (name, reader) in LOCKFILES {
            let file = folder.join(name);
            if file.is_file() {
                // Not through `Files`: a lockfile may pass the size limit of sources.
                let read = || reader(&decode(&std::fs::read(&file)?));
                let context = || {
                    format!(
                        "cannot read the lockfile {}",
                        display_path(&file, current_dir)
                    )
                };
                packages.extend(read().with_context(context)?);
            }
        }
        for (library, found) in versions.iter_mut().filter(|it| it.1.is_empty()) {
            let name = key(library);
            let mut copies: Vec<_> = packages.iter().filter(|it| it.name == name).collect();
            if copies.iter().any(|it| !it.is_indirect) {
                copies.retain(|it| !it.is_indirect);
            }
            found.extend(copies.into_iter().map(|it| it.version.clone()));
        }
    }
    Ok(versions)
}

fn npm(text: &str) -> Result<Vec<Package>> {
    #[derive(Default, Deserialize)]
    #[serde(default)]
    struct Lockfile {
        packages: BTreeMap<String, Installed>,
        /// Format 1 has only these.
        dependencies: BTreeMap<String, Installed>,
    }
    #[derive(Deserialize)]
    struct Installed {
        version: Option<String>,
    }
    let lockfile: Lockfile = serde_json::from_str(text)?;
    let installed = lockfile.packages.iter().filter_map(|(path, entry)| {
        let (above, name) = path.rsplit_once("node_modules/")?;
        Some(Package::new(
            name,
            entry.version.as_ref()?,
            above.contains("node_modules/"),
        ))
    });
    let listed = (lockfile.dependencies.iter())
        .filter_map(|(name, entry)| Some(Package::new(name, entry.version.as_ref()?, false)));
    Ok(if lockfile.packages.is_empty() {
        listed.collect()
    } else {
        installed.collect()
    })
}

fn pnpm(text: &str) -> Result<Vec<Package>> {
    use yaml_serde::{Deserializer, Value};
    fn entries(map: &Value) -> impl Iterator<Item = (&str, &Value)> {
        let entries = map.as_mapping().into_iter().flatten();
        entries.filter_map(|(name, value)| Some((name.as_str()?, value)))
    }
    // The versions of its peers follow a version, after `(` or in format 5 after `_`.
    fn own(version: &str) -> &str {
        version.split(['(', '_']).next().unwrap_or(version)
    }
    let mut packages = Vec::new();
    for document in Deserializer::from_str(text) {
        let lockfile = Value::deserialize(document)?;
        let importers = entries(&lockfile["importers"]).map(|(_, importer)| importer);
        for importer in importers.chain([&lockfile]) {
            let groups = ["dependencies", "devDependencies", "optionalDependencies"];
            for (name, entry) in groups.iter().flat_map(|group| entries(&importer[group])) {
                let version = entry.as_str().or(entry["version"].as_str());
                packages.extend(version.map(|it| Package::new(name, own(it), false)));
            }
        }
        for (id, _) in entries(&lockfile["packages"]) {
            let package = name_and_rest(id.trim_start_matches('/'));
            packages.extend(package.map(|(name, version)| Package::new(name, own(version), true)));
        }
    }
    Ok(packages)
}

/// Splits `name@rest`, `@scope/name@rest`, and pnpm's older `name/rest`.
fn name_and_rest(id: &str) -> Option<(&str, &str)> {
    let scope = if id.starts_with('@') {
        id.find('/')? + 1
    } else {
        0
    };
    let end = scope + id[scope..].find(['@', '/'])?;
    Some((&id[..end], &id[end + 1..]))
}

/// By lines, since Yarn 1 writes no YAML and later releases keep its layout.
fn yarn(text: &str) -> Result<Vec<Package>> {
    let mut packages = Vec::new();
    let mut name = None;
    for line in text.lines() {
        if !line.starts_with(' ') {
            name = name_and_rest(line.trim_start_matches('"')).map(|(name, _)| name);
        } else if let Some(rest) = line.strip_prefix("  version") {
            let version = rest.trim_matches([':', ' ', '"']);
            packages.extend(name.take().map(|name| Package::new(name, version, false)));
        }
    }
    Ok(packages)
}

fn toml_packages(text: &str) -> Result<Vec<Package>> {
    #[derive(Deserialize)]
    struct Lockfile {
        #[serde(default)]
        package: Vec<Entry>,
    }
    #[derive(Deserialize)]
    struct Entry {
        name: String,
        version: Option<String>,
    }
    let entries = toml::from_str::<Lockfile>(text)?.package;
    let package = |it: &Entry| Some(Package::new(&it.name, it.version.as_ref()?, false));
    Ok(entries.iter().filter_map(package).collect())
}

/// A replaced module has the version of its replacement, or the folder that stands in for it.
fn go(text: &str) -> Result<Vec<Package>> {
    let mut required = BTreeMap::new();
    let mut replaced = Vec::new();
    let mut block = None;
    for line in text.lines() {
        let code = line.split("//").next().unwrap_or(line).trim();
        if code.ends_with(['(', ')']) {
            block = code.strip_suffix('(').map(str::trim);
            continue;
        }
        let words = code.split_whitespace().map(|word| word.trim_matches('"'));
        match block.into_iter().chain(words).collect::<Vec<_>>()[..] {
            ["require", module, version] => drop(required.insert(module, version)),
            ["replace", module, "=>", .., new] => replaced.push((module, None, new)),
            ["replace", module, old, "=>", .., new] => replaced.push((module, Some(old), new)),
            _ => {}
        }
    }
    for (module, old, new) in replaced {
        let version = required.get_mut(module);
        if let Some(version) = version.filter(|it| old.is_none_or(|old| old == **it)) {
            *version = new;
        }
    }
    let package = |(module, version)| Package::new(module, version, false);
    Ok(required.into_iter().map(package).collect())
}
