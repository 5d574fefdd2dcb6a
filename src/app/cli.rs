//! The command line as typed. Help and completions come from this one definition.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum, ValueHint};

use crate::app::config::{Deniable, FailingKind, Ignorable, MinFlags, Percent};
use crate::app::hook::Agent;
use crate::report::Format;

/// Finds tests that only mirror the code they test, without running them
#[derive(Parser)]
#[command(
    name = "mirror-audit",
    version,
    args_conflicts_with_subcommands = true,
    disable_help_subcommand = true,
    after_help = "Exit status: 0 the gate passed, 1 the gate failed, 2 bad input."
)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub audit: AuditArgs,
}

#[derive(Subcommand)]
pub enum Command {
    /// Set this repository up with the recommended gate, which passes until a test is hollow, switched off or cheated
    Init(InitArgs),
    /// List the error exits, boundaries, schema fields and pairs of values that no test meets
    #[command(after_help = "Exit status: 0 no case needs a decision, 1 one does, 2 bad input.")]
    Cases(CasesArgs),
    /// List the functions that no test reaches, or that only mirrors do
    #[command(after_help = "Exit status: 0 the functions were listed, 2 bad input.")]
    Functions(FunctionsArgs),
    /// Plant a few bugs in a copy of the project, and run the tests that should notice. Only this command runs your code
    #[command(
        after_help = "Exit status: 0 no bug survived, 1 one did or a witness held, 2 bad input."
    )]
    Prove(ProveArgs),
    /// Ends what `prove` has started, when its input closes
    #[command(hide = true, name = crate::app::prove::WATCHDOG)]
    Watchdog,
    /// List the cases that requirements imply in a Markdown card, and hold the tests to it
    #[command(subcommand)]
    Card(CardCommand),
    /// Explain any id or word in a report; a rule comes with code before and after the repair
    Explain {
        /// Leave it out to list them all
        id: Option<String>,
    },
    /// Record today's mirrors, so that only new ones fail the gate
    #[command(subcommand)]
    Baseline(BaselineCommand),
    /// Tell a coding agent of the mirrors and weakened tests in its work; reads the hook's JSON on standard input
    Hook(HookArgs),
    /// Serve an editor as a language server, on standard input and output
    Server {
        /// Some editors pass this
        #[arg(long, hide = true)]
        stdio: bool,
        /// And this
        #[arg(long = "clientProcessId", hide = true)]
        client_process_id: Option<String>,
    },
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

#[derive(Subcommand)]
pub enum CardCommand {
    /// Write a card to fill in; never overwrites
    New {
        /// Its name ends in .card.md
        #[arg(value_hint = ValueHint::FilePath)]
        file: PathBuf,
    },
    /// Add the rows that a card's tables imply, and keep every judgement
    Fill(CardFiles),
    /// Find blank cells, changes since the lock, and contracts without a real test
    #[command(after_help = "Exit status: 0 no problem, 1 a problem, 2 bad input or no card.")]
    Check(CardCheckArgs),
    /// Record a finished card's digest and the versions of its libraries
    Lock(CardFiles),
}

#[derive(Args)]
pub struct CardFiles {
    /// The cards
    #[arg(value_name = "FILE", required = true, value_hint = ValueHint::FilePath)]
    pub files: Vec<PathBuf>,
}

#[derive(Args)]
#[command(
    mut_arg("paths", |it| it.help("Cards, or folders to search for them [default: the current folder]")),
    mut_arg("verbose", |it| it.hide(true)),
)]
pub struct CardCheckArgs {
    #[command(flatten)]
    pub scope: ScopeArgs,
    #[command(flatten)]
    pub output: OutputArgs,
}

#[derive(Subcommand)]
pub enum BaselineCommand {
    /// Accept every mirror under PATH, creating FILE if need be
    Write(BaselineArgs),
    /// Drop the entries whose mirror is gone, and accept nothing new
    Prune(BaselineArgs),
}

#[derive(Args)]
pub struct BaselineArgs {
    /// The baseline, such as mirror-baseline.jsonl
    #[arg(value_hint = ValueHint::FilePath)]
    pub file: PathBuf,
    #[command(flatten)]
    pub scope: ScopeArgs,
    #[command(flatten)]
    pub verdict: VerdictArgs,
}

