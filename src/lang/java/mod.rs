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
use std::sync::OnceLock;

use super::Language;
use crate::base::ids::LanguageId;
use crate::lang::lower::{Grammar, Recovery, Scan, Stub};
use crate::lang::semantics::{Semantics, TestStyle, TextUnit};
use crate::lang::vocabulary::Vocabulary;

pub struct Java;

static GRAMMAR: Grammar = Grammar {
    load: || tree_sitter_java::LANGUAGE.into(),
    shape_of: syntax::shape_of,
    top_level: names::file,
    // Where the package ends and the class begins is told by capitals, which no query can do.
    imports: "",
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
    compiled_imports: OnceLock::new(),
};

static VOCABULARY: Vocabulary = Vocabulary::new(
    &GRAMMAR,
    concat!(
        include_str!("../../../queries/java/tests.scm"),
        include_str!("../../../queries/java/checks.scm"),
        include_str!("../../../queries/java/matchers.scm"),
        include_str!("../../../queries/java/doubles.scm"),
        include_str!("../../../queries/java/library.scm"),
        include_str!("../../../queries/java/advisories.scm"),
    ),
);

static TERMS: Vocabulary =
    Vocabulary::new(&GRAMMAR, include_str!("../../../queries/java/cases.scm"));

static SEMANTICS: Semantics = Semantics {
    tests: TestStyle::Methods,
    separator: ".",
    tests_beside_code: false,
    definitions_run: false,
    has_accessors: false,
    has_descriptors: false,
    fields_apart_from_methods: true,
    items_are_members: false,
    has_extension_methods: false,
    dispatches_by_interface: false,
    builds_by_functions: false,
    modules_are_objects: false,
    declares_results: true,
    checks_declarations: false,
    conditions_are_boolean: true,
    arguments_are_loose: false,
    async_starts_at_once: false,
    text_length: TextUnit::Utf16,
    collections_have_operators: false,
    divides_by_type: true,
    templates_are_parts: false,
    has_package_scope: false,
    resolves_by_declared_type: true,
    errors_are_results: false,
    capitals_export: false,
    has_plain_data: false,
    has_class_scope: true,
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

    fn scan(&self, text: &str) -> Option<Scan> {
        outline::scan(text)
    }
}
