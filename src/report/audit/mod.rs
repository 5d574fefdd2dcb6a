//! The audit's result as a document.

mod findings;
mod json;
mod summary;
mod unread;

use anyhow::Result;

use self::findings::flag_list;
use self::summary::{Counts, departure_phrase, is_short};
use super::catalog::Topic;
use super::document::{Document, Item, Rule, Section, Test};
use super::finding::{Detail, Severity};
use super::words::joined;
use super::{Report, changes};
use crate::base::ids::{Change, Status};
use crate::gate::outcome::Outcome;
use crate::rules::verdict::Verdict;

const CAVEAT: &str = "The mirror-ratio measures missing independent signal, not bug rate.";

impl Report for Outcome {
    fn json(&self, verbose: bool) -> Result<String> {
        json::render(self, verbose)
    }

    fn document(&self) -> Document {
        let counts = Counts::of(self);
        let tests = self.audit.tests.iter().enumerate();
        let tests = tests.map(|(index, test)| Test {
            place: test.place.clone(),
            end_line: test.end_line,
            name: test.name.clone(),
            left_out: (test.status != Status::Scored).then(|| match &test.waiver {
                Some(waiver) => format!("{}: {}", test.status, waiver.reason),
                None => test.status.to_string(),
            }),
            blamed: self.counted.binary_search(&index).is_ok(),
        });
        Document {
            command: "mirror-audit",
            passed: Some(self.passed),
            verdict: summary::verdict(self, &counts),
            closing: CAVEAT.to_owned(),
            rows: summary::rows(self, &counts),
            minor_rows: summary::minor_rows(self, &counts),
            ways_out: summary::ways_out(self, &counts),
            findings: findings::all(self),
            sections: (sections(self)
                .into_iter()
                .chain(unread::sections(&self.audit.unread))
                .chain([unread::lost_steps(&self.audit.tests)]))
            .collect(),
            warnings: self.audit.warnings.clone(),
            rules: Topic::all().filter_map(rule).collect(),
            tests: tests.collect(),
            counts: serde_json::json!(counts),
            repository_prefix: self.repository_prefix.clone(),
        }
    }
}

fn rule(topic: Topic) -> Option<Rule> {
    let severity = match topic {
        Topic::Reason(_) | Topic::StaleWaiver => Severity::Warning,
        Topic::Advisory(_) => Severity::Note,
        Topic::Change(change) => {
            let subject = match change {
                Change::GateChanged => "Setting",
                Change::UntestedFunction | Change::UncheckedFunction | Change::FittedCode => {
                    "Function"
                }
                _ => "Test",
            };
            return Some(Rule::of(topic, subject, changes::catalog::severity(change)));
        }
        // A mirror is filed under its leading reason, which says more than the flag.
        _ => return None,
    };
    Some(Rule::of(topic, "Test", severity))
}

fn sections(outcome: &Outcome) -> Vec<Section> {
    let item = |test: &Verdict, remark: &str| Item::new(&test.place, &test.name, remark);
    let flagged = |test| item(test, &flag_list(test));
    let tests = || outcome.audit.tests.iter();
    let is_old = |index| outcome.blamed.binary_search(&index).is_err();
    let old = (tests().enumerate()).filter(|(index, test)| test.mirror && is_old(*index));
    let old = old.map(|(_, test)| {
        let kind = joined(test.kind, "");
        item(test, &format!("{kind}: {}", flag_list(test)))
    });
    let short = tests().filter(|test| is_short(test)).map(flagged);
    let waived = tests().filter_map(|test| Some(item(test, &test.waiver.as_ref()?.reason)));
    let skipped = tests().filter(|test| test.status == Status::Skipped);
    let skipped = skipped.filter_map(|test| Some(item(test, &test.opt_out.as_ref()?.cause)));
    let departures = outcome.departures.iter();
    let departures = departures.map(|left| item(&left.test, departure_phrase(left.kind)));
    vec![
        Section::new("Mirrors that are not new", Detail::Verbose, old),
        Section::new("Flagged, but no mirror", Detail::Verbose, short),
        Section::new("Tests that do not run", Detail::Verbose, skipped),
        Section::new("Waivers", Detail::Minor, waived),
        Section::new("Tests that left the count", Detail::Main, departures),
    ]
}
