//! Keeps a syntax error from costing more than the definition that holds it.
//!
//! One missing bracket can make a grammar misread the rest of a file. So each definition is parsed
//! alone, and those that fail lose all but their name before the file is parsed again.

use std::cmp::Reverse;
use std::ops::Range;
use std::time::{Duration, Instant};

use regex::Regex;
use tree_sitter::Tree;

use super::{Grammar, parse};
use crate::base::limits;
use crate::base::source::Span;
use crate::lang::Language;

/// A missing quote turns the rest of a file inside out, which hides further errors for one round.
const ROUNDS: usize = 6;

/// Put for one letter of a keyword, it makes the grammar read a name. Lowering sees the letter again.
pub const DISGUISE: &str = "Z";

/// How definitions are found without the grammar. The patterns are regular expressions.
pub struct Recovery {
    pub stubs: &'static [Stub],
    /// For a line that starts something new, if it is indented no deeper than the definition.
    pub next_item: &'static str,
    /// Valid code that may follow any definition or decorator.
    pub sequel: &'static str,
}

/// One form of definition, and what makes it valid again.
pub struct Stub {
    /// For the start of a line. The group `head` is kept.
    pub start: &'static str,
    pub open: &'static str,
    pub close: &'static str,
}

pub struct Parsed {
    pub text: String,
    pub tree: Tree,
    /// What the tree lacks because it did not parse.
    cut: Vec<Span>,
}

impl Parsed {
    pub fn new(grammar: &Grammar, text: String) -> Option<Self> {
        let tree = parse(grammar.language(), &text)?;
        let cut = Vec::new();
        Some(Parsed { text, tree, cut })
    }

    /// The stretches that do not parse, in order.
    pub fn errors(&self) -> Vec<Span> {
        let mut found = errors_in(&self.tree);
        found.extend(&self.cut);
        found.sort_unstable();
        found
    }

    pub fn recover(mut self, language: &dyn Language, grammar: &Grammar) -> Self {
        let deadline = Instant::now() + Duration::from_secs(limits::PARSE_SECONDS);
        if !self.tree.root_node().has_error() {
            return self;
        }
        let written = self.text.clone();
        for _ in 0..ROUNDS {
            if !self.tree.root_node().has_error() {
                break;
            }
            let mended = language.mend(&self.text, &errors_in(&self.tree));
            let is_better = (mended.filter(|text| *text != self.text))
                .is_some_and(|text| self.take_if_better(grammar, text, Vec::new()))
                || (self.with_stubs(grammar, deadline))
                    .is_some_and(|(text, cut)| self.take_if_better(grammar, text, cut));
            if !is_better {
                break;
            }
        }
        for (at, letter) in written
            .char_indices()
            .filter(|it| it.1.is_ascii_lowercase())
        {
            if self.text.get(at..=at) == Some(DISGUISE) {
                self.text
                    .replace_range(at..=at, letter.encode_utf8(&mut [0]));
            }
        }
        self
    }

    fn take_if_better(&mut self, grammar: &Grammar, text: String, mut cut: Vec<Span>) -> bool {
        let extent = |tree| -> u64 {
            let size = |span: &Span| u64::from(span.end - span.start) + 1;
            errors_in(tree).iter().map(size).sum()
        };
        match parse(grammar.language(), &text) {
            Some(tree) if extent(&tree) < extent(&self.tree) => {
                (self.text, self.tree) = (text, tree);
                self.cut.append(&mut cut);
                true
            }
            _ => false,
        }
    }

