//! Starts programs in process groups of their own, and sees to it that each group ends.
//!
//! A second process, the watchdog, is told of every group. When this one ends for any reason,
//! Ctrl-C and `kill -9` included, the pipe to the watchdog closes. It then ends the groups that are
//! left and removes the scratch folder.

use std::collections::BTreeSet;
use std::io::{self, BufRead, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

/// The hidden command that runs [`watch`].
pub const WATCHDOG: &str = "prove-watchdog";

pub struct Watchdog(Child);

/// A process group, which ends when this is dropped.
pub struct Group<'w> {
    pub id: u32,
    /// An idle process that gives the group its id.
    holder: Option<Child>,
    leader: Option<Child>,
    watchdog: &'w Watchdog,
}

impl Watchdog {
    pub fn start(scratch: &Path) -> Result<Self> {
        let mut command = Command::new(std::env::current_exe()?);
        command.arg(WATCHDOG).stdin(Stdio::piped());
        let child = platform::join(command.stdout(Stdio::null()).stderr(Stdio::null()), 0).spawn();
        let watchdog = Watchdog(child.context("cannot start the process that cleans up")?);
        watchdog.tell(&serde_json::to_string(scratch)?);
        Ok(watchdog)
    }

    /// An empty group. The watchdog knows of it before anything runs in it, so no kill can come between.
    pub fn group(&self) -> io::Result<Group<'_>> {
        let holder = platform::holder()?;
        let group = Group {
            id: holder.as_ref().map_or(0, Child::id),
            holder,
            leader: None,
            watchdog: self,
        };
        self.tell(&format!("+{}", group.id));
        Ok(group)
    }

    pub fn spawn(&self, command: &mut Command) -> io::Result<Group<'_>> {
        let mut group = self.group()?;
        let leader = platform::join(command, group.id).spawn()?;
        if group.holder.is_none() {
            group.id = leader.id();
            self.tell(&format!("+{}", group.id));
        }
        group.leader = Some(leader);
        Ok(group)
    }

    fn tell(&self, line: &str) {
        if let Some(mut pipe) = self.0.stdin.as_ref() {
            // Without the watchdog, groups still end when they are dropped.
            let _ = pipe.write_all(format!("{line}\n").as_bytes());
        }
    }
}

impl Drop for Watchdog {
    fn drop(&mut self) {
        let _ = self.0.wait();
    }
}

impl Group<'_> {
    /// None if the leader still runs at the deadline.
    pub fn wait(&mut self, deadline: Instant) -> Option<ExitStatus> {
        let leader = self.leader.as_mut()?;
        poll(deadline, || leader.try_wait().ok().flatten())
    }

    /// Writes a line to the leader's input. One that has ended shows as that, by [`Group::is_alive`].
    pub fn send(&mut self, line: &str) {
        if let Some(pipe) = self.leader.as_mut().and_then(|it| it.stdin.as_mut()) {
            let _ = writeln!(pipe, "{line}");
        }
    }

    pub fn is_alive(&mut self) -> bool {
        self.leader
            .as_mut()
            .is_some_and(|it| matches!(it.try_wait(), Ok(None)))
    }
}

impl Drop for Group<'_> {
    fn drop(&mut self) {
        platform::kill(self.id);
        self.watchdog.tell(&format!("-{}", self.id));
        for child in self.leader.iter_mut().chain(&mut self.holder) {
            // The leader may have left for a group of its own.
            let _ = (child.kill(), child.wait());
        }
    }
}

/// Asks until there is an answer, often at first since most runs are short.
pub fn poll<T>(deadline: Instant, mut ask: impl FnMut() -> Option<T>) -> Option<T> {
    let started = Instant::now();
    loop {
        let answer = ask();
        if answer.is_some() || Instant::now() >= deadline {
            return answer;
        }
        let pause = started.elapsed() / 20;
        std::thread::sleep(pause.clamp(Duration::from_micros(300), Duration::from_millis(25)));
    }
}

/// The watchdog's own work. Its input is the scratch folder, then `+ID` and `-ID` for each group.
pub fn watch() {
    let mut lines = io::stdin().lock().lines().map_while(Result::ok);
    let scratch = lines
        .next()
        .and_then(|it| serde_json::from_str::<PathBuf>(&it).ok());
    let mut groups = BTreeSet::new();
    for number in lines.filter_map(|line| line.parse::<i32>().ok()) {
        match number > 0 {
            true => groups.insert(number.unsigned_abs()),
            false => groups.remove(&number.unsigned_abs()),
        };
    }
    groups.into_iter().for_each(platform::kill);
    if let Some(scratch) = scratch.filter(|it| super::scratch::is_scratch(it)) {
        // A process that was just killed may still finish a write.
        let is_gone =
            || (std::fs::remove_dir_all(&scratch).is_ok() || !scratch.exists()).then_some(());
        poll(Instant::now() + Duration::from_secs(2), is_gone);
    }
}

pub use platform::exists;

#[cfg(unix)]
mod platform {
    use std::os::unix::process::CommandExt;
    use std::process::{Child, Command, Stdio};

    use rustix::process::{Pid, Signal, kill_process_group, test_kill_process};

    /// It waits for input, so it ends when this process does.
    pub fn holder() -> std::io::Result<Option<Child>> {
        let mut cat = Command::new("cat");
        join(&mut cat, 0)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .map(Some)
    }

    /// The group 0 is a new one.
    pub fn join(command: &mut Command, group: u32) -> &mut Command {
        command.process_group(group.cast_signed())
    }

    /// The group 1 would mean every process.
    fn pid(id: u32) -> Option<Pid> {
        Pid::from_raw(i32::try_from(id).ok().filter(|id| *id > 1)?)
    }

    pub fn kill(id: u32) {
        let _ = pid(id).map(|group| kill_process_group(group, Signal::KILL));
    }

    pub fn exists(id: u32) -> bool {
        pid(id).is_some_and(|it| test_kill_process(it).is_ok())
    }
}

#[cfg(windows)]
mod platform {
    use std::os::windows::process::CommandExt;
    use std::process::{Child, Command};

    /// A process cannot join another's group here, so a group is a process and its descendants.
    pub fn holder() -> std::io::Result<Option<Child>> {
        Ok(None)
    }

    pub fn join(command: &mut Command, _group: u32) -> &mut Command {
        const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;
        command.creation_flags(CREATE_NEW_PROCESS_GROUP)
    }

    pub fn kill(id: u32) {
        let _ = Command::new("taskkill")
            .args(["/F", "/T", "/PID", &id.to_string()])
            .output();
    }

    /// This is asked only of a fork, and Windows has none.
    pub fn exists(_id: u32) -> bool {
        false
    }
}
