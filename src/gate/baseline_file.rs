//! The baseline on disk: a version line, then one sorted JSON line a test, so that merges are easy.
//!
//! Paths are relative to the file's folder on disk, and to the current folder in memory.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use serde::{Deserialize, Serialize};

use super::pairing::Record;
use crate::base::files::{display_path, normalise, write_file};
use crate::base::source::decode;

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Header {
    mirror_audit_baseline: u32,
}

pub fn is_absent_or_empty(path: &Path) -> bool {
    !path.exists()
        || path
            .metadata()
            .is_ok_and(|it| it.is_file() && it.len() == 0)
}

pub fn read(path: &Path, current_dir: &Path) -> Result<Vec<Record>> {
    let shown = display_path(path, current_dir);
    match fs::metadata(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => bail!(
            "the baseline {shown} does not exist; create it with `mirror-audit baseline write {shown}`"
        ),
        Ok(found) if !found.is_file() => bail!("the baseline {shown} is not a file; name a file"),
        _ => {}
    }
    let bytes = fs::read(path).with_context(|| format!("cannot read the baseline {shown}"))?;
    let text = decode(&bytes);
    let mut lines = (text.lines().zip(1..)).filter(|(line, _)| !line.trim().is_empty());
    let header = lines.next().map_or("", |(line, _)| line);
    match serde_json::from_str(header).map(|it: Header| it.mirror_audit_baseline) {
        Ok(VERSION) => {}
        Ok(version) => bail!(
            "the baseline {shown} has version {version} and this mirror-audit reads version {VERSION}; upgrade mirror-audit"
        ),
        Err(_) => bail!(
            "{shown} is not a baseline: its first line is not {{\"mirror_audit_baseline\":{VERSION}}}\n\
             It was left as it is. Restore it from version control, or name another file."
        ),
    }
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
    lines.map(entry).collect()
}

pub fn write(path: &Path, current_dir: &Path, mut entries: Vec<Record>) -> Result<()> {
    let folder = folder_of(path);
    for entry in &mut entries {
        entry.path = rebased(&entry.path, current_dir, &folder);
    }
    entries.sort();
    let header = Header {
        mirror_audit_baseline: VERSION,
    };
    let mut text = serde_json::to_string(&header)? + "\n";
    for entry in &entries {
        text += &(serde_json::to_string(entry)? + "\n");
    }
    let shown = display_path(path, current_dir);
    write_file(path, &text).with_context(|| format!("cannot write the baseline {shown}"))
}

fn folder_of(path: &Path) -> PathBuf {
    let folder = path.parent().unwrap_or(path);
    dunce::canonicalize(folder).unwrap_or_else(|_| folder.to_owned())
}

fn rebased(path: &str, from: &Path, to: &Path) -> String {
    display_path(&normalise(&from.join(path)), to)
}
