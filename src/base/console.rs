//! Standard output and standard error.

use std::io::{self, Write};

use anyhow::{Context, Result};

use super::files::unless_closed;
use super::place::Warning;
use crate::base::escape::plain;

pub fn print(text: &str) -> Result<()> {
    let mut stdout = io::stdout().lock();
    let written = (stdout.write_all(text.as_bytes())).and_then(|()| stdout.flush());
    unless_closed(written).context("cannot write to standard output")
}

/// Writes to standard error, with users' text made safe for a log.
pub fn say(message: &str) {
    let lines = message.lines().map(|line| plain(line) + "\n");
    // If standard error fails too, there is nowhere left to say so.
    let _ = io::stderr().write_all(lines.collect::<String>().as_bytes());
}

pub fn complain(error: &anyhow::Error) {
    say(&format!("error: {error:#}"));
}

pub fn warn(warnings: &[Warning]) {
    for warning in warnings {
        let text = format!("{}:{}: {}", warning.path, warning.line, warning.message);
        say(&format!("warning: {}", plain(&text)));
    }
}
