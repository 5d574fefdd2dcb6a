//! One thing to tell the user about a place in the code, before any format has shaped it.

use serde::Serialize;
use sha2::{Digest, Sha256};

use crate::base::place::Place;

/// The worst comes first. The names are SARIF's levels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// It fails the gate.
    Error,
    Warning,
    Note,
}

/// Users' text is still raw here; each format escapes it in its own way.
pub struct Diagnostic<'a> {
    pub severity: Severity,
    pub rule: &'static str,
    /// The name of a test or function.
    pub subject: &'a str,
    /// What is said of the subject, such as "checks nothing".
    pub statement: String,
    pub primary: Label<'a>,
    pub related: Vec<Label<'a>>,
    /// Further facts, each with its heading, such as a mirror's flags.
    pub facts: Vec<(&'static str, String)>,
    pub help: String,
    /// The same from run to run while lines shift.
    pub fingerprint: String,
}

pub struct Label<'a> {
    pub place: &'a Place,
    pub text: String,
}

impl<'a> Label<'a> {
    pub fn new(place: &'a Place, text: impl Into<String>) -> Self {
        let text = text.into();
        Label { place, text }
    }
}

impl Diagnostic<'_> {
    pub fn headline(&self) -> String {
        format!("`{}` {}", self.subject, self.statement)
    }

    /// What follows the headline, as sentences, for formats that quote no source.
    /// `refer` names a related place, given its index.
    pub fn sentences(
        &self,
        escape: impl Fn(&str) -> String,
        refer: impl Fn(usize, &Place) -> String,
    ) -> Vec<String> {
        let mut sentences = vec![format!("Evidence: {}.", escape(&self.primary.text))];
        for (index, label) in self.related.iter().enumerate() {
            let place = refer(index, label.place);
            sentences.push(format!("See {place}: {}.", escape(&label.text)));
        }
        for (heading, fact) in &self.facts {
            let (initial, rest) = heading.split_at(1);
            let initial = initial.to_uppercase();
            sentences.push(format!("{initial}{rest}: {}.", escape(fact)));
        }
        sentences.push(escape(&self.help));
        sentences
    }
}

/// `path:line`, as editors and terminals link it.
pub fn position(place: &Place) -> String {
    format!("{}:{}", place.path, place.line)
}

pub fn fingerprint(parts: &[&str]) -> String {
    let digest = Sha256::digest(parts.join("\0"));
    digest[..16].iter().map(|b| format!("{b:02x}")).collect()
}

/// A reported path as seen from the repository's root, where `prefix` is the current folder.
pub fn from_root(prefix: &str, path: &str) -> String {
    let mut parts = Vec::new();
    for part in prefix.split('/').chain(path.split('/')) {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|last| *last != "..") => {
                parts.pop();
            }
            _ => parts.push(part),
        }
    }
    parts.join("/")
}
