//! Finds the file behind an `import` or `require`.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::EXTENSIONS;
use super::TypeScript;
use crate::base::files::normalise;
use crate::lang::ir::Module;
use crate::lang::layout::Layout;
use crate::lang::packaging::Packaging;

/// Folders of compiled output, whose sources are looked for in `src`.
const BUILT: [&str; 4] = ["dist", "build", "lib", "out"];

const TEST_FOLDERS: &[&str] = &["test", "tests", "__tests__", "spec"];

impl Packaging for TypeScript {
    fn manifests(&self) -> &'static [&'static str] {
        &["package.json", "deno.json"]
    }

    fn test_folders(&self) -> &'static [&'static str] {
        &["__tests__", "__mocks__", "spec", "specs", "e2e", "cypress"]
    }

    fn built_folders(&self) -> &'static [(&'static str, &'static [&'static str])] {
        &[("build", &["package.json"]), ("dist", &["package.json"])]
    }

    fn is_test_file(&self, name: &str) -> bool {
        let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
        let endings = [
            ".test", ".spec", "_test", "_spec", "-test", ".test-d", ".spec-d", ".bench",
        ];
        endings.iter().any(|ending| stem.ends_with(ending))
    }

    fn may_hold_tests<'p>(&self, path: &'p Path, within_project: &dyn Fn() -> &'p Path) -> bool {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        let is_in = |path: &Path, names: &[&str]| {
            path.parent()
                .into_iter()
                .flatten()
                .any(|folder| names.iter().any(|name| folder == *name))
        };
        self.is_test_file(&name)
            || matches!(&*stem, "test" | "spec")
            || stem.starts_with("test-")
            || is_in(path, TEST_FOLDERS)
                && is_in(within_project(), TEST_FOLDERS)
                && !is_in(within_project(), &["fixture", "fixtures", "__fixtures__"])
                && !stem.ends_with(".d")
    }

    fn resolve(&self, layout: &Layout, from: &Module, specifier: &str) -> Option<PathBuf> {
        module(layout, &from.source.path, specifier)
    }
}

fn module(layout: &Layout, from: &Path, specifier: &str) -> Option<PathBuf> {
    if specifier.starts_with('.') {
        let target = normalise(&from.parent()?.join(specifier));
        return source_at(layout, &target).or_else(|| unbuilt(layout, &target));
    }
    if specifier.contains(':') {
        return None;
    }
    layout.folders_above(from).into_iter().find_map(|folder| {
        let configs = [
            "tsconfig.json",
            "jsconfig.json",
            "tsconfig.app.json",
            "tsconfig.base.json",
        ];
        (configs.iter())
            .find_map(|name| aliased(layout, &folder.join(name), specifier, 0))
            .or_else(|| in_package(layout, folder, specifier))
            .or_else(|| {
                let mut members = workspace(layout, folder).into_iter();
                members.find_map(|member| in_package(layout, &member, specifier))
            })
            .or_else(|| conventional(layout, folder, specifier))
    })
}

fn source_at(layout: &Layout, target: &Path) -> Option<PathBuf> {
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
            let manifest = layout.manifest(&folder.join("package.json"));
            let main = manifest
                .and_then(|manifest| manifest["main"].as_str())
                .unwrap_or("src/index");
            let main = normalise(&folder.join(main)).with_extension("");
            with_any_ending(&folder.join("src/index")).or_else(|| with_any_ending(&main))
        })
    })
}

fn unbuilt(layout: &Layout, target: &Path) -> Option<PathBuf> {
    let built = target
        .ancestors()
        .find(|folder| BUILT.iter().any(|name| folder.ends_with(name)))?;
    source_at(
        layout,
        &built
            .with_file_name("src")
            .join(target.strip_prefix(built).ok()?),
    )
}

/// What `*` stands for when a specifier fits a pattern of `paths` or `imports`.
fn fit<'s>(pattern: &str, specifier: &'s str) -> Option<&'s str> {
    match pattern.split_once('*') {
        Some((before, after)) => specifier.strip_prefix(before)?.strip_suffix(after),
        None => (pattern == specifier).then_some(""),
    }
}

fn mapped(layout: &Layout, base: &Path, map: &Value, specifier: &str) -> Option<PathBuf> {
    // Sorted in reverse, a longer pattern comes before the one that it extends.
    map.as_object()?
        .iter()
        .rev()
        .find_map(|(pattern, targets)| {
            let rest = fit(pattern, specifier)?;
            strings(targets).into_iter().find_map(|target| {
                let target = normalise(&base.join(target.replace('*', rest)));
                unbuilt(layout, &target).or_else(|| source_at(layout, &target))
            })
        })
}

fn strings(value: &Value) -> Vec<&str> {
    match value {
        Value::String(text) => vec![text],
        Value::Array(items) => items.iter().flat_map(strings).collect(),
        Value::Object(conditions) => conditions.values().flat_map(strings).collect(),
        _ => Vec::new(),
    }
}

fn aliased(layout: &Layout, file: &Path, specifier: &str, depth: usize) -> Option<PathBuf> {
    let (config, folder) = (layout.manifest(file).filter(|_| depth < 4)?, file.parent()?);
    let options = &config["compilerOptions"];
    let base = options["baseUrl"]
        .as_str()
        .map(|base| normalise(&folder.join(base)));
    mapped(
        layout,
        base.as_deref().unwrap_or(folder),
        &options["paths"],
        specifier,
    )
    .or_else(|| source_at(layout, &base?.join(specifier)))
    .or_else(|| {
        strings(&config["extends"])
            .into_iter()
            .take(4)
            .find_map(|parent| {
                let parent = format!("{}.json", parent.trim_end_matches(".json"));
                aliased(
                    layout,
                    &normalise(&folder.join(parent)),
                    specifier,
                    depth + 1,
                )
            })
    })
}

fn in_package(layout: &Layout, folder: &Path, specifier: &str) -> Option<PathBuf> {
    let manifest = layout.manifest(&folder.join("package.json"))?;
    if specifier.starts_with('#') {
        return mapped(layout, folder, &manifest["imports"], specifier);
    }
    match specifier.strip_prefix(manifest["name"].as_str()?)? {
        "" => ["src/index", "source/index", ""]
            .iter()
            .find_map(|entry| source_at(layout, &folder.join(entry))),
        rest => {
            let inside = rest.strip_prefix('/')?;
            source_at(layout, &folder.join("src").join(inside))
                .or_else(|| mapped(layout, folder, &manifest["exports"], &format!(".{rest}")))
                .or_else(|| source_at(layout, &folder.join(inside)))
        }
    }
}

fn workspace(layout: &Layout, folder: &Path) -> Vec<PathBuf> {
    let Some(manifest) = layout.manifest(&folder.join("package.json")) else {
        return Vec::new();
    };
    let mut patterns = strings(&manifest["workspaces"]);
    if layout.is_file(&folder.join("pnpm-workspace.yaml")) {
        patterns.extend(["packages/*", "apps/*", "libs/*"]);
    }
    patterns
        .into_iter()
        .flat_map(|pattern| layout.folders_matching(folder, pattern))
        .collect()
}

/// `@/x` and `~/x` are often set only in a bundler's configuration, which is code.
fn conventional(layout: &Layout, folder: &Path, specifier: &str) -> Option<PathBuf> {
    let inside = specifier
        .strip_prefix("@/")
        .or(specifier.strip_prefix("~/"))?;
    layout.manifest(&folder.join("package.json"))?;
    source_at(layout, &folder.join("src").join(inside))
        .or_else(|| source_at(layout, &folder.join(inside)))
}
