//! The reports of `card check`.

pub mod catalog;

use std::collections::HashMap;

use anyhow::Result;
use serde_json::{Map, Value, json};
use strum::IntoEnumIterator;

use crate::base::escape;
use crate::base::place::Warning;
use crate::report::Report;
use crate::report::catalog::Topic;
use crate::report::document::{Document, Row, Rule, from_root, warnings_json};
use crate::report::finding::{Finding, Label, Severity, fingerprint};
use crate::report::words::{counted, tally};
use crate::rules::cards::check::Checked;
use crate::rules::cards::problem::{Problem, ProblemId};
use crate::rules::cards::sweeps::{Case, Sweep};

pub struct Cards<'c> {
    pub cards: &'c [Checked],
    pub warnings: &'c [Warning],
    pub repository_prefix: String,
}

impl Cards<'_> {
    pub fn passed(&self) -> bool {
        self.problems().next().is_none()
    }

    fn problems(&self) -> impl Iterator<Item = &Problem> {
        self.cards.iter().flat_map(|card| &card.problems)
    }

    fn summary(&self) -> Value {
        json!({
            "cards": self.cards.len(),
            "cases": self.cards.iter().flat_map(cases).count(),
            "problems": self.problems().count(),
            "passed": self.passed(),
        })
    }

    fn findings(&self, card: &Checked) -> Vec<Finding> {
        let path = from_root(&self.repository_prefix, &card.path);
        let mut seen = HashMap::new();
        let finding = |problem: &Problem| {
            let label = Label::new(&problem.place, &problem.message);
            // Aligning a table must not make its findings new.
            let row: String = problem.place.text.split_whitespace().collect();
            let count = seen.entry((problem.id, row.clone())).or_insert(0_usize);
            *count += 1;
            Finding {
                group: "Cards",
                fingerprint: fingerprint(&[problem.id.into(), &path, &row, &count.to_string()]),
                ..Finding::about(Topic::Card(problem.id), &card.path, label)
            }
        };
        card.problems.iter().map(finding).collect()
    }

    fn rows(&self) -> Vec<Row> {
        let all = || self.cards.iter().flat_map(cases).map(|(_, case)| case);
        let with = |id| all().filter(|case| case.disposition.id() == id).count();
        let (covered, impossible) = (with("covered"), with("impossible"));
        let open = all().count() - covered - impossible;
        let locked = self.cards.iter().filter(|card| card.is_locked).count();
        let mut cards = format!("{locked} of {} locked", self.cards.len());
        if locked < self.cards.len() {
            cards += "; tests are required only once a card is locked";
        }
        let problems =
            ProblemId::iter().map(|id| (id, self.problems().filter(|it| it.id == id).count()));
        vec![
            ("Cards", cards),
            (
                "Cases",
                format!("{covered} covered, {impossible} impossible, {open} open"),
            ),
            ("Problems", tally(problems)),
        ]
    }
}

impl Report for Cards<'_> {
    fn document(&self) -> Document {
        let cards = counted(self.cards.len(), "card");
        // The writers show an example as Python, which these are not.
        let rule = |id| Rule {
            example: Vec::new(),
            ..Rule::of(Topic::Card(id), "Card", Severity::Error)
        };
        Document {
            command: "mirror-audit card check",
            passed: Some(self.passed()),
            verdict: match self.problems().count() {
                0 => format!("no problem in {cards}."),
                count => format!("{} in {cards}.", counted(count, "problem")),
            },
            rows: self.rows(),
            findings: self.cards.iter().flat_map(|it| self.findings(it)).collect(),
            warnings: self.warnings.to_vec(),
            rules: ProblemId::iter().map(rule).collect(),
            counts: self.summary(),
            repository_prefix: self.repository_prefix.clone(),
            ..Document::default()
        }
    }

    fn json(&self, _verbose: bool) -> Result<String> {
        escape::json(&json!({
            "schema_version": 1,
            "summary": self.summary(),
            "cards": Vec::from_iter(self.cards.iter().map(card_json)),
            "warnings": warnings_json(self.warnings),
        }))
    }
}

fn cases(card: &Checked) -> impl Iterator<Item = (Sweep, &Case)> {
    (card.sweeps.iter()).flat_map(|swept| swept.cases.iter().map(|case| (swept.sweep, case)))
}

fn card_json(card: &Checked) -> Value {
    let case = |(sweep, case): (Sweep, &Case)| {
        let mut fields = json!({
            "sweep": <&str>::from(sweep),
            "line": case.line,
            "case": case.text,
            "disposition": case.disposition.id(),
        });
        if let Some(values) = &case.values {
            let values = values
                .iter()
                .map(|(name, value)| (name.clone(), json!(value)));
            fields["values"] = Map::from_iter(values).into();
        }
        fields
    };
    let problem = |Problem { id, place, message }: &Problem| json!({"id": id.to_string(), "path": place.path, "line": place.line, "message": message});
    json!({
        "path": card.path,
        "locked": card.is_locked,
        "cases": Vec::from_iter(cases(card).map(case)),
        "problems": Vec::from_iter(card.problems.iter().map(problem)),
    })
}
