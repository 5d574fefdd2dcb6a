//! Which files the call graph is made of.
//!
//! In a monorepo those are the projects that hold the tests, and the projects that these use.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use ignore::gitignore::Gitignore;

use crate::lang;
use crate::lang::layout::Layout;
use crate::model::graph::entries::Entries;
use crate::model::graph::{Graph, Link};
use crate::project::discovery::{Scope, is_hidden};
use crate::project::{self, Project};

pub struct Sources<'s> {
    /// In the scope, and in what `--impl` names or else the projects that hold the scope.
    pub files: Vec<PathBuf>,
    folders: Vec<PathBuf>,
    tracked: Option<&'s BTreeSet<PathBuf>>,
}

impl<'s> Sources<'s> {
    /// `tracked` may hold files that the disk does not, such as those of git's index.
    pub fn of(project: &Project, scope: &Scope, tracked: Option<&'s BTreeSet<PathBuf>>) -> Self {
        let layout = &project.layout;
        let mut folders = layout.options.implementation.clone();
        if folders.is_empty() {
            let home = |path: &PathBuf| {
                layout
                    .root(path)
                    .map(Path::to_owned)
                    .or_else(|| layout.outermost(path))
            };
            folders.extend(scope.paths.iter().filter_map(home));
        }
        folders.extend(scope.paths.iter().cloned());
        let mut sources = Sources {
            files: Vec::new(),
            folders: Vec::new(),
            tracked,
        };
        sources.files = sources.take_in(layout, folders);
        sources
    }

    pub fn graph(mut self, project: &Project, test_files: &[PathBuf], entries: &Entries) -> Graph {
        let (layout, mut graph) = (&project.layout, Graph::default());
        graph.read(project, &self.files, test_files);
        if !layout.options.implementation.is_empty() {
            return graph;
        }
        let mut wanted = Vec::from_iter(entries.projects.iter().cloned());
        let mut around = Vec::from_iter(self.folders.iter().filter_map(|it| layout.outermost(it)));
        around.retain(|it| !self.folders.contains(it));
        if graph.nodes.iter().all(|it| it.listing.is_none()) {
            // A package of end-to-end tests has no code of its own.
            wanted.extend(around);
        } else if entries.links().any(|it| *it.0 == Link::Spawns) {
            wanted.extend(self.dependents(layout, around));
        }
        loop {
            wanted.extend(std::mem::take(&mut graph.projects));
            let files = self.take_in(layout, std::mem::take(&mut wanted));
            if files.is_empty() {
                return graph;
            }
            graph.read(project, &files, test_files);
        }
    }

    /// The sources in `folders` that were not taken in before.
    fn take_in(&mut self, layout: &Layout, mut folders: Vec<PathBuf>) -> Vec<PathBuf> {
        let is_new = |path: &PathBuf| !self.folders.iter().any(|it| leads_to(it, path));
        folders.retain(is_new);
        folders.sort();
        folders.dedup_by(|inner, outer| leads_to(outer, inner));
        let mut files = Scope::new(folders.clone(), Gitignore::empty()).sources();
        let is_off_disk = |path: &&PathBuf| {
            project::is_source(path)
                && folders.iter().any(|it| path.starts_with(it))
                && files.binary_search(path).is_err()
                && !path.exists()
        };
        let off_disk = Vec::from_iter(
            self.tracked
                .into_iter()
                .flatten()
                .filter(is_off_disk)
                .cloned(),
        );
        files.extend(off_disk);
        files.retain(|it| is_new(it) && layout.is_file(it));
        self.folders.extend(folders);
        files
    }

    /// The projects whose manifests name one of ours. A program that a test starts may be theirs.
    fn dependents(&self, layout: &Layout, around: Vec<PathBuf>) -> Vec<PathBuf> {
        let mut names = Vec::new();
        for folder in &self.folders {
            names.extend(
                lang::ALL
                    .iter()
                    .filter_map(|it| it.package_name(layout, folder)),
            );
            names.extend(folder.file_name().and_then(|it| it.to_str()));
        }
        let is_around = |folder: &Path| self.folders.iter().any(|it| it.starts_with(folder));
        let enters = |folder: &Path| is_around(folder) || layout.root(folder) != Some(folder);
        let names_ours = |folder: &PathBuf| {
            let manifests = lang::ALL.iter().flat_map(|it| it.manifests());
            let mut texts = manifests.filter_map(|it| layout.text(&folder.join(it)));
            texts.any(|text| names.iter().any(|name| text.contains(name)))
        };
        let folders = around
            .iter()
            .flat_map(|it| layout.folders_below(it, enters));
        // The manifest of a workspace names every member.
        folders
            .filter(|it| !is_around(it) && names_ours(it))
            .collect()
    }
}

/// Whether a search of `folder` comes to `path`, as far as names can tell.
fn leads_to(folder: &Path, path: &Path) -> bool {
    (path.strip_prefix(folder)).is_ok_and(|rest| !rest.ancestors().any(is_hidden))
}
