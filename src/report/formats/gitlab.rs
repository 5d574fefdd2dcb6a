//! A GitLab Code Quality report.

use anyhow::Result;
use serde_json::json;

use crate::base::escape;
use crate::report::document::{Document, Severity, from_root};

pub fn render(document: &Document) -> Result<String> {
    let entries = document.current().map(|found| {
        let place = &found.primary.place;
        let severity = match found.severity {
            Severity::Error => "major",
            Severity::Warning => "minor",
            Severity::Note => "info",
        };
        json!({
            "description": escape::inline(&format!("{}. {}", found.headline(), found.help)),
            "check_name": found.rule,
            "fingerprint": found.fingerprint,
            "severity": severity,
            "location": {
                "path": from_root(&document.repository_prefix, &place.path),
                "lines": {"begin": place.line},
            },
        })
    });
    escape::json(&entries.collect::<Vec<_>>())
}
