//! What the author of a card declares: contracts, policies, libraries, dimensions and states.

use anyhow::Result;

use super::card::{Card, MAX_ROWS, Part, Record};
use super::words::{after, bare, key, list, reason, says_something};

#[derive(Default)]
pub struct Declared {
    pub contracts: Vec<Named>,
    pub policies: Vec<Policy>,
    pub libraries: Vec<Named>,
    pub aspects: Vec<Aspect>,
    pub transitions: Vec<Transition>,
    pub is_high_risk: bool,
}

pub struct Named {
    pub name: String,
    pub line: usize,
}

pub struct Policy {
    pub id: String,
    pub is_new: bool,
}

/// A row of the case space.
pub struct Aspect {
    pub family: String,
    pub line: usize,
    pub answer: Answer,
}

pub enum Answer {
    Dimension(Dimension),
    Excluded,
    /// Neither, and what it lacks.
    Open(&'static str),
}

pub struct Dimension {
    pub name: String,
    pub ordinary: Vec<String>,
    /// Without their `[error]` mark.
    pub errors: Vec<String>,
}

/// Each state and event has one spelling here: its first in the card.
#[derive(PartialEq, Eq)]
pub struct Transition {
    pub from: String,
    pub event: String,
    pub to: String,
}

impl Declared {
    pub fn read(card: &Card) -> Result<Self> {
        for part in [
            Part::Contracts,
            Part::Policies,
            Part::Libraries,
            Part::CaseSpace,
            Part::States,
        ] {
            if let Some(record) = card.records(part).nth(MAX_ROWS) {
                let message = format!(
                    "`## {}` has over {MAX_ROWS} rows; split the card",
                    part.title()
                );
                return Err(card.error(record.row.line, message));
            }
        }
        let mut prose = card.sections.iter().flat_map(|section| &section.prose);
        Ok(Declared {
            contracts: contracts(card)?,
            policies: policies(card)?,
            libraries: names(card, Part::Libraries, "library")?,
            aspects: aspects(card)?,
            transitions: transitions(card)?,
            is_high_risk: prose.any(|&line| is_high_risk(card.line(line))),
        })
    }

    pub fn contract(&self, name: &str) -> Option<usize> {
        let name = key(name);
        self.contracts.iter().position(|it| key(&it.name) == name)
    }

