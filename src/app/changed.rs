//! Tells which definitions are new or edited since a git revision.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::base::source::{Span, decode};
use crate::gate::git::{self, Repository};
use crate::gate::settings::Settings;
use crate::project::{self, Project};

pub struct Changed {
    pub files: BTreeSet<PathBuf>,
    /// The text that those files had.
    earlier: Vec<String>,
}

impl Changed {
    pub fn since(reference: &str, settings: &Settings) -> Result<Self> {
        let repository = Repository::holding(settings.folder())?;
        let changes =
            repository.changes(&repository.merge_base(reference)?, git::Side::WorkingTree)?;
        let files = changes
            .suspects
            .iter()
            .filter(|path| project::is_source(path));
        let files: BTreeSet<_> = files.cloned().collect();
        let earlier = files
            .iter()
            .filter_map(|path| changes.before.read(path).ok());
        let earlier = earlier.map(|bytes| decode(&bytes)).collect();
        changes.require_complete()?;
        Ok(Changed { files, earlier })
    }

    /// Its text stood in no changed file before, so one that only moved is left out.
    pub fn holds(&self, project: &Project, file: &Path, definition: Span) -> bool {
        let is_new = |text| !self.earlier.iter().any(|file| holds_whole(file, text));
        self.files.contains(file)
            && project
                .module(file)
                .is_some_and(|it| is_new(it.source.slice(definition)))
    }
}

/// Whether a file holds a definition that then goes no further, as an indented body may.
fn holds_whole(file: &str, definition: &str) -> bool {
    let indent = |line: &str| line.len() - line.trim_start().len();
    file.match_indices(definition).any(|(at, _)| {
        let first = file[file[..at].rfind('\n').map_or(0, |it| it + 1)..]
            .lines()
            .next()
            .unwrap_or("");
        let mut after = file[at + definition.len()..].lines();
        let ends_its_line = !after.next().unwrap_or("").contains(char::is_alphanumeric);
        ends_its_line
            && after
                .find(|line| !line.trim().is_empty())
                .is_none_or(|line| indent(line) <= indent(first))
    })
}
