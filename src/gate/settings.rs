//! What one run is asked to do, once the command line and the configuration are joined.

use std::path::{Path, PathBuf};

use crate::base::files::{display_path, normalise};
use crate::base::ids::{Advisory, Change, MirrorKind};
use crate::base::options::Options;
use crate::project::discovery::Scope;

pub struct Settings {
    pub scope: Scope,
    pub options: Options,
    pub gate: Gate,
    /// The kinds of mirror that count toward the gate; never empty.
    pub fail_on: Vec<MirrorKind>,
    pub denied: Vec<Advisory>,
    pub denied_changes: Vec<Change>,
    pub strict: bool,
}

pub enum Gate {
    Ratio(f64),
    Since(String),
    Staged,
    Baseline(PathBuf),
}

impl Settings {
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
