//! Python.

mod imports;
mod outline;
mod repair;
mod resolve;
mod syntax;
mod types;

use std::borrow::Cow;
use std::path::Path;
use std::sync::OnceLock;

use super::Language;
use crate::base::ids::LanguageId;
use crate::base::limits::Limit;
use crate::base::source::Span;
use crate::lang::lower::{Grammar, Recovery, Scan, Stub};
use crate::lang::semantics::{Semantics, TestStyle, TextUnit};
use crate::lang::vocabulary::Vocabulary;

pub struct Python;

static GRAMMAR: Grammar = Grammar {
    load: || tree_sitter_python::LANGUAGE.into(),
    shape_of: syntax::shape_of,
    top_level: syntax::definitions,
    recovery: Recovery {
        stubs: &[
            Stub {
                start: r"(?<head>(async )?def \w+)",
                open: "():(",
                close: ")",
            },
            Stub {
                start: r"(?<head>@[\w.]+)",
                open: "(",
                close: ")",
            },
        ],
        next_item: r"^(def |async def |class |@|if |import |from |\w+ = )",
        sequel: "def f():0",
    },
    compiled: OnceLock::new(),
};

static VOCABULARY: Vocabulary = Vocabulary::new(concat!(
    include_str!("../../../queries/python/tests.scm"),
    include_str!("../../../queries/python/checks.scm"),
    include_str!("../../../queries/python/doubles.scm"),
    include_str!("../../../queries/python/library.scm"),
    include_str!("../../../queries/python/advisories.scm"),
));

static TERMS: Vocabulary = Vocabulary::new(include_str!("../../../queries/python/cases.scm"));

static SEMANTICS: Semantics = Semantics {
    tests: TestStyle::Named,
    definitions_run: true,
    has_accessors: true,
    has_descriptors: true,
    modules_are_objects: true,
    text_length: TextUnit::Characters,
    collections_have_operators: true,
    templates_are_parts: true,
    ..Semantics::PLAIN
};

impl Language for Python {
    fn id(&self) -> LanguageId {
        LanguageId::Python
    }

    fn extensions(&self) -> &'static [&'static str] {
        &["py"]
    }

    fn grammar(&self, _path: &Path) -> &'static Grammar {
        &GRAMMAR
    }

    fn line_comment(&self) -> &'static str {
        "#"
    }

    fn semantics(&self) -> &'static Semantics {
        &SEMANTICS
    }

    fn terms(&self) -> &'static Vocabulary {
        &TERMS
    }

    fn vocabulary(&self) -> &'static Vocabulary {
        &VOCABULARY
    }

    fn scan(&self, text: &str) -> Option<Scan> {
        outline::scan(text)
    }

    fn precheck(&self, text: &str) -> Result<(), Limit> {
        repair::check_indentation(text)
    }

    fn repair<'t>(&self, text: &'t str) -> Cow<'t, str> {
        Cow::Owned(repair::line_by_line(text))
    }

    fn mend(&self, text: &str, errors: &[Span]) -> Option<String> {
        Some(repair::mend(text, errors))
    }
}
