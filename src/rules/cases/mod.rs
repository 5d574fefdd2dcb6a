//! The cases that a function's code implies, and whether the tests meet them.
//!
//! Each test file is traced as for an audit, and each call that it makes is held against the
//! cases of the function or schema that it calls. What the files show is then added up.

mod boundaries;
pub mod covering;
mod exits;
mod expectation;
mod finite;
mod function;
mod gather;
mod guards;
pub mod model;
mod outline;
mod pairs;
mod reach;
mod schema;

use std::collections::BTreeSet;
use std::collections::hash_map::Entry;
use std::path::Path;

use anyhow::{Result, bail};
use ignore::gitignore::Gitignore;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::base::limits;
use crate::base::place::{Warning, WarningKind};
use crate::lang::comments;
use crate::lang::layout::Side;
use crate::project::Project;
use crate::project::discovery::Scope;
use crate::rules::audit;
use crate::rules::verdict::Audit;
use covering::Strength;
use model::{Doubt, Subject};
use reach::{Reach, Roots};

/// The subjects that have cases, in path and line order.
pub fn gather_all(project: &Project, scope: &Scope) -> (Audit, Vec<Subject>, Roots) {
    let found = scope.discover(&project.layout.options.current_dir);
    let mut audit = Audit {
        warnings: found.warnings,
        ..Audit::default()
    };
    let (mut subjects, mut roots) = (FxHashMap::default(), Roots::default());
    for mut part in audit::for_each_file(project, &found.files, &|| {}, gather::gather) {
        audit.tests.append(&mut part.audit.tests);
        audit.warnings.append(&mut part.audit.warnings);
        roots.absorb(part.roots);
        for mut later in part.subjects.into_iter().filter(|it| !it.cases.is_empty()) {
            match subjects.entry(later.key) {
                Entry::Vacant(slot) => {
                    slot.insert(later);
                }
                Entry::Occupied(slot) => {
                    let subject = slot.into_mut();
                    subject.rows.append(&mut later.rows);
                    for (case, later) in subject.cases.iter_mut().zip(later.cases) {
                        case.absorb(later);
                    }
                }
            }
        }
    }
    let mut subjects: Vec<Subject> = subjects.into_values().collect();
    subjects.sort_by_cached_key(|it| (it.place.path.clone(), it.span));
    for subject in &mut subjects {
        subject
            .cases
            .sort_by_key(|case| (case.place.line, case.place.column));
    }
    (audit, subjects, roots)
}

/// Allows for calls through other code, and proposes calls for the pairs that are left.
pub fn conclude(
    subjects: &mut [Subject],
    roots: &Roots,
    project: &Project,
    folder: &Path,
    strength: Strength,
) -> Result<()> {
    let pool = rayon::ThreadPoolBuilder::new()
        .stack_size(limits::STACK_BYTES)
        .build()?;
    pool.install(|| {
        doubt_indirect(subjects, roots, project, folder);
        subjects
            .par_iter_mut()
            .for_each(|it| it.proposals = pairs::propose(it, strength));
    });
    Ok(())
}

fn doubt_indirect(subjects: &mut [Subject], roots: &Roots, project: &Project, folder: &Path) {
    let mut folders = project.layout.options.implementation.clone();
    if folders.is_empty() {
        let root = |it: &Subject| project.layout.root(&it.file).unwrap_or(folder).to_owned();
        folders = subjects
            .iter()
            .map(root)
            .chain([folder.to_owned()])
            .collect();
        folders.sort();
        folders.dedup_by(|inner, outer| inner.starts_with(outer));
    }
    let mut files = Scope::new(folders, Gitignore::empty()).sources();
    files.retain(|file| project.layout.side(file) != Side::Test);
    let files: BTreeSet<_> = files
        .iter()
        .chain(subjects.iter().map(|it| &it.file))
        .collect();
    let modules: Vec<_> = files
        .par_iter()
        .filter_map(|file| project.module(file))
        .collect();
    let reach = Reach::new(&modules, roots);
    let is_indirect: Vec<_> = subjects.iter().map(|it| reach.is_indirect(it)).collect();
    for (subject, _) in subjects.iter_mut().zip(is_indirect).filter(|it| it.1) {
        subject
            .cases
            .iter_mut()
            .for_each(|case| case.suspect(Doubt::Indirect));
    }
}

pub fn require_reasons(subjects: &[Subject], project: &Project) -> Result<()> {
    let files: BTreeSet<_> = subjects.iter().map(|it| &it.file).collect();
    let mut places = Vec::new();
    for module in files.into_iter().filter_map(|file| project.module(file)) {
        let bare = module
            .comments
            .iter()
            .filter(|it| comments::directive(module, **it, "impossible") == Some(""));
        places.extend(
            bare.map(|it| format!("{}:{}", module.source.shown, module.source.line(it.start))),
        );
    }
    if !places.is_empty() {
        bail!(
            "{}: the comment gives no reason\n\
             Write `mirror-audit: impossible <reason>`, so that a reader can judge it.",
            places.join(", ")
        );
    }
    Ok(())
}

/// One for each function whose pairs are not listed.
pub fn warnings(subjects: &[Subject]) -> impl Iterator<Item = Warning> {
    let is_cut = |it: &&Subject| {
        it.cases
            .iter()
            .any(|case| case.doubt == Some(Doubt::TooMany) && case.impossible.is_none())
    };
    subjects.iter().filter(is_cut).map(|it| Warning {
        path: it.place.path.clone(),
        line: it.place.line,
        message: format!(
            "the pairs of `{}` are not listed, since it has more than {}",
            it.title,
            pairs::MOST_PAIRS
        ),
        kind: WarningKind::Limit,
    })
}
