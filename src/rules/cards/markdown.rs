//! Finds the `##` sections of a Markdown file, with their tables and the lines around them.

use std::ops::Range;

use anyhow::{Result, bail};
use pulldown_cmark::{Event, HeadingLevel, Options, Parser, Tag, TagEnd};

use super::words;
use crate::base::source::Source;

#[derive(Default)]
pub struct Section {
    /// Empty for what stands under no `##` heading.
    pub title: String,
    pub line: usize,
    /// An underlined heading has two lines.
    pub heading_end: usize,
    pub tables: Vec<Table>,
    /// Lines that are neither table, code, heading nor HTML.
    pub prose: Vec<usize>,
    /// Lines of HTML blocks, such as comments.
    pub html: Vec<usize>,
}

pub struct Table {
    pub header: Row,
    pub rows: Vec<Row>,
    pub last_line: usize,
}

#[derive(Default)]
pub struct Row {
    pub line: usize,
    /// As written, but for `\|` and runs of white space. Every row has as many as the header.
    pub cells: Vec<String>,
    /// The cells that hold a Markdown link.
    pub links: Vec<usize>,
}

impl Table {
    pub fn column(&self, name: &str) -> Option<usize> {
        (self.header.cells.iter()).position(|cell| words::key(cell) == name)
    }
}

pub fn sections(source: &Source) -> Result<Vec<Section>> {
    let options = Options::ENABLE_TABLES | Options::ENABLE_YAML_STYLE_METADATA_BLOCKS;
    let line = |offset: usize| source.line(offset as u32);
    let lines = |range: &Range<usize>| line(range.start)..=line(range.end.saturating_sub(1));
    let mut sections = Vec::new();
    let mut section = Section::default();
    let mut row = Row::default();
    let mut cells_end = 0;
    // Tables, code and headings end here; text before that is theirs, not prose.
    let mut block_end = 0;
    let mut in_title = false;
    for (event, range) in Parser::new_ext(&source.text, options).into_offset_iter() {
        match event {
            Event::Start(Tag::Heading { level, .. }) => {
                if level <= HeadingLevel::H2 {
                    sections.push(std::mem::take(&mut section));
                    section.line = line(range.start);
                    section.heading_end = *lines(&range).end();
                }
                in_title = level == HeadingLevel::H2;
                block_end = range.end;
            }
            Event::End(TagEnd::Heading(_)) => in_title = false,
            Event::Text(text) | Event::Code(text) if in_title => section.title += &text,
            Event::Start(Tag::Table(_) | Tag::CodeBlock(_) | Tag::MetadataBlock(_)) => {
                block_end = range.end;
            }
            Event::Start(Tag::TableHead | Tag::TableRow) => {
                row.line = line(range.start);
                cells_end = range.start;
            }
            Event::Start(Tag::TableCell) => {
                cells_end = cells_end.max(range.end);
                row.cells.push(cell(&source.text[range]));
            }
            Event::Start(Tag::Link { .. }) if !row.cells.is_empty() => {
                row.links.push(row.cells.len() - 1);
            }
            Event::End(TagEnd::TableHead) => section.tables.push(Table {
                last_line: row.line + 1,
                header: std::mem::take(&mut row),
                rows: Vec::new(),
            }),
            Event::End(TagEnd::TableRow) => {
                let beyond = source.text.get(cells_end..range.end).unwrap_or("");
                add_row(&mut section, std::mem::take(&mut row), beyond, source)?;
            }
            Event::Html(_) => section.html.extend(lines(&range)),
            Event::InlineHtml(_) if range.start >= block_end => section.html.extend(lines(&range)),
            Event::Text(_) if range.start >= block_end => {
                section.prose.extend(lines(&range));
                section.prose.dedup();
            }
            _ => {}
        }
    }
    sections.push(section);
    Ok(sections)
}

fn cell(written: &str) -> String {
    let words: Vec<_> = written.split_whitespace().collect();
    words.join(" ").replace("\\|", "|")
}

/// `beyond` is the text after the last cell, which the parser drops without a word.
fn add_row(section: &mut Section, row: Row, beyond: &str, source: &Source) -> Result<()> {
    let Some(table) = section.tables.last_mut() else {
        return Ok(());
    };
    if beyond.contains(|it: char| it != '|' && !it.is_whitespace()) {
        bail!(
            "{}:{}: this row has too many cells, since its table has {}; write a `|` inside a cell as `\\|`",
            source.shown,
            row.line,
            table.header.cells.len()
        );
    }
    let has_pipe = |line| source.slice(source.line_span(line)).contains('|');
    // A sentence directly under a table is a row to Markdown, but not to its author.
    if !has_pipe(row.line) {
        section.prose.push(row.line);
        return Ok(());
    }
    table.last_line = row.line;
    if row.cells.iter().any(|cell| !cell.is_empty()) {
        table.rows.push(row);
    }
    Ok(())
}
