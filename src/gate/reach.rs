//! Finds the files that may use a changed helper, from names alone.
//!
//! Following imports would cost as much as the audit that this avoids. A file found needlessly
//! costs only time.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;
use rayon::prelude::*;
use regex::RegexBuilder;

use crate::source::{Files, decode};

/// Files that stand for their folder: it imports under the folder's name, or serves all below it.
const FOLDER_STEMS: [&str; 5] = ["conftest", "__init__", "mod", "main", "index"];

/// Those of `candidates` that may use one of `changed`, directly or through one another.
pub fn users(
    files: &dyn Files,
    changed: &[PathBuf],
    candidates: Vec<PathBuf>,
) -> Result<Vec<PathBuf>> {
    let mut unreached = candidates;
    let mut users = Vec::new();
    let mut latest = changed.to_vec();
    while !latest.is_empty() && !unreached.is_empty() {
        let folders: BTreeSet<_> = latest.iter().map(|path| folder_served(path)).collect();
        let names: BTreeSet<_> = latest.iter().filter_map(|path| import_name(path)).collect();
        let names: Vec<_> = names.into_iter().map(regex::escape).collect();
        let word = format!(
            r"(?-u:\b{{start-half}})(?:{})(?-u:\b{{end-half}})",
            names.join("|")
        );
        let mention = RegexBuilder::new(&word).size_limit(usize::MAX).build()?;
        let is_user = |path: &PathBuf| {
            path.ancestors().any(|folder| folders.contains(folder))
                || files
                    .read(path)
                    .is_ok_and(|bytes| mention.is_match(&decode(&bytes)))
        };
        (latest, unreached) = unreached.into_par_iter().partition(is_user);
        users.extend_from_slice(&latest);
    }
    Ok(users)
}

/// The folder whose files see this one without naming it, as Rust's `use super::*` does.
fn folder_served(path: &Path) -> PathBuf {
    let stem = path.file_stem().unwrap_or_default();
    match path.parent() {
        Some(folder) if FOLDER_STEMS.iter().any(|known| stem == *known) => folder.to_owned(),
        _ => path.with_extension(""),
    }
}

/// A word that any import of the file must contain.
fn import_name(path: &Path) -> Option<&str> {
    match path.file_stem()?.to_str()? {
        stem @ "conftest" => Some(stem),
        stem if FOLDER_STEMS.contains(&stem) => path.parent()?.file_name()?.to_str(),
        stem => Some(stem),
    }
}
