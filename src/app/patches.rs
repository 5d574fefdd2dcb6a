//! Writes the planned bug of each case as a patch, and lists them with their predictions.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use serde_json::{Value, json};

use crate::base::escape;
use crate::base::files::{Disk, Files, write_file};
use crate::base::place::{Warning, WarningKind};
use crate::base::source::{Source, decode};
use crate::lang::switch::Edit;
use crate::project::Project;
use crate::rules::bugs::{PlantedBug, Prediction};
use crate::rules::cases::model::Subject;

const PREDICTIONS: &str = "predictions.json";
const CONTEXT_LINES: usize = 3;
const BYTE_ORDER_MARK: char = '\u{feff}';

/// A source file as it is saved, and as it was read.
struct Saved {
    lines: Vec<String>,
    read: Source,
}

/// Notes each patch's path on its case, and warns of each file that cannot be patched. The patches
/// of an earlier run are removed.
pub fn write(
    folder: &Path,
    project: &Project,
    subjects: &mut [Subject],
    warnings: &mut Vec<Warning>,
) -> Result<()> {
    let complaint = || {
        format!(
            "cannot write patches into {}; name another folder",
            folder.display()
        )
    };
    fs::create_dir_all(folder).with_context(complaint)?;
    remove_earlier(folder).with_context(complaint)?;
    let mut entries = Vec::new();
    for in_file in subjects.chunk_by_mut(|one, next| one.file == next.file) {
        let has_bug = |it: &&Subject| it.cases.iter().any(|case| case.prediction().is_some());
        let Some(first) = in_file.iter().find(has_bug) else {
            continue;
        };
        let saved = match Saved::read(first) {
            Ok(saved) => saved,
            Err(cause) => {
                warnings.push(Warning {
                    path: first.place.path.clone(),
                    line: first.place.line,
                    message: format!("no patch was written for this file: {cause}"),
                    kind: WarningKind::Refused,
                });
                continue;
            }
        };
        let module = project.module(&first.file);
        let cases = in_file
            .iter_mut()
            .flat_map(|it| std::iter::repeat(&it.title).zip(&mut it.cases));
        for (title, case) in cases {
            let Some(bug) = module.and_then(|it| PlantedBug::of_case(it, title, case)) else {
                continue;
            };
            let Some(diff) = diff(&saved, &bug.edit) else {
                continue;
            };
            let name = format!("{:04}-{}.patch", entries.len() + 1, case.kind);
            let prediction = bug.prediction.word();
            let header = escape::plain(&format!(
                "Bug: {}. Prediction: {prediction}.",
                bug.description
            ));
            fs::write(folder.join(&name), format!("{header}\n\n{diff}")).with_context(complaint)?;
            entries.push(json!({
                "patch": name,
                "path": case.place.path,
                "line": case.place.line,
                "function": title,
                "kind": case.kind,
                "description": bug.description,
                "prediction": prediction,
                "test": match &bug.prediction {
                    Prediction::Caught(name, place) => Some(format!("{}::{name}", place.path)),
                    _ => None,
                },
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

impl Saved {
    fn read(subject: &Subject) -> Result<Self, String> {
        let path = &subject.place.path;
        if path.starts_with("../") {
            return Err("it lies above the current folder; start from the project's root".into());
        }
        if path.contains(|it: char| it.is_control() || it == '"') {
            return Err("its name cannot stand in a patch".into());
        }
        let bytes = Disk.read(&subject.file).map_err(|it| it.to_string())?;
        let read = Source::new(subject.file.clone(), path.clone(), decode(&bytes));
        let text = String::from_utf8(bytes).map_err(|_| "git can patch it only in UTF-8")?;
        let lines: Vec<_> = text.split_inclusive('\n').map(str::to_owned).collect();
        if text.contains('\0') || lines.len() != read.text.split_inclusive('\n').count() {
            return Err("git can patch it only in UTF-8, with lines that end in LF or CRLF".into());
        }
        Ok(Saved { lines, read })
    }
}

/// A unified diff that keeps the file's line endings and byte order mark. It has no `diff --git`
/// line, so git reads its path from the current folder.
fn diff(Saved { lines, read }: &Saved, bug: &Edit) -> Option<String> {
    let (path, text) = (&read.shown, &read.text);
    let (before, after) = (
        text.get(..bug.span.start as usize)?,
        text.get(bug.span.end as usize..)?,
    );
    let (first, last) = (read.line(bug.span.start) - 1, read.line(bug.span.end) - 1);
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
    let mut new = format!("{mark}{head}{}{tail}", bug.after);
    if old[0].ends_with("\r\n") {
        new = new.replace('\n', "\r\n");
    }
    let new: Vec<_> = new.split_inclusive('\n').map(str::to_owned).collect();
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
