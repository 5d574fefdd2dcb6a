//! `mirror-audit init`: sets a repository up with the recommended gate, and overwrites nothing.

mod agents;
mod draft;
mod gate;
mod services;

use std::fmt::Write;
use std::path::Path;

use anyhow::{Context, Result};

use self::draft::Draft;
use super::cli::InitArgs;
use super::settings::current_dir;
use crate::base::console;
use crate::base::escape::plain;
use crate::base::files::{display_path, repository_root};

pub fn run(args: &InitArgs) -> Result<()> {
    let current_dir = current_dir()?;
    let root = repository_root(&current_dir).unwrap_or(&current_dir);
    let mut drafts = plan(args, root).context("nothing was changed")?;
    drafts.iter_mut().try_for_each(Draft::save)?;
    console::print(&account(&drafts, &current_dir))
}

/// Writes only the baseline, and that last, so that any failure leaves everything as it was.
fn plan(args: &InitArgs, root: &Path) -> Result<Vec<Draft>> {
    let mut drafts = Vec::new();
    if let Some(action) = &args.github {
        drafts.push(services::github(root, action.as_deref())?);
    }
    if let Some(source) = &args.gitlab {
        drafts.push(services::gitlab(root, source.as_deref())?);
    }
    if args.pre_commit {
        drafts.push(services::pre_commit(root)?);
    }
    for &agent in &args.agent {
        let draft = agents::hook(root, agent)?;
        if drafts.iter().all(|other| other.file != draft.file) {
            drafts.push(draft);
        }
    }
    drafts.splice(..0, gate::set_up(root)?);
    Ok(drafts)
}

/// What was done, and what is left to do.
fn account(drafts: &[Draft], current_dir: &Path) -> String {
    let shown = |draft: &Draft| plain(&display_path(&draft.file, current_dir));
    let mut text = String::new();
    for draft in drafts {
        let verb = match (draft.is_changed, draft.existed) {
            (false, _) => "kept",
            (true, false) => "created",
            (true, true) => "updated",
        };
        let _ = writeln!(text, "{verb:>7} {}: {}", shown(draft), plain(&draft.note));
    }
    let changed: Vec<_> = drafts.iter().filter(|draft| draft.is_changed).collect();
    if changed.is_empty() {
        return text + "\nNothing to change.\n";
    }
    let files: Vec<_> = changed.iter().map(|draft| shown(draft)).collect();
    let _ = writeln!(text, "\nCommit these:\n  git add {}", files.join(" "));
    for step in changed.iter().filter_map(|draft| draft.next_step.as_ref()) {
        let _ = writeln!(text, "\n{step}");
    }
    text + "\nFrom now on:\n  \
            mirror-audit               fails on a new mirror of a kind in fail-on\n  \
            mirror-audit --since REF   also fails on a test that was weakened since REF\n"
}
