//! Pairs of values of finite parameters.

use super::covering::{self, KnownRow, Strength, Tuple};
use super::finite::{self, Values};
use super::model::{Case, Doubt, Finite, Meeting, Subject};
use crate::base::ids::{CaseKind, Disposition, LanguageId};
use crate::eval::Reader;
use crate::eval::fold::all;
use crate::eval::follow::Entered;
use crate::eval::value::{Frame, Site};
use crate::lang::ir::{Function, Gathers, Kind};

/// A function with more pairs than this has none listed: nobody could judge them.
const MOST_PAIRS: usize = 5_000;

#[derive(Default)]
pub struct Pairs<'a> {
    parameters: Vec<(&'a str, Values<'a>)>,
    tuples: Vec<Tuple>,
}

impl<'a> Pairs<'a> {
    pub fn of(reader: &mut Reader<'a>, function: &'a Function, frame: &'a Frame<'a>) -> Self {
        let language = reader.file.language;
        let mut parameters = Vec::new();
        for parameter in function
            .parameters
            .iter()
            .filter(|it| it.gathers == Gathers::One)
        {
            let default = parameter.default.as_ref().map(|it| &it.kind);
            let values = match (parameter.annotation, default) {
                (Some(span), _) => finite::of_annotation(reader, frame.site(span).text(), frame),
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
            Ok(tuples) if sizes.len() > 1 && tuples.len() <= MOST_PAIRS => {
                Pairs { parameters, tuples }
            }
            _ => Pairs::default(),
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
        self.tuples.iter().map(move |tuple| {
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
        })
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
    let sign = if subject.language == LanguageId::Python {
        "="
    } else {
        ": "
    };
    let arguments = |row: Vec<usize>| {
        let cells = subject.parameters.iter().zip(row);
        let cells: Vec<_> = cells
            .map(|(it, value)| format!("{}{sign}{}", it.name, it.values[value]))
            .collect();
        cells.join(", ")
    };
    rows.into_iter().flatten().map(arguments).collect()
}
