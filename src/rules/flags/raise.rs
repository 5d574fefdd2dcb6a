//! The four flags, from a test's judged checks.

use rustc_hash::FxHashSet;

use crate::base::ids::{Flag, Ground, Reason};
use crate::base::naming;
use crate::base::place::Place;
use crate::eval::value::Site;
use crate::eval::{Check, Fate};
use crate::model::checks::Checks;
use crate::rules::flags::{Decision, Weakness};
use crate::rules::observed::Miss;
use crate::rules::verdict::{RaisedFlag, Ruling};

/// Everything that is known of one test, over all its rows.
pub struct Judged<'j, 'a> {
    pub site: Site<'a>,
    pub model: &'j Checks<'a>,
    pub checks: Vec<(&'j Check<'a>, Decision<'a>)>,
    /// It calls a validator, whose silence is an answer, or expects an error from the compiler.
    pub silent_check: Option<Ground>,
    /// The checks that are weak because they miss what is computed.
    pub misses: Vec<Miss<'a>>,
}

impl Judged<'_, '_> {
    pub fn has_independent_check(&self) -> bool {
        self.silent_check.is_some()
            || self
                .checks
                .iter()
                .any(|(_, judgement)| judgement.weakness.is_none())
    }

    pub fn rulings(&self) -> Vec<Ruling> {
        let line = |site: Site| site.module.source.line(site.span.start);
        let written = self.checks.iter().filter_map(|(check, judgement)| {
            Some(Ruling {
                line: line(check.anchor),
                cause: judgement.ground.map(Ok).or(judgement.reason().map(Err))?,
                is_negative: judgement.negative,
                lost: judgement
                    .lost()
                    .map(|it| (it.step, it.site.place().map(Box::new))),
            })
        });
        let silent = self.silent_check.map(|ground| Ruling {
            line: line(self.site),
            cause: Ok(ground),
            is_negative: false,
            lost: None,
        });
        let mut seen = FxHashSet::default();
        written
            .chain(silent)
            .filter(|it| seen.insert((it.line, it.cause, it.is_negative)))
            .collect()
    }

    fn has_negative_case(&self) -> bool {
        self.checks.iter().any(|(_, judgement)| judgement.negative)
            || self.model.traces().any(|trace| {
                trace.generated
                    || trace.arranged_failure && trace.has_body_call() && trace.reach.in_body
            })
    }

    /// The check that shows a flag best: the first that stands in the test itself.
    fn weak_check(&self, flag: Flag) -> Option<RaisedFlag> {
        let candidates = self
            .checks
            .iter()
            .filter_map(|(check, judgement)| Some((*check, judgement.weakness?)));
        let fitting = candidates.filter(|(_, weakness)| {
            weakness.reason.flag() == flag && weakness.reason != Reason::NoCheck
        });
        let (check, weakness) =
            fitting.min_by_key(|(check, _)| check.anchor.span == self.site.span)?;
        Some(RaisedFlag {
            reason: weakness.reason,
            place: check.anchor.place()?,
            message: message(weakness, check.fate),
            helper: check
                .site
                .place()
                .filter(|_| !self.site.contains(check.site))
                .map(Box::new),
            implementation: weakness.implementation.and_then(Site::place).map(Box::new),
        })
    }
}

pub fn flags(test: &Judged, place: &Place, stamp: Option<Place>) -> Vec<RaisedFlag> {
    let plain = |reason, place| {
        let message = message(
            Weakness {
                reason,
                subject: None,
                implementation: None,
            },
            Fate::Live,
        );
        RaisedFlag {
            reason,
            place,
            message,
            helper: None,
            implementation: None,
        }
    };
    let is_weak = !test.has_independent_check();
    let weak_check = |flag| test.weak_check(flag).filter(|_| is_weak);
    let is_vacuous = is_weak
        && test
            .checks
            .iter()
            .all(|(_, judgement)| judgement.is_vacuous());
    let flags = [
        (!test.has_negative_case()).then(|| plain(Reason::HappyPath, place.clone())),
        weak_check(Flag::AssertMirrorsImpl),
        is_vacuous.then(|| {
            weak_check(Flag::NoRealAssert).unwrap_or_else(|| plain(Reason::NoCheck, place.clone()))
        }),
        stamp
            .map(|stamp| plain(Reason::Stamp, stamp))
            .or_else(|| weak_check(Flag::SelfGrading)),
    ];
    // Most tests have one flag, and `collect` would make room for four.
    let mut raised = Vec::with_capacity(flags.iter().flatten().count());
    raised.extend(flags.into_iter().flatten());
    raised
}

fn message(weakness: Weakness, fate: Fate) -> String {
    let or = |otherwise| naming::quoted(weakness.subject, otherwise);
    match (weakness.reason, fate) {
        (Reason::HappyPath, _) => "no failure, refusal or bound is expected".to_owned(),
        (Reason::SelfComparison, _) => format!(
            "both sides call {} with the same inputs",
            or("the same function")
        ),
        (Reason::Recomputed, _) => format!(
            "the expected value is the very call that {} forwards to",
            or("the function")
        ),
        (Reason::RetypedFormula, _) => format!(
            "the expected value is the formula of {} typed again",
            or("the function")
        ),
        (Reason::StubEcho, _) => format!(
            "{} is stubbed, and the stub's own value is checked",
            or("the function under test")
        ),
        (Reason::NoCheck, _) => "nothing is checked".to_owned(),
        (Reason::ExistenceOnly, _) => format!(
            "nearly any wrong answer from {} would pass this",
            or("the code")
        ),
        (Reason::CannotFail, Fate::Swallowed) => {
            "a handler swallows the failure of this check".to_owned()
        }
        (Reason::CannotFail, Fate::Unreachable) => "this check is never reached".to_owned(),
        (Reason::CannotFail, Fate::Inert) => {
            "this reads like a check but asserts nothing".to_owned()
        }
        (Reason::CannotFail, Fate::Live) => "this check cannot fail".to_owned(),
        (Reason::NoImplementation, _) => {
            "no project code lies between the test's own data and this check".to_owned()
        }
        (Reason::ShapeOnly, _) => format!("this holds whatever {} computes", or("the function")),
        (Reason::PassedThrough, _) => format!("{} only hands this value back", or("the function")),
        (Reason::AlreadyTrue, _) => format!("this held before {} was called", or("the function")),
        (Reason::FixedAnswer, _) => {
            format!("{} gives this whatever its inputs", or("the function"))
        }
        (Reason::SourceText, _) => {
            "this searches the project's source, and runs none of it".to_owned()
        }
        (Reason::Stamp, _) => "a comment says that this test was generated".to_owned(),
        (Reason::CopiedLiteral, _) => format!(
            "the expected value is copied from the source of {}",
            or("the implementation")
        ),
        (Reason::Snapshot, _) => "the expected value is a recording of an earlier run".to_owned(),
    }
}
