//! `mirror-audit hook`: tells a coding agent what its work has done to the tests.

mod message;
mod protocol;

use std::collections::BTreeMap;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::app::cli::{GateArgs, HookArgs, ScopeArgs};
use crate::app::{config, settings};
use crate::base::console;
use crate::base::files::{Disk, repository_root};
use crate::base::source::decode;
use crate::gate::git::{Repository, Side};
use crate::gate::outcome::Outcome;
use crate::gate::{self, Focus};
use crate::project;
pub use protocol::{Agent, Reply};
use protocol::{Event, Moment};

/// What the agent should hear about the event on standard input, if anything.
pub fn reply(args: &HookArgs) -> Result<Option<Reply>> {
    let mut input = Vec::new();
    std::io::stdin().read_to_end(&mut input)?;
    let event = Event::parse(&decode(&input), args.agent).context(
        "standard input is not a hook event; to check by hand, run `mirror-audit --since HEAD`",
    )?;
    let Some(moment) = event.moment else {
        return Ok(None);
    };
    let real = |folder: &PathBuf| {
        dunce::canonicalize(folder)
            .with_context(|| format!("cannot read the event's folder {}", folder.display()))
    };
    let folders = event.folders.iter().map(real).collect::<Result<Vec<_>>>()?;
    let current_dir = &folders[0];
    let packages = match moment {
        Moment::Edit => edited_packages(&event.edited, current_dir)?,
        Moment::Stop => all_packages(&folders)?,
    };

    // One package that cannot be judged must not hide what the others have to say.
    let (mut outcomes, mut failure) = (Vec::new(), None);
    for (top, focus) in &packages {
        match judge(args, top, focus, current_dir) {
            Ok(outcome) => outcomes.push(outcome),
            Err(error) => failure.replace(error).iter().for_each(console::complain),
        }
    }
    for outcome in outcomes.iter().filter(|it| !it.strict_failure) {
        console::warn(&outcome.audit.warnings);
    }
    let Some(text) = message::about(&outcomes) else {
        return failure.map_or(Ok(None), Err);
    };
    failure.iter().for_each(console::complain);
    Ok(Some(event.agent.reply(moment, text)))
}

/// What to ask of each configuration, by its folder.
type Packages = BTreeMap<PathBuf, Focus>;

fn edited_packages(edited: &[PathBuf], current_dir: &Path) -> Result<Packages> {
    let mut packages = Packages::new();
    let files = edited
        .iter()
        .map(|it| dunce::canonicalize(current_dir.join(it)));
    for file in files.flatten() {
        let bears_on_tests = project::is_source(&file)
            || config::is_named_as_one(&file)
            || gate::baseline::is_baseline(&Disk, &file);
        // A file outside the repository that the agent works in, and outside any other.
        let is_scratch = repository_root(&file).is_none() && repository_root(current_dir).is_some();
        if bears_on_tests && !is_scratch {
            let configuration = config::find(&Disk, &file, current_dir)?.map(|(_, file)| file);
            let top = (configuration.as_deref().and_then(Path::parent))
                .or(repository_root(&file))
                .unwrap_or(current_dir);
            packages
                .entry(top.to_owned())
                .or_default()
                .edited
                .push(file);
        }
    }
    Ok(packages)
}

/// Each whole repository, shared out so that a file falls to its nearest configuration.
fn all_packages(folders: &[PathBuf]) -> Result<Packages> {
    let mut tops = Vec::new();
    let others = folders[1..]
        .iter()
        .filter(|it| repository_root(it).is_some());
    for folder in folders[..1].iter().chain(others) {
        let repository = Repository::holding(folder)?;
        let mut files = repository.files()?;
        files.retain(|file| {
            config::is_named_as_one(file)
                && file.is_file()
                && !matches!(config::read(&Disk, file, folder), Ok(None))
        });
        tops.extend(files.iter().filter_map(|it| Some(it.parent()?.to_owned())));
        tops.push(repository.root);
    }
    let package = |top: &PathBuf| {
        let inner = tops.iter().filter(|it| *it != top && it.starts_with(top));
        let focus = Focus {
            ceded: inner.cloned().collect(),
            ..Default::default()
        };
        (top.clone(), focus)
    };
    Ok(tops.iter().map(package).collect())
}

/// Has the settings of a plain run at `top`, wherever the agent stands.
fn judge(args: &HookArgs, top: &Path, focus: &Focus, current_dir: &Path) -> Result<Outcome> {
    let (mut scope, gate) = <(ScopeArgs, GateArgs)>::default();
    scope.cache = args.cache.clone();
    let mut settings = settings::resolve(top, &scope, &gate, &args.verdict)?;
    settings.options.current_dir = current_dir.to_owned();
    let reference = match &args.since {
        Some(reference) => reference.clone(),
        None => Repository::holding(settings.folder())?.branch_point()?,
    };
    gate::since(&settings, &reference, Side::WorkingTree, Some(focus))
}
