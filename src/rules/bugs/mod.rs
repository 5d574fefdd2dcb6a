//! Plans the bugs that `prove` plants and `cases --patches` writes. Nothing here runs.
//!
//! ```python
//! def shipping(total, weight):
//!     if weight > 30:
//!         raise TooHeavy(weight)
//!     return 0 if total >= 300 else weight * 2
//! ```
//!
//! | kind | before | after |
//! |---|---|---|
//! | `emptied` | the body | `return None` |
//! | `lost-guard` | `weight > 30` | `(weight > 30) and False` |
//! | `boundary` | `total >= 300` | `total > 300` |
//! | `wrong-part` | `weight * 2` | `weight + 2` |
//! | `swapped` | `total >= 300` | `not (total >= 300)` |
//!
//! `relevance.rs` asks the function's summary which code bears on its answer or its effects.
//! `finder.rs` walks that code; `effects.rs`, `conditions.rs` and `parts.rs` find its bugs, but for those
//! that `idle.rs` shows to change nothing. `choice.rs` keeps the likeliest survivor of each kind.
//!
//! Five bugs cannot visit every branch and condition, so the others get *reserves*. These are never
//! run. [`Plan::settle`] reports one only if nothing else names its function, and the run with no
//! bug has shown its fate: no test reaches it, or none makes its condition decide otherwise.

mod choice;
mod conditions;
mod effects;
mod faults;
mod finder;
mod hazards;
mod idle;
pub mod outcome;
mod parts;
mod relevance;
mod witnesses;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use self::choice::Planner;
use self::finder::{Candidate, Likelihood};
use self::hazards::Hazards;
use self::outcome::{Outcome, Trial};
use crate::base::ids::{BugKind, CaseKind, LanguageId};
use crate::base::place::{Place, Warning, WarningKind};
use crate::base::source::{Span, legible};
use crate::eval::value::Site;
use crate::lang::ir::Module;
use crate::lang::switch::{Edit, Form};
use crate::model::graph::locate::callee;
use crate::project::Project;
use crate::rules::cases::model::{Case, Subject, impossibility};
use crate::rules::functions::{Survey, Watch, Watched};

const MOST_IN_A_FUNCTION: usize = 5;

/// Folders of code that is not shipped. It gets bugs only if `--impl` names it.
const ASIDE: [&str; 6] = ["docs", "doc", "examples", "benches", "benchmarks", "fuzz"];

#[derive(Clone)]
pub struct PlantedBug {
    pub kind: BugKind,
    pub language: LanguageId,
    pub file: PathBuf,
    /// With the name of its class.
    pub function: String,
    pub place: Place,
    pub edit: Edit,
    /// The piece of the file that the edit replaces, widened until it is the first such on its line.
    pub before: String,
    pub after: String,
    /// Follows "no test notices if".
    pub description: String,
    pub prediction: Prediction,
    /// The tests that call its function, by their places in the audit.
    pub callers: Vec<usize>,
    /// The reason that a comment gives.
    pub impossible: Option<String>,
    pub is_reserve: bool,
}

#[derive(Clone, PartialEq, Eq)]
pub enum Prediction {
    Survives,
    /// By the test of this name, declared here.
    Caught(String, Place),
    Unknown,
}

/// What the audit says that one test lets through.
pub struct Claim {
    /// By its place in the audit.
    pub test: usize,
    pub bug: Option<PlantedBug>,
    /// The bug is on only some of its function's paths, so it shows nothing unless the test takes one.
    pub is_partial: bool,
}

#[derive(Default)]
pub struct Plan {
    /// The bugs of each function or schema, in the order in which they are tried.
    pub functions: Vec<Vec<PlantedBug>>,
    pub witnesses: Vec<Claim>,
    pub warnings: Vec<Warning>,
}

/// Tells what a change has touched.
pub trait Focus: Sync {
    fn holds_definition(&self, file: &Path, definition: Span) -> bool;
    fn holds_line(&self, file: &Path, line: &str) -> bool;
}

