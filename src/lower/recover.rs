//! Keeps a syntax error from costing more than the test that holds it.
//!
//! One missing bracket can make a grammar misread the rest of a file. So each test near an error
//! is parsed alone, and those that fail are blanked before the file is parsed again.

use regex::Regex;
use tree_sitter::Tree;

use super::{Grammar, parse};
use crate::ir::BrokenTest;
use crate::source::Span;

pub struct Mended {
    pub text: String,
    pub tree: Tree,
    pub broken_tests: Vec<BrokenTest>,
}

pub fn errors(tree: &Tree) -> Vec<Span> {
    let mut found = Vec::new();
    let mut cursor = tree.walk();
    let mut pending = vec![tree.root_node()];
    while let Some(node) = pending.pop() {
        let before = pending.len();
        if !node.is_error() {
            pending.extend(node.children(&mut cursor).filter(|child| child.has_error()));
        }
        if node.has_error() && pending.len() == before {
            found.push(Span {
                start: node.start_byte() as u32,
                end: node.end_byte() as u32,
            });
        }
    }
    found.sort_unstable();
    found
}

pub fn cut_broken_tests(grammar: &Grammar, text: &str, tree: &Tree) -> Option<Mended> {
    let test_start = Regex::new(grammar.test_start).ok()?;
    let item_start = Regex::new(grammar.item_start).ok()?;
    let before = errors(tree);
    let mut blanked = text.as_bytes().to_vec();
    let (mut broken_tests, mut searched) = (Vec::new(), 0);
    for found in test_start.captures_iter(text) {
        let (whole, keyword) = (found.get(0)?, found.name("keyword")?);
        if whole.start() < searched {
            continue;
        }
        let end = end_of_test(text, keyword.start(), &item_start);
        let piece = &text[whole.start()..end];
        searched = end;
        if parse(grammar.language(), piece.trim_start())?
            .root_node()
            .has_error()
        {
            for byte in blanked[whole.start()..end]
                .iter_mut()
                .filter(|byte| **byte != b'\n')
            {
                *byte = b' ';
            }
            let end = (whole.start() + piece.trim_end().len()) as u32;
            let name = found
                .name("name")
                .map_or("", |name| name.as_str())
                .to_owned();
            broken_tests.push(BrokenTest {
                name,
                span: Span {
                    start: keyword.start() as u32,
                    end,
                },
            });
        }
    }
    if broken_tests.is_empty() {
        return None;
    }
    let text = String::from_utf8(blanked).ok()?;
    let tree = parse(grammar.language(), &text)?;
    let extent = |spans: &[Span]| {
        spans
            .iter()
            .map(|span| span.end - span.start + 1)
            .sum::<u32>()
    };
    (extent(&errors(&tree)) < extent(&before)).then_some(Mended {
        text,
        tree,
        broken_tests,
    })
}

/// Judged by indentation, since the brackets cannot be trusted.
fn end_of_test(text: &str, keyword: usize, item_start: &Regex) -> usize {
    let indentation = |line: &str| line.len() - line.trim_start().len();
    let mut end = text[..keyword].rfind('\n').map_or(0, |at| at + 1);
    let mut lines = text[end..].split_inclusive('\n');
    let first = lines.next().unwrap_or("");
    let own = indentation(first);
    let braced = first.trim_end().ends_with('{');
    end += first.len();
    for line in lines {
        let (depth, code) = (indentation(line), line.trim_start());
        if depth <= own && item_start.is_match(code) {
            break;
        }
        end += line.len();
        if braced && depth == own && code.starts_with('}') {
            break;
        }
    }
    end
}
