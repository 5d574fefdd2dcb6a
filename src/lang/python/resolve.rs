//! How Python code lies in files: which hold tests, and what an import names.

mod hooks;
mod packages;
mod pytest;
mod search;
mod selection;

use std::path::{Path, PathBuf};

use super::Python;
use crate::lang::ir::Module;
use crate::lang::layout::{Exclusion, Layout, Side};
use crate::lang::packaging::{Candidate, OptOut, Packaging, Readers, identifiers, stem};
use crate::lang::vocabulary::Role;

const PACKAGE_FILE: &str = "__init__.py";
const CONFTEST: &str = "conftest.py";
const BUILDERS: &[&str] = &["pyproject.toml", "setup.py", "setup.cfg"];

impl Packaging for Python {
    fn manifests(&self) -> &'static [&'static str] {
        &["pyproject.toml", "setup.py", "setup.cfg", "pytest.ini"]
    }

    fn built_folders(&self) -> &'static [(&'static str, &'static [&'static str])] {
        &[("build", BUILDERS), ("dist", BUILDERS)]
    }

    fn is_test_file(&self, name: &str) -> bool {
        name.starts_with("test_")
            || name.ends_with("_test.py")
            || matches!(name, "tests.py" | CONFTEST)
    }

    fn may_hold_tests<'p>(&self, path: &'p Path, _: &dyn Fn() -> &'p Path) -> bool {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        name.starts_with("test") || name.ends_with("_test.py")
    }

    /// A plugin is test-side code, wherever it lies.
    fn side(&self, layout: &Layout, path: &Path) -> Option<Side> {
        let root = layout.root(path)?;
        let plugins = layout.remembered(root, "pytest plugins", || {
            let conftests = ["", "tests", "test"].map(|folder| root.join(folder).join(CONFTEST));
            pytest::plugins(layout, &conftests[0], &conftests)
        });
        let is_plugin = plugins.iter().any(|plugin| plugin == path);
        (is_plugin && layout.side_by_path(path) == Side::Implementation).then_some(Side::Kit)
    }

    fn is_included(&self, layout: &Layout, path: &Path) -> bool {
        pytest::runs(layout, path).any(|settings| settings.includes(path))
            || is_gathered(layout, path)
    }

    fn searches(&self, layout: &Layout, folder: &Path) -> bool {
        pytest::settings(layout, folder)
            .is_some_and(|it| it.testpaths.iter().any(|it| it.starts_with(folder)))
    }

    fn exclusion(&self, layout: &Layout, path: &Path) -> Option<Exclusion> {
        pytest::exclusion(layout, path)
    }

    fn collects(&self, layout: &Layout, path: &Path, role: Role, name: &str) -> Option<bool> {
        let answers = pytest::runs(layout, path).map(|settings| settings.collects(role, name));
        // Any run that collects it decides, and then any that leaves it to the defaults.
        answers.max_by_key(|it| (*it == Some(true), it.is_none()))?
    }

    fn opt_out(&self, layout: &Layout, test: &Candidate) -> Option<OptOut> {
        selection::opt_out(layout, test)
    }

    fn used_fixtures<'l>(&self, layout: &'l Layout, path: &Path) -> &'l [String] {
        pytest::settings(layout, path).map_or(&[], |settings| &settings.fixtures)
    }

    fn package_name<'l>(&self, layout: &'l Layout, root: &Path) -> Option<&'l str> {
        let manifest = layout.manifest(&root.join("pyproject.toml"))?;
        (manifest["project"]["name"].as_str()).or(manifest["tool"]["poetry"]["name"].as_str())
    }

    fn looks_own(&self, layout: &Layout, from: &Module, specifier: &str) -> bool {
        let path = &from.source.path;
        let (package, name) = specifier.rsplit_once('.').unwrap_or((specifier, ""));
        let is_relative = specifier.starts_with('.');
        let package = match is_relative && package.trim_start_matches('.').is_empty() {
            true => &specifier[..=package.len()],
            false => package,
        };
        let Some(found) = search::module(layout, path, package) else {
            let top = specifier.split('.').next().unwrap_or(specifier);
            let project = layout
                .root(path)
                .and_then(|it| self.package_name(layout, it));
            return is_relative
                || project.is_some_and(|project| project.replace('-', "_") == top)
                || search::module(layout, path, top).is_some_and(|it| it.ends_with(PACKAGE_FILE))
                || !search::elsewhere(layout, path, specifier).is_empty();
        };
        // A compiled module has no source to find.
        let is_there = |ending| layout.is_file(&found.with_file_name(name).with_extension(ending));
        (is_relative || found.ends_with(PACKAGE_FILE))
            && !["pyi", "pyx", "c"].into_iter().any(is_there)
    }

    fn resolve(&self, layout: &Layout, from: &Module, specifier: &str) -> Option<PathBuf> {
        search::module(layout, &from.source.path, specifier)
    }

    fn readers<'l>(&self, _: &'l Layout, path: &Path) -> Option<Readers<'l>> {
        (!path.ends_with(PACKAGE_FILE) && !path.ends_with(CONFTEST)).then_some(Readers {
            names: vec![stem(path)?.to_owned()],
            may_have_alias: true,
            files: &[],
        })
    }

    /// Neither `def test_cart():` nor "see test_cart.py" leads to the module.
    fn mentions<'t>(&self, text: &'t str) -> Vec<&'t str> {
        let is_file_name = |rest: &str| {
            rest.strip_prefix(".py").is_some_and(|it| {
                !it.starts_with(|next: char| next.is_alphanumeric() || next == '_')
            })
        };
        let names =
            identifiers(text).filter(|(_, rest)| !rest.starts_with('(') && !is_file_name(rest));
        names.map(|it| it.0).collect()
    }

    fn submodule(&self, layout: &Layout, package: &Path, name: &str) -> Option<PathBuf> {
        let folder = match package.ends_with(PACKAGE_FILE) {
            true => package.parent()?,
            false => package,
        };
        (layout.is_dir(folder)).then(|| search::file_or_folder(layout, folder.join(name)))?
    }

    fn fixture_files(&self, layout: &Layout, path: &Path) -> Vec<PathBuf> {
        let find = || {
            let conftests = pytest::conftests(layout, path);
            let loaders = [&conftests[..], &[path.to_owned()]].concat();
            let mut plugins = pytest::plugins(layout, path, &loaders);
            plugins.retain(|plugin| layout.is_file(plugin));
            [conftests, plugins].concat()
        };
        layout.remembered(path, "fixture files", find).clone()
    }
}

fn is_package(layout: &Layout, folder: &Path) -> bool {
    layout.is_file(&folder.join(PACKAGE_FILE))
}

/// `from .models import *` in `tests/__init__.py`: unittest loads the package, and so these tests.
fn is_gathered(layout: &Layout, path: &Path) -> bool {
    let package = path.with_file_name(PACKAGE_FILE);
    let imports = || {
        let text = layout.text(&package).unwrap_or_default();
        let sibling = |line: &str| {
            let (module, rest) = line.trim().strip_prefix("from .")?.split_once(' ')?;
            rest.starts_with("import *").then(|| module.to_owned())
        };
        text.lines().filter_map(sibling).collect()
    };
    path.parent().is_some_and(|it| layout.is_test_folder(it))
        && (layout.remembered::<Vec<_>>(&package, "gathered modules", imports))
            .iter()
            .any(|it| Some(it.as_str()) == stem(path))
}