impl Prediction {
    pub fn word(&self) -> &'static str {
        match self {
            Prediction::Survives => "survives",
            Prediction::Caught(..) => "caught",
            Prediction::Unknown => "unknown",
        }
    }
}

impl PlantedBug {
    fn new(module: &Module, function: &str, found: Candidate) -> Self {
        let edit = found.edit;
        let source = &module.source;
        let line = source.line_span(source.line(edit.span.start));
        let head = source.slice(Span {
            end: edit.span.end,
            ..line
        });
        let is_first =
            head.find(source.slice(edit.span)) == Some((edit.span.start - line.start) as usize);
        let indent = (head.len() - head.trim_start().len()) as u32;
        let piece = if is_first {
            edit.span
        } else {
            Span {
                start: edit.span.start.min(line.start + indent),
                ..edit.span
            }
        };
        PlantedBug {
            kind: found.kind,
            language: module.language,
            file: source.path.clone(),
            function: function.to_owned(),
            place: source.place(edit.span),
            before: source.slice(piece).to_owned(),
            after: edit.within(source, piece),
            impossible: impossibility(Site {
                module,
                span: edit.span,
            }),
            edit,
            description: found.description,
            prediction: Prediction::Unknown,
            callers: Vec::new(),
            is_reserve: false,
        }
    }

    /// The bug that a case implies, if its fate can be foreseen.
    pub fn of_case(module: &Module, subject: &str, case: &Case) -> Option<Self> {
        let (bug, catcher) = case.prediction()?;
        let kind = if case.kind == CaseKind::Boundary {
            BugKind::Boundary
        } else {
            BugKind::LostGuard
        };
        let edit = Edit {
            span: bug.span,
            after: bug.replacement.clone(),
            form: Form::Fixed,
            body: bug.span,
        };
        let found = Candidate::new(kind, Likelihood::Likely, edit, bug.description.clone());
        Some(PlantedBug {
            prediction: catcher.map_or(Prediction::Survives, |it| {
                Prediction::Caught(it.name.clone(), it.place.clone())
            }),
            ..PlantedBug::new(module, subject, found)
        })
    }
}

