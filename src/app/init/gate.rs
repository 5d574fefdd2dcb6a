//! The recommended settings, and the baseline that makes them pass at once.

use std::path::Path;

use anyhow::{Context, Result};
use toml::de::{DeTable, DeValue};

use super::draft::Draft;
use crate::app::cli::{GateArgs, ScopeArgs, VerdictArgs};
use crate::app::config::{self, Config, FailingKind};
use crate::app::settings;
use crate::base::files::{Disk, normalise};
use crate::base::ids::{Change, MirrorKind};
use crate::gate::baseline::{self, Update};
use crate::report::words::{counted, joined};

/// The change findings with which a reviewer nearly always agrees.
const DENIED: [Change; 4] = [
    Change::TestDisabled,
    Change::GateChanged,
    Change::UncheckedFunction,
    Change::FittedCode,
];
const BASELINE: &str = "mirror-baseline.jsonl";
const LOOSENED: &str = "\
This narrows a gate that you had, which is a gate-changed finding. Accept it for a commit hook and for CI:
  MIRROR_AUDIT_ALLOW=adoption git commit --trailer 'Mirror-Audit-Allow: adopt the recommended gate'";

/// The configuration, still to be saved, and the baseline, already written: those of the root,
/// and of the package in which the user stands if it has its own.
pub fn set_up(root: &Path, current_dir: &Path) -> Result<Vec<Draft>> {
    let at_root = config::find(&Disk, root, root)?;
    let at_root = at_root.unwrap_or_else(|| (Config::default(), root.join(config::OWN_FILE)));
    let nearest = config::find(&Disk, current_dir, root)?.filter(|it| it.1 != at_root.1);
    let mut drafts = Vec::new();
    for (config, file) in nearest.into_iter().chain([at_root]) {
        drafts.push(configuration(Draft::open(root, &file)?, &config)?);
        let folder = file.parent().unwrap_or(root);
        let name = config.baseline.as_deref().unwrap_or(Path::new(BASELINE));
        let baseline = Draft::open(root, normalise(&folder.join(name)))?;
        drafts.push(accept_mirrors(baseline, folder, &config)?);
    }
    Ok(drafts)
}

/// Adds what is missing as text, since a TOML writer reorders dotted keys.
fn configuration(mut draft: Draft, config: &Config) -> Result<Draft> {
    let is_missing = |id: &&Change| !config.deny.iter().any(|it| it.covers(**id));
    let ids = DENIED.iter().filter(is_missing);
    let ids = joined(ids.map(|id| format!("\"{id}\"")), ", ");
    let mut added = Vec::new();
    for (key, value) in [
        ("fail-on", "[\"hollow\"]".to_owned()),
        ("deny", format!("[{ids}]")),
        ("baseline", format!("\"{BASELINE}\"")),
    ] {
        let text = draft.text.clone();
        let (table, start) =
            own_table(&text, &draft.file).context("cannot edit the configuration")?;
        match table.get(key).map(|it| (it.span(), it.get_ref())) {
            None => {
                add_entry(&mut draft, &table, start, &format!("{key} = {value}"));
                added.push(format!("{key} = {value}"));
            }
            Some((span, DeValue::Array(denied))) if key == "deny" && !ids.is_empty() => {
                match denied.last() {
                    Some(last) => draft.insert(last.span().end, &format!(", {ids}")),
                    None => draft.insert(span.start + 1, &ids),
                }
                added.push(format!("{ids} in deny"));
            }
            Some(_) => {}
        }
    }
    if added.is_empty() {
        return Ok(draft.keep("it has fail-on, deny and a baseline"));
    }
    let loosens = draft.existed && config.fail_on.is_none();
    draft.next_step = loosens.then(|| LOOSENED.to_owned());
    Ok(draft.changed(added.join(", ")))
}

/// Our keys, and where their table starts in a `pyproject.toml`.
fn own_table<'t>(text: &'t str, file: &Path) -> Option<(DeTable<'t>, Option<usize>)> {
    let document = DeTable::parse(text).ok()?.into_inner();
    if !file.ends_with(config::PYPROJECT) {
        return Some((document, None));
    }
    let table = document.get("tool")?.get_ref().get("mirror-audit")?;
    Some((
        table.get_ref().as_table()?.clone(),
        Some(table.span().start),
    ))
}

/// Puts `entry` after the table's last, and spells it as that one: `mirror-audit.deny = []`.
fn add_entry(draft: &mut Draft, table: &DeTable, start: Option<usize>, entry: &str) {
    let last = table.iter().max_by_key(|(key, _)| key.span().start);
    let Some((key, value)) = last.map(|(key, value)| (key.span(), value.span())) else {
        return match start {
            Some(at) if draft.text[at..].starts_with('{') => draft.insert(at + 1, entry),
            _ => draft.insert_lines(start.unwrap_or(draft.text.len()), &format!("{entry}\n")),
        };
    };
    let before = &draft.text[..key.start];
    let opening = before.rfind(['\n', '{', ',']);
    let prefix = before[opening.map_or(0, |at| at + 1)..].to_owned();
    let is_inline = opening.is_some_and(|at| !before[at..].starts_with('\n'));
    match is_inline || start.is_some_and(|at| draft.text[at..].starts_with('{')) {
        true => draft.insert(value.end, &format!(", {}{entry}", prefix.trim_start())),
        false => draft.insert_lines(value.end, &format!("{prefix}{entry}\n")),
    }
}

/// A baseline that exists is kept, since writing it again would accept what it now refuses.
fn accept_mirrors(draft: Draft, folder: &Path, config: &Config) -> Result<Draft> {
    if baseline::is_baseline(&Disk, &draft.file) {
        return Ok(draft.keep("it is a baseline already"));
    }
    let verdict = VerdictArgs {
        fail_on: (config.fail_on.clone()).unwrap_or_else(|| vec![FailingKind(MirrorKind::Hollow)]),
        ..VerdictArgs::default()
    };
    let settings = settings::resolve(
        folder,
        &ScopeArgs::default(),
        &GateArgs::default(),
        &verdict,
    )?;
    let tally = baseline::update(&settings, &draft.file, Update::Write { whole: true })?;
    let mut draft = draft.keep(format!(
        "accepts {} as of today",
        counted(tally.entries, "test")
    ));
    draft.is_changed = true;
    Ok(draft)
}
