//! The reports of `cases`.

mod findings;
mod json;

use anyhow::Result;
use strum::IntoEnumIterator;

use crate::base::ids::{CaseKind, Disposition};
use crate::base::place::Warning;
use crate::report::Report;
use crate::report::catalog::Topic;
use crate::report::document::{Document, Item, Row, Rule, Section};
use crate::report::finding::{Detail, Severity};
use crate::report::words::{counted, joined, tally};
use crate::rules::cases::covering::Strength;
use crate::rules::cases::model::{Case, Subject};

pub struct Listing<'l> {
    pub subjects: &'l [Subject],
    pub warnings: &'l [Warning],
    pub since: Option<&'l str>,
    pub strength: Strength,
    pub repository_prefix: String,
}

/// Why a case has its disposition.
fn reason(case: &Case) -> Option<String> {
    match case.disposition() {
        Disposition::Impossible => case.impossible.clone(),
        Disposition::Covered => case
            .covered_by
            .as_ref()
            .map(|it| format!("by `{}`, {}", it.name, it.place.position())),
        Disposition::Unknown => case.doubt.map(|doubt| doubt.phrase().to_owned()),
        Disposition::NeedsDecision => None,
    }
}

impl Listing<'_> {
    fn cases(&self) -> impl Iterator<Item = (&Subject, &Case)> {
        self.subjects
            .iter()
            .flat_map(|subject| subject.cases.iter().map(move |case| (subject, case)))
    }

    fn with(&self, disposition: Disposition) -> impl Iterator<Item = (&Subject, &Case)> {
        self.cases()
            .filter(move |(_, case)| case.disposition() == disposition)
    }

    pub fn count(&self, disposition: Disposition) -> usize {
        self.with(disposition).count()
    }

    /// One row for each kind that has cases, then one for the patches.
    fn rows(&self) -> Vec<Row> {
        use Disposition::*;
        let mut rows = Vec::new();
        let labels = ["Error exits", "Boundaries", "Fields", "Pairs"];
        for (kind, label) in CaseKind::iter().zip(labels) {
            let count = |of| self.with(of).filter(|(_, case)| case.kind == kind).count();
            let total: usize = Disposition::iter().map(count).sum();
            let covered = format!("{} of {total} covered", count(Covered));
            let others = tally([
                ("to decide", count(NeedsDecision)),
                ("unknown", count(Unknown)),
                ("impossible", count(Impossible)),
            ]);
            rows.extend((total > 0).then(|| (label, joined([covered, others], ", "))));
        }
        let patched = |of| self.with(of).filter(|(_, it)| it.patch.is_some()).count();
        let (surviving, caught) = (patched(NeedsDecision), patched(Covered));
        let patches = format!("{surviving} predicted to survive, {caught} to be caught");
        rows.extend((surviving + caught > 0).then_some(("Patches", patches)));
        rows
    }

    fn verdict(&self) -> String {
        let scope = match self.since {
            Some(reference) => format!("the code that changed since {reference}"),
            None => "the code that tests call".to_owned(),
        };
        let all = counted(self.cases().count(), "case");
        let unknown = self.count(Disposition::Unknown);
        match self.count(Disposition::NeedsDecision) {
            0 if self.cases().next().is_none() => format!("there is no case in {scope}."),
            0 if unknown * 2 > self.cases().count() => format!(
                "none of {all} in {scope} needs a decision, but that says little: {unknown} {} unknown.",
                if unknown == 1 { "is" } else { "are" }
            ),
            0 => format!("none of {all} in {scope} needs a decision."),
            1 => format!("1 of {all} in {scope} needs a decision."),
            open => format!("{open} of {all} in {scope} need a decision."),
        }
    }

    /// The cases with a disposition, a function's pairs with the same reason as one.
    fn section(&self, title: &'static str, disposition: Disposition) -> Section {
        let cases: Vec<_> = self.with(disposition).collect();
        let is_alike = |one: &(&Subject, &Case), next: &(&Subject, &Case)| {
            one.1.kind == CaseKind::Pair
                && one.1.place == next.1.place
                && (disposition == Disposition::Covered || reason(one.1) == reason(next.1))
        };
        let entry = |alike: &[(&Subject, &Case)]| {
            let (subject, case) = alike[0];
            let (why, pairs) = (
                reason(case).unwrap_or_default(),
                counted(alike.len(), "pair"),
            );
            let remark = match (alike.len(), disposition) {
                (1, _) => format!("{}: {why}", case.kind),
                (_, Disposition::Covered) => pairs,
                _ => format!("{pairs}: {why}"),
            };
            Item::new(&case.place, &subject.title, remark)
        };
        Section::new(title, Detail::Minor, cases.chunk_by(is_alike).map(entry))
    }
}

impl Report for Listing<'_> {
    fn json(&self, _verbose: bool) -> Result<String> {
        json::render(self)
    }

    fn document(&self) -> Document {
        let rule = |kind| Rule::of(Topic::Case(kind), "Code", Severity::Error);
        Document {
            command: "mirror-audit cases",
            passed: Some(self.count(Disposition::NeedsDecision) == 0),
            verdict: self.verdict(),
            rows: self.rows(),
            findings: findings::all(self),
            sections: vec![
                self.section("Unknown", Disposition::Unknown),
                self.section("Impossible", Disposition::Impossible),
                self.section("Covered", Disposition::Covered),
            ],
            warnings: self.warnings.to_vec(),
            rules: CaseKind::iter().map(rule).collect(),
            counts: json::summary(self),
            repository_prefix: self.repository_prefix.clone(),
            ..Document::default()
        }
    }
}
