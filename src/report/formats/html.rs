//! One self-contained page. The template escapes every value; the script only hides and shows.

use anyhow::Result;
use minijinja::value::Serde;
use minijinja::{Environment, UndefinedBehavior};
use serde::Serialize;
use serde_json::json;

use super::snippet;
use crate::base::escape::inline;
use crate::report::document::{CAVEAT, Detail, Document, Finding, Item, Label};
use crate::report::words::ranked;

#[derive(Serialize)]
struct Quote {
    position: String,
    before: String,
    marked: String,
    after: String,
    label: String,
}

pub fn render(document: &Document) -> Result<String> {
    let scored = document.tests.iter().filter(|test| test.left_out.is_none());
    let sizes = ranked(scored.map(|test| folder(&test.place.path)));
    let mirrors = || document.findings.iter().filter(|it| it.kind.is_some());
    let bar =
        |name: &str, mirrors, tests| json!({"name": name, "mirrors": mirrors, "tests": tests});
    let folders = ranked(mirrors().map(|found| folder(&found.primary.place.path)));
    let folders = folders.iter().map(|(name, mirrors)| {
        let size = sizes.iter().find(|(other, _)| other == name);
        bar(name, *mirrors, json!(size.map_or(*mirrors, |it| it.1)))
    });
    let reasons = ranked(mirrors().map(|found| found.rule)).into_iter();
    let reasons = reasons.map(|(rule, n)| bar(rule, n, document.counts["tests"].clone()));
    let warnings = document.warning_section();
    let row = |it: &Item| [&it.position(), &it.name, &it.remark].map(|text| inline(text));
    let lists = document.sections(Detail::Minor).chain([&warnings]);
    let lists = lists.map(|it| (it.title, it.entries.iter().map(row).collect::<Vec<_>>()));
    let rows = document.rows().map(|(label, text)| (label, inline(text)));
    let page = json!({
        "style": include_str!("page/report.css"),
        "script": include_str!("page/report.js"),
        "caveat": CAVEAT,
        "summary": {
            "passed": document.passed,
            "verdict": inline(&document.verdict),
            "rows": rows.collect::<Vec<_>>(),
        },
        "counts": document.counts,
        "folders": folders.collect::<Vec<_>>(),
        "reasons": reasons.collect::<Vec<_>>(),
        "cards": document.findings.iter().map(card).collect::<Vec<_>>(),
        "lists": lists.collect::<Vec<_>>(),
    });
    let mut templates = Environment::new();
    templates.set_undefined_behavior(UndefinedBehavior::Strict);
    templates.add_filter("decimal", |number: f64| format!("{number:.1}"));
    // The `.html` in the name turns escaping on.
    let template = include_str!("page/report.html");
    Ok(templates.render_named_str("report.html", template, Serde(&page))? + "\n")
}

fn folder(path: &str) -> String {
    inline(path.rsplit_once('/').map_or(".", |(folder, _)| folder))
}

fn card(found: &Finding) -> impl Serialize {
    let quotes = std::iter::once(&found.primary).chain(&found.related);
    json!({
        "kind": found.group,
        "severity": found.severity,
        "old": found.old,
        "rule": found.rule,
        "folder": folder(&found.primary.place.path),
        "subject": inline(&found.subject),
        "statement": found.statement,
        "quotes": quotes.map(quote).collect::<Vec<_>>(),
        "facts": found.facts,
        "help": found.help,
    })
}

fn quote(label: &Label) -> Quote {
    let text = snippet::quote(&label.place);
    let marked = snippet::marked(&text, &label.place);
    Quote {
        position: inline(&label.place.position()),
        before: text[..marked.start].trim_start().to_owned(),
        after: text[marked.end..].to_owned(),
        marked: text[marked].to_owned(),
        label: inline(&label.text),
    }
}