impl Plan {
    /// `subjects` are those of `cases`, which lend their predictions and the bugs of their schemas.
    pub fn new(
        project: &Project,
        survey: &Survey,
        subjects: &[Subject],
        focus: Option<&dyn Focus>,
    ) -> Self {
        let (tests, options) = (&survey.audit.tests, project.layout.options);
        // In one project of a larger repository, only that project is meant.
        let here = std::slice::from_ref(&options.current_dir);
        let is_project = options.implementation.is_empty()
            && survey
                .functions
                .iter()
                .any(|it| it.file.starts_with(&here[0]) && it.status == Watch::Tested);
        let named = if is_project {
            here
        } else {
            &options.implementation
        };
        let is_aside = |file: &Path| {
            let folder = file
                .strip_prefix(&options.current_dir)
                .ok()
                .and_then(|it| it.iter().next());
            options.implementation.is_empty()
                && folder.is_some_and(|it| ASIDE.iter().any(|name| it == *name))
        };
        let is_wanted = |file: &Path, span| {
            !is_aside(file)
                && (named.is_empty() || named.iter().any(|it| file.starts_with(it)))
                && focus.is_none_or(|it| it.holds_definition(file, span))
        };
        let mut files: BTreeMap<&Path, (Vec<&Watched>, Vec<&Subject>)> = BTreeMap::new();
        for function in survey
            .functions
            .iter()
            .filter(|it| is_wanted(&it.file, it.span))
        {
            files.entry(&function.file).or_default().0.push(function);
        }
        for subject in subjects.iter().filter(|it| is_wanted(&it.file, it.id.span)) {
            files.entry(&subject.file).or_default().1.push(subject);
        }
        let modules = files
            .iter()
            .filter_map(|(file, work)| Some((project.module(file)?, work)));
        let languages: FxHashSet<_> = tests.iter().map(|it| it.language).collect();
        let (mut warnings, mut untested) = (Vec::new(), FxHashSet::default());
        let is_usable = |(module, _): &(&Module, _)| {
            let message = match module.language {
                language if !languages.contains(&language) && !untested.insert(language) => {
                    return false;
                }
                language if !languages.contains(&language) => format!(
                    "no bug is planted in {language} code, since no test is in that language"
                ),
                _ if legible(&module.source.text) != module.source.text => {
                    "no bug is planted in this file, since it is not in UTF-8".to_owned()
                }
                _ => return true,
            };
            warnings.push(Warning {
                path: module.source.shown.clone(),
                line: 1,
                message,
                kind: WarningKind::Refused,
            });
            false
        };
        let modules: Vec<_> = modules.filter(is_usable).collect();
        let hazards = Hazards::of(project, &survey.functions);
        let witnesses = witnesses::claims(project, survey, &hazards, focus, &is_wanted);
        let each = modules
            .par_iter()
            .flat_map_iter(|&(module, (functions, subjects))| {
                let planner = Planner {
                    project,
                    module,
                    tests,
                    focus,
                    hazards: &hazards,
                    witnesses: &witnesses,
                };
                planner.file(functions, subjects)
            });
        let mut functions: Vec<_> = each.filter(|bugs: &Vec<_>| !bugs.is_empty()).collect();
        // If the budget ends, what is left out is what no changed line holds.
        let is_changed =
            |bug: &PlantedBug| focus.is_none_or(|it| it.holds_line(&bug.file, &bug.place.text));
        functions.sort_by_key(|bugs| !bugs.iter().any(is_changed));
        Plan {
            functions,
            witnesses,
            warnings,
        }
    }

    /// Keeps every `count`th function and witness, from the one at `first`.
    pub fn keep_share(&mut self, first: usize, count: usize) {
        fn share<T>(all: &mut Vec<T>, first: usize, count: usize) {
            *all = all.drain(..).skip(first).step_by(count).collect();
        }
        share(&mut self.functions, first, count);
        share(&mut self.witnesses, first, count);
    }

    /// Drops the reserves, and their `trials` if the plan was run. In a function that nothing else
    /// names, the first that no test can notice takes the place of the bug of its kind, or a free one.
    pub fn settle(&mut self, trials: &mut Vec<Trial>) {
        let is_missed = |it: &Option<Trial>| {
            it.as_ref()
                .is_some_and(|it| matches!(it.outcome, Outcome::Survived | Outcome::Unreached))
        };
        let mut left = std::mem::take(trials).into_iter();
        for bugs in &mut self.functions {
            let tried = bugs.drain(..).map(|bug| (bug, left.next()));
            let (reserves, mut kept): (Vec<_>, Vec<_>) = tried.partition(|it| it.0.is_reserve);
            if !kept.iter().any(|it| is_missed(&it.1))
                && let Some(reserve) = reserves
                    .into_iter()
                    .find(|it| is_missed(&it.1) && it.0.impossible.is_none())
            {
                kept.retain(|it| it.0.kind != reserve.0.kind);
                kept.truncate(MOST_IN_A_FUNCTION - 1);
                kept.push(reserve);
            }
            for (bug, trial) in kept {
                bugs.push(bug);
                trials.extend(trial);
            }
        }
        self.functions.retain(|it| !it.is_empty());
    }

    pub fn bugs(&self) -> impl Iterator<Item = &PlantedBug> {
        self.functions.iter().flatten()
    }

    /// The bugs, then those of the witnesses. A bug's place here is the number of its switch.
    pub fn all(&self) -> impl Iterator<Item = &PlantedBug> {
        self.bugs()
            .chain(self.witnesses.iter().filter_map(|it| it.bug.as_ref()))
    }
}
