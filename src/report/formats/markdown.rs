//! GitHub-flavoured Markdown, for a step summary or a comment.

use minijinja::HtmlEscape;

use super::snippet;
use crate::base::escape::{fence, inline, markdown, markdown_code};
use crate::report::Style;
use crate::report::document::{Detail, Document, Finding, Item};

/// GitHub drops a larger step summary without a word.
const MOST_BYTES: usize = 1 << 20;

pub fn render(document: &Document, style: Style) -> String {
    let (status, verdict) = (document.status(), markdown(&document.verdict));
    let (command, status) = (document.command, status.to_lowercase());
    let mut page = format!("## {command}: {status}\n\n**{verdict}**\n\n");
    for (label, text) in document.rows() {
        page += &format!("- **{label}:** {}\n", markdown(text));
    }
    page += &format!("\n{}\n", document.closing());

    let mut lists: Vec<(Detail, &str, Vec<String>)> = Vec::new();
    for found in &document.merged(style.detail(Detail::Minor)) {
        let entry = match found.detail == Detail::Main || found.kind.is_some() {
            true => details(found),
            false => brief(found),
        };
        let is_home = |list: &&mut (_, _, _)| (list.0, list.1) == (found.detail, found.group);
        match lists.iter_mut().find(is_home) {
            Some(list) => list.2.push(entry),
            None => lists.push((found.detail, found.group, vec![entry])),
        }
    }
    let warnings = document.warning_section();
    for section in document.sections.iter().chain([&warnings]) {
        let entries = section.entries.iter().map(item).collect();
        lists.push((section.detail, section.title, entries));
    }
    lists.retain(|list| list.0 <= style.detail(Detail::Minor) && !list.2.is_empty());
    lists.sort_by_key(|list| list.0);
    for (detail, title, entries) in lists {
        // A list may fill half of the room that is left, so that none crowds out the rest.
        let body = fit(&entries, MOST_BYTES.saturating_sub(page.len()) / 2);
        let title = format!("{title} ({})", entries.len());
        page += &match detail {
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

/// A line that opens to the evidence.
fn details(found: &Finding) -> String {
    let html = |text: &str| HtmlEscape(&inline(text)).to_string().replace("&#x2f;", "/");
    let evidence = snippet::render(found, false);
    let fence = fence(&evidence, 3);
    format!(
        "<details><summary><code>{}</code> <code>{}</code> {}</summary>\n\n\
         {fence}text\n{evidence}\n{fence}\n\n</details>\n",
        html(&found.primary.place.position()),
        html(&found.subject),
        html(&found.statement),
    )
}

/// A finding without its evidence.
fn brief(found: &Finding) -> String {
    let remark = format!("{} ({})", found.statement, found.rule);
    item(&Item::new(&found.primary.place, &found.subject, remark))
}

fn item(entry: &Item) -> String {
    let mut line = format!("- {}", markdown_code(&entry.position()));
    if !entry.name.is_empty() {
        line += &format!(" {}", markdown_code(&entry.name));
    }
    format!("{line}: {}\n", markdown(&entry.remark.replace('`', "")))
}
