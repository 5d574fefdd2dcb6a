//! What an audit found. Plain data: the gate and every report read only this.

use serde::{Deserialize, Serialize};

use crate::base::ids::{Advisory, Ground, LanguageId, MirrorKind, Reason, Status};
use crate::base::place::{Place, Warning};
use crate::model::path::Step;
use crate::project::unread::Unread;
use crate::rules::observed::Unobserved;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Audit {
    /// Every test found, in path and line order.
    pub tests: Vec<Verdict>,
    /// Whatever was not audited, and comments that could not be used, in path and line order.
    pub warnings: Vec<Warning>,
    pub unread: Unread,
}

/// A run holds one for every test, so what few of them have is boxed.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Verdict {
    /// Classes, suites and modules come first, joined by `::`.
    pub name: String,
    pub language: LanguageId,
    /// The line that declares the test.
    pub place: Place,
    pub end_line: usize,
    pub status: Status,
    /// Why it does not run, and where. A scored test has this if it runs only on request.
    pub opt_out: Option<Box<Absence>>,
    /// Only a scored test is a mirror.
    pub mirror: bool,
    /// Every mirror has one, and no other test.
    pub kind: Option<MirrorKind>,
    /// For a hollow mirror, a wrong behaviour under which it still passes, as one sentence.
    pub witness: Option<String>,
    /// For a hollow mirror, what to do about it.
    pub repair: Option<String>,
    /// For a hollow mirror, the function of its own file that it tests.
    pub copy: Option<Box<Copied>>,
    /// The part that its witness or its `unchecked-claim` note names.
    pub unobserved: Option<Unobserved>,
    /// What its witness says of a function as a whole.
    pub fault: Option<Fault>,
    /// At most one finding a flag, in the order of `Flag`. A waived test keeps its findings.
    pub flags: Vec<RaisedFlag>,
    pub advisories: Vec<Note>,
    pub waiver: Option<Box<Waiver>>,
    /// Something that could not be followed was counted as an independent check.
    pub unfollowed: bool,
    /// What each check was found to be, in the order of the trace, without repeats.
    pub rulings: Vec<Ruling>,
    /// A digest of the body without its name, comments and layout; a moved or renamed test keeps it.
    pub body_digest: String,
    /// The contracts that its `mirror-audit: covers` comments name, each with its comment.
    pub covers: Vec<(String, Place)>,
    /// It runs on generated inputs.
    pub generated: bool,
}

/// One check: why it is weak, or why it is not held against its test.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Ruling {
    pub line: usize,
    pub cause: Result<Ground, Reason>,
    pub is_negative: bool,
    /// What could not be followed, and where, for a check that looked weak.
    pub lost: Option<(Step, Option<Box<Place>>)>,
}

/// A witness as a bug to plant. With no name, it is about the function that the test's title means.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Fault {
    AlwaysFails(Option<String>),
    /// Code that makes or uses this class is wrong.
    InUserOf(String),
    NoAnswer(Option<String>),
    WrongAnswer {
        function: Option<String>,
        field: Option<String>,
        /// The test shows that it is true or false.
        is_verdict: bool,
    },
}

/// A function that a test file defines and tests in place of the project's.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Copied {
    pub name: String,
    /// Its definition, which the tests of one copy share.
    pub place: Place,
    /// The project's function of that name.
    pub original: Option<Place>,
}

/// One flag on one test.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RaisedFlag {
    pub reason: Reason,
    /// The offending line, always inside the test or on its stamp.
    pub place: Place,
    /// One plain clause, which may name a function but quotes no source.
    pub message: String,
    /// The check itself, when it stands in a helper.
    pub helper: Option<Box<Place>>,
    /// The implementation line that the test mirrors.
    pub implementation: Option<Box<Place>>,
}

/// One advisory on one test.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Note {
    pub id: Advisory,
    pub place: Place,
    pub message: String,
    /// The implementation line or earlier test that the note is about.
    pub related: Option<Place>,
}

/// A `mirror-audit: allow <reason>` comment. It makes a mirror `allowed` and drops advisories.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Waiver {
    pub reason: String,
    pub place: Place,
    /// The test is no mirror and has no advisory, so the comment waives nothing.
    pub stale: bool,
    /// The kind of the mirror that it waives.
    pub kind: Option<MirrorKind>,
}

/// Why a test does not run, or only on request.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Absence {
    pub cause: String,
    pub place: Place,
    /// A regular expression for a command that runs it all the same.
    pub request: Option<String>,
}
