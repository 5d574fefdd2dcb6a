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
    let edits = || {
        let github = args
            .github
            .iter()
            .map(|it| services::github(root, it.as_deref()));
        let gitlab = args
            .gitlab
            .iter()
            .map(|it| services::gitlab(root, it.as_deref()));
        let pre_commit = args.pre_commit.then_some(root).into_iter();
        let agents = args.agent.iter().map(|&agent| agents::hook(root, agent));
        (github.chain(gitlab))
            .chain(pre_commit.map(services::pre_commit))
            .chain(agents)
    };
    // Each edit is tried before anything is written, and made afresh after the one before it,
    // since two names may be links to one file.
    let tried = edits().try_for_each(|draft| draft.map(drop));
    let gates = tried.and_then(|()| gate::set_up(root, &current_dir));
    let drafts = gates.context("nothing was changed")?.into_iter().map(Ok);
    let saved = drafts.chain(edits()).map(|draft| draft?.save());
    console::print(&account(&saved.collect::<Result<Vec<_>>>()?, &current_dir))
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
            mirror-audit --since REF   also fails on what `deny` names, and lists weakened tests\n"
}
