//! Writes each bug as a patch, and the predictions that `scripts/plant.py` tests.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use serde_json::{Value, json};

use crate::base::escape;
use crate::base::files::{Disk, Files, write_file};
use crate::base::source::decode;
use crate::report::cases::prediction_word;
use crate::rules::cases::model::{Bug, Subject};

const PREDICTIONS: &str = "predictions.json";
const CONTEXT_LINES: usize = 3;
const BYTE_ORDER_MARK: char = '\u{feff}';

/// Notes each patch's path on its case. The patches of an earlier run are removed.
pub fn write(folder: &Path, subjects: &mut [Subject]) -> Result<()> {
    let complaint = || {
        format!(
            "cannot write patches into {}; name another folder",
            folder.display()
        )
    };
    fs::create_dir_all(folder).with_context(complaint)?;
    remove_earlier(folder).with_context(complaint)?;
    let mut entries = Vec::new();
    for subject in subjects
        .iter_mut()
        .filter(|it| it.cases.iter().any(|case| case.prediction().is_some()))
    {
        // git cannot patch a file in another encoding.
        let Ok(Ok(saved)) = Disk.read(&subject.file).map(String::from_utf8) else {
            continue;
        };
        for case in &mut subject.cases {
            let Some((bug, test)) = case.prediction() else {
                continue;
            };
            let Some(diff) = diff(&case.place.path, &saved, bug) else {
                continue;
            };
            let name = format!("{:04}-{}.patch", entries.len() + 1, case.kind);
            let prediction = prediction_word(test);
            let header = escape::plain(&format!(
                "Bug: {}. Prediction: {prediction}.",
                bug.description
            ));
            fs::write(folder.join(&name), format!("{header}\n\n{diff}")).with_context(complaint)?;
            entries.push(json!({
                "patch": name,
                "path": case.place.path,
                "line": case.place.line,
                "function": subject.title,
                "kind": case.kind,
                "description": bug.description,
                "prediction": prediction,
                "test": test.map(|test| format!("{}::{}", test.place.path, test.name)),
            }));
            case.patch = Some(folder.join(name).to_string_lossy().replace('\\', "/"));
        }
    }
    let document = escape::json(&json!({"schema_version": 1, "patches": entries}))?;
    write_file(&folder.join(PREDICTIONS), &document).with_context(complaint)
}

/// Only what an earlier run listed is removed, so the user's own files stay.
fn remove_earlier(folder: &Path) -> std::io::Result<()> {
    let listed = fs::read(folder.join(PREDICTIONS)).ok();
    let listed: Value = listed
        .and_then(|it| serde_json::from_slice(&it).ok())
        .unwrap_or_default();
    let names = listed["patches"]
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(|it| it["patch"].as_str());
    let files = names.filter(|name| name.ends_with(".patch") && !name.contains(['/', '\\', ':']));
    files
        .map(|name| folder.join(name))
        .filter(|file| file.is_file())
        .try_for_each(fs::remove_file)
}

/// A unified diff that keeps the file's line endings and byte order mark. It has no `diff --git`
/// line, so git reads its path from the current folder.
fn diff(path: &str, saved: &str, bug: &Bug) -> Option<String> {
    let text = decode(saved.as_bytes());
    let lines: Vec<_> = saved.split_inclusive('\n').collect();
    let is_plain_path =
        !path.starts_with("..") && !path.contains(|it: char| it.is_control() || it == '"');
    (is_plain_path && lines.len() == text.split_inclusive('\n').count()).then_some(())?;

    let (before, after) = (
        text.get(..bug.span.start as usize)?,
        text.get(bug.span.end as usize..)?,
    );
    let first = before.matches('\n').count();
    let last = text.get(..bug.span.end as usize)?.matches('\n').count();
    let old = lines.get(first..=last)?;
    let mark = if old[0].starts_with(BYTE_ORDER_MARK) && first == 0 {
        "\u{feff}"
    } else {
        ""
    };
    let (head, tail) = (
        before.rsplit('\n').next()?,
        after.split_inclusive('\n').next().unwrap_or(""),
    );
    let mut new = format!("{mark}{head}{}{tail}", bug.replacement);
    if old[0].ends_with("\r\n") {
        new = new.replace('\n', "\r\n");
    }
    let new: Vec<_> = new.split_inclusive('\n').collect();
    let above = &lines[first.saturating_sub(CONTEXT_LINES)..first];
    let below = &lines[last + 1..lines.len().min(last + 1 + CONTEXT_LINES)];

    let (start, context) = (first - above.len() + 1, above.len() + below.len());
    let (removed, added) = (context + old.len(), context + new.len());
    let mut diff =
        format!("--- a/{path}\t\n+++ b/{path}\t\n@@ -{start},{removed} +{start},{added} @@\n");
    for (sign, lines) in [(' ', above), ('-', old), ('+', &new), (' ', below)] {
        for line in lines {
            let ending = if line.ends_with('\n') {
                ""
            } else {
                "\n\\ No newline at end of file\n"
            };
            diff += &format!("{sign}{line}{ending}");
        }
    }
    Some(diff)
}
