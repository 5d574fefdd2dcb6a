//! Finds the function that a witness is about, and plants the witness there.

use std::cmp::Reverse;
use std::path::Path;

use compact_str::CompactString;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::finder::{Candidate, Finder};
use super::hazards::Hazards;
use super::relevance::has_word;
use super::{Claim, Focus, PlantedBug, Prediction, callee};
use crate::base::files::normalise;
use crate::base::ids::{BugKind, MirrorKind};
use crate::base::naming;
use crate::base::source::Span;
use crate::lang;
use crate::model::graph::locate::with_reader;
use crate::project::Project;
use crate::rules::functions::{Survey, Watched};
use crate::rules::observed::Bug;
use crate::rules::verdict::{Fault, Verdict};

type Words = FxHashSet<CompactString>;

/// With a focus, those of the tests that changed or that are about a function which did.
pub fn claims(
    project: &Project,
    survey: &Survey,
    hazards: &Hazards,
    focus: Option<&dyn Focus>,
    is_wanted: &(dyn Fn(&Path, Span) -> bool + Sync),
) -> Vec<Claim> {
    let absolute = |path: &str| normalise(&project.layout.options.current_dir.join(path));
    let is_changed = |test: &Verdict| {
        let file = absolute(&test.place.path);
        let lines = |focus: &dyn Focus| {
            let text = &project.module(&file)?.source.text;
            let mut lines = text.lines().take(test.end_line).skip(test.place.line - 1);
            lines.find(|it| focus.holds_line(&file, it))
        };
        focus.is_none_or(|it| lines(it).is_some())
    };
    let index = std::sync::LazyLock::new(|| Index::new(project, &survey.functions));
    let tests = survey.audit.tests.par_iter().enumerate();
    let accused =
        tests.filter(|(_, it)| it.kind == Some(MirrorKind::Hollow) || it.unobserved.is_some());
    let each = accused.filter_map(|(at, test)| {
        let target = index.target(at, test);
        let is_in_scope = match target {
            Some(function) => {
                is_wanted(&function.file, function.span) || focus.is_some() && is_changed(test)
            }
            None => is_changed(test),
        };
        is_in_scope.then(|| {
            let is_run = target.is_some_and(|it| it.mirrors.contains(&at))
                || matches!(
                    test.fault,
                    Some(Fault::WrongAnswer {
                        function: Some(_),
                        ..
                    })
                );
            let bug = target.and_then(|it| plant(project, hazards, test, it, is_run));
            let is_spoilt = bug.as_ref().is_some_and(|it| it.kind != BugKind::Emptied);
            let is_partial = is_run && is_spoilt && test.unobserved.is_none();
            Claim {
                test: at,
                bug,
                is_partial,
            }
        })
    });
    each.collect()
}

/// The functions, by each word of their names and of their files' names.
struct Index<'i> {
    project: &'i Project<'i>,
    functions: &'i [Watched],
    by_word: FxHashMap<CompactString, Vec<&'i Watched>>,
}

fn own_name(function: &Watched) -> &str {
    function.name.rsplit(['.', ':']).next().unwrap_or_default()
}

/// Those of `test_cart_rules.py` are `cart` and `rules`.
fn file_words(path: &str) -> Words {
    let name = path.rsplit(['/', '\\']).next().unwrap_or(path);
    telling_words(name.split('.').next().unwrap_or(name))
}

fn telling_words(name: &str) -> Words {
    const FILLERS: &str = "test tests spec a an the and or to of in on for from with is not";
    naming::words(name)
        .filter(|it| !has_word(it, FILLERS))
        .collect()
}

impl<'i> Index<'i> {
    fn new(project: &'i Project<'i>, functions: &'i [Watched]) -> Self {
        let mut by_word: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for function in functions {
            let mut words = file_words(&function.place.path);
            words.extend(telling_words(own_name(function)));
            words
                .into_iter()
                .for_each(|it| by_word.entry(it).or_default().push(function));
        }
        Index {
            project,
            functions,
            by_word,
        }
    }

