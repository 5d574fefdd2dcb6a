//! The closed sets that queries choose from. Each is spelt in kebab case there.

use serde::{Deserialize, Serialize};
use strum::{EnumCount, EnumString};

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
    /// Any name or text, as the advisories read it.
    Advisory,
    /// The last name of a call, member or named argument, as the change findings read it.
    Change,
}

/// What a name does: `(#set! role "...")`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Default, EnumString)]
#[strum(serialize_all = "kebab-case")]
pub enum Role {
    /// Stands for the name in `alias`; with an empty one, a package's members are plain names. An
    /// alias that ends with a separator replaces only the first part of the name.
    Alias,

    /// Declares a test; a skipped one if it is `negated`. An `alias` names the context that its
    /// function is given.
    Test,
    /// Runs its function at once: as a test if its title is written out, and else as a row. A `soft`
    /// one opens a block instead.
    Subtest,
    /// Starts tests that are declared elsewhere, so its caller is none.
    Launch,
    /// The object through which a test checks. Calling it, or declaring a value as it, gives it;
    /// a check that takes it first is about the other arguments.
    Handle,
    /// Groups tests.
    Suite,
    /// Declares a test that is not scored, or keeps the current one from being scored.
    Skip,
    /// Declares a benchmark, which is listed and not scored.
    Benchmark,
    /// Runs before each test.
    Setup,
    /// Runs after each test.
    Teardown,
    /// Runs when an object is dropped or its block is left.
    Finaliser,
    /// Provides a parameter of that name.
    Fixture,
    /// Gives a fixture its value.
    Provide,
    /// Runs the test for each row of a table.
    Table,
    /// One row of a table, or a parameter that rows fill.
    Row,
    /// Runs a test or function on generated inputs.
    Generated,
    /// Is called, and gives a declarer with the same meaning and perhaps more fixtures.
    Extend,
    /// A macro whose functions are tests on generated inputs.
    Properties,
    /// A macro that only wraps definitions, or a function whose own functions are all tests.
    Definitions,

    /// Asserts `relation` of its arguments. A pattern that names no role has this one.
    #[default]
    Check,
    /// Asserts `relation` of its receiver and arguments.
    ReceiverCheck,
    /// Starts an expectation about its first argument or receiver.
    Subject,
    /// Stands for `relation` with its arguments, until a check that `matches` gives it a subject.
    Matcher,
    /// Asserts of its receiver the chain of matchers that its first argument spells.
    Chain,
    /// Starts an expectation about what a function gives, now or later. With a `relation` other
    /// than `matches`, asserts that of it.
    Poll,
    /// Says how many checks must run.
    Plan,
    /// Turns an expectation round.
    Negation,
    /// Makes an expectation one about a rejected promise.
    Rejection,
    /// A matcher that asserts as soon as it is read.
    PropertyCheck,
    /// Runs each function that it is given in its place, on the handle in `alias` if there is one.
    Group,
    /// Runs a function, and gives the failure that it ends in.
    Attempt,
    /// Expects the rest of the test to end in a failure.
    Announces,
    /// Answers `relation` without asserting it.
    Predicate,
    /// Stands in an expected value for anything of which `relation` holds.
    Pattern,
    /// Fails the test when it is reached.
    Fail,
    /// Marks the test as failed. It usually stands under a condition that the test denies.
    Report,
    /// Turns warnings into failures when its first argument starts with `alias`.
    Escalates,
    /// Makes its receiver fail when it is given an error.
    Signals,
    /// Must be called for the test to end.
    Done,
    /// A recording that the tooling rewrites from a run.
    Recording,
    /// Test-side code that cannot be read.
    Unfollowed,

    /// Makes a test double.
    Mock,
    /// Replaces a member, named by a dotted string or by its owner and name.
    Patch,
    /// Like `patch`, but one that is kept for later waits until a `setup` word starts it.
    Patcher,
    /// Like `patch`, but the original runs until it is stubbed.
    Spy,
    /// Replaces a whole module.
    ModuleMock,
    /// Takes the mock of a module away.
    Unmock,
    /// Imports a module past its mock.
    Actual,
    /// Sets what a double returns.
    Returns,
    /// Makes a double fail.
    Raises,
    /// Gives a double a function to run, or an error to raise.
    Runs,
    /// Names a method of a double, after the prefix in `alias`.
    Expect,
    /// Makes a call of a double necessary; if `negated`, takes the last such demand back.
    Demand,
    /// Makes a double of a class; by `relation`, of an object (`identical`) or its static methods (`type`).
    Stand,
    /// Names the call of a double that is to be stubbed; leniently if it is `negated`.
    Stubbing,
    /// Says what that call does: by `relation` it gives a value (`equal`), `fails`, or runs code.
    Answer,
    /// Makes the next call of a double a check that the project made it.
    Verify,
    /// Puts the original back; as a function, every original.
    Restore,
    /// Like `restore`, but takes away only the stubs.
    Reset,

