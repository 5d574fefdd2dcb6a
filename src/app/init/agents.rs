//! Registers `mirror-audit hook` in a coding agent's settings.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Context, Result};
use jsonc_parser::cst::CstRootNode;
use jsonc_parser::json;
use serde::de::IgnoredAny;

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
            "edit|create|apply_patch|str_replace_editor",
            "agentStop",
        ],
    }
}

pub fn hook(root: &Path, agent: Agent) -> Result<Draft> {
    let [name, file, edit, tools, stop] = protocol(agent);
    let mut draft = Draft::open(root, file)?;
    let command = &format!("mirror-audit hook --agent {name}");
    if !draft.text.trim().is_empty() {
        serde_json::from_str::<HashMap<String, IgnoredAny>>(&draft.text).with_context(|| {
            format!("{file} is not a plain JSON object; mend it, or register `{command}` yourself")
        })?;
    }
    let document = CstRootNode::parse(&draft.text, &Default::default())?;
    let settings = document.object_value_or_set();
    let is_flat = matches!(agent, Agent::Cursor | Agent::Copilot);
    if is_flat && settings.get("version").is_none() {
        settings.append("version", json!(1));
    }
    let hooks = (settings.object_value_or_create("hooks"))
        .with_context(|| format!("`hooks` in {file} is no object"))?;
    let mut added = Vec::new();
    for (event, matcher) in [(edit, Some(tools)), (stop, None)] {
        let entries = (hooks.array_value_or_create(event))
            .with_context(|| format!("`{event}` in {file} is no list"))?;
        if entries.to_string().contains("mirror-audit hook") {
            continue;
        }
        let entry = entries.append(match agent {
            Agent::Cursor => json!({"command": command}),
            Agent::Copilot => json!({"type": "command", "command": command}),
            _ => json!({"hooks": [{"type": "command", "command": command}]}),
        });
        if let Some((entry, tools)) = entry.as_object().zip(matcher) {
            entry.insert(0, "matcher", tools.into());
        }
        added.push(event);
    }
    if added.is_empty() {
        return Ok(draft.keep("it runs the hook already"));
    }
    draft.text = document.to_string();
    draft.next_step = match agent {
        Agent::Codex => Some("Approve the new hooks under /hooks in Codex.".to_owned()),
        Agent::Copilot => Some("Trust this folder in Copilot, or it runs no hook.".to_owned()),
        _ => None,
    };
    Ok(draft.changed(format!("runs `{command}` at {}", added.join(" and "))))
}
