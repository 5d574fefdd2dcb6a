//! What `Cargo.toml` says: a package's targets, and the crates that it uses.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::MANIFEST;
use crate::base::files::normalise;
use crate::lang::layout::Layout;

const PROGRAM: &str = "src/main.rs";
/// Each kind of target, with the folder in which Cargo finds it and the key that turns that off.
const KINDS: [(&str, &str, &str); 4] = [
    ("bin", "src/bin", "autobins"),
    ("test", "tests", "autotests"),
    ("bench", "benches", "autobenches"),
    ("example", "examples", "autoexamples"),
];

fn manifest<'l>(layout: &'l Layout, folder: &Path) -> &'l Value {
    (layout.manifest(&folder.join(MANIFEST))).unwrap_or(&Value::Null)
}

/// The folder of the package that holds a file.
pub fn package<'p>(layout: &Layout, path: &'p Path) -> Option<&'p Path> {
    let mut above = layout.folders_above(path).into_iter();
    let nearest = above.find(|folder| layout.is_file(&folder.join(MANIFEST)))?;
    manifest(layout, nearest).get("package").map(|_| nearest)
}

/// Cargo makes a crate of each file directly in such a folder.
pub fn is_target_folder(layout: &Layout, folder: &Path) -> bool {
    folder.ends_with("src/bin")
        || KINDS.iter().any(|(_, name, _)| folder.ends_with(name))
            && layout.is_file(&folder.with_file_name(MANIFEST))
}

/// The library, the program and the targets that the manifest names: each root with its table.
fn targets<'l>(layout: &'l Layout, package: &Path) -> &'l [(PathBuf, Value)] {
    layout.remembered::<Vec<_>>(package, "cargo targets", || {
        let manifest = manifest(layout, package);
        let mut roots = vec![
            (library_path(manifest).to_owned(), &manifest["lib"]),
            (PROGRAM.to_owned(), &Value::Null),
        ];
        for (kind, folder, _) in KINDS {
            for target in manifest[kind].as_array().into_iter().flatten() {
                let name = target["name"].as_str().unwrap_or_default();
                let usual = [".rs", "/main.rs"].map(|it| (format!("{folder}/{name}{it}"), target));
                match target["path"].as_str() {
                    Some(path) => roots.push((path.to_owned(), target)),
                    None if kind == "bin" && manifest["package"]["name"] == name => {
                        roots.extend(usual.into_iter().chain([(PROGRAM.to_owned(), target)]))
                    }
                    None => roots.extend(usual),
                }
            }
        }
        let roots =
            (roots.into_iter()).map(|(it, table)| (normalise(&package.join(it)), table.clone()));
        roots.filter(|(root, _)| layout.is_file(root)).collect()
    })
}

/// The roots of the crates that the manifest names, and of its library and program.
pub fn named_roots<'l>(layout: &'l Layout, package: &Path) -> Vec<&'l PathBuf> {
    targets(layout, package).iter().map(|it| &it.0).collect()
}

/// The roots of the package's crates, but for those that it keeps from being tested.
pub fn roots(layout: &Layout, package: &Path) -> Vec<PathBuf> {
    let settings = &manifest(layout, package)["package"];
    let searched = KINDS.iter().filter(|(_, _, key)| settings[key] != false);
    let entries = searched.flat_map(|(_, folder, _)| layout.files.list(&package.join(folder)));
    let found = entries.map(
        |entry| match entry.extension().is_some_and(|it| it == "rs") {
            true => entry,
            false => entry.join("main.rs"),
        },
    );
    let build = package.join(settings["build"].as_str().unwrap_or("build.rs"));
    let found = found.chain([build]).filter(|root| layout.is_file(root));
    let roots = found.chain(named_roots(layout, package).into_iter().cloned());
    (roots.filter(|root| !switches_off(layout, package, root, "test"))).collect()
}

/// Whether the manifest sets a key such as `test` to false for the target with this root.
fn switches_off(layout: &Layout, package: &Path, root: &Path, key: &str) -> bool {
    let mut targets = targets(layout, package).iter();
    targets.any(|(file, settings)| file == root && settings[key] == false)
}

