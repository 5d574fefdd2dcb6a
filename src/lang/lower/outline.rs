//! Lowers a file of implementation without the bodies of its functions.
//!
//! Tests reach most of a project's files but read few of its functions. So each body is replaced
//! by a placeholder before parsing, and is parsed alone if it is ever read.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock};

use super::{Grammar, Lowerer, build, parse_valid};
use crate::base::source::{Source, Span};
use crate::lang::Language;
use crate::lang::ir::{Body, Kind, Module, Name, Namespace};

/// Of the literal that opens `text`. One with a single quote mark ends on its own line.
pub fn quoted_length(text: &str, quote: &[u8]) -> Option<usize> {
    let mut at = quote.len();
    loop {
        match text.as_bytes().get(at..)? {
            [] => return None,
            [b'\\', ..] => at += 2,
            [b'\n', ..] if quote.len() == 1 => return None,
            rest if rest.starts_with(quote) => return Some(at + quote.len()),
            _ => at += 1,
        }
    }
}

/// What a scan of the text, much cheaper than a parse, has found.
#[derive(Default)]
pub struct Scan {
    /// The statements of each outermost function, and other text that need not be parsed, in order.
    pub bodies: Vec<Span>,
    pub comments: Vec<Span>,
    /// The outer variables that the bodies may assign to, wholly or in part.
    pub assigned: Vec<Name>,
    /// What must stand before a body for it to parse alone.
    pub opening: &'static str,
    /// What stands in the place of a body.
    pub placeholder: &'static str,
}

/// The bodies that were cut out of the text being lowered.
#[derive(Default)]
pub struct Cuts<'t> {
    text: &'t str,
    opening: &'static str,
    placeholder_length: usize,
    /// Where each placeholder stands, and the body that it replaces.
    placeholders: Vec<(usize, Span)>,
    /// That of the module.
    weight: Option<&'t Arc<AtomicUsize>>,
}

/// Gives the source back when it has to be lowered whole.
pub fn lower_outline(language: &dyn Language, source: Source) -> Result<Module, Source> {
    let weight = Arc::default();
    match outline_of(language, &source, &weight) {
        Some((root, scan)) => Ok(Module {
            root,
            comments: scan.comments,
            assigned_in_bodies: scan.assigned,
            weight,
            ..Module::empty(source, language.id())
        }),
        None => Err(source),
    }
}

fn outline_of(
    language: &dyn Language,
    source: &Source,
    weight: &Arc<AtomicUsize>,
) -> Option<(Namespace, Scan)> {
    let scan = language.scan(&source.text)?;
    language.precheck(&source.text).ok()?;
    let mut text = language.repair(&source.text).into_owned().into_bytes();
    for comment in &scan.comments {
        text.get_mut(comment.start as usize..comment.end as usize)?
            .fill(b' ');
    }
    let text = String::from_utf8(text).ok()?;
    let (mut short, mut placeholders, mut copied) = (String::new(), Vec::new(), 0);
    for &body in &scan.bodies {
        short.push_str(text.get(copied..body.start as usize)?);
        placeholders.push((short.len(), body));
        short.push_str(scan.placeholder);
        copied = body.end as usize;
    }
    short.push_str(text.get(copied..)?);
    // Comments are blank, and the text is kept twice.
    let blank: u32 = scan.comments.iter().map(|it| it.end - it.start).sum();
    weight.store(
        short.len().saturating_sub(blank as usize) + text.len() / 16,
        Ordering::Relaxed,
    );
    let grammar = language.grammar(&source.path);
    let tree = parse_valid(grammar.language(), &short)?;
    let mut lowerer = Lowerer::new(grammar, &short, &tree);
    lowerer.cuts = Cuts {
        text: &text,
        opening: scan.opening,
        placeholder_length: scan.placeholder.len(),
        placeholders,
        weight: Some(weight),
    };
    let statements = (grammar.top_level)(&mut lowerer, tree.root_node());
    lowerer
        .exceeded
        .is_none()
        .then(|| (Namespace::new(statements, false), scan))
}

impl Cuts<'_> {
    /// Where an offset of the shortened text lies in the file.
    pub fn original(&self, offset: usize) -> usize {
        match self.placeholders[..self.placeholders.partition_point(|(at, _)| *at < offset)].last()
        {
            Some((at, body)) => {
                body.end as usize + (offset - at).saturating_sub(self.placeholder_length)
            }
            None => offset,
        }
    }

    /// The body whose placeholder lies in this stretch of the shortened text.
    pub fn body_in(
        &self,
        stretch: std::ops::Range<usize>,
        grammar: &'static Grammar,
    ) -> Option<Body> {
        let place = self
            .placeholders
            .partition_point(|(at, _)| *at < stretch.start);
        let &(_, span) = self
            .placeholders
            .get(place)
            .filter(|(at, _)| stretch.contains(at))?;
        let indented = self
            .text
            .get(..span.start as usize)?
            .trim_end_matches([' ', '\t'])
            .len();
        let code = [self.opening, self.text.get(indented..span.end as usize)?].concat();
        let anchor = (self.opening.len(), indented as u32);
        let weight = self.weight?.clone();
        Some(Body::Deferred(LazyLock::new(Box::new(move || {
            weight.fetch_add(code.len(), Ordering::Relaxed);
            let body = Lowerer::piece(grammar, &code, anchor, |lowerer, root| {
                Some(lowerer.field(root.named_child(0)?, "body"))
            });
            // What does not parse may check anything and give anything.
            let unknown = || Kind::Unknown([build::type_level_check(span)].into()).at(span);
            body.unwrap_or_else(unknown)
        }))))
    }
}
