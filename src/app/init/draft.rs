//! An edit of one file, held back until every other is known to be possible.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::base::files::{display_path, write_file};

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
    /// As it was, without a BOM and with `\n` line endings.
    pub text: String,
    has_bom: bool,
    has_crlf: bool,
    unsaved: Option<String>,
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
            has_crlf: text.contains("\r\n"),
            text: text.trim_start_matches(BOM).replace("\r\n", "\n"),
            ..Draft::default()
        })
    }

    pub fn keep(self, note: impl Into<String>) -> Self {
        let note = note.into();
        Draft { note, ..self }
    }

    pub fn change(self, text: String, note: impl Into<String>) -> Self {
        Draft {
            is_changed: true,
            unsaved: Some(text),
            ..self.keep(note)
        }
    }

    pub fn save(&mut self) -> Result<()> {
        let Some(mut text) = self.unsaved.take() else {
            return Ok(());
        };
        if self.has_crlf {
            text = text.replace('\n', "\r\n");
        }
        if self.has_bom {
            text.insert_str(0, BOM);
        }
        let folder = self.file.parent().map_or(Ok(()), fs::create_dir_all);
        (folder.map_err(Into::into))
            .and_then(|()| write_file(&self.file, &text))
            .with_context(|| format!("cannot write {}; mend that and run init again", self.shown))
    }
}
