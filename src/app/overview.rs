//! Gathers what only the HTML report shows: the project, the code around findings, the functions.

use anyhow::Result;

use super::functions;
use crate::base::files::{Disk, Files, repository_root};
use crate::base::source::decode;
use crate::gate::git::Repository;
use crate::gate::outcome::{Outcome, Rule};
use crate::gate::settings::Settings;
use crate::lang::layout::Layout;
use crate::project::Project;
use crate::report::overview::Overview;

pub fn html(settings: &Settings, outcome: &Outcome) -> Result<String> {
    let folder = settings.folder();
    let root = repository_root(folder).unwrap_or(&settings.options.current_dir);
    let project = Project::new(Layout::new(&Disk, &settings.options));
    let is_whole = !matches!(outcome.rule, Rule::Since { .. });
    Overview {
        outcome,
        project: root
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned(),
        // An audit needs no git, so a page goes without the commit rather than fail.
        commit: Repository::holding(folder)
            .ok()
            .and_then(|it| it.short_head()),
        survey: is_whole
            .then(|| functions::survey(&project, settings))
            .transpose()?,
        read: &|path| Some(decode(&Disk.read(&settings.absolute(path)).ok()?)),
    }
    .html()
}