    fn with_stubs(&self, grammar: &Grammar, deadline: Instant) -> Option<(String, Vec<Span>)> {
        let recovery = &grammar.recovery;
        let next_item = Regex::new(recovery.next_item).ok()?;
        let mut heads = Vec::new();
        for stub in recovery.stubs {
            let start = Regex::new(&format!(r"(?m)^[ \t]*(?:{})", stub.start)).ok()?;
            let found = start.captures_iter(&self.text);
            heads.extend(found.filter_map(|found| Some((found.name("head")?.range(), stub))));
        }
        // From the end, so that a definition is mended before the one around it is judged.
        heads.sort_by_key(|(head, _)| Reverse(head.start));
        heads.dedup_by_key(|(head, _)| head.start);

        let (mut text, mut cut) = (self.text.clone(), Vec::new());
        for (head, stub) in heads {
            (Instant::now() < deadline).then_some(())?;
            let end = end_of_definition(&text, head.start, &next_item);
            let Some(room) = end.checked_sub(head.end + stub.open.len() + stub.close.len()) else {
                continue;
            };
            let alone = format!("{}\n{}", &text[head.start..end], recovery.sequel);
            if !self.is_whole(head.clone(), end)
                && parse(grammar.language(), &alone)?.root_node().has_error()
                && !self.ends_in_quotation(head.start..end)
            {
                let filling = [stub.open, &" ".repeat(room), stub.close].concat();
                text.replace_range(head.end..end, &filling);
                cut.push(Span {
                    start: head.end as u32,
                    end: end as u32,
                });
            }
        }
        (!cut.is_empty()).then_some((text, cut))
    }

    /// Whether a definition parses where it stands, as the attribute of a field does only there.
    fn is_whole(&self, head: Range<usize>, end: usize) -> bool {
        let node = |end| (self.tree.root_node()).descendant_for_byte_range(head.start, end);
        node(head.end).is_some_and(|own| own.start_byte() == head.start && own.end_byte() < end)
            && node(end).is_some_and(|around| !around.has_error())
    }

    /// A well-formed string or macro input may hold anything, at any indentation.
    fn ends_in_quotation(&self, stretch: Range<usize>) -> bool {
        let root = self.tree.root_node();
        let whole = root.descendant_for_byte_range(stretch.start, stretch.end);
        let past_the_end = root.named_descendant_for_byte_range(stretch.end - 1, stretch.end + 1);
        let is_quotation = |kind: &str| kind.contains("string") || kind.starts_with("token_");
        whole.is_some_and(|whole| {
            !whole.has_error()
                && (is_quotation(whole.kind())
                    || past_the_end.is_some_and(|node| is_quotation(node.kind())))
        })
    }
}

fn errors_in(tree: &Tree) -> Vec<Span> {
    let mut found = Vec::new();
    let mut cursor = tree.walk();
    let mut pending = vec![tree.root_node()];
    while let Some(node) = pending.pop() {
        let before = pending.len();
        pending.extend(node.children(&mut cursor).filter(|child| child.has_error()));
        if node.is_error() || node.has_error() && pending.len() == before {
            found.push(Span {
                start: node.start_byte() as u32,
                end: node.end_byte() as u32,
            });
        }
    }
    found.sort_unstable();
    found
}

/// Judged by indentation, since the brackets cannot be trusted.
fn end_of_definition(text: &str, head: usize, next_item: &Regex) -> usize {
    let indentation = |line: &str| line.len() - line.trim_start().len();
    let mut offset = text[..head].rfind('\n').map_or(0, |at| at + 1);
    let mut lines = text[offset..].split_inclusive('\n');
    let first = lines.next().unwrap_or("");
    let own = indentation(first);
    let is_braced = first.trim_end().ends_with('{');
    let mut end = offset + first.trim_end().len();
    // `void f() { g(); }` is whole, even if its class closes at the same depth.
    let is_closed = first.matches(['(', '{']).count() == first.matches([')', '}']).count();
    if is_closed && first.trim_end().trim_end_matches([')', ';']).ends_with('}') {
        return end;
    }
    offset += first.len();
    for line in lines {
        let (depth, code) = (indentation(line), line.trim());
        if depth <= own && next_item.is_match(code) || depth < own && code.starts_with('}') {
            break;
        }
        // Comments at the end are about what follows.
        if !code.is_empty() && (depth > own || !code.starts_with(['#', '/', '*'])) {
            end = offset + line.trim_end().len();
        }
        if is_braced && depth == own && matches!(code, "}" | "})" | "});") {
            break;
        }
        offset += line.len();
    }
    end
}