    /// Code under test, whatever its name suggests.
    Run,
    /// Starts a program and fails if it does, which is a check when it is a test's last call.
    Program,
    /// Has no effect on its arguments and gives nothing to check.
    Inert,
    /// Computes a value from its operands and nothing else.
    Pure,
    /// Pure, and the result is no boolean.
    Object,
    /// Pure, and makes an empty collection when given nothing.
    Collection,
    /// Pure, and makes a list of its operands.
    Items,
    /// Pure, and fills a template.
    Format,
    Absolute,
    Length,
    TypeOf,
    /// Pure, and asks the same of every item.
    Every,
    /// A function that a derived implementation gives: every field is empty, false or zero.
    Zero,
    /// Calls the function that it is given with callbacks that settle it.
    Promise,
    /// Gives its first operand.
    Transparent,
    /// Gives its receiver's items in a collection of any type.
    Collect,
    /// Lends out what its receiver holds, to be changed.
    Lends,
    /// Gives a copy of its first operand, or the same as text.
    Convert,
    /// Converts its operand to a type that may be the project's.
    Into,
    /// Gives what is inside a success.
    Unwrap,
    /// Wraps a value as a success or failure, by `relation`.
    Variant,
    /// Looks for content, so that finding something is an answer. With a `relation`, it looks in
    /// what the project has rendered.
    Search,
    /// An outside parser, which fails on a malformed input. With a `relation`, the type that
    /// it makes may be the project's.
    Parser,
    /// Calls a function for each item of its receiver.
    Each,
    /// Calls the function that it is given, and gives its result. With a `relation`, it waits
    /// for that function to succeed.
    Invoke,
    /// Calls the function that it is given when its receiver has failed.
    Catch,
    /// Changes its receiver.
    Mutator,
    /// Changes its receiver, steered by the function that it is given.
    Reorders,
    /// Changes its receiver by adding the entries of a record.
    Merge,
    /// Writes its last operand to a file.
    Write,
    /// Reads or writes files.
    File,
    /// Makes a temporary file or folder.
    Scratch,
    /// Names a temporary folder that earlier code may have used.
    SharedScratch,
    /// Acts on what a search found, and fails if that is nothing.
    Acts,
    /// Runs code whose failure stays in the value that it gives.
    Detaches,
    /// Waits for a detached task without passing its failure on.
    Joins,
    /// Gives an iterator that does nothing until it is read.
    Iterates,
    /// Keeps such an iterator lazy.
    Adapts,
    /// Reads the process environment.
    Environment,
    /// Reads the time, which passes while project code runs.
    Clock,
    /// The method that builds an object, or a decorator that gives a method its class.
    Constructor,
    /// A method or decorator that runs code when an object is built or a field is set.
    Initialiser,
    /// Makes a class a plain record of its fields, or declares a field and its `default`.
    Data,
    /// The method that says whether two objects are equal.
    Compares,
    /// Makes a method run when it is read.
    Getter,

    /// The last name of a call that is `local-zone` or `local-locale` under some full name.
    MaybeLocal,
    /// Reads the machine's time zone, unless it is given the argument whose place is in `alias`.
    LocalZone,
    /// Reads the machine's locale, unless it is given the argument whose place is in `alias`.
    LocalLocale,
    /// Reads the locale unless it is given one, and the zone unless the option in `alias` is set.
    LocalFormat,
    /// Gives a moment that is the same in every zone.
    Instant,
    /// Makes a date in the machine's zone when it is given its parts.
    LocalDate,
    PinsZone,
    PinsLocale,
    /// An assertion that fails later, through its promise. A runner in `alias` waits for it.
    Pending,
    /// Like `pending`, under the runner in `alias` alone.
    PendingUnder,
    /// Runs its callback after the current function has returned.
    Later,
    /// A check that the compiler makes.
    Static,
    /// Catches the failure of the code that it is given.
    Swallows,
    /// A block that ends at the failure which it expects.
    Aborts,
    /// A member of a spy that records its calls; if `negated`, that there were none. As a `change`,
    /// a check of a spy that counts one call (`once`), or takes any arguments (relation `called`).
    CallRecord,

    /// A tolerance. On a call, `alias` holds the place of that argument and then its default.
    /// If `negated`, it is a share of the expected value.
    Margin,
    /// Like `margin`, in decimal places.
    Digits,
    /// Makes a check ask for only a part of what it names.
    Partial,
    /// Makes different values alike; with the relation `empty`, only if it is given the empty text.
    Blurs,
    /// A type that every failure has.
    AnyFailure,
    /// Keeps the tests without it in its file from running.
    Focus,
    /// Skips when its first argument is true; if `negated`, when that is false.
    SkipIf,
    /// Tells the operating system, the processor or the version of the runtime.
    Platform,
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
    /// `(#set! subject-second)`: the expected failure comes before the code that should fail.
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

    pub fn check(relation: Relation) -> Self {
        Word {
            relation: Some(relation),
            ..Word::default()
        }
    }
}
