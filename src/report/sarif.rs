//! SARIF 2.1.0, within what GitHub code scanning accepts.

use anyhow::Result;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::diagnostic::{Diagnostic, Severity, from_root};
use super::problems;
use super::summary::{CAVEAT, Counts};
use crate::base::escape;
use crate::base::place::{Place, Warning};
use crate::gate::outcome::Outcome;
use crate::report::catalog::{Entry, Topic};

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
/// GitHub rejects the whole file above this.
const MOST_RESULTS: usize = 25_000;
const ENCODED_IN_URI: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'-')
    .remove(b'.')
    .remove(b'_')
    .remove(b'~');

pub(super) fn render(outcome: &Outcome) -> Result<String> {
    let rules = Topic::all().filter_map(|topic| {
        let severity = match topic {
            // A mirror is filed under its leading reason, which says more than the flag.
            Topic::Flag(_) | Topic::Case(_) => return None,
            Topic::Reason(_) | Topic::StaleWaiver => Severity::Warning,
            Topic::Advisory(_) => Severity::Note,
        };
        Some(rule(topic.id(), &topic.entry(), severity))
    });
    let results: Vec<_> = problems::current(outcome).map(|p| p.diagnostic).collect();
    Log {
        rules: rules.collect(),
        results: &results,
        warnings: &outcome.audit.warnings,
        properties: json!({"summary": Counts::of(outcome), "note": CAVEAT}),
        repository_prefix: &outcome.repository_prefix,
    }
    .render()
}

/// One run. It has no automation id, so that the uploader's category holds.
pub struct Log<'a> {
    /// Every rule, whether or not it fired.
    pub rules: Vec<Value>,
    /// The worst first, since the last are dropped when there are too many.
    pub results: &'a [Diagnostic<'a>],
    pub warnings: &'a [Warning],
    pub properties: Value,
    pub repository_prefix: &'a str,
}

impl Log<'_> {
    pub fn render(&self) -> Result<String> {
        let results = self.results.iter().take(MOST_RESULTS);
        let results: Vec<_> = results.map(|found| self.result(found)).collect();
        let mut notifications: Vec<_> = self.warnings.iter().map(|w| self.warning(w)).collect();
        if self.results.len() > MOST_RESULTS {
            let total = self.results.len();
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
                    "rules": self.rules,
                }},
                "columnKind": "unicodeCodePoints",
                "invocations": [{
                    "executionSuccessful": true,
                    "toolExecutionNotifications": notifications,
                }],
                "results": results,
                "properties": self.properties,
            }],
        }))
    }

    fn result(&self, found: &Diagnostic) -> Value {
        let link = |index: usize, place: &Place| {
            let file = place.path.rsplit('/').next().unwrap_or_default();
            format!("[{}:{}]({})", literal(file), place.line, index + 1)
        };
        let headline = literal(&format!("\"{}\" {}.", found.subject, found.statement));
        let text = format!("{headline}\n{}", found.sentences(literal, link).join("\n"));
        let related = found.related.iter().enumerate().map(|(index, label)| {
            json!({
                "id": index + 1,
                "physicalLocation": self.location(label.place),
                "message": {"text": literal(&label.text)},
            })
        });
        json!({
            "ruleId": found.rule,
            "level": found.severity,
            "message": {"text": text},
            "locations": [{"physicalLocation": self.location(found.primary.place)}],
            "relatedLocations": related.collect::<Vec<_>>(),
            // GitHub's own key is left for its upload action to fill in.
            "partialFingerprints": {"mirrorAudit/v1": found.fingerprint},
        })
    }

    fn warning(&self, warning: &Warning) -> Value {
        json!({
            "level": "warning",
            "message": {"text": literal(&warning.message)},
            "locations": [{"physicalLocation": {
                "artifactLocation": self.artifact(&warning.path),
                "region": {"startLine": warning.line},
            }}],
        })
    }

    /// One line, since a pull request shows an alert only if all its lines are in the diff.
    fn location(&self, place: &Place) -> Value {
        json!({
            "artifactLocation": self.artifact(&place.path),
            "region": {
                "startLine": place.line,
                "startColumn": place.column,
                "endLine": place.line,
                "endColumn": place.end_column,
            },
        })
    }

    fn artifact(&self, path: &str) -> Value {
        let path = from_root(self.repository_prefix, path);
        json!({"uri": utf8_percent_encode(&path, ENCODED_IN_URI).to_string()})
    }
}

pub fn rule(id: &str, entry: &Entry, severity: Severity) -> Value {
    let help = format!("{}\n\n{}", entry.why, entry.fix);
    let examples = entry.example.parts();
    let examples = examples.map(|(part, code)| format!("\n\n{part}:\n\n```python\n{code}\n```"));
    let problem = match severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Note => "recommendation",
    };
    json!({
        "id": id,
        "name": id,
        "shortDescription": {"text": format!("Test {}", entry.title)},
        "fullDescription": {"text": entry.why},
        "help": {"text": help, "markdown": format!("{help}{}", examples.concat())},
        "defaultConfiguration": {"level": severity},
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