    pub fn dimensions(&self) -> impl Iterator<Item = &Dimension> {
        self.aspects.iter().filter_map(Aspect::dimension)
    }
}

impl Aspect {
    pub fn dimension(&self) -> Option<&Dimension> {
        match &self.answer {
            Answer::Dimension(dimension) => Some(dimension),
            _ => None,
        }
    }
}

fn is_high_risk(line: &str) -> bool {
    let line = line.replace(char::is_whitespace, " ");
    let level = after(line.trim_start_matches([' ', '-', '>']), "risk").and_then(reason);
    level.is_some_and(|level| after(level, "high").is_some())
}

fn required(card: &Card, record: Record, column: &str) -> Result<String> {
    let name = bare(record.get(column));
    if name.is_empty() {
        return Err(card.error(record.row.line, format!("this row's `{column}` is empty")));
    }
    Ok(name)
}

/// A column in which every row has a name of its own.
fn names(card: &Card, part: Part, column: &str) -> Result<Vec<Named>> {
    let mut lines = std::collections::HashMap::new();
    let named = |record: Record| {
        let (name, line) = (required(card, record, column)?, record.row.line);
        match lines.insert(key(&name), line) {
            Some(first) => {
                Err(card.error(line, format!("`{name}` is declared on line {first} too")))
            }
            None => Ok(Named { name, line }),
        }
    };
    card.records(part).map(named).collect()
}

fn contracts(card: &Card) -> Result<Vec<Named>> {
    let contracts = names(card, Part::Contracts, "id")?;
    match (contracts.iter()).find(|it| it.name.contains([' ', ',', '/', '(', ')'])) {
        Some(Named { name, line }) => {
            let message = format!(
                "no test could claim `{name}`; an id has no space, comma, slash or bracket"
            );
            Err(card.error(*line, message))
        }
        None => Ok(contracts),
    }
}

fn policies(card: &Card) -> Result<Vec<Policy>> {
    let ids = names(card, Part::Policies, "id")?;
    let policy = |(id, record): (Named, Record)| {
        let status = key(record.get("status"));
        if status != "new" && status != "existing" {
            let message = format!("a policy's status is `new` or `existing`, not `{status}`");
            return Err(card.error(id.line, message));
        }
        Ok(Policy {
            id: id.name,
            is_new: status == "new",
        })
    };
    ids.into_iter()
        .zip(card.records(Part::Policies))
        .map(policy)
        .collect()
}

fn aspects(card: &Card) -> Result<Vec<Aspect>> {
    let mut aspects: Vec<Aspect> = Vec::new();
    for record in card.records(Part::CaseSpace) {
        let line = record.row.line;
        // An empty family continues the one above it.
        let family = match aspects.last() {
            Some(above) if record.get("family").is_empty() => above.family.clone(),
            _ => required(card, record, "family")?,
        };
        let answer = answer(record).map_err(|message| card.error(line, message))?;
        if let Answer::Dimension(Dimension { name, .. }) = &answer
            && (aspects.iter().filter_map(Aspect::dimension)).any(|it| it.name == *name)
        {
            return Err(card.error(
                line,
                format!("a second dimension is named `{name}`; rename one"),
            ));
        }
        aspects.push(Aspect {
            family,
            line,
            answer,
        });
    }
    Ok(aspects)
}

fn answer(record: Record) -> Result<Answer, String> {
    let (name, values) = (record.get("dimension"), record.get("values"));
    let is_named = says_something(name);
    if let Some(rest) = after(values, "excluded") {
        if reason(rest).is_some() {
            return Ok(Answer::Excluded);
        }
        // `excluded, included` are the values of a dimension.
        if !is_named || !says_something(rest) {
            return Ok(Answer::Open(
                "is excluded without a reason; write `excluded: reason`",
            ));
        }
    }
    let listed = list(values);
    if !is_named {
        return Ok(Answer::Open(
            "needs a dimension with its values, or `excluded: reason`",
        ));
    } else if listed.is_empty() || listed == ["-"] {
        return Ok(Answer::Open("has a dimension without values"));
    } else if listed.len() > MAX_ROWS {
        return Err(format!(
            "`{name}` has over {MAX_ROWS} values; split the card, or group the values"
        ));
    }
    let (mut ordinary, mut errors) = (Vec::new(), Vec::new());
    for written in listed {
        let error = without_error_mark(written);
        let value = error.unwrap_or(written).to_owned();
        if value.is_empty() {
            return Err("`[error]` marks the value before it, as in `timeout [error]`".to_owned());
        } else if ordinary.contains(&value) || errors.contains(&value) {
            return Err(format!("`{name}` lists `{value}` twice"));
        }
        if error.is_some() {
            &mut errors
        } else {
            &mut ordinary
        }
        .push(value);
    }
    Ok(Answer::Dimension(Dimension {
        name: name.to_owned(),
        ordinary,
        errors,
    }))
}

/// Formatters escape the brackets.
fn without_error_mark(value: &str) -> Option<&str> {
    let (value, mark) = value.strip_suffix(']')?.rsplit_once('[')?;
    (key(mark) == "error").then(|| value.trim_end_matches('\\').trim_end())
}

fn transitions(card: &Card) -> Result<Vec<Transition>> {
    let mut spellings = std::collections::HashMap::new();
    let mut transitions = Vec::new();
    for record in card.records(Part::States) {
        let mut name = |column| -> Result<String> {
            let name = required(card, record, column)?;
            let known = spellings.entry((column == "event", key(&name)));
            Ok(known.or_insert(name).clone())
        };
        let (from, event, to) = (name("from")?, name("event")?, name("to")?);
        let transition = Transition { from, event, to };
        if !transitions.contains(&transition) {
            transitions.push(transition);
        }
    }
    Ok(transitions)
}
