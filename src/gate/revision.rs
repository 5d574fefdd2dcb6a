//! Lists the test files of each side of a change, as a search of that revision would find them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::git::{Changes, Side};
use super::settings::Settings;
use crate::base::files::{Disk, Files};
use crate::base::memo::Record;
use crate::base::place::Warning;
use crate::base::source::decode;
use crate::lang::layout::Layout;
use crate::project;
use crate::project::discovery::{Scope, search_options};
use crate::project::unread::Unread;
use crate::rules::audit;

pub struct TestFiles {
    pub earlier: BTreeSet<PathBuf>,
    pub later: BTreeSet<PathBuf>,
    /// Changed files out of scope, from or to which a test may have moved.
    pub origins: BTreeSet<PathBuf>,
    /// Those of `later` that a `.gitignore` matches only now.
    pub newly_ignored: BTreeSet<PathBuf>,
    /// What the search could not read, unless it is committed and unchanged.
    pub warnings: Vec<Warning>,
    /// The changed files that the search passed over.
    pub passed_over: Unread,
}

impl TestFiles {
    /// Files in the `ceded` folders are out of scope.
    pub fn of(
        settings: &Settings,
        root: &Path,
        changes: &Changes,
        side: Side,
        ceded: &[PathBuf],
    ) -> Self {
        let options = search_options(&settings.options.current_dir);
        let [disk, before, after] = [&Disk as &dyn Files, &*changes.before, &*changes.after]
            .map(|files| Layout::new(files, &options));
        let after = if changes.after_is_disk { &disk } else { &after };
        let mut found = settings.scope.discover_in(&disk);
        let is_changed = |path: &PathBuf| {
            changes.suspects.binary_search(path).is_ok() || changes.may_differ(path)
        };
        found.left_out.retain(|path, _| is_changed(path));
        found.unsupported.retain(|path, _| is_changed(path));
        found.warnings.retain(|warning| {
            let path = settings.absolute(&warning.path);
            let changed = is_changed(&path);
            match side {
                Side::WorkingTree => changed || !changes.listed.contains(&path),
                Side::Index => changed && !changes.after.is_file(&path) && path.is_symlink(),
            }
        });
        let searched: BTreeSet<_> = found.files.iter().collect();
        let now: BTreeSet<_> = searched.iter().copied().chain(&changes.listed).collect();
        let is_test = |layout: &Layout, linked: &[PathBuf], path: &PathBuf| {
            let is_linked = || linked.iter().any(|folder| path.starts_with(folder));
            let is_named = || settings.scope.paths.iter().any(|it| path.starts_with(it));
            // What still lies on disk behind a link and was not found there is excluded.
            let is_unlinked = || !path.exists() || !is_linked_on_disk(path, &changes.links);
            (settings.scope.names(path)
                || project::is_source(path)
                    && match is_named() {
                        true => settings.scope.reaches(layout, path),
                        false => is_linked() && (searched.contains(path) || is_unlinked()),
                    }
                    && settings.scope.audits(layout, path))
                && !ceded.iter().any(|folder| path.starts_with(folder))
                && layout.is_file(path)
        };
        let [linked_before, linked_after] = [&before, after].map(|layout| {
            linked_folders(layout.files.0, &changes.links, |path| {
                settings.scope.reaches(layout, path)
            })
        });
        let paths = now.into_iter().chain(&changes.suspects);
        let paths = paths.filter(|it| project::is_source(it) || settings.scope.names(it));
        let answers = Vec::from_iter(
            paths.map(|path| (path, Record::of(|| is_test(after, &linked_after, path)))),
        );
        // An answer that rested on nothing that changed was the same earlier.
        let mut rests_on_change = Record::any(|fact| changes.alter(fact));
        let earlier = answers.iter().filter(|(path, (is_now, record))| {
            match linked_before != linked_after || rests_on_change(record) {
                true => is_test(&before, &linked_before, path),
                false => *is_now,
            }
        });
        let earlier = once_each(&*changes.before, earlier.map(|it| it.0));
        let is_listed = |path| searched.contains(path) || changes.listed.contains(path);
        let later = answers
            .iter()
            .filter(|(path, (is_now, _))| *is_now && is_listed(*path));
        let later = once_each(&*changes.after, later.map(|it| it.0));
        drop(rests_on_change);

        let whole = Scope::new(vec![root.to_owned()], Gitignore::empty());
        let is_origin = |path: &&PathBuf| {
            project::is_source(path)
                && !(earlier.contains(*path) || later.contains(*path))
                && whole.reaches(&before, path)
                // A test that moves to where its runner does not look has not just left the scope.
                && !(after.is_file(path) && after.exclusion(path).is_some())
                && [&changes.before, &changes.after]
                    .iter()
                    .any(|files| files.real(path) == **path && files.is_file(path))
                && before.may_hold_tests(path)
        };
        TestFiles {
            origins: changes.suspects.iter().filter(is_origin).cloned().collect(),
            newly_ignored: newly_ignored(changes, &later),
            earlier,
            later,
            warnings: std::mem::take(&mut found.warnings),
            passed_over: audit::passed_over(found, &settings.options),
        }
    }
}

