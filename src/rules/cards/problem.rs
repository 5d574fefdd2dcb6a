//! What can be wrong with a card that could be read.

use strum::{Display, EnumIter, IntoStaticStr};

use crate::base::place::Place;

/// Reports and `explain` share these, so none is ever renamed.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Display, EnumIter, IntoStaticStr,
)]
#[strum(serialize_all = "kebab-case")]
pub enum ProblemId {
    Blank,
    BadDisposition,
    NeedsDecision,
    MissingCase,
    ObsoleteCase,
    UnknownContract,
    MissingFamily,
    UnsweptLibrary,
    MissingSource,
    ChangedSinceLock,
    StaleSweep,
    UntestedContract,
    SharedPathTest,
    OrderNotShuffled,
}

#[derive(Clone, Debug)]
pub struct Problem {
    pub id: ProblemId,
    /// In the card, or on a test's `covers` comment.
    pub place: Place,
    pub message: String,
}

impl ProblemId {
    /// Locking again is how a change to a card or to its libraries is accepted.
    pub fn is_ended_by_lock(self) -> bool {
        matches!(self, Self::ChangedSinceLock | Self::StaleSweep)
    }

    /// A card comes before its tests, so they need not exist yet.
    pub fn holds_back_lock(self) -> bool {
        let is_about_tests = matches!(
            self,
            Self::UntestedContract | Self::SharedPathTest | Self::OrderNotShuffled
        );
        !is_about_tests && !self.is_ended_by_lock()
    }
}
