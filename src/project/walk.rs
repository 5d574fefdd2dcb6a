//! Walks a folder on the run's own threads, and says what git ignores there.

use std::path::{Path, PathBuf};
use std::{fs, io};

use ignore::{IncrementalIgnore, WalkBuilder};
use rayon::prelude::*;

pub struct Entry {
    /// No link is followed, so that is never one.
    pub is_folder: bool,
    pub is_link: bool,
    pub is_ignored: bool,
}

/// Shows `visit` each entry below `root`, or `root` itself if that is a file, and each failure to
/// read. `visit` says whether to enter a folder. Only the repository's own ignore files are obeyed,
/// so that the ratio does not vary by machine.
pub fn walk(
    root: &Path,
    is_in_repository: bool,
    visit: &(dyn Fn(&Path, io::Result<Entry>) -> bool + Sync),
) {
    if !root.is_dir() {
        let entry = |file: fs::Metadata| Entry {
            is_folder: false,
            is_link: file.is_symlink(),
            is_ignored: false,
        };
        visit(root, root.symlink_metadata().map(entry));
        return;
    }
    let mut rules = WalkBuilder::new(root);
    (rules.standard_filters(false).git_ignore(true))
        .git_exclude(true)
        .parents(is_in_repository)
        .require_git(is_in_repository);
    for rules in rules.build_matchers() {
        enter(root, Path::new(""), rules, visit);
    }
}

fn enter(
    folder: &Path,
    inside: &Path,
    mut rules: IncrementalIgnore,
    visit: &(dyn Fn(&Path, io::Result<Entry>) -> bool + Sync),
) {
    let entries = match fs::read_dir(folder).and_then(Iterator::collect::<io::Result<Vec<_>>>) {
        Ok(entries) => entries,
        Err(error) => {
            visit(folder, Err(error));
            return;
        }
    };
    let entered = |found: fs::DirEntry| -> Option<(PathBuf, PathBuf)> {
        let (path, inside) = (found.path(), inside.join(found.file_name()));
        let entry = found.file_type().map(|kind| Entry {
            is_folder: kind.is_dir(),
            is_link: kind.is_symlink(),
            is_ignored: rules.matched(&inside, kind.is_dir()).is_ignore(),
        });
        let is_folder = entry.as_ref().is_ok_and(|it| it.is_folder);
        (visit(&path, entry) && is_folder).then_some((path, inside))
    };
    let folders = Vec::from_iter(entries.into_iter().filter_map(entered));
    (folders.par_iter()).for_each(|(path, inside)| enter(path, inside, rules.clone(), visit));
}
