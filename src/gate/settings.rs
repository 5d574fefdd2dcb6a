//! What one run is asked to do, once the command line and the configuration are joined.

use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::base::files::{Files, display_path, normalise};
use crate::base::ids::{Advisory, Change, MirrorKind};
use crate::base::options::Options;
use crate::base::source::{Source, decode};
use crate::project::discovery::Scope;

pub struct Settings {
    pub scope: Scope,
    pub options: Options,
    pub gate: Gate,
    /// The limit on the mirror-ratio, whether or not this gate uses it.
    pub max_percent: f64,
    /// The kinds of mirror that count toward the gate; never empty.
    pub fail_on: Vec<MirrorKind>,
    pub denied: Vec<Advisory>,
    pub denied_changes: Vec<Change>,
    /// The reason for which every change finding is accepted.
    pub allowance: Option<String>,
    /// Whether a commit may accept its own change findings.
    pub trailers: bool,
    pub strict: bool,
    /// The report will say what watches each function, so the audit prepares that too.
    pub lists_functions: bool,
    /// The families that a card answers for, beyond the usual ones.
    pub card_families: Vec<String>,
    /// The configuration that was read, if there is one.
    pub config_file: Option<PathBuf>,
    /// The baseline that was named or configured, whether or not this gate uses it.
    pub baseline: Option<PathBuf>,
    /// The patterns of `exclude`.
    pub excluded: Vec<String>,
    pub rejoin: Box<Rejoin>,
    /// The settings of a plain run in a revision's folder, under this file or else the nearest.
    pub configured: fn(&dyn Files, &Path, Option<&Path>) -> Result<Settings>,
}

/// Joins the same command line with the configuration that another revision holds.
pub type Rejoin = dyn Fn(&dyn Files) -> Result<Settings> + Send + Sync;

pub enum Gate {
    Ratio,
    Since(String),
    Staged,
    Baseline(PathBuf),
}

impl Settings {
    /// What this run would be asked to do in another revision.
    pub fn in_revision(&self, files: &dyn Files) -> Result<Settings> {
        let mut settings = (self.rejoin)(files)?;
        settings
            .options
            .current_dir
            .clone_from(&self.options.current_dir);
        Ok(settings)
    }

    /// The deepest folder that holds everything in scope.
    pub fn folder(&self) -> &Path {
        common_folder(&self.scope.paths).unwrap_or(&self.options.current_dir)
    }

    /// Whether a mirror counts toward the gate. One of unknown kind does.
    pub fn counts(&self, kind: Option<MirrorKind>) -> bool {
        kind.is_none_or(|kind| self.fail_on.contains(&kind))
    }

    /// A path as reports and messages show it.
    pub fn shown(&self, path: &Path) -> String {
        display_path(path, &self.options.current_dir)
    }

    /// A file of a revision, to quote from. It is empty if it cannot be read.
    pub fn source(&self, files: &dyn Files, file: &Path) -> Source {
        let text = decode(&files.read(file).unwrap_or_default());
        Source::new(file.to_owned(), self.shown(file), text)
    }

    /// The inverse of [`Settings::shown`].
    pub fn absolute(&self, path: impl AsRef<Path>) -> PathBuf {
        normalise(&self.options.current_dir.join(path))
    }
}

/// The deepest folder that holds all of `paths`.
pub fn common_folder(paths: &[PathBuf]) -> Option<&Path> {
    let holds_all = |folder: &&Path| paths.iter().all(|path| path.starts_with(folder));
    let mut shared = paths.first()?.ancestors().filter(holds_all);
    shared.find(|folder| folder.is_dir())
}
