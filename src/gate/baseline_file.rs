//! The baseline on disk: a version line, then one sorted JSON line a test, so that merges are easy.
//!
//! Paths are relative to the file's folder on disk, and to the current folder in memory.

use std::collections::BTreeSet;
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use serde::{Deserialize, Serialize};
use strum::IntoEnumIterator;

use super::pairing::Record;
use crate::base::files::{Files, display_path, normalise, write_file};
use crate::base::ids::LanguageId;
use crate::base::limits;
use crate::base::source::{decode, is_binary};

const VERSION: u32 = 1;

/// What the release that wrote no `languages` could read.
const FIRST_LANGUAGES: [&str; 3] = ["python", "rust", "typescript"];

/// Every release ignores the keys that it does not know here, though not those of an entry.
#[derive(Serialize, Deserialize)]
struct Header {
    mirror_audit_baseline: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    languages: Option<BTreeSet<String>>,
}

pub struct Baseline {
    pub entries: Vec<Record>,
    languages: Option<BTreeSet<String>>,
}

impl Baseline {
    pub fn empty() -> Self {
        Baseline {
            entries: Vec::new(),
            languages: Some(LanguageId::iter().map(|it| it.to_string()).collect()),
        }
    }

    /// Whether its writer read this language, and so listed its mirrors.
    pub fn covers(&self, language: LanguageId) -> bool {
        let name: &str = language.into();
        (self.languages.as_ref()).map_or(FIRST_LANGUAGES.contains(&name), |it| it.contains(name))
    }

    pub fn cover(&mut self, language: LanguageId) {
        let first = || FIRST_LANGUAGES.map(str::to_owned).into();
        self.languages
            .get_or_insert_with(first)
            .insert(language.to_string());
    }
}

/// Whether a file opens as a baseline does.
pub fn is_baseline(files: &dyn Files, path: &Path) -> bool {
    let bytes = files.read(path).ok().filter(|it| !is_binary(it));
    let text = decode(&bytes.unwrap_or_default());
    let header = text.trim_start().lines().next().unwrap_or_default();
    serde_json::from_str::<Header>(header).is_ok()
}

pub fn is_absent_or_empty(path: &Path) -> bool {
    !path.exists()
        || path
            .metadata()
            .is_ok_and(|it| it.is_file() && it.len() == 0)
}

pub fn read(path: &Path, current_dir: &Path) -> Result<Baseline> {
    let shown = display_path(path, current_dir);
    match fs::metadata(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => bail!(
            "the baseline {shown} does not exist; create it with `mirror-audit baseline write {shown}`"
        ),
        Ok(found) if !found.is_file() => bail!("the baseline {shown} is not a file; name a file"),
        _ => {}
    }
    let bytes = fs::read(path).with_context(|| format!("cannot read the baseline {shown}"))?;
    parse(&decode(&bytes), path, current_dir)
}

/// The baseline as a revision holds it.
pub fn read_in(files: &dyn Files, path: &Path, current_dir: &Path) -> Result<Baseline> {
    let shown = display_path(path, current_dir);
    let bytes = (files.read(path)).with_context(|| format!("cannot read the baseline {shown}"))?;
    if bytes.len() > limits::FILE_BYTES {
        bail!("the baseline {shown} is too large to compare");
    }
    parse(&decode(&bytes), path, current_dir)
}

fn parse(text: &str, path: &Path, current_dir: &Path) -> Result<Baseline> {
    let shown = display_path(path, current_dir);
    let mut lines = (text.lines().zip(1..)).filter(|(line, _)| !line.trim().is_empty());
    let header = lines.next().map_or("", |(line, _)| line);
    let header =
        serde_json::from_str(header).map(|it: Header| (it.mirror_audit_baseline, it.languages));
    let languages = match header {
        Ok((VERSION, languages)) => languages,
        Ok((version, _)) => bail!(
            "the baseline {shown} has version {version} and this mirror-audit reads version {VERSION}; upgrade mirror-audit"
        ),
        Err(_) => bail!(
            "{shown} is not a baseline: its first line is not {{\"mirror_audit_baseline\":{VERSION}}}\n\
             It was left as it is. Restore it from version control, or name another file."
        ),
    };
    let folder = folder_of(path);
    let entry = |(line, number): (&str, usize)| {
        let mut entry: Record = serde_json::from_str(line).map_err(|error| {
            if line.starts_with("<<<<<<<") {
                anyhow!(
                    "{shown}:{number}: the baseline has a merge conflict\n\
                     Keep both sides, delete the markers, and run `mirror-audit baseline prune {shown}`."
                )
            } else {
                let cause = error.to_string().replace("line 1 column", "column");
                anyhow!(
                    "{shown}:{number}: the baseline is corrupt: {cause}\n\
                     It was left as it is. Mend or delete that line, or restore the file from version control."
                )
            }
        })?;
        entry.path = rebased(&entry.path, &folder, current_dir);
        Ok(entry)
    };
    let entries = lines.map(entry).collect::<Result<_>>()?;
    Ok(Baseline { entries, languages })
}

pub fn write(path: &Path, current_dir: &Path, baseline: Baseline) -> Result<()> {
    let Baseline {
        mut entries,
        languages,
    } = baseline;
    let folder = folder_of(path);
    for entry in &mut entries {
        entry.path = rebased(&entry.path, current_dir, &folder);
    }
    entries.sort();
    let header = Header {
        mirror_audit_baseline: VERSION,
        languages,
    };
    let mut text = serde_json::to_string(&header)? + "\n";
    for entry in &entries {
        text += &(serde_json::to_string(entry)? + "\n");
    }
    let shown = display_path(path, current_dir);
    write_file(path, &text).with_context(|| format!("cannot write the baseline {shown}"))
}

/// Keeps other updates waiting until the result is dropped. The folder is locked, since a write
/// replaces the file. Where that cannot be done, as on Windows, updates do not wait.
pub fn lock(path: &Path) -> Option<fs::File> {
    let folder = fs::File::open(folder_of(path)).ok()?;
    folder.lock().ok().map(|()| folder)
}

fn folder_of(path: &Path) -> PathBuf {
    let folder = path.parent().unwrap_or(path);
    dunce::canonicalize(folder).unwrap_or_else(|_| folder.to_owned())
}

fn rebased(path: &str, from: &Path, to: &Path) -> String {
    display_path(&normalise(&from.join(path)), to)
}
