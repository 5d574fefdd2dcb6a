//! A GitLab Code Quality report.

use anyhow::Result;
use serde_json::json;

use crate::base::escape;
use crate::report::document::{Document, from_root};
use crate::report::finding::Severity;
use crate::report::words::joined;

pub fn render(document: &Document) -> Result<String> {
    let entries = document.current().map(|found| {
        let place = &found.primary.place;
        let severity = match found.severity {
            Severity::Error => "major",
            Severity::Warning => "minor",
            Severity::Note => "info",
        };
        let facts = found.notes().into_iter();
        let facts = facts.filter_map(|(heading, fact)| match heading {
            "witness" => Some(fact),
            "flags" => None,
            _ => Some(format!("({heading}: {fact})")),
        });
        let facts = joined(facts, " ");
        let description = joined(
            [&format!("{}.", found.headline()), &facts, &found.help],
            " ",
        );
        let mut lines = json!({"begin": place.line});
        if !place.rest.is_empty() {
            lines["end"] = place.last_line().into();
        }
        json!({
            "description": escape::inline(&description),
            "check_name": found.rule,
            "fingerprint": found.fingerprint,
            "severity": severity,
            "location": {
                "path": from_root(&document.repository_prefix, &place.path),
                "lines": lines,
            },
        })
    });
    escape::json(&entries.collect::<Vec<_>>())
}
