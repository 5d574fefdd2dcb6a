//! The files that tests reach, each lowered once and only when it is first needed.

pub mod discovery;
mod driver;
mod modules;
mod notices;
mod packages;
pub mod reach;
#[cfg(test)]
mod tests;
pub mod unread;
mod walk;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

pub use self::modules::Modules;
use self::modules::Purpose;
use crate::base::files::{Files, display_path};
use crate::base::ids::LanguageId;
use crate::base::limits::{self, Limit};
use crate::base::memo::{Memo, Notice};
use crate::base::options::Options;
use crate::base::source::{Source, decode};
use crate::lang::ir::Module;
use crate::lang::layout::{Layout, Side};
use crate::lang::{self, lower};

pub struct Project<'p> {
    pub layout: Arc<Layout<'p>>,
    lowered: Arc<Modules>,
    modules: Memo<Option<Arc<Module>>>,
    folders: Memo<Module>,
    resolved: Memo<Option<PathBuf>>,
    libraries: Memo<Option<PathBuf>>,
    parents: Memo<Option<(PathBuf, String)>>,
    packages: Memo<packages::Index>,
    notices: Mutex<BTreeSet<Notice>>,
}

impl<'p> Project<'p> {
    pub fn new(layout: impl Into<Arc<Layout<'p>>>) -> Self {
        Project::sharing(layout, &Arc::default())
    }

    /// One that lowers no text which `modules` still holds.
    pub fn sharing(layout: impl Into<Arc<Layout<'p>>>, modules: &Arc<Modules>) -> Self {
        Project {
            layout: layout.into(),
            lowered: modules.clone(),
            modules: Memo::default(),
            folders: Memo::default(),
            resolved: Memo::default(),
            libraries: Memo::default(),
            parents: Memo::default(),
            packages: Memo::default(),
            notices: Mutex::default(),
        }
    }

    /// The shared module of a file. Lowering never touches another file, so it cannot deadlock.
    pub fn module(&self, path: &Path) -> Option<&Module> {
        let lower = || match (self.read(path)?, lang::of_path(path)) {
            // The files of a package want little of one another's tests.
            (source, Some(language))
                if language.semantics().has_package_scope
                    || self.layout.side(path) == Side::Implementation =>
            {
                self.lowered.get(source, Purpose::Outline, |source| {
                    let outline = lower::lower_outline(language, source);
                    outline.map_or_else(|whole| self.lower(whole), Some)
                })
            }
            (source, _) => (self.lowered).get(source, Purpose::Helper, |it| self.lower(it)),
        };
        self.modules.get(path, lower).as_deref()
    }

    /// An empty module for a folder that is a package without a file of its own.
    pub fn folder(&self, path: &Path, language: LanguageId) -> &Module {
        self.folders.get(path, || {
            let source = Source::new(path.to_owned(), self.shown(path), String::new());
            Module::empty(source, language)
        })
    }

    pub fn resolve(&self, from: &Module, specifier: &str) -> Option<&Path> {
        let find = || {
            let language = lang::of(from.language);
            let found = language.resolve(&self.layout, from, specifier);
            if found.is_none() && language.looks_own(&self.layout, from, specifier) {
                self.notice(Notice::Unresolved {
                    specifier: specifier.to_owned(),
                    file: from.source.shown.clone(),
                });
            }
            found
        };
        (self.resolved.named(&from.source.path, specifier, find)).as_deref()
    }

    /// The project's library that a name stands for without any import.
    pub fn library(&self, from: &Module, name: &str) -> Option<&Path> {
        let path = &from.source.path;
        let find = || lang::of(from.language).library(&self.layout, from, name);
        self.libraries.named(path, name, find).as_deref()
    }

    /// The file that declares this one as a module, with the name that it gives it.
    pub fn parent(&self, module: &Module) -> Option<&(PathBuf, String)> {
        let path = &module.source.path;
        let find = || lang::of(module.language).parent_module(&self.layout, path);
        self.parents.get(path, find).as_ref()
    }

    pub fn read(&self, path: &Path) -> Option<Source> {
        let text = match self.layout.files.read(path) {
            Ok(bytes) if bytes.len() > limits::FILE_BYTES => Err(Limit::FileSize.to_string()),
            Ok(bytes) => Ok(decode(&bytes)),
            Err(error) => Err(format!("it cannot be read: {error}")),
        };
        let text = text.map_err(|cause| self.refuse(path, &cause)).ok()?;
        Some(Source::new(path.to_owned(), self.shown(path), text))
    }

    fn lower(&self, source: Source) -> Option<Module> {
        let path = source.path.clone();
        let lowered = match lang::of_path(&path) {
            Some(language) => lower::lower(language, source),
            None => Err("it is not Python, TypeScript, JavaScript, Rust, Go or Java".to_owned()),
        };
        lowered.map_err(|cause| self.refuse(&path, &cause)).ok()
    }

    fn shown(&self, path: &Path) -> String {
        display_path(path, &self.layout.options.current_dir)
    }
}

/// Whether the file is in a language that can be audited.
pub fn is_source(path: &Path) -> bool {
    lang::of_path(path).is_some()
}

/// The folder of the nearest project manifest or repository root above `path`.
pub fn project_root(files: &dyn Files, path: &Path) -> Option<PathBuf> {
    Layout::new(files, &Options::default())
        .root(path)
        .map(Path::to_owned)
}
