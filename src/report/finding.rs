//! One thing to tell the user about a place in the code, and many with one cause as one.

use std::collections::HashMap;

use serde::Serialize;
use sha2::{Digest, Sha256};

use super::catalog::Topic;
use super::diff::Diff;
use super::words::{counted, first_of, some_of};
use crate::base::ids::MirrorKind;
use crate::base::place::Place;

/// The worst comes first. The names are SARIF's levels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// It fails the gate.
    Error,
    Warning,
    Note,
}

/// How readily a format shows a finding or a section.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Detail {
    Main,
    /// Folded in Markdown, and in text only under `--verbose`.
    Minor,
    /// Only under `--verbose`.
    Verbose,
}

#[derive(Clone)]
pub struct Finding {
    pub severity: Severity,
    pub rule: &'static str,
    /// The heading that it stands under, such as "Advisories".
    pub group: &'static str,
    /// Every mirror has one, and no other finding.
    pub kind: Option<MirrorKind>,
    pub cause: Option<Cause>,
    /// How many findings with that cause it stands for.
    pub count: usize,
    /// The name of a test or function.
    pub subject: String,
    /// What is said of the subject, such as "checks nothing".
    pub statement: String,
    pub primary: Label,
    pub related: Vec<Label>,
    pub diff: Diff,
    /// Further facts, each with its heading, such as a mirror's flags.
    pub facts: Vec<(&'static str, String)>,
    /// A heading and a list of tests, which only the page shows whole.
    pub named: Option<(&'static str, Vec<String>)>,
    pub help: String,
    /// The same from run to run while lines shift.
    pub fingerprint: String,
    pub detail: Detail,
    /// Its headline says it all, so only the page quotes its code.
    pub is_brief: bool,
    /// It was there before the reference or the baseline, so this run does not answer for it.
    pub old: bool,
    /// An index into the document's tests.
    pub test: Option<usize>,
}

#[derive(Clone)]
pub struct Label {
    pub place: Place,
    pub text: String,
}

/// What findings of one rule may share. With their count it reads "`tests/a.py` lost 12 tests".
#[derive(Clone, PartialEq, Eq, Hash, Serialize)]
pub struct Cause {
    pub subject: String,
    pub verb: &'static str,
    pub noun: &'static str,
    /// Tells apart two causes that read the same.
    pub key: String,
}

impl Finding {
    /// An error with no help and no fingerprint yet.
    pub fn new(rule: &'static str, subject: &str, statement: &str, primary: Label) -> Self {
        Finding {
            severity: Severity::Error,
            rule,
            group: "Findings",
            kind: None,
            cause: None,
            count: 1,
            subject: subject.to_owned(),
            statement: statement.to_owned(),
            primary,
            related: Vec::new(),
            diff: Diff::default(),
            facts: Vec::new(),
            named: None,
            help: String::new(),
            fingerprint: String::new(),
            detail: Detail::Main,
            is_brief: false,
            old: false,
            test: None,
        }
    }

    /// An error in the words of the topic's manual entry.
    pub fn about(topic: Topic, subject: &str, primary: Label) -> Self {
        let entry = topic.entry();
        Finding {
            help: entry.fix.to_owned(),
            ..Finding::new(topic.id(), subject, entry.title, primary)
        }
    }

    /// One finding that stands for a list from [`by_cause`], on the evidence of its first.
    pub fn for_all(alike: &[&Finding]) -> Self {
        const MOST_QUOTED: usize = 4;
        /// Whoever has to pass the gate needs more names than whoever skims.
        const MOST_FAILING: usize = 20;
        let mut one = alike[0].clone();
        let (Some(cause), 2..) = (&alike[0].cause, alike.len()) else {
            return one;
        };
        if alike.iter().all(|it| it.subject == one.subject) {
            for other in alike.iter().take(MOST_QUOTED).skip(1) {
                let Label { place, text } = &other.primary;
                let mut facts = other.diff.facts();
                if facts.is_empty() {
                    facts.push(("also", format!("{text} (line {})", place.line)));
                }
                one.facts.extend(facts);
            }
            let rest = alike.len().saturating_sub(MOST_QUOTED);
            (one.facts).extend((rest > 0).then(|| ("and", format!("{rest} more"))));
        } else {
            let name = |it: &&Finding| format!("`{}` (line {})", it.subject, it.primary.place.line);
            let names: Vec<_> = alike.iter().map(name).collect();
            let names = match one.severity {
                Severity::Error => first_of(&names, MOST_FAILING),
                _ => some_of(&names),
            };
            one.facts.push(("these are", names));
        }
        one.count = alike.len();
        one.subject.clone_from(&cause.subject);
        one.statement = format!("{} {}", cause.verb, counted(alike.len(), cause.noun));
        one
    }

    pub fn headline(&self) -> String {
        format!("`{}` {}", self.subject, self.statement)
    }

    /// All that stands between the evidence and the help, each on one line with its heading.
    pub fn notes(&self) -> Vec<(&'static str, String)> {
        let mut notes = self.diff.facts();
        notes.extend(self.facts.iter().cloned());
        notes.extend((self.named.iter()).map(|(heading, names)| (*heading, some_of(names))));
        notes
    }

    /// What follows the headline, as sentences, for formats that quote no source.
    /// `refer` names a related place, given its index.
    pub fn sentences(
        &self,
        escape: impl Fn(&str) -> String,
        refer: impl Fn(usize, &Place) -> String,
    ) -> Vec<String> {
        let mut sentences = vec![format!("Evidence: {}.", escape(&self.primary.text))];
        for (index, label) in self.related.iter().enumerate() {
            let place = refer(index, &label.place);
            sentences.push(format!("See {place}: {}.", escape(&label.text)));
        }
        for (heading, fact) in self.notes() {
            let (initial, rest) = heading.split_at(1);
            let (initial, fact) = (initial.to_uppercase(), fact.trim_end_matches('.'));
            sentences.push(format!("{initial}{rest}: {}.", escape(fact)));
        }
        sentences.push(escape(&self.help));
        sentences
    }
}

impl Label {
    pub fn new(place: &Place, text: impl Into<String>) -> Self {
        let (place, text) = (place.clone(), text.into());
        Label { place, text }
    }
}

impl Cause {
    pub fn new(subject: &str, verb: &'static str, noun: &'static str) -> Self {
        Cause {
            subject: subject.to_owned(),
            verb,
            noun,
            key: String::new(),
        }
    }
}

/// The findings in their order, with those that share a cause where the first of them stood.
pub fn by_cause<'f>(findings: impl Iterator<Item = &'f Finding>) -> Vec<Vec<&'f Finding>> {
    let mut lists: Vec<Vec<_>> = Vec::new();
    let mut homes = HashMap::new();
    for found in findings {
        let home = found.cause.as_ref().map(|cause| {
            let key = (cause, found.rule, found.severity, found.kind, found.old);
            *homes.entry(key).or_insert(lists.len())
        });
        match home.and_then(|home| lists.get_mut(home)) {
            Some(list) => list.push(found),
            None => lists.push(vec![found]),
        }
    }
    lists
}

pub fn fingerprint(parts: &[&str]) -> String {
    let digest = Sha256::digest(parts.join("\0"));
    digest[..16].iter().map(|b| format!("{b:02x}")).collect()
}
