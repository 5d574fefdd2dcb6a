//! Parses a file and lowers it to the intermediate form.

pub mod build;
mod grammar;
mod imports;
mod recover;
mod walker;

use std::borrow::Cow;

pub use grammar::{Grammar, Shape, parse};
pub use walker::Lowerer;

use crate::ir::{Module, Namespace};
use crate::lang::Language;
use crate::limits;
use crate::source::Source;

/// The error says why the file is refused.
pub fn lower(language: &dyn Language, source: Source) -> Result<Module, String> {
    // A test of unusual input may hold a few of these; data that is not text is full of them.
    let is_noise =
        |character: &char| matches!(*character, '\0'..='\x08' | char::REPLACEMENT_CHARACTER);
    if source.text.contains('\0')
        && source.text.chars().filter(is_noise).count() * 50 > source.text.len()
    {
        return Err("it is binary, not text".to_owned());
    }
    language.precheck(&source.text)?;
    let grammar = language.grammar(&source.path);
    let too_slow = || {
        format!(
            "parsing it passes the limit of {} seconds",
            limits::PARSE_SECONDS
        )
    };
    let mut text = language.repair(&source.text);
    if text.contains('\0') {
        text = Cow::Owned(text.replace('\0', " "));
    }
    let mut tree = parse(grammar.language(), &text).ok_or_else(too_slow)?;
    let mut broken_tests = Vec::new();
    if tree.root_node().has_error()
        && let Some(mended) = recover::cut_broken_tests(grammar, &text, &tree)
    {
        (text, tree, broken_tests) = (Cow::Owned(mended.text), mended.tree, mended.broken_tests);
    }

    let mut lowerer = Lowerer::new(grammar, &text, &tree);
    let statements = (grammar.top_level)(&mut lowerer, tree.root_node());
    if lowerer.too_deep {
        return Err(format!(
            "its nesting passes the limit of {} levels",
            limits::NESTING
        ));
    }
    let root = Namespace::new(statements, lowerer.test_only);
    let mut comments = std::mem::take(&mut lowerer.comments);
    drop(lowerer);
    comments.sort_unstable();
    comments.dedup();
    let errors = recover::errors(&tree);
    Ok(Module {
        language: language.id(),
        root,
        comments,
        errors,
        broken_tests,
        reassigned: Default::default(),
        source,
    })
}
