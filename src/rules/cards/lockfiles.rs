//! The versions of libraries in a project's lockfiles.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::{Context, Result};
use jsonc_parser::cst::{CstObjectProp, CstRootNode};
use serde::Deserialize;

use super::lock::Versions;
use crate::base::files::display_path;
use crate::base::source::decode;
use crate::lang::GoManifest;

type Parser = fn(&str, &Wanted) -> Result<Vec<Package>>;
/// What two spellings of one package's name share.
type Folding = fn(&str) -> String;
/// Each `name@range` that a `package.json` around the card asks for.
type Wanted = BTreeSet<String>;

const LOCKFILES: [(&str, Parser, Folding); 11] = [
    ("package-lock.json", npm, str::to_lowercase),
    ("npm-shrinkwrap.json", npm, str::to_lowercase),
    ("pnpm-lock.yaml", pnpm, str::to_lowercase),
    ("yarn.lock", yarn, str::to_lowercase),
    ("bun.lock", bun, str::to_lowercase),
    ("uv.lock", toml_packages, normalised),
    ("poetry.lock", toml_packages, normalised),
    ("pylock.toml", toml_packages, normalised),
    ("Cargo.lock", toml_packages, normalised),
    ("go.mod", go, str::to_lowercase),
    ("gradle.lockfile", gradle, str::to_lowercase),
];
const GROUPS: [&str; 3] = ["dependencies", "devDependencies", "optionalDependencies"];

struct Package {
    name: String,
    version: String,
    /// The lockfile shows that this copy is there only for another library.
    is_indirect: bool,
}

impl Package {
    fn new(name: &str, version: &str, is_indirect: bool) -> Self {
        Package {
            name: name.to_owned(),
            version: version.to_owned(),
            is_indirect,
        }
    }

    /// A git dependency moves while its version stays, so it is written `0.1.0#COMMIT`.
    fn at_commit_in(mut self, source: &str) -> Self {
        // A registry's address may end in the checksum of its archive.
        let is_git = source.contains("git") && !source.contains(".tgz#");
        let words = source.rsplit(|it: char| !it.is_ascii_alphanumeric());
        let mut hashes =
            words.filter(|it| it.len() == 40 && it.bytes().all(|b| b.is_ascii_hexdigit()));
        if let Some(commit) = hashes.next().filter(|_| is_git) {
            self.version += &format!("#{commit}");
        }
        self
    }
}

/// Python and Cargo take `-`, `_` and letter case as one.
fn normalised(name: &str) -> String {
    name.to_lowercase().replace(['_', '.'], "-")
}

/// Not through `Files`: a lockfile may pass the size limit of sources.
fn read(file: &Path) -> Option<Result<String>> {
    file.is_file().then(|| Ok(decode(&std::fs::read(file)?)))
}

/// Each library's versions, from the first of `folders` whose lockfiles list it.
pub fn versions(libraries: &[&str], folders: &[&Path], current_dir: &Path) -> Result<Versions> {
    let mut versions: Versions =
        (libraries.iter().map(|&it| (it.to_owned(), BTreeSet::new()))).collect();
    let around = |name| {
        folders
            .iter()
            .filter_map(move |it| read(&it.join(name))?.ok())
    };
    let wanted = around("package.json")
        .flat_map(|it| requests(&it))
        .collect();
    for folder in folders {
        if versions.values().all(|found| !found.is_empty()) {
            break;
        }
        let mut packages = Vec::new();
        for (name, parse, fold) in LOCKFILES {
            let file = folder.join(name);
            let Some(mut text) = read(&file) else {
                continue;
            };
            // Its replacements come last, so they override those of the module.
            if name == "go.mod" {
                text = text.map(|it| it + "\n" + &around("go.work").next().unwrap_or_default());
            }
            let found = (text.and_then(|text| parse(&text, &wanted))).with_context(|| {
                format!(
                    "cannot read the lockfile {}",
                    display_path(&file, current_dir)
                )
            })?;
            packages.extend(found.into_iter().map(|it| (it, fold)));
        }
        for (library, found) in versions.iter_mut().filter(|it| it.1.is_empty()) {
            let copies = packages
                .iter()
                .filter(|(it, fold)| fold(&it.name) == fold(library));
            let mut copies: Vec<_> = copies.map(|(it, _)| it).collect();
            if copies.iter().any(|it| !it.is_indirect) {
                copies.retain(|it| !it.is_indirect);
            }
            found.extend(copies.into_iter().map(|it| it.version.clone()));
        }
    }
    Ok(versions)
}

fn requests(manifest: &str) -> Vec<String> {
    let manifest: serde_json::Value = serde_json::from_str(manifest).unwrap_or_default();
    let groups = GROUPS.iter().filter_map(|it| manifest[it].as_object());
    let request =
        |(name, range): (_, &serde_json::Value)| Some(format!("{name}@{}", range.as_str()?));
    groups.flatten().filter_map(request).collect()
}

