//! Finds the test files under the paths that were named.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::mpsc;

use bstr::ByteSlice;
use ignore::gitignore::Gitignore;
use ignore::{DirEntry, WalkBuilder, WalkState};
use rustc_hash::FxHashMap;

use super::is_source;
use crate::base::files::{Disk, Files, display_path, repository_root};
use crate::base::options::Options;
use crate::base::place::{Warning, WarningKind};
use crate::lang::layout::{Layout, unsupported_language};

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
    /// Files that are like tests but are not run, each with the file of settings that says so.
    pub left_out: BTreeMap<PathBuf, PathBuf>,
    /// Test files in a language that cannot be audited, each with its name.
    pub unsupported: BTreeMap<PathBuf, &'static str>,
}

enum Found {
    Test { path: PathBuf, real: PathBuf },
    Unsupported(PathBuf, &'static str),
    LeftOut { path: PathBuf, settings: PathBuf },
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

    /// Whether an `exclude` pattern matches the file or a folder above it.
    pub fn excludes(&self, file: &Path) -> bool {
        file.starts_with(self.excludes.path())
            && (self.excludes.matched_path_or_any_parents(file, false)).is_ignore()
    }

    /// Whether a file that a search comes to is audited, in the revision that `layout` reads.
    pub fn audits(&self, layout: &Layout, file: &Path) -> bool {
        self.names(file) || layout.is_like_tests(file) && self.left_out_by(layout, file).is_none()
    }

    /// To name a folder that the settings leave out is to ask for it, as it is with a runner.
    fn left_out_by(&self, layout: &Layout, file: &Path) -> Option<PathBuf> {
        let exclusion = layout.exclusion(file)?;
        let asks = |named: &PathBuf| named.starts_with(&exclusion.part) && file.starts_with(named);
        (!self.paths.iter().any(asks)).then_some(exclusion.settings)
    }

    /// Searches the disk. Warnings name their paths relative to `current_dir`.
    pub fn discover(&self, current_dir: &Path) -> Discovery {
        let (mut folders, named): (Vec<_>, Vec<_>) =
            self.paths.iter().cloned().partition(|path| path.is_dir());
        let mut by_real_path: BTreeMap<_, _> =
            named.into_iter().map(|file| (file.clone(), file)).collect();
        let mut searched = BTreeSet::new();
        let mut warnings = BTreeSet::new();
        let (mut left_out, mut unsupported) = (BTreeMap::new(), BTreeMap::new());
        let options = Options {
            current_dir: current_dir.to_owned(),
            ..Options::default()
        };
        let layout = Layout::new(&Disk, &options);
        while let Some(folder) = folders.pop() {
            if !searched.insert(folder.clone()) {
                continue;
            }
            for found in self.search(&layout, &folder) {
                match found {
                    Found::Test { path, real } => {
                        // A file goes by its own name, or else by the first link to it.
                        let known = by_real_path.entry(real.clone()).or_insert(path.clone());
                        if path == real || (*known != real && path < *known) {
                            *known = path;
                        }
                    }
                    Found::Unsupported(path, language) => drop(unsupported.insert(path, language)),
                    Found::LeftOut { path, settings } => drop(left_out.insert(path, settings)),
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
        left_out.retain(|path, _| !by_real_path.contains_key(path));
        let mut files: Vec<_> = by_real_path.into_values().collect();
        files.sort();
        Discovery {
            files,
            warnings: warnings.into_iter().collect(),
            left_out,
            unsupported,
        }
    }

    /// Every source file that a search comes to, tests or not.
    pub fn sources(&self) -> Vec<PathBuf> {
        self.files(is_source)
    }

    /// Every wanted file that a search comes to.
    pub fn files(&self, is_wanted: fn(&Path) -> bool) -> Vec<PathBuf> {
        let mut sources = Vec::new();
        for root in &self.paths {
            let in_repository = repository_root(root).is_some();
            let scope = Scope::new(Vec::new(), self.excludes.clone());
            let mut walker = walker(root);
            walker.filter_entry(move |it| !scope.skips(it.path(), is_folder(it), in_repository));
            let found = walker.build().flatten().map(DirEntry::into_path);
            let found = found.chain(self.tracked_but_ignored(root));
            sources.extend(found.filter(|path| is_wanted(path) && path.is_file()));
        }
        sources.sort();
        sources.dedup();
        sources
    }

    /// Tells whether a search of a repository would come to a file that git does not ignore. The
    /// file need not exist.
    pub fn reaches(&self) -> impl FnMut(&Path) -> bool {
        let mut skipped_folders = FxHashMap::default();
        move |file| {
            let mut roots = self.paths.iter().filter(|root| file.starts_with(root));
            roots.any(|root| {
                let mut folders = file.ancestors().skip(1).take_while(|it| it != root);
                let skips_folder = |folder: &Path| {
                    let known = skipped_folders.entry(folder.to_owned());
                    *known.or_insert_with(|| self.skips(folder, true, true))
                };
                file == root || !(self.skips(file, false, true) || folders.any(skips_folder))
            })
        }
    }

    fn search(&self, layout: &Layout, root: &Path) -> Vec<Found> {
        let in_repository = repository_root(root).is_some();
        let (sender, found) = mpsc::channel();
        walker(root).build_parallel().run(|| {
            Box::new(|entry| {
                let finding = match entry {
                    Ok(entry) if entry.depth() == 0 => None,
                    Ok(entry) if self.skips(entry.path(), is_folder(&entry), in_repository) => {
                        return WalkState::Skip;
                    }
                    Ok(entry) if is_folder(&entry) && !entry.path_is_symlink() => None,
                    Ok(entry) => self.examine(layout, entry.path(), entry.path_is_symlink()),
                    Err(error) => refusal(&error, root),
                };
                if let Some(finding) = finding {
                    // The receiver outlives the walk.
                    let _ = sender.send(finding);
                }
                WalkState::Continue
            })
        });
        let tracked = self.tracked_but_ignored(root).into_iter();
        let tracked = tracked.filter_map(|path| self.examine(layout, &path, path.is_symlink()));
        found.try_iter().chain(tracked).collect()
    }

    fn examine(&self, layout: &Layout, path: &Path, is_link: bool) -> Option<Found> {
        let refused = |cause: &str| Some(Found::Refused(path.to_owned(), cause.to_owned()));
        let is_test = || layout.is_like_tests(path);
        let real = if is_link {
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
        } else {
            path.to_owned()
        };
        if !is_test() {
            return Some(Found::Unsupported(real, unsupported_language(path)?));
        }
        if let Some(settings) = self.left_out_by(layout, path) {
            let path = path.to_owned();
            return Some(Found::LeftOut { path, settings });
        }
        if !Disk.is_file(&real) {
            return refused("not a regular file");
        }
        let path = path.to_owned();
        Some(Found::Test { path, real })
    }

    /// Git ignores only files that it does not track, but a walk knows just the patterns.
    fn tracked_but_ignored(&self, root: &Path) -> Vec<PathBuf> {
        let listing = repository_root(root).and_then(|repository| {
            let mut git = Command::new("git");
            // A repository's own settings could name a program to run.
            git.current_dir(repository).args(["-c", "core.fsmonitor="]);
            git.env("GIT_NO_LAZY_FETCH", "1")
                .env("GIT_ALLOW_PROTOCOL", "");
            git.args([
                "ls-files",
                "-z",
                "--cached",
                "--ignored",
                "--exclude-standard",
            ]);
            Some((repository, git.output().ok()?.stdout))
        });
        let Some((repository, listing)) = listing else {
            return Vec::new();
        };
        let mut reaches = self.reaches();
        let is_reached = |file: &PathBuf| file.starts_with(root) && reaches(file) && file.is_file();
        let names = listing.split_str("\0").filter_map(|it| it.to_path().ok());
        let files = names.map(|name| repository.join(name));
        files.filter(is_reached).collect()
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

/// A fault in an ignore file loses no test, so only failures to read are reported.
fn refusal(error: &ignore::Error, path: &Path) -> Option<Found> {
    match error {
        ignore::Error::WithPath { path, err } => refusal(err, path),
        ignore::Error::WithDepth { err, .. } => refusal(err, path),
        ignore::Error::Io(cause) => Some(Found::Refused(path.to_owned(), cause.to_string())),
        _ => None,
    }
}
