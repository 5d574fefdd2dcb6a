//! Joins the command line and the configuration file into settings. A flag replaces its key.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use etcetera::BaseStrategy;
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use strum::IntoEnumIterator;

use crate::app::cli::{CacheArgs, GateArgs, ScopeArgs, VerdictArgs};
use crate::app::config::{self, Config, Deniable, FailingKind, Ignorable};
use crate::app::queries;
use crate::base::cache::Cache;
use crate::base::files::{Disk, Files, display_path, normalise, repository_root};
use crate::base::ids::{Advisory, Change, MirrorKind};
use crate::base::options::Options;
use crate::gate::settings::{Gate, Settings, common_folder};
use crate::project::discovery::Scope;

const DEFAULT_MAX_PERCENT: f64 = 20.0;
const DEFAULT_MIN_FLAGS: usize = 2;

/// `current_dir` must be absolute and free of symbolic links.
pub fn resolve(
    current_dir: &Path,
    scope: &ScopeArgs,
    gate: &GateArgs,
    verdict: &VerdictArgs,
) -> Result<Settings> {
    join(None, current_dir, scope, gate, verdict)
}

/// The configuration comes from `revision`, if there is one, and what it names need not exist now.
fn join(
    revision: Option<&dyn Files>,
    current_dir: &Path,
    scope: &ScopeArgs,
    gate: &GateArgs,
    verdict: &VerdictArgs,
) -> Result<Settings> {
    let existing = |paths: &[PathBuf], base: &Path, remedy: &str| -> Result<Vec<_>> {
        let each = paths
            .iter()
            .map(|path| match real_path(path, base, remedy) {
                Err(_) if revision.is_some() => Ok(normalise(&base.join(path))),
                real => real,
            });
        each.collect()
    };
    let mut paths = existing(
        &scope.paths,
        current_dir,
        "check the path, or see --help for the commands",
    )?;
    let start = common_folder(&paths).unwrap_or(current_dir);
    let found = configuration(revision, scope.config.as_deref(), start, current_dir)?;
    let config_file = found.as_ref().map(|(_, file)| file.clone());
    let (config, file) = found.unwrap_or_default();
    let config_dir = file.parent().unwrap_or(current_dir);
    let in_file = |key| format!("correct `{key}` in {}", display_path(&file, current_dir));

    if paths.is_empty() {
        paths = existing(&config.paths, config_dir, &in_file("paths"))?;
        // From a subfolder, only that subfolder is meant.
        if current_dir != config_dir && current_dir.starts_with(config_dir) {
            paths.retain(|path| path.starts_with(current_dir));
        }
    }
    if paths.is_empty() {
        paths.push(current_dir.to_owned());
    }
    let implementation = match &scope.implementation[..] {
        [] => existing(&config.implementation, config_dir, &in_file("impl"))?,
        named => existing(named, current_dir, "correct --impl, or leave it out")?,
    };
    let excludes = match &scope.exclude[..] {
        [] => excludes(&config.exclude, config_dir).with_context(|| in_file("exclude"))?,
        named => excludes(named, current_dir).context("correct --exclude")?,
    };

    let mut options = Options {
        cache: cache_folder(&scope.cache, &paths).map_or_else(Cache::default, Cache::in_folder),
        current_dir: current_dir.to_owned(),
        implementation,
        min_flags: (verdict.min_flags.or(config.min_flags)).map_or(DEFAULT_MIN_FLAGS, |n| n.0),
        assertion_functions: config.assertion_functions.clone(),
        test_functions: config.test_functions.clone(),
        queries: queries::read(
            revision.unwrap_or(&Disk),
            &existing(&config.queries, config_dir, &in_file("queries"))?,
            current_dir,
        )?,
        ..Default::default()
    };
    for &ignored in flag_or_key(&verdict.ignore, &config.ignore) {
        match ignored {
            Ignorable::Reason(reason) => options.ignored_reasons.push(reason),
            Ignorable::Advisory(id) if verdict.deny.contains(&Deniable::Advisory(id)) => {}
            Ignorable::Advisory(id) => options.ignored_advisories.push(id),
        }
    }
    let deny = flag_or_key(&verdict.deny, &config.deny);
    let is_denied = |id: &Advisory| {
        deny.contains(&Deniable::Advisory(*id)) && !options.ignored_advisories.contains(id)
    };
    let denied = Advisory::iter().filter(is_denied).collect();
    let denied_changes = Change::iter().filter(|&id| deny.iter().any(|it| it.covers(id)));

    let all_kinds: Vec<_> = MirrorKind::iter().map(FailingKind).collect();
    let kinds = flag_or_key(
        &verdict.fail_on,
        config.fail_on.as_ref().unwrap_or(&all_kinds),
    );
    if kinds.is_empty() {
        let remedy = in_file("fail-on");
        bail!("no kind of mirror would fail the gate; {remedy} to name hollow, smoke or pin");
    }
    let fail_on = MirrorKind::iter().filter(|&kind| kinds.contains(&FailingKind(kind)));

    let named_baseline = gate.baseline.as_ref().map(|file| current_dir.join(file));
    let baseline = named_baseline.or(config.baseline.as_ref().map(|file| config_dir.join(file)));
    let baseline = baseline.as_deref().map(normalise);
    let typed = (
        current_dir.to_owned(),
        scope.clone(),
        gate.clone(),
        verdict.clone(),
    );

    Ok(Settings {
        scope: Scope::new(paths, excludes),
        options,
        gate: choose_gate(gate, baseline.clone()),
        max_percent: (gate.max_ratio.or(config.max_ratio)).map_or(DEFAULT_MAX_PERCENT, |it| it.0),
        fail_on: fail_on.collect(),
        denied,
        denied_changes: denied_changes.collect(),
        allowance: (verdict.allow.clone())
            .or_else(|| std::env::var("MIRROR_AUDIT_ALLOW").ok())
            .filter(|reason| !reason.trim().is_empty()),
        trailers: config.trailers.unwrap_or(true),
        strict: gate.strict || config.strict,
        lists_functions: false,
        card_families: config.card_families,
        config_file,
        baseline,
        excluded: flag_or_key(&scope.exclude, &config.exclude).to_vec(),
        configured,
        rejoin: Box::new(move |files| {
            let (current_dir, scope, gate, verdict) = &typed;
            join(Some(files), current_dir, scope, gate, verdict)
        }),
    })
}

