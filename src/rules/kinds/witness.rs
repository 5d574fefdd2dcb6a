//! The ways in which a test can be hollow, and the sentence that shows each.

use crate::base::naming;
use crate::base::source::Span;
use crate::rules::observed::Unobserved;
use crate::rules::verdict::Fault;

/// What a hollow test lets through. A name is that of the code under test, where one is known.
pub enum Gap<'a> {
    /// No project code lies behind the check on this line, or any other.
    NoCode(usize),
    Empty,
    /// It runs a function of the test file, and none of the project's.
    Copy(&'a str, Span),
    /// It builds a record of this class and reads it back.
    ReadBack(&'a str),
    /// It calls only its own doubles.
    Double,
    /// Project code runs, and the checks are about something else.
    OwnData(Option<&'a str>),
    StubEcho(Option<&'a str>),
    SelfComparison(Option<&'a str>),
    /// Both sides end in the function that this one forwards to.
    Recomputed(Option<&'a str>),
    Formula(Option<&'a str>),
    /// The check on this line cannot fail.
    Dead(Option<&'a str>, usize),
    /// The outcome of a comparison is printed or returned, and no runner reads it.
    Unasserted(Option<&'a str>),
    /// A handler catches every failure.
    Swallowed(Option<&'a str>),
    /// Nothing looks at what a call gives or does.
    Unobserved(Option<&'a str>),
    /// The checks miss this part, which the title promises.
    Part(Unobserved),
    /// The checks search the text of the code.
    SourceText,
    /// An answer, or a field of it, only has to have some quality.
    AnyAnswer {
        function: Option<&'a str>,
        field: Option<&'a str>,
        quality: Quality,
    },
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Quality {
    Present,
    NotEmpty,
    Type,
    /// A class that is not built in, which shows that a factory makes one.
    Class,
    /// A boolean, whichever it is.
    Verdict,
    /// Either nothing or something.
    Optional,
}

pub(super) fn code(name: Option<&str>) -> Option<String> {
    name.and_then(naming::plain).map(|name| format!("`{name}`"))
}

pub(super) fn called(name: Option<&str>) -> String {
    naming::quoted(name, "the code under test")
}

fn sentence(fault: &str) -> String {
    format!("It still passes if {fault}.")
}

/// The witness of a test of a copy, once the original is known.
pub fn of_original(name: &str, path: &str) -> String {
    let name = called(Some(name));
    sentence(&format!(
        "{name} in {path} always fails: it runs a copy in the test file"
    ))
}

impl Gap<'_> {
    /// The witness as `prove` plants it. None if it names a part, or needs the test to change too.
    pub fn fault(&self) -> Option<Fault> {
        let owned = |name: Option<&str>| name.map(str::to_owned);
        let wrong = |function, field, is_verdict| Fault::WrongAnswer {
            function: owned(function),
            field: owned(field),
            is_verdict,
        };
        Some(match *self {
            Gap::Part(_) | Gap::Formula(_) | Gap::Recomputed(_) => return None,
            Gap::NoCode(_) | Gap::Empty | Gap::Copy(..) => wrong(None, None, false),
            Gap::Double | Gap::SourceText => Fault::AlwaysFails(None),
            Gap::StubEcho(name) | Gap::Swallowed(name) => Fault::AlwaysFails(owned(name)),
            Gap::ReadBack(class) => Fault::InUserOf(class.to_owned()),
            Gap::OwnData(name)
            | Gap::SelfComparison(name)
            | Gap::Dead(name, _)
            | Gap::Unasserted(name)
            | Gap::Unobserved(name) => wrong(name, None, false),
            Gap::AnyAnswer {
                function,
                field: None,
                quality: Quality::Optional,
            } => Fault::NoAnswer(owned(function)),
            Gap::AnyAnswer {
                function,
                field,
                quality,
            } => wrong(function, field, quality == Quality::Verdict),
        })
    }

    pub fn witness(&self) -> String {
        sentence(&match *self {
            Gap::NoCode(line) => format!(
                "the project's code for this is wrong: what line {line} checks comes from the test itself"
            ),
            Gap::Empty => {
                "the behaviour that it names is broken: its body runs no project code".to_owned()
            }
            Gap::Copy(name, _) => format!(
                "the project's own code for this is wrong: it runs {}, which the test file defines",
                called(Some(name))
            ),
            Gap::ReadBack(class) => format!(
                "all code that makes or uses {} is wrong: it reads back the values that it put in",
                called(Some(class))
            ),
            Gap::Double => {
                "the real code behind its mock always fails: it calls the mock itself".to_owned()
            }
            Gap::OwnData(name) => format!(
                "{} gives a wrong answer: the checks look only at the test's own data",
                called(name)
            ),
            Gap::StubEcho(name) => {
                format!("{} always fails: a stub answers in its place", called(name))
            }
            Gap::SelfComparison(name) => {
                format!("{} gives the same wrong answer each time", called(name))
            }
            Gap::Recomputed(name) => format!(
                "the function that {} forwards to is wrong: both sides call it",
                called(name)
            ),
            Gap::Formula(name) => format!(
                "the formula in {} was wrong when the test copied it",
                called(name)
            ),
            Gap::Dead(name, line) => format!(
                "{} gives a wrong answer: the check on line {line} cannot fail",
                called(name)
            ),
            Gap::Unasserted(name) => format!(
                "{} gives a wrong answer: the test compares it and never asserts the outcome",
                called(name)
            ),
            Gap::Swallowed(name) => format!(
                "{} always throws: the test catches every failure",
                called(name)
            ),
            Gap::Unobserved(name) => format!(
                "{} does the wrong thing without failing: nothing looks at its result or effect",
                called(name)
            ),
            Gap::Part(ref part) => part.fault(),
            Gap::SourceText => "the code that it searches for is wrong or never runs".to_owned(),
            Gap::AnyAnswer {
                function,
                field,
                quality,
            } => {
                let (function, what) = (called(function), code(field));
                let what = what.as_deref().unwrap_or("answer");
                match quality {
                    Quality::Present => {
                        format!("{function} gives a wrong {what}, as long as it gives one")
                    }
                    Quality::NotEmpty => {
                        format!("{function} gives a wrong {what} that is not empty")
                    }
                    Quality::Type | Quality::Class => {
                        format!("{function} gives a wrong {what} of the right type")
                    }
                    Quality::Verdict => format!("{function} gives the opposite {what}"),
                    Quality::Optional => format!("{function} never gives any {what}"),
                }
            }
        })
    }
}
