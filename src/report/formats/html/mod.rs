//! One self-contained page. The template escapes every value; the script only hides and shows.

mod chart;
mod excerpt;

use std::collections::{BTreeMap, HashMap};
use std::ops::RangeInclusive;

use anyhow::Result;
use minijinja::value::Serde;
use minijinja::{Environment, UndefinedBehavior, Value as Data, context};
use percent_encoding::utf8_percent_encode;
use serde_json::{Value, json};
use strum::IntoEnumIterator;

use super::sarif::ENCODED_IN_URI;
use crate::base::escape::{self, inline};
use crate::base::ids::MirrorKind;
use crate::report::catalog::glossary;
use crate::report::changes;
use crate::report::diff::Side;
use crate::report::document::{Document, Item, Row, Section};
use crate::report::finding::{Detail, Finding, Severity, by_cause};
use crate::report::words::{joined, ranked, tally};

/// The tab that holds every kind of mirror. Each other group of findings has its own.
const MIRRORS: &str = "Mirrors";
pub const FUNCTIONS: &str = "Unwatched functions";
const HOLLOW: (&str, &str) = ("kind", "hollow");

/// What a page shows that the other formats do not.
#[derive(Default)]
pub struct Surroundings {
    pub project: String,
    pub commit: Option<String>,
    /// The lines of the files that findings stand in, by path.
    pub sources: HashMap<String, Vec<String>>,
    /// The lines of each function, watched or not, by path.
    pub functions: HashMap<String, Vec<RangeInclusive<usize>>>,
}

pub fn render(document: &Document, around: &Surroundings) -> Result<String> {
    let in_tab =
        |title: &str| Vec::from_iter(document.findings.iter().filter(|it| tab(it) == title));
    // `prove` judges no test, so its page has no list of mirrors.
    let is_audit = document.counts.get("tests").is_some();
    let mut titles = Vec::from_iter(is_audit.then_some(MIRRORS));
    for title in document.findings.iter().map(tab) {
        if !titles.contains(&title) {
            titles.push(title);
        }
    }
    let mut views = Vec::from_iter(
        titles
            .iter()
            .map(|it| view(it, &in_tab(it), document, around)),
    );
    let warnings = document.warning_section();
    let sections = document.sections(Detail::Minor).chain([&warnings]);
    views.extend(sections.filter(|it| !it.entries.is_empty()).map(list));

    let failures = titles
        .iter()
        .filter_map(|title| start(title, &[("status", "fails")], in_tab(title)));
    let mirrors = in_tab(MIRRORS);
    let starts: [&[_]; 2] = [&[HOLLOW], &[]];
    let scored = document.tests.iter().filter(|test| test.left_out.is_none());
    let scored: Vec<_> = scored.map(|test| &test.place.path).collect();
    let functions = around.functions.iter();
    let functions = functions.flat_map(|(path, all)| all.iter().map(move |_| path));

    let rules = document.rules.iter().filter_map(|rule| {
        let first = document.findings.iter().find(|it| it.rule == rule.id)?;
        // Beside real old and new code, an example would be taken for the change.
        let is_wanted = first.group != changes::GROUP && first.diff.0.is_empty();
        let example = if is_wanted { &rule.example[..] } else { &[] };
        Some((rule.id, json!({"why": rule.why, "example": example})))
    });
    let row = |(label, text): &Row| (*label, inline(text));
    let kinds = MirrorKind::iter().map(|it| (it, glossary::gist(it.into())));
    let first = document
        .findings
        .iter()
        .find(|it| !it.old && it.detail == Detail::Main && tab(it) != FUNCTIONS);
    let page = json!({
        "style": include_str!("report.css"),
        "script": include_str!("report.js"),
        "is_audit": is_audit,
        "kinds": Vec::from_iter(kinds),
        "closing": document.closing,
        "project": inline(&around.project),
        "commit": around.commit,
        "passed": document.passed,
        "status": document.status(),
        "verdict": inline(&document.verdict),
        "rows": Vec::from_iter(document.rows(Detail::Minor).map(row)),
        "ways_out": Vec::from_iter(document.ways_out.iter().map(row)),
        "counts": document.counts,
        "failures": Vec::from_iter(failures),
        "start": starts.into_iter().find_map(|it| start(MIRRORS, it, mirrors.clone())),
        "mirror_chart": chart::of(MIRRORS, &mirrors, &scored),
        "function_chart": chart::of(FUNCTIONS, &in_tab(FUNCTIONS), &Vec::from_iter(functions)),
        "first_view": first.map_or(String::new(), |it| id(tab(it))),
        "rules": BTreeMap::from_iter(rules),
    });
    let page = context! { views, ..Serde(&page) };
    let mut templates = Environment::new();
    templates.set_undefined_behavior(UndefinedBehavior::Strict);
    // The `.html` in the name turns escaping on.
    let template = include_str!("report.html");
    Ok(templates.render_named_str("report.html", template, page)? + "\n")
}

fn tab(found: &Finding) -> &'static str {
    found.kind.map_or(found.group, |_| MIRRORS)
}