fn npm(text: &str, _: &Wanted) -> Result<Vec<Package>> {
    #[derive(Default, Deserialize)]
    #[serde(default)]
    struct Lockfile {
        packages: BTreeMap<String, Installed>,
        /// Format 1 has only these.
        dependencies: BTreeMap<String, Installed>,
    }
    #[derive(Default, Deserialize)]
    #[serde(default)]
    struct Installed {
        version: Option<String>,
        resolved: serde_json::Value,
    }
    let lockfile: Lockfile = serde_json::from_str(text)?;
    let installed = lockfile.packages.iter().filter_map(|(path, entry)| {
        let (above, name) = path.rsplit_once("node_modules/")?;
        let package = Package::new(
            name,
            entry.version.as_ref()?,
            above.contains("node_modules/"),
        );
        Some(package.at_commit_in(&entry.resolved.to_string()))
    });
    let listed = (lockfile.dependencies.iter())
        .filter_map(|(name, entry)| Some(Package::new(name, entry.version.as_ref()?, false)));
    Ok(if lockfile.packages.is_empty() {
        listed.collect()
    } else {
        installed.collect()
    })
}

/// `"is-odd/is-number": ["is-number@6.0.0", ...]` is the copy that `is-odd` has for itself.
fn bun(text: &str, _: &Wanted) -> Result<Vec<Package>> {
    let document = CstRootNode::parse(text, &Default::default())?;
    let packages = document
        .object_value()
        .and_then(|it| it.object_value("packages"));
    let package = |entry: CstObjectProp| {
        let id = entry.array_value()?.elements().first()?.as_string_lit()?;
        let id = id.decoded_value().ok()?;
        let (name, version) = name_and_rest(&id)?;
        Some(Package::new(name, version, entry.decoded_name()? != name))
    };
    Ok((packages.iter().flat_map(|it| it.properties()))
        .filter_map(package)
        .collect())
}

fn pnpm(text: &str, _: &Wanted) -> Result<Vec<Package>> {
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
            for (name, entry) in GROUPS.iter().flat_map(|group| entries(&importer[group])) {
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
fn yarn(text: &str, wanted: &Wanted) -> Result<Vec<Package>> {
    let lines: Vec<_> = text.lines().collect();
    let package = |entry: &[&str]| {
        let field = |key: &str| {
            let value = entry.iter().find_map(|it| it.strip_prefix(key));
            value.map(|it| it.trim_matches([':', ' ', '"']))
        };
        let heading = entry[0]
            .trim_end_matches(':')
            .replace('"', "")
            .replace("@npm:", "@");
        let is_direct = heading.split(", ").any(|request| wanted.contains(request));
        let package = Package::new(name_and_rest(&heading)?.0, field("  version")?, !is_direct);
        Some(package.at_commit_in(field("  resolved").or(field("  resolution")).unwrap_or("")))
    };
    Ok((lines
        .chunk_by(|_, next| next.starts_with(' '))
        .filter_map(package))
    .collect())
}

fn toml_packages(text: &str, _: &Wanted) -> Result<Vec<Package>> {
    #[derive(Deserialize)]
    struct Lockfile {
        #[serde(default, alias = "packages")]
        package: Vec<Entry>,
    }
    #[derive(Deserialize)]
    struct Entry {
        name: String,
        #[serde(default)]
        version: String,
        #[serde(alias = "vcs")]
        source: Option<toml::Value>,
    }
    let entries = toml::from_str::<Lockfile>(text)?.package;
    let packages = entries.iter().map(|it| {
        let source = it.source.as_ref().map(toml::Value::to_string);
        Package::new(&it.name, &it.version, false).at_commit_in(&source.unwrap_or_default())
    });
    Ok(packages.filter(|it| !it.version.is_empty()).collect())
}

/// A line is `GROUP:ARTIFACT:VERSION=CONFIGURATIONS`. A card may leave the group out.
fn gradle(text: &str, _: &Wanted) -> Result<Vec<Package>> {
    let ids = text
        .lines()
        .filter_map(|it| it.split_once('=')?.0.rsplit_once(':'));
    let packages = ids.flat_map(|(name, version)| {
        let artifact = name.rsplit(':').next().unwrap_or(name);
        [name, artifact].map(|name| Package::new(name, version, false))
    });
    Ok(packages.collect())
}

/// A replaced module has the version of its replacement, or the folder that stands in for it.
fn go(text: &str, _: &Wanted) -> Result<Vec<Package>> {
    let manifest = GoManifest::parse(text);
    let required = manifest.requires.iter().map(|(module, version)| {
        let mut replaces = manifest.replaces.iter();
        let replace =
            replaces.rfind(|it| it.path == *module && it.version.iter().all(|it| it == version));
        let new = replace.map(|it| it.target_version.as_ref().unwrap_or(&it.target));
        (module.as_str(), new.unwrap_or(version).as_str())
    });
    let package = |(module, version)| Package::new(module, version, false);
    Ok(required.map(package).collect())
}
