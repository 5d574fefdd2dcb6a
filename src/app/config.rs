//! The configuration file, and the checked values that it shares with the command line.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::{Context, Result, anyhow, bail};
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use strum::IntoEnumIterator;

use crate::base::files::{Disk, Files, display_path};
use crate::base::ids::{Advisory, Change, Flag, MirrorKind, Reason};
use crate::base::source::decode;

pub const OWN_FILE: &str = "mirror-audit.toml";
pub const PYPROJECT: &str = "pyproject.toml";

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Config {
    pub paths: Vec<PathBuf>,
    #[serde(rename = "impl")]
    pub implementation: Vec<PathBuf>,
    pub exclude: Vec<String>,
    pub max_ratio: Option<Percent>,
    pub baseline: Option<PathBuf>,
    pub strict: bool,
    pub min_flags: Option<MinFlags>,
    pub ignore: Vec<Ignorable>,
    pub fail_on: Option<Vec<FailingKind>>,
    pub deny: Vec<Deniable>,
    pub trailers: Option<bool>,
    pub assertion_functions: Vec<String>,
    pub test_functions: Vec<String>,
    pub queries: Vec<PathBuf>,
    pub card_families: Vec<String>,
}

#[derive(Deserialize)]
struct Pyproject {
    #[serde(default)]
    tool: Tools,
}

#[derive(Default, Deserialize)]
struct Tools {
    #[serde(rename = "mirror-audit")]
    own: Option<Config>,
    #[serde(rename = "mirror_audit")]
    misspelt: Option<IgnoredAny>,
}

pub fn is_named_as_one(file: &Path) -> bool {
    file.ends_with(OWN_FILE) || file.ends_with(PYPROJECT)
}

/// Whether the file is a configuration, readable or not.
pub fn is_one(file: &Path) -> bool {
    is_named_as_one(file) && file.is_file() && !matches!(read(&Disk, file, file), Ok(None))
}

/// The folder of the configuration that answers for a path, or else the repository's root.
pub fn home(path: &Path) -> Option<&Path> {
    path.ancestors().find(|folder| {
        let mut files = [OWN_FILE, PYPROJECT].iter().map(|name| folder.join(name));
        files.any(|it| is_one(&it)) || folder.join(".git").exists()
    })
}

/// The nearest configuration in or above `start`, and its file. The search ends at a repository's root.
pub fn find(
    files: &dyn Files,
    start: &Path,
    current_dir: &Path,
) -> Result<Option<(Config, PathBuf)>> {
    for folder in start.ancestors() {
        for file in [folder.join(OWN_FILE), folder.join(PYPROJECT)] {
            if files.is_file(&file)
                && let Some(config) = read(files, &file, current_dir)?
            {
                return Ok(Some((config, file)));
            }
        }
        if folder.join(".git").exists() {
            break;
        }
    }
    Ok(None)
}

/// Nothing if the file is a `pyproject.toml` without our table.
pub fn read(files: &dyn Files, file: &Path, current_dir: &Path) -> Result<Option<Config>> {
    let shown = display_path(file, current_dir);
    let bytes = files
        .read(file)
        .with_context(|| format!("cannot read the configuration {shown}"))?;
    let text = decode(&bytes);
    if !file.ends_with(PYPROJECT) {
        return parse(&text, &shown).map(Some);
    }
    // Faults in a file that only configures other tools are theirs to report.
    if !text.contains("mirror-audit") && !text.contains("mirror_audit") {
        return Ok(None);
    }
    let tools = parse::<Pyproject>(&text, &shown)?.tool;
    if tools.misspelt.is_some() {
        bail!("{shown}: unknown table [tool.mirror_audit]; did you mean [tool.mirror-audit]?");
    }
    Ok(tools.own)
}

fn parse<T: DeserializeOwned>(text: &str, shown: &str) -> Result<T> {
    toml::from_str(text).map_err(|error| {
        let offset = error.span().map_or(0, |span| span.start);
        let line = text.bytes().take(offset).filter(|&b| b == b'\n').count() + 1;
        let quoted = text.lines().nth(line - 1).unwrap_or_default().trim();
        let message = in_users_terms(error.message());
        anyhow!("{shown}:{line}: {message}\n  | {quoted}")
    })
}

/// Serde reports an unknown name as "unknown field `x`, expected one of `a`, `b`".
fn in_users_terms(message: &str) -> String {
    let mut names = message.split('`').skip(1).step_by(2);
    match names.next() {
        Some(name) if message.starts_with("unknown field") => unknown("key", name, names),
        Some(name) if message.starts_with("unknown variant") => unknown("id", name, names),
        _ => message
            .replace("expected a sequence", "expected a list in square brackets")
            .replace("expected f64", "expected a number without quotes")
            .replace("expected i64", "expected a whole number without quotes"),
    }
}

