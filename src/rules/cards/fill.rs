//! Writes a new card, and adds to a card the rows that its declarations imply.

use anyhow::Result;

use super::card::Card;
use super::edit::Edits;
use super::lock;
use super::sweeps::{self, Standing, Swept};

pub struct Filled {
    pub bytes: Vec<u8>,
    pub added: usize,
    /// Rows that no longer apply, and that nobody had written in.
    pub removed: usize,
    /// The lines of rows that no longer apply, but hold someone's words.
    pub obsolete: Vec<usize>,
}

/// A card with every family listed and nothing decided.
pub fn template(name: &str, families: &[String]) -> String {
    let row = |family: &String| format!("| {} | | |\n", escape(family));
    let families: String = families.iter().map(row).collect();
    let body = include_str!("template.md").replace("{families}\n", &families);
    format!("{}\n# {name}\n\n{body}", lock::format_line())
}

pub fn fill(card: &Card) -> Result<Filled> {
    let mut edits = Edits::default();
    let (mut added, mut removed) = (0, 0);
    for swept in sweeps::sweep_all(card)? {
        for case in &swept.cases {
            if case.standing != Standing::Applies && case.is_untouched {
                edits.remove(case.line);
                removed += 1;
            }
        }
        if !swept.missing.is_empty() {
            added += swept.missing.len();
            add_rows(card, &swept, &mut edits);
        }
    }
    let filled = card.rewritten(edits.apply(&card.bytes))?;
    let mut obsolete = Vec::new();
    for swept in sweeps::sweep_all(&filled)? {
        if let Some(case) = swept.missing.first() {
            let message = format!(
                "the row `{case}` would not be read where it belongs; close any open code block or comment"
            );
            return Err(card.error(card.heading_line(swept.sweep.part()), message));
        }
        let kept = swept
            .cases
            .iter()
            .filter(|it| it.standing != Standing::Applies);
        obsolete.extend(kept.map(|case| case.line));
    }
    Ok(Filled {
        bytes: filled.bytes,
        added,
        removed,
        obsolete,
    })
}

fn add_rows(card: &Card, swept: &Swept, edits: &mut Edits) {
    let part = swept.sweep.part();
    let rows = |column: usize, width: usize| {
        swept.missing.iter().map(move |case| {
            let (before, after) = (" |".repeat(column), " |".repeat(width - column));
            format!("|{before} {}{after}", escape(case))
        })
    };
    if let Some(table) = card.table(part) {
        let column = table.column("case").unwrap_or(0);
        return edits.add_after(table.last_line, rows(column, table.header.cells.len()));
    }
    let header = ["", "| case | disposition |", "|---|---|"].map(str::to_owned);
    let table = header.into_iter().chain(rows(0, 2));
    match card.section(part) {
        Some(section) => edits.add_after(section.heading_end, table.chain([String::new()])),
        None => edits.append([format!("## {}", part.title())].into_iter().chain(table)),
    }
}

fn escape(cell: &str) -> String {
    cell.replace('|', "\\|")
}
