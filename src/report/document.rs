//! What a command has to say, before any format has shaped it. Users' text is still raw here.

use std::collections::{BTreeSet, HashMap};

use serde_json::{Value, json};

use super::catalog::Topic;
use super::finding::{Detail, Finding, Severity, by_cause};
use super::words::{counted, first_of, ranked};
use crate::base::place::{Place, Warning};

/// A label and what it says. One that says nothing is not shown.
pub type Row = (&'static str, String);

#[derive(Default)]
pub struct Document {
    /// As it is typed, such as `mirror-audit cases`.
    pub command: &'static str,
    /// The gate's decision, if the command has a gate.
    pub passed: Option<bool>,
    /// The result in one line.
    pub verdict: String,
    /// The last line. It may be empty.
    pub closing: String,
    /// The summary.
    pub rows: Vec<Row>,
    /// More of the summary, which calls for no action.
    pub minor_rows: Vec<Row>,
    /// What the user can do next, besides mending each finding.
    pub ways_out: Vec<Row>,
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

    pub fn failing(&self) -> impl Iterator<Item = &Finding> {
        self.current().filter(|it| it.severity == Severity::Error)
    }

    /// As [`Document::current`], with those that share a cause as one unless all detail is wanted.
    pub fn merged(&self, detail: Detail) -> Vec<Finding> {
        if detail == Detail::Verbose {
            return self.current().cloned().collect();
        }
        let wanted = by_cause(self.current().filter(|it| it.detail <= detail));
        wanted.iter().map(|it| Finding::for_all(it)).collect()
    }

    pub fn rows(&self, detail: Detail) -> impl Iterator<Item = &Row> {
        let minor = (self.minor_rows.iter()).filter(move |_| detail > Detail::Main);
        (self.rows.iter().chain(minor)).filter(|(_, text)| !text.is_empty())
    }

    /// What fails the gate and what to do next, in a few rows however many the findings are.
    pub fn conclusion(&self) -> Vec<Row> {
        const MOST_RULES: usize = 6;
        let rules = ranked(self.failing().map(|it| it.rule));
        let failure = |&(rule, count): &(&str, usize)| {
            let places = self.failing().filter(|it| it.rule == rule);
            let places = Vec::from_iter(places.map(|it| &it.primary.place));
            let spread = match BTreeSet::from_iter(places.iter().map(|it| &it.path)).len() {
                _ if count == 1 => " at".to_owned(),
                1 => ", the first at".to_owned(),
                files => format!(" in {files} files, the first at"),
            };
            format!("{count} {rule}{spread} {}", places[0].position())
        };
        let mut failures = Vec::from_iter(rules.iter().take(MOST_RULES).map(failure));
        if let Some(rest @ [_, ..]) = rules.get(MOST_RULES..) {
            let findings = counted(rest.iter().map(|it| it.1).sum(), "finding");
            failures.push(format!(
                "{findings} of {}",
                counted(rest.len(), "other rule")
            ));
        }
        let mut rows = Vec::from_iter(failures.into_iter().map(|it| ("Failed on", it)));
        rows.extend(rules.first().map(|(rule, _)| {
            let step = format!("follow each `help`; `mirror-audit explain {rule}` shows a repair");
            ("Next", step)
        }));
        rows.extend(self.ways_out.iter().filter(|it| !it.1.is_empty()).cloned());
        rows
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
        let conclusion = self.conclusion();
        let rows = conclusion.iter().chain(self.rows(Detail::Minor));
        lines.extend(rows.map(|(label, text)| format!("{label}: {text}")));
        lines.push(self.closing.clone());
        lines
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

    /// The entries, with many in one file that say the same as one.
    pub fn merged(&self) -> Vec<Item> {
        const MOST_ALIKE: usize = 4;
        let mut alike: HashMap<_, Vec<_>> = HashMap::new();
        for it in &self.entries {
            let names = alike.entry((&it.path, &it.remark)).or_default();
            names.push(format!("`{}`", it.name));
        }
        let entries = self.entries.iter().filter_map(|it| {
            let key = (&it.path, &it.remark);
            if alike.get(&key)?.len() <= MOST_ALIKE {
                return Some(it.clone());
            }
            let names = alike.remove(&key)?;
            Some(Item {
                name: String::new(),
                remark: format!("{}: {}", it.remark, first_of(&names, 1)),
                ..it.clone()
            })
        });
        entries.collect()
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

    /// A finding without its evidence.
    pub fn of(found: &Finding) -> Self {
        let place = &found.primary.place;
        let name = Some(&found.subject).filter(|it| **it != place.path);
        let remark = match found.diff.0.len() {
            _ if found.group.to_lowercase().replace(' ', "-") == found.rule => {
                found.statement.clone()
            }
            // Only the evidence says how the two sides differ.
            2 if found.count == 1 => format!("{} ({})", found.primary.text, found.rule),
            _ => format!("{} ({})", found.statement, found.rule),
        };
        Item::new(place, name.map_or("", String::as_str), remark)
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

/// The `warnings` of every JSON report but the audit's.
pub fn warnings_json(warnings: &[Warning]) -> Vec<Value> {
    let each = |it: &Warning| json!({"path": it.path, "line": it.line, "message": it.message});
    warnings.iter().map(each).collect()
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
