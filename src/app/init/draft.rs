//! An edit of one file, held back until every other is known to be possible.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::base::files::{destination, display_path, write_file};

const BOM: &str = "\u{feff}";

#[derive(Default)]
pub struct Draft {
    pub file: PathBuf,
    /// From the repository's root.
    pub shown: String,
    pub existed: bool,
    pub is_changed: bool,
    /// What was done to it, or why nothing was.
    pub note: String,
    /// What the user must do for the change to work.
    pub next_step: Option<String>,
    /// Without its BOM.
    pub text: String,
    has_bom: bool,
    is_unsaved: bool,
}

impl Draft {
    pub fn open(root: &Path, name: impl AsRef<Path>) -> Result<Self> {
        let file = root.join(name);
        let shown = display_path(&file, root);
        let saved = match fs::read_to_string(&file) {
            Err(error) if error.kind() == ErrorKind::NotFound => None,
            read => Some(read.with_context(|| format!("cannot read {shown}"))?),
        };
        let text = saved.as_deref().unwrap_or_default();
        Ok(Draft {
            file,
            shown,
            existed: saved.is_some(),
            has_bom: text.starts_with(BOM),
            text: text.strip_prefix(BOM).unwrap_or(text).to_owned(),
            ..Draft::default()
        })
    }

    pub fn keep(self, note: impl Into<String>) -> Self {
        let note = note.into();
        Draft { note, ..self }
    }

    /// Adds text and moves no other byte. Its lines end as the line before it does.
    pub fn insert(&mut self, offset: usize, addition: &str) {
        let end = self.text[..offset].rfind('\n').or(self.text.find('\n'));
        let is_crlf = end.is_some_and(|end| self.text[..end].ends_with('\r'));
        let ending = if is_crlf { "\r\n" } else { "\n" };
        let addition = addition.replace('\n', ending);
        self.text.insert_str(offset, &addition);
    }

    /// Adds whole lines after the one that holds this byte, or at the end.
    pub fn insert_lines(&mut self, offset: usize, lines: &str) {
        match self.text[offset..].find('\n') {
            Some(end) => self.insert(offset + end + 1, lines),
            None if self.text.is_empty() || self.text.ends_with('\n') => {
                self.insert(self.text.len(), lines);
            }
            None => self.insert(self.text.len(), &format!("\n{lines}")),
        }
    }

    pub fn changed(self, note: impl Into<String>) -> Self {
        Draft {
            is_changed: true,
            is_unsaved: true,
            ..self.keep(note)
        }
    }

    pub fn save(self) -> Result<Self> {
        let write = || {
            let file = destination(&self.file).context("it is not a regular file")?;
            file.parent().map_or(Ok(()), fs::create_dir_all)?;
            let bom = if self.has_bom { BOM } else { "" };
            write_file(&file, [bom, &self.text].concat())
        };
        if self.is_unsaved {
            write().with_context(|| {
                format!("cannot write {}; mend that and run init again", self.shown)
            })?;
        }
        Ok(self)
    }
}
