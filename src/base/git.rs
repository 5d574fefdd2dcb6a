//! Starts git so that it runs nothing that the repository configures, and fetches nothing.

use std::path::Path;
use std::process::Command;

pub fn git_in(repository: &Path) -> Command {
    let mut git = Command::new("git");
    git.current_dir(repository)
        .args(["--no-pager", "-c", "core.hooksPath=/dev/null"])
        .args(["-c", "core.fsmonitor=", "-c", "core.excludesFile="])
        // A partial clone would fetch through whatever transport it configures.
        .env("GIT_NO_LAZY_FETCH", "1")
        .env("GIT_ALLOW_PROTOCOL", "");
    git
}
