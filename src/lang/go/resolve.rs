//! Finds Go's packages through go.mod and go.work, and the files that make up each.

use std::path::{Path, PathBuf};

use serde_json::{Map, Value};

use super::Go;
use crate::base::files::normalise;
use crate::base::source::decode;
use crate::lang::ir::Module;
use crate::lang::layout::Layout;
use crate::lang::packaging::Packaging;

const MODULE: &str = "go.mod";
const WORKSPACE: &str = "go.work";

impl Packaging for Go {
    fn manifests(&self) -> &'static [&'static str] {
        &[MODULE, WORKSPACE]
    }

    fn built_folders(&self) -> &'static [(&'static str, &'static [&'static str])] {
        &[("vendor", &[MODULE, WORKSPACE])]
    }

    /// The folder of each module that the file names, by its path; and those that it `use`s.
    fn read_manifest(&self, name: &str, text: &str) -> Option<Value> {
        self.manifests().contains(&name).then_some(())?;
        let (mut modules, mut used) = (Map::new(), Vec::new());
        let mut block = None;
        for line in text.lines() {
            let words = line.split("//").next().unwrap_or("").split_whitespace();
            let words = block
                .into_iter()
                .chain(words.map(|it| it.trim_matches(['"', '`'])));
            match words.collect::<Vec<_>>()[..] {
                [verb, "("] => block = Some(verb),
                [_, ")"] => block = None,
                ["module", path] => _ = modules.insert(path.into(), ".".into()),
                ["replace", path, .., "=>", folder] => {
                    _ = modules.insert(path.into(), folder.into())
                }
                ["use", folder] => used.push(folder),
                _ => {}
            }
        }
        Some(serde_json::json!({"modules": modules, "use": used}))
    }

    fn shares_test_files(&self) -> bool {
        true
    }

    fn is_test_file(&self, name: &str) -> bool {
        name.ends_with("_test.go")
    }

    fn may_hold_tests<'p>(&self, path: &'p Path, within_project: &dyn Fn() -> &'p Path) -> bool {
        let is_ignored = |name: &std::ffi::OsStr| {
            name == "testdata" || name.as_encoded_bytes().starts_with(b"_")
        };
        is_test(path) && !within_project().iter().any(is_ignored)
    }

    /// An external test also sees what the package's own test files export.
    fn resolve(&self, layout: &Layout, from: &Module, specifier: &str) -> Option<PathBuf> {
        let path = &from.source.path;
        let folder = package_folder(layout, path, specifier)?;
        let own = package_clause(&from.source.text).and_then(|name| name.strip_suffix("_test"));
        let own = own.filter(|_| path.parent() == Some(&folder));
        let files = own.map(|name| self.package_files(layout, &folder, name));
        let exporter = files.into_iter().flatten().find(|file| is_test(file));
        Some(exporter.unwrap_or(folder))
    }

    /// What is shipped has no name here. A test file sees all the files with its own clause.
    fn package<'m>(&self, module: &'m Module) -> Option<(&'m Path, &'m str)> {
        let source = &module.source;
        match source.text.is_empty() {
            true => Some((&source.path, "")),
            false if is_test(&source.path) => {
                Some((source.path.parent()?, package_clause(&source.text)?))
            }
            false => Some((source.path.parent()?, "")),
        }
    }

    fn package_files(&self, layout: &Layout, folder: &Path, name: &str) -> Vec<PathBuf> {
        let has_clause = |file: &Path| {
            let bytes = layout.files.read(file).unwrap_or_default();
            package_clause(&decode(&bytes)) == Some(name)
        };
        let mut files = layout.files.list(folder);
        files.retain(|file| {
            file.extension().is_some_and(|extension| extension == "go")
                && layout.is_file(file)
                && if name.is_empty() {
                    !is_test(file)
                } else {
                    has_clause(file)
                }
        });
        files
    }
}

fn is_test(path: &Path) -> bool {
    Go.is_test_file(&path.file_name().unwrap_or_default().to_string_lossy())
}

/// The name after `package`, before which only comments may stand.
fn package_clause(mut text: &str) -> Option<&str> {
    loop {
        text = text.trim_start();
        text = match (text.strip_prefix("//"), text.strip_prefix("/*")) {
            (Some(comment), _) => comment.split_once('\n')?.1,
            (_, Some(comment)) => comment.split_once("*/")?.1,
            _ => break,
        };
    }
    let name = text.strip_prefix("package")?.trim_start();
    name.split(|each: char| !each.is_alphanumeric() && each != '_')
        .next()
}

/// An import path is that of a module and then a folder in it. The longest module wins.
fn package_folder(layout: &Layout, from: &Path, specifier: &str) -> Option<PathBuf> {
    let mut manifests = Vec::new();
    for folder in layout.folders_above(from) {
        let workspace = folder.join(WORKSPACE);
        let used = layout
            .manifest(&workspace)
            .and_then(|it| it["use"].as_array());
        let used = used.into_iter().flatten().filter_map(Value::as_str);
        manifests.extend(used.map(|member| normalise(&folder.join(member)).join(MODULE)));
        manifests.extend([folder.join(MODULE), workspace]);
    }
    let mut candidates = Vec::new();
    for manifest in &manifests {
        let modules = layout
            .manifest(manifest)
            .and_then(|it| it["modules"].as_object());
        candidates.extend(modules.into_iter().flatten().filter_map(|(module, root)| {
            let inner = Path::new(specifier).strip_prefix(module).ok()?;
            let folder = normalise(&manifest.parent()?.join(root.as_str()?).join(inner));
            layout
                .is_dir(&folder)
                .then_some((inner.as_os_str().len(), folder))
        }));
    }
    let nearest = candidates.into_iter().min_by_key(|(rest, _)| *rest);
    nearest.map(|(_, folder)| folder)
}
