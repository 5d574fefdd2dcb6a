//! The format line, the lock line and its digest. Cards store them, so format 1 must never change.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::card::{Card, Part};
use super::edit::Edits;

const FORMAT: u64 = 1;
const OPENING: &str = "<!-- mirror-audit:";
const CLOSING: &str = "-->";

/// Each library with its versions: none if no lockfile lists it, several if one holds several.
pub type Versions = BTreeMap<String, BTreeSet<String>>;

/// Unknown keys are allowed, so that a later release can add one within this format.
#[derive(Serialize, Deserialize)]
pub struct Lock {
    format: u64,
    pub sha256: String,
    pub libraries: Versions,
}

/// The first line of a new card.
pub fn format_line() -> String {
    format!("{OPENING} card {{\"format\":{FORMAT}}} {CLOSING}")
}

/// SHA-256 of one line for each row of each table, sorted; docs/cards.md defines it.
pub fn digest(card: &Card) -> String {
    let mut lines = Vec::new();
    for section in &card.sections {
        let title = Part::titled(&section.title).map_or("", Part::title);
        for table in &section.tables {
            for row in &table.rows {
                let cells = table.header.cells.iter().zip(&row.cells);
                let mut fields: Vec<_> = (cells.filter(|(_, cell)| !cell.is_empty()))
                    .map(|(column, cell)| format!("\t{}\t{cell}", column.to_ascii_lowercase()))
                    .collect();
                fields.sort();
                lines.push(format!("{title}{}\n", fields.concat()));
            }
        }
    }
    lines.extend(
        card.declared
            .is_high_risk
            .then(|| "Risk: high\n".to_owned()),
    );
    // The one thing that the order of rows decides.
    let first = card.declared.transitions.first();
    lines.extend(first.map(|it| format!("Start: {}\n", it.from)));
    lines.sort();
    let digest = Sha256::digest(lines.concat());
    digest.iter().map(|byte| format!("{byte:02x}")).collect()
}

/// Refuses a card that a later release wrote. One that does not say has format 1.
pub fn require_known_format(card: &Card) -> Result<()> {
    stamp::<IgnoredAny>(card, "card").map(drop)
}

/// A lock that cannot be read is an error, since an unlocked card is held to less.
pub fn read(card: &Card) -> Result<Option<(usize, Lock)>> {
    stamp(card, "lock")
}

/// The line and the fields of the comment `<!-- mirror-audit: KIND {...} -->`.
fn stamp<T: DeserializeOwned>(card: &Card, kind: &str) -> Result<Option<(usize, T)>> {
    let wanted = format!("{OPENING} {kind}");
    let html: BTreeSet<_> = card.sections.iter().flat_map(|it| &it.html).collect();
    let mut stamps = html.into_iter().filter_map(|&line| {
        let (opening, rest) = card.line(line).trim().split_at_checked(wanted.len())?;
        (opening.eq_ignore_ascii_case(&wanted)).then_some((line, rest))
    });
    let Some((line, rest)) = stamps.next() else {
        return Ok(None);
    };
    let remedy = "then run `mirror-audit card lock`";
    if let Some((second, _)) = stamps.next() {
        return Err(card.error(
            second,
            format!("a second {kind} line; delete one, {remedy}"),
        ));
    }
    let damaged = |_| {
        card.error(
            line,
            format!("this {kind} line is damaged; delete it, {remedy}"),
        )
    };
    let json = rest.strip_suffix(CLOSING).unwrap_or_default();
    let fields: serde_json::Value = serde_json::from_str(json).map_err(damaged)?;
    if let Some(format) = fields["format"].as_u64().filter(|&it| it != FORMAT) {
        let message = format!("this {kind} has format {format}; upgrade mirror-audit to read it");
        return Err(card.error(line, message));
    }
    let fields = serde_json::from_value(fields).map_err(damaged)?;
    Ok(Some((line, fields)))
}

/// The card's file with a lock on what it now says.
pub fn write(card: &Card, libraries: Versions) -> Result<Vec<u8>> {
    let lock = Lock {
        format: FORMAT,
        sha256: digest(card),
        libraries,
    };
    // No name may close the comment.
    let json = serde_json::to_string(&lock)?.replace('>', "\\u003e");
    let text = [format!("{OPENING} lock {json} {CLOSING}")];
    let mut edits = Edits::default();
    match card.lock {
        Some((line, _)) => {
            edits.remove(line);
            edits.add_after(line, text);
        }
        None => edits.append(text),
    }
    let locked = card.rewritten(edits.apply(&card.bytes))?;
    if locked.lock.is_none() {
        return Err(card.error(
            1,
            "a lock at the end would not be read; close the open code block",
        ));
    }
    Ok(locked.bytes)
}
