//! One self-contained page. The template escapes every value; the script only hides and shows.

mod chart;
mod excerpt;

use std::collections::{BTreeMap, HashMap};

use anyhow::Result;
use minijinja::value::Serde;
use minijinja::{Environment, UndefinedBehavior};
use serde_json::{Value, json};

use self::chart::folder;
use crate::base::escape::inline;
use crate::report::document::{Detail, Document, Finding, Item, Severity, by_cause};
use crate::report::words::{ranked, tally};

/// The tab that holds every kind of mirror. Each other group of findings has its own.
const MIRRORS: &str = "Mirrors";
pub const FUNCTIONS: &str = "Unwatched functions";

/// What a page shows that the other formats do not.
#[derive(Default)]
pub struct Surroundings {
    pub project: String,
    pub commit: Option<String>,
    /// The lines of the files that findings stand in, by path.
    pub sources: HashMap<String, Vec<String>>,
    /// The file of each function, watched or not.
    pub function_files: Vec<String>,
}

pub fn render(document: &Document, around: &Surroundings) -> Result<String> {
    let in_tab = |title| (document.findings.iter()).filter(move |found| tab(found) == title);
    // `prove` judges no test, so its page has no list of mirrors.
    let is_audit = document.counts.get("tests").is_some();
    let mut titles = Vec::from_iter(is_audit.then_some(MIRRORS));
    for title in document.findings.iter().map(tab) {
        if !titles.contains(&title) {
            titles.push(title);
        }
    }
    let view = |&title| view(title, &Vec::from_iter(in_tab(title)), document, around);
    let failing = document.current().find(|it| it.severity == Severity::Error);
    let scored = document.tests.iter().filter(|test| test.left_out.is_none());
    let scored: Vec<_> = scored.map(|test| &test.place.path).collect();

    let warnings = document.warning_section();
    let row = |it: &Item| [&it.position(), &it.name, &it.remark].map(|text| inline(text));
    let lists = document
        .sections(Detail::Minor)
        .chain([&warnings])
        .map(|it| {
            let rows = Vec::from_iter(it.entries.iter().map(row));
            json!({"title": it.title, "open": it.detail == Detail::Main, "rows": rows})
        });
    let rules = document.rules.iter();
    let rules = rules.filter(|rule| document.findings.iter().any(|it| it.rule == rule.id));
    let rules = rules.map(|it| (it.id, json!({"why": it.why, "example": it.example})));
    let page = json!({
        "style": include_str!("report.css"),
        "script": include_str!("report.js"),
        "is_audit": is_audit,
        "caveat": document.closing(),
        "project": inline(&around.project),
        "commit": around.commit,
        "passed": document.passed,
        "status": document.status(),
        "verdict": inline(&document.verdict),
        "rows": Vec::from_iter(document.rows().map(|(label, text)| (label, inline(text)))),
        "counts": document.counts,
        "worst": chart::worst_folder(&Vec::from_iter(in_tab(MIRRORS))),
        "mirror_chart": chart::of(in_tab(MIRRORS), &scored),
        "function_chart": chart::of(in_tab(FUNCTIONS), &Vec::from_iter(&around.function_files)),
        "first_view": id(failing.map(tab).or(titles.first().copied()).unwrap_or_default()),
        "views": Vec::from_iter(titles.iter().map(view)),
        "rules": BTreeMap::from_iter(rules),
        "lists": Vec::from_iter(lists),
    });
    let mut templates = Environment::new();
    templates.set_undefined_behavior(UndefinedBehavior::Strict);
    // The `.html` in the name turns escaping on.
    let template = include_str!("report.html");
    Ok(templates.render_named_str("report.html", template, Serde(&page))? + "\n")
}

fn tab(found: &Finding) -> &'static str {
    found.kind.map_or(found.group, |_| MIRRORS)
}

fn id(title: &str) -> String {
    title.to_lowercase().replace(' ', "-")
}

/// What a finding is filed and coloured under.
fn class(found: &Finding) -> &'static str {
    found.kind.map_or(found.rule, Into::into)
}

fn view(title: &str, findings: &[&Finding], document: &Document, around: &Surroundings) -> Value {
    let cluster = |alike: Vec<&Finding>| {
        let cards = alike.iter().map(|found| card(found, document, around));
        json!({"cause": alike[0].shared, "cards": Vec::from_iter(cards)})
    };
    json!({
        "id": id(title),
        "title": title,
        "count": findings.len(),
        "is_main": findings.iter().any(|it| it.detail == Detail::Main),
        "has_old": findings.iter().any(|it| it.old) && findings.iter().any(|it| !it.old),
        "tally": tally(ranked(findings.iter().map(|it| it.rule))),
        "clusters": Vec::from_iter(by_cause(findings.iter().copied()).into_iter().map(cluster)),
    })
}

fn card(found: &Finding, document: &Document, around: &Surroundings) -> Value {
    let place = &found.primary.place;
    let test = found.test.and_then(|at| document.tests.get(at));
    json!({
        "id": found.fingerprint,
        "kind": found.kind,
        "class": class(found),
        "fails": found.severity == Severity::Error,
        "old": found.old,
        "rule": found.rule,
        "folder": inline(folder(&place.path)),
        "file": inline(&place.path),
        "line": place.line,
        "subject": inline(&found.subject),
        "statement": inline(&found.statement),
        "excerpts": excerpt::all(found, test, &around.sources),
        "facts": Vec::from_iter(found.facts.iter().map(|(heading, it)| (heading, inline(it)))),
        "help": inline(&found.help),
    })
}
