//! Delivers reports, so that no failure to write one hides a result.

use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use crate::app::cli::OutputArgs;
use crate::base::console::{complain, print};
use crate::base::files::{Disk, destination, write_file};
use crate::gate::baseline::is_baseline;
use crate::project::is_source;
use crate::report::{Format, Style};

/// Writes every report that was asked for, even if one of them fails.
pub fn deliver(args: &OutputArgs, render: impl Fn(Format, Style) -> Result<String>) -> Result<()> {
    let style = |colour| Style {
        colour,
        verbose: args.verbose,
    };
    let mut failures = Vec::new();
    let mut taken = Vec::new();
    for (format, file) in &args.reports {
        let written =
            render(*format, style(false)).and_then(|text| write_report(file, &text, &mut taken));
        failures.extend(written.err());
    }
    let colour = anstream::AutoStream::choice(&io::stdout()) != anstream::ColorChoice::Never;
    let printed = render(args.format, style(colour)).and_then(|text| print(&text));
    failures.extend(printed.err());
    let last = failures.pop();
    failures.iter().for_each(complain);
    last.map_or(Ok(()), Err)
}

/// `taken` holds the files of this run's earlier reports.
fn write_report(file: &Path, text: &str, taken: &mut Vec<PathBuf>) -> Result<()> {
    let shown = file.display();
    if let Some(real) = destination(file) {
        let is_toml = |file: &Path| file.extension().is_some_and(|it| it == "toml");
        let precious = [
            (is_source(file) || is_source(&real), "source file"),
            (is_toml(file) || is_toml(&real), "configuration"),
            (is_baseline(&Disk, &real), "baseline"),
            (taken.contains(&real), "other report in"),
        ];
        if let Some((_, what)) = precious.iter().find(|(holds, _)| *holds) {
            bail!("cannot write a report over the {what} {shown}; choose another name");
        }
        taken.push(real);
    }
    write_file(file, text).with_context(|| format!("cannot write the report {shown}"))
}
