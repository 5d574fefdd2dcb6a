//! What a command has to say, before any format has shaped it. Users' text is still raw here.

use std::collections::HashMap;

use serde::Serialize;
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::catalog::Topic;
use super::words::{counted, some_of};
use crate::base::ids::MirrorKind;
use crate::base::place::{Place, Warning};

pub const CAVEAT: &str = "The mirror-ratio measures missing independent signal, not bug rate.";

#[derive(Default)]
pub struct Document {
    /// As it is typed, such as `mirror-audit cases`.
    pub command: &'static str,
    /// The gate's decision, if the command has a gate.
    pub passed: Option<bool>,
    /// The result in one line.
    pub verdict: String,
    /// The last line, in place of the caveat.
    pub closing: Option<String>,
    /// The summary: each label and what it says. An empty row is not shown.
    pub rows: Vec<(&'static str, String)>,
    /// The worst first, since a format may drop the last.
    pub findings: Vec<Finding>,
    pub sections: Vec<Section>,
    pub warnings: Vec<Warning>,
    /// Every rule of the command, whether or not it fired.
    pub rules: Vec<Rule>,
    /// Every test that was judged, in path and line order.
    pub tests: Vec<Test>,
    /// The JSON report's `summary`.
    pub counts: Value,
    /// The current folder as seen from the repository's root.
    pub repository_prefix: String,
}

/// The worst comes first. The names are SARIF's levels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// It fails the gate.
    Error,
    Warning,
    Note,
}

/// How readily a format shows a finding or a section.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Detail {
    Main,
    /// Folded on a page, and in text only under `--verbose`.
    Minor,
    /// Only under `--verbose`.
    Verbose,
}

/// One thing to tell the user about a place in the code.
#[derive(Clone)]
pub struct Finding {
    pub severity: Severity,
    pub rule: &'static str,
    /// The heading that it stands under, such as "Advisories".
    pub group: &'static str,
    /// Every mirror has one, and no other finding.
    pub kind: Option<MirrorKind>,
    /// What is said of all the findings in one file that have this, since one repair mends them.
    pub shared: Option<&'static str>,
    /// The gate would fail even if this were the only finding, so no format merely counts it.
    pub decisive: bool,
    /// The name of a test or function.
    pub subject: String,
    /// What is said of the subject, such as "checks nothing".
    pub statement: String,
    pub primary: Label,
    pub related: Vec<Label>,
    /// Further facts, each with its heading, such as a mirror's flags.
    pub facts: Vec<(&'static str, String)>,
    pub help: String,
    /// The same from run to run while lines shift.
    pub fingerprint: String,
    pub detail: Detail,
    /// It was there before the reference or the baseline, so this run does not answer for it.
    pub old: bool,
    /// An index into the document's tests.
    pub test: Option<usize>,
}

#[derive(Clone)]
pub struct Label {
    pub place: Place,
    pub text: String,
}

/// A list with one line an entry. An empty one is not shown.
pub struct Section {
    pub title: &'static str,
    pub detail: Detail,
    pub entries: Vec<Item>,
}

#[derive(Clone)]
pub struct Item {
    pub path: String,
    pub line: usize,
    /// Empty if the entry is about no test or function.
    pub name: String,
    pub remark: String,
}

pub struct Rule {
    pub id: &'static str,
    pub severity: Severity,
    pub title: String,
    pub why: &'static str,
    pub fix: &'static str,
    /// Python code, each part with its heading.
    pub example: Vec<(&'static str, &'static str)>,
}

pub struct Test {
    pub place: Place,
    pub end_line: usize,
    pub name: String,
    /// Why it was not scored.
    pub left_out: Option<String>,
    /// It counts against the gate, even if the gate holds.
    pub blamed: bool,
}

impl Document {
    /// The findings that this run answers for.
    pub fn current(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| !finding.old)
    }

    /// As [`Document::current`], with those that share a cause as one unless all detail is wanted.
    pub fn merged(&self, detail: Detail) -> Vec<Finding> {
        match detail {
            Detail::Verbose => self.current().cloned().collect(),
            _ => (by_cause(self.current())
                .iter()
                .map(|it| Finding::for_all(it)))
            .collect(),
        }
    }

    pub fn rows(&self) -> impl Iterator<Item = &(&'static str, String)> {
        self.rows.iter().filter(|(_, text)| !text.is_empty())
    }

    /// The sections with something in them, down to this detail.
    pub fn sections(&self, detail: Detail) -> impl Iterator<Item = &Section> {
        let sections = self.sections.iter();
        sections.filter(move |section| section.detail <= detail && !section.entries.is_empty())
    }

    pub fn warning_section(&self) -> Section {
        let entries = self.warnings.iter().map(|warning| Item {
            path: warning.path.clone(),
            line: warning.line,
            name: String::new(),
            remark: warning.message.clone(),
        });
        Section::new("Warnings", Detail::Minor, entries)
    }

