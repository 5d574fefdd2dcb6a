//! Adds and removes whole lines, and leaves every other byte of a file as it was saved.

use std::collections::{BTreeMap, BTreeSet};

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};

/// Lines count from 1, as in the decoded text.
#[derive(Default)]
pub struct Edits {
    added: BTreeMap<usize, Vec<String>>,
    removed: BTreeSet<usize>,
    appended: Vec<String>,
}

impl Edits {
    pub fn add_after(&mut self, line: usize, lines: impl IntoIterator<Item = String>) {
        self.added.entry(line).or_default().extend(lines);
    }

    pub fn remove(&mut self, line: usize) {
        self.removed.insert(line);
    }

    /// Adds a block at the end, after an empty line.
    pub fn append(&mut self, lines: impl IntoIterator<Item = String>) {
        self.appended.push(String::new());
        self.appended.extend(lines);
    }

    /// New lines take the file's encoding and its first line ending.
    pub fn apply(&self, saved: &[u8]) -> Vec<u8> {
        let encoding = Encoding::for_bom(saved).map(|(encoding, _)| encoding);
        let encode = |text: &str| -> Vec<u8> {
            let units = text.encode_utf16();
            match encoding {
                Some(it) if it == UTF_16LE => units.flat_map(u16::to_le_bytes).collect(),
                Some(it) if it == UTF_16BE => units.flat_map(u16::to_be_bytes).collect(),
                _ => text.into(),
            }
        };
        let endings = ["\r\n", "\n", "\r"].map(encode);
        let lines = split(saved, &endings);
        let first_ending = lines.first().map(|line| line.1).filter(|it| !it.is_empty());
        let ending = first_ending.unwrap_or(&endings[1]);

        let mut edited: Vec<(Vec<u8>, &[u8])> = Vec::new();
        for (number, &(text, own_ending)) in (1..).zip(&lines) {
            if !self.removed.contains(&number) {
                edited.push((text.to_vec(), own_ending));
            }
            let added = self.added.get(&number).into_iter().flatten();
            edited.extend(added.map(|line| (encode(line), ending)));
        }
        let ends_empty = edited.last().is_some_and(|line| line.0.is_empty());
        let appended = self.appended.iter().skip(usize::from(ends_empty));
        edited.extend(appended.map(|line| (encode(line), ending)));

        let mut bytes = Vec::new();
        for (number, (text, own_ending)) in (1..).zip(&edited) {
            let needs_ending = own_ending.is_empty() && number < edited.len();
            bytes.extend(text);
            bytes.extend(if needs_ending { ending } else { own_ending });
        }
        bytes
    }
}

/// Each line with its ending, which only the last may lack.
fn split<'b>(saved: &'b [u8], endings: &[Vec<u8>; 3]) -> Vec<(&'b [u8], &'b [u8])> {
    let unit = endings[1].len();
    let mut lines = Vec::new();
    let (mut start, mut at) = (0, 0);
    while at < saved.len() {
        match endings.iter().find(|it| saved[at..].starts_with(it)) {
            Some(ending) => {
                lines.push((&saved[start..at], &saved[at..at + ending.len()]));
                at += ending.len();
                start = at;
            }
            None => at += unit,
        }
    }
    if start < saved.len() {
        lines.push((&saved[start..], &[]));
    }
    lines
}
