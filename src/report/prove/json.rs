//! Every bug and witness, for scripts.

use anyhow::Result;
use serde_json::{Value, json};

use super::Listing;
use crate::base::escape;
use crate::report::document::warnings_json;
use crate::rules::bugs::outcome::{Outcome, Trial, WitnessOutcome};
use crate::rules::bugs::{PlantedBug, Prediction};

pub fn summary(listing: &Listing) -> Value {
    let (count, (held, tested)) = (
        |outcome| listing.with(outcome).count(),
        listing.predictions(),
    );
    json!({
        "bugs": listing.plan.bugs().count(),
        "caught": count(Outcome::Caught),
        "survived": count(Outcome::Survived),
        "unreached": count(Outcome::Unreached),
        "not_built": count(Outcome::NotBuilt),
        "not_run": count(Outcome::NotRun),
        "predictions": tested,
        "predictions_held": held,
        "witnesses_held": listing.witnesses(WitnessOutcome::Held),
        "witnesses_refuted": listing.witnesses(WitnessOutcome::Refuted),
        "passed": listing.passed(),
    })
}

fn edit(listing: &Listing, bug: &PlantedBug) -> Value {
    let ending = if listing.crlf_files.contains(&bug.place.path.as_str()) {
        "\r\n"
    } else {
        "\n"
    };
    json!({
        "path": bug.place.path,
        "line": bug.place.line,
        "function": bug.function,
        "bug": bug.kind,
        "before": bug.before.replace('\n', ending),
        "after": bug.after.replace('\n', ending),
        "description": bug.description,
    })
}

/// Adds the keys that have a value.
fn extended(
    mut object: Value,
    optional: impl IntoIterator<Item = (&'static str, Option<Value>)>,
) -> Value {
    for (key, value) in optional {
        value.into_iter().for_each(|it| object[key] = it);
    }
    object
}

pub fn render(listing: &Listing) -> Result<String> {
    let untried = Trial::default();
    let bugs = listing.plan.bugs().enumerate().map(|(at, bug)| {
        let trial = listing
            .results
            .and_then(|it| it.bugs.get(at))
            .unwrap_or(&untried);
        let predicted = match &bug.prediction {
            Prediction::Caught(name, place) => {
                Some(json!({"path": place.path, "line": place.line, "name": name}))
            }
            _ => None,
        };
        let keys = [
            ("prediction", Some(json!(bug.prediction.word()))),
            ("predicted_test", predicted),
            ("outcome", Some(json!(trial.outcome))),
            ("tests", Some(json!(trial.tests))),
            ("timed_out", trial.timed_out.then_some(json!(true))),
            ("reason", trial.obstacle.map(|it| json!(it.to_string()))),
            ("impossible", bug.impossible.as_ref().map(|it| json!(it))),
        ];
        extended(edit(listing, bug), keys)
    });
    let witnesses = listing.plan.witnesses.iter().enumerate().map(|(at, claim)| {
        let (outcome, obstacle) = listing.results.and_then(|it| it.witnesses.get(at).copied()).unwrap_or_default();
        let test = &listing.tests[claim.test];
        let entry = json!({"path": test.place.path, "line": test.place.line, "name": test.name, "outcome": outcome});
        extended(entry, [("bug", claim.bug.as_ref().map(|it| edit(listing, it))), ("reason", obstacle.map(|it| json!(it.to_string())))])
    });
    escape::json(&json!({
        "schema_version": 1,
        "summary": summary(listing),
        "bugs": Vec::from_iter(bugs),
        "witnesses": Vec::from_iter(witnesses),
        "set_aside": listing.results.map_or(&[][..], |it| &it.set_aside),
        "warnings": warnings_json(listing.warnings),
    }))
}