#[derive(Args)]
pub struct InitArgs {
    /// Add a GitHub workflow that uses ACTION, such as OWNER/NAME@COMMIT [default: a copy in .github/actions/mirror-audit]
    #[arg(long, value_name = "ACTION")]
    pub github: Option<Option<String>>,
    /// Add a GitLab job that builds mirror-audit from this git URL [default: the variable MIRROR_AUDIT_SOURCE]
    #[arg(long, value_name = "URL")]
    pub gitlab: Option<Option<String>>,
    /// Add a pre-commit hook
    #[arg(long)]
    pub pre_commit: bool,
    /// Add a coding agent's hook; repeatable
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    pub agent: Vec<Agent>,
}

#[derive(Args)]
pub struct HookArgs {
    /// Whose protocol to answer in [default: claude, unless the event is plainly another's]
    #[arg(long, value_name = "NAME")]
    pub agent: Option<Agent>,
    /// Compare with the merge base with REF [default: where this branch left the trunk]
    #[arg(long, value_name = "REF")]
    pub since: Option<String>,
    #[command(flatten)]
    pub cache: CacheArgs,
    #[command(flatten)]
    pub verdict: VerdictArgs,
}

#[derive(Args)]
pub struct AuditArgs {
    #[command(flatten)]
    pub scope: ScopeArgs,
    #[command(flatten)]
    pub gate: GateArgs,
    #[command(flatten)]
    pub verdict: VerdictArgs,
    #[command(flatten)]
    pub output: OutputArgs,
    /// Print the calls and assertions of each test whose name holds TEXT, and judge nothing
    #[arg(long, hide = true, value_name = "TEXT", require_equals = true)]
    pub trace: Option<Option<String>>,
}

#[derive(Args)]
#[command(
    mut_arg("format", |it| it.hide_possible_values(true).help("What goes to standard output: text, json, sarif or markdown")),
    mut_arg("verbose", |it| it.help("Also list the cases that need no decision")),
)]
pub struct CasesArgs {
    #[command(flatten)]
    pub scope: ScopeArgs,
    /// List only the functions and schemas that changed since the merge base with REF
    #[arg(long, value_name = "REF")]
    pub since: Option<String>,
    /// Propose calls that cover all pairs (2) or all triples (3) of values
    #[arg(long, value_name = "N", default_value = "2", value_parser = clap::value_parser!(u8).range(2..=3))]
    pub strength: u8,
    /// Write each bug that a case implies into DIR, as a patch with a prediction
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub patches: Option<PathBuf>,
    /// Exit 2 on any warning, such as a file that could not be read
    #[arg(long)]
    pub strict: bool,
    #[command(flatten)]
    pub output: OutputArgs,
}

#[derive(Args)]
#[command(
    mut_arg("format", |it| it.hide_possible_values(true).help("What goes to standard output: text, json or markdown")),
    mut_arg("verbose", |it| it.help("Also list the functions that honest tests reach")),
)]
pub struct FunctionsArgs {
    #[command(flatten)]
    pub scope: ScopeArgs,
    /// List only the functions that changed since the merge base with REF
    #[arg(long, value_name = "REF")]
    pub since: Option<String>,
    /// Exit 2 on any warning, such as a file that could not be read
    #[arg(long)]
    pub strict: bool,
    #[command(flatten)]
    pub output: OutputArgs,
}

#[derive(Args)]
#[command(mut_arg("verbose", |it| it.help("Also list the bugs that were caught, accepted or not run")))]
pub struct ProveArgs {
    #[command(flatten)]
    pub scope: ScopeArgs,
    /// Plant only in the functions that changed since the merge base with REF
    #[arg(long, value_name = "REF", conflicts_with = "staged")]
    pub since: Option<String>,
    /// Plant only in the functions that the staged changes touch, and test what is staged
    #[arg(long)]
    pub staged: bool,
    /// Stop after this long, and report what was not run
    #[arg(long, value_name = "SECONDS", default_value = "600", value_parser = clap::value_parser!(u32).range(1..))]
    pub budget: u32,
    /// Try this many bugs at once [default: one for each processor]
    #[arg(long, short, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    pub jobs: Option<u16>,
    /// Take the Kth of N shares of the plan, from 1/N to N/N
    #[arg(long, value_name = "K/N", value_parser = parse_shard)]
    pub shard: Option<(usize, usize)>,
    /// Print the plan, and run nothing
    #[arg(long)]
    pub dry_run: bool,
    /// Exit 2 on any warning, such as a file that could not be read
    #[arg(long)]
    pub strict: bool,
    /// Runs the tests, and is judged by its exit status [default: the project's own runner]
    #[arg(last = true, value_name = "COMMAND")]
    pub command: Vec<OsString>,
    #[command(flatten)]
    pub output: OutputArgs,
}