fn id(title: &str) -> String {
    title.to_lowercase().replace(' ', "-")
}

/// The address of a tab with these filters.
fn link(title: &str, filters: &[(&str, &str)]) -> String {
    let filters = filters.iter().map(|(name, value)| {
        format!(
            "&{name}={}",
            utf8_percent_encode(&inline(value), ENCODED_IN_URI)
        )
    });
    format!("#view={}{}", id(title), filters.collect::<String>())
}

/// What a finding is filed and coloured under.
fn class(found: &Finding) -> &'static str {
    found.kind.map_or(found.rule, Into::into)
}

/// The values of the status menu that show a finding.
fn statuses(found: &Finding) -> &'static [&'static str] {
    match (found.old, found.severity) {
        (true, _) => &["old"],
        (_, Severity::Error) => &["new", "fails"],
        _ => &["new"],
    }
}

/// Those of a tab's findings that some filters show, and the folder that holds most of them.
fn start(title: &str, filters: &[(&str, &str)], mut findings: Vec<&Finding>) -> Option<Value> {
    findings.retain(|found| {
        let holds = |it: &(_, &str)| class(found) == it.1 || statuses(found).contains(&it.1);
        filters.iter().all(holds)
    });
    let (home, inside) = chart::homes(&findings, 2).into_iter().next()?;
    Some(json!({
        "title": title.to_lowercase(),
        "count": findings.len(),
        "is_hollow": filters.contains(&HOLLOW),
        "link": link(title, filters),
        "home": inline(home),
        "home_count": inside.len(),
        "home_link": link(title, &[filters, &[("where", home)]].concat()),
    }))
}

/// A page may have thousands of findings, so these are not copied through JSON.
fn view(title: &str, findings: &[&Finding], document: &Document, around: &Surroundings) -> Data {
    let cluster = |alike: Vec<&Finding>| {
        let cards = alike.iter().map(|found| card(found, document, around));
        let cause = alike[0].cause.as_ref();
        context! {
            cause => Serde(cause.map(|it| (inline(&it.subject), it.verb, it.noun))),
            cards => Vec::from_iter(cards),
        }
    };
    context! {
        id => id(title),
        title,
        count => findings.len(),
        is_main => title != MIRRORS && findings.iter().any(|it| it.detail == Detail::Main),
        tally => tally(ranked(findings.iter().map(|it| it.rule))),
        clusters => Vec::from_iter(by_cause(findings.iter().copied()).into_iter().map(cluster)),
        items => Vec::<Data>::new(),
    }
}

/// A tab of lines that open to nothing.
fn list(section: &Section) -> Data {
    let item = |it: &Item| {
        context! {
            file => inline(&it.path),
            line => it.line,
            link => link(section.title, &[("where", &it.path)]),
            subject => inline(&it.name),
            statement => inline(&it.remark),
        }
    };
    let remarks = ranked(section.entries.iter().map(|it| inline(&it.remark)));
    context! {
        id => id(section.title),
        title => section.title,
        count => section.entries.len(),
        is_main => section.detail == Detail::Main,
        tally => if remarks.len() <= 3 { tally(remarks) } else { String::new() },
        clusters => Vec::<Data>::new(),
        items => Vec::from_iter(section.entries.iter().map(item)),
    }
}

fn card(found: &Finding, document: &Document, around: &Surroundings) -> Data {
    let place = &found.primary.place;
    let test = found.test.and_then(|at| document.tests.get(at));
    let facts = found
        .facts
        .iter()
        .map(|(heading, it)| (heading, inline(it)));
    let named = (found.named.as_ref())
        .map(|(heading, all)| (heading, Vec::from_iter(all.iter().map(|it| inline(it)))));
    context! {
        id => Serde(&found.fingerprint),
        kind => Serde(found.kind),
        class => class(found),
        statuses => Serde(statuses(found)),
        rule => found.rule,
        file => inline(&place.path),
        line => place.line,
        link => link(tab(found), &[("where", &place.path)]),
        subject => inline(&found.subject),
        statement => inline(&found.statement),
        sides => Serde(Vec::from_iter(found.diff.0.iter().map(side))),
        excerpts => Serde(excerpt::all(found, test, around)),
        facts => Serde(Vec::from_iter(facts)),
        named => Serde(named),
        help => inline(&found.help),
    }
}

fn side(side: &Side) -> Value {
    let piece = |(code, differs): &(String, bool)| {
        let code = Vec::from_iter(code.split('\n').map(escape::source)).join("\n");
        let (marked, rest) = code.split_at(if *differs { code.trim_end().len() } else { 0 });
        [(marked.to_owned(), true), (rest.to_owned(), false)]
    };
    let heading = match side.heading {
        "diff" if side.is_old => "the code",
        "diff" => "with the bug",
        other => other,
    };
    json!({
        "class": if side.is_old { "was" } else { "now" },
        "heading": joined([heading, &inline(&side.position)], " · "),
        "lead": side.lead,
        "label": inline(&side.on_one_line()),
        "pieces": Vec::from_iter(side.pieces.iter().flat_map(piece)),
    })
}
