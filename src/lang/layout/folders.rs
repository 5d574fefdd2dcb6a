//! Finds folders by searching: the members of a workspace, and wherever else packages may lie.

use std::path::{Path, PathBuf};

use globset::Glob;

use super::Layout;
use crate::base::files::normalise;

/// Levels below a repository's root, or below a `**`, at which a package is looked for.
const DEPTH: usize = 5;
/// What lies in these is not what a project's tests import.
const ASIDE: [&str; 12] = [
    "node_modules",
    "site-packages",
    "__pycache__",
    "venv",
    "vendor",
    "third_party",
    "fixtures",
    "testdata",
    "examples",
    "templates",
    "docs",
    "coverage",
];

impl Layout<'_> {
    /// Those with a dot in their names are left out. A new file does not outdate the answer.
    pub fn subfolders(&self, folder: &Path) -> &[PathBuf] {
        self.remembered::<Vec<_>>(folder, "subfolders", || self.files.subfolders(folder))
    }

    /// `root` and the folders of the project's own code below it, shallowest first. The search goes
    /// on below a folder only if it `enters` it.
    pub fn folders_below(&self, root: &Path, enters: impl Fn(&Path) -> bool) -> Vec<PathBuf> {
        let is_own = |folder: &&PathBuf| {
            !(ASIDE.iter().any(|name| folder.ends_with(name))
                || self.is_test_folder(folder)
                || self.is_built(folder)
                || self.is_file(&folder.join("pyvenv.cfg")))
        };
        let (mut found, mut level) = (vec![root.to_owned()], 0);
        for depth in 0..DEPTH {
            let entered = found[level..].iter().filter(|it| depth == 0 || enters(it));
            let next = entered.flat_map(|folder| self.subfolders(folder));
            let next: Vec<_> = next.filter(is_own).cloned().collect();
            level = found.len();
            found.extend(next);
        }
        found
    }

    /// The folders under `base` that a workspace pattern such as `packages/*` names.
    pub fn folders_matching(&self, base: &Path, pattern: &str) -> Vec<PathBuf> {
        let mut paths = self.paths_matching(base, pattern);
        paths.retain(|path| self.is_dir(path));
        paths
    }

    /// As [`Layout::folders_matching`], with files too.
    pub fn paths_matching(&self, base: &Path, pattern: &str) -> Vec<PathBuf> {
        let step = |mut folders: Vec<PathBuf>, part: &str| {
            folders.retain(|folder| self.is_dir(folder));
            let folders = folders.iter();
            let mut next: Vec<_> = match Glob::new(part) {
                _ if !part.contains(['*', '?', '[', '{']) => {
                    (folders.map(|folder| normalise(&folder.join(part)))).collect()
                }
                _ if part == "**" => {
                    (folders.flat_map(|it| self.folders_below(it, |_| true))).collect()
                }
                Ok(glob) => {
                    let glob = glob.compile_matcher();
                    (folders.flat_map(|folder| self.files.list(folder)))
                        .filter(|entry| entry.file_name().is_some_and(|name| glob.is_match(name)))
                        .collect()
                }
                Err(_) => Vec::new(),
            };
            next.sort();
            next.dedup();
            next.retain(|path| self.is_dir(path) || self.is_file(path));
            next
        };
        let parts = pattern.split('/').take(2 * DEPTH);
        let find = || parts.fold(vec![base.to_owned()], step);
        self.matching.named(base, pattern, find).clone()
    }
}
