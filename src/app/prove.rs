//! `mirror-audit prove`: plans a few bugs, plants them in a copy and runs the tests.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use bstr::ByteSlice;
use rustc_hash::{FxHashMap, FxHashSet};

use super::cli::{GateArgs, ProveArgs, VerdictArgs};
use super::output;
use super::settings::{self, current_dir};
use crate::base::files::{Disk, Files, repository_root};
use crate::base::source::{Span, decode};
use crate::execute::{self, Order};
use crate::gate::git::{Changes, Side};
use crate::gate::settings::Settings;
use crate::gate::{self};
use crate::lang::layout::Layout;
use crate::project::{Project, is_source};
use crate::report::prove::Listing;
use crate::report::{self};
use crate::rules::bugs::outcome::{Obstacle, Results};
use crate::rules::bugs::{Focus, Plan};
use crate::rules::cases::covering::Strength;
use crate::rules::cases::{self, IsChanged};
use crate::rules::changes::CodeChange;
use crate::rules::functions::Detail;

pub use crate::execute::{WATCHDOG, watch};

/// What changed since a reference.
struct Change {
    code: CodeChange,
    /// The lines that each changed file had, without their indentation.
    earlier: FxHashMap<PathBuf, FxHashSet<String>>,
}

impl Change {
    fn new(changes: &Changes, code: CodeChange) -> Self {
        let lines = |file: &PathBuf| {
            let text = decode(&changes.before.read(file).unwrap_or_default());
            (
                file.clone(),
                text.lines().map(|it| it.trim().to_owned()).collect(),
            )
        };
        let earlier = changes
            .suspects
            .iter()
            .filter(|it| is_source(it))
            .map(lines)
            .collect();
        Change { code, earlier }
    }
}

impl Focus for Change {
    fn holds_definition(&self, file: &Path, definition: Span) -> bool {
        self.code.is_fresh(file, definition)
    }

    fn holds_line(&self, file: &Path, line: &str) -> bool {
        self.earlier
            .get(file)
            .is_some_and(|it| !it.contains(line.trim()))
    }
}

/// Runs `mirror-audit prove`, and says whether no bug survived and no witness held.
pub fn run(args: &ProveArgs) -> Result<bool> {
    let gate = GateArgs {
        strict: args.strict,
        ..Default::default()
    };
    let mut settings =
        settings::resolve(&current_dir()?, &args.scope, &gate, &VerdictArgs::default())?;
    // The cases and the survey both ask for the call graph.
    settings.options.cache = settings.options.cache.or_in_memory();
    let side = if args.staged {
        Side::Index
    } else {
        Side::WorkingTree
    };
    let compares = args.staged || args.since.is_some();
    let compared = compares
        .then(|| gate::changes_since(&settings, args.since.as_deref(), side))
        .transpose()?;
    let (change, changes) = compared
        .map(|(changes, code)| (Change::new(&changes, code), changes))
        .unzip();
    let staged = changes.as_ref().filter(|_| args.staged);
    let files: &dyn Files = staged.map_or(&Disk, |it| &*it.after);
    let project = Project::new(Layout::new(files, &settings.options));

    let mut gathered = cases::gather_all(&project, &settings.scope, Detail::Parts);
    let is_changed = |file: &Path, span| {
        change
            .as_ref()
            .is_some_and(|it| it.holds_definition(file, span))
    };
    let subjects = gathered.conclude(
        &project,
        &settings.scope,
        compares.then_some(&is_changed as IsChanged),
        Strength::Pairs,
    );
    let mut survey = super::functions::survey(&project, &settings)?;
    gate::require_scored_test(&settings, &survey.audit)?;
    if survey.functions.is_empty() && subjects.is_empty() {
        bail!("found no function of the implementation; name its folder with --impl");
    }
    let mut plan = Plan::new(
        &project,
        &survey,
        &subjects,
        change.as_ref().map(|it| it as &dyn Focus),
    );
    if let Some((shard, count)) = args.shard {
        plan.keep_share(shard - 1, count);
    }
    cases::require_reasons(plan.all().map(|it| &it.file), &project)?;
    survey.audit.warnings.append(&mut plan.warnings);
    let strictness = gate::heed_warnings(&settings, &survey.audit);

    let mut results = match plan.all().next() {
        _ if args.dry_run => None,
        None => Some(Results {
            witnesses: vec![
                (Default::default(), Some(Obstacle::NotPlantable));
                plan.witnesses.len()
            ],
            ..Results::default()
        }),
        Some(_) => {
            let order = Order {
                root: &root(&project, &settings)?,
                current_dir: &settings.options.current_dir,
                paths: &settings.scope.paths,
                test_files: &gathered.test_files,
                overlay: staged.map(unstaged).unwrap_or_default(),
                command: &args.command,
                budget: Duration::from_secs(args.budget.into()),
                jobs: args
                    .jobs
                    .map_or_else(rayon::current_num_threads, usize::from),
            };
            Some(execute::run(&project, &plan, &survey.audit.tests, &order)?)
        }
    };
    results
        .iter()
        .try_for_each(|it| require_evidence(&plan, it))?;
    plan.settle(results.as_mut().map_or(&mut Vec::new(), |it| &mut it.bugs));
    let planted: FxHashMap<_, _> = plan
        .all()
        .map(|it| (it.place.path.as_str(), &it.file))
        .collect();
    let has_crlf = |file: &Path| files.read(file).is_ok_and(|it| it.contains_str("\r\n"));
    let listing = Listing {
        plan: &plan,
        results: results.as_ref(),
        tests: &survey.audit.tests,
        warnings: &survey.audit.warnings,
        crlf_files: &Vec::from_iter(
            planted
                .into_iter()
                .filter(|it| has_crlf(it.1))
                .map(|it| it.0),
        ),
        repository_prefix: gate::repository_prefix(&settings.options.current_dir),
    };
    output::deliver(&args.output, |format, style| match format {
        report::Format::Html => super::overview::page(&settings).of_report(&listing, &survey),
        _ => report::render(format, &listing, style),
    })?;
    strictness.map(|()| listing.passed())
}

