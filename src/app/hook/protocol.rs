//! How each coding agent words its events, and how it wants to be answered.

use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::ValueEnum;
use serde::Deserialize;
use serde_json::{Value, json};
use xxhash_rust::xxh3::xxh3_64;

/// The keys under which tools name the file that they write.
const PATH_KEYS: [&str; 3] = ["file_path", "filePath", "path"];
/// What stands before each file's name in the text that `apply_patch` takes.
const PATCH_HEADINGS: [&str; 3] = ["*** Add File:", "*** Update File:", "*** Move to:"];

#[derive(Clone, Copy, ValueEnum)]
pub enum Agent {
    Claude,
    Codex,
    Cursor,
    Gemini,
    Copilot,
}

#[derive(Clone, Copy)]
pub enum Moment {
    Edit,
    Stop,
}

pub enum Reply {
    /// Goes to standard error, with exit status 2.
    Complaint(String),
    /// Goes to standard output, with exit status 0.
    Json(Value),
}

pub struct Event {
    pub agent: Agent,
    /// Nothing for an event that wants no answer.
    pub moment: Option<Moment>,
    /// Where the agent stands, then the other roots of its workspace. Never empty.
    pub folders: Vec<PathBuf>,
    pub edited: Vec<PathBuf>,
    /// An agent that was sent back once could loop, and one that was interrupted is not done.
    pub is_let_go: bool,
    /// At a stop, a digest of the session and the user's prompt, if the event has them.
    pub turn: Option<u64>,
}

/// The fields that matter here. Events gain fields often, so the rest are ignored.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Fields {
    hook_event_name: Option<String>,
    cwd: Option<PathBuf>,
    workspace_roots: Vec<PathBuf>,
    stop_hook_active: Option<bool>,
    loop_count: u64,
    session_id: Value,
    prompt: Value,
    status: Value,
    file_path: Value,
    tool_input: Value,
    #[serde(rename = "toolName")]
    tool_name: Option<String>,
    #[serde(rename = "toolArgs")]
    tool_args: Value,
}

impl Event {
    /// Unless the agent is `named`, it is the one that spells its events in this way.
    pub fn parse(text: &str, named: Option<Agent>) -> Result<Self> {
        let fields: Fields = serde_json::from_str(text)?;
        let (speaker, moment) = match fields.hook_event_name.as_deref() {
            Some("PostToolUse") => (Agent::Claude, Some(Moment::Edit)),
            Some("Stop" | "SubagentStop") => (Agent::Claude, Some(Moment::Stop)),
            Some("postToolUse" | "afterFileEdit") => (Agent::Cursor, Some(Moment::Edit)),
            Some("stop" | "subagentStop") => (Agent::Cursor, Some(Moment::Stop)),
            Some("AfterTool") => (Agent::Gemini, Some(Moment::Edit)),
            Some("AfterAgent") => (Agent::Gemini, Some(Moment::Stop)),
            Some(_) => (Agent::Claude, None),
            // Copilot's own events do not say what they are.
            None if fields.tool_name.is_some() => (Agent::Copilot, Some(Moment::Edit)),
            None if fields.stop_hook_active.is_some()
                || fields.cwd.is_some() && matches!(named, Some(Agent::Copilot)) =>
            {
                (Agent::Copilot, Some(Moment::Stop))
            }
            None => bail!("it has no `hook_event_name`"),
        };
        let is_let_go = fields.stop_hook_active == Some(true)
            || fields.loop_count > 0
            || fields.status.as_str().is_some_and(|it| it != "completed");
        let mut edited = files_in(&fields.tool_input);
        edited.extend(files_in(&fields.tool_args));
        edited.extend(fields.file_path.as_str().map(PathBuf::from));
        let named_folders = fields.cwd.into_iter().chain(fields.workspace_roots);
        let mut folders: Vec<_> = named_folders
            .filter(|it| !it.as_os_str().is_empty())
            .collect();
        if folders.is_empty() {
            folders.push(".".into());
        }
        Ok(Event {
            agent: named.unwrap_or(speaker),
            moment,
            is_let_go,
            turn: (matches!(moment, Some(Moment::Stop)) && fields.prompt.is_string())
                .then(|| xxh3_64(format!("{}{}", fields.session_id, fields.prompt).as_bytes())),
            folders,
            edited,
        })
    }
}

/// The files that a tool's arguments name. They come as an object, its JSON text, or a patch.
fn files_in(arguments: &Value) -> Vec<PathBuf> {
    match arguments {
        Value::Object(keys) => match PATH_KEYS.iter().find_map(|key| keys.get(*key)?.as_str()) {
            Some(path) => vec![path.into()],
            None => keys.values().flat_map(files_in).collect(),
        },
        Value::Array(items) => items.iter().flat_map(files_in).collect(),
        Value::String(text) => match serde_json::from_str(text) {
            Ok(object @ Value::Object(_)) => files_in(&object),
            _ => (text.lines())
                .filter_map(|line| PATCH_HEADINGS.iter().find_map(|it| line.strip_prefix(it)))
                .map(|path| path.trim().into())
                .collect(),
        },
        _ => Vec::new(),
    }
}

impl Agent {
    /// After an edit the text is added to the tool's result, which a block would replace.
    pub fn reply(self, moment: Moment, text: String) -> Reply {
        let context = |event| json!({"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}});
        Reply::Json(match (self, moment) {
            (Agent::Claude, _) => return Reply::Complaint(text),
            (Agent::Codex, Moment::Edit) => context("PostToolUse"),
            (Agent::Gemini, Moment::Edit) => context("AfterTool"),
            (Agent::Copilot, Moment::Edit) => json!({"additionalContext": text}),
            (Agent::Cursor, Moment::Edit) => json!({"additional_context": text}),
            (Agent::Cursor, Moment::Stop) => json!({"followup_message": text}),
            (Agent::Codex | Agent::Gemini | Agent::Copilot, Moment::Stop) => {
                json!({"decision": "block", "reason": text})
            }
        })
    }
}
