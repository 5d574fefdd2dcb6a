//! Renders an outcome. The same outcome gives the same bytes, and users' text stays text.

pub mod cases;
pub mod catalog;
mod diagnostic;
mod github;
mod gitlab;
mod html;
mod json;
mod junit;
mod markdown;
mod problems;
mod sarif;
mod snippet;
mod summary;
#[cfg(test)]
mod tests;
mod text;

use anyhow::Result;
use serde::Deserialize;

use crate::gate::outcome::Outcome;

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
    /// Also list tests with too few flags to be a mirror, advisories and each waiver.
    pub verbose: bool,
}

/// The whole report, so that a failure cannot leave half of one.
pub fn render(format: Format, outcome: &Outcome, style: Style) -> Result<String> {
    match format {
        Format::Text => Ok(text::render(outcome, style)),
        Format::Json => json::render(outcome),
        Format::Sarif => sarif::render(outcome),
        Format::Github => Ok(github::render(outcome)),
        Format::Markdown => Ok(markdown::render(outcome)),
        Format::Gitlab => gitlab::render(outcome),
        Format::Junit => junit::render(outcome),
        Format::Html => html::render(outcome),
    }
}
