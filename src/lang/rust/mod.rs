//! Rust.

mod expand;
mod items;
mod macros;
mod resolve;
mod syntax;

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use super::Language;
use crate::ids::LanguageId;
use crate::ir::Module;
use crate::lower::{Grammar, Outline, Stub};
use crate::project::Layout;
use crate::vocabulary::Vocabulary;

pub struct Rust;

static GRAMMAR: Grammar = Grammar {
    load: || tree_sitter_rust::LANGUAGE.into(),
    shape_of: syntax::shape_of,
    top_level: items::statements,
    imports: include_str!("../../../queries/rust/imports.scm"),
    outline: Outline {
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
        next_item: r"^(#\[|(pub|async|fn|mod|use|impl|struct|enum|trait|type|const|static|macro_rules)\b)",
        sequel: "fn f(){}",
    },
    compiled: OnceLock::new(),
    compiled_imports: OnceLock::new(),
};

static VOCABULARY: Vocabulary = Vocabulary::new(
    &GRAMMAR,
    concat!(
        include_str!("../../../queries/rust/tests.scm"),
        include_str!("../../../queries/rust/checks.scm"),
        include_str!("../../../queries/rust/doubles.scm"),
        include_str!("../../../queries/rust/library.scm"),
        include_str!("../../../queries/rust/advisories.scm"),
    ),
    ("fn f(){", "}"),
);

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

    fn vocabulary(&self) -> &'static Vocabulary {
        &VOCABULARY
    }

    fn separator(&self) -> &'static str {
        "::"
    }

    fn is_test_file(&self, name: &str) -> bool {
        name == "tests.rs"
    }

    fn may_hold_tests<'p>(&self, _: &'p Path, _: &dyn Fn() -> &'p Path) -> bool {
        true
    }

    fn holds_no_test(&self, text: &str) -> bool {
        let signs = [
            "#[test",
            "test]",
            "test(",
            "test!",
            "tests!",
            "test_case",
            "cfg(test",
            "quickcheck",
            "#[bench",
        ];
        !signs.iter().any(|sign| text.contains(sign))
    }

    fn repair<'t>(&self, text: &'t str) -> Cow<'t, str> {
        let mut text = Cow::Borrowed(text);
        for (misread, mended) in [
            ("str![", "st_!["),
            ("try!(", "tr_!("),
            (" safe fn ", "      fn "),
        ] {
            if text.contains(misread) {
                text = Cow::Owned(text.replace(misread, mended));
            }
        }
        text
    }

    fn resolve(&self, layout: &Layout, from: &Module, specifier: &str) -> Option<PathBuf> {
        resolve::declared_module(layout, &from.source.path, specifier)
    }

    fn parent_module(&self, layout: &Layout, path: &Path) -> Option<(PathBuf, String)> {
        resolve::parent_module(layout, path)
    }

    fn library(&self, layout: &Layout, from: &Path, name: &str) -> Option<PathBuf> {
        resolve::library(layout, from, name)
    }

    fn expand(&self, rules: &str, input: &str) -> Option<String> {
        expand::expand(rules, input)
    }

    fn is_statically_typed(&self) -> bool {
        true
    }
}