/// An optional dependency is a feature too.
pub fn may_have_feature(layout: &Layout, package: &Path, name: &str) -> bool {
    let own = manifest(layout, package);
    let platforms = own["target"]
        .as_object()
        .into_iter()
        .flat_map(|it| it.values());
    let mut tables = [own]
        .into_iter()
        .chain(platforms)
        .map(|it| &it["dependencies"]);
    own["features"].get(name).is_some() || tables.any(|it| it.get(name).is_some())
}

/// Whether this is a feature such as `slow-tests = []`, which no other feature enables and the
/// library mentions only among its tests.
pub fn is_idle_feature(layout: &Layout, package: &Path, name: &str) -> bool {
    let (features, quoted) = (
        &manifest(layout, package)["features"],
        format!("\"{name}\""),
    );
    let mentions_it = |text: String| {
        text.split("#[cfg(test)]")
            .next()
            .is_some_and(|it| it.contains(&quoted))
    };
    let is_mentioned = || {
        let files = super::modules::compiled(layout, package);
        let source = package.join("src");
        (files.into_iter().flatten())
            .any(|it| it.starts_with(&source) && layout.text(it).is_some_and(mentions_it))
    };
    features[name].as_array().is_some_and(Vec::is_empty)
        && features.to_string().matches(&quoted).count() == 1
        && !layout.remembered(package, &format!("mentions feature {name}"), is_mentioned)
}

/// Whether this is the root of a target that requires an idle feature.
pub fn needs_idle_feature(layout: &Layout, path: &Path) -> bool {
    let Some(package) = package(layout, path) else {
        return false;
    };
    let own = targets(layout, package).iter().filter(|it| it.0 == path);
    let required = own
        .filter_map(|it| it.1["required-features"].as_array())
        .flatten();
    required
        .filter_map(Value::as_str)
        .any(|it| is_idle_feature(layout, package, it))
}

pub fn has_build_script(layout: &Layout, package: &Path) -> bool {
    manifest(layout, package)["package"]["build"].is_string()
        || layout.is_file(&package.join("build.rs"))
}

/// Whether this is the root of a `[[test]]` whose own `main` runs it.
pub fn has_own_harness(layout: &Layout, path: &Path) -> bool {
    package(layout, path).is_some_and(|package| {
        let tests = manifest(layout, package)["test"].as_array();
        let mut own = targets(layout, package).iter().filter(|it| it.0 == path);
        own.any(|(_, it)| it["harness"] == false && tests.is_some_and(|tests| tests.contains(it)))
    })
}

/// The root file of the crate of this name: the package's own, or one that it depends on by path.
pub fn library(layout: &Layout, from: &Path, name: &str) -> Option<PathBuf> {
    layout.folders_above(from).into_iter().find_map(|folder| {
        let known = layout.remembered(folder, "cargo libraries", || libraries(layout, folder));
        Some(known.iter().find(|(own, _)| own == name)?.1.clone())
    })
}

/// Each crate that the manifest in a folder brings, by the name that code uses for it.
fn libraries(layout: &Layout, folder: &Path) -> Vec<(String, PathBuf)> {
    let own = manifest(layout, folder);
    let platforms = own["target"]
        .as_object()
        .into_iter()
        .flat_map(|it| it.values());
    let patches = own["patch"]
        .as_object()
        .into_iter()
        .flat_map(|it| it.values());
    let tables = ([own, &own["workspace"]].into_iter().chain(platforms))
        .flat_map(|owner| [&owner["dependencies"], &owner["dev-dependencies"]])
        .chain(patches);
    let dependencies = tables.filter_map(Value::as_object).flatten();
    let dependencies = dependencies.filter_map(|(key, entry)| {
        let renamed = entry.get("package").map(|_| key.as_str());
        Some((renamed, normalise(&folder.join(entry["path"].as_str()?))))
    });
    let library = |(renamed, package): (Option<&str>, PathBuf)| {
        let manifest = manifest(layout, &package);
        let name = (renamed.or(manifest["lib"]["name"].as_str()))
            .or(manifest["package"]["name"].as_str())?;
        let root = normalise(&package.join(library_path(manifest)));
        (layout.is_file(&root)).then(|| (name.replace('-', "_"), root))
    };
    let packages = [(None, folder.to_owned())].into_iter().chain(dependencies);
    packages.filter_map(library).collect()
}

fn library_path(manifest: &Value) -> &str {
    manifest["lib"]["path"].as_str().unwrap_or("src/lib.rs")
}
