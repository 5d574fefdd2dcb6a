//! Adds to a document what only the page shows: the code around findings, and the functions.

use std::collections::{BTreeSet, HashMap};

use anyhow::Result;

use super::Report;
use super::document::Document;
use super::finding::{Finding, Label};
use super::formats::html::{self, FUNCTIONS, Surroundings};
use super::functions::Listing;
use crate::base::source::Source;
use crate::gate::outcome::{Outcome, Rule};
use crate::project::Project;
use crate::rules::functions::{Survey, Watch, Watched};
use crate::rules::observed::{Unobserved, suite};

/// Functions that are shown beside a mirror which calls them.
const MOST_CALLED: usize = 2;
/// Functions that are read before the modules that were read for them may go.
const BATCH: usize = 200;

/// A file, given its path as reports show it.
type Read<'r> = dyn Fn(&str) -> Option<Source> + 'r;

pub struct Overview<'o> {
    pub project: String,
    pub commit: Option<String>,
    pub read: Box<Read<'o>>,
    /// Those that were read.
    pub sources: HashMap<String, Option<Source>>,
}

impl Overview<'_> {
    /// `functions` is left out when only a change is judged.
    pub fn of_audit(
        mut self,
        outcome: &Outcome,
        functions: Option<(Listing, Project)>,
    ) -> Result<String> {
        let mut document = outcome.document();
        // A part is known by its bytes, and the disk may not hold what is staged.
        if !matches!(
            outcome.rule,
            Rule::Since {
                is_staged: true,
                ..
            }
        ) {
            for found in &mut document.findings {
                let test = found.test.and_then(|at| outcome.audit.tests.get(at));
                let part = test.and_then(|it| it.unobserved.as_ref());
                let part = part.filter(|_| found.kind.is_some());
                found.related.extend(part.and_then(|it| self.mark(it)));
            }
        }
        let survey = functions.as_ref().map(|it| it.0.survey);
        if let Some((listing, project)) = functions {
            add_called_code(&mut document.findings, outcome, listing.survey);
            let mut findings = Vec::from_iter(listing.findings());
            for batch in findings.chunks_mut(BATCH) {
                project.one_batch(|project| {
                    for (function, found) in batch {
                        let parts = suite::sites(project, function).unwrap_or_default();
                        (found.related).extend(parts.iter().filter_map(|it| self.mark(it)));
                        found.group = FUNCTIONS;
                    }
                });
            }
            document
                .findings
                .extend(findings.into_iter().map(|it| it.1));
            document.rows.push(("Scope", listing.reservation()));
        }
        self.of(&document, survey)
    }

    pub fn of_report(self, report: &impl Report, survey: &Survey) -> Result<String> {
        self.of(&report.document(), Some(survey))
    }

    fn of(mut self, document: &Document, survey: Option<&Survey>) -> Result<String> {
        let labels =
            (document.findings.iter()).flat_map(|it| it.related.iter().chain([&it.primary]));
        let paths: BTreeSet<_> = labels.map(|label| &label.place.path).collect();
        let lines = |path: &String| {
            let lines = self.source(path)?.text.lines().map(str::to_owned);
            Some((path.clone(), lines.collect()))
        };
        let mut around = Surroundings {
            sources: paths.into_iter().filter_map(lines).collect(),
            functions: HashMap::new(),
            project: self.project,
            commit: self.commit,
        };
        for function in survey.iter().flat_map(|it| &it.functions) {
            let of_file = around.functions.entry(function.place.path.clone());
            (of_file.or_default()).push(function.place.line..=function.end_line);
        }
        html::render(document, &around)
    }

    fn source(&mut self, path: &str) -> Option<&Source> {
        let known = self.sources.entry(path.to_owned());
        known.or_insert_with(|| (self.read)(path)).as_ref()
    }

    fn mark(&mut self, part: &Unobserved) -> Option<Label> {
        let place = self.source(&part.path)?.whole_place(part.span);
        let remark = format!("no check notices if {}", part.fault());
        Some(Label::new(&place, remark))
    }
}

/// A mirror that points at no line of the implementation shows what it calls instead.
fn add_called_code(findings: &mut [Finding], outcome: &Outcome, survey: &Survey) {
    let mut called: HashMap<_, Vec<&Watched>> = HashMap::new();
    for function in &survey.functions {
        let mirrors = function.mirrors.iter();
        for test in mirrors.filter_map(|&at| survey.audit.tests.get(at)) {
            let functions = called.entry((&test.place.path, test.place.line));
            functions.or_default().push(function);
        }
    }
    for found in findings.iter_mut().filter(|it| it.kind.is_some()) {
        let Some(test) = found.test.and_then(|at| outcome.audit.tests.get(at)) else {
            continue;
        };
        if test.unobserved.is_some() || test.flags.iter().any(|it| it.implementation.is_some()) {
            continue;
        }
        let functions = called.remove(&(&test.place.path, test.place.line));
        let mut functions = functions.unwrap_or_default();
        // What fewest tests call is likeliest to be this one's subject, and not its set-up.
        functions.sort_by_key(|it| (it.status, it.tests.len()));
        let label = |it: &&Watched| match it.status {
            Watch::MirrorsOnly => Label::new(&it.place, "the test calls this, and only mirrors do"),
            _ => Label::new(&it.place, "the test calls this"),
        };
        (found.related).extend(functions.iter().take(MOST_CALLED).map(label));
    }
}
