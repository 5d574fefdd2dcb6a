//! The cache's files: each is replaced whole, checked when read, and evicted when long unused.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::PathBuf;
use std::time::SystemTime;

use xxhash_rust::xxh3::Xxh3;

use crate::base::limits::{CACHE_BYTES, CACHE_FILES};

/// Only files named so are ever deleted, since the user may choose a folder that holds others.
const ENDING: &str = ".mirror-audit-cache";

pub struct Folder(pub PathBuf);

impl Folder {
    fn path(&self, key: u128) -> PathBuf {
        self.0.join(format!("{key:032x}{ENDING}"))
    }

    pub fn read(&self, key: u128) -> Option<Vec<u8>> {
        let path = self.path(key);
        let file = path.metadata().ok()?;
        if !file.is_file() || file.len() > CACHE_BYTES {
            return None;
        }
        let mut bytes = fs::read(&path).ok()?;
        let (body, stored) = bytes.split_last_chunk()?;
        if *stored != checksum(key, body) {
            return None;
        }
        bytes.truncate(body.len());
        let file = File::options().append(true).open(&path);
        let _ = file.and_then(|it| it.set_modified(SystemTime::now()));
        Some(bytes)
    }

    /// Of two runs at once, the later one wins. Nothing is synced: the checksum catches a torn file.
    pub fn write(&self, key: u128, body: &[u8]) -> io::Result<()> {
        fs::create_dir_all(&self.0)?;
        let mut draft = tempfile::Builder::new()
            .suffix(ENDING)
            .tempfile_in(&self.0)?;
        draft.write_all(body)?;
        draft.write_all(&checksum(key, body))?;
        draft.persist(self.path(key))?;
        self.evict(CACHE_BYTES, CACHE_FILES)
    }

    /// Keeps the most recently used files that fit.
    pub(super) fn evict(&self, most_bytes: u64, most_files: usize) -> io::Result<()> {
        let ours = fs::read_dir(&self.0)?.flatten().filter_map(|entry| {
            entry.file_name().to_str()?.strip_suffix(ENDING)?;
            let file = entry.metadata().ok()?;
            Some((file.modified().ok()?, file.len(), entry.path()))
        });
        let mut ours: Vec<_> = ours.collect();
        ours.sort();
        let mut total = 0;
        for (newer, (_, bytes, path)) in ours.iter().rev().enumerate() {
            total += bytes;
            if total > most_bytes || newer >= most_files {
                let _ = fs::remove_file(path);
            }
        }
        Ok(())
    }
}

/// It covers the key, so a file from another binary or project is refused under any name.
fn checksum(key: u128, body: &[u8]) -> [u8; 16] {
    let mut hasher = Xxh3::new();
    hasher.update(&key.to_le_bytes());
    hasher.update(body);
    hasher.digest128().to_le_bytes()
}
