//! `mirror-audit cases`: lists the cases of the code that tests call.

use std::path::Path;

use anyhow::{Result, bail};

use super::cli::{CasesArgs, GateArgs, OutputArgs, VerdictArgs};
use super::settings::{self, current_dir};
use super::{output, patches};
use crate::base::files::Disk;
use crate::base::ids::Disposition;
use crate::gate::{self};
use crate::lang::layout::Layout;
use crate::project::Project;
use crate::report::cases::Listing;
use crate::report::{self, Format};
use crate::rules::cases::covering::Strength;
use crate::rules::cases::{self, IsChanged};
use crate::rules::functions::Detail;

/// Runs `mirror-audit cases`, and says whether every case is decided.
pub fn run(args: &CasesArgs) -> Result<bool> {
    require_formats(&args.output)?;
    let gate = GateArgs {
        strict: args.strict,
        ..Default::default()
    };
    let settings = settings::resolve(&current_dir()?, &args.scope, &gate, &VerdictArgs::default())?;
    let project = Project::new(Layout::new(&Disk, &settings.options));
    let changed = (args
        .since
        .as_ref()
        .map(|it| gate::code_since(&settings, it)))
    .transpose()?;
    let mut gathered = cases::gather_all(&project, &settings.scope, Detail::Status);
    let is_changed = |file: &Path, span| changed.as_ref().is_some_and(|it| it.is_fresh(file, span));
    let is_changed = changed.is_some().then_some(&is_changed as IsChanged);
    let strength = if args.strength == 3 {
        Strength::Triples
    } else {
        Strength::Pairs
    };
    let mut subjects = gathered.conclude(&project, &settings.scope, is_changed, strength);
    let mut audit = gathered.audit;
    audit.warnings.extend(project.take_refusals());
    audit.warnings.sort();
    audit.warnings.dedup();
    gate::require_scored_test(&settings, &audit)?;
    cases::require_reasons(subjects.iter().map(|it| &it.file), &project)?;
    let patched = args.patches.as_ref().map_or(Ok(()), |folder| {
        patches::write(folder, &project, &mut subjects, &mut audit.warnings)
    });
    audit.warnings.extend(cases::warnings(&subjects));
    drop(project);

    let listing = Listing {
        subjects: &subjects,
        warnings: &audit.warnings,
        since: args.since.as_deref(),
        strength,
        repository_prefix: gate::repository_prefix(&settings.options.current_dir),
    };
    let strictness = gate::heed_warnings(&settings, &audit);
    output::deliver(&args.output, |format, style| {
        report::render(format, &listing, style)
    })?;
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
