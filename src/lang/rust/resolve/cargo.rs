//! What `Cargo.toml` says: a package's targets, and the crates that it uses.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::MANIFEST;
use crate::base::files::normalise;
use crate::lang::layout::Layout;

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

/// The roots of the crates that the manifest names, and of its library and program.
pub fn named_roots<'l>(layout: &'l Layout, package: &Path) -> &'l [PathBuf] {
    layout.remembered::<Vec<_>>(package, "cargo targets", || {
        let manifest = manifest(layout, package);
        let mut roots = vec![library_path(manifest).to_owned(), "src/main.rs".to_owned()];
        for (kind, folder, _) in KINDS {
            for target in manifest[kind].as_array().into_iter().flatten() {
                let name = target["name"].as_str().unwrap_or_default();
                match target["path"].as_str() {
                    Some(path) => roots.push(path.to_owned()),
                    None => {
                        roots.extend([".rs", "/main.rs"].map(|it| format!("{folder}/{name}{it}")))
                    }
                }
            }
        }
        let roots = roots.iter().map(|root| normalise(&package.join(root)));
        roots.filter(|root| layout.is_file(root)).collect()
    })
}

/// The roots of all the package's crates.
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
    found.chain(named_roots(layout, package).to_vec()).collect()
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
