//! What each check of a test asserts, in one form for every language and framework.
//!
//! ```text
//! bill = invoice(50)
//! assert not bill["tax"] > 11 and "Ann" in bill["name"]
//! ```
//!
//! is one check, which makes two assertions:
//!
//! | subject        | relation    | expected | observes                            |
//! |----------------|-------------|----------|-------------------------------------|
//! | `bill["tax"]`  | `LessEqual` | `11`     | the result of `invoice(50)`, `.tax` |
//! | `bill["name"]` | `Contains`  | `"Ann"`  | the same, `.name`, holding `"Ann"`  |
//!
//! Assertions are built once for every check, and only point at the trace's values. What they
//! observe, the [`Conditions`] under which they run and their [`Term`]s are worked out on demand.

mod allowances;
mod claims;
mod conditions;
mod dead;
mod observations;
mod print;
mod subjects;
mod term;
mod terms;
mod unawaited;

pub use allowances::Tolerance;
pub use conditions::{Condition, ConditionKind, Conditions};
pub use dead::Dead;
pub use observations::{Observation, Source, Step};
pub use print::print;
pub use term::{Head, Making, Term, digest};
pub use terms::Terms;

use std::cell::OnceCell;

use self::allowances::Allowances;
use self::claims::Claims;
use self::dead::DeadCode;
use crate::base::source::Span;
use crate::eval::value::{Form, Frame, Site, V};
use crate::eval::{Check, Reader, Trace};
use crate::lang::comments::{self, Comments};
use crate::lang::ir::{Function, Operator};
use crate::lang::vocabulary::Relation;
use crate::model::path::PathMemo;
use crate::runners::{Definition, Test, Traced};

/// What one test checks.
pub struct Checks<'a> {
    pub test: &'a Test<'a>,
    /// The function of the test, if it is written where the test is.
    pub function: Option<&'a Function>,
    /// The function that runs it, with its scope. For a subtest, that of the test around it.
    pub runner: Option<(&'a Function, &'a Frame<'a>)>,
    /// One for each row of its table.
    pub runs: Vec<Run<'a>>,
    /// The statements that only their syntax shows to be dead checks. Not all of them are traced.
    pub dead_code: Vec<(Span, Dead)>,
    pub(super) paths: OnceCell<Box<PathMemo<'a>>>,
}

pub struct Run<'a> {
    pub trace: &'a Trace<'a>,
    /// At least one for each check of the trace, in their order.
    pub assertions: Vec<Assertion<'a>>,
}

/// One thing that must hold for a test to pass.
#[derive(Clone)]
pub struct Assertion<'a> {
    pub check: &'a Check<'a>,
    /// The comparison as it was evaluated, without its negations.
    pub claim: V<'a>,
    /// Whether `claim` must hold, or must not.
    pub holds: bool,
    /// Of two operands, the one that is further from being written out. Without any, the claim.
    pub subject: V<'a>,
    pub relation: Relation,
    /// A bound never is: `not x < 3` is `x >= 3`.
    pub negated: bool,
    /// For `Called`, one list of the arguments, unless any will do. Named ones end it as a record.
    pub expected: &'a [V<'a>],
    /// For `Either`, the alternatives. All assertions of one of them must hold.
    pub options: Vec<Vec<Assertion<'a>>>,
    pub tolerance: Tolerance,
    /// Only a part of the subject has to match, as with `toMatchObject`.
    pub is_partial: bool,
    pub dead: Option<Dead>,
}

impl<'a> Checks<'a> {
    pub fn traces(&self) -> impl Iterator<Item = &'a Trace<'a>> + Clone {
        self.runs.iter().map(|run| run.trace)
    }

    /// What its author says of it, in comments and its docstring.
    pub fn notes(&self) -> impl Iterator<Item = &'a str> {
        let Site { module, span } = self.test.site;
        let spans = Comments::of_test(module, span, self.test.start).spans;
        let docstring = self.function.and_then(|it| module.docstring(it));
        (spans.iter().map(|it| comments::content(module, *it))).chain(docstring)
    }

    /// For each test of a file.
    pub fn of_each(reader: &mut Reader<'a>, tests: &'a [Traced<'a>]) -> Vec<Self> {
        let dead = DeadCode::default();
        let checks = |traced: &'a Traced<'a>| {
            let Traced { test, traces, .. } = traced;
            let runner = function_of(test);
            let is_here = |&(function, frame): &(&Function, &Frame)| {
                let end = function.span.start;
                test.site.contains(frame.site(Span {
                    end,
                    ..function.span
                }))
            };
            let function = runner.filter(is_here).map(|it| it.0);
            let dead_code = function.map_or(Vec::new(), |it| dead.of(reader, traced, it));
            let allowances = Allowances::of(reader, traces);
            let run = |trace| Run::new(reader, test, trace, &allowances, &dead_code);
            Checks {
                test,
                function,
                runner,
                runs: traces.iter().map(run).collect(),
                dead_code,
                paths: OnceCell::new(),
            }
        };
        tests.iter().map(checks).collect()
    }
}

