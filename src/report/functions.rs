//! The reports of `functions`.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use anyhow::Result;
use serde::Serialize;
use serde_json::{Value, json};

use crate::base::escape;
use crate::report::Report;
use crate::report::document::{Document, Item, Section, warnings_json};
use crate::report::finding::{Cause, Detail, Finding, Label, Severity, fingerprint};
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
    /// The paths whose tests were read, if the project has other tests.
    pub only_read: Option<Vec<String>>,
}

#[derive(Serialize)]
struct ListingJson<'j> {
    schema_version: u32,
    summary: Value,
    functions: Vec<FunctionJson<'j>>,
    warnings: Vec<Value>,
}

#[derive(Serialize)]
struct FunctionJson<'j> {
    path: &'j str,
    line: usize,
    end_line: usize,
    name: &'j str,
    status: Watch,
    unobserved: &'j [String],
    tests: Vec<TestJson<'j>>,
}

#[derive(Serialize)]
struct TestJson<'j> {
    path: &'j str,
    line: usize,
    name: &'j str,
}

fn lines(function: &Watched) -> usize {
    function.end_line + 1 - function.place.line
}

fn unobserved(function: &Watched) -> impl Iterator<Item = &String> {
    function.unobserved.iter()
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

    fn test_names(&self, function: &Watched) -> Vec<String> {
        Vec::from_iter(self.tests(function).map(|it| format!("`{}`", it.name)))
    }

    /// The functions that nothing watches, or watches whole, the worst first.
    pub fn findings(&self) -> Vec<(&Watched, Finding)> {
        let functions = self.survey.functions.iter();
        let reached = functions.filter(|it| it.status != Watch::Untested);
        let reached: HashSet<_> = reached.map(|it| &it.file).collect();
        let mut namesakes = HashMap::new();
        let all = STATUSES.iter().flat_map(|it| self.with(it.0));
        let findings = all.filter_map(|function| {
            let (found, path) = (self.finding(function)?, &function.place.path);
            let ordinal: &mut usize = namesakes.entry((path, &function.name)).or_default();
            *ordinal += 1;
            let found = Finding {
                severity: Severity::Note,
                is_brief: true,
                cause: (!reached.contains(&function.file))
                    .then(|| Cause::new(path, "has no test for any of its", "function")),
                fingerprint: fingerprint(&[path, &function.name, &ordinal.to_string(), "function"]),
                ..found
            };
            Some((function, found))
        });
        findings.collect()
    }

    fn finding(&self, function: &Watched) -> Option<Finding> {
        let (length, tests) = (counted(lines(function), "line"), self.test_names(function));
        let (rule, group, statement, label, help) = match function.status {
            Watch::Untested if self.only_read.is_some() => (
                "untested",
                "Untested",
                length,
                "none of the tests that were read can reach this",
                "Audit the whole suite, to see whether another test checks its answer.",
            ),
            Watch::Untested => (
                "untested",
                "Untested",
                length,
                "no test can reach this",
                "Add a test that checks its answer, or delete it if nothing uses it.",
            ),
            Watch::MirrorsOnly => (
                "mirrors-only",
                "Mirrors only",
                format!("{length}, reached by {}", some_of(&tests)),
                "only mirrors reach this",
                "Make one of those tests check its answer against a value from the requirement.",
            ),
            Watch::Tested if !function.unobserved.is_empty() => {
                let parts = Vec::from_iter(unobserved(function).map(|it| format!("`{it}`")));
                (
                    "tested-in-part",
                    "Tested in part",
                    format!("no check observes {}", some_of(&parts)),
                    "tests call this, and check only a part of what it does",
                    "Check each marked part against a value from the requirement.",
                )
            }
            Watch::Indirect | Watch::Tested => return None,
        };
        let label = Label::new(&function.place, label);
        Some(Finding {
            group,
            help: help.to_owned(),
            named: Some(("tests", tests)).filter(|it| !it.1.is_empty()),
            ..Finding::new(rule, &function.name, &statement, label)
        })
    }

    /// What a reader must know before trusting a status.
    pub fn reservation(&self) -> String {
        self.only_read.as_ref().map_or(String::new(), |paths| {
            format!(
                "only the tests in {} were read, so others may watch the functions that are listed",
                some_of(paths)
            )
        })
    }

    fn verdict(&self) -> String {
        let all = counted(self.survey.functions.len(), "function");
        let scope = self
            .since
            .map_or(String::new(), |it| format!(" that changed since {it}"));
        let read = self.only_read.as_ref().map_or("", |_| " that was read");
        match self.with(Watch::Untested).len() + self.with(Watch::MirrorsOnly).len() {
            _ if self.survey.functions.is_empty() => format!("there is no function{scope}."),
            0 => format!("honest tests may reach every function{read}{scope}."),
            open => format!("no honest test{read} reaches {open} of {all}{scope}."),
        }
    }

    fn summary(&self) -> Value {
        json!({
            "functions": self.survey.functions.len(),
            "untested": self.with(Watch::Untested).len(),
            "mirrors_only": self.with(Watch::MirrorsOnly).len(),
            "indirect": self.with(Watch::Indirect).len(),
            "tested": self.with(Watch::Tested).len(),
            "all_tests_read": self.only_read.is_none(),
        })
    }
}

impl Report for Listing<'_> {
    fn json(&self, _verbose: bool) -> Result<String> {
        let function = |it| {
            let tests = self.tests(it).map(|test| TestJson {
                path: &test.place.path,
                line: test.place.line,
                name: &test.name,
            });
            FunctionJson {
                path: &it.place.path,
                line: it.place.line,
                end_line: it.end_line,
                name: &it.name,
                status: it.status,
                unobserved: &it.unobserved,
                tests: tests.collect(),
            }
        };
        let functions = STATUSES.iter().flat_map(|it| self.with(it.0)).map(function);
        escape::json(&ListingJson {
            schema_version: 1,
            summary: self.summary(),
            functions: functions.collect(),
            warnings: warnings_json(&self.survey.audit.warnings),
        })
    }

    fn document(&self) -> Document {
        let row = |(status, label, meaning)| {
            let count = self.with(status).len();
            (count > 0).then(|| {
                (
                    label,
                    format!("{} that {meaning}", counted(count, "function")),
                )
            })
        };
        let section = |status, title, how| {
            let item = |it: &Watched| {
                let (length, tests) = (counted(lines(it), "line"), some_of(&self.test_names(it)));
                Item::new(&it.place, &it.name, format!("{length}, {how} by {tests}"))
            };
            Section::new(
                title,
                Detail::Minor,
                self.with(status).into_iter().map(item),
            )
        };
        let findings = Vec::from_iter(self.findings().into_iter().map(|it| it.1));
        let start = |it: &Finding| {
            let position = it.primary.place.position();
            format!("`{}` at {position}. {}", it.subject, it.help)
        };
        let statuses = STATUSES.into_iter().filter_map(row);
        Document {
            command: "mirror-audit functions",
            verdict: self.verdict(),
            rows: statuses.chain([("Scope", self.reservation())]).collect(),
            ways_out: Vec::from_iter(findings.first().map(|it| ("Start with", start(it)))),
            findings,
            sections: vec![
                section(Watch::Indirect, "Indirect", "perhaps reached"),
                section(Watch::Tested, "Tested", "called"),
            ],
            warnings: self.survey.audit.warnings.clone(),
            counts: self.summary(),
            ..Document::default()
        }
    }
}
