//! What a pattern says of a name: its position, relation and options, all spelt in kebab case.

use serde::{Deserialize, Serialize};
use strum::{EnumCount, EnumString};

use super::Role;

/// Where a name is used: the capture of a pattern.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, EnumCount)]
#[strum(serialize_all = "kebab-case")]
pub enum Position {
    /// The full name of something outside the project, after imports and aliases are followed.
    Function,
    /// A method called on any value.
    Method,
    /// A member read from any value.
    Property,
    /// A member of an expectation: `toBe` in `expect(x).toBe(1)`.
    Matcher,
    /// A member of a test declarer: `skip` in `it.skip`.
    Modifier,
    /// A member of a test double, or a named argument that makes one.
    Double,
    /// The last name of a decorator or attribute.
    Decorator,
    /// The name of a function or class that a runner looks for.
    Definition,
    /// The last name of a macro.
    Macro,
    /// The specifier of a package.
    Module,
    Comment,
    /// The full name of something outside the project, by what its library can reach.
    Library,
    /// A name that decides whether, and with what effect, the code that it is given runs.
    Timing,
    /// A search, by what it gives when it finds nothing.
    Absence,
    /// Gives the operand that is `less` or `greater`, the first if it is `within` the other two,
    /// or else its only one unless that is negative.
    Clamp,
    /// A method that a compiler writes for the interface in `alias`.
    Derived,
    /// A search for a part of some text or, with the role `margin`, an infinite bound.
    Pattern,
    /// The last name of a call, by what it does with the data that passes through it.
    Flow,
    /// The last name of a call, or its last two, as the planner of bugs reads it.
    Planting,
    /// Any name or text, as the advisories read it.
    Advisory,
    /// The last name of a call, member or named argument, as the change findings read it.
    Change,
}

/// What a check claims: `(#set! relation "...")`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, EnumString, Serialize, Deserialize)]
#[strum(serialize_all = "kebab-case")]
pub enum Relation {
    Equal,
    Identical,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
    /// The first operand holds or matches the second.
    Contains,
    /// The second operand holds the first.
    Within,
    Truthy,
    True,
    False,
    Exists,
    /// An optional value holds something.
    Present,
    Type,
    /// Has a member of this name and, if one is given, this value.
    HasMember,
    Empty,
    Length,
    /// Raises, throws, rejects, panics or warns.
    Fails,
    Ok,
    Err,
    /// Is this variant of an enum.
    Variant,
    Called,
    CallCount,
    Snapshot,
    /// An HTTP response has this status, body or header.
    Status,
    /// The matcher among the operands says what is claimed.
    Matches,
    /// Holds always.
    Pass,
    /// Can fail for a real reason that is not modelled.
    Other,
    /// Expects a refusal or an error outcome that is not modelled.
    Refusal,
    /// One of several alternatives holds.
    #[strum(disabled)]
    Either,
    /// Code that could not be followed may check anything.
    #[strum(disabled)]
    Unfollowed,
}

#[derive(Clone, Debug, Default)]
pub struct Word {
    pub role: Role,
    pub relation: Option<Relation>,
    pub alias: Option<Box<str>>,
    /// `(#set! negated)`: the relation must not hold.
    pub negated: bool,
    /// `(#set! subject-second)`: the subject follows something else, such as an expected failure or a type.
    pub subject_second: bool,
    /// `(#set! takes-pattern)`: a macro's input is a subject and a pattern; elsewhere, a text is a
    /// regular expression.
    pub takes_pattern: bool,
    /// `(#set! message-first)`: an argument too many is a message before the others.
    pub message_first: bool,
    /// `(#set! expected-first)`: the subject comes after what is expected of it.
    pub expected_first: bool,
    /// `(#set! gathers)`: from here on, a `soft` check fails the test only if a word `reports` it.
    pub gathers: bool,
    pub soft: bool,
    /// `(#set! once)`: a stub answers one call.
    pub once: bool,
    pub reports: bool,
    /// `(#set! calls-subject)`: a function in the place of the subject is called.
    pub calls_subject: bool,
    /// `(#set! deferred)`: the check is made later than it is written.
    pub deferred: bool,
    /// `(#set! guarded)`: a `report` that is one only under a condition, as `os.Exit(1)` is.
    pub guarded: bool,
    /// `(#set! needs-pointers)`: the check passes whenever an operand is no pointer.
    pub needs_pointers: bool,
}

impl Word {
    pub fn new(role: Role) -> Self {
        Word {
            role,
            ..Word::default()
        }
    }

    pub fn relation(&self) -> Relation {
        self.relation.unwrap_or(Relation::Other)
    }

    pub fn check(relation: Relation) -> Self {
        Word {
            relation: Some(relation),
            ..Word::default()
        }
    }
}
