//! Java.

mod annotations;
mod declarations;
mod derived;
mod expressions;
mod marks;
mod names;
mod outline;
mod resolve;
mod statements;
mod syntax;

use std::path::Path;
use std::sync::{LazyLock, OnceLock};

use regex::Regex;

use super::{Language, overwrite_near};
use crate::base::ids::LanguageId;
use crate::base::source::Span;
use crate::lang::lower::{Grammar, Recovery, Scan, Stub};
use crate::lang::semantics::{Semantics, TestStyle, TextUnit};
use crate::lang::vocabulary::Vocabulary;

pub struct Java;

static GRAMMAR: Grammar = Grammar {
    load: || tree_sitter_java_orchard::LANGUAGE.into(),
    shape_of: syntax::shape_of,
    top_level: names::file,
    // Where the package ends and the class begins is told by capitals, which no query can do.
    recovery: Recovery {
        stubs: &[Stub {
            start: r"(?<head>(@\w+ )*(void|(public|protected|private|static) [\w<>\[\],.? ]+) \w+) ?\(",
            open: "(){",
            close: "}",
        }],
        next_item: r"^(@|(public|protected|private|static|void|class)\b)",
        sequel: "void f(){}\n",
    },
    compiled: OnceLock::new(),
};

static VOCABULARY: Vocabulary = Vocabulary::new(concat!(
    include_str!("../../../queries/java/tests.scm"),
    include_str!("../../../queries/java/checks.scm"),
    include_str!("../../../queries/java/matchers.scm"),
    include_str!("../../../queries/java/doubles.scm"),
    include_str!("../../../queries/java/library.scm"),
    include_str!("../../../queries/java/advisories.scm"),
));

static TERMS: Vocabulary = Vocabulary::new(include_str!("../../../queries/java/cases.scm"));

static SEMANTICS: Semantics = Semantics {
    tests: TestStyle::Methods,
    fields_apart_from_methods: true,
    is_statically_typed: true,
    text_length: TextUnit::Utf16,
    references_may_be_null: true,
    has_class_scope: true,
    has_overloads: true,
    classes_declare_fields: true,
    files_are_classes: true,
    ..Semantics::PLAIN
};

impl Language for Java {
    fn id(&self) -> LanguageId {
        LanguageId::Java
    }

    fn extensions(&self) -> &'static [&'static str] {
        &["java"]
    }

    fn grammar(&self, _path: &Path) -> &'static Grammar {
        &GRAMMAR
    }

    fn semantics(&self) -> &'static Semantics {
        &SEMANTICS
    }

    fn vocabulary(&self) -> &'static Vocabulary {
        &VOCABULARY
    }

    fn terms(&self) -> &'static Vocabulary {
        &TERMS
    }

    /// The grammar knows `\u0061` only in a literal.
    fn mend(&self, text: &str, errors: &[Span]) -> Option<String> {
        static ESCAPE: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r#""(?:[^"\\]|\\.)*"|'\\.|(\\)u"#).expect("is valid"));
        Some(overwrite_near(text, errors, &ESCAPE, "_"))
    }

    fn scan(&self, text: &str) -> Option<Scan> {
        outline::scan(text)
    }
}
