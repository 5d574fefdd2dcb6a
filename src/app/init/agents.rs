//! Registers `mirror-audit hook` in a coding agent's settings.

use std::path::Path;

use anyhow::{Context, Result};
use serde::Serialize;
use serde_json::ser::{PrettyFormatter, Serializer};
// Unlike serde_json's, this value keeps the user's keys in their order.
use serde_yaml_ng::{Mapping, Value};

use super::draft::Draft;
use crate::app::hook::Agent;

/// An agent's name and settings file, its event after an edit with the tools that edit, and its
/// event before it stops.
fn protocol(agent: Agent) -> [&'static str; 5] {
    match agent {
        Agent::Claude => [
            "claude",
            ".claude/settings.json",
            "PostToolUse",
            "Edit|Write",
            "Stop",
        ],
        Agent::Codex => [
            "codex",
            ".codex/hooks.json",
            "PostToolUse",
            "Edit|Write",
            "Stop",
        ],
        Agent::Cursor => [
            "cursor",
            ".cursor/hooks.json",
            "postToolUse",
            "Write",
            "stop",
        ],
        Agent::Gemini => [
            "gemini",
            ".gemini/settings.json",
            "AfterTool",
            "write_file|replace",
            "AfterAgent",
        ],
        Agent::Copilot => [
            "copilot",
            ".github/hooks/mirror-audit.json",
            "postToolUse",
            "edit|create",
            "agentStop",
        ],
    }
}

pub fn hook(root: &Path, agent: Agent) -> Result<Draft> {
    let [name, file, edit, tools, stop] = protocol(agent);
    let draft = Draft::open(root, file)?;
    let command = format!("mirror-audit hook --agent {name}");
    let mut settings: Mapping = match draft.text.trim() {
        "" => Mapping::new(),
        _ => serde_json::from_str(&draft.text).with_context(|| {
            format!("{file} is not a plain JSON object; mend it, or register `{command}` yourself")
        })?,
    };
    let is_flat = matches!(agent, Agent::Cursor | Agent::Copilot);
    if is_flat {
        settings.entry("version".into()).or_insert(1.into());
    }
    let hooks = settings
        .entry("hooks".into())
        .or_insert(Mapping::new().into());
    let hooks =
        (hooks.as_mapping_mut()).with_context(|| format!("`hooks` in {file} is no object"))?;
    let mut added = Vec::new();
    for (event, matcher) in [(edit, Some(tools)), (stop, None)] {
        let entries = hooks
            .entry(event.into())
            .or_insert(Value::Sequence(Vec::new()));
        if serde_json::to_string(entries)?.contains("mirror-audit hook") {
            continue;
        }
        let mut entry = Mapping::from_iter(matcher.map(|it| ("matcher".into(), it.into())));
        let mut call = Mapping::new();
        if !matches!(agent, Agent::Cursor) {
            call.insert("type".into(), "command".into());
        }
        call.insert("command".into(), command.as_str().into());
        match is_flat {
            true => entry.extend(call),
            false => entry.extend([("hooks".into(), vec![call].into())]),
        }
        let entries = (entries.as_sequence_mut())
            .with_context(|| format!("`{event}` in {file} is no list"))?;
        entries.push(entry.into());
        added.push(event);
    }
    if added.is_empty() {
        return Ok(draft.keep("it runs the hook already"));
    }
    let text = indented_like(&draft.text, &settings)?;
    let mut draft = draft.change(text, format!("runs `{command}` at {}", added.join(" and ")));
    if matches!(agent, Agent::Codex) {
        draft.next_step = Some("Approve the new hooks under /hooks in Codex.".to_owned());
    }
    Ok(draft)
}

fn indented_like(earlier: &str, settings: &Mapping) -> Result<String> {
    let mut indents = earlier
        .lines()
        .map(|line| &line[..line.len() - line.trim_start().len()]);
    let indent = indents.find(|indent| !indent.is_empty()).unwrap_or("  ");
    let mut text = Vec::new();
    let formatter = PrettyFormatter::with_indent(indent.as_bytes());
    settings.serialize(&mut Serializer::with_formatter(&mut text, formatter))?;
    Ok(String::from_utf8(text)? + "\n")
}
