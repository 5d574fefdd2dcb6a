//! Finds the files behind Rust's modules and crates.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::Rust;
use crate::base::files::normalise;
use crate::base::source::decode;
use crate::lang::ir::Module;
use crate::lang::layout::Layout;
use crate::lang::packaging::Packaging;

const MANIFEST: &str = "Cargo.toml";

impl Packaging for Rust {
    fn manifests(&self) -> &'static [&'static str] {
        &[MANIFEST]
    }

    fn test_folders(&self) -> &'static [&'static str] {
        &["benches"]
    }

    fn built_folders(&self) -> &'static [(&'static str, &'static [&'static str])] {
        &[("target", &[MANIFEST])]
    }

    fn shares_test_files(&self) -> bool {
        true
    }

    fn is_test_file(&self, name: &str) -> bool {
        name == "tests.rs"
    }

    fn may_hold_tests<'p>(&self, _: &'p Path, _: &dyn Fn() -> &'p Path) -> bool {
        true
    }

    fn resolve(&self, layout: &Layout, from: &Module, specifier: &str) -> Option<PathBuf> {
        declared_module(layout, &from.source.path, specifier)
    }

    fn parent_module(&self, layout: &Layout, path: &Path) -> Option<(PathBuf, String)> {
        parent_module(layout, path)
    }

    fn library(&self, layout: &Layout, from: &Path, name: &str) -> Option<PathBuf> {
        library(layout, from, name)
    }
}

/// Cargo makes a crate of each file directly in these folders.
fn is_target_folder(layout: &Layout, folder: &Path) -> bool {
    folder.ends_with("src/bin")
        || ["tests", "benches", "examples"]
            .iter()
            .any(|name| folder.ends_with(name))
            && layout.is_file(&folder.with_file_name(MANIFEST))
}

/// The file of `mod name;`. The specifier is its path without an ending, or that of `#[path]`.
fn declared_module(layout: &Layout, from: &Path, specifier: &str) -> Option<PathBuf> {
    let folder = from.parent()?;
    let candidates = if specifier.ends_with(".rs") {
        vec![normalise(&folder.join(specifier))]
    } else {
        let targets = [
            from.with_extension("").join(specifier),
            folder.join(specifier),
        ];
        targets
            .iter()
            .flat_map(|target| [target.with_extension("rs"), target.join("mod.rs")])
            .collect()
    };
    candidates
        .into_iter()
        .find(|file| file != from && layout.is_file(file))
}

fn parent_module(layout: &Layout, path: &Path) -> Option<(PathBuf, String)> {
    let module = match path.file_stem()?.to_str()? {
        "lib" | "main" => return None,
        "mod" => path.parent()?.to_owned(),
        _ => path.with_extension(""),
    };
    let (folder, name) = (module.parent()?, module.file_name()?.to_str()?);
    let mut candidates: Vec<_> = ["mod.rs", "lib.rs", "main.rs"]
        .map(|file| folder.join(file))
        .into();
    candidates.push(folder.with_extension("rs"));
    if is_target_folder(layout, folder) {
        candidates.extend(target_roots(layout, folder));
    } else if let Some(above) = folder
        .parent()
        .filter(|above| is_target_folder(layout, above))
    {
        candidates.extend(target_roots(layout, above));
    }
    candidates.retain(|file| file != path && layout.is_file(file));
    let declaration = format!("mod {name};");
    let declares = |file: &&PathBuf| {
        layout
            .files
            .read(file)
            .is_ok_and(|bytes| decode(&bytes).contains(&declaration))
    };
    let only = candidates
        .first()
        .filter(|_| candidates.len() == 1 && !is_target_folder(layout, folder));
    Some((
        only.or_else(|| candidates.iter().find(declares))?.clone(),
        name.to_owned(),
    ))
}

/// The roots of test crates that the manifest names, which may gather the files beside them.
fn target_roots(layout: &Layout, folder: &Path) -> Vec<PathBuf> {
    let manifest = layout.manifest(&folder.with_file_name(MANIFEST));
    let targets = manifest
        .and_then(|manifest| manifest["test"].as_array())
        .into_iter()
        .flatten();
    let named = targets.filter_map(|target| match target["path"].as_str() {
        Some(path) => Some(folder.with_file_name(path)),
        None => Some(folder.join(target["name"].as_str()?).with_extension("rs")),
    });
    named.take(8).collect()
}

/// The root file of the crate of this name: the package's own, or one that it depends on by path.
fn library(layout: &Layout, from: &Path, name: &str) -> Option<PathBuf> {
    layout.folders_above(from).into_iter().find_map(|folder| {
        let manifest = layout.manifest(&folder.join(MANIFEST))?;
        let own_name = manifest["lib"]["name"]
            .as_str()
            .or(manifest["package"]["name"].as_str());
        if own_name.is_some_and(|own| is_named(own, name)) {
            return root_file(layout, folder);
        }
        let tables = [
            &manifest["dependencies"],
            &manifest["dev-dependencies"],
            &manifest["workspace"]["dependencies"],
            &manifest["patch"]["crates-io"],
        ];
        let mut dependencies = tables.into_iter().filter_map(Value::as_object).flatten();
        dependencies.find_map(|(key, entry)| {
            let path = entry["path"].as_str().filter(|_| is_named(key, name))?;
            root_file(layout, &normalise(&folder.join(path)))
        })
    })
}

fn is_named(package: &str, name: &str) -> bool {
    package.len() == name.len() && package.replace('-', "_") == name
}

fn root_file(layout: &Layout, package: &Path) -> Option<PathBuf> {
    let manifest = layout.manifest(&package.join(MANIFEST))?;
    let file = normalise(&package.join(manifest["lib"]["path"].as_str().unwrap_or("src/lib.rs")));
    layout.is_file(&file).then_some(file)
}
