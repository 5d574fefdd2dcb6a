//! A GitLab Code Quality report.

use anyhow::Result;
use serde_json::json;

use super::diagnostic::{Severity, from_root};
use super::problems;
use crate::base::escape;
use crate::gate::outcome::Outcome;

pub fn render(outcome: &Outcome) -> Result<String> {
    let entries = problems::current(outcome).map(|problem| {
        let found = problem.diagnostic;
        let place = found.primary.place;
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
                "path": from_root(&outcome.repository_prefix, &place.path),
                "lines": {"begin": place.line},
            },
        })
    });
    escape::json(&entries.collect::<Vec<_>>())
}
