//! SARIF 2.1.0, within what GitHub code scanning accepts.

use anyhow::Result;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use crate::base::escape;
use crate::base::place::{Place, Warning};
use crate::report::document::{Document, Rule, from_root};
use crate::report::finding::{Finding, Severity};

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
/// GitHub rejects the whole file above this.
const MOST_RESULTS: usize = 25_000;
pub const ENCODED_IN_URI: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'-')
    .remove(b'.')
    .remove(b'_')
    .remove(b'~');

/// One run. It has no automation id, so that the uploader's category holds.
pub fn render(document: &Document) -> Result<String> {
    let prefix = &document.repository_prefix;
    let results = document.current().take(MOST_RESULTS);
    let results: Vec<_> = results.map(|found| result(found, prefix)).collect();
    let warnings = document.warnings.iter();
    let mut notifications: Vec<_> = warnings.map(|it| warning(it, prefix)).collect();
    let total = document.current().count();
    if total > MOST_RESULTS {
        let text = format!("Only the first {MOST_RESULTS} of {total} results are listed.");
        notifications.push(json!({"level": "warning", "message": {"text": text}}));
    }
    escape::json(&json!({
        "$schema": SCHEMA,
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {
                "name": env!("CARGO_PKG_NAME"),
                "semanticVersion": env!("CARGO_PKG_VERSION"),
                "rules": document.rules.iter().map(rule).collect::<Vec<_>>(),
            }},
            "columnKind": "unicodeCodePoints",
            "invocations": [{
                "executionSuccessful": true,
                "toolExecutionNotifications": notifications,
            }],
            "results": results,
            "properties": {"summary": document.counts, "note": document.closing},
        }],
    }))
}

fn result(found: &Finding, prefix: &str) -> Value {
    let link = |index: usize, place: &Place| {
        let file = place.path.rsplit('/').next().unwrap_or_default();
        format!("[{}:{}]({})", literal(file), place.line, index + 1)
    };
    let headline = literal(&format!("\"{}\" {}.", found.subject, found.statement));
    let text = format!("{headline}\n{}", found.sentences(literal, link).join("\n"));
    let related = found.related.iter().enumerate().map(|(index, label)| {
        json!({
            "id": index + 1,
            "physicalLocation": location(&label.place, prefix),
            "message": {"text": literal(&label.text)},
        })
    });
    let mut result = json!({
        "ruleId": found.rule,
        "level": found.severity,
        "message": {"text": text},
        "locations": [{"physicalLocation": location(&found.primary.place, prefix)}],
        "relatedLocations": related.collect::<Vec<_>>(),
        // GitHub's own key is left for its upload action to fill in.
        "partialFingerprints": {"mirrorAudit/v1": found.fingerprint},
    });
    if let Some(kind) = found.kind {
        result["properties"] = json!({"kind": kind});
    }
    result
}

fn warning(warning: &Warning, prefix: &str) -> Value {
    json!({
        "level": "warning",
        "message": {"text": literal(&warning.message)},
        "locations": [{"physicalLocation": {
            "artifactLocation": artifact(&warning.path, prefix),
            "region": {"startLine": warning.line},
        }}],
    })
}

/// The region is one line, since a pull request shows an alert only if all its lines are in the diff.
fn location(place: &Place, prefix: &str) -> Value {
    let mut location = json!({
        "artifactLocation": artifact(&place.path, prefix),
        "region": {
            "startLine": place.line,
            "startColumn": place.column,
            "endLine": place.line,
            "endColumn": place.end_column,
        },
    });
    if !place.rest.is_empty() {
        location["contextRegion"] = json!({
            "startLine": place.line,
            "endLine": place.last_line(),
            "snippet": {"text": place.lines().collect::<Vec<_>>().join("\n")},
        });
    }
    location
}

fn artifact(path: &str, prefix: &str) -> Value {
    let path = from_root(prefix, path);
    json!({"uri": utf8_percent_encode(&path, ENCODED_IN_URI).to_string()})
}

fn rule(rule: &Rule) -> Value {
    let help = format!("{}\n\n{}", rule.why, rule.fix);
    let examples = rule.example.iter();
    let examples = examples.map(|(part, code)| format!("\n\n{part}:\n\n```python\n{code}\n```"));
    let problem = match rule.severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Note => "recommendation",
    };
    json!({
        "id": rule.id,
        "name": rule.id,
        "shortDescription": {"text": rule.title},
        "fullDescription": {"text": rule.why},
        "help": {"text": help, "markdown": format!("{help}{}", examples.collect::<String>())},
        "defaultConfiguration": {"level": rule.severity},
        "properties": {
            "tags": ["maintainability", "testing"],
            "precision": "high",
            "problem.severity": problem,
        },
    })
}

/// Text that a viewer reads as neither a placeholder nor a link.
fn literal(text: &str) -> String {
    let mut safe = String::new();
    for character in escape::inline(text).chars() {
        match character {
            '{' | '}' => safe.push(character),
            '[' | ']' | '\\' => safe.push('\\'),
            _ => {}
        }
        safe.push(character);
    }
    safe
}
