//! The lock line and the digest in it. Cards store both, so format 1 must never change.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::card::{Card, Part};
use super::edit::Edits;

const FORMAT: u64 = 1;
const OPENING: &str = "<!-- mirror-audit: lock";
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
    lines.sort();
    let digest = Sha256::digest(lines.concat());
    digest.iter().map(|byte| format!("{byte:02x}")).collect()
}

/// A lock that cannot be read is an error, since an unlocked card is held to less.
pub fn read(card: &Card) -> Result<Option<(usize, Lock)>> {
    let html: BTreeSet<_> = card.sections.iter().flat_map(|it| &it.html).collect();
    let mut locks = html.into_iter().filter_map(|&line| {
        let text = card.line(line).trim();
        let (opening, rest) = text.split_at_checked(OPENING.len())?;
        opening
            .eq_ignore_ascii_case(OPENING)
            .then_some((line, rest))
    });
    let Some((line, rest)) = locks.next() else {
        return Ok(None);
    };
    if let Some((second, _)) = locks.next() {
        return Err(card.error(
            second,
            "a second lock; delete one, then run `mirror-audit card lock`",
        ));
    }
    let damaged = |_| {
        card.error(
            line,
            "this lock is damaged; delete the line, then run `mirror-audit card lock`",
        )
    };
    let json = rest.strip_suffix(CLOSING).unwrap_or_default();
    let fields: serde_json::Value = serde_json::from_str(json).map_err(damaged)?;
    if let Some(format) = fields["format"].as_u64().filter(|&it| it != FORMAT) {
        return Err(card.error(
            line,
            format!("this lock has format {format}; upgrade mirror-audit to read it"),
        ));
    }
    Ok(Some((
        line,
        serde_json::from_value(fields).map_err(damaged)?,
    )))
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
    let text = [format!("{OPENING} {json} {CLOSING}")];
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
