//! The audit as a page for the team, with the functions that nothing watches.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};

use anyhow::Result;

use super::Report;
use super::document::{Finding, Label, Severity, fingerprint};
use super::formats::html::{self, FUNCTIONS, Surroundings};
use super::words::{counted, some_of};
use crate::gate::outcome::Outcome;
use crate::rules::functions::{Survey, Watch, Watched};

/// Functions that are shown beside a mirror which calls them.
const MOST_CALLED: usize = 2;

pub struct Overview<'o> {
    pub outcome: &'o Outcome,
    pub project: String,
    pub commit: Option<String>,
    /// Left out when only a change is judged.
    pub survey: Option<Survey>,
    /// The text of a file, given its path as reports show it.
    pub read: &'o dyn Fn(&str) -> Option<String>,
}

impl Overview<'_> {
    pub fn html(self) -> Result<String> {
        let mut document = self.outcome.document();
        if let Some(survey) = &self.survey {
            self.add_called_code(&mut document.findings, survey);
        }
        let labels =
            (document.findings.iter()).flat_map(|it| it.related.iter().chain([&it.primary]));
        let paths: BTreeSet<_> = labels.map(|label| &label.place.path).collect();
        let source = |path: &String| {
            let lines = (self.read)(path)?.lines().map(str::to_owned).collect();
            Some((path.clone(), lines))
        };
        let functions = self.survey.iter().flat_map(|survey| &survey.functions);
        let around = Surroundings {
            sources: paths.into_iter().filter_map(source).collect(),
            function_files: functions.map(|it| it.place.path.clone()).collect(),
            project: self.project,
            commit: self.commit,
        };
        document
            .findings
            .extend(self.survey.iter().flat_map(unwatched));
        html::render(&document, &around)
    }

    /// A mirror that copies no line of the implementation shows what it calls instead.
    fn add_called_code(&self, findings: &mut [Finding], survey: &Survey) {
        let mut called: HashMap<_, Vec<&Watched>> = HashMap::new();
        for function in &survey.functions {
            for test in function
                .mirrors
                .iter()
                .filter_map(|&at| survey.audit.tests.get(at))
            {
                called
                    .entry((&test.place.path, test.place.line))
                    .or_default()
                    .push(function);
            }
        }
        for found in findings.iter_mut().filter(|it| it.kind.is_some()) {
            let Some(test) = found.test.and_then(|at| self.outcome.audit.tests.get(at)) else {
                continue;
            };
            if test.flags.iter().any(|flag| flag.implementation.is_some()) {
                continue;
            }
            let mut functions = called
                .remove(&(&test.place.path, test.place.line))
                .unwrap_or_default();
            // What fewest tests call is likeliest to be this one's subject, and not its set-up.
            functions.sort_by_key(|it| (it.status, it.tests.len()));
            found
                .related
                .extend(functions.iter().take(MOST_CALLED).map(|it| {
                    let remark = match it.status {
                        Watch::MirrorsOnly => "the test calls this, and only mirrors do",
                        _ => "the test calls this",
                    };
                    Label::new(&it.place, remark)
                }));
        }
    }
}

fn unwatched(survey: &Survey) -> Vec<Finding> {
    let length = |function: &Watched| function.end_line + 1 - function.place.line;
    let mut namesakes = HashMap::new();
    let mut findings = Vec::new();
    for function in &survey.functions {
        let tests = function
            .tests
            .iter()
            .filter_map(|&at| survey.audit.tests.get(at));
        let tests: Vec<_> = tests.map(|test| format!("`{}`", test.name)).collect();
        let (rule, remark, help) = match function.status {
            Watch::Untested => (
                "untested",
                "no test can reach this".to_owned(),
                "Add a test that checks its answer, or delete it if nothing uses it.",
            ),
            Watch::MirrorsOnly => (
                "mirrors-only",
                format!("only mirrors reach this: {}", some_of(&tests)),
                "Make one of those tests check its answer against a value from the requirement.",
            ),
            Watch::Indirect | Watch::Tested => continue,
        };
        let (path, name) = (&function.place.path, &function.name);
        let ordinal: &mut usize = namesakes.entry((path, name)).or_default();
        *ordinal += 1;
        let label = Label::new(&function.place, remark);
        let found = Finding {
            severity: Severity::Note,
            group: FUNCTIONS,
            help: help.to_owned(),
            fingerprint: fingerprint(&[path, name, &ordinal.to_string(), "function"]),
            ..Finding::new(rule, name, &counted(length(function), "line"), label)
        };
        findings.push((length(function), found));
    }
    findings.sort_by_key(|(length, _)| Reverse(*length));
    findings.into_iter().map(|(_, found)| found).collect()
}
