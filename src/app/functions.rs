//! `mirror-audit functions`: lists what watches each function of the implementation.

use anyhow::{Result, bail};

use super::cli::{FunctionsArgs, GateArgs, VerdictArgs};
use super::settings::{self, current_dir};
use super::{output, partial};
use crate::base::files::Disk;
use crate::gate;
use crate::gate::settings::Settings;
use crate::lang::layout::Layout;
use crate::project::Project;
use crate::report::functions::Listing;
use crate::report::{self, Format};
use crate::rules::functions::{self, Detail, Sources, Survey};

pub fn run(args: &FunctionsArgs) -> Result<()> {
    let formats = args.output.reports.iter().map(|(format, _)| *format);
    let is_offered = |it| matches!(it, Format::Text | Format::Json | Format::Markdown);
    if !formats.chain([args.output.format]).all(is_offered) {
        bail!("`functions` has no such format; choose from text, json, markdown");
    }
    let gate = GateArgs {
        strict: args.strict,
        ..Default::default()
    };
    let settings = settings::resolve(&current_dir()?, &args.scope, &gate, &VerdictArgs::default())?;
    let changed = args
        .since
        .as_ref()
        .map(|it| gate::code_since(&settings, it))
        .transpose()?;
    let project = Project::new(Layout::new(&Disk, &settings.options));
    let mut survey = survey(&project, &settings)?;
    if survey.functions.is_empty() {
        bail!("found no function of the implementation; name its folder with --impl");
    }
    let only_read = partial::narrow(&mut survey, &project, &settings, &args.scope);
    drop(project);
    if let Some(changed) = changed {
        (survey.functions).retain(|it| changed.is_fresh(&it.file, it.span));
    }
    let strictness = gate::heed_warnings(&settings, &survey.audit);
    let listing = Listing {
        survey: &survey,
        since: args.since.as_deref(),
        only_read,
    };
    output::deliver(&args.output, |format, style| {
        report::render(format, &listing, style)
    })?;
    strictness
}

pub fn survey(project: &Project, settings: &Settings) -> Result<Survey> {
    let found = settings.scope.discover(&settings.options.current_dir);
    let sources = Sources::of(project, &settings.scope, None);
    let mut survey = functions::survey(project, &found.files, sources, Detail::Parts);
    survey.audit.warnings.extend(found.warnings);
    Ok(survey)
}
