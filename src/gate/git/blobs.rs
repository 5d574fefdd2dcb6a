//! Reads blobs on demand through one `git cat-file` process.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result};
use rustc_hash::FxHashSet;

use crate::base::limits;

pub struct Blobs {
    reader: Mutex<BlobReader>,
}

struct BlobReader {
    git: Child,
    answers: BufReader<ChildStdout>,
    missed: FxHashSet<String>,
}

impl Blobs {
    pub fn start(mut git: Command) -> Result<Self> {
        let mut git = (git.args(["cat-file", "--batch"]))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .context("cannot run git cat-file")?;
        let answers = BufReader::new(git.stdout.take().context("git cat-file has no output")?);
        Ok(Blobs {
            reader: Mutex::new(BlobReader {
                git,
                answers,
                missed: FxHashSet::default(),
            }),
        })
    }

    /// Reads at most one byte more than [`limits::FILE_BYTES`].
    pub fn read(&self, id: &str) -> io::Result<Vec<u8>> {
        let mut reader = self.reader.lock().unwrap_or_else(PoisonError::into_inner);
        reader
            .read(id)
            .inspect_err(|_| _ = reader.missed.insert(id.to_owned()))
    }

    /// Whether one of these was asked for and could not be read.
    pub fn missed_any_of(&self, ids: &[String]) -> bool {
        let reader = self.reader.lock().unwrap_or_else(PoisonError::into_inner);
        ids.iter().any(|id| reader.missed.contains(id))
    }
}

impl BlobReader {
    fn read(&mut self, id: &str) -> io::Result<Vec<u8>> {
        let missing = || io::Error::other("git does not have this file's contents");
        let questions = self.git.stdin.as_mut().ok_or_else(missing)?;
        questions.write_all(format!("{id}\n").as_bytes())?;
        // The answer is "ID blob SIZE", the contents and a line break; or "ID missing".
        let mut header = String::new();
        self.answers.read_line(&mut header)?;
        let size = header.split_whitespace().nth(2);
        let size: u64 = size.and_then(|it| it.parse().ok()).ok_or_else(missing)?;
        let kept = size.min(limits::FILE_BYTES as u64 + 1);
        let mut contents = vec![0; kept as usize];
        self.answers.read_exact(&mut contents)?;
        let mut rest = self.answers.by_ref().take(size - kept + 1);
        io::copy(&mut rest, &mut io::sink())?;
        Ok(contents)
    }
}

impl Drop for BlobReader {
    fn drop(&mut self) {
        // Waiting closes git's input, which ends it.
        let _ = self.git.wait();
    }
}