    pub fn closing(&self) -> &str {
        self.closing.as_deref().unwrap_or(CAVEAT)
    }

    pub fn status(&self) -> &'static str {
        match self.passed {
            Some(true) => "Gate passed",
            Some(false) => "Gate failed",
            None => "Result",
        }
    }

    /// The summary, one statement a line, for formats that take one message.
    pub fn summary(&self) -> Vec<String> {
        let mut lines = vec![format!("{}: {}", self.status(), self.verdict)];
        lines.extend(self.rows().map(|(label, text)| format!("{label}: {text}")));
        lines.push(self.closing().to_owned());
        lines
    }
}

impl Finding {
    /// An error with no help and no fingerprint yet.
    pub fn new(rule: &'static str, subject: &str, statement: &str, primary: Label) -> Self {
        Finding {
            severity: Severity::Error,
            rule,
            group: "Findings",
            kind: None,
            shared: None,
            decisive: false,
            subject: subject.to_owned(),
            statement: statement.to_owned(),
            primary,
            related: Vec::new(),
            facts: Vec::new(),
            help: String::new(),
            fingerprint: String::new(),
            detail: Detail::Main,
            old: false,
            test: None,
        }
    }

    /// An error in the words of the topic's manual entry.
    pub fn about(topic: Topic, subject: &str, primary: Label) -> Self {
        let entry = topic.entry();
        Finding {
            help: entry.fix.to_owned(),
            ..Finding::new(topic.id(), subject, entry.title, primary)
        }
    }

    /// One finding that stands for a list from [`by_cause`], on the evidence of its first.
    pub fn for_all(alike: &[&Finding]) -> Self {
        let mut one = alike[0].clone();
        let (Some(cause), Some(kind), 2..) = (one.shared, one.kind, alike.len()) else {
            return one;
        };
        let name = |it: &&Finding| format!("`{}` (line {})", it.subject, it.primary.place.line);
        let names: Vec<_> = alike.iter().map(name).collect();
        match one.decisive {
            true => one.facts.extend(names.into_iter().map(|it| ("test", it))),
            false => one.facts.push(("tests", some_of(&names))),
        }
        one.subject.clone_from(&one.primary.place.path);
        one.statement = format!(
            "{cause}: {}",
            counted(alike.len(), &format!("{kind} mirror"))
        );
        one
    }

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
            let place = refer(index, &label.place);
            sentences.push(format!("See {place}: {}.", escape(&label.text)));
        }
        for (heading, fact) in &self.facts {
            let (initial, rest) = heading.split_at(1);
            let (initial, fact) = (initial.to_uppercase(), fact.trim_end_matches('.'));
            sentences.push(format!("{initial}{rest}: {}.", escape(fact)));
        }
        sentences.push(escape(&self.help));
        sentences
    }
}

impl Label {
    pub fn new(place: &Place, text: impl Into<String>) -> Self {
        let (place, text) = (place.clone(), text.into());
        Label { place, text }
    }
}

impl Section {
    pub fn new(title: &'static str, detail: Detail, entries: impl Iterator<Item = Item>) -> Self {
        Section {
            title,
            detail,
            entries: entries.collect(),
        }
    }
}

impl Item {
    pub fn new(place: &Place, name: &str, remark: impl Into<String>) -> Self {
        Item {
            path: place.path.clone(),
            line: place.line,
            name: name.to_owned(),
            remark: remark.into(),
        }
    }

    pub fn position(&self) -> String {
        format!("{}:{}", self.path, self.line)
    }

    pub fn text(&self) -> String {
        match self.name.as_str() {
            "" => format!("{}: {}", self.position(), self.remark),
            name => format!("{}: `{name}`: {}", self.position(), self.remark),
        }
    }
}

impl Rule {
    /// `subject` is what the topic's title is said of: "Test" or "Code".
    pub fn of(topic: Topic, subject: &str, severity: Severity) -> Self {
        let entry = topic.entry();
        Rule {
            id: topic.id(),
            severity,
            title: format!("{subject} {}", entry.title),
            why: entry.why,
            fix: entry.fix,
            example: entry.example.parts().to_vec(),
        }
    }
}

/// The findings in their order, with those that share a cause where the first of them stood.
pub fn by_cause<'f>(findings: impl Iterator<Item = &'f Finding>) -> Vec<Vec<&'f Finding>> {
    let mut lists: Vec<Vec<_>> = Vec::new();
    let mut homes = HashMap::new();
    for found in findings {
        let path = &found.primary.place.path;
        let home = found.shared.map(|cause| {
            let key = (cause, path, found.kind, found.old);
            *homes.entry(key).or_insert(lists.len())
        });
        match home.and_then(|home| lists.get_mut(home)) {
            Some(list) => list.push(found),
            None => lists.push(vec![found]),
        }
    }
    lists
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
