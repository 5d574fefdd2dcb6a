//! Frames: few rows that hold every pair or triple of ordinary values, and each error value alone.

use std::collections::HashSet;

use super::declared::{Declared, Dimension};
use super::sweeps::Listing;
use crate::rules::cases::covering::{self, KnownRow, Strength};

/// `(dimension, value)` in the order of the dimensions. Error values count on from the ordinary.
type Frame = Vec<(usize, usize)>;

pub struct Frames<'c> {
    dimensions: Vec<&'c Dimension>,
    /// `dimension=value` for each choice, as written and in lower case, the longest first.
    choices: Vec<([String; 2], (usize, usize))>,
    strength: Strength,
}

impl<'c> Frames<'c> {
    pub fn new(declared: &'c Declared) -> Self {
        let mut frames = Frames {
            dimensions: declared.dimensions().collect(),
            choices: Vec::new(),
            strength: if declared.is_high_risk {
                Strength::Triples
            } else {
                Strength::Pairs
            },
        };
        for (at, dimension) in frames.dimensions.iter().enumerate() {
            for value in 0..dimension.ordinary.len() + dimension.errors.len() {
                let text = frames.text(&[(at, value)]);
                frames
                    .choices
                    .push(([text.clone(), text.to_lowercase()], (at, value)));
            }
        }
        (frames.choices).sort_by_key(|(spellings, _)| std::cmp::Reverse(spellings[0].len()));
        frames
    }

    /// A row from before a dimension was added still applies, and counts for what it names.
    pub fn list(&self, rows: &[String]) -> Listing {
        let frames: Vec<_> = rows.iter().map(|row| self.parse(row)).collect();
        let present: Vec<_> = frames.iter().flatten().collect();
        Listing {
            identities: frames
                .iter()
                .map(|it| Some(self.text(it.as_ref()?)))
                .collect(),
            missing: (self.missing(&present)).map(|it| it.iter().map(|it| self.text(it)).collect()),
        }
    }

    /// None for a row that no longer applies.
    pub fn values(&self, row: &str) -> Vec<(String, String)> {
        let frame = self.parse(row).unwrap_or_default();
        let named = frame.into_iter().map(|choice| self.names(choice));
        named
            .map(|(name, value)| (name.to_owned(), value.to_owned()))
            .collect()
    }

    fn missing(&self, present: &[&Frame]) -> Option<Vec<Frame>> {
        let count = |at: usize| self.dimensions[at].ordinary.len();
        let varied: Vec<_> = (0..self.dimensions.len())
            .filter(|&at| count(at) > 0)
            .collect();
        let sizes: Vec<_> = varied.iter().map(|&at| count(at)).collect();
        let known = |frame: &&Frame| -> KnownRow {
            let value = |at: &usize| Some(frame.iter().find(|it| it.0 == *at)?.1);
            varied.iter().map(value).collect()
        };
        let known: Vec<_> = present.iter().map(known).collect();
        let rows = covering::further_rows(&sizes, self.strength, &known).ok()?;
        let combined = rows
            .into_iter()
            .map(|row| varied.iter().copied().zip(row).collect());

        // A lone dimension has no pairs, so its values stand alone as error values do.
        let used: HashSet<_> = present.iter().copied().flatten().collect();
        let alone = self
            .dimensions
            .iter()
            .enumerate()
            .flat_map(|(at, dimension)| {
                let first = if varied.len() == 1 { 0 } else { count(at) };
                (first..count(at) + dimension.errors.len()).map(move |value| (at, value))
            });
        let alone = alone.filter(|choice| !used.contains(choice));
        Some(combined.chain(alone.map(|choice| vec![choice])).collect())
    }

    fn names(&self, (at, value): (usize, usize)) -> (&str, &str) {
        let Dimension {
            name,
            ordinary,
            errors,
        } = self.dimensions[at];
        let value = ordinary
            .get(value)
            .unwrap_or_else(|| &errors[value - ordinary.len()]);
        (name, value)
    }

    fn text(&self, frame: &[(usize, usize)]) -> String {
        let named = frame.iter().map(|&choice| self.names(choice));
        let texts: Vec<_> = named
            .map(|(name, value)| format!("{name}={value}"))
            .collect();
        texts.join(", ")
    }

    /// Exact letter case comes first, since `GET` and `get` may be two values.
    fn parse(&self, row: &str) -> Option<Frame> {
        let mut frame = self
            .choices_in(row, 0)
            .or_else(|| self.choices_in(&row.to_lowercase(), 1))?;
        frame.sort_unstable();
        let is_error = |&(at, value): &(usize, usize)| value >= self.dimensions[at].ordinary.len();
        let names_one_twice = frame.windows(2).any(|pair| pair[0].0 == pair[1].0);
        (!names_one_twice && (frame.len() == 1 || !frame.iter().any(is_error))).then_some(frame)
    }

    /// Matches the declared choices, since a value may itself hold `,` or `=`.
    fn choices_in(&self, mut rest: &str, spelling: usize) -> Option<Frame> {
        let mut frame = Vec::new();
        loop {
            let (choice, after) = self.choices.iter().find_map(|(spellings, choice)| {
                let after = rest.strip_prefix(&spellings[spelling])?;
                (after.is_empty() || after.starts_with(',')).then_some((*choice, after))
            })?;
            frame.push(choice);
            match after.strip_prefix(',') {
                Some(more) => rest = more.trim_start(),
                None => return Some(frame),
            }
        }
    }
}
