//! One self-contained page. The template escapes every value; the script only hides and shows.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use anyhow::Result;
use minijinja::value::Serde;
use minijinja::{Environment, UndefinedBehavior};
use serde::Serialize;

use super::diagnostic::{Label, Severity, position};
use super::problems::{self, Kind, Problem, leading};
use super::snippet;
use super::summary::{CAVEAT, Counts, Summary, departure_phrase, ranked};
use crate::base::escape::{self, inline};
use crate::base::ids::Status;
use crate::gate::outcome::{Outcome, Rule};
use crate::report::catalog::Topic;
use crate::rules::verdict::Verdict;

#[derive(Serialize)]
struct Page {
    style: &'static str,
    script: &'static str,
    caveat: &'static str,
    summary: Summary,
    counts: Counts,
    /// The ratio's limit in percent, when the gate is on the ratio.
    limit: Option<f64>,
    /// Under `--since` only changed files were audited.
    partial: bool,
    folders: Vec<Bar>,
    reasons: Vec<Bar>,
    cards: Vec<Card>,
    lists: Vec<(&'static str, Vec<Row>)>,
}

#[derive(Serialize)]
struct Bar {
    name: String,
    hint: &'static str,
    mirrors: usize,
    tests: usize,
}

#[derive(Serialize)]
struct Card {
    kind: Kind,
    severity: Severity,
    old: bool,
    rule: &'static str,
    folder: String,
    subject: String,
    statement: String,
    /// The line in the test, then the lines that it bears on.
    quotes: Vec<Quote>,
    facts: Vec<(&'static str, String)>,
    help: String,
}

#[derive(Serialize)]
struct Quote {
    position: String,
    before: String,
    marked: String,
    after: String,
    label: String,
}

/// A place, a test's name if there is one, and a remark.
type Row = [String; 3];

pub fn render(outcome: &Outcome) -> Result<String> {
    let counts = Counts::of(outcome);
    let mut problems = problems::all(outcome);
    problems.sort_by_key(|problem| problem.kind);
    let page = Page {
        style: include_str!("templates/report.css"),
        script: include_str!("templates/report.js"),
        caveat: CAVEAT,
        summary: Summary::of(outcome),
        limit: match outcome.rule {
            Rule::Ratio { max_percent } => Some(max_percent),
            _ => None,
        },
        partial: matches!(outcome.rule, Rule::Since { .. }),
        folders: by_folder(&outcome.audit.tests),
        reasons: by_reason(&outcome.audit.tests, counts.tests),
        cards: problems.iter().map(|found| card(outcome, found)).collect(),
        lists: lists(outcome),
        counts,
    };
    let mut templates = Environment::new();
    templates.set_undefined_behavior(UndefinedBehavior::Strict);
    templates.add_filter("decimal", |number: f64| format!("{number:.1}"));
    // The `.html` in the name turns escaping on.
    let template = include_str!("templates/report.html");
    Ok(templates.render_named_str("report.html", template, Serde(&page))? + "\n")
}

fn folder(test: &Verdict) -> String {
    let parent = test.place.path.rsplit_once('/');
    inline(parent.map_or(".", |(folder, _)| folder))
}

/// The folder with most mirrors first: a tiny folder's ratio says little.
fn by_folder(tests: &[Verdict]) -> Vec<Bar> {
    let mut folders = BTreeMap::new();
    for test in tests.iter().filter(|test| test.status == Status::Scored) {
        let (mirrors, tests) = folders.entry(folder(test)).or_insert((0, 0));
        *mirrors += usize::from(test.mirror);
        *tests += 1;
    }
    let bar = |(name, (mirrors, tests))| Bar {
        name,
        hint: "",
        mirrors,
        tests,
    };
    let mut bars: Vec<_> = folders.into_iter().map(bar).collect();
    bars.sort_by_key(|bar| Reverse(bar.mirrors));
    bars
}

/// Each mirror counts under its leading reason, so the bars add up to the ratio.
fn by_reason(tests: &[Verdict], scored: usize) -> Vec<Bar> {
    let mirrors = tests.iter().filter(|test| test.mirror);
    let reasons = ranked(mirrors.filter_map(|test| Some(Topic::Reason(leading(test)?.reason))));
    let bar = |(topic, mirrors): (Topic, usize)| Bar {
        name: topic.id().to_owned(),
        hint: topic.entry().title,
        mirrors,
        tests: scored,
    };
    reasons.into_iter().map(bar).collect()
}

fn card(outcome: &Outcome, problem: &Problem) -> Card {
    let found = &problem.diagnostic;
    Card {
        kind: problem.kind,
        severity: found.severity,
        old: problem.old,
        rule: found.rule,
        folder: folder(&outcome.audit.tests[problem.test]),
        subject: inline(found.subject),
        statement: found.statement.clone(),
        quotes: std::iter::once(&found.primary)
            .chain(&found.related)
            .map(quote)
            .collect(),
        facts: found.facts.clone(),
        help: found.help.clone(),
    }
}

fn quote(label: &Label) -> Quote {
    let text = escape::source(&label.place.text);
    let marked = snippet::marked(&text, label.place);
    Quote {
        position: inline(&position(label.place)),
        before: text[..marked.start].trim_start().to_owned(),
        after: text[marked.end..].to_owned(),
        marked: text[marked].to_owned(),
        label: inline(&label.text),
    }
}

fn lists(outcome: &Outcome) -> Vec<(&'static str, Vec<Row>)> {
    let row =
        |test: &Verdict, remark: &str| [&position(&test.place), &test.name, remark].map(inline);
    let departures = outcome.departures.iter();
    let departures = departures.map(|left| row(&left.test, departure_phrase(left.kind)));
    let tests = outcome.audit.tests.iter();
    let waivers = tests.filter_map(|test| Some(row(test, &test.waiver.as_ref()?.reason)));
    let warnings = outcome.audit.warnings.iter();
    let warnings =
        warnings.map(|w| [&format!("{}:{}", w.path, w.line), "", &w.message].map(inline));
    vec![
        ("Tests that left the count", departures.collect()),
        ("Waivers", waivers.collect()),
        ("Warnings", warnings.collect()),
    ]
}
