//! Cases and what the tests show about them, as plain data.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::base::ids::{CaseKind, Disposition, LanguageId};
use crate::base::place::Place;
use crate::base::source::Span;
use crate::eval::value::Site;
use crate::lang::comments;
use crate::model::graph::Id;
use crate::rules::functions::is_mirror;
use crate::rules::verdict::Verdict;

use super::covering::KnownRow;

/// A function or schema that tests use, with its cases.
#[derive(Serialize, Deserialize)]
pub struct Subject {
    pub id: Id,
    pub name: String,
    /// The name with that of its class.
    pub title: String,
    pub language: LanguageId,
    pub file: PathBuf,
    pub place: Place,
    pub cases: Vec<Case>,
    /// Its finite parameters, if it has two or more.
    pub parameters: Vec<Finite>,
    /// The values that each call gives them.
    pub rows: Vec<KnownRow>,
    /// Further calls that cover what the tests leave out, each as its arguments.
    pub proposals: Vec<String>,
}

/// A parameter with every value that it can take, as the source would spell it.
#[derive(Serialize, Deserialize)]
pub struct Finite {
    pub name: String,
    pub values: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Case {
    pub kind: CaseKind,
    pub place: Place,
    /// What a test would have to do, worded to follow "no test".
    pub demand: String,
    /// The reason that a comment gives.
    pub impossible: Option<String>,
    /// What would go unnoticed if no test met the case.
    pub bug: Option<Bug>,
    pub covered_by: Option<Witness>,
    pub caught_by: Option<(Witness, Bug)>,
    pub doubt: Option<Doubt>,
    /// Some call could notice the bug, though it does not meet the case.
    pub is_passed_through: bool,
    /// The file to which its bug was written.
    pub patch: Option<String>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Witness {
    pub name: String,
    pub place: Place,
    pub is_mirror: bool,
}

/// One edit of the subject's file.
#[derive(Clone, Serialize, Deserialize)]
pub struct Bug {
    pub span: Span,
    pub replacement: String,
    pub description: String,
}

/// Why a case is `unknown`. The first one that applies is reported.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Doubt {
    TooMany,
    Mirror,
    Reassigned,
    Generated,
    Ambiguous,
    Opaque,
    Unreadable,
    Indirect,
}

/// What one call means for one case.
pub enum Meeting {
    Misses,
    /// It may go through the case, but checks nothing that depends on it.
    PassesThrough,
    Doubt(Doubt),
    /// With the bug that it is sure to catch.
    Meets(Option<Bug>),
}

impl From<&Verdict> for Witness {
    fn from(test: &Verdict) -> Self {
        Witness {
            name: test.name.clone(),
            place: test.place.clone(),
            is_mirror: is_mirror(test),
        }
    }
}

impl Subject {
    pub fn new(name: &str, site: Site, cases: Vec<Case>) -> Self {
        Subject {
            id: Id::at(site),
            name: name.to_owned(),
            title: name.to_owned(),
            language: site.module.language,
            file: site.module.source.path.clone(),
            place: site.module.source.place(site.span),
            cases,
            parameters: Vec::new(),
            rows: Vec::new(),
            proposals: Vec::new(),
        }
    }

    pub fn is_schema(&self) -> bool {
        self.cases.iter().any(|case| case.kind == CaseKind::Field)
    }

    pub fn add_row(&mut self, row: KnownRow) {
        if !self.rows.contains(&row) {
            self.rows.push(row);
        }
    }
}

impl Doubt {
    pub fn phrase(self) -> &'static str {
        match self {
            Doubt::TooMany => "the function has too many pairs to list",
            Doubt::Mirror => "only a mirror meets it",
            Doubt::Reassigned => "the parameter is reassigned first",
            Doubt::Generated => "a test generates its inputs",
            Doubt::Ambiguous => "a test may expect this failure or another",
            Doubt::Opaque => "the guard, limit or validator cannot be worked out",
            Doubt::Unreadable => "a test passes inputs that cannot be read",
            Doubt::Indirect => "tests also reach it through other code",
        }
    }
}

impl Case {
    pub fn new(kind: CaseKind, site: Site, demand: String, bug: Option<Bug>) -> Self {
        Case {
            kind,
            place: site.module.source.place(site.span),
            demand,
            impossible: impossibility(site),
            bug,
            covered_by: None,
            caught_by: None,
            doubt: None,
            is_passed_through: false,
            patch: None,
        }
    }

    pub fn note(&mut self, meeting: Meeting, test: &Witness) {
        match meeting {
            Meeting::Misses => {}
            Meeting::PassesThrough => self.is_passed_through = true,
            Meeting::Doubt(doubt) => self.suspect(doubt),
            Meeting::Meets(_) if test.is_mirror => self.suspect(Doubt::Mirror),
            Meeting::Meets(catches) => {
                self.covered_by.get_or_insert_with(|| test.clone());
                if self.caught_by.is_none() {
                    self.caught_by = catches.map(|bug| (test.clone(), bug));
                }
            }
        }
    }

    pub fn suspect(&mut self, doubt: Doubt) {
        self.doubt = Some(self.doubt.map_or(doubt, |earlier| earlier.min(doubt)));
    }

    /// Takes in what the tests of a later file show.
    pub fn absorb(&mut self, later: Case) {
        self.covered_by = self.covered_by.take().or(later.covered_by);
        self.caught_by = self.caught_by.take().or(later.caught_by);
        self.is_passed_through |= later.is_passed_through;
        later
            .doubt
            .into_iter()
            .for_each(|doubt| self.suspect(doubt));
    }

    pub fn disposition(&self) -> Disposition {
        if self.impossible.is_some() {
            Disposition::Impossible
        } else if self.covered_by.is_some() {
            Disposition::Covered
        } else if self.doubt.is_some() {
            Disposition::Unknown
        } else {
            Disposition::NeedsDecision
        }
    }

    /// The bug to plant, with the test that will catch it; with none, it will survive.
    pub fn prediction(&self) -> Option<(&Bug, Option<&Witness>)> {
        match self.disposition() {
            Disposition::NeedsDecision if !self.is_passed_through => {
                Some((self.bug.as_ref()?, None))
            }
            Disposition::Covered => self.caught_by.as_ref().map(|(test, bug)| (bug, Some(test))),
            _ => None,
        }
    }
}

/// The reason in an `impossible` comment on the line, or alone above it and its attributes.
pub fn impossibility(site: Site) -> Option<String> {
    let (module, source) = (site.module, &site.module.source);
    let on = |line| {
        let found = module.comments_in(source.line_span(line)).iter();
        found
            .copied()
            .find_map(|it| Some((it, comments::directive(module, it, "impossible")?)))
    };
    let line = source.line(site.span.start);
    let above = (1..line)
        .rev()
        .find(|line| !module.is_attribute_line(*line))
        .and_then(on);
    let above = above.filter(|(comment, _)| comments::stands_alone(module, *comment));
    on(line).or(above).map(|(_, reason)| reason.to_owned())
}

/// Source text on one line, short enough for a message.
pub fn quote(text: &str) -> String {
    const MOST: usize = 80;
    let line = text.split_whitespace().collect::<Vec<_>>().join(" ");
    match line.char_indices().nth(MOST) {
        Some((end, _)) => format!("`{}...`", &line[..end]),
        None => format!("`{line}`"),
    }
}
