//! The manual entry of every identifier. `explain`, help lines and SARIF rules all read it.

mod advisories;
mod cases;
mod flags;
pub mod glossary;

use anyhow::{Result, anyhow};
use strum::IntoEnumIterator;

use crate::base::ids::{Advisory, CaseKind, Change, Flag, Proof, Reason};
use crate::report::words::{joined, wrapped};
use crate::report::{cards, changes, prove};
use crate::rules::cards::problem::ProblemId;

/// Anything that a report names and `explain` describes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Topic {
    Flag(Flag),
    Reason(Reason),
    Advisory(Advisory),
    StaleWaiver,
    Change(Change),
    Case(CaseKind),
    Card(ProblemId),
    Proof(Proof),
}

pub struct Entry {
    /// One clause that can follow a test's name.
    pub title: &'static str,
    pub why: &'static str,
    /// One sentence that suits every language.
    pub fix: &'static str,
    pub example: Example,
}

/// Python, since a reader of any of the languages can follow it.
pub struct Example {
    pub implementation: &'static str,
    pub before: &'static str,
    pub after: &'static str,
}

impl Topic {
    /// Each flag followed by its reasons, then the rest.
    pub fn all() -> impl Iterator<Item = Topic> {
        Flag::iter()
            .flat_map(|flag| {
                std::iter::once(Topic::Flag(flag)).chain(reasons(flag).map(Topic::Reason))
            })
            .chain(Advisory::iter().map(Topic::Advisory))
            .chain([Topic::StaleWaiver])
            .chain(Change::iter().map(Topic::Change))
            .chain(CaseKind::iter().map(Topic::Case))
            .chain(ProblemId::iter().map(Topic::Card))
            .chain(Proof::iter().map(Topic::Proof))
    }

    pub fn id(self) -> &'static str {
        match self {
            Topic::Flag(flag) => flag.into(),
            Topic::Reason(reason) => reason.into(),
            Topic::Advisory(advisory) => advisory.into(),
            Topic::StaleWaiver => "stale-waiver",
            Topic::Change(change) => change.into(),
            Topic::Case(kind) => kind.into(),
            Topic::Card(id) => id.into(),
            Topic::Proof(id) => id.into(),
        }
    }

    pub fn entry(self) -> Entry {
        match self {
            Topic::Flag(flag) => flags::flag(flag),
            Topic::Reason(reason) => flags::reason(reason),
            Topic::Advisory(advisory) => advisories::advisory(advisory),
            Topic::StaleWaiver => advisories::STALE_WAIVER,
            Topic::Change(change) => changes::catalog::entry(change),
            Topic::Case(kind) => cases::case(kind),
            Topic::Card(id) => cards::catalog::entry(id),
            Topic::Proof(id) => prove::catalog::entry(id),
        }
    }

    /// How the topic bears on the ratio and the gate.
    fn standing(self) -> String {
        const MIRROR: &str = "By default, a test with two or more flags is a mirror.";
        match self {
            Topic::Flag(flag) => {
                let ids: Vec<&str> = reasons(flag).map(Into::into).collect();
                format!("A flag, raised for: {}. {MIRROR}", ids.join(", "))
            }
            Topic::Reason(reason) => format!("A reason for the flag {}. {MIRROR}", reason.flag()),
            Topic::Advisory(id) => format!(
                "An advisory. It never changes the mirror-ratio, and fails the gate only under \
                 `--deny {id}`."
            ),
            Topic::StaleWaiver => "A warning. It never changes the mirror-ratio.".to_owned(),
            Topic::Change(change) => changes::catalog::standing(change),
            Topic::Case(_) => "A kind of case that `mirror-audit cases` lists.".to_owned(),
            Topic::Card(_) => "A problem that fails `mirror-audit card check`.".to_owned(),
            Topic::Proof(_) => {
                "What `mirror-audit prove` has found by running the tests.".to_owned()
            }
        }
    }
}

fn reasons(flag: Flag) -> impl Iterator<Item = Reason> {
    Reason::iter().filter(move |reason| reason.flag() == flag)
}

/// The manual entry of `id`, as text for a terminal.
pub fn explain(id: &str) -> Result<String> {
    let spelt = id.to_lowercase().replace([' ', '_'], "-");
    let page = |id: &str| {
        let topic = Topic::all().find(|topic| topic.id() == id).map(page);
        // `boundary` is both a kind of case and a kind of planted bug.
        Some(joined(topic.into_iter().chain(glossary::page(id)), "\n")).filter(|it| !it.is_empty())
    };
    let page = page(&spelt).or_else(|| page(spelt.strip_suffix('s')?));
    page.ok_or_else(|| unknown(id))
}

fn page(topic: Topic) -> String {
    let id = topic.id();
    let entry = topic.entry();
    let mut page = format!("{id}: {}\n", entry.title);
    for paragraph in [&topic.standing(), entry.why, &format!("Fix: {}", entry.fix)] {
        page += &format!("\n{}\n", wrapped(paragraph));
    }
    for (heading, code) in entry.example.parts().iter().filter(|it| !it.1.is_empty()) {
        page += &format!("\n{heading}:\n\n{}\n", textwrap::indent(code, "    "));
    }
    page
}

impl Example {
    pub fn parts(&self) -> [(&'static str, &'static str); 3] {
        [
            ("Implementation", self.implementation),
            ("Before", self.before),
            ("After", self.after),
        ]
    }
}

/// Every identifier with its title.
pub fn index() -> String {
    let mut page = "Flags, each with its reasons:\n".to_owned();
    let mut previous = None;
    for topic in Topic::all() {
        page += match (previous, topic) {
            (Some(Topic::Reason(_)), Topic::Advisory(_)) => "\nAdvisories:\n",
            (_, Topic::StaleWaiver) => "\nWaivers:\n",
            (Some(Topic::StaleWaiver), _) => "\nChanges:\n",
            (Some(Topic::Change(_)), Topic::Case(_)) => "\nCases:\n",
            (Some(Topic::Case(_)), Topic::Card(_)) => "\nCards:\n",
            (Some(Topic::Card(_)), Topic::Proof(_)) => "\nPlanted bugs:\n",
            _ => "",
        };
        let depth = if let Topic::Reason(_) = topic { 4 } else { 2 };
        let id = format!("{:depth$}{}", "", topic.id());
        page += &format!("{id:23}{}\n", topic.entry().title);
        previous = Some(topic);
    }
    page + &glossary::index()
}

fn unknown(id: &str) -> anyhow::Error {
    const ALIKE: f64 = 0.4;
    let wanted = id.to_lowercase();
    let suggestion = (Topic::all().map(Topic::id).chain(glossary::words()))
        .map(|word| (strsim::sorensen_dice(&wanted, word), word))
        .filter(|(likeness, _)| *likeness >= ALIKE)
        .max_by(|left, right| left.0.total_cmp(&right.0))
        .map_or(String::new(), |(_, near)| {
            format!("; did you mean `{near}`?")
        });
    anyhow!(
        "`{}` has no explanation{suggestion}\n`mirror-audit explain` lists every word that has one.",
        crate::base::escape::plain(id)
    )
}

#[cfg(test)]
mod tests;
