//! A card as read from its file: which table is which, and what it declares.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use strum::{EnumIter, IntoEnumIterator, IntoStaticStr};

use super::declared::Declared;
use super::lock::{self, Lock};
use super::markdown::{self, Row, Section, Table};
use super::problem::{Problem, ProblemId};
use super::words;
use crate::base::place::Place;
use crate::base::source::{Source, decode, legible};

pub const ENDING: &str = ".card.md";
/// Rows of one table. More than this, and nobody reads what they judge.
pub const MAX_ROWS: usize = 2_000;

pub fn is_card(file: &Path) -> bool {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    name.to_ascii_lowercase().ends_with(ENDING)
}

/// A section with a meaning. Its title is stored in cards and digests, so it never changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, EnumIter, IntoStaticStr)]
pub enum Part {
    Contracts,
    Policies,
    Libraries,
    Landmines,
    #[strum(serialize = "Case space")]
    CaseSpace,
    States,
    #[strum(serialize = "Cross sweep")]
    CrossSweep,
    Deviations,
    Frames,
    Paths,
    #[strum(serialize = "Empty cells")]
    EmptyCells,
}

impl Part {
    pub fn title(self) -> &'static str {
        self.into()
    }

    pub fn columns(self) -> &'static [&'static str] {
        match self {
            Part::Contracts => &["id", "contract"],
            Part::Policies => &["id", "status", "policy"],
            Part::Libraries => &["library"],
            Part::Landmines => &["library", "landmine", "source", "disposition"],
            Part::CaseSpace => &["family", "dimension", "values"],
            Part::States => &["from", "event", "to"],
            _ => &["case", "disposition"],
        }
    }

    /// Letter case, numbering and punctuation do not count.
    pub fn titled(title: &str) -> Option<Part> {
        let letters = |text: &str| {
            text.to_lowercase()
                .replace(|it: char| !it.is_alphabetic(), "")
        };
        Part::iter().find(|part| letters(part.title()) == letters(title))
    }
}

pub struct Card {
    /// The file as it was saved.
    pub bytes: Vec<u8>,
    pub source: Source,
    pub sections: Vec<Section>,
    parts: BTreeMap<Part, usize>,
    pub declared: Declared,
    /// With the line that holds it.
    pub lock: Option<(usize, Lock)>,
}

/// A row whose cells are found by the name of their column.
#[derive(Clone, Copy)]
pub struct Record<'c> {
    table: &'c Table,
    pub row: &'c Row,
}

impl<'c> Record<'c> {
    pub fn get(self, column: &str) -> &'c str {
        let cell = (self.table.column(column)).and_then(|at| self.row.cells.get(at));
        cell.map_or("", String::as_str)
    }

    pub fn has_link(self, column: &str) -> bool {
        let is_marked = |at| self.row.links.contains(&at);
        let address = self.get(column).split_once("://");
        self.table.column(column).is_some_and(is_marked)
            || address.is_some_and(|(_, host)| words::says_something(host))
    }
}

impl Card {
    pub fn read(path: PathBuf, shown: String, bytes: Vec<u8>) -> Result<Card> {
        let source = Source::new(path, shown, legible(&decode(&bytes)).into_owned());
        let mut card = Card {
            sections: markdown::sections(&source)?,
            bytes,
            source,
            parts: BTreeMap::new(),
            declared: Declared::default(),
            lock: None,
        };
        lock::require_known_format(&card)?;
        card.parts = card.find_parts()?;
        card.require_nothing_unread()?;
        card.declared = Declared::read(&card)?;
        card.lock = lock::read(&card)?;
        Ok(card)
    }

    /// The same file with other contents.
    pub fn rewritten(&self, bytes: Vec<u8>) -> Result<Card> {
        Card::read(self.source.path.clone(), self.source.shown.clone(), bytes)
    }

    pub fn section(&self, part: Part) -> Option<&Section> {
        Some(&self.sections[*self.parts.get(&part)?])
    }

