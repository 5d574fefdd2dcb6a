//! Asks git about a repository.

use std::path::Path;

/// The root of the working tree that holds `path`.
pub fn root_of(path: &Path) -> Option<&Path> {
    path.ancestors().find(|folder| folder.join(".git").exists())
}
