//! Finds the test files under the paths that were named.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::mpsc;

use ignore::gitignore::Gitignore;
use ignore::{DirEntry, WalkBuilder, WalkState};
use rustc_hash::FxHashMap;

use super::{is_source, may_hold_tests};
use crate::base::files::{Disk, Files, display_path, repository_root};
use crate::base::options::Options;
use crate::base::place::{Warning, WarningKind};
use crate::lang::layout::Layout;

const FOREIGN_NAMES: [&str; 8] = [
    "node_modules",
    "bower_components",
    "jspm_packages",
    "site-packages",
    "__pycache__",
    "CVS",
    "_darcs",
    "{arch}",
];
/// Found inside virtual environments, caches such as cargo's target, and vendored crates.
const FOREIGN_MARKERS: [&str; 4] = [
    "pyvenv.cfg",
    "conda-meta",
    "CACHEDIR.TAG",
    ".cargo-checksum.json",
];

/// The files and folders to audit.
pub struct Scope {
    /// Real, absolute paths, sorted.
    pub paths: Vec<PathBuf>,
    excludes: Gitignore,
}

#[derive(Default)]
pub struct Discovery {
    /// Sorted, and each file once.
    pub files: Vec<PathBuf>,
    pub warnings: Vec<Warning>,
}

enum Found {
    Test { path: PathBuf, real: PathBuf },
    LinkedFolder(PathBuf),
    Refused(PathBuf, String),
}

impl Scope {
    pub fn new(mut paths: Vec<PathBuf>, excludes: Gitignore) -> Self {
        paths.sort();
        paths.dedup();
        Scope { paths, excludes }
    }

    /// Whether the file was named outright, which audits it whatever its name.
    pub fn names(&self, file: &Path) -> bool {
        self.paths.iter().any(|path| path == file)
    }

    /// Searches the disk. Warnings name their paths relative to `current_dir`.
    pub fn discover(&self, current_dir: &Path) -> Discovery {
        let (mut folders, named): (Vec<_>, Vec<_>) =
            self.paths.iter().cloned().partition(|path| path.is_dir());
        let mut by_real_path: BTreeMap<_, _> =
            named.into_iter().map(|file| (file.clone(), file)).collect();
        let mut searched = BTreeSet::new();
        let mut warnings = BTreeSet::new();
        while let Some(folder) = folders.pop() {
            if !searched.insert(folder.clone()) {
                continue;
            }
            for found in self.search(&folder) {
                match found {
                    Found::Test { path, real } => {
                        // A file goes by its own name, or else by the first link to it.
                        let known = by_real_path.entry(real.clone()).or_insert(path.clone());
                        if path == real || (*known != real && path < *known) {
                            *known = path;
                        }
                    }
                    Found::LinkedFolder(real) => {
                        if !self.paths.iter().any(|path| real.starts_with(path)) {
                            folders.push(real);
                        }
                    }
                    Found::Refused(path, cause) => {
                        warnings.insert(Warning {
                            path: display_path(&path, current_dir),
                            line: 1,
                            message: format!("not audited: {cause}"),
                            kind: WarningKind::Refused,
                        });
                    }
                }
            }
        }
        let mut files: Vec<_> = by_real_path.into_values().collect();
        files.sort();
        Discovery {
            files,
            warnings: warnings.into_iter().collect(),
        }
    }

    /// Every source file that a search comes to, tests or not.
    pub fn sources(&self) -> Vec<PathBuf> {
        let mut sources = Vec::new();
        for root in &self.paths {
            let in_repository = repository_root(root).is_some();
            let scope = Scope::new(Vec::new(), self.excludes.clone());
            let mut walker = walker(root);
            walker.filter_entry(move |it| !scope.skips(it.path(), is_folder(it), in_repository));
            let found = walker.build().flatten().map(DirEntry::into_path);
            sources.extend(found.filter(|path| is_source(path) && path.is_file()));
        }
        sources.sort();
        sources.dedup();
        sources
    }

