//! Finds the test files under the paths that were named.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc;

use bstr::ByteSlice;
use ignore::gitignore::Gitignore;

use super::is_source;
use super::walk::{Entry, walk};
use crate::base::files::{Disk, Files, display_path, repository_root};
use crate::base::git::git_in;
use crate::base::ids::LanguageId;
use crate::base::options::Options;
use crate::base::place::{Warning, WarningKind};
use crate::lang::layout::{Layout, unsupported_language};
use crate::lang::{self, Language};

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
const ENVIRONMENT_MARKERS: [&str; 2] = ["pyvenv.cfg", "conda-meta"];
/// Found inside caches such as cargo's target, and vendored crates. No runner heeds them.
const CACHE_MARKERS: [&str; 2] = ["CACHEDIR.TAG", ".cargo-checksum.json"];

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
        (!self.paths.iter().any(asks)).then(|| exclusion.settings.clone())
    }

    /// Searches the disk. Warnings name their paths relative to `current_dir`.
    pub fn discover(&self, current_dir: &Path) -> Discovery {
        self.discover_in(&Layout::new(&Disk, &search_options(current_dir)))
    }

    /// The same, for a caller that has further questions for this layout of the disk.
    pub fn discover_in(&self, layout: &Layout) -> Discovery {
        let current_dir = &layout.options.current_dir;
        let (mut folders, named): (Vec<_>, Vec<_>) =
            self.paths.iter().cloned().partition(|path| path.is_dir());
        let mut by_real_path: BTreeMap<_, _> =
            named.into_iter().map(|file| (file.clone(), file)).collect();
        let mut searched = BTreeSet::new();
        let mut warnings = BTreeSet::new();
        let (mut left_out, mut unsupported) = (BTreeMap::new(), BTreeMap::new());
        while let Some(folder) = folders.pop() {
            if !searched.insert(folder.clone()) {
                continue;
            }
            let examine = |path: &Path, is_link| self.examine(layout, path, is_link);
            let refuse = |path: &Path, cause: io::Error| {
                Some(Found::Refused(path.to_owned(), cause.to_string()))
            };
            for found in self.search(layout, &folder, examine, refuse, false) {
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
        let options = Options::default();
        let layout = Layout::new(&Disk, &options);
        let wanted = |path: &Path, _| (is_wanted(path) && path.is_file()).then(|| path.to_owned());
        let each = self.paths.iter();
        let found = each.flat_map(|root| self.search(&layout, root, wanted, |_, _| None, false));
        BTreeSet::from_iter(found).into_iter().collect()
    }

    /// Whether a search comes to a wanted file. It stops soon after the first.
    pub fn holds(&self, is_wanted: impl Fn(&Path) -> bool + Sync) -> bool {
        let options = Options::default();
        let layout = Layout::new(&Disk, &options);
        let wanted = |path: &Path, _| is_wanted(path).then_some(());
        let first = |root: &PathBuf| self.search(&layout, root, wanted, |_, _| None, true);
        self.paths.iter().any(|root| !first(root).is_empty())
    }

    /// Whether a search of the revision that `layout` reads would come to a file, if git does not
    /// ignore it. The file need not exist.
    pub fn reaches(&self, layout: &Layout, file: &Path) -> bool {
        let mut roots = self.paths.iter().filter(|root| file.starts_with(root));
        roots.any(|root| self.reaches_from(layout, root, file))
    }

    fn reaches_from(&self, layout: &Layout, root: &Path, file: &Path) -> bool {
        let language = lang::of_path(file).map(|it| it.id());
        let enters = |folder: &Path| {
            let own = own_languages(layout, folder);
            !self.hides(folder, true)
                && language.map_or(own.len() == lang::ALL.len(), |it| own.contains(&it))
                || self.is_searched_anyway(layout, folder) && layout.is_like_tests(file)
        };
        let mut folders = file.ancestors().skip(1).take_while(|it| *it != root);
        file == root || !self.hides(file, false) && folders.all(enters)
    }

    fn is_searched_anyway(&self, layout: &Layout, folder: &Path) -> bool {
        lang::ALL.iter().any(|it| it.searches(layout, folder)) && !self.excludes(&folder.join("_"))
    }

    fn hides(&self, path: &Path, is_folder: bool) -> bool {
        is_hidden(path)
            || path.starts_with(self.excludes.path())
                && self.excludes.matched(path, is_folder).is_ignore()
    }

    /// What `examine` makes of each file and link under `root`, and `refuse` of each failure.
    fn search<T: Send>(
        &self,
        layout: &Layout,
        root: &Path,
        examine: impl Fn(&Path, bool) -> Option<T> + Sync,
        refuse: impl Fn(&Path, io::Error) -> Option<T> + Sync,
        one_is_enough: bool,
    ) -> Vec<T> {
        let repository = repository_root(root);
        let skips = |folder: &Path| {
            (self.hides(folder, true) || own_languages(layout, folder).is_empty())
                && !self.is_searched_anyway(layout, folder)
        };
        let examine = |path: &Path, is_link| {
            examine(path, is_link).filter(|_| self.reaches_from(layout, root, path))
        };
        let (sender, found) = mpsc::channel();
        let (is_done, asks_git) = (AtomicBool::new(false), AtomicBool::new(false));
        let give = |finding: Option<T>| {
            // The receiver outlives the walk.
            if finding.is_some_and(|it| sender.send(it).is_ok()) && one_is_enough {
                is_done.store(true, Relaxed);
            }
        };
        walk(root, repository.is_some(), &|path, entry| {
            let is_folder = |it: &Entry| it.is_folder || it.is_link && path.is_dir();
            match entry {
                _ if is_done.load(Relaxed) => {}
                Err(error) => give(refuse(path, error)),
                Ok(it) if is_folder(&it) && skips(path) => {}
                // Git ignores only files that it does not track, and may track one of these.
                Ok(it) if it.is_ignored => {
                    if it.is_folder || examine(path, it.is_link).is_some() {
                        asks_git.store(true, Relaxed);
                    }
                }
                Ok(it) if is_folder(&it) && repository.is_some() && path.join(".git").exists() => {}
                Ok(it) if it.is_folder => return true,
                Ok(it) => give(examine(path, it.is_link)),
            }
            false
        });
        let repository = repository.filter(|_| asks_git.into_inner());
        let tracked = repository.into_iter().flat_map(|repository| {
            // Git is asked once, about the folder that holds the whole scope.
            let holds_all = |folder: &&Path| self.paths.iter().all(|it| it.starts_with(folder));
            let mut inside = root.ancestors().take_while(|it| it.starts_with(repository));
            let folder = inside
                .find(|it| holds_all(it) && it.is_dir())
                .unwrap_or(repository);
            layout.remembered::<Vec<_>>(folder, "tracked but ignored", || {
                tracked_but_ignored(repository, folder)
            })
        });
        let tracked = tracked.filter(|file| file.starts_with(root) && file.is_file());
        let tracked = tracked.filter_map(|file| examine(file, file.is_symlink()));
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
}

pub fn is_hidden(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default();
    name.as_encoded_bytes().starts_with(b".")
}

/// Nothing that decides a verdict decides which files are tests.
pub fn search_options(current_dir: &Path) -> Options {
    Options {
        current_dir: current_dir.to_owned(),
        ..Options::default()
    }
}

fn tracked_but_ignored(repository: &Path, folder: &Path) -> Vec<PathBuf> {
    let part = Path::new(":(literal).").join(folder.strip_prefix(repository).unwrap_or(folder));
    let question = ["ls-files", "-z", "-ci", "--exclude-standard", "--"];
    let listing = git_in(repository).args(question).arg(part).output();
    let listing = listing.map(|it| it.stdout).unwrap_or_default();
    let names = listing.split_str("\0").filter_map(|it| it.to_path().ok());
    names.map(|name| repository.join(name)).collect()
}

/// The languages in which a folder may hold the project's own code, not installed or built code.
/// A Go package named `build` is still one when a `pyproject.toml` stands beside it.
fn own_languages<'l>(layout: &'l Layout, folder: &Path) -> &'l [LanguageId] {
    layout.remembered::<Vec<_>>(folder, "own languages", || {
        let name = folder.file_name().unwrap_or_default().to_string_lossy();
        let has = |marker: &&str| {
            let path = folder.join(marker);
            layout.is_file(&path) || layout.is_dir(&path)
        };
        let around = || layout.within_project(folder).ancestors();
        let is_foreign = FOREIGN_NAMES.contains(&&*name)
            || name.ends_with(".egg")
            || ENVIRONMENT_MARKERS.iter().any(has)
            || CACHE_MARKERS.iter().any(has) && !around().any(|it| layout.is_test_folder(it));
        let is_built =
            layout.is_built(folder) && !folder.parent().is_some_and(|it| layout.is_test_folder(it));
        let is_own = |language: &&&dyn Language| {
            let mut manifests = language.manifests().iter();
            let above = layout.folders_above(folder);
            language.built_folders().iter().all(|it| it.0 != name)
                && manifests.any(|file| above.iter().any(|it| layout.is_file(&it.join(file))))
        };
        let all = lang::ALL.iter().filter(|_| !is_foreign);
        let own = all.filter(|it| !is_built || is_own(it));
        own.map(|it| it.id()).collect()
    })
}
