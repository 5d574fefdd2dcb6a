//! Rust.

mod expand;
mod imports;
mod items;
mod macros;
mod outline;
mod resolve;
mod syntax;
mod tokens;

use std::path::Path;
use std::sync::{LazyLock, OnceLock};

use crate::base::ids::LanguageId;
use crate::base::source::Span;
use crate::lang::lower::{Grammar, Recovery, Scan, Stub};
use crate::lang::semantics::{Semantics, TestStyle, TextUnit};
use crate::lang::vocabulary::Vocabulary;
use regex::Regex;

use super::{Language, overwrite};

pub struct Rust;

static GRAMMAR: Grammar = Grammar {
    load: || tree_sitter_rust::LANGUAGE.into(),
    shape_of: syntax::shape_of,
    top_level: items::statements,
    recovery: Recovery {
        stubs: &[
            Stub {
                start: r"(?<head>(pub(\(\w+\))? )?(async )?fn \w+)",
                open: "(){",
                close: "}",
            },
            Stub {
                start: r"(?<head>#\[[\w:]+)",
                open: "",
                close: "]",
            },
        ],
        next_item: r"^(#\[|(pub|async|fn|mod|use|impl|struct|enum|trait|type|const|static)\b|\w+! )",
        sequel: "fn f(){}",
    },
    compiled: OnceLock::new(),
};

static VOCABULARY: Vocabulary = Vocabulary::new(concat!(
    include_str!("../../../queries/rust/tests.scm"),
    include_str!("../../../queries/rust/checks.scm"),
    include_str!("../../../queries/rust/doubles.scm"),
    include_str!("../../../queries/rust/library.scm"),
    include_str!("../../../queries/rust/advisories.scm"),
));

static TERMS: Vocabulary = Vocabulary::new(include_str!("../../../queries/rust/cases.scm"));

static SEMANTICS: Semantics = Semantics {
    tests: TestStyle::Marked,
    separator: "::",
    tests_beside_code: true,

    fields_apart_from_methods: true,
    has_traits: true,
    builds_by_functions: true,
    failures_are_values: true,
    is_statically_typed: true,
    checks_declarations: true,
    text_length: TextUnit::Bytes,
    ..Semantics::PLAIN
};

impl Language for Rust {
    fn id(&self) -> LanguageId {
        LanguageId::Rust
    }

    fn extensions(&self) -> &'static [&'static str] {
        &["rs"]
    }

    fn grammar(&self, _path: &Path) -> &'static Grammar {
        &GRAMMAR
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

    fn holds_no_test(&self, text: &str) -> bool {
        let signs = [
            "#[test",
            "test]",
            "test(",
            "test)",
            "test!",
            "tests!",
            "test_case",
            "cfg(test",
            "quickcheck",
            "#[bench",
        ];
        !signs.iter().any(|sign| text.contains(sign))
    }

    fn scan(&self, text: &str) -> Option<Scan> {
        outline::scan(text)
    }

    /// `str!` and `try!` become `st_!` and `tr_!`, which is how the queries know them.
    fn mend(&self, text: &str, errors: &[Span]) -> Option<String> {
        static PATTERNS: LazyLock<[Regex; 4]> = LazyLock::new(|| {
            [
                r"\bst(r)!|\btr(y)!",
                r"\b(safe) (?:fn|static) ",
                // `Serve { #[cfg(unix)] socket, port } =>`
                r"(#\[cfg\([^\[\]\n]*\)\])\s*(?:ref |mut )?[a-z_]\w*\s*[,}]",
                // The grammar allows a parameter one attribute: `#[future] #[from(pool)] db: Db`.
                r"^(#\[[^\[\]\n]*\])\s*(?:#\[[^\[\]\n]*\]\s*)*?(?:#\[[^\[\]\n]*\]\s*(?:mut )?\w+\s*:[^:]|\([^()\n]*\)\s*:)",
            ]
                .map(|pattern| Regex::new(pattern).expect("is valid"))
        });
        let [reserved_macro, safe_item, field_in_pattern, extra_attribute] = &*PATTERNS;
        let renamed = overwrite(text, reserved_macro, "_");
        let plain = overwrite(&renamed, safe_item, " ");
        let mut mended = overwrite(&plain, field_in_pattern, " ").into_owned();
        for error in errors {
            let (start, end) = (error.start as usize, error.end as usize);
            let is_extra = (text
                .get(start..)
                .and_then(|it| extra_attribute.captures(it)))
            .is_some_and(|it| it[1].len() == end - start);
            if is_extra {
                mended.replace_range(start..end, &" ".repeat(end - start));
            }
        }
        Some(mended)
    }

    fn expand(&self, rules: &str, input: &str) -> Option<String> {
        expand::expand(rules, input)
    }
}
