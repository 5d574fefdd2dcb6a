//! What differs between languages. Everything past lowering sees only [`Language`].

pub mod comments;
pub mod digest;
mod go;
pub mod ir;
mod java;
pub mod layout;
pub mod lower;
pub mod notation;
mod packaging;
mod python;
mod rust;
pub mod semantics;
pub mod switch;
mod typescript;
pub mod vocabulary;
pub mod wrong;

use std::borrow::Cow;
use std::path::Path;

use regex::Regex;
use semantics::Semantics;

use crate::base::ids::LanguageId;
use crate::base::limits::Limit;
use crate::base::source::Span;
use crate::lang::lower::{Grammar, Scan};
use crate::lang::vocabulary::Vocabulary;
pub use go::Manifest as GoManifest;
use packaging::Packaging;
pub use packaging::{Candidate, OptOut};

pub trait Language: Packaging + Sync {
    fn id(&self) -> LanguageId;

    fn extensions(&self) -> &'static [&'static str];

    fn grammar(&self, path: &Path) -> &'static Grammar;

    fn semantics(&self) -> &'static Semantics;

    fn vocabulary(&self) -> &'static Vocabulary;

    /// The queries of `cases.scm`, which a plain audit seldom needs compiled.
    fn terms(&self) -> &'static Vocabulary;

    /// What opens a comment that runs to the end of its line.
    fn line_comment(&self) -> &'static str {
        "//"
    }

    /// Whether the tests in this file are only compiled, so that each is a type-level check.
    fn is_type_test(&self, _path: &Path) -> bool {
        false
    }

    /// Whether a compiler checks the types in this file.
    fn is_type_checked(&self, _path: &Path) -> bool {
        self.semantics().checks_declarations
    }

    /// A quick look that spares parsing a file of implementation.
    fn holds_no_test(&self, _text: &str) -> bool {
        false
    }

    /// The bodies of functions, where they can be found without parsing.
    fn scan(&self, _text: &str) -> Option<Scan> {
        None
    }

    /// Refuses text that the grammar cannot survive.
    fn precheck(&self, _text: &str) -> Result<(), Limit> {
        Ok(())
    }

    /// Rewrites valid code that the grammar misreads, keeping every offset.
    fn repair<'t>(&self, text: &'t str) -> Cow<'t, str> {
        Cow::Borrowed(text)
    }

    /// Rewrites valid code that the grammar has rejected at `errors`, keeping every offset.
    fn mend(&self, _text: &str, _errors: &[Span]) -> Option<String> {
        None
    }

    /// The code that a macro with these rules makes of an input.
    fn expand(&self, _rules: &str, _input: &str) -> Option<String> {
        None
    }
}

pub static ALL: [&dyn Language; 5] = [
    &python::Python,
    &typescript::TypeScript,
    &rust::Rust,
    &go::Go,
    &java::Java,
];

pub fn of_path(path: &Path) -> Option<&'static dyn Language> {
    let extension = path.extension()?.to_str()?;
    ALL.into_iter()
        .find(|language| language.extensions().contains(&extension))
}

pub fn of(id: LanguageId) -> &'static dyn Language {
    ALL[id as usize]
}

impl LanguageId {
    pub fn semantics(self) -> &'static Semantics {
        of(self).semantics()
    }
}

/// Fills each group of each match with one ASCII character, so that no offset moves.
fn overwrite<'t>(text: &'t str, pattern: &Regex, filler: &str) -> Cow<'t, str> {
    let mut rewritten = Cow::Borrowed(text);
    for found in pattern.captures_iter(text) {
        for group in found.iter().skip(1).flatten() {
            (rewritten.to_mut()).replace_range(group.range(), &filler.repeat(group.len()));
        }
    }
    rewritten
}

/// As [`overwrite`], but only on the lines that hold one of `errors`, which are in order.
fn overwrite_near(text: &str, errors: &[Span], pattern: &Regex, filler: &str) -> String {
    let (mut mended, mut errors) = (String::new(), errors.iter().peekable());
    for line in text.split_inclusive('\n') {
        while errors
            .next_if(|it| (it.end as usize) < mended.len())
            .is_some()
        {}
        match errors
            .peek()
            .is_some_and(|it| (it.start as usize) < mended.len() + line.len())
        {
            true => mended.push_str(&overwrite(line, pattern, filler)),
            false => mended.push_str(line),
        }
    }
    mended
}
