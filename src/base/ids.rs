//! The identifiers that reports, configuration and `explain` share. None is ever renamed.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumIter, EnumString, IntoStaticStr};

macro_rules! identifiers {
    ($(#[$doc:meta])* $name:ident { $($variant:ident),+ $(,)? }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[derive(Serialize, Deserialize, Display, EnumIter, EnumString, IntoStaticStr)]
        #[serde(rename_all = "kebab-case")]
        #[strum(serialize_all = "kebab-case")]
        pub enum $name { $($variant),+ }
    };
}

identifiers! {
    Flag { NoNegativeCase, AssertMirrorsImpl, NoRealAssert, SelfGrading }
}

identifiers! {
    /// Why a flag holds.
    Reason {
        HappyPath,
        SelfComparison,
        Recomputed,
        RetypedFormula,
        StubEcho,
        NoCheck,
        ExistenceOnly,
        CannotFail,
        ShapeOnly,
        PassedThrough,
        AlreadyTrue,
        NoImplementation,
        Stamp,
        CopiedLiteral,
        FixedAnswer,
        SourceText,
        Snapshot,
    }
}

identifiers! {
    /// Why a check is not held against a test.
    Ground {
        ExpectedValue,
        ExpectedFailure,
        Bound,
        Predicate,
        Spy,
        Presence,
        ChosenType,
        Acceptance,
        TypeLevel,
        OtherAssertion,
        // From here on, the check is not shown to be independent, only not shown to be weak.
        Unfollowed,
        OutsideCall,
        UnknownType,
        UnknownFunction,
        Untraced,
        IgnoredReason,
    }
}

impl Ground {
    pub fn is_doubt(self) -> bool {
        self >= Ground::Unfollowed
    }
}

identifiers! {
    Advisory { DeadCheck, ConditionalCheck, AbsenceOnly, AmbientState, CoincidentData, WeakCheck, UncheckedClaim, DuplicateTest }
}

identifiers! {
    /// Whether a reviewer should send a mirror back. The worst comes first.
    MirrorKind { Hollow, Smoke, Pin }
}

identifiers! {
    /// What a change does to the tests.
    Change {
        CheckRemoved,
        CheckLoosened,
        ExpectationChanged,
        TestRemoved,
        TestDisabled,
        WaiverAdded,
        GateChanged,
        UntestedFunction,
        UncheckedFunction,
        FittedCode,
        TestUnread,
    }
}

identifiers! {
    CaseKind { ErrorExit, Boundary, Field, Pair }
}

identifiers! {
    /// A kind of planted bug.
    BugKind { Emptied, WrongPart, LostEffect, LostGuard, Boundary, Swapped }
}

identifiers! {
    /// What running a planted bug has shown.
    Proof { BugSurvived, BugUnreached, WitnessHeld, WitnessRefuted }
}

identifiers! {
    Disposition { Impossible, Covered, Unknown, NeedsDecision }
}

identifiers! {
    /// JavaScript counts as `typescript`.
    LanguageId { Python, Typescript, Rust, Go, Java }
}

identifiers! {
    Status { Scored, Skipped, Allowed, Unparsed }
}

impl Reason {
    pub fn flag(self) -> Flag {
        use Reason::*;
        match self {
            HappyPath => Flag::NoNegativeCase,
            SelfComparison | Recomputed | RetypedFormula | StubEcho => Flag::AssertMirrorsImpl,
            NoCheck | ExistenceOnly | CannotFail | NoImplementation => Flag::NoRealAssert,
            ShapeOnly | PassedThrough | AlreadyTrue => Flag::NoRealAssert,
            Stamp | CopiedLiteral | FixedAnswer | SourceText | Snapshot => Flag::SelfGrading,
        }
    }
}
