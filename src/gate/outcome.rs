//! An audit together with the gate's decision: everything that a report shows.

use crate::base::ids::Advisory;
use crate::rules::verdict::{Audit, Verdict};

pub struct Outcome {
    pub audit: Audit,
    /// What was taken as implementation, as paths for display.
    pub implementation: Vec<String>,
    /// No `--impl` or config named it, so it is the rest of the project.
    pub implementation_inferred: bool,
    pub min_flags: usize,
    pub rule: Rule,
    /// Advisories that fail the gate.
    pub denied: Vec<Advisory>,
    /// Indexes into `audit.tests`, ascending, of the mirrors that this run answers for:
    /// all of them under the ratio rule, the new ones otherwise.
    pub blamed: Vec<usize>,
    /// Indexes into `audit.tests`, ascending, of the tests whose advisories this run answers for.
    pub advised: Vec<usize>,
    /// Tests that left the count since the reference.
    pub departures: Vec<Departure>,
    /// Baseline entries that match no mirror any more.
    pub obsolete_entries: usize,
    pub passed: bool,
    /// The current folder relative to the repository's root, with a closing `/`, or empty.
    /// Code scanning, annotations and Code Quality want paths from the root.
    pub repository_prefix: String,
}

pub enum Rule {
    Ratio {
        max_percent: f64,
    },
    /// Only changed files were audited, so their ratio says nothing about the repository.
    Since {
        reference: String,
    },
    Baseline {
        file: String,
    },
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
