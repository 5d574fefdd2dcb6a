//! GitHub-flavoured Markdown, for a step summary or a comment.

use minijinja::HtmlEscape;

use super::snippet;
use crate::base::escape::{fence, inline, markdown, markdown_code};
use crate::base::ids::MirrorKind;
use crate::report::Style;
use crate::report::document::{Document, Item};
use crate::report::finding::{Detail, Finding, Severity, by_cause};

/// GitHub drops a larger step summary without a word.
const MOST_BYTES: usize = 1 << 20;

#[derive(PartialEq)]
struct Heading {
    detail: Detail,
    title: &'static str,
    fails: bool,
}

struct List {
    heading: Heading,
    /// Of findings, since one entry may hold many.
    count: usize,
    entries: Vec<String>,
}

pub fn render(document: &Document, style: Style) -> String {
    let (status, verdict) = (document.status(), markdown(&document.verdict));
    let (command, status) = (document.command, status.to_lowercase());
    let mut page = format!("## {command}: {status}\n\n**{verdict}**\n\n");
    let conclusion = document.conclusion();
    for (label, text) in conclusion.iter().chain(document.rows(Detail::Minor)) {
        page += &format!("- **{label}:** {}\n", prose(text));
    }
    page += &format!("\n{}\n", document.closing);

    let mut lists: Vec<List> = Vec::new();
    let findings = document.findings.iter();
    let findings = findings.filter(|it| !it.old || it.kind == Some(MirrorKind::Hollow));
    for alike in by_cause(findings) {
        let found = alike[0];
        let (detail, title) = match found.old {
            true => (Detail::Minor, "Older hollow mirrors, to mend next"),
            false => (found.detail, found.group),
        };
        let heading = Heading {
            detail,
            title,
            fails: found.severity == Severity::Error,
        };
        let home = lists.iter().position(|it| it.heading == heading);
        let home = home.unwrap_or_else(|| {
            lists.push(List {
                heading,
                count: 0,
                entries: Vec::new(),
            });
            lists.len() - 1
        });
        lists[home].count += alike.len();
        lists[home].entries.push(entry(&alike));
    }
    let warnings = document.warning_section();
    lists.extend(document.sections.iter().chain([&warnings]).map(|it| List {
        heading: Heading {
            detail: it.detail,
            title: it.title,
            fails: false,
        },
        count: it.entries.len(),
        entries: it.entries.iter().map(item).collect(),
    }));
    lists.retain(|list| list.heading.detail <= style.detail(Detail::Minor) && list.count > 0);
    lists.sort_by_key(|list| list.heading.detail);
    for list in lists {
        // A list may fill half of the room that is left, so that none crowds out the rest.
        let body = fit(&list.entries, MOST_BYTES.saturating_sub(page.len()) / 2);
        let fails = if list.heading.fails {
            ", failing the gate"
        } else {
            ""
        };
        let title = format!("{} ({}){fails}", list.heading.title, list.count);
        page += &match list.heading.detail {
            Detail::Main => format!("\n### {title}\n\n{body}"),
            _ => format!("\n<details><summary><b>{title}</b></summary>\n\n{body}\n</details>\n"),
        };
    }
    page
}

fn fit(entries: &[String], room: usize) -> String {
    let (mut body, mut left_out) = (String::new(), 0);
    for entry in entries {
        if body.len() + entry.len() <= room {
            body += entry;
        } else {
            left_out += 1;
        }
    }
    if left_out > 0 {
        body += &format!("\n{left_out} more did not fit; the JSON report lists them all.\n");
    }
    body
}

/// A line that opens to the evidence, and to the names of all that share its cause.
fn entry(alike: &[&Finding]) -> String {
    let found = &Finding::for_all(alike);
    let lines: String = alike.iter().map(|it| item(&Item::of(it))).collect();
    if found.is_brief || found.detail > Detail::Main && found.kind.is_none() {
        return lines;
    }
    let lines = if alike.len() > 1 {
        lines + "\n"
    } else {
        String::new()
    };
    let html = |text: &str| HtmlEscape(&inline(text)).to_string().replace("&#x2f;", "/");
    let evidence = snippet::render(found, false);
    let fence = fence(&evidence, 3);
    format!(
        "<details><summary><code>{}</code> <code>{}</code> {}</summary>\n\n\
         {fence}text\n{evidence}\n{fence}\n\n{lines}</details>\n\n",
        html(&found.primary.place.position()),
        html(&found.subject),
        html(&found.statement),
    )
}

/// What stands between backticks is shown as code, and nothing else as markup.
fn prose(text: &str) -> String {
    let part = |(at, part)| match at % 2 {
        0 => markdown(part),
        _ => markdown_code(part),
    };
    // Two code spans with nothing between them would run into each other.
    match text.matches('`').count() % 2 == 1 || text.contains("``") {
        true => markdown(text),
        false => text.split('`').enumerate().map(part).collect(),
    }
}

fn item(entry: &Item) -> String {
    let mut line = format!("- {}", markdown_code(&entry.position()));
    if !entry.name.is_empty() {
        line += &format!(" {}", markdown_code(&entry.name));
    }
    format!("{line}: {}\n", prose(&entry.remark))
}
