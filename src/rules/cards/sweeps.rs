//! Sets the rows of each sweep against the cases that the declarations imply.
//!
//! A case is known by the text of its cell. Cards store that text, so its wording never changes.

use std::collections::{HashMap, HashSet};

use anyhow::Result;
use strum::{EnumIter, IntoEnumIterator, IntoStaticStr};

use super::card::{Card, MAX_ROWS, Part, Record};
use super::declared::{Declared, Policy, Transition};
use super::disposition::Disposition;
use super::frames::Frames;

const DEVIATIONS: [&str; 4] = [
    "not applied",
    "applied when it must not be",
    "too early, late or out of order",
    "stopped too soon or kept too long",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumIter, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum Sweep {
    Landmine,
    Cross,
    Deviation,
    Frame,
    Path,
    EmptyCell,
}

/// A row of a sweep.
pub struct Case {
    pub line: usize,
    pub text: String,
    /// Of a frame: each dimension with its value.
    pub values: Option<Vec<(String, String)>>,
    pub disposition: Disposition,
    pub standing: Standing,
    /// It holds nothing but what `fill` writes.
    pub is_untouched: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    Applies,
    Obsolete,
    /// The same case stands on this other line.
    Repeats(usize),
}

pub struct Swept {
    pub sweep: Sweep,
    pub cases: Vec<Case>,
    /// The cases that have no row yet.
    pub missing: Vec<String>,
}

/// What a sweep makes of the rows that it has.
pub struct Listing {
    /// For each row that applies, what it shares with any other row for the same case.
    pub identities: Vec<Option<String>>,
    /// Nothing if there are too many to list.
    pub missing: Option<Vec<String>>,
}

impl Sweep {
    pub fn part(self) -> Part {
        match self {
            Sweep::Landmine => Part::Landmines,
            Sweep::Cross => Part::CrossSweep,
            Sweep::Deviation => Part::Deviations,
            Sweep::Frame => Part::Frames,
            Sweep::Path => Part::Paths,
            Sweep::EmptyCell => Part::EmptyCells,
        }
    }

    /// The declarations that its cases follow from.
    pub fn origin(self) -> Part {
        match self {
            Sweep::Landmine => Part::Libraries,
            Sweep::Cross | Sweep::Deviation => Part::Policies,
            Sweep::Frame => Part::CaseSpace,
            Sweep::Path | Sweep::EmptyCell => Part::States,
        }
    }

    /// The names in a case, if it is spelt as `fill` spells one.
    fn names(self, text: &str) -> Option<Vec<&str>> {
        match self {
            Sweep::Landmine => None,
            Sweep::Cross => text
                .split_once(" with ")
                .map(|(one, other)| vec![one, other]),
            Sweep::EmptyCell => text
                .split_once(" gets ")
                .map(|(state, event)| vec![state, event]),
            Sweep::Deviation => {
                let (policy, way) = text.split_once(": ")?;
                DEVIATIONS.contains(&way).then(|| vec![policy])
            }
            Sweep::Frame => {
                let choices = text
                    .split(", ")
                    .map(|it| Some(<[_; 2]>::from(it.split_once('=')?)));
                Some(choices.collect::<Option<Vec<_>>>()?.concat())
            }
            Sweep::Path => {
                let names: Vec<_> = text.split(" -(").flat_map(|it| it.split(")-> ")).collect();
                (names.len() > 2).then_some(names)
            }
        }
    }

    fn list(self, declared: &Declared, rows: &[String]) -> Listing {
        let Declared {
            policies,
            transitions,
            ..
        } = declared;
        match self {
            // Only the author can list these.
            Sweep::Landmine => Listing {
                identities: (0..rows.len()).map(|at| Some(at.to_string())).collect(),
                missing: Some(Vec::new()),
            },
            Sweep::Cross => compare(rows, crossings(policies)),
            Sweep::Deviation => compare(rows, deviations(policies)),
            Sweep::Frame => Frames::new(declared).list(rows),
            Sweep::Path => compare(rows, paths(transitions)),
            Sweep::EmptyCell => compare(rows, empty_cells(transitions)),
        }
    }

    fn text(self, record: Record) -> String {
        match self {
            Sweep::Landmine => format!("{}: {}", record.get("library"), record.get("landmine")),
            _ => record.get("case").to_owned(),
        }
    }
}

pub fn sweep_all(card: &Card) -> Result<Vec<Swept>> {
    Sweep::iter().map(|it| sweep(card, it)).collect()
}

fn sweep(card: &Card, sweep: Sweep) -> Result<Swept> {
    let records: Vec<_> = card.records(sweep.part()).collect();
    let texts: Vec<_> = records.iter().map(|&it| sweep.text(it)).collect();
    let Listing {
        identities,
        missing,
    } = sweep.list(&card.declared, &texts);
    let frames = (sweep == Sweep::Frame).then(|| Frames::new(&card.declared));
    let is_derived = derived(sweep, &card.declared, &texts);
    let case = |(at, (record, text)): (usize, (Record, String))| {
        let cells = record.row.cells.iter().filter(|it| !it.is_empty());
        Case {
            line: record.row.line,
            values: frames.as_ref().map(|frames| frames.values(&text)),
            disposition: Disposition::parse(record.get("disposition")),
            standing: Standing::Obsolete,
            is_untouched: cells.eq([&text]) && (identities[at].is_some() || is_derived[at]),
            text,
        }
    };
    let rows = records.into_iter().zip(texts).enumerate();
    let mut cases: Vec<_> = rows.map(case).collect();

    // Of two rows for one case, a judged one stands.
    let mut applying: Vec<_> = (cases.iter_mut().zip(identities))
        .filter_map(|(case, identity)| Some((case, identity?)))
        .collect();
    applying.sort_by_key(|(case, _)| case.is_untouched);
    let mut lines = HashMap::new();
    for (case, identity) in applying {
        case.standing = match *lines.entry(identity).or_insert(case.line) {
            first if first == case.line => Standing::Applies,
            first => Standing::Repeats(first),
        };
    }
    match missing.filter(|missing| lines.len() + missing.len() <= MAX_ROWS) {
        Some(missing) => Ok(Swept {
            sweep,
            cases,
            missing,
        }),
        None => Err(too_many(card, sweep)),
    }
}

/// For each row, whether `fill` may have written all of it under earlier declarations. A name that
/// is no longer declared could be someone's note, as in `rows=0 (ask Ann)`. It passes only if it is
/// one word or stands in other rows too, and does not extend a name that is declared.
fn derived(sweep: Sweep, declared: &Declared, rows: &[String]) -> Vec<bool> {
    let policies = declared.policies.iter().map(|it| &it.id);
    let steps = (declared.transitions.iter()).flat_map(|it| [&it.from, &it.event, &it.to]);
    let values = (declared.dimensions())
        .flat_map(|it| [&it.name].into_iter().chain(&it.ordinary).chain(&it.errors));
    let known: HashSet<_> = policies
        .chain(steps)
        .chain(values)
        .map(String::as_str)
        .collect();
    let rows: Vec<_> = rows.iter().map(|row| sweep.names(row)).collect();
    let mut uses = HashMap::new();
    for name in rows.iter().flatten().flatten() {
        *uses.entry(name).or_insert(0) += 1;
    }
    let is_name = |name: &&str| {
        let breaks = name.match_indices(|it: char| !it.is_alphanumeric());
        let mut parts = breaks.flat_map(|(at, it)| [&name[..at], &name[at + it.len()..]]);
        let is_plain =
            |it: char| it.is_alphanumeric() || "_-+.".contains(it) || it == ' ' && uses[name] > 1;
        known.contains(name) || name.chars().all(is_plain) && !parts.any(|it| known.contains(it))
    };
    let all_are_names =
        |names: &Option<Vec<_>>| names.as_ref().is_some_and(|it| it.iter().all(is_name));
    rows.iter().map(all_are_names).collect()
}

fn too_many(card: &Card, sweep: Sweep) -> anyhow::Error {
    let (title, origin) = (sweep.part().title(), sweep.origin());
    let mut message = format!(
        "`## {title}` would be too large to judge (the limit is 2,000 rows); split `## {}` over several cards",
        origin.title()
    );
    let widest = card
        .declared
        .dimensions()
        .max_by_key(|it| it.ordinary.len());
    if let Some(widest) = widest.filter(|_| sweep == Sweep::Frame) {
        message += &format!(
            ", starting with `{}` and its {} values",
            widest.name,
            widest.ordinary.len()
        );
    }
    card.error(card.heading_line(origin), message)
}

/// Each wanted case comes with its spellings, of which `fill` writes the first.
fn compare(rows: &[String], wanted: impl Iterator<Item = Vec<String>>) -> Listing {
    let key = |text: &str| text.to_lowercase().replace(['`', '\\'], "");
    let wanted: Vec<_> = wanted.take(MAX_ROWS + 1).collect();
    let identity_of: HashMap<_, _> = (wanted.iter())
        .flat_map(|spellings| spellings.iter().map(|it| (key(it), &spellings[0])))
        .collect();
    let found: Vec<_> = (rows.iter().map(|row| identity_of.get(&key(row)).copied())).collect();
    let present: HashSet<_> = found.iter().flatten().collect();
    let missing = wanted
        .iter()
        .map(|it| &it[0])
        .filter(|it| !present.contains(it));
    Listing {
        missing: Some(missing.cloned().collect()),
        identities: found.iter().map(|it| it.cloned()).collect(),
    }
}

fn crossings(policies: &[Policy]) -> impl Iterator<Item = Vec<String>> {
    let text = |one: &Policy, other: &Policy| format!("{} with {}", one.id, other.id);
    policies.iter().enumerate().flat_map(move |(at, one)| {
        let others = policies[at + 1..]
            .iter()
            .filter(|other| one.is_new || other.is_new);
        others.map(move |other| vec![text(one, other), text(other, one)])
    })
}

fn deviations(policies: &[Policy]) -> impl Iterator<Item = Vec<String>> {
    (policies.iter()).flat_map(|policy| DEVIATIONS.map(|way| vec![format!("{}: {way}", policy.id)]))
}

/// Depth first, so that the caller can stop a machine with too many ways early.
fn paths(transitions: &[Transition]) -> impl Iterator<Item = Vec<String>> {
    let exits = move |state: &str| -> Vec<&Transition> {
        transitions
            .iter()
            .rev()
            .filter(|it| it.from == state)
            .collect()
    };
    let first_steps = transitions.first().map(|it| exits(&it.from));
    let mut ways: Vec<_> = first_steps
        .into_iter()
        .flatten()
        .map(|it| vec![it])
        .collect();
    std::iter::from_fn(move || {
        loop {
            let way = ways.pop()?;
            let end = &way.last()?.to;
            let onward = exits(end);
            if onward.is_empty() || way.iter().any(|step| step.from == *end) {
                let steps = way.iter().map(|it| format!(" -({})-> {}", it.event, it.to));
                return Some(vec![way[0].from.clone() + &steps.collect::<String>()]);
            }
            ways.extend(onward.into_iter().map(|step| [&way[..], &[step]].concat()));
        }
    })
}

fn empty_cells(transitions: &[Transition]) -> impl Iterator<Item = Vec<String>> {
    let states = distinct(transitions.iter().flat_map(|it| [&it.from, &it.to]));
    let events = distinct(transitions.iter().map(|it| &it.event));
    states.into_iter().flat_map(move |state| {
        let handled = transitions.iter().filter(|it| it.from == *state);
        let handled: HashSet<_> = handled.map(|it| &it.event).collect();
        let others = events
            .clone()
            .into_iter()
            .filter(move |it| !handled.contains(it));
        others.map(move |event| vec![format!("{state} gets {event}")])
    })
}

fn distinct<'t>(names: impl Iterator<Item = &'t String>) -> Vec<&'t String> {
    let mut seen = HashSet::new();
    names.filter(|&name| seen.insert(name)).collect()
}
