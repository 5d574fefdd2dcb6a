//! The cases that a function's code implies, and whether the tests meet them.
//!
//! Each test file is traced as for an audit, and each call that it makes is held against the
//! cases of the function or schema that it calls. What the files show is then added up.

mod boundaries;
mod covering;
mod datum;
mod exits;
mod expectation;
mod finite;
mod function;
mod gather;
mod guards;
mod model;
mod operations;
mod outline;
mod pairs;
mod patches;
mod reach;
mod report;
mod schema;
mod terms;
mod walk;

use std::collections::BTreeSet;
use std::collections::hash_map::Entry;

use anyhow::{Result, bail};
use ignore::gitignore::Gitignore;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::cli::{CasesArgs, GateArgs, VerdictArgs};
use crate::discover::Scope;
use crate::git::{self, Repository};
use crate::ids::Disposition;
use crate::project::{Layout, Project, Side};
use crate::settings::{Settings, current_dir};
use crate::source::{Disk, decode};
use crate::verdict::Audit;
use crate::{audit, comments, gate, limits, output};
use covering::Strength;
use model::{Doubt, Subject};
use reach::{Reach, Roots};
use report::Listing;

/// Runs `mirror-audit cases`, and says whether every case is decided.
pub fn run(args: &CasesArgs) -> Result<bool> {
    report::require_formats(&args.output)?;
    let gate = GateArgs {
        strict: args.strict,
        ..Default::default()
    };
    let settings = Settings::resolve(&current_dir()?, &args.scope, &gate, &VerdictArgs::default())?;
    let project = Project::new(Layout::new(&Disk, &settings.options));
    let (mut audit, mut subjects, roots) = gather_all(&project, &settings);
    audit.warnings.extend(project.take_refusals());
    audit.warnings.sort();
    audit.warnings.dedup();
    gate::require_scored_test(&settings, &audit)?;
    if let Some(reference) = &args.since {
        keep_changed(&mut subjects, &project, &settings, reference)?;
    }
    require_reasons(&subjects, &project)?;

    let strength = if args.strength == 3 {
        Strength::Triples
    } else {
        Strength::Pairs
    };
    let pool = rayon::ThreadPoolBuilder::new()
        .stack_size(limits::STACK_BYTES)
        .build()?;
    pool.install(|| {
        doubt_indirect(&mut subjects, &roots, &project, &settings);
        subjects
            .par_iter_mut()
            .for_each(|it| it.proposals = pairs::propose(it, strength));
    });
    let patched = args
        .patches
        .as_ref()
        .map_or(Ok(()), |folder| patches::write(folder, &mut subjects));

    let listing = Listing {
        subjects: &subjects,
        warnings: &audit.warnings,
        since: args.since.as_deref(),
        strength,
        repository_prefix: gate::repository_prefix(&settings.options.current_dir),
    };
    let strictness = gate::heed_warnings(&settings, &audit);
    output::deliver(&args.output, |format, style| listing.render(format, style))?;
    patched.and(strictness)?;
    Ok(listing.count(Disposition::NeedsDecision) == 0)
}

/// The subjects that have cases, in path and line order.
fn gather_all(project: &Project, settings: &Settings) -> (Audit, Vec<Subject>, Roots) {
    let found = settings.scope.discover(&settings.options.current_dir);
    let mut audit = Audit {
        tests: Vec::new(),
        warnings: found.warnings,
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

fn doubt_indirect(subjects: &mut [Subject], roots: &Roots, project: &Project, settings: &Settings) {
    let mut folders = settings.options.implementation.clone();
    if folders.is_empty() {
        let root = |it: &Subject| {
            project
                .layout
                .root(&it.file)
                .unwrap_or(settings.folder())
                .to_owned()
        };
        folders = subjects
            .iter()
            .map(root)
            .chain([settings.folder().to_owned()])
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

/// Keeps those whose text stood in no changed file before, so one that only moved is left out.
fn keep_changed(
    subjects: &mut Vec<Subject>,
    project: &Project,
    settings: &Settings,
    reference: &str,
) -> Result<()> {
    let repository = Repository::holding(settings.folder())?;
    let changes = repository.changes(&repository.merge_base(reference)?, git::Side::WorkingTree)?;
    let changed: BTreeSet<_> = changes
        .suspects
        .iter()
        .filter(|path| audit::is_source(path))
        .collect();
    let earlier = changed
        .iter()
        .filter_map(|path| changes.before.read(path).ok());
    let earlier: Vec<_> = earlier.map(|bytes| decode(&bytes)).collect();
    subjects.retain(|subject| {
        let text = project
            .module(&subject.file)
            .map_or("", |it| it.source.slice(subject.span));
        changed.contains(&subject.file) && !earlier.iter().any(|file| holds_whole(file, text))
    });
    changes.require_complete()
}

/// Whether a file holds a definition that then goes no further, as an indented body may.
fn holds_whole(file: &str, definition: &str) -> bool {
    let indent = |line: &str| line.len() - line.trim_start().len();
    file.match_indices(definition).any(|(at, _)| {
        let first = file[file[..at].rfind('\n').map_or(0, |it| it + 1)..]
            .lines()
            .next()
            .unwrap_or("");
        let mut after = file[at + definition.len()..].lines();
        let ends_its_line = !after.next().unwrap_or("").contains(char::is_alphanumeric);
        ends_its_line
            && after
                .find(|line| !line.trim().is_empty())
                .is_none_or(|line| indent(line) <= indent(first))
    })
}

fn require_reasons(subjects: &[Subject], project: &Project) -> Result<()> {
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
