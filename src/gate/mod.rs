//! Decides which findings a run answers for, and whether it passes.

mod acceptance;
pub mod baseline;
mod baseline_file;
mod comparison;
mod difference;
mod functions;
pub mod git;
mod loosening;
pub mod outcome;
mod pairing;
mod pipelines;
mod records;
mod revision;
pub mod settings;
mod since;
mod unread;
mod weakening;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use indicatif::{ProgressBar, ProgressStyle};

pub use self::comparison::{changes_since, code_since};
use crate::base::console;
use crate::base::files::{Disk, Files, display_path, repository_root};
use crate::base::ids::{Advisory, Status};
use crate::base::memo;
use crate::base::place::WarningKind;
use crate::gate::git::Side;
use crate::gate::outcome::{Outcome, Rule};
use crate::gate::settings::{Gate, Settings};
use crate::lang::layout::Layout;
use crate::project::Project;
use crate::project::discovery::search_options;
use crate::project::unread::Unread;
use crate::rules::audit::{self, Ahead};
use crate::rules::functions::Detail;
use crate::rules::verdict::{Audit, Verdict};
use pairing::Record;
pub use since::{Focus, since, staged_settings};

/// Fewer files than this are done before a progress bar could be read.
const FILES_WORTH_A_BAR: usize = 50;

pub fn judge(settings: &Settings) -> Result<Outcome> {
    match &settings.gate {
        Gate::Ratio => by_ratio(settings),
        Gate::Since(reference) => since(settings, reference, Side::WorkingTree, None),
        Gate::Staged => since(settings, "HEAD", Side::Index, None),
        Gate::Baseline(file) => baseline::judge(settings, file),
    }
}

/// Prints the warnings, and fails on any of them in a strict run.
pub fn heed_warnings(settings: &Settings, audit: &Audit) -> Result<()> {
    console::warn(&audit.warnings);
    if settings.strict && !audit.warnings.is_empty() {
        bail!("a strict run allows no warning; mend or exclude the files named above");
    }
    Ok(())
}

/// The findings on one test that a run answers for.
#[derive(Default, PartialEq, Eq)]
struct Blame {
    mirror: bool,
    advisories: Vec<Advisory>,
}

impl Blame {
    /// What the test has now and did not have earlier. An old mirror is new again once it turns
    /// into a kind that counts, or any mirror could enter as a smoke test.
    fn beyond(settings: &Settings, test: &Verdict, earlier: Option<&Record>) -> Self {
        let is_new = |id: &_| !earlier.is_some_and(|earlier| earlier.advisories.contains(id));
        let advisories = test.advisories.iter().map(|note| note.id);
        let was_as_bad = |earlier: &Record| {
            earlier.mirror && (settings.counts(earlier.kind) || !settings.counts(test.kind))
        };
        Blame {
            mirror: test.mirror && !earlier.is_some_and(was_as_bad),
            advisories: advisories.filter(is_new).collect(),
        }
    }
}

fn by_ratio(settings: &Settings) -> Result<Outcome> {
    let audit = audit_scope(settings);
    require_scored_test(settings, &audit)?;
    Ok(ratio_of(settings, audit))
}

/// The ratio gate on one file, with what its verdicts rested on.
pub fn judge_file(
    settings: &Settings,
    files: &dyn Files,
    path: &Path,
) -> (Outcome, Vec<memo::Record>) {
    let project = Project::new(Layout::new(files, &settings.options));
    let (audit, records) = audit_files(&project, &[path.to_owned()], &Ahead::default());
    (ratio_of(settings, audit), records)
}

fn ratio_of(settings: &Settings, audit: Audit) -> Outcome {
    let blame: Vec<_> = (audit
        .tests
        .iter()
        .map(|it| Blame::beyond(settings, it, None)))
    .collect();
    let max_percent = settings.max_percent;
    let rule = Rule::Ratio { max_percent };
    conclude(
        settings,
        &blame,
        Outcome {
            audit,
            rule,
            ..Default::default()
        },
    )
}

/// Audits every test file under the named paths.
pub fn audit_scope(settings: &Settings) -> Audit {
    let options = search_options(&settings.options.current_dir);
    let layout = Layout::new(&Disk, &settings.options);
    let mut found = settings.scope.discover_in(&layout.with_options(&options));
    let ahead = Ahead::new(
        Default::default(),
        settings.lists_functions.then_some(Detail::Parts),
    );
    let (mut audit, _) = audit_files(&Project::new(layout), &found.files, &ahead);
    audit.warnings.append(&mut found.warnings);
    audit.warnings.sort();
    audit.unread = Unread {
        imports: audit.unread.imports,
        unrecognised: audit.unread.unrecognised,
        ..audit::passed_over(found, &settings.options)
    };
    audit
}

