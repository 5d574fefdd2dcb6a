//! Finds the file behind a Python import.

use std::path::{Path, PathBuf};

use super::Python;
use crate::base::files::normalise;
use crate::lang::ir::Module;
use crate::lang::layout::Layout;
use crate::lang::packaging::Packaging;

const PACKAGE_FILE: &str = "__init__.py";

impl Packaging for Python {
    fn manifests(&self) -> &'static [&'static str] {
        &["pyproject.toml", "setup.py", "setup.cfg", "pytest.ini"]
    }

    fn built_folders(&self) -> &'static [(&'static str, &'static [&'static str])] {
        const BUILDERS: &[&str] = &["pyproject.toml", "setup.py", "setup.cfg"];
        &[("build", BUILDERS), ("dist", BUILDERS)]
    }

    fn is_test_file(&self, name: &str) -> bool {
        name.starts_with("test_")
            || name.ends_with("_test.py")
            || matches!(name, "tests.py" | "conftest.py")
    }

    fn may_hold_tests<'p>(&self, path: &'p Path, _: &dyn Fn() -> &'p Path) -> bool {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        name.starts_with("test") || name.ends_with("_test.py")
    }

    fn resolve(&self, layout: &Layout, from: &Module, specifier: &str) -> Option<PathBuf> {
        module(layout, from, specifier)
    }

    fn submodule(&self, layout: &Layout, package: &Path, name: &str) -> Option<PathBuf> {
        submodule(layout, package, name)
    }

    fn fixture_files(&self, layout: &Layout, path: &Path) -> Vec<PathBuf> {
        let candidates = layout
            .folders_above(path)
            .into_iter()
            .map(|up| up.join("conftest.py"));
        candidates.filter(|file| layout.is_file(file)).collect()
    }
}

fn module(layout: &Layout, from: &Module, specifier: &str) -> Option<PathBuf> {
    let dotted = specifier.trim_start_matches('.');
    let relative = dotted.replace('.', "/");
    let dots = specifier.len() - dotted.len();
    let path = &from.source.path;
    if dots > 0 {
        let target = path.ancestors().nth(dots)?.join(relative);
        return source_at(layout, &target).or(layout.is_dir(&target).then_some(target));
    }
    let roots = search_path(layout, from);
    let mut targets = roots.iter().map(|root| root.join(&relative));
    let found = targets
        .clone()
        .find_map(|target| source_at(layout, &target).filter(|file| file != path));
    // A package may be on the path itself. A bare name would mistake its `json.py` for Python's.
    let from_inside = || {
        let above = layout
            .folders_above(path)
            .into_iter()
            .filter(|_| dotted.contains('.'));
        above
            .map(|folder| folder.join(&relative))
            .find_map(|target| source_at(layout, &target))
    };
    found
        .or_else(|| targets.find(|target| is_namespace_package(layout, target)))
        .or_else(from_inside)
}

fn submodule(layout: &Layout, package: &Path, name: &str) -> Option<PathBuf> {
    let folder = if package.ends_with(PACKAGE_FILE) {
        package.parent()?
    } else {
        package
    };
    layout.is_dir(folder).then_some(())?;
    let target = folder.join(name);
    source_at(layout, &target).or(layout.is_dir(&target).then_some(target))
}

fn source_at(layout: &Layout, target: &Path) -> Option<PathBuf> {
    let mut candidates = [target.join(PACKAGE_FILE), target.with_extension("py")].into_iter();
    candidates.find(|file| layout.is_file(file))
}

fn is_namespace_package(layout: &Layout, folder: &Path) -> bool {
    let holds_code = |entry: &PathBuf| {
        entry.extension().is_some_and(|ending| ending == "py")
            || layout.is_file(&entry.join(PACKAGE_FILE))
    };
    layout.is_dir(folder) && layout.files.list(folder).iter().any(holds_code)
}

/// Where a runner, an installed project or the file itself is likely to point `sys.path`.
fn search_path(layout: &Layout, from: &Module) -> Vec<PathBuf> {
    let is_package = |folder: &Path| layout.is_file(&folder.join(PACKAGE_FILE));
    let above = layout.folders_above(&from.source.path);
    let mut roots = added_folders(layout, &from.source.text, &above);
    for folder in above.iter().filter(|folder| !is_package(folder)) {
        roots.extend([folder.to_path_buf(), folder.join("src"), folder.join("lib")]);
    }
    // A root with an `__init__.py`, or a folder of tests with one, is still imported from.
    roots.extend(above.last().map(|root| root.to_path_buf()));
    for named in &layout.options.implementation {
        let mut outside = named
            .ancestors()
            .filter(|up| layout.is_dir(up) && !is_package(up));
        roots.extend(
            outside
                .next()
                .into_iter()
                .chain(named.parent())
                .map(Path::to_owned),
        );
    }
    let of_tests = above.iter().filter(|folder| layout.is_test_folder(folder));
    roots.extend(of_tests.map(|folder| folder.to_path_buf()));
    roots.dedup();
    roots
}

/// Folders put on `sys.path`. The expression is not evaluated: the strings on its line are
/// joined and looked for from each folder above the file.
fn added_folders(layout: &Layout, text: &str, above: &[&Path]) -> Vec<PathBuf> {
    let mut folders = Vec::new();
    // Imports, and so the additions that matter, stand at the top.
    let head = &text[..text.floor_char_boundary(4096)];
    for (at, _) in head.match_indices("sys.path") {
        let line = text[at..].lines().next().unwrap_or("");
        let relative: PathBuf = line.split(['"', '\'']).skip(1).step_by(2).collect();
        let mut candidates = above
            .iter()
            .map(|folder| normalise(&folder.join(&relative)));
        folders.extend(candidates.find(|folder| relative.is_relative() && layout.is_dir(folder)));
    }
    folders
}
