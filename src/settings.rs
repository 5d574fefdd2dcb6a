//! Joins the command line and the configuration file into settings. A flag replaces its key.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::audit;
use crate::cli::{GateArgs, ScopeArgs, VerdictArgs};
use crate::config::{self, Config, Ignorable};
use crate::discover::Scope;
use crate::ids::Advisory;
use crate::source::{display_path, normalise};

const DEFAULT_MAX_PERCENT: f64 = 20.0;
const DEFAULT_MIN_FLAGS: usize = 2;

pub struct Settings {
    pub scope: Scope,
    pub options: audit::Options,
    pub gate: Gate,
    pub denied: Vec<Advisory>,
    pub strict: bool,
}

pub enum Gate {
    Ratio(f64),
    Since(String),
    Staged,
    Baseline(PathBuf),
}

impl Settings {
    /// `current_dir` must be absolute and free of symbolic links.
    pub fn resolve(
        current_dir: &Path,
        scope: &ScopeArgs,
        gate: &GateArgs,
        verdict: &VerdictArgs,
    ) -> Result<Self> {
        let mut paths = existing(
            &scope.paths,
            current_dir,
            "check the path, or see --help for the commands",
        )?;
        let start = common_folder(&paths).unwrap_or(current_dir);
        let (config, file) = configuration(scope.config.as_deref(), start, current_dir)?;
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

        let mut options = audit::Options {
            current_dir: current_dir.to_owned(),
            implementation,
            min_flags: (verdict.min_flags.or(config.min_flags)).map_or(DEFAULT_MIN_FLAGS, |n| n.0),
            assertion_functions: config.assertion_functions.clone(),
            test_functions: config.test_functions.clone(),
            ..Default::default()
        };
        for &ignored in flag_or_key(&verdict.ignore, &config.ignore) {
            match ignored {
                Ignorable::Reason(reason) => options.ignored_reasons.push(reason),
                Ignorable::Advisory(id) if verdict.deny.contains(&id) => {}
                Ignorable::Advisory(id) => options.ignored_advisories.push(id),
            }
        }
        let mut denied = flag_or_key(&verdict.deny, &config.deny).to_vec();
        denied.retain(|id| !options.ignored_advisories.contains(id));
        denied.sort();
        denied.dedup();

        Ok(Settings {
            scope: Scope::new(paths, excludes),
            options,
            gate: choose_gate(gate, current_dir, &config, config_dir),
            denied,
            strict: gate.strict || config.strict,
        })
    }

    /// The deepest folder that holds everything in scope.
    pub fn folder(&self) -> &Path {
        common_folder(&self.scope.paths).unwrap_or(&self.options.current_dir)
    }

    /// A path as reports and messages show it.
    pub fn shown(&self, path: &Path) -> String {
        display_path(path, &self.options.current_dir)
    }

    /// The inverse of [`Settings::shown`].
    pub fn absolute(&self, path: impl AsRef<Path>) -> PathBuf {
        normalise(&self.options.current_dir.join(path))
    }
}

pub fn current_dir() -> Result<PathBuf> {
    dunce::canonicalize(".").context("cannot read the current folder")
}

/// The deepest folder that holds all of `paths`.
fn common_folder(paths: &[PathBuf]) -> Option<&Path> {
    let holds_all = |folder: &&Path| paths.iter().all(|path| path.starts_with(folder));
    let mut shared = paths.first()?.ancestors().filter(holds_all);
    shared.find(|folder| folder.is_dir())
}

fn configuration(
    named: Option<&Path>,
    start: &Path,
    current_dir: &Path,
) -> Result<(Config, PathBuf)> {
    let Some(named) = named else {
        return Ok(config::find(start, current_dir)?.unwrap_or_default());
    };
    let file = normalise(&current_dir.join(named));
    match config::read(&file, current_dir)? {
        Some(config) => Ok((config, file)),
        None => bail!("{} has no [tool.mirror-audit] table", named.display()),
    }
}

fn choose_gate(flags: &GateArgs, current_dir: &Path, config: &Config, config_dir: &Path) -> Gate {
    let baseline = |folder: &Path, file| Gate::Baseline(normalise(&folder.join(file)));
    if let Some(reference) = &flags.since {
        Gate::Since(reference.clone())
    } else if flags.staged {
        Gate::Staged
    } else if let Some(file) = &flags.baseline {
        baseline(current_dir, file)
    } else if let Some(percent) = flags.max_ratio {
        Gate::Ratio(percent.0)
    } else if let Some(file) = &config.baseline {
        baseline(config_dir, file)
    } else {
        Gate::Ratio(config.max_ratio.map_or(DEFAULT_MAX_PERCENT, |max| max.0))
    }
}

fn flag_or_key<'a, T>(flag: &'a [T], key: &'a [T]) -> &'a [T] {
    if flag.is_empty() { key } else { flag }
}

/// Real paths, so that one file has one name however it is reached.
fn existing(paths: &[PathBuf], base: &Path, remedy: &str) -> Result<Vec<PathBuf>> {
    let real = |path: &PathBuf| {
        dunce::canonicalize(base.join(path)).map_err(|error| match error.kind() {
            std::io::ErrorKind::NotFound => anyhow!("{} does not exist; {remedy}", path.display()),
            _ => anyhow!("cannot read {}: {error}; {remedy}", path.display()),
        })
    };
    paths.iter().map(real).collect()
}

fn excludes(patterns: &[String], base: &Path) -> Result<Gitignore> {
    let mut builder = GitignoreBuilder::new(base);
    for pattern in patterns {
        let anchored = pattern.strip_prefix('.').filter(|it| it.starts_with('/'));
        builder.add_line(None, anchored.unwrap_or(pattern))?;
    }
    Ok(builder.build()?)
}
