//! What the names in `queries/*/cases.scm` mean.

use strum::EnumString;

use crate::base::ids::LanguageId;
use crate::lang;
use crate::lang::vocabulary::Position;

/// Spelt in kebab case in the queries. Constraints of a schema stand in the `@modifier` position.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString)]
#[strum(serialize_all = "kebab-case")]
pub enum Term {
    // Error exits, and how a test reads a failure.
    Bail,
    Ensure,
    Panic,
    Success,
    Failure,
    /// A type of error so broad that it tells no exit from another.
    AnyError,

    // Operations.
    Same,
    Length,
    Characters,
    Absolute,
    Least,
    Greatest,
    Floor,
    Ceiling,
    Range,
    Sized,
    Fill,
    Repeat,
    Trim,
    Lower,
    Upper,
    Split,
    Contains,
    StartsWith,
    EndsWith,
    Regex,
    Search,
    /// A search that answers true or false.
    IsFound,
    MatchStart,
    MatchWhole,
    Exists,
    IsNull,
    IsEmpty,
    IsA,
    IsList,
    IsWhole,
    IsFinite,
    IsNan,
    IsDigits,
    IsLetters,
    IsAlphanumeric,

    // What a call does with its data.
    /// Writes to a log, or is one.
    Log,
    /// Adds its arguments to the end of a text or list.
    Append,
    /// Sets the entry of a table that its first argument names.
    Put,
    /// Gives the keys of a record.
    Keys,
    /// Makes a record with computed keys.
    Table,
    /// Empties a collection.
    Clear,
    /// Gives a text that holds all the words of its operands.
    Join,
    /// Gives as many items as its first operand has.
    Map,
    /// Gives nearly the number that is its first operand.
    Round,
    /// Divides, as an operator would.
    Quotient,
    Sum,
    /// Folds a collection with a function and a first value.
    Reduce,

    /// A name or text by which code asks whether it runs under a test runner.
    TestMode,

    // What a planted bug may do to a call.
    /// Deletes or kills.
    Destroy,
    /// Has the last name of a call that deletes, kills or starts a process.
    MayDestroy,
    /// Its arguments are only wording.
    Message,
    /// Leaves most values as they are, and keeps their type.
    Tidy,
    Clamp,
    /// Gives its object, or else its argument.
    Fallback,
    /// Says on which system or in which build the code runs.
    Platform,

    /// Starts a process, which may run any of the project's programs.
    Spawn,
    /// Calls a conversion that a trait defines, or is one.
    Convert,
    /// Picks a member of its first argument by the name in its second.
    Reflect,
    /// Puts a double in the place of some code.
    Replace,
    /// Imports a module by a computed name.
    Import,
    /// The function at which a program starts, or the name by which a file asks if it is one.
    Entry,
    /// A method that the language calls unasked, or a function that runs as its file loads.
    Implicit,
    /// A decorator that registers nothing, or a base that calls none of its heirs' methods.
    Idle,

    // Types.
    Boolean,
    Text,
    Whole,
    Number,
    List,
    Literal,
    Optional,
    Union,
    Annotated,

    // Schemas.
    Schema,
    Fields,
    Validate,
    ValidateText,
    /// Validates its argument by the constraints on its fields.
    ValidateObject,
    /// Gives the constraints that an object breaks.
    Violations,
    NotBlank,
    /// Its arguments are constraints.
    Constraints,
    Default,
    Rename,
    /// Changes the value before or after it is checked.
    Transform,
    /// A constraint on one field that cannot be worked out.
    Custom,
    /// A constraint on all fields together.
    Refine,
    Above,
    AtLeast,
    Below,
    AtMost,
    Positive,
    Negative,
    NotNegative,
    NotPositive,
    MinLength,
    MaxLength,
    NotEmpty,
    /// Differs from what the field holds until it is set.
    NotZero,
    MultipleOf,
    Pattern,
    Email,
    Url,
    Uuid,
}

pub fn term(language: LanguageId, position: Position, name: &str) -> Option<Term> {
    let word = lang::of(language).terms().word(position, name)?;
    word.alias.as_deref()?.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_alias_is_a_term() {
        let texts = <LanguageId as strum::IntoEnumIterator>::iter()
            .flat_map(|id| lang::of(id).terms().queries.split("alias \"").skip(1));
        let aliases = texts.filter_map(|rest| rest.split('"').next());
        let unknown: Vec<_> = aliases.filter(|it| it.parse::<Term>().is_err()).collect();
        assert_eq!(unknown, Vec::<&str>::new());
    }
}
