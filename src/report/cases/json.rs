//! Every case, for scripts.

use anyhow::Result;
use serde::Serialize;
use serde_json::{Value, json};

use super::{Listing, reason};
use crate::base::escape;
use crate::base::ids::{CaseKind, Disposition};
use crate::report::document::warnings_json;

#[derive(Serialize)]
struct Report<'l> {
    schema_version: u32,
    summary: Value,
    cases: Vec<Entry<'l>>,
    proposals: Vec<Value>,
    warnings: Vec<Value>,
}

#[derive(Serialize)]
struct Entry<'l> {
    path: &'l str,
    line: usize,
    function: &'l str,
    kind: CaseKind,
    disposition: Disposition,
    covered_when: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    test: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    patch: Option<&'l str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    prediction: Option<&'static str>,
}

pub fn summary(listing: &Listing) -> Value {
    json!({
        "cases": listing.cases().count(),
        "covered": listing.count(Disposition::Covered),
        "impossible": listing.count(Disposition::Impossible),
        "unknown": listing.count(Disposition::Unknown),
        "needs_decision": listing.count(Disposition::NeedsDecision),
        "passed": listing.count(Disposition::NeedsDecision) == 0,
    })
}

pub fn render(listing: &Listing) -> Result<String> {
    let cases = listing.cases().map(|(subject, case)| {
        let is_covered = case.disposition() == Disposition::Covered;
        let prediction = case.prediction().filter(|_| case.patch.is_some());
        let test = prediction
            .and_then(|(_, test)| test)
            .or(case.covered_by.as_ref());
        Entry {
            path: &case.place.path,
            line: case.place.line,
            function: &subject.title,
            kind: case.kind,
            disposition: case.disposition(),
            covered_when: format!("a test {}", case.demand),
            test: test
                .filter(|_| is_covered)
                .map(|it| json!({"path": it.place.path, "line": it.place.line, "name": it.name})),
            reason: reason(case).filter(|_| !is_covered),
            patch: case.patch.as_deref(),
            prediction: prediction.map(|(_, test)| test.map_or("survives", |_| "caught")),
        }
    });
    let proposing = listing
        .subjects
        .iter()
        .filter(|it| !it.proposals.is_empty());
    let proposals = proposing.map(|it| {
        json!({
            "path": it.place.path,
            "line": it.place.line,
            "function": it.title,
            "calls": it.proposals,
        })
    });
    escape::json(&Report {
        schema_version: 1,
        summary: summary(listing),
        cases: cases.collect(),
        proposals: proposals.collect(),
        warnings: warnings_json(listing.warnings),
    })
}
