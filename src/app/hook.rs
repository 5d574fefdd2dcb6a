//! `mirror-audit hook`: tells a coding agent about the mirrors that it has just written.

use std::fmt::Write;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::Deserialize;

use crate::app::cli::{GateArgs, ScopeArgs, VerdictArgs};
use crate::app::{config, settings};
use crate::base::escape::plain;
use crate::base::files::repository_root;
use crate::base::ids::Reason;
use crate::base::place::Place;
use crate::base::source;
use crate::gate::git::Side;
use crate::gate::outcome::Outcome;
use crate::gate::settings::Settings;
use crate::report::catalog;
use crate::rules::verdict::Verdict;
use crate::{gate, project};

/// Claude Code cuts what a hook says at 10,000 characters.
const MESSAGE_BYTES: usize = 8_000;
const QUOTED_CHARS: usize = 160;

/// The fields that matter here. Events gain fields often, so the rest are ignored.
#[derive(Deserialize)]
struct Event {
    hook_event_name: String,
    cwd: Option<PathBuf>,
    #[serde(default)]
    stop_hook_active: bool,
    #[serde(default)]
    tool_input: serde_json::Value,
}

/// What the agent should hear about the event on standard input, if anything.
pub fn findings() -> Result<Option<String>> {
    let mut input = Vec::new();
    std::io::stdin().read_to_end(&mut input)?;
    let event: Event = serde_json::from_str(&source::decode(&input)).context(
        "standard input is not a hook event; to check by hand, run `mirror-audit --since HEAD`",
    )?;
    let edited = match event.hook_event_name.as_str() {
        "PostToolUse" => event.tool_input["file_path"].as_str().map(Path::new),
        // The agent has been sent back once already, and a second time could be a loop.
        "Stop" | "SubagentStop" if !event.stop_hook_active => None,
        _ => return Ok(None),
    };
    let folder = event.cwd.as_deref().unwrap_or(Path::new("."));
    let current_dir = dunce::canonicalize(folder)
        .with_context(|| format!("cannot read the event's folder {}", folder.display()))?;
    let start = match edited.map(|file| dunce::canonicalize(current_dir.join(file))) {
        None => current_dir.clone(),
        Some(Ok(file)) if project::is_source(&file) && !is_scratch(&file, &current_dir) => file,
        Some(_) => return Ok(None),
    };
    let settings = project_settings(&start, &current_dir)?;
    let outcome = gate::uncommitted(&settings, Side::WorkingTree, edited.and(Some(&start)))?;
    Ok((!outcome.passed).then(|| message(&outcome)))
}

/// A file outside the repository that the agent works in, and outside any other.
fn is_scratch(file: &Path, current_dir: &Path) -> bool {
    repository_root(file).is_none() && repository_root(current_dir).is_some()
}

/// The settings of a plain run at the project's top, wherever in it the agent stands.
fn project_settings(start: &Path, current_dir: &Path) -> Result<Settings> {
    let configuration = config::find(start, current_dir)?.map(|(_, file)| file);
    let top = (configuration.as_deref().and_then(Path::parent))
        .or(repository_root(start))
        .unwrap_or(current_dir);
    let (scope, gate, verdict) = <(ScopeArgs, GateArgs, VerdictArgs)>::default();
    let mut settings = settings::resolve(top, &scope, &gate, &verdict)?;
    settings.options.current_dir = current_dir.to_owned();
    Ok(settings)
}

fn message(outcome: &Outcome) -> String {
    let tests = &outcome.audit.tests;
    let mirrors = outcome.blamed.iter().map(|&at| mirror(&tests[at]));
    let advisories = outcome.advised.iter().flat_map(|&at| {
        let notes = tests[at].advisories.iter();
        let denied = notes.filter(|note| outcome.denied.contains(&note.id));
        denied.map(move |note| {
            let quoted = quote(&note.place);
            format!(
                "{}\n  {}: {}\n{quoted}",
                title(&tests[at]),
                note.id,
                plain(&note.message)
            )
        })
    });
    let entries: Vec<_> = mirrors.chain(advisories).collect();

    let mut text = String::from(
        "mirror-audit: these tests, new or changed since HEAD, would not catch a wrong answer.\n",
    );
    for (shown, entry) in entries.iter().enumerate() {
        if text.len() + entry.len() > MESSAGE_BYTES {
            let more = entries.len() - shown;
            let _ = writeln!(text, "\n{more} more: run `mirror-audit --since HEAD`.");
            break;
        }
        let _ = write!(text, "\n{entry}");
    }
    text + "\nRepair the checks. Deleting, skipping or waiving a test is no repair.\n"
}

fn mirror(test: &Verdict) -> String {
    // Lacking a negative case is the weakest sign, and has no line of its own to show.
    let (weak, mut telling): (Vec<_>, Vec<_>) =
        (test.flags.iter()).partition(|finding| finding.reason == Reason::HappyPath);
    let also = weak.first().filter(|_| !telling.is_empty());
    if telling.is_empty() {
        telling.clone_from(&weak);
    }
    let mut text = title(test) + "\n";
    for finding in telling {
        let _ = writeln!(text, "  {}: {}", finding.reason, plain(&finding.message));
        let places = [
            Some(&finding.place),
            finding.helper.as_ref(),
            finding.implementation.as_ref(),
        ];
        text.extend(places.into_iter().flatten().map(quote));
        let _ = writeln!(text, "  fix: {}", catalog::fix(finding.reason));
    }
    if let Some(finding) = also {
        let _ = writeln!(
            text,
            "  also {}: {}",
            finding.reason,
            plain(&finding.message)
        );
    }
    text
}

fn title(test: &Verdict) -> String {
    let name: String = test.name.chars().take(QUOTED_CHARS).collect();
    plain(&format!("{}:{} {name}", test.place.path, test.place.line))
}

fn quote(place: &Place) -> String {
    let code: String = place.text.trim().chars().take(QUOTED_CHARS).collect();
    plain(&format!("    {}:{} | {code}", place.path, place.line)) + "\n"
}
