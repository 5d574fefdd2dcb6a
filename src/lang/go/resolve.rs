//! Finds Go's packages through go.mod and go.work, and the files that make up each.

mod constraints;
mod program;

use std::path::{Path, PathBuf};

use super::{Go, Manifest};
use crate::base::files::normalise;
use crate::lang::ir::{Kind, Module};
use crate::lang::layout::Layout;
use crate::lang::packaging::{Candidate, OptOut, Packaging, Readers, quoted_names};

const MODULE: &str = "go.mod";
const WORKSPACE: &str = "go.work";

impl Packaging for Go {
    fn manifests(&self) -> &'static [&'static str] {
        &[MODULE, WORKSPACE]
    }

    fn built_folders(&self) -> &'static [(&'static str, &'static [&'static str])] {
        &[("vendor", &[MODULE, WORKSPACE])]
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

    fn opt_out(&self, layout: &Layout, test: &Candidate) -> Option<OptOut> {
        let source = &test.file.source;
        let by_tags = layout.remembered(&source.path, "go:build", || {
            constraints::opt_out(&source.text)
        });
        OptOut::strongest([by_tags.clone(), program::opt_out(layout, test)])
    }

    fn looks_own(&self, layout: &Layout, from: &Module, specifier: &str) -> bool {
        let mut modules = modules(layout, &from.source.path).iter();
        let required = |folder: &Path| {
            let mut requires = manifest(layout, &folder.join(MODULE)).requires.iter();
            requires.any(|(path, _)| Path::new(specifier).starts_with(path))
        };
        // `example.com/shop/v2` may be another module, which `example.com/shop` requires.
        modules.any(|(path, _)| Path::new(specifier).starts_with(path))
            && !layout
                .folders_above(&from.source.path)
                .into_iter()
                .any(required)
    }

    /// An import binds the name in the package's clause, which need not be that of its folder.
    fn library(&self, layout: &Layout, from: &Module, name: &str) -> Option<PathBuf> {
        let has_the_name = |path: &&str| {
            package_folder(layout, &from.source.path, path)
                .is_some_and(|folder| declared_name(layout, &folder) == Some(name))
        };
        self.resolve(layout, from, imports(from).find(has_the_name)?)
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

    /// An import ends as the folder's name does, or at the top of a module as the module's path.
    fn readers<'l>(&self, layout: &'l Layout, path: &Path) -> Option<Readers<'l>> {
        let folder = path.parent()?;
        let module = &manifest(layout, &folder.join(MODULE)).module;
        let paths = [folder].into_iter().chain(module.iter().map(Path::new));
        let names = paths.filter_map(|it| Some(it.file_name()?.to_str()?.to_owned()));
        let tests = || {
            layout
                .files
                .list(folder)
                .into_iter()
                .filter(|it| is_test(it))
                .collect()
        };
        Some(Readers {
            names: names.filter(|_| !is_test(path)).collect(),
            may_have_alias: false,
            files: layout.remembered::<Vec<_>>(folder, "go tests", tests),
        })
    }

    /// Imports stand before the first function.
    fn mentions<'t>(&self, text: &'t str) -> Vec<&'t str> {
        let last = text.rfind("import").unwrap_or(0);
        let end = text[last..]
            .find("\nfunc ")
            .map_or(text.len(), |at| last + at);
        quoted_names(&text[..end]).collect()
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
        let has_clause = |file: &Path| clause(layout, file) == Some(name);
        let mut files = layout.files.list(folder);
        files.retain(|file| {
            file.extension().is_some_and(|extension| extension == "go")
                && layout.is_file(file)
                && !file
                    .file_name()
                    .is_some_and(|it| matches!(it.as_encoded_bytes(), [b'_' | b'.', ..]))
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

fn imports(module: &Module) -> impl Iterator<Item = &str> {
    let values = module.root.binds().filter_map(|bind| bind.value.as_ref());
    values
        .chain(module.root.globs())
        .filter_map(|value| match &value.kind {
            Kind::Import(path) => Some(path.as_str()),
            _ => None,
        })
}

/// A generator beside a package, under `//go:build ignore`, calls itself `main`.
fn declared_name<'l>(layout: &'l Layout, folder: &Path) -> Option<&'l str> {
    let read = || {
        let files = Go.package_files(layout, folder, "");
        let mut names = files.iter().filter_map(|file| clause(layout, file));
        names.find(|name| *name != "main").map(str::to_owned)
    };
    layout.remembered(folder, "go package", read).as_deref()
}

fn clause<'l>(layout: &'l Layout, file: &Path) -> Option<&'l str> {
    let read = || package_clause(&layout.text(file)?).map(str::to_owned);
    layout.remembered(file, "go clause", read).as_deref()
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

fn manifest<'l>(layout: &'l Layout, file: &Path) -> &'l Manifest {
    let read = || Manifest::parse(&layout.text(file).unwrap_or_default());
    layout.remembered(file, "go.mod", read)
}

/// The modules that a file can import from the repository, each with its folder. A workspace's
/// `replace` comes before a module's.
fn modules<'l>(layout: &'l Layout, from: &Path) -> &'l [(String, PathBuf)] {
    layout.remembered::<Vec<_>>(from.parent().unwrap_or(from), "go modules", || {
        let above = layout.folders_above(from);
        let mut files = Vec::new();
        for folder in &above {
            let workspace = folder.join(WORKSPACE);
            let used = manifest(layout, &workspace).uses.iter();
            files.extend(used.map(|member| normalise(&folder.join(member).join(MODULE))));
            files.insert(0, workspace);
        }
        files.extend(above.iter().map(|folder| folder.join(MODULE)));
        let mut modules = Vec::new();
        for file in &files {
            let Manifest {
                module, replaces, ..
            } = manifest(layout, file);
            let folder = |path: &str| normalise(&file.with_file_name(path));
            let replaced = replaces.iter().filter(|it| it.target_version.is_none());
            modules.extend(module.clone().map(|path| (path, folder("."))));
            modules.extend(replaced.map(|it| (it.path.clone(), folder(&it.target))));
        }
        modules
    })
}

/// An import path is that of a module and then a folder in it. The longest module wins.
fn package_folder(layout: &Layout, from: &Path, specifier: &str) -> Option<PathBuf> {
    let candidates = modules(layout, from).iter().filter_map(|(module, root)| {
        let inner = Path::new(specifier).strip_prefix(module).ok()?;
        let folder = normalise(&root.join(inner));
        (layout.is_dir(&folder)).then_some((inner.as_os_str().len(), folder))
    });
    Some(candidates.min_by_key(|(rest, _)| *rest)?.1)
}