    /// Tells whether a search of a repository would come to a file, which need not exist.
    pub fn reaches(&self) -> impl FnMut(&Path) -> bool {
        let mut ignores: Vec<_> = (self.paths.iter())
            .flat_map(|path| walker(path).build_matchers())
            .collect();
        let mut skipped_folders = FxHashMap::default();
        move |file| {
            ignores.iter_mut().any(|ignore| {
                let root = ignore.root().to_owned();
                let Ok(inner) = file.strip_prefix(&root) else {
                    return false;
                };
                let mut folders = file.ancestors().skip(1).take_while(|it| *it != root);
                let skips_folder = |folder: &Path| {
                    let known = skipped_folders.entry(folder.to_owned());
                    *known.or_insert_with(|| self.skips(folder, true, true))
                };
                file == root
                    || !(self.skips(file, false, true)
                        || folders.any(skips_folder)
                        || ignore.matched(inner, false).is_ignore())
            })
        }
    }

    fn search(&self, root: &Path) -> Vec<Found> {
        let in_repository = repository_root(root).is_some();
        let (sender, found) = mpsc::channel();
        walker(root).build_parallel().run(|| {
            Box::new(|entry| {
                let finding = match entry {
                    Ok(entry) if entry.depth() == 0 => None,
                    Ok(entry) if self.skips(entry.path(), is_folder(&entry), in_repository) => {
                        return WalkState::Skip;
                    }
                    Ok(entry) => examine(&entry),
                    Err(error) => refusal(&error, root),
                };
                if let Some(finding) = finding {
                    // The receiver outlives the walk.
                    let _ = sender.send(finding);
                }
                WalkState::Continue
            })
        });
        found.try_iter().collect()
    }

    fn skips(&self, path: &Path, is_folder: bool, in_repository: bool) -> bool {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let excluded = path.starts_with(self.excludes.path())
            && self.excludes.matched(path, is_folder).is_ignore();
        let nested_repository = || in_repository && path.join(".git").exists();
        name.starts_with('.')
            || excluded
            || is_folder && (is_foreign(path, &name) || nested_repository())
    }
}

/// Whether a folder holds installed or built code.
fn is_foreign(folder: &Path, name: &str) -> bool {
    FOREIGN_NAMES.contains(&name)
        || name.ends_with(".egg")
        || Layout::new(&Disk, &Options::default()).is_built(folder)
        || (FOREIGN_MARKERS.iter()).any(|marker| folder.join(marker).exists())
}

/// Obeys only the repository's own ignore files, so that the ratio does not vary by machine.
fn walker(root: &Path) -> WalkBuilder {
    let in_repository = repository_root(root).is_some();
    let mut builder = WalkBuilder::new(root);
    builder
        .standard_filters(false)
        .git_ignore(true)
        .git_exclude(true)
        .parents(in_repository)
        .require_git(in_repository);
    builder
}

fn is_folder(entry: &DirEntry) -> bool {
    let is_plain_folder = entry.file_type().is_some_and(|kind| kind.is_dir());
    is_plain_folder || entry.path_is_symlink() && entry.path().is_dir()
}

fn examine(entry: &DirEntry) -> Option<Found> {
    let path = entry.path();
    let refused = |cause: &str| Some(Found::Refused(path.to_owned(), cause.to_owned()));
    let is_test = || may_hold_tests(&Disk, path);
    let real = if entry.path_is_symlink() {
        match dunce::canonicalize(path) {
            Ok(real) if path.starts_with(&real) => {
                return refused("a symbolic link to a folder above itself");
            }
            Ok(real) if real.is_dir() => return Some(Found::LinkedFolder(real)),
            Ok(real) => real,
            Err(error) if error.kind() == std::io::ErrorKind::NotFound && !is_test() => {
                return None;
            }
            Err(error) => return refused(&format!("a broken symbolic link: {error}")),
        }
    } else if is_folder(entry) {
        return None;
    } else {
        path.to_owned()
    };
    if !is_test() {
        return None;
    }
    if !Disk.is_file(&real) {
        return refused("not a regular file");
    }
    let path = path.to_owned();
    Some(Found::Test { path, real })
}

/// A fault in an ignore file loses no test, so only failures to read are reported.
fn refusal(error: &ignore::Error, path: &Path) -> Option<Found> {
    match error {
        ignore::Error::WithPath { path, err } => refusal(err, path),
        ignore::Error::WithDepth { err, .. } => refusal(err, path),
        ignore::Error::Io(cause) => Some(Found::Refused(path.to_owned(), cause.to_string())),
        _ => None,
    }
}
