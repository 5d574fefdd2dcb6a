//! Gathers what only the HTML report shows: the project, the code around findings, the functions.

use anyhow::Result;

use super::cli::ScopeArgs;
use super::{functions, partial};
use crate::base::files::{Disk, Files, repository_root};
use crate::gate::git::Repository;
use crate::gate::outcome::{Outcome, Rule};
use crate::gate::settings::Settings;
use crate::lang::layout::Layout;
use crate::project::Project;
use crate::report::functions::Listing;
use crate::report::overview::Overview;

pub fn html(settings: &Settings, typed: &ScopeArgs, outcome: &Outcome) -> Result<String> {
    if matches!(outcome.rule, Rule::Since { .. }) {
        return page(settings).of_audit(outcome, None);
    }
    let project = Project::new(Layout::new(&Disk, &settings.options));
    let mut survey = functions::survey(&project, settings)?;
    let listing = Listing {
        only_read: partial::narrow(&mut survey, &project, settings, typed),
        survey: &survey,
        since: None,
    };
    page(settings).of_audit(outcome, Some((listing, project)))
}

pub fn page(settings: &Settings) -> Overview<'_> {
    let folder = settings.folder();
    let root = repository_root(folder).unwrap_or(&settings.options.current_dir);
    let read = |path: &str| {
        let file = settings.absolute(path);
        Disk.is_file(&file).then(|| settings.source(&Disk, &file))
    };
    Overview {
        project: root.file_name().unwrap_or_default().display().to_string(),
        // An audit needs no git, so a page goes without the commit rather than fail.
        commit: Repository::holding(folder)
            .ok()
            .and_then(|it| it.short_head()),
        read: Box::new(read),
        sources: Default::default(),
    }
}
