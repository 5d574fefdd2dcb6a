//! The recommended settings, and the baseline that makes them pass at once.

use std::path::Path;

use anyhow::{Context, Result};
use toml_edit::{Array, DocumentMut, Item, TableLike, value};

use super::draft::Draft;
use crate::app::cli::{GateArgs, ScopeArgs, VerdictArgs};
use crate::app::config::{self, Config, Deniable, FailingKind};
use crate::app::settings;
use crate::base::files::{Disk, normalise};
use crate::base::ids::MirrorKind;
use crate::gate::baseline::{self, Update};
use crate::report::words::counted;

const BASELINE: &str = "mirror-baseline.jsonl";
const LOOSENED: &str = "\
This narrows a gate that you had, which `--since` refuses as gate-changed. End the commit message with:
  Mirror-Audit-Allow: adopt the recommended gate";

/// The configuration, still to be saved, and the baseline, already written.
pub fn set_up(root: &Path) -> Result<[Draft; 2]> {
    let found = config::find(&Disk, root, root)?;
    let (config, file) = found.unwrap_or_else(|| (Config::default(), config::OWN_FILE.into()));
    let draft = configuration(Draft::open(root, &file)?, &config)?;
    let name = config.baseline.as_deref().unwrap_or(Path::new(BASELINE));
    let file = normalise(&draft.file.with_file_name("").join(name));
    Ok([draft, accept_mirrors(root, &file, &config)?])
}

fn configuration(draft: Draft, config: &Config) -> Result<Draft> {
    let unreadable = || format!("cannot edit {}", draft.shown);
    let mut document: DocumentMut = draft.text.parse().with_context(unreadable)?;
    let table = match draft.file.ends_with(config::PYPROJECT) {
        true => &mut document["tool"]["mirror-audit"],
        false => document.as_item_mut(),
    };
    let added = recommend(table.as_table_like_mut().with_context(unreadable)?, config);
    if added.is_empty() {
        return Ok(draft.keep("it has fail-on, deny and a baseline"));
    }
    let loosens = draft.existed && (config.fail_on.is_none() || config.baseline.is_none());
    let mut draft = draft.change(document.to_string(), added.join(", "));
    draft.next_step = loosens.then(|| LOOSENED.to_owned());
    Ok(draft)
}

/// Adds what is missing, and says what that was.
fn recommend(table: &mut dyn TableLike, config: &Config) -> Vec<String> {
    let mut added = Vec::new();
    let mut set = |table: &mut dyn TableLike, key: &str, item: Item| {
        added.push(format!("{key} = {}", item.to_string().trim()));
        table.insert(key, item);
    };
    if config.fail_on.is_none() {
        set(table, "fail-on", value(Array::from_iter(["hollow"])));
    }
    if !table.contains_key("deny") {
        set(table, "deny", value(Array::from_iter(["weakening"])));
    }
    if config.baseline.is_none() {
        set(table, "baseline", value(BASELINE));
    }
    if let Some(denied) = table.get_mut("deny").and_then(Item::as_array_mut)
        && !denied
            .iter()
            .any(|id| id.as_str().map(str::parse) == Some(Ok(Deniable::Weakening)))
    {
        denied.push("weakening");
        added.push("\"weakening\" in deny".to_owned());
    }
    added
}

/// A baseline that exists is kept, since writing it again would accept what it now refuses.
fn accept_mirrors(root: &Path, file: &Path, config: &Config) -> Result<Draft> {
    let draft = Draft::open(root, file)?;
    if baseline::is_baseline(&Disk, file) {
        return Ok(draft.keep("it is a baseline already"));
    }
    let verdict = VerdictArgs {
        fail_on: (config.fail_on.clone()).unwrap_or_else(|| vec![FailingKind(MirrorKind::Hollow)]),
        ..VerdictArgs::default()
    };
    let settings = settings::resolve(root, &ScopeArgs::default(), &GateArgs::default(), &verdict)?;
    let tally = baseline::update(&settings, file, Update::Write { whole: true })?;
    let mut draft = draft.keep(format!(
        "accepts {} as of today",
        counted(tally.entries, "test")
    ));
    draft.is_changed = true;
    Ok(draft)
}
