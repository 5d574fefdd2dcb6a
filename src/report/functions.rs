//! The reports of `functions`.

use std::cmp::Reverse;

use anyhow::Result;
use serde_json::{Value, json};

use crate::base::escape;
use crate::report::Report;
use crate::report::document::{Detail, Document, Item, Section};
use crate::report::words::{counted, some_of};
use crate::rules::functions::{Survey, Watch, Watched};
use crate::rules::verdict::Verdict;

/// Each status with its heading, and what that says of a function.
const STATUSES: [(Watch, &str, &str); 4] = [
    (Watch::Untested, "Untested", "no test can reach"),
    (Watch::MirrorsOnly, "Mirrors only", "only mirrors reach"),
    (
        Watch::Indirect,
        "Indirect",
        "honest tests may reach through other code",
    ),
    (Watch::Tested, "Tested", "an honest test calls"),
];

pub struct Listing<'l> {
    pub survey: &'l Survey,
    pub since: Option<&'l str>,
}

fn lines(function: &Watched) -> usize {
    function.end_line + 1 - function.place.line
}

impl Listing<'_> {
    /// The longest first, since most can hide there.
    fn with(&self, status: Watch) -> Vec<&Watched> {
        let functions = self.survey.functions.iter();
        let mut found: Vec<_> = functions.filter(|it| it.status == status).collect();
        found.sort_by_key(|it| Reverse(lines(it)));
        found
    }

    fn tests(&self, function: &Watched) -> impl Iterator<Item = &Verdict> {
        (function.tests.iter()).filter_map(|&test| self.survey.audit.tests.get(test))
    }

    fn item(&self, function: &Watched) -> Item {
        let names: Vec<_> = self
            .tests(function)
            .map(|it| format!("`{}`", it.name))
            .collect();
        let (length, names) = (counted(lines(function), "line"), some_of(&names));
        let remark = match function.status {
            Watch::Untested => length,
            Watch::MirrorsOnly => format!("{length}, reached by {names}"),
            Watch::Indirect => format!("{length}, perhaps reached by {names}"),
            Watch::Tested => format!("{length}, called by {names}"),
        };
        Item::new(&function.place, &function.name, remark)
    }

    /// One list for each status, the worst first.
    pub fn sections(&self) -> Vec<Section> {
        let section = |(status, title, _)| {
            let detail = if status < Watch::Indirect {
                Detail::Main
            } else {
                Detail::Minor
            };
            Section::new(
                title,
                detail,
                self.with(status).into_iter().map(|it| self.item(it)),
            )
        };
        let partly = self
            .with(Watch::Tested)
            .into_iter()
            .filter(|it| !it.unobserved.is_empty());
        let partly = partly.map(|it| {
            let parts: Vec<_> = it.unobserved.iter().map(|it| format!("`{it}`")).collect();
            Item::new(
                &it.place,
                &it.name,
                format!("no check observes {}", some_of(&parts)),
            )
        });
        let mut sections = Vec::from(STATUSES.map(section));
        sections.insert(2, Section::new("Tested in part", Detail::Main, partly));
        sections
    }

    fn verdict(&self) -> String {
        let all = counted(self.survey.functions.len(), "function");
        let scope = self
            .since
            .map_or(String::new(), |it| format!(" that changed since {it}"));
        match self.with(Watch::Untested).len() + self.with(Watch::MirrorsOnly).len() {
            _ if self.survey.functions.is_empty() => format!("there is no function{scope}."),
            0 => format!("honest tests may reach every function{scope}."),
            open => format!("no honest test reaches {open} of {all}{scope}."),
        }
    }

    fn summary(&self) -> Value {
        json!({
            "functions": self.survey.functions.len(),
            "untested": self.with(Watch::Untested).len(),
            "mirrors_only": self.with(Watch::MirrorsOnly).len(),
            "indirect": self.with(Watch::Indirect).len(),
            "tested": self.with(Watch::Tested).len(),
        })
    }
}

impl Report for Listing<'_> {
    fn json(&self, _verbose: bool) -> Result<String> {
        let test =
            |it: &Verdict| json!({"path": it.place.path, "line": it.place.line, "name": it.name});
        let function = |it: &Watched| {
            json!({
                "path": it.place.path,
                "line": it.place.line,
                "end_line": it.end_line,
                "name": it.name,
                "status": it.status,
                "unobserved": it.unobserved,
                "tests": self.tests(it).map(test).collect::<Vec<_>>(),
            })
        };
        let functions = STATUSES.iter().flat_map(|it| self.with(it.0)).map(function);
        let warnings = (self.survey.audit.warnings.iter())
            .map(|it| json!({"path": it.path, "line": it.line, "message": it.message}));
        escape::json(&json!({
            "schema_version": 1,
            "summary": self.summary(),
            "functions": functions.collect::<Vec<_>>(),
            "warnings": warnings.collect::<Vec<_>>(),
        }))
    }

    fn document(&self) -> Document {
        let row = |(status, label, meaning)| match self.with(status).len() {
            0 => (label, String::new()),
            count => (
                label,
                format!("{} that {meaning}", counted(count, "function")),
            ),
        };
        Document {
            command: "mirror-audit functions",
            verdict: self.verdict(),
            rows: STATUSES.map(row).into(),
            sections: self.sections(),
            warnings: self.survey.audit.warnings.clone(),
            counts: self.summary(),
            ..Document::default()
        }
    }
}
