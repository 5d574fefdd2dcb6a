//! Decides which findings a run answers for, and whether it passes.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::{Result, bail};
use indicatif::{ProgressBar, ProgressStyle};

use crate::ids::Status;
use crate::outcome::{Outcome, Rule};
use crate::settings::{Gate, Settings, common_folder};
use crate::source::{Disk, Files, display_path};
use crate::verdict::Audit;
use crate::{audit, git, output};

/// Fewer files than this are done before a progress bar could be read.
const FILES_WORTH_A_BAR: usize = 50;

pub fn judge(settings: &Settings) -> Result<Outcome> {
    match &settings.gate {
        Gate::Ratio(max_percent) => by_ratio(settings, *max_percent),
        _ => bail!("only the ratio gate is available"),
    }
}

fn by_ratio(settings: &Settings, max_percent: f64) -> Result<Outcome> {
    let audit = audit_scope(settings);
    require_scored_test(settings, &audit)?;
    let mut outcome = unjudged(settings, audit, Rule::Ratio { max_percent });
    let tests = &outcome.audit.tests;
    let indexes = || 0..tests.len();
    outcome.blamed = indexes().filter(|&at| tests[at].mirror).collect();
    outcome.advised = (indexes().filter(|&at| !tests[at].advisories.is_empty())).collect();
    let scored = tests.iter().filter(|test| test.status == Status::Scored);
    let percent = (outcome.blamed.len() * 100) as f64 / scored.count() as f64;
    let mut notes = tests.iter().flat_map(|test| &test.advisories);
    outcome.passed = percent <= max_percent && !notes.any(|it| settings.denied.contains(&it.id));
    Ok(outcome)
}

/// Audits every test file under the named paths.
fn audit_scope(settings: &Settings) -> Audit {
    let found = settings.scope.discover(&settings.options.current_dir);
    let mut audit = audit_files(&Disk, &found.files, &settings.options);
    audit.warnings.extend(found.warnings);
    audit.warnings.sort();
    audit
}

fn audit_files(files: &dyn Files, test_files: &[PathBuf], options: &audit::Options) -> Audit {
    if test_files.is_empty() {
        return Audit::default();
    }
    // The bar draws only on a terminal.
    let bar = match ProgressStyle::with_template("auditing {bar:30} {pos}/{len} files") {
        Ok(style) if test_files.len() >= FILES_WORTH_A_BAR => {
            ProgressBar::new(test_files.len() as u64).with_style(style)
        }
        _ => ProgressBar::hidden(),
    };
    let audit = audit::audit(files, test_files, options, &|| bar.inc(1));
    bar.finish_and_clear();
    audit
}

/// A gate that finds nothing must not pass.
fn require_scored_test(settings: &Settings, audit: &Audit) -> Result<()> {
    if audit.tests.iter().any(|test| test.status == Status::Scored) {
        return Ok(());
    }
    output::warn(&audit.warnings);
    let paths = settings.scope.paths.iter().map(|path| settings.shown(path));
    let paths = paths.collect::<Vec<_>>().join(", ");
    match audit.tests.len() {
        0 => bail!(
            "no tests found in {paths}\n\
             A folder is searched for what test runners collect, such as test_*.py, *.test.ts and #[test].\n\
             Name the folder that holds the tests or the files themselves, and check `exclude` and .gitignore."
        ),
        found => bail!(
            "no test in {paths} could be scored: all {found} found are skipped, waived or do not parse\n\
             Name a path that holds a test that runs."
        ),
    }
}

/// An outcome that blames nothing yet.
fn unjudged(settings: &Settings, audit: Audit, rule: Rule) -> Outcome {
    let options = &settings.options;
    let repository = common_folder(&settings.scope.paths).and_then(git::root_of);
    let inside = repository.filter(|root| options.current_dir.starts_with(root));
    let repository_prefix = match inside.map(|root| display_path(&options.current_dir, root)) {
        Some(folder) if folder != "." => folder + "/",
        _ => String::new(),
    };
    Outcome {
        implementation: implementation(settings, &audit),
        implementation_inferred: options.implementation.is_empty(),
        audit,
        min_flags: options.min_flags,
        rule,
        denied: settings.denied.clone(),
        blamed: Vec::new(),
        advised: Vec::new(),
        departures: Vec::new(),
        obsolete_entries: 0,
        passed: true,
        repository_prefix,
    }
}

/// The implementation as it was named, or else the outermost projects that hold the tests.
fn implementation(settings: &Settings, audit: &Audit) -> Vec<String> {
    let mut paths = settings.options.implementation.clone();
    if paths.is_empty() {
        let files: BTreeSet<_> = audit.tests.iter().map(|test| &test.place.path).collect();
        let root = |file| audit::project_root(&Disk, &settings.absolute(file));
        paths = files.into_iter().filter_map(root).collect();
        paths.sort();
        paths.dedup_by(|inner, outer| inner.starts_with(outer));
    }
    paths.iter().map(|path| settings.shown(path)).collect()
}
