//! Reads the `.scm` files that the configuration names.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};

use crate::base::files::{Files, display_path};
use crate::base::limits::{self, Limit};
use crate::base::options::Queries;
use crate::base::source::decode;
use crate::lang::vocabulary::own::{self, Fault, MOST_PATTERNS};

/// A folder stands for the `.scm` files in it and in its subfolders.
pub fn read(files: &dyn Files, named: &[PathBuf], current_dir: &Path) -> Result<Vec<Queries>> {
    let (mut all, mut patterns) = (Vec::new(), 0);
    for path in named {
        let found = match files.is_dir(path) {
            true => files_in(files, path),
            false => vec![path.clone()],
        };
        if found.is_empty() {
            let shown = display_path(path, current_dir);
            bail!("{shown} holds no .scm file; correct `queries` in the configuration");
        }
        for file in found {
            let shown = display_path(&file, current_dir);
            let bytes =
                (files.read(&file)).with_context(|| format!("cannot read the queries {shown}"))?;
            if bytes.len() > limits::FILE_BYTES {
                bail!("cannot read the queries {shown}: {}", Limit::FileSize);
            }
            let text = decode(&bytes);
            patterns += own::check(&text).map_err(|Fault { offset, message }| {
                let line = text[..offset].matches('\n').count() + 1;
                let quoted = text.lines().nth(line - 1).unwrap_or_default().trim();
                let quoted: String = quoted.chars().take(limits::QUOTED_CHARS).collect();
                anyhow!("{shown}:{line}: {message}\n  | {quoted}")
            })?;
            if patterns > MOST_PATTERNS {
                bail!("{shown}: the queries pass the limit of {MOST_PATTERNS} patterns");
            }
            let mut names = [file.file_stem(), file.parent().and_then(Path::file_name)].into_iter();
            let language = names.find_map(|name| name?.to_str()?.parse().ok());
            all.push(Queries { language, text });
        }
    }
    Ok(all)
}

fn files_in(files: &dyn Files, folder: &Path) -> Vec<PathBuf> {
    let entries = files.list(folder).into_iter();
    let entries = entries.flat_map(|entry| [files.list(&entry), vec![entry]].concat());
    entries.filter(|it| is_named_as_one(it)).collect()
}

pub fn is_named_as_one(file: &Path) -> bool {
    file.extension().is_some_and(|it| it == "scm")
}
