//! Pairs of values of finite parameters.

use super::covering::{self, KnownRow, Strength, Tuple};
use super::finite::{self, Values};
use super::model::{Case, Doubt, Finite, Meeting, Subject};
use crate::base::ids::{CaseKind, Disposition};
use crate::eval::Reader;
use crate::eval::fold::all;
use crate::eval::follow::Entered;
use crate::eval::value::{Frame, Site};
use crate::lang::ir::{Function, Gathers, Kind};

/// A function with more pairs than this has one `unknown` case for them all: nobody could judge them.
pub const MOST_PAIRS: usize = 5_000;

#[derive(Default)]
pub struct Pairs<'a> {
    parameters: Vec<(&'a str, Values<'a>)>,
    tuples: Vec<Tuple>,
    are_too_many: bool,
}

impl<'a> Pairs<'a> {
    pub fn of(reader: &mut Reader<'a>, function: &'a Function, frame: &'a Frame<'a>) -> Self {
        let language = reader.file.language;
        let mut parameters = Vec::new();
        let has_two = function.parameters.len() > 1;
        for parameter in function
            .parameters
            .iter()
            .filter(|it| has_two && it.gathers == Gathers::One)
        {
            let default = parameter.default.as_ref().map(|it| &it.kind);
            let values = match (&parameter.annotation, default) {
                (Some(declared), _) => finite::of_type(reader, declared, frame),
                (None, Some(Kind::Bool(_))) => Some(finite::booleans(language)),
                (None, _) => None,
            };
            parameters.extend(
                parameter
                    .name()
                    .zip(values.filter(|values| values.len() > 1)),
            );
        }
        let sizes: Vec<_> = parameters.iter().map(|(_, values)| values.len()).collect();
        match covering::uncovered(&sizes, Strength::Pairs, &[]) {
            Ok(tuples) if sizes.len() > 1 && tuples.len() <= MOST_PAIRS => Pairs {
                parameters,
                tuples,
                are_too_many: false,
            },
            _ => Pairs {
                are_too_many: sizes.len() > 1,
                ..Pairs::default()
            },
        }
    }

    pub fn finite(&self) -> Vec<Finite> {
        let one = |(name, values): &(&str, Values)| Finite {
            name: (*name).to_owned(),
            values: values.iter().map(|it| it.0.clone()).collect(),
        };
        self.parameters.iter().map(one).collect()
    }

    pub fn cases(&self, signature: Site) -> impl Iterator<Item = Case> {
        let in_their_place = self.are_too_many.then(|| {
            let demand = "passes each pair of values".to_owned();
            let mut case = Case::new(CaseKind::Pair, signature, demand, None);
            case.suspect(Doubt::TooMany);
            case
        });
        let listed = self.tuples.iter().map(move |tuple| {
            let cell = |&(at, value): &(usize, usize)| {
                format!(
                    "{} = {}",
                    self.parameters[at].0, self.parameters[at].1[value].0
                )
            };
            let cells: Vec<_> = tuple.iter().map(cell).collect();
            Case::new(
                CaseKind::Pair,
                signature,
                format!("passes {}", cells.join(" with ")),
                None,
            )
        });
        listed.chain(in_their_place)
    }

    /// The values that one call passes, and what that means for each pair.
    pub fn meet(&self, entered: &mut Entered<'_, 'a>) -> (KnownRow, Vec<Meeting>) {
        let given: Vec<_> = self
            .parameters
            .iter()
            .map(|it| entered.parameter(it.0))
            .collect();
        let passes =
            |at: usize, value: usize| given[at].as_ref()?.equals(&self.parameters[at].1[value].1);
        let meetings = self.tuples.iter().map(|tuple| {
            match all(tuple.iter().map(|&(at, value)| passes(at, value))) {
                Some(true) => Meeting::Meets(None),
                Some(false) => Meeting::Misses,
                None => Meeting::Doubt(Doubt::Unreadable),
            }
        });
        let passed = |(at, (_, values)): (usize, &(&str, Values))| {
            (0..values.len()).find(|&value| passes(at, value) == Some(true))
        };
        (
            self.parameters.iter().enumerate().map(passed).collect(),
            meetings.collect(),
        )
    }
}

/// Few calls that cover what the tests leave out, each as its finite arguments.
pub fn propose(subject: &Subject, strength: Strength) -> Vec<String> {
    let pairs = || {
        subject
            .cases
            .iter()
            .filter(|case| case.kind == CaseKind::Pair)
    };
    let is_open = pairs().any(|case| case.disposition() == Disposition::NeedsDecision);
    let may_lack_triples = strength == Strength::Triples
        && pairs().all(|case| case.disposition() == Disposition::Covered && case.doubt.is_none());
    if subject.parameters.is_empty() || !(is_open || may_lack_triples) {
        return Vec::new();
    }
    let sizes: Vec<_> = subject
        .parameters
        .iter()
        .map(|it| it.values.len())
        .collect();
    let rows = covering::further_rows(&sizes, strength, &subject.rows);
    let sign = subject.language.notation().naming;
    let arguments = |row: Vec<usize>| {
        let cells = subject.parameters.iter().zip(row);
        let cells: Vec<_> = cells
            .map(|(it, value)| format!("{}{sign}{}", it.name, it.values[value]))
            .collect();
        cells.join(", ")
    };
    rows.into_iter().flatten().map(arguments).collect()
}
