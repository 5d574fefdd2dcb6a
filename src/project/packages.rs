//! Packages whose files share their top-level names.

use std::path::PathBuf;

use rustc_hash::FxHashMap;

use super::Project;
use crate::lang;
use crate::lang::ir::{Kind, Module, Name};

/// The files that define or extend each name.
pub(super) type Index = FxHashMap<Name, Vec<PathBuf>>;

impl Project<'_> {
    /// The files of a module's package that define a name, or add methods to it.
    pub fn definers(&self, module: &Module, name: &str) -> &[PathBuf] {
        let language = lang::of(module.language);
        let Some((folder, package)) = language.package(module) else {
            return &[];
        };
        let index = self.packages.named(folder, package, || {
            let mut index = Index::default();
            for path in language.package_files(&self.layout, folder, package) {
                for name in self.module(&path).into_iter().flat_map(shared_names) {
                    let files = index.entry(name.into()).or_default();
                    if files.last() != Some(&path) {
                        files.push(path.clone());
                    }
                }
            }
            index
        });
        index.get(name).map_or(&[], Vec::as_slice)
    }
}

/// An import holds for its own file alone.
fn shared_names(module: &Module) -> Vec<&str> {
    let root = &module.root;
    let mut names: Vec<_> = root.extensions().map(|block| &*block.name).collect();
    for bind in root.binds() {
        if !bind
            .value
            .iter()
            .any(|it| matches!(it.kind, Kind::Import(_)))
        {
            bind.target.walk(&mut |part| {
                names.extend(part.last_name());
                true
            });
        }
    }
    names
}