    fn target(&self, at: usize, test: &Verdict) -> Option<&'i Watched> {
        let mut all = self.functions.iter();
        if let Some(part) = &test.unobserved {
            return all.rfind(|it| it.place.path == part.path && it.span.contains(part.span));
        }
        if let Some(original) = test.copy.as_ref().and_then(|it| it.original.as_ref()) {
            return all.rfind(|it| {
                it.place.path == original.path
                    && (it.place.line..=it.end_line).contains(&original.line)
            });
        }
        let (name, class) = match test.fault.as_ref()? {
            Fault::InUserOf(class) => (None, Some(class)),
            Fault::AlwaysFails(name)
            | Fault::NoAnswer(name)
            | Fault::WrongAnswer { function: name, .. } => (name.as_deref(), None),
        };
        let (title, file) = (telling_words(&test.name), file_words(&test.place.path));
        let sought = name.map_or_else(|| &title | &file, telling_words);
        let near = sought
            .iter()
            .filter_map(|it| self.by_word.get(it))
            .flatten();
        let ranked = near.filter_map(|&function| {
            (lang::of_path(&function.file)?.id() == test.language).then_some(())?;
            let (words, own_file) = (
                telling_words(own_name(function)),
                file_words(&function.place.path),
            );
            let (named, is_called) = (
                words.intersection(&title).count(),
                function.mirrors.contains(&at),
            );
            let (is_named, is_twin) = (named > 1 && named == words.len(), own_file == file);
            // `cart` tells no function of `cart.py` from another.
            let telling = words
                .intersection(&title)
                .filter(|it| !file.contains(*it))
                .count();
            let fits = match (name, class) {
                (Some(name), _) => {
                    own_name(function) == name && (is_called || is_twin || words.len() > 1)
                }
                (_, Some(class)) => {
                    !is_called && !function.name.starts_with(class) && self.names(function, class)
                }
                _ => {
                    is_named
                        || is_called && named > 0
                        || own_file.is_subset(&file) && telling > usize::from(!is_twin)
                }
            };
            fits.then_some((
                (is_called && name.is_some(), is_named, is_twin, named),
                function,
            ))
        });
        let best = ranked.max_by_key(|(rank, it)| (*rank, Reverse((&it.file, it.span))));
        best.map(|it| it.1)
    }

    fn names(&self, function: &Watched, class: &str) -> bool {
        let module = self.project.module(&function.file);
        module.is_some_and(|it| it.identifiers(function.span).any(|it| it == class))
    }
}

fn plant(
    project: &Project,
    hazards: &Hazards,
    test: &Verdict,
    function: &Watched,
    is_run: bool,
) -> Option<PlantedBug> {
    let module = project.module(&function.file)?;
    let found = with_reader(project, &function.file, module.language, |reader| {
        let (callee, words) = (
            callee(reader, &function.file, function.span)?,
            FxHashSet::default(),
        );
        let mut finder = Finder::new(reader, callee, hazards, &words);
        let does = |what: &str| format!("`{}` {what}", function.name);
        let (found, description) = match (&test.unobserved, &test.fault) {
            (Some(part), _) => {
                let found = match part.bug {
                    Bug::LostEffect => finder.lose(part.span),
                    Bug::WrongPart | Bug::WrongRequest => finder.make_wrong(part.span),
                    Bug::DroppedArgument => finder.ignore(part.span),
                };
                (found, part.fault())
            }
            (_, Some(Fault::NoAnswer(_))) => (finder.do_nothing(), does("gives nothing")),
            (_, Some(Fault::AlwaysFails(_))) => (finder.fail(), does("always fails")),
            _ if test.copy.as_ref().is_some_and(|it| it.original.is_some()) => {
                (finder.fail(), does("always fails"))
            }
            (
                _,
                Some(Fault::WrongAnswer {
                    field, is_verdict, ..
                }),
            ) if is_run => (
                finder.give_wrong(field.as_deref(), *is_verdict),
                does("goes wrong"),
            ),
            // No type has to be kept for a test that does not call the function.
            _ => (
                finder
                    .give_wrong(None, false)
                    .or_else(|| finder.do_nothing()),
                does("goes wrong"),
            ),
        };
        Some(Candidate {
            description,
            ..found?
        })
    })?;
    Some(PlantedBug {
        prediction: Prediction::Survives,
        ..PlantedBug::new(module, &function.name, found)
    })
}
