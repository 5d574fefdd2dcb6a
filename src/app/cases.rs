//! `mirror-audit cases`: lists the cases of the code that tests call.

use std::collections::BTreeSet;

use anyhow::{Result, bail};

use super::cli::{CasesArgs, GateArgs, OutputArgs, VerdictArgs};
use super::settings::{self, current_dir};
use super::{output, patches};
use crate::base::files::Disk;
use crate::base::ids::Disposition;
use crate::base::source::decode;
use crate::gate::git::{self, Repository};
use crate::gate::settings::Settings;
use crate::gate::{self};
use crate::lang::layout::Layout;
use crate::project::{self, Project};
use crate::report::Format;
use crate::report::cases::Listing;
use crate::rules::cases;
use crate::rules::cases::covering::Strength;
use crate::rules::cases::model::Subject;

/// Runs `mirror-audit cases`, and says whether every case is decided.
pub fn run(args: &CasesArgs) -> Result<bool> {
    require_formats(&args.output)?;
    let gate = GateArgs {
        strict: args.strict,
        ..Default::default()
    };
    let settings = settings::resolve(&current_dir()?, &args.scope, &gate, &VerdictArgs::default())?;
    let project = Project::new(Layout::new(&Disk, &settings.options));
    let (mut audit, mut subjects, roots) = cases::gather_all(&project, &settings.scope);
    audit.warnings.extend(project.take_refusals());
    audit.warnings.sort();
    audit.warnings.dedup();
    gate::require_scored_test(&settings, &audit)?;
    if let Some(reference) = &args.since {
        keep_changed(&mut subjects, &project, &settings, reference)?;
    }
    cases::require_reasons(&subjects, &project)?;

    let strength = if args.strength == 3 {
        Strength::Triples
    } else {
        Strength::Pairs
    };
    cases::conclude(&mut subjects, &roots, &project, settings.folder(), strength)?;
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

fn require_formats(output: &OutputArgs) -> Result<()> {
    let mut formats = output
        .reports
        .iter()
        .map(|(format, _)| *format)
        .chain([output.format]);
    if !formats.all(|it| {
        matches!(
            it,
            Format::Text | Format::Json | Format::Sarif | Format::Markdown
        )
    }) {
        bail!("`cases` has no such format; choose from text, json, sarif, markdown");
    }
    Ok(())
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
        .filter(|path| project::is_source(path))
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