/// Every gate audits through this. It also gives what each file's verdicts rested on.
fn audit_files(
    project: &Project,
    test_files: &[PathBuf],
    ahead: &Ahead,
) -> (Audit, Vec<memo::Record>) {
    if test_files.is_empty() {
        return Default::default();
    }
    // The bar draws only on a terminal.
    let bar = match ProgressStyle::with_template("auditing {bar:30} {pos}/{len} files") {
        Ok(style) if test_files.len() >= FILES_WORTH_A_BAR => {
            ProgressBar::new(test_files.len() as u64).with_style(style)
        }
        _ => ProgressBar::hidden(),
    };
    let audit = audit::audit(project, test_files, ahead, &|| bar.inc(1));
    bar.finish_and_clear();
    audit
}

/// A gate that finds nothing must not pass.
pub fn require_scored_test(settings: &Settings, audit: &Audit) -> Result<()> {
    if audit.tests.iter().any(|test| test.status == Status::Scored) {
        return Ok(());
    }
    console::warn(&audit.warnings);
    let paths = settings.scope.paths.iter().map(|path| settings.shown(path));
    let paths = paths.collect::<Vec<_>>().join(", ");
    match audit.tests.len() {
        0 if let Some(file) = audit.unread.left_out.first() => bail!(
            "no tests found in {paths} that the project runs: {} leaves out {}\n\
             Name the files or their folder to audit them anyway.",
            file.settings,
            file.path
        ),
        0 if let Some(language) = audit.unread.languages.keys().next() => bail!(
            "no tests found in {paths} that can be read: {language} is not supported\n\
             Name a folder with tests in Python, TypeScript, JavaScript, Rust, Go or Java."
        ),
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

/// Whether the audit could not read a file, named as reports show it, or a folder that holds it.
fn is_unread(audit: &Audit, file: &str) -> bool {
    let mut refused = (audit.warnings.iter()).filter(|it| it.kind == WarningKind::Refused);
    refused.any(|warning| Path::new(file).starts_with(&warning.path))
}

/// Adds the settings and the decision to what a gate found. `blame` has one item for each test.
fn conclude(settings: &Settings, blame: &[Blame], mut found: Outcome) -> Outcome {
    let (tests, indexes) = (&found.audit.tests, || 0..blame.len());
    let blamed: Vec<_> = indexes().filter(|&at| blame[at].mirror).collect();
    let mut counted = blamed.clone();
    counted.retain(|&at| settings.counts(tests[at].kind));
    let mirrors_fail = match found.rule {
        Rule::Ratio { max_percent } => {
            let scored = tests.iter().filter(|it| it.status == Status::Scored);
            (counted.len() * 100) as f64 / scored.count() as f64 > max_percent
        }
        Rule::Since { .. } | Rule::Baseline { .. } => !counted.is_empty(),
    };
    found.denied = union(&found.denied, &settings.denied);
    found.denied_changes = union(&found.denied_changes, &settings.denied_changes);
    let mut advisories = blame.iter().flat_map(|blame| &blame.advisories);
    let is_denied = advisories.any(|id| found.denied.contains(id))
        || found.changes.iter().any(|it| it.fails_the_gate());
    let strict_failure = settings.strict && !found.audit.warnings.is_empty();
    Outcome {
        implementation: implementation(settings, &found.audit),
        implementation_inferred: settings.options.implementation.is_empty(),
        min_flags: settings.options.min_flags,
        fail_on: settings.fail_on.clone(),
        blamed,
        counted,
        advised: (indexes().filter(|&at| !blame[at].advisories.is_empty())).collect(),
        mirrors_fail,
        strict_failure,
        passed: !(mirrors_fail || is_denied || strict_failure),
        repository_prefix: repository_prefix(&settings.options.current_dir),
        ..found
    }
}

fn union<T: Copy + Ord>(one: &[T], other: &[T]) -> Vec<T> {
    let all: BTreeSet<_> = one.iter().chain(other).copied().collect();
    all.into_iter().collect()
}

pub fn repository_prefix(current_dir: &Path) -> String {
    match repository_root(current_dir) {
        Some(root) if root != current_dir => display_path(current_dir, root) + "/",
        _ => String::new(),
    }
}

/// The implementation as it was named, or else the outermost projects that hold the tests.
fn implementation(settings: &Settings, audit: &Audit) -> Vec<String> {
    let mut paths = settings.options.implementation.clone();
    if paths.is_empty() {
        let files: BTreeSet<_> = audit.tests.iter().map(|test| &test.place.path).collect();
        let layout = Layout::new(&Disk, &settings.options);
        let root = |file| layout.root(&settings.absolute(file)).map(Path::to_owned);
        paths = files.into_iter().filter_map(root).collect();
        paths.sort();
        paths.dedup_by(|inner, outer| inner.starts_with(outer));
    }
    paths.iter().map(|path| settings.shown(path)).collect()
}
