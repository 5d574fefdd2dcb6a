//! Runs the command that was typed, and turns its result into an exit status.

mod card;
mod cases;
mod cli;
mod config;
mod functions;
#[cfg(fuzzing)]
pub mod fuzzing;
mod hook;
mod init;
mod output;
mod overview;
mod partial;
mod patches;
mod prove;
mod queries;
mod server;
mod settings;
mod trace;

use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::{CommandFactory, Parser};

use crate::app::cli::{AuditArgs, BaselineCommand, Cli, Command, GateArgs, HookArgs};
use crate::app::hook::Reply;
use crate::app::settings::current_dir;
use crate::base::{console, limits};
use crate::gate::baseline::{self, Update};
use crate::gate::settings::Gate;
use crate::gate::{self};
use crate::report::{self, catalog};

const GATE_FAILED: u8 = 1;
const BAD_INPUT: u8 = 2;
/// Claude Code hears a hook only when it exits 2, so the hook's own failures must not.
const HOOK_FINDINGS: u8 = 2;
const HOOK_FAILED: u8 = 1;

/// Runs `mirror-audit` on this process's arguments.
pub fn run() -> ExitCode {
    // Decided before parsing, since a mistyped hook command must not block an agent either.
    let is_hook = std::env::args_os().nth(1).is_some_and(|it| it == "hook");
    let failure = ExitCode::from(if is_hook { HOOK_FAILED } else { BAD_INPUT });
    let cli = match Cli::try_parse() {
        Ok(cli) => cli,
        Err(usage) => {
            let _ = usage.print();
            return if usage.use_stderr() {
                failure
            } else {
                ExitCode::SUCCESS
            };
        }
    };
    let result = start_threads().and_then(|()| rayon::scope(|_| dispatch(cli)));
    result.unwrap_or_else(|error| {
        console::complain(&error);
        failure
    })
}

/// All work runs on these, since their stacks can take the deepest code that is accepted.
fn start_threads() -> Result<()> {
    let pool = rayon::ThreadPoolBuilder::new().stack_size(limits::STACK_BYTES);
    pool.build_global().context("no thread could be started")
}

fn dispatch(cli: Cli) -> Result<ExitCode> {
    let done = |result: Result<()>| result.map(|()| ExitCode::SUCCESS);
    match cli.command {
        None => audit(&cli.audit),
        Some(Command::Init(args)) => done(init::run(&args)),
        Some(Command::Cases(args)) => cases::run(&args).map(status),
        Some(Command::Functions(args)) => done(functions::run(&args)),
        Some(Command::Prove(args)) => prove::run(&args).map(status),
        Some(Command::Watchdog) => {
            prove::watch();
            Ok(ExitCode::SUCCESS)
        }
        Some(Command::Card(command)) => card::run(&command).map(status),
        Some(Command::Explain { id }) => done(explain(id.as_deref())),
        Some(Command::Baseline(command)) => done(update_baseline(&command)),
        Some(Command::Hook(args)) => agent_hook(&args),
        Some(Command::Server { .. }) => server::run().map(status),
        Some(Command::Completions { shell }) => done(completions(shell)),
    }
}

fn audit(args: &AuditArgs) -> Result<ExitCode> {
    let mut settings = settings::resolve(&current_dir()?, &args.scope, &args.gate, &args.verdict)?;
    if args.gate.staged {
        let staged = gate::staged_settings(&settings)?;
        // `--config` may name a file that git does not track.
        if args.scope.config.is_none() || staged.config_file.is_some() {
            settings = staged;
        }
    }
    if let Some(name) = &args.trace {
        return trace::run(&settings, name.as_deref().unwrap_or_default())
            .map(|()| ExitCode::SUCCESS);
    }
    if args.gate.max_ratio.is_some() && !matches!(settings.gate, Gate::Ratio) {
        console::say(
            "warning: --max-ratio has no effect with --since, --staged or --baseline, which fail on any new mirror",
        );
    }
    let mut formats = args
        .output
        .reports
        .iter()
        .map(|it| it.0)
        .chain([args.output.format]);
    if formats.any(|it| matches!(it, report::Format::Html)) {
        settings.lists_functions = true;
        settings.options.cache = settings.options.cache.or_in_memory();
    }
    let outcome = gate::judge(&settings)?;
    let strictness = gate::heed_warnings(&settings, &outcome.audit);
    output::deliver(&args.output, |format, style| match format {
        report::Format::Html => overview::html(&settings, &args.scope, &outcome),
        _ => report::render(format, &outcome, style),
    })?;
    strictness?;
    Ok(status(outcome.passed))
}

fn status(passed: bool) -> ExitCode {
    ExitCode::from(if passed { 0 } else { GATE_FAILED })
}

fn update_baseline(command: &BaselineCommand) -> Result<()> {
    let (args, update) = match command {
        BaselineCommand::Write(args) => (
            args,
            Update::Write {
                whole: args.scope.paths.is_empty(),
            },
        ),
        BaselineCommand::Prune(args) => (args, Update::Prune),
    };
    let gate = GateArgs::default();
    let settings = settings::resolve(&current_dir()?, &args.scope, &gate, &args.verdict)?;
    let file = settings.absolute(&args.file);
    let tally = baseline::update(&settings, &file, update)?;
    console::say(&format!(
        "{}: {} added, {} removed, {} in all",
        settings.shown(&file),
        tally.added,
        tally.removed,
        tally.entries
    ));
    Ok(())
}

fn agent_hook(args: &HookArgs) -> Result<ExitCode> {
    match hook::reply(args)? {
        Some(Reply::Complaint(text)) => {
            console::say(&text);
            return Ok(ExitCode::from(HOOK_FINDINGS));
        }
        Some(Reply::Json(reply)) => console::print(&format!("{reply}\n"))?,
        None => {}
    }
    Ok(ExitCode::SUCCESS)
}

fn explain(id: Option<&str>) -> Result<()> {
    console::print(&id.map_or_else(|| Ok(catalog::index()), catalog::explain)?)
}

fn completions(shell: clap_complete::Shell) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "mirror-audit", &mut script);
    // clap_complete's bash script spells a hyphenated name in two ways, and so loses subcommands.
    let script = String::from_utf8_lossy(&script).replace("mirror__subcmd__audit", "mirror__audit");
    console::print(&script)
}
