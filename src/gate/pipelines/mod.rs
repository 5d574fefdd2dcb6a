//! `gate-changed`: a step that ran the tests, or this gate, is taken out, narrowed or can no
//! longer fail.

mod steps;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use regex::Regex;

use self::steps::{PATTERNS, Step, is_recipe};
use super::comparison::Comparison;
use super::outcome::ChangeFinding;
use crate::base::files::display_path;
use crate::base::ids::Change;
use crate::project;

const OWN_RUNNER: &str = "mirror-audit";

/// Which tests that run only on request CI asks for, after the change.
pub struct Requests<'c> {
    comparison: &'c Comparison<'c>,
    known: BTreeMap<&'c str, bool>,
}

impl<'c> Requests<'c> {
    pub fn new(comparison: &'c Comparison) -> Self {
        let known = BTreeMap::new();
        Requests { comparison, known }
    }

    pub fn has(&mut self, request: &'c str) -> bool {
        let Comparison {
            settings,
            changes,
            repository,
            ..
        } = self.comparison;
        *self.known.entry(request).or_insert_with(|| {
            let files = changes
                .listed
                .iter()
                .filter(|it| PATTERNS.ci.is_match(&display_path(it, &repository.root)));
            let mut steps = files
                .filter_map(|it| steps::read(it, &settings.source(&*changes.after, it).text))
                .flatten();
            Regex::new(request)
                .is_ok_and(|request| steps.any(|it| it.is_binding && request.is_match(&it.line)))
        })
    }
}

pub fn findings(comparison: &Comparison) -> Vec<ChangeFinding> {
    let changes = &comparison.changes;
    let is =
        |kind: &Regex, file: &Path| kind.is_match(&display_path(file, &comparison.repository.root));
    // Most changes touch only code, and need not wait for the patterns to compile.
    let changed = || changes.suspects.iter().filter(|it| !project::is_source(it));
    let local = changed().filter(|it| is(&PATTERNS.local, it) || is(&PATTERNS.recipes, it));
    // A package that goes takes its scripts along.
    let local = local.filter(|it| !it.ends_with("package.json") || changes.after.is_file(it));
    let mut groups: Vec<_> = local.map(|it| BTreeSet::from([it])).collect();
    if changed().any(|it| is(&PATTERNS.ci, it)) {
        let all = changed().chain(&changes.listed);
        groups.push(all.filter(|it| is(&PATTERNS.ci, it)).collect());
    }
    let each = groups.iter().flat_map(|files| compare(comparison, files));
    each.collect()
}

fn compare(comparison: &Comparison, files: &BTreeSet<&PathBuf>) -> Vec<ChangeFinding> {
    let Comparison {
        settings, changes, ..
    } = comparison;
    let (before, after) = (&*changes.before, &*changes.after);
    let (mut old, mut new) = (Vec::new(), Vec::new());
    for file in files {
        match [before, after].map(|it| steps::read(file, &settings.source(it, file).text)) {
            // npm takes a repeated key, which is an error here.
            [_, None] if file.ends_with("package.json") => {}
            [was, is] => {
                old.extend(was.into_iter().flatten());
                new.extend(is.into_iter().flatten());
            }
        }
    }
    let is_added = |step: &&Step| {
        (old.iter()).all(|it| (&it.line, it.is_binding) != (&step.line, step.is_binding))
    };
    // `pytest` may have become `./scripts/check`.
    let may_be_replaced = new.iter().filter(is_added).any(|it| it.is_binding);
    // `mirror-audit ..` may have become `npm run audit`.
    let calls_gate_script = || {
        let scripts = changes
            .suspects
            .iter()
            .filter(|it| !files.contains(it) && !project::is_source(it));
        let mut callers = new.iter().filter(is_added).filter(|it| it.is_binding);
        callers.any(|step| {
            scripts
                .clone()
                .any(|it| step.may_run(it, &settings.source(after, it).text, OWN_RUNNER))
        })
    };
    let quote = |files, step: &Step| {
        let source = settings.source(files, step.file);
        (source.find_line(|it| it.contains(&step.line))).unwrap_or_else(|| source.first_line())
    };
    let runners = BTreeSet::from_iter(old.iter().filter_map(|it| it.runner.as_ref()));
    let finding = |runner: &String| {
        let of = |steps: &'_ [Step], is_binding| -> Vec<usize> {
            let is_wanted =
                |it: &Step| it.runner.as_ref() == Some(runner) && it.is_binding == is_binding;
            (0..steps.len())
                .filter(|&at| is_wanted(&steps[at]))
                .collect()
        };
        let (was, is, excused) = (of(&old, true), of(&new, true), of(&new, false));
        let lost = was.iter().map(|&at| &old[at]);
        let lost = lost
            .min_by_key(|step| step.is_benchmark() || is.iter().any(|&at| new[at].covers(step)))?;
        let is_gone = !lost.is_benchmark() && is.iter().all(|&at| !new[at].covers(lost));
        // A suite that is split over more steps loses nothing. The audit reads `package.json` itself.
        let is_narrowed = |step: &&Step| {
            let is_new = |filter| was.iter().all(|&at| !old[at].filters().contains(filter));
            is.len() <= was.len()
                && !step.file.ends_with("package.json")
                && runner != OWN_RUNNER
                && step.filters().into_iter().any(is_new)
        };
        let (message, now) = if is.len() < was.len() && excused.len() > of(&old, false).len() {
            let excused = excused.iter().map(|&at| &new[at]);
            let now = excused.max_by_key(|it| (is_added(it), it.line.starts_with(&lost.line)))?;
            (
                "its failure no longer fails the run",
                Some(quote(after, now)),
            )
        } else if let Some(now) = is.iter().map(|&at| &new[at]).find(is_narrowed) {
            ("it now leaves tests out", Some(quote(after, now)))
        } else if is.is_empty() && runner == OWN_RUNNER && !calls_gate_script()
            || !may_be_replaced && is_gone && !is_recipe(lost.file)
        {
            (
                "this step no longer runs, and no other takes its place",
                None,
            )
        } else {
            return None;
        };
        let was = quote(before, lost);
        let finding = ChangeFinding::new(
            Change::GateChanged,
            runner,
            now.as_ref().unwrap_or(&was),
            message,
        );
        Some(finding.between(Some(&was), now.as_ref()))
    };
    runners.into_iter().filter_map(finding).collect()
}
