//! Delivers reports, so that no failure to write one hides a result.

use std::io;
use std::path::Path;

use anyhow::{Context, Result, bail};

use crate::app::cli::OutputArgs;
use crate::base::console::{complain, print};
use crate::base::files::write_file;
use crate::report::{Format, Style};

/// Writes every report that was asked for, even if one of them fails.
pub fn deliver(args: &OutputArgs, render: impl Fn(Format, Style) -> Result<String>) -> Result<()> {
    let style = |colour| Style {
        colour,
        verbose: args.verbose,
    };
    let mut failures = Vec::new();
    for (format, file) in &args.reports {
        let written = render(*format, style(false)).and_then(|text| write_report(file, &text));
        failures.extend(written.err());
    }
    let colour = anstream::AutoStream::choice(&io::stdout()) != anstream::ColorChoice::Never;
    let printed = render(args.format, style(colour)).and_then(|text| print(&text));
    failures.extend(printed.err());
    let last = failures.pop();
    failures.iter().for_each(complain);
    last.map_or(Ok(()), Err)
}

fn write_report(file: &Path, text: &str) -> Result<()> {
    let shown = file.display();
    if crate::project::is_source(file) {
        bail!("cannot write a report over the source file {shown}; choose another name");
    }
    write_file(file, text).with_context(|| format!("cannot write the report {shown}"))
}
