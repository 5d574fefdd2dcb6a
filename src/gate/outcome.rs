//! An audit together with the gate's decision: everything that a report shows.

use crate::base::ids::{Advisory, Change, LanguageId, MirrorKind};
pub use crate::rules::changes::ChangeFinding;
use crate::rules::verdict::{Audit, Verdict};

#[derive(Default)]
pub struct Outcome {
    pub audit: Audit,
    /// What was taken as implementation, as paths for display.
    pub implementation: Vec<String>,
    /// No `--impl` or config named it, so it is the rest of the project.
    pub implementation_inferred: bool,
    pub min_flags: usize,
    pub rule: Rule,
    /// The kinds of mirror that count toward the gate.
    pub fail_on: Vec<MirrorKind>,
    /// Advisories that fail the gate.
    pub denied: Vec<Advisory>,
    /// Change findings that fail the gate, with those that the earlier configuration denied.
    pub denied_changes: Vec<Change>,
    /// Indexes into `audit.tests`, ascending, of the mirrors that this run answers for:
    /// all of them under the ratio rule, the new ones otherwise.
    pub blamed: Vec<usize>,
    /// Those of `blamed` whose kind is in `fail_on`.
    pub counted: Vec<usize>,
    /// Indexes into `audit.tests`, ascending, of the tests whose advisories this run answers for.
    pub advised: Vec<usize>,
    /// Tests that left the count since the reference.
    pub departures: Vec<Departure>,
    /// Baseline entries that match no mirror any more.
    pub obsolete_entries: usize,
    /// Mirrors, by language, that pass only because the baseline is older than that language.
    pub accepted_languages: Vec<(LanguageId, usize)>,
    /// What the change does to the tests, in path and line order.
    pub changes: Vec<JudgedChange>,
    /// The `counted` mirrors alone would fail the gate.
    pub mirrors_fail: bool,
    /// The run is strict and has a warning, so it has not passed and exits 2.
    pub strict_failure: bool,
    pub passed: bool,
    /// The current folder relative to the repository's root, with a closing `/`, or empty.
    /// Code scanning, annotations and Code Quality want paths from the root.
    pub repository_prefix: String,
}

pub struct JudgedChange {
    pub finding: ChangeFinding,
    pub is_denied: bool,
    pub allowance: Option<Allowance>,
}

impl JudgedChange {
    pub fn fails_the_gate(&self) -> bool {
        self.is_denied && self.allowance.is_none()
    }
}

/// Why a change finding is accepted.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Allowance {
    pub reason: String,
    /// It comes from a commit's trailer, not from `--allow`.
    pub is_trailer: bool,
}

pub enum Rule {
    Ratio {
        max_percent: f64,
    },
    /// Only what the change concerns is listed, so its ratio says nothing about the repository.
    Since {
        reference: String,
        /// The change is not committed yet, so no trailer can be read.
        is_staged: bool,
        takes_trailers: bool,
    },
    Baseline {
        file: String,
    },
}

impl Default for Rule {
    fn default() -> Self {
        Rule::Ratio { max_percent: 0.0 }
    }
}

pub struct Departure {
    pub kind: DepartureKind,
    /// The test as it stands now, or as it stood if it was deleted.
    pub test: Verdict,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DepartureKind {
    Deleted,
    Skipped,
    Waived,
}
