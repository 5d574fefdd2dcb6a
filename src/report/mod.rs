//! Turns each command's result into a document, and a document into each format.

pub mod agent;
mod audit;
pub mod cards;
pub mod cases;
pub mod catalog;
pub mod changes;
mod diff;
mod document;
pub mod editor;
mod finding;
mod formats;
pub mod functions;
pub mod overview;
pub mod prove;
pub mod words;

use anyhow::Result;
use serde::Deserialize;

use self::document::Document;
use self::finding::Detail;
use self::formats::{github, gitlab, html, junit, markdown, sarif, text};

/// The result of a command.
pub trait Report {
    /// What every format but JSON shows.
    fn document(&self) -> Document;
    /// The command's own promised keys.
    fn json(&self, verbose: bool) -> Result<String>;
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    /// For a terminal or a log
    #[default]
    Text,
    /// Every test and its verdict, for scripts
    Json,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// GitHub Actions annotations
    Github,
    /// For a step summary or a comment
    Markdown,
    /// GitLab Code Quality
    Gitlab,
    /// JUnit XML
    Junit,
    /// One self-contained page
    Html,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Style {
    pub colour: bool,
    /// Show every finding in full, and what calls for no action.
    pub verbose: bool,
}

impl Style {
    fn detail(self, usual: Detail) -> Detail {
        if self.verbose { Detail::Verbose } else { usual }
    }
}

/// The whole report, so that a failure cannot leave half of one.
pub fn render(format: Format, report: &impl Report, style: Style) -> Result<String> {
    match format {
        Format::Json => report.json(style.verbose),
        Format::Text => Ok(text::render(&report.document(), style)),
        Format::Sarif => sarif::render(&report.document()),
        Format::Github => Ok(github::render(&report.document())),
        Format::Markdown => Ok(markdown::render(&report.document(), style)),
        Format::Gitlab => gitlab::render(&report.document()),
        Format::Junit => junit::render(&report.document()),
        Format::Html => html::render(&report.document(), &Default::default()),
    }
}
