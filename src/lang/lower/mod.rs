//! Parses a file and lowers it to the intermediate form.

pub mod build;
mod grammar;
mod outline;
mod recover;
pub mod scanner;
mod types;
mod walker;

pub use grammar::{Grammar, Shape, parse, parse_valid};
pub use outline::{Scan, lower_outline, quoted_length};
pub use recover::{DISGUISE, Recovery, Stub};
pub use walker::Lowerer;

use crate::base::limits::Limit;
use crate::base::memo::Record;
use crate::base::source::{Source, Span, legible};
use crate::lang::Language;
use crate::lang::ir::{Module, Namespace};

/// The error says why the file is refused.
pub fn lower(language: &dyn Language, source: Source) -> Result<Module, String> {
    // A test of unusual input may hold a few of these; data that is not text is full of them.
    let is_noise =
        |character: &char| matches!(*character, '\0'..='\x08' | char::REPLACEMENT_CHARACTER);
    if source.text.contains('\0')
        && legible(&source.text).chars().filter(is_noise).count() * 50 > source.text.len().max(800)
    {
        return Err("it is binary, not text".to_owned());
    }
    language
        .precheck(&source.text)
        .map_err(|limit| limit.to_string())?;
    let grammar = language.grammar(&source.path);
    let text = language.repair(&source.text).replace('\0', " ");
    let parsed = recover::Parsed::new(grammar, text).ok_or_else(|| {
        Record::note_chance();
        Limit::ParseTime.to_string()
    })?;
    let parsed = parsed.recover(language, grammar);

    let mut lowerer = Lowerer::new(grammar, &parsed.text, &parsed.tree);
    let statements = (grammar.top_level)(&mut lowerer, parsed.tree.root_node());
    if let Some(limit) = lowerer.exceeded {
        return Err(limit.to_string());
    }
    Ok(Module {
        root: Namespace::new(statements, lowerer.test_only),
        comments: as_written(&lowerer.comments, &parsed.text, &source),
        errors: parsed.errors(),
        ..Module::empty(source, language.id())
    })
}

/// The comments in order, with those that a repair has joined on one line taken apart again.
fn as_written(comments: &[Span], repaired: &str, source: &Source) -> Vec<Span> {
    let mut apart = Vec::with_capacity(comments.len());
    for &comment in comments {
        let parsed = repaired.get(comment.start as usize..comment.end as usize);
        if parsed.is_none_or(|text| text.contains('\n')) {
            apart.push(comment);
            continue;
        }
        let mut end = comment.start;
        for line in source.slice(comment).split('\n') {
            end += line.len() as u32;
            let start = end - line.trim_start().len() as u32;
            apart.extend((start < end).then_some(Span { start, end }));
            end += 1;
        }
    }
    apart.sort_unstable();
    apart.dedup();
    apart
}
