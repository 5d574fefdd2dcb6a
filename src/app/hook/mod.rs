//! `mirror-audit hook`: tells a coding agent what its work has done to the tests.

mod protocol;

use std::collections::BTreeMap;
use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::app::cli::{GateArgs, HookArgs, ScopeArgs};
use crate::app::{config, settings};
use crate::base::console;
use crate::base::escape::plain;
use crate::base::files::{Disk, from_uri_path, repository_root};
use crate::base::source::decode;
use crate::gate::git::{Repository, Side};
use crate::gate::outcome::Outcome;
use crate::gate::{self, Focus};
use crate::project;
use crate::report;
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
    // A workspace may have a root that is gone, or on another machine.
    let folders = event.folders.iter().map(|it| from_uri_path(it));
    let folders: Vec<_> = folders.flat_map(dunce::canonicalize).collect();
    let current_dir = (folders.first()).with_context(|| {
        format!(
            "cannot read the event's folder {}",
            event.folders[0].display()
        )
    })?;
    // Gemini's own flag is lost across a tool call, so a file remembers that it was sent back.
    let turn = event
        .turn
        .map(|turn| format!("mirror-audit-stopped-{turn:x}"));
    let mark = turn.map(|name| Repository::holding(current_dir)?.own_file(&name));
    let mark = mark.transpose()?;
    let was_sent_back = mark.as_ref().is_some_and(|it| fs::remove_file(it).is_ok());
    let packages = match moment {
        Moment::Edit => edited_packages(&event.edited, current_dir),
        Moment::Stop if was_sent_back || event.is_let_go => return Ok(None),
        Moment::Stop => all_packages(&folders)?,
    };

    // One package that cannot be judged must not hide what the others have to say.
    let (mut outcomes, mut texts, mut failure) = (Vec::new(), Vec::new(), None);
    for (top, focus) in &packages {
        match judge(args, top, focus, current_dir) {
            Ok(Ok(outcome)) => outcomes.push(outcome),
            Ok(Err(fault)) => texts.push(plain(&format!(
                "Your work keeps mirror-audit from checking the tests. Mend this: {fault:#}"
            ))),
            Err(error) => failure.replace(error).iter().for_each(console::complain),
        }
    }
    for outcome in outcomes.iter().filter(|it| !it.strict_failure) {
        console::warn(&outcome.audit.warnings);
    }
    texts.extend(report::agent::render(outcomes));
    if texts.is_empty() {
        return failure.map_or(Ok(None), Err);
    }
    failure.iter().for_each(console::complain);
    mark.map_or(Ok(()), |it| fs::write(it, ""))?;
    Ok(Some(event.agent.reply(moment, texts.join("\n\n"))))
}

/// What to ask of each configuration, by its folder.
type Packages = BTreeMap<PathBuf, Focus>;

fn edited_packages(edited: &[PathBuf], current_dir: &Path) -> Packages {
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
            let top = config::home(&file).unwrap_or(current_dir);
            packages
                .entry(top.to_owned())
                .or_default()
                .edited
                .push(file);
        }
    }
    packages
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
        files.retain(|file| config::is_one(file));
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

/// Has the settings of a plain run at `top`, wherever the agent stands. The inner error is the
/// agent's own: a configuration that could be read before its work.
fn judge(
    args: &HookArgs,
    top: &Path,
    focus: &Focus,
    current_dir: &Path,
) -> Result<Result<Outcome>> {
    let repository = Repository::holding(top)?;
    let reference = (args.since.clone()).map_or_else(|| repository.branch_point(), Ok)?;
    let (mut scope, gate) = <(ScopeArgs, GateArgs)>::default();
    scope.cache = args.cache.clone();
    let mut settings = match settings::resolve(top, &scope, &gate, &args.verdict) {
        Ok(settings) => settings,
        Err(fault) => {
            let changes =
                repository.changes(&repository.merge_base(&reference)?, Side::WorkingTree)?;
            settings::configured(&*changes.before, top, None)?;
            return Ok(Err(fault));
        }
    };
    settings.options.current_dir = current_dir.to_owned();
    gate::since(&settings, &reference, Side::WorkingTree, Some(focus)).map(Ok)
}
