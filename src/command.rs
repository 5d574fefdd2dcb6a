//! Runs the command that was typed, and turns its result into an exit status.

use std::process::ExitCode;

use anyhow::{Result, bail};
use clap::{CommandFactory, Parser};

use crate::cli::{AuditArgs, Cli, Command};
use crate::settings::{Settings, current_dir};
use crate::{catalog, gate, output, report};

const GATE_FAILED: u8 = 1;
const BAD_INPUT: u8 = 2;

/// Runs `mirror-audit` on this process's arguments.
pub fn run() -> ExitCode {
    let cli = Cli::parse();
    let done = |result: Result<()>| result.map(|()| ExitCode::SUCCESS);
    let result = match cli.command {
        None => audit(&cli.audit),
        Some(Command::Explain { id }) => done(explain(id.as_deref())),
        Some(Command::Completions { shell }) => done(completions(shell)),
    };
    result.unwrap_or_else(|error| {
        output::complain(&error);
        ExitCode::from(BAD_INPUT)
    })
}

fn audit(args: &AuditArgs) -> Result<ExitCode> {
    let settings = Settings::resolve(&current_dir()?, &args.scope, &args.gate, &args.verdict)?;
    let outcome = gate::judge(&settings)?;
    output::warn(&outcome.audit.warnings);
    output::deliver(&args.output, |format, style| {
        report::render(format, &outcome, style)
    })?;
    if settings.strict && !outcome.audit.warnings.is_empty() {
        bail!("a strict run allows no warning; mend or exclude the files named above");
    }
    Ok(ExitCode::from(if outcome.passed { 0 } else { GATE_FAILED }))
}

fn explain(id: Option<&str>) -> Result<()> {
    output::print(&id.map_or_else(|| Ok(catalog::index()), catalog::explain)?)
}

fn completions(shell: clap_complete::Shell) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "mirror-audit", &mut script);
    output::print(&String::from_utf8_lossy(&script))
}
