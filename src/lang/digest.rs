//! Identifies code by its text. Baselines store the digest of a body, so that must never change.

use std::hash::BuildHasher;
use std::ops::RangeInclusive;

use rustc_hash::FxBuildHasher;
use sha2::{Digest, Sha256};

use crate::base::source::{Span, legible};
use crate::lang::ir::Module;

/// Ignores comments, white space, the kind of quotes, semicolons and trailing commas.
pub fn body_digest(module: &Module, body: Span) -> String {
    let mut code = Vec::with_capacity(body.end.saturating_sub(body.start) as usize);
    let mut start = body.start;
    for comment in module.comments_in(body).iter().chain([&Span {
        start: body.end,
        end: body.end,
    }]) {
        let end = comment.start;
        for byte in legible(module.source.slice(Span { start, end })).bytes() {
            match byte {
                b';' => {}
                b'\'' | b'`' => code.push(b'"'),
                b')' | b']' | b'}' => {
                    code.pop_if(|last| *last == b',');
                    code.push(byte);
                }
                _ if byte.is_ascii_whitespace() => {}
                _ => code.push(byte),
            }
        }
        start = comment.end;
    }
    let digest = Sha256::digest(&code);
    let first = u64::from_be_bytes(std::array::from_fn(|at| digest[at]));
    format!("{first:016x}")
}

/// The same for a line in any layout, and in a comment or not. One of brackets alone has none.
pub fn line_digest(line: &str) -> Option<u64> {
    let code = line.trim_matches([' ', '\t', '/', '*', '#']);
    let letters = || code.split_whitespace().collect::<String>();
    (code.contains(char::is_alphanumeric)).then(|| FxBuildHasher.hash_one(letters()))
}

pub fn line_digests(module: &Module, lines: RangeInclusive<usize>) -> impl Iterator<Item = u64> {
    let source = &module.source;
    lines.filter_map(|line| line_digest(source.slice(source.line_span(line))))
}