/// Git goes on tracking such a file, but runners that obey `.gitignore` no longer find it.
fn newly_ignored(changes: &Changes, tests: &BTreeSet<PathBuf>) -> BTreeSet<PathBuf> {
    let mut found = BTreeSet::new();
    let lists = changes.suspects.iter();
    for list in lists.filter(|path| path.ends_with(".gitignore")) {
        let folder = list.parent().unwrap_or(list);
        let [old, new] = [&changes.before, &changes.after].map(|files| {
            let mut patterns = GitignoreBuilder::new(folder);
            for line in decode(&files.read(list).unwrap_or_default()).lines() {
                // Git passes over a pattern that it cannot read.
                let _ = patterns.add_line(None, line);
            }
            patterns.build().unwrap_or_else(|_| Gitignore::empty())
        });
        let ignores =
            |list: &Gitignore, file| list.matched_path_or_any_parents(file, false).is_ignore();
        let below = tests.iter().filter(|file| file.starts_with(folder));
        found.extend(
            below
                .filter(|file| ignores(&new, *file) && !ignores(&old, *file))
                .cloned(),
        );
    }
    found
}

/// The folders that links in scope lead to, and those that links in them lead to.
fn linked_folders(
    files: &dyn Files,
    links: &[PathBuf],
    reaches: impl Fn(&Path) -> bool,
) -> Vec<PathBuf> {
    let mut unfollowed: Vec<_> = links.iter().map(|it| (it, files.real(it))).collect();
    unfollowed.retain(|(link, real)| !link.starts_with(real) && files.is_dir(real));
    let mut folders: Vec<PathBuf> = Vec::new();
    while let Some(at) = (unfollowed.iter())
        .position(|(link, _)| reaches(link) || folders.iter().any(|it| link.starts_with(it)))
    {
        folders.push(unfollowed.swap_remove(at).1);
    }
    folders
}

fn is_linked_on_disk(path: &Path, links: &[PathBuf]) -> bool {
    let links = links.iter().filter(|link| link.is_symlink());
    (links.filter_map(|link| dunce::canonicalize(link).ok())).any(|real| path.starts_with(real))
}

/// A file goes by its own name, or else by the first link to it.
fn once_each<'p>(files: &dyn Files, paths: impl Iterator<Item = &'p PathBuf>) -> BTreeSet<PathBuf> {
    let mut by_real_path = BTreeMap::new();
    for path in paths {
        let real = files.real(path);
        let rank = (*path != real, path);
        let best = by_real_path.entry(real).or_insert(rank);
        *best = rank.min(*best);
    }
    (by_real_path.into_values().map(|(_, path)| path.clone())).collect()
}