    pub fn table(&self, part: Part) -> Option<&Table> {
        self.section(part)?.tables.first()
    }

    pub fn records(&self, part: Part) -> impl Iterator<Item = Record<'_>> {
        let tables = self.table(part).into_iter();
        tables.flat_map(|table| table.rows.iter().map(move |row| Record { table, row }))
    }

    /// The line of a section's heading, or else the first of the card.
    pub fn heading_line(&self, part: Part) -> usize {
        self.section(part).map_or(1, |section| section.line)
    }

    pub fn line(&self, line: usize) -> &str {
        self.source.slice(self.source.line_span(line))
    }

    pub fn place(&self, line: usize) -> Place {
        self.source.place(self.source.line_span(line))
    }

    pub fn problem(&self, id: ProblemId, line: usize, message: String) -> Problem {
        let place = self.place(line);
        Problem { id, place, message }
    }

    /// Input that is too bad to be judged.
    pub fn error(&self, line: usize, message: impl Display) -> anyhow::Error {
        anyhow!("{}:{line}: {message}", self.source.shown)
    }

    fn find_parts(&self) -> Result<BTreeMap<Part, usize>> {
        let mut parts = BTreeMap::new();
        for (index, section) in self.sections.iter().enumerate() {
            let Some(part) = Part::titled(&section.title) else {
                continue;
            };
            if parts.insert(part, index).is_some() {
                let message = format!("a second `## {}` section; join the two", part.title());
                return Err(self.error(section.line, message));
            }
            self.require_one_table(part, section)?;
        }
        Ok(parts)
    }

    fn require_one_table(&self, part: Part, section: &Section) -> Result<()> {
        let (title, columns) = (part.title(), part.columns());
        let is_row = |&&line: &&usize| self.line(line).trim_start().starts_with('|');
        if let Some(&line) = section.prose.iter().find(is_row) {
            let message = "this row is in no table; a table has no empty line in it, and a \
                           `|---|` line with as many cells as its header";
            return Err(self.error(line, message));
        }
        if let Some(second) = section.tables.get(1) {
            let message = format!(
                "a second table under `## {title}`; join the two, or give it a `##` heading"
            );
            return Err(self.error(second.header.line, message));
        }
        let Some(table) = section.tables.first() else {
            return Ok(());
        };
        if let Some(missing) = columns.iter().find(|name| table.column(name).is_none()) {
            let message = format!(
                "`## {title}` has no `{missing}` column; it needs {}",
                columns.join(", ")
            );
            return Err(self.error(table.header.line, message));
        }
        let is_garbled = |row: &&Row| row.cells.iter().any(|cell| cell.contains('\u{fffd}'));
        match table.rows.iter().find(is_garbled) {
            Some(row) => Err(self.error(row.line, "this row is not UTF-8; save the card as UTF-8")),
            None => Ok(()),
        }
    }

    /// A misspelt heading would hide its table, and every case that follows from it.
    fn require_nothing_unread(&self) -> Result<()> {
        let others = (self.sections.iter()).filter(|it| Part::titled(&it.title).is_none());
        for table in others.flat_map(|section| &section.tables) {
            let header: Vec<_> = table.header.cells.iter().map(|it| words::key(it)).collect();
            let mut declared = Part::iter().filter(|&part| part <= Part::States);
            if let Some(part) = declared.find(|part| header == part.columns()) {
                let message = format!(
                    "this table is read only under the heading `## {}`",
                    part.title()
                );
                return Err(self.error(table.header.line, message));
            }
        }
        for part in [Part::Contracts, Part::CaseSpace] {
            if self.table(part).is_none() {
                let message = format!(
                    "a card needs a table under `## {}`; `mirror-audit card new` writes one to start from",
                    part.title()
                );
                return Err(self.error(self.heading_line(part), message));
            }
        }
        Ok(())
    }
}