/// Which files are read.
#[derive(Args, Clone, Default)]
pub struct ScopeArgs {
    /// Test files, or folders to search for them [default: the current folder]
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// A file or folder of implementation; repeatable [default: the rest of the project]
    #[arg(long = "impl", value_name = "PATH")]
    pub implementation: Vec<PathBuf>,
    /// Leave out what matches this .gitignore-style pattern; repeatable
    #[arg(long, value_name = "PATTERN")]
    pub exclude: Vec<String>,
    /// Read this configuration instead of the nearest mirror-audit.toml or pyproject.toml
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub config: Option<PathBuf>,
    #[command(flatten)]
    pub cache: CacheArgs,
}

/// Where results are kept from run to run. No key sets these, since a change could supply a cache.
#[derive(Args, Clone, Default)]
pub struct CacheArgs {
    /// Neither read nor write the cache [env: MIRROR_AUDIT_NO_CACHE=1]
    #[arg(long)]
    pub no_cache: bool,
    /// Keep the cache here [env: MIRROR_AUDIT_CACHE_DIR] [default: in your cache folder]
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub cache_dir: Option<PathBuf>,
}

/// What a run answers for.
#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Gate")]
pub struct GateArgs {
    /// Fail above this mirror-ratio [default: 20]
    #[arg(long, value_name = "PERCENT", allow_negative_numbers = true)]
    pub max_ratio: Option<Percent>,
    /// Fail only on mirrors that are new since the merge base with REF
    #[arg(long, value_name = "REF", group = "reference")]
    pub since: Option<String>,
    /// Fail only on mirrors that the staged changes would add to HEAD
    #[arg(long, group = "reference")]
    pub staged: bool,
    /// Fail only on mirrors that FILE does not list
    #[arg(long, value_name = "FILE", group = "reference", value_hint = ValueHint::FilePath)]
    pub baseline: Option<PathBuf>,
    /// Exit 2 on any warning, such as a file that could not be audited
    #[arg(long)]
    pub strict: bool,
}

/// What counts as a finding.
#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Findings")]
pub struct VerdictArgs {
    /// Flags that make a test a mirror, from 1 to 4 [default: 2]
    #[arg(long, value_name = "N")]
    pub min_flags: Option<MinFlags>,
    /// Switch off a reason or advisory; repeatable
    #[arg(long, value_name = "ID", value_delimiter = ',')]
    pub ignore: Vec<Ignorable>,
    /// Count only this kind of mirror: hollow, smoke or pin; repeatable [default: all three]
    #[arg(long, value_name = "KIND", value_delimiter = ',')]
    pub fail_on: Vec<FailingKind>,
    /// Fail the gate on an advisory, a change finding or any `weakening`; repeatable
    #[arg(long, value_name = "ID", value_delimiter = ',')]
    pub deny: Vec<Deniable>,
    /// Accept every change finding, for this reason [env: MIRROR_AUDIT_ALLOW]
    #[arg(long, value_name = "REASON")]
    pub allow: Option<String>,
}

/// Where the results go.
#[derive(Args)]
#[command(next_help_heading = "Output")]
pub struct OutputArgs {
    /// What goes to standard output
    #[arg(long, value_name = "FORMAT", default_value = "text")]
    pub format: Format,
    /// Also write a report to FILE, whether or not the gate passes; repeatable
    #[arg(long = "report", value_name = "FORMAT=FILE", value_parser = parse_report)]
    pub reports: Vec<(Format, PathBuf)>,
    /// Show every mirror, and list advisories and tests with too few flags to be mirrors
    #[arg(long, short)]
    pub verbose: bool,
}

fn parse_shard(text: &str) -> Result<(usize, usize), &'static str> {
    let numbers =
        (text.split_once('/')).and_then(|(one, all)| Some((one.parse().ok()?, all.parse().ok()?)));
    (numbers.filter(|&(one, all)| (1..=all).contains(&one)))
        .ok_or("give a share from 1/N to N/N, such as 2/4")
}

fn parse_report(text: &str) -> Result<(Format, PathBuf), String> {
    let (format, file) = text
        .split_once('=')
        .filter(|(_, file)| !file.is_empty())
        .ok_or("give a format and a file, such as sarif=mirror-audit.sarif")?;
    let format = <Format as ValueEnum>::from_str(format, false).map_err(|_| {
        let known = Format::value_variants()
            .iter()
            .filter_map(|format| Some(format.to_possible_value()?.get_name().to_owned()));
        let known = known.collect::<Vec<_>>().join(", ");
        format!("`{format}` is no format; choose from {known}")
    })?;
    Ok((format, file.into()))
}