fn unknown(kind: &str, name: &str, known: impl Iterator<Item = impl Display>) -> String {
    let known: Vec<String> = known.map(|known| known.to_string()).collect();
    let nearest = known
        .iter()
        .map(|known| (strsim::jaro_winkler(name, known), known))
        .max_by(|left, right| left.0.total_cmp(&right.0));
    match nearest {
        Some((likeness, nearest)) if likeness > 0.8 => {
            format!("unknown {kind} `{name}`; did you mean `{nearest}`?")
        }
        _ => format!("unknown {kind} `{name}`; choose from {}", known.join(", ")),
    }
}

/// Something that fails the gate only on request.
#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub enum Deniable {
    Advisory(Advisory),
    Change(Change),
    Weakening,
}

impl Deniable {
    pub fn covers(self, change: Change) -> bool {
        self == Deniable::Change(change) || self == Deniable::Weakening && change.weakens()
    }
}

impl FromStr for Deniable {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        const WEAKENING: &str = "weakening";
        if text == WEAKENING {
            return Ok(Deniable::Weakening);
        }
        let advisory = text.parse().map(Deniable::Advisory);
        let either = advisory.or_else(|_| text.parse().map(Deniable::Change));
        either.map_err(|_| {
            if text.parse::<MirrorKind>().is_ok() {
                return format!("`{text}` is a kind of mirror; name it in `fail-on` instead");
            }
            if text.parse::<Flag>().is_ok() || text.parse::<Reason>().is_ok() {
                return format!(
                    "`{text}` already counts towards a mirror; only an advisory or a change finding is denied"
                );
            }
            let advisories = Advisory::iter().map(<&str>::from);
            let changes = Change::iter().map(<&str>::from).chain([WEAKENING]);
            unknown("id", text, advisories.chain(changes))
        })
    }
}

/// A kind of mirror that counts toward the gate.
#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub struct FailingKind(pub MirrorKind);

impl FromStr for FailingKind {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let kind = text.parse().map(FailingKind);
        kind.map_err(|_| unknown("kind", text, MirrorKind::iter()))
    }
}

/// Something that can be switched off.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "String")]
pub enum Ignorable {
    Reason(Reason),
    Advisory(Advisory),
}

impl FromStr for Ignorable {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let reason = text.parse().map(Ignorable::Reason);
        let either = reason.or_else(|_| text.parse().map(Ignorable::Advisory));
        either.map_err(|_| {
            if let Ok(flag) = text.parse::<Flag>() {
                let reasons = Reason::iter().filter(|reason| reason.flag() == flag);
                let reasons: Vec<_> = reasons.map(<&str>::from).collect();
                return format!(
                    "`{flag}` is a flag; name its reasons instead: {}",
                    reasons.join(", ")
                );
            }
            let reasons = Reason::iter().map(<&str>::from);
            let advisories = Advisory::iter().map(<&str>::from);
            unknown("reason or advisory", text, reasons.chain(advisories))
        })
    }
}

/// The file spells these as the command line does.
macro_rules! parsed_from_string {
    ($($name:ty),+) => {$(
        impl TryFrom<String> for $name {
            type Error = String;

            fn try_from(text: String) -> Result<Self, String> {
                text.parse()
            }
        }
    )+};
}

parsed_from_string!(Deniable, FailingKind, Ignorable);

#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "f64")]
pub struct Percent(pub f64);

impl TryFrom<f64> for Percent {
    type Error = &'static str;

    fn try_from(value: f64) -> Result<Self, Self::Error> {
        let in_range = (0.0..=100.0).contains(&value);
        in_range
            .then_some(Percent(value.abs()))
            .ok_or("give a percentage from 0 to 100, such as 20 or 12.5")
    }
}

impl FromStr for Percent {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let number = text.strip_suffix('%').unwrap_or(text);
        number.parse().unwrap_or(f64::NAN).try_into()
    }
}

#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "i64")]
pub struct MinFlags(pub usize);

impl TryFrom<i64> for MinFlags {
    type Error = &'static str;

    fn try_from(value: i64) -> Result<Self, Self::Error> {
        let in_range = (1..=4).contains(&value);
        in_range
            .then_some(MinFlags(value as usize))
            .ok_or("there are four flags, so give 1, 2, 3 or 4")
    }
}

impl FromStr for MinFlags {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.parse::<i64>().unwrap_or(0).try_into()
    }
}
