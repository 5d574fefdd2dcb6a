//! Writes reports and messages, so that no failure to write hides a result or leaves half a file.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use anyhow::{Context, Result, bail};

use crate::cli::OutputArgs;
use crate::report::{self, Format, Style};
use crate::verdict::Warning;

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
    if crate::audit::is_source(file) {
        bail!("cannot write a report over the source file {shown}; choose another name");
    }
    write_file(file, text).with_context(|| format!("cannot write the report {shown}"))
}

/// Replaces a file whole or not at all.
pub fn write_file(file: &Path, text: &str) -> Result<()> {
    let present = fs::metadata(file).ok();
    // A pipe or a device, such as /dev/stderr, cannot be replaced.
    if present.as_ref().is_some_and(|it| !it.is_file())
        || file.starts_with("/dev/fd")
        || is_standard_stream(file)
    {
        let mut stream = fs::OpenOptions::new().append(true).open(file)?;
        return Ok(stream.write_all(text.as_bytes())?);
    }
    let file = fs::canonicalize(file).or_else(|_| std::path::absolute(file))?;
    let folder = file.parent().unwrap_or(&file);
    if !folder.is_dir() {
        bail!("its folder does not exist; create it first");
    }
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    let mut draft = builder.tempfile_in(folder)?;
    draft.as_file_mut().write_all(text.as_bytes())?;
    if let Some(present) = present {
        draft.as_file().set_permissions(present.permissions())?;
    }
    draft.as_file().sync_all()?;
    draft.persist(&file).map_err(|failure| failure.error)?;
    Ok(())
}

fn is_standard_stream(file: &Path) -> bool {
    file == Path::new("/dev/stdout") || file == Path::new("/dev/stderr")
}

/// A reader that has gone, such as `head`, is no error and leaves the exit status as it was.
pub fn print(text: &str) -> Result<()> {
    let mut stdout = io::stdout().lock();
    match (stdout.write_all(text.as_bytes())).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write to standard output"),
    }
}

/// Writes to standard error, with users' text made safe for a log.
pub fn say(message: &str) {
    let lines = message.lines().map(|line| report::plain(line) + "\n");
    // If standard error fails too, there is nowhere left to say so.
    let _ = io::stderr().write_all(lines.collect::<String>().as_bytes());
}

pub fn complain(error: &anyhow::Error) {
    say(&format!("error: {error:#}"));
}

pub fn warn(warnings: &[Warning]) {
    for warning in warnings {
        let text = format!("{}:{}: {}", warning.path, warning.line, warning.message);
        say(&format!("warning: {}", report::plain(&text)));
    }
}
