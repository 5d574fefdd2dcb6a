//! What a name does: `(#set! role "...")`, spelt in kebab case. Each purpose has an enum of its own.

use std::str::FromStr;

use strum::{EnumString, ParseError};

/// Declares `Role` over those enums, so that `word.role == CheckRole::Plan` can be asked, also of an `Option`.
macro_rules! roles {
    ($($purpose:ident($roles:ident)),*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Role {
            /// Stands for the name in `alias`; with an empty one, a package's members are plain names. An
            /// alias that ends with a separator replaces only the first part of the name.
            Alias,
            $($purpose($roles)),*
        }

        impl FromStr for Role {
            type Err = ParseError;

            fn from_str(name: &str) -> Result<Self, ParseError> {
                let alias = (name == "alias").then_some(Role::Alias).ok_or(ParseError::VariantNotFound);
                alias$(.or(name.parse().map(Role::$purpose)))*
            }
        }

        $(impl From<$roles> for Role {
            fn from(role: $roles) -> Self {
                Role::$purpose(role)
            }
        }

        impl PartialEq<$roles> for Role {
            fn eq(&self, role: &$roles) -> bool {
                *self == Role::$purpose(*role)
            }
        }

        impl PartialEq<$roles> for Option<Role> {
            fn eq(&self, role: &$roles) -> bool {
                *self == Some(Role::$purpose(*role))
            }
        })*
    };
}

roles! {
    Runner(RunnerRole), Check(CheckRole), Double(DoubleRole), Library(LibraryRole),
    Class(ClassRole), Timing(TimingRole), Advisory(AdvisoryRole), Change(ChangeRole)
}

impl Default for Role {
    fn default() -> Self {
        Role::Check(CheckRole::Check)
    }
}

/// `tests.scm`: what declares, skips, repeats or sets up a test.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, EnumString)]
#[strum(serialize_all = "kebab-case")]
pub enum RunnerRole {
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
}

/// `checks.scm` and `matchers.scm`: what asserts. A matcher seldom needs more than `Check`, which is
/// the role of a pattern that names none, and a `Relation`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, EnumString)]
#[strum(serialize_all = "kebab-case")]
pub enum CheckRole {
    /// Asserts `relation` of its arguments.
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
}

/// `doubles.scm`: what makes, stubs, verifies or removes a test double.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, EnumString)]
#[strum(serialize_all = "kebab-case")]
pub enum DoubleRole {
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
}

/// `library.scm`: what a function from outside does with its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, EnumString)]
#[strum(serialize_all = "kebab-case")]
pub enum LibraryRole {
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
    /// Reads the process environment.
    Environment,
    /// Reads the time, which passes while project code runs.
    Clock,
}

/// `library.scm`: the methods and decorators that a language gives a meaning in a class.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, EnumString)]
#[strum(serialize_all = "kebab-case")]
pub enum ClassRole {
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
    /// A function that a derived implementation gives: every field is empty, false or zero.
    Zero,
}

/// Whether code runs, when, and where its failure goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, EnumString)]
#[strum(serialize_all = "kebab-case")]
pub enum TimingRole {
    /// Runs code whose failure stays in the value that it gives.
    Detaches,
    /// Waits for a detached task without passing its failure on.
    Joins,
    /// Gives an iterator that does nothing until it is read.
    Iterates,
    /// Keeps such an iterator lazy.
    Adapts,
    /// An assertion that fails later, through its promise. A runner in `alias` waits for it.
    Pending,
    /// Like `pending`, under the runner in `alias` alone.
    PendingUnder,
    /// Runs its callback after the current function has returned.
    Later,
    /// Catches the failure of the code that it is given.
    Swallows,
    /// A block that ends at the failure which it expects.
    Aborts,
}

/// `advisories.scm`: what only the advisories ask about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, EnumString)]
#[strum(serialize_all = "kebab-case")]
pub enum AdvisoryRole {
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
    /// A check that the compiler makes.
    Static,
    /// A member of a spy that records its calls; if `negated`, that there were none. As a `change`,
    /// a check of a spy that counts one call (`once`), or takes any arguments (relation `called`).
    CallRecord,
}

/// The `@change` patterns: what makes a check looser, or keeps a test from running.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, EnumString)]
#[strum(serialize_all = "kebab-case")]
pub enum ChangeRole {
    /// A tolerance. On a call, `alias` holds the place of that argument and then its default.
    /// If `negated`, it is a share of the expected value.
    Margin,
    /// Like `margin`, in decimal places.
    Digits,
    /// Makes a check ask for only a part of what it names.
    Partial,
    /// Makes different values alike; with the relation `empty`, only if it is given the empty text.
    Blurs,
    /// A type that every failure has; if `negated`, a check that no other failure passes.
    AnyFailure,
    /// Keeps the tests without it in its file from running.
    Focus,
    /// Skips when its first argument is true; if `negated`, when that is false.
    SkipIf,
    /// Tells the operating system, the processor or the version of the runtime.
    Platform,
}