/// The whole repository is copied, since a member of a workspace needs what lies above it.
fn root(project: &Project, settings: &Settings) -> Result<PathBuf> {
    let (folder, options) = (settings.folder(), &settings.options);
    let outermost = project
        .layout
        .folders_above(&folder.join("_"))
        .pop()
        .map(Path::to_owned);
    let own = repository_root(folder)
        .map(Path::to_owned)
        .or(outermost)
        .unwrap_or(folder.to_owned());
    let holds_all = |root: &&PathBuf| {
        let mut named = settings.scope.paths.iter().chain(&options.implementation);
        named.all(|it| it.starts_with(root))
    };
    let root = [&own, &options.current_dir].into_iter().find(holds_all);
    root.cloned().context("the tests and the implementation are not in one project; start `prove` in a folder that holds both")
}

/// What has to change in a copy of the working tree to make it the index.
fn unstaged(changes: &Changes) -> Vec<(PathBuf, Option<Vec<u8>>)> {
    let files = changes
        .listed
        .iter()
        .filter(|it| !it.is_symlink() && !it.is_dir());
    let each = files.map(|file| (file.clone(), changes.after.read(file).ok()));
    each.filter(|(file, staged)| *staged != Disk.read(file).ok())
        .collect()
}

/// A run that shows nothing must not pass.
fn require_evidence(plan: &Plan, results: &Results) -> Result<()> {
    let mut trials = plan.bugs().zip(&results.bugs);
    if let Some((bug, _)) = trials.find(|it| it.1.obstacle == Some(Obstacle::NotLoaded)) {
        bail!(
            "the tests call `{}` but never load the copy of {}, so they run an installed or built one\n\
             Make them import the source, or give a command that builds it first after `--`.",
            bug.function,
            bug.place.path
        );
    }
    if results.green_tests == 0
        && results
            .bugs
            .iter()
            .any(|it| it.obstacle == Some(Obstacle::Budget))
    {
        bail!(
            "the budget ended before the tests had run once; raise --budget, or name fewer tests"
        );
    }
    if results.green_tests == 0 && !results.set_aside.is_empty() {
        bail!(
            "the tests pass and fail by turns with no bug planted; leave out those that are flaky or leave state behind"
        );
    }
    Ok(())
}
