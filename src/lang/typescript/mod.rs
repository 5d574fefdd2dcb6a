//! TypeScript and JavaScript.

mod exports;
mod imports;
mod repair;
mod resolve;
mod syntax;

use std::borrow::Cow;
use std::path::Path;
use std::sync::OnceLock;

use super::Language;
use crate::base::ids::LanguageId;
use crate::base::source::Span;
use crate::lang::lower::{Grammar, Recovery, Stub};
use crate::lang::semantics::{Semantics, TestStyle, TextUnit};
use crate::lang::vocabulary::Vocabulary;

pub struct TypeScript;

const EXTENSIONS: &[&str] = &["ts", "tsx", "js", "jsx", "mts", "mjs", "cts", "cjs"];

/// What Vitest gives a file of implementation that holds its own tests.
const VITEST: &str = "import.meta.vitest";

const fn grammar(load: fn() -> tree_sitter::Language) -> Grammar {
    Grammar {
        load,
        shape_of: syntax::shape_of,
        top_level: exports::top_level,
        recovery: Recovery {
            stubs: &[
                Stub {
                    start: r#"(?<head>(\w+\.)?(it|test)(\.(only|skip|concurrent|serial))?\(\s*('[^'\n]*'|"[^"\n]*"|`[^`\n]*`)),"#,
                    open: ",()=>{",
                    close: "})",
                },
                Stub {
                    start: r#"(?<head>it|test)(\.(only|skip|concurrent|serial|each|for))*([(`]| ?['"])"#,
                    open: "('',()=>{",
                    close: "})",
                },
                Stub {
                    start: r"(?<head>(before|after)(Each|All)?)\(",
                    open: "(()=>{",
                    close: "})",
                },
                Stub {
                    start: r"(?<head>(export )?(async )?function \w+)",
                    open: "(){",
                    close: "}",
                },
            ],
            next_item: r"^((it|test|describe|context|suite|before\w*|after\w*)([.(`]| ?['\x22])|(async|function|export|import|class|const|let|var|for) )",
            sequel: "",
        },
        compiled: OnceLock::new(),
    }
}

static PLAIN: Grammar = grammar(|| tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into());
/// Also reads JavaScript.
static TSX: Grammar = grammar(|| tree_sitter_typescript::LANGUAGE_TSX.into());

static VOCABULARY: Vocabulary = Vocabulary::new(concat!(
    include_str!("../../../queries/typescript/tests.scm"),
    include_str!("../../../queries/typescript/checks.scm"),
    include_str!("../../../queries/typescript/doubles.scm"),
    include_str!("../../../queries/typescript/library.scm"),
    include_str!("../../../queries/typescript/advisories.scm"),
));

static TERMS: Vocabulary = Vocabulary::new(include_str!("../../../queries/typescript/cases.scm"));

static SEMANTICS: Semantics = Semantics {
    tests: TestStyle::Registered,
    definitions_run: true,
    has_accessors: true,
    items_are_members: true,
    modules_are_objects: true,
    arguments_are_loose: true,
    async_starts_at_once: true,
    text_length: TextUnit::Utf16,
    templates_are_parts: true,
    ..Semantics::PLAIN
};

impl Language for TypeScript {
    fn id(&self) -> LanguageId {
        LanguageId::Typescript
    }

    fn extensions(&self) -> &'static [&'static str] {
        EXTENSIONS
    }

    fn grammar(&self, path: &Path) -> &'static Grammar {
        match path.extension().and_then(|ending| ending.to_str()) {
            Some("ts" | "mts" | "cts") => &PLAIN,
            _ => &TSX,
        }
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

    fn is_type_test(&self, path: &Path) -> bool {
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        ["-d", ".typetest", ".types.test", ".types.spec"]
            .iter()
            .any(|ending| stem.ends_with(ending))
    }

    fn is_type_checked(&self, path: &Path) -> bool {
        path.extension()
            .is_some_and(|ending| ending.to_string_lossy().contains("ts"))
    }

    fn repair<'t>(&self, text: &'t str) -> Cow<'t, str> {
        repair::without_import_types(text)
    }

    fn mend(&self, text: &str, errors: &[Span]) -> Option<String> {
        repair::mend(text, errors)
    }
}
