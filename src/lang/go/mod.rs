//! Go.

mod expressions;
mod items;
mod manifest;
mod outline;
mod resolve;
mod statements;
mod syntax;
mod tags;
mod types;

use std::path::Path;
use std::sync::{LazyLock, OnceLock};

use regex::Regex;

use super::{Language, overwrite, overwrite_near};
use crate::base::ids::LanguageId;
use crate::base::source::Span;
use crate::lang::lower::{Grammar, Recovery, Scan, Stub};
use crate::lang::semantics::{Semantics, TestStyle, TextUnit};
use crate::lang::vocabulary::Vocabulary;

pub use manifest::Manifest;

pub struct Go;

static GRAMMAR: Grammar = Grammar {
    load: || tree_sitter_go::LANGUAGE.into(),
    shape_of: syntax::shape_of,
    top_level: items::file,
    // The name that an import binds is worked out from its path, which no query can do.
    recovery: Recovery {
        stubs: &[Stub {
            start: r"(?<head>func (\([^()\n]*\) )?\w+)",
            open: "(){",
            close: "}",
        }],
        next_item: r"^(func|type|var|const)\b",
        sequel: "func f(){}\n",
    },
    compiled: OnceLock::new(),
};

static VOCABULARY: Vocabulary = Vocabulary::new(concat!(
    include_str!("../../../queries/go/tests.scm"),
    include_str!("../../../queries/go/checks.scm"),
    include_str!("../../../queries/go/matchers.scm"),
    include_str!("../../../queries/go/doubles.scm"),
    include_str!("../../../queries/go/library.scm"),
    include_str!("../../../queries/go/advisories.scm"),
));

static TERMS: Vocabulary = Vocabulary::new(include_str!("../../../queries/go/cases.scm"));

static SEMANTICS: Semantics = Semantics {
    tests: TestStyle::MarkedOrRegistered,
    builds_by_functions: true,
    failures_are_values: true,
    is_statically_typed: true,
    checks_declarations: true,
    text_length: TextUnit::Bytes,
    has_package_scope: true,
    interfaces_are_implicit: true,
    references_may_be_null: true,
    errors_are_results: true,
    capitals_export: true,
    has_plain_data: true,
    ..Semantics::PLAIN
};

impl Language for Go {
    fn id(&self) -> LanguageId {
        LanguageId::Go
    }

    fn extensions(&self) -> &'static [&'static str] {
        &["go"]
    }

    fn grammar(&self, _path: &Path) -> &'static Grammar {
        &GRAMMAR
    }

    fn vocabulary(&self) -> &'static Vocabulary {
        &VOCABULARY
    }

    fn terms(&self) -> &'static Vocabulary {
        &TERMS
    }

    fn scan(&self, text: &str) -> Option<Scan> {
        outline::scan(text)
    }

    /// The grammar lets `new` and `make` take only a type. As `ne_` and `mak_` they are ordinary functions.
    fn mend(&self, text: &str, errors: &[Span]) -> Option<String> {
        static NEW: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\bne(w)\(").expect("is valid"));
        static MAKE: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"\bmake\((?:\[|map\[|chan\b)|\bmak(e)\(").expect("is valid")
        });
        Some(overwrite_near(
            &overwrite(text, &NEW, "_"),
            errors,
            &MAKE,
            "_",
        ))
    }

    fn semantics(&self) -> &'static Semantics {
        &SEMANTICS
    }
}