pub fn configured(revision: &dyn Files, folder: &Path, file: Option<&Path>) -> Result<Settings> {
    let scope = ScopeArgs {
        config: file.map(Path::to_owned),
        ..Default::default()
    };
    let (gate, verdict) = Default::default();
    join(Some(revision), folder, &scope, &gate, &verdict)
}

pub fn current_dir() -> Result<PathBuf> {
    dunce::canonicalize(".").context("cannot read the current folder")
}

fn configuration(
    revision: Option<&dyn Files>,
    named: Option<&Path>,
    start: &Path,
    current_dir: &Path,
) -> Result<Option<(Config, PathBuf)>> {
    let files = revision.unwrap_or(&Disk);
    let Some(named) = named else {
        return config::find(files, start, current_dir);
    };
    let file = normalise(&current_dir.join(named));
    if revision.is_some() && !files.is_file(&file) {
        return Ok(None);
    }
    match config::read(files, &file, current_dir)? {
        None if revision.is_none() => bail!("{} has no [tool.mirror-audit] table", named.display()),
        config => Ok(config.map(|config| (config, file))),
    }
}

fn cache_folder(args: &CacheArgs, audited: &[PathBuf]) -> Option<PathBuf> {
    let variable = |name| std::env::var_os(name).filter(|value| !value.is_empty());
    if args.no_cache || variable("MIRROR_AUDIT_NO_CACHE").is_some_and(|value| value != "0") {
        return None;
    }
    let named =
        (args.cache_dir.clone()).or_else(|| Some(variable("MIRROR_AUDIT_CACHE_DIR")?.into()));
    named.or_else(|| {
        let users = Disk.real(&etcetera::choose_base_strategy().ok()?.cache_dir());
        // Some CI jobs put the user's cache folder in the checkout, where a change could fill it.
        let holds_it = |path: &PathBuf| users.starts_with(repository_root(path).unwrap_or(path));
        (!audited.iter().any(holds_it)).then(|| users.join("mirror-audit"))
    })
}

fn choose_gate(flags: &GateArgs, baseline: Option<PathBuf>) -> Gate {
    let sets_baseline_aside = flags.max_ratio.is_some() && flags.baseline.is_none();
    if let Some(reference) = &flags.since {
        Gate::Since(reference.clone())
    } else if flags.staged {
        Gate::Staged
    } else if let Some(file) = baseline.filter(|_| !sets_baseline_aside) {
        Gate::Baseline(file)
    } else {
        Gate::Ratio
    }
}

fn flag_or_key<'a, T>(flag: &'a [T], key: &'a [T]) -> &'a [T] {
    if flag.is_empty() { key } else { flag }
}

/// One file has one name however it is reached.
pub fn real_path(path: &Path, base: &Path, remedy: &str) -> Result<PathBuf> {
    dunce::canonicalize(base.join(path)).map_err(|error| match error.kind() {
        std::io::ErrorKind::NotFound => anyhow!("{} does not exist; {remedy}", path.display()),
        _ => anyhow!("cannot read {}: {error}; {remedy}", path.display()),
    })
}

fn excludes(patterns: &[String], base: &Path) -> Result<Gitignore> {
    let mut builder = GitignoreBuilder::new(base);
    for pattern in patterns {
        let anchored = pattern.strip_prefix('.').filter(|it| it.starts_with('/'));
        builder.add_line(None, anchored.unwrap_or(pattern))?;
    }
    Ok(builder.build()?)
}