impl<'a> Run<'a> {
    fn new(
        reader: &Reader<'a>,
        test: &Test,
        trace: &'a Trace<'a>,
        allowances: &Allowances,
        dead_code: &[(Span, Dead)],
    ) -> Self {
        let mut assertions = Vec::with_capacity(trace.checks.len());
        for (at, check) in trace.checks.iter().enumerate() {
            let dead = dead::cause(test, trace, at, dead_code);
            Claims {
                reader,
                check,
                allowances,
                dead,
            }
            .of(check.claim, &mut assertions);
        }
        Run { trace, assertions }
    }

    /// What a summarised helper asserts of any arguments.
    pub fn of_helper(reader: &mut Reader<'a>, test: &Test, trace: &'a Trace<'a>) -> Self {
        let allowances = Allowances::of(reader, std::slice::from_ref(trace));
        Run::new(reader, test, trace, &allowances, &[])
    }

    /// The assertions of each check of the trace.
    pub fn checks(&self) -> impl Iterator<Item = &[Assertion<'a>]> {
        (self.assertions).chunk_by(|one, next| std::ptr::eq(one.check, next.check))
    }
}

impl<'a> Assertion<'a> {
    /// What it expects.
    pub fn value(&self) -> Option<V<'a>> {
        self.expected.first().copied()
    }

    pub fn demands(&self, relation: Relation) -> bool {
        self.relation == relation && !self.negated
    }

    pub fn denies(&self, relation: Relation) -> bool {
        self.relation == relation && self.negated
    }

    pub fn is_equality(&self) -> bool {
        matches!(self.relation, Relation::Equal | Relation::Identical)
    }

    /// What the subject must be, if that is true or false: `x`, `not x`, `x is True`.
    pub fn truth(&self) -> Option<bool> {
        match self.value().map(|it| it.peeled().form) {
            None if self.relation == Relation::Truthy => Some(!self.negated),
            Some(Form::Bool(truth)) if self.is_equality() => Some(truth != self.negated),
            _ => None,
        }
    }

    /// A collection or text, and whether it must be empty: `len(x) == 0`, `x != ""`, `len(x) > 0`.
    pub fn emptiness(&self) -> Option<(V<'a>, bool)> {
        use Relation::*;
        let is_equality = self.is_equality();
        match (self.subject.form, self.value()?.peeled().form) {
            (Form::Op(Operator::Length, [whole]), Form::Number(length)) => {
                match (self.relation, length) {
                    (Equal | Identical, 0.0) => Some((whole, !self.negated)),
                    (Greater, 0.0) | (GreaterEqual, 1.0) => Some((whole, false)),
                    (LessEqual, 0.0) | (Less, 1.0) => Some((whole, true)),
                    _ => None,
                }
            }
            (
                _,
                Form::Text("")
                | Form::List([])
                | Form::Record {
                    class: None,
                    entries: [],
                },
            ) => is_equality.then_some((self.subject, !self.negated)),
            _ => None,
        }
    }

    /// `if err != nil { t.Fatal(err) }`, which a language with exceptions does unasked.
    pub fn is_error_guard(&self, reader: &Reader) -> bool {
        reader.semantics.errors_are_results
            && self.denies(Relation::Err)
            && self.expected.is_empty()
    }

    /// What a claim inside this one asserts, such as the one that `all(...)` makes of each item.
    pub fn inner(&self, reader: &Reader<'a>, claim: V<'a>) -> Vec<Self> {
        let mut found = Vec::new();
        let claims = Claims {
            reader,
            check: self.check,
            allowances: &Allowances::default(),
            dead: self.dead,
        };
        claims.of(claim, &mut found);
        found
    }

    /// Itself or, for an either-or, every assertion in its alternatives.
    pub fn leaves(&self) -> Vec<&Self> {
        match self.relation {
            Relation::Either => self
                .options
                .iter()
                .flatten()
                .flat_map(Self::leaves)
                .collect(),
            _ => vec![self],
        }
    }
}

fn function_of<'a>(test: &Test<'a>) -> Option<(&'a Function, &'a Frame<'a>)> {
    match test.definitions.first()? {
        &Definition::Function {
            function, frame, ..
        } => Some((function, frame)),
        Definition::Registered(registered) => match registered.function.form {
            Form::Closure {
                function, frame, ..
            } => Some((function, frame)),
            _ => None,
        },
    }
}
